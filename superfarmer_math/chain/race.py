"""Who finishes first, when every player has a stock to themselves.

The players' turn counts are then independent. Seat i wins on turn t if it needs exactly t turns,
the seats before it need more than t, and the seats after it more than t - 1. These chances are
summed over t until the chance that is still undecided is negligible, and that chance is reported.
"""

from __future__ import annotations

import math
from collections.abc import Callable, Iterable
from fractions import Fraction
from typing import Any, NamedTuple, Protocol

import numpy as np
from numpy.typing import ArrayLike, NDArray

from superfarmer_math.chain.distribution import LawOfTurns, first_turns
from superfarmer_math.support.arrays import Floats
from superfarmer_math.support.display import ErrorBound, short_repr
from superfarmer_math.support.errors import BadInput, NoAnswer, NotConverged, whole_number
from superfarmer_math.support.listing import Listing
from superfarmer_math.support.progress import report, working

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
    """A row of `Race.seats`.

    Attributes
    ----------
    seat : int
        Counted from 0.
    chance : float
        Its chance to finish first.
    """

    seat: int
    chance: float


class Length(LawOfTurns):
    """The turn on which a race is won. The methods mean what they do in `scipy.stats`."""

    def __init__(
        self, seats: tuple[Distribution, ...], going: NDArray[np.float64], never: float
    ) -> None:
        self._seats, self._going, self._never = seats, going, never

    def mean(self) -> float:
        """The expected length.

        Returns
        -------
        float
            It is infinite if possibly nobody ever wins.

        Raises
        ------
        NotConverged
            If the race was still undecided at its `turn_limit`.
        """
        return math.inf if self._never else float(self._whole_tail().sum())

    def var(self) -> float:
        """The variance of the length.

        Returns
        -------
        float

        Raises
        ------
        NotConverged
            If the race was still undecided at its `turn_limit`.
        """
        if self._never:
            return math.inf
        going = self._whole_tail()
        return max(float(going @ (2 * np.arange(len(going)) + 1)) - self.mean() ** 2, 0.0)

    def _at(self, turns: Floats) -> tuple[Floats, Floats, Floats]:
        nobody = np.prod([seat.sf(turns) for seat in self._seats], axis=0, dtype=float)
        somebody = self._somebody(turns)
        early = somebody < 0.5
        cdf, sf = np.where(early, somebody, 1 - nobody), np.where(early, 1 - somebody, nobody)
        return wins_on(self._seats, turns).sum(axis=0), cdf, sf

    def _somebody(self, turns: Floats) -> Floats:
        """The cdf, but not as 1 - sf, which would lose the tiny chances of early wins."""
        somebody = np.zeros(len(turns))
        for seat in self._seats:
            somebody += (1 - somebody) * seat.cdf(turns)
        return somebody

    def _logs_at(self, turns: Floats) -> tuple[Floats, Floats]:
        now = [_log(seat, "sf", turns) for seat in self._seats]
        before = [_log(seat, "sf", turns - 1) for seat in self._seats]
        wins = [
            _log(seat, "pmf", turns) + sum(now[:number] + before[number + 1 :])
            for number, seat in enumerate(self._seats)
        ]
        return np.logaddexp.reduce(wins), np.sum(now, axis=0)

    def _exact_cdf(self, turn: int) -> Fraction:
        nobody = Fraction(1)
        for seat in self._seats:
            if not isinstance(seat, LawOfTurns):
                raise NoAnswer("A seat's chances are known only as floats.")
            nobody *= 1 - seat._exact_cdf(turn)
        return 1 - nobody

    def _ever_and_never(self) -> tuple[float, float]:
        if self._never < 0.5:
            return 1 - self._never, self._never
        return float(self._somebody(np.array([math.inf]))[0]), self._never

    def _first_and_last(self) -> tuple[float, float]:
        firsts, lasts = zip(*map(_first_and_last, self._seats), strict=True)
        # The race ends with the first seat that is sure to finish, if there is one.
        sure = [
            last for seat, last in zip(self._seats, lasts, strict=True) if seat.sf(math.inf) <= 0
        ]
        return min(firsts), min(sure, default=max(lasts))

    def _whole_tail(self) -> NDArray[np.float64]:
        if (undecided := self._going[-1] - self._never) > _NEGLIGIBLE:
            raise NotConverged(
                f"The race is still undecided after {len(self._going) - 1:,} turns with chance "
                f"{ErrorBound(undecided):.1e}, so its length is not known. "
                "Give race() a higher turn_limit."
            )
        return self._going

    def __repr__(self) -> str:
        if self._never:
            return f"Length: nobody ever wins with chance {self._never:.4g}"
        if self._going[-1] > _NEGLIGIBLE:
            return f"Length: over {len(self._going) - 1:,} turns with chance {self._going[-1]:.4g}"
        return f"Length: mean {self.mean():.4f} turns, standard deviation {self.std():.4f}"


class Race:
    """The result of `race`: computed in floating point, not sampled.

    Attributes
    ----------
    chances : tuple of float
        Each seat's chance to win.
    nobody : float
        The chance that no one ever does.
    length : Length
        The distribution of the winning turn.
    horizon : int
        The turn after which the sums stop.
    truncation_error : float
        By how much the chances together therefore fall short.
    """

    def __init__(self, seats: tuple[Distribution, ...], horizon: int, nobody: float) -> None:
        turns = np.arange(horizon + 1)
        going = np.prod([seat.sf(turns) for seat in seats], axis=0)
        self.chances: tuple[float, ...] = tuple(wins_on(seats, turns).sum(axis=1).tolist())
        self.nobody = nobody
        self.horizon = horizon
        self.truncation_error: float = ErrorBound(max(going[-1] - nobody, 0.0))
        self.length = Length(seats, going, nobody)

    @property
    def seats(self) -> Listing[RaceSeat]:
        """The chances as a table."""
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
        return Race(seats, horizon, nobody)


def wins_on(seats: tuple[Distribution, ...], turns: ArrayLike) -> NDArray[np.float64]:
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
    example = "such as race([best.turns(), mine.turns()])"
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
    if isinstance(seat, LawOfTurns):
        return seat._first_and_last()
    if hasattr(seat, "support"):
        first, last = seat.support()
        return max(float(first), 0), float(last)
    if not seat.cdf(math.inf):
        return math.inf, 0
    first = first_turns(seat.cdf, np.array([math.ulp(0)]))[0]
    last = first_turns(lambda turns: -seat.sf(turns), np.array([-seat.sf(math.inf)]))[0]
    return float(first), float(last)
