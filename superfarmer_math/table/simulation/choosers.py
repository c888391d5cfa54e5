"""A solo strategy in lockstep: it is called once for every game, and its answers are checked."""

from collections.abc import Iterator

import numpy as np

from superfarmer_math.game.herd import Herd, from_counts
from superfarmer_math.game.rules import read_joker
from superfarmer_math.game.words import BADGER
from superfarmer_math.model.herds import false_as_none
from superfarmer_math.model.lookups import Columns, Numbers, lookups_of
from superfarmer_math.table.dues import Dues
from superfarmer_math.table.players.base import Seat, as_exchange
from superfarmer_math.table.simulation.lockstep import Question
from superfarmer_math.table.simulation.referee import Setup, blame


class StrategyChooser:
    def __init__(self, setup: Setup, seat: Seat) -> None:
        self._setup, self._seat, self._lookups = setup, seat, lookups_of(setup.rules)

    def exchanges(self, question: Question) -> Numbers:
        strategy, number_of = self._seat.player, self._lookups.number_of
        herds, wishes = list(_herds(question.herds)), []
        try:
            for herd in herds:
                wish = false_as_none(strategy(herd))
                wishes.append(None if wish is None else as_exchange(wish))
        except Exception as cause:
            raise self._blame(question, len(wishes), cause) from cause
        numbers = [number_of.get((w.give.counts, w.get.counts)) if w else 0 for w in wishes]
        # Choice 0 has two empty sides, which is no legal thing to ask for.
        choices = np.array([number or 0 for number in numbers], np.intp)
        wished = np.array([wish is not None for wish in wishes], bool)
        overspent = (self._lookups.give.take(choices, axis=1) > question.herds).any(axis=0)
        for at in np.flatnonzero(overspent | (wished & (choices == 0))).tolist():
            try:
                Dues(self._setup.rules).of_exchange(herds[at], as_exchange(wishes[at]))
            except Exception as cause:
                raise self._blame(question, at, cause) from cause
        return choices

    def jokers(self, question: Question, outcomes: Numbers) -> Numbers:
        rolls, boxes = self._lookups.rolls, question.herds + question.stock
        boxes[BADGER] = 0
        firsts, cases = rolls.first_case[outcomes].tolist(), []
        try:
            for herd, box, case in zip(_herds(question.herds), _herds(boxes), firsts, strict=True):
                dice = rolls.cases[case].dice
                wish = self._seat.solo_joker(self._setup.rules, herd, dice, box)
                joker = read_joker(herd, dice, wish)
                while rolls.cases[case].joker != joker:
                    case += 1
                cases.append(case)
        except Exception as cause:
            raise self._blame(question, len(cases), cause) from cause
        return np.array(cases, np.intp)

    def _blame(self, question: Question, at: int, cause: Exception) -> Exception:
        herd = from_counts(tuple(question.herds[:, at].tolist()))
        return blame(self._setup, int(question.games[at]), question.turn, self._seat, herd, cause)


def _herds(herds: Columns) -> Iterator[Herd]:
    return map(from_counts, zip(*herds.tolist(), strict=True))
