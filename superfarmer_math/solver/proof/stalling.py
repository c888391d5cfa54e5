"""A lower bound on the cost where a turn may cost nothing, so that play can stall.

Let v be bounded, 0 on won herds, and v <= Tv. Then cost so far + v(herd) never falls on average, so
a play that ends costs at least v. For a chance of failing, with v <= 1, so does one that never
ends. Where v is 0 there is nothing to check, as no cost is negative.

Floats can show v <= Tv in two ways: by a margin that is wider than rounding, or by not rounding.
"""

import contextlib
import math

import numpy as np

from superfarmer_math.solver.bellman.policy_evaluation import PolicyEvaluation
from superfarmer_math.solver.bellman.update import Bellman
from superfarmer_math.solver.objective import WORTH
from superfarmer_math.solver.proof.bounds import ROUNDING
from superfarmer_math.support.arrays import Floats, Integers
from superfarmer_math.support.errors import NotConverged

WIDEST = 1e-6
"""Of the largest value: bounds that are further apart are refused."""

_MARGIN, _ROUNDS = 4 * ROUNDING, 30
_MOST_SWEEPS, _MOST_WORK = 5_000, 10**8


def lower_bounds(bellman: Bellman, herds: Integers, costs: Floats, largest: float) -> Floats:
    """Such a v, just below `costs`: those of the play in `bellman.chosen`. Only `herds` differ."""
    enough = costs[herds] - WIDEST * largest
    for method in _by_margin, _by_exact_steps:
        with contextlib.suppress(NotConverged):  # The equations of a stalling play are singular.
            if (low := method(bellman, herds, costs, enough, largest)) is not None:
                return low
    raise NotConverged(
        "In this game play can stall at no cost, for ever or for very long, and no bound could be "
        "proved. Give a turn a small cost, as in aims.cost(turn=0.001, wolf=1)."
    )


def _by_margin(
    bellman: Bellman, herds: Integers, costs: Floats, enough: Floats, largest: float
) -> Floats | None:
    """Policy iteration with a margin off each turn, until the true step leaves room for rounding.

    None if some play gains too much by the margin, as one does that stalls.
    """
    objective, values, above_0 = bellman.objective, costs.copy(), herds
    cheaper = bellman.aimed(objective._replace(cost=objective.cost - _MARGIN * largest))
    evaluation = PolicyEvaluation(cheaper, len(herds))
    for _ in range(_ROUNDS):
        evaluation.evaluate(above_0, values)
        np.maximum(values, 0, out=values)
        if not (values[herds] >= enough).all():
            break
        above_0 = above_0[values[above_0] > 0]
        stepped = bellman.stepped(values, objective.near, objective.cost)
        if (values[above_0] <= stepped[above_0] * (1 - 2 * ROUNDING)).all():
            return values
    return None


def _by_exact_steps(
    bellman: Bellman, herds: Integers, costs: Floats, enough: Floats, largest: float
) -> Floats | None:
    """Lowers the values until a step lowers none, in multiples of a unit whose sums are exact.

    The herds among which play can stall end with one and the same value, which needs no margin.
    It takes many sweeps, so it suits only a small game. None if they do not suffice.
    """
    tolls = bellman.objective.tolls
    assert tolls is not None
    most_lost = int((tolls.losses & WORTH).max()) * 7
    most = 2 * largest + tolls.lost * most_lost + tolls.fox + tolls.wolf
    unit = 2.0 ** (math.ceil(math.log2(most * bellman.rolls.denominator)) - 52)
    lost, fox, wolf = (price // unit * unit for price in (tolls.lost, tolls.fox, tolls.wolf))
    tolls = tolls._replace(lost=lost, fox=fox, wolf=wolf)
    exact, values = bellman.aimed(bellman.objective._replace(tolls=tolls)), costs.copy()
    values[herds] = low = np.floor(np.minimum(costs[herds], 2 * largest) / unit) * unit
    for _ in range(min(_MOST_SWEEPS, _MOST_WORK // max(len(bellman.rolling), 1))):
        stepped = np.floor(exact.stepped(values, near=0.0, cost=0.0)[herds] / unit) * unit
        if not (low >= enough).all():
            break
        if (low <= stepped).all():
            return values
        values[herds] = low = np.minimum(low, stepped)
    return None
