"""What can follow a position: the mover's legal exchanges, and the results of the roll.

A *position* is every seat's herd, in playing order from the seat to move. An array of positions
has the shape (positions, seats, 8). No rule is stated here: all comes from the tables of `model/`.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from superfarmer_math.game.pieces import BADGER
from superfarmer_math.game.rules import Rules
from superfarmer_math.model.exchange_table import Options, exchange_table
from superfarmer_math.model.grid import grid_of
from superfarmer_math.model.roll_table import roll_table
from superfarmer_math.support.arrays import Indices, Integers, Mask
from superfarmer_math.support.compiling import kernel

Counts = NDArray[np.int16]


class Results(NamedTuple):
    """The distinct herds that the rolls of many positions can leave, in one list."""

    owner: Integers  # (results,) the position that rolls it
    leaves: Counts  # (results, 8)
    won: Mask  # (results,) by the joker too
    of_case: Integers  # (positions, cases) a place in the list, or -1 for a joker that is not held


class Moves:
    """The moves of one set of rules. `box` is the whole stock, the badger included."""

    def __init__(self, rules: Rules) -> None:
        self.exchanges, self.rolls = exchange_table(rules), roll_table(rules)
        self.box = np.array(rules.stock.replace(badger=int(rules.badger)).counts, np.int16)
        self.grid, self._line = grid_of(rules), np.ascontiguousarray(self.exchanges.line.T)

    def supplies(self, positions: Counts) -> Counts:
        """(positions, 8): what nobody holds."""
        return _supplies(positions, self.box)

    def options(self, positions: Counts) -> Options:
        """Every legal choice of each position's mover. The first is to make no exchange."""
        herds, give = np.ascontiguousarray(positions[:, 0]), self.exchanges.give
        tables = give, self._line, self.exchanges.arrivals
        supplies, affordable = self.supplies(positions), _affordable(herds, give)
        return Options(*_options(herds, supplies, affordable, *tables))

    def results(self, positions: Counts) -> Results:
        """What each case of the roll table makes of each position's mover."""
        is_open = self.rolls.keeps_joker | (positions[:, 0, BADGER:] > 0)
        owner, case = np.nonzero(is_open)
        herds, supplies = positions[:, 0].T, self.supplies(positions).T  # `after` works by piece.
        leaves, won, _ = self.rolls.after(herds.take(owner, 1).T, supplies.take(owner, 1).T, case)
        # Many rolls change nothing, or the same thing, and each herd need be judged only once.
        keys = (owner * self.grid.herds + self.grid.radix @ leaves.T) * 2 + won
        _, first, which = np.unique(keys, return_index=True, return_inverse=True)
        of_case = np.full(is_open.shape, -1)
        of_case[is_open] = which
        return Results(owner[first], leaves[first], won[first], of_case)


def exchanged(positions: Counts, owner: Integers, leaves: Counts) -> Counts:
    """The positions `owner`, in which the mover now holds `leaves`."""
    after = positions.take(owner, axis=0)
    after[:, 0] = leaves
    return after


def passed_on(positions: Counts, owner: Integers, leaves: Counts) -> Counts:
    """The same once the turn is over: the mover sits last, and has the badger alone if at all."""
    after = np.roll(positions, -1, axis=1).take(owner, axis=0)
    after[np.flatnonzero(leaves[:, BADGER]), :, BADGER] = 0
    after[:, -1] = leaves
    return after


@kernel
def _supplies(positions: Counts, box: Counts) -> Counts:
    """(positions, 8): `box` less the sum over the seats, which numpy is slow to take."""
    supplies = np.empty((len(positions), 8), np.int16)
    for at in range(len(positions)):
        for piece in range(8):
            left = box[piece]
            for seat in range(positions.shape[1]):
                left -= positions[at, seat, piece]
            supplies[at, piece] = left
    return supplies


@kernel
def _affordable(herds: Counts, give: Counts) -> Mask:
    """(n, choices): whether each of the (n, 8) herds holds each column of (8, choices) `give`."""
    affordable = np.ones((len(herds), give.shape[1]), np.bool_)
    for at in range(len(herds)):
        for animal in range(BADGER):
            held = herds[at, animal]
            for choice in range(give.shape[1]):
                affordable[at, choice] &= give[animal, choice] <= held
    return affordable


@kernel
def _options(
    herds: Counts, supplies: Counts, affordable: Mask, give: Counts, line: Indices, arrivals: Counts
) -> tuple[Integers, Integers, Counts]:
    """The legal choices and the herds that they leave, as the fields of `Options`.

    It is `ExchangeTable.options`, compiled, and with a stock for each herd.

    herds, supplies : (n, 8)
    line, arrivals  : `arrivals[line[choice, animal] + supply]` arrive, or asking is illegal (-1)
    """
    most, count = np.count_nonzero(affordable), 0
    owner, chosen = np.empty(most, np.int64), np.empty(most, np.int64)
    leaves = np.empty((most, 8), np.int16)
    for at in range(len(herds)):
        for choice in range(affordable.shape[1]):
            if not affordable[at, choice]:
                continue
            fewest, largest = 0, 0
            for animal in range(BADGER):
                got = arrivals[np.uint32(line[choice, animal] + supplies[at, animal])]
                fewest, largest = min(fewest, got), max(largest, got)
                leaves[count, animal] = herds[at, animal] - give[animal, choice] + got
            leaves[count, BADGER] = herds[at, BADGER]
            owner[count], chosen[count] = at, choice
            count += choice == 0 or (fewest == 0 and largest > 0)  # Or it is written over.
    return owner[:count], chosen[:count], leaves[:count]
