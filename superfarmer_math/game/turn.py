"""A turn: its order, each point at which a player wins, and the joker.

`play_turn` is the whole of it. A caller that has to stop half way, to ask a player or to throw the
dice, takes its three steps one by one: `begin`, `after_exchange` and `after_roll`.
"""

from __future__ import annotations

import functools
import math
from collections.abc import Callable
from typing import NamedTuple

from superfarmer_math.game.exchange import Exchange, exchanged
from superfarmer_math.game.herd import Counts, Herd, supply_in
from superfarmer_math.game.pieces import SPECIES
from superfarmer_math.game.roll import Dice, joker_choices, rolled
from superfarmer_math.game.rulebook import Rulebook, worth_of


class Step(NamedTuple):
    """A herd at some point of a turn. `fills` is the species that the joker wins as, if any."""

    herd: Herd
    won: bool
    fills: str | None = None

    @property
    def filled(self) -> Herd:
        """The herd, with a winning joker turned into the animal that it stands for."""
        if self.fills is None:
            return self.herd
        return self.herd.replace(badger=0) + Herd(**{self.fills: 1})


def play_turn(
    rules: Rulebook,
    herd: Herd,
    exchange: Exchange | None,
    dice: Dice,
    joker: str | None,
    box: Counts,
) -> Step:
    """The exchanges, then one roll. A full set wins before, between or after them.

    `exchange` is the turn's one exchange, or the net of several, which `nets.steps` takes apart.
    `box` is all that the player could hold, beside the other players' herds.
    """
    step = begin(rules, herd)
    if not step.won:
        step = after_exchange(rules, step.herd, exchange, box)
    if not step.won:
        step = after_roll(rules, step.herd, dice, joker, box)
    return step


def begin(rules: Rulebook, herd: Herd) -> Step:
    """Until the roll, whoever holds the badger has its joker."""
    return _checked(rules, herd, has_joker=bool(herd.badger))


def most_exchanges(rules: Rulebook) -> float:
    """How many exchanges a turn may have, one after another."""
    return math.inf if isinstance(rules.exchanges_per_turn, str) else rules.exchanges_per_turn


def after_exchange(rules: Rulebook, herd: Herd, exchange: Exchange | None, box: Counts) -> Step:
    """The first half of a turn, for a legal exchange, a legal net or none."""
    return begin(
        rules, herd if exchange is None else exchanged(herd, exchange, supply_in(box, herd))
    )


def after_roll(rules: Rulebook, herd: Herd, dice: Dice, joker: str | None, box: Counts) -> Step:
    """The second half. A badger that this roll earns is no joker until the next turn."""
    after = rolled(rules, herd, dice, joker, box).herd
    return _checked(rules, after, has_joker=bool(herd.badger) and keeps_joker(joker))


def keeps_joker(joker: str | None) -> bool:
    """The joker serves once: counted in the pairs, it cannot also fill the winning set."""
    return joker is None


@functools.lru_cache(maxsize=32)
def winning_sets(rules: Rulebook, has_joker: bool) -> dict[str | None, Herd]:
    """The least herds that win, each under the species that the joker has to fill in."""
    sets: dict[str | None, Herd] = {None: rules.goal}
    if has_joker and rules.badger and rules.joker == "anywhere":
        sets |= {name: rules.goal - Herd(**{name: 1}) for name in SPECIES if rules.goal[name]}
    return sets


def _checked(rules: Rulebook, herd: Herd, has_joker: bool) -> Step:
    for fills, needed in winning_sets(rules, has_joker).items():
        if herd.holds(needed):
            return Step(herd, True, fills)
    return Step(herd, False)


def joker_costs(
    rules: Rulebook, herd: Herd, dice: Dice, box: Counts, cost: Callable[[Step], float]
) -> dict[str | None, float]:
    """The `cost` of what each use of the joker leaves. Leaving it out comes first."""
    choices = joker_choices(dice) if herd.badger else (None,)
    return {joker: cost(after_roll(rules, herd, dice, joker, box)) for joker in choices}


def default_joker(rules: Rulebook, herd: Herd, dice: Dice, box: Herd) -> str | None:
    """Win if the joker can. Otherwise gain the most worth with it, and if none, leave it."""
    costs = joker_costs(
        rules, herd, dice, box.counts, lambda to: -math.inf if to.won else -worth_of(rules, to.herd)
    )
    return min(costs, key=costs.__getitem__)
