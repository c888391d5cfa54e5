"""Masks of legal choices for many herds, each with a supply of its own.

A choice is legal if, for every animal, the herd can pay and the supply may be asked, and for some
animal something arrives. Each of those is a row of bits, so a mask is a few ANDs and ORs.
"""

import numpy as np
from numpy.typing import NDArray

from superfarmer_math.game.pieces import BADGER
from superfarmer_math.model.exchange_table import ILLEGAL, ExchangeTable
from superfarmer_math.model.herds import CHUNK, Herds
from superfarmer_math.support.arrays import Mask

_ROWS_AT_ONCE = CHUNK // 8


class LegalChoices:
    """The masks of an exchange table, for herds and supplies of at most `most` of each kind."""

    def __init__(self, table: ExchangeTable, most: int) -> None:
        self._choices, counts = len(table.choices), np.arange(most + 1)[:, None]
        self._first = np.arange(BADGER)[:, None] * len(counts)
        pays, asks, brings = [], [], []
        for give, line in zip(table.give[:BADGER], table.line[:BADGER], strict=True):
            got = table.arrivals[line + counts]
            pays.append(_packed(give <= counts))
            asks.append(_packed(got != ILLEGAL))
            brings.append(_packed(got > 0))
        self._pays, self._asks, self._brings = map(np.concatenate, (pays, asks, brings))

    def __call__(self, herds: Herds, supply: Herds) -> Mask:
        """(n, choices) from two (n, 8). Column 0, no exchange, is always true."""
        held, left = herds.T[:BADGER] + self._first, supply.T[:BADGER] + self._first
        bits = np.empty((len(herds), self._pays.shape[1]), np.uint64)
        for first in range(0, len(herds), _ROWS_AT_ONCE):
            part = slice(first, first + _ROWS_AT_ONCE)
            allowed = self._pays.take(held[:, part], 0) & self._asks.take(left[:, part], 0)
            brought = np.bitwise_or.reduce(self._brings.take(left[:, part], 0))
            bits[part] = np.bitwise_and.reduce(allowed) & brought
        legal = np.unpackbits(bits.view(np.uint8), axis=1, count=self._choices).view(np.bool_)
        legal[:, 0] = True
        return legal


def _packed(rows: Mask) -> NDArray[np.uint64]:
    return np.packbits(np.pad(rows, [(0, 0), (0, -rows.shape[1] % 64)]), axis=1).view(np.uint64)
