"""Asks a player of any kind what it does with many pairs of herds, and checks the answers.

Herds come as (n, 8) arrays: `mine` is the player's, `theirs` the other's.
"""

import contextlib
from collections.abc import Iterator

import numpy as np

from superfarmer_math.game.rules import Rules
from superfarmer_math.model.herds import Herds, as_array, as_herds
from superfarmer_math.model.policy import Choices, PlayerFailed, Policy, Positions
from superfarmer_math.model.turn import array_turn
from superfarmer_math.simulation.referee import Seat
from superfarmer_math.support.arrays import Integers, distinct
from superfarmer_math.support.errors import BadInput, StrategyError

_ASKED_TWICE, _LATE_TURN = 20, 50
_GAMES, _MOST_ROUNDS = 100, 60
_HERDS_ONLY = "A guarantee needs a player whose choices depend on the two herds only."


class Duelist:
    """A player in one seat of a duel."""

    def __init__(self, player: object, rules: Rules, seat: int) -> None:
        self.seat, self._steps = Seat.of(seat, player, rules, 2), array_turn(rules)
        self._policy = self.seat.policy
        if self._policy.steady_from > 1:
            raise StrategyError(f"This strategy counts turns. {_HERDS_ONLY}")

    def exchanges(self, mine: Herds, theirs: Herds) -> Integers:
        """(n,): each choice's number in the exchange table. What the stock forbids is a pass."""
        with self._asking(mine, theirs, 1) as at:
            choices = self._choices(at)
        # Asking about a few again, as in a later turn, shows up most players that count or draw.
        few = slice(None, None, len(mine) // _ASKED_TWICE + 1)
        with self._asking(mine[few], theirs[few], _LATE_TURN) as at:
            _agreed(at, choices[few], self._choices(at))
        return choices

    def jokers(self, mine: Herds, theirs: Herds, outcomes: Integers) -> Integers:
        """(n,): the case of each outcome that has the chosen use of the joker."""
        with self._asking(mine, theirs, 1) as at:
            return self._policy.jokers(at, outcomes)

    def ask_again(self, opponent: "Duelist") -> None:
        """Plays sampled games and puts each question twice, so most often where games are."""
        steps, random = self._steps, np.random.default_rng(0)
        tables = np.tile(as_array(steps.rules.start), (_GAMES, 2, 1))
        chances = steps.rolls.weights / steps.rolls.denominator
        movers = {self.seat.number: _Twice(self._policy), opponent.seat.number: opponent._policy}
        for seat in (0, 1) * _MOST_ROUNDS:
            outcomes = random.choice(len(chances), len(tables), p=chances)
            duelist = self if seat == self.seat.number else opponent
            with duelist._asking(tables[:, 0], tables[:, 1], 1) as at:
                played = steps.play(at, movers[seat], outcomes, np.ones(len(tables), bool))
            if not len(tables := played.tables[~played.won]):
                return

    def _choices(self, at: Positions) -> Integers:
        """A solo strategy sees only its own herd, so it is asked once about each."""
        places = np.arange(len(at.herds))
        if self._policy.sees == "herd":
            _, places = distinct(at.herds.astype(np.int64))
            at = at.take(np.unique(places, return_index=True)[1])
        return _certain(self._policy, at)[places]

    @contextlib.contextmanager
    def _asking(self, mine: Herds, theirs: Herds, turn: int) -> Iterator[Positions]:
        """The question about these pairs. A failure to answer it is blamed on the player."""
        tables = np.stack([mine, theirs], axis=1)
        try:
            yield self._steps.positions(tables, turns=turn, seats=self.seat.number)
        except PlayerFailed as fault:
            (other,) = as_herds(theirs[fault.game][None])
            against = "" if self._policy.sees == "herd" else f" against {other}"
            raise StrategyError(
                f"Seat {fault.seat} ({self.seat.name}), holding {fault.herd}{against}: {fault}"
            ) from fault.cause


class _Twice(Policy):
    """Asks another policy twice."""

    def __init__(self, policy: Policy) -> None:
        self._policy = policy

    def exchanges(self, at: Positions) -> Choices:
        return Choices.certain(_agreed(at, *(_certain(self._policy, at) for _ in range(2))))

    def jokers(self, at: Positions, outcomes: Integers) -> Integers:
        return _agreed(at, *(self._policy.jokers(at, outcomes) for _ in range(2)))


def _certain(policy: Policy, at: Positions) -> Integers:
    choices = policy.exchanges(at)
    for row in np.flatnonzero(np.bincount(choices.owner) > 1).tolist():
        raise at.failure(row, BadInput(f"It draws its choice at random. {_HERDS_ONLY}"))
    return array_turn(policy.rules).numbers(at, policy, choices)


def _agreed(at: Positions, first: Integers, again: Integers) -> Integers:
    for row in np.flatnonzero(first != again).tolist():
        cause = BadInput(f"It was asked twice, and answered differently. {_HERDS_ONLY}")
        raise at.failure(row, cause)
    return first
