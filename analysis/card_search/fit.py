"""Improves a card against a fixed table of what each move costs in each herd.

A card is an array with a row for each rule: the move, then three conditions. A condition is a
number: `(2 * animal + upper) * SPAN + count` asks for `count` or more, or for `count` or fewer if
`upper` is 1. So 0, for no rabbits or more, is always true.
"""

import numba
import numpy as np
from numpy.typing import NDArray

Ints = NDArray[np.int32]
Floats = NDArray[np.float64]

SPAN = 64
CONDITIONS = 3
_WORTH_A_CONDITION = 2e-5


def read_condition(condition: int) -> tuple[int, bool, int]:
    """The animal, whether the count is an upper limit, and the count."""
    return condition // (2 * SPAN), bool(condition // SPAN % 2), condition % SPAN


@numba.njit(inline="always")  # type: ignore[untyped-decorator]
def _meets(herds: Ints, herd: int, condition: int) -> bool:
    held, count = herds[herd, condition // (2 * SPAN)], condition % SPAN
    return bool(held <= count if condition // SPAN % 2 else held >= count)


@numba.njit  # type: ignore[untyped-decorator]
def first_rules(card: Ints, herds: Ints, legal: NDArray[np.bool_]) -> Ints:
    """For each herd, the number of the first rule that applies, or the number of rules."""
    first = np.full(len(herds), len(card), np.int32)
    for herd in range(len(herds)):
        for rule in range(len(card)):
            if (
                legal[card[rule, 0], herd]
                and _meets(herds, herd, card[rule, 1])
                and _meets(herds, herd, card[rule, 2])
                and _meets(herds, herd, card[rule, 3])
            ):
                first[herd] = rule
                break
    return first


@numba.njit  # type: ignore[untyped-decorator]
def _fit_conditions(rule: Ints, herds: Ints, gains: Floats, start: int) -> float:
    """Replace each condition in turn by the best one, until none changes. Returns the gain."""
    gain, settled = -np.inf, 0
    by_count = np.zeros((herds.shape[1], SPAN))
    for step in range(start, start + 4 * CONDITIONS):
        slot, second, third = 1 + step % 3, 1 + (step + 1) % 3, 1 + (step + 2) % 3
        by_count[:] = 0
        for herd in range(len(herds)):
            if _meets(herds, herd, rule[second]) and _meets(herds, herd, rule[third]):
                for animal in range(herds.shape[1]):
                    by_count[animal, herds[herd, animal]] += gains[herd]
        total = by_count[0].sum()
        best, chosen = total + _WORTH_A_CONDITION, 0
        for animal in range(herds.shape[1]):
            up_to = 0.0
            for count in range(SPAN - 1):
                up_to += by_count[animal, count]
                if up_to > best:
                    best, chosen = up_to, (2 * animal + 1) * SPAN + count
                if total - up_to > best:
                    best, chosen = total - up_to, 2 * animal * SPAN + count + 1
        settled = settled + 1 if chosen == rule[slot] else 1
        rule[slot], gain = chosen, best
        if settled == CONDITIONS:
            break
    return gain


@numba.njit  # type: ignore[untyped-decorator]
def with_rule_added(
    card: Ints, herds: Ints, costs: Floats, legal: NDArray[np.bool_], tries: Ints, seed: int
) -> tuple[Ints, float]:
    """The card with the best of some rules put in, each with its conditions fitted, and its cost.

    `tries` holds a rule to start from in each row; the place for it is drawn at random.
    """
    np.random.seed(seed)
    first = first_rules(card, herds, legal)
    now = np.empty(len(herds))
    for herd, rule in enumerate(first):
        now[herd] = costs[card[rule, 0] if rule < len(card) else -1, herd]
    best_gain, best_rule, best_place = -np.inf, tries[0], 0
    open_herds, gains = np.empty_like(herds), np.empty(len(herds))
    for rule in tries:
        move, place, count = rule[0], np.random.randint(len(card) + 1), 0
        for herd in range(len(herds)):
            if legal[move, herd] and first[herd] >= place:
                for animal in range(herds.shape[1]):
                    open_herds[count, animal] = herds[herd, animal]
                gains[count] = now[herd] - costs[move, herd]
                count += 1
        gain = _fit_conditions(rule, open_herds[:count], gains[:count], np.random.randint(3))
        if gain > best_gain:
            best_gain, best_rule, best_place = gain, rule, place
    added = np.concatenate((card[:best_place], best_rule.copy().reshape(1, -1), card[best_place:]))
    return added, now.sum() - best_gain
