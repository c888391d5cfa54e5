"""Strategies of one idea each: no exchanges, one of each first, dogs first, and the ladder.

The numbers of rabbits that are kept were tuned on a coarse grid.
"""

from superfarmer_math.game.exchange import Exchange
from superfarmer_math.game.herd import Herd
from superfarmer_math.game.pieces import SPECIES
from superfarmer_math.game.rules import Rules
from superfarmer_math.strategies.helpers import buy, first_legal, winning_exchange
from superfarmer_math.strategies.ready import CLASSIC, Ready

_KEEPING = {rabbits: CLASSIC.goal.replace(rabbit=rabbits) for rabbits in (6, 12, 24)}
_PIG_FOR_RABBITS = Exchange("1 pig", "12 rabbits")
_SHEEP_FOR_RABBITS = Exchange("1 sheep", "6 rabbits")
_COWS_FOR_HORSE = Exchange("2 cows", "1 horse")
_COW_FOR_DOG = Exchange("1 cow", "1 big dog")
_PIGS_FOR_COW = Exchange("3 pigs", "1 cow")
_SHEEP_FOR_PIG = Exchange("2 sheep", "1 pig")
_SHEEP_FOR_DOG = Exchange("1 sheep", "1 small dog")
_RABBITS_FOR_SHEEP = Exchange("6 rabbits", "1 sheep")


@Ready
def never_exchange(rules: Rules, herd: Herd) -> Exchange | None:
    """Only roll the dice."""
    return None


@Ready
def one_of_each_first(rules: Rules, herd: Herd) -> Exchange | None:
    """Buy the cheapest missing species, and never a dog."""
    return (
        winning_exchange(rules, herd)
        or _cheapest_missing(rules, herd, _KEEPING[6])
        or (_spare_for_rabbits(rules, herd) if herd.rabbit < 18 else None)
    )


@Ready
def dogs_first(rules: Rules, herd: Herd) -> Exchange | None:
    """Replace a missing dog before any other purchase."""
    return (
        winning_exchange(rules, herd)
        or (None if herd.small_dog else buy(rules, herd, "small_dog", keep=_KEEPING[6]))
        or (None if herd.big_dog else buy(rules, herd, "big_dog", keep=_KEEPING[12]))
        or _cheapest_missing(rules, herd, _KEEPING[24])
        or (_spare_for_rabbits(rules, herd) if herd.rabbit < 24 else None)
    )


@Ready
def ladder(rules: Rules, herd: Herd) -> Exchange | None:
    """Climb the printed rates one rung at a time, and keep one of each kind.

    It is the computer player of a public app, restated. It lets animals pile up.
    """
    return first_legal(
        rules,
        herd,
        herd.cow >= 3 and _COWS_FOR_HORSE,
        herd.cow >= 2 and not herd.big_dog and _COW_FOR_DOG,
        herd.pig >= 4 and _PIGS_FOR_COW,
        herd.sheep >= 3 and _SHEEP_FOR_PIG,
        herd.sheep >= 2 and not herd.small_dog and _SHEEP_FOR_DOG,
        herd.rabbit >= 7 and _RABBITS_FOR_SHEEP,
    )


def _cheapest_missing(rules: Rules, herd: Herd, keep: Herd) -> Exchange | None:
    """Rabbits aside: nothing is cheap enough to pay for one."""
    missing = next((species for species in SPECIES[1:] if not herd[species]), None)
    return buy(rules, herd, missing, keep=keep) if missing else None


def _spare_for_rabbits(rules: Rules, herd: Herd) -> Exchange | None:
    return first_legal(
        rules, herd, herd.pig > 1 and _PIG_FOR_RABBITS, herd.sheep > 1 and _SHEEP_FOR_RABBITS
    )
