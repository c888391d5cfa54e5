"""The roll as look-up tables, so that arrays of herds can roll without knowing any rule.

Given the faces and which dogs stand guard, a roll acts on each kind of animal separately. So one
call of `game.roll.rolled`, on a herd with k of everything, tells what becomes of k of each.
"""

import functools
import itertools
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from superfarmer_math.game import roll
from superfarmer_math.game.herd import from_counts
from superfarmer_math.game.rules import Rules
from superfarmer_math.game.words import ANIMALS, BADGER, BIG_DOG, PIECES, SMALL_DOG, SPECIES

Herds = NDArray[np.int64]
"""Herds as an array whose last axis holds the eight counts."""

GUARDS = 4
"""No dog, a small one, a big one, or both."""


class Case(NamedTuple):
    """Two faces, how many equally likely rolls show them, and one use of the joker."""

    dice: roll.Dice
    weight: int
    joker: str | None


class RollTable:
    """What each case makes of each count up to `most`.

    The cases of outcome i are `first_case[i]:first_case[i + 1]`. The first of them leaves the
    joker out, and is the only one open to a herd without the badger. `after`, `to_fox`, `to_wolf`
    and `earns_badger` are indexed by guard, case, animal and count.
    """

    def __init__(self, rules: Rules, most: int) -> None:
        outcomes = roll.outcomes(rules)
        self.weights = np.array(list(outcomes.values()), np.int64)
        self.denominator = sum(outcomes.values())
        self.cases = tuple(
            Case(dice, weight, joker)
            for dice, weight in outcomes.items()
            for joker in (roll.joker_choices(dice) if rules.badger else (None,))
        )
        starts = [index for index, case in enumerate(self.cases) if case.joker is None]
        self.first_case = np.array([*starts, len(self.cases)], np.int64)

        probed = np.zeros((3, GUARDS, len(self.cases), len(ANIMALS), most + 1), np.int32)
        for guard in range(GUARDS):
            for count in range(most + 1):
                probed[:, guard, :, :, count] = self._probe(rules, guard, count)
        self.after, self.to_fox, self.to_wolf = probed
        lost = self.to_fox + self.to_wolf
        earns = [
            [roll.earns_badger(rules, animal, count) for count in range(lost.max() + 1)]
            for animal in range(len(ANIMALS))
        ]
        self.earns_badger = np.array(earns)[np.arange(len(ANIMALS))[:, None], lost]

    def _probe(self, rules: Rules, guard: int, count: int) -> Herds:
        box = rules.stock.counts
        wanted = [count] * len(SPECIES) + [max(count, 1) * bool(guard & dog) for dog in (1, 2)]
        herd = from_counts((*map(min, wanted, box), 0))
        rolls = [roll.rolled(rules, herd, case.dice, case.joker, box) for case in self.cases]
        flat = itertools.chain.from_iterable(part.counts for rolled in rolls for part in rolled)
        counts = np.fromiter(flat, np.int64).reshape(len(rolls), -1, len(PIECES))
        return counts[:, :, :BADGER].swapaxes(0, 1)

    def rolled(self, herds: Herds) -> Herds:
        """Each of n herds after each case, in an array of shape (n, cases, 8)."""
        guard = guard_of(herds)
        after = np.zeros((len(herds), len(self.cases), len(PIECES)), np.int64)
        for animal in range(len(ANIMALS)):
            after[:, :, animal] = self.after[guard, :, animal, herds[:, animal]]
            after[:, :, BADGER] |= self.earns_badger[guard, :, animal, herds[:, animal]]
        return after


def guard_of(herds: NDArray[np.integer]) -> NDArray[np.int64]:
    """Which dogs each herd has, as the tables number it."""
    return np.asarray((herds[:, SMALL_DOG] > 0) + 2 * (herds[:, BIG_DOG] > 0), np.int64)


def roll_table(rules: Rules, most: int | None = None) -> RollTable:
    """The tables for counts up to `most` at least, or for the whole stock."""
    largest = max(rules.stock.counts)
    # A huge stock is probed only as far as it is met, in doubling steps that the cache can keep.
    return _built(rules, largest if most is None else min(largest, 1 << max(most, 64).bit_length()))


_built = functools.lru_cache(maxsize=16)(RollTable)
