"""The proved error of a table of expected turns.

Let v be finite and at least 1 on herds that have not won, and let one simultaneous Bellman step
move it by at most d < 1 in every herd. Then v / (1 + d) <= optimum <= v / (1 - d).
Where v is infinite, a search shows that no play is sure to win. docs/method.md has the proof.
"""

from __future__ import annotations

import math
from typing import TYPE_CHECKING

import numpy as np

from superfarmer_math.support.errors import NotConverged

if TYPE_CHECKING:
    from superfarmer_math.solver.bellman.update import Bellman
    from superfarmer_math.support.arrays import Floats

ROUNDING = 64 * 2.0**-53
"""The relative error of one Bellman step in floats. A step sums at most 50 non-negative products,
divides once and adds once, and a minimum is exact: under 53 roundings on any path."""


def prove(bellman: Bellman, values: Floats, stepped: Floats | None = None) -> float:
    """The d of the theorem for a table of the core, of which no cell is taken on trust.

    To save work, `stepped` may be `bellman.stepped` of this table, if that was the last step taken.
    """
    slack = _slack(values, whole_step(bellman, values, stepped))
    _check_infinite(bellman, values)
    return slack


def whole_step(bellman: Bellman, values: Floats, stepped: Floats | None = None) -> Floats:
    """A Bellman step of every herd in the core. It completes `stepped`, if that is given."""
    if stepped is None:
        scope, stepped = bellman.whole, np.full(bellman.size, np.nan)
    else:
        scope = bellman.outside(bellman.unsettled)
    bellman.step(scope, values, 1.0, 1.0, stepped)
    return stepped


def _check_infinite(bellman: Bellman, values: Floats) -> None:
    """Refuses an infinite value for a herd that some play is sure to win from.

    A step cannot show this, for a set of herds that risk each other stays infinite under it. So
    each is in doubt until it has no path to a finite herd that avoids those already proved dead.
    The marks are 0 for a path, 1 for none yet and inf for dead, as in `certainty`.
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
            raise NotConverged(
                f"The values prove no bound: {len(doubted):,} are infinite, "
                "yet a play is sure to win from their herds."
            )
        marks[waiting] = np.inf
        doubted = doubted[marks[doubted] == 0]


def _slack(values: Floats, stepped: Floats) -> float:
    if not (finite := values != np.inf).all():
        values, stepped = values[finite], stepped[finite]
    slack = math.inf
    if (values >= 1).all() and np.isfinite(stepped).all():
        change = stepped - values
        moved = float(np.abs(change, out=change).max(initial=0.0))
        slack = (moved + ROUNDING * float(stepped.max(initial=1.0))) * (1 + ROUNDING)
    if not slack < 1:
        raise NotConverged(
            f"The values prove no bound: one Bellman step moves them by {slack:.3g}, "
            "and a proof needs less than 1."
        )
    return slack


def bounds(value: float, slack: float) -> tuple[float, float]:
    """A pair that holds the optimum, rounded outwards."""
    low, high = value / math.nextafter(1 + slack, 2), value / math.nextafter(1 - slack, 0)
    return math.nextafter(low, 0), math.nextafter(high, math.inf)
