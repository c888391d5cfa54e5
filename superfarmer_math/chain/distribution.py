"""The distributions of a chain: how many turns something takes, and how much adds up."""

from __future__ import annotations

import abc
import contextlib
import math
import numbers
import sys
from collections.abc import Callable
from fractions import Fraction
from typing import Any, Protocol, cast, overload

import numpy as np
from numpy.typing import ArrayLike, NDArray

from superfarmer_math.chain.accumulated_reward import AccumulatedReward
from superfarmer_math.chain.answer import Answer
from superfarmer_math.chain.exact_number import ExactNumber
from superfarmer_math.chain.hitting_time import HittingTime
from superfarmer_math.chain.survival import STUCK
from superfarmer_math.support import progress
from superfarmer_math.support.arrays import Floats
from superfarmer_math.support.display import short_repr
from superfarmer_math.support.errors import BadInput, NoAnswer, NotConverged, TooLarge, whole_number


class _OfTurns(Protocol):
    @overload
    def __call__(self, turns: float = ..., *, k: float = ...) -> float: ...
    @overload
    def __call__(self, turns: ArrayLike = ..., *, k: ArrayLike = ...) -> Floats: ...


class _OfChance(Protocol):
    @overload
    def __call__(self, chance: float | Fraction = ..., *, q: float | Fraction = ...) -> float: ...
    @overload
    def __call__(self, chance: ArrayLike = ..., *, q: ArrayLike = ...) -> Floats: ...


def of_turns(method: Callable[[Any, Floats], Floats]) -> _OfTurns:
    """Lets a method on an array of floats take a number too, named `turns` or, as in scipy, `k`."""

    def public(self: Any, turns: Any = None, *, k: Any = None) -> float | Floats:
        return _answer(method(self, as_floats(_either(turns=turns, k=k), "Turns")))

    return cast(_OfTurns, _named_as(method, public))


def of_chance(method: Callable[[Any, Any], Floats]) -> _OfChance:
    """Lets a method's argument be named `chance` or, as in scipy, `q`."""

    def public(self: Any, chance: Any = None, *, q: Any = None) -> float | Floats:
        return _answer(method(self, _either(chance=chance, q=q)))

    return cast(_OfChance, _named_as(method, public))


def _named_as(method: Any, public: Any) -> Any:
    for name in "__module__", "__name__", "__qualname__", "__doc__":  # `wraps` hides the signature.
        setattr(public, name, getattr(method, name))
    return public


def _either(**names: Any) -> Any:
    given = [value for value in names.values() if value is not None]
    if len(given) != 1:
        raise BadInput(f"Give one number or array of numbers, as {' or as '.join(names)}.")
    return given[0]


def as_floats(values: object, what: str) -> Floats:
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


def _answer(values: Floats) -> float | Floats:
    return values if values.ndim else float(values)


MAX_SAMPLES = 100_000_000
MAX_SUMMED = 20_000_000
MAX_ORDER = 50
_AT_ONCE, _RECENT = 1_000_000, 1_024
_TINY = 1e-290
"""Below this a float is about to lose digits, so logarithms are found without it."""

_FAR_OUT = 1e-150
"""A sum of chances that begins below this is scaled, so that its later terms do not underflow."""

_HUGE = 1e200
"""A function that leaves the floats from beyond this has overflowed. From below, it means inf."""

Seed = int | np.random.Generator | np.random.RandomState | None


class LawOfTurns(abc.ABC):
    """The methods that a game's length and a race's length share."""

    @abc.abstractmethod
    def mean(self) -> float:
        """The expected turns.

        Returns
        -------
        float
        """

    @abc.abstractmethod
    def var(self) -> float:
        """The variance.

        Returns
        -------
        float
        """

    @abc.abstractmethod
    def _at(self, turns: Floats) -> tuple[Floats, Floats, Floats]:
        """pmf, cdf and sf at a row of whole, finite turns that are not negative."""

    @abc.abstractmethod
    def _logs_at(self, turns: Floats) -> tuple[Floats, Floats]:
        """logpmf and logsf at such turns, right even where the chances underflow."""

    @abc.abstractmethod
    def _exact_cdf(self, turn: int) -> Fraction:
        """Raises `NoAnswer` or `TooLarge` if there is no fraction to be had."""

    @abc.abstractmethod
    def _ever_and_never(self) -> tuple[float, float]:
        """The chances of a finite and of an infinite length."""

    @abc.abstractmethod
    def _first_and_last(self) -> tuple[float, float]:
        """The first and the last turn in which a win is possible."""

    @of_turns
    def pmf(self, turns: Floats) -> Floats:
        """The chance of a win in exactly this turn.

        Parameters
        ----------
        turns, k : float or array
            The turn, under either name.

        Returns
        -------
        float or array
        """
        return self._chances(turns)[0]

    @of_turns
    def cdf(self, turns: Floats) -> Floats:
        """The chance of a win by the end of this turn.

        Parameters
        ----------
        turns, k : float or array
            The turn, under either name.

        Returns
        -------
        float or array
        """
        return self._chances(turns)[1]

    @of_turns
    def sf(self, turns: Floats) -> Floats:
        """The chance of no win by then, accurate even where `cdf` rounds to 1.

        Parameters
        ----------
        turns, k : float or array
            The turn, under either name.

        Returns
        -------
        float or array
        """
        return self._chances(turns)[2]

    @of_turns
    def logpmf(self, turns: Floats) -> Floats:
        """The natural logarithm of `pmf`, also for turns so late that `pmf` rounds to 0.

        Parameters
        ----------
        turns, k : float or array
            The turn, under either name.

        Returns
        -------
        float or array
        """
        pmf = self._chances(turns)[0]
        logs = _log(pmf, 1 - pmf)
        tiny = (pmf < _TINY) & (turns >= 0) & (turns < math.inf) & (turns == np.floor(turns))
        logs[tiny] = self._logs_at(turns[tiny])[0]
        return logs

    @of_turns
    def logcdf(self, turns: Floats) -> Floats:
        """The natural logarithm of `cdf`, accurate even where `cdf` rounds to 1.

        Parameters
        ----------
        turns, k : float or array
            The turn, under either name.

        Returns
        -------
        float or array
        """
        return _log(*self._chances(turns)[1:])

    @of_turns
    def logsf(self, turns: Floats) -> Floats:
        """The natural logarithm of `sf`, also for turns so late that `sf` rounds to 0.

        Parameters
        ----------
        turns, k : float or array
            The turn, under either name.

        Returns
        -------
        float or array
        """
        _, cdf, sf = self._chances(turns)
        logs, tiny = _log(sf, cdf), (sf < _TINY) & (turns < math.inf)
        logs[tiny] = self._logs_at(np.floor(turns[tiny]))[1]
        return logs

    @of_chance
    def ppf(self, chance: Any) -> Floats:
        """The first turn at which `cdf` is at least `chance`.

        A float that a turn misses only by rounding (at most 1e-11 of it) belongs to that turn. A
        `Fraction` is compared exactly, within the limit of `exact_cdf`, unless it is within 1e-9 of
        a chance of ever winning that is under 1.

        Parameters
        ----------
        chance, q : float, Fraction or array
            The chance, under either name.

        Returns
        -------
        float or array
        """
        return self._inverse(chance, of_sf=False)

    @of_chance
    def isf(self, chance: Any) -> Floats:
        """The first turn at which `sf` is at most `chance`.

        Parameters
        ----------
        chance, q : float, Fraction or array
            The chance, under either name.

        Returns
        -------
        float or array
        """
        return self._inverse(chance, of_sf=True)

    def interval(self, confidence: ArrayLike | Fraction) -> tuple[Any, Any]:
        """The turns between which this share of the games ends, with equal tails left out.

        Parameters
        ----------
        confidence : float or array
            A chance from 0 to 1.

        Returns
        -------
        low, high : float or array

        Raises
        ------
        BadInput
            If `confidence` is not a chance.
        """
        share = as_floats(confidence, "confidence")
        if ((share < 0) | (share > 1)).any():
            raise BadInput(f"confidence must be from 0 to 1, not {short_repr(confidence)}.")
        return self.ppf((1 - share) / 2), self.isf((1 - share) / 2)

    def support(self) -> tuple[float, float]:
        """The fewest and the most turns that are possible.

        Returns
        -------
        first, last : int or math.inf
        """
        first, last = (end if end == math.inf else int(end) for end in self._first_and_last())
        return first, math.inf if self._ever_and_never()[1] else last

    def std(self) -> float:
        """The standard deviation.

        Returns
        -------
        float
        """
        return math.sqrt(self.var())

    def median(self) -> float:
        """The first turn by which half of all games are won.

        Returns
        -------
        float
        """
        return self.ppf(0.5)

    def moment(self, order: int) -> float:
        """The mean of a power of the turns.

        Parameters
        ----------
        order : int
            The power, from 0 to 50.

        Returns
        -------
        float

        Raises
        ------
        TooLarge
            If the sum needs more than 20,000,000 turns.
        """
        order = whole_number(order, "The order of a moment", most=MAX_ORDER)
        if order == 0:
            return 1.0
        if order <= 2 or self._ever_and_never()[1]:
            return self.mean() if order == 1 else self.var() + self.mean() * self.mean()
        return self.expect(lambda turns: turns**order)

    def stats(self, moments: str = "mv") -> Any:
        """Some of the mean, the variance, the skew and the excess kurtosis, in that order.

        Parameters
        ----------
        moments : str
            The letter of each one wanted, from "mvsk".

        Returns
        -------
        float or tuple of float
            A float for one letter. Skew and kurtosis are `nan` if the variance is 0 or infinite.

        Raises
        ------
        BadInput
            For any other letter.
        """
        if not isinstance(moments, str) or not moments or set(moments) - set("mvsk"):
            raise BadInput(
                f'moments must be some of the letters "mvsk", not {short_repr(moments)}.'
            )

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
        """The entropy in nats. Never winning counts as one outcome.

        Returns
        -------
        float
        """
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

        Returns
        -------
        float

        Raises
        ------
        TooLarge
            If the sum needs more than 20,000,000 turns.
        NotConverged
            If `func` grows as fast as the chances fall, or overflows while its terms still count.
        """
        if func is not None and not callable(func):
            raise BadInput(f"func must be a function of the turns, not {short_repr(func)}.")
        if func is None and lb is None and ub is None:
            return self.mean()
        ends = as_floats([0 if lb is None else lb, math.inf if ub is None else ub], "lb or ub")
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
        """Sampled lengths.

        Parameters
        ----------
        size : int or tuple of int, optional
            The shape of the sample. By default one length.
        random_state, seed : int or numpy generator, optional
            The seed, under either name.

        Returns
        -------
        int or array
            Integers, or floats with `inf` among them if a win is not certain.

        Raises
        ------
        BadInput
            For more than 100,000,000 samples.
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
        for part in np.array_split(lengths.reshape(-1), lengths.size // _AT_ONCE + 1):
            part[:] = self._inverse(np.maximum(part, sys.float_info.min), False, first_turns)
        if not self._ever_and_never()[1] and lengths.max(initial=0) < 2.0**63:
            lengths = lengths.astype(np.int64)
        return lengths.item() if size is None else lengths

    def _chances(self, turns: Floats) -> tuple[Floats, Floats, Floats]:
        """pmf, cdf and sf, at any turns."""
        ever, never = self._ever_and_never()
        whole = np.where(np.isfinite(turns), np.maximum(np.floor(turns), 0), 0)
        pmf, cdf, sf = (each.reshape(turns.shape) for each in self._at(whole.ravel()))
        outside = [np.isnan(turns), turns < 0, np.isinf(turns)]
        return (
            np.select([*outside, turns != whole], [math.nan, 0, 0, 0], pmf),
            np.select(outside, [math.nan, 0, ever], cdf),
            np.select(outside, [math.nan, 1, never], sf),
        )

    def _inverse(self, given: Any, of_sf: bool, search: Any = None) -> Floats:
        chances = as_floats(given, "A chance")
        (first, last), (ever, never) = self._first_and_last(), self._ever_and_never()
        # Negated, sf rises as cdf does, so that one search serves both.
        rising = (lambda turns: -self.sf(turns)) if of_sf else self.cdf
        levels, bottom, top = (-chances, -1, -never) if of_sf else (chances, 0, ever)
        slack = rounding(last, abs(top)) if never and ever and last < math.inf else 0
        turns = np.where((chances >= 0) & (chances <= 1), math.inf, math.nan)
        turns[(levels >= top) & (levels <= top + slack) & (turns > 0)] = last
        turns[levels == bottom] = first - 1
        inside = (levels > bottom) & (levels < top)
        turns[inside] = np.minimum((search or quantiles)(rising, levels[inside]), last)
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
            raise NoAnswer("Floats cannot tell this chance from that of ever winning.")
        low, high = first_turns(rising, level + np.array([-1e-9, 1e-9]))
        if not high - low <= 64:
            raise TooLarge("Too many turns have nearly this chance.")
        doubtful = range(int(low), int(high))
        return float(next((turn for turn in doubtful if self._exact_cdf(turn) >= chance), high))

    def _sum(
        self, value: Callable[[Floats, Floats], Floats], low: float, high: float
    ) -> tuple[float, float, float]:
        """The sums of value(k, pmf(k)) pmf(k) and of pmf(k), for k from `low` to `high`.

        They are in units of exp of the third result, which is 0 unless the chances are far out.
        """
        (first, last), never = self._first_and_last(), self._ever_and_never()[1]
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
                    raise NotConverged("func grows as fast as the chances fall. Give an ub.")
                if later > 1e-9 * max(mass, 0 if unit else never):
                    if end >= limit and (start >= limit or self._too_slow(limit, width)):
                        raise TooLarge(
                            f"This sum runs past the limit of {MAX_SUMMED:,} turns. Ask for the "
                            "mean or the variance, or give expect() an ub."
                        )
                elif not len(turns) or (added < 1e-16 * size and chances.sum() < 1e-16 * mass):
                    break
        if never and high == math.inf:
            total, mass, unit = _times_exp(total, unit), _times_exp(mass, unit) + never, 0
            total += never * float(value(np.array([math.inf]), np.array([never]))[0])
        return total, float(mass), unit

    def _unit(self, start: float, end: float) -> float:
        """The logarithm of the first chances of these turns, if all are far out. Else 0."""
        if not start <= end or start == math.inf or self.cdf(start) < self._ever_and_never()[0] / 2:
            return 0.0
        turns = start + np.arange(min(256, end - start + 1))
        if self.pmf(turns).max() > _FAR_OUT:
            return 0.0
        unit = float(self.logpmf(turns).max())
        if unit == -math.inf and not self._ever_and_never()[1]:  # They all lie in a gap.
            unit = self.logsf(start)
        if -math.inf < unit < -1e10:
            raise TooLarge(
                f"The chances from turn {start:,.0f} on are past the limit of exp(-1e10), where "
                "floats cannot tell one turn from the next. Use a lower lb."
            )
        return unit if unit > -math.inf else 0.0

    def _in_unit(self, turns: Floats, unit: float) -> tuple[Floats, float]:
        """pmf at these turns, and the chance of a later win as far as floats can tell."""
        never = self._ever_and_never()[1]
        if not unit:
            chances, _, later = self._chances(turns)
            return chances, later[-1] - never
        later_win = 0.0 if never else math.exp(self.logsf(turns[-1]) - unit)
        return np.exp(self.logpmf(turns) - unit), later_win

    def _too_slow(self, limit: float, width: int) -> bool:
        """Looks ahead once a sum has grown long, so that a hopeless one is refused early."""
        return width == 2**18 and self.sf(limit) - self._ever_and_never()[1] > 1e-9


def _applied(func: Callable[[Any], Any], turns: Floats) -> Floats:
    try:
        with np.errstate(over="ignore"):
            values = func(turns.copy())
    except (TypeError, ValueError, LookupError):  # It is written for one turn at a time.
        values = [_of_one(func, turn) for turn in turns.tolist()]
    found = as_floats(values, "What func returns")
    if found.shape not in ((), turns.shape):
        raise BadInput("func must return one number for each turn.")
    return np.broadcast_to(found, turns.shape)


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
    first = int(np.argmin(values < sys.float_info.max)) if new else 0
    if not first or values[first - 1] < _HUGE:
        return None
    last, kept = terms[max(first - _RECENT, 0) : first], recent[1, len(terms) - new : first]
    ratio = (last[-1] / last.max()) ** (1 / (len(last) - last.argmax())) if last[-1] else 0
    if ratio >= 1:  # The terms grow too, so the sum is infinite.
        return None
    # The rest is taken to be a geometric series, which is safe only while it is this small.
    rest = recent[1, first - 1] * ratio / (1 - ratio)
    if abs(rest) > 1e-9 * (size + np.abs(kept).sum()):
        raise NotConverged("func grows past the largest float while it still counts. Give an ub.")
    return float(kept.sum() + rest)


def _times_exp(number: float, power: float) -> float:
    """Right even where exp(power) alone would underflow."""
    if not power or not number:
        return number
    return math.copysign(math.exp(math.log(abs(number)) + power), number)


def _log(chances: Floats, complements: Floats) -> Floats:
    with np.errstate(divide="ignore", invalid="ignore"):
        return np.where(chances > 0.5, np.log1p(0 - complements), np.log(chances))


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

    def __init__(self, law: HittingTime | AccumulatedReward, subject: str | None = None) -> None:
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


_TABULATED = 100_000
_ROUNDING_A_TURN = 2.0**-48


def first_turns(rising: Callable[[Floats], Floats], levels: Floats) -> Floats:
    """For each level, the first turn that reaches it, or `inf` if none does.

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


def quantiles(rising: Callable[[Floats], Floats], levels: Floats) -> Floats:
    """As `first_turns`, where `rising` is a chance, or a chance negated, that has been rounded.

    A level that a turn misses only by that rounding belongs to it, unless the next is nearer.
    """
    turns = first_turns(rising, levels)
    distinct, which = np.unique(turns, return_inverse=True)
    before, after = rising(distinct - 1)[which], rising(distinct)[which]
    missed = levels - before
    close = (missed <= rounding(turns, np.abs(levels))) & (missed < after - levels) & (turns > 0)
    if close.any():
        turns[close] = first_turns(rising, before[close])
    return turns


def rounding(turns: Floats | float, chances: Floats | float) -> Floats:
    """How far rounding may have moved a chance. Near 1, it is found from its complement."""
    share = np.minimum(_ROUNDING_A_TURN * (turns + 4), 1e-11)
    return np.asarray(share * np.minimum(chances, 1 - chances) + np.spacing(chances))
