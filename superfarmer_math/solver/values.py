"""A solved table, and what it says of any herd. Only numpy is needed to ask."""

import functools
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from superfarmer_math.chain.roll_table import Herds, guard_of
from superfarmer_math.game.exchange import Exchange
from superfarmer_math.game.herd import NOTHING, Herd
from superfarmer_math.game.roll import Dice, joker_choices, rolled
from superfarmer_math.game.rules import Rules
from superfarmer_math.game.winning import joker_fills
from superfarmer_math.game.words import BADGER, RABBIT
from superfarmer_math.solver.exchange_table import ExchangeTable, Restriction, exchange_table
from superfarmer_math.solver.grid import Grid, grid_of
from superfarmer_math.solver.steps import EARNS_BADGER, roll_steps

Floats = NDArray[np.float64]

_ROLLS_AT_ONCE = 2048


@dataclass(frozen=True, eq=False)
class ValueTable:
    """A value to be made small, for every herd at the start of a turn.

    Row r of the core has `values[core[r]:core[r + 1]]`, in order of rabbits. Any other herd has
    won and is worth 0, or wins with its next choice and is worth `near`. A choice ties with the
    best if it is within `tie` plus `relative_tie` times the best.
    """

    rules: Rules
    restriction: Restriction
    core: NDArray[np.int32]
    values: Floats
    near: float
    tie: float = 0.0
    relative_tie: float = 0.0

    @functools.cached_property
    def grid(self) -> Grid:
        return grid_of(self.rules)

    @functools.cached_property
    def exchanges(self) -> ExchangeTable:
        return exchange_table(self.rules, self.restriction)

    def of_herd(self, herd: Herd) -> float:
        if herd.holds(self.rules.goal):
            return 0.0
        row = int(self.grid.strides @ herd.counts)
        cell = int(self.core[row]) + herd.rabbit
        return float(self.values[cell]) if cell < self.core[row + 1] else self.near

    def of_herds(self, herds: Herds) -> Floats:
        """The value of each herd at the start of a turn."""
        values = self._unless_won(herds @ self.grid.strides, herds[..., RABBIT])
        return np.where((herds >= self.rules.goal.counts).all(axis=-1), 0.0, values)

    def is_won(self, herds: Herds) -> NDArray[np.bool_]:
        """Whether each herd holds the goal, or a joker that completes it."""
        return np.asarray(herds[..., RABBIT] >= self.grid.wins_from[herds @ self.grid.strides])

    def in_core(self, herds: Herds) -> NDArray[np.bool_]:
        rows = herds @ self.grid.strides
        return np.asarray(herds[..., RABBIT] < self.core[rows + 1] - self.core[rows])

    def of_cases(self, herds: Herds) -> Floats:
        """By herd and case of the roll table: the value that it leaves, were the joker open."""
        steps, grid, guard = roll_steps(self.rules), self.grid, guard_of(herds)
        lines = grid.first[1:BADGER] + herds[:, 1:BADGER]
        landed = steps.row_step[guard[:, None], lines].sum(axis=1)
        rabbits = steps.rabbits[guard, :, herds[:, RABBIT]]
        rows = winning_rows = landed & (EARNS_BADGER - 1)
        if self.rules.badger:
            winning_rows = rows.copy()
            winning_rows[:, steps.first_case[:-1]] += herds[:, BADGER:] * grid.strides[BADGER]
            loses = (landed >= EARNS_BADGER) | (herds[:, :1] >= steps.loses_from[guard])
            rows = rows + loses * grid.strides[BADGER]
        won = rabbits >= grid.wins_from[winning_rows]
        return np.where(won, 0.0, self._unless_won(rows, rabbits))

    def of_rolls(self, herds: Herds) -> Floats:
        """The mean value after each herd's roll, with the best joker; 0 if it has won before."""
        steps, means = roll_steps(self.rules), np.empty(len(herds))
        for first in range(0, len(herds), _ROLLS_AT_ONCE):
            part = herds[first : first + _ROLLS_AT_ONCE]
            values = self.of_cases(part)
            if self.rules.badger:
                best = np.minimum.reduceat(values, steps.first_case[:-1], axis=1)
                values = np.where(part[:, BADGER:] > 0, best, values[:, steps.first_case[:-1]])
            # In C order each herd is summed the same way, whatever herds come with it.
            weighted = np.multiply(values, steps.weights, order="C")
            means[first : first + _ROLLS_AT_ONCE] = weighted.sum(axis=1) / steps.denominator
        return np.where(self.is_won(herds), 0.0, means)

    def tied_up_to(self, best: Floats) -> Floats:
        """The largest value that counts as no worse than `best`."""
        return best * (1 + self.relative_tie) + self.tie

    def best_exchanges(self, herds: Herds, others: Herd = NOTHING) -> list[Exchange | None]:
        """For each herd, the first of its choices that ties with the best."""
        best: list[Exchange | None] = []
        for part in self.exchanges.batches(herds):
            owner, choice, leaves = self.exchanges.options(part, others)
            values, starts = self.of_rolls(leaves), np.flatnonzero(choice == 0)
            tied = values <= self.tied_up_to(np.minimum.reduceat(values, starts))[owner]
            first = np.minimum.reduceat(np.where(tied, choice, choice.max()), starts)
            best += [self.exchanges.choices[number] for number in first.tolist()]
        return best

    def of_jokers(self, herd: Herd, dice: Dice, box: Herd) -> dict[str | None, float]:
        """The value that each use of the joker leaves."""
        values = {}
        for joker in joker_choices(dice) if herd.badger else (None,):
            after = rolled(self.rules, herd, dice, joker, box.counts).herd
            wins = herd.badger and joker is None and joker_fills(self.rules, after)
            values[joker] = 0.0 if wins else self.of_herd(after)
        return values

    def best_joker(self, herd: Herd, dice: Dice, box: Herd) -> str | None:
        values = self.of_jokers(herd, dice, box)
        limit = self.tied_up_to(np.array(min(values.values())))
        return next(joker for joker, value in values.items() if value <= limit)

    def _unless_won(self, rows: NDArray[np.int64], rabbits: NDArray[np.integer]) -> Floats:
        if not len(self.values):
            return np.full(rows.shape, self.near)
        cells = self.core[rows] + rabbits
        inside = cells < self.core[rows + 1]
        return np.where(inside, self.values[cells * inside], self.near)


def as_array(*herds: Herd) -> Herds:
    return np.array([herd.counts for herd in herds], np.int64).reshape(-1, BADGER + 1)
