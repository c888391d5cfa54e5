"""What a roll or an exchange brings when the stock is no limit, remembered from game to game.

Most turns have been seen before and do not touch the bottom of the stock, so looking them up
doubles the speed of a simulation. Every answer comes from `game/`.
"""

from operator import sub
from typing import Any, NamedTuple

from superfarmer_math.game.exchange import Exchange, exchanged, objection
from superfarmer_math.game.herd import Counts, Herd
from superfarmer_math.game.roll import Dice, rolled
from superfarmer_math.game.rules import Rules
from superfarmer_math.game.words import PIECES
from superfarmer_math.support.errors import IllegalExchange

BOUNDLESS = (1 << 40,) * len(PIECES)
_MOST_REMEMBERED = 200_000


class Due(NamedTuple):
    """The herd afterwards, and its change in each piece, which is None if there is none."""

    herd: Herd
    gain: Counts | None
    has_won: bool


class Dues:
    def __init__(self, rules: Rules) -> None:
        self.rules = rules
        self._known: dict[tuple[object, ...], Due] = {}

    def of_roll(self, herd: Herd, dice: Dice, joker: str | None) -> Due:
        key = herd.counts, dice, joker
        return self._known.get(key) or self._learn(
            key, herd, rolled(self.rules, herd, dice, joker, BOUNDLESS).herd
        )

    def of_exchange(self, herd: Herd, exchange: Exchange) -> Due:
        """Raises `IllegalExchange` if no stock could make it legal."""
        key = herd.counts, exchange.give.counts, exchange.get.counts
        if due := self._known.get(key):
            return due
        if broken_rule := objection(self.rules, herd, exchange, BOUNDLESS):
            raise IllegalExchange(broken_rule)
        return self._learn(key, herd, exchanged(herd, exchange, BOUNDLESS))

    def _learn(self, key: tuple[object, ...], herd: Herd, after: Herd) -> Due:
        if len(self._known) >= _MOST_REMEMBERED:
            self._known.clear()
        gain = None if after == herd else tuple(map(sub, after.counts, herd.counts))
        due = self._known[key] = Due(after, gain, after.holds(self.rules.goal))
        return due

    def __reduce__(self) -> tuple[Any, ...]:
        return Dues, (self.rules,)
