"""Who finishes first, when every player has a stock to themselves.

The players' turn counts are then independent. Seat i wins on turn t if it needs exactly t turns,
the seats before it need more than t, and the seats after it more than t - 1. These chances are
summed over t until the chance that is still undecided is negligible, and that chance is reported.
"""

from __future__ import annotations

import contextlib
import functools
import math
import sys
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from fractions import Fraction
from typing import Any, NamedTuple, Protocol

import numpy as np
from numpy.typing import ArrayLike, NDArray

from superfarmer_math.chain.answer import Answer, Bounds, answer, certain, infinite
from superfarmer_math.chain.distribution import ROUNDING, TurnDistribution, first_turns
from superfarmer_math.chain.exact_number import ExactNumber
from superfarmer_math.chain.hitting_time import HittingTime
from superfarmer_math.support.arrays import Floats
from superfarmer_math.support.display import ErrorBound, short_repr
from superfarmer_math.support.errors import BadInput, NoAnswer, NotConverged, whole_number
from superfarmer_math.support.listing import Listing
from superfarmer_math.support.progress import report, working
from superfarmer_math.support.threads import cached_property

MAX_TURN_LIMIT = 1_000_000
_NEGLIGIBLE = 1e-14
_FIRST_HORIZON = 128


class Distribution(Protocol):
    """What a race needs of a distribution of turns. Those of `scipy.stats` have it too."""

    @property
    def pmf(self) -> Callable[[Any], Any]:
        """From turns to the chance of needing exactly so many."""

    @property
    def cdf(self) -> Callable[[Any], Any]:
        """From turns to the chance of needing at most so many."""

    @property
    def sf(self) -> Callable[[Any], Any]:
        """From turns to the chance of needing more."""


class RaceSeat(NamedTuple):
    """A seat, counted from 0, and its chance to finish first."""

    seat: int
    chance: Answer


@dataclass(frozen=True, eq=False, repr=False)
class Race:
    """Who finishes first, and when: computed in floating point, not sampled.

    The bounds of its figures are proved when they are first asked for. They count all rounding, and
    all that is undecided at the horizon. A seat that is not a chain's `turns()` or `first(event)`,
    such as one from scipy, is taken to be what its `pmf` says, to 11 digits.

    Attributes
    ----------
    chances : tuple of Answer
        Each seat's chance to win.
    nobody : Answer
        The chance that no one ever does.
    length : TurnDistribution
        That of the winning turn. Its mean and variance have a finite upper bound if some seat is a
        `TurnDistribution` that is sure to finish.
    horizon : int
        The turn after which the sums stop.
    truncation_error : float
        By how much the chances together therefore fall short.
    """

    chances: tuple[Answer, ...]
    nobody: Answer
    length: TurnDistribution
    horizon: int
    truncation_error: float

    @property
    def seats(self) -> Listing[RaceSeat]:
        """The chances, with a row for each seat."""
        caption = (
            f"Chance to finish first, computed to turn {self.horizon:,} "
            f"(truncation error {self.truncation_error:.1e})"
        )
        return Listing(map(RaceSeat._make, enumerate(self.chances)), caption)

    def __repr__(self) -> str:
        return f"{self.seats!r}\n{self.length!r}"


def race(distributions: Iterable[Distribution], *, turn_limit: int = 100_000) -> Race:
    """Each seat's chance to finish first, and the game's length, with a separate stock for each.

    Parameters
    ----------
    distributions : iterable of Distribution
        The turns that each seat needs, in playing order, such as `solution.turns()`.
    turn_limit : int, optional
        At most 1,000,000. The sums stop here, or when under 1e-14 is undecided. The result says
        what was left.

    Returns
    -------
    Race

    Raises
    ------
    BadInput
        If a seat has no distribution of whole turns.

    Examples
    --------
    >>> import superfarmer_math as sf
    >>> turns = sf.evaluate(lambda herd: None, sf.Rules(goal="1 rabbit")).turns()
    >>> [round(chance, 4) for chance in sf.race([turns, turns]).chances]
    [0.5714, 0.4286]
    """
    seats = checked_seats(distributions)
    turn_limit = whole_number(turn_limit, "turn_limit", 1, MAX_TURN_LIMIT)
    with working("Racing"):
        # Not 1 - cdf, whose rounding could make a sure win look unsure, and the length infinite.
        nobody = math.prod(max(float(seat.sf(math.inf)), 0.0) for seat in seats)
        horizon = min(_FIRST_HORIZON, turn_limit)
        while horizon < turn_limit:
            if math.prod(float(seat.sf(horizon)) for seat in seats) - nobody <= _NEGLIGIBLE:
                break
            horizon = min(2 * horizon, turn_limit)
            report(f"turn {horizon:,}")
        first = _FirstFinish(seats, horizon, nobody)
        undecided = ErrorBound(max(first.going[-1] - nobody, 0.0))
        return Race(first.chances(), first.never, TurnDistribution(first), horizon, undecided)


class _FirstFinish:
    """The `Source` of a race's length L, the least of the seats' turns.

    going : (horizon + 1,) P(L > t)
    """

    def __init__(self, seats: tuple[Distribution, ...], horizon: int, nobody: float) -> None:
        self._seats, self._horizon = seats, horizon
        self.going = np.prod([seat.sf(np.arange(horizon + 1)) for seat in seats], axis=0)
        is_sure = any(seat.sf(math.inf) <= 0 for seat in seats)
        self.never = certain(0) if is_sure else answer(nobody, _never_bounds(seats, nobody))

    def chances(self) -> tuple[Answer, ...]:
        """Each seat's chance to have won by the horizon."""
        wins = _wins_on(self._seats, np.arange(self._horizon + 1)).sum(axis=1).clip(0, 1).tolist()
        bounds = self._chance_bounds
        return tuple(answer(won, functools.partial(bounds, n, won)) for n, won in enumerate(wins))

    @property
    def ever(self) -> float:
        if self.never < 0.5:
            return 1 - self.never
        return float(self._somebody(np.array([math.inf]))[0])

    @property
    def mean(self) -> Answer:
        if self.never:
            return infinite("The mean is infinite, so there is no fraction: nobody may ever win.")
        return answer(self._moment(1), functools.partial(self._moment_bounds, 1))

    @property
    def variance(self) -> Answer:
        if self.never:
            return infinite(
                "The variance is infinite, so there is no fraction: nobody may ever win."
            )

        def bounds() -> Bounds:
            (least, most), (low, high) = self._moment_bounds(1), self._moment_bounds(2)
            return max(low - most * most, 0.0), high - least * least

        return answer(max(self._moment(2) - self._moment(1) ** 2, 0.0), bounds)

    @property
    def support(self) -> tuple[float, float]:
        firsts, lasts = zip(*map(_first_and_last, self._seats), strict=True)
        # The race ends with the first seat that is sure to finish, if there is one.
        sure = [
            last for seat, last in zip(self._seats, lasts, strict=True) if seat.sf(math.inf) <= 0
        ]
        return min(firsts), min(sure, default=max(lasts))

    def at(self, turns: Floats) -> tuple[Floats, Floats, Floats]:
        nobody = np.prod([seat.sf(turns) for seat in self._seats], axis=0, dtype=float)
        somebody = self._somebody(turns)
        early = somebody < 0.5
        cdf, sf = np.where(early, somebody, 1 - nobody), np.where(early, 1 - somebody, nobody)
        return _wins_on(self._seats, turns).sum(axis=0), cdf, sf

    def logs_at(self, turns: Floats) -> tuple[Floats, Floats]:
        now = [_log(seat, "sf", turns) for seat in self._seats]
        before = [_log(seat, "sf", turns - 1) for seat in self._seats]
        wins = [
            _log(seat, "pmf", turns) + sum(now[:number] + before[number + 1 :])
            for number, seat in enumerate(self._seats)
        ]
        return np.logaddexp.reduce(wins), np.sum(now, axis=0)

    def exact_cdf(self, turn: int) -> ExactNumber:
        nobody = Fraction(1)
        for seat in self._seats:
            if not isinstance(seat, TurnDistribution):
                raise NoAnswer("A seat's chances are known only as floats.")
            nobody *= 1 - seat.exact_cdf(turn)
        return ExactNumber(1 - nobody)

    def _somebody(self, turns: Floats) -> Floats:
        """The cdf, but not as 1 - sf, which would lose the tiny chances of early wins."""
        somebody = np.zeros(len(turns))
        for seat in self._seats:
            somebody += (1 - somebody) * seat.cdf(turns)
        return somebody

    @cached_property
    def _proved(self) -> tuple[Floats, Floats]:
        """Two (seats, 2, horizon + 1): the lows and highs of each seat's pmf, and of its sf."""
        known = {id(seat): seat for seat in self._seats}
        found = {key: _pmf_bounds(seat, self._horizon) for key, seat in known.items()}
        pmf = np.array([found[id(seat)] for seat in self._seats])
        rounding = (self._horizon + 3) * sys.float_info.epsilon * np.array([[-1], [1]])
        return pmf, (1 - pmf[:, ::-1].cumsum(axis=2) + rounding).clip(0, 1)

    def _chance_bounds(self, seat: int, won: float) -> Bounds:
        """A seat has won its sum up to the horizon, and may win all that is undecided."""
        pmf, sf = self._proved
        before = np.concatenate([np.ones((*sf.shape[:2], 1)), sf[:, :, :-1]], axis=2)
        wins = pmf[seat] * sf[:seat].prod(axis=0) * before[seat + 1 :].prod(axis=0)
        low, high = self._outwards(*wins.sum(axis=1))
        undecided = self._outwards(*sf[:, :, -1].prod(axis=0))[1] - self.never.bounds()[0]
        return min(low, won), min(max(high + max(undecided, 0.0), won), 1.0)

    def _outwards(self, low: float, high: float) -> Bounds:
        """Allows for the rounding of a sum over the turns of products over the seats."""
        share = 2 * (len(self._seats) + self._horizon + 3) * sys.float_info.epsilon
        return float(low) * (1 - share), float(high) * (1 + share) + sys.float_info.min

    def _moment(self, order: int) -> float:
        """E[L] or E[L**2], in which a race counts as over one turn after the horizon."""
        if (undecided := self.going[-1]) > _NEGLIGIBLE:
            raise NotConverged(
                f"The race is still undecided after {self._horizon:,} turns with chance "
                f"{ErrorBound(undecided):.1e}, so its length is not known. "
                "Give race() a higher turn_limit."
            )
        going = self.going
        return float(going.sum() if order == 1 else going @ (2 * np.arange(len(going)) + 1))

    def _moment_bounds(self, order: int) -> Bounds:
        """L is at most any seat's T, so the later races add at most E[T**order] P(others late)."""
        value, sf = self._moment(order), self._proved[1]
        weights = 1 if order == 1 else 2 * np.arange(self._horizon + 1) + 1
        low, high = self._outwards(*(sf.prod(axis=0) * weights).sum(axis=1))
        late, rests = sf[:, 1, -1].tolist(), [math.inf]
        for number, seat in enumerate(self._seats):
            if isinstance(seat, TurnDistribution):
                with contextlib.suppress(NotConverged):
                    mean = seat.mean().bounds()[1]
                    moment = mean if order == 1 else seat.var().bounds()[1] + mean * mean
                    others = math.prod(late[:number] + late[number + 1 :])
                    rests.append(moment * self._outwards(0, others)[1])
        return min(low, value), max(high + min(rests), value)


def _pmf_bounds(seat: Distribution, last: int) -> Floats:
    """(2, last + 1): lows and highs of a seat's chance to need exactly so many turns."""
    if isinstance(seat, TurnDistribution) and isinstance(seat._source, HittingTime):
        return seat._source.pmf_bounds(last)
    return np.outer([1 - ROUNDING, 1 + ROUNDING], seat.pmf(np.arange(last + 1)))


def _never_bounds(seats: tuple[Distribution, ...], nobody: float) -> Bounds:
    """Of the chance that every seat needs for ever."""
    low = high = 1.0
    for seat in seats:
        never = seat._source.never if isinstance(seat, TurnDistribution) else seat.sf(math.inf)
        least, most = never.bounds() if isinstance(never, Answer) else (float(never),) * 2
        low, high = low * least * (1 - ROUNDING), high * most * (1 + ROUNDING)
    return min(low, nobody), min(max(high + sys.float_info.min, nobody), 1.0)


def _wins_on(seats: tuple[Distribution, ...], turns: ArrayLike) -> NDArray[np.float64]:
    """For each seat, the chance that it wins the race on each of these turns."""
    now = [seat.sf(turns) for seat in seats]
    before = [seat.sf(np.subtract(turns, 1.0)) for seat in seats]
    return np.array(
        [
            seat.pmf(turns) * math.prod(now[:number] + before[number + 1 :])
            for number, seat in enumerate(seats)
        ],
        np.float64,
    )


def checked_seats(distributions: object) -> tuple[Distribution, ...]:
    example = "such as [best.turns(), mine.turns()]"
    if not isinstance(distributions, Iterable) or not (seats := tuple(distributions)):
        raise BadInput(f"A race needs a list with one distribution for each seat, {example}.")
    for number, seat in enumerate(seats):
        if not all(hasattr(seat, method) for method in ("pmf", "cdf", "sf")):
            raise BadInput(
                f"Seat {number} needs a distribution of turns, {example}, not {short_repr(seat)}."
            )
        if not _counts_turns(seat):
            raise BadInput(
                f"Seat {number} has a distribution that is not one of whole turns from 0 up."
            )
    return seats


def _counts_turns(seat: Distribution) -> bool:
    try:
        early = np.sum(seat.pmf(np.arange(_FIRST_HORIZON + 1)))
        return bool(seat.cdf(-1) == 0 and abs(early - seat.cdf(_FIRST_HORIZON)) < 1e-9)
    except TypeError:  # A family of scipy's, without its parameters.
        return False


def _log(seat: Distribution, method: str, turns: Floats) -> Floats:
    with np.errstate(divide="ignore"):
        own = getattr(seat, f"log{method}", None)
        return np.asarray(own(turns) if own else np.log(getattr(seat, method)(turns)), float)


def _first_and_last(seat: Distribution) -> tuple[float, float]:
    """The first and the last turn in which a seat can finish."""
    if isinstance(seat, TurnDistribution):
        return seat._source.support
    if hasattr(seat, "support"):
        first, last = seat.support()
        return max(float(first), 0), float(last)
    if not seat.cdf(math.inf):
        return math.inf, 0
    first = first_turns(seat.cdf, np.array([math.ulp(0)]))[0]
    last = first_turns(lambda turns: -seat.sf(turns), np.array([-seat.sf(math.inf)]))[0]
    return float(first), float(last)
