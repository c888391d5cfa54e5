"""`TurnDistribution`: how many turns a game takes."""

from __future__ import annotations

import functools
import math
import numbers
import sys
from typing import Any, overload

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy.sparse import csgraph

from superfarmer_math import progress
from superfarmer_math.chain.absorbing import WON, Absorbing
from superfarmer_math.chain.exact_number import ExactNumber
from superfarmer_math.chain.linear import Floats
from superfarmer_math.chain.survival import Survival
from superfarmer_math.chain.totals import rows_of
from superfarmer_math.errors import BadInput, TooLarge
from superfarmer_math.game.words import quoted, whole_number

MAX_EXACT_TURNS = 10_000
MAX_EXACT_WORK = 10**11
"""For an exact chance: the chain's moves, times the turns, times the digits of the answer."""
_SAMPLES_AT_ONCE = 1_000_000
MAX_SAMPLES = 100_000_000

Seed = int | np.random.Generator | np.random.RandomState | None


class TurnDistribution:
    """The length of a game in turns. The methods mean what they mean in `scipy.stats`.

    A number gives a float and an array gives an array. A game that is never won counts as
    infinitely long: then `cdf(math.inf)`, the chance of ever winning, is under 1.
    """

    def __init__(self, chain: Absorbing, start: int) -> None:
        self._chain, self._start = chain, start

    @overload
    def pmf(self, turns: float) -> float: ...
    @overload
    def pmf(self, turns: ArrayLike) -> Floats: ...
    def pmf(self, turns: ArrayLike) -> float | Floats:
        """The chance of winning in exactly this turn."""
        return _answer(self._chances(_as_floats(turns, "Turns"))[0])

    @overload
    def cdf(self, turns: float) -> float: ...
    @overload
    def cdf(self, turns: ArrayLike) -> Floats: ...
    def cdf(self, turns: ArrayLike) -> float | Floats:
        """The chance of having won by the end of this turn."""
        return _answer(self._chances(_as_floats(turns, "Turns"))[1])

    @overload
    def sf(self, turns: float) -> float: ...
    @overload
    def sf(self, turns: ArrayLike) -> Floats: ...
    def sf(self, turns: ArrayLike) -> float | Floats:
        """The chance of not having won by then, accurate even where `cdf` rounds to 1."""
        return _answer(self._chances(_as_floats(turns, "Turns"))[2])

    @overload
    def ppf(self, chance: float) -> float: ...
    @overload
    def ppf(self, chance: ArrayLike) -> Floats: ...
    def ppf(self, chance: ArrayLike) -> float | Floats:
        """The first turn by which the chance of having won is at least `chance`."""
        chances = _as_floats(chance, "A chance")
        first, last = self.support()
        ever = self._chain.chance(self._start)
        turns = np.full(chances.shape, math.nan)
        turns[(chances >= ever) & (chances <= 1)] = math.inf
        turns[chances == ever] = self._last_win
        turns[chances == 0] = first - 1
        inside = (chances > 0) & (chances < ever)
        turns[inside] = np.minimum(self._quantiles(chances[inside]), last)
        return _answer(turns)

    def support(self) -> tuple[float, float]:
        """The fewest and the most turns that a game can take."""
        sure = self._chain.is_sure(self._start)
        return self._first_win, self._last_win if sure else math.inf

    def mean(self) -> float:
        """The expected turns, from the chain's linear system."""
        return self._chain.mean(self._start)

    def var(self) -> float:
        """The variance, from the chain's linear system."""
        return self._variance

    def std(self) -> float:
        """The standard deviation."""
        return math.sqrt(self.var())

    def median(self) -> float:
        """The first turn by which half of all games are won."""
        return self.ppf(0.5)

    @overload
    def rvs(self, size: None = None, random_state: Seed = None, *, seed: Seed = None) -> float: ...
    @overload
    def rvs(
        self, size: int | tuple[int, ...], random_state: Seed = None, *, seed: Seed = None
    ) -> NDArray[Any]: ...
    def rvs(
        self,
        size: int | tuple[int, ...] | None = None,
        random_state: Seed = None,
        *,
        seed: Seed = None,
    ) -> float | NDArray[Any]:
        """Sampled lengths: integers, or floats with `inf` among them if a win is not certain.

        `seed` is another name for `random_state`: a whole number or a numpy generator.
        """
        if seed is not None and random_state is not None:
            raise BadInput("seed and random_state are the same thing. Give only one.")
        source = random_state if seed is None else seed
        if not isinstance(source, np.random.Generator | np.random.RandomState):
            source = np.random.default_rng(None if source is None else whole_number(source, "seed"))
        sides = () if size is None else size if isinstance(size, tuple | list) else (size,)
        shape = tuple(whole_number(side, "size") for side in sides)
        whole_number(math.prod(shape), "size", most=MAX_SAMPLES)
        lengths = np.asarray(source.random(shape))
        for part in np.array_split(lengths.reshape(-1), lengths.size // _SAMPLES_AT_ONCE + 1):
            part[:] = self.ppf(np.maximum(part, sys.float_info.min))
        if self._chain.is_sure(self._start) and lengths.max(initial=0) < 2.0**63:
            lengths = lengths.astype(np.int64)
        return lengths.item() if size is None else lengths

    def exact_mean(self) -> ExactNumber:
        """The expected turns as a fraction."""
        return self._chain.exact_mean(self._start)

    def exact_var(self) -> ExactNumber:
        """The variance as a fraction."""
        return self._chain.exact_variance(self._start)

    def exact_cdf(self, turns: float) -> ExactNumber:
        """The chance of having won by the end of this turn, as a fraction."""
        chain = self._chain
        if isinstance(turns, float) and turns.is_integer():  # As `ppf` and `median` give them.
            turns = int(turns)
        turns = whole_number(turns, "The turn of an exact chance", most=MAX_EXACT_TURNS)
        if self._start == WON:
            return ExactNumber(1, 1)
        work = chain.weights.nnz * math.log10(chain.denominator)
        if work * turns**2 > MAX_EXACT_WORK:
            raise TooLarge(
                f"For a chain of this size the limit of an exact chance is turn "
                f"{math.isqrt(int(MAX_EXACT_WORK / work)):,}. Use cdf() for later turns."
            )
        rows, playing = rows_of(chain.weights), {self._start: 1}
        with progress.working("Counting games"):
            for turn in range(turns):
                progress.report(f"turn {turn:,}")
                before, playing = playing, {}
                for node, ways in before.items():
                    for target, weight in rows[node].items():
                        playing[target] = playing.get(target, 0) + ways * weight
        games = chain.denominator**turns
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
        classes = csgraph.connected_components(chain.moves, connection="strong")[1]
        in_cycle = (np.bincount(classes)[classes] > 1) | (chain.moves.diagonal() > 0)
        while playing.any():
            if in_cycle[playing].any():
                return math.inf
            playing, turns = (playing @ chain.moves > 0) & chain.can_win, turns + 1
        return turns

    def _chances(self, turns: Floats) -> tuple[Floats, Floats, Floats]:
        """pmf, cdf and sf."""
        ever = self._chain.chance(self._start)
        whole = np.where(np.isfinite(turns), np.maximum(np.floor(turns), 0), 0)
        rows = self._survival.at(whole.ravel())
        winning, won, playing, stuck = rows.T.reshape(4, *turns.shape)
        # Whichever of the two is smaller is the accurate one.
        unwon = playing + stuck
        cdf = np.where(playing > 0, np.minimum(np.where(won < 0.5, won, 1 - unwon), ever), ever)
        sf = np.where(won < 0.5, 1 - won, unwon)
        never = self._chain.chance_of_never(self._start)
        outside = [np.isnan(turns), turns < 0, np.isinf(turns)]
        return (
            np.select([*outside, turns != whole], [math.nan, 0, 0, 0], winning),
            np.select(outside, [math.nan, 0, ever], cdf),
            np.select(outside, [math.nan, 1, never], sf),
        )

    def _quantiles(self, chances: Floats) -> Floats:
        survival, highest = self._survival, chances.max(initial=0)
        while self.cdf(len(survival.table) - 1) < highest and survival.extend():
            pass
        known = np.maximum.accumulate(self.cdf(np.arange(len(survival.table))))
        turns = np.searchsorted(known, chances).astype(float)
        if (far := turns == len(known)).any():
            turns[far] = self._bisected(chances[far], len(known) - 1)
        return turns

    def _bisected(self, chances: Floats, too_early: int) -> Floats:
        late = too_early + 1.0
        while self.cdf(late) < chances.max():
            late *= 2
        low, high = np.full(len(chances), float(too_early)), np.full(len(chances), late)
        while ((low < (middle := np.floor(low / 2 + high / 2))) & (middle < high)).any():
            reached = self.cdf(middle) >= chances
            low, high = np.where(reached, low, middle), np.where(reached, middle, high)
        return high


def _as_floats(values: ArrayLike, what: str) -> Floats:
    try:
        array = np.asarray(values)
    except ValueError:
        array = np.asarray(None)
    if array.dtype == object and all(isinstance(each, numbers.Real) for each in array.flat):
        largest = sys.float_info.max  # Python's integers can be larger.
        return np.asarray(np.clip(array, -largest, largest), float)
    if array.dtype.kind not in "biuf":
        raise BadInput(f"{what} must be a number or an array of numbers, not {quoted(values)}.")
    return array.astype(float)


def _answer(values: Floats) -> float | Floats:
    return values if values.ndim else float(values)
