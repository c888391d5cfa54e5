"""Backward induction over a fixed number of turns, for deadlines and races.

With k turns left, a herd that has not won pays `costs[k]`, chooses and rolls. With none left it
pays `costs[0]` and stops. All terms are non-negative, so every value keeps its relative accuracy.
"""

from __future__ import annotations

import math
from collections.abc import Sequence
from typing import TYPE_CHECKING

import numpy as np

from superfarmer_math import progress
from superfarmer_math.game.herd import Herd
from superfarmer_math.game.rules import Rules
from superfarmer_math.solver import limits, proof
from superfarmer_math.solver.exchange_table import Restriction
from superfarmer_math.solver.grid import grid_of
from superfarmer_math.solver.values import Floats, ValueTable

if TYPE_CHECKING:
    from superfarmer_math.solver.sweeps import Sweeps

MAX_TURNS = 10_000
_KEEP_ALL_UP_TO = 100_000_000
_MAX_KEPT = 500_000_000


class Countdown:
    """The least expected cost with each number of turns left.

    Past 100 million values in all, only every so-many-th table is kept, and a question about
    another computes the stretch that holds it again.
    """

    def __init__(self, rules: Rules, costs: Sequence[float], threads: int) -> None:
        self.rules, self.turns, self._costs = rules, len(costs) - 1, costs
        grid = grid_of(rules)
        self._sweeps: Sweeps | None = None
        self._core = np.zeros(grid.rows + 1, np.int32)
        if grid.winning_sets:
            from superfarmer_math.solver import sweeps

            self._sweeps = sweeps.Sweeps(rules, Restriction(), threads)
            self._core = self._sweeps.core
        size = int(self._core[-1])
        self._stride = 1 if size * len(costs) <= _KEEP_ALL_UP_TO else math.isqrt(len(costs))
        kept = size * (len(costs) // self._stride + self._stride)
        limits.refuse_past(_MAX_KEPT, kept, "values to keep", "Use fewer turns or a smaller stock.")

        table = self._table(np.full(size, costs[0]), costs[0], 0)
        self._kept, self._from_start = {0: table}, [table.of_herd(rules.start)]
        self._stretch: dict[int, ValueTable] = {}
        for left in range(1, self.turns + 1):
            table = self._earlier(table, left)
            self._from_start.append(table.of_herd(rules.start))
            if left % self._stride == 0 or left >= self.turns - 1:
                self._kept[left] = table
        if self._stride == 1:
            self._sweeps = None

    def value(self, herd: Herd, left: int) -> float:
        if herd == self.rules.start:
            return self._from_start[left]
        return self.table(left).of_herd(herd)

    def relative_error(self, left: int) -> float:
        """A proved limit on the rounding in a value, underflow aside."""
        return left * proof.ROUNDING

    def table(self, left: int) -> ValueTable:
        known = self._kept | self._stretch
        if left in known:
            return known[left]
        first = left - left % self._stride
        stretch = {number: known[number] for number in range(first, left) if number in known}
        self._stretch = known = {}  # Free the old stretch before the new one takes its memory.
        with progress.working("Planning these turns again"):
            for number in range(max(stretch) + 1, left + 1):
                stretch[number] = self._earlier(stretch[number - 1], number)
        self._stretch = stretch
        return stretch[left]

    def _earlier(self, later: ValueTable, left: int) -> ValueTable:
        progress.report(f"turn {left:,} of {self.turns:,}")
        cost = self._costs[left]
        if self._sweeps is None:  # The goal is not in the box, so no herd is near it.
            values, near = later.values, cost + later.near
        else:
            values, near = self._sweeps.stepped(later.values, later.near, cost), cost
        return self._table(values, near, left)

    def _table(self, values: Floats, near: float, left: int) -> ValueTable:
        tie = 2 * self.relative_error(left + 1)
        return ValueTable(self.rules, Restriction(), self._core, values, near, 0.0, tie, True)
