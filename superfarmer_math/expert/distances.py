"""How far a herd is from winning when it plays alone: the feature that matters most.

    distance = sqrt(expected turns / (1 + the most that any herd needs))

It runs from 0, for a herd that has won, to just under 1, also for one that is not sure to win. The
root spreads out the last few turns, where a turn counts for most.
"""

from collections.abc import Callable

import numpy as np
from numpy.typing import NDArray

from superfarmer_math.expert.moves import Counts
from superfarmer_math.solver.values import ValueTable
from superfarmer_math.support.arrays import Floats, Integers
from superfarmer_math.support.compiling import allocating_kernel

Singles = NDArray[np.float32]

_SLOTS = 1_048_573  # A prime, so that herds spread over all of them.
_BITS = 20
_ONE = (1 << _BITS) - 1


class Distances:
    """The distances of herds, with a cache that never changes an answer.

    A slot holds a herd's code and its distance in one integer, so threads can share the slots.
    """

    def __init__(self, values: ValueTable) -> None:
        self._values, self._radix = values, values.grid.radix
        finite = values.values[np.isfinite(values.values)]
        self._most = 1 + float(finite.max(initial=1))
        self._slots = np.zeros((2, min(values.grid.herds, _SLOTS)), np.int64)

    def before_turn(self, herds: Counts) -> Singles:
        """(n,) from (n, 8): at the start of a turn."""
        return self._cached(herds, self._slots[0], self._values.of_herds)

    def before_roll(self, herds: Counts) -> Singles:
        """The same after the exchange. It is 0 just where the herd has won, by the joker too."""
        return self._cached(herds, self._slots[1], self._turns_rolling)

    def _turns_rolling(self, herds: Integers) -> Floats:
        return np.where(self._values.grid.wins(herds), 0, 1 + self._values.of_rolls(herds))

    def _cached(
        self, herds: Counts, slots: Integers, turns_of: Callable[[Integers], Floats]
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


@allocating_kernel
def _look_up(herds: Counts, radix: Integers, slots: Integers, distances: Singles) -> None:
    """(n,) from (n, 8): each herd's distance, or -1 where its slot holds another herd or none."""
    for at in range(len(herds)):
        code = 0
        for piece in range(8):
            code += herds[at, piece] * radix[piece]
        kept = slots[np.uint64(code) % np.uint64(_SLOTS)]
        distances[at] = (kept & _ONE) / (_ONE + 1) if kept >> _BITS == code + 1 else -1
