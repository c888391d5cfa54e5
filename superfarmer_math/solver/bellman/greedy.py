"""A solution's quick answers at a shared stock: the arrays and caches that its kernels need."""

import functools
import threading
import weakref
from typing import Any

import numpy as np

from superfarmer_math.game.herd import Herd, from_counts
from superfarmer_math.game.words import BADGER, RABBIT
from superfarmer_math.model.lookups import Columns, Numbers, lookups_of
from superfarmer_math.model.steps import roll_steps
from superfarmer_math.solver.bellman import greedy_kernels as kernels
from superfarmer_math.solver.values import ValueTable
from superfarmer_math.support.arrays import Floats
from superfarmer_math.support.threads import run_one

_MOST_REMEMBERED = 100_000


class _Caches(threading.local):
    """Each thread has its own, of 24 MB at the most."""

    def __init__(self) -> None:
        self.means = np.zeros((kernels.MEAN_SLOTS, 2))
        self.shortlists = np.zeros((kernels.SHORTLIST_SLOTS, 2 * kernels.SHORTLIST + 2))


class Greedy:
    """Choices are numbered as in `Lookups`."""

    def __init__(self, table: ValueTable) -> None:
        rules, grid, steps = table.rules, table.grid, roll_steps(table.rules)
        lookups = lookups_of(rules)
        self.choices, self._tie, self._caches = lookups.choices, table.tie, _Caches()
        self._box, self._asked = rules.stock, lookups.asked
        self._usual: dict[Herd, tuple[int, Herd]] = {}
        # Without a dog a player may lose animals and so earn the badger: then less can be more.
        self._more_is_better = not (rules.badger and rules.short_exchanges)
        give = lookups.give.copy()
        barred = [not (each is None or table.restriction.allows(each)) for each in self.choices]
        give[RABBIT, barred] = grid.sizes[RABBIT]  # More than anyone can pay.
        self._exchanges = kernels.Exchanges(give, lookups.line, lookups.arrivals, grid.radix)
        self._values = kernels.Values(
            _frozen(table.core),
            _frozen(table.values),
            float(table.near),
            grid.wins_from,
            grid.sizes,
            grid.first,
            int(grid.strides[BADGER]) if rules.badger else 0,
            steps.weights,
            float(steps.denominator),
            steps.first_case,
            steps.row_step,
            steps.rabbits,
            steps.loses_from,
        )
        nobody = np.zeros((BADGER + 1, 0), np.int16)
        run_one(functools.partial(self.best_choices, nobody, nobody))  # Ctrl-C can leave a compile.

    def best_choices(self, herds: Columns, stocks: Columns) -> Numbers:
        """Each herd's best choice with its stock, ties broken as `Solution.best_exchange` does."""
        out, caches = np.empty(herds.shape[1], np.intp), self._caches
        tables = self._exchanges, self._values, caches.means, caches.shortlists
        herds, stocks = np.ascontiguousarray(herds), np.ascontiguousarray(stocks)
        kernels.best_choices(herds, stocks, self._tie, self._more_is_better, *tables, out)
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
            tied = np.flatnonzero(values <= values.min() + self._tie)
            needed = np.minimum(self._asked[:, tied].max(axis=1), alone.counts)
            known = self._usual[herd] = int(tied[0]), from_counts(tuple(needed.tolist()))
        return known[0] if stock.holds(known[1]) else None

    def values(self, herd: Herd, supply: Herd) -> Floats:
        """The mean value after each choice and the roll that follows; inf if it is illegal."""
        out = np.empty(len(self.choices))
        counts = np.array([herd.counts, supply.counts], np.int64)
        tables = self._exchanges, self._values, self._caches.means
        kernels.weigh(counts[0], counts[1], *tables, out)
        return out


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
