"""Herds as rows: all that differ only in rabbits lie side by side, in order of rabbits."""

import functools
import math

import numpy as np
from numpy.typing import NDArray

from superfarmer_math.game.herd import Herd
from superfarmer_math.game.rules import Rules
from superfarmer_math.game.winning import joker_goals
from superfarmer_math.game.words import BADGER, RABBIT
from superfarmer_math.model import limits


class Grid:
    """A herd's row is `counts @ strides`, a number in mixed radix without the rabbits."""

    def __init__(self, rules: Rules) -> None:
        sizes = [count + 1 for count in rules.stock.counts[:BADGER]] + [1 + rules.badger]
        self.herds = math.prod(sizes)
        self.rows = math.prod(sizes[1:])
        limits.refuse_past(limits.MAX_HERDS, self.herds, "herds")
        limits.refuse_past(limits.MAX_ROWS, self.rows, "herds without rabbits")
        limits.refuse_past(limits.MAX_OF_A_KIND, max(rules.stock.counts), "animals of one kind")
        self.sizes = np.array(sizes, np.int64)
        self.strides = np.array([0, *np.cumprod([1, *sizes[1:-1]])], np.int64)
        self.radix = np.cumprod([1, *sizes[:-1]], dtype=np.int64)  # Numbers every herd.
        # In a table with a line for each count of each piece, where each piece begins.
        self.first = np.cumsum([0, *sizes], dtype=np.int64)
        self.winning_sets = winning_sets(rules)

    @functools.cached_property
    def wins_from(self) -> NDArray[np.int16]:
        """For each row, the fewest rabbits that win, by joker too; past the stock if none do."""
        fewest = np.full(self.sizes[:RABBIT:-1], self.sizes[RABBIT], np.int16)
        for needed in self.winning_sets:
            enough = fewest[tuple(slice(count, None) for count in needed.counts[:RABBIT:-1])]
            np.minimum(enough, needed.rabbit, out=enough)
        return fewest.ravel()


grid_of = functools.lru_cache(maxsize=4)(Grid)


def winning_sets(rules: Rules) -> list[Herd]:
    """The least herds that win and fit in the box: the goal, or the badger and the rest."""
    badger = Herd(badger=1)
    sets = [rules.goal, *(rest + badger for rest in joker_goals(rules).values())]
    return [needed for needed in sets if (rules.stock + badger).holds(needed)]
