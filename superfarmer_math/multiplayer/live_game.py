"""What the table adds to the rules: whose turn it is, one stock, trades, one badger, places.

A `LiveGame` changes in place, which keeps a simulation quick, and it trusts its callers. Users and
players only ever see a `Table`, which is a frozen copy of one.
"""

from __future__ import annotations

import functools
import math
from collections.abc import Iterable, Mapping
from operator import add, gt, sub
from typing import Any, NamedTuple

from superfarmer_math.game import exchange as exchanges
from superfarmer_math.game import nets, turn
from superfarmer_math.game.checks import box_for, supply_from
from superfarmer_math.game.exchange import Exchange, Net, net_of
from superfarmer_math.game.herd import (
    NOTHING,
    UNLIMITED,
    Counts,
    Herd,
    as_herd,
    from_counts,
    supply_in,
)
from superfarmer_math.game.pieces import ANIMALS, MAX_SEATS, PREDATORS, display_name
from superfarmer_math.game.roll import Dice, rolled
from superfarmer_math.game.rules import Rules
from superfarmer_math.multiplayer.record import (
    Correction,
    Log,
    MoveStep,
    Offer,
    Refusal,
    entries,
    log_of,
)
from superfarmer_math.support.display import short_repr
from superfarmer_math.support.errors import BadInput, IllegalExchange, check_limit
from superfarmer_math.support.files import naming

MAX_STEPS = 10_000
_MOST_REMEMBERED = 50_000
_NO_STEPS = (), (), None  # The steps, refusals and exchange of a turn that only rolls.
_LOGS = "log", "prelude", "_steps", "_refused", "_changes"


class LiveGame:
    """One game in progress. `supply` is what is left in the stock.

    It ends with the badger, which lies there while nobody has it.
    """

    notes: Mapping[str, str] = {}  # Those of the file that the game was read from.

    log: Log = None
    prelude: Log = None  # The log as the first turn began: corrections only.
    turns_played = 0

    # The turn so far. A step must cost the same however many went before it.
    began_with: Herd
    _steps: Log
    _steps_made: int
    _refused: Log
    _latest: Exchange | None
    exchanges_made: int
    _changes: Log  # Each single exchange or trade, with the counts before it and after it.
    partner: int | None
    finished: tuple[int, ...]
    short_of: tuple[str, ...]

    def __init__(self, rules: Rules, herds: tuple[Herd, ...], play_on: bool) -> None:
        self.rules, self.opening, self.play_on = rules, herds, play_on
        self.herds, self._unlimited = list(herds), _unlimited(rules)
        self.supply: Counts = (rules.stock.replace(badger=1) - sum(herds, NOTHING)).counts
        self.turn, self.seat = 1, 0
        self.places: tuple[int, ...] = ()
        self.length: int | None = None
        self.is_over = False
        self.shortages = [0] * len(ANIMALS)
        self.trades = 0
        self._begin_turn()
        if finished := tuple(seat for seat, herd in enumerate(herds) if rules.has_won(herd)):
            self.turn, self.seat = 0, len(herds) - 1
            self._place(finished)
            self._pass_the_dice()

    def copy(self) -> LiveGame:
        twin = object.__new__(LiveGame)
        twin.__dict__ = self.__dict__.copy()
        twin.herds, twin.shortages = self.herds[:], self.shortages[:]
        return twin

    @property
    def record(self) -> list[tuple[Any, ...]]:
        """The fields of each completed `Move`, up to `short_of`."""
        return [entry[:-1] for entry in entries(self.log) if not isinstance(entry, Correction)]

    @property
    def steps(self) -> tuple[MoveStep, ...]:
        """Those of the turn so far."""
        return entries(self._steps)

    @property
    def refused(self) -> tuple[Offer, ...]:
        return entries(self._refused)

    @property
    def made(self) -> Exchange | None:
        """The turn's one exchange so far, or the net of several."""
        return _net_of(entries(self._changes)) if self.exchanges_made > 1 else self._latest

    @property
    def exchanges_left(self) -> float:
        return 0 if self.is_over else turn.most_exchanges(self.rules) - self.exchanges_made

    def others(self, seat: int) -> Herd:
        return sum(self.herds[:seat] + self.herds[seat + 1 :], NOTHING)

    def on_offer(self) -> Counts:
        """What the seat to play could still get from the stock."""
        return supply_from(self.rules, self.herds[self.seat], self.supply)

    def box(self) -> Counts:
        """All that the seat to play could hold."""
        return tuple(map(add, self.on_offer(), self.herds[self.seat].counts))

    def wins_by_joker(self) -> bool:
        """End the turn if the badger completes the herd as it stands."""
        herd = self.herds[self.seat]
        return bool(herd.badger) and self._ends_with(turn.begin(self.rules, herd))

    def exchange(self, exchange: Exchange, or_pass: bool = False) -> bool:
        """Make one exchange with the stock, or the fewest with this net. True ends the turn.

        With `or_pass`, none is made if only the other players' holdings are at fault.
        """
        if self.rules.exchanges_per_turn == 1:
            return self._exchange_once(exchange, or_pass)
        rules, herd, supply = self.rules, self.herds[self.seat], self.on_offer()
        steps_of = nets.some_steps if isinstance(exchange, Net) else nets.steps  # It has them.
        try:
            singles = steps_of(rules, herd, exchange, supply, self.exchanges_made)
        except IllegalExchange:
            if not or_pass or (
                exchanges.objection(rules, herd, exchange, UNLIMITED)
                and nets.fault(rules, herd, exchange, supply_in(rules.box.counts, herd))
            ):
                raise
            self._runs_short(exchange.get.counts, supply)
            return False
        return any(self._exchange_once(Exchange(each.give, each.get)) for each in singles)

    def _exchange_once(self, exchange: Exchange, or_pass: bool = False) -> bool:
        rules, herd, supply = self.rules, self.herds[self.seat], self.on_offer()
        asked = exchange.get.counts
        step = self._unlimited.exchange(herd.counts, exchange.give.counts, asked)
        if self._runs_short(asked, supply):
            if broken_rule := exchanges.objection(rules, herd, exchange, supply):
                if or_pass:
                    return False
                raise IllegalExchange(broken_rule)
            step = turn.after_exchange(rules, herd, exchange, self.box())
        self._count_exchange(exchange, exchange, step.herd)
        self._hold(self.seat, step.herd)
        return self._ends_with(step)

    def objection_to(self, offer: Offer) -> str | None:
        """The rule that an offer breaks, or None."""
        exchange, partner = offer.exchange, offer.to
        if fault := no_such_seat(partner, len(self.herds)):
            return fault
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
        if broken_rule := exchanges.objection(self.rules, theirs, returned, UNLIMITED):
            return f"For seat {partner}, {broken_rule}"
        for animal, most in self.rules.hold_at_most.items():
            for seat, side in (self.seat, exchange.get), (partner, exchange.give):
                if self.herds[seat][animal] + side[animal] > most:
                    return (
                        f"{exchange} would take seat {seat} past hold_at_most, "
                        f"which is {most} {display_name(animal, most)}."
                    )
        return None

    def settle(self, offer: Offer, accepted: bool) -> bool:
        """Carry out a legal offer, or note that it was refused. True if that ends the turn."""
        if not accepted:
            self._add_step(Refusal(offer))
            self._refused = offer, self._refused
            return False
        give, get = offer.exchange.give, offer.exchange.get
        mine = self.herds[self.seat] - give + get
        self._count_exchange(offer, offer.exchange, mine)
        self.herds[self.seat], self.herds[offer.to] = mine, self.herds[offer.to] - get + give
        self.partner = offer.to
        self.trades += 1
        if self.rules.has_won(self.herds[offer.to]):
            self.finished += (offer.to,)
        return self._ends_with(turn.begin(self.rules, mine)) or self._ends_with_others()

    def correct(self, correction: Correction) -> None:
        """Set a herd that the box allows. It is a step if the turn has begun, or if it wins."""
        seat, herd = correction.seat, correction.herd
        wins = self.rules.has_won(herd)
        if self._steps or wins:
            self._add_step(correction)
        else:
            self.log = correction, self.log
            self.prelude = self.prelude if self.turns_played else self.log
        if herd.badger:
            self._take_the_badger(seat)
        self._hold(seat, herd)
        if not self._steps:
            self.began_with = self.herds[self.seat]
        elif wins and seat == self.seat:
            self._end_turn(None, None, None, True)
        elif wins:
            self.finished += (seat,)
            self._ends_with_others()

    def roll(self, dice: Dice, joker: str | None) -> None:
        """Roll, which ends the turn."""
        herd = self.herds[self.seat]
        step, born, gain = self._unlimited.roll(herd.counts, dice, joker)
        if born and any(map(gt, born, self.on_offer())):
            due, step = step, turn.after_roll(self.rules, herd, dice, joker, self.box())
            self._runs_short(due.herd.counts, step.herd.counts)
            self._hold(self.seat, step.herd)
        elif gain:
            self.supply, self.herds[self.seat] = tuple(map(sub, self.supply, gain)), step.herd
        if self.rules.badger and step.herd.badger:
            self._take_the_badger(self.seat)
        self._end_turn(dice, joker, step.fills, step.won)

    def _add_step(self, step: MoveStep) -> None:
        check_limit(
            self._steps_made + 1, MAX_STEPS, "The turn has {} steps before its roll", "Now roll."
        )
        self._steps, self._steps_made = (step, self._steps), self._steps_made + 1

    def _count_exchange(self, step: MoveStep, exchange: Exchange, after: Herd) -> None:
        """Note a single exchange or trade, before it leaves the seat to play with `after`."""
        self._add_step(step)
        self.exchanges_made += 1
        self._latest = exchange
        if self.rules.exchanges_per_turn != 1:
            self._changes = (exchange, self.herds[self.seat].counts, after.counts), self._changes

    def _runs_short(self, due: Counts, there: Counts) -> bool:
        """Whether more is due than is there, which is counted as a shortage."""
        if not any(map(gt, due, there)):
            return False
        for place, animal in enumerate(ANIMALS):
            if due[place] > there[place]:
                self.shortages[place] += 1
                # A story does not blame the stock for a player's own limit.
                in_reach = self.supply[place] + self.herds[self.seat].counts[place]
                most = self.rules.hold_at_most.get(animal, math.inf)
                if animal not in self.short_of and in_reach < most:
                    self.short_of += (animal,)
        return True

    def _hold(self, seat: int, herd: Herd) -> None:
        """Give a seat a new herd, and settle the difference with the stock."""
        self.supply = tuple(map(sub, map(add, self.supply, self.herds[seat].counts), herd.counts))
        self.herds[seat] = herd

    def _take_the_badger(self, taker: int) -> None:
        for seat, herd in enumerate(self.herds):
            if herd.badger and seat != taker:
                self._hold(seat, herd.replace(badger=0))

    def _ends_with(self, step: turn.Step) -> bool:
        """End the turn before its roll, if this step has won."""
        if step.won:
            self._end_turn(None, None, step.fills, True)
        return step.won

    def _ends_with_others(self) -> bool:
        """Place the other seats that have finished, and end the turn if that ends the game."""
        self._place(self.finished)
        if self.is_over:
            self._end_turn(None, None, None, False)
        return self.is_over

    def _begin_turn(self) -> None:
        self.began_with = self.herds[self.seat]
        self._steps = self._refused = self._changes = None
        self.finished = self.short_of = ()
        self._latest = self.partner = None
        self.exchanges_made = self._steps_made = 0

    def _end_turn(self, dice: Dice | None, joker: str | None, fills: str | None, won: bool) -> None:
        seat, finished = self.seat, self.finished
        steps, refused, made = (self.steps, self.refused, self.made) if self._steps else _NO_STEPS
        if won:  # It is behind those who finished earlier in the turn, and ahead of its partner.
            finished = tuple(sorted((seat, *finished), key=lambda each: each not in self.places))
        before = self.turn, seat, self.began_with, refused, made, self.partner
        after = dice, joker, fills, self.herds[seat], finished, self.short_of, steps
        self.log = before + after, self.log
        self.turns_played += 1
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

    def __getstate__(self) -> dict[str, Any]:
        """The logs are stored flat: pickle would follow their links by recursion."""
        return vars(self) | {name: entries(getattr(self, name)) for name in _LOGS}

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state | {name: log_of(state[name]) for name in _LOGS})


def _net_of(changes: Iterable[tuple[Exchange, Counts, Counts]]) -> Net | None:
    """What the exchanges did together, whatever a correction between two of them did."""
    singles, *sides = zip(*changes, strict=True)
    before, after = (from_counts(tuple(map(sum, zip(*side, strict=True)))) for side in sides)
    net = net_of(before, after)
    return Net(net.give, net.get, singles) if net else None


def no_such_seat(seat: int, seats: int) -> str | None:
    """What is wrong with a seat's number, or None."""
    if seat < seats:
        return None
    return f"There is no seat {short_repr(seat)}: the seats are 0 to {seats - 1}."


def opening_herds(rules: Rules, seats: int, herds: object) -> tuple[Herd, ...]:
    """One herd for each seat, checked against the box. None gives everyone the rules' start."""
    if not 1 <= seats <= MAX_SEATS:
        raise BadInput(
            f"The table seats 2 to {MAX_SEATS} players, or 1 for the solo game, "
            f"not {short_repr(seats)}."
        )
    if herds is None:
        herds = [rules.start] * seats
    if isinstance(herds, str | Mapping | Herd) or not isinstance(herds, Iterable):
        raise BadInput(
            f"herds must be a list with one herd for each seat, not {short_repr(herds)}."
        )
    checked, together = [], NOTHING
    for seat, given in enumerate(herds):
        with naming(f"Seat {seat}, before turn 1"):
            box_for(rules, herd := as_herd(given), together)
        checked.append(herd)
        together += herd
    if len(checked) != seats:
        raise BadInput(f"Give one herd for each of the {seats} seats, not {len(checked)}.")
    return tuple(checked)


class _Rolled(NamedTuple):
    """Where a roll leads, the animals born in it, and the herd's change. () is none at all."""

    step: turn.Step
    born: Counts
    gain: Counts


class _Unlimited:
    """The two halves of a turn where the stock is no limit, remembered from game to game.

    Most turns were seen before and do not reach the bottom of the stock, so a simulation looks
    them up. Every result comes from `game/`. Herds are given as counts, the quickest key.
    """

    def __init__(self, rules: Rules) -> None:
        self._rules = rules
        self.exchange = functools.lru_cache(_MOST_REMEMBERED)(self._exchange)
        self.roll = functools.lru_cache(_MOST_REMEMBERED)(self._roll)

    def _exchange(self, counts: Counts, give: Counts, get: Counts) -> turn.Step:
        """Raises `IllegalExchange` if no stock could allow it."""
        herd, exchange = from_counts(counts), Exchange(from_counts(give), from_counts(get))
        if broken_rule := exchanges.objection(self._rules, herd, exchange, UNLIMITED):
            raise IllegalExchange(broken_rule)
        return turn.after_exchange(self._rules, herd, exchange, UNLIMITED)

    def _roll(self, counts: Counts, dice: Dice, joker: str | None) -> _Rolled:
        herd = from_counts(counts)
        step = turn.after_roll(self._rules, herd, dice, joker, UNLIMITED)
        bred = step.herd
        if dice[0] in PREDATORS or dice[1] in PREDATORS:  # Count in what they took.
            bred = sum(rolled(self._rules, herd, dice, joker, UNLIMITED), NOTHING)
        born, gain = supply_in(bred.counts, herd), tuple(map(sub, step.herd.counts, counts))
        return _Rolled(step, born if any(born) else (), gain if any(gain) else ())

    def __reduce__(self) -> tuple[Any, ...]:
        return _unlimited, (self._rules,)


@functools.lru_cache(maxsize=4)
def _unlimited(rules: Rules) -> _Unlimited:
    return _Unlimited(rules)
