"""Policy iteration, from a play that is sure to win to the best one, with its proof.

    v = the value of the play                 policy evaluation
    the play = the choices that attain Tv     policy improvement

T is the Bellman update. Each round lowers v, and the rounds end when the *gain*, the largest
v - Tv, is only rounding.

A play that lingers multiplies the rounding of its evaluation. Of two choices that tie, each can
then look better by turns, for ever. So once a round has failed to lower v, the play is not valued
afresh: v is only corrected for gains that are more than rounding, and so falls until none is left.
"""

import numpy as np

from superfarmer_math.solver.bellman.policy_evaluation import PolicyEvaluation
from superfarmer_math.solver.bellman.update import Bellman
from superfarmer_math.solver.proof.almost_sure import proper_policy
from superfarmer_math.solver.proof.bounds import ROUNDING, prove
from superfarmer_math.support import progress
from superfarmer_math.support.arrays import Floats, Integers
from superfarmer_math.support.errors import NotConverged

MAX_ROUNDS = 200
MAX_TURNS = 1e10
"""Past this, rounding leaves too little of a float to prove anything."""

_LEAK = 2.0**-36
"""The first play may be too slow for floats. Letting this share of games end at each roll caps its
values, until a play is found for which that makes little difference."""

_POOR_HERDS, _POOR_ROUNDS, _POOR_UP_TO_TURNS = 70_000, 2, 1e4


def best_values(bellman: Bellman) -> tuple[Floats, float]:
    """The least expected turns of each core herd, and the slack of their proof."""
    values = proper_policy(bellman)
    herds = bellman.cells_of(bellman.unsettled)
    herds = herds[np.isfinite(values[herds])]
    evaluation = PolicyEvaluation(bellman, len(herds))
    progress.report("improving the play")
    evaluation.evaluate(herds, values, 1 - _LEAK)
    values, stepped = improve(bellman, evaluation, herds, values, _LEAK)
    return values, prove(bellman, values, stepped)


def improve(
    bellman: Bellman, evaluation: PolicyEvaluation, herds: Integers, values: Floats, leak: float = 0
) -> tuple[Floats, Floats]:
    """From the values of a proper play of `herds` to those of the best, and a last step of them."""
    poor, cost = None, bellman.objective.cost
    # The leak is too small to matter only in a game of ordinary length.
    if len(herds) > 2 * _POOR_HERDS and values[herds].max() < _POOR_UP_TO_TURNS:
        poor, leak = _PoorestHerds(bellman, evaluation, herds, values), 0.0
        poor.improve(values)
    total, correcting = np.inf, False
    for number in range(1, MAX_ROUNDS + 1):
        stepped, before = bellman.stepped(values, near=cost, cost=cost), values[herds]
        largest, gain = before.max(initial=1), (before - stepped[herds]).max(initial=0)
        progress.report(f"round {number} gained up to {gain:.2g}")
        done = gain <= ROUNDING / 2 * largest
        if done and not leak and number > 1:  # The first round has the leaky values.
            return values, stepped
        correcting = correcting or before.sum() >= total
        total = before.sum() if number > 1 else np.inf
        if largest < MAX_TURNS:
            if leak:  # Without it the values rise once.
                leak, total, correcting = 0.0, np.inf, False
        elif done:
            break
        if poor and number < _POOR_ROUNDS:
            poor.improve(values := stepped)
        evaluation.evaluate(herds, values, 1 - leak, correcting=correcting)
    if leak:
        raise NotConverged(
            f"These rules are too slow for floats: some herds need over {MAX_TURNS:.0e} turns. "
            "Use fewer predators or a smaller goal."
        )
    raise NotConverged(f"The play still improved after {MAX_ROUNDS} rounds, so nothing is proved.")


class _PoorestHerds:
    """The few herds furthest from a win, whose choices take the most rounds to get right."""

    def __init__(
        self, bellman: Bellman, evaluation: PolicyEvaluation, herds: Integers, values: Floats
    ) -> None:
        least = np.partition(values[herds], -_POOR_HERDS)[-_POOR_HERDS]
        self._bellman, self._evaluation = bellman, evaluation
        self._scope = bellman.scope_of(herds[values[herds] > least])
        cells = bellman.cells_of(self._scope)
        self._herds = cells[np.isin(cells, herds, kind="table")]

    def improve(self, values: Floats) -> None:
        """Cheap rounds on these herds alone, with all other values held still."""
        cost = self._bellman.objective.cost
        for _ in range(_POOR_ROUNDS):
            self._bellman.step(self._scope, values, cost, cost, values)
            self._evaluation.evaluate(self._herds, values)
