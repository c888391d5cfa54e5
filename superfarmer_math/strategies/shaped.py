"""What a strategy can tell `Policy` beyond its answer for one herd."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any, NamedTuple

from superfarmer_math.game.herd import Herd
from superfarmer_math.game.rules import Rules
from superfarmer_math.model.answers import Chance, Objects
from superfarmer_math.model.herds import Herds

Joker = Callable[[Herd, str, str], str | None]
"""From a herd and the two faces to the species that the badger counts as, or None."""


class Part(NamedTuple):
    """One strategy of a mix. `joker`, if given, stands in for the strategy's own."""

    chance: Chance
    strategy: Any
    joker: Joker | None = None


class Shaped:
    """A strategy that is more than a function of one herd."""

    def _parts(self) -> list[Part] | None:
        """The strategies that it draws among, if it does."""
        return None

    def _steady_from(self) -> int:
        """The turn from which every turn is played alike."""
        return 1

    def _in_turn(self, turn: int) -> Any:
        """The strategy that it follows in this turn, which counts no turns itself."""
        return self

    def _exchanges(self, herds: Herds) -> Objects | None:
        """(n,): an `Exchange` or None for each herd, if it can answer them all at once."""
        return None

    def _under(self, rules: Rules) -> Shaped:
        """The strategy as it plays by these rules. Raises `BadInput` if it would be misread."""
        return self
