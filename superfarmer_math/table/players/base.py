"""The three questions that a player answers, and how a solo strategy takes a seat."""

from __future__ import annotations

from typing import Any

from superfarmer_math.game.exchange import Exchange
from superfarmer_math.game.herd import Herd
from superfarmer_math.game.rules import Rules, box_for, read_dice
from superfarmer_math.game.turn import default_joker
from superfarmer_math.model.answers import false_as_none
from superfarmer_math.strategies.policy import Policy, is_strategy
from superfarmer_math.support.checks import quoted
from superfarmer_math.support.errors import BadInput
from superfarmer_math.table.moves import Offer
from superfarmer_math.table.state import Table


class Player:
    """Someone who sees the whole table. Override what you need.

    Left as it is, a player never exchanges, refuses every offer and uses the joker greedily.
    """

    def choose_exchange(self, table: Table) -> Exchange | Offer | None:
        """What this player does before its roll.

        After a refusal it is asked again, with `table.refused` filled in; another offer to a seat
        that has refused counts as None. Where a turn has several exchanges, it is also asked again
        after a trade, until they are used or the trades go round in a circle. It is never asked
        again after an exchange with the stock, so that is the net of all that it wants there.

        Parameters
        ----------
        table : Table
            This player has the seat to play.

        Returns
        -------
        Exchange, Offer or None
            An exchange with the stock, an offer to another seat, or neither.
        """
        return None

    def accepts(self, table: Table, offer: Offer) -> bool:
        """This player's answer to an offer from the seat to play.

        Parameters
        ----------
        table : Table
        offer : Offer
            This player sits in seat `offer.to`, and would take `offer.exchange.give` for its `get`.

        Returns
        -------
        bool
        """
        return False

    def choose_joker(self, table: Table, blue: str, orange: str) -> str | None:
        """How this player uses the badger that it holds.

        Parameters
        ----------
        table : Table
            After this turn's exchange.
        blue, orange : str
            The faces just rolled.

        Returns
        -------
        str or None
            The species shown that the badger counts as in the pairs, or None to keep it.
        """
        dice = read_dice(table.rules, blue, orange)
        return default_joker(table.rules, table.herd, dice, box_of(table))

    def _check_seat(self, rules: Rules, seats: int) -> None:
        """Raise `BadInput` before the first game, if this player cannot sit at such a table."""

    def __repr__(self) -> str:
        return f"{type(self).__name__}()"


class Seat:
    """One chair: a `Player`, an object with some of its methods, or a solo strategy.

    A solo strategy has a `policy`. It is kept apart because it needs no `Table`, which takes time
    to make. `is_solo` says that its joker needs none either.
    """

    def __init__(self, number: int, player: Any, rules: Rules, name: str | None = None) -> None:
        if isinstance(player, type):
            raise BadInput(f"Seat {number} was given a class. Write {player.__name__}(...).")
        sees_table = hasattr(player, "choose_exchange")
        if not sees_table and not is_strategy(player):
            raise BadInput(
                f"Seat {number} needs a strategy (a function from a herd to an exchange or None), "
                f"a Solution or a Player, not {quoted(player)}."
            )
        default = Player()
        self.number, self.player, self.name = number, player, name or name_of(player)
        self.policy = None if sees_table else Policy(player, rules)
        self.is_solo = not sees_table and not hasattr(player, "choose_joker")
        self.choose_exchange = getattr(player, "choose_exchange", default.choose_exchange)
        self.accepts = getattr(player, "accepts", default.accepts)
        self.choose_joker = getattr(player, "choose_joker", self._joker_by_herd)

    def wish(self, table: Table) -> Exchange | Offer | None:
        """The answer of `choose_exchange`, which may yet be illegal."""
        wish = false_as_none(self.choose_exchange(table))
        if wish is None or isinstance(wish, Exchange | Offer):
            return wish
        raise BadInput(
            f"choose_exchange must return an Exchange, an Offer or None, not {quoted(wish)}."
        )

    def _joker_by_herd(self, table: Table, blue: str, orange: str) -> object:
        if hasattr(self.player, "best_joker"):
            return self.player.best_joker(table.herd, blue, orange)
        return Player().choose_joker(table, blue, orange)


def box_of(table: Table) -> Herd:
    """All that the seat to play could hold."""
    return box_for(table.rules, table.herd, table.others)


def name_of(player: object) -> str:
    name = getattr(player, "name", None) or getattr(player, "__name__", None)
    return name if isinstance(name, str) else type(player).__name__
