"""A game laid out and solved for the fewest turns: where the search for any other aim begins."""

import dataclasses

import numpy as np

from superfarmer_math.game.rules import Rules
from superfarmer_math.model.exchange_table import Restriction
from superfarmer_math.solver import policy_iteration, proof
from superfarmer_math.solver.bellman import Bellman
from superfarmer_math.solver.objective import Objective
from superfarmer_math.solver.policy_iteration import PolicyEvaluation
from superfarmer_math.solver.values import ValueTable
from superfarmer_math.support.arrays import Floats, Integers
from superfarmer_math.support.errors import NotConverged


class Game:
    """The `fastest` play is proper, and its proof has shown which herds are sure to win."""

    def __init__(self, rules: Rules, restriction: Restriction, threads: int) -> None:
        self.bellman = bellman = Bellman(rules, restriction, threads)
        turns, slack = policy_iteration.best_values(bellman)
        self.fastest = ValueTable(rules, restriction, bellman.core, turns, 1.0, tolerance=slack)
        proof.whole_step(bellman, turns)
        self.chosen = bellman.chosen.copy()

    def alive(self, bellman: Bellman) -> Integers:
        """The cells that are sure to win, and that this aim's update has to sweep."""
        cells = bellman.cells_of(bellman.unsettled)
        return cells[np.isfinite(self.fastest.values[cells])]

    def filled(self, bellman: Bellman, herds: Integers, values: Floats) -> Floats:
        """A table with these `values` for `herds`, right for the settled, and inf for the dead."""
        table = bellman.settled_values(bellman.objective.near, bellman.objective.cost)
        table[self.fastest.values == np.inf] = np.inf
        table[herds] = values
        return table

    def table(self, objective: Objective, values: Floats, tolerance: float = 0.0) -> ValueTable:
        """These values of the core, ready to be asked."""
        near, won = objective.near, objective.won
        return dataclasses.replace(
            self.fastest,
            values=values,
            near=near,
            tolerance=tolerance,
            won=won,
            objective=objective,
        )

    def improved(
        self, bellman: Bellman, herds: Integers, values: Floats, most: float
    ) -> ValueTable:
        """Policy iteration from the values of a proper play, and then one step of the whole core.

        The `tolerance` is the most that this step moves one of `herds` or a settled herd, with rounding.
        The proof needs that below `most`.
        """
        evaluation = PolicyEvaluation(bellman, len(herds))
        values, stepped = policy_iteration.improve(bellman, evaluation, herds, values)
        stepped = proof.whole_step(bellman, values, stepped)
        held = np.zeros(bellman.size, bool)  # The dead and the hopeless: a search has proved them.
        held[bellman.cells_of(bellman.unsettled)], held[herds] = True, False
        slack = proof.slack_between(values[~held], stepped[~held])
        if not slack < most:
            raise NotConverged(
                "The values of this aim are too far apart for floats, so nothing is proved. "
                "Use a milder aim, or a quicker game."
            )
        return self.table(bellman.objective, values, slack)
