"""Strategies of one idea each: no exchanges, dogs first, and one of each animal first."""

from superfarmer_math.game.exchange import Exchange
from superfarmer_math.game.herd import Herd
from superfarmer_math.game.words import SPECIES
from superfarmer_math.strategies.helpers import buy, winning_exchange
from superfarmer_math.strategies.ready import RULES, Ready


@Ready
def never_exchange(herd: Herd) -> Exchange | None:
    """Only roll the dice."""
    return None


@Ready
def one_of_each_first(herd: Herd) -> Exchange | None:
    """Buy the cheapest missing species, and never a dog."""
    return winning_exchange(RULES, herd) or _cheapest_missing(herd)


@Ready
def dogs_first(herd: Herd) -> Exchange | None:
    """Replace a missing dog before any other purchase."""
    return (
        winning_exchange(RULES, herd)
        or (None if herd.small_dog else buy(RULES, herd, "small_dog", keep=RULES.goal))
        or (None if herd.big_dog else buy(RULES, herd, "big_dog", keep=RULES.goal))
        or _cheapest_missing(herd)
    )


def _cheapest_missing(herd: Herd) -> Exchange | None:
    missing = next((species for species in SPECIES if not herd[species]), None)
    return buy(RULES, herd, missing, keep=RULES.goal) if missing else None
