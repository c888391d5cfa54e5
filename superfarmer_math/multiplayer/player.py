"""`Player`, which users subclass, and the two bridges between a player and a `Policy`."""

from __future__ import annotations

from typing import Any

import numpy as np

from superfarmer_math.game.checks import ask_joker, read_dice
from superfarmer_math.game.exchange import Exchange
from superfarmer_math.game.herd import Herd, from_counts
from superfarmer_math.game.roll import Dice
from superfarmer_math.game.rules import Rules
from superfarmer_math.game.turn import default_joker
from superfarmer_math.model.answers import false_as_none
from superfarmer_math.model.herds import as_array, as_herds
from superfarmer_math.model.policy import (
    Choices,
    Drawn,
    PlayerFailed,
    Policy,
    Positions,
    jokers_one_by_one,
)
from superfarmer_math.model.roll_table import roll_table
from superfarmer_math.model.turn import array_turn
from superfarmer_math.multiplayer.live_game import LiveGame
from superfarmer_math.multiplayer.record import Offer
from superfarmer_math.multiplayer.table import Table, frozen
from superfarmer_math.support.arrays import Integers
from superfarmer_math.support.display import short_repr
from superfarmer_math.support.errors import BadInput


class Player:
    """The base class of a player who sees everyone's herd. Override the methods that you need.

    Left as it is, a player never exchanges, refuses every offer and uses the joker greedily.
    """

    def choose_exchange(self, table: Table) -> Exchange | Offer | None:
        """What this player, who has the seat to play, does before its roll.

        That is an exchange with the stock, an offer to another seat, or None for neither. After a
        refusal it is asked again, with `table.refused` filled in; another offer to a seat that has
        refused counts as None. Where a turn has several exchanges, it is also asked again after a
        trade, until they are used or the trades go round in a circle. It is never asked again
        after an exchange with the stock, so that is the net of all that it wants there.
        """
        return None

    def accepts(self, table: Table, offer: Offer) -> bool:
        """Whether this player, in seat `offer.to`, takes the offer's `give` for its `get`."""
        return False

    def choose_joker(self, table: Table, blue: str, orange: str) -> str | None:
        """The species shown that its badger counts as in the pairs, or None to keep the joker."""
        dice = read_dice(table.rules, blue, orange)
        return default_joker(table.rules, table.herd, dice, box_in(table._game))

    def _check_seat(self, rules: Rules, seats: int) -> None:
        """Raise `BadInput` before the first game, if this player cannot sit at such a table."""

    def __repr__(self) -> str:
        return f"{type(self).__name__}()"


class PolicyPlayer(Player, Policy):
    """A player that is written as a policy, for many games at once. It makes no offers."""

    sees = "table"

    def choose_exchange(self, table: Table) -> Exchange | Offer | None:
        """Its exchange with the stock, or None."""
        return exchange_in(self._game_at(table), self)[0]

    def choose_joker(self, table: Table, blue: str, orange: str) -> str | None:
        """The species shown that its badger counts as in the pairs, or None to keep the joker."""
        game, dice = self._game_at(table), read_dice(self.rules, blue, orange)
        return joker_in(game, self, dice) if table.herd.badger else None  # type: ignore[return-value]

    def _game_at(self, table: Table) -> LiveGame:
        if not isinstance(table, Table):
            raise BadInput(f"Expected a Table, as Table(2, herds=[...]), not {short_repr(table)}.")
        self._check_seat(table.rules, len(table.herds))
        return table._game


class TablePolicy(Policy):
    """The policy of anything with `choose_exchange`: it is shown one `Table` at a time.

    On arrays its offers are refused, and its tables have no record. Only a game that is played by
    itself, through `wish`, has trades.
    """

    sees = "table"

    def __init__(self, player: Any, rules: Rules) -> None:
        self._player, self.rules = player, rules

    def wish(self, table: Table) -> Exchange | Offer | None:
        """The answer of `choose_exchange`, which may yet be illegal."""
        wish = false_as_none(self._player.choose_exchange(table))
        if wish is None or isinstance(wish, Exchange | Offer):
            return wish
        raise BadInput(
            f"choose_exchange must return an Exchange, an Offer or None, not {short_repr(wish)}."
        )

    def joker_at(self, table: Table, dice: Dice) -> object:
        """The answer of `choose_joker`, or of `best_joker` if the player has only that."""
        if hasattr(self._player, "choose_joker"):
            return ask_joker(self._player.choose_joker, table, dice)
        if hasattr(self._player, "best_joker"):
            return ask_joker(self._player.best_joker, table.herd, dice)
        return Player().choose_joker(table, *dice)

    def exchanges(self, at: Positions) -> Choices:
        wishes = []
        for row in range(len(at.herds)):
            try:
                wishes.append(self._with_the_stock(self._table(at, row)))
            except Exception as cause:
                raise at.failure(row, cause, raised=True) from cause
        return Choices.certain(wishes)

    def jokers(self, at: Positions, outcomes: Integers) -> Integers:
        def ask(row: int, herd: Herd, dice: Dice) -> object:
            return self.joker_at(self._table(at, row), dice)

        return jokers_one_by_one(self.rules, at, outcomes, ask)

    def _with_the_stock(self, table: Table) -> Exchange | None:
        """As at any table, a refused player is asked again, but not twice about one seat."""
        while isinstance(wish := self.wish(table), Offer):
            if any(offer.to == wish.to for offer in table.refused):
                return None
            table = table.offer(wish, accepted=False)
        self.rules.after_exchange(table.herd, wish, others=table.others)  # Only to check it.
        return wish

    def _table(self, at: Positions, row: int) -> Table:
        herds, seat = as_herds(np.vstack([at.herds[row], at.others[row]])), int(at.seats[row])
        game = LiveGame(self.rules, (*herds[-seat:], *herds[:-seat]), play_on=False)
        game.seat, game.turn, game.began_with = seat, int(at.turns[row]), herds[0]
        return frozen(game)


def exchange_in(game: LiveGame, policy: Policy, draw: float = 0.0) -> Drawn:
    """What a policy does in one game, by its quickest path. Its player's errors pass through."""
    if policy.sees != "table":
        box = game.rules.box if policy.sees == "herd" else box_in(game)
        return policy.exchange_for(game.herds[game.seat], box, game.turn, draw)
    try:
        return policy.exchanges(_position(game)).objects(game.rules)[0], 0
    except PlayerFailed as failure:
        raise failure.cause from None


def joker_in(game: LiveGame, policy: Policy, dice: Dice, part: int = 0) -> object:
    """Likewise its use of the joker, which `read_joker` has yet to check."""
    if isinstance(policy, TablePolicy):
        return policy.joker_at(frozen(game.copy()), dice)
    if policy.sees != "table":
        return policy.joker_for(game.herds[game.seat], dice, box_in(game), game.turn, part)
    rolls = roll_table(game.rules)
    (case,) = policy.jokers(_position(game), np.array([rolls.outcome(dice)]))
    return rolls.cases[int(case)].joker


def _position(game: LiveGame) -> Positions:
    table = as_array(*game.herds[game.seat :], *game.herds[: game.seat])
    course = game.turn, game.seat, not game.places
    return array_turn(game.rules).positions(table[None], None, *course)


def box_in(game: LiveGame) -> Herd:
    """All the animals that the seat to play could hold."""
    return from_counts((*game.box()[:-1], 0))


def check_rules(own: Rules, rules: Rules, remedy: str) -> None:
    """Refuse a player that was made for its `own` rules at a table that plays other `rules`."""
    if own is not rules and own != rules:
        raise BadInput(f"This player was made for {own!r}, but the table plays {rules!r}. {remedy}")


def name_of(player: object) -> str:
    """For seats and legends."""
    name = getattr(player, "name", None) or getattr(player, "__name__", None)
    return name if isinstance(name, str) else type(player).__name__
