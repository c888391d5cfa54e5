"""The Bellman update T, over a whole game or a part of it, on all cores.

    (Tv)(herd) = cost + growth * the least W(herd after a legal choice)     `exchange_kernels`
    W(herd)    = the mean over the rolls of toll + v(herd after the roll)   `roll_kernels`

A *step* applies T to many herds at once. A table holds v for the *core*: each row of the grid up to
its last herd that cannot win at once. An entry is a *cell*. Outside the core v is `won` for a herd
that has won, and `near` for one that wins with its next choice. For expected turns `cost`,
`growth` and `near` are 1, and `won` and the tolls are 0.
"""

import copy
from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from superfarmer_math.game import roll
from superfarmer_math.game.rules import Rules
from superfarmer_math.model import limits, steps
from superfarmer_math.model.exchange_table import Restriction
from superfarmer_math.model.grid import grid_of
from superfarmer_math.solver.bellman import roll_kernels
from superfarmer_math.solver.bellman.choosing import prefixes, starts
from superfarmer_math.solver.bellman.several_exchanges import choosing_for
from superfarmer_math.solver.bellman.sharing import CHUNK, share
from superfarmer_math.solver.objective import TURNS, Objective
from superfarmer_math.support import progress
from superfarmer_math.support.arrays import Floats, Indices, Integers
from superfarmer_math.support.threads import run_chunks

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
    met               : (size,) which labels the last `equations` named
    whole, unsettled  : the scope of the proof, and that of the sweeps
    exits             : (size,) the herds that can leave the core by the choice first in `chosen`
    """

    def __init__(self, rules: Rules, restriction: Restriction, threads: int) -> None:
        self.grid, self.threads, self.objective = grid_of(rules), threads, TURNS
        self._choosing = choosing_for(rules, restriction, threads)
        self._axes = steps.axes_of(self.grid)
        progress.report("finding the core")
        # Python tables the rolls while the kernels lay out the core.
        jobs: list[Callable[[], object]] = [self._lay_out, lambda: steps.roll_steps(rules)]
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
        self.core = starts(lengths, limits.MAX_CORE, "herds in the core")
        self.size, choosing = int(self.core[-1]), prefixes(lengths)
        self._room = reached = self._choosing.targets_of(choosing)
        self.rolled_from = starts(reached, limits.MAX_ROLLED_FROM, "herds to roll from")
        self.whole = self.unsettled = Scope(choosing, prefixes(reached))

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

    def aimed(self, objective: Objective) -> "Bellman":
        """The same game with other costs. The two share `rolling` and `chosen`."""
        aimed = copy.copy(self)
        aimed.objective = objective
        if objective.tolls is not None:  # The likeliest win may now cost too much.
            aimed.unsettled = self.whole
        return aimed

    def settled_values(self, near: float, cost: float, won: float = 0.0) -> Floats:
        """A table that is right for the settled herds."""
        near, won = self.objective.growth * near, self.objective.growth * won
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
        reached = np.minimum(self._choosing.targets_of(choosing), self._room)
        return Scope(choosing, prefixes(reached))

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
        growth, tolls = self.objective.growth, self.objective.tolls

        def weigh(part: slice) -> None:
            tables = self._axes, self.rolls, tolls, *rows, values, near, won
            scratch = roll_kernels.scratch_for(self._axes, self.rolls)
            roll_kernels.roll(scope.rolling[part], *tables, scratch, self.rolling, lowest[part])

        share(weigh, len(scope.rolling), CHUNK, self.threads, roll_kernels.roll)
        if not scope.continues:
            self._floors.fill(np.inf)
        np.minimum.at(self._floors, scope.rolling[:, 0] // self._plane_rows, lowest)
        self._choosing.choose(
            scope.choosing, *rows, self.rolling, self._floors, cost, growth, out, self.chosen
        )

    def stepped(self, values: Floats, near: float, cost: float, won: float = 0.0) -> Floats:
        """T of `values` for the whole core. None of them may be below `near`, nor that `won`."""
        stepped = self.settled_values(near, cost, won)
        self.step(self.unsettled, values, near, cost, stepped, won)
        return stepped

    def equations(
        self, cells: Integers, values: Floats, labels: Indices, following: Indices
    ) -> Floats:
        """`roll_kernels.equations` for these cells of `rolling`: fills `following`, gives gains."""
        gains, self.met = np.empty(len(cells)), np.zeros(self.size, bool)
        rows, objective = (self.core, self.rolled_from), self.objective
        tables = self._axes, self.rolls, objective.tolls, *rows, values, objective.cost, labels

        def write(part: slice) -> None:
            row = int(self.rolled_from.searchsorted(np.int32(cells[part.start]), "right")) - 1
            scratch = roll_kernels.scratch_for(self._axes, self.rolls)
            roll_kernels.equations(
                cells[part], row, *tables, scratch, following[part], gains[part], self.met
            )

        share(write, len(cells), 4 * CHUNK, self.threads, roll_kernels.equations)
        return gains


def _folded(rules: Rules) -> steps.RollSteps:
    """Which die shows which face makes no difference, so one such outcome weighs for both."""
    rolls, faces = steps.roll_steps(rules), [set(dice) for dice in roll.outcomes(rules)]
    weights = np.bincount([faces.index(each) for each in faces], rolls.weights, len(faces))
    return rolls._replace(weights=weights.astype(np.float64))
