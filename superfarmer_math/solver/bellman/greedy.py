"""The greedy policy of a solved table, compiled: for many herds at once, and with any stock.

    best choice(herd) = the first legal one with W(herd after it) <= the least such W + tolerance

W is the mean solved value after a solo roll, as in `solver.values`.
"""

import threading
import weakref
from typing import Any

import numpy as np

from superfarmer_math.game.checks import refuse_several_exchanges
from superfarmer_math.game.herd import Herd, from_counts
from superfarmer_math.game.pieces import RABBIT
from superfarmer_math.model.exchange_table import ILLEGAL
from superfarmer_math.model.herds import Herds, as_array
from superfarmer_math.model.steps import axes_of, roll_steps
from superfarmer_math.solver.bellman import greedy_kernels as kernels
from superfarmer_math.solver.bellman.update import Bellman
from superfarmer_math.solver.values import ValueTable
from superfarmer_math.support import progress
from superfarmer_math.support.arrays import Floats, Indices, Integers
from superfarmer_math.support.errors import BadInput
from superfarmer_math.support.threads import run_chunks, run_one, thread_count

_MOST_REMEMBERED = 100_000
_ROWS_AT_ONCE = 2048


class _PerThread(threading.local):
    def __init__(self, cases: int, choices: int) -> None:
        self.scratch = kernels.scratch_for(cases, choices)


class Greedy:
    """Choices are numbered as in the game's `ExchangeTable`."""

    def __init__(self, table: ValueTable) -> None:
        rules, grid, exchanges = table.rules, table.grid, table.exchanges
        refuse_several_exchanges(rules, "A player that numbers the actions")
        self.choices, self._tolerance = exchanges.choices, table.tolerance
        self._own = _PerThread(len(roll_steps(rules).keeps_joker), len(self.choices))
        self._box, self._asked = rules.box, exchanges.asked
        self._usual: dict[Herd, tuple[int, Herd]] = {}
        # Without a dog a player may lose animals and so earn the badger: then less can be more.
        self._more_is_better = not (rules.badger and rules.short_exchanges)
        self._exchanges = kernels.Exchanges(
            exchanges.give, exchanges.line, exchanges.arrivals, grid.radix
        )
        core, values = _frozen(table.core), _frozen(table.values)
        self._values = kernels.Values(
            axes_of(grid), roll_steps(rules), core, values, float(table.near)
        )
        run_one(lambda: self.best_choices(as_array(), as_array()))  # Ctrl-C can leave a compile.

    def best_choices(self, herds: Herds, supply: Herds) -> Integers:
        """(n,) from two (n, 8): each herd's best choice, ties broken as in `ValueTable`."""
        out = np.empty(len(herds), np.int64)
        tables = self._exchanges, self._values, self._own.scratch
        herds, supply = (np.ascontiguousarray(each.T, np.int16) for each in (herds, supply))
        kernels.best_choices(herds, supply, self._tolerance, self._more_is_better, *tables, out)
        return out

    def usual_choice(self, herd: Herd, stock: Herd) -> int | None:
        """The herd's best choice when alone, if this stock leaves that as it is. It is quick."""
        if not self._more_is_better:
            return None
        if (known := self._usual.get(herd)) is None:
            if len(self._usual) >= _MOST_REMEMBERED:
                self._usual.clear()
            alone = self._box.replace(badger=herd.badger) - herd
            values = self.values(herd, alone)
            tied = np.flatnonzero(values <= values.min() + self._tolerance)
            needed = np.minimum(self._asked[:, tied].max(axis=1), alone.counts)
            known = self._usual[herd] = int(tied[0]), from_counts(tuple(needed.tolist()))
        return known[0] if stock.holds(known[1]) else None

    def values(self, herd: Herd, supply: Herd) -> Floats:
        """The mean value after each choice and the roll that follows; inf if it is illegal."""
        scratch = self._own.scratch
        scratch.counts[:2] = herd.counts, supply.counts
        kernels.weigh(scratch.counts[1], self._exchanges, self._values, scratch)
        return scratch.values.copy()


def choices_of_core(table: ValueTable) -> Indices:
    """(core,): the best solo choice of every stored herd, ties broken as in `ValueTable`."""
    grid, exchanges, threads = table.grid, table.exchanges, thread_count(None)
    with progress.working("Finding the best exchanges"):
        bellman, least = Bellman(table.rules, table.restriction, threads), np.empty(table.core[-1])
        if not np.array_equal(bellman.core, table.core):  # The kernels check no index.
            raise BadInput("This solution does not store the herds of its rules. Solve them again.")
        bellman.step(bellman.whole, np.array(table.values), table.near, 0.0, least, table.won)
        after = [exchanges.of_piece(piece, size) for piece, size in enumerate(grid.sizes)]
        lines = [
            np.where(counts == ILLEGAL, -grid.herds, counts * stride)
            for counts, stride in zip(after, grid.strides, strict=True)
        ]
        given = exchanges.give.astype(np.int64)
        steps = kernels.ChoiceSteps(
            np.concatenate(lines), grid.strides @ given, after[RABBIT], given[RABBIT]
        )
        rows, best = np.flatnonzero(np.diff(table.core)), np.zeros(len(least), np.int32)
        tables = axes_of(grid), steps, bellman.core, bellman.rolled_from, bellman.rolling
        limits = table.tied_up_to(least)
        run_chunks(
            lambda part: kernels.first_ties(part, *tables, limits, np.empty_like(given[0]), best),
            np.array_split(rows, len(rows) // _ROWS_AT_ONCE + 1),
            threads,
        )
    return best


def _frozen(array: Any) -> Any:
    """A read-only view, so that a table loaded from a file needs no second compile."""
    view = np.asarray(array).view()
    view.flags.writeable = False
    return view


_kept: weakref.WeakKeyDictionary[ValueTable, Greedy] = weakref.WeakKeyDictionary()


def greedy_of(table: ValueTable) -> Greedy:
    """Kept for as long as its table is."""
    if table not in _kept:
        _kept[table] = Greedy(table)
    return _kept[table]
