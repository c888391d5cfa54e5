"""Pictures of the game. Each function draws on `ax`, or on a new figure, and returns the `Axes`.

`card` is a whole page, so it always makes a new figure. They need matplotlib, which is loaded only
when one is called.
"""

from superfarmer_math.plots.card import card
from superfarmer_math.plots.chains import chain_graph, mean_herds, slopes
from superfarmer_math.plots.distributions import lengths
from superfarmer_math.plots.duels import won_by
from superfarmer_math.plots.games import course, outcomes
from superfarmer_math.plots.solving import convergence, frontier
from superfarmer_math.plots.strategies import exchange_map, mistakes

__all__ = [
    "card",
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
    "won_by",
]
