"""The table of every transition, with its chance."""

from __future__ import annotations

from collections.abc import Iterator
from fractions import Fraction
from typing import NamedTuple

import numpy as np

from superfarmer_math.chain.condition import Condition
from superfarmer_math.chain.state_space import NONE, StateSpace
from superfarmer_math.chain.transition import distinct_ways, transitions
from superfarmer_math.game.exchange import Exchange
from superfarmer_math.game.herd import Herd
from superfarmer_math.game.roll import Dice
from superfarmer_math.linalg.arithmetic import Array
from superfarmer_math.support.arrays import Integers
from superfarmer_math.support.listing import Listing, OnDemand

_AT_ONCE = 50_000


class Way(NamedTuple):
    """A `Transition` with its chance.

    Attributes
    ----------
    herd, exchange, rolling, dice, joker, lost, worth_lost, raiders, after, won
        As in `Transition`.
    chance : Fraction or float
        From its herd. It is a float if the strategy's chance is one, and after `given`.
    turn : int
        The turn that the strategy is told: 1 unless it counts turns.
    happened : tuple of bool
        For each event that is given, whether it happened before this turn. The chances add up to 1
        for each `herd`, `turn` and `happened`.
    """

    herd: Herd
    exchange: Exchange | None
    rolling: Herd
    dice: Dice | None
    joker: str | None
    lost: Herd
    worth_lost: int
    raiders: tuple[str, ...]
    after: Herd
    won: bool
    chance: Fraction | float
    turn: int
    happened: tuple[bool, ...]


def possible_ways(space: StateSpace, condition: Condition) -> Integers:
    """The turns that can be played, as places in a flattened table of the condition's chain."""
    chain, ways = condition.chain, condition.repeated(distinct_ways(space))
    if condition.accepted is not None:
        ways = ways & condition.possible[chain.after][chain.row_of]
        ways &= chain.nodes.reached[chain.owner, None]
    return np.flatnonzero(ways)


def chances_of(space: StateSpace, condition: Condition, ways: Integers) -> list[Fraction | float]:
    """The chance of each of those from its state."""
    chain = condition.chain
    choices, outcomes = np.divmod(ways, len(chain.weights))
    rolls = np.array(
        [Fraction(each, chain.sides) for each in chain.weights.tolist()] + [Fraction(1)]
    )
    unrolled = space.afterstate_of[choices % max(len(space.afterstate_of), 1)] == NONE
    chances: Array = rolls[np.where(unrolled, -1, outcomes)]
    if chain.is_random:
        chances = chances * chain.chances[choices]
    if condition.accepted is not None:
        met, after = condition.rough_met, chain.after[chain.row_of[choices], outcomes]
        chances = chances.astype(float) * (met[after] / met[chain.owner[choices]])
    return list(chances.tolist())


def listed(space: StateSpace, condition: Condition) -> Listing[Way]:
    """In order of state, choice and outcome."""
    ways, flags = possible_ways(space, condition), range(condition.flags)
    happened = [tuple(bool(copy >> flag & 1) for flag in flags) for copy in range(2 ** len(flags))]

    def rows(part: slice) -> Iterator[Way]:
        for first in range(0, len(ways[part]), _AT_ONCE):
            some = ways[part][first : first + _AT_ONCE]
            shape = len(happened), len(space.afterstate_of), space.after.shape[1]
            copies, choices, outcomes = np.unravel_index(some, shape)
            for way, chance, turn, copy in zip(
                transitions(space, choices, outcomes),
                chances_of(space, condition, some),
                space.turns[space.choices.owner[choices]].tolist(),
                copies.tolist(),
                strict=True,
            ):
                yield Way(*way, chance, turn, happened[copy])

    return Listing(OnDemand(len(ways), rows), kind=Way)
