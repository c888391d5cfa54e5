"""What a review asks of a judge: costs, which each seat wants to be small."""

from __future__ import annotations

import abc
import contextlib
from collections.abc import Sequence
from typing import Protocol

import numpy as np

from superfarmer_math.duel import duel
from superfarmer_math.duel.pairs import Pairs
from superfarmer_math.expert import player as expert
from superfarmer_math.game.rules import Rules
from superfarmer_math.model.herds import Herds, as_array
from superfarmer_math.model.policy import Policy
from superfarmer_math.multiplayer.live_game import LiveGame
from superfarmer_math.multiplayer.solved_players import Seated
from superfarmer_math.solver.solution import Solution, solve, values_of
from superfarmer_math.support.arrays import Floats
from superfarmer_math.support.display import short_repr
from superfarmer_math.support.errors import BadInput, TooLarge

_MOST_PAIRS_UNASKED = 5_000_000
"""A larger duel takes minutes to solve, which a review does not start by itself."""


class Judge(Protocol):
    """A game that is put to a judge ends at its first win. Costs within `tie` are equal."""

    unit: str
    kind: str
    tie: float
    policy: Policy  # Its own play, which counts as the best.

    def before_roll(self, game: LiveGame, seat: int) -> float:
        """The cost to `seat` once it has exchanged: its dice are due, or the game is over."""

    def between_turns(self, games: Sequence[LiveGame]) -> Floats:
        """(games, seats): every seat's cost, where a turn is to begin or the game is over."""


class SoloJudge:
    """The cost is the expected turns that a seat still needs, were the stock its own."""

    unit, kind = "turns", "bounded"

    def __init__(self, solution: Solution) -> None:
        self.policy: Policy = Seated(solution)  # It waits for no kernel.
        self._values = values_of(solution)
        self.tie = self._values.tie

    def before_roll(self, game: LiveGame, seat: int) -> float:
        return float(self._values.of_rolls(as_array(game.herds[seat]))[0])

    def between_turns(self, games: Sequence[LiveGame]) -> Floats:
        costs = self._values.of_herds(np.array([as_array(*game.herds) for game in games]))
        for row, game in zip(costs, games, strict=True):
            row[list(game.places[:1])] = 0  # The herd alone does not show a win by the joker.
        return costs


class _ChanceJudge(abc.ABC):
    """The cost is the chance of not being first. A *position* is the herds from the mover on."""

    unit = "chance of losing"

    def __init__(self, policy: Policy) -> None:
        self.policy = policy

    @abc.abstractmethod
    def _rolling(self, position: Herds) -> float:
        """From (1, seats, 8): the mover's chance to win once its dice are due."""

    @abc.abstractmethod
    def _beginning(self, positions: Herds) -> Floats:
        """(n, seats) from (n, seats, 8): everyone's chance to win as the mover's turn begins."""

    def before_roll(self, game: LiveGame, seat: int) -> float:
        if game.is_over:
            return float(game.places[0] != seat)
        return 1 - self._rolling(_positions([game]))

    def between_turns(self, games: Sequence[LiveGame]) -> Floats:
        costs = np.ones((len(games), len(games[0].herds)))
        going_on = [game for game in games if not game.is_over]
        chances = iter(self._beginning(_positions(going_on)) if going_on else ())
        for row, game in zip(costs, games, strict=True):
            if game.is_over:
                row[game.places[0]] = 0
            else:
                row -= np.roll(next(chances), game.seat)
        return costs


def _positions(games: Sequence[LiveGame]) -> Herds:
    herds = [as_array(*game.herds[game.seat :], *game.herds[: game.seat]) for game in games]
    return np.array(herds)


class DuelJudge(_ChanceJudge):
    """Each seat's chance is what it can guarantee, so where play can stall they sum to under 1."""

    kind, tie = "bounded", 1e-10

    def __init__(self, solved: duel.Duel) -> None:
        super().__init__(solved)
        self._values = duel.values_of(solved)

    def _rolling(self, position: Herds) -> float:
        return float(self._values.before_roll(position[:, 0], position[:, 1])[0])

    def _beginning(self, positions: Herds) -> Floats:
        mover, other, values = positions[:, 0], positions[:, 1], self._values
        return np.column_stack([values.before_turn(mover, other), values.after_roll(other, mover)])


class ExpertJudge(_ChanceJudge):
    kind, tie = "estimated", 1e-6  # Its arithmetic has single precision.

    def __init__(self, fitted: expert.Expert) -> None:
        super().__init__(fitted)
        self._values = expert.estimator_of(fitted)

    def _rolling(self, position: Herds) -> float:
        return float(self._values.before_roll(position.astype(np.int16))[0, 0])

    def _beginning(self, positions: Herds) -> Floats:
        return self._values.before_turn(positions.astype(np.int16)).astype(np.float64)


def judge_for(rules: Rules, seats: int, given: object) -> Judge:
    """The judge that a user gave, checked against the table, or else the best one at hand."""
    if given is None:
        given = _best_at_hand(rules, seats)
    if isinstance(given, duel.Duel | expert.Expert):
        given._check_seat(rules, seats)
        return DuelJudge(given) if isinstance(given, duel.Duel) else ExpertJudge(given)
    if not isinstance(given, Solution):
        raise BadInput(f"A judge is a Solution, a Duel or an Expert, not {short_repr(given)}.")
    if given.rules != rules:
        raise BadInput(f"The judge is for {given.rules!r}, but the table plays {rules!r}.")
    if given.never_get or given.never_give:
        raise BadInput(
            "This solution was solved with never_get or never_give, so it is not the best play, "
            "and cannot measure mistakes. Judge by solve(rules)."
        )
    return SoloJudge(given)


def _best_at_hand(rules: Rules, seats: int) -> Solution | duel.Duel | expert.Expert:
    if seats == 1:
        return solve(rules)
    if expert.Expert.ships_for(rules, seats):
        return expert.Expert(rules, seats)
    if rules.exchanges_per_turn != 1:
        raise BadInput(
            f"No judge is at hand for {seats} players with exchanges_per_turn="
            f"{rules.exchanges_per_turn!r}, which neither a duel nor an expert plays. "
            "Give solve(rules), to judge each seat as if it had the stock alone."
        )
    with contextlib.suppress(TooLarge):
        if seats == 2 and Pairs(rules).positions <= _MOST_PAIRS_UNASKED:
            return duel.solve_duel(rules)
    raise BadInput(
        f"No judge is at hand for {seats} players of {rules!r}. Give one: Expert.train(rules, "
        f"{seats}), {'solve_duel(rules) if it fits, ' * (seats == 2)}or solve(rules) to judge "
        "each seat as if it had the stock alone."
    )
