"""Numbers every herd of a game, and lays its exchanges and rolls on those numbers.

Herds that differ only in rabbits form a *row*, and lie side by side in order of rabbits. Both
halves of a turn move a whole row to one other row, which is what makes the kernels quick.

A row's number is a sum with one term for each piece but rabbits, and both halves of a turn act on
each piece separately. So the row that a herd lands in is a sum of table entries, one for each of
its *lines*: `first[piece] + count`. Rabbits, which say where in that row, have tables of their own.
These tables are all that the solo kernels know of the game.
"""

import functools
import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from superfarmer_math.game import turn
from superfarmer_math.game.exchange import all_exchanges
from superfarmer_math.game.herd import Herd
from superfarmer_math.game.pieces import BADGER, PIECES, RABBIT
from superfarmer_math.game.rules import Rules
from superfarmer_math.model import limits
from superfarmer_math.model.exchange_table import (
    ILLEGAL,
    ExchangeTable,
    Restriction,
    exchange_table,
)
from superfarmer_math.model.herds import Herds
from superfarmer_math.model.roll_table import guard_of, roll_table
from superfarmer_math.support.arrays import Floats, Indices, Integers, Mask
from superfarmer_math.support.threads import cached_property

EARNS_BADGER = 1 << 32
"""Added to a roll's row by each animal whose loss earns the badger. Rows stay below it."""

_NO_ROW = -(1 << 28)
"""Makes a row negative whatever the other pieces add, and seven of them still fit 32 bits."""


class Grid:
    """The herds of one game, as numbers in mixed radix.

    sizes        : (8,) how many counts each piece can have
    radix        : (8,) a herd's *code* is `counts @ radix`
    strides      : (8,) its row is `counts @ strides`
    first        : (9,) in a table with a *line* for each count of each piece, where each begins
    winning_sets : the least herds that win before a roll, and fit in the box
    """

    def __init__(self, rules: Rules) -> None:
        self._rules, box = rules, rules.box.replace(badger=int(rules.badger))
        sizes = [count + 1 for count in box.counts]
        self.herds = math.prod(sizes)
        self.rows = math.prod(sizes[1:])
        limits.refuse_past(limits.MAX_HERDS, self.herds, "herds")
        limits.refuse_past(limits.MAX_ROWS, self.rows, "herds without rabbits")
        limits.refuse_past(limits.MAX_OF_A_KIND, max(rules.box.counts), "animals of one kind")
        self.sizes = np.array(sizes, np.int64)
        self.radix = np.cumprod([1, *sizes[:-1]], dtype=np.int64)
        self.strides = self.radix // sizes[RABBIT] * (np.arange(BADGER + 1) != RABBIT)
        self.first = np.cumsum([0, *sizes], dtype=np.int64)
        sets = turn.winning_sets(rules, has_joker=True).items()
        needed = (animals + Herd(badger=int(fills is not None)) for fills, animals in sets)
        self.winning_sets = list(filter(box.holds, needed))

    @cached_property
    def wins_from(self) -> NDArray[np.int16]:
        """(rows,): the fewest rabbits that win before a roll; past the stock if none do."""
        fewest = np.full(self.sizes[:RABBIT:-1], self.sizes[RABBIT], np.int16)
        for needed in self.winning_sets:
            enough = fewest[tuple(slice(count, None) for count in needed.counts[:RABBIT:-1])]
            np.minimum(enough, needed.rabbit, out=enough)
        return fewest.ravel()

    def wins(self, herds: Herds) -> Mask:
        """`herds.wins` before a roll, by look-up."""
        return np.asarray(herds[..., RABBIT] >= self.wins_from[herds @ self.strides])

    def herds_of(self, codes: Herds) -> Herds:
        """(n, 8): the herds that have these codes."""
        return np.asarray(codes[:, None] // self.radix % self.sizes)

    def exchanges(self, restriction: Restriction) -> ExchangeTable:
        """The exchange table, unless trying it on every row would be past a limit."""
        exchanges = all_exchanges(self._rules)
        allowed = sum(map(restriction.allows, exchanges)) if any(restriction) else len(exchanges)
        limits.refuse_exchanges(1 + allowed, self.rows, int(self.first[-1]))
        return exchange_table(self._rules, restriction)


grid_of = functools.lru_cache(maxsize=4)(Grid)


class Axes(NamedTuple):
    """The `Grid`, in a form that numba takes."""

    sizes: Integers  # (8,) how many counts each piece can have
    first: Integers  # (9,) each piece's first line
    badger_stride: int  # from a row without the badger to the same row with it
    wins_from: NDArray[np.int16]  # (rows,) the fewest rabbits that win before a roll


class ExchangeSteps(NamedTuple):
    """The solo exchanges, in order of the rabbits they give, so that a short row can stop early.

    A choice is legal from `fewest` rabbits up to, but not with, its stop. Column 1 of `stops` is
    for a herd to which the choice brings nothing but rabbits: it must then bring at least one.
    """

    row_step: Indices  # (lines, choices) what each piece adds to the row; negative if illegal
    given: Indices  # (choices,) how far the row falls if nothing but rabbits arrives
    open_to: Integers  # (rabbits + 1,) by a row's length, how many choices its rabbits can pay for
    fewest: Indices  # (choices,)
    shift: Indices  # (choices,) the change in rabbits, before the stock caps it
    stops: Indices  # (choices, 2)


class RollSteps(NamedTuple):
    """The solo roll. More rabbits never leave fewer, so a test on them splits a row once.

    Outcomes, cases and guards are those of `roll_table`. "The fewest" is past the stock if none do.
    """

    weights: Floats  # (outcomes,) whole numbers
    denominator: float
    first_case: Integers  # (outcomes + 1,) as in `RollTable`
    keeps_joker: Mask  # (cases,)
    row_step: Integers  # (guards, lines, cases) what each piece adds to the row
    rabbits: NDArray[np.uint16]  # (guards, cases, rabbits) the rabbits afterwards
    reaches: NDArray[np.uint16]  # (guards, cases, rabbits + 1) the fewest that leave so many
    loses_from: Integers  # (guards, cases) the fewest rabbits whose loss earns the badger


def axes_of(grid: Grid) -> Axes:
    return Axes(grid.sizes, grid.first, int(grid.strides[BADGER]), grid.wins_from)


def exchange_steps(grid: Grid, table: ExchangeTable) -> ExchangeSteps:
    """Leaves out the choices that no count of rabbits allows. No exchange stays first."""
    size = int(grid.sizes[RABBIT])
    rabbits = table.of_piece(RABBIT, size)
    order = np.flatnonzero((rabbits != ILLEGAL).any(axis=0))
    fewest = (rabbits[:, order] != ILLEGAL).argmax(axis=0)
    order = order[np.lexsort((rabbits[fewest, order], fewest))]  # Like choices side by side.
    rabbits = rabbits[:, order]
    fewest = (rabbits != ILLEGAL).argmax(axis=0)
    stop = fewest + (rabbits != ILLEGAL).sum(axis=0)
    # No animal is on both sides, so a choice that brings rabbits is open from 0 of them.
    stop_alone = (rabbits > np.arange(size)[:, None]).sum(axis=0)
    stop_alone[0] = size  # No exchange brings nothing either, yet it is always open.
    lines = []
    for piece in range(len(PIECES)):
        after = table.of_piece(piece, grid.sizes[piece])[:, order]
        lines.append(np.where(after == ILLEGAL, _NO_ROW, after * grid.strides[piece]))
    return ExchangeSteps(
        np.ascontiguousarray(np.concatenate(lines, dtype=np.int32)),
        (grid.strides @ table.give)[order].astype(np.int32),
        np.searchsorted(fewest, np.arange(size + 1)).astype(np.int64),
        fewest.astype(np.int32),
        (rabbits[fewest, np.arange(len(order))] - fewest).astype(np.int32),
        np.column_stack([stop, stop_alone]).astype(np.int32),
    )


def winning_bits(grid: Grid, table: ExchangeTable) -> NDArray[np.uint64]:
    """(lines, words): a bit for each choice and winning set, on if it leaves enough of this piece.

    A herd wins with some choice just when the AND of its eight lines is not zero.
    """
    sets = np.array([needed.counts for needed in grid.winning_sets])
    lines = []
    for piece, size in enumerate(grid.sizes):
        enough = table.of_piece(piece, size)[:, None, :] >= sets[:, piece, None]
        lines.append(np.packbits(enough.reshape(size, -1), axis=1))
    packed = np.concatenate(lines)
    return np.ascontiguousarray(np.pad(packed, [(0, 0), (0, -packed.shape[1] % 8)])).view(np.uint64)


@functools.lru_cache(maxsize=16)
def roll_steps(rules: Rules) -> RollSteps:
    grid, table = grid_of(rules), roll_table(rules)
    after, _, _, earns_badger = table.alone
    lines = [
        after[:, :, animal, :size] * grid.strides[animal : animal + 1]
        + earns_badger[:, :, animal, :size].astype(np.int64) * EARNS_BADGER
        for animal, size in enumerate(grid.sizes[:BADGER])
    ]
    size = int(grid.sizes[RABBIT])
    rabbits = after[:, :, RABBIT, :size]
    reaches = np.apply_along_axis(np.searchsorted, 2, rabbits, np.arange(size + 1))
    return RollSteps(
        table.weights.astype(np.float64),
        float(table.denominator),
        table.first_case,
        table.keeps_joker,
        np.ascontiguousarray(np.concatenate(lines, axis=2).swapaxes(1, 2), np.int64),
        np.ascontiguousarray(rabbits, np.uint16),
        np.ascontiguousarray(reaches, np.uint16),
        (~earns_badger[:, :, RABBIT, :size]).sum(axis=2, dtype=np.int64),
    )


def landings(rules: Rules, herds: Herds) -> tuple[Integers, Herds, Mask]:
    """Three (n, cases) arrays: the row and rabbits that a solo herd rolls to, and if it wins."""
    steps, grid, guard = roll_steps(rules), grid_of(rules), guard_of(herds)
    lines = grid.first[1:BADGER] + herds[:, 1:BADGER] + guard[:, None] * steps.row_step.shape[1]
    landed = steps.row_step.reshape(-1, len(steps.keeps_joker)).take(lines.T, axis=0).sum(axis=0)
    rabbits = steps.rabbits[guard, :, herds[:, RABBIT]]
    rows = judged_rows = landed & (EARNS_BADGER - 1)
    if rules.badger:
        # A joker that is left wins just as the badger does before a roll.
        judged_rows = rows + herds[:, BADGER:] * grid.strides[BADGER] * steps.keeps_joker
        earns = (landed >= EARNS_BADGER) | (herds[:, :1] >= steps.loses_from[guard])
        rows = rows + earns * grid.strides[BADGER]
    return rows, rabbits, rabbits >= grid.wins_from.take(judged_rows)
