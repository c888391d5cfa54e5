"""`as_policy` turns a player of any kind into a `Policy`. Those of functions are here too."""

from __future__ import annotations

import abc
import bisect
import functools
import itertools
from collections.abc import Callable, Mapping, Sequence
from typing import Any, Literal

import numpy as np

from superfarmer_math.game.checks import ask_joker
from superfarmer_math.game.exchange import Exchange
from superfarmer_math.game.herd import Herd, from_counts
from superfarmer_math.game.roll import Dice
from superfarmer_math.game.rules import Rules
from superfarmer_math.model.answers import Chance, Lottery, as_objects, read_answer
from superfarmer_math.model.policy import Choices, Drawn, Policy, Positions
from superfarmer_math.multiplayer.player import Player, TablePolicy
from superfarmer_math.multiplayer.solved_players import seated
from superfarmer_math.solver.solved_play import SolvedPlay
from superfarmer_math.support.arrays import Integers
from superfarmer_math.support.errors import BadInput, check_function

Reply = Exchange | Herd | Literal[False] | Mapping[Any, Any] | None
"""An exchange, None or False for none, the herd after it, or a mapping from those to chances."""

Strategy = Callable[[Herd], Reply]
"""A way to play alone: a function from the herd at the start of a turn to a `Reply`."""

Joker = Callable[[Herd, str, str], str | None]
"""From a herd and the two faces to the species that the badger counts as, or None."""


class Shape(abc.ABC):
    """A strategy that is more than a function of one herd, and so makes its own policy."""

    steady_from = 1

    @abc.abstractmethod
    def _policy(self, rules: Rules) -> Policy:
        """How it plays by these rules. Raises `BadInput` if it would be misread under them."""


def as_policy(player: Any, rules: Rules, seats: int | None = None) -> Policy:
    """The policy of a player at a table of so many `seats`, or else of a solo strategy.

    This is the only place that asks what kind of player it is.
    """
    if seats and isinstance(player, SolvedPlay):
        return seated(player, rules)
    if seats and hasattr(player, "choose_exchange"):
        if isinstance(player, Player):
            player._check_seat(rules, seats)
        # A subclass may choose otherwise than its parent, so only our own classes are policies.
        kind = type(player)
        is_policy = kind.__module__.startswith("superfarmer_math.") and "exchanges" in vars(kind)
        return player if is_policy else TablePolicy(player, rules)
    player = whole_play(player)
    if isinstance(player, SolvedPlay):
        return player if player.rules == rules else told_the_turn(player, rules)
    if isinstance(player, Shape):
        return player._policy(rules)
    check_strategy(player)
    return with_joker(FunctionPolicy(player, rules), getattr(player, "best_joker", None))


def whole_play(strategy: Any) -> Any:
    """A `best_exchange` that counts turns stands for its owner: alone it knows only turn 1."""
    owner = getattr(strategy, "__self__", None)
    counts = isinstance(owner, SolvedPlay) and owner.steady_from > 1
    return owner if counts and strategy.__name__ == "best_exchange" else strategy


def check_strategy(strategy: object) -> None:
    check_function(
        strategy,
        "A strategy must be a function from a herd to an Exchange or None, such as "
        "strategies.rabbit_farm",
    )


def steady_from_of(strategy: object) -> int:
    """The turn from which a strategy plays every turn alike. Above 1, it must be told the turn."""
    return strategy.steady_from if isinstance(strategy, Shape | SolvedPlay) else 1


def told_the_turn(strategy: Any, rules: Rules) -> Policy:
    """The policy of one of our strategies whose call and `best_joker` both take a turn."""
    policy = FunctionPolicy(strategy, rules, strategy.steady_from)
    return WithJoker(policy, strategy.best_joker, takes_turn=True)


def with_joker(policy: Policy, joker: Any) -> Policy:
    """The policy, with a user's `Joker` in place of its own use, unless that is None."""
    if joker is None:
        return policy
    check_function(
        joker, "The joker must be a function from a herd and two faces to a species or None"
    )
    return WithJoker(policy, joker)


class FunctionPolicy(Policy):
    """Asks a function herd by herd, and tells it the turn if it is steady only from a later one."""

    def __init__(self, function: Callable[..., object], rules: Rules, steady_from: int = 1) -> None:
        self._function, self.rules, self.steady_from = function, rules, steady_from

    def exchanges(self, at: Positions) -> Choices:
        herds = map(from_counts, zip(*at.herds.T.tolist(), strict=True))
        turns = np.minimum(at.turns, self.steady_from).tolist() if self.steady_from > 1 else None
        function, answers = self._function, list[Any]()
        lotteries: dict[int, Lottery] = {}
        # Equal exchanges are kept as one object, and an object that was met needs no reading.
        kept: dict[object, Exchange | None] = {(None, None): None}
        met = {id(None)}
        for herd in herds:
            try:
                answer: Any = function(herd, turns[len(answers)]) if turns else function(herd)
            except Exception as cause:
                raise at.failure(len(answers), cause, raised=True) from cause
            if id(answer) not in met:
                try:
                    answer = read_answer(self.rules, herd, answer)
                except BadInput as cause:
                    raise at.failure(len(answers), cause) from None
                if isinstance(answer, dict):
                    lotteries[len(answers)], answer = answer, None
                steps = getattr(answer, "steps", None)  # Equal nets may be made in other ways.
                met.add(id(answer := kept.setdefault((answer, steps), answer)))
            answers.append(answer)
        return _with_lotteries(Choices.certain(answers), lotteries)

    def exchange_for(self, herd: Herd, box: Herd, turn: int, draw: float) -> Drawn:
        function, last = self._function, self.steady_from
        answer = function(herd, min(turn, last)) if last > 1 else function(herd)
        if answer is None or isinstance(answer, Exchange):
            return answer, 0
        if not isinstance(read := read_answer(self.rules, herd, answer), dict):
            return read, 0
        for exchange, chance in read.items():
            if (draw := draw - float(chance)) < 0:
                return exchange, 0
        return exchange, 0


def _with_lotteries(certain: Choices, lotteries: dict[int, Lottery]) -> Choices:
    """The choices, with the rows of a lottery in place of each row that has one."""
    if not lotteries:
        return certain
    counts = np.ones(len(certain.owner), np.int64)
    counts[list(lotteries)] = list(map(len, lotteries.values()))
    choices = Choices._make(column.repeat(counts) for column in certain)
    drawn = counts[choices.owner] > 1
    choices.exchange[drawn] = as_objects([x for each in lotteries.values() for x in each])
    choices.chance[drawn] = as_objects([x for each in lotteries.values() for x in each.values()])
    return choices


class WithJoker(Policy):
    """Another policy's exchanges, with a `Joker` function that may take the turn too."""

    own_joker = True

    def __init__(
        self, policy: Policy, joker: Callable[..., object], takes_turn: bool = False
    ) -> None:
        self._policy, self._joker, self._takes_turn = policy, joker, takes_turn
        self.rules, self.steady_from, self.parts = policy.rules, policy.steady_from, policy.parts

    def exchanges(self, at: Positions) -> Choices:
        return self._policy.exchanges(at)

    def exchange_for(self, herd: Herd, box: Herd, turn: int, draw: float) -> Drawn:
        return self._policy.exchange_for(herd, box, turn, draw)

    def joker_for(self, herd: Herd, dice: Dice, box: Herd, turn: int, part: int) -> object:
        joker = functools.partial(self._joker, turn=turn) if self._takes_turn else self._joker
        return ask_joker(joker, herd, dice)


class MixedPolicy(Policy):
    """Draws one of several policies in each turn. Its parts are theirs, numbered on."""

    def __init__(self, policies: Sequence[Policy], chances: Sequence[Chance]) -> None:
        self._policies, self._chances = policies, chances
        *self._first_parts, self.parts = [0, *itertools.accumulate(x.parts for x in policies)]
        # Policy i has the draws from `_edges[i]` up to the next edge.
        self._edges = [0.0, *map(float, itertools.accumulate(chances[:-1])), 1.0]
        self.rules, self.steady_from = policies[0].rules, max(x.steady_from for x in policies)
        self.own_joker = any(each.own_joker for each in policies)

    def exchanges(self, at: Positions) -> Choices:
        several = []
        for policy, chance, first in zip(
            self._policies, self._chances, self._first_parts, strict=True
        ):
            own = policy.exchanges(at)
            chances = np.full(len(own.owner), chance, object)
            if len(own.owner) > len(at.herds):
                chances *= own.chance
            several.append(Choices(own.owner, own.objects(self.rules), chances, own.part + first))
        return Choices.joined(several)

    def jokers(self, at: Positions, outcomes: Integers) -> Integers:
        cases = np.empty(len(outcomes), np.int64)
        for policy, first in zip(self._policies, self._first_parts, strict=True):
            if (own := (first <= at.parts) & (at.parts < first + policy.parts)).any():
                theirs = at._replace(parts=at.parts - first).of(own)
                cases[own] = policy.jokers(theirs, outcomes[own])
        return cases

    def exchange_for(self, herd: Herd, box: Herd, turn: int, draw: float) -> Drawn:
        number = bisect.bisect_right(self._edges, draw) - 1
        low, high = self._edges[number : number + 2]
        # Where the draw lies within that policy's share is itself a fair draw.
        rest = (draw - low) / (high - low)
        exchange, part = self._policies[number].exchange_for(herd, box, turn, rest)
        return exchange, self._first_parts[number] + part

    def joker_for(self, herd: Herd, dice: Dice, box: Herd, turn: int, part: int) -> object:
        number = bisect.bisect_right(self._first_parts, part) - 1
        own_part = part - self._first_parts[number]
        return self._policies[number].joker_for(herd, dice, box, turn, own_part)
