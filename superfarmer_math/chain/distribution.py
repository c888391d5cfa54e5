"""`TurnDistribution`: the distribution of a number of turns T, in the terms of `scipy.stats`.

pmf(k) = P(T = k), cdf(k) = P(T <= k) and sf(k) = P(T > k). A game that is never won has T = inf.
A `Source` gives these at whole turns: a hitting time, an accumulated reward or a race. Quantiles
invert cdf and sf, and an expectation is the sum of f(k) pmf(k) over the turns.
"""

from __future__ import annotations

import contextlib
import functools
import math
import numbers
import sys
from collections.abc import Callable
from fractions import Fraction
from typing import Any, Protocol, cast, overload

import numpy as np
from numpy.typing import ArrayLike, NDArray

from superfarmer_math.chain.answer import Answer
from superfarmer_math.chain.exact_number import ExactNumber
from superfarmer_math.support import progress
from superfarmer_math.support.arrays import Floats
from superfarmer_math.support.display import short_repr
from superfarmer_math.support.errors import (
    BadInput,
    NoAnswer,
    NotConverged,
    TooLarge,
    check_function,
    whole_number,
)

MAX_SAMPLES = 100_000_000
MAX_SUMMED = 20_000_000
MAX_ORDER = 50
MAX_EXACT_TURNS = 10_000

ROUNDING = 1e-11
"""The share of a chance by which rounding is taken to have moved it, at most."""

_ROUNDING_A_TURN = 2.0**-48
_AT_ONCE, _RECENT, _TABULATED = 1_000_000, 1_024, 100_000
_TINY = 1e-290
"""Below this a float is about to lose digits, so logarithms are found without it."""

_FAR_OUT = 1e-150
"""A sum of chances that begins below this is scaled, so that its later terms do not underflow."""

_HUGE = 1e200
"""A function that leaves the floats from beyond this has overflowed. From below, it means inf."""

Seed = int | np.random.Generator | np.random.RandomState | None


class Source(Protocol):
    """What a distribution is made from. Its `turns` are (n,) whole, finite and not negative."""

    @property
    def mean(self) -> Answer:
        """The mean of T."""

    @property
    def variance(self) -> Answer:
        """Its variance."""

    @property
    def ever(self) -> float:
        """The chance that it is finite."""

    @property
    def never(self) -> float:
        """The chance that it is not, accurate even where it is tiny."""

    @property
    def support(self) -> tuple[float, float]:
        """Its least and its largest finite value."""

    def at(self, turns: Floats) -> tuple[Floats, Floats, Floats]:
        """pmf, cdf and sf."""

    def logs_at(self, turns: Floats) -> tuple[Floats, Floats]:
        """logpmf and logsf, right even where the chances underflow."""

    def exact_cdf(self, turn: int, /) -> ExactNumber:
        """Raises `NoAnswer` or `TooLarge` if there is no fraction to be had."""


class _OfTurns(Protocol):
    @overload
    def __call__(self, k: float) -> float: ...
    @overload
    def __call__(self, k: ArrayLike) -> Floats: ...


class _OfChances(Protocol):
    @overload
    def __call__(self, q: float | Fraction) -> float: ...
    @overload
    def __call__(self, q: ArrayLike) -> Floats: ...


def _of_turns(method: Callable[[Any, Floats], Floats]) -> _OfTurns:
    """Lets a method on an array of floats take a number or a list too."""

    def public(self: Any, k: object) -> float | Floats:
        return _plain(method(self, _as_floats(k, "Turns")))

    return cast(_OfTurns, functools.wraps(method)(public))


def _of_chances(method: Callable[[Any, Any], Floats]) -> _OfChances:
    """The same, but it leaves fractions as they are."""
    return cast(_OfChances, functools.wraps(method)(lambda self, q: _plain(method(self, q))))


class TurnDistribution:
    """The distribution of the turns until a win or an event, or of an amount's sum over a game.

    Get one from `turns()`, from a chain's `first` or `total`, or as the `length` of a race. The
    methods mean what they mean in `scipy.stats`: `k` is a turn and `q` a chance. A number gives a
    float, and an array gives an array. The mean and the variance have proved bounds, and the
    chances are plain floats.

    A game that is never won counts as infinitely long: then `cdf(math.inf)`, the chance of ever
    winning, is under 1. For a sum, read the sum where the methods speak of the turn of a win. It is
    `math.inf` in a game that adds to it for ever.

    Attributes
    ----------
    subject : str or None
        The event or the amount, in words. None for the length of a game or a race.
    is_sum : bool
        Whether it is that of a sum.

    Examples
    --------
    >>> import superfarmer_math as sf
    >>> turns = sf.evaluate(lambda herd: None, sf.Rules(goal="1 rabbit")).turns()
    >>> turns.cdf([1, 2]).tolist(), turns.median(), turns.exact_var()
    ([0.25, 0.4375], 3.0, ExactNumber(12, 1))
    """

    def __init__(self, source: Source, subject: str | None = None, *, is_sum: bool = False) -> None:
        self._source, self.subject, self.is_sum = source, subject, is_sum

    @_of_turns
    def pmf(self, k: Floats) -> Floats:
        """The chance of a win in exactly this turn."""
        return self._chances(k)[0]

    @_of_turns
    def cdf(self, k: Floats) -> Floats:
        """The chance of a win by the end of this turn."""
        return self._chances(k)[1]

    @_of_turns
    def sf(self, k: Floats) -> Floats:
        """The chance of no win by the end of this turn, accurate even where `cdf` rounds to 1."""
        return self._chances(k)[2]

    @_of_turns
    def logpmf(self, k: Floats) -> Floats:
        """The natural logarithm of `pmf`, also for turns so late that `pmf` rounds to 0.

        An early win that is less likely than 1e-300 has the logarithm `-inf`.
        """
        pmf = self._chances(k)[0]
        logs = _log(pmf, 1 - pmf)
        tiny = (pmf < _TINY) & (k >= 0) & (k < math.inf) & (k == np.floor(k))
        logs[tiny] = self._source.logs_at(k[tiny])[0]
        return logs

    @_of_turns
    def logcdf(self, k: Floats) -> Floats:
        """The natural logarithm of `cdf`, accurate even where `cdf` rounds to 1."""
        return _log(*self._chances(k)[1:])

    @_of_turns
    def logsf(self, k: Floats) -> Floats:
        """The natural logarithm of `sf`, also for turns so late that `sf` rounds to 0."""
        _, cdf, sf = self._chances(k)
        logs, tiny = _log(sf, cdf), (sf < _TINY) & (k < math.inf)
        logs[tiny] = self._source.logs_at(np.floor(k[tiny]))[1]
        return logs

    @_of_chances
    def ppf(self, q: Any) -> Floats:
        """The first turn at which `cdf` is at least this chance.

        A float that a turn misses only by rounding (at most 1e-11 of it) belongs to that turn. A
        `Fraction` is compared exactly, within the limit of `exact_cdf`, unless it is within 1e-9 of
        a chance of ever winning that is under 1.
        """
        return self._inverse(q, _quantiles, of_sf=False)

    @_of_chances
    def isf(self, q: Any) -> Floats:
        """The first turn at which `sf` is at most this chance."""
        return self._inverse(q, _quantiles, of_sf=True)

    def interval(self, confidence: ArrayLike | Fraction) -> tuple[Any, Any]:
        """The two turns between which this share of the games ends, with equal tails left out."""
        share = _as_floats(confidence, "confidence")
        if ((share < 0) | (share > 1)).any():
            raise BadInput(f"confidence must be from 0 to 1, not {short_repr(confidence)}.")
        return self.ppf((1 - share) / 2), self.isf((1 - share) / 2)

    def support(self) -> tuple[float, float]:
        """The fewest and the most turns that are possible, each an integer or `math.inf`."""
        first, last = (end if end == math.inf else int(end) for end in self._source.support)
        return first, math.inf if self._source.never else last

    def mean(self) -> Answer:
        """The expected turns, or `math.inf` if a win is not certain.

        The mean and the variance of a race that its `turn_limit` cut short raise `NotConverged`.
        """
        return self._source.mean

    def var(self) -> Answer:
        """The variance."""
        return self._source.variance

    def std(self) -> float:
        """The standard deviation."""
        return math.sqrt(self.var())

    def median(self) -> float:
        """The first turn by which half of all games are won."""
        return self.ppf(0.5)

    def moment(self, order: int) -> float:
        """The mean of a power of the turns, from 0 to 50, within the limit of `expect`."""
        order = whole_number(order, "The order of a moment", most=MAX_ORDER)
        if order == 0:
            return 1.0
        if order <= 2 or self._source.never:
            return self.mean() if order == 1 else self.var() + self.mean() * self.mean()
        return self.expect(lambda turns: turns**order)

    def stats(self, moments: str = "mv") -> Any:
        """Some of the mean, the variance, the skew and the excess kurtosis, in that order.

        `moments` has the letter of each one wanted, from "mvsk". One letter gives a float, and more
        give a tuple. Skew and kurtosis are `nan` if the variance is 0 or infinite.
        """
        if not isinstance(moments, str) or not moments or set(moments) - set("mvsk"):
            raise BadInput(f'moments must be letters from "mvsk", not {short_repr(moments)}.')

        def standardised(order: int) -> float:
            mean, std = self.mean(), self.std()
            if not 0 < std < math.inf:
                return math.nan
            return self.expect(lambda turns: ((turns - mean) / std) ** order)

        ways: list[Callable[[], float]] = [self.mean, self.var]
        ways += [lambda: standardised(3), lambda: standardised(4) - 3]
        found = tuple(way() for letter, way in zip("mvsk", ways, strict=True) if letter in moments)
        return found if len(found) > 1 else found[0]

    def entropy(self) -> float:
        """The entropy in nats. Never winning counts as one outcome."""
        return self._sum(lambda _, chances: -np.log(chances), 0, math.inf)[0]

    def expect(
        self,
        func: Callable[[Any], Any] | None = None,
        lb: float | None = None,
        ub: float | None = None,
        conditional: bool = False,
    ) -> float:
        """The mean of a function of the turns, summed until further turns no longer change it.

        Parameters
        ----------
        func : callable, optional
            Takes an array of turns, or one turn. By default the turns themselves. Where a win
            is not certain, it is also asked about `math.inf`.
        lb, ub : float, optional
            The first and the last turn that count.
        conditional : bool
            Whether to divide by the chance of those turns.

        Raises
        ------
        TooLarge
            If the sum needs more than 20,000,000 turns.
        NotConverged
            If `func` grows as fast as the chances fall, or overflows while its terms still count.
        """
        if func is not None:
            check_function(func, "func must be a function of the turns")
        if func is None and lb is None and ub is None:
            return self.mean()
        ends = _as_floats([0 if lb is None else lb, math.inf if ub is None else ub], "lb or ub")
        if ends.shape != (2,) or np.isnan(ends).any():
            raise BadInput(f"lb and ub must each be one number, not {short_repr((lb, ub))}.")
        total, mass, unit = self._sum(
            lambda turns, _: _applied(func, turns) if func else turns,
            max(np.ceil(ends[0]), 0),
            np.floor(ends[1]),
        )
        if conditional:
            return total / mass if mass else math.nan
        return _times_exp(total, unit)

    @overload
    def rvs(self, size: None = None, random_state: Seed = None) -> float: ...
    @overload
    def rvs(self, size: int | tuple[int, ...], random_state: Seed = None) -> NDArray[Any]: ...
    def rvs(
        self, size: int | tuple[int, ...] | None = None, random_state: Seed = None
    ) -> float | NDArray[Any]:
        """Sampled lengths: one, or an array of the shape `size` with at most 100,000,000.

        `random_state` is a seed or a numpy generator. The lengths are integers, or floats with
        `inf` among them if a win is not certain.
        """
        generator = random_state
        if not isinstance(generator, np.random.Generator | np.random.RandomState):
            seed = None if generator is None else whole_number(generator, "random_state")
            generator = np.random.default_rng(seed)
        sides = () if size is None else size if isinstance(size, tuple | list) else (size,)
        shape = tuple(whole_number(side, "size") for side in sides)
        whole_number(math.prod(shape), "size", most=MAX_SAMPLES)
        lengths = np.asarray(generator.random(shape))
        for part in np.array_split(lengths.reshape(-1), lengths.size // _AT_ONCE + 1):
            part[:] = self._inverse(np.maximum(part, sys.float_info.min), first_turns, of_sf=False)
        if not self._source.never and lengths.max(initial=0) < 2.0**63:
            lengths = lengths.astype(np.int64)
        return lengths.item() if size is None else lengths

    def exact_mean(self) -> ExactNumber:
        """The expected turns as a fraction. It raises as `Answer.exact` does."""
        return self.mean().exact()

    def exact_var(self) -> ExactNumber:
        """The variance as a fraction. It raises as `Answer.exact` does."""
        return self.var().exact()

    def exact_cdf(self, turns: float) -> ExactNumber:
        """The chance of having won by the end of this turn, as a fraction.

        The turn is at most 10,000, and less on a large chain: about 1,850 for the classic best
        play. A sum takes one exact solve for each value, so its limit is much lower. Past the
        limit, `TooLarge` says what it is.
        """
        last = read_turns(turns, "The turn of an exact chance", MAX_EXACT_TURNS)
        return self._source.exact_cdf(last)

    def __repr__(self) -> str:
        name = "TurnDistribution"
        if self.subject:
            name += f" of {'the sum of ' * self.is_sum}{self.subject}"
        try:
            if self.mean() < math.inf:
                return f"<{name}: mean {self.mean():.6g}, standard deviation {self.std():.6g}>"
        except NotConverged:
            return f"<{name}: too long for its mean to be known>"
        ever = "finite" if self.subject else "ever won"
        return f"<{name}: {ever} with chance {self._source.ever:.6g}>"

    def _chances(self, turns: Floats) -> tuple[Floats, Floats, Floats]:
        """pmf, cdf and sf, at any turns."""
        ever, never = self._source.ever, self._source.never
        whole = np.where(np.isfinite(turns), np.maximum(np.floor(turns), 0), 0)
        pmf, cdf, sf = (each.reshape(turns.shape) for each in self._source.at(whole.ravel()))
        outside = [np.isnan(turns), turns < 0, np.isinf(turns)]
        return (
            np.select([*outside, turns != whole], [math.nan, 0, 0, 0], pmf),
            np.select(outside, [math.nan, 0, ever], cdf),
            np.select(outside, [math.nan, 1, never], sf),
        )

    def _inverse(self, given: Any, search: Callable[..., Floats], *, of_sf: bool) -> Floats:
        chances = _as_floats(given, "A chance")
        (first, last), ever, never = self._source.support, self._source.ever, self._source.never
        # Negated, sf rises as cdf does, so that one search serves both.
        rising = (lambda turns: -self.sf(turns)) if of_sf else self.cdf
        levels, bottom, top = (-chances, -1, -never) if of_sf else (chances, 0, ever)
        slack = _rounding(last, abs(top)) if never and ever and last < math.inf else 0
        turns = np.where((chances >= 0) & (chances <= 1), math.inf, math.nan)
        turns[(levels >= top) & (levels <= top + slack) & (turns > 0)] = last
        turns[levels == bottom] = first - 1
        inside = (levels > bottom) & (levels < top)
        turns[inside] = np.minimum(search(rising, levels[inside]), last)
        if (exact := np.asarray(given)).dtype == object:
            for place, chance in np.ndenumerate(exact):
                if isinstance(chance, Fraction) and 0 < chance < 1:
                    with contextlib.suppress(NoAnswer, TooLarge):  # Then the floats' turn stands.
                        turns[place] = self._exact_ppf(1 - chance if of_sf else chance)
        return turns

    def _exact_ppf(self, chance: Fraction) -> float:
        """Floats leave only a few turns in doubt, and fractions decide among those."""
        small, sign = (chance, 1) if 2 * chance < 1 else (1 - chance, -1)
        level = sign * (math.log(small.numerator) - math.log(small.denominator))
        rising = self.logcdf if sign > 0 else lambda turns: -self.logsf(turns)
        if rising(np.array(math.inf)) <= level + 1e-9:
            raise NoAnswer(
                "Floats cannot tell this chance from that of ever winning. Ask about a lower one."
            )
        low, high = first_turns(rising, level + np.array([-1e-9, 1e-9]))
        if not high - low <= 64:
            raise TooLarge("Too many turns have nearly this chance. Give it as a float.")
        doubtful = range(int(low), int(high))
        return float(next((turn for turn in doubtful if self.exact_cdf(turn) >= chance), high))

    def _sum(
        self, value: Callable[[Floats, Floats], Floats], low: float, high: float
    ) -> tuple[float, float, float]:
        """The sums of value(k, pmf(k)) pmf(k) and of pmf(k), for k from `low` to `high`.

        They are in units of exp of the third result, which is 0 unless the chances are far out.
        """
        (first, last), never = self._source.support, self._source.never
        start, end = max(low, first), min(high, last)
        total = size = mass = 0.0
        recent = np.zeros((2, 0))  # The last few values, and their terms.
        limit, width, unit = start + MAX_SUMMED, 256, self._unit(start, end)
        with progress.working("Summing over the turns"):
            while start <= end and start < math.inf:
                turns = start + np.arange(min(width, end - start + 1))
                chances, later = self._in_unit(turns, unit)
                turns, chances = turns[chances > 0], chances[chances > 0]
                values = value(turns, chances) if len(turns) else chances
                terms = values * chances
                recent = np.hstack([recent[:, -_RECENT:], [values, terms]])
                if (rest := _up_to_overflow(recent, len(terms), size)) is not None:
                    total, mass = total + rest, mass + chances.sum()
                    break
                added = float(np.abs(terms).sum())
                total, size, mass = total + float(terms.sum()), size + added, mass + chances.sum()
                start, width = start + width, min(2 * width, _AT_ONCE)
                if not math.isfinite(total):
                    break
                if len(turns) and chances[-1] < _TINY < mass and abs(terms[-1]) > 1e-12 * size:
                    raise NotConverged(
                        "func grows as fast as the chances fall. Give the last turn as ub=."
                    )
                if later > 1e-9 * max(mass, 0 if unit else never):
                    if end >= limit and (start >= limit or self._too_slow(limit, width)):
                        raise TooLarge(
                            f"This sum runs past the limit of {MAX_SUMMED:,} turns. Ask for the "
                            "mean or the variance, or give expect() the last turn as ub=."
                        )
                elif not len(turns) or (added < 1e-16 * size and chances.sum() < 1e-16 * mass):
                    break
        if never and high == math.inf:
            total, mass, unit = _times_exp(total, unit), _times_exp(mass, unit) + never, 0
            total += never * float(value(np.array([math.inf]), np.array([never]))[0])
        return total, float(mass), unit

    def _unit(self, start: float, end: float) -> float:
        """The logarithm of the first chances of these turns, if all are far out. Else 0."""
        if not start <= end or start == math.inf or self.cdf(start) < self._source.ever / 2:
            return 0.0
        turns = start + np.arange(min(256, end - start + 1))
        if self.pmf(turns).max() > _FAR_OUT:
            return 0.0
        unit = float(self.logpmf(turns).max())
        if unit == -math.inf and not self._source.never:  # They all lie in a gap.
            unit = self.logsf(start)
        if -math.inf < unit < -1e10:
            raise TooLarge(
                f"The chances from turn {start:,.0f} on are past the limit of exp(-1e10), where "
                "floats cannot tell one turn from the next. Use a lower lb."
            )
        return unit if unit > -math.inf else 0.0

    def _in_unit(self, turns: Floats, unit: float) -> tuple[Floats, float]:
        """pmf at these turns, and the chance of a later win as far as floats can tell."""
        never = self._source.never
        if not unit:
            chances, _, later = self._chances(turns)
            return chances, later[-1] - never
        later_win = 0.0 if never else math.exp(self.logsf(turns[-1]) - unit)
        return np.exp(self.logpmf(turns) - unit), later_win

    def _too_slow(self, limit: float, width: int) -> bool:
        """Looks ahead once a sum has grown long, so that a hopeless one is refused early."""
        return width == 2**18 and self.sf(limit) - self._source.never > 1e-9


def read_turns(turns: float, what: str, most: int) -> int:
    """A whole number of turns, which may be a float as `ppf` and `median` give them."""
    whole = int(turns) if isinstance(turns, float) and turns.is_integer() else turns
    return whole_number(whole, what, most=most)


def first_turns(rising: Callable[[Floats], Floats], levels: Floats) -> Floats:
    """The first turn at which a function that never falls reaches each level, or else `inf`.

    levels : (n,), as is the result. Early turns are tabulated, and later ones found by bisection.
    """
    late, highest = 32.0, levels.max(initial=-math.inf)
    while late < math.inf and rising(np.array(late)) < highest:
        late = min(2 * late, _TABULATED if late < _TABULATED else math.inf)
    known = np.maximum.accumulate(rising(np.arange(min(late, _TABULATED) + 1)))
    turns = np.searchsorted(known, levels).astype(float)
    if (far := turns == len(known)).any():
        top = min(late, 2.0**1023)
        low, high = np.full(far.sum(), len(known) - 1.0), np.full(far.sum(), top)
        while ((low < (middle := np.floor(low / 2 + high / 2))) & (middle < high)).any():
            reached = rising(middle) >= levels[far]
            low, high = np.where(reached, low, middle), np.where(reached, middle, high)
        turns[far] = np.where(rising(high) >= levels[far], high, math.inf)
    return turns


def _quantiles(rising: Callable[[Floats], Floats], levels: Floats) -> Floats:
    """As `first_turns`, where `rising` is a chance, or a chance negated, that has been rounded.

    A level that a turn misses only by that rounding belongs to it, unless the next is nearer.
    """
    turns = first_turns(rising, levels)
    distinct, which = np.unique(turns, return_inverse=True)
    before, after = rising(distinct - 1)[which], rising(distinct)[which]
    missed = levels - before
    close = (missed <= _rounding(turns, np.abs(levels))) & (missed < after - levels) & (turns > 0)
    if close.any():
        turns[close] = first_turns(rising, before[close])
    return turns


def _rounding(turns: Floats | float, chances: Floats | float) -> Floats:
    """How far rounding may have moved a chance. Near 1, it is found from its complement."""
    share = np.minimum(_ROUNDING_A_TURN * (turns + 4), ROUNDING)
    return np.asarray(share * np.minimum(chances, 1 - chances) + np.spacing(chances))


def _applied(func: Callable[[Any], Any], turns: Floats) -> Floats:
    """`func` of each turn, with an infinity where it overflows."""
    values: Any = None
    with np.errstate(over="ignore", invalid="ignore"):
        with contextlib.suppress(Exception):  # A true fault is raised again below.
            values = np.asarray(func(turns.copy()))
        # A function of one turn fails on an array, or makes one number of it, as `np.max` does.
        if values is None or not values.ndim:
            values = [_of_one(func, turn) for turn in turns.tolist()]
    found = _as_floats(values, "What func returns")
    if found.shape != turns.shape:
        raise BadInput("func must return one number for each turn.")
    return np.where(np.abs(found) == sys.float_info.max, np.copysign(math.inf, found), found)


def _of_one(func: Callable[[Any], Any], turn: float) -> Any:
    try:
        return func(int(turn) if turn < math.inf else turn)
    except OverflowError:  # Where numpy's functions give inf, those of `math` raise.
        return math.inf


def _up_to_overflow(recent: Floats, new: int, size: float) -> float | None:
    """What is left to add, if the values overflow where their terms fall and hardly count.

    recent : (2, n) values and their terms, of which the last `new` have not been added
    size   : the sum of the added terms, without their signs
    """
    values, terms = np.abs(recent)
    first = int(np.isfinite(values).argmin()) if new else 0
    if not first:
        return None
    kept = recent[1, len(terms) - new : first]
    size += np.abs(kept).sum()
    if values[first - 1] < _HUGE:  # A nan where the chances no longer count overflowed on its way.
        is_lost = np.isnan(values[first]) and terms[first - 1] < 1e-17 * size
        return float(kept.sum()) if is_lost else None
    last = terms[max(first - _RECENT, 0) : first]
    ratio = (last[-1] / last.max()) ** (1 / (len(last) - last.argmax())) if last[-1] else 0
    if ratio >= 1:  # The terms grow too, so the sum is infinite.
        return None
    # The rest is taken to be a geometric series, which is safe only while it is this small.
    rest = recent[1, first - 1] * ratio / (1 - ratio)
    if abs(rest) > 1e-9 * size:
        raise NotConverged(
            "func grows past the largest float while it still counts. Give the last turn as ub=."
        )
    return float(kept.sum() + rest)


def _times_exp(number: float, power: float) -> float:
    """Right even where exp(power) alone would underflow."""
    if not power or not number:
        return number
    return math.copysign(math.exp(math.log(abs(number)) + power), number)


def _log(chances: Floats, complements: Floats) -> Floats:
    with np.errstate(divide="ignore", invalid="ignore"):
        return np.where(chances > 0.5, np.log1p(0 - complements), np.log(chances))


def _as_floats(values: object, what: str) -> Floats:
    try:
        array = np.asarray(values)
    except ValueError:
        array = np.asarray(None)
    if array.dtype == object and all(isinstance(each, numbers.Real) for each in array.flat):
        largest = sys.float_info.max  # Python's integers can be larger.
        return np.asarray(np.clip(array, -largest, largest), float)
    if array.dtype.kind not in "biuf":
        raise BadInput(f"{what} must be a number or an array of numbers, not {short_repr(values)}.")
    return array.astype(float)


def _plain(values: Floats) -> float | Floats:
    return values if values.ndim else float(values)
