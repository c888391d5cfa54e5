"""`batched`: a player from a function on arrays of tables, such as a trained network."""

from __future__ import annotations

from collections.abc import Callable

import numpy as np
from numpy.typing import ArrayLike

from superfarmer_math.game.rules import Rules, refuse_several_exchanges, rules_for
from superfarmer_math.model.exchange_table import exchange_table
from superfarmer_math.model.herds import Herds
from superfarmer_math.model.model import Model
from superfarmer_math.model.policy import Choices, Positions
from superfarmer_math.multiplayer.player import Player, PolicyPlayer, name_of
from superfarmer_math.multiplayer.table_model import fault_of
from superfarmer_math.solver.solution import Solution, values_of
from superfarmer_math.support.arrays import Integers
from superfarmer_math.support.display import short_repr
from superfarmer_math.support.errors import BadInput, IllegalExchange, StrategyError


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
        raise BadInput(
            f"batched needs a function of an array of tables, not {short_repr(function)}."
        )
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
        if self.rules is not rules and self.rules != rules:
            raise BadInput(
                f"This player's actions are those of {self.rules!r}, but the table plays "
                f"{rules!r}. Give batched the table's rules."
            )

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
