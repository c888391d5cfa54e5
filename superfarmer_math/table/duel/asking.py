"""Asks a player of any kind what it does with many pairs of herds, and checks the answers.

Herds come as (n, 8) arrays: `mine` is the player's, `theirs` the other's.
"""

import contextlib
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from superfarmer_math.game.rules import Rules
from superfarmer_math.model.herds import Herds, as_array, as_herds
from superfarmer_math.strategies.policy import Unplayable
from superfarmer_math.support.arrays import Integers, distinct
from superfarmer_math.support.errors import BadInput, StrategyError
from superfarmer_math.table.arrays.question import Chooser, Failure, Question
from superfarmer_math.table.arrays.steps import table_steps
from superfarmer_math.table.players.choosers import chooser_of
from superfarmer_math.table.simulation.simulate import seated

_ASKED_TWICE, _LATE_TURN = 20, 50
_GAMES, _MOST_ROUNDS = 100, 60
_HERDS_ONLY = "A guarantee needs a player whose choices depend on the two herds only."


class Asker:
    """A player in one seat of a duel."""

    def __init__(self, player: object, rules: Rules, seat: int) -> None:
        self.seat, self._steps = seated(seat, player, rules, 2), table_steps(rules)
        self._chooser = chooser_of(self.seat, rules, 2)
        if self.seat.policy and self.seat.policy.steady_from > 1:
            raise StrategyError(f"This strategy counts turns. {_HERDS_ONLY}")

    def exchanges(self, mine: Herds, theirs: Herds) -> Integers:
        """(n,): each choice's number in the exchange table. What the stock forbids is a pass."""
        with self._asking(mine, theirs, 1) as question:
            choices = self._choices(question)
        # Asking about a few again, as in a later turn, shows up most players that count or draw.
        few = slice(None, None, len(mine) // _ASKED_TWICE + 1)
        with self._asking(mine[few], theirs[few], _LATE_TURN) as question:
            _agreed(question, choices[few], self._choices(question))
        return choices

    def jokers(self, mine: Herds, theirs: Herds, outcomes: Integers) -> Integers:
        """(n,): the case of each outcome that has the chosen use of the joker."""
        with self._asking(mine, theirs, 1) as question:
            return self._chooser.jokers(question, outcomes)

    def ask_again(self, opponent: "Asker") -> None:
        """Plays sampled games and puts each question twice, so most often where games are."""
        steps, random = self._steps, np.random.default_rng(0)
        tables = np.tile(as_array(steps.rules.start), (_GAMES, 2, 1))
        chances = steps.rolls.weights / steps.rolls.denominator
        movers = {self.seat.number: _Twice(self._chooser), opponent.seat.number: opponent._chooser}
        for seat in (0, 1) * _MOST_ROUNDS:
            outcomes = random.choice(len(chances), len(tables), p=chances)
            asker = self if seat == self.seat.number else opponent
            with asker._asking(tables[:, 0], tables[:, 1], 1) as question:
                played = steps.turn(question, movers[seat], outcomes, np.ones(len(tables), bool))
            if not len(tables := played.tables[~played.won]):
                return

    def _choices(self, question: Question) -> Integers:
        """A solo strategy sees only its own herd, so it is asked once about each."""
        if not (policy := self.seat.policy):
            return self._chooser.exchanges(question)
        _, places = distinct(question.herds.astype(np.int64))
        _, firsts = np.unique(places, return_index=True)
        asked = Question._make(each[firsts] for each in question)
        try:
            owners = policy.choices(asked.herds.astype(np.int64), 1).owner
        except Unplayable as fault:
            raise asked.failure(fault.place, fault.cause) from fault.cause
        for row in np.flatnonzero(np.bincount(owners) > 1).tolist():
            raise asked.failure(row, BadInput(f"It draws its choice at random. {_HERDS_ONLY}"))
        return self._chooser.exchanges(asked)[places]

    @contextlib.contextmanager
    def _asking(self, mine: Herds, theirs: Herds, turn: int) -> Iterator[Question]:
        """The question about these pairs. A failure to answer it is blamed on the player."""
        tables = np.stack([mine, theirs], axis=1)
        try:
            yield self._steps.question(tables, turns=turn, seats=self.seat.number)
        except Failure as fault:
            cause, (other,) = fault.cause, as_herds(theirs[fault.game][None])
            what = str(cause) if isinstance(cause, BadInput) else f"It raised {cause!r}."
            against = "" if self.seat.policy else f" against {other}"
            raise StrategyError(
                f"Seat {self.seat.number} ({self.seat.name}), holding {fault.herd}{against}: {what}"
            ) from cause


class _Twice(NamedTuple):
    """A `Chooser` that asks another twice."""

    chooser: Chooser

    def exchanges(self, question: Question) -> Integers:
        return _agreed(question, *(self.chooser.exchanges(question) for _ in range(2)))

    def jokers(self, question: Question, outcomes: Integers) -> Integers:
        return _agreed(question, *(self.chooser.jokers(question, outcomes) for _ in range(2)))


def _agreed(question: Question, first: Integers, again: Integers) -> Integers:
    for row in np.flatnonzero(first != again).tolist():
        cause = BadInput(f"It was asked twice, and answered differently. {_HERDS_ONLY}")
        raise question.failure(row, cause)
    return first
