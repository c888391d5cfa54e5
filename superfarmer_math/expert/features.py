"""What the network is told about a position: numbers of rows in its table of embeddings.

Each seat is described by its own counts, the worth of its herd, its place in the playing order,
which of the animals that it lacks are sold out, its distance from winning, and the distance of its
nearest rival. The counts in the stock are told to every seat. What matters most is the

    distance = sqrt(expected turns when playing alone / (1 + the most that any herd needs))

It runs from 0, for a herd that has won, to just under 1, also for one that is not sure to win. The
root spreads out the last few turns, where a turn counts for most.
"""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from superfarmer_math.expert.successors import Shorts, shared_stock
from superfarmer_math.game.pieces import MAX_SEATS, SPECIES
from superfarmer_math.game.rules import Rules
from superfarmer_math.solver.values import ValueTable
from superfarmer_math.support.arrays import Floats, Integers
from superfarmer_math.support.compiling import kernel

Singles = NDArray[np.float32]
Rows = NDArray[np.uint32]

WORTH, ORDER, SOLD_OUT, DISTANCE, RIVAL, STOCK = range(8, 14)
"""The features after a seat's eight counts. The stock's eight counts come last."""

_KNOTS = 24  # A distance lies between two of so many evenly spaced rows, and takes a part of each.
_GOAL_STEP, _WORTH_STEPS = 64, 96  # The row of the goal's worth, and how many rows worth has.
_SPECIES = len(SPECIES)
_SLOTS = 1_048_573  # A prime, so that herds spread over all of them.
_BITS = 20
_ONE = (1 << _BITS) - 1


class Features(NamedTuple):
    """Some positions, as the network reads them.

    own      : (positions, seats, 13) a row for each feature up to `RIVAL`
    between  : (positions, seats, 2) how far the two distances lie towards the next row
    stock    : (positions, 8) a row for each piece
    distance : (positions, seats)
    """

    own: Rows
    between: Singles
    stock: Rows
    distance: Singles


class Layout:
    """Feature f has the rows `first[f]:first[f + 1]`, whatever the number of seats."""

    def __init__(self, rules: Rules) -> None:
        counts = [count + 1 for count in shared_stock(rules).replace(badger=1).counts]
        others = [_WORTH_STEPS, 2 * MAX_SEATS, 1 << _SPECIES, _KNOTS + 1, _KNOTS + 1]
        self.first = np.cumsum([0, *counts, *others, *counts])
        self.rows = int(self.first[-1])
        self._goal = np.array(rules.goal.counts)
        self._worths = np.array([*rules.worth.values(), 0], np.int64)
        self._step = _GOAL_STEP / max(rules.worth_of(rules.goal), 1)

    def nearest_rows(self, other: "Layout") -> Integers:
        """(rows,): for each row, that of `other` with the same feature and the nearest count."""
        features = zip(np.diff(self.first), other.first, np.diff(other.first), strict=False)
        return np.concatenate(
            [first + np.minimum(np.arange(mine), theirs - 1) for mine, first, theirs in features]
        )

    def describe(
        self, positions: Shorts, stocks: Shorts, distances: Singles, rolling: bool
    ) -> Features:
        """`rolling` says that the mover's exchange is over."""
        own = np.empty((*distances.shape, STOCK), np.uint32)
        stock = np.empty(stocks.shape, np.uint32)
        features = Features(own, np.empty((*distances.shape, 2), np.float32), stock, distances)
        tables = self.first, self._goal, self._worths, self._step
        _describe(positions, stocks, rolling, *tables, *features)
        return features


@kernel
def _describe(
    positions: Shorts,
    stocks: Shorts,
    rolling: bool,
    first: Integers,
    goal: Integers,
    worths: Integers,
    step: float,
    own: Rows,
    between: Singles,
    stock: Rows,
    distances: Singles,
) -> None:
    """Fills in the first three fields of `Features`, from the fourth.

    positions, stocks : (n, seats, 8) and (n, 8)
    first             : as in `Layout`
    goal, worths      : (8,) a herd's worth times `step` is its row of `WORTH`
    """
    count, seats = distances.shape
    for at in range(count):
        for piece in range(8):
            stock[at, piece] = first[STOCK + piece] + stocks[at, piece]
        least = second = np.float32(1)  # The two least distances: one is each seat's rival's.
        for seat in range(seats):
            mine = distances[at, seat]
            greater = mine if mine > least else least
            least, second = mine if mine < least else least, greater if greater < second else second
        for seat in range(seats):
            worth = sold_out = 0
            for piece in range(8):
                own[at, seat, piece] = first[piece] + positions[at, seat, piece]
                worth += worths[piece] * positions[at, seat, piece]
            for animal in range(_SPECIES):
                within_reach = positions[at, seat, animal] + stocks[at, animal]
                sold_out += (within_reach < goal[animal]) << animal
            steps, most = int(worth * step), _WORTH_STEPS - 1
            own[at, seat, WORTH] = first[WORTH] + (steps if steps < most else most)
            own[at, seat, ORDER] = first[ORDER] + seat + MAX_SEATS * rolling
            own[at, seat, SOLD_OUT] = first[SOLD_OUT] + sold_out
            mine = distances[at, seat]
            for which in range(2):
                distance = mine if which == 0 else second if mine == least else least
                knot = int(distance * _KNOTS)
                own[at, seat, DISTANCE + which] = first[DISTANCE + which] + knot
                between[at, seat, which] = distance * _KNOTS - knot


class Distances:
    """The distances of herds, with a cache that never changes an answer.

    A slot holds a herd's code and its distance in one integer, so threads can share the slots.
    """

    def __init__(self, values: ValueTable) -> None:
        self._values, self._radix = values, values.grid.radix
        finite = values.values[np.isfinite(values.values)]
        self._most = 1 + float(finite.max(initial=1))
        self._slots = np.zeros((2, min(values.grid.herds, _SLOTS)), np.int64)

    def before_turn(self, herds: Shorts) -> Singles:
        """(n,) from (n, 8): at the start of a turn."""
        return self._cached(herds, self._slots[0], self._values.of_herds)

    def before_roll(self, herds: Shorts) -> Singles:
        """The same after the exchange. It is 0 just where the herd has won, by the joker too."""
        return self._cached(herds, self._slots[1], self._turns_rolling)

    def _turns_rolling(self, herds: Integers) -> Floats:
        return np.where(self._values.grid.wins(herds), 0, 1 + self._values.of_rolls(herds))

    def _cached(
        self, herds: Shorts, slots: Integers, turns_of: Callable[[Integers], Floats]
    ) -> Singles:
        distances = np.empty(len(herds), np.float32)
        _look_up(np.ascontiguousarray(herds), self._radix, slots, distances)
        if len(missed := np.flatnonzero(distances < 0)):
            asked = herds[missed].astype(np.int64)
            codes, first, which = np.unique(asked @ self._radix, True, True)
            share = np.minimum(turns_of(asked[first]) / self._most, 1)
            steps = np.ceil(np.sqrt(share) * _ONE).astype(np.int64)
            slots[codes % _SLOTS] = (codes + 1) << _BITS | steps
            distances[missed] = steps[which] / (_ONE + 1)
        return distances


@kernel
def _look_up(herds: Shorts, radix: Integers, slots: Integers, distances: Singles) -> None:
    """(n,) from (n, 8): each herd's distance, or -1 where its slot holds another herd or none."""
    for at in range(len(herds)):
        code = 0
        for piece in range(8):
            code += herds[at, piece] * radix[piece]
        kept = slots[np.uint64(code) % np.uint64(_SLOTS)]
        distances[at] = (kept & _ONE) / (_ONE + 1) if kept >> _BITS == code + 1 else -1
