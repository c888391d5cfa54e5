"""The two halves of a Bellman step, over a whole game or some of its rows, on all cores."""

from collections.abc import Callable

import numpy as np
from numpy.typing import NDArray

from superfarmer_math import progress
from superfarmer_math.game.rules import Rules
from superfarmer_math.solver import exchange_kernels, limits, roll_kernels, steps
from superfarmer_math.solver.exchange_table import Restriction, exchange_table
from superfarmer_math.solver.grid import grid_of
from superfarmer_math.solver.jit import run_chunks

Floats = NDArray[np.float64]
Indices = NDArray[np.int32]

_CHUNK = 4096
"""Rows for one call of a kernel: a few milliseconds, so threads share the work evenly."""


class Sweeps:
    """Values are kept for the core: each row up to its last herd that cannot win at once.

    `core` and `rolled_from` give where each row starts in a table of values, and in `rolling`,
    the means after the roll for the herds that the core's choices lead to.
    """

    def __init__(self, rules: Rules, restriction: Restriction, threads: int) -> None:
        self.grid, self._threads = grid_of(rules), threads
        table = exchange_table(rules, restriction)
        self._axes = steps.axes_of(self.grid)
        self._exchanges = steps.exchange_steps(self.grid, table)
        self.rolls = steps.roll_steps(rules)

        progress.report("finding the core (the first run also compiles)")
        bits, lengths = steps.winning_bits(self.grid, table), np.empty(self.grid.rows, np.int32)
        self._run(
            lambda part: exchange_kernels.measure_core(
                part.start, part.stop, self._axes, bits, lengths
            ),
            self.grid.rows,
            8 * _CHUNK,
        )
        self.core = _starts(lengths, limits.MAX_CORE, "herds in the core")
        self.size = int(self.core[-1])
        self.core_rows = np.flatnonzero(lengths).astype(np.int32)
        reached = self.targets_of(self.core_rows)
        self.rolled_from = _starts(reached, limits.MAX_ROLLED_FROM, "herds to roll from")
        self.rolling_rows = np.flatnonzero(reached).astype(np.int32)
        self.rolling = np.empty(self.rolled_from[-1])

    def targets_of(self, rows: Indices) -> NDArray[np.int16]:
        """For every row, how far into it the choices of the core herds in `rows` lead."""

        def measure(share: Indices) -> NDArray[np.int16]:
            lengths = np.zeros(self.grid.rows, np.int16)
            exchange_kernels.measure_targets(share, self._axes, self._exchanges, self.core, lengths)
            return lengths

        count = min(self._threads, 4)  # Each share needs an array of its own.
        shares = [rows[rows // _CHUNK % count == share] for share in range(count)]
        return np.asarray(np.max(run_chunks(measure, shares, count), axis=0))

    def roll(self, values: Floats, near: float, rows: Indices | None = None) -> None:
        """Set `rolling` from the core's `values`, with `near` for the herds about to win."""
        todo = self.rolling_rows if rows is None else rows
        tables = self._axes, self.rolls, self.core, self.rolled_from, values, near, self.rolling
        self._run(lambda part: roll_kernels.roll(todo[part], *tables), len(todo))

    def choose(
        self, cost: float, values: Floats, chosen: Indices, rows: Indices | None = None
    ) -> None:
        """Set `values` to `cost` plus the best of `rolling`, and `chosen` to where that lies."""
        todo = self.core_rows if rows is None else rows
        tables = self._axes, self._exchanges, self.core, self.rolled_from, self.rolling
        self._run(
            lambda part: exchange_kernels.choose(todo[part], *tables, cost, values, chosen),
            len(todo),
            _CHUNK // 4,
        )

    def stepped(self, values: Floats, near: float, cost: float) -> tuple[Floats, Indices]:
        """One simultaneous Bellman step over the whole core, and the choices that it makes."""
        stepped, chosen = np.empty(self.size), np.empty(self.size, np.int32)
        self.roll(values, near)
        self.choose(cost, stepped, chosen)
        return stepped, chosen

    def traced(self, cells: NDArray[np.int64], values: Floats, labels: Indices) -> Indices:
        """Where each outcome takes each of these herds rolled from. See `roll_kernels.trace`."""
        out = np.empty((len(cells), len(self.rolls.weights)), np.int32)
        tables = self._axes, self.rolls, self.core, self.rolled_from, values, labels
        self._run(
            lambda part: roll_kernels.trace(cells[part], *tables, out[part]), len(cells), 8 * _CHUNK
        )
        return out

    def _run(self, work: Callable[[slice], None], count: int, chunk: int = _CHUNK) -> None:
        parts = [slice(first, min(first + chunk, count)) for first in range(0, count, chunk)]
        run_chunks(work, parts, self._threads)


def _starts(lengths: NDArray[np.integer], limit: int, what: str) -> Indices:
    limits.refuse_past(limit, int(lengths.sum(dtype=np.int64)), what)
    starts = np.zeros(len(lengths) + 1, np.int32)
    np.cumsum(lengths, dtype=np.int32, out=starts[1:])
    return starts
