"""The numbers of a duel's positions: the mover's herd and the waiting player's.

Each piece is numbered by its *split*: two counts `(mine, theirs)` that the box allows together.
The rabbits' split is a position's *cell*, and the splits of all the other pieces are its *row*:

    position = row * cells + cell

The rows in which the waiting player holds the same animals are neighbours, and form a *block*.
No exchange leaves its block.
"""

import math
from typing import NamedTuple

import numpy as np

from superfarmer_math.game.pieces import BADGER, RABBIT
from superfarmer_math.game.rules import Rules
from superfarmer_math.model import limits
from superfarmer_math.model.herds import Herds
from superfarmer_math.support.arrays import Integers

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


def refuse_past(limit: int, size: int, what: str) -> None:
    """Raise `TooLarge` for a duel that has more than `limit` of something."""
    remedy = "Use a smaller stock for a duel, or table.Expert, which plays any box by estimates."
    limits.refuse_past(limit, size, what, remedy)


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
        refuse_past(MAX_PAIRS, self.positions, "pairs of herds")
        refuse_past(MAX_ROWS, self.rows, "pairs of herds without rabbits")
        refuse_past(MAX_OF_A_KIND, max(most), "animals of one kind")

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
