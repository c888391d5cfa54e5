"""One game in which every seat is an agent, turn by turn."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np

from superfarmer_math.game.herd import Herd
from superfarmer_math.game.rules import Rules
from superfarmer_math.gym.episodes.arguments import read_actions
from superfarmer_math.gym.episodes.hopeless import ROUNDS_BETWEEN_LOOKS, is_hopeless
from superfarmer_math.gym.episodes.rounds import Agent, roll_outcomes
from superfarmer_math.model.herds import as_array
from superfarmer_math.model.turn import array_turn
from superfarmer_math.multiplayer.live_game import opening_herds
from superfarmer_math.multiplayer.table_model import TableModel
from superfarmer_math.support.arrays import Integers, Mask


class Seats:
    """`seat` is to move, after so many whole `rounds`. The game `is_over` at its first win."""

    def __init__(self, rules: Rules, players: int) -> None:
        self.model, self._steps = TableModel(rules, players), array_turn(rules)
        self._outcomes = roll_outcomes(rules)
        self.begin(opening_herds(rules, self.model.players, None))

    def begin(self, herds: Sequence[Herd]) -> None:
        self._tables, self.seat, self.rounds, self.is_over = as_array(*herds)[None], 0, 0, False

    def seen_from(self, seat: int) -> Integers:
        """(players, 8): a new array of the herds from this seat on."""
        return np.array(np.roll(self._tables[0], self.seat - seat, axis=0), np.int64, order="C")

    def legal(self) -> Mask:
        """(actions,): what the seat to move may do."""
        return np.asarray(self.model.legal(self._tables)[0])

    def play(self, action: object, random: np.random.Generator) -> bool:
        """One turn. Returns whether the action was illegal."""
        agent = Agent(self.model.rules, read_actions([action], 1, len(self.model.actions)))
        illegal, outcomes = not self.legal()[agent.actions[0]], random.choice(self._outcomes, 1)
        now = self._steps.positions(self._tables)
        played = self._steps.play(now, agent, outcomes, playing=np.ones(1, bool))
        self._tables, self.is_over = played.tables, bool(played.won[0])
        self.seat = (self.seat + 1) % self.model.players
        self.rounds += self.seat == 0
        return illegal

    def is_hopeless(self) -> bool:
        """Whether the game is found to be past winning, after the turn just played."""
        looks = self.seat == 0 and self.rounds % ROUNDS_BETWEEN_LOOKS == 0 and not self.is_over
        return looks and bool(is_hopeless(self.model.rules, self._tables)[0])
