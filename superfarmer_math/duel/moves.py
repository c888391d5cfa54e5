"""Every exchange and every roll of a duel, row by row, read from the tables of `model/`.

A move acts on each piece separately. So it takes a whole row to one other row, and moves the cells
by one of a few *maps*, which say what becomes of the rabbits. Moves of a row that agree in both
are listed once: a small box cuts hundreds of exchanges down to a few dozen.
"""

import itertools
from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from superfarmer_math.duel import move_kernels as kernels
from superfarmer_math.duel.move_kernels import WAITING, WAYS, WON, Exchanges, Moves, Rolls
from superfarmer_math.duel.pairs import Pairs, refuse_past
from superfarmer_math.game.exchange import all_exchanges
from superfarmer_math.game.pieces import ANIMALS, BADGER, BIG_DOG, PIECES, RABBIT, SMALL_DOG
from superfarmer_math.game.rules import Rules
from superfarmer_math.model.exchange_table import exchange_table
from superfarmer_math.model.grid import grid_of
from superfarmer_math.model.herds import Herds
from superfarmer_math.model.roll_table import GUARDS, RollTable, guard_of, roll_table
from superfarmer_math.support.arrays import Integers, Mask, distinct
from superfarmer_math.support.threads import run_one

MAX_ROW_EXCHANGES = 10_000_000_000
MAX_MAPPED_CELLS = 50_000_000
MAX_LISTED = 100_000_000
MAX_OF_A_ROW = np.iinfo(np.int16).max
_ROLLED_AT_ONCE = 20_000


def moves_of(rules: Rules, pairs: Pairs) -> Moves:
    """The tables on which every kernel of the duel works."""
    tried = pairs.rows * len(all_exchanges(rules))
    refuse_past(MAX_ROW_EXCHANGES, tried, "ways to pick an exchange and two herds without rabbits")
    rabbits, has_joker = pairs.splits[RABBIT], pairs.mine[:, BADGER] > 0
    wins_from = _fewest_rabbits(rules, pairs.mine)
    worths = np.array([*rules.worth.values(), 0], np.int64)
    return Moves(
        cells=pairs.cells,
        blocks=pairs.blocks,
        mine=rabbits.mine,
        theirs=rabbits.theirs,
        wins_from=wins_from,
        lost_from=_fewest_rabbits(rules, _without_badger(pairs.theirs)),
        holder=np.where(has_joker, has_joker.cumsum() - 1, -1),
        row_worth=(pairs.mine + pairs.theirs) @ worths,
        cell_worth=(rabbits.mine + rabbits.theirs) * worths[RABBIT],
        exchanges=_exchanges(rules, pairs),
        rolls=_rolls(rules, pairs, wins_from),
    )


def _fewest_rabbits(rules: Rules, herds: Herds) -> Integers:
    """The fewest rabbits with which each herd wins before a roll; past the stock if none do."""
    grid = grid_of(rules)
    return np.asarray(grid.wins_from[herds @ grid.strides], np.int64)


def _without_badger(herds: Herds) -> Herds:
    return np.asarray(herds * (np.arange(len(PIECES)) != BADGER), herds.dtype)


def _exchanges(rules: Rules, pairs: Pairs) -> Exchanges:
    """First the maps, from what each choice does with rabbits; then each row's options."""
    table, rabbits, others = exchange_table(rules), pairs.splits[RABBIT], pairs.splits[RABBIT + 1 :]
    give, line = (np.ascontiguousarray(each.T, np.int64) for each in (table.give, table.line))
    # By piece and by the other's count, all that the mover could hold.
    most = np.array(rules.box.replace(badger=int(rules.badger)).counts)
    room = np.minimum(pairs.box[:, None] - np.arange(most.max() + 1), most[:, None])

    # Each choice has two maps, since the rabbits must bring something if no other piece does.
    sides, kinds = distinct(np.column_stack([give[:, RABBIT], line[:, RABBIT]]))
    tried = len(sides) * pairs.cells
    refuse_past(MAX_MAPPED_CELLS, tried, "ways to share the rabbits and then exchange some")
    supply = room[RABBIT, rabbits.theirs] - rabbits.mine
    kept = rabbits.mine - sides[:, :1]
    got = table.arrivals[sides[:, 1:] + supply]
    legal = (kept >= 0)[:, None] & np.stack([got > 0, got >= 0], axis=1)
    cells = rabbits.number[np.maximum(kept + got, 0), rabbits.theirs]
    maps = np.where(legal, cells[:, None], pairs.cells).reshape(-1, pairs.cells)
    maps, numbers = distinct(maps)
    maps, map_of = maps.astype(np.uint32), numbers.reshape(-1, 2)[kinds]
    is_legal = maps < pairs.cells
    map_of[np.count_nonzero(is_legal, axis=1)[map_of] == 0] = -1

    codes = np.zeros((len(PIECES), *[max(len(each.number) for each in others)] * 2), np.int64)
    for piece, (_, _, number) in enumerate(others, RABBIT + 1):
        codes[piece, : len(number), : len(number)] = number * pairs.strides[piece]
    herds = pairs.mine, pairs.theirs, room, codes, pairs.row_of_code
    tables = *herds, give, line, table.arrivals, map_of
    first, options = _listed(kernels.list_exchanges, tables, pairs.rows, len(give), np.int32)
    return Exchanges(first, options, maps, is_legal.argmax(axis=1))


def _rolls(rules: Rules, pairs: Pairs, wins_from: Integers) -> Rolls:
    """First what each case does to each split; then each row's branches."""
    table, others = roll_table(rules), pairs.splits[RABBIT + 1 : BADGER]

    # After the roll the players change roles, so every split is turned round.
    shape = GUARDS, len(table.cases), len(ANIMALS), max(len(each.mine) for each in others)
    codes, earns = np.zeros(shape, np.int32), np.zeros(shape, np.bool_)
    for animal, (_, theirs, number) in enumerate(others, RABBIT + 1):
        counts, earns[:, :, animal, : len(theirs)] = _rolled(table, pairs, animal)
        codes[:, :, animal, : len(theirs)] = number[theirs, counts] * pairs.strides[animal]

    # By the next player's row, the fewest rabbits with which an unused joker would have won.
    never, holders = rules.box.rabbit + 1, np.flatnonzero(pairs.mine[:, BADGER])
    turned = pairs.number(pairs.theirs[holders], _without_badger(pairs.mine[holders]))
    joker_wins_from = np.full(pairs.rows + 1, never)
    joker_wins_from[turned // pairs.cells] = wins_from[holders]
    thresholds, threshold_of = np.unique(joker_wins_from, return_inverse=True)

    maps, map_of = _roll_maps(table, pairs, thresholds)
    splits = np.ascontiguousarray(pairs.digits(pairs.mine, pairs.theirs).T, np.int32)
    rows = splits, guard_of(pairs.mine), pairs.row_of_code, threshold_of
    tables = *rows, codes, earns, map_of, table.weights, table.first_case, table.keeps_joker
    first, branches = _listed(kernels.list_rolls, tables, pairs.rows, len(table.cases), np.int64)
    ways = np.unique(branches[:, WAYS])
    branches[:, WAYS] = np.searchsorted(ways, branches[:, WAYS])
    weights = ways.astype(np.float64), float(table.denominator)
    return Rolls(first, branches.astype(np.int32), maps, table.first_case, *weights)


def _roll_maps(
    table: RollTable, pairs: Pairs, thresholds: Integers
) -> tuple[NDArray[np.uint32], Integers]:
    """The rolls' maps, and the number of each by guard, case, badger's split and threshold."""
    _, theirs, number = pairs.splits[RABBIT]
    counts, earns = (each.reshape(-1, pairs.cells) for each in _rolled(table, pairs, RABBIT))
    effects, kinds = distinct(np.column_stack([counts, earns]))
    counts, earns = np.split(effects[:, None, None], 2, axis=-1)
    # Lost rabbits can earn the badger, so a map also moves among the rows that differ only in it.
    badger = np.where(earns, WAITING, np.arange(len(pairs.splits[BADGER].mine))[:, None, None])
    maps = badger * pairs.cells + number[theirs, counts]
    maps = np.where(counts >= thresholds[:, None], WON, maps)
    different, numbers = distinct(maps.reshape(-1, pairs.cells))
    map_of = numbers.reshape(maps.shape[:-1])[kinds.reshape(GUARDS, -1)]
    return different.astype(np.uint32), map_of


def _rolled(table: RollTable, pairs: Pairs, animal: int) -> tuple[Herds, Mask]:
    """By guard, case and split: the mover's count of one animal, and if it earns the badger."""
    mine, theirs, _ = pairs.splits[animal]
    herds, supply = np.zeros((2, len(mine), len(PIECES)), np.int16)
    supply[:, animal] = pairs.box[animal] - mine - theirs
    shape = GUARDS, len(table.cases), len(mine)
    counts, earns = np.empty(shape, np.int16), np.empty(shape, np.bool_)
    at_once = max(_ROLLED_AT_ONCE // len(mine), 1)  # A roll takes 250 bytes while it is worked out.
    for guard, first in itertools.product(range(GUARDS), range(0, len(table.cases), at_once)):
        herds[:, SMALL_DOG], herds[:, BIG_DOG], herds[:, animal] = guard % 2, guard // 2, mine
        cases = np.arange(len(table.cases))[first : first + at_once]
        held, left = (np.tile(each, (len(cases), 1)) for each in (herds, supply))
        rolled = table.after(held, left, cases.repeat(len(mine))).herds
        after = rolled.T.reshape(len(PIECES), len(cases), len(mine))
        counts[guard, cases], earns[guard, cases] = after[animal], after[BADGER]
    return counts, earns


def _listed(
    kernel: Callable[..., None], tables: tuple[Any, ...], rows: int, most: int, kind: type
) -> tuple[Integers, NDArray[Any]]:
    """Runs a listing kernel twice: to count the moves, at `most` so many a row, then to write."""
    first = np.zeros(rows + 1, np.int64)
    run_one(lambda: kernel(*tables, first, np.empty((most, 3), kind), True))
    refuse_past(MAX_LISTED, int(first[-1]), "moves from pairs of herds without rabbits")
    refuse_past(MAX_OF_A_ROW, int(np.diff(first).max()), "different exchanges for one herd")
    lines: NDArray[Any] = np.empty((first[-1], 3), kind)
    run_one(lambda: kernel(*tables, first, lines, False))
    return first, lines
