"""A duel's positions, each the mover's herd and the waiting player's: their numbers and chances.

Each piece is numbered by its *split*: two counts `(mine, theirs)` that the box allows together.
The rabbits' split is a position's *cell*, and the splits of all the other pieces are its *row*:

    position = row * cells + cell

The rows in which the waiting player holds the same animals are neighbours, and form a *block*.
No exchange leaves its block. Nothing here needs compiled code, so a solved duel answers without it.
"""

import math
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from superfarmer_math.game.pieces import BADGER, RABBIT
from superfarmer_math.game.rules import Rules
from superfarmer_math.model.herds import Herds, wins
from superfarmer_math.model.roll_table import roll_table
from superfarmer_math.support.arrays import Floats, Integers
from superfarmer_math.support.errors import check_limit

MAX_PAIRS = 120_000_000
MAX_ROWS = 3_000_000
MAX_OF_A_KIND = 200


class Splits(NamedTuple):
    """Every way to share out one piece. `number[mine, theirs]` is its place in the two lists."""

    mine: Integers
    theirs: Integers
    number: Integers

    @classmethod
    def of(cls, stock: int, most: int) -> "Splits":
        counts = np.arange(most + 1)
        fits = np.add.outer(counts, counts) <= stock
        mine, theirs = np.ascontiguousarray(np.nonzero(fits))
        return cls(mine, theirs, np.where(fits, fits.cumsum().reshape(fits.shape) - 1, -1))

    @staticmethod
    def count_of(stock: int, most: int) -> int:
        """All the ways, less those in which either player has more than `most`."""
        return math.comb(stock + 2, 2) - 2 * math.comb(stock - most + 1, 2)


def check_size(size: int, limit: int, what: str) -> None:
    """Raise `TooLarge` for a duel that has more than `limit` of something."""
    remedy = "Use a smaller stock, or table.Expert, a trained player whose chances are estimated."
    check_limit(size, limit, f"These rules are too large to solve: they have {{}} {what}", remedy)


class Pairs:
    """Numbers the pairs of herds of one game, unless they are past a limit.

    box          : (8,) how many of each piece the two can hold together, the badger included
    strides      : (8,) a row's *code* is the sum of each split's number times its stride
    mine, theirs : (rows, 8) each row's herds, without rabbits
    blocks       : block b is the rows from `blocks[b]` up to `blocks[b + 1]`
    """

    def __init__(self, rules: Rules) -> None:
        most = rules.box.replace(badger=int(rules.badger)).counts
        stock = rules.stock.replace(badger=int(rules.badger)).counts
        box = [min(there, 2 * each) for there, each in zip(stock, most, strict=True)]
        self.cells, *sizes = map(Splits.count_of, box, most)
        self.rows = math.prod(sizes)
        self.positions = self.rows * self.cells
        check_size(self.positions, MAX_PAIRS, "pairs of herds")
        check_size(self.rows, MAX_ROWS, "pairs of herds without rabbits")
        check_size(max(most), MAX_OF_A_KIND, "animals of one kind")

        self.box, self.splits = np.array(box), list(map(Splits.of, box, most))
        # The badger is the last digit, so the rows that differ only in it are neighbours.
        self.strides = np.array([0, *(math.prod(sizes[n + 1 :]) for n in range(len(sizes)))])
        mine, theirs = np.zeros((2, self.rows, len(box)), np.int16)
        for piece, digits in enumerate(np.unravel_index(np.arange(self.rows), sizes), RABBIT + 1):
            mine[:, piece] = self.splits[piece].mine[digits]
            theirs[:, piece] = self.splits[piece].theirs[digits]
        codes = np.lexsort(theirs.T[:BADGER])
        self.row_of_code = np.argsort(codes)
        self.mine, self.theirs = mine[codes], theirs[codes]
        changes = np.diff(self.theirs[:, :BADGER], axis=0).any(axis=1)
        self.blocks = np.array([0, *(np.flatnonzero(changes) + 1), self.rows])

    def digits(self, mine: Herds, theirs: Herds) -> Integers:
        """(8, n): the number of each piece's split, in n pairs of herds."""
        return np.array([of.number[mine[:, n], theirs[:, n]] for n, of in enumerate(self.splits)])

    def number(self, mine: Herds, theirs: Herds) -> Integers:
        """(n,): the position of each pair of herds."""
        digits = self.digits(mine, theirs)
        return np.asarray(self.row_of_code[self.strides @ digits] * self.cells + digits[RABBIT])

    def herds(self, positions: Integers) -> tuple[Herds, Herds]:
        """Two (n, 8) arrays: the mover's herd and the waiting player's in each position."""
        rows, cells = np.divmod(positions, self.cells)
        mine, theirs = self.mine[rows], self.theirs[rows]
        mine[:, RABBIT] = self.splits[RABBIT].mine[cells]
        theirs[:, RABBIT] = self.splits[RABBIT].theirs[cells]
        return mine, theirs

    def supply(self, mine: Herds, theirs: Herds) -> Herds:
        """(n, 8): what the mover could still get from the stock."""
        most = [len(each.number) - 1 for each in self.splits]
        supply = (np.minimum(self.box - theirs, most) - mine).astype(mine.dtype)
        supply[:, BADGER] = 0
        return np.asarray(supply)


GAP = 1e-6
"""How far apart two bounds may be, unless a stall is proved."""

CHARGE = 1e-12
"""What each turn costs the guarantor in the game that is solved, so that it never dawdles."""

MARGIN = CHARGE / 2
"""By how much two updates must raise a table, to prove it a lower bound."""

ROUNDING = 1e-14
"""Bounds the error of one update: a mean of at most 49 numbers from 0 to 1, so 52 roundings."""

TIE = CHARGE / 8
"""Choices this close count as equal. Two ties and two updates' rounding fit within the margin."""


@dataclass(frozen=True, eq=False)
class DuelValues:
    """All that a `Duel` knows. Herds come as (n, 8) arrays. For the mover's herd and the other's,

        lower <= what the mover can guarantee <= 1 - what the other can <= upper,

    up to rounding. `lower` is one update back from `upper`, so the chances before a turn, before a
    roll and after it agree with each other.

    lower, upper : (positions,)
    choices      : (positions,) the best exchange, as numbered in the game's `ExchangeTable`
    holder, uses : the best use of the joker, as `Arena.holder` and `PureStrategy.jokers`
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
        return self.rolled_into([self.upper], mine, theirs)[0]

    def rolled_into(self, tables: list[Floats], mine: Herds, theirs: Herds) -> list[Floats]:
        """(n,) for each of these tables of the next player's chances: the roller's chance."""
        rules, rolls = self.rules, roll_table(self.rules)
        cases = np.tile(np.arange(len(rolls.cases)), len(mine))
        herds, others = (each.repeat(len(rolls.cases), axis=0) for each in (mine, theirs))
        after, won, _ = rolls.after(herds, self.pairs.supply(herds, others), cases)
        others[after[:, BADGER] > 0, BADGER] = 0  # Who earns the badger takes it.
        following = self.pairs.number(others, after)
        ended = wins(rules, mine, False), wins(rules, theirs, False), wins(rules, mine)
        is_over, result = np.any(ended, axis=0), np.select(ended, [1.0, 0.0, 1.0])

        def mean(table: Floats) -> Floats:
            chances = np.where(won, 1.0, 1.0 - table[following]).reshape(-1, len(rolls.cases))
            means = -rolls.least_by_outcome(-chances, mine) @ rolls.weights / rolls.denominator
            return np.where(is_over, result, means + 0.0)

        return list(map(mean, tables))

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
