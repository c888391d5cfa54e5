"""The first half of a Bellman update on all cores: all that the solver knows of exchanges.

*Prefixes* are (n, 2) rising rows, each with how many of its herds are meant.
"""

import functools

import numpy as np
from numpy.typing import NDArray

from superfarmer_math.model import limits, steps
from superfarmer_math.model.exchange_table import Restriction
from superfarmer_math.model.grid import Grid
from superfarmer_math.solver.bellman import exchange_kernels as kernels
from superfarmer_math.solver.bellman.sharing import CHUNK, share
from superfarmer_math.support.arrays import Floats, Indices
from superfarmer_math.support.threads import run_chunks


class Choosing:
    """At most one exchange a turn."""

    def __init__(self, grid: Grid, restriction: Restriction, threads: int) -> None:
        self._grid, self._threads, self._table = grid, threads, grid.exchanges(restriction)
        self._axes, self._steps = steps.axes_of(grid), steps.exchange_steps(grid, self._table)

    def core_lengths(self) -> Indices:
        """(rows,): each row's length up to its last herd that cannot win at once."""
        bits = steps.winning_bits(self._grid, self._table)
        lengths = np.empty(self._grid.rows, np.int32)

        def measure(part: slice) -> None:
            scratch = np.empty((2, bits.shape[1]), np.uint64)
            kernels.measure_core(part.start, part.stop, self._axes, bits, scratch, lengths)

        share(measure, self._grid.rows, 16 * CHUNK, self._threads)
        return lengths

    def targets_of(self, choosing: Indices) -> NDArray[np.int16]:
        """(rows,): how far into each row the choices of these prefixes lead."""
        count = min(self._threads, 4, len(choosing) // CHUNK + 1)  # Each has an array of its own.

        def measure(thread: int) -> NDArray[np.int16]:
            lengths = np.zeros(self._grid.rows, np.int16)
            scratch = kernels.scratch_for(self._axes, self._steps)
            for first in range(thread * CHUNK, len(choosing), count * CHUNK):
                part = choosing[first : first + CHUNK]
                kernels.measure_targets(part, self._axes, self._steps, scratch, lengths)
            return lengths

        return functools.reduce(np.maximum, run_chunks(measure, range(count), count))

    def choose(
        self,
        choosing: Indices,
        core: Indices,
        rolled_from: Indices,
        rolling: Floats,
        floors: Floats,
        cost: float,
        growth: float,
        out: Floats,
        chosen: Indices,
    ) -> None:
        """`exchange_kernels.choose` for these prefixes: fills `out` and `chosen`."""
        tables = self._axes, self._steps, core, rolled_from, rolling, floors, cost, growth

        def choose(part: slice) -> None:
            scratch = kernels.scratch_for(self._axes, self._steps)
            kernels.choose(choosing[part], *tables, scratch, out, chosen)

        share(choose, len(choosing), CHUNK // 2, self._threads, kernels.choose)


def prefixes(lengths: NDArray[np.integer]) -> Indices:
    """(n, 2): each row whose length is not 0, with that length."""
    rows = np.flatnonzero(lengths > 0)
    found = np.empty((len(rows), 2), np.int32)
    found[:, 0], found[:, 1] = rows, lengths.take(rows)
    return found


def starts(lengths: NDArray[np.integer], limit: int, what: str) -> Indices:
    """(rows + 1,): where each row starts, if their total is within the limit."""
    limits.refuse_past(limit, int(lengths.sum(dtype=np.int64)), what)
    first = np.zeros(len(lengths) + 1, np.int32)
    np.cumsum(lengths, dtype=np.int32, out=first[1:])
    return first
