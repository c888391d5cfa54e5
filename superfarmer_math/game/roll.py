"""A roll of the dice: breeding, the fox, the wolf and who gets the badger."""

from __future__ import annotations

from typing import NamedTuple

from superfarmer_math.game.herd import NOTHING, Counts, Herd, from_counts
from superfarmer_math.game.pieces import ANIMALS, BADGER, BIG_DOG, RABBIT, SMALL_DOG, SPECIES
from superfarmer_math.game.rulebook import Rulebook

Dice = tuple[str, str]
"""The faces of the blue and the orange die."""


class Rolled(NamedTuple):
    """A herd after a roll, and what each predator took from it, dogs included."""

    herd: Herd
    to_fox: Herd
    to_wolf: Herd


def outcomes(rules: Rulebook) -> dict[Dice, int]:
    """Each pair of faces, with the number of equally likely rolls that show it."""
    return {
        (blue, orange): blue_sides * orange_sides
        for blue, blue_sides in rules.blue_die.items()
        for orange, orange_sides in rules.orange_die.items()
    }


def offspring(held: int, shown: int, in_stock: int) -> int:
    """One for each full pair, the dice included, as far as the stock goes."""
    return min((held + shown) // 2, in_stock) if shown else 0


def taken_by_fox(rules: Rulebook, farm: list[int]) -> Herd:
    """A small dog, or else the rabbits."""
    if farm[SMALL_DOG]:
        return _ONE_SMALL_DOG
    return Herd(rabbit=max(farm[RABBIT] - rules.fox_leaves, 0))


def taken_by_wolf(rules: Rulebook, farm: list[int]) -> Herd:
    """A big dog, or else all that the wolf does not spare."""
    if farm[BIG_DOG]:
        return _ONE_BIG_DOG
    return Herd(*(0 if a in rules.wolf_spares else farm[i] for i, a in enumerate(ANIMALS)))


def earns_badger(rules: Rulebook, animal: int, lost: int) -> bool:
    """The badger goes to a player who lost a farm animal. Losing only a dog does not count."""
    return rules.badger and animal < len(SPECIES) and lost > 0


def joker_choices(dice: Dice) -> tuple[str | None, ...]:
    """The badger's holder may leave it out of the pairs, or count it as a species shown."""
    return (None, *(species for species in SPECIES if species in dice))


def rolled(rules: Rulebook, herd: Herd, dice: Dice, joker: str | None, box: Counts) -> Rolled:
    """The herd after a roll. `box` is all that the player could hold, beside other herds."""
    farm = list(herd.counts)
    farm[BADGER] = 0  # It serves for one turn only.
    if "fox" not in dice and "wolf" not in dice:
        _breed(rules, farm, dice, joker, box)
        return Rolled(from_counts(tuple(farm)), NOTHING, NOTHING)

    if rules.predator_order == "breed_first":
        _breed(rules, farm, dice, joker, box)
    to_fox = _lose(rules, farm, taken_by_fox(rules, farm)) if "fox" in dice else NOTHING
    to_wolf = _lose(rules, farm, taken_by_wolf(rules, farm)) if "wolf" in dice else NOTHING
    if rules.predator_order == "attack_first":
        _breed(rules, farm, dice, joker, box)
    return Rolled(from_counts(tuple(farm)), to_fox, to_wolf)


def _breed(rules: Rulebook, farm: list[int], dice: Dice, joker: str | None, box: Counts) -> None:
    for animal, species in enumerate(SPECIES):
        if species in dice:
            shown, in_stock = dice.count(species), box[animal] - farm[animal]
            if shown == 2 and rules.doubles == "single":
                farm[animal] += min(1, in_stock)
            else:
                farm[animal] += offspring(farm[animal] + (joker == species), shown, in_stock)


def _lose(rules: Rulebook, farm: list[int], taken: Herd) -> Herd:
    for animal, lost in enumerate(taken.counts):
        if lost:
            farm[animal] -= lost
            farm[BADGER] |= earns_badger(rules, animal, lost)
    return taken


_ONE_SMALL_DOG = Herd(small_dog=1)
_ONE_BIG_DOG = Herd(big_dog=1)
