"""The expected turns of one fixed play, for every herd of the core.

The unknowns are the herds that the play rolls from. Most can be met only once in a game, so they
are peeled off and found by substitution. Only the few on or after a cycle need a linear solver.
"""

import numpy as np
from numpy import uint64 as at
from numpy.typing import NDArray
from scipy import sparse

from superfarmer_math.chain.linear import solve_transient
from superfarmer_math.solver.jit import kernel, run_one
from superfarmer_math.solver.roll_kernels import WON
from superfarmer_math.solver.sweeps import Floats, Indices, Sweeps


def evaluated(sweeps: Sweeps, chosen: Indices, guide: Floats, survival: float = 1.0) -> Floats:
    """The values of the play that rolls from `chosen` and takes the joker for the least `guide`.

    Herds with the choice -1 get inf. The game goes on after a roll with the chance `survival`.
    """
    used = np.zeros(len(sweeps.rolling) + 1, bool)
    used[chosen] = True
    cells = np.flatnonzero(used[:-1])
    numbers = np.empty(len(used), np.int32)
    numbers[cells], numbers[-1] = np.arange(len(cells)), len(cells)
    labels = numbers[chosen]
    following = sweeps.traced(cells, guide, labels)
    weights, denominator = sweeps.rolls.weights, sweeps.rolls.denominator / survival

    rolling = np.full(len(cells) + 1, np.inf)
    order, entries = np.empty(len(cells), np.int32), np.zeros(len(cells), np.int32)
    peeled = run_one(lambda: _peel(following, entries, order))
    kept = np.flatnonzero(entries)
    moves, gains = _system(following[kept], kept, weights / denominator)
    rolling[kept] = run_one(lambda: solve_transient(moves, gains))
    run_one(lambda: _substitute(following, order[:peeled], weights, denominator, rolling))
    return np.asarray((1 + rolling)[labels])


def _system(
    following: Indices, kept: NDArray[np.intp], chances: Floats
) -> tuple[sparse.csr_array, Floats]:
    rows, outcomes = np.nonzero(following >= 0)
    columns = np.searchsorted(kept, following[rows, outcomes])
    moves = sparse.csr_array((chances[outcomes], (rows, columns)), shape=(len(kept), len(kept)))
    return moves, np.where(following == WON, 0, chances).sum(axis=1)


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
    following: Indices, order: Indices, weights: Floats, denominator: float, rolling: Floats
) -> None:
    for index in range(len(order) - 1, -1, -1):
        herd, total, leaving = order[index], 0.0, denominator
        for outcome in range(len(weights)):
            after = following[at(herd), outcome]
            if after != WON:
                total += weights[outcome]
            if after == herd:
                leaving -= weights[outcome]
            elif after >= 0:
                total += weights[outcome] * rolling[at(after)]
        rolling[at(herd)] = total / leaving
