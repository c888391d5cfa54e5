"""The best solo play. Begin with `solution.solve`, and go on to `bellman`.

bellman, exchange_kernels, roll_kernels             the Bellman update, and its two halves
solo_game                                           what every solver begins with
policy_iteration, value_iteration, finite_horizon   the algorithms that are built on it
proof, exact                                        the error bound, and the exact fraction
values, several, greedy, advice                     what a table of values says of a herd
solved_play, solution, reply, aiming, compare       what users ask
objective, stored                                   what is made small; files and pickles
"""
