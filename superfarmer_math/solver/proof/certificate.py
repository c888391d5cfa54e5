"""The whole proof again, for a table that came from anywhere.

Only the rules and the restriction are taken as given: they say what is claimed. The core is found
anew from them, and every stored value goes through the check of `bounds`.
"""

import math

import numpy as np

from superfarmer_math.solver.bellman.update import Bellman
from superfarmer_math.solver.proof import bounds as proof
from superfarmer_math.solver.values import ValueTable
from superfarmer_math.support import progress
from superfarmer_math.support.arrays import Indices
from superfarmer_math.support.errors import NotConverged


def verify(table: ValueTable, threads: int) -> float:
    """The slack d that the table's values prove now, or `NotConverged` naming a herd that fails.

    The table's own claim, `tolerance`, is refused if a step refutes it. Another release may round its
    sums otherwise, so d can exceed a true claim by twice the allowance for rounding.
    """
    if table.won != 0 or table.relative_tolerance != 0 or not 0 <= table.tolerance < 1:
        raise NotConverged("The values prove no bound: they are not a table of expected turns.")
    if not table.grid.winning_sets:
        _check_layout(table, np.zeros(table.grid.rows + 1, np.int32), math.inf)
        return 0.0
    with progress.working("Checking the proof"):
        bellman = Bellman(table.rules, table.restriction, threads)
        _check_layout(table, bellman.core, 1.0)
        # A copy, as the kernels are compiled for one kind of array.
        return proof.prove(bellman, np.array(table.values, np.float64), claimed=table.tolerance)


def _check_layout(table: ValueTable, core: Indices, near: float) -> None:
    """Refuses a table that stores other herds than the core, or misvalues those outside it."""
    if table.core.shape != core.shape or table.core[0] != 0:
        fault = "their rows are not those of this stock"
    elif len(rows := np.flatnonzero(table.core[1:] != core[1:])):
        row = int(rows[0])
        rabbits = max(min(int(table.core[row + 1]), int(core[row + 1])) - int(core[row]), 0)
        herd = proof.herd_in(table.grid, row, rabbits)
        fault = f"the stored herds differ from the core of these rules, first at {herd}"
    elif table.values.shape != (core[-1],):
        fault = f"there are {table.values.size:,} of them, for a core of {core[-1]:,} herds"
    elif table.near != near:
        fault = f"an unwon herd outside the core needs {near:g} turns, not {table.near:g}"
    else:
        return
    raise NotConverged(f"The values prove no bound: {fault}.")
