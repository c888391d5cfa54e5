"""Where the search for every aim begins, and what it ends with."""

from __future__ import annotations

import dataclasses
import math
from collections.abc import Callable
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from superfarmer_math.game.rules import Rules
from superfarmer_math.model.exchange_table import Restriction
from superfarmer_math.solver import proof
from superfarmer_math.solver.objective import Objective
from superfarmer_math.solver.solo_game import SoloGame
from superfarmer_math.solver.values import ValueTable
from superfarmer_math.support.arrays import Floats, Integers
from superfarmer_math.support.errors import NotConverged

if TYPE_CHECKING:
    from superfarmer_math.solver.bellman import Bellman


class Search(SoloGame):
    """One game, solved for the fewest turns at once, for any number of aims.

    The `fastest` play is proper, and its proof has shown which herds are sure to win.
    """

    def __init__(self, rules: Rules, threads: int, restriction: Restriction) -> None:
        super().__init__(rules, threads, restriction)
        self.fastest = self._solved = self.solve()
        if self.has_goal:
            if self.fastest.values.max(initial=1) == np.inf:
                # The search for dead herds has left its own choices.
                proof.whole_step(self.bellman, self.fastest.values)
            self.chosen = self.bellman.chosen.copy()

    def by(self, method: Callable[..., Proved], *arguments: Any) -> Proved:
        """What an aim's method finds, if there is anything to search."""
        if self.has_goal:
            return method(self, *arguments)
        return Proved(self.fastest, self.fastest, 0.0)

    def alive(self, bellman: Bellman) -> Integers:
        """The cells that are sure to win, and that this aim's update has to sweep."""
        cells = bellman.cells_of(bellman.unsettled)
        return cells[np.isfinite(self.fastest.values[cells])]

    def filled(self, bellman: Bellman, herds: Integers, values: Floats) -> Floats:
        """A table with these `values` for `herds`, right for the settled, and inf for the dead."""
        table = bellman.settled_values(bellman.objective.wins_next, bellman.objective.cost)
        table[self.fastest.values == np.inf] = np.inf
        table[herds] = values
        return table

    def table(self, objective: Objective, values: Floats, tolerance: float = 0.0) -> ValueTable:
        """These values of the core, ready to be asked."""
        wins_next, won = objective.wins_next, objective.won
        return dataclasses.replace(
            self.fastest,
            values=values,
            wins_next=wins_next,
            tolerance=tolerance,
            won=won,
            objective=objective,
        )

    def improved(
        self, bellman: Bellman, herds: Integers, values: Floats, most: float
    ) -> ValueTable:
        """Policy iteration from the values of a proper play, and then one step of the whole core.

        The `tolerance` is the most that this step moves one of `herds` or a settled herd, with
        rounding. The proof needs that below `most`.
        """
        from superfarmer_math.solver.policy_iteration import PolicyEvaluation, improve

        held = np.zeros(bellman.size, bool)  # The dead and the hopeless: a search has proved them.
        held[bellman.cells_of(bellman.unsettled)], held[herds] = True, False
        if bellman.objective.roll_costs is not None:
            # A herd is settled after all if it pays no more than its likeliest win would for free.
            least = bellman.settled_values(bellman.objective.wins_next, bellman.objective.cost)
            herds = herds[values[herds] > least[herds] * (1 + proof.ROUNDING / 4)]
            bellman = bellman.within(herds)
        evaluation = PolicyEvaluation(bellman, len(herds))
        values, stepped = improve(bellman, evaluation, herds, values)
        stepped = proof.whole_step(bellman, values, stepped)
        residual = proof.residual_between(values[~held], stepped[~held])
        if not residual < most:
            raise NotConverged(
                "The values of this aim are too far apart for floats, so nothing is proved. "
                "Use a milder aim, or a quicker game."
            )
        return self.table(bellman.objective, values, residual)


class Proved(NamedTuple):
    """A plan's tables, and the error of its figures, in the aim's unit."""

    play: ValueTable  # The plan is greedy for this one.
    figures: ValueTable  # The same, or its values without the margin.
    relative: float
    absolute: float = 0.0
    fastest: ValueTable | None = None  # It takes over where the best of `play` is `hopeless`.
    hopeless: float = math.inf

    def around(self, figure: float) -> tuple[float, float]:
        """A pair that holds the optimum of a herd with this finite figure."""
        low, high = proof.bounds(figure, self.relative)
        low, high = low - self.absolute, high + self.absolute
        return max(math.nextafter(low, -math.inf), 0.0), math.nextafter(high, math.inf)
