"""The exchanges as look-up tables, filled by calling `game.exchange`."""

import functools
from collections.abc import Iterable, Iterator
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from superfarmer_math.game.exchange import Exchange, all_exchanges, may_ask, received
from superfarmer_math.game.herd import NOTHING, Herd
from superfarmer_math.game.rules import Rules
from superfarmer_math.game.words import ANIMALS, PIECES, read_names
from superfarmer_math.model import limits
from superfarmer_math.model.grid import grid_of
from superfarmer_math.model.roll_table import Herds

_CELLS_AT_ONCE = 500_000


class Restriction(NamedTuple):
    """The animals that a player resolves never to ask for, and never to hand over."""

    never_get: tuple[str, ...] = ()
    never_give: tuple[str, ...] = ()

    @classmethod
    def of(cls, never_get: Iterable[str], never_give: Iterable[str]) -> "Restriction":
        return cls(*(read_names(names, ANIMALS, "animal") for names in (never_get, never_give)))

    def allows(self, exchange: Exchange) -> bool:
        return not (
            any(exchange.get[animal] for animal in self.never_get)
            or any(exchange.give[animal] for animal in self.never_give)
        )


class Options(NamedTuple):
    """The choices of several herds in one list: whose each is, its number, and what it leaves."""

    owner: NDArray[np.intp]
    choice: NDArray[np.intp]
    leaves: Herds


class ExchangeTable:
    """`choices` are no exchange and then all the allowed ones, in the order that breaks ties."""

    def __init__(self, rules: Rules, restriction: Restriction) -> None:
        rows = grid_of(rules).rows
        allowed = [each for each in all_exchanges(rules) if restriction.allows(each)]
        self.choices: tuple[Exchange | None, ...] = (None, *allowed)
        self._stock = np.array(rules.stock.counts, np.int64)
        self._first = np.cumsum([0, *(self._stock + 1)])
        limits.refuse_exchanges(len(self.choices), rows, int(self._first[-1]))
        sides = [(NOTHING, NOTHING), *((each.give, each.get) for each in allowed)]
        self._give = np.array([give.counts for give, _ in sides], np.int16).T.copy()
        asked = np.array([get.counts for _, get in sides], np.int64).T
        # A line for each piece and each supply of it: how many arrive, or -1 if it is not legal.
        self._got = np.concatenate(
            [_by_choice(rules, *pair) for pair in zip(asked, rules.stock.counts, strict=True)]
        )

    def after(self, piece: int, size: int) -> NDArray[np.int64]:
        """By count and choice, what a solo player holds of one piece afterwards; -1 if illegal."""
        held = np.arange(size)[:, None]
        got = self._got[self._first[piece] + np.maximum(self._stock[piece] - held[:, 0], 0)]
        kept = held - self._give[piece]
        return np.where((kept >= 0) & (got >= 0), kept + got, -1).astype(np.int64)

    def given(self, weights: NDArray[np.int64]) -> NDArray[np.int64]:
        """For each choice, the weighted sum of the counts that it gives."""
        return np.asarray(weights @ self._give, np.int64)

    def options(self, herds: Herds, others: Herd = NOTHING) -> Options:
        """Every legal choice of each herd, in order of herd and then of choice."""
        supply = np.maximum(self._stock - others.counts - herds, 0)
        got = self._got[self._first[: len(PIECES)] + supply]
        kept = herds.astype(np.int16)[:, :, None] - self._give
        legal = (np.minimum(kept, got).min(axis=1) >= 0) & (got.max(axis=1) > 0)
        legal[:, 0] = True
        owner, choice = np.nonzero(legal)
        return Options(owner, choice, (kept + got)[owner, :, choice].astype(np.int64))

    def batches(self, herds: Herds) -> Iterator[Herds]:
        """`herds` in parts whose options take little memory."""
        step = max(_CELLS_AT_ONCE // len(self.choices), 1)
        return (herds[first : first + step] for first in range(0, len(herds), step))


def arrivals(rules: Rules, amounts: list[int], most: int) -> NDArray[np.int16]:
    """By supply up to `most` and amount asked for: how many arrive, or -1 if it is not legal."""
    lines = [
        [received(n, supply) if may_ask(rules, n, supply) else -1 for n in amounts]
        for supply in range(most + 1)
    ]
    return np.array(lines, np.int16)


def _by_choice(rules: Rules, asked: NDArray[np.int64], stock: int) -> NDArray[np.int16]:
    amounts, which = np.unique(asked, return_inverse=True)
    return arrivals(rules, amounts.tolist(), stock)[:, which]


exchange_table = functools.lru_cache(maxsize=16)(ExchangeTable)
