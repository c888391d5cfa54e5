"""`solve`: from the rules to a `Solution`."""

import math
from collections.abc import Iterable

import numpy as np

from superfarmer_math.game.rules import Rules, as_rules
from superfarmer_math.model.exchange_table import Restriction
from superfarmer_math.model.grid import grid_of
from superfarmer_math.solver.solution import Solution
from superfarmer_math.solver.values import ValueTable
from superfarmer_math.support import progress
from superfarmer_math.support.threads import thread_count


def solve(
    rules: Rules | None = None,
    *,
    never_get: Iterable[str] = (),
    never_give: Iterable[str] = (),
    threads: int | None = None,
) -> Solution:
    """The solo play with the fewest expected turns, for every herd.

    `never_get` and `never_give` name animals that no exchange may ask for or hand over. The
    answer is the same for any number of `threads`; by default every core is used.
    """
    rules, threads = as_rules(rules), thread_count(threads)
    restriction = Restriction.of(never_get, never_give)
    grid = grid_of(rules)
    if not grid.winning_sets:
        core = np.zeros(grid.rows + 1, np.int32)
        return Solution(ValueTable(rules, restriction, core, np.zeros(0), math.inf))
    with progress.working(f"Solving {grid.herds:,} herds"):
        from superfarmer_math.solver.bellman.policy_iteration import best_values
        from superfarmer_math.solver.bellman.update import Bellman

        bellman = Bellman(rules, restriction, threads)
        values, slack = best_values(bellman)
    return Solution(ValueTable(rules, restriction, bellman.core, values, 1.0, tie=slack))
