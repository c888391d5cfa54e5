"""The best choices of many solo herds at once, without weighing every choice of each.

The best choice is the first, in the order of the exchange table, whose W ties with the least.
W(herd) is the mean value after the roll, and 0 for a herd that wins before it.

- Outside the core some choice wins at once. The least W is 0, so the first such choice is best.
- Inside, answers are remembered. Once many are asked for, one Bellman step finds them all.
"""

import weakref

import numpy as np
from numpy.typing import NDArray

from superfarmer_math.game.checks import refuse_several_exchanges
from superfarmer_math.game.pieces import RABBIT
from superfarmer_math.model.herds import Herds, wins
from superfarmer_math.model.roll_table import roll_table
from superfarmer_math.model.steps import winning_bits
from superfarmer_math.solver.values import ValueTable
from superfarmer_math.support.arrays import Integers
from superfarmer_math.support.threads import cached_property

MOST_WEIGHED_SINGLY = 1500
"""Weighing this many herds takes about as long as a step over the whole classic core."""

_UNKNOWN = -1
_BITS_AT_ONCE = 1 << 20


class BestActions:
    """`ValueTable.best_choices` for a player alone, and quick for millions of herds."""

    def __init__(self, table: ValueTable) -> None:
        refuse_several_exchanges(table.rules, "A call that numbers the actions")
        self._table: ValueTable = weakref.proxy(table)
        self._weighed = 0
        self._of_core = np.full(len(table.values), _UNKNOWN, np.int32)

    def __call__(self, herds: Herds) -> Integers:
        """(n,) from (n, 8). A herd that has won, or that no play is sure to win from, gets 0."""
        table, best = self._table, np.zeros(len(herds), np.int64)
        if not table.grid.winning_sets:
            return best
        unwon = np.flatnonzero(~wins(table.rules, herds, has_joker=False))
        inside = table.in_core(herds := herds[unwon])
        best[unwon[inside]] = self._in_core(herds[inside])
        best[unwon[~inside]] = self._first_wins(herds[~inside])
        return best

    def _in_core(self, herds: Herds) -> NDArray[np.int32]:
        table = self._table
        cells = table.core[herds @ table.grid.strides] + herds[:, RABBIT]
        asked = np.flatnonzero(self._of_core[cells] == _UNKNOWN)
        new, first = np.unique(cells[asked], return_index=True)
        self._weighed += len(new)
        if len(new) and self._weighed > MOST_WEIGHED_SINGLY:
            from superfarmer_math.solver.bellman.greedy import choices_of_core  # It loads numba.

            self._of_core = choices_of_core(table)
        else:
            self._of_core[new] = table.best_choices(herds[asked[first]])
        return np.asarray(self._of_core[cells])

    def _first_wins(self, herds: Herds) -> Integers:
        table, first = self._table, np.empty(len(herds), np.int64)
        if self._a_roll_may_tie_with_a_win():
            return table.best_choices(herds)
        sets, choices = len(table.grid.winning_sets), len(table.exchanges.choices)
        step = max(_BITS_AT_ONCE // (sets * choices), 1)
        for start in range(0, len(herds), step):
            lines = (herds[start : start + step] + table.grid.first[:-1]).T
            bits = np.bitwise_and.reduce(self._winning_bits.take(lines, axis=0), axis=0)
            winning = np.unpackbits(bits.view(np.uint8), axis=1, count=sets * choices).view(bool)
            first[start : start + step] = winning.reshape(-1, sets, choices).any(axis=1).argmax(1)
        return first

    def _a_roll_may_tie_with_a_win(self) -> bool:
        """False if every roll has a chance to fail that is larger than a tie.

        A herd that must roll lacks an animal, or two if it holds the joker. Dice that each have
        more kinds of face than that can both miss them.
        """
        rules = self._table.rules
        faces = min(len(rules.blue_die), len(rules.orange_die))
        return (
            faces <= 1 + rules.badger or self._table.tolerance >= 1 / roll_table(rules).denominator
        )

    @cached_property
    def _winning_bits(self) -> NDArray[np.uint64]:
        return winning_bits(self._table.grid, self._table.exchanges)


_kept: weakref.WeakKeyDictionary[ValueTable, BestActions] = weakref.WeakKeyDictionary()


def best_actions_of(table: ValueTable) -> BestActions:
    """Kept for as long as its table is."""
    if table not in _kept:
        _kept[table] = BestActions(table)
    return _kept[table]
