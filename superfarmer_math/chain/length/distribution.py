"""The distributions of a chain: how many turns something takes, and how much adds up."""

from __future__ import annotations

import math

import numpy as np

from superfarmer_math.chain.answer import Answer
from superfarmer_math.chain.exact_number import ExactNumber
from superfarmer_math.chain.length.count import Count
from superfarmer_math.chain.length.law import LawOfTurns
from superfarmer_math.chain.length.survival import STUCK
from superfarmer_math.chain.length.waiting import Waiting
from superfarmer_math.support.arrays import Floats
from superfarmer_math.support.errors import whole_number

MAX_EXACT_TURNS = 10_000


class TurnDistribution(LawOfTurns):
    """The turns until a win, or until an event. The methods mean what they mean in `scipy.stats`.

    A number gives a float and an array gives an array. A game that is never won counts as
    infinitely long: then `cdf(math.inf)`, the chance of ever winning, is under 1.

    Examples
    --------
    >>> import superfarmer_math as sf
    >>> turns = sf.evaluate(lambda herd: None, sf.Rules(goal="1 rabbit")).turns()
    >>> turns.cdf([1, 2]).tolist(), turns.median(), turns.exact_var()
    ([0.25, 0.4375], 3.0, ExactNumber(12, 1))
    """

    def __init__(self, law: Waiting | Count, subject: str | None = None) -> None:
        self._law, self._subject = law, subject

    @property
    def subject(self) -> str | None:
        """The event or the amount, in words. None for the length of a game."""
        return self._subject

    def mean(self) -> Answer:
        """The expected turns, from the chain's linear system.

        Returns
        -------
        Answer
        """
        return self._law.mean

    def var(self) -> Answer:
        """The variance, from the chain's linear system.

        Returns
        -------
        Answer
        """
        return self._law.variance

    def exact_mean(self) -> ExactNumber:
        """The expected turns as a fraction.

        Returns
        -------
        ExactNumber

        Raises
        ------
        NoAnswer
            If a win is not certain.
        TooLarge
            If the chain is past the limit of exact arithmetic.
        """
        return self.mean().exact()

    def exact_var(self) -> ExactNumber:
        """The variance as a fraction.

        Returns
        -------
        ExactNumber

        Raises
        ------
        NoAnswer
            If a win is not certain.
        TooLarge
            If the chain is past the limit of exact arithmetic.
        """
        return self.var().exact()

    def exact_cdf(self, turns: float) -> ExactNumber:
        """The chance of having won by the end of this turn, as a fraction.

        Parameters
        ----------
        turns : int
            The turn, at most 10,000.

        Returns
        -------
        ExactNumber

        Raises
        ------
        TooLarge
            If that turn is too late for a chain of this size: about 1,850 for the classic best
            play. The message gives the limit.
        """
        if isinstance(turns, float) and turns.is_integer():  # As `ppf` and `median` give them.
            turns = int(turns)
        turns = whole_number(turns, "The turn of an exact chance", most=MAX_EXACT_TURNS)
        return self._law.exact_cdf(turns)

    def __repr__(self) -> str:
        name = type(self).__name__ + (f" of {self._subject}" if self._subject else "")
        if self.mean() < math.inf:
            return f"<{name}: mean {self.mean():.6g}, standard deviation {self.std():.6g}>"
        ever = "finite" if self._subject else "ever won"
        return f"<{name}: {ever} with chance {self._law.ever:.6g}>"

    def _first_and_last(self) -> tuple[float, float]:
        return self._law.support

    def _ever_and_never(self) -> tuple[float, float]:
        return float(self._law.ever), float(self._law.never)

    def _exact_cdf(self, turn: int) -> ExactNumber:
        return self.exact_cdf(turn)

    def _at(self, turns: Floats) -> tuple[Floats, Floats, Floats]:
        ever = float(self._law.ever)
        steps, between = np.divmod(turns, self._law.spacing)
        winning, won, playing, stuck = self._law.survival.at(steps).T.clip(0, 1)
        # Whichever of the two is smaller is the accurate one.
        unwon = playing + stuck
        cdf = np.where(playing > 0, np.minimum(np.where(won < 0.5, won, 1 - unwon), ever), ever)
        return winning * (between == 0), cdf, np.where(won < 0.5, 1 - won, unwon)

    def _logs_at(self, turns: Floats) -> tuple[Floats, Floats]:
        steps, between = np.divmod(turns, self._law.spacing)
        winning, playing = self._law.survival.logs_at(steps).T
        winning = np.where(between == 0, winning, -math.inf)
        with np.errstate(divide="ignore"):
            return winning, np.logaddexp(playing, np.log(self._law.survival.at(steps)[:, STUCK]))


class SumDistribution(TurnDistribution):
    """The sum of an amount over a game, as `total` gives it.

    Where the methods speak of the turn of a win, read the sum. It is `math.inf` in a game that adds
    to it for ever. `exact_cdf` takes one exact solve for each sum, so its limit is much lower.
    """
