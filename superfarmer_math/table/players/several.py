"""What the solved players choose where a turn has several exchanges: nets, by `solver.several`."""

from __future__ import annotations

import functools
import weakref
from collections.abc import Sequence

import numpy as np

from superfarmer_math.game.exchange import Exchange, Net
from superfarmer_math.game.herd import Herd, from_counts
from superfarmer_math.game.rules import Rules
from superfarmer_math.game.turn import after_exchange
from superfarmer_math.model.herds import as_array
from superfarmer_math.solver import several
from superfarmer_math.solver.values import ValueTable
from superfarmer_math.table.players.base import box_of
from superfarmer_math.table.state import Table

_MOST_REMEMBERED = 50_000


class Nets:
    """The searches of one solved table. Each takes milliseconds, so they are remembered."""

    def __init__(self, values: ValueTable) -> None:
        self._values, self._rules = weakref.proxy(values), values.rules
        self._search = functools.lru_cache(_MOST_REMEMBERED)(self._search_anew)
        self._needs = functools.lru_cache(_MOST_REMEMBERED)(self._needs_anew)

    def is_as_alone(self, table: Table) -> bool:
        """Whether the best that the mover could do with a stock to itself is open, and so best."""
        return (
            not _made(table)
            and several._more_is_better(self._values)
            and box_of(table).holds(self._needs(table.herd))
        )

    def best(self, table: Table) -> Exchange | None:
        """The mover's best net with the stock."""
        box = self._rules.box if self.is_as_alone(table) else box_of(table)
        return self._search(table.herd, box, _made(table)).exchanges[0]

    def best_trade(self, table: Table, trades: Sequence[Exchange]) -> int | None:
        """The place of the trade that leads to the best herd, if that beats the stock alone."""
        if not trades:
            return None
        values, made = self._values, _made(table)
        herds = as_array(*(table.herd - each.give + each.get for each in trades))
        boxes = np.minimum(herds + table.stock.counts, self._rules.box.counts)
        after = several.best(values, herds, boxes, values.bound, made + 1).values
        without = self._search(table.herd, box_of(table), made).values[0]
        return int(after.argmin()) if values.tied_up_to(after.min()) < without else None

    def hoarding(self, table: Table, animal: int, worth: float) -> Exchange | None:
        """A win, or else the net with the least value, less `worth` for each such animal held."""
        values, herd, box = self._values, as_array(table.herd), as_array(box_of(table))
        best = self._search(table.herd, box_of(table), _made(table))
        if values.grid.wins(best.leaves)[0]:
            return best.exchanges[0]
        nets = several.every_choice(values, herd, box, _made(table))
        leaves = nets.herds(np.arange(len(nets)))
        costs = values.of_rolls(leaves) - worth * leaves[:, animal]
        net: Exchange | None = nets[int(np.argmax(costs <= costs.min() + values.tie))]
        return net

    def _search_anew(self, herd: Herd, box: Herd, made: int) -> several.Best:
        return several.best(self._values, as_array(herd), as_array(box), self._values.bound, made)

    def _needs_anew(self, herd: Herd) -> Herd:
        alone = self._search(herd, self._rules.box, 0)
        return most_on_the_way(self._rules, herd, alone.exchanges[0])


def most_on_the_way(rules: Rules, herd: Herd, net: Exchange | None) -> Herd:
    """The most of each animal that a lone player holds in making it. Any box of so many will do."""
    most = herd.replace(badger=0).counts
    for step in net.steps if isinstance(net, Net) else [net]:
        herd = after_exchange(rules, herd, step, rules.box.counts).herd
        most = (*map(max, most[:-1], herd.counts), 0)
    return from_counts(most)


def _made(table: Table) -> int:
    return table._game.exchanges_made


_kept: weakref.WeakKeyDictionary[ValueTable, Nets] = weakref.WeakKeyDictionary()


def nets_of(values: ValueTable) -> Nets:
    """Kept for as long as its table is."""
    if values not in _kept:
        _kept[values] = Nets(values)
    return _kept[values]
