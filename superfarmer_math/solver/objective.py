"""What the solver makes small, as numbers. Every aim is turned into an `Objective`:

    V(herd) = cost + discount * the least W(herd after a choice), and `won` once it has won
    W(herd) = the mean over the rolls of the roll cost for its loss + V(herd after the roll)

A *loss* is one whole number: the worth that the predators took, and above it how many species each
of them raided. Given the faces and the dogs, a roll acts on each species separately, so a herd's
loss is a sum of table entries, just as the row that it lands in is.
"""

import functools
from typing import Any, NamedTuple

import numpy as np

from superfarmer_math.game.pieces import ANIMALS, BADGER, SPECIES
from superfarmer_math.game.roll import Rolled
from superfarmer_math.game.rules import Rules
from superfarmer_math.model.grid import grid_of
from superfarmer_math.model.roll_table import roll_table
from superfarmer_math.support.arrays import Floats, Integers

_BY_FOX, WOLF = 1 << 52, 1 << 56

WORTH, FOX = _BY_FOX - 1, WOLF - _BY_FOX
RAIDS = {"fox": FOX, "wolf": 15 * WOLF}
"""The bits of a loss that hold its worth, and each predator's raid."""


class RollCosts(NamedTuple):
    """The price of each raid and of a rabbit's worth lost, unless a raid ends the game for 1."""

    losses: Integers  # (guards, lines, cases) what each piece adds to the loss
    lost: float = 0.0
    fox: float = 0.0
    wolf: float = 0.0
    ending: int = 0  # the `RAIDS` that end the game

    def added(self, losses: Integers, values: Floats) -> Floats:
        """The values of the herds that these losses leave, with the roll costs."""
        raids = self.fox * (losses & FOX > 0) + self.wolf * (losses >= WOLF)
        return np.where(losses & self.ending, 1.0, values + (self.lost * (losses & WORTH) + raids))

    def priced(self) -> "RollCosts":
        """The same costs, blind to free losses, as a roll with no loss is quicker to weigh."""
        bits = WORTH * bool(self.lost) | FOX * bool(self.fox) | RAIDS["wolf"] * bool(self.wolf)
        return self._replace(losses=self.losses & (bits | self.ending))


class Objective(NamedTuple):
    """The terms of the equation above. Only one with no `cost` and no `roll_costs` has a `won`."""

    cost: float = 1.0
    discount: float = 1.0
    roll_costs: RollCosts | None = None
    won: float = 0.0

    def before(self, rolling: Floats) -> Floats:
        """V of a herd that takes a choice with this W."""
        return self.cost + self.discount * rolling

    @property
    def wins_next(self) -> float:
        """V of a herd that wins with its next choice."""
        return self.cost + self.discount * self.won


TURNS = Objective()
"""The expected turns."""


def loss_of(rules: Rules, rolled: Rolled) -> int:
    """The loss in one roll."""
    taken = rolled.to_fox.counts, rolled.to_wolf.counts
    return sum(_loss(rules, each, taken[0][each], taken[1][each]) for each in range(BADGER))


@functools.lru_cache(maxsize=4)
def loss_table(rules: Rules) -> Integers:
    """`RollCosts.losses`, for a player who has the whole stock."""
    to_fox, to_wolf = (taken.astype(np.int64) for taken in roll_table(rules).alone[1:3])
    lines = [
        _loss(rules, animal, to_fox[:, :, animal, :size], to_wolf[:, :, animal, :size])
        for animal, size in enumerate(grid_of(rules).sizes[:BADGER])
    ]
    return np.ascontiguousarray(np.concatenate(lines, axis=2).swapaxes(1, 2), np.int64)


def _loss(rules: Rules, animal: int, to_fox: Any, to_wolf: Any) -> Any:
    """For counts of one animal, or arrays of them. To take a dog is no raid."""
    raids = _BY_FOX * (to_fox > 0) + WOLF * (to_wolf > 0) if animal < len(SPECIES) else 0
    return rules.worth[ANIMALS[animal]] * (to_fox + to_wolf) + raids
