"""A solo strategy in lockstep: it is called once for every game, and its answers are checked."""

import numpy as np

from superfarmer_math.game.exchange import objection
from superfarmer_math.game.herd import UNLIMITED
from superfarmer_math.game.rules import read_joker
from superfarmer_math.game.words import BADGER
from superfarmer_math.model.answers import false_as_none
from superfarmer_math.model.exchange_table import exchange_table
from superfarmer_math.model.herds import as_herds
from superfarmer_math.model.roll_table import roll_table
from superfarmer_math.support.arrays import Integers
from superfarmer_math.support.errors import IllegalExchange
from superfarmer_math.table.players.arrays import Question
from superfarmer_math.table.players.base import Seat, as_exchange
from superfarmer_math.table.simulation.referee import Setup, blame


class StrategyChooser:
    def __init__(self, setup: Setup, seat: Seat) -> None:
        self._setup, self._seat = setup, seat

    def exchanges(self, question: Question) -> Integers:
        rules, strategy = self._setup.rules, self._seat.player
        table, herds, wishes = exchange_table(rules), as_herds(question.herds), []
        try:
            for herd in herds:
                wish = false_as_none(strategy(herd))
                wishes.append(None if wish is None else as_exchange(wish))
        except Exception as cause:
            raise self._blame(question, len(wishes), cause) from cause
        number_of = table.number_of
        choices = np.array(
            [number_of.get((w.give.counts, w.get.counts), -1) if w else 0 for w in wishes]
        )
        overspent = (table.give.take(choices, axis=1) > question.herds.T).any(axis=0)
        for at in np.flatnonzero(overspent | (choices < 0)).tolist():
            broken_rule = objection(rules, herds[at], as_exchange(wishes[at]), UNLIMITED)
            raise self._blame(question, at, IllegalExchange(broken_rule))
        return choices

    def jokers(self, question: Question, outcomes: Integers) -> Integers:
        rules, boxes = self._setup.rules, question.herds + question.supply
        boxes[:, BADGER] = 0
        rolls, cases = roll_table(rules), []
        try:
            asked = as_herds(question.herds), as_herds(boxes), rolls.first_case[outcomes].tolist()
            for herd, box, first in zip(*asked, strict=True):
                dice = rolls.cases[first].dice
                joker = read_joker(herd, dice, self._seat.solo_joker(rules, herd, dice, box))
                cases.append(rolls.case_of[dice, joker])
        except Exception as cause:
            raise self._blame(question, len(cases), cause) from cause
        return np.array(cases)

    def _blame(self, question: Question, at: int, cause: Exception) -> Exception:
        (herd,) = as_herds(question.herds[at : at + 1])
        return blame(self._setup, int(question.games[at]), question.turn, self._seat, herd, cause)
