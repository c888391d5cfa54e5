"""`solve`: from the rules to a `Solution`."""

from collections.abc import Iterable
from typing import Literal

from superfarmer_math.game.rules import Rules, as_rules
from superfarmer_math.model.exchange_table import Restriction
from superfarmer_math.model.grid import grid_of
from superfarmer_math.solver.solution import Solution
from superfarmer_math.solver.values import ValueTable, without_a_win
from superfarmer_math.support import progress
from superfarmer_math.support.checks import quoted
from superfarmer_math.support.errors import BadInput
from superfarmer_math.support.threads import thread_count


def solve(
    rules: Rules | None = None,
    *,
    method: Literal["policy_iteration", "value_iteration"] = "policy_iteration",
    never_get: Iterable[str] = (),
    never_give: Iterable[str] = (),
    threads: int | None = None,
) -> Solution:
    """The solo play with the fewest expected turns, for every herd.

    Parameters
    ----------
    rules : Rules, optional
        The game; the classic one if left out.
    method : {"policy_iteration", "value_iteration"}
        Both end in the same proof. Value iteration makes Bellman updates only and solves no
        equations. It is slower, and takes games of up to 10,000 expected turns.
    never_get, never_give : iterable of str
        Animals that no exchange may ask for, or hand over.
    threads : int, optional
        By default every core is used. The answer is the same for any number.

    Returns
    -------
    Solution
        The values with their proved bounds, and the best choices.

    Raises
    ------
    TooLarge
        If the rules are past a limit of the solver.
    NotConverged
        If the game is too slow for the method to prove anything.

    Examples
    --------
    >>> import superfarmer_math as sf
    >>> rules = sf.Rules(stock="6 rabbits, 1 sheep", goal="1 sheep")
    >>> round(sf.solve(rules).expected_turns(), 6)
    10.914199
    >>> round(sf.solve(rules, method="value_iteration").expected_turns(), 6)
    10.914199
    """
    rules, threads = as_rules(rules), thread_count(threads)
    if not isinstance(method, str) or method not in ("policy_iteration", "value_iteration"):
        raise BadInput(
            f'The method must be "policy_iteration" or "value_iteration", not {quoted(method)}.'
        )
    restriction = Restriction.of(never_get, never_give)
    grid = grid_of(rules)
    if not grid.winning_sets:
        return Solution(without_a_win(rules, restriction))
    with progress.working(f"Solving {grid.herds:,} herds"):
        from superfarmer_math.solver.bellman import policy_iteration, value_iteration
        from superfarmer_math.solver.bellman.update import Bellman

        bellman = Bellman(rules, restriction, threads)
        iteration = policy_iteration if method == "policy_iteration" else value_iteration
        values, slack = iteration.best_values(bellman)
    return Solution(ValueTable(rules, restriction, bellman.core, values, 1.0, tie=slack))
