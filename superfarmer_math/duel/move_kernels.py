"""The arrays that hold a duel's moves, and the kernels that list and follow them."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from superfarmer_math.support.arrays import Floats, Indices, Integers, Mask
from superfarmer_math.support.compiling import inlined, kernel

ROW, MAP = 0, 1
CHOICE = WAYS = 2
"""The columns of an option, and of a branch."""

WON = 2**32 - 1
"""In a roll's map: the unused joker fills the winning set."""

NOBODY, WAITING, MOVER = 0, 1, 2
"""The badger's splits, by who holds it."""


class Exchanges(NamedTuple):
    """Row r has the options `first[r]` up to `first[r + 1]`: no exchange, then the simplest first.

    options    : (options, 3) the row that it leads to, its map, and its number as a choice
    maps       : (maps, cells) the cell afterwards, or `cells` where the exchange is illegal
    legal_from : (maps,) the first cell in which it is legal
    """

    first: Integers
    options: Indices
    maps: NDArray[np.uint32]
    legal_from: Integers


class Rolls(NamedTuple):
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


class Moves(NamedTuple):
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
    exchanges: Exchanges
    rolls: Rolls


@kernel
def list_exchanges(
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
def list_rolls(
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
        guard, has_joker = guards[row], splits[row, -1] == MOVER
        for outcome in range(len(weights)):
            plain = first_case[outcome]
            for case in range(plain, first_case[outcome + 1] if has_joker else plain + 1):
                code, badger = 0, MOVER if splits[row, -1] == WAITING else NOBODY
                for animal in range(1, codes.shape[2]):
                    code += codes[guard, case, animal, splits[row, animal]]
                    if earns[guard, case, animal, splits[row, animal]]:
                        badger = WAITING
                to = row_of_code[code]
                threshold = threshold_of[to if has_joker and keeps_joker[case] else -1]
                by = map_of[guard, case, badger, threshold]
                at = count if has_joker else _place(found, count, to, by)
                if at == count:
                    found[at, ROW], found[at, MAP], found[at, WAYS] = to, by, 0
                    count += 1
                found[at, WAYS] += weights[outcome]
        first[row + 1] = first[row] + count


@inlined
def _place(found: NDArray[Any], count: int, row: int, by: int) -> int:
    """Where this row and map stand among the first `count` lines, or else `count`."""
    for at in range(count):
        if found[at, ROW] == row and found[at, MAP] == by:
            return at
    return count


@kernel
def find_options(
    moves: Moves, positions: Integers, targets: Integers, chosen: NDArray[np.int16]
) -> None:
    """chosen[position] = the place among its row's options of the first that leaves its target.

    positions, targets : (n,) before and after an exchange
    """
    first, options, maps, _ = moves.exchanges
    cells = moves.cells
    for n in range(len(positions)):
        (row, cell), (to, at) = divmod(positions[n], cells), divmod(targets[n], cells)
        for option in range(first[row], first[row + 1]):
            if options[option, ROW] == to and maps[options[option, MAP], cell] == at:
                chosen[positions[n]] = option - first[row]
                break


@kernel
def mark_exchanges(moves: Moves, positions: Integers, reached: Mask) -> None:
    """Mark in `reached`, which is (positions,), what every legal choice leaves of these."""
    first, options, maps, _ = moves.exchanges
    cells = moves.cells
    for position in positions:
        row, cell = divmod(position, cells)
        for option in range(first[row], first[row + 1]):
            at = maps[options[option, MAP], cell]
            if at < cells:
                reached[options[option, ROW] * cells + at] = True


@kernel
def mark_rolls(moves: Moves, positions: Integers, jokers: NDArray[np.int8], reached: Mask) -> None:
    """Mark in `reached`, which is (positions,), the next player's positions after every roll.

    jokers : as in `Play`; or empty, for every use of the joker
    """
    first, branches, maps, first_case, _, _ = moves.rolls
    cells, holders = moves.cells, moves.holder
    for position in positions:
        row, cell = divmod(position, cells)
        chooses = holders[row] >= 0 and len(jokers) > 0
        for n in range(len(first_case) - 1 if chooses else first[row + 1] - first[row]):
            branch = first[row] + (first_case[n] + jokers[holders[row], n, cell] if chooses else n)
            offset = maps[branches[branch, MAP], cell]
            if offset != WON:
                reached[branches[branch, ROW] * cells + offset] = True
