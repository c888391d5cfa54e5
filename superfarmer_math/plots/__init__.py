"""Pictures of the game. Each function draws on `ax`, or on a new figure, and returns the `Axes`.

They need matplotlib, which is loaded only when one is called.
"""

from superfarmer_math.plots.chains import chain_graph, mean_herds, slopes
from superfarmer_math.plots.distributions import lengths
from superfarmer_math.plots.games import course, outcomes
from superfarmer_math.plots.solving import convergence, frontier
from superfarmer_math.plots.strategies import exchange_map, mistakes

__all__ = [
    "chain_graph",
    "convergence",
    "course",
    "exchange_map",
    "frontier",
    "lengths",
    "mean_herds",
    "mistakes",
    "outcomes",
    "slopes",
]
