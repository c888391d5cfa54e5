"""The least mean cost, and the least chance of a raid before the win.

Where a turn costs something, the proof is that of the expected turns. Where it costs next to
nothing, play can stall, and a small residual proves nothing. Two *margins* do:

- Solve with a little more for each turn. A play that is greedy for those values cannot stall, and
  it costs no more than they say. That is the plan, so among equals it is the quickest.
- Take a little off each turn, and find values that the true step does not lower. No play that
  ends can cost less than they say.
"""

import contextlib
import math
from typing import NamedTuple

import numpy as np

from superfarmer_math.solver.aiming.search import Proved, Search
from superfarmer_math.solver.bellman import Bellman
from superfarmer_math.solver.objective import WORTH, Objective, RollCosts
from superfarmer_math.solver.policy_iteration import PolicyEvaluation
from superfarmer_math.solver.proof import ROUNDING, search_backwards
from superfarmer_math.support import progress
from superfarmer_math.support.arrays import Floats, Indices, Integers
from superfarmer_math.support.errors import NotConverged

_MARGIN = 32 * ROUNDING
"""Of the largest value: well above what rounding and ties can take from it."""

_LEAST_SHARE_OF_TURNS = 0.01
"""If the turns make up less of the cost than this, the margins give the narrower bounds."""

_ABOVE_ANY_COST = 2.0**40

_WIDEST = 1e-6
"""Of the largest value: bounds that are further apart are refused."""

_LOWER_MARGIN, _ROUNDS = 4 * ROUNDING, 30
_MOST_SWEEPS, _MOST_WORK = 5_000, 10**8


class _Start(NamedTuple):
    """A proper play: the choices of `herds`, and a table whose greedy joker goes with them."""

    herds: Integers
    chosen: Indices
    ranks: Floats

    def values(self, bellman: Bellman) -> Floats:
        bellman.chosen[:], values = self.chosen, self.ranks.copy()
        PolicyEvaluation(bellman, len(self.herds)).evaluate(self.herds, values)
        return values


def least_cost(search: Search, objective: Objective, unit: float) -> Proved:
    """The objective has its costs in this `unit`."""
    herds = search.alive(bellman := search.bellman.aimed(objective))
    turns = search.fastest.values[herds]
    start = _Start(herds, search.chosen, search.filled(bellman, herds, turns * _ABOVE_ANY_COST))
    values = start.values(bellman)
    largest = float(values[herds].max(initial=1))
    if objective.cost * turns.max(initial=1) < _LEAST_SHARE_OF_TURNS * largest:
        return _by_margins(search, bellman, start, largest, unit)
    table = search.improved(bellman, herds, values, objective.cost / 100)
    return Proved(table, table, table.tolerance / objective.cost * (1 + ROUNDING))


def least_raided(search: Search, roll_costs: RollCosts) -> Proved:
    """A herd with no path to a win but through a raid is worth exactly 1, and is held still."""
    bellman = search.bellman.aimed(Objective(0.0, roll_costs=roll_costs))
    cells, turns = np.arange(bellman.size), search.fastest.values
    ranks, found = search_backwards(bellman, cells, cells, cells[:0])
    # The fastest play is the better start, where there is one. The search's play leads to it.
    alive, hopeful = turns < np.inf, ranks < np.inf
    ranks = np.where(alive, turns, ranks + turns.max(initial=0, where=alive)) * _ABOVE_ANY_COST
    chosen = np.where(alive, search.chosen, found)
    start = _Start(cells[hopeful], chosen, np.where(hopeful, ranks, 1.0))
    proved = _by_margins(search, bellman, start, 1.0, 1.0)
    hopeless = 1 - 4 * proved.play.tolerance - proved.play.objective.cost
    return proved._replace(fastest=search.fastest, hopeless=hopeless)


def _by_margins(
    search: Search, bellman: Bellman, start: _Start, largest: float, unit: float
) -> Proved:
    objective, herds = bellman.objective, start.herds
    dearer = bellman.aimed(objective._replace(cost=objective.cost + _MARGIN * largest))
    play = search.improved(dearer, herds, start.values(dearer), _MARGIN * largest / 8)
    own = _Start(herds, bellman.chosen, play.values).values(bellman)
    progress.report("proving that no play does better")
    low, high = _lower_bounds(bellman, herds, own, largest)[herds], play.values[herds]
    error = np.maximum(np.abs(high - own[herds]), np.abs(own[herds] - low)).max(initial=0)
    absolute = (float(error) + ROUNDING * largest) * unit
    return Proved(play, search.table(objective, own), 0.0, absolute)


def _lower_bounds(bellman: Bellman, herds: Integers, costs: Floats, largest: float) -> Floats:
    """Values that no play beats, just below `costs`: those of the play in `bellman.chosen`.

    Let v be bounded, 0 on won herds, and v <= Tv. Then cost so far + v(herd) never falls on
    average, so a play that ends costs at least v. For a chance of failing, with v <= 1, so does one
    that never ends. Where v is 0 there is nothing to check, as no cost is negative.

    Floats can show v <= Tv in two ways: by a margin that is wider than rounding, or by not
    rounding. Only `herds` differ from `costs`.
    """
    enough = costs[herds] - _WIDEST * largest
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
    objective, values, above_0 = bellman.objective, costs.copy(), herds[costs[herds] > 0]
    cheaper = bellman.aimed(objective._replace(cost=objective.cost - _LOWER_MARGIN * largest))
    evaluation = PolicyEvaluation(cheaper, len(above_0))
    for _ in range(_ROUNDS):
        evaluation.evaluate(above_0, values)
        np.maximum(values, 0, out=values)
        if not (values[herds] >= enough).all():
            break
        above_0 = above_0[values[above_0] > 0]
        stepped = bellman.within(above_0).stepped(values, objective.wins_next, objective.cost)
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
    roll_costs = bellman.objective.roll_costs
    assert roll_costs is not None
    most_lost = int((roll_costs.losses & WORTH).max()) * 7
    most = 2 * largest + roll_costs.lost * most_lost + roll_costs.fox + roll_costs.wolf
    unit = 2.0 ** (math.ceil(math.log2(most * bellman.rolls.denominator)) - 52)
    lost, fox, wolf = (
        price // unit * unit for price in (roll_costs.lost, roll_costs.fox, roll_costs.wolf)
    )
    roll_costs = roll_costs._replace(lost=lost, fox=fox, wolf=wolf)
    exact, values = bellman.aimed(bellman.objective._replace(roll_costs=roll_costs)), costs.copy()
    values[herds] = low = np.floor(np.minimum(costs[herds], 2 * largest) / unit) * unit
    for _ in range(min(_MOST_SWEEPS, _MOST_WORK // max(len(bellman.rolling), 1))):
        stepped = np.floor(exact.stepped(values, wins_next=0.0, cost=0.0)[herds] / unit) * unit
        if not (low >= enough).all():
            break
        if (low <= stepped).all():
            return values
        values[herds] = low = np.minimum(low, stepped)
    return None
