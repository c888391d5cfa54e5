"""What the table adds to the rules: whose turn it is, one stock, trades, one badger, places.

A `Game` changes in place, which keeps a simulation quick. Users and players only ever see a
`Table`, which is a frozen copy of one.
"""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from operator import add, gt, sub
from typing import Any

from superfarmer_math.game import exchange as exchanges
from superfarmer_math.game import turn
from superfarmer_math.game.exchange import Exchange
from superfarmer_math.game.herd import (
    NOTHING,
    UNLIMITED,
    Counts,
    Herd,
    as_herd,
)
from superfarmer_math.game.pieces import ANIMALS
from superfarmer_math.game.roll import Dice
from superfarmer_math.game.rules import Rules, box_for
from superfarmer_math.support.checks import quoted
from superfarmer_math.support.errors import BadInput, IllegalExchange
from superfarmer_math.table.moves import Offer
from superfarmer_math.table.unlimited import unlimited

MAX_SEATS = 6


class Game:
    """One game in progress. `supply` is what is left in the stock.

    It ends with the badger, which lies there while nobody has it.
    """

    notes: Mapping[str, str] = {}  # Those of the file that the game was read from.

    # The turn so far.
    began_with: Herd
    refused: tuple[Offer, ...]
    made: Exchange | None
    partner: int | None
    finished: tuple[int, ...]
    short_of: tuple[str, ...]

    def __init__(self, rules: Rules, herds: tuple[Herd, ...], play_on: bool) -> None:
        self.rules, self.opening, self.play_on = rules, herds, play_on
        self.herds, self._unlimited = list(herds), unlimited(rules)
        self.supply: Counts = (rules.stock.replace(badger=1) - sum(herds, NOTHING)).counts
        self.turn, self.seat = 1, 0
        self.places: tuple[int, ...] = ()
        self.length: int | None = None
        self.is_over = False
        self.shortages = [0] * len(ANIMALS)
        self.trades = 0
        self.record: list[tuple[Any, ...]] = []  # The fields of a Move, made only when asked for.
        self._begin_turn()
        if finished := tuple(seat for seat, herd in enumerate(herds) if rules.has_won(herd)):
            self.turn, self.seat = 0, len(herds) - 1
            self._place(finished)
            self._pass_the_dice()

    def copy(self) -> Game:
        twin = object.__new__(Game)
        twin.__dict__ = self.__dict__.copy()
        twin.herds, twin.record, twin.shortages = self.herds[:], self.record[:], self.shortages[:]
        return twin

    def others(self, seat: int) -> Herd:
        return sum(self.herds[:seat] + self.herds[seat + 1 :], NOTHING)

    def box(self) -> Counts:
        """All that the seat to play could hold."""
        return tuple(map(add, self.supply, self.herds[self.seat].counts))

    def wins_by_joker(self) -> bool:
        """End the turn if the badger completes the herd as it stands."""
        herd = self.herds[self.seat]
        return bool(herd.badger) and self._ends_with(turn.begin(self.rules, herd))

    def exchange(self, exchange: Exchange, or_pass: bool = False) -> bool:
        """Exchange with the stock, or pass if only the stock is at fault. True ends the turn."""
        rules, herd = self.rules, self.herds[self.seat]
        asked = exchange.get.counts
        step = self._unlimited.exchange(herd.counts, exchange.give.counts, asked)
        if self._runs_short(asked, self.supply):
            if broken_rule := exchanges.objection(rules, herd, exchange, self.supply):
                if or_pass:
                    return False
                raise IllegalExchange(broken_rule)
            step = turn.after_exchange(rules, herd, exchange, self.box())
        self._hold(self.seat, step.herd)
        self.made = exchange
        return self._ends_with(step)

    def objection_to(self, offer: Offer) -> str | None:
        """The rule that an offer breaks, or None."""
        exchange, partner = offer.exchange, offer.to
        if partner >= len(self.herds):
            return f"There is no seat {quoted(partner)}: the seats are 0 to {len(self.herds) - 1}."
        if partner == self.seat:
            return "A player cannot make an offer to their own seat."
        if partner in self.places:
            return f"Seat {partner} has finished, and trades no more."
        mine, theirs = self.herds[self.seat], self.herds[partner]
        if broken_rule := exchanges.objection(self.rules, mine, exchange, UNLIMITED):
            return broken_rule
        if not theirs.holds(exchange.get):
            return f"{exchange} asks for more than seat {partner} holds, which is {theirs}."
        returned = Exchange(exchange.get, exchange.give)
        broken_rule = exchanges.objection(self.rules, theirs, returned, UNLIMITED)
        return broken_rule and f"For seat {partner}, {broken_rule}"

    def settle(self, offer: Offer, accepted: bool) -> bool:
        """Carry out a legal offer, or note that it was refused. True if that ends the turn."""
        if not accepted:
            self.refused += (offer,)
            return False
        give, get = offer.exchange.give, offer.exchange.get
        self.herds[self.seat] = self.herds[self.seat] - give + get
        self.herds[offer.to] = self.herds[offer.to] - get + give
        self.made, self.partner = offer.exchange, offer.to
        self.trades += 1
        if self.rules.has_won(self.herds[offer.to]):
            self.finished = (offer.to,)
        if self._ends_with(turn.begin(self.rules, self.herds[self.seat])):
            return True
        self._place(self.finished)
        if self.is_over:
            self._end_turn(None, None, None, False)
        return self.is_over

    def roll(self, dice: Dice, joker: str | None) -> None:
        """Roll, which ends the turn."""
        herd = self.herds[self.seat]
        step, born, gain = self._unlimited.roll(herd.counts, dice, joker)
        if born and any(map(gt, born, self.supply)):
            due, step = step, turn.after_roll(self.rules, herd, dice, joker, self.box())
            self._runs_short(due.herd.counts, step.herd.counts)
            self._hold(self.seat, step.herd)
        elif gain:
            self.supply, self.herds[self.seat] = tuple(map(sub, self.supply, gain)), step.herd
        if self.rules.badger and step.herd.badger:
            self._take_the_badger()
        self._end_turn(dice, joker, step.fills, step.won)

    def _runs_short(self, due: Counts, there: Counts) -> bool:
        """Whether more is due than is there, which is counted as a shortage."""
        if not any(map(gt, due, there)):
            return False
        for place, animal in enumerate(ANIMALS):
            if due[place] > there[place]:
                self.shortages[place] += 1
                if animal not in self.short_of:
                    self.short_of += (animal,)
        return True

    def _hold(self, seat: int, herd: Herd) -> None:
        """Give a seat a new herd, and settle the difference with the stock."""
        self.supply = tuple(map(sub, map(add, self.supply, self.herds[seat].counts), herd.counts))
        self.herds[seat] = herd

    def _take_the_badger(self) -> None:
        for seat, herd in enumerate(self.herds):
            if herd.badger and seat != self.seat:
                self._hold(seat, herd.replace(badger=0))

    def _ends_with(self, step: turn.Step) -> bool:
        """End the turn before its roll, if this step has won."""
        if step.won:
            self._end_turn(None, None, step.fills, True)
        return step.won

    def _begin_turn(self) -> None:
        self.began_with = self.herds[self.seat]
        self.refused = self.finished = self.short_of = ()
        self.made = self.partner = None

    def _end_turn(self, dice: Dice | None, joker: str | None, fills: str | None, won: bool) -> None:
        seat, finished = self.seat, self.finished
        if won:
            # A partner who finished by the trade is ahead of a win by the roll that follows it.
            finished = (*finished, seat) if dice else (seat, *finished)
        before = self.turn, seat, self.began_with, self.refused, self.made, self.partner
        self.record.append((*before, dice, joker, fills, self.herds[seat], finished, self.short_of))
        if won:
            self._place(finished)
        self._pass_the_dice()

    def _place(self, finished: tuple[int, ...]) -> None:
        """Give out the next places. If play goes on, those herds go back to the stock."""
        if not finished:
            return
        if not self.places:
            self.length = self.turn
        self.places += tuple(seat for seat in finished if seat not in self.places)
        playing = tuple(seat for seat in range(len(self.herds)) if seat not in self.places)
        if len(playing) == 1:
            self.places += playing
        self.is_over = len(playing) <= 1 or not self.play_on
        if not self.is_over:
            for seat in finished:
                self._hold(seat, NOTHING)

    def _pass_the_dice(self) -> None:
        while not self.is_over:
            self.seat += 1
            if self.seat == len(self.herds):
                self.turn, self.seat = self.turn + 1, 0
            if self.seat not in self.places:
                break
        self._begin_turn()


def opening_herds(rules: Rules, seats: int, herds: object) -> tuple[Herd, ...]:
    """One herd for each seat, checked against the box. None gives everyone the rules' start."""
    if not 1 <= seats <= MAX_SEATS:
        raise BadInput(
            f"The table seats 2 to {MAX_SEATS} players, or 1 for the solo game, "
            f"not {quoted(seats)}."
        )
    if herds is None:
        herds = [rules.start] * seats
    if isinstance(herds, str | Mapping | Herd) or not isinstance(herds, Iterable):
        raise BadInput(f"herds must be a list with one herd for each seat, not {quoted(herds)}.")
    checked, together = [], NOTHING
    for seat, given in enumerate(herds):
        try:
            herd = as_herd(given)
            box_for(rules, herd, together)
        except BadInput as error:
            raise type(error)(f"Seat {seat}, before turn 1: {error}") from None
        checked.append(herd)
        together += herd
    if len(checked) != seats:
        raise BadInput(f"Give one herd for each of the {seats} seats, not {len(checked)}.")
    return tuple(checked)
