"""Follows a game's probability turn by turn: how much has won, is still playing, or is stuck.

A node is *live* if it can still win, and a game that leaves those nodes without a win is *stuck*.
Let Q be the moves among live nodes, w each one's chance to win in a turn, and m[t] the row of
chances to be at each after t turns. For the length T of the game,

    m[t] = m[t - 1] Q,    P(T = t) = m[t - 1] . w,    P(T > t) = sum(m[t]) + stuck[t].

m is kept as its sum, `playing`, times a `shape` that adds up to 1. Nothing is subtracted, so tiny
chances keep their relative accuracy. Once the shape stops changing (it is then the quasi-stationary
distribution), the same share leaves in every turn, and the rest is a geometric series. Where that
never happens, as in a periodic or very slow game, a small chain is squared instead. Logarithms are
carried beside the chances, for the turns at which those underflow.
"""

import abc
import math
from typing import Any

import numpy as np

from superfarmer_math.support import progress
from superfarmer_math.support.arrays import Floats
from superfarmer_math.support.errors import TooLarge
from superfarmer_math.support.threads import ProcessLock, cached_property

MAX_SQUARED = 500
MAX_STEPS = 100_000

PLAYING, STUCK, LOG_PLAYING = 2, 3, 5
"""Columns of `Survival.table`."""

_STEPS_BEFORE_SQUARING = 4096
_BLOCK = 32
_STRIDE = 1024
_TURNS_AT_ONCE = 32_768
_UNDERFLOW = 1e-320
_extending = ProcessLock()


class PhaseType(abc.ABC):
    """The `Source` of a distribution whose chances a `Survival` follows, step by step."""

    spacing = 1
    """What one step stands for. Every value is a multiple of it."""

    @property
    @abc.abstractmethod
    def ever(self) -> float:
        """The chance of a finite value."""

    @property
    @abc.abstractmethod
    def survival(self) -> "Survival":
        """The chances step by step."""

    def at(self, turns: Floats) -> tuple[Floats, Floats, Floats]:
        """pmf, cdf and sf at (n,) whole turns."""
        ever = float(self.ever)
        steps, between = np.divmod(turns, self.spacing)
        winning, won, playing, stuck = self.survival.at(steps).T.clip(0, 1)
        # Whichever of the two is smaller is the accurate one.
        unwon = playing + stuck
        cdf = np.where(playing > 0, np.minimum(np.where(won < 0.5, won, 1 - unwon), ever), ever)
        return winning * (between == 0), cdf, np.where(won < 0.5, 1 - won, unwon)

    def logs_at(self, turns: Floats) -> tuple[Floats, Floats]:
        """logpmf and logsf at them."""
        steps, between = np.divmod(turns, self.spacing)
        winning, playing = self.survival.logs_at(steps).T
        winning = np.where(between == 0, winning, -math.inf)
        with np.errstate(divide="ignore"):
            return winning, np.logaddexp(playing, np.log(self.survival.at(steps)[:, STUCK]))


class Survival:
    """The chances of one game, tabulated as far as they have been asked for.

    onward     : `onward @ m` is m Q, for m of shape (live,)
    exits      : (2, live) each node's chance to win, and to get stuck, in one turn
    start      : (live,) m[0]
    won, stuck : the rest of the chance, before the first turn

    `_state` has the table, the shape (live,) after its last turn, and whether that has settled.
    """

    def __init__(self, onward: Any, exits: Floats, start: Floats, won: float, stuck: float) -> None:
        self._onward, self._exits, playing = onward, exits, start.sum()
        shape = start / (playing or 1)
        table = np.array([[won, won, playing, stuck, _log(won), _log(playing)]])
        # One tuple, replaced whole, so that Ctrl-C cannot leave its parts out of step.
        self._state: tuple[Floats, Floats, bool] = (table, shape, not playing)

    @property
    def table(self) -> Floats:
        """(turns so far, 6): won in the turn, won by it, playing, stuck, and two logarithms."""
        return self._state[0]

    def extend(self) -> bool:
        """Add some turns to the table. False if later turns are found in another way."""
        with _extending.here():
            table, shape, settled = self._state
            squared = len(shape) <= MAX_SQUARED
            if settled or len(table) > (_STEPS_BEFORE_SQUARING if squared else MAX_STEPS):
                return False
            progress.report(f"turn {len(table):,}")
            # A step can be costly, so the blocks start small.
            rows = np.zeros((min(_BLOCK, len(table)), 6))
            _, won, playing, stuck, _, log = table[-1]
            steady = True
            for number, row in enumerate(rows):
                winning, sticking = self._exits @ shape
                before, shape = shape, self._onward @ shape
                won, stuck = won + playing * winning, stuck + playing * sticking
                staying = shape.sum()
                row[:4] = playing * winning, won, playing * staying, stuck
                row[4:] = log + _log(winning), (log := log + _log(staying))
                playing, shape = playing * staying, shape / (staying or 1)
                if number in (0, len(rows) - 1):
                    steady &= _is_steady(before, shape, winning + sticking)
            # A whole block of steady turns gives the last digits, which a far tail magnifies.
            settled = not staying or steady
            self._state = (np.concatenate([table, rows]), shape, settled)
            return True

    def at(self, turns: Floats) -> Floats:
        """(turns, 4): the table's chances, for whole, finite turns that are not negative."""
        with progress.working("Following the game"):
            latest = turns.max(initial=0)
            while (
                len(self.table) <= latest
                and self.table[-1, PLAYING] >= _UNDERFLOW
                and self.extend()
            ):
                pass
            table, shape, settled = self._state
            last = len(table) - 1
            rows = table[np.minimum(turns, last).astype(np.int64), :4]
            if (far := turns > last).any():
                playing = table[-1, PLAYING]
                steady = settled or playing < _UNDERFLOW
                tail = self._geometric_tail if steady else self._tail_by_squaring
                rows[far] = playing * tail(shape, turns[far] - last)
                # What had won or stuck by the end of the table stays so.
                rows[far] += table[-1, :4] * [0, 1, 0, 1]
        return rows

    def logs_at(self, turns: Floats) -> Floats:
        """(turns, 2): the logarithms of the mass that wins in each turn and that stays in play."""
        with progress.working("Following the game"), np.errstate(divide="ignore", over="ignore"):
            while len(self.table) <= turns.max(initial=0) and self.extend():
                pass
            table, shape, settled = self._state
            last = len(table) - 1
            rows = table[np.minimum(turns, last).astype(np.int64), 4:]
            far = np.flatnonzero(turns > last)
            if not len(far) or not shape.any():
                rows[far] = -math.inf
                return rows
            for part in np.array_split(far, len(far) // (8 * _STRIDE) + 1):
                between = turns[part] - last - 1
                # `ends` has the chance to win in the next turn, and to stay in play.
                if settled:
                    exits, staying = self._exits @ shape, (self._onward @ shape).sum()
                    rate = np.log1p(-exits.sum()) if exits.sum() < 0.5 else np.log(staying)
                    ends, logs = np.array([exits[0], staying]), rate * between
                else:
                    shapes, logs = _log_mass_after(shape, self._step, between)
                    ends = shapes @ np.array([self._exits[0], self._step[:-2, :-2].sum(axis=1)]).T
                rows[part] = table[-1, LOG_PLAYING] + logs[:, None] + np.log(ends)
        return rows

    def _geometric_tail(self, shape: Floats, turns: Floats) -> Floats:
        """(turns, 4): the chances so many turns on, for a mass of 1 that keeps its shape.

        If the share `leaving` goes in each turn, (1 - leaving)**t is in play after t turns.
        """
        exits = self._exits @ shape
        leaving = min(exits.sum(), 1 - 1e-16)
        if not leaving:
            return np.zeros((len(turns), 4))
        with np.errstate(over="ignore", under="ignore"):
            rate = np.log1p(-leaving)
            won, stuck = np.outer(exits / leaving, -np.expm1(rate * turns))
            winning = exits[0] * np.exp(rate * (turns - 1))
            return np.stack([winning, won, np.exp(rate * turns), stuck], axis=1)

    def _tail_by_squaring(self, shape: Floats, turns: Floats) -> Floats:
        """(turns, 4): the chances so many turns on, for a mass of 1 that begins in this shape."""
        # A count of turns is some long strides, by squaring, and a rest that a table holds.
        stride, rests = self._strides
        strides, rest = np.divmod(turns - 1, _STRIDE)
        rows = np.empty((len(turns), 4))
        for part in np.array_split(np.argsort(strides), len(turns) // _TURNS_AT_ONCE + 1):
            counts, which = np.unique(strides[part], return_inverse=True)
            mass = _mass_after(np.append(shape, [0, 0]), stride, counts)
            for few in np.array_split(np.arange(len(part)), len(part) // _STRIDE + 1):
                columns = rests[rest[part[few]].astype(np.int64)]
                rows[part[few]] = (mass[which[few], None, :] @ columns)[:, 0]
        return rows

    @cached_property
    def _step(self) -> Floats:
        """(live + 2, live + 2): one turn as a dense matrix. The last states are won and stuck."""
        size = self._exits.shape[1]
        if size > MAX_SQUARED:
            raise TooLarge(
                f"This game is too slow to follow past the limit of {MAX_STEPS:,} turns. "
                "Its mean, its variance and the earlier turns can still be asked for."
            )
        step = np.identity(size + 2)
        step[:size, :size] = [self._onward @ each for each in np.identity(size)]
        step[:size, size:] = self._exits.T
        return step

    @cached_property
    def _strides(self) -> tuple[Floats, Floats]:
        """The two tables from which any late turn is put together.

        stride : (live + 2, live + 2) the matrix of `_STRIDE` turns
        rests  : (_STRIDE, live + 2, 4) at [r, i], the four chances r + 1 turns after state i
        """
        size, step = self._exits.shape[1], self._step
        winning, playing = np.append(self._exits[0], [0, 0]), step[:, :size].sum(axis=1)
        rests = [np.column_stack([winning, step[:, size], playing, step[:, -1]])]
        while len(rests) < _STRIDE:
            rests.append(step @ rests[-1])
        for _ in range(_STRIDE.bit_length() - 1):
            step = _square(step)
        return step, np.array(rests)


def _mass_after(start: Floats, power: Floats, counts: Floats) -> Floats:
    """start @ power**count for each count, by repeated squaring. The last two states absorb.

    start  : (states,)
    power  : (states, states)
    result : (counts, states)
    """
    mass = np.tile(start, (len(counts), 1))
    while counts.any() and power[:-2, :-2].any():
        odd = counts % 2 == 1
        mass[odd] = mass[odd] @ power
        power, counts = _square(power), counts // 2
    mass[counts > 0] = mass[counts > 0] @ power
    return mass


def _log_mass_after(shape: Floats, step: Floats, counts: Floats) -> tuple[Floats, Floats]:
    """As `_mass_after` for the mass in play, rescaled at each step so that it cannot underflow.

    Returns its shapes (counts, live) and the logarithms of its sums (counts,).
    """
    shapes, logs = np.tile(shape, (len(counts), 1)), np.zeros(len(counts))
    power, scale = step[:-2, :-2], 0.0  # The moves in play are power * exp(scale).
    while counts.any():
        odd = counts % 2 == 1
        moved = shapes[odd] @ power
        mass = moved.sum(axis=1)
        shapes[odd] = moved / np.where(mass > 0, mass, 1)[:, None]
        logs[odd] += scale + np.log(mass)
        counts = counts // 2
        if not scale and power.sum(axis=1).max() > 0.5:  # Only the exits show so slow a decay.
            step = _square(step)
            power = step[:-2, :-2]
        else:
            power = power @ power
            largest = power.max() or 1
            power, scale = power / largest, 2 * scale + np.log(largest)
    return shapes, logs


def _log(chance: float) -> float:
    return math.log(chance) if chance else -math.inf


def _square(power: Floats) -> Floats:
    """The square of a matrix whose rows add up to 1."""
    square: Floats = power @ power
    square /= square.sum(axis=1, keepdims=True)  # Or the rounding would double each time.
    return square


def _is_steady(before: Floats, shape: Floats, leaving: float) -> bool:
    """Whether the shape has stopped changing, with no slower part growing from a tiny share."""
    tolerance = min(1e-13, 1e-8 * leaving)
    return bool(
        tolerance > 1e-15
        and np.abs(shape - before).sum() <= tolerance
        and (shape <= before * (1 + tolerance) + 1e-300).all()
    )
