"""The proved error of a table of expected turns.

Let v be finite and at least 1 on herds that have not won, and let one simultaneous Bellman step
move it by at most d < 1 in every herd. Then v / (1 + d) <= optimum <= v / (1 - d).
Where v is infinite, a search shows that no play is sure to win. docs/method.md has the proof.
"""

from __future__ import annotations

import math
from typing import TYPE_CHECKING

import numpy as np

from superfarmer_math.game.herd import Herd
from superfarmer_math.model.herds import as_herds
from superfarmer_math.support.errors import NotConverged

if TYPE_CHECKING:
    from superfarmer_math.model.grid import Grid
    from superfarmer_math.solver.bellman.update import Bellman
    from superfarmer_math.support.arrays import Floats

ROUNDING = 64 * 2.0**-53
"""The relative error of one Bellman step in floats. A step sums at most 49 products of one sign,
divides once and adds once, and a minimum is exact: 51 roundings. Tolls or a growth add under 10."""


def prove(
    bellman: Bellman, values: Floats, stepped: Floats | None = None, claimed: float = math.inf
) -> float:
    """The d of the theorem for a table of the core, of which no cell is taken on trust.

    To save work, `stepped` may be `bellman.stepped` of this table, if that was the last step taken.
    A `claimed` d is refused if the step refutes it, whatever the rounding.
    """
    if not values.min(initial=1) >= 1:  # Also true of a NaN, which the kernels must not meet.
        cell = int(np.argmin(values >= 1))
        raise _refusal(bellman, cell, f"is {values[cell]}, yet it needs at least 1 turn")
    slack = _slack(bellman, values, whole_step(bellman, values, stepped), claimed)
    _check_infinite(bellman, values)
    return slack


def whole_step(bellman: Bellman, values: Floats, stepped: Floats | None = None) -> Floats:
    """A Bellman step of every herd in the core. It completes `stepped`, if that is given."""
    if stepped is None:
        scope, stepped = bellman.whole, np.full(bellman.size, np.nan)
    else:
        scope = bellman.outside(bellman.unsettled)
    bellman.step(scope, values, bellman.objective.near, bellman.objective.cost, stepped)
    return stepped


def _check_infinite(bellman: Bellman, values: Floats) -> None:
    """Refuses an infinite value for a herd that some play is sure to win from.

    A step cannot show this, for a set of herds that risk each other stays infinite under it. So
    each is in doubt until it has no path to a finite herd that avoids those already proved dead.
    The marks are 0 for a path, 1 for none yet and inf for dead, as in `almost_sure`.
    """
    doubted = np.flatnonzero(values == np.inf)
    marks, stepped = np.zeros(bellman.size), np.empty(bellman.size)
    while len(doubted):
        marks[doubted], waiting, scope = 1, doubted, bellman.scope_of(doubted)
        while len(waiting):
            bellman.step(scope, marks, 0.0, 0.0, stepped)
            found = stepped[waiting] < 1
            if not found.any():
                break
            marks[waiting[found]], waiting = 0, waiting[~found]
        if not len(waiting):
            fault = f"is infinite, yet a play is sure to win from it ({len(doubted):,} are so)"
            raise _refusal(bellman, int(doubted[0]), fault)
        marks[waiting] = np.inf
        doubted = doubted[marks[doubted] == 0]


def slack_between(values: Floats, stepped: Floats) -> float:
    """The d of finite values and their step: the largest |Tv - v|, plus the rounding."""
    moved = float(np.abs(stepped - values).max(initial=0))
    return (moved + ROUNDING * float(stepped.max(initial=0))) * (1 + ROUNDING)


def _slack(bellman: Bellman, values: Floats, stepped: Floats, claimed: float) -> float:
    """The largest |Tv - v| over the finite values, plus the rounding. It uses up `stepped`."""
    if not len(values):
        return ROUNDING
    if values.max() == math.inf:
        finite = values < math.inf
        values, stepped = np.where(finite, values, 1.0), np.where(finite, stepped, 1.0)
    rounding = ROUNDING * float(stepped.max())
    change = np.abs(np.subtract(stepped, values, out=stepped), out=stepped)
    moved = float(change[worst := int(change.argmax())])
    slack = (moved + rounding) * (1 + ROUNDING)
    if not slack < 1:
        needed = "a proof needs less than 1"
    elif moved - rounding > claimed:
        needed = f"the table claims at most {claimed:.3g}"
    else:
        return slack
    raise _refusal(bellman, worst, f"moves by {moved:.3g} in one Bellman step, and {needed}")


def _refusal(bellman: Bellman, cell: int, fault: str) -> NotConverged:
    herd = herd_of_cell(bellman, cell)
    return NotConverged(f"The values prove no bound: that of the herd with {herd} {fault}.")


def herd_of_cell(bellman: Bellman, cell: int) -> Herd:
    row = int(bellman.core.searchsorted(cell, "right")) - 1
    return herd_in(bellman.grid, row, cell - int(bellman.core[row]))


def herd_in(grid: Grid, row: int, rabbits: int) -> Herd:
    """The herd at this place in a row."""
    return as_herds(grid.herds_of(np.array([row * grid.sizes[0] + rabbits])))[0]


def bounds(value: float, slack: float) -> tuple[float, float]:
    """A pair that holds the optimum, rounded outwards."""
    low, high = value / math.nextafter(1 + slack, 2), value / math.nextafter(1 - slack, 0)
    return math.nextafter(low, 0), math.nextafter(high, math.inf)
