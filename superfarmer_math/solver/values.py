"""A solved table, and what it says of any herd. Only numpy is needed to ask.

    V(herd) = the cost of a turn + the least W(herd after a choice)
    W(herd) = the mean over the rolls of V(herd after the roll), with the best use of the joker

The table stores V for the *core*: each row of the grid up to its last herd that cannot win at once.
W is computed when asked for.
A *choice* is no exchange or an exchange, numbered as in `ExchangeTable`.
"""

from __future__ import annotations

import weakref
from collections.abc import Callable
from dataclasses import dataclass
from typing import TypeVar

import numpy as np
from numpy.typing import NDArray

from superfarmer_math.game import turn
from superfarmer_math.game.checks import refuse_several_exchanges
from superfarmer_math.game.herd import NOTHING, Herd
from superfarmer_math.game.pieces import BADGER, RABBIT
from superfarmer_math.game.roll import Dice, rolled
from superfarmer_math.game.rules import Rules
from superfarmer_math.model.exchange_table import (
    ExchangeTable,
    Options,
    Restriction,
)
from superfarmer_math.model.grid import Grid, grid_of, landings
from superfarmer_math.model.herds import Herds, wins
from superfarmer_math.model.roll_table import RolledHerds, guard_of, roll_table
from superfarmer_math.solver.objective import TURNS, Objective, loss_of
from superfarmer_math.support.arrays import Floats, Integers, Mask
from superfarmer_math.support.threads import cached_property

Made = TypeVar("Made")

_ROLLS_AT_ONCE = 512


@dataclass(frozen=True, eq=False)
class ValueTable:
    """A value to be made small, for every herd at the start of a turn.

    Row r of the core has `values[core[r]:core[r + 1]]`, in order of rabbits. Any other herd has won
    and is worth `won`, or wins with its next choice and is worth `wins_next`. A choice ties with
    the best if it is within `tolerance` plus `relative_tolerance` times its size.

    A table is `steady` if a Bellman step leaves it as it is. One for so many turns is not, and
    among ties it puts a choice that wins at once ahead of those that only win in time. If
    `tie_breaker` gives a table, that one decides the other ties. It is called only for a tie.
    """

    rules: Rules
    restriction: Restriction
    core: NDArray[np.int32]
    values: Floats
    wins_next: float
    tolerance: float = 0.0
    relative_tolerance: float = 0.0
    won: float = 0.0
    objective: Objective = TURNS
    steady: bool = True
    tie_breaker: Callable[[], ValueTable | None] | None = None

    @cached_property
    def grid(self) -> Grid:
        return grid_of(self.rules)

    @cached_property
    def exchanges(self) -> ExchangeTable:
        return self.grid.exchanges(self.restriction)

    def of_herd(self, herd: Herd) -> float:
        """V of one herd."""
        if herd.holds(self.rules.goal):
            return self.won
        row = int(self.grid.strides @ herd.counts)
        cell = int(self.core[row]) + herd.rabbit
        return float(self.values[cell]) if cell < self.core[row + 1] else self.wins_next

    def of_herds(self, herds: Herds) -> Floats:
        """(...,): V of each of (..., 8) herds."""
        values = self._unless_won(herds @ self.grid.strides, herds[..., RABBIT])
        return np.where(wins(self.rules, herds, has_joker=False), self.won, values)

    def in_core(self, herds: Herds) -> NDArray[np.bool_]:
        """(...,): which of (..., 8) herds have a stored value."""
        rows = herds @ self.grid.strides
        return np.asarray(herds[..., RABBIT] < self.core[rows + 1] - self.core[rows])

    def of_cases(self, herds: Herds) -> Floats:
        """(n, cases): each case's roll cost and V after it, were the joker open to every herd."""
        rows, rabbits, won = landings(self.rules, herds)
        values = np.where(won, self.won, self._unless_won(rows, rabbits))
        if (roll_costs := self.objective.roll_costs) is None:
            return values
        lines = self.grid.first[:BADGER] + herds[:, :BADGER]
        return roll_costs.added(
            roll_costs.losses[guard_of(herds)[:, None], lines].sum(axis=1), values
        )

    def of_rolls(self, herds: Herds) -> Floats:
        """(n,): W of each herd, or `won` if it wins before the roll."""
        rolls, means = roll_table(self.rules), np.full(len(herds), self.won)
        rolling = np.flatnonzero(~self.grid.wins(herds))
        for first in range(0, len(rolling), _ROLLS_AT_ONCE):
            part = herds[places := rolling[first : first + _ROLLS_AT_ONCE]]
            values = rolls.least_by_outcome(self.of_cases(part), part)
            # In C order each herd is summed the same way, whatever herds come with it.
            weighted = np.multiply(values, rolls.weights, order="C")
            means[places] = weighted.sum(axis=1) / rolls.denominator
        return means

    def tied_up_to(self, best: Floats) -> Floats:
        """The largest value that counts as no worse than `best`."""
        return np.asarray(best * (1 + np.copysign(self.relative_tolerance, best)) + self.tolerance)

    def preferred(self, owner: Integers, leaves: Herds, tied: Mask) -> Mask:
        """(m,): those of the `tied` choices that are left once the ties are broken.

        owner, leaves : (m,) and (m, 8) whose choice each is, and the herd that it leaves
        """
        if self.steady:
            return tied
        wins = self.grid.wins(leaves)
        has_win = np.bincount(owner, wins)[owner] > 0
        tied = tied & (wins | ~has_win)
        rows = np.flatnonzero(tied & ~has_win & (np.bincount(owner, tied)[owner] > 1))
        if len(rows) and (second := self.second()):
            values, least = second._of_distinct_rolls(leaves[rows]), np.full(len(owner), np.inf)
            np.minimum.at(least, owner[rows], values)
            tied[rows] = values <= second.tied_up_to(least)[owner[rows]]
        return tied

    def second(self) -> ValueTable | None:
        """The table that breaks this one's ties, if there is one."""
        return self.tie_breaker() if self.tie_breaker else None

    def weighed(self, herds: Herds, others: Herd = NOTHING) -> tuple[Options, Floats]:
        """Each herd's choices up to the first that wins, and W after each."""
        refuse_several_exchanges(self.rules, "A call that numbers the actions")
        owner, choice, leaves = self.exchanges.options(herds, others)
        winning = np.where(self.grid.wins(leaves), choice, len(self.exchanges.choices))
        kept = choice <= np.minimum.reduceat(winning, np.flatnonzero(choice == 0))[owner]
        options = Options(owner[kept], choice[kept], leaves[kept])
        return options, self._of_distinct_rolls(options.leaves)

    def of_choices(self, herds: Herds) -> Floats:
        """(n, choices): W of the herd that each choice leaves, or inf if it is illegal."""
        refuse_several_exchanges(self.rules, "A call that numbers the actions")
        values, start = np.full((len(herds), len(self.exchanges.choices)), np.inf), 0
        for part in self.exchanges.batches(herds):
            owner, choice, leaves = self.exchanges.options(part)
            values[start + owner, choice] = self._of_distinct_rolls(leaves)
            start += len(part)
        return values

    def best_choices(self, herds: Herds, others: Herd = NOTHING) -> Integers:
        """(n,): for each herd, the first of its choices that ties with the best."""
        best = [np.zeros(0, np.int64)]
        for part in self.exchanges.batches(herds):
            (owner, choice, leaves), values = self.weighed(part, others)
            starts = np.flatnonzero(choice == 0)
            tied = values <= self.tied_up_to(np.minimum.reduceat(values, starts))[owner]
            tied = self.preferred(owner, leaves, tied)
            best.append(np.minimum.reduceat(np.where(tied, choice, choice.max()), starts))
        return np.concatenate(best)

    def of_jokers(self, herd: Herd, dice: Dice, box: Herd) -> dict[str | None, float]:
        """The value that each use of the joker leaves, with its roll cost."""
        values = turn.joker_costs(
            self.rules,
            herd,
            dice,
            box.counts,
            lambda to: self.won if to.won else self.of_herd(to.herd),
        )
        if (roll_costs := self.objective.roll_costs) is None:
            return values
        losses = [
            loss_of(self.rules, rolled(self.rules, herd, dice, j, box.counts)) for j in values
        ]
        charged = roll_costs.added(np.array(losses), np.array(list(values.values())))
        return dict(zip(values, charged.tolist(), strict=True))

    def best_joker_and_value(self, herd: Herd, dice: Dice, box: Herd) -> tuple[str | None, float]:
        """The first use of the joker that ties with the best, and the best's value."""
        values = self.of_jokers(herd, dice, box)
        limit = self.tied_up_to(np.array(least := min(values.values())))
        tied = [joker for joker, value in values.items() if value <= limit]
        if len(tied) > 1 and (second := self.second()):
            values = second.of_jokers(herd, dice, box)
            limit = second.tied_up_to(np.array(min(values[joker] for joker in tied)))
            tied = [joker for joker in tied if values[joker] <= limit]
        return tied[0], least

    def best_joker(self, herd: Herd, dice: Dice, box: Herd) -> str | None:
        return self.best_joker_and_value(herd, dice, box)[0]

    def best_cases(self, herds: Herds, supply: Herds, outcomes: Integers) -> Integers:
        """`best_joker` for n herds, stocks and outcomes, as (n,) cases of the roll table."""

        def value(after: RolledHerds) -> Floats:
            return np.where(after.won, self.won, self.of_herds(after.herds))

        return roll_table(self.rules).best_cases(herds, supply, outcomes, value, self.tied_up_to)

    def _of_distinct_rolls(self, herds: Herds) -> Floats:
        # Herds of one worth can mostly be exchanged for the same herds, so weigh each only once.
        _, first, which = np.unique(herds @ self.grid.radix, True, True)
        return self.of_rolls(herds[first])[which]

    def _unless_won(self, rows: NDArray[np.int64], rabbits: NDArray[np.integer]) -> Floats:
        """V of the herds with these rows and rabbits, on the assumption that they have not won."""
        if not len(self.values):
            return np.full(rows.shape, self.wins_next)
        cells = self.core.take(rows) + rabbits
        inside = cells < self.core[1:].take(rows)
        return np.where(inside, self.values.take(cells * inside), self.wins_next)


def per_table(make: Callable[[ValueTable], Made]) -> Callable[[ValueTable], Made]:
    """Keeps what is made of a table for as long as the table lives. It must not hold the table."""
    kept: weakref.WeakKeyDictionary[ValueTable, Made] = weakref.WeakKeyDictionary()

    def of(table: ValueTable) -> Made:
        if table not in kept:
            kept[table] = make(table)
        return kept[table]

    return of


def without_a_win(rules: Rules, restriction: Restriction) -> ValueTable:
    """The table of a game whose stock cannot hold a winning set."""
    core = np.zeros(grid_of(rules).rows + 1, np.int32)
    return ValueTable(rules, restriction, core, np.zeros(0), np.inf)
