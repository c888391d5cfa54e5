"""One solo game, turn by turn. For a single herd `game.turn` is many times quicker than arrays."""

from __future__ import annotations

import numpy as np

from superfarmer_math.game import roll, turn
from superfarmer_math.game.herd import Herd
from superfarmer_math.game.rules import Rules
from superfarmer_math.gym.episodes.arguments import read_action, solved
from superfarmer_math.model.model import Model
from superfarmer_math.model.turn import array_turn
from superfarmer_math.solver.solution import values_of
from superfarmer_math.support.arrays import Mask
from superfarmer_math.support.errors import TooLarge

_MOST_REMEMBERED = 4096


class SoloGame:
    """It goes as a game of `Rounds` without opponents does, on the same random numbers."""

    def __init__(self, rules: Rules) -> None:
        self.model, self._rules, self._dice = Model(rules), rules, rules.outcomes()
        self._steps = array_turn(rules)
        self._masks: dict[Herd, Mask] = {}  # Herds recur, and a mask costs more than a turn.
        self.begin(rules.start)

    def begin(self, herd: Herd) -> None:
        self.turns = 0
        self._hold(herd)

    def may_never_end(self) -> bool:
        """Whether no play is sure to win from here. A game too large to solve counts as one."""
        try:
            return bool(values_of(solved(self._rules)).of_herd(self.herd) == np.inf)
        except TooLarge:
            return True

    def _hold(self, herd: Herd) -> None:
        if (legal := self._masks.get(herd)) is None:
            if len(self._masks) >= _MOST_REMEMBERED:
                self._masks.clear()
            legal = self._masks[herd] = self._steps.legal(np.array([[herd.counts]]))[0]
        self.herd, self.legal = herd, legal

    def play(self, action: object, random: np.random.Generator) -> tuple[bool, bool]:
        """One turn. Returns whether the herd has won, and whether the action was illegal."""
        rules, actions = self._rules, self.model.actions
        illegal = not self.legal[action := read_action(action, len(actions))]
        exchange, dice = (
            actions[0 if illegal else action],
            self._dice[random.integers(len(self._dice))],
        )
        step = turn.begin(rules, self.herd)
        if exchange and not step.won:
            step = turn.after_exchange(rules, step.herd, exchange, rules.box.counts)
        if not step.won:
            step = turn.after_roll(
                rules, step.herd, dice, self._joker(step.herd, dice), rules.box.counts
            )
        self.turns += 1
        self._hold(step.filled)
        return step.won, illegal

    def _joker(self, herd: Herd, dice: roll.Dice) -> str | None:
        if not herd.badger:
            return None
        return values_of(solved(self._rules)).best_joker(herd, dice, self._rules.box)
