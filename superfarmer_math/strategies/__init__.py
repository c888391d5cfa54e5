"""Ready strategies, helpers for writing your own, and other shapes of one.

The plainest strategy is a function from a `Herd` to an `Exchange`, or to None for no exchange.
"""

from collections.abc import Mapping
from types import MappingProxyType

from superfarmer_math.strategies.cards import card, card_for
from superfarmer_math.strategies.csv import from_csv
from superfarmer_math.strategies.helpers import break_up, buy, first_legal, winning_exchange
from superfarmer_math.strategies.published import horses_only, rabbit_farm, sheep_first
from superfarmer_math.strategies.ready import Ready
from superfarmer_math.strategies.shapes import batched, by_turn, mix
from superfarmer_math.strategies.simple import dogs_first, ladder, never_exchange, one_of_each_first

__all__ = [
    "READY",
    "batched",
    "break_up",
    "buy",
    "by_turn",
    "card",
    "card_for",
    "dogs_first",
    "first_legal",
    "from_csv",
    "horses_only",
    "ladder",
    "mix",
    "never_exchange",
    "one_of_each_first",
    "rabbit_farm",
    "sheep_first",
    "winning_exchange",
]

READY: Mapping[str, Ready] = MappingProxyType(
    {
        strategy.__name__: strategy
        for strategy in (
            card,
            rabbit_farm,
            sheep_first,
            horses_only,
            ladder,
            dogs_first,
            one_of_each_first,
            never_exchange,
        )
    }
)
"""Every ready strategy under its name."""
