"""`evaluate_duel`: who wins between two given players at one stock, and when, without sampling."""

from __future__ import annotations

import bisect
import functools
import math
import numbers
from collections.abc import Callable
from dataclasses import dataclass
from typing import TYPE_CHECKING, NoReturn

import numpy as np

from superfarmer_math.chain.answer import Answer, Bounds, answer, infinite
from superfarmer_math.chain.distribution import TurnDistribution
from superfarmer_math.chain.race import Race
from superfarmer_math.duel.players import Duelist, ask_twice
from superfarmer_math.game.rules import Rules, rules_for
from superfarmer_math.multiplayer.live_game import opening_herds
from superfarmer_math.multiplayer.player import Player
from superfarmer_math.simulation.referee import Seat
from superfarmer_math.strategies.policies import Strategy
from superfarmer_math.support.arrays import Floats
from superfarmer_math.support.display import ErrorBound, bound_text, short_repr
from superfarmer_math.support.errors import BadInput, NoAnswer, TooLarge
from superfarmer_math.support.progress import working
from superfarmer_math.support.threads import thread_count

if TYPE_CHECKING:
    from superfarmer_math.duel.forward import Decided

MAX_BYTES = 4e9
_LEAST_TOLERANCE = 1e-12


def evaluate_duel(
    first: Player | Strategy,
    second: Player | Strategy,
    rules: Rules | None = None,
    *,
    tolerance: float = 1e-6,
    threads: int | None = None,
) -> DuelRace:
    """Each player's proved chance to win, and the game's length, for two who share a stock.

    It is the game that `simulate` samples. The real game has trillions of pairs of herds, but two
    given players meet only some millions that matter, and those are followed.

    Parameters
    ----------
    first, second : Player, Solution or strategy
        Any two who can sit at a table, and whose choices depend only on the two herds and, up to a
        strategy's `steady_from`, the turn. A strategy may give chances for its choices.
    rules : Rules, optional
        By default those that a player was made for, or else the classic ones.
    tolerance : float, default 1e-6
        How far apart the bounds of each chance may be: from 1e-12, and under 1.
    threads : int, optional
        How many cores to use; by default all. It never changes the result.

    Returns
    -------
    DuelRace
        What `race` gives: `chances`, `nobody` and `length`. It also has `won_by`.

    Raises
    ------
    StrategyError
        If a player raises or breaks a rule, makes an offer that the other accepts, reads a table's
        turn or past, or is seen to have a memory or random numbers of its own. To see those, some
        thousands of questions are asked again. A very rare coin can escape that sample.
    TooLarge
        If the positions need more than 4 GB. Coarser powers of ten are then tried. The error's
        `tolerance` is the finest that fitted, or None, and its `bounds` has each seat's two.
    NotConverged
        If games last past 100,000 turns, or so long that rounding uses up the tolerance.

    Notes
    -----
    The same player in both seats takes half the memory. A `Player` of your own, several exchanges
    a turn and over 2,000 animals of a kind are played one position at a time, some hundred times
    slower. A player who counts turns is asked anew in each of them.

    Examples
    --------
    >>> import superfarmer_math as sf
    >>> rules = sf.Rules(stock="7 rabbits, 2 sheep", goal="1 rabbit, 1 sheep")
    >>> best = sf.solve(rules)
    >>> [round(chance, 4) for chance in sf.evaluate_duel(best, lambda herd: None).chances]
    [0.6547, 0.3453]
    """
    rules, threads = rules_for([first, second], rules), thread_count(threads)
    if not isinstance(tolerance, numbers.Real) or not _LEAST_TOLERANCE <= tolerance < 1:
        raise BadInput(
            f"tolerance must be a number from {_LEAST_TOLERANCE:.0e} and under 1, such as 1e-6, "
            f"not {short_repr(tolerance)}."
        )
    seats = [Seat.of(number, player, rules, 2) for number, player in enumerate([first, second])]
    duelists = [Duelist(seat, rules, partner=seats[1 - seat.number]) for seat in seats]
    opening_herds(rules, 2, None)  # Only to check that the box holds both.
    with working("Following the duel"):
        from superfarmer_math.duel.forward import follow  # It loads numba.

        ask_twice(rules, duelists)
        within = functools.cache(functools.partial(follow, duelists, threads, MAX_BYTES))
        if (decided := within(float(tolerance))).width > tolerance:
            _refuse(within, float(tolerance))
        return _race_of(decided)


@dataclass(frozen=True, eq=False, repr=False)
class DuelRace(Race):
    """Who wins at one stock, and when, as `evaluate_duel` finds it.

    The rarest games are left undecided, and `truncation_error` bounds their chance, rounding
    counted. Every figure is that of the other games, so each chance is right to that error. The
    bounds of `chances` and `nobody` are proved, without any premise.

    Attributes
    ----------
    length : TurnDistribution
        That of the winning turn. Its mean and variance are *estimated*: the undecided games could
        last any time, so only the mean's lower bound says anything. Its `support`, and chances
        smaller than the error, are not proved either.
    won_by : ndarray, shape (2, horizon + 1)
        `won_by[seat, turn]` is that seat's chance to have won by the end of that turn.
    """

    won_by: Floats

    def __repr__(self) -> str:
        first, second = self.chances
        nobody = f" Nobody ever wins with {self.nobody:.6f}." * (self.nobody > 0)
        return (
            f"<The first seat wins with chance {first:.6f}, and the second with {second:.6f}."
            f"{nobody} Each is proved to within {self.truncation_error:.0e}.>"
        )


class DuelTooLarge(TooLarge):
    """It has each seat's `bounds` so far, and the finest `tolerance` that fitted, if any did."""

    bounds: tuple[Bounds, ...]
    tolerance: float | None


def _refuse(within: Callable[[float], Decided], tolerance: float) -> NoReturn:
    """Finds by bisection the finest power of ten that fits, so that the advice has been tried."""
    coarser = [power for n in range(12, 0, -1) if (power := float(f"1e-{n}")) > tolerance]
    place = bisect.bisect_left(coarser, True, key=lambda power: within(power).width <= power)
    fitted = coarser[place] if place < len(coarser) else None
    tried = [within(each) for each in (tolerance, fitted) if each]
    bounds = tuple(min(tried, key=lambda each: each.width).bounds[:2])
    low, high = bound_text(bounds[0][0], ".10f", lower=True), bound_text(bounds[0][1], ".10f")
    remedy = f"Ask for tolerance={fitted:.0e}, which fits" if fitted else "Use a smaller stock"
    error = DuelTooLarge(
        f"To the tolerance {tolerance:g}, the positions that these players meet are past the limit "
        f"of {MAX_BYTES / 1e9:g} GB. So far the first player's chance is proved to lie from {low} "
        f"to {high}. {remedy}, or sample with simulate()."
    )
    error.bounds, error.tolerance = bounds, fitted
    raise error


def _race_of(decided: Decided) -> DuelRace:
    whole = math.fsum(decided.totals)
    *chances, nobody = (
        answer(min(max(total / whole, low), high), (low, high))
        for total, (low, high) in zip(decided.totals, decided.bounds, strict=True)
    )
    won_by = np.minimum(decided.wins.cumsum(axis=1) / whole, 1.0)
    won_by.flags.writeable = False
    length = TurnDistribution(_Length(decided, whole))
    horizon = won_by.shape[1] - 1
    return DuelRace(tuple(chances), nobody, length, horizon, ErrorBound(decided.width), won_by)


class _Length:
    """The `Source` of a duel's length, among the games that were decided."""

    def __init__(self, decided: Decided, whole: float) -> None:
        wins = decided.wins.sum(axis=0)
        self._pmf, turns = np.append(wins / whole, 0.0), np.arange(len(wins))
        self.never = decided.nobody / whole
        self.ever = 1 - self.never if self.never < 0.5 else math.fsum(self._pmf)
        self._cdf = np.minimum(self._pmf.cumsum(), self.ever)
        self._sf = np.minimum(np.append(self._pmf[:0:-1].cumsum()[::-1], 0.0) + self.never, 1.0)
        met = np.flatnonzero(wins).tolist()
        self.support = (met[0], met[-1]) if met else (math.inf, 0)
        self.mean: Answer = infinite("It is infinite, so there is no fraction: nobody may win.")
        self.variance = self.mean
        if not self.never:
            mean = math.fsum(turns * wins) / whole
            least = max(mean * whole - 2 * len(turns) * decided.error, 0.0)
            self.mean = answer(mean, (least, math.inf))
            self.variance = answer(math.fsum((turns - mean) ** 2 * wins) / whole, (0.0, math.inf))

    def at(self, turns: Floats) -> tuple[Floats, Floats, Floats]:
        places = np.minimum(turns, len(self._pmf) - 1).astype(np.int64)
        return self._pmf[places], self._cdf[places], self._sf[places]

    def logs_at(self, turns: Floats) -> tuple[Floats, Floats]:
        pmf, _, sf = self.at(turns)
        with np.errstate(divide="ignore"):
            return np.log(pmf), np.log(sf)

    def exact_cdf(self, turn: int) -> NoReturn:
        raise NoAnswer("A duel's chances are proved in floats, and have no fractions.")
