"""Which herds are sure to win under some play: almost-sure reachability.

    alive = the largest set A from each herd of which a win can be reached by choices that stay in A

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


def proper_policy(bellman: Bellman) -> Floats:
    """Leaves in `bellman.chosen` a *proper* policy: one that is sure to win from every live herd.

    In the table that it returns, settled herds have their value and dead ones inf. The others have
    a rank: their choice can roll to a lower one, so a joker that is greedy for it is proper too.
    """
    unsettled = alive = bellman.cells_of(bellman.unsettled)
    found = alive[bellman.exits[alive]]  # While no herd is dead, these need no search.
    while True:
        ranks, chosen = search_backwards(bellman, unsettled, alive, found)
        if np.isfinite(ranks[alive]).all():
            bellman.chosen[:] = chosen
            return ranks
        alive, found = alive[np.isfinite(ranks[alive])], found[:0]


def search_backwards(
    bellman: Bellman, unsettled: Integers, waiting: Integers, found: Integers
) -> tuple[Floats, Indices]:
    """Each herd's rank, or inf if it has no safe path to a win, and the choice that gave it.

    unsettled, waiting, found : cells; those of them that are alive; and those known to have a path
    """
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
