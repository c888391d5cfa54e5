"""When a herd has won, with the joker's help or without."""

from __future__ import annotations

import functools
from typing import TYPE_CHECKING

from superfarmer_math.game.herd import Herd
from superfarmer_math.game.roll import Dice, joker_choices, rolled
from superfarmer_math.game.words import SPECIES

if TYPE_CHECKING:
    from superfarmer_math.game.rules import Rules


@functools.lru_cache(maxsize=32)
def joker_goals(rules: Rules) -> dict[str, Herd]:
    """For each species that the joker may fill in, the rest of the goal."""
    if not rules.badger or rules.joker != "anywhere":
        return {}
    return {name: rules.goal - Herd(**{name: 1}) for name in SPECIES if rules.goal[name]}


def joker_fills(rules: Rules, herd: Herd) -> str | None:
    """The one missing species with which an unused joker would make this herd win."""
    if not herd.holds(rules.goal):
        for species, rest in joker_goals(rules).items():
            if herd.holds(rest):
                return species
    return None


def with_joker_filled(rules: Rules, herd: Herd) -> Herd:
    """The herd with an unused joker standing in as the missing animal, if that wins."""
    species = joker_fills(rules, herd)
    return herd if species is None else herd.replace(badger=0, **{species: herd[species] + 1})


def default_joker(rules: Rules, herd: Herd, dice: Dice, box: Herd) -> str | None:
    """Win if the joker can. Otherwise gain the most worth with it, and if none, leave it."""

    def merit(joker: str | None) -> tuple[bool, int]:
        after = rolled(rules, herd, dice, joker, box.counts).herd
        wins = after.holds(rules.goal) or (joker is None and bool(joker_fills(rules, after)))
        return wins, 0 if wins else rules.worth_of(after)

    return max(joker_choices(dice), key=merit)
