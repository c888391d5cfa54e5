"""A `Plan` in a seat. Seated as a mere strategy, it would go on asking an empty stock."""

from __future__ import annotations

import functools
from typing import Any

import numpy as np

from superfarmer_math.game.exchange import Exchange
from superfarmer_math.game.herd import Herd
from superfarmer_math.game.rules import Rules, read_dice
from superfarmer_math.model.herds import as_array, as_herds
from superfarmer_math.solver.best_play import BestPlay
from superfarmer_math.support.arrays import Integers
from superfarmer_math.table.arrays.question import Chooser, Question
from superfarmer_math.table.players.base import Player, Seat, box_of
from superfarmer_math.table.players.choosers import TableChooser
from superfarmer_math.table.players.several import most_on_the_way
from superfarmer_math.table.players.solved import check_rules
from superfarmer_math.table.state import Table

_MOST_REMEMBERED = 100_000


class Planned(Player):
    """Makes the plan's own exchange if the stock can serve it, and else the best that it can."""

    def __init__(self, plan: BestPlay) -> None:
        self.rules, self._plan = plan.rules, plan
        self._best = functools.lru_cache(_MOST_REMEMBERED)(self._best_anew)

    def choose_exchange(self, table: Table) -> Exchange | None:
        return self.choice(table.herd, box_of(table))

    def choose_joker(self, table: Table, blue: str, orange: str) -> str | None:
        return self._plan._joker(table.herd, read_dice(self.rules, blue, orange), box_of(table))

    def choice(self, herd: Herd, box: Herd) -> Exchange | None:
        """For a player who could hold at most `box`."""
        own, needs = self._best(herd, self.rules.box)
        return own if box.holds(needs) else self._best(herd, box.replace(badger=0))[0]

    def _best_anew(self, herd: Herd, box: Herd) -> tuple[Exchange | None, Herd]:
        (best,) = self._plan._exchanges(as_array(herd), self.rules.stock - box)
        return best, most_on_the_way(self.rules, herd, best)

    def _check_seat(self, rules: Rules, seats: int) -> None:
        check_rules(self.rules, rules)

    def _chooser(self, rules: Rules, seats: int) -> Chooser:
        return _PlannedChooser(rules, Seat(0, self, rules))

    def __reduce__(self) -> tuple[Any, ...]:
        return Planned, (self._plan,)


class _PlannedChooser(TableChooser):
    """It answers game by game, but needs no `Table` for an exchange."""

    def exchanges(self, question: Question) -> Integers:
        asked = as_herds(question.herds), as_herds(question.herds + question.supply)
        return np.fromiter(map(self._number, map(self._seat.player.choice, *asked)), np.int64)
