"""`SoloGame`: one player's game as every solver begins with it, and the tables that they share."""

from __future__ import annotations

import dataclasses
from collections.abc import Callable
from typing import TYPE_CHECKING

import numpy as np

from superfarmer_math.game.rules import Rules
from superfarmer_math.model.exchange_table import UNRESTRICTED, Restriction
from superfarmer_math.model.grid import grid_of
from superfarmer_math.solver import proof
from superfarmer_math.solver.objective import Objective
from superfarmer_math.solver.values import ValueTable, without_a_win
from superfarmer_math.support import progress
from superfarmer_math.support.arrays import Floats
from superfarmer_math.support.errors import NotConverged
from superfarmer_math.support.threads import ProcessLock, cached_property

if TYPE_CHECKING:
    from superfarmer_math.solver.bellman import Bellman


class SoloGame:
    """What takes time is made when it is first needed, and so is the import of numba.

    has_goal : whether the box can hold a winning set. If not, no herd is near a win: the core is
               empty, and there is no need of a `bellman`
    lock     : for whoever takes steps once the game is shared, as they use the same scratch arrays
    """

    def __init__(self, rules: Rules, threads: int, restriction: Restriction = UNRESTRICTED) -> None:
        self.rules, self.threads, self.restriction = rules, threads, restriction
        self.has_goal, self.lock = bool(grid_of(rules).winning_sets), ProcessLock()

    @cached_property
    def bellman(self) -> Bellman:
        from superfarmer_math.solver.bellman import Bellman

        return Bellman(self.rules, self.restriction, self.threads)

    def release(self) -> None:
        """Frees the memory of `bellman`, until it is needed again."""
        vars(self).pop("bellman", None)

    def solve(self, method: Callable[[Bellman], tuple[Floats, float]] | None = None) -> ValueTable:
        """The least expected turns, by policy iteration unless another method is given."""
        if not self.has_goal:
            return without_a_win(self.rules, self.restriction)
        with progress.working(f"Solving {grid_of(self.rules).herds:,} herds"):
            from superfarmer_math.solver import policy_iteration

            values, residual = (method or policy_iteration.best_values)(self.bellman)
        return ValueTable(self.rules, self.restriction, self.bellman.core, values, 1.0, residual)

    def tie_breaker(self) -> ValueTable | None:
        """The least expected turns, or None if they are too many for floats to prove."""
        return self._solved

    @cached_property
    def _solved(self) -> ValueTable | None:
        try:  # On a `bellman` of its own, which is neither shared nor kept.
            return SoloGame(self.rules, self.threads, self.restriction).solve()
        except NotConverged:
            return None

    def discounted(self, ratio: float) -> ValueTable:
        """The least mean of 1 + ratio + ratio**2 + ..., with one term for each turn of the game.

        A step is a contraction, so any play will do to start from, and the values are right to
        their residual, which is the table's `tolerance`, divided by 1 - ratio.
        """
        from superfarmer_math.solver import policy_iteration

        bellman = self.bellman.aimed(objective := Objective(1.0, ratio))
        herds = bellman.cells_of(bellman.unsettled)
        values = bellman.stepped(np.full(bellman.size, 1 / (1 - ratio)), 1.0, 1.0)
        evaluation = policy_iteration.PolicyEvaluation(bellman, len(herds))
        evaluation.evaluate(herds, values)
        values, stepped = policy_iteration.improve(bellman, evaluation, herds, values)
        residual = proof.residual_between(values, proof.whole_step(bellman, values, stepped))
        return ValueTable(
            self.rules, self.restriction, bellman.core, values, 1.0, residual, objective=objective
        )

    def at_the_end(self, cost: float) -> ValueTable:
        """The table for no turns left, in which every herd that has not won pays this cost."""
        rules, restriction = self.rules, self.restriction
        core = self.bellman.core if self.has_goal else without_a_win(rules, restriction).core
        return ValueTable(rules, restriction, core, np.full(core[-1], cost), cost, steady=False)

    def earlier(self, later: ValueTable, cost: float) -> ValueTable:
        """The table for one turn more, which has this cost."""
        if self.has_goal:
            values = self.bellman.stepped(later.values, later.wins_next, cost, later.won)
            wins_next = cost + later.won
        else:
            values, wins_next = later.values, cost + later.wins_next
        return dataclasses.replace(later, values=values, wins_next=wins_next)
