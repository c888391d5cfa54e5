"""A seeded local search through cards of twelve rules.

The first rule is always to win if one exchange does. The search for the others is policy iteration
within the cards: weigh each move's cost in each herd by the visits to that herd, fit rules to that
table, score the new card, and repeat. Each step first throws a few rules out, and leans the table
towards the best play's, to leave a local optimum. The same seed and steps give the same card.
"""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

import superfarmer_math as sf
from analysis.card_search.arena import ILLEGAL, Arena, Floats, Ints
from analysis.card_search.fit import (
    CONDITIONS,
    SPAN,
    first_rules,
    read_condition,
    with_rule_added,
)
from analysis.card_search.menu import ANIMALS, Move, exchange_for
from superfarmer_math.strategies import winning_exchange

FREE_RULES = 11
FITTED_VISITS = 2e-4
"""Rules are fitted to the herds with more expected visits than this."""
TEMPERATURE = 0.03
"""The mean loss, in turns, that a step may make and still be kept."""
TURNS_PER_CONDITION = 0.002
"""A condition that saves less is not worth a player's trouble."""
TURNS_PER_HERD = {"rulebook": 8e-6, "printed": 2e-6}
"""A card that lets a farm grow without end reaches so many herds that it is slow to evaluate."""
MOST_WORTH = {"rulebook": 230, "printed": 260}
"""The richest herds that the search follows. Farms grow larger at the printed rates."""


class Scored(NamedTuple):
    """A card, with estimates for the start and for each herd, and the herds that it reaches.

    The search minimises `cost`: the turns, with a price on conditions and on herds reached.
    """

    card: Ints
    turns: float
    values: Floats
    visits: Floats
    reached: NDArray[np.intp]
    cost: float


class Search:
    """A seeded walk through the cards that can be made of an arena's moves."""

    def __init__(self, arena: Arena, seed: int) -> None:
        self.arena = arena
        self._turns_per_herd = TURNS_PER_HERD[str(arena.rules.exchanges)]
        self._legal = arena.after != ILLEGAL
        self._random = np.random.default_rng(seed)
        self._best_values, play = arena.best_values()
        _, self._best_visits = arena.visits(play, self._best_values)

    def records(self, steps: int) -> Iterator[tuple[int, Scored]]:
        """Each card that beats all before it, with the step that found it."""
        blank = np.zeros((0, 1 + CONDITIONS), np.int32)
        card = self._refitted(blank, self._best_values, self._best_visits, rounds=200)
        best = current = self._scored(card, self._best_values)
        yield 0, best
        for step in range(1, steps + 1):
            found = self._settled(self._shaken(current))
            if found.cost < current.cost + self._random.exponential(TEMPERATURE):
                current = found
            if found.cost < best.cost - 1e-5:
                best = found
                yield step, best

    def polished(self, current: Scored) -> Scored:
        """Drop each condition or nudge its count, where the cost itself falls by it."""
        for rule, slot in np.argwhere(current.card[:, 1:]).tolist() * 2:
            for card in _neighbours(current.card, rule, 1 + slot):
                if (found := self._scored(card, current.values)).cost < current.cost - 1e-4:
                    current = found
        return current

    def _shaken(self, current: Scored) -> Scored:
        lean, widen = self._random.choice([0, 0, 0.5, 1]), self._random.choice([0, 0.1, 0.5])
        values = (1 - lean) * current.values + lean * self._best_values
        visits = (1 - widen) * self._weights(current) + widen * self._best_visits
        card, _ = self._split(current.card, int(self._random.integers(1, 5)))
        return self._scored(self._refitted(card, values, visits, rounds=30), current.values)

    def _settled(self, current: Scored) -> Scored:
        while True:
            card = self._refitted(current.card, current.values, self._weights(current), rounds=15)
            found = current if card is current.card else self._scored(card, current.values)
            if found.cost > current.cost - 1e-3:
                return min(current, found, key=lambda scored: scored.cost)
            current = found

    def _weights(self, current: Scored) -> Floats:
        """The visits, and a share for a sample of the rare herds, so that rules deal with them."""
        weights = current.visits.copy()
        weights[self._random.choice(current.reached, 200)] += (
            1.01 * FITTED_VISITS + len(current.reached) * self._turns_per_herd / 200
        )
        return weights

    def _refitted(self, card: Ints, values: Floats, visits: Floats, rounds: int) -> Ints:
        """Fill the card, then keep swapping a few rules for better ones, by a fixed table."""
        fitted = np.flatnonzero(visits > FITTED_VISITS)
        herds, after = self.arena.herds[fitted], self.arena.after.take(fitted, axis=1)
        legal = after != ILLEGAL
        places, positions = np.unique(after, return_inverse=True)
        turns = self.arena.rolling(values, places)[positions.reshape(after.shape)]
        costs = np.where(legal, turns - turns[-1], 0) * visits[fitted]
        now = costs[_moves_made(card, herds, legal), np.arange(len(herds))]
        promise = (np.maximum(now - costs, 0) * legal)[:-1].sum(axis=1) + 1e-9

        least = now.sum() if len(card) == FREE_RULES else np.inf
        for _ in range(rounds):
            swapped = self._random.choice([1, 1, 2, 3]) if len(card) == FREE_RULES else 0
            trial, dropped = self._split(card, swapped)
            while len(trial) < FREE_RULES:
                tries, seed = self._tries(dropped, promise, herds), self._random.integers(2**31)
                trial, cost = with_rule_added(trial, herds, costs, legal, tries, seed)
            if cost < least:
                card, least = trial, cost
        return card

    def _tries(self, dropped: Ints, promise: Floats, herds: Ints) -> Ints:
        """Rules to start fitting from: promising moves, and what was just dropped."""
        tries = np.zeros((16, 1 + CONDITIONS), np.int32)
        if len(dropped):
            tries[:8] = self._random.choice(dropped, 8)
        fresh = slice(5 if len(dropped) else 0, None)
        tries[fresh, 0] = self._random.choice(len(promise), 16, p=promise / promise.sum())[fresh]
        for rule in tries[12:]:
            animal, upper = divmod(self._random.integers(2 * len(ANIMALS)), 2)
            rule[1] = (2 * animal + upper) * SPAN + self._random.choice(herds[:, animal])
        return tries

    def _split(self, card: Ints, count: int) -> tuple[Ints, Ints]:
        dropped = self._random.choice(len(card), count, replace=False)
        return np.delete(card, dropped, axis=0), card[dropped]

    def _play(self, card: Ints) -> Ints:
        made = _moves_made(card, self.arena.herds, self._legal)
        return self.arena.after[made, np.arange(self.arena.size)]

    def _scored(self, card: Ints, guess: Floats) -> Scored:
        play = self._play(card)
        turns, visits = self.arena.visits(play, guess)
        values = self.arena.values(play, visits, guess)
        reached, conditions = self.arena.reached(play), int(np.count_nonzero(card[:, 1:]))
        cost = turns + TURNS_PER_CONDITION * conditions + self._turns_per_herd * len(reached)
        return Scored(card, turns, values, visits, reached, cost)


def _moves_made(card: Ints, herds: Ints, legal: NDArray[np.bool_]) -> Ints:
    """The number of each herd's move, and -1 for none."""
    return np.asarray(np.append(card[:, 0], -1)[first_rules(card, herds, legal)], np.int32)


def _neighbours(card: Ints, rule: int, slot: int) -> Iterator[Ints]:
    if condition := card[rule, slot]:
        near = [condition + step for step in (-2, -1, 1, 2) if 0 <= condition % SPAN + step < SPAN]
        for changed in (0, *near):
            neighbour = card.copy()
            neighbour[rule, slot] = changed
            yield neighbour


def played(rules: sf.Rules, card: Ints, moves: Sequence[Move], herd: sf.Herd) -> sf.Exchange | None:
    """A found card as a plain strategy, by the library's helpers and not the arena's arrays."""
    if exchange := winning_exchange(rules, herd):
        return exchange
    for move, *conditions in card.tolist():
        if all(
            herd[ANIMALS[animal]] <= count if upper else herd[ANIMALS[animal]] >= count
            for animal, upper, count in map(read_condition, conditions)
        ) and (exchange := exchange_for(rules, moves[move], herd)):
            return exchange
    return None


def written(card: Ints, moves: Sequence[Move]) -> str:
    lines = [" 1. win if one exchange does"]
    for number, (move, *conditions) in enumerate(card.tolist(), start=2):
        tests = [
            f"{ANIMALS[animal]} {'<=' if upper else '>='} {count}"
            for animal, upper, count in map(read_condition, sorted(filter(None, conditions)))
        ]
        action = f"buy a {moves[move]}" if isinstance(moves[move], str) else moves[move]
        lines.append(f"{number:2}. {', '.join(tests) or 'always'}: {action}")
    return "\n".join(lines)
