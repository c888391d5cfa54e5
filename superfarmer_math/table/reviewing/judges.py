"""What a review asks of a judge: costs, which each seat wants to be small."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Protocol

import numpy as np

from superfarmer_math.game.exchange import Exchange
from superfarmer_math.model.herds import as_array
from superfarmer_math.solver.solution import Solution, values_of
from superfarmer_math.support.arrays import Floats
from superfarmer_math.support.errors import NoAnswer
from superfarmer_math.table.game import Game


class Judge(Protocol):
    """A game that is put to a judge ends at its first win. Costs within `tie` are equal."""

    unit: str
    kind: str
    tie: float

    def best_exchange(self, game: Game) -> Exchange | None:
        """The best choice with the stock for the seat to play."""

    def before_roll(self, game: Game, seat: int) -> float:
        """The cost to `seat` once it has exchanged: its dice are due, or the game is over."""

    def between_turns(self, games: Sequence[Game]) -> Floats:
        """(games, seats): every seat's cost, where a turn is to begin or the game is over."""


class SoloJudge:
    """The cost is the expected turns that a seat still needs, were the stock its own."""

    unit, kind = "turns", "bounded"

    def __init__(self, solution: Solution) -> None:
        self._solution, self._values = solution, values_of(solution)
        self.tie = self._values.tie

    def best_exchange(self, game: Game) -> Exchange | None:
        try:
            return self._solution.best_exchange(
                game.herds[game.seat], others=game.others(game.seat)
            )
        except NoAnswer:  # Every choice takes for ever.
            return None

    def before_roll(self, game: Game, seat: int) -> float:
        return float(self._values.of_rolls(as_array(game.herds[seat]))[0])

    def between_turns(self, games: Sequence[Game]) -> Floats:
        costs = self._values.of_herds(np.array([as_array(*game.herds) for game in games]))
        for row, game in zip(costs, games, strict=True):
            row[list(game.places[:1])] = 0  # The herd alone does not show a win by the joker.
        return costs
