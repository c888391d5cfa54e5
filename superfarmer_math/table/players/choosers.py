"""Any seat as a `Chooser`: a solo strategy is asked herd by herd, a `Player` table by table."""

from collections.abc import Iterator

import numpy as np

from superfarmer_math.game.exchange import Exchange, objection
from superfarmer_math.game.herd import UNLIMITED, Herd
from superfarmer_math.game.pieces import BADGER
from superfarmer_math.game.roll import Dice
from superfarmer_math.game.rules import Rules, ask_joker, read_joker
from superfarmer_math.model.exchange_table import exchange_table
from superfarmer_math.model.herds import as_herds
from superfarmer_math.model.roll_table import roll_table
from superfarmer_math.strategies.policy import Unplayable
from superfarmer_math.support.arrays import Integers
from superfarmer_math.support.errors import IllegalExchange
from superfarmer_math.table.arrays.question import Chooser, Question, has_chooser
from superfarmer_math.table.game import Game
from superfarmer_math.table.moves import Offer
from superfarmer_math.table.players.base import Seat
from superfarmer_math.table.state import Table, frozen


def chooser_of(seat: Seat, rules: Rules, seats: int) -> Chooser:
    """The quickest way to ask this seat. It raises `Failure` where its player is at fault."""
    if has_chooser(seat.player):
        chooser: Chooser = seat.player._chooser(rules, seats)
        return chooser
    return StrategyChooser(rules, seat) if seat.policy else TableChooser(rules, seat)


class TableChooser:
    """Shows a player one `Table` at a time, without a record. Its offers are refused."""

    def __init__(self, rules: Rules, seat: Seat) -> None:
        self._rules, self._seat = rules, seat
        self._exchanges, self._rolls = exchange_table(rules), roll_table(rules)

    def exchanges(self, question: Question) -> Integers:
        choices: list[int] = []
        try:
            for table in self._tables(question):
                choices.append(self._number(self._exchange(table)))
        except Exception as cause:
            raise question.failure(len(choices), cause) from cause
        return np.array(choices)

    def jokers(self, question: Question, outcomes: Integers) -> Integers:
        rolls, cases = self._rolls, []
        dice = [rolls.cases[case].dice for case in rolls.first_case[outcomes].tolist()]
        try:
            wishes = self._jokers(question, dice)
            for herd, faces, wish in zip(as_herds(question.herds), dice, wishes, strict=True):
                cases.append(rolls.case_of[faces, read_joker(herd, faces, wish)])
        except Exception as cause:
            raise question.failure(len(cases), cause) from cause
        return np.array(cases)

    def _exchange(self, table: Table) -> Exchange | None:
        """As at any table, a refused player is asked again, but not twice about one seat."""
        while isinstance(wish := self._seat.wish(table), Offer):
            if any(offer.to == wish.to for offer in table.refused):
                return None
            table = table.offer(wish, accepted=False)
        self._rules.after_exchange(table.herd, wish, others=table.others)  # Only to check it.
        return wish

    def _jokers(self, question: Question, dice: list[Dice]) -> Iterator[object]:
        for table, faces in zip(self._tables(question), dice, strict=True):
            yield ask_joker(self._seat.choose_joker, table, faces)

    def _tables(self, question: Question) -> Iterator[Table]:
        asked = question.tables(), question.turns.tolist(), question.seats.tolist()
        for table, turn, seat in zip(*asked, strict=True):
            herds: list[Herd] = as_herds(table)
            game = Game(self._rules, (*herds[-seat:], *herds[:-seat]), play_on=False)
            game.seat, game.turn, game.began_with = seat, turn, herds[0]
            yield frozen(game)

    def _number(self, exchange: Exchange | None) -> int:
        """Its number in the exchange table, or -1 if the rules do not have it."""
        if exchange is None:
            return 0
        return self._exchanges.number_of.get((exchange.give.counts, exchange.get.counts), -1)


class StrategyChooser(TableChooser):
    """A solo strategy cannot see the stock, so only what no stock would allow is its fault."""

    def __init__(self, rules: Rules, seat: Seat) -> None:
        super().__init__(rules, seat)
        assert seat.policy
        self._policy = seat.policy

    def exchanges(self, question: Question) -> Integers:
        turns = np.minimum(question.turns, self._policy.steady_from)
        choices = np.empty(len(turns), np.int64)
        for turn in np.flatnonzero(np.bincount(turns)).tolist():
            choices[turns == turn] = self._in_turn(question.of(turns == turn), turn)
        return choices

    def _in_turn(self, question: Question, turn: int) -> Integers:
        try:
            wishes = self._policy.draw(question.herds, turn, lambda: question.draws).tolist()
        except Unplayable as fault:
            raise question.failure(fault.place, fault.cause) from fault.cause
        if not any(wishes):
            return np.zeros(len(wishes), np.int64)
        choices = np.array([self._number(wish) if wish else 0 for wish in wishes])
        overspent = (self._exchanges.give.take(choices, axis=1) > question.herds.T).any(axis=0)
        for row in np.flatnonzero(overspent | (choices < 0)).tolist():
            (herd,) = as_herds(question.herds[row : row + 1])
            broken_rule = objection(self._rules, herd, wishes[row], UNLIMITED)
            raise question.failure(row, IllegalExchange(broken_rule))
        return choices

    def _jokers(self, question: Question, dice: list[Dice]) -> Iterator[object]:
        if not self._seat.is_solo:
            yield from super()._jokers(question, dice)
            return
        boxes = question.herds + question.supply
        boxes[:, BADGER] = 0
        parts = map(self._policy.part_at, question.draws.tolist())
        asked = parts, as_herds(question.herds), dice, question.turns.tolist(), as_herds(boxes)
        yield from map(self._policy.joker, *asked)
