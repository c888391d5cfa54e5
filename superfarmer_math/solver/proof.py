"""The proved error of a table of expected turns.

Let v be finite and at least 1 on herds that have not won, and let one simultaneous Bellman step
move it by at most d < 1 in every herd. Then v / (1 + d) <= optimum <= v / (1 - d).
docs/method.md has the proof.
"""

import math

import numpy as np
from numpy.typing import NDArray

from superfarmer_math.errors import NotConverged

ROUNDING = 64 * 2.0**-53
"""The relative error of one Bellman step in floats. A step sums at most 50 non-negative products,
divides once and adds once, and a minimum is exact: under 53 roundings on any path."""


def proved_slack(values: NDArray[np.float64], stepped: NDArray[np.float64]) -> float:
    """The d of the theorem for `values`, from their Bellman step as floats computed it."""
    finite = values != np.inf
    values, stepped = values[finite], stepped[finite]
    slack = math.inf
    if (values >= 1).all() and np.isfinite(stepped).all():
        moved = float(np.abs(stepped - values).max(initial=0.0))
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
