"""The two halves of a Bellman step, over a whole game or a part of it, on all cores."""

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

_CHUNK = 1024
"""Rows for one call of a kernel: a few milliseconds, so threads share the work evenly."""

_NUDGE, _MOST_ROLLS_TO_NUDGE = 2.0**-30, 2**20


class Scope(NamedTuple):
    """Some of the core, as pairs of a row and a length, and what its choices roll from."""

    choosing: Indices
    rolling: Indices


class Bellman:
    """Values are kept for the core: each row up to its last herd that cannot win at once.

    `core` and `rolled_from` give where each row starts in a table of values, and in `rolling`,
    the means after the roll for the herds that the core's choices lead to.

    No herd that has yet to win is worth less than one about to. So a herd is settled, whatever
    the other values, if a choice with its best chance to win by this roll never lands in the
    core. Only the rest, `unsettled`, is swept: under half of the classic core. The proof takes
    the `whole`. `exits` marks herds that can leave the core by the choice first left in `chosen`.
    """

    def __init__(self, rules: Rules, restriction: Restriction, threads: int) -> None:
        self.grid, self._threads = grid_of(rules), threads
        self._compiled: set[object] = set()
        table = self.grid.exchanges(restriction)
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
            32 * _CHUNK,
        )
        self.core = _starts(lengths, limits.MAX_CORE, "herds in the core")
        self.size = int(self.core[-1])
        choosing = _prefixes(lengths)
        reached = self._targets_of(choosing)
        self.rolled_from = _starts(reached, limits.MAX_ROLLED_FROM, "herds to roll from")
        self.rolling = np.empty(self.rolled_from[-1])
        self.chosen = np.empty(self.size, np.int32)
        self.whole = self.unsettled = Scope(choosing, _prefixes(reached))
        self._misses, self.exits = np.zeros(self.size), np.zeros(self.size, bool)
        if self.rolls.denominator < _MOST_ROLLS_TO_NUDGE:
            self._settle()

    def _settle(self) -> None:
        # With the core nudged above the near herds, a step finds the least chance to miss the
        # win, and adds a trace unless it can do so without the core. Its sums are exact.
        nudged = self.stepped(np.full(self.size, 1 + _NUDGE), near=1.0, cost=0.0)
        self._misses = np.rint(nudged * self.rolls.denominator) / self.rolls.denominator
        self.unsettled = self.scope_of(np.flatnonzero(nudged != self._misses))
        self.exits = nudged < 1 + _NUDGE

    def settled_values(self, near: float, cost: float, won: float = 0.0) -> Floats:
        """A table that is right for the settled herds."""
        values = cost + near * self._misses
        if won:  # By whole weights, as 1 - misses would lose the digits of a small chance.
            ways = self.rolls.denominator
            values += won * ((ways - np.rint(self._misses * ways)) / ways)
        return values

    def scope_of(self, cells: Integers) -> Scope:
        """The least scope that covers these rising cells of the core."""
        choosing = _covering(cells, self.core)
        return Scope(choosing, _prefixes(self._targets_of(choosing)))

    def outside(self, scope: Scope) -> Scope:
        """The rows that a step within `scope` leaves out or cuts short, to be stepped next."""

        def rest(whole: Indices, part: Indices) -> Indices:
            done = np.zeros(self.grid.rows, np.int16)
            done[part[:, 0]] = part[:, 1]
            return np.asarray(whole[whole[:, 1] > done[whole[:, 0]]])

        return Scope(*map(rest, self.whole, scope))

    def cells_of(self, scope: Scope) -> Integers:
        rows, lengths = scope.choosing.T
        ends = np.cumsum(lengths, dtype=np.int64)
        shifts: Integers = np.repeat(self.core[rows] - (ends - lengths), lengths)
        return shifts + np.arange(len(shifts))

    def step(
        self, scope: Scope, values: Floats, near: float, cost: float, out: Floats, won: float = 0.0
    ) -> None:
        """A simultaneous Bellman step within `scope`: `cost` plus the least mean of `values`.

        A herd about to win is worth `near`, and one that has won `won`, which is no more. The
        cell rolled from is left in `chosen`.
        """
        tables = (
            self._axes,
            self.rolls,
            self.core,
            self.rolled_from,
            values,
            near,
            won,
            self.rolling,
        )
        self._run(lambda part: roll_kernels.roll(scope.rolling[part], *tables), len(scope.rolling))
        others = self._axes, self._exchanges, self.core, self.rolled_from, self.rolling, cost
        self._run(
            lambda part: exchange_kernels.choose(scope.choosing[part], *others, out, self.chosen),
            len(scope.choosing),
            _CHUNK // 4,
        )

    def stepped(self, values: Floats, near: float, cost: float, won: float = 0.0) -> Floats:
        """The whole core after a Bellman step from `values`, of which none is below `near`."""
        stepped = self.settled_values(near, cost, won)
        self.step(self.unsettled, values, near, cost, stepped, won)
        return stepped

    def trace(self, cells: Integers, values: Floats, labels: Indices, following: Indices) -> Floats:
        """Fill in `following` for these herds rolled from, and give their gains.

        See `roll_kernels.trace`.
        """
        gains = np.empty(len(cells))
        tables = self._axes, self.rolls, self.core, self.rolled_from, values, labels

        def trace(part: slice) -> None:
            row = int(self.rolled_from.searchsorted(np.int32(cells[part.start]), "right")) - 1
            roll_kernels.trace(cells[part], row, *tables, following[part], gains[part])

        self._run(trace, len(cells), 8 * _CHUNK)
        return gains

    def _targets_of(self, choosing: Indices) -> NDArray[np.int16]:
        """For every row, how far into it these herds' choices lead."""
        count = min(self._threads, 4)  # Each share needs an array of its own.

        def measure(share: int) -> NDArray[np.int16]:
            lengths = np.zeros(self.grid.rows, np.int16)
            for first in range(share * _CHUNK, len(choosing), count * _CHUNK):
                part = choosing[first : first + _CHUNK]
                exchange_kernels.measure_targets(part, self._axes, self._exchanges, lengths)
            return lengths

        return np.asarray(np.max(run_chunks(measure, range(count), count), axis=0))

    def _run(self, work: Callable[[slice], None], count: int, chunk: int = _CHUNK) -> None:
        parts = [slice(first, min(first + chunk, count)) for first in range(0, count, chunk)]
        if len(parts) == 1 and work.__code__.co_firstlineno in self._compiled:
            work(parts[0])  # Too short to keep Ctrl-C waiting, or to be worth a thread.
        elif parts:
            run_chunks(work, parts, self._threads)
            self._compiled.add(work.__code__.co_firstlineno)


def _covering(cells: Integers, starts: Indices) -> Indices:
    """Each row that holds any of these rising cells, with its length up to the last of them."""
    rows = starts.searchsorted(cells.astype(np.int32), "right") - 1
    last = np.flatnonzero(np.diff(rows, append=-1))
    return np.column_stack([rows[last], cells[last] + 1 - starts[rows[last]]]).astype(np.int32)


def _prefixes(lengths: NDArray[np.integer]) -> Indices:
    rows = np.flatnonzero(lengths)
    return np.column_stack([rows, lengths[rows]]).astype(np.int32)


def _starts(lengths: NDArray[np.integer], limit: int, what: str) -> Indices:
    limits.refuse_past(limit, int(lengths.sum(dtype=np.int64)), what)
    starts = np.zeros(len(lengths) + 1, np.int32)
    np.cumsum(lengths, dtype=np.int32, out=starts[1:])
    return starts
