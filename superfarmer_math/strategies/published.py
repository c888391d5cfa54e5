"""Three strategies by students of the University of Warsaw's R course of winter 2016/17."""

from superfarmer_math.game.exchange import Exchange
from superfarmer_math.game.herd import Herd
from superfarmer_math.game.rules import Rules
from superfarmer_math.strategies.helpers import buy, first_legal
from superfarmer_math.strategies.ready import CLASSIC, DEAREST_FIRST, Ready

_HORSE_FOR_THE_REST = Exchange("1 horse", "1 cow, 2 pigs, 1 sheep, 6 rabbits")
_RABBITS_FOR_DOG = Exchange("6 rabbits", "1 small dog")
_RABBITS_FOR_SHEEP = Exchange("6 rabbits", "1 sheep")
_RABBITS_FOR_PIG = Exchange("12 rabbits", "1 pig")
_DOG_FOR_RABBITS = Exchange("1 small dog", "6 rabbits")
_SHEEP_FOR_RABBITS = Exchange("1 sheep", "6 rabbits")
_PIG_FOR_RABBITS = Exchange("1 pig", "12 rabbits")
_PIG_FOR_SHEEP = Exchange("1 pig", "2 sheep")
_COW_FOR_RABBITS = Exchange("1 cow", "36 rabbits")
_COW_FOR_SHEEP = Exchange("1 cow", "6 sheep")
_COW_FOR_PIGS = Exchange("1 cow", "3 pigs")

_HORSE_WORTH = CLASSIC.worth["horse"]
_GOAL_WORTH = CLASSIC.worth_of(CLASSIC.goal)


@Ready
def horses_only(rules: Rules, herd: Herd) -> Exchange | None:
    """Save up for two horses, then give one for the other four species.

    From the repository hansiu/SuperFarmer.SuperDziewczyn.
    """
    return _horses(rules, herd)


@Ready
def sheep_first(rules: Rules, herd: Herd) -> Exchange | None:
    """Play as horses_only, and turn rabbits into sheep while saving up.

    From the repository hansiu/SuperFarmer.SuperDziewczyn.
    """
    return _horses(rules, herd) or first_legal(rules, herd, _RABBITS_FOR_SHEEP)


@Ready
def rabbit_farm(rules: Rules, herd: Herd) -> Exchange | None:
    """Breed rabbits behind small dogs, buy a horse, then fill the gaps.

    It is "postMDiPR" in the repository PiotrRadzinski/SuperFarmerADiPR.
    """
    if herd.horse >= 2:
        return first_legal(rules, herd, _HORSE_FOR_THE_REST)
    worth = CLASSIC.worth_of(herd)
    if worth >= _HORSE_WORTH * (herd.horse + 1) and (
        purchase := buy(rules, herd, "horse", DEAREST_FIRST)
    ):
        return purchase
    if not herd.horse:
        return _breed_rabbits(rules, herd)
    return _rebuild(rules, herd) if worth < _GOAL_WORTH else _fill_the_gaps(rules, herd)


def _horses(rules: Rules, herd: Herd) -> Exchange | None:
    sale = first_legal(rules, herd, herd.horse >= 2 and _HORSE_FOR_THE_REST)
    return sale or buy(rules, herd, "horse")


def _breed_rabbits(rules: Rules, herd: Herd) -> Exchange | None:
    rabbits, dogs = herd.rabbit, herd.small_dog
    return first_legal(
        rules,
        herd,
        ((dogs == 0 and rabbits >= 10) or (dogs == 1 and rabbits >= 26)) and _RABBITS_FOR_DOG,
        rabbits <= 26 and _PIG_FOR_RABBITS,
        rabbits <= 32 and _SHEEP_FOR_RABBITS,
        rabbits == 0 and _DOG_FOR_RABBITS,
        40 <= rabbits <= 44 and herd.sheep <= 22 and _RABBITS_FOR_SHEEP,
        rabbits >= 47 and _RABBITS_FOR_PIG,
    )


def _rebuild(rules: Rules, herd: Herd) -> Exchange | None:
    rabbits = herd.rabbit
    return first_legal(
        rules,
        herd,
        not herd.small_dog and rabbits >= 10 and _RABBITS_FOR_DOG,
        not rabbits and _DOG_FOR_RABBITS,
        not herd.sheep and rabbits >= 16 and _RABBITS_FOR_SHEEP,
        herd.sheep and not herd.pig and rabbits >= 21 and _RABBITS_FOR_PIG,
    )


def _fill_the_gaps(rules: Rules, herd: Herd) -> Exchange | None:
    return first_legal(
        rules,
        herd,
        not herd.rabbit and _COW_FOR_RABBITS,
        not herd.sheep and _COW_FOR_SHEEP,
        not herd.pig and _COW_FOR_PIGS,
        not herd.rabbit and _PIG_FOR_RABBITS,
        not herd.sheep and _PIG_FOR_SHEEP,
        not herd.rabbit and _SHEEP_FOR_RABBITS,
        not herd.sheep and herd.rabbit >= 7 and _RABBITS_FOR_SHEEP,
        not herd.pig and buy(rules, herd, "pig", ("sheep", "small_dog", "rabbit")),
        not herd.cow and buy(rules, herd, "cow", DEAREST_FIRST),
    )
