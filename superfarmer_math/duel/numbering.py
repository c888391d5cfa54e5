"""A dictionary for millions of keys at once: each key is a short row of whole numbers."""

from collections.abc import Callable
from typing import Any

import numpy as np
from numpy import uint64
from numpy.typing import NDArray

from superfarmer_math.support.arrays import Indices
from superfarmer_math.support.compiling import inline_kernel, kernel

Columns = tuple[NDArray[Any], ...]
"""Arrays of one length. The first says, in rising order, which key each row belongs to."""

_SCATTER = 0x9E3779B97F4A7C15
_FREE = -1


class Growing:
    """An array that rows are added to. Its type widens to hold them."""

    def __init__(self, rows: NDArray[Any]) -> None:
        self.room, self.count = rows, len(rows)

    @property
    def rows(self) -> NDArray[Any]:
        return self.room[: self.count]

    def reserve(self, more: int, kind: np.dtype[Any]) -> None:
        """Makes room for so many more rows of this type."""
        kind = np.promote_types(kind, self.room.dtype)
        if self.count + more > len(self.room) or kind != self.room.dtype:
            room = np.empty(((self.count + more) * 5 // 4, *self.room.shape[1:]), kind)
            room[: self.count] = self.rows
            self.room = room

    def extend(self, rows: NDArray[Any]) -> None:
        self.reserve(len(rows), rows.dtype)
        self.room[self.count : self.count + len(rows)] = rows
        self.count += len(rows)


class Numbering:
    """Numbers keys from 0, in the order in which they are first met."""

    def __init__(self, width: int) -> None:
        self._keys, self._slots = Growing(np.empty((0, width), np.int32)), np.empty(0, np.int32)

    @property
    def keys(self) -> Indices:
        """(count, width), by number."""
        return self._keys.rows

    @property
    def nbytes(self) -> int:
        return self._keys.room.nbytes + self._slots.nbytes

    def __call__(self, keys: NDArray[Any]) -> Indices:
        """(n,): the number of each of (n, width) keys."""
        known, keys = self._keys, np.ascontiguousarray(keys, np.int32)
        known.reserve(len(keys), keys.dtype)
        if (needed := (known.count + len(keys)) * 3 // 2 + 1) > len(self._slots):
            self._slots = np.full(1 << needed.bit_length(), _FREE, np.int32)
            _number(known.rows, self._slots, known.room, 0, np.empty(known.count, np.int32))
        numbers = np.empty(len(keys), np.int32)
        known.count = _number(keys, self._slots, known.room, known.count, numbers)
        return numbers


class Memo:
    """Remembers the rows that a function gives for each key: at least one, and often just one."""

    def __init__(self, width: int) -> None:
        self._numbering, self._first = Numbering(width), Growing(np.zeros(1, np.int32))
        self._columns: list[Growing] = []

    @property
    def nbytes(self) -> int:
        return self._numbering.nbytes + sum(x.room.nbytes for x in [self._first, *self._columns])

    def __call__(self, keys: NDArray[Any], function: Callable[[Indices], Columns]) -> Columns:
        """`function(keys)`, which is called only with the distinct keys that are new."""
        known, numbers = len(self._numbering.keys), self._numbering(keys)
        if len(new := self._numbering.keys[known:]):
            owner, *columns = function(new)
            self._first.extend(self._first.rows[-1] + np.bincount(owner).cumsum(dtype=np.int32))
            self._columns = self._columns or [Growing(column[:0]) for column in columns]
            for kept, column in zip(self._columns, columns, strict=True):
                kept.extend(column)
        owner, rows, first = np.arange(len(keys)), numbers, self._first.rows
        if first[-1] > len(self._numbering.keys):
            counts = first[numbers + 1] - first[numbers]
            owner = owner.repeat(counts)
            rows = np.arange(len(owner)) + (first[numbers + 1] - counts.cumsum())[owner]
        return owner, *(column.rows.take(rows, axis=0) for column in self._columns)


@inline_kernel
def _hash(keys: Indices, row: int) -> np.uint64:
    code = uint64(0)
    for column in range(keys.shape[1]):
        code = (code + uint64(keys[row, column])) * uint64(_SCATTER)
        code ^= code >> uint64(32)
    return code


@kernel
def _number(keys: Indices, slots: Indices, known: Indices, count: int, numbers: Indices) -> int:
    """A hash table with linear probing. Returns how many keys are known afterwards.

    keys, numbers : (n, width) and (n,), which gets their numbers
    slots         : (a power of two,) the number of a key, or `_FREE`
    known         : (count + n or more, width) the keys so far; gets the new ones
    """
    width, last = keys.shape[1], uint64(len(slots) - 1)
    # Most keys are found at their first slot. In loops with no branch, many are fetched at once.
    for row in range(len(keys)):
        numbers[row] = slots[_hash(keys, row) & last]
    for row in range(len(keys)):
        differs = False
        for column in range(width):
            differs |= known[uint64(max(numbers[row], 0)), column] != keys[row, column]
        numbers[row] = _FREE if differs else numbers[row]
    for row in range(len(keys)):
        if numbers[row] != _FREE:
            continue
        slot = _hash(keys, row) & last
        while slots[slot] != _FREE:
            differs = False
            for column in range(width):
                differs |= known[uint64(slots[slot]), column] != keys[row, column]
            if not differs:
                break
            slot = (slot + uint64(1)) & last
        if slots[slot] == _FREE:
            for column in range(width):
                known[count, column] = keys[row, column]
            slots[slot], count = count, count + 1
        numbers[row] = slots[slot]
    return count
