"""An expert on the simulation's array path."""

import numpy as np

from superfarmer_math.support.arrays import Integers, Mask
from superfarmer_math.table.expert.judge import Judge
from superfarmer_math.table.expert.moves import Counts
from superfarmer_math.table.players.arrays import Chooser, Question


class ExpertChooser:
    """`judge` answers in the games that nobody has won yet, and `for_places` in the others."""

    def __init__(self, judge: Judge, for_places: Chooser) -> None:
        self._judge, self._for_places = judge, for_places

    def exchanges(self, question: Question) -> Integers:
        choices, (is_open, positions) = np.empty(len(question.games), np.int64), _open(question)
        if is_open.any():
            choices[is_open] = self._judge.best(positions)[0]
        if not is_open.all():
            choices[~is_open] = self._for_places.exchanges(question.of(~is_open))
        return choices

    def jokers(self, question: Question, outcomes: Integers) -> Integers:
        cases, (is_open, positions) = np.empty(len(question.games), np.int64), _open(question)
        if is_open.any():
            cases[is_open] = self._judge.best_cases(positions, outcomes[is_open])
        if not is_open.all():
            cases[~is_open] = self._for_places.jokers(question.of(~is_open), outcomes[~is_open])
        return cases


def _open(question: Question) -> tuple[Mask, Counts]:
    """The games that nobody has won yet, and their positions."""
    is_open = np.asarray(question.playing().all(axis=1))
    positions = np.roll(question.everyone()[is_open], -question.seat, axis=1)
    return is_open, np.ascontiguousarray(positions, np.int16)
