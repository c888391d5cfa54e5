"""What the ready strategies share: a name, a summary at the prompt, and the rules in force."""

from __future__ import annotations

import sys
from collections.abc import Callable
from typing import Any, Self

from superfarmer_math.game.exchange import Exchange
from superfarmer_math.game.herd import Herd, HerdLike, as_herd, from_counts
from superfarmer_math.game.rules import Rules, as_rules
from superfarmer_math.model.policy import Policy
from superfarmer_math.strategies.policies import FunctionPolicy, Shape

CLASSIC = Rules()
DEAREST_FIRST = ("big_dog", "cow", "pig", "sheep", "small_dog", "rabbit")


class Ready(Shape):
    """Decorates a module's function from the rules and a herd to a legal exchange.

    It is called with a herd, and plays by the classic rules until `for_rules` gives it others.
    Those are then its `rules`, which `evaluate` and `simulate` assume. Without any, it leaves the
    choice of the game to the other players.
    """

    def __init__(
        self, choose: Callable[[Rules, Herd], Exchange | None], rules: Rules | None = None
    ) -> None:
        self._choose, self.rules = choose, rules
        self._game = with_one_exchange(rules or CLASSIC)
        self.__name__ = self.__qualname__ = choose.__name__
        self.__doc__, self.__module__ = choose.__doc__, choose.__module__

    def for_rules(self, rules: Rules) -> Self:
        """This strategy, choosing only what other rules allow.

        `evaluate` and `simulate` call this themselves. It makes at most one exchange a turn.
        """
        rules = as_rules(rules)
        return self if rules == (self.rules or CLASSIC) else type(self)(self._choose, rules)

    def __call__(self, herd: HerdLike) -> Exchange | None:
        herd = as_herd(herd)
        if not self._game.box.holds(herd):  # It overlooks the badger, and a larger box.
            herd = from_counts(tuple(map(min, herd.counts, self._game.box.counts)))
        return self._choose(self._game, herd)

    def __reduce__(self) -> str | tuple[Any, ...]:
        shipped = getattr(sys.modules[self.__module__], self.__name__)
        return self.__name__ if self is shipped else (Ready.for_rules, (shipped, self.rules))

    def __repr__(self) -> str:
        summary = (self.__doc__ or "").partition("\n")[0]
        return f"<strategy {self.__name__}: {summary}>"

    def _policy(self, rules: Rules) -> Policy:
        return FunctionPolicy(self.for_rules(rules), rules)


def with_one_exchange(rules: Rules) -> Rules:
    """The game as a strategy that makes only one exchange a turn sees it."""
    return rules if rules.exchanges_per_turn == 1 else rules.replace(exchanges_per_turn=1)
