"""The first half of a turn on arrays: a table of exchanges, filled by calling `game.exchange`.

An exchange acts on each kind of animal separately: so many are given, and what arrives depends only
on how many are asked for and how many the stock has. It is legal if every kind allows it and
something arrives.
"""

import functools
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from superfarmer_math.game.exchange import Exchange, all_exchanges, may_ask, received
from superfarmer_math.game.herd import NOTHING, Herd
from superfarmer_math.game.pieces import ANIMALS, BADGER, RABBIT
from superfarmer_math.game.rules import Rules
from superfarmer_math.game.vocabulary import read_names
from superfarmer_math.model.herds import (
    CHUNK,
    Herds,
    as_array,
    box_beside,
    counts_covering,
    lines_of,
    supplies_from,
)
from superfarmer_math.support.arrays import Integers, Mask
from superfarmer_math.support.threads import cached_property

ILLEGAL = -1
_CELLS_AT_ONCE = 500_000


class Restriction(NamedTuple):
    """The animals that a player resolves never to ask for, and never to hand over."""

    never_get: tuple[str, ...] = ()
    never_give: tuple[str, ...] = ()

    @classmethod
    def of(cls, never_get: Iterable[str], never_give: Iterable[str]) -> "Restriction":
        """From names as a user gave them."""
        return cls(*(read_names(names, ANIMALS, "animal") for names in (never_get, never_give)))

    def allows(self, exchange: Exchange) -> bool:
        """Whether an exchange keeps to it."""
        return not (
            any(exchange.get[animal] for animal in self.never_get)
            or any(exchange.give[animal] for animal in self.never_give)
        )


class Options(NamedTuple):
    """The legal choices of several herds in one list, in order of herd and then of choice."""

    owner: Integers  # (options,) the herd that has it
    choice: Integers  # (options,) its number in the table
    leaves: Herds  # (options, 8) the herd after it


class ExchangeTable:
    """Some exchanges of legal form, numbered from 1. Choice 0 is no exchange.

    choices      : None, then the exchanges
    give, asked  : (8, choices) the two sides
    arrivals     : at `line[piece, choice] + supply`, how many of the piece arrive, or ILLEGAL
    """

    def __init__(
        self, rules: Rules, exchanges: Sequence[Exchange], supplies: Sequence[int]
    ) -> None:
        self.choices: tuple[Exchange | None, ...] = (None, *exchanges)
        self._rules, self._box, self._supplies = rules, np.array(rules.box.counts), supplies
        give = as_array(NOTHING, *(each.give for each in exchanges)).T
        asked = as_array(NOTHING, *(each.get for each in exchanges)).T
        # A count past the stock stays past it when it is cut to fit, and short numbers are quicker.
        self.too_many = int(self._box.max()) + 1
        amounts, which = np.unique(np.minimum(asked, self.too_many), return_inverse=True)
        arrivals = [
            received(amount, supply) if may_ask(rules, amount, supply) else ILLEGAL
            for amount in amounts.tolist()
            for supply in supplies
        ]
        self.line = np.ascontiguousarray(which.reshape(asked.shape) * len(supplies), np.int32)
        short = np.int16 if self.too_many < 10_000 else np.int32

        def cut(counts: ArrayLike) -> Herds:
            return np.ascontiguousarray(np.minimum(counts, self.too_many), short)

        self.give, self.asked, self.arrivals = cut(give), cut(asked), cut(arrivals)

    @cached_property
    def objects(self) -> NDArray[np.object_]:
        """`choices` as an array."""
        return np.fromiter(self.choices, object, len(self.choices))

    @cached_property
    def number_of(self) -> dict[tuple[object, object], int]:
        """Each exchange's number, under the counts of its two sides."""
        return {(x.give.counts, x.get.counts): n for n, x in enumerate(self.choices) if x}

    def after(self, herds: Herds, supply: Herds, choices: Integers) -> tuple[Herds, Mask]:
        """Each herd after its own choice, or as it was if that is illegal; and which are legal.

        herds, supply : (n, 8) what the player holds, and what is left in the stock
        choices       : (n,)
        """
        supply = supplies_from(self._rules, herds, supply)
        # Transposed, because numpy is slow along an axis of eight.
        lines = self.line.take(choices, axis=1) + lines_of(self._supplies, supply).T
        got, give = self.arrivals.take(lines), self.give.take(choices, axis=1)
        legal = _is_legal(herds.T - give, got) | (choices == 0)
        return (herds.T + (got - give) * legal).T, legal

    def options(self, herds: Herds, others: Herd = NOTHING) -> Options:
        """Every legal choice of each of these (n, 8) herds, beside the herds of `others`."""
        supply = np.maximum(box_beside(self._rules, others) - herds, 0)
        first, arrivals = self._by_supply
        got = arrivals[first + supply]  # (n, 8, choices)
        kept = herds.astype(got.dtype)[:, :, None] - self.give
        legal = _is_legal(kept, got)
        legal[:, 0] = True
        owner, choice = np.nonzero(legal)
        return Options(owner, choice, (kept + got)[owner, :, choice].astype(np.int64))

    def batches(self, herds: Herds) -> Iterator[Herds]:
        """`herds` in parts whose options take little memory."""
        step = max(_CELLS_AT_ONCE // len(self.choices), 1)
        return (herds[first : first + step] for first in range(0, len(herds), step))

    def of_piece(self, piece: int, size: int) -> Integers:
        """(size, choices): by count, what a solo player then holds of one piece, or ILLEGAL."""
        held = np.arange(size)[:, None]
        got = self.arrivals[self.line[piece] + np.maximum(self._box[piece] - held, 0)]
        kept = held - self.give[piece]
        return np.where((kept >= 0) & (got != ILLEGAL), kept + got, ILLEGAL).astype(np.int64)

    @cached_property
    def _by_supply(self) -> tuple[Integers, Herds]:
        """`arrivals` with a row for each piece and supply, and the first row of each piece."""
        rows = [
            self.arrivals[line + np.arange(most + 1)[:, None]]
            for line, most in zip(self.line, self._box, strict=True)
        ]
        return np.cumsum([0, *map(len, rows[:-1])]), np.concatenate(rows)


def _is_legal(kept: Herds, got: Herds) -> Mask:
    """From (..., 8, n) counts: the player can pay, may ask, and receives something."""
    return np.asarray((np.minimum(kept, got).min(axis=-2) >= 0) & (got.max(axis=-2) > 0))


UNRESTRICTED = Restriction()


@functools.lru_cache(maxsize=16)
def exchange_table(rules: Rules, restriction: Restriction = UNRESTRICTED) -> ExchangeTable:
    """All the exchanges of a game, the simplest first, which is the order that breaks ties.

    A restriction keeps the numbering: what it bars costs more rabbits than there are.
    """
    table = ExchangeTable(rules, all_exchanges(rules), counts_covering(rules))
    if any(restriction):
        barred = [not (each is None or restriction.allows(each)) for each in table.choices]
        table.give[RABBIT, barred] = table.too_many
    return table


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
