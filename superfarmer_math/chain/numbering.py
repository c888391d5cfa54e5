"""Gives herds the numbers 0, 1, 2, ... as a search meets them.

Herds that are met together are numbered in order of their counts, rabbits first. Users see that
order in `MarkovChain.states`, and every release keeps it.
"""

import math

import numpy as np

from superfarmer_math.game.herd import Counts
from superfarmer_math.game.pieces import PIECES, RABBIT
from superfarmer_math.model.herds import Herds
from superfarmer_math.support.arrays import Indices, Integers, distinct

_MOST_ROWS, _MOST_OF_A_KIND = 6_000_000, 256


class Numbering:
    """By a dictionary, which takes herds of any size. `count` is the next number."""

    def __init__(self, first: int) -> None:
        self.count = self._first = first
        self._number_of: dict[Counts, int] = {}
        self._new: list[Herds] = [np.zeros((0, len(PIECES)), np.int32)]

    def number(self, herds: Herds) -> Indices:
        """(n,): the numbers of (n, 8) herds."""
        kinds, places = distinct(herds)
        known, first = self._number_of, self._first
        rows = zip(*kinds.T.tolist(), strict=True)
        numbers = np.array([known.setdefault(row, first + len(known)) for row in rows], np.int32)
        self._add(kinds[numbers >= self.count])
        return numbers[places]

    def take_new(self) -> Herds:
        """The herds first met since the last call, in order of their numbers."""
        new = np.concatenate(self._new)
        self._new = [new[:0]]
        return new

    def _add(self, herds: Herds) -> None:
        self._new.append(herds.astype(np.int32, copy=False))
        self.count += len(herds)


class RowNumbering(Numbering):
    """By two look-ups, for a box of ordinary size. Rows are those of `model.grid`.

    _start_of : (rows,) where each row begins in `_cells`, or 0 if it has not been met
    _cells    : for each row that was met and each count of rabbits, the herd's number, or -1
    """

    def __init__(self, first: int, sizes: Integers) -> None:
        super().__init__(first)
        self._sizes, self._width = sizes, int(sizes[RABBIT])
        self._strides = np.cumprod([1, 1, *sizes[1:-1]])
        self._start_of = np.zeros(math.prod(sizes[1:].tolist()), np.int32)
        self._cells = np.full(self._width, -1, np.int32)  # The unmet rows share this first stretch.
        self._used = self._width

    def number(self, herds: Herds) -> Indices:
        return self.number_in_rows(herds[:, 1:] @ self._strides[1:], herds[:, RABBIT])

    def number_in_rows(self, rows: Integers, rabbits: Herds) -> Indices:
        """The numbers of herds that are given by row and rabbits, in two arrays of one shape."""
        numbers = self._cells.take(self._start_of.take(rows) + rabbits)
        if len(unmet := np.flatnonzero(numbers < 0)):
            rows, rabbits = rows.take(unmet), rabbits.take(unmet)
            self._meet(rows, rabbits)
            numbers.put(unmet, self._cells.take(self._start_of.take(rows) + rabbits))
        return numbers

    def _meet(self, rows: Integers, rabbits: Herds) -> None:
        """Numbers (n,) herds that are new, and may repeat."""
        # The limits on rows and rabbits let a code fit 32 bits, which sort and divide faster.
        codes = np.sort((rows * self._width + rabbits).astype(np.int32))
        codes = codes[np.diff(codes, prepend=np.int32(-1)) > 0]
        own, rabbits = _divmod(codes, self._width)
        begins = np.diff(own, prepend=np.int32(-1)) > 0
        met, which = own[begins], begins.cumsum() - 1
        self._make_room(met[self._start_of[met] == 0])
        # A row's number has the sheep as its last digit. `backwards` has them as the first.
        counts, rest, backwards = np.empty((len(met), len(PIECES)), np.int32), met, 0 * met
        for piece, size in enumerate(self._sizes[1:].tolist(), 1):
            rest, count = _divmod(rest, size)
            counts[:, piece], backwards = count, backwards * size + count
        order = backwards.argsort()
        ranks = np.empty_like(met)
        ranks[order] = np.arange(len(met))
        rabbits, places = _divmod(np.sort(rabbits * len(met) + ranks.take(which)), len(met))
        which = order.take(places)
        self._cells[self._start_of[met].take(which) + rabbits] = self.count + np.arange(len(which))
        herds = counts.take(which, axis=0)
        herds[:, RABBIT] = rabbits
        self._add(herds)

    def _make_room(self, rows: Indices) -> None:
        self._start_of[rows] = self._used + self._width * np.arange(len(rows))
        first, self._used = self._used, self._used + self._width * len(rows)
        if self._used > len(self._cells):  # Room that is not yet written to costs nothing.
            old, self._cells = self._cells, np.empty(4 * self._used, np.int32)
            self._cells[:first] = old[:first]
        self._cells[first : self._used] = -1


def _divmod(numbers: Indices, by: int) -> tuple[Indices, Indices]:
    """numpy speeds up // by one number, but neither % nor divmod."""
    quotients = numbers // by
    return quotients, numbers - quotients * by


def numbering(first: int, sizes: Integers) -> Numbering:
    """A numbering from `first`, for herds whose eight counts stay below `sizes`."""
    fits = sizes.max() <= _MOST_OF_A_KIND and math.prod(sizes[1:].tolist()) <= _MOST_ROWS
    return RowNumbering(first, sizes) if fits else Numbering(first)
