"""An agent's games on arrays. A *round* is its turn, and then one turn of each opponent."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np

from superfarmer_math.game.herd import Herd
from superfarmer_math.game.roll import outcomes
from superfarmer_math.game.rules import Rules
from superfarmer_math.gym.episodes.arguments import read_actions, solved
from superfarmer_math.gym.episodes.hopeless import ROUNDS_BETWEEN_LOOKS, is_hopeless
from superfarmer_math.gym.episodes.luck import Luck
from superfarmer_math.model.array_checks import most_held
from superfarmer_math.model.herds import Herds, as_array
from superfarmer_math.model.policy import Choices, PlayerFailed, Policy, Positions
from superfarmer_math.model.turn import Played, array_turn
from superfarmer_math.multiplayer.live_game import opening_herds
from superfarmer_math.multiplayer.table_model import TableModel
from superfarmer_math.simulation.referee import Seat
from superfarmer_math.solver.solution import values_of
from superfarmer_math.support.arrays import Floats, Integers, Mask
from superfarmer_math.support.errors import StrategyError, whole_number

TURN_LIMIT = 1000
_MAX_MASK_CELLS = 500_000_000
_DRAWS = 2**53


def most_seen(rules: Rules) -> Integers:
    """(8,): a bound on an observed herd. A winning joker is shown as the animal it stands for."""
    return np.maximum(most_held(rules), rules.goal.counts if rules.badger else 0)


def roll_outcomes(rules: Rules) -> Integers:
    """The roll table's outcome for each of `Rules.outcomes`."""
    numbers = {dice: number for number, dice in enumerate(outcomes(rules))}
    return np.array([numbers[dice] for dice in rules.outcomes()])


class Agent(Policy):
    """It takes the given actions, and uses the joker as the `Solution` would."""

    sees = "table"

    def __init__(self, rules: Rules, actions: Integers) -> None:
        self.rules, self.actions = rules, actions

    def exchanges(self, at: Positions) -> Choices:
        return Choices.certain(self.actions[at.games])

    def jokers(self, at: Positions, outcomes: Integers) -> Integers:
        return values_of(solved(self.rules)).best_cases(at.herds, at.supply, outcomes)


class Rounds:
    """n games, each at the agent's turn. The opponents follow it round the table in their order.

    tables  : (n, players, 8) from the agent on
    legal   : (n, actions) what the agent may do
    seats   : (n,) the agent's
    turns   : (n,) how many it has had
    is_over : (n,) whether someone has won. That may be before the agent's first turn
    """

    def __init__(self, rules: Rules, opponents: Sequence[object], count: int) -> None:
        self.rules, self.players = rules, 1 + len(opponents)
        self.model, self._steps = TableModel(rules, self.players), array_turn(rules)
        most = _MAX_MASK_CELLS // max(len(self.model.actions), 100)
        self.count = count = whole_number(count, "num_envs", 1, most)
        self._opponents = [Seat.of(n, p, rules, self.players) for n, p in enumerate(opponents, 1)]
        self._outcomes = roll_outcomes(rules)
        opening = as_array(*opening_herds(rules, self.players, None)).astype(np.int16)
        self._starts, self._draws_seat = np.tile(opening, (count, 1, 1)), np.ones(count, bool)
        self.tables, self.legal = self._starts.copy(), self._steps.legal(self._starts)
        self.seats, self.turns = np.zeros(count, np.int64), np.zeros(count, np.int64)
        self.is_over = np.zeros(count, bool)

    def begin(self, which: Mask, start: Sequence[Herd], draw_seat: bool, luck: Luck) -> None:
        """Begins these games at `start`, as will their next ones. An undrawn seat is the first."""
        self._starts[which], self._draws_seat[which] = as_array(*start), draw_seat
        self._play_on(np.roll(self.tables, -1, axis=1), self.is_over, which & False, which, luck)

    def play(self, actions: object, anew: Mask, luck: Luck) -> tuple[Mask, Mask]:
        """One round in each game, but for those that begin `anew`.

        Returns the games that the agent won in it, and those in which its action was illegal.
        """
        actions = read_actions(actions, self.count, len(self.model.actions))
        illegal = ~self.legal[np.arange(self.count), actions] & ~anew
        now, playing = self._steps.positions(self.tables), ~anew & ~self.is_over
        played = self._turn(now, Agent(self.rules, actions), playing, luck)
        self._play_on(played.tables, self.is_over | played.won, ~anew, anew, luck)
        return played.won, illegal

    def hopeless(self) -> Mask:
        """(n,): the games that are now found to be past winning, for every seat."""
        found = (self.turns % ROUNDS_BETWEEN_LOOKS == 0) & (self.turns > 0) & ~self.is_over
        if found.any():
            found[found] = is_hopeless(self.rules, self.tables[found])
        return np.asarray(found)

    def _play_on(self, tables: Herds, over: Mask, moved: Mask, anew: Mask, luck: Luck) -> None:
        """The opponents' turns: all after the agent has `moved`, and in a new game those before it.

        `tables` are as the first opponent sees them. Nothing is stored until all have played.
        """
        seats, turns, over = self.seats, np.where(anew, 0, self.turns + moved), over & ~anew
        if anew.any():
            tables[anew] = np.roll(self._starts[anew], -1, axis=1)
            if self._opponents:
                seats = np.where(anew, luck.integers(self.players, anew) * self._draws_seat, seats)
        for opponent in self._opponents:
            is_ahead, seat = np.divmod(seats + opponent.number, self.players)
            playing = ~over & (moved | (anew & (is_ahead > 0)))
            may_draw = opponent.policy.sees == "herd"
            draws = luck.integers(_DRAWS, playing) / _DRAWS if may_draw else None
            now = self._steps.positions(tables, None, turns + is_ahead, seat)
            try:
                played = self._turn(now, opponent.policy, playing, luck, draws)
            except PlayerFailed as fault:
                raise StrategyError(
                    f"Opponent {opponent.number} ({opponent.name}), turn {fault.turn} of game "
                    f"{fault.game}, holding {fault.herd}: {fault}"
                ) from fault.cause
            tables, over = played.tables, over | played.won
        self.tables, self.seats, self.turns, self.is_over = tables, seats, turns, over
        self.legal = self._steps.legal(tables)
        if self._opponents:
            self.legal[over, 1:] = False

    def _turn(
        self, now: Positions, mover: Policy, playing: Mask, luck: Luck, draws: Floats | None = None
    ) -> Played:
        rolls = self._outcomes[luck.integers(len(self._outcomes), playing)]
        return self._steps.play(now, mover, rolls, playing, draws)
