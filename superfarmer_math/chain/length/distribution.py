"""`TurnDistribution`: how many turns a game takes."""

from __future__ import annotations

import functools
import math

import numpy as np
from scipy.sparse import csgraph

from superfarmer_math.chain.absorbing import WON, Absorbing
from superfarmer_math.chain.exact_number import ExactNumber
from superfarmer_math.chain.length.law import LawOfTurns
from superfarmer_math.chain.length.survival import STUCK, Survival
from superfarmer_math.support import progress
from superfarmer_math.support.arrays import Floats
from superfarmer_math.support.checks import whole_number
from superfarmer_math.support.errors import TooLarge

MAX_EXACT_TURNS = 10_000
MAX_EXACT_WORK = 10**11
"""For an exact chance: the chain's moves, times the turns, times the digits of the answer."""


class TurnDistribution(LawOfTurns):
    """The length of a game in turns. The methods mean what they mean in `scipy.stats`.

    A number gives a float and an array gives an array. A game that is never won counts as
    infinitely long: then `cdf(math.inf)`, the chance of ever winning, is under 1.
    """

    def __init__(self, chain: Absorbing, start: int) -> None:
        self._chain, self._start = chain, start

    def mean(self) -> float:
        """The expected turns, from the chain's linear system.

        Returns
        -------
        float

        Examples
        --------
        >>> import superfarmer_math as sf
        >>> turns = sf.solve(sf.Rules(stock="1 rabbit", goal="1 rabbit")).turns()
        >>> round(turns.mean(), 9)
        4.0
        """
        return self._chain.mean(self._start)

    def var(self) -> float:
        """The variance, from the chain's linear system.

        Returns
        -------
        float

        Examples
        --------
        >>> import superfarmer_math as sf
        >>> turns = sf.solve(sf.Rules(stock="1 rabbit", goal="1 rabbit")).turns()
        >>> round(turns.var(), 9)
        12.0
        """
        return self._variance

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

        Examples
        --------
        >>> import superfarmer_math as sf
        >>> turns = sf.solve(sf.Rules(stock="1 rabbit", goal="1 rabbit")).turns()
        >>> turns.exact_mean()
        ExactNumber(4, 1)
        """
        return self._chain.exact_mean(self._start)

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

        Examples
        --------
        >>> import superfarmer_math as sf
        >>> turns = sf.solve(sf.Rules(stock="1 rabbit", goal="1 rabbit")).turns()
        >>> turns.exact_var()
        ExactNumber(12, 1)
        """
        return self._chain.exact_variance(self._start)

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
            If that turn is too late for a chain of this size. The message gives the limit.

        Examples
        --------
        >>> import superfarmer_math as sf
        >>> turns = sf.solve(sf.Rules(stock="1 rabbit", goal="1 rabbit")).turns()
        >>> turns.exact_cdf(2)
        ExactNumber(7, 16)
        """
        chain = self._chain
        if isinstance(turns, float) and turns.is_integer():  # As `ppf` and `median` give them.
            turns = int(turns)
        turns = whole_number(turns, "The turn of an exact chance", most=MAX_EXACT_TURNS)
        if self._start == WON:
            return ExactNumber(1, 1)
        chain.require_fractions()
        denominator = chain.common_denominator()
        work = chain.weights.nnz * math.log10(denominator)
        if work * turns**2 > MAX_EXACT_WORK:
            raise TooLarge(
                f"For a chain of this size the limit of an exact chance is turn "
                f"{math.isqrt(int(MAX_EXACT_WORK / work)):,}. Use cdf() for later turns."
            )
        rows, playing = chain.whole_rows(), {self._start: 1}
        with progress.working("Counting games"):
            for turn in range(turns):
                progress.report(f"turn {turn:,}")
                before, playing = playing, {}
                for node, ways in before.items():
                    for target, weight in rows[node].items():
                        playing[target] = playing.get(target, 0) + ways * weight
        games = denominator**turns
        return ExactNumber(games - sum(playing.values()), games)

    def __repr__(self) -> str:
        if not self._chain.is_sure(self._start):
            return f"<TurnDistribution: ever won with chance {self.cdf(math.inf):.6g}>"
        return f"<TurnDistribution: mean {self.mean():.6g}, standard deviation {self.std():.6g}>"

    @functools.cached_property
    def _survival(self) -> Survival:
        return Survival(self._chain, self._start)

    @functools.cached_property
    def _variance(self) -> float:
        return self._chain.variance(self._start)

    @functools.cached_property
    def _first_win(self) -> float:
        if self._start == WON:
            return 0.0
        steps = csgraph.dijkstra(self._chain.moves, indices=[self._start], unweighted=True)[0]
        return 1 + float(steps[self._chain.wins > 0].min(initial=math.inf))

    @functools.cached_property
    def _last_win(self) -> float:
        """The last turn in which a game can be won."""
        chain, turns = self._chain, 0.0
        playing = (np.arange(chain.size) == self._start) & chain.can_win
        classes = chain.classes
        in_cycle = (np.bincount(classes)[classes] > 1) | (chain.moves.diagonal() > 0)
        while playing.any():
            if in_cycle[playing].any():
                return math.inf
            playing, turns = (playing @ chain.moves > 0) & chain.can_win, turns + 1
        return turns

    def _first_and_last(self) -> tuple[float, float]:
        return self._first_win, self._last_win

    def _ever_and_never(self) -> tuple[float, float]:
        return self._chain.chance(self._start), self._chain.chance_of_never(self._start)

    def _exact_cdf(self, turn: int) -> ExactNumber:
        return self.exact_cdf(turn)

    def _at(self, turns: Floats) -> tuple[Floats, Floats, Floats]:
        ever = self._chain.chance(self._start)
        winning, won, playing, stuck = self._survival.at(turns).T
        # Whichever of the two is smaller is the accurate one.
        unwon = playing + stuck
        cdf = np.where(playing > 0, np.minimum(np.where(won < 0.5, won, 1 - unwon), ever), ever)
        return winning, cdf, np.where(won < 0.5, 1 - won, unwon)

    def _logs_at(self, turns: Floats) -> tuple[Floats, Floats]:
        winning, playing = self._survival.logs_at(turns).T
        with np.errstate(divide="ignore"):
            return winning, np.logaddexp(playing, np.log(self._survival.at(turns)[:, STUCK]))
