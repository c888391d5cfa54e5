"""The shared table on arrays for users: `TableModel`, and players that are functions of it."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from superfarmer_math.game.checks import refuse_several_exchanges
from superfarmer_math.game.pieces import PIECES
from superfarmer_math.game.rules import Rules, rules_for
from superfarmer_math.game.turn import Step
from superfarmer_math.model.array_checks import (
    HerdsLike,
    in_order,
    read_rows,
)
from superfarmer_math.model.exchange_table import exchange_table
from superfarmer_math.model.herds import Herds, as_array, wins
from superfarmer_math.model.model import ArrayModel, Model, fault_of
from superfarmer_math.model.policy import Choices, Positions
from superfarmer_math.multiplayer.player import (
    Player,
    PolicyPlayer,
    check_rules,
    name_of,
)
from superfarmer_math.multiplayer.table import Table
from superfarmer_math.solver.solution import Solution, values_of
from superfarmer_math.support.arrays import Integers, Mask
from superfarmer_math.support.display import short_repr
from superfarmer_math.support.errors import BadInput, IllegalExchange, StrategyError, check_function
from superfarmer_math.support.files import naming

TablesLike = ArrayLike | Sequence[Table | HerdsLike]
"""Integers of shape (n, players, 8), or a list of `Table`s or of arrays of herds."""


class TableModel(ArrayModel):
    """The game at a shared stock on arrays, for playing many games at once. It needs no solve.

    An *array of tables* is integers of shape ``(n, players, 8)``: the herd of the player to move,
    then the others in playing order. A list of `Table` will do. The players do not trade with each
    other, and a game ends at its first win. Actions, outcomes, jokers and errors are as in `Model`.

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
        super().__init__(rules, players, "TableModel")

    def legal(self, tables: TablesLike) -> Mask:
        """Which actions each player to move may take, as truths of shape (n, len(actions)).

        It is the array form of `Table.legal_exchanges`. Column 0, no exchange, is always true. A
        table that is over has no other.
        """
        counts = read_tables(self._rules, self._players, tables)
        legal = self._turn.legal(counts)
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
        """
        before = read_tables(self._rules, self._players, tables)
        return self._after_turn(before, self._choices(actions, len(before)), outcomes, jokers)

    def has_won(self, tables: TablesLike) -> Mask:
        """Which players hold the goal, as truths of shape (n, players). A table is then over."""
        return wins(self._rules, read_tables(self._rules, self._players, tables), has_joker=False)

    def __repr__(self) -> str:
        return f"<TableModel for {self._players} of {self._rules!r}: {len(self.actions):,} actions>"

    def __reduce__(self) -> tuple[Any, ...]:
        return TableModel, (self._rules, self._players)


def read_tables(rules: Rules, players: int, tables: TablesLike) -> Integers:
    """(n, players, 8) int64 counts that the rules allow. It may be the caller's own array."""
    rows: Any = tables
    is_list = isinstance(rows, list | tuple)
    rows = [_counts_of(rules, *each) for each in enumerate(rows)] if is_list else in_order(rows)
    return read_rows(rules, rows, "tables", (players, len(PIECES)))


def _counts_of(rules: Rules, row: int, table: Any) -> Any:
    with naming(f"Row {row} of the tables"):
        if not isinstance(table, Table):
            return in_order(table)
        if table.rules != rules:
            raise BadInput(f"It plays {table.rules!r}, not {rules!r}.")
        if table.has_exchanged and not table.is_over:
            raise BadInput("Its turn is half played. Give a table from before the exchange.")
    herds = list(table.herds)
    if table.is_over and (last := table.record[-1:]) and last[0].fills:
        herds[table.seat] = Step(table.herd, True, last[0].fills).filled
    return np.roll(as_array(*herds), -table.seat, axis=0)


def batched(
    function: Callable[[Integers], ArrayLike],
    rules: Rules | None = None,
    *,
    solution: Solution | None = None,
) -> Player:
    """A player whom `simulate` and `match` ask about many games at once.

    It makes and takes no offers. Beside a `Trader` or a hand-written `Player` the games are played
    one by one, and it is asked about one table at a time.

    Parameters
    ----------
    function : callable
        From an array of tables, as `TableModel` has them, to one legal action for each. Where play
        goes on for the places, a player who has finished holds nothing.
    rules : Rules, optional
        By default those that the function or the solution was made for, or else the classic ones.
        They must have one exchange a turn.
    solution : Solution, optional
        Uses the joker, as it does for an agent in the environments. Left out, it is used greedily.

    Examples
    --------
    >>> import superfarmer_math as sf
    >>> rules = sf.Rules(goal="1 sheep")
    >>> model = sf.table.TableModel(rules, 2)
    >>> sheep = model.actions.index(sf.Exchange("6 rabbits", "1 sheep"))
    >>> buyer = sf.table.batched(lambda tables: sheep * model.legal(tables)[:, sheep], rules)
    >>> sf.match(buyer, [lambda herd: None], games=1_000, seed=1).share.low > 0.5
    True
    """
    check_function(function, "batched needs a function of an array of tables")
    rules = rules_for([function, solution], rules)
    refuse_several_exchanges(rules, "table.batched, which numbers the actions,")
    if solution is not None and not (isinstance(solution, Solution) and solution.rules == rules):
        raise BadInput(
            f"solution must be solve({rules!r}), or left out, not {short_repr(solution)}."
        )
    return BatchedPlayer(function, rules, solution)


class BatchedPlayer(PolicyPlayer):
    """What `batched` makes."""

    def __init__(
        self, function: Callable[[Integers], ArrayLike], rules: Rules, solution: Solution | None
    ) -> None:
        self._function, self._solution, self._actions = function, solution, Model(rules).actions
        self.rules, self.name = rules, name_of(function)

    def exchanges(self, at: Positions) -> Choices:
        actions = ask_actions(self._function, at.tables(), at, len(self._actions))
        _, legal = exchange_table(self.rules).after(at.herds, at.supply, actions)
        for row in np.flatnonzero(~legal)[:1].tolist():
            why = fault_of(self.rules, at.tables()[row], self._actions[actions[row]])
            fault = IllegalExchange(
                f"Action {actions[row]} is illegal. {why} TableModel.legal tells which are legal."
            )
            raise at.failure(row, fault)
        return Choices.certain(actions)

    def jokers(self, at: Positions, outcomes: Integers) -> Integers:
        if self._solution is None:
            return super().jokers(at, outcomes)
        return values_of(self._solution).best_cases(at.herds, at.supply, outcomes)

    def _check_seat(self, rules: Rules, seats: int) -> None:
        check_rules(self.rules, rules, "Give batched the table's rules.")

    def __repr__(self) -> str:
        return f"<player {self.name!r}: on arrays of tables, for {self.rules!r}>"


def ask_actions(
    function: Callable[[Integers], ArrayLike], seen: Herds, at: Positions, count: int
) -> Integers:
    """(n,): a user's function of the herds or tables `seen`, checked to be below `count`."""
    try:  # A copy, which the function is free to change.
        answer = function(np.array(seen, np.int64, order="C"))
    except Exception as cause:
        raise at.failure(0, cause, raised=True) from cause
    each, model = ("herd", "Model") if seen.ndim == 2 else ("table", "TableModel")
    need = f"It must return one whole action number for each {each}."
    try:
        actions = np.asarray(answer)
    except Exception as cause:  # Ragged, or a tensor that numpy cannot take.
        fault = f"It returned {short_repr(answer)}, which numpy cannot make an array of. {need}"
        raise at.failure(0, BadInput(fault)) from cause
    if actions.shape != (len(seen),) or actions.dtype.kind not in "iu":
        fault = (
            f"Given an array of shape {seen.shape}, it returned {actions.dtype} of shape "
            f"{actions.shape}. {need}"
        )
        raise at.failure(0, StrategyError(fault))
    for row in np.flatnonzero((actions < 0) | (actions >= count))[:1].tolist():
        fault = (
            f"It returned the action {actions[row]}, but {model}.actions has only the numbers "
            f"from 0 to {count - 1}."
        )
        raise at.failure(row, StrategyError(fault))
    return actions.astype(np.int64)
