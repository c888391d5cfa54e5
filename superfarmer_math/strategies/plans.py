"""The play of a `Deadline` or a `BestReply`, as a strategy that counts turns."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import numpy as np

from superfarmer_math.game.exchange import Exchange
from superfarmer_math.game.herd import Herd
from superfarmer_math.game.rules import herd_or_start, read_dice
from superfarmer_math.model.answers import Objects, as_objects
from superfarmer_math.model.herds import Herds
from superfarmer_math.strategies.shaped import Shaped

if TYPE_CHECKING:
    from superfarmer_math.solver.bellman.backward_induction import BackwardInduction


class TimedPlay(Shaped):
    """Follows a backward induction to its last turn, and then makes no exchange."""

    def __init__(self, induction: BackwardInduction) -> None:
        self._induction = induction

    def _steady_from(self) -> int:
        return self._induction.turns + 1

    def _in_turn(self, turn: int) -> Any:
        left = self._induction.turns + 1 - turn
        return _PlannedTurn(self._induction, left) if left > 0 else _NoExchange()


class _PlannedTurn(Shaped):
    def __init__(self, induction: BackwardInduction, left: int) -> None:
        self._induction, self._left, self._rules = induction, left, induction.rules

    def __call__(self, herd: Herd) -> Exchange | None:
        return self._induction.best_exchange(herd_or_start(self._rules, herd), self._left)

    def _exchanges(self, herds: Herds) -> Objects | None:
        if (herds > self._rules.box.replace(badger=int(self._rules.badger)).counts).any():
            return None  # Asked one by one, the herd that it was not planned for is named.
        return as_objects(self._induction.best_exchanges(herds.astype(np.int64), self._left))

    def best_joker(self, herd: Herd, blue: str, orange: str) -> str | None:
        herd, dice = herd_or_start(self._rules, herd), read_dice(self._rules, blue, orange)
        return self._induction.best_joker(herd, dice, self._left)


class _NoExchange(Shaped):
    def __call__(self, herd: Herd) -> None:
        return None

    def _exchanges(self, herds: Herds) -> Objects:
        return np.full(len(herds), None, object)
