"""Pictures of the game. Each function draws on `ax`, or on a new figure, and returns the `Axes`.

They need matplotlib, which is loaded only when one is called.
"""

from superfarmer_math.plots.chains import chain_graph, mean_herds
from superfarmer_math.plots.costs import mistakes
from superfarmer_math.plots.dice import outcomes
from superfarmer_math.plots.distributions import lengths
from superfarmer_math.plots.exchanges import exchange_map
from superfarmer_math.plots.reviews import course
from superfarmer_math.plots.sensitivities import slopes
from superfarmer_math.plots.sweeps import convergence
from superfarmer_math.plots.trade_offs import frontier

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
