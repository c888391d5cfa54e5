"""The Bellman update T, over a whole game or a part of it, on all cores.

    (Tv)(herd) = cost + min over the legal choices of W(herd after the choice)   `exchange_kernels`
    W(herd)    = the mean over the rolls of v(herd after the roll)               `roll_kernels`

A *step* applies T to many herds at once. A table holds v for the *core*: each row of the grid up to
its last herd that cannot win at once. An entry is a *cell*. Outside the core v is `won` for a herd
that has won, and `near` for one that wins with its next choice. For expected turns `cost` and
`near` are 1, and `won` is 0.
"""

import functools
from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from superfarmer_math.game.rules import Rules
from superfarmer_math.model import limits, steps
from superfarmer_math.model.exchange_table import Restriction
from superfarmer_math.model.grid import grid_of
from superfarmer_math.solver.bellman import exchange_kernels, roll_kernels
from superfarmer_math.support import progress
from superfarmer_math.support.arrays import Floats, Indices, Integers
from superfarmer_math.support.threads import run_chunks

_CHUNK = 2048
"""Rows for one call of a kernel: a few milliseconds, so threads share the work evenly."""

_NUDGE, _MOST_ROLLS_TO_NUDGE = 2.0**-30, 2**20


class Scope(NamedTuple):
    """Some of the core and what its choices roll from, each as (n, 2) rising rows and lengths."""

    choosing: Indices
    rolling: Indices
    continues: bool = False  # It also needs what the last step rolled from.


class Bellman:
    """The update of one game. Its steps share scratch arrays, so take one at a time.

    No herd that has yet to win is worth less than one about to. So a herd is *settled*, whatever
    the other values, if a choice with its best chance to win by this roll never lands in the
    core. Only the rest is swept: under half of the classic core.

    core, size        : (rows + 1,) where each row starts in a table, and the table's length
    rolling           : the last step's W, for the herds that the core's choices lead to
    rolled_from       : (rows + 1,) where each row starts in `rolling`
    chosen            : (size,) the cell of `rolling` that each herd chose in its last step
    whole, unsettled  : the scope of the proof, and that of the sweeps
    exits             : (size,) the herds that can leave the core by the choice first in `chosen`
    """

    def __init__(self, rules: Rules, restriction: Restriction, threads: int) -> None:
        self.grid, self._threads, self._compiled = grid_of(rules), threads, False
        table = self.grid.exchanges(restriction)
        self._axes = steps.axes_of(self.grid)
        self._exchanges = steps.exchange_steps(self.grid, table)
        self.rolls = steps.roll_steps(rules)

        progress.report("finding the core (the first run also compiles)")
        bits, lengths = steps.winning_bits(self.grid, table), np.empty(self.grid.rows, np.int32)

        def measure(part: slice) -> None:
            exchange_kernels.measure_core(part.start, part.stop, self._axes, bits, lengths)

        self._share(measure, self.grid.rows, 16 * _CHUNK)
        self.core = _starts(lengths, limits.MAX_CORE, "herds in the core")
        self.size = int(self.core[-1])
        choosing = _prefixes(lengths)
        self._room = reached = self._targets_of(choosing)
        self.rolled_from = _starts(reached, limits.MAX_ROLLED_FROM, "herds to roll from")
        self.rolling = np.empty(self.rolled_from[-1])
        self._plane_rows = int(self.grid.sizes[1])
        self._floors = np.full(self.grid.rows // self._plane_rows, np.inf)
        self.chosen = np.empty(self.size, np.int32)
        self.whole = self.unsettled = Scope(choosing, _prefixes(reached))
        self._misses, self.exits = np.zeros(self.size), np.zeros(self.size, bool)
        if self.rolls.denominator < _MOST_ROLLS_TO_NUDGE:
            self._settle()

    def _settle(self) -> None:
        # With the core nudged above the near herds, a step finds the least chance to miss the
        # win, and adds a trace unless it can do so without the core. Its sums are exact.
        nudged, misses, ways = np.empty(self.size), self._misses, self.rolls.denominator
        misses.fill(1 + _NUDGE)
        self.step(self.whole, misses, near=1.0, cost=0.0, out=nudged)
        np.rint(np.multiply(nudged, ways, out=misses), out=misses)
        misses /= ways
        self.unsettled = self.scope_of(np.flatnonzero(nudged != misses))
        self.exits = nudged < 1 + _NUDGE

    def settled_values(self, near: float, cost: float, won: float = 0.0) -> Floats:
        """A table that is right for the settled herds."""
        values = cost + (self._misses if near == 1 else near * self._misses)
        if won:  # By whole weights, as 1 - misses would lose the digits of a small chance.
            ways = self.rolls.denominator
            values += won * ((ways - np.rint(self._misses * ways)) / ways)
        return values

    def scope_of(self, cells: Integers) -> Scope:
        """The least scope that covers these rising cells of the core."""
        rows = self.whole.choosing[:, 0]
        ends = cells.searchsorted(self.core[rows + 1])  # How many of them come before a row ends.
        holds = np.diff(ends, prepend=0) > 0
        rows, last = rows[holds], cells[ends[holds] - 1]
        choosing = np.column_stack([rows, last + 1 - self.core[rows]]).astype(np.int32)
        # The targets of rows with gaps between them can be overstated, past a row's end.
        reached = np.minimum(self._targets_of(choosing), self._room)
        return Scope(choosing, _prefixes(reached))

    def outside(self, scope: Scope) -> Scope:
        """The rows that a step within `scope` leaves out or cuts short, to be stepped next."""

        def rest(whole: Indices, part: Indices) -> Indices:
            done = np.zeros(self.grid.rows, np.int16)
            done[part[:, 0]] = part[:, 1]
            return whole.compress(whole[:, 1] > done.take(whole[:, 0]), axis=0)

        choosing, rolling, _ = self.whole
        return Scope(rest(choosing, scope.choosing), rest(rolling, scope.rolling), continues=True)

    def cells_of(self, scope: Scope) -> Integers:
        """The cells of the core that a step within `scope` writes, rising."""
        rows, lengths = scope.choosing.T
        ends = np.cumsum(lengths, dtype=np.int64)
        shifts: Integers = np.repeat(self.core[rows] - (ends - lengths), lengths)
        return shifts + np.arange(len(shifts))

    def step(
        self, scope: Scope, values: Floats, near: float, cost: float, out: Floats, won: float = 0.0
    ) -> None:
        """Writes T of `values` into `out`, within `scope`. They may be the same array."""
        rows, lowest = (self.core, self.rolled_from), np.empty(len(scope.rolling))

        def roll(part: slice) -> None:
            tables = self._axes, self.rolls, *rows, values, near, won
            roll_kernels.roll(scope.rolling[part], *tables, self.rolling, lowest[part])

        def choose(part: slice) -> None:
            tables = self._axes, self._exchanges, *rows, self.rolling, self._floors, cost
            exchange_kernels.choose(scope.choosing[part], *tables, out, self.chosen)

        self._share(roll, len(scope.rolling), quick=self._compiled)
        if not scope.continues:
            self._floors.fill(np.inf)
        np.minimum.at(self._floors, scope.rolling[:, 0] // self._plane_rows, lowest)
        self._share(choose, len(scope.choosing), _CHUNK // 2, quick=self._compiled)
        self._compiled |= len(scope.choosing) > 0

    def stepped(self, values: Floats, near: float, cost: float, won: float = 0.0) -> Floats:
        """T of `values` for the whole core. None of them may be below `near`, nor that `won`."""
        stepped = self.settled_values(near, cost, won)
        self.step(self.unsettled, values, near, cost, stepped, won)
        return stepped

    def equations(
        self, cells: Integers, values: Floats, labels: Indices, following: Indices
    ) -> Floats:
        """`roll_kernels.equations` for these cells of `rolling`: fills `following`, gives gains."""
        gains = np.empty(len(cells))
        tables = self._axes, self.rolls, self.core, self.rolled_from, values, labels

        def write(part: slice) -> None:
            row = int(self.rolled_from.searchsorted(np.int32(cells[part.start]), "right")) - 1
            roll_kernels.equations(cells[part], row, *tables, following[part], gains[part])

        self._share(write, len(cells), 4 * _CHUNK)
        return gains

    def _targets_of(self, choosing: Indices) -> NDArray[np.int16]:
        """(rows,): how far into each row these herds' choices lead."""
        count = min(self._threads, 4, len(choosing) // _CHUNK + 1)  # Each has an array of its own.

        def measure(share: int) -> NDArray[np.int16]:
            lengths = np.zeros(self.grid.rows, np.int16)
            for first in range(share * _CHUNK, len(choosing), count * _CHUNK):
                part = choosing[first : first + _CHUNK]
                exchange_kernels.measure_targets(part, self._axes, self._exchanges, lengths)
            return lengths

        return functools.reduce(np.maximum, run_chunks(measure, range(count), count))

    def _share(
        self, work: Callable[[slice], None], count: int, chunk: int = _CHUNK, quick: bool = False
    ) -> None:
        """Shares `range(count)` among the threads. One `quick` chunk is not worth a thread."""
        parts = [slice(first, min(first + chunk, count)) for first in range(0, count, chunk)]
        if quick and len(parts) == 1:
            work(parts[0])
        else:
            run_chunks(work, parts, self._threads)


def _prefixes(lengths: NDArray[np.integer]) -> Indices:
    """(n, 2): each row whose length is not 0, with that length."""
    rows = np.flatnonzero(lengths > 0)
    prefixes = np.empty((len(rows), 2), np.int32)
    prefixes[:, 0], prefixes[:, 1] = rows, lengths.take(rows)
    return prefixes


def _starts(lengths: NDArray[np.integer], limit: int, what: str) -> Indices:
    """(rows + 1,): where each row starts, if their total is within the limit."""
    limits.refuse_past(limit, int(lengths.sum(dtype=np.int64)), what)
    starts = np.zeros(len(lengths) + 1, np.int32)
    np.cumsum(lengths, dtype=np.int32, out=starts[1:])
    return starts
