"""A solo strategy in lockstep: it is asked for every game, and its answers are checked."""

import numpy as np

from superfarmer_math.game.exchange import objection
from superfarmer_math.game.herd import UNLIMITED
from superfarmer_math.game.pieces import BADGER
from superfarmer_math.game.rules import read_joker
from superfarmer_math.model.exchange_table import exchange_table
from superfarmer_math.model.herds import as_herds
from superfarmer_math.model.roll_table import roll_table
from superfarmer_math.strategies.policy import Unplayable
from superfarmer_math.support.arrays import Floats, Integers
from superfarmer_math.support.errors import IllegalExchange
from superfarmer_math.table.players.arrays import Question
from superfarmer_math.table.players.base import Seat
from superfarmer_math.table.simulation.dice import draws, keys_of, position_of
from superfarmer_math.table.simulation.referee import Setup, blame


class StrategyChooser:
    def __init__(self, setup: Setup, seat: Seat) -> None:
        assert seat.policy
        self._setup, self._seat, self._policy = setup, seat, seat.policy

    def exchanges(self, question: Question) -> Integers:
        rules, table = self._setup.rules, exchange_table(self._setup.rules)
        try:
            wishes = self._policy.draw(
                question.herds, question.turn, lambda: self._draws(question)
            ).tolist()
        except Unplayable as fault:
            raise self._blame(question, fault.place, fault.cause) from fault.cause
        if not any(wishes):
            return np.zeros(len(wishes), np.int64)
        number_of = table.number_of
        choices = np.array(
            [number_of.get((w.give.counts, w.get.counts), -1) if w else 0 for w in wishes]
        )
        overspent = (table.give.take(choices, axis=1) > question.herds.T).any(axis=0)
        for at in np.flatnonzero(overspent | (choices < 0)).tolist():
            (herd,) = as_herds(question.herds[at : at + 1])
            broken_rule = objection(rules, herd, wishes[at], UNLIMITED)
            raise self._blame(question, at, IllegalExchange(broken_rule))
        return choices

    def jokers(self, question: Question, outcomes: Integers) -> Integers:
        rules, boxes = self._setup.rules, question.herds + question.supply
        boxes[:, BADGER] = 0
        rolls, policy, cases = roll_table(rules), self._policy, []
        parts = map(policy.part_at, self._draws(question).tolist())
        try:
            asked = as_herds(question.herds), as_herds(boxes), rolls.first_case[outcomes].tolist()
            for herd, box, first, part in zip(*asked, parts, strict=True):
                dice = rolls.cases[first].dice
                joker = read_joker(herd, dice, policy.joker(part, herd, dice, question.turn, box))
                cases.append(rolls.case_of[dice, joker])
        except Exception as cause:
            raise self._blame(question, len(cases), cause) from cause
        return np.array(cases)

    def _draws(self, question: Question) -> Floats:
        first, (seats, _, games) = question.batch.first_game, question.batch.herds.shape
        keys = keys_of(self._setup.seed, range(first, first + games))[question.games - first]
        return draws(keys, position_of(question.turn, question.seat, seats))

    def _blame(self, question: Question, at: int, cause: Exception) -> Exception:
        (herd,) = as_herds(question.herds[at : at + 1])
        return blame(self._setup, int(question.games[at]), question.turn, self._seat, herd, cause)
