"""Follows a game's probability turn by turn: how much has won, is still playing, or is stuck.

Nothing is subtracted, so tiny chances keep their relative accuracy. Once the mass in play keeps
its shape from turn to turn, the rest is a geometric series. Where that never happens, as in a
periodic or very slow game, a small chain is squared instead.
"""

import threading
from typing import Any

import numpy as np
from scipy import sparse

from superfarmer_math import progress
from superfarmer_math.chain.absorbing import WON, Absorbing
from superfarmer_math.chain.linear import Floats
from superfarmer_math.errors import TooLarge

MAX_SQUARED = 500
MAX_STEPS = 100_000

_STEPS_BEFORE_SQUARING = 4096
_BLOCK = 32
_extending = threading.Lock()


class Survival:
    """`table` has a row for each turn so far: won in it, won by it, in play, stuck."""

    def __init__(self, chain: Absorbing, start: int) -> None:
        live = chain.can_win
        self._onward = sparse.csr_array(chain.moves[live][:, live].T)
        self._exits = np.array([chain.wins, chain.weights @ ~live])[:, live] / chain.denominator
        shape = (np.flatnonzero(live) == start).astype(float)
        won, playing = float(start == WON), shape.sum()
        table = np.array([[won, won, playing, 1 - won - playing]])
        # One tuple, replaced whole, so that Ctrl-C cannot leave its parts out of step.
        self._state: tuple[Floats, Floats, bool] = (table, shape, not playing)

    @property
    def table(self) -> Floats:
        return self._state[0]

    def extend(self) -> bool:
        """Add some turns to the table. False if later turns are found in another way."""
        with _extending:
            table, shape, settled = self._state
            squared = len(shape) <= MAX_SQUARED
            if settled or len(table) > (_STEPS_BEFORE_SQUARING if squared else MAX_STEPS):
                return False
            progress.report(f"turn {len(table):,}")
            rows = np.zeros((_BLOCK, 4))
            _, won, playing, stuck = table[-1]
            for row in rows:
                winning, sticking = self._exits @ shape
                before, shape = shape, self._onward @ shape
                won, stuck = won + playing * winning, stuck + playing * sticking
                staying = shape.sum()
                row[:] = playing * winning, won, playing * staying, stuck
                playing, shape = playing * staying, shape / (staying or 1)
            settled = playing < 1e-320 or _is_steady(before, shape, winning + sticking)
            self._state = (np.concatenate([table, rows]), shape, settled)
            return True

    def at(self, turns: Floats) -> Floats:
        """The rows for whole, finite turns that are not negative."""
        with progress.working("Following the game"):
            while len(self.table) <= turns.max(initial=0) and self.extend():
                pass
            table, shape, settled = self._state
            last = len(table) - 1
            rows = table[np.minimum(turns, last).astype(np.int64)]
            if (far := turns > last).any():
                ahead = self._geometric if settled else self._squared
                rows[far] = table[-1, 2] * ahead(shape, turns[far] - last)
                rows[far] += table[-1] * [0, 1, 0, 1]
        return rows

    def _geometric(self, shape: Floats, turns: Floats) -> Floats:
        exits = self._exits @ shape
        leaving = min(exits.sum(), 1 - 1e-16)
        if not leaving:
            return np.zeros((len(turns), 4))
        with np.errstate(over="ignore", under="ignore"):
            rate = np.log1p(-leaving)
            won, stuck = np.outer(exits / leaving, -np.expm1(rate * turns))
            winning = exits[0] * np.exp(rate * (turns - 1))
            return np.stack([winning, won, np.exp(rate * turns), stuck], axis=1)

    def _squared(self, shape: Floats, turns: Floats) -> Floats:
        size = len(shape)
        if size > MAX_SQUARED:
            raise TooLarge(
                f"This game is too slow to follow past the limit of {MAX_STEPS:,} turns. "
                "Its mean, its variance and the earlier turns can still be asked for."
            )
        step: Any = np.identity(size + 2)
        step[:size] = np.hstack([self._onward.T.toarray(), self._exits.T])
        mass = np.tile([*shape, 0, 0], (len(turns), 1))
        power, remaining = step, turns - 1
        while remaining.any() and power[:size, :size].any():
            odd = remaining % 2 == 1
            mass[odd] = mass[odd] @ power
            power, remaining = power @ power, remaining // 2
            power /= power.sum(axis=1, keepdims=True)  # Or the rounding would double each time.
        mass[remaining > 0] = mass[remaining > 0] @ power
        winning, mass = mass[:, :size] @ self._exits[0], mass @ step
        return np.stack([winning, mass[:, size], mass[:, :size].sum(axis=1), mass[:, -1]], axis=1)


def _is_steady(before: Floats, shape: Floats, leaving: float) -> bool:
    """Whether the shape has stopped changing, with no slower part growing from a tiny share."""
    tolerance = min(1e-13, 1e-8 * leaving)
    return bool(
        tolerance > 1e-15
        and np.abs(shape - before).sum() <= tolerance
        and (shape <= before * (1 + tolerance) + 1e-300).all()
    )
