"""What can follow a position: the mover's legal exchanges, and the results of the roll.

A *position* is every seat's herd, in playing order from the seat to move. An array of positions
has the shape (positions, seats, 8). No rule is stated here: all comes from the tables of `model/`.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from superfarmer_math.game.herd import Herd
from superfarmer_math.game.pieces import BADGER, MAX_SEATS
from superfarmer_math.game.rules import Rules
from superfarmer_math.model.exchange_table import Options, exchange_table
from superfarmer_math.model.grid import grid_of
from superfarmer_math.model.herds import supplies_from, wins
from superfarmer_math.model.roll_table import guard_of, roll_table
from superfarmer_math.support.arrays import Indices, Integers, Mask
from superfarmer_math.support.compiling import kernel

Shorts = NDArray[np.int16]

_CHOICES_AT_ONCE = 1_200_000


def shared_stock(rules: Rules) -> Herd:
    """The stock as the weights count it: what not even a full table could hold is left out."""
    return Herd(*map(min, rules.stock.counts, (MAX_SEATS * most for most in rules.box.counts)))


class RollResults(NamedTuple):
    """The distinct herds that the rolls of many positions can leave, in one list."""

    owner: Integers  # (results,) the position that rolls it
    leaves: Shorts  # (results, 8)
    won: Mask  # (results,) by the joker too
    of_case: Integers  # (positions, cases) a place in the list, or -1 for a joker that is not held


class Successors:
    """What can follow under some rules. `stock` is all that the seats share, the badger too."""

    def __init__(self, rules: Rules) -> None:
        self.rules, self.exchanges, self.rolls = rules, exchange_table(rules), roll_table(rules)
        stock = shared_stock(rules).replace(badger=int(rules.badger))
        self.stock = np.array(stock.counts, np.int16)
        self.grid, self._line = grid_of(rules), np.ascontiguousarray(self.exchanges.line.T)
        due, full = self.rolls.unlimited, self.rolls.full
        effects = due.after, full.after, due.earns_badger, full.earns_badger
        self._effects = np.array(
            [each.transpose(0, 2, 3, 1) for each in effects], np.int16, order="C"
        )

    def batches(self, positions: Shorts) -> list[Shorts]:
        """`positions` in parts whose options take little memory."""
        step = max(_CHOICES_AT_ONCE // len(self.exchanges.choices), 1)
        return [positions[first : first + step] for first in range(0, len(positions), step)]

    def in_stock(self, positions: Shorts) -> Shorts:
        """(positions, 8): what nobody holds."""
        left = np.empty((len(positions), 8), np.int16)
        _subtract(self.stock, positions, left)
        return left

    def options(self, positions: Shorts) -> Options:
        """Every legal choice of each position's mover. The first is to make no exchange."""
        (herds, supplies), give = self._movers(positions), self.exchanges.give
        affordable = np.ones((len(herds), give.shape[1]), bool)
        _strike_out(herds, give, affordable)
        owner, choice = np.divmod(np.flatnonzero(affordable), give.shape[1])
        leaves = np.empty((len(owner), 8), np.int16)
        tables = give, self._line, self.exchanges.arrivals
        count = _options(herds, supplies, *tables, owner, choice, leaves)
        return Options(owner[:count], choice[:count], leaves[:count])

    def results(self, positions: Shorts) -> RollResults:
        """What each case of the roll table makes of each position's mover."""
        (herds, supplies), cases = self._movers(positions), len(self.rolls.cases)
        of_case = np.empty((len(herds), cases), np.int64)
        owner, has_joker = np.empty(of_case.size, np.int64), np.empty(of_case.size, bool)
        leaves = np.empty((of_case.size, 8), np.int16)
        after, codes = np.empty((8, cases), np.int16), np.empty((2, cases), np.int64)
        given = herds, supplies, guard_of(herds), self._effects, self.rolls.keeps_joker
        count = _results(*given, self.grid.radix, after, codes, owner, leaves, has_joker, of_case)
        won = wins(self.rules, leaves[:count], has_joker[:count])
        return RollResults(owner[:count], leaves[:count], won, of_case)

    def _movers(self, positions: Shorts) -> tuple[Shorts, Shorts]:
        """Each mover's herd, and what it could still get."""
        herds = np.ascontiguousarray(positions[:, 0])
        supplies = supplies_from(self.rules, herds, self.in_stock(positions))
        return herds, np.asarray(supplies, np.int16)


def exchanged(positions: Shorts, owner: Integers, leaves: Shorts) -> Shorts:
    """The positions `owner`, in which the mover now holds `leaves`."""
    after = positions.take(owner, axis=0)
    after[:, 0] = leaves
    return after


def passed_on(positions: Shorts, owner: Integers, leaves: Shorts) -> Shorts:
    """The same once the turn is over: the mover sits last, and has the badger alone if at all."""
    after = np.roll(positions, -1, axis=1).take(owner, axis=0)
    after[np.flatnonzero(leaves[:, BADGER]), :, BADGER] = 0
    after[:, -1] = leaves
    return after


@kernel
def _subtract(stock: Shorts, positions: Shorts, left: Shorts) -> None:
    """left (positions, 8) = `stock` less the sum over the seats, which numpy is slow to take."""
    for at in range(len(positions)):
        for piece in range(8):
            left[at, piece] = stock[piece]
        for seat in range(positions.shape[1]):
            for piece in range(8):
                left[at, piece] -= positions[at, seat, piece]


@kernel
def _strike_out(herds: Shorts, give: Shorts, affordable: Mask) -> None:
    """Clears (n, choices) `affordable` where a herd lacks a column of (8, choices) `give`."""
    for at in range(len(herds)):
        for animal in range(BADGER):
            held = herds[at, animal]
            for choice in range(give.shape[1]):
                affordable[at, choice] &= give[animal, choice] <= held


@kernel
def _options(
    herds: Shorts,
    supplies: Shorts,
    give: Shorts,
    line: Indices,
    arrivals: Shorts,
    owner: Integers,
    chosen: Integers,
    leaves: Shorts,
) -> int:
    """Cuts the affordable choices in `owner` and `chosen` to the legal ones, as in `Options`.

    It is `ExchangeTable.options`, compiled, and with a stock for each herd.

    herds, supplies : (n, 8)
    line, arrivals  : `arrivals[line[choice, animal] + supply]` arrive, or asking is illegal (-1)
    """
    count = 0
    for option in range(len(owner)):
        at, choice = owner[option], chosen[option]
        barred = arrives = False
        for animal in range(BADGER):
            got = arrivals[np.uint32(line[choice, animal] + supplies[at, animal])]
            barred, arrives = barred | (got < 0), arrives | (got > 0)
            leaves[count, animal] = herds[at, animal] - give[animal, choice] + got
        leaves[count, BADGER] = herds[at, BADGER]
        owner[count], chosen[count] = at, choice
        count += choice == 0 or (arrives and not barred)  # Or it is written over.
    return count


@kernel
def _results(
    herds: Shorts,
    supplies: Shorts,
    guards: Integers,
    effects: Shorts,
    keeps_joker: Mask,
    radix: Integers,
    after: Shorts,
    codes: Integers,
    owner: Integers,
    leaves: Shorts,
    has_joker: Mask,
    of_case: Integers,
) -> int:
    """Lists the distinct results in the last four, as in `RollResults`, and counts them.

    It is `RollTable.after` for every case. Many rolls do the same, and need be judged only once.

    effects      : (4, guards, 7, counts, cases) `after` of `unlimited` and of `full`, and then
                   their `earns_badger`
    after, codes : (8, cases) and (2, cases) scratch, for every case and for the distinct ones
    """
    count, cases = 0, len(keeps_joker)
    for at in range(len(herds)):
        guard, is_holder, begin = guards[at], herds[at, BADGER] > 0, count
        for case in range(cases):
            after[BADGER, case], codes[0, case] = 0, 0
        for animal in range(BADGER):
            held = herds[at, animal]
            box = held + supplies[at, animal]
            for case in range(cases):
                due = effects[0, guard, animal, held, case]
                most = effects[1, guard, animal, box, case]
                after[animal, case] = due if due < most else most
                codes[0, case] += after[animal, case] * radix[animal]
            for case in range(cases):
                earns = effects[2, guard, animal, held, case] & effects[3, guard, animal, box, case]
                after[BADGER, case] |= earns
        for case in range(cases):
            if not is_holder and not keeps_joker[case]:
                of_case[at, case] = -1
                continue
            has_joker[count] = is_holder and keeps_joker[case]
            code = 4 * codes[0, case] + 2 * after[BADGER, case] + has_joker[count]
            codes[1, count - begin], found = code, 0
            while codes[1, found] != code:
                found += 1
            of_case[at, case] = begin + found
            if begin + found == count:
                owner[count] = at
                for piece in range(8):
                    leaves[count, piece] = after[piece, case]
                count += 1
    return count
