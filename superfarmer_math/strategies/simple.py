"""Strategies of one idea each: no exchanges, one of each animal first, and dogs first.

The numbers of rabbits were tuned on a coarse grid.
"""

from superfarmer_math.game.exchange import Exchange
from superfarmer_math.game.herd import Herd
from superfarmer_math.game.words import SPECIES
from superfarmer_math.strategies.helpers import buy, first_legal, winning_exchange
from superfarmer_math.strategies.ready import RULES, Ready, swap

_KEEPING = {rabbits: RULES.goal.replace(rabbit=rabbits) for rabbits in (6, 12, 24)}
_PIG_FOR_RABBITS = swap("1 pig", "12 rabbits")
_SHEEP_FOR_RABBITS = swap("1 sheep", "6 rabbits")


@Ready
def never_exchange(herd: Herd) -> Exchange | None:
    """Only roll the dice."""
    return None


@Ready
def one_of_each_first(herd: Herd) -> Exchange | None:
    """Buy the cheapest missing species, and never a dog."""
    return (
        winning_exchange(RULES, herd)
        or _cheapest_missing(herd, _KEEPING[6])
        or (_spare_for_rabbits(herd) if herd.rabbit < 18 else None)
    )


@Ready
def dogs_first(herd: Herd) -> Exchange | None:
    """Replace a missing dog before any other purchase."""
    return (
        winning_exchange(RULES, herd)
        or (None if herd.small_dog else buy(RULES, herd, "small_dog", keep=_KEEPING[6]))
        or (None if herd.big_dog else buy(RULES, herd, "big_dog", keep=_KEEPING[12]))
        or _cheapest_missing(herd, _KEEPING[24])
        or (_spare_for_rabbits(herd) if herd.rabbit < 24 else None)
    )


def _cheapest_missing(herd: Herd, keep: Herd) -> Exchange | None:
    """Rabbits aside: nothing is cheap enough to pay for one."""
    missing = next((species for species in SPECIES[1:] if not herd[species]), None)
    return buy(RULES, herd, missing, keep=keep) if missing else None


def _spare_for_rabbits(herd: Herd) -> Exchange | None:
    return first_legal(
        RULES, herd, herd.pig > 1 and _PIG_FOR_RABBITS, herd.sheep > 1 and _SHEEP_FOR_RABBITS
    )
