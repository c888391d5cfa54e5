"""The second half of a turn on arrays: a table of rolls, filled by calling `game.roll`.

An *outcome* is a pair of faces. A *case* is an outcome with one use of the joker. A herd's *guard*
says which dogs it has. Given the case and the guard, a roll acts on each kind of animal separately.
So one roll of a herd with k of everything tells what becomes of k of each.

A roll never leaves fewer animals from more, nor takes fewer. So where a player could hold at most
`box` of a kind, a roll of `held` of them leaves

    min(what it leaves of `held` with no limit, what it leaves of a full `box`).
"""

import functools
import itertools
from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np

from superfarmer_math.game import roll, turn
from superfarmer_math.game.herd import UNLIMITED, Counts, from_counts
from superfarmer_math.game.pieces import ANIMALS, BADGER, BIG_DOG, PIECES, SMALL_DOG, SPECIES
from superfarmer_math.game.rules import Rules
from superfarmer_math.model.herds import Herds, counts_covering, lines_of, supplies_from, wins
from superfarmer_math.support.arrays import Floats, Indices, Integers, Mask
from superfarmer_math.support.threads import cached_property

GUARDS = 4
"""No dog, a small one, a big one, or both."""


class Case(NamedTuple):
    """Two faces, how many equally likely rolls show them, and one use of the joker."""

    dice: roll.Dice
    weight: int
    joker: str | None


class Effects(NamedTuple):
    """What a roll does. Each array is indexed by guard, case, animal and count."""

    after: Indices
    to_fox: Indices
    to_wolf: Indices
    earns_badger: Mask


class RolledHerds(NamedTuple):
    """n herds after one case each."""

    herds: Herds  # (n, 8)
    won: Mask  # (n,) by the joker too
    short: Mask  # (n, 7) the animals of which the stock had too few


class RollTable:
    """What each case makes of each of `counts`. The effects are filled in when first used.

    weights     : (outcomes,) how many of the `denominator` equally likely rolls show each
    first_case  : (outcomes + 1,) outcome i has the cases `first_case[i]:first_case[i + 1]`. The
                  first leaves the joker out, and is the only one open to a herd without the badger
    outcome_of  : (cases,)
    keeps_joker : (cases,) whether a holder's joker can still fill the winning set
    """

    def __init__(self, rules: Rules, counts: Sequence[int]) -> None:
        self._rules, self._counts, outcomes = rules, counts, roll.outcomes(rules)
        self.weights = np.array(list(outcomes.values()), np.int64)
        self.denominator = sum(outcomes.values())
        self.cases = tuple(
            Case(dice, weight, joker)
            for dice, weight in outcomes.items()
            for joker in (roll.joker_choices(dice) if rules.badger else (None,))
        )
        self.case_of = {(case.dice, case.joker): number for number, case in enumerate(self.cases)}
        self.first_case = np.array([*(self.case_of[d, None] for d in outcomes), len(self.cases)])
        self.outcome_of = np.repeat(np.arange(len(outcomes)), np.diff(self.first_case))
        self.keeps_joker = np.array([turn.keeps_joker(case.joker) for case in self.cases])

    @cached_property
    def alone(self) -> Effects:
        """The effects on a player who has the whole stock."""
        return self._effects(lambda held: self._rules.box.counts)

    @cached_property
    def unlimited(self) -> Effects:
        """The effects if the stock never ran out."""
        return self._effects(lambda held: UNLIMITED)

    @cached_property
    def full(self) -> Effects:
        """The effects on a player who holds all that there is."""
        return self._effects(lambda held: held)

    def outcome(self, dice: roll.Dice) -> int:
        """The number of the outcome with these two faces, in either order."""
        shown = dice if (dice, None) in self.case_of else (dice[1], dice[0])
        return int(self.outcome_of[self.case_of[shown, None]])

    def after_every_case(self, herds: Herds) -> Herds:
        """(n, cases, 8): each of n solo herds after each case, as if it held the badger."""
        guard, lines, effects = guard_of(herds), lines_of(self._counts, herds), self.alone
        after = np.zeros((len(herds), len(self.cases), len(PIECES)), np.int64)
        for animal in range(len(ANIMALS)):
            after[:, :, animal] = effects.after[guard, :, animal, lines[:, animal]]
            after[:, :, BADGER] |= effects.earns_badger[guard, :, animal, lines[:, animal]]
        return after

    def jokers_left(self, herds: Herds) -> Mask:
        """(n, cases): whether each herd still has a joker after each case."""
        return np.outer(herds[:, BADGER] > 0, self.keeps_joker)

    def losses(self, herds: Herds, cases: Integers) -> Herds:
        """(2, n, k, 7): what the fox and the wolf take from n solo herds, in k cases of each."""
        lines = lines_of(self._counts, herds)[:, None, :BADGER]
        where = guard_of(herds)[:, None, None], cases[:, :, None], np.arange(len(ANIMALS)), lines
        return np.array([self.alone.to_fox[where], self.alone.to_wolf[where]], np.int64)

    def after(self, herds: Herds, supply: Herds, cases: Integers) -> RolledHerds:
        """Each herd after its own case. The table must have a line for every count.

        herds, supply : (n, 8) what the player holds, and what is left in the stock
        cases         : (n,)
        """
        supply = supplies_from(self._rules, herds, supply)
        # Transposed, because numpy is slow along an axis of eight.
        first = (guard_of(herds) * len(self.cases) + cases) * (len(ANIMALS) * len(self._counts))
        held = first + np.arange(len(ANIMALS))[:, None] * len(self._counts) + herds.T[:BADGER]
        box, due = held + supply.T[:BADGER], self.unlimited.after.take(held)
        after = np.zeros((len(PIECES), len(herds)), herds.dtype)
        after[:BADGER] = np.minimum(due, self.full.after.take(box))
        has_joker: Mask | bool = False
        if self._rules.badger:
            earns = self.unlimited.earns_badger.take(held) & self.full.earns_badger.take(box)
            after[BADGER] = earns.any(axis=0)
            has_joker = (herds[:, BADGER] > 0) & self.keeps_joker[cases]
        return RolledHerds(after.T, wins(self._rules, after.T, has_joker), (due > after[:BADGER]).T)

    def least_by_outcome(self, costs: Floats, herds: Herds) -> Floats:
        """(n, outcomes) from (n, cases): the least cost over the cases open to each herd."""
        if not self._rules.badger:
            return costs
        least, holders = costs[:, self.first_case[:-1]], herds[:, BADGER] > 0
        if holders.any():
            least[holders] = np.minimum.reduceat(costs[holders], self.first_case[:-1], axis=1)
        return least

    def best_cases(
        self,
        herds: Herds,
        supply: Herds,
        outcomes: Integers,
        cost: Callable[[RolledHerds], Floats],
        tied_up_to: Callable[[Floats], Floats],
    ) -> Integers:
        """(n,): for each herd and outcome, the first open case that ties for the least cost."""
        first = self.first_case[outcomes]
        last = np.where(herds[:, BADGER] > 0, self.first_case[outcomes + 1] - 1, first)
        uses = range(int((last - first).max(initial=0)) + 1)
        costs = np.array(
            [cost(self.after(herds, supply, np.minimum(first + u, last))) for u in uses]
        )
        return np.asarray(first + (costs <= tied_up_to(costs.min(axis=0))).argmax(axis=0))

    def _effects(self, box_of: Callable[[Counts], Counts]) -> Effects:
        rules, shape = self._rules, (GUARDS, len(self.cases), len(ANIMALS), len(self._counts))
        after, to_fox, to_wolf = probed = np.zeros((3, *shape), np.int32)
        for guard, (line, count) in itertools.product(range(GUARDS), enumerate(self._counts)):
            dogs = [max(count, 1) * bool(guard & dog) for dog in (1, 2)]
            held = (*map(min, [count] * len(SPECIES) + dogs, rules.box.counts), 0)
            herd, box = from_counts(held), box_of(held)
            rolls = [roll.rolled(rules, herd, dice, joker, box) for dice, _, joker in self.cases]
            flat = itertools.chain.from_iterable(part.counts for each in rolls for part in each)
            parts = np.fromiter(flat, np.int64).reshape(len(rolls), 3, len(PIECES))
            probed[:, guard, :, :, line] = parts[:, :, :BADGER].swapaxes(0, 1)
        losses, which = np.unique(to_fox + to_wolf, return_inverse=True)
        earns = [[roll.earns_badger(rules, a, n) for n in losses.tolist()] for a in range(BADGER)]
        animals = np.arange(len(ANIMALS))[:, None]
        return Effects(after, to_fox, to_wolf, np.array(earns)[animals, which.reshape(shape)])


def guard_of(herds: Herds) -> Integers:
    """(n,): 1 for a small dog plus 2 for a big one."""
    return np.asarray((herds[:, SMALL_DOG] > 0) + 2 * (herds[:, BIG_DOG] > 0), np.int64)


def roll_table(rules: Rules, herds: Herds | None = None) -> RollTable:
    """The table for these herds at least, or for every herd."""
    return _table(rules, counts_covering(rules, herds))


_table = functools.lru_cache(maxsize=16)(RollTable)
