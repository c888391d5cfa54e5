"""The two halves of a turn where the stock is no limit, remembered from game to game.

Most turns were seen before and do not reach the bottom of the stock, so a simulation looks them up.
Every answer comes from `game/`. Herds are given as counts, the quickest key.
"""

import functools
from operator import sub
from typing import Any, NamedTuple

from superfarmer_math.game import turn
from superfarmer_math.game.exchange import Exchange, objection
from superfarmer_math.game.herd import NOTHING, UNLIMITED, Counts, from_counts, supply_in
from superfarmer_math.game.pieces import PREDATORS
from superfarmer_math.game.roll import Dice, rolled
from superfarmer_math.game.rules import Rules
from superfarmer_math.support.errors import IllegalExchange

_MOST_REMEMBERED = 50_000


class Roll(NamedTuple):
    """Where a roll leads, the animals born in it, and the herd's change. () is none at all."""

    step: turn.Step
    born: Counts
    gain: Counts


class Unlimited:
    def __init__(self, rules: Rules) -> None:
        self._rules = rules
        self.exchange = functools.lru_cache(_MOST_REMEMBERED)(self._exchange)
        self.roll = functools.lru_cache(_MOST_REMEMBERED)(self._roll)

    def _exchange(self, counts: Counts, give: Counts, get: Counts) -> turn.Step:
        """Raises `IllegalExchange` if no stock could allow it."""
        herd, exchange = from_counts(counts), Exchange(from_counts(give), from_counts(get))
        if broken_rule := objection(self._rules, herd, exchange, UNLIMITED):
            raise IllegalExchange(broken_rule)
        return turn.after_exchange(self._rules, herd, exchange, UNLIMITED)

    def _roll(self, counts: Counts, dice: Dice, joker: str | None) -> Roll:
        herd = from_counts(counts)
        step = turn.after_roll(self._rules, herd, dice, joker, UNLIMITED)
        bred = step.herd
        if dice[0] in PREDATORS or dice[1] in PREDATORS:  # Count in what they took.
            bred = sum(rolled(self._rules, herd, dice, joker, UNLIMITED), NOTHING)
        born, gain = supply_in(bred.counts, herd), tuple(map(sub, step.herd.counts, counts))
        return Roll(step, born if any(born) else (), gain if any(gain) else ())

    def __reduce__(self) -> tuple[Any, ...]:
        return unlimited, (self._rules,)


@functools.lru_cache(maxsize=4)
def unlimited(rules: Rules) -> Unlimited:
    return Unlimited(rules)
