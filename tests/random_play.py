"""Arbitrary strategies, and their chains built slowly from the public methods of `Rules`."""

import random
from collections import defaultdict
from fractions import Fraction
from typing import NamedTuple

from hypothesis import settings
from hypothesis import strategies as st

from superfarmer_math import Herd, evaluate
from tests.random_rules import SPECIES, small_rules

FEWER = settings(max_examples=settings().max_examples * 2 // 5)
"""For a property whose every example builds and walks a chain."""


class ArbitraryPlay:
    """Chooses at random, but always the same for the same herd.

    It remembers its choices, because `evaluate` asks for them thousands of times.
    """

    def __init__(self, rules, seed):
        self.rules, self.seed, self._chosen = rules, seed, {}

    def __call__(self, herd):
        if herd not in self._chosen:
            source = random.Random(f"{self.seed} {herd}")
            exchanges = self.rules.legal_exchanges(herd)
            trades = exchanges and source.random() < 0.6
            self._chosen[herd] = source.choice(exchanges) if trades else None
        return self._chosen[herd]

    def best_joker(self, herd, blue, orange):
        if (roll := (herd, blue, orange)) not in self._chosen:
            choices = [None, *(name for name in SPECIES if name in (blue, orange))]
            source = random.Random(f"{self.seed} {herd} {blue} {orange}")
            self._chosen[roll] = source.choice(choices)
        return self._chosen[roll]

    def __repr__(self):
        return f"ArbitraryPlay({self.rules!r}, {self.seed})"


def plays(**limits):
    return st.builds(ArbitraryPlay, small_rules(**limits), st.integers(0, 99))


def chain_of(play):
    return evaluate(play, play.rules).chain()


def never_exchange(herd):
    return None


class ByJoker(NamedTuple):
    """A herd that has won by its joker, under the name that it has in a graph."""

    herd: Herd
    how: str = "joker"


def states_of(chain):
    pairs = zip(chain.states, chain.won, strict=True)
    return [ByJoker(herd) if won > chain.rules.has_won(herd) else herd for herd, won in pairs]


def herd_of(state):
    return state.herd if isinstance(state, ByJoker) else state


def is_won(rules, state):
    return not isinstance(state, Herd) or rules.has_won(state)


def naive_step(play, herd):
    """The chance of each herd, or `ByJoker`, after one more turn."""
    rules = play.rules
    if not is_won(rules, herd) and not rules.wins_with_joker(herd):
        herd = rules.after_exchange(herd, play(herd))
    if is_won(rules, herd):
        return {herd: Fraction(1)}
    if rules.wins_with_joker(herd):
        return {ByJoker(herd): Fraction(1)}
    step, rolls = (
        defaultdict(Fraction),
        sum(rules.blue_die.values()) * sum(rules.orange_die.values()),
    )
    for blue, blue_sides in rules.blue_die.items():
        for orange, orange_sides in rules.orange_die.items():
            joker = play.best_joker(herd, blue, orange) if herd.badger else None
            after = rules.after_roll(herd, blue, orange, joker=joker)
            has_joker = herd.badger and joker is None and not rules.has_won(after)
            if has_joker and rules.wins_with_joker(after.replace(badger=1)):
                after = ByJoker(after)
            step[after] += Fraction(blue_sides * orange_sides, rolls)
    return dict(step)
