"""The solved tables of a duel, read for arrays of herds. Reading them needs no compiled code.

With m the mover's herd and o the other's,

    lower(m, o) <= what the mover can guarantee <= 1 - what the other can <= upper(m, o),

up to rounding. `lower` is one step back from `upper`, so the chances before a turn, before a roll
and after it agree with each other.
"""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from superfarmer_math.duel.pairs import Pairs
from superfarmer_math.game.pieces import BADGER
from superfarmer_math.game.rules import Rules
from superfarmer_math.model.herds import Herds, wins
from superfarmer_math.model.roll_table import roll_table
from superfarmer_math.support.arrays import Floats, Integers

GAP = 1e-6
"""How far apart two bounds may be, unless a stall is proved."""

CHARGE = 1e-12
"""What each turn costs the guarantor in the game that is solved, so that it never dawdles."""

MARGIN = CHARGE / 2
"""By how much two steps must raise a table, to prove it a lower bound."""

ROUNDING = 1e-14
"""Bounds the error of one step: a mean of at most 49 numbers from 0 to 1, so 52 roundings."""

TIE = CHARGE / 8
"""Choices this close count as equal. Two ties and two steps' rounding fit within the margin."""


@dataclass(frozen=True, eq=False)
class DuelValues:
    """All that a `Duel` knows. Herds come as (n, 8) arrays.

    lower, upper : (positions,)
    choices      : (positions,) the best exchange, as numbered in the game's `ExchangeTable`
    holder, uses : the best use of the joker, as `Moves.holder` and `Play.jokers`
    stalls       : whether the bounds of any position are more than `GAP` apart
    """

    rules: Rules
    pairs: Pairs
    lower: Floats
    upper: Floats
    choices: NDArray[Any]
    holder: Integers
    uses: NDArray[np.int8]
    stalls: bool

    def before_turn(self, mine: Herds, theirs: Herds) -> Floats:
        """(n,): the chance that the player to move is sure of."""
        chances = self.lower[self.pairs.number(mine, theirs)]
        return np.where(wins(self.rules, mine, False), 1.0, chances)

    def before_roll(self, mine: Herds, theirs: Herds) -> Floats:
        """(n,): the same once its exchange is over, with the best use of the joker."""
        rolls = roll_table(self.rules)
        cases = np.tile(np.arange(len(rolls.cases)), len(mine))
        herds, others = (each.repeat(len(rolls.cases), axis=0) for each in (mine, theirs))
        after, won, _ = rolls.after(herds, self.pairs.supply(herds, others), cases)
        others[after[:, BADGER] > 0, BADGER] = 0  # Who earns the badger takes it.
        chances = np.where(won, 1.0, self.after_roll(after, others)).reshape(-1, len(rolls.cases))
        means = -rolls.least_by_outcome(-chances, mine) @ rolls.weights / rolls.denominator
        ended = (
            wins(self.rules, mine, False),
            wins(self.rules, theirs, False),
            wins(self.rules, mine),
        )
        return np.select(ended, [1.0, 0.0, 1.0], means + 0.0)

    def after_roll(self, mine: Herds, theirs: Herds) -> Floats:
        """(n,): the same for the player who has just rolled to `mine`, and so passes the dice."""
        return 1.0 - self.upper[self.pairs.number(theirs, mine)]

    def best_choices(self, mine: Herds, theirs: Herds) -> Integers:
        """(n,): the best exchange's number."""
        return self.choices[self.pairs.number(mine, theirs)].astype(np.int64)

    def best_cases(self, mine: Herds, theirs: Herds, outcomes: Integers) -> Integers:
        """(n,): for holders of the badger, the case of each outcome with the joker's best use."""
        rows, cells = np.divmod(self.pairs.number(mine, theirs), self.pairs.cells)
        uses = self.uses[self.holder[rows], outcomes, cells]
        return np.asarray(roll_table(self.rules).first_case[outcomes] + uses)
