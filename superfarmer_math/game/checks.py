"""Checks the herds, faces and jokers that a caller names against the rules of a game."""

import operator
from collections.abc import Callable, Sequence
from contextvars import ContextVar
from typing import Any

from superfarmer_math.game import roll
from superfarmer_math.game.herd import (
    NOTHING,
    Counts,
    Herd,
    HerdLike,
    as_herd,
    from_counts,
    supply_in,
)
from superfarmer_math.game.pieces import ANIMALS, FACES, SPECIES, display_name
from superfarmer_math.game.rulebook import Rulebook
from superfarmer_math.game.vocabulary import read_name
from superfarmer_math.support.display import short_repr
from superfarmer_math.support.errors import BadInput

Others = HerdLike | Sequence[HerdLike]
"""The other players' herds, or all that they hold together."""

_JUST_ROLLED: ContextVar[roll.Dice | None] = ContextVar("just_rolled", default=None)


def refuse_several_exchanges(rules: Rulebook, what: str) -> None:
    """Refuse `exchanges_per_turn` by name. `what`, such as "The duel", cannot play by it."""
    if rules.exchanges_per_turn != 1:
        raise BadInput(
            f"{what} supports only one exchange a turn, and these rules have "
            f"exchanges_per_turn={rules.exchanges_per_turn!r}. "
            "Use rules.replace(exchanges_per_turn=1)."
        )


def herd_or_start(rules: Rulebook, herd: HerdLike | None) -> Herd:
    """The herd that a question is about, checked against the box."""
    herd = rules.start if herd is None else as_herd(herd)
    box_for(rules, herd, NOTHING)
    return herd


def herd_among(rules: Rulebook, herd: HerdLike | None, others: Others) -> tuple[Herd, Herd]:
    """The herd that a question is about and all the others, checked together against the box."""
    herd = herd_or_start(rules, herd)
    several = others if isinstance(others, list | tuple) else [others]
    herds = [as_herd(each, "others") for each in several]
    box_for(rules, herd, together := sum(herds, NOTHING))
    if rules.hold_at_most and several is others:
        for other in herds:
            box_for(rules, other, NOTHING)
    return herd, together


def box_for(rules: Rulebook, herd: Herd, others: HerdLike) -> Herd:
    """All that a player could hold beside the other herds. Refuses impossible herds."""
    others = as_herd(others, "others")
    if herd.badger or others.badger:
        if not rules.badger:
            raise BadInput('These rules have no badger. Use badger=True or the preset "badger".')
        if herd.badger and others.badger:
            raise BadInput("There is only one badger, but both the herd and the others hold it.")
    box = (*map(operator.sub, rules.stock.counts[:-1], others.counts), 0)
    if any(map(operator.gt, herd.counts[:-1], box)):
        animal = next(a for i, a in enumerate(ANIMALS) if herd[a] > box[i])
        who = "The herds together hold" if others else "The herd holds"
        held = herd[animal] + others[animal]
        raise BadInput(
            f"{who} {short_repr(held)} {display_name(animal, held)}, "
            f"more than the stock of {rules.stock[animal]}."
        )
    for animal, most in rules.hold_at_most.items():
        if herd[animal] > most:
            raise BadInput(
                f"A herd holds {short_repr(herd[animal])} {display_name(animal, herd[animal])}, "
                f"more than hold_at_most allows, which is {most}."
            )
    return from_counts(tuple(map(min, box, rules.box.counts)) if rules.hold_at_most else box)


def supply_for(rules: Rulebook, herd: Herd, others: HerdLike) -> Counts:
    """What the player could still get from the stock, beside the other herds."""
    return supply_in(box_for(rules, herd, others).counts, herd)


def supply_from(rules: Rulebook, herd: Herd, in_stock: Counts) -> Counts:
    """The same, unchecked, from what is in the stock. At a limit it is as if it had no more."""
    if not rules.hold_at_most:
        return in_stock
    return (*map(min, in_stock[:-1], supply_in(rules.box.counts, herd)), in_stock[-1])


def read_dice(rules: Rulebook, blue: object, orange: object) -> roll.Dice:
    """Two faces that the dice can show, in either order: the rulebook's examples name no die."""
    dice = read_name(blue, FACES, "face"), read_name(orange, FACES, "face")
    for one, other in dice, dice[::-1]:
        if one in rules.blue_die and other in rules.orange_die:
            return dice
    if dice == _JUST_ROLLED.get():
        return dice
    raise BadInput(
        f"The dice cannot show {dice[0]} and {dice[1]}. The blue die has "
        f"{', '.join(rules.blue_die)}; the orange die has {', '.join(rules.orange_die)}."
    )


def ask_joker(choose: Callable[..., Any], holder: object, dice: roll.Dice) -> Any:
    """A player's answer to a real roll. It may consult a play that was solved for other dice."""
    token = _JUST_ROLLED.set(dice)
    try:
        return choose(holder, *dice)
    finally:
        _JUST_ROLLED.reset(token)


def read_joker(herd: Herd, dice: roll.Dice, joker: object) -> str | None:
    """A legal use of the badger in the pairs, or None."""
    if joker is None:
        return None
    species = read_name(joker, SPECIES, "joker species")
    if not herd.badger:
        raise BadInput(f"The joker needs the badger, which this herd ({herd}) does not hold.")
    if species not in roll.joker_choices(dice):
        raise BadInput(
            f"The joker can only count as a species shown, and the dice show {dice[0]} and "
            f"{dice[1]}, not {species}. To keep it for the winning set, use None."
        )
    return species
