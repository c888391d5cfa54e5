"""Pictures of strategies. Each function draws on `ax`, or on a new figure, and returns the `Axes`.

They need matplotlib, which is loaded only when one is called.
"""

from superfarmer_math.plots.costs import mistakes
from superfarmer_math.plots.distributions import lengths
from superfarmer_math.plots.exchanges import exchange_map

__all__ = ["exchange_map", "lengths", "mistakes"]
