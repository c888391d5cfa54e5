"""Which herds are sure to win under some play: almost-sure reachability.

A herd stays alive while it has a path to a win by choices that never risk a dead herd. Dropping
the others makes more choices risky, so the search repeats until it drops none. The Bellman
kernels do the search on three values: 0 for a herd with a path, 1 for none yet, inf for dead.
The mean of these is below 1 just when a roll can reach a path and cannot reach a dead herd, and
whole-number weights make that test exact.
"""

import numpy as np

from superfarmer_math.solver.bellman.update import Bellman
from superfarmer_math.support import progress
from superfarmer_math.support.arrays import Floats, Indices, Integers


def sure_play(bellman: Bellman) -> Floats:
    """A table with which, by the choices left in `bellman.chosen`, every live herd is sure to win.

    Settled herds have their value and dead ones inf. The others have a rank: their choice can
    roll to a lower one.
    """
    unsettled = alive = bellman.cells_of(bellman.unsettled)
    found = alive[bellman.exits[alive]]  # While no herd is dead, these need no search.
    while True:
        ranks, chosen = _safe_paths(bellman, unsettled, alive, found)
        if np.isfinite(ranks[alive]).all():
            bellman.chosen[:] = chosen
            return ranks
        alive, found = alive[np.isfinite(ranks[alive])], found[:0]


def _safe_paths(
    bellman: Bellman, unsettled: Integers, waiting: Integers, found: Integers
) -> tuple[Floats, Indices]:
    marks, ranks = np.zeros(bellman.size), bellman.settled_values(near=1.0, cost=1.0)
    marks[unsettled] = ranks[unsettled] = np.inf
    marks[waiting] = 1
    stepped, chosen = np.empty(bellman.size), np.full(bellman.size, -1, np.int32)
    scope, covered, rank = bellman.unsettled, len(unsettled), 3
    marks[found], ranks[found], chosen[found] = 0, rank, bellman.chosen[found]
    waiting = waiting[marks[waiting] == 1]
    while len(waiting):
        progress.report(f"finding a sure way to win for {len(waiting):,} herds")
        if len(waiting) < covered // 2:
            scope, covered = bellman.scope_of(waiting), len(waiting)
        bellman.step(scope, marks, 0.0, 0.0, stepped)
        found, rank = waiting[stepped[waiting] < 1], rank + 1
        if not len(found):
            break
        marks[found], ranks[found], chosen[found] = 0, rank, bellman.chosen[found]
        marks[waiting[stepped[waiting] == np.inf]] = np.inf  # Every choice is a risk, for good.
        waiting = waiting[marks[waiting] == 1]
    return ranks, chosen
