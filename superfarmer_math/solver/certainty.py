"""Which herds are sure to win under some play: almost-sure reachability.

A herd stays alive while it has a path to a win by choices that never risk a dead herd. Dropping
the others makes more choices risky, so the search repeats until it drops none. The Bellman
kernels do the search on three values: 0 for a herd with a path, 1 for none yet, inf for dead.
The mean of these is below 1 just when a roll can reach a path and cannot reach a dead herd, and
whole-number weights make that test exact.
"""

import numpy as np
from numpy.typing import NDArray

from superfarmer_math import progress
from superfarmer_math.solver.sweeps import Floats, Indices, Sweeps


def sure_play(sweeps: Sweeps) -> tuple[Floats, Indices]:
    """Each core herd's fewest turns to a win that risks nothing, or inf, and a choice for it."""
    alive = np.ones(sweeps.size, bool)
    while True:
        turns, chosen = _safe_paths(sweeps, alive)
        if np.array_equal(np.isfinite(turns), alive):
            return turns, chosen
        alive = np.isfinite(turns)


def _safe_paths(sweeps: Sweeps, alive: NDArray[np.bool_]) -> tuple[Floats, Indices]:
    marks, turns = np.where(alive, 1.0, np.inf), np.full(sweeps.size, np.inf)
    chosen = np.full(sweeps.size, -1, np.int32)
    stepped, choices = marks.copy(), chosen.copy()
    rolling_rows, level = sweeps.rolling_rows, 1
    while len(waiting := np.flatnonzero(marks == 1)):
        level += 1
        progress.report(f"finding the herds that can win in {level} turns")
        sweeps.roll(marks, 0.0, rolling_rows)
        sweeps.choose(0.0, stepped, choices, _rows_of(waiting, sweeps.core))
        found = waiting[stepped[waiting] < 1]
        if not len(found):
            break
        marks[found], turns[found], chosen[found] = 0, level, choices[found]
        rolling_rows = _rows_of(np.flatnonzero(sweeps.rolling == 1), sweeps.rolled_from)
    return turns, chosen


def _rows_of(cells: NDArray[np.intp], starts: Indices) -> Indices:
    """The rows that hold any of these rising cells."""
    rows = np.searchsorted(starts, cells.astype(np.int32), side="right") - 1
    return rows[np.flatnonzero(np.diff(rows, prepend=-1))].astype(np.int32)
