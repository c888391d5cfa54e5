"""Value iteration to the end: v <- Tv from below, until a step changes nothing but rounding.

T is the Bellman update of `update`. The order of the updates is free, and a simultaneous sweep
wastes most of its work: the slow part of the error lives in the few herds that a game comes back
to, and all others only inherit it. So between whole sweeps those herds are swept many times alone.
"""

import numpy as np

from superfarmer_math.solver.bellman.policy_evaluation import PolicyEvaluation
from superfarmer_math.solver.bellman.update import Bellman
from superfarmer_math.solver.proof.almost_sure import proper_policy
from superfarmer_math.solver.proof.bounds import ROUNDING, prove
from superfarmer_math.support import progress
from superfarmer_math.support.arrays import Floats, Integers
from superfarmer_math.support.errors import NotConverged

MAX_TURNS = 10_000
"""A game of n turns takes up to about 30 n sweeps."""

_WHOLE_SWEEPS, _MOST_PARTIAL_SWEEPS = 6, 400


def best_values(bellman: Bellman) -> tuple[Floats, float]:
    """The least expected turns of each core herd, and the slack of their proof."""
    values = proper_policy(bellman)
    herds = bellman.cells_of(bellman.unsettled)
    herds = herds[np.isfinite(values[herds])]
    values[herds] = 1.0
    evaluation, number = PolicyEvaluation(bellman, len(herds)), 0
    while True:
        stepped, number = bellman.stepped(values, near=1.0, cost=1.0), number + 1
        after = stepped[herds]
        largest, change = after.max(initial=1), np.abs(after - values[herds]).max(initial=0)
        progress.report(f"sweep {number} changed up to {change:.2g} turns")
        if change <= (enough := ROUNDING / 2 * largest):
            return values, prove(bellman, values, stepped)
        if largest > MAX_TURNS:
            raise NotConverged(
                f"These rules are too slow for value iteration: some herds need over "
                f'{MAX_TURNS:,} turns. Use method="policy_iteration".'
            )
        values = stepped
        if number % _WHOLE_SWEEPS == 0:
            recurring = evaluation.recurring(herds, values)
            # While the change is large the play is still wrong, so precision would be wasted.
            share = np.clip(change / 10, 1e-5, 0.1)
            _sweep_alone(bellman, recurring, values, max(share * change, enough / 8))


def _sweep_alone(bellman: Bellman, herds: Integers, values: Floats, enough: float) -> None:
    """Updates these herds in place, until a sweep changes none by more than `enough`."""
    scope = bellman.scope_of(herds)
    for _ in range(_MOST_PARTIAL_SWEEPS):
        before = values[herds]
        bellman.step(scope, values, 1.0, 1.0, values)
        if np.abs(values[herds] - before).max(initial=0) <= enough:
            return
