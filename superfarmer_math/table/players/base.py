"""The three questions that a player answers, and how a solo strategy takes a seat."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any, Literal

from superfarmer_math.game.exchange import Exchange
from superfarmer_math.game.herd import Herd
from superfarmer_math.game.roll import Dice
from superfarmer_math.game.rules import Rules, ask_joker, box_for, read_dice
from superfarmer_math.game.turn import default_joker
from superfarmer_math.support.checks import quoted
from superfarmer_math.support.errors import BadInput
from superfarmer_math.table.moves import Offer
from superfarmer_math.table.state import Table

Strategy = Callable[[Herd], Exchange | Literal[False] | None]


class Player:
    """Someone who sees the whole table. Override what you need.

    Left as it is, a player never exchanges, refuses every offer and uses the joker greedily.
    """

    def choose_exchange(self, table: Table) -> Exchange | Offer | None:
        """An exchange with the stock, an offer to another seat, or None.

        After a refusal it is asked again, with `table.refused` filled in. Each seat hears one
        offer a turn: a second offer to the same seat counts as None.
        """
        return None

    def accepts(self, table: Table, offer: Offer) -> bool:
        """Whether this player, in seat `offer.to`, takes `offer.exchange.give` for its `get`."""
        return False

    def choose_joker(self, table: Table, blue: str, orange: str) -> str | None:
        """The species shown that the badger counts as in the pairs, or None to keep it."""
        dice = read_dice(table.rules, blue, orange)
        return default_joker(table.rules, table.herd, dice, box_of(table))

    def _check_seat(self, rules: Rules, seats: int) -> None:
        """Raise `BadInput` before the first game, if this player cannot sit at such a table."""

    def __repr__(self) -> str:
        return f"{type(self).__name__}()"


class Seat:
    """One chair: a `Player`, an object with some of its methods, or a solo strategy.

    A solo strategy is kept apart because it needs no `Table`, and making one takes time.
    """

    def __init__(self, number: int, player: Any, name: str | None = None) -> None:
        if isinstance(player, type):
            raise BadInput(f"Seat {number} was given a class. Write {player.__name__}(...).")
        sees_table = hasattr(player, "choose_exchange")
        if not sees_table and not callable(player):
            raise BadInput(
                f"Seat {number} needs a strategy (a function from a herd to an exchange or None), "
                f"a Solution or a Player, not {quoted(player)}."
            )
        default = Player()
        self.number, self.player, self.name = number, player, name or _name_of(player)
        self.strategy: Strategy | None = None if sees_table else player
        self.is_solo = not sees_table and not hasattr(player, "choose_joker")
        self.choose_exchange = getattr(player, "choose_exchange", default.choose_exchange)
        self.accepts = getattr(player, "accepts", default.accepts)
        self.choose_joker = getattr(player, "choose_joker", self._solo_joker)

    def solo_joker(self, rules: Rules, herd: Herd, dice: Dice, box: Herd) -> object:
        if hasattr(self.player, "best_joker"):
            return ask_joker(self.player.best_joker, herd, dice)
        return default_joker(rules, herd, dice, box)

    def _solo_joker(self, table: Table, blue: str, orange: str) -> object:
        return self.solo_joker(table.rules, table.herd, (blue, orange), box_of(table))


def box_of(table: Table) -> Herd:
    """All that the seat to play could hold."""
    return box_for(table.rules, table.herd, table.others)


def as_exchange(wish: object) -> Exchange:
    if not isinstance(wish, Exchange):
        raise BadInput(f"It returned {quoted(wish)}, which is neither an Exchange nor None.")
    return wish


def _name_of(player: object) -> str:
    name = getattr(player, "name", None) or getattr(player, "__name__", None)
    return name if isinstance(name, str) else type(player).__name__
