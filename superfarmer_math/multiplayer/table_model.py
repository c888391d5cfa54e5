"""`TableModel`: the shared table on arrays, the public and checked face of `steps.py`."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from superfarmer_math.game.exchange import Exchange
from superfarmer_math.game.pieces import MAX_SEATS
from superfarmer_math.game.rules import Rules, as_rules, refuse_several_exchanges
from superfarmer_math.model.array_checks import read_numbers
from superfarmer_math.model.herds import Herds, as_herds, wins
from superfarmer_math.model.model import Model, chunks
from superfarmer_math.model.turn import array_turn
from superfarmer_math.multiplayer.array_checks import TablesLike, read_tables
from superfarmer_math.support.arrays import Integers, Mask
from superfarmer_math.support.display import short_repr
from superfarmer_math.support.errors import BadInput, IllegalExchange, whole_number


class TableModel:
    """The game at a shared stock on arrays, for playing many games at once. It needs no solve.

    An *array of tables* is integers of shape ``(n, players, 8)``: the herd of the player to move,
    then the others in playing order. A list of `Table` will do. The players do not trade with each
    other, and a game ends at its first win. No method changes its arguments.

    Parameters
    ----------
    rules : Rules, optional
        The classic rules by default. They must have one exchange a turn.
    players : int
        From 2 to 6, or 1 for the solo game.

    Examples
    --------
    >>> import superfarmer_math as sf
    >>> model = sf.table.TableModel(sf.Rules(), 2)
    >>> table = sf.Table(2, herds=["6 rabbits", "53 rabbits"])
    >>> model.after_turn([table], [0], [0])  # Two rabbits, and the stock has one.
    array([[[53,  0,  0,  0,  0,  0,  0,  0],
            [ 7,  0,  0,  0,  0,  0,  0,  0]]])
    """

    def __init__(self, rules: Rules | None = None, players: int = 2) -> None:
        self._rules, self._players = as_rules(rules), whole_number(players, "The number of players")
        refuse_several_exchanges(self._rules, "TableModel, which numbers the actions,")
        if not 1 <= self._players <= MAX_SEATS:
            raise BadInput(
                f"A table seats 2 to {MAX_SEATS}, or 1 alone, not {short_repr(players)}."
            )
        self._model, self._steps = Model(self._rules), array_turn(self._rules)

    @property
    def rules(self) -> Rules:
        """The rules of the game."""
        return self._rules

    @property
    def players(self) -> int:
        """The number of seats."""
        return self._players

    @property
    def actions(self) -> tuple[Exchange | None, ...]:
        """Those of `Model`: None, and then the exchanges. An action indexes this."""
        return self._model.actions

    def legal(self, tables: TablesLike) -> Mask:
        """Which actions each player to move may take: the array form of `Table.legal_exchanges`.

        Parameters
        ----------
        tables : array of tables

        Returns
        -------
        ndarray of bool, shape (n, len(actions))
            Column 0, no exchange, is always true. A table that is over has no other.
        """
        counts = read_tables(self._rules, self._players, tables)
        legal = self._steps.legal(counts)
        legal[self._is_over(counts), 1:] = False
        return legal

    def after_turn(
        self,
        tables: TablesLike,
        actions: ArrayLike,
        outcomes: ArrayLike,
        *,
        jokers: ArrayLike | None = None,
    ) -> Integers:
        """Each table after a whole turn, as the next player sees it: the mover now sits last.

        The turn stops as soon as the mover has won. A joker that wins is turned into the missing
        animal, so that `has_won` sees the win. A table that is over ignores its action, and is
        only turned, so that all rows stay at one seat.

        Parameters
        ----------
        tables : array of tables
        actions : integers of shape (n,)
            Indices into `actions`.
        outcomes, jokers : integers of shape (n,)
            As in `Model.after_roll`.

        Returns
        -------
        ndarray of int64, shape (n, players, 8)

        Raises
        ------
        IllegalExchange
            If a player may not take its action.
        """
        before, allowed = read_tables(self._rules, self._players, tables), range(len(self.actions))
        choices = read_numbers(actions, "actions", len(before), allowed, "an index into actions")
        cases = self._model._cases(before[:, 0], outcomes, jokers)
        after, playing = np.empty(before.shape, np.int64), ~self._is_over(before)
        for part in chunks(len(before)):
            played = self._steps.after_turn(before[part], choices[part], cases[part], playing[part])
            for row in (part.start + np.flatnonzero(played.illegal)[:1]).tolist():
                why = fault_of(self._rules, before[row], self.actions[choices[row]])
                raise IllegalExchange(f"Row {row}: action {choices[row]} is illegal. {why}")
            after[part] = played.tables
        return after

    def has_won(self, tables: TablesLike) -> Mask:
        """Which players hold the goal. A table is over if any does.

        Parameters
        ----------
        tables : array of tables

        Returns
        -------
        ndarray of bool, shape (n, players)
        """
        return wins(self._rules, read_tables(self._rules, self._players, tables), has_joker=False)

    def _is_over(self, tables: Herds) -> Mask:
        return np.asarray(wins(self._rules, tables, has_joker=False).any(axis=1))

    def __repr__(self) -> str:
        return f"<TableModel for {self._players} of {self._rules!r}: {len(self.actions):,} actions>"

    def __reduce__(self) -> tuple[Any, ...]:
        return TableModel, (self._rules, self._players)


def fault_of(rules: Rules, table: Herds, exchange: Exchange | None) -> str | None:
    """The rule that an exchange breaks for the mover at one (players, 8) table, or None."""
    herd, others = as_herds(np.array([table[0], table[1:].sum(axis=0)]))
    try:
        rules.after_exchange(herd, exchange, others=others)
    except BadInput as error:
        return str(error)
    return None
