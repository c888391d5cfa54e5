"""Asks a player of any kind what it does with many pairs of herds, and checks the answers.

Herds come as (n, 8) arrays: `mine` is the player's, `theirs` the other's.
"""

import numpy as np

from superfarmer_math.game.exchange import Exchange, objection
from superfarmer_math.game.herd import UNLIMITED, Counts, Herd
from superfarmer_math.game.pieces import BADGER
from superfarmer_math.game.roll import Dice
from superfarmer_math.game.rules import Rules, ask_joker, box_for, read_joker
from superfarmer_math.model.answers import false_as_none
from superfarmer_math.model.exchange_table import exchange_table
from superfarmer_math.model.herds import Herds, as_array, as_herds
from superfarmer_math.model.roll_table import roll_table
from superfarmer_math.strategies.policy import Unplayable
from superfarmer_math.support.arrays import Integers, distinct
from superfarmer_math.support.checks import quoted
from superfarmer_math.support.errors import BadInput, IllegalExchange, StrategyError
from superfarmer_math.table.game import Game
from superfarmer_math.table.moves import Offer
from superfarmer_math.table.players.arrays import Batch, Question, has_chooser
from superfarmer_math.table.players.base import Seat
from superfarmer_math.table.simulation.simulate import seated
from superfarmer_math.table.state import Table, frozen

_ASKED_TWICE, _LATE_TURN = 20, 50
_HERDS_ONLY = "A guarantee needs a player whose choices depend on the two herds only."


class Asker:
    """Asks one `Table` at a time, which suits any player. The subclasses are quicker."""

    def __init__(self, rules: Rules, seat: Seat) -> None:
        self._rules, self.seat = rules, seat
        self._exchanges, self._rolls = exchange_table(rules), roll_table(rules)

    def exchanges(self, mine: Herds, theirs: Herds) -> Integers:
        """(n,): each choice's number in the exchange table. What the stock forbids is a pass."""
        choices = self._choices(mine, theirs, 1)
        # Asking about a few again, as in a later turn, shows up most players that count or draw.
        few = slice(None, None, len(mine) // _ASKED_TWICE + 1)
        mine, theirs = mine[few], theirs[few]
        for at in np.flatnonzero(self._choices(mine, theirs, _LATE_TURN) != choices[few]):
            cause = BadInput(f"It was asked twice, and answered differently. {_HERDS_ONLY}")
            raise self._blame(cause, *as_herds(np.array([mine[at], theirs[at]])))
        return choices

    def jokers(self, mine: Herds, theirs: Herds, outcomes: Integers) -> Integers:
        """(n,): the case of each outcome that has the chosen use of the joker."""
        rolls, cases = self._rolls, []
        firsts = rolls.first_case[outcomes].tolist()
        for own, other, first in zip(as_herds(mine), as_herds(theirs), firsts, strict=True):
            dice = rolls.cases[first].dice
            try:
                cases.append(
                    rolls.case_of[dice, read_joker(own, dice, self._joker(own, other, dice))]
                )
            except Exception as cause:
                raise self._blame(cause, own, other) from cause
        return np.array(cases, np.int64)

    def _choices(self, mine: Herds, theirs: Herds, turn: int) -> Integers:
        choices = []
        for own, other in zip(as_herds(mine), as_herds(theirs), strict=True):
            try:
                choices.append(self._number(self._exchange(self._table(own, other, turn))))
            except Exception as cause:
                raise self._blame(cause, own, other) from cause
        return np.array(choices, np.int64)

    def _exchange(self, table: Table) -> Exchange | None:
        """As at any table, a refused player is asked again, and a second offer counts as None."""
        wish: object = false_as_none(self.seat.choose_exchange(table))
        if isinstance(wish, Offer):
            wish = false_as_none(self.seat.choose_exchange(table.offer(wish, accepted=False)))
        if wish is None or isinstance(wish, Offer):
            return None
        if not isinstance(wish, Exchange):
            raise BadInput(
                f"choose_exchange must return an Exchange, an Offer or None, not {quoted(wish)}."
            )
        if broken_rule := objection(self._rules, table.herd, wish, table.stock.counts):
            raise IllegalExchange(broken_rule)
        return wish

    def _joker(self, mine: Herd, theirs: Herd, dice: Dice) -> object:
        return ask_joker(self.seat.choose_joker, self._table(mine, theirs, 1), dice)

    def _table(self, mine: Herd, theirs: Herd, turn: int) -> Table:
        game = Game(self._rules, (theirs, mine) if self.seat.number else (mine, theirs), False)
        game.seat, game.turn, game.began_with = self.seat.number, turn, mine
        return frozen(game)

    def _number(self, exchange: Exchange | None) -> int:
        sides = exchange and (exchange.give.counts, exchange.get.counts)
        return self._exchanges.number_of[sides] if sides else 0

    def _blame(self, cause: Exception, mine: Herd, theirs: Herd | None = None) -> StrategyError:
        what = str(cause) if isinstance(cause, BadInput) else f"It raised {cause!r}."
        against = "" if theirs is None else f" against {theirs}"
        return StrategyError(
            f"Seat {self.seat.number} ({self.seat.name}), holding {mine}{against}: {what}"
        )


class _ArrayAsker(Asker):
    """For a player that has a `Chooser`."""

    def __init__(self, rules: Rules, seat: Seat) -> None:
        super().__init__(rules, seat)
        self._chooser = seat.player._chooser(rules, 2)

    def jokers(self, mine: Herds, theirs: Herds, outcomes: Integers) -> Integers:
        return np.asarray(self._chooser.jokers(self._question(mine, theirs, 1), outcomes))

    def _choices(self, mine: Herds, theirs: Herds, turn: int) -> Integers:
        return np.asarray(self._chooser.exchanges(self._question(mine, theirs, turn)))

    def _question(self, mine: Herds, theirs: Herds, turn: int) -> Question:
        seat, count = self.seat.number, len(mine)
        herds = np.array([theirs.T, mine.T] if seat else [mine.T, theirs.T])
        supply = np.array(self._rules.stock.counts, herds.dtype)[:, None] - herds[0] - herds[1]
        supply[BADGER] = 0
        batch = Batch(0, herds, np.ones((2, count), np.bool_))
        return Question(turn, seat, np.arange(count), herds[seat].T, supply.T, batch)


class _StrategyAsker(Asker):
    """For a solo strategy. It sees only its own herd, so each is put to it once."""

    def __init__(self, rules: Rules, seat: Seat) -> None:
        super().__init__(rules, seat)
        assert seat.policy
        self._policy = seat.policy
        self._known: dict[tuple[int, Counts], int] = {}
        if self._policy.steady_from > 1:
            raise StrategyError(f"This strategy counts turns. {_HERDS_ONLY}")

    def _choices(self, mine: Herds, theirs: Herds, turn: int) -> Integers:
        kinds, places = distinct(mine.astype(np.int64))
        herds = as_herds(kinds)
        if new := [herd for herd in herds if (turn, herd.counts) not in self._known]:
            for herd, exchange in zip(new, self._wishes(new), strict=True):
                if exchange and (broken_rule := objection(self._rules, herd, exchange, UNLIMITED)):
                    raise self._blame(IllegalExchange(broken_rule), herd)
                self._known[turn, herd.counts] = self._number(exchange)
        return np.array([self._known[turn, herd.counts] for herd in herds])[places]

    def _wishes(self, herds: list[Herd]) -> list[Exchange | None]:
        try:
            choices = self._policy.choices(as_array(*herds), 1)
        except Unplayable as fault:
            raise self._blame(fault.cause, herds[fault.place]) from fault.cause
        for place in np.flatnonzero(np.bincount(choices.owner) > 1):
            raise self._blame(
                BadInput(f"It draws its choice at random. {_HERDS_ONLY}"), herds[place]
            )
        return list(choices.exchange)

    def _joker(self, mine: Herd, theirs: Herd, dice: Dice) -> object:
        if self.seat.is_solo:
            return self._policy.joker(0, mine, dice, 1, box_for(self._rules, mine, theirs))
        return super()._joker(mine, theirs, dice)


def asker_of(player: object, rules: Rules, number: int) -> Asker:
    """The quickest way to ask a player, once it is checked for this seat of a duel."""
    seat = seated(number, player, rules, 2)
    if seat.policy:
        return _StrategyAsker(rules, seat)
    return (_ArrayAsker if has_chooser(seat.player) else Asker)(rules, seat)
