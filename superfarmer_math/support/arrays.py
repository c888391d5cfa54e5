"""Names for numpy's array types, and quicker forms of two of its functions."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]
Floats = NDArray[np.float64]
Integers = NDArray[np.int64]
Indices = NDArray[np.int32]
Mask = NDArray[np.bool_]


def distinct(rows: Integers) -> tuple[Integers, Integers]:
    """The different rows of non-negative numbers, and where each given row is among them.

    It is `np.unique(rows, axis=0, return_inverse=True)`, many times quicker.
    """
    keys = np.zeros(len(rows), np.int64)
    for column in rows.T:
        base = int(column.max(initial=0)) + 1
        if int(keys.max(initial=0)) * base >= 1 << 62:
            keys = np.unique(keys, return_inverse=True)[1]
        keys = keys * base + column
    kinds, places = np.unique(keys, return_inverse=True)
    examples = np.zeros(len(kinds), np.int64)
    examples[places] = np.arange(len(rows))
    return rows[examples], places


def quick_divmod(numbers: Indices, by: int) -> tuple[Indices, Indices]:
    """numpy speeds up // by one number, but neither % nor divmod."""
    quotients = numbers // by
    return quotients, numbers - quotients * by
