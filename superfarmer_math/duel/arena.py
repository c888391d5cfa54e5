"""A duel's *arena*: its every exchange and roll, row by row, read from the tables of `model/`.

A move acts on each piece separately. So it takes a whole row to one other row, and moves the cells
by one of a few *maps*, which say what becomes of the rabbits. Moves of a row that agree in both
are listed once: a small box cuts hundreds of exchanges down to a few dozen.
"""

import itertools
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from superfarmer_math.duel.pairs import Pairs, check_size
from superfarmer_math.game.exchange import all_exchanges
from superfarmer_math.game.pieces import ANIMALS, BADGER, BIG_DOG, PIECES, RABBIT, SMALL_DOG
from superfarmer_math.game.rules import Rules
from superfarmer_math.model.exchange_table import exchange_table
from superfarmer_math.model.grid import grid_of
from superfarmer_math.model.herds import Herds
from superfarmer_math.model.roll_table import GUARDS, RollTable, guard_of, roll_table
from superfarmer_math.support.arrays import Floats, Indices, Integers, Mask, distinct
from superfarmer_math.support.compiling import inline_kernel, kernel
from superfarmer_math.support.threads import run_one

ROW, MAP = 0, 1
CHOICE = WAYS = 2
"""The columns of an option, and of a branch."""

WON = 2**32 - 1
"""In a roll's map: the unused joker fills the winning set."""

_NOBODY, _WAITING, _MOVER = 0, 1, 2
"""The badger's splits, by who holds it."""


class _Exchanges(NamedTuple):
    """Row r has the options `first[r]` up to `first[r + 1]`: no exchange, then the simplest first.

    options    : (options, 3) the row that it leads to, its map, and its number as a choice
    maps       : (maps, cells) the cell afterwards, or `cells` where the exchange is illegal
    legal_from : (maps,) the first cell in which it is legal
    """

    first: Integers
    options: Indices
    maps: NDArray[np.uint32]
    legal_from: Integers


class _Rolls(NamedTuple):
    """Row r has the branches `first[r]` up to `first[r + 1]`.

    Where the mover holds the badger, the branches are the roll table's cases, and outcome i leaves
    a choice among those from `first_case[i]` up to `first_case[i + 1]`.

    branches : (branches, 3) a row, a map, and a place in `ways`
    maps     : (maps, cells) the next player's position, counted from that row's start; or WON
    ways     : how many of the `total` equally likely rolls take a branch
    """

    first: Integers
    branches: Indices
    maps: NDArray[np.uint32]
    first_case: Integers
    ways: Floats
    total: float


class Arena(NamedTuple):
    """All that the kernels know of the game. `cells` and `blocks` are those of `Pairs`.

    mine, theirs : (cells,) the rabbits of the mover and of the waiting player
    wins_from    : (rows,) the fewest rabbits with which the mover wins without a roll
    lost_from    : (rows,) the fewest with which the waiting player has won
    holder       : (rows,) its number among the rows where the mover has the badger, or -1
    row_worth, cell_worth : what both herds are worth together, which only sets an order of work
    """

    cells: int
    blocks: Integers
    mine: Integers
    theirs: Integers
    wins_from: Integers
    lost_from: Integers
    holder: Integers
    row_worth: Integers
    cell_worth: Integers
    exchanges: _Exchanges
    rolls: _Rolls


MAX_ROW_EXCHANGES = 10_000_000_000
MAX_MAPPED_CELLS = 50_000_000
MAX_LISTED = 100_000_000
MAX_OF_A_ROW = np.iinfo(np.int16).max
_ROLLED_AT_ONCE = 20_000


def arena_of(rules: Rules, pairs: Pairs) -> Arena:
    """The tables on which every kernel of the duel works."""
    tried = pairs.rows * len(all_exchanges(rules))
    check_size(tried, MAX_ROW_EXCHANGES, "ways to pick an exchange and two herds without rabbits")
    rabbits, has_joker = pairs.splits[RABBIT], pairs.mine[:, BADGER] > 0
    wins_from = _fewest_rabbits(rules, pairs.mine)
    worths = np.array([*rules.worth.values(), 0], np.int64)
    return Arena(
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


def _exchanges(rules: Rules, pairs: Pairs) -> _Exchanges:
    """First the maps, from what each choice does with rabbits; then each row's options."""
    table, rabbits, others = exchange_table(rules), pairs.splits[RABBIT], pairs.splits[RABBIT + 1 :]
    give, line = (np.ascontiguousarray(each.T, np.int64) for each in (table.give, table.line))
    # By piece and by the other's count, all that the mover could hold.
    most = np.array(rules.box.replace(badger=int(rules.badger)).counts)
    room = np.minimum(pairs.box[:, None] - np.arange(most.max() + 1), most[:, None])

    # Each choice has two maps, since the rabbits must bring something if no other piece does.
    sides, kinds = distinct(np.column_stack([give[:, RABBIT], line[:, RABBIT]]))
    tried = len(sides) * pairs.cells
    check_size(tried, MAX_MAPPED_CELLS, "ways to share the rabbits and then exchange some")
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
    first, options = _listed(_list_exchanges, tables, pairs.rows, len(give), np.int32)
    return _Exchanges(first, options, maps, is_legal.argmax(axis=1))


def _rolls(rules: Rules, pairs: Pairs, wins_from: Integers) -> _Rolls:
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
    first, branches = _listed(_list_rolls, tables, pairs.rows, len(table.cases), np.int64)
    ways = np.unique(branches[:, WAYS])
    branches[:, WAYS] = np.searchsorted(ways, branches[:, WAYS])
    weights = ways.astype(np.float64), float(table.denominator)
    return _Rolls(first, branches.astype(np.int32), maps, table.first_case, *weights)


def _roll_maps(
    table: RollTable, pairs: Pairs, thresholds: Integers
) -> tuple[NDArray[np.uint32], Integers]:
    """The rolls' maps, and the number of each by guard, case, badger's split and threshold."""
    _, theirs, number = pairs.splits[RABBIT]
    counts, earns = (each.reshape(-1, pairs.cells) for each in _rolled(table, pairs, RABBIT))
    effects, kinds = distinct(np.column_stack([counts, earns]))
    counts, earns = np.split(effects[:, None, None], 2, axis=-1)
    # Lost rabbits can earn the badger, so a map also moves among the rows that differ only in it.
    badger = np.where(earns, _WAITING, np.arange(len(pairs.splits[BADGER].mine))[:, None, None])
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
    check_size(int(first[-1]), MAX_LISTED, "moves from pairs of herds without rabbits")
    check_size(int(np.diff(first).max()), MAX_OF_A_ROW, "different exchanges for one herd")
    lines: NDArray[Any] = np.empty((first[-1], 3), kind)
    run_one(lambda: kernel(*tables, first, lines, False))
    return first, lines


@kernel
def _list_exchanges(
    mine: NDArray[np.int16],
    theirs: NDArray[np.int16],
    room: Integers,
    codes: Integers,
    row_of_code: Integers,
    give: Integers,
    line: Integers,
    arrivals: NDArray[np.int16],
    map_of: Integers,
    first: Integers,
    options: Indices,
    counting: bool,
) -> None:
    """Write each row's distinct options. If `counting`, each row writes over the one before.

    mine, theirs : (rows, 8)
    room         : (8, count) all that the mover could hold, by what the other does
    codes        : (8, count, count) what a split adds to a row's code
    give, line   : (choices, 8) as in `ExchangeTable`, like `arrivals`
    map_of       : (choices, 2) by whether a piece other than rabbits arrives; -1 if never legal
    """
    for row in range(len(mine)):
        count, found = 0, options[0 if counting else first[row] :]
        for choice in range(len(give)):
            code, brings = 0, choice == 0
            for piece in range(len(room) - 1, 0, -1):
                held, withheld = mine[row, piece], theirs[row, piece]
                kept = held - give[choice, piece]
                got = arrivals[line[choice, piece] + room[piece, withheld] - held]
                if kept < 0 or got < 0:
                    break
                brings |= got > 0
                code += codes[piece, kept + got, withheld]
            else:
                to, by = row_of_code[code], map_of[choice, 1 if brings else 0]
                if by >= 0 and _place(found, count, to, by) == count:
                    found[count, ROW], found[count, MAP], found[count, CHOICE] = to, by, choice
                    count += 1
        first[row + 1] = first[row] + count


@kernel
def _list_rolls(
    splits: Indices,
    guards: Integers,
    row_of_code: Integers,
    threshold_of: Integers,
    codes: Indices,
    earns: Mask,
    map_of: Integers,
    weights: Integers,
    first_case: Integers,
    keeps_joker: Mask,
    first: Integers,
    branches: Integers,
    counting: bool,
) -> None:
    """Write each row's distinct branches. If `counting`, each row writes over the one before.

    splits       : (rows, 8) the number of each piece's split
    guards       : (rows,) the mover's dogs, as in `RollTable`
    threshold_of : (rows + 1,) by the next row, from where an unused joker wins; the last is never
    codes, earns : (guards, cases, 7, splits) the next row's code; whether the badger is earned
    map_of       : (guards, cases, the badger's next split, thresholds)
    weights, first_case, keeps_joker : as in `RollTable`
    """
    for row in range(len(splits)):
        count, found = 0, branches[0 if counting else first[row] :]
        guard, has_joker = guards[row], splits[row, -1] == _MOVER
        for outcome in range(len(weights)):
            plain = first_case[outcome]
            for case in range(plain, first_case[outcome + 1] if has_joker else plain + 1):
                code, badger = 0, _MOVER if splits[row, -1] == _WAITING else _NOBODY
                for animal in range(1, codes.shape[2]):
                    code += codes[guard, case, animal, splits[row, animal]]
                    if earns[guard, case, animal, splits[row, animal]]:
                        badger = _WAITING
                to = row_of_code[code]
                threshold = threshold_of[to if has_joker and keeps_joker[case] else -1]
                by = map_of[guard, case, badger, threshold]
                at = count if has_joker else _place(found, count, to, by)
                if at == count:
                    found[at, ROW], found[at, MAP], found[at, WAYS] = to, by, 0
                    count += 1
                found[at, WAYS] += weights[outcome]
        first[row + 1] = first[row] + count


@inline_kernel
def _place(found: NDArray[Any], count: int, row: int, by: int) -> int:
    """Where this row and map stand among the first `count` lines, or else `count`."""
    for at in range(count):
        if found[at, ROW] == row and found[at, MAP] == by:
            return at
    return count
