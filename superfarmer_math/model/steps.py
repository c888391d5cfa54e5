"""Exchanges, rolls and wins as steps on the grid: all that the kernels know of the game."""

import functools
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from superfarmer_math.game.rules import Rules
from superfarmer_math.game.words import BADGER, PIECES, RABBIT
from superfarmer_math.model.exchange_table import ExchangeTable
from superfarmer_math.model.grid import Grid, grid_of
from superfarmer_math.model.roll_table import roll_table
from superfarmer_math.support.arrays import Integers

EARNS_BADGER = 1 << 32
"""Added to a roll's step by each animal whose loss earns the badger. Rows stay below it."""

_ILLEGAL = -(1 << 28)
"""Makes a row negative whatever the other pieces add, and seven of them still fit 32 bits."""


class Axes(NamedTuple):
    """The grid, in a form that numba takes."""

    sizes: Integers
    first: Integers
    badger_stride: int
    wins_from: NDArray[np.int16]


class ExchangeSteps(NamedTuple):
    """The choices in order of the rabbits they give, so that a short row can stop early."""

    row_step: NDArray[np.int32]  # by line and choice: what the piece adds to the target row
    given: NDArray[np.int32]  # how far the row falls if nothing but rabbits arrives
    open_to: Integers  # by a row's length: how many choices its rabbits can pay for
    fewest: NDArray[np.int32]  # the rabbits needed
    shift: NDArray[np.int32]  # the change in rabbits, before the stock caps it
    stops: NDArray[np.int32]  # the fewest rabbits that make it illegal; then, if no others arrive


class RollSteps(NamedTuple):
    """A roll never leaves more rabbits from fewer, so each test on rabbits splits a row once."""

    weights: NDArray[np.float64]
    denominator: float
    first_case: Integers
    row_step: Integers  # by guard, line and case
    rabbits: NDArray[np.uint16]  # by guard, case and count: the rabbits afterwards
    reaches: NDArray[np.uint16]  # by guard, case and n: the fewest rabbits that leave n or more
    loses_from: Integers  # by guard and case: the fewest rabbits whose loss earns the badger


def axes_of(grid: Grid) -> Axes:
    return Axes(grid.sizes, grid.first, int(grid.strides[BADGER]), grid.wins_from)


def exchange_steps(grid: Grid, table: ExchangeTable) -> ExchangeSteps:
    size = int(grid.sizes[RABBIT])
    rabbits = table.after(RABBIT, size)
    order = np.flatnonzero((rabbits >= 0).any(axis=0))
    order = order[np.argsort((rabbits[:, order] >= 0).argmax(axis=0), kind="stable")]
    rabbits = rabbits[:, order]
    fewest = (rabbits >= 0).argmax(axis=0)
    stop = fewest + (rabbits >= 0).sum(axis=0)
    stop_alone = (rabbits > np.arange(size)[:, None]).sum(axis=0)
    stop_alone[0] = size  # No exchange brings nothing either, yet it is always open.
    lines = []
    for piece in range(len(PIECES)):
        after = table.after(piece, grid.sizes[piece])[:, order]
        lines.append(np.where(after >= 0, after * grid.strides[piece], _ILLEGAL).astype(np.int32))
    return ExchangeSteps(
        np.ascontiguousarray(np.concatenate(lines)),
        table.given(grid.strides)[order].astype(np.int32),
        np.searchsorted(fewest, np.arange(size + 1)).astype(np.int64),
        fewest.astype(np.int32),
        (rabbits[fewest, np.arange(len(order))] - fewest).astype(np.int32),
        np.column_stack([stop, stop_alone]).astype(np.int32),
    )


def winning_bits(grid: Grid, table: ExchangeTable) -> NDArray[np.uint64]:
    """By line, one bit for each choice and winning set: whether this piece lets it win."""
    sets = np.array([needed.counts for needed in grid.winning_sets])
    lines = []
    for piece, size in enumerate(grid.sizes):
        enough = table.after(piece, size)[:, None, :] >= sets[:, piece, None]
        lines.append(np.packbits(enough.reshape(size, -1), axis=1))
    packed = np.concatenate(lines)
    return np.ascontiguousarray(np.pad(packed, [(0, 0), (0, -packed.shape[1] % 8)])).view(np.uint64)


@functools.lru_cache(maxsize=16)
def roll_steps(rules: Rules) -> RollSteps:
    grid, table = grid_of(rules), roll_table(rules)
    lines = [
        table.after[:, :, animal, :size] * grid.strides[animal : animal + 1]
        + table.earns_badger[:, :, animal, :size].astype(np.int64) * EARNS_BADGER
        for animal, size in enumerate(grid.sizes[:BADGER])
    ]
    size = int(grid.sizes[RABBIT])
    rabbits = table.after[:, :, RABBIT, :size]
    reaches = np.apply_along_axis(np.searchsorted, 2, rabbits, np.arange(size + 1))
    return RollSteps(
        table.weights.astype(np.float64),
        float(table.denominator),
        table.first_case,
        np.ascontiguousarray(np.concatenate(lines, axis=2).swapaxes(1, 2), np.int64),
        np.ascontiguousarray(rabbits, np.uint16),
        np.ascontiguousarray(reaches, np.uint16),
        (~table.earns_badger[:, :, RABBIT, :size]).sum(axis=2, dtype=np.int64),
    )
