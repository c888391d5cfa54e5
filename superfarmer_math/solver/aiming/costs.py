"""The least mean cost, and the least chance of a raid before the win.

Where a turn costs something, the proof is that of the expected turns. Where it costs next to
nothing, play can stall, and a small residual proves nothing. Two *margins* do:

- Solve with a little more for each turn. A play that is greedy for those values cannot stall, and
  it costs no more than they say. That is the plan, so among equals it is the quickest.
- Take a little off each turn, and find values that the true step does not lower. No play that
  ends can cost less than they say.
"""

from typing import NamedTuple

import numpy as np

from superfarmer_math.solver.aiming.aims import Cost, Unraided
from superfarmer_math.solver.aiming.game import Game
from superfarmer_math.solver.aiming.proved import Proved
from superfarmer_math.solver.bellman.policy_evaluation import PolicyEvaluation
from superfarmer_math.solver.bellman.update import Bellman
from superfarmer_math.solver.objective import Objective
from superfarmer_math.solver.proof.almost_sure import search_backwards
from superfarmer_math.solver.proof.bounds import ROUNDING
from superfarmer_math.solver.proof.stalling import lower_bounds
from superfarmer_math.support import progress
from superfarmer_math.support.arrays import Floats, Indices, Integers

_MARGIN = 32 * ROUNDING
"""Of the largest value: well above what rounding and ties can take from it."""

_LEAST_SHARE_OF_TURNS = 0.01
"""If the turns make up less of the cost than this, the margins give the narrower bounds."""

_ABOVE_ANY_TOLL = 2.0**40


class _Start(NamedTuple):
    """A proper play: the choices of `herds`, and a table whose greedy joker goes with them."""

    herds: Integers
    chosen: Indices
    ranks: Floats

    def values(self, bellman: Bellman) -> Floats:
        bellman.chosen[:], values = self.chosen, self.ranks.copy()
        PolicyEvaluation(bellman, len(self.herds)).evaluate(self.herds, values)
        return values


def least_cost(game: Game, aim: Cost) -> Proved:
    objective = Objective(aim.turn / aim._scale, tolls=aim._tolls(game.fastest.rules))
    herds = game.alive(bellman := game.bellman.aimed(objective))
    turns = game.fastest.values[herds]
    start = _Start(herds, game.chosen, game.filled(bellman, herds, turns * _ABOVE_ANY_TOLL))
    values = start.values(bellman)
    largest = float(values[herds].max(initial=1))
    if objective.cost * turns.max(initial=1) < _LEAST_SHARE_OF_TURNS * largest:
        return _by_margins(game, bellman, start, largest, aim._scale)
    table = game.improved(bellman, herds, values, objective.cost / 100)
    return Proved(table, table, table.tolerance / objective.cost * (1 + ROUNDING))


def least_raided(game: Game, aim: Unraided) -> Proved:
    """A herd with no path to a win but through a raid is worth exactly 1, and is held still."""
    bellman = game.bellman.aimed(Objective(0.0, tolls=aim._tolls(game.fastest.rules)))
    cells, turns = np.arange(bellman.size), game.fastest.values
    ranks, found = search_backwards(bellman, cells, cells, cells[:0])
    # The fastest play is the better start, where there is one. The search's play leads to it.
    alive, hopeful = turns < np.inf, ranks < np.inf
    ranks = np.where(alive, turns, ranks + turns.max(initial=0, where=alive)) * _ABOVE_ANY_TOLL
    chosen = np.where(alive, game.chosen, found)
    start = _Start(cells[hopeful], chosen, np.where(hopeful, ranks, 1.0))
    return _by_margins(game, bellman, start, 1.0, 1.0)


def _by_margins(game: Game, bellman: Bellman, start: _Start, largest: float, unit: float) -> Proved:
    objective, herds = bellman.objective, start.herds
    dearer = bellman.aimed(objective._replace(cost=objective.cost + _MARGIN * largest))
    play = game.improved(dearer, herds, start.values(dearer), _MARGIN * largest / 8)
    own = _Start(herds, bellman.chosen, play.values).values(bellman)
    progress.report("proving that no play does better")
    low, high = lower_bounds(bellman, herds, own, largest)[herds], play.values[herds]
    error = np.maximum(np.abs(high - own[herds]), np.abs(own[herds] - low)).max(initial=0)
    absolute = (float(error) + ROUNDING * largest) * unit
    return Proved(play, game.table(objective, own), 0.0, absolute)
