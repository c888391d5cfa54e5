"""Numbers every herd of a game, so that a table of values is one array.

Herds that differ only in rabbits form a *row*, and lie side by side in order of rabbits. Both
halves of a turn move a whole row to one other row, which is what makes the kernels quick.
"""

import functools
import math

import numpy as np
from numpy.typing import NDArray

from superfarmer_math.game import turn
from superfarmer_math.game.exchange import all_exchanges
from superfarmer_math.game.herd import Herd
from superfarmer_math.game.pieces import BADGER, RABBIT
from superfarmer_math.game.rules import Rules
from superfarmer_math.model import limits
from superfarmer_math.model.exchange_table import ExchangeTable, Restriction, exchange_table
from superfarmer_math.model.herds import Herds
from superfarmer_math.support.arrays import Mask
from superfarmer_math.support.threads import cached_property


class Grid:
    """The herds of one game, as numbers in mixed radix.

    sizes        : (8,) how many counts each piece can have
    radix        : (8,) a herd's *code* is `counts @ radix`
    strides      : (8,) its row is `counts @ strides`
    first        : (9,) in a table with a *line* for each count of each piece, where each begins
    winning_sets : the least herds that win before a roll, and fit in the box
    """

    def __init__(self, rules: Rules) -> None:
        self._rules, box = rules, rules.box.replace(badger=int(rules.badger))
        sizes = [count + 1 for count in box.counts]
        self.herds = math.prod(sizes)
        self.rows = math.prod(sizes[1:])
        limits.refuse_past(limits.MAX_HERDS, self.herds, "herds")
        limits.refuse_past(limits.MAX_ROWS, self.rows, "herds without rabbits")
        limits.refuse_past(limits.MAX_OF_A_KIND, max(rules.box.counts), "animals of one kind")
        self.sizes = np.array(sizes, np.int64)
        self.radix = np.cumprod([1, *sizes[:-1]], dtype=np.int64)
        self.strides = self.radix // sizes[RABBIT] * (np.arange(BADGER + 1) != RABBIT)
        self.first = np.cumsum([0, *sizes], dtype=np.int64)
        sets = turn.winning_sets(rules, has_joker=True).items()
        needed = (animals + Herd(badger=int(fills is not None)) for fills, animals in sets)
        self.winning_sets = list(filter(box.holds, needed))

    @cached_property
    def wins_from(self) -> NDArray[np.int16]:
        """(rows,): the fewest rabbits that win before a roll; past the stock if none do."""
        fewest = np.full(self.sizes[:RABBIT:-1], self.sizes[RABBIT], np.int16)
        for needed in self.winning_sets:
            enough = fewest[tuple(slice(count, None) for count in needed.counts[:RABBIT:-1])]
            np.minimum(enough, needed.rabbit, out=enough)
        return fewest.ravel()

    def wins(self, herds: Herds) -> Mask:
        """`herds.wins` before a roll, by look-up."""
        return np.asarray(herds[..., RABBIT] >= self.wins_from[herds @ self.strides])

    def herds_of(self, codes: Herds) -> Herds:
        """(n, 8): the herds that have these codes."""
        return np.asarray(codes[:, None] // self.radix % self.sizes)

    def exchanges(self, restriction: Restriction) -> ExchangeTable:
        """The exchange table, unless trying it on every row would be past a limit."""
        allowed = sum(map(restriction.allows, all_exchanges(self._rules)))
        limits.refuse_exchanges(1 + allowed, self.rows, int(self.first[-1]))
        return exchange_table(self._rules, restriction)


grid_of = functools.lru_cache(maxsize=4)(Grid)
