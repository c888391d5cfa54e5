"""`batched`: a player from a function on arrays of tables, such as a trained network."""

from __future__ import annotations

from collections.abc import Callable

import numpy as np
from numpy.typing import ArrayLike

from superfarmer_math.game.exchange import Exchange
from superfarmer_math.game.pieces import BADGER
from superfarmer_math.game.rules import Rules, refuse_several_exchanges, rules_for
from superfarmer_math.model.herds import Herds
from superfarmer_math.model.model import Model
from superfarmer_math.model.roll_table import RolledHerds, roll_table
from superfarmer_math.solver.solution import Solution, values_of
from superfarmer_math.support.arrays import Floats, Integers
from superfarmer_math.support.checks import quoted
from superfarmer_math.support.errors import BadInput, IllegalExchange
from superfarmer_math.table.arrays.checks import read_tables
from superfarmer_math.table.arrays.model import fault_of
from superfarmer_math.table.arrays.question import Chooser, Failure, Question
from superfarmer_math.table.arrays.steps import table_steps
from superfarmer_math.table.players.base import Player, name_of
from superfarmer_math.table.players.solved import Solved
from superfarmer_math.table.state import Table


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

    Returns
    -------
    Player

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
    if not callable(function):
        raise BadInput(f"batched needs a function of an array of tables, not {quoted(function)}.")
    rules = rules_for([function, solution], rules)
    refuse_several_exchanges(rules, "table.batched, which numbers the actions,")
    if solution is not None and not (isinstance(solution, Solution) and solution.rules == rules):
        raise BadInput(f"solution must be solve({rules!r}), or left out, not {quoted(solution)}.")
    return Batched(function, rules, solution)


class Batched(Player):
    """What `batched` makes. It is its own `Chooser`."""

    def __init__(
        self, function: Callable[[Integers], ArrayLike], rules: Rules, solution: Solution | None
    ) -> None:
        self._function, self._solution, self._actions = function, solution, Model(rules).actions
        self.rules, self.name = rules, name_of(function)

    def choose_exchange(self, table: Table) -> Exchange | None:
        self._check_seat(table.rules, len(table.herds))
        tables = read_tables(self.rules, len(table.herds), [table])
        try:
            return self._actions[int(self.exchanges(table_steps(self.rules).question(tables))[0])]
        except Failure as fault:
            raise fault.cause from None

    def choose_joker(self, table: Table, blue: str, orange: str) -> str | None:
        player = Player() if self._solution is None else Solved(self._solution)
        return player.choose_joker(table, blue, orange)

    def exchanges(self, question: Question) -> Integers:
        try:
            answer = self._function(question.tables().astype(np.int64))
        except Exception as cause:
            raise question.failure(0, cause) from cause
        try:
            actions = np.asarray(answer)
        except Exception as cause:  # Ragged, or a tensor that numpy cannot take.
            fault = BadInput(
                f"It returned {quoted(answer)}, which numpy cannot make an array of. It must "
                "return one whole action number for each table."
            )
            raise question.failure(0, fault) from cause
        if actions.shape != question.games.shape or actions.dtype.kind not in "iu":
            fault = BadInput(
                f"Given an array of shape {question.tables().shape}, it returned {actions.dtype} "
                f"of shape {actions.shape}. It must return one whole action number for each table."
            )
            raise question.failure(0, fault)
        for row in np.flatnonzero((actions < 0) | (actions >= len(self._actions)))[:1].tolist():
            fault = BadInput(
                f"It returned the action {actions[row]}, but TableModel.actions has only the "
                f"numbers from 0 to {len(self._actions) - 1}."
            )
            raise question.failure(row, fault)
        choices = actions.astype(np.int64)
        _, legal = table_steps(self.rules).exchanges.after(question.herds, question.supply, choices)
        for row in np.flatnonzero(~legal)[:1].tolist():
            why = fault_of(self.rules, question.tables()[row], self._actions[choices[row]])
            fault = IllegalExchange(
                f"Action {choices[row]} is illegal. {why} TableModel.legal tells which are legal."
            )
            raise question.failure(row, fault)
        return choices

    def jokers(self, question: Question, outcomes: Integers) -> Integers:
        asked = question.herds, question.supply, outcomes
        if self._solution is not None:
            return values_of(self._solution).best_cases(*asked)
        return roll_table(self.rules).best_cases(*asked, self._greed, lambda least: least)

    def _greed(self, after: RolledHerds) -> Floats:
        """The cost of `game.turn.default_joker`."""
        herds: Herds = after.herds[:, :BADGER]
        worths = np.array(list(self.rules.worth.values()), np.int64)
        return np.where(after.won, -np.inf, -(herds @ worths))

    def _check_seat(self, rules: Rules, seats: int) -> None:
        if self.rules is not rules and self.rules != rules:
            raise BadInput(
                f"This player's actions are those of {self.rules!r}, but the table plays "
                f"{rules!r}. Give batched the table's rules."
            )

    def _chooser(self, rules: Rules, seats: int) -> Chooser:
        return self

    def __repr__(self) -> str:
        return f"<player {self.name!r}: on arrays of tables, for {self.rules!r}>"
