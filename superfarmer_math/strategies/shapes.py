"""Strategies that are more than a function of one herd: mixed, counting turns, or on arrays."""

from __future__ import annotations

import copy
from collections.abc import Callable, Mapping
from fractions import Fraction
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from superfarmer_math.game.checks import refuse_several_exchanges
from superfarmer_math.game.exchange import Exchange, all_exchanges
from superfarmer_math.game.herd import Herd, HerdLike, as_herd
from superfarmer_math.game.rules import Rules, as_rules, own_rules
from superfarmer_math.model.answers import read_chances, unresolved
from superfarmer_math.model.exchange_table import exchange_table
from superfarmer_math.model.policy import Choices, Policy, Positions, read_turn
from superfarmer_math.multiplayer.player import name_of
from superfarmer_math.multiplayer.table_model import ask_actions
from superfarmer_math.strategies.policies import (
    FunctionPolicy,
    MixedPolicy,
    Reply,
    Shape,
    as_policy,
    check_strategy,
    steady_from_of,
    whole_play,
    with_joker,
)
from superfarmer_math.strategies.ready import Ready
from superfarmer_math.support.arrays import Integers
from superfarmer_math.support.display import printable, short_repr
from superfarmer_math.support.errors import BadInput, check_function, whole_number

MAX_STEADY_FROM = 100_000


def mix(chances: Mapping[Any, Fraction | float]) -> Mix:
    """A strategy that draws one of several anew in each turn.

    The one that is drawn chooses that turn's exchange, and uses its joker.

    Parameters
    ----------
    chances : mapping
        From strategies of any shape to their chances. Floats must sum to 1 within 1e-9.

    Examples
    --------
    >>> import superfarmer_math as sf
    >>> coin = sf.strategies.mix({sf.strategies.sheep_first: 0.5, sf.strategies.horses_only: 0.5})
    >>> coin("6 rabbits")[None]
    Fraction(1, 2)
    """
    if not isinstance(chances, Mapping):
        raise BadInput(
            "Expected a mapping from strategies to chances, such as {rabbit_farm: 0.5, card: 0.5}, "
            f"not {short_repr(chances)}."
        )
    return Mix(chances)


def by_turn(function: Callable[[Herd, int], Reply], steady_from: int) -> ByTurn:
    """A strategy that knows which turn it is.

    Parameters
    ----------
    function : callable
        `function(herd, turn)` answers as any strategy does. Turns count from 1.
    steady_from : int
        From this turn on the function is given `steady_from`, so that the chain is finite. It is
        at most 100,000.

    Examples
    --------
    >>> import superfarmer_math as sf
    >>> def late(herd, turn):
    ...     return turn > 15 and sf.strategies.sheep_first(herd)
    >>> print(sf.strategies.by_turn(late, steady_from=16)("6 rabbits", turn=99))
    6 rabbits for 1 sheep
    """
    check_function(function, "by_turn needs a function of a herd and a turn")
    return ByTurn(
        whole_play(function), whole_number(steady_from, "steady_from", 1, MAX_STEADY_FROM)
    )


def batched(
    function: Callable[[NDArray[np.int64]], ArrayLike], rules: Rules | None = None
) -> Batched:
    """A strategy that answers many herds in one call, as a trained model does.

    Parameters
    ----------
    function : callable
        From an array of herds, of shape (n, 8), to n numbers that index `Model(rules).actions`.
        The columns are in the order of `Herd.counts`.
    rules : Rules, optional
        The rules whose actions are meant. By default those that the function was made for, or else
        the classic ones, and it is then refused under rules that number their actions otherwise.
        They must have one exchange a turn.

    Examples
    --------
    >>> import superfarmer_math as sf
    >>> idle = sf.strategies.batched(lambda herds: 0 * herds[:, 0], sf.Rules(goal="1 rabbit"))
    >>> round(sf.evaluate(idle).expected_turns(), 9)
    4.0
    """
    check_function(function, "batched needs a function of an array of herds")
    return Batched(function, rules)


class Mix(Shape):
    """The strategy that `mix` makes. Called with a herd, it gives the chance of each answer."""

    def __init__(self, chances: Mapping[Any, Fraction | float]) -> None:
        shares = zip(chances, read_chances(chances.values()), strict=True)
        self._shares = {whole_play(each): share for each, share in shares if share}
        for strategy in chances:
            check_strategy(strategy)
        self.rules, self.__name__ = own_rules(*chances), " or ".join(map(_name_of, chances))
        self.steady_from = max(map(steady_from_of, self._shares))

    def __call__(self, herd: HerdLike, turn: int | None = None) -> dict[Any, Fraction | float]:
        herd, turn = as_herd(herd), read_turn(turn, self.steady_from)
        chances: dict[Exchange | Herd | None, Fraction | float] = {}
        for each, share in self._shares.items():
            own: Any = (
                each.for_rules(self.rules) if self.rules and isinstance(each, Ready) else each
            )
            reply = own(herd, turn) if steady_from_of(own) > 1 else own(herd)
            # Which exchange reaches a herd depends on the rules, and only the caller knows those.
            for choice, chance in unresolved(herd, reply):
                chances[choice] = chances.get(choice, 0) + share * chance
        return chances

    def __repr__(self) -> str:
        shares = (f"{_name_of(each)} {share}" for each, share in self._shares.items())
        return f"<strategy that draws in each turn: {', '.join(shares)}>"

    def _policy(self, rules: Rules) -> Policy:
        policies = [as_policy(each, rules) for each in self._shares]
        return MixedPolicy(policies, list(self._shares.values()))


class ByTurn(Shape):
    """The strategy that `by_turn` makes. Call it with a herd and a turn."""

    def __init__(self, function: Callable[[Herd, int], Reply], steady_from: int) -> None:
        self._function, self.steady_from, self.__name__ = function, steady_from, _name_of(function)

    @property
    def rules(self) -> Rules | None:
        """Those that its function was made for, if any."""
        return own_rules(self._function)

    def __call__(self, herd: HerdLike, turn: int | None = None) -> Reply:
        return self._function(as_herd(herd), read_turn(turn, self.steady_from))

    def __repr__(self) -> str:
        return f"<strategy {self.__name__}: by turn, steady from turn {self.steady_from:,}>"

    def _policy(self, rules: Rules) -> Policy:
        function = self._function if self.steady_from > 1 else self
        policy = FunctionPolicy(function, rules, self.steady_from)
        return with_joker(policy, getattr(self._function, "best_joker", None))


class Batched(Shape, Policy):
    """The strategy that `batched` makes. Called with one herd, it gives that herd's exchange."""

    def __init__(self, function: Callable[[Integers], ArrayLike], rules: Rules | None) -> None:
        rules = own_rules(function) if rules is None else rules
        self._function, self.rules, self.__name__ = function, as_rules(rules), _name_of(function)
        refuse_several_exchanges(self.rules, "batched, which numbers actions,")
        self._actions, self._assumed = exchange_table(self.rules).objects, rules is None

    def __call__(self, herd: HerdLike) -> Exchange | None:
        return self.exchange_for(as_herd(herd), self.rules.box, 1, 0.0)[0]

    def __repr__(self) -> str:
        return f"<strategy {self.__name__}: on arrays of herds, for {self.rules!r}>"

    def exchanges(self, at: Positions) -> Choices:
        actions = ask_actions(self._function, at.herds, at, len(self._actions))
        return Choices.certain(self._actions[actions])

    def _policy(self, rules: Rules) -> Policy:
        if self._assumed and all_exchanges(rules) != all_exchanges(self.rules):
            raise BadInput(
                "These rules number their actions otherwise than the classic ones. Say whose "
                "Model.actions the function means, as in batched(function, rules)."
            )
        policy = copy.copy(self)
        policy.rules = rules  # Its actions keep their meaning.
        return with_joker(policy, getattr(self._function, "best_joker", None))


def _name_of(strategy: object) -> str:
    return printable(name_of(strategy))
