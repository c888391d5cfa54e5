"""A player in one seat of a duel, asked about many pairs of herds, and its answers checked.

Both a guarantee and the evaluation of a duel ask about each position once. So they cannot measure a
player with a memory or a coin of its own, and they refuse one who answers a question in two ways.

Herds come as (n, 8) arrays: `mine` is the player's, `theirs` the other's.
"""

from __future__ import annotations

import contextlib
import itertools
from collections.abc import Iterator, Sequence
from typing import TypeVar

import numpy as np

from superfarmer_math.game.exchange import Exchange
from superfarmer_math.game.herd import Herd
from superfarmer_math.game.roll import Dice
from superfarmer_math.game.rules import Rules
from superfarmer_math.model.herds import Herds, as_array, as_herds, supplies_from, wins
from superfarmer_math.model.policy import Choices, Drawn, PlayerFailed, Policy, Positions
from superfarmer_math.model.turn import array_turn
from superfarmer_math.multiplayer.live_game import LiveGame
from superfarmer_math.multiplayer.player import TablePolicy
from superfarmer_math.multiplayer.record import Offer
from superfarmer_math.multiplayer.table import Table
from superfarmer_math.simulation.referee import Seat, Setup
from superfarmer_math.simulation.vectorised import fits_arrays
from superfarmer_math.simulation.workers import FEWEST_ON_ARRAYS, scores_of
from superfarmer_math.support.arrays import Integers, Mask
from superfarmer_math.support.errors import BadInput, IllegalExchange, StrategyError
from superfarmer_math.support.progress import quietly

Said = TypeVar("Said")

_ASKED_TWICE, _MUCH_LATER = 20, 10_000
_GAMES, _MOST_TURNS = 50, 60
_TWO_ANSWERS = (
    "It was asked twice about the same two herds, and answered differently, so it has a memory or "
    "random numbers of its own, or looks at the turn. Only simulate() can measure such a player."
)


class Duelist:
    """A seated player. Its offers are refused; one that its `partner` would take is an error.

    is_tabled : whether the tables of `model/` hold these rules' turn, so exchanges have numbers
    """

    def __init__(self, seat: Seat, rules: Rules, partner: Seat | None = None) -> None:
        if isinstance(seat.policy, TablePolicy):
            seat = seat._replace(policy=_NoTrades(seat.player, rules, partner))
        self.seat, self.policy, self.rules, self._partner = seat, seat.policy, rules, partner
        self.is_tabled = fits_arrays(Setup(rules, (), (), False, 1, 0))  # Whoever plays.

    def positions(self, mine: Herds, theirs: Herds, turn: int = 1) -> Positions:
        """What it sees with these herds."""
        rules, seat = self.rules, self.seat.number
        if self.is_tabled:
            tables = np.empty((len(mine), 2, 8), np.int16, order="F")
            tables[:, 0], tables[:, 1] = mine, theirs
            return array_turn(rules).positions(tables, None, turn, seat)
        mine, theirs = mine.astype(np.int64), theirs.astype(np.int64)
        supply = supplies_from(rules, mine, np.maximum(rules.stock.counts - mine - theirs, 0))
        return Positions.of_games(mine, theirs[:, None], supply, None, turn, seat)

    def exchanges(self, at: Positions) -> Choices:
        """All that it may do, as numbers if `is_tabled`. A few are asked again, in later turns."""
        every = len(at.herds) // _ASKED_TWICE + 1
        few = at.take(np.arange(0, len(at.herds), every))
        delay = (few.turns >= self.policy.steady_from) * (_MUCH_LATER + few.games)
        with self.blamed(at):
            choices = self.policy.exchanges(at)
            first = Choices._make(column[choices.owner % every == 0] for column in choices)
            again = self.policy.exchanges(few._replace(turns=few.turns + delay))
            _check_same(self.rules, few, first._replace(owner=first.owner // every), again)
            if not self.is_tabled:
                return choices._replace(exchange=choices.objects(self.rules))
            numbers = array_turn(self.rules).numbers(at, self.policy, choices)
            return choices._replace(exchange=numbers)

    def after_exchanges(self, at: Positions, exchanges: Integers) -> tuple[Herds, Mask]:
        """Each herd after its exchange, and if that wins. What the stock forbids is a pass."""
        if self.is_tabled:
            herds, _ = array_turn(self.rules).exchanges.after(at.herds, at.supply, exchanges)
            return herds, wins(self.rules, herds)
        herds, won = at.herds.copy(), np.zeros(len(exchanges), bool)
        with self.blamed(at):
            for row in np.flatnonzero(exchanges).tolist():
                game = LiveGame(self.rules, tuple(as_herds(_both(at, row))), play_on=False)
                try:
                    won[row] = game.exchange(exchanges[row], or_pass=True)
                except IllegalExchange as cause:
                    raise at.failure(row, cause) from None
                herds[row] = game.herds[0].counts
        return herds, won

    def jokers(self, at: Positions, outcomes: Integers) -> Integers:
        """(n,): the case of each outcome that has the chosen use of the joker."""
        at = at._replace(games=np.arange(len(outcomes)))
        with self.blamed(at):
            return self.policy.jokers(at, outcomes)

    @contextlib.contextmanager
    def blamed(self, at: Positions) -> Iterator[None]:
        """Turns the player's failure in one of these positions into an error that says where."""
        try:
            yield
        except PlayerFailed as fault:
            _, other = as_herds(_both(at, int(np.argmax(at.games == fault.game))))
            against = "" if self.policy.sees == "herd" else f" against {other}"
            raise StrategyError(
                f"Seat {fault.seat} ({self.seat.name}), holding {fault.herd}{against}: {fault}"
            ) from fault.cause

    def _asked_twice(self) -> Seat:
        if isinstance(self.policy, TablePolicy):
            policy: Policy = _TwiceAtATable(self.seat.player, self.rules, self._partner)
        else:
            policy = _Twice(self.policy)
        return self.seat._replace(policy=policy)


def ask_twice(rules: Rules, seats: Sequence[Duelist | Seat]) -> None:
    """Plays sampled games, and asks each `Duelist` every question twice: most where games are."""
    if all(each.policy.is_compiled for each in seats):  # Those are the library's own players.
        return
    asked = [each._asked_twice() if isinstance(each, Duelist) else each for each in seats]
    setup = Setup(rules, asked, (rules.start,) * 2, False, _MOST_TURNS, 0)
    with quietly():
        scores_of(setup, FEWEST_ON_ARRAYS if fits_arrays(setup) else _GAMES, 1)


class _NoTrades(TablePolicy):
    """A hand-written player's policy. It fails where its offer would be accepted."""

    def __init__(self, player: object, rules: Rules, partner: Seat | None) -> None:
        super().__init__(player, rules)
        self._partner = partner

    def wish(self, table: Table) -> Exchange | Offer | None:
        wish, partner = super().wish(table), self._partner
        if isinstance(wish, Offer) and partner and not table.refused:
            table.offer(wish, accepted=False)  # Only to check it.
            if partner.accepts(table, wish):
                raise BadInput(
                    f"It offers {wish.exchange}, and seat {partner.number} ({partner.name}) "
                    "accepts. Only simulate() can measure players who trade with each other."
                )
        return wish


class _TwiceAtATable(_NoTrades):
    """Asks at the game's own table, and again at one that has the same herds and no past."""

    def wish(self, table: Table) -> Exchange | Offer | None:
        wish = super().wish(table)
        return wish if table.refused else _agreed(wish, super().wish(self._without_past(table)))

    def joker_at(self, table: Table, dice: Dice) -> object:
        ask = super().joker_at
        return _agreed(ask(table, dice), ask(self._without_past(table), dice))

    def _without_past(self, table: Table) -> Table:
        mine, theirs = as_array(table.herd), as_array(table.others)
        at = Positions.of_games(mine, theirs[:, None], as_array(table.stock), seats=table.seat)
        return self._table(at, 0)


class _Twice(Policy):
    """Asks another policy twice."""

    def __init__(self, policy: Policy) -> None:
        self._policy, self.rules, self.sees = policy, policy.rules, policy.sees
        self.steady_from, self.parts = policy.steady_from, policy.parts

    def exchanges(self, at: Positions) -> Choices:
        choices = self._policy.exchanges(at)
        _check_same(self.rules, at, choices, self._policy.exchanges(at))
        return choices

    def jokers(self, at: Positions, outcomes: Integers) -> Integers:
        cases = self._policy.jokers(at, outcomes)
        for row in np.flatnonzero(cases != self._policy.jokers(at, outcomes)).tolist():
            raise at.failure(row, BadInput(_TWO_ANSWERS))
        return cases

    def exchange_for(self, herd: Herd, box: Herd, turn: int, draw: float) -> Drawn:
        return _agreed(*(self._policy.exchange_for(herd, box, turn, draw) for _ in range(2)))

    def joker_for(self, herd: Herd, dice: Dice, box: Herd, turn: int, part: int) -> object:
        return _agreed(*(self._policy.joker_for(herd, dice, box, turn, part) for _ in range(2)))


def _agreed(first: Said, again: Said) -> Said:
    if first != again:
        raise BadInput(_TWO_ANSWERS)
    return first


def _check_same(rules: Rules, at: Positions, *asked: Choices) -> None:
    rows = (zip(x.owner.tolist(), x.objects(rules), x.chance, strict=True) for x in asked)
    for first, again in itertools.zip_longest(*rows, fillvalue=(len(at.herds),)):
        if first != again:
            raise at.failure(min(first[0], again[0]), BadInput(_TWO_ANSWERS))


def _both(at: Positions, row: int) -> Herds:
    """(2, 8): the two herds of one position."""
    return np.vstack([at.herds[row], at.others[row]])
