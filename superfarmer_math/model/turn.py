"""One turn at many tables: `game.turn.play_turn` on the tables of `model/`, with one stock.

The simulation, the expert's self-play, the two models and the environments all play this turn, and
the tests hold it to `Table`. Nobody trades. Nothing is checked here.

Arrays of tables are made in Fortran order, game beside game: numpy is slow along an axis of eight.
"""

from __future__ import annotations

import functools
from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from superfarmer_math.game.exchange import objection
from superfarmer_math.game.herd import UNLIMITED
from superfarmer_math.game.pieces import BADGER, MAX_SEATS
from superfarmer_math.game.rules import Rules
from superfarmer_math.model.exchange_table import LegalChoices, exchange_table
from superfarmer_math.model.herds import Herds, as_herds, supplies_from, wins, with_jokers_filled
from superfarmer_math.model.policy import NOT_LISTED, Choices, Policy, Positions
from superfarmer_math.model.roll_table import roll_table
from superfarmer_math.support.arrays import Floats, Integers, Mask
from superfarmer_math.support.errors import IllegalExchange
from superfarmer_math.support.threads import cached_property


class Played(NamedTuple):
    """One turn at each of n tables."""

    tables: Herds  # as the next player sees them. A winning joker is the animal that it stands for
    won: Mask  # (n,) by the mover, in this turn
    choices: Integers  # (n,) the exchange made, or 0
    illegal: Mask  # (n,) an exchange was chosen that could not be made
    cases: Integers  # (n,) the roll with its use of the joker. Only where `rolled`
    rolled: Mask  # (n,)
    short: Herds  # (n, 7) how often the stock had too few: in the exchange, and in the roll


class ArrayTurn:
    """The turn under one set of rules. Choices, outcomes and cases are those of `model/`."""

    def __init__(self, rules: Rules) -> None:
        self.rules, self.exchanges, self.rolls = rules, exchange_table(rules), roll_table(rules)
        self._box = np.array(rules.box.counts, np.int16)
        self._most = np.array(rules.box.replace(badger=1).counts, np.int16)
        # More than every seat could hold never runs short, and might not fit the type.
        self._stock = np.minimum(rules.stock.counts, MAX_SEATS * self._box).astype(np.int16)

    def supply(self, tables: Herds) -> Herds:
        """(n, 8): what each mover could still get, by the stock and by the limits on holding."""
        # The badger, and an animal that a winning joker stands for, were never in the stock.
        in_stock = np.maximum(self._stock - tables.sum(axis=1, dtype=tables.dtype), 0)
        return supplies_from(self.rules, tables[:, 0], in_stock)

    def legal(self, tables: Herds) -> Mask:
        """(n, choices): what each mover may choose, were the game not over."""
        return self._legal(np.minimum(tables[:, 0], self._box), self.supply(tables))

    def positions(
        self,
        tables: Herds,
        games: Integers | None = None,
        turns: Integers | int = 1,
        seats: Integers | int = 0,
        is_open: Mask | bool = True,
    ) -> Positions:
        """What the movers see at (n, players, 8) tables, each from its own herd on."""
        tables = np.asfortranarray(tables, np.int16)
        course = games, turns, seats, is_open
        return Positions.of_games(tables[:, 0], tables[:, 1:], self.supply(tables), *course)

    def play(
        self,
        now: Positions,
        mover: Policy,
        outcomes: Integers,
        playing: Mask,
        draws: Floats | None = None,
    ) -> Played:
        """The mover's turn with these dice. Where it is not `playing`, the turn only passes on.

        A mover who chooses at random goes by the (n,) `draws`.
        """
        rules, choices = self.rules, np.zeros(len(playing), np.int64)
        illegal, short = np.zeros_like(playing), np.zeros((BADGER, len(playing)), np.int8).T
        rolling = playing & ~wins(rules, now.herds) if rules.badger else playing
        if np.count_nonzero(rolling):
            chosen = mover.exchanges(asked := now.of(rolling))
            chosen = chosen if draws is None else chosen.drawn(draws[rolling])
            choices[rolling] = self.numbers(asked, mover, chosen)
            if mover.parts > 1:
                now = now._replace(parts=np.zeros_like(choices))
                now.parts[rolling] = chosen.part
        if np.count_nonzero(choices):
            short += (now.supply < self.exchanges.asked.take(choices, axis=1).T)[:, :BADGER]
            herds, legal = self.exchanges.after(now.herds, now.supply, choices)
            now = now._replace(herds=herds, supply=now.supply + now.herds - herds)
            choices, illegal, rolling = choices * legal, ~legal, rolling & ~wins(rules, herds)

        cases = self._cases(now, mover, outcomes, rolling)
        # A finished table may hold a joker's animal, past the roll table's last count.
        after = self.rolls.after(np.minimum(now.herds, self._most), now.supply, cases)
        herds = np.where(rolling, after.herds.T, now.herds.T).T
        won = np.where(rolling, after.won, playing)
        short += after.short & rolling[:, None]

        tables = passed_on(herds, now.others)
        if rules.badger:
            tables[:, -1] = with_jokers_filled(rules, herds, won)
        return Played(tables, won, choices, illegal, cases, rolling, short)

    def numbers(self, at: Positions, mover: Policy, chosen: Choices) -> Integers:
        """(m,): each choice's number in the exchange table.

        A solo strategy cannot see the stock, so only what no stock would allow is its fault.
        """
        numbers = chosen.numbers(self.rules)
        if mover.sees == "herd" and np.count_nonzero(numbers):
            held = at.herds.T.take(chosen.owner, axis=1)
            overspent = (self.exchanges.give.take(numbers, axis=1) > held).any(axis=0)
            for row in np.flatnonzero(overspent | (numbers == NOT_LISTED)).tolist():
                (herd,), wish = as_herds(held.T[row : row + 1]), chosen.objects(self.rules)[row]
                broken_rule = objection(self.rules, herd, wish, UNLIMITED)
                raise at.failure(chosen.owner[row], IllegalExchange(broken_rule))
        return numbers

    def after_turn(
        self, tables: Herds, choices: Integers, cases: Integers, playing: Mask | None = None
    ) -> Played:
        """`play` where each mover's exchange, roll and use of the joker are known beforehand."""
        playing = np.ones(len(tables), bool) if playing is None else playing
        mover = Decided(choices, lambda at, _: cases[at.games])
        return self.play(self.positions(tables), mover, self.rolls.outcome_of[cases], playing)

    def _cases(self, now: Positions, mover: Policy, outcomes: Integers, rolling: Mask) -> Integers:
        """(n,): each roll's case. Only a holder of the badger who has a choice is asked."""
        cases: Integers = self.rolls.first_case[outcomes]
        if self.rules.badger:
            has_choice = self.rolls.first_case[outcomes + 1] > cases + 1
            if (asked := rolling & has_choice & (now.herds[:, BADGER] > 0)).any():
                cases[asked] = mover.jokers(now.of(asked), outcomes[asked])
        return cases

    @cached_property
    def _legal(self) -> LegalChoices:
        return LegalChoices(self.exchanges, max(self.rules.box.counts))


def passed_on(herds: Herds, others: Herds) -> Herds:
    """The tables once the movers' turns have left them `herds`: the mover now sits last."""
    tables = np.empty((len(herds), others.shape[1] + 1, 8), others.dtype, order="F")
    tables[:, :-1], tables[:, -1] = others, herds
    tables[:, :-1, BADGER] *= herds[:, BADGER:] == 0  # Who earns the badger takes it.
    return tables


class Decided(Policy):
    """A mover whose (n,) actions are given, one for each game. `cases` answers for `jokers`."""

    sees = "table"

    def __init__(self, actions: Integers, cases: Callable[[Positions, Integers], Integers]) -> None:
        self._actions, self._cases = actions, cases

    def exchanges(self, at: Positions) -> Choices:
        return Choices.certain(self._actions[at.games])

    def jokers(self, at: Positions, outcomes: Integers) -> Integers:
        return self._cases(at, outcomes)


@functools.lru_cache(maxsize=16)
def array_turn(rules: Rules) -> ArrayTurn:
    return ArrayTurn(rules)
