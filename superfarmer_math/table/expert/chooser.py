"""An expert, asked about many games at once."""

import numpy as np

from superfarmer_math.support.arrays import Integers
from superfarmer_math.table.arrays.question import Chooser, Question
from superfarmer_math.table.expert.estimator import Estimator


class ExpertChooser:
    """`estimator` answers in the games that nobody has won yet, and `for_places` in the others."""

    def __init__(self, estimator: Estimator, for_places: Chooser) -> None:
        self._estimator, self._for_places = estimator, for_places

    def exchanges(self, question: Question) -> Integers:
        choices, is_open = np.empty(len(question.games), np.int64), question.is_open
        if is_open.any():
            choices[is_open] = self._estimator.best(question.of(is_open).tables())[0]
        if not is_open.all():
            choices[~is_open] = self._for_places.exchanges(question.of(~is_open))
        return choices

    def jokers(self, question: Question, outcomes: Integers) -> Integers:
        cases, is_open = np.empty(len(question.games), np.int64), question.is_open
        if is_open.any():
            positions = question.of(is_open).tables()
            cases[is_open] = self._estimator.best_cases(positions, outcomes[is_open])
        if not is_open.all():
            cases[~is_open] = self._for_places.jokers(question.of(~is_open), outcomes[~is_open])
        return cases
