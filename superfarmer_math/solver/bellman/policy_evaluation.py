"""The expected turns of one fixed play, for the herds of the core.

The unknowns are the herds that the play rolls from. Most can be met only once in a game, so they
are peeled off and found by substitution. Only the few on or after a cycle need a linear solver.
"""

import numpy as np
from numpy import uint64 as at
from scipy import sparse

from superfarmer_math.linalg.floats import solve_transient
from superfarmer_math.solver.bellman.roll_kernels import KNOWN
from superfarmer_math.solver.bellman.update import Bellman
from superfarmer_math.support.arrays import Floats, Indices, Integers
from superfarmer_math.support.compiling import kernel
from superfarmer_math.support.threads import run_one


class PolicyEvaluation:
    """Values the play in `bellman.chosen`. Its large arrays are kept: fresh memory is slow."""

    def __init__(self, bellman: Bellman, most_herds: int) -> None:
        self._bellman = bellman
        self._used = np.zeros(len(bellman.rolling), bool)
        self._numbers = np.empty(len(bellman.rolling), np.int32)
        self._labels = np.full(bellman.size, KNOWN, np.int32)
        self._following = np.empty((most_herds, len(bellman.rolls.weights)), np.int32)

    def evaluate(self, herds: Integers, values: Floats, survival: float = 1.0) -> None:
        """Set the `values` of `herds`, with all the others taken as known.

        The joker goes for the least of the values as they were. The game goes on after a roll
        with the chance `survival`.
        """
        bellman = self._bellman
        cells, unknowns, following, gains = self._equations(herds, values)
        weights, denominator = bellman.rolls.weights, bellman.rolls.denominator / survival
        rolling = bellman.rolling[cells]  # The last step's means are a good guess.
        run_one(lambda: _solve(following, gains, weights, denominator, rolling))
        values[herds] = (1 + np.maximum(rolling, 0))[unknowns]

    def recurring(self, herds: Integers, values: Floats) -> Integers:
        """Those of `herds` that the play can meet on or after a cycle. It solves nothing."""
        cells, unknowns, following, _ = self._equations(herds, values)
        order, entries = np.empty(len(cells), np.int32), np.zeros(len(cells), np.int32)
        run_one(lambda: _peel(following, entries, order))
        return np.asarray(herds[entries[unknowns] > 0])

    def _equations(
        self, herds: Integers, values: Floats
    ) -> tuple[Integers, Indices, Indices, Floats]:
        """The cells rolled from, each herd's number among them, and `roll_kernels.trace`."""
        targets = self._bellman.chosen[herds]
        self._used[targets] = True
        cells = np.flatnonzero(self._used)
        self._used[cells], self._numbers[cells] = False, np.arange(len(cells), dtype=np.int32)
        self._labels[herds] = unknowns = self._numbers[targets]
        following = self._following[: len(cells)]
        gains = self._bellman.trace(cells, values, self._labels, following)
        self._labels[herds] = KNOWN
        return cells, unknowns, following, gains


def _solve(
    following: Indices, gains: Floats, weights: Floats, denominator: float, rolling: Floats
) -> None:
    order, entries = np.empty(len(gains), np.int32), np.zeros(len(gains), np.int32)
    peeled = _peel(following, entries, order)
    kept, numbers = np.flatnonzero(entries), np.empty(len(gains), np.int64)
    numbers[kept] = np.arange(len(kept))
    moves = _moves(following[kept], numbers, weights / denominator)
    rolling[kept] = solve_transient(moves, gains[kept] / denominator, rolling[kept])
    _substitute(following, gains, order[:peeled], weights, denominator, rolling)


def _moves(following: Indices, numbers: Integers, chances: Floats) -> sparse.csr_array:
    unknown = following != KNOWN
    starts = np.concatenate([[0], np.cumsum(np.count_nonzero(unknown, axis=1))])
    data = np.broadcast_to(chances, following.shape)[unknown], numbers[following[unknown]], starts
    return sparse.csr_array(data, shape=(len(following), len(following)))


@kernel
def _peel(following: Indices, entries: Indices, order: Indices) -> int:
    """Kahn's ordering, blind to self-loops. What it cannot order is left with `entries`."""
    for herd in range(len(following)):
        for outcome in range(following.shape[1]):
            after = following[herd, outcome]
            if after >= 0 and after != herd:
                entries[at(after)] += 1
    count = 0
    for herd in range(len(following)):
        if entries[herd] == 0:
            order[count] = herd
            count += 1
    done = 0
    while done < count:
        herd = order[done]
        done += 1
        for outcome in range(following.shape[1]):
            after = following[at(herd), outcome]
            if after >= 0 and after != herd:
                entries[at(after)] -= 1
                if entries[at(after)] == 0:
                    order[count] = after
                    count += 1
    return count


@kernel
def _substitute(
    following: Indices,
    gains: Floats,
    order: Indices,
    weights: Floats,
    denominator: float,
    rolling: Floats,
) -> None:
    for index in range(len(order) - 1, -1, -1):
        herd, total, leaving = order[index], gains[order[index]], denominator
        for outcome in range(len(weights)):
            after = following[at(herd), outcome]
            if after == herd:
                leaving -= weights[outcome]
            elif after >= 0:
                total += weights[outcome] * rolling[at(after)]
        rolling[at(herd)] = total / leaving
