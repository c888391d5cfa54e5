"""`Event`, and what events mean when they are combined with `&`, `|` and `~`.

An exchange or a roll happens at a *moment* of a turn. A *test* is `holds`, or a combination of
nothing else: it is true or false of a herd. Joined by `&` to an event that has a moment, a test is
asked about the herd just before that moment. Until then it is *loose*.

`value_of` says this once, for any `Turns`: one `Transition`, or the arrays of a whole chain.
"""

from __future__ import annotations

import abc
import functools
import numbers
import operator
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any, NoReturn, Protocol

import numpy as np

from superfarmer_math.chain.state_space import StateSpace
from superfarmer_math.chain.transition import Transition
from superfarmer_math.game.herd import NOTHING, Herd
from superfarmer_math.model.herds import Herds
from superfarmer_math.support.arrays import Array
from superfarmer_math.support.display import printable, short_repr
from superfarmer_math.support.errors import BadInput

Function = Callable[[Transition], Any]


class Event(abc.ABC):
    """A ready event or amount, from `events`. Like any other, it is a function of a `Transition`.

    It prints as words, and is quick on a chain of any size. Combine it with `&` (and), `|` (or) and
    `~` (not), also with a plain function. Each speaks of one turn: `a & b` is both in the same one.
    Joined by `&` to an exchange, a roll or a raid, `holds` is asked just before that.
    """

    def __call__(self, turn: Transition) -> Any:
        """Its truth or its amount in one turn."""
        return value_of(self, _OneTurn(turn))

    def __and__(self, other: Function) -> Event:
        return _Joined(self, "and", checked(other))

    def __rand__(self, other: Function) -> Event:
        return _Joined(checked(other), "and", self)

    def __or__(self, other: Function) -> Event:
        return _Joined(self, "or", checked(other))

    def __ror__(self, other: Function) -> Event:
        return _Joined(checked(other), "or", self)

    def __invert__(self) -> Event:
        return _Not(self)

    def __bool__(self) -> NoReturn:
        raise BadInput(
            f'"{self}" is true or false only in a given turn. Combine events with &, | and ~, '
            "not with and, or and not. Inside a function, call it with the turn."
        )

    @abc.abstractmethod
    def __repr__(self) -> str: ...


class Timed(Event):
    """An event that has its moments in a turn: at least one, whether or not it happens."""

    @abc.abstractmethod
    def _moments(self, turn: Transition) -> Iterable[tuple[Herd, int]]:
        """For each, the herd just before it and the truth or amount then."""

    @abc.abstractmethod
    def _tables(self, space: StateSpace) -> Iterable[tuple[Herds, Array]]:
        """The same for a chain: (choices, 8), and what broadcasts to (choices, outcomes)."""


@dataclass(frozen=True, repr=False)
class Holds(Event):
    """At least this herd."""

    herd: Herd

    def __repr__(self) -> str:
        return f"holding {self.herd}"


@dataclass(frozen=True, repr=False)
class _Joined(Event):
    first: Function
    word: str
    second: Function

    def __repr__(self) -> str:
        return f"{_part(self.first, self.word)} {self.word} {_part(self.second, self.word)}"


@dataclass(frozen=True, repr=False)
class _Not(Event):
    event: Function

    def __repr__(self) -> str:
        return f"not {_part(self.event, 'not')}"


class Turns(Protocol):
    """One turn, with plain truths and herds, or all the turns of a chain, with arrays of them."""

    def truth(self, function: Function) -> Any:
        """That of a plain function."""

    def moments(self, event: Timed) -> Iterable[tuple[Any, Any]]:
        """As in `Timed`."""

    def holds(self, held: Any, herd: Herd) -> Any:
        """Whether what is held at a moment is at least a herd."""

    def ever(self, meets: Callable[[Any], Any]) -> Any:
        """Whether what is held meets a test at the start, after the exchange or at the end."""


@dataclass(frozen=True)
class _OneTurn:
    turn: Transition

    def truth(self, function: Function) -> bool:
        return as_truth(function(self.turn))

    def moments(self, event: Timed) -> Iterable[tuple[Herd, int]]:
        return event._moments(self.turn)

    def holds(self, held: Herd, herd: Herd) -> bool:
        return held.holds(herd)

    def ever(self, meets: Callable[[Herd], bool]) -> bool:
        return any(map(meets, (self.turn.herd, self.turn.rolling, self.turn.after)))


def value_of(event: Function, turns: Turns, tests: tuple[Function, ...] = ()) -> Any:
    """The truth or the amount of `event & tests[0] & tests[1] ...`."""
    match event:
        case Timed():
            values = [
                _all(value != 0, _passes(tests, turns.holds, held)) if tests else value
                for held, value in turns.moments(event)
            ]
            return sum(values) if values[1:] else values[0]
        case Holds():
            return _at_one_time((*tests, event), turns)
        case _Joined(first, "and", second):
            return _conjunction(_factors(first) + _factors(second), turns, tests)
        case _Joined(first, _, second):
            truth = value_of(first, turns, tests) != 0
            return truth is True or truth | (value_of(second, turns, tests) != 0)
        case _Not(inner):
            truth = value_of(inner, turns) == 0
        case _:
            truth = turns.truth(event)
    if not tests:
        return truth
    # What does not happen is asked about where it first could have.
    herds = [next(iter(turns.moments(each)))[0] for each in _timed_in(event)]
    asked = [_passes(tests, turns.holds, held) for held in herds]
    return _all(truth, *(asked or [_at_one_time(tests, turns)]))


def _conjunction(factors: list[Function], turns: Turns, tests: tuple[Function, ...]) -> Any:
    """Ties the tests among the factors to each of the others that has a moment."""
    tests += tuple(filter(_is_test, factors))
    others = [each for each in factors if not _is_test(each)]
    for place, each in enumerate(others):
        if isinstance(each, _Joined) and _is_loose(each):  # (a | b) & c is (a & c) | (b & c).
            first, second = (
                _conjunction([*others[:place], *_factors(side), *others[place + 1 :]], turns, tests)
                for side in (each.first, each.second)
            )
            return (first != 0) | (second != 0)
    timed = [bool(_timed_in(each)) for each in others]
    if timed == [True]:  # It keeps its count.
        return value_of(others[0], turns, tests)
    truth = True if any(timed) or not tests else _at_one_time(tests, turns)
    for each, has_moment in zip(others, timed, strict=True):
        # As with `and`, a function is spared a single turn that is already ruled out.
        if truth is not False:
            truth = truth & (value_of(each, turns, tests if has_moment else ()) != 0)
    return truth


def _at_one_time(tests: tuple[Function, ...], turns: Turns) -> Any:
    """Tests with no event to go by. What they ask for is held at once, or what they bar never."""
    if len(tests) == 1 and not isinstance(tests[0], Holds):
        return value_of(tests[0], turns)
    if _passes(tests, Herd.holds, NOTHING):
        return turns.ever(lambda held: _passes(tests, turns.holds, held) == 0) == 0
    return turns.ever(functools.partial(_passes, tests, turns.holds))


def _passes(tests: Sequence[Function], holds: Callable[[Any, Herd], Any], held: Any) -> Any:
    def passes(test: Any) -> Any:
        if isinstance(test, _Joined):
            first, second = passes(test.first), passes(test.second)
            return first & second if test.word == "and" else first | second
        return passes(test.event) == 0 if isinstance(test, _Not) else holds(held, test.herd)

    return _all(*map(passes, tests))


def _all(*truths: Any) -> Any:
    return functools.reduce(operator.and_, truths)


def _factors(event: Function) -> list[Function]:
    """One side of an `&`, taken apart by De Morgan's laws until no `&` or `~` hides a test."""
    match event if _is_loose(event) and not _is_test(event) else None:
        case _Not(_Not(inner)):
            return _factors(inner)
        case _Not(_Joined(first, word, second)):
            return _factors(_Joined(_Not(first), "or" if word == "and" else "and", _Not(second)))
        case _Joined(first, "and", second):
            return _factors(first) + _factors(second)
    return [event]


def _leaves(event: Function) -> list[Function]:
    if isinstance(event, _Joined):
        return _leaves(event.first) + _leaves(event.second)
    return _leaves(event.event) if isinstance(event, _Not) else [event]


def _timed_in(event: Function) -> list[Timed]:
    return [leaf for leaf in _leaves(event) if isinstance(leaf, Timed)]


def _is_test(event: Function) -> bool:
    return all(isinstance(leaf, Holds) for leaf in _leaves(event))


def _is_loose(event: Function) -> bool:
    """Whether it has a test that no `&` inside it has tied to a moment."""
    if isinstance(event, _Joined):
        is_tied = event.word == "and" and _timed_in(event)
        return not is_tied and (_is_loose(event.first) or _is_loose(event.second))
    return _is_loose(event.event) if isinstance(event, _Not) else isinstance(event, Holds)


def in_words(amount: object) -> str:
    """What to call an event or an amount."""
    if isinstance(amount, Event | numbers.Real):
        return str(amount)
    name = getattr(amount, "__name__", None)
    return printable(name) if isinstance(name, str) and name.isidentifier() else "a function"


def checked(event: Any) -> Function:
    """The event, if it is one."""
    if not callable(event) or isinstance(event, type):
        raise BadInput(
            "Expected an event such as events.raid(), or a function of a Transition such as "
            f"lambda turn: turn.won, not {short_repr(event)}."
        )
    if getattr(event, "__module__", None) == "superfarmer_math.events" and (
        name := getattr(event, "__name__", None)
    ):
        raise BadInput(f"events.{name} makes an event when it is called: write events.{name}(...).")
    return event  # type: ignore[no-any-return]


def _part(event: Function, word: str) -> str:
    apart = isinstance(event, _Joined) and event.word != word
    return f"({event})" if apart else in_words(event)


def as_truth(value: Any) -> bool:
    """As in an `if`, but for the things whose truth is nearly always a slip."""
    if value is None or isinstance(value, np.bool_ | int | tuple):
        return bool(value)
    advice = "An event must be true or false, as in turn.after.cow > 0."
    if isinstance(value, str | bytes | Iterator) or callable(value):
        raise BadInput(advice)
    try:
        if value == value:
            return bool(value)
    except (TypeError, ValueError, ArithmeticError):  # As for an array.
        pass
    raise BadInput(advice)
