"""An agent's games on arrays, and the search for those that nobody can win any more.

A *round* is the agent's turn, and then one turn of each opponent.
"""

from __future__ import annotations

import functools
import operator
from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np

from superfarmer_math.game import roll, turn
from superfarmer_math.game.exchange import all_exchanges
from superfarmer_math.game.herd import Counts, Herd, from_counts
from superfarmer_math.game.pieces import BADGER, PIECES, SPECIES
from superfarmer_math.game.roll import outcomes
from superfarmer_math.game.rules import Rules
from superfarmer_math.gym.interface import read_actions, solved
from superfarmer_math.model.exchange_table import exchange_table
from superfarmer_math.model.herds import Herds, as_array
from superfarmer_math.model.model import Model
from superfarmer_math.model.policy import PlayerFailed, Policy, Positions
from superfarmer_math.model.roll_table import roll_table
from superfarmer_math.model.turn import Decided, Played, array_turn
from superfarmer_math.multiplayer.live_game import opening_herds
from superfarmer_math.multiplayer.table_model import TableModel
from superfarmer_math.simulation.referee import Seat
from superfarmer_math.solver.solution import values_of
from superfarmer_math.support.arrays import Floats, Integers, Mask
from superfarmer_math.support.errors import StrategyError, whole_number

ROUNDS_BETWEEN_LOOKS = 20
"""For hopeless games. Such a game stays so, and looking takes longer than a round."""

_MAX_MASK_CELLS = 500_000_000
_DRAWS = 2**53


class Generators(NamedTuple):
    """Games draw their random numbers from one generator, which is quick, or from their `own`.

    A game with its own draws only when it has to, so it goes the same beside any others.
    """

    shared: np.random.Generator
    own: Mapping[int, np.random.Generator]

    def integers(self, stop: int, needed: Mask) -> Integers:
        """(n,): a number below `stop` for each game. It counts only where it is `needed`."""
        numbers = np.zeros(len(needed), np.int64)
        if len(self.own) < len(needed):
            numbers = self.shared.integers(stop, size=len(needed))
        for game, generator in self.own.items():
            if needed[game]:
                numbers[game] = generator.integers(stop)
        return numbers


def roll_outcomes(rules: Rules) -> Integers:
    """The roll table's outcome for each of `Rules.outcomes`."""
    numbers = {dice: number for number, dice in enumerate(outcomes(rules))}
    return np.array([numbers[dice] for dice in rules.outcomes()])


def agent_taking(rules: Rules, actions: Integers) -> Policy:
    """It takes the given actions, and uses the joker as the `Solution` would."""

    def cases(at: Positions, outcomes: Integers) -> Integers:
        return values_of(solved(rules)).best_cases(at.herds, at.supply, outcomes)

    return Decided(actions, cases)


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
        self.model = TableModel(rules, self.players) if opponents else Model(rules)
        self._array_turn = array_turn(rules)
        most = _MAX_MASK_CELLS // max(len(self.model.actions), 100)
        self.count = count = whole_number(count, "num_envs", 1, most)
        self._opponents = [Seat.of(n, p, rules, self.players) for n, p in enumerate(opponents, 1)]
        self._outcomes = roll_outcomes(rules)
        opening = as_array(*opening_herds(rules, self.players, None)).astype(np.int16)
        self._starts, self._draws_seat = np.tile(opening, (count, 1, 1)), np.ones(count, bool)
        self.tables, self.legal = self._starts.copy(), self._array_turn.legal(self._starts)
        self.seats, self.turns = np.zeros(count, np.int64), np.zeros(count, np.int64)
        self.is_over = np.zeros(count, bool)

    def begin(
        self, which: Mask, start: Sequence[Herd], draw_seat: bool, random: Generators
    ) -> None:
        """Begins these games at `start`, as will their next ones. An undrawn seat is the first."""
        self._starts[which], self._draws_seat[which] = as_array(*start), draw_seat
        self._play_on(np.roll(self.tables, -1, axis=1), self.is_over, which & False, which, random)

    def play(self, actions: object, anew: Mask, random: Generators) -> tuple[Mask, Mask]:
        """One round in each game, but for those that begin `anew`.

        Returns the games that the agent won in it, and those in which its action was illegal.
        """
        actions = read_actions(actions, self.count, len(self.model.actions))
        illegal = ~self.legal[np.arange(self.count), actions] & ~anew
        now, playing = self._array_turn.positions(self.tables), ~anew & ~self.is_over
        played = self._turn(now, agent_taking(self.rules, actions), playing, random)
        self._play_on(played.tables, self.is_over | played.won, ~anew, anew, random)
        return played.won, illegal

    def observations(self) -> Integers:
        """A new array of what the agent sees in each game: the table, or alone just its herd."""
        return (self.tables if self._opponents else self.tables[:, 0]).astype(np.int64, order="C")

    def hopeless(self) -> Mask:
        """(n,): the games that are now found to be past winning, for every seat."""
        found = (self.turns % ROUNDS_BETWEEN_LOOKS == 0) & (self.turns > 0) & ~self.is_over
        if found.any():
            found[found] = is_hopeless(self.rules, self.tables[found])
        return np.asarray(found)

    def _play_on(
        self, tables: Herds, over: Mask, moved: Mask, anew: Mask, random: Generators
    ) -> None:
        """The opponents' turns: all after the agent has `moved`, and in a new game those before it.

        `tables` are as the first opponent sees them. Nothing is stored until all have played.
        """
        seats, turns, over = self.seats, np.where(anew, 0, self.turns + moved), over & ~anew
        if anew.any():
            tables[anew] = np.roll(self._starts[anew], -1, axis=1)
            if self._opponents:
                drawn = random.integers(self.players, anew) * self._draws_seat
                seats = np.where(anew, drawn, seats)
        for opponent in self._opponents:
            is_ahead, seat = np.divmod(seats + opponent.number, self.players)
            playing = ~over & (moved | (anew & (is_ahead > 0)))
            may_draw = opponent.policy.sees == "herd"
            draws = random.integers(_DRAWS, playing) / _DRAWS if may_draw else None
            now = self._array_turn.positions(tables, None, turns + is_ahead, seat)
            try:
                played = self._turn(now, opponent.policy, playing, random, draws)
            except PlayerFailed as fault:
                raise StrategyError(
                    f"Opponent {opponent.number} ({opponent.name}), turn {fault.turn} of game "
                    f"{fault.game}, holding {fault.herd}: {fault}"
                ) from fault.cause
            tables, over = played.tables, over | played.won
        self.tables, self.seats, self.turns, self.is_over = tables, seats, turns, over
        self.legal = self._array_turn.legal(tables)
        if self._opponents:
            self.legal[over, 1:] = False

    def _turn(
        self,
        now: Positions,
        mover: Policy,
        playing: Mask,
        random: Generators,
        draws: Floats | None = None,
    ) -> Played:
        rolls = self._outcomes[random.integers(len(self._outcomes), playing)]
        return self._array_turn.play(now, mover, rolls, playing, draws)


def is_hopeless(rules: Rules, tables: Herds) -> Mask:
    """(n,): at which of these (n, players, 8) unwon tables nobody can win, whatever happens.

    It asks only which *kinds* of animal a player could ever get, and grants all there is of those.
    So a game that it calls hopeless is so, but it misses one that fails by the counts alone. The
    turn limit ends those.
    """
    kept, box = _kept_for_good(rules), rules.box.replace(badger=int(rules.badger)).counts
    if not kept.any() and _could_win(rules, (False,) * len(PIECES), box):
        return np.zeros(len(tables), bool)  # As in every edition: an empty farm can win.
    lost_to_others = (tables.sum(axis=1, keepdims=True) - tables) * kept
    boxes = np.minimum(np.subtract(rules.stock.counts, lost_to_others), box)
    boxes[..., BADGER] = rules.badger
    can_win = (
        any(_could_win(rules, tuple(held), tuple(box)) for held, box in zip(*table, strict=True))
        for table in zip((tables > 0).tolist(), boxes.tolist(), strict=True)
    )
    return ~np.fromiter(can_win, bool, len(tables))


@functools.lru_cache(maxsize=16)
def _kept_for_good(rules: Rules) -> Mask:
    """(8,): the animals that no exchange and no predator brings back to the stock."""
    effects = roll_table(rules).unlimited
    taken = (effects.to_fox + effects.to_wolf).any(axis=(0, 1, 3))
    return np.asarray(~(np.append(taken, True) | exchange_table(rules).give.any(axis=1)))


@functools.lru_cache(maxsize=4096)
def _could_win(rules: Rules, held: tuple[bool, ...], box: Counts) -> bool:
    """From the kinds that are `held`, with at most `box` of each."""
    most = from_counts(tuple(map(operator.mul, held, box)))
    if turn.begin(rules, most).won:
        return True
    kinds = set(most.held())
    if kinds.intersection(SPECIES):
        kinds.add("badger")
    for blue, orange in roll.outcomes(rules):
        if blue == orange or most.badger:  # A first animal takes a double, or the joker.
            kinds |= {blue, orange}
    for exchange in all_exchanges(rules):
        if most.holds(exchange.give):
            kinds |= exchange.get.held().keys()
    more = tuple(piece in kinds and room > 0 for piece, room in zip(PIECES, box, strict=True))
    return more != held and _could_win(rules, more, box)
