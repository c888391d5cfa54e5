"""What the table adds to the rules: whose turn it is, one stock, trades, one badger, places.

A `Game` changes in place, which keeps a simulation quick. Users and players only ever see a
`Table`, which is a frozen copy of one.
"""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from operator import add, gt, sub
from typing import Any

from superfarmer_math.game import exchange as exchanges
from superfarmer_math.game.exchange import Exchange
from superfarmer_math.game.herd import NOTHING, Counts, Herd, as_herd
from superfarmer_math.game.roll import Dice, rolled
from superfarmer_math.game.rules import Rules, box_for
from superfarmer_math.game.winning import joker_fills
from superfarmer_math.game.words import ANIMALS
from superfarmer_math.support.checks import quoted
from superfarmer_math.support.errors import BadInput, IllegalExchange
from superfarmer_math.table.dues import BOUNDLESS, Dues
from superfarmer_math.table.moves import Offer

MAX_SEATS = 6


class Game:
    """One game in progress. `stock` ends with the badger, which lies there while nobody has it."""

    # The turn so far.
    began_with: Herd
    refused: tuple[Offer, ...]
    made: Exchange | None
    partner: int | None
    finished: tuple[int, ...]
    short_of: tuple[str, ...]

    def __init__(self, dues: Dues, herds: tuple[Herd, ...], play_on: bool) -> None:
        self.dues, rules = dues, dues.rules
        self.rules, self.opening, self.play_on = rules, herds, play_on
        self.herds = list(herds)
        self.stock: Counts = (rules.stock.replace(badger=1) - sum(herds, NOTHING)).counts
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

    def wins_by_joker(self) -> bool:
        """End the turn if the badger completes the herd as it stands."""
        herd = self.herds[self.seat]
        if herd.badger and (fills := joker_fills(self.rules, herd)):
            self._end_turn(None, None, fills, True)
            return True
        return False

    def exchange(self, exchange: Exchange, or_pass: bool = False) -> bool:
        """Exchange with the stock, or pass if only the stock is at fault. True ends the turn."""
        herd = self.herds[self.seat]
        after = self.dues.of_exchange(herd, exchange).herd
        if self._runs_short(exchange.get.counts, self.stock):
            if not exchanges.is_affordable(self.rules, herd, exchange, self.stock):
                if or_pass:
                    return False
                raise IllegalExchange(exchanges.objection(self.rules, herd, exchange, self.stock))
            after = exchanges.exchanged(herd, exchange, self.stock)
        self._hold(self.seat, after)
        self.made = exchange
        return self._ends_before_the_roll()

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
        if broken_rule := exchanges.objection(self.rules, mine, exchange, BOUNDLESS):
            return broken_rule
        if not theirs.holds(exchange.get):
            return f"{exchange} asks for more than seat {partner} holds, which is {theirs}."
        returned = Exchange(exchange.get, exchange.give)
        broken_rule = exchanges.objection(self.rules, theirs, returned, BOUNDLESS)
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
        if self._ends_before_the_roll():
            return True
        self._place(self.finished)
        if self.is_over:
            self._end_turn(None, None, None, False)
        return self.is_over

    def roll(self, dice: Dice, joker: str | None) -> None:
        """Roll, which ends the turn."""
        rules, herd = self.rules, self.herds[self.seat]
        after, gain, won = self.dues.of_roll(herd, dice, joker)
        if gain or rules.badger:
            stock = tuple(map(sub, self.stock, gain or NOTHING.counts))
            # Who earns the badger can depend on the stock even where the herd's size does not.
            if min(stock) < 0 or (rules.badger and after.badger):
                box = tuple(map(add, self.stock, herd.counts))
                due, after = after, rolled(rules, herd, dice, joker, box).herd
                self._runs_short(due.counts, after.counts)
                stock, won = tuple(map(sub, box, after.counts)), after.holds(rules.goal)
            self.stock, self.herds[self.seat] = stock, after
        fills = None
        if rules.badger:
            if after.badger:
                self._take_the_badger()
            if herd.badger and joker is None:
                fills = joker_fills(rules, after)
        self._end_turn(dice, joker, fills, won or fills is not None)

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
        self.stock = tuple(map(sub, map(add, self.stock, self.herds[seat].counts), herd.counts))
        self.herds[seat] = herd

    def _take_the_badger(self) -> None:
        for seat, herd in enumerate(self.herds):
            if herd.badger and seat != self.seat:
                self._hold(seat, herd.replace(badger=0))

    def _ends_before_the_roll(self) -> bool:
        if self.herds[self.seat].holds(self.rules.goal):
            self._end_turn(None, None, None, True)
            return True
        return self.wins_by_joker()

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
