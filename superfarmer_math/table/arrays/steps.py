"""One turn at many tables: `game.turn.play_turn` on the tables of `model/`, with one stock.

The simulation, the expert's self-play, `TableModel` and the environments all play this turn, and
the tests hold it to `Table`. Nobody trades. Nothing is checked here.

Arrays of tables are made in Fortran order, game beside game: numpy is slow along an axis of eight.
"""

from __future__ import annotations

import functools
from typing import NamedTuple

import numpy as np

from superfarmer_math.game.pieces import BADGER
from superfarmer_math.game.rules import Rules
from superfarmer_math.model.exchange_table import exchange_table
from superfarmer_math.model.herds import Herds, supplies_from, wins, with_jokers_filled
from superfarmer_math.model.legal import LegalChoices
from superfarmer_math.model.roll_table import roll_table
from superfarmer_math.support.arrays import Floats, Integers, Mask
from superfarmer_math.support.threads import cached_property
from superfarmer_math.table.arrays.question import Chooser, Question
from superfarmer_math.table.game import MAX_SEATS


class Played(NamedTuple):
    """One turn at each of n tables."""

    tables: Herds  # as the next player sees them. A winning joker is the animal that it stands for
    won: Mask  # (n,) by the mover, in this turn
    choices: Integers  # (n,) the exchange made, or 0
    illegal: Mask  # (n,) an exchange was chosen that could not be made
    cases: Integers  # (n,) the roll with its use of the joker. Only where `rolled`
    rolled: Mask  # (n,)
    short: Herds  # (n, 7) how often the stock had too few: in the exchange, and in the roll


class TableSteps:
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

    def question(
        self,
        tables: Herds,
        games: Integers | None = None,
        turns: Integers | int = 1,
        seats: Integers | int = 0,
        draws: Floats | float = 0.0,
        is_open: Mask | bool = True,
    ) -> Question:
        """What the movers are asked. Left out, `games` are the rows."""
        tables, count = np.asfortranarray(tables, np.int16), len(tables)
        games = np.arange(count) if games is None else games
        course = (np.full(count, each) for each in (turns, seats, draws, is_open))
        return Question(tables[:, 0], tables[:, 1:], self.supply(tables), games, *course)

    def turn(self, now: Question, mover: Chooser, outcomes: Integers, playing: Mask) -> Played:
        """The mover's turn with these dice. Where it is not `playing`, the turn only passes on."""
        rules, choices = self.rules, np.zeros(len(playing), np.int64)
        illegal, short = np.zeros_like(playing), np.zeros((BADGER, len(playing)), np.int8).T
        rolling = playing & ~wins(rules, now.herds) if rules.badger else playing
        if np.count_nonzero(rolling):
            choices[rolling] = mover.exchanges(now.of(rolling))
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

    def after_turn(
        self, tables: Herds, choices: Integers, cases: Integers, playing: Mask | None = None
    ) -> Played:
        """`turn` where each mover's exchange, roll and use of the joker are known beforehand."""
        playing = np.ones(len(tables), bool) if playing is None else playing
        outcomes = self.rolls.outcome_of[cases]
        return self.turn(self.question(tables), _Decided(choices, cases), outcomes, playing)

    def _cases(self, now: Question, mover: Chooser, outcomes: Integers, rolling: Mask) -> Integers:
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


class _Decided(NamedTuple):
    choices: Integers
    cases: Integers

    def exchanges(self, question: Question) -> Integers:
        return self.choices[question.games]

    def jokers(self, question: Question, outcomes: Integers) -> Integers:
        return self.cases[question.games]


@functools.lru_cache(maxsize=16)
def table_steps(rules: Rules) -> TableSteps:
    return TableSteps(rules)
