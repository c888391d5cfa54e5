"""Who finishes first, when every player has a stock to themselves.

The players' turn counts are then independent. Seat i wins on turn t if it needs exactly t turns,
the seats before it need more than t, and the seats after it more than t - 1. These chances are
summed over t until the chance that is still undecided is negligible, and that chance is reported.
"""

from __future__ import annotations

import math
from collections.abc import Iterable
from typing import Any, NamedTuple, Protocol

import numpy as np
from numpy.typing import ArrayLike, NDArray

from superfarmer_math.errors import BadInput, NotConverged
from superfarmer_math.game.words import quoted, whole_number
from superfarmer_math.listing import Listing
from superfarmer_math.progress import report, working
from superfarmer_math.rounding import ErrorBound

MAX_TURN_LIMIT = 1_000_000
_NEGLIGIBLE = 1e-14
_FIRST_HORIZON = 128


class Distribution(Protocol):
    """What a race needs of a distribution of turns. Those of `scipy.stats` have it too."""

    def pmf(self, turns: Any, /) -> Any: ...
    def cdf(self, turns: Any, /) -> Any: ...
    def sf(self, turns: Any, /) -> Any: ...


class _Row(NamedTuple):
    seat: int
    chance: float


class Length:
    """The turn on which a race is won. The methods mean what they do in `scipy.stats`."""

    def __init__(
        self, seats: tuple[Distribution, ...], going: NDArray[np.float64], never: float
    ) -> None:
        self._seats, self._going, self._never = seats, going, never

    def sf(self, turns: ArrayLike) -> Any:
        """The chance that nobody has won after so many turns each."""
        return _plain(math.prod(np.asarray(seat.sf(turns)) for seat in self._seats))

    def cdf(self, turns: ArrayLike) -> Any:
        """The chance that somebody has won by then."""
        somebody = np.float64(0)
        for seat in self._seats:  # Not 1 - sf, which would lose the tiny chances of early wins.
            somebody = somebody + (1 - somebody) * np.asarray(seat.cdf(turns))
        return _plain(somebody)

    def pmf(self, turns: ArrayLike) -> Any:
        """The chance that the race is won on exactly that turn."""
        return _plain(wins_on(self._seats, turns).sum(axis=0))

    def mean(self) -> float:
        """The expected length, which is infinite if possibly nobody ever wins."""
        return math.inf if self._never else float(self._whole_tail().sum())

    def var(self) -> float:
        """The variance."""
        if self._never:
            return math.inf
        going = self._whole_tail()
        return max(float(going @ (2 * np.arange(len(going)) + 1)) - self.mean() ** 2, 0.0)

    def std(self) -> float:
        """The standard deviation."""
        return math.sqrt(self.var())

    def median(self) -> float:
        """The first turn by which the race is over at least half the time."""
        if self._never > 0.5:
            return math.inf
        going = self._going if self._going[-1] <= 0.5 else self._whole_tail()
        return float(np.argmax(going <= 0.5)) if going[-1] <= 0.5 else math.inf

    def _whole_tail(self) -> NDArray[np.float64]:
        if (undecided := self._going[-1] - self._never) > _NEGLIGIBLE:
            raise NotConverged(
                f"The race is still undecided after {len(self._going) - 1:,} turns with chance "
                f"{undecided:.1e}, so its length is not known. Give race() a higher turn_limit."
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

    `chances` has each seat's chance to win, `nobody` the chance that no one ever does, and
    `length` the distribution of the winning turn. The sums stop after `horizon` turns, so the
    chances together fall short by `truncation_error`.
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
    def seats(self) -> Listing[_Row]:
        """The chances as a table."""
        caption = (
            f"Chance to finish first, computed to turn {self.horizon:,} "
            f"(truncation error {self.truncation_error:.1e})"
        )
        return Listing(map(_Row._make, enumerate(self.chances)), caption)

    def __repr__(self) -> str:
        return f"{self.seats!r}\n{self.length!r}"


def race(distributions: Iterable[Distribution], *, turn_limit: int = 100_000) -> Race:
    """Each seat's chance to finish first, and the game's length, with a separate stock for each.

    Give one distribution of turns for each seat, in playing order, such as `solution.turns()`.
    The sums stop when under 1e-14 is undecided, or at `turn_limit`; the result says what was left.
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
                f"Seat {number} needs a distribution of turns, {example}, not {quoted(seat)}."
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


def _plain(numbers: Any) -> Any:
    return float(numbers) if np.ndim(numbers) == 0 else numbers
