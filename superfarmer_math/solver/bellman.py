"""The Bellman update T, over a whole game or a part of it, on all cores.

    (Tv)(herd) = cost + discount * the least W(herd after a legal choice)        `exchange_kernels`
    W(herd)    = the mean over the rolls of roll cost + v(herd after the roll)   `roll_kernels`

A *step* applies T to many herds at once. A table holds v for the *core*: each row of the grid up to
its last herd that cannot win at once. An entry is a *cell*. Outside the core v is `won` for a herd
that has won, and `wins_next` for one that wins with its next choice. For expected turns `cost`,
`discount` and `wins_next` are 1, and `won` and the roll costs are 0.

*Prefixes* are (n, 2) rising rows, each with how many of its herds are meant.
"""

import copy
import functools
import itertools
from collections.abc import Callable, Iterator
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from superfarmer_math.game import roll, turn
from superfarmer_math.game.rules import Rules
from superfarmer_math.model import limits
from superfarmer_math.model.exchange_table import Restriction
from superfarmer_math.model.grid import (
    Grid,
    RollSteps,
    axes_of,
    exchange_steps,
    grid_of,
    roll_steps,
    winning_bits,
)
from superfarmer_math.solver import exchange_kernels, roll_kernels
from superfarmer_math.solver.objective import TURNS, Objective
from superfarmer_math.support import progress
from superfarmer_math.support.arrays import Floats, Indices, Integers
from superfarmer_math.support.threads import run_chunks

_NUDGE, _MOST_ROLLS_TO_NUDGE = 2.0**-30, 2**20
_SCOPES_KEPT = 4
CHUNK = 2048
"""Rows for one call of a kernel: a few milliseconds, so threads share the work evenly."""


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
    met               : (size,) which labels the last `equations` named
    whole, unsettled  : the scope of the proof, and that of the sweeps
    exits             : (size,) the herds that can leave the core by the choice first in `chosen`
    """

    def __init__(self, rules: Rules, restriction: Restriction, threads: int) -> None:
        self.grid, self.threads, self.objective = grid_of(rules), threads, TURNS
        self._choosing = (
            _OneExchange(self.grid, restriction, threads)
            if rules.exchanges_per_turn == 1
            else _SeveralExchanges(self.grid, restriction, threads, turn.most_exchanges(rules))
        )
        self._axes = axes_of(self.grid)
        progress.report("finding the core")
        # Python tables the rolls while the kernels lay out the core.
        jobs: list[Callable[[], object]] = [self._lay_out, lambda: roll_steps(rules)]
        run_chunks(lambda job: job(), jobs, threads)
        self.rolls = _folded(rules)
        self.rolling = np.empty(self.rolled_from[-1])
        self._plane_rows = int(self.grid.sizes[1])
        self._floors = np.full(self.grid.rows // self._plane_rows, np.inf)
        self.chosen = np.empty(self.size, np.int32)
        self._misses, self.exits = np.zeros(self.size), np.zeros(self.size, bool)
        if self.rolls.denominator < _MOST_ROLLS_TO_NUDGE:
            self._settle()

    def _lay_out(self) -> None:
        lengths = self._choosing.core_lengths()
        self.core = _starts(lengths, limits.MAX_CORE, "herds that one exchange does not win")
        self.size, choosing = int(self.core[-1]), _prefixes(lengths)
        self._room = reached = self._choosing.targets_of(choosing)
        self.rolled_from = _starts(reached, limits.MAX_ROLLED_FROM, "herds to roll from")
        self.whole = self.unsettled = Scope(choosing, _prefixes(reached))

    def _settle(self) -> None:
        # With the core nudged above `wins_next`, a step finds the least chance to miss the
        # win, and adds a trace unless it can do so without the core. Its sums are exact.
        nudged, misses, ways = np.empty(self.size), self._misses, self.rolls.denominator
        misses.fill(1 + _NUDGE)
        self.step(self.whole, misses, wins_next=1.0, cost=0.0, out=nudged)
        np.rint(np.multiply(nudged, ways, out=misses), out=misses)
        misses /= ways
        self.unsettled = self.scope_of(np.flatnonzero(nudged != misses))
        self.exits = nudged < 1 + _NUDGE

    def aimed(self, objective: Objective) -> "Bellman":
        """The same game with other costs. The two share `rolling` and `chosen`."""
        aimed = copy.copy(self)
        aimed.objective = objective
        if objective.roll_costs is not None:  # The likeliest win may now cost too much.
            aimed.unsettled = self.whole
            aimed.objective = objective._replace(roll_costs=objective.roll_costs.priced())
        return aimed

    def within(self, cells: Integers) -> "Bellman":
        """The same, with sweeps that cover just these rising cells. It takes others as settled."""
        narrowed = copy.copy(self)
        narrowed.unsettled = self.scope_of(cells)
        return narrowed

    def settled_values(self, wins_next: float, cost: float, won: float = 0.0) -> Floats:
        """A table that is right for the settled herds."""
        wins_next, won = self.objective.discount * wins_next, self.objective.discount * won
        values = cost + (self._misses if wins_next == 1 else wins_next * self._misses)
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
        reached = np.minimum(self._choosing.targets_of(choosing), self._room)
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
        return _cells(scope.choosing, self.core)

    def step(
        self,
        scope: Scope,
        values: Floats,
        wins_next: float,
        cost: float,
        out: Floats,
        won: float = 0.0,
    ) -> None:
        """Writes T of `values` into `out`, within `scope`. They may be the same array."""
        rows, lowest = (self.core, self.rolled_from), np.empty(len(scope.rolling))
        discount, roll_costs = self.objective.discount, self.objective.roll_costs

        def weigh(part: slice) -> None:
            tables = self._axes, self.rolls, roll_costs, *rows, values, wins_next, won
            scratch = roll_kernels.scratch_for(self._axes, self.rolls)
            roll_kernels.roll(scope.rolling[part], *tables, scratch, self.rolling, lowest[part])

        share(weigh, len(scope.rolling), CHUNK, self.threads, roll_kernels.roll)
        if not scope.continues:
            self._floors.fill(np.inf)
        np.minimum.at(self._floors, scope.rolling[:, 0] // self._plane_rows, lowest)
        self._choosing.choose(
            scope.choosing, *rows, self.rolling, self._floors, cost, discount, out, self.chosen
        )

    def stepped(self, values: Floats, wins_next: float, cost: float, won: float = 0.0) -> Floats:
        """T of `values` for the whole core. It needs `won` <= `wins_next` <= each of them."""
        stepped = self.settled_values(wins_next, cost, won)
        self.step(self.unsettled, values, wins_next, cost, stepped, won)
        return stepped

    def equations(
        self, cells: Integers, values: Floats, labels: Indices, following: Indices
    ) -> Floats:
        """`roll_kernels.equations` for these cells of `rolling`: fills `following`, gives gains."""
        gains, self.met = np.empty(len(cells)), np.zeros(self.size, bool)
        rows, objective = (self.core, self.rolled_from), self.objective
        tables = self._axes, self.rolls, objective.roll_costs, *rows, values, objective.cost, labels

        def write(part: slice) -> None:
            row = int(self.rolled_from.searchsorted(np.int32(cells[part.start]), "right")) - 1
            scratch = roll_kernels.scratch_for(self._axes, self.rolls)
            roll_kernels.equations(
                cells[part], row, *tables, scratch, following[part], gains[part], self.met
            )

        share(write, len(cells), 4 * CHUNK, self.threads, roll_kernels.equations)
        return gains

    def rolled_to(self, herds: Integers, values: Floats) -> Integers:
        """Those of these cells that one of them can roll to, after its `chosen` exchange."""
        rolls = np.zeros(len(self.rolling), bool)
        rolls[self.chosen[herds]] = True
        cells = np.flatnonzero(rolls)
        following = np.empty((len(cells), len(self.rolls.weights)), np.int32)
        self.equations(cells, values, np.arange(self.size, dtype=np.int32), following)
        return np.asarray(herds[self.met[herds]])


class _OneExchange:
    """The choosing half of the update, with at most one exchange a turn."""

    def __init__(self, grid: Grid, restriction: Restriction, threads: int) -> None:
        self._grid, self._threads, self._table = grid, threads, grid.exchanges(restriction)
        self._axes, self._steps = axes_of(grid), exchange_steps(grid, self._table)

    def core_lengths(self) -> Indices:
        """(rows,): each row's length up to its last herd that cannot win at once."""
        bits = winning_bits(self._grid, self._table)
        lengths = np.empty(self._grid.rows, np.int32)

        def measure(part: slice) -> None:
            scratch = np.empty((2, bits.shape[1]), np.uint64)
            exchange_kernels.measure_core(part.start, part.stop, self._axes, bits, scratch, lengths)

        share(measure, self._grid.rows, 16 * CHUNK, self._threads)
        return lengths

    def targets_of(self, choosing: Indices) -> NDArray[np.int16]:
        """(rows,): how far into each row the choices of these prefixes lead."""
        count = min(self._threads, 4, len(choosing) // CHUNK + 1)  # Each has an array of its own.

        def measure(thread: int) -> NDArray[np.int16]:
            lengths = np.zeros(self._grid.rows, np.int16)
            scratch = exchange_kernels.scratch_for(self._axes, self._steps)
            for first in range(thread * CHUNK, len(choosing), count * CHUNK):
                part = choosing[first : first + CHUNK]
                exchange_kernels.measure_targets(part, self._axes, self._steps, scratch, lengths)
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
        discount: float,
        out: Floats,
        chosen: Indices,
    ) -> None:
        """`exchange_kernels.choose` for these prefixes: fills `out` and `chosen`."""
        tables = self._axes, self._steps, core, rolled_from, rolling, floors, cost, discount

        def choose(part: slice) -> None:
            scratch = exchange_kernels.scratch_for(self._axes, self._steps)
            exchange_kernels.choose(choosing[part], *tables, scratch, out, chosen)

        share(choose, len(choosing), CHUNK // 2, self._threads, exchange_kernels.choose)


class _Passing(NamedTuple):
    herds: Indices  # as prefixes
    targets: NDArray[np.int16]  # (rows,) how far into each row their exchanges lead


class _SeveralExchanges(_OneExchange):
    """The choosing half with up to `most` exchanges a turn, which may be infinite.

        M(0) = W,    M(k)(herd) = min over no exchange and each single one of M(k - 1)(after it)

    and the turn's choice is worth M(most). So the kernel for one exchange runs `most` times, or
    until nothing changes, and the nets are never listed. A minimum is exact, so the error of a step
    is as with one exchange. The *passing* herds are those that a turn can hold before its last.
    """

    def __init__(self, grid: Grid, restriction: Restriction, threads: int, most: float) -> None:
        super().__init__(grid, restriction, threads)
        self._most, self._room = most, grid.wins_from
        self._passing: dict[bytes, _Passing] = {}

    def core_lengths(self) -> Indices:
        """Herds that can win within the limit leave the core: M of 1 for not having won is 0."""
        lengths = super().core_lengths()
        _starts(lengths, limits.MAX_CORE, "herds that one exchange does not win")
        herds = _prefixes(lengths)
        reached = super().targets_of(herds)
        layout = _starts(reached, limits.MAX_ROLLED_FROM, "herds to exchange to")
        unwon = np.zeros(layout[-1])
        cells = _cells(_prefixes(np.minimum(reached, self._grid.wins_from)), layout)
        unwon[cells] = 1
        floors, left = np.zeros(self._grid.rows // self._grid.sizes[1]), -1
        for _ in self._counting(self._most):
            still, _ = self._one_more(herds, layout, unwon, floors)
            unwon[cells] = 0
            cells = _cells(herds, layout)[still > 0]
            unwon[cells] = 1
            rows = layout.searchsorted(cells, "right") - 1
            lengths[:] = 0
            np.maximum.at(lengths, rows, (cells + 1 - layout[rows]).astype(np.int32))
            herds = _prefixes(lengths)
            if left == (left := len(cells)):
                break
        # A part of the core with gaps overstates its targets, and must not leave the whole's.
        passing, self._room = self._passing_from(herds).herds, np.zeros_like(self._room)
        self._room[passing[:, 0]] = passing[:, 1]
        return lengths

    def targets_of(self, choosing: Indices) -> NDArray[np.int16]:
        return self._passing_from(choosing).targets.copy()

    def choose(
        self,
        choosing: Indices,
        core: Indices,
        rolled_from: Indices,
        rolling: Floats,
        floors: Floats,
        cost: float,
        discount: float,
        out: Floats,
        chosen: Indices,
    ) -> None:
        """`chosen` is the cell after the last exchange. M takes the place of W only meanwhile."""
        if not len(choosing):
            return
        passing = self._passing_from(choosing).herds
        cells, floors = _cells(passing, rolled_from), floors.copy()
        planes, firsts = (
            passing[:, 0] // self._grid.sizes[1],
            np.cumsum(passing[:, 1]) - passing[:, 1],
        )
        means, rolls_from = rolling[cells], np.arange(len(rolling), dtype=np.int32)
        try:
            for _ in self._counting(self._most - 1):
                least, where = self._one_more(passing, rolled_from, rolling, floors)
                if np.array_equal(least, rolling[cells]):
                    break
                rolling[cells], rolls_from[cells] = least, rolls_from[where]
                np.minimum.at(floors, planes, np.minimum.reduceat(least, firsts))
            super().choose(
                choosing, core, rolled_from, rolling, floors, cost, discount, out, chosen
            )
        finally:
            rolling[cells] = means
        done = _cells(choosing, core)
        chosen[done] = rolls_from[chosen[done]]

    def _one_more(
        self, herds: Indices, layout: Indices, values: Floats, floors: Floats
    ) -> tuple[Floats, Indices]:
        """For each herd of these prefixes, the least of `values` one exchange on, and its cell."""
        own = np.empty_like(layout)  # The kernel reads only the rows of `herds`.
        own[herds[:, 0]] = np.cumsum(herds[:, 1]) - herds[:, 1]
        count = int(herds[:, 1].sum())
        least, where = np.empty(count), np.empty(count, np.int32)
        super().choose(herds, own, layout, values, floors, 0.0, 1.0, least, where)
        return least, where

    def _passing_from(self, choosing: Indices) -> _Passing:
        """A solve steps the same few scopes again and again, so they are remembered."""
        if (known := self._passing.pop(key := choosing.tobytes(), None)) is None:
            known = _Passing(choosing, super().targets_of(choosing))
            for _ in self._counting(self._most - 1):
                further = _prefixes(np.minimum(known.targets, self._room))
                if np.array_equal(further, known.herds):
                    break
                known = _Passing(further, super().targets_of(further))
        self._passing = dict([*self._passing.items(), (key, known)][-_SCOPES_KEPT:])
        return known

    @staticmethod
    def _counting(most: float) -> Iterator[int]:
        return itertools.takewhile(lambda number: number <= most, itertools.count(1))


def _folded(rules: Rules) -> RollSteps:
    """Which die shows which face makes no difference, so one such outcome weighs for both."""
    rolls, faces = roll_steps(rules), [set(dice) for dice in roll.outcomes(rules)]
    weights = np.bincount([faces.index(each) for each in faces], rolls.weights, len(faces))
    return rolls._replace(weights=weights.astype(np.float64))


def _cells(herds: Indices, layout: Indices) -> Integers:
    """The rising cells of these prefixes, in a table whose rows start at `layout`."""
    rows, lengths = herds.T
    ends = np.cumsum(lengths, dtype=np.int64)
    shifts: Integers = np.repeat(layout[rows] - (ends - lengths), lengths)
    return shifts + np.arange(len(shifts))


def _prefixes(lengths: NDArray[np.integer]) -> Indices:
    """(n, 2): each row whose length is not 0, with that length."""
    rows = np.flatnonzero(lengths > 0)
    found = np.empty((len(rows), 2), np.int32)
    found[:, 0], found[:, 1] = rows, lengths.take(rows)
    return found


def _starts(lengths: NDArray[np.integer], limit: int, what: str) -> Indices:
    """(rows + 1,): where each row starts, if their total is within the limit."""
    limits.refuse_past(limit, int(lengths.sum(dtype=np.int64)), what)
    first = np.zeros(len(lengths) + 1, np.int32)
    np.cumsum(lengths, dtype=np.int32, out=first[1:])
    return first


def share(
    work: Callable[[slice], None], count: int, chunk: int, threads: int, kernel: object = None
) -> None:
    """`work` on all of `range(count)`. One chunk needs no thread, once its `kernel` is compiled."""
    parts = [slice(first, min(first + chunk, count)) for first in range(0, count, chunk)]
    if len(parts) == 1 and getattr(kernel, "overloads", None):
        work(parts[0])
    else:
        run_chunks(work, parts, threads)
