"""Backward induction over a fixed number of turns, for deadlines and races.

    F(0) = costs[0]
    F(k) = costs[k] + min over the choices of the mean of F(k - 1) after the roll

for a herd that has not won, with k turns left; a won herd has 0. F is the least chance of failing.
All its terms are non-negative, so it keeps its relative accuracy.

The chance of winning is what is at stake, the sum of the costs to come, less that. Where it is too
small to survive the subtraction, a second induction finds it directly: a win earns the stake, and
nothing is paid. Its values are negated, so that the same steps, which minimise, serve for both.
"""

from __future__ import annotations

import itertools
import math
import sys
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from superfarmer_math.game.exchange import Exchange
from superfarmer_math.game.herd import NOTHING, Herd
from superfarmer_math.game.roll import Dice
from superfarmer_math.game.rules import Rules
from superfarmer_math.model import limits
from superfarmer_math.model.answers import as_objects
from superfarmer_math.model.exchange_table import Restriction
from superfarmer_math.model.grid import grid_of
from superfarmer_math.model.herds import Herds, as_array, box_beside
from superfarmer_math.solver import advice, several
from superfarmer_math.solver.best_actions import BestActions
from superfarmer_math.solver.proof.bounds import ROUNDING
from superfarmer_math.solver.values import ValueTable
from superfarmer_math.support import progress
from superfarmer_math.support.arrays import Floats
from superfarmer_math.support.threads import ProcessLock

if TYPE_CHECKING:
    from superfarmer_math.solver.bellman.update import Bellman

MAX_TURNS = 10_000
_KEEP_ALL_UP_TO = 100_000_000
_MAX_KEPT = 500_000_000
_PRECISION = 1e-9
"""A chance of winning is found by subtraction only if that is proved to this relative error."""


class BackwardInduction:
    """The chances and the best choices with `left` turns left, the present one counted."""

    def __init__(self, rules: Rules, costs: Sequence[float], threads: int) -> None:
        self.rules, self.turns = rules, len(costs) - 1
        self._stakes = list(itertools.accumulate(costs))
        self._failing = Induction(rules, costs, [0.0] * len(costs), threads)
        self._winning = Induction(rules, [0.0] * len(costs), self._stakes, threads)
        self._failing.table(self.turns)

    def chance_of_failing(self, herd: Herd, left: int) -> float:
        """F(left) of this herd."""
        return self._failing.value(herd, left)

    def chance(self, herd: Herd, left: int) -> tuple[float, float]:
        """The chance of winning, where the stake is 1, and a proved limit on its error."""
        failing = self.chance_of_failing(herd, left)
        if not self._is_tiny(failing, left):
            return 1 - failing, failing * relative_error(left + 1) + math.ulp(1)
        chance = abs(self._winning.value(herd, left))
        return chance, chance * relative_error(left + 1) + sys.float_info.min  # For underflow.

    def best_exchange(self, herd: Herd, left: int, others: Herd = NOTHING) -> Exchange | None:
        return self.best_exchanges(as_array(herd), left, others)[0]

    def best_exchanges(
        self, herds: Herds, left: int, others: Herd = NOTHING
    ) -> list[Exchange | None]:
        """The best choice of each of (n, 8) herds, by whichever table is precise for it."""
        if self.rules.exchanges_per_turn != 1:
            return self._best_nets(herds, left, box_beside(self.rules, others))
        tiny = self._is_tiny(self._failing.least_rolling(herds, left, others), left - 1)
        best = np.empty(len(herds), object)
        for induction, which in (self._failing, ~tiny), (self._winning, tiny):
            if which.any():
                best[which] = induction.best_exchanges(herds[which], left, others)
        return list(best)

    def _best_nets(self, herds: Herds, left: int, box: Herds) -> list[Exchange | None]:
        found = self._failing.best_nets(herds, left, box)
        best = as_objects(found.exchanges)
        if (tiny := self._is_tiny(found.values, left - 1)).any():
            best[tiny] = as_objects(self._winning.best_nets(herds[tiny], left, box).exchanges)
        return list(best)

    def best_joker(self, herd: Herd, dice: Dice, left: int) -> str | None:
        table, box = self._failing.table(left - 1), self.rules.box
        if self._is_tiny(min(table.of_jokers(herd, dice, box).values()), left - 1):
            table = self._winning.table(left - 1)
        return table.best_joker(herd, dice, box)

    def ranked(self, herd: Herd, left: int, others: Herd) -> advice.Ranking:
        """The choices, best first, with their chances of winning as values."""
        first = advice.ranked(self._failing.table(left - 1), herd, others)
        tiny = self._is_tiny(first.values.min(initial=math.inf) + first.excess, left - 1)
        first = first._replace(values=self._stakes[left - 1] - first.values)
        if not np.any(tiny):
            return first
        second = advice.ranked(self._winning.table(left - 1), herd, others)
        second = second._replace(values=abs(second.values))
        taken = np.isin(second.numbers, first.numbers[tiny])
        columns = zip(first[1:], second[1:], strict=True)
        joined: list[Any] = [np.concatenate([one[~tiny], two[taken]]) for one, two in columns]
        return advice.Ranking(first.exchanges, *joined)

    def _is_tiny(self, failing: Floats | float, left: int) -> NDArray[np.bool_]:
        """Whether too little is left of the stake to know the chance of winning by subtraction."""
        return np.asarray(
            failing > self._stakes[left] * (1 - relative_error(left + 1) / _PRECISION)
        )


def relative_error(steps: int) -> float:
    """A proved limit on the rounding in a value after so many steps, underflow aside."""
    return steps * ROUNDING


class Induction:
    """The least expected cost less prize, with each number of turns left, computed when asked for.

    A win that leaves k turns earns `prizes[k]`. Past 100 million values in all, only every
    so-many-th table is kept, and a question about another computes its stretch again.
    """

    def __init__(
        self, rules: Rules, costs: Sequence[float], prizes: Sequence[float], threads: int
    ) -> None:
        self._rules, self._costs, self._prizes, self._threads = rules, costs, prizes, threads
        self._bellman: Bellman | None = None
        self._kept: dict[int, ValueTable] = {}
        self._stretch: dict[int, ValueTable] = {}
        self._actions: dict[int, BestActions] = {}
        self._from_start: dict[int, float] = {}
        self._stride = 1
        self._lock = ProcessLock()  # A question may take steps, which share scratch arrays.

    def __getstate__(self) -> dict[str, Any]:
        return vars(self) | {"_actions": {}}

    def value(self, herd: Herd, left: int) -> float:
        if herd == self._rules.start and left in self._from_start:
            return self._from_start[left]
        return self.table(left).of_herd(herd)

    def least_rolling(self, herds: Herds, left: int, others: Herd) -> Floats:
        """(n,): the least W of each herd's choices, in a turn that has `left` turns left."""
        if not others:  # The step has found it already.
            return self.table(left).of_herds(herds) - self._costs[left]
        later = self.table(left - 1)
        weighed = (later.weighed(part, others) for part in later.exchanges.batches(herds))
        least = [np.minimum.reduceat(w, np.flatnonzero(o.choice == 0)) for o, w in weighed]
        return np.concatenate(least)

    def best_exchanges(self, herds: Herds, left: int, others: Herd) -> list[Exchange | None]:
        """The best single exchanges. For many solo herds, one compiled step finds them all."""
        later = self.table(left - 1)
        if others:
            return later.best_exchanges(herds, others)
        if (actions := self._actions.get(left - 1)) is None:
            # Each holds its table, and so must go when that does.
            at_hand = self._kept.keys() | self._stretch.keys()
            self._actions = {n: each for n, each in self._actions.copy().items() if n in at_hand}
            actions = self._actions[left - 1] = BestActions(later)
        return [later.exchanges.choices[number] for number in actions(herds).tolist()]

    def best_nets(self, herds: Herds, left: int, box: Herds) -> several.Best:
        """The best of several exchanges, in a turn that has `left` turns left."""
        bound = several.Bound(self.table(left), lambda rolling: self._costs[left] + rolling)
        return several.best(self.table(left - 1), herds, box, bound)

    def table(self, left: int) -> ValueTable:
        """The values with `left` turns left, stepped from the nearest table that is at hand."""
        if table := self._kept.get(left) or self._stretch.get(left):
            return table
        with self._lock.here(), progress.working(f"Planning for {left:,} turns"):
            if not self._kept:
                self._begin()
            first = max(number for number in [*self._kept, *self._stretch] if number <= left)
            table, last = self._kept.get(first) or self._stretch[first], len(self._costs) - 1
            # Free the old stretch before a new one takes its memory.
            begins = left - left % self._stride
            self._stretch = {n: kept for n, kept in self._stretch.items() if begins <= n <= left}
            for number in range(first + 1, left + 1):
                progress.report(f"turn {number:,} of {left:,}")
                table = self._earlier(table, number)
                if number % self._stride == 0 or number >= last - 1:
                    self._kept[number] = table
                elif number > begins and left < last:
                    self._stretch[number] = table
            if len(self._kept) > last:
                self._bellman = None
            return table

    def _begin(self) -> None:
        """Makes the table for no turns left, and settles which later ones to keep."""
        grid, count = grid_of(self._rules), len(self._costs)
        core = np.zeros(grid.rows + 1, np.int32)
        if grid.winning_sets:
            from superfarmer_math.solver.bellman.update import Bellman

            self._bellman = Bellman(self._rules, Restriction(), self._threads)
            core = self._bellman.core
        size = int(core[-1])
        self._stride = 1 if size * count <= _KEEP_ALL_UP_TO else math.isqrt(count)
        kept = size * (count // self._stride + self._stride)
        limits.refuse_past(_MAX_KEPT, kept, "values to keep", "Use fewer turns or a smaller stock.")
        self._kept[0] = self._table(core, np.full(size, self._costs[0]), self._costs[0], 0)

    def _earlier(self, later: ValueTable, left: int) -> ValueTable:
        """The table for `left` turns, by one Bellman step from that for one fewer."""
        cost = self._costs[left]
        if self._bellman is None:  # The goal is not in the box, so no herd is near it.
            return self._table(later.core, later.values, cost + later.near, left)
        values = self._bellman.stepped(later.values, later.near, cost, later.won)
        return self._table(later.core, values, cost + later.won, left)

    def _table(self, core: NDArray[np.int32], values: Floats, near: float, left: int) -> ValueTable:
        tie, won = 2 * relative_error(left + 1), 0.0 - self._prizes[left]
        table = ValueTable(
            self._rules, Restriction(), core, values, near, 0.0, tie, True, won, steady=False
        )
        self._from_start[left] = table.of_herd(self._rules.start)
        return table


def bounds(chance: float, error: float, missing: float = 0.0) -> tuple[float, float]:
    """The ends of a chance with this error, which may also fall short by `missing`."""
    return max(chance - error, 0.0), min((chance + missing) * (1 + math.ulp(2)) + error, 1.0)
