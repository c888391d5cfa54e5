"""Policy iteration, from a play that is sure to win to the best one, with its proof."""

import numpy as np

from superfarmer_math import progress
from superfarmer_math.errors import NotConverged
from superfarmer_math.solver import proof
from superfarmer_math.solver.certainty import sure_play
from superfarmer_math.solver.policy import evaluate
from superfarmer_math.solver.sweeps import Floats, Sweeps

MAX_ROUNDS = 200
MAX_TURNS = 1e10
"""Past this, rounding leaves too little of a float to prove anything."""

_LEAK = 2.0**-36


def best_values(sweeps: Sweeps) -> tuple[Floats, float]:
    """The least expected turns of each core herd, and the slack of their proof."""
    values, chosen = sure_play(sweeps)
    herds = sweeps.cells_of(sweeps.unsettled)
    herds = herds[np.isfinite(values[herds])]
    # The first play may be too slow for floats. Letting a tiny share of games end at each roll
    # caps its values, until a play is found for which that makes little difference.
    leak, step = _LEAK, "improving the play"
    for number in range(1, MAX_ROUNDS + 1):
        progress.report(f"round {number}, {step}")
        evaluate(sweeps, herds, chosen, values, 1 - leak)
        stepped, chosen = sweeps.stepped(values, near=1.0, cost=1.0), sweeps.chosen
        largest, gain = (
            values[herds].max(initial=1),
            (values[herds] - stepped[herds]).max(initial=0),
        )
        done = gain <= proof.ROUNDING / 2 * largest
        if done and not leak:
            return values, proof.proved_slack(values, stepped)
        if largest < MAX_TURNS:
            leak = 0.0
        elif done:
            break
        step = f"the last gained up to {gain:.2g} turns"
    if leak:
        raise NotConverged(
            f"These rules are too slow for floats: some herds need over {MAX_TURNS:.0e} turns. "
            "Use fewer predators or a smaller goal."
        )
    raise NotConverged(f"The play still improved after {MAX_ROUNDS} rounds, so nothing is proved.")
