"""Proved limits for the chances, counts and races that the library gives as plain floats.

A game is followed turn by turn through its transition matrix. Only numbers that are not negative
are added and multiplied, so one turn over n herds adds a relative error of at most n + 2 roundings.
What is still in play when the sums stop widens the upper limit. Each result must also enclose the
library's own float, which is what the pictures show.
"""

import math
import sys
from collections.abc import Callable
from decimal import Decimal
from fractions import Fraction

import numpy as np

import superfarmer_math as sf
from analysis.findings.bounded import Bounded
from analysis.findings.writing import claim

_LEFT_IN_PLAY = 1e-9
_UNDERFLOW = Fraction(1, 10**200)
# Twice the error of one rounding, which covers the products of errors too.
_ROUNDING = sys.float_info.epsilon


class Course:
    """The games of a strategy that is sure to win."""

    def __init__(self, chain: sf.MarkovChain) -> None:
        self.chain, self.mean = chain, Bounded.between(*chain.bounds())
        matrix = chain.to_scipy()
        self._in_play = matrix.diagonal() < 1
        onward, mass = matrix.T.tocsr(), np.zeros(len(self._in_play))
        mass[0], self._visits = 1, np.zeros_like(mass)
        won, winning, playing = np.flatnonzero(~self._in_play), [0.0], [1.0]
        while playing[-1] > _LEFT_IN_PLAY:
            self._visits += mass
            mass = onward @ mass
            winning.append(float(mass[won].sum()))
            mass[won] = 0
            playing.append(float(mass.sum()))
        self.winning, self.playing = np.array(winning), np.array(playing)
        self.error = (len(playing) + 2) * (len(mass) + 2) * _ROUNDING
        # Every turn begins with some herd, so the mean says how many turns were not followed.
        self.unseen = self.mean.high - _near(float(self._visits.sum()), self.error).low

    def won_by(self, turn: int) -> Bounded:
        chance = _near(float(self.winning[: turn + 1].sum()), self.error)
        return _checked(chance, self.chain.turns().cdf(turn))

    def quantile(self, share: str) -> int:
        """The first turn by which this share of the games is won."""
        turn = int(self.chain.turns().ppf(float(share)))
        claim(self.won_by(turn - 1) < Fraction(share) < self.won_by(turn), f"{turn} is a quantile")
        return turn

    def longest(self, share: str) -> Bounded:
        """The mean length of the longest `share` of the games."""
        turn = self.quantile(str(1 - Decimal(share)))
        beyond = self.mean - _near(float(self.playing[:turn].sum()), self.error)
        return beyond / Fraction(share) + turn

    def turns_with(self, test: Callable[[sf.Herd], object]) -> Bounded:
        """How many turns of an average game begin with a herd that passes the test."""
        passes = np.array([bool(test(herd)) for herd in self.chain.states])
        return _near(float(self._visits[passes].sum()), self.error, self.unseen)


def race(*seats: Course) -> tuple[list[Bounded], Bounded]:
    """Each seat's chance to finish first when each has its own stock, and the mean length."""
    turns = min(len(seat.playing) for seat in seats)
    playing = np.array([seat.playing[:turns] for seat in seats])
    error = sum(seat.error for seat in seats) + (turns + len(seats)) * _ROUNDING
    shortest = min(seats, key=lambda seat: len(seat.playing))
    undecided = _near(float(shortest.playing[-1]), error).high
    library, chances = sf.race([seat.chain.turns() for seat in seats]), []
    for number, seat in enumerate(seats):
        behind = math.prod([*playing[:number, 1:], *playing[number + 1 :, :-1]])
        chance = _near(float((seat.winning[1:turns] * behind).sum()), error, undecided)
        chances.append(_checked(chance, library.chances[number]))
    length = _near(float(playing[:, :-1].prod(axis=0).sum()), error, shortest.unseen)
    return chances, _checked(length, library.length.mean())


def _near(value: float, relative_error: float, missing: Fraction = Fraction(0)) -> Bounded:
    margin = Fraction(value) * Fraction(relative_error) + _UNDERFLOW
    return Bounded(Fraction(value) - margin, Fraction(value) + margin + missing)


def _checked(limits: Bounded, value: float) -> Bounded:
    claim(value in limits, f"the library's {value} is within its proved limits")
    return limits
