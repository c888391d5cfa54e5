"""Turns an event or an amount into a table: its value for each choice and outcome of a chain.

A ready one fills the table from the chain's arrays. A plain function is asked about each turn.
"""

from __future__ import annotations

import functools
import math
import numbers
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from decimal import Decimal
from fractions import Fraction
from typing import Any

import numpy as np

from superfarmer_math.chain.combining import (
    Event,
    Function,
    Timed,
    as_truth,
    checked,
    in_words,
    value_of,
)
from superfarmer_math.chain.state_space import StateSpace
from superfarmer_math.chain.transition import Transition, distinct_ways, transitions
from superfarmer_math.game.herd import Herd
from superfarmer_math.model.answers import as_objects
from superfarmer_math.model.herds import Herds
from superfarmer_math.support import progress
from superfarmer_math.support.arrays import Array, Integers, Mask
from superfarmer_math.support.display import short_repr
from superfarmer_math.support.errors import BadInput, NoAnswer, check_limit

MAX_ASKED = 30_000_000
MAX_AMOUNT = 1e100
MAX_COUNT = 100_000

Amount = Function | float | Fraction
_Reader = Callable[[Any], Any]

_CHOICES_AT_ONCE, _ASKED_AGAIN = 2_048, 100


def truths(space: StateSpace, event: object) -> Mask:
    """(choices, outcomes): where an event happens."""
    return _tabled(space, checked(event), as_truth).astype(bool, copy=False)


def amounts(space: StateSpace, amount: object) -> Array:
    """(choices, outcomes): truths, integers, or objects among which a float is a rounded one."""
    return _tabled(space, amount, _number)


def counts(space: StateSpace, amount: object) -> Array:
    """(choices, outcomes): truths, or whole numbers from 0 to `MAX_COUNT`."""
    table = _tabled(space, amount, _count)
    check_limit(table.max(initial=0), MAX_COUNT, "A turn can add {} to total()", "Use mean().")
    return table


def require_fractions(table: Array) -> None:
    """Raises `NoAnswer` if some amount is a rounded float."""
    for value in table.flat if table.dtype == object else ():
        if isinstance(value, float):
            raise NoAnswer(
                f"The amount {value!r} is a rounded float, so there is no exact fraction. "
                "Return a fractions.Fraction, or use bounds()."
            )


@dataclass(frozen=True)
class _AllTurns:
    """The `Turns` of a chain. Its truths broadcast to (choices, outcomes)."""

    space: StateSpace

    def truth(self, function: Function) -> Mask:
        return truths(self.space, function)

    def moments(self, event: Timed) -> Iterable[tuple[Herds, Array]]:
        return event._tables(self.space)

    def holds(self, held: Herds, herd: Herd) -> Mask:
        enough = np.ones(len(held), bool)
        for piece in np.flatnonzero(herd.counts).tolist():
            enough &= held[:, piece] >= herd.counts[piece]
        return enough[:, None]

    def ever(self, meets: Callable[[Herds], Mask]) -> Mask:
        return self.space.passing_through(lambda herds: meets(herds)[:, 0])


def _tabled(space: StateSpace, amount: object, read: _Reader) -> Array:
    shape = len(space.afterstate_of), space.after.shape[1]
    if isinstance(amount, Event):
        return np.broadcast_to(value_of(amount, _AllTurns(space)), shape)
    if isinstance(amount, numbers.Real | Decimal | np.bool_):
        try:
            return np.broadcast_to(_narrowed([read(amount)]), shape)
        except BadInput as error:
            raise type(error)(f"The amount is {short_repr(amount)}. {error}") from None
    return _asked(space, checked(amount), read)


def _asked(space: StateSpace, function: Function, read: _Reader) -> Array:
    """The table of a plain function."""
    ways = distinct_ways(space)
    check_limit(
        int(np.count_nonzero(ways)),
        MAX_ASKED,
        "A plain function would be asked about {} transitions",
        "Use the ready ones of events, or a smaller stock.",
    )
    parts = [np.zeros((0, ways.shape[1]), bool)]
    with progress.working("Asking about each turn"):
        for first in range(0, len(ways), _CHOICES_AT_ONCE):
            progress.report(f"{first / len(ways):.0%}")
            some = ways[first : first + _CHOICES_AT_ONCE]
            choices, outcomes = np.nonzero(some)
            choices += first
            values = _narrowed(_values(function, read, transitions(space, choices, outcomes)))
            sample = _sample(values)
            turns = list(transitions(space, choices[sample], outcomes[sample]))
            _ask_again(function, read, turns, values[sample].tolist())
            # A choice that wins unrolled has its one value under every outcome.
            parts.append(values[some.cumsum().reshape(some.shape) - 1])
    return np.concatenate(parts)


def _sample(values: Array) -> Integers:
    """The places to ask about again: the earliest, and as many with and without a value.

    So a coin shows also where it is tossed only in rare turns. Few turns are each asked often.
    """
    random, is_counted = np.random.default_rng(0), values.astype(bool)
    kinds = [np.flatnonzero(each) for each in (is_counted, ~is_counted) if each.any()]
    earliest = np.arange(min(len(values), _ASKED_AGAIN))[::-1]
    return np.concatenate([earliest, *(random.choice(each, _ASKED_AGAIN) for each in kinds)])


def _values(function: Function, read: _Reader, turns: Iterable[Transition]) -> list[Any]:
    values = []
    for turn in turns:
        try:
            value = function(turn)
        except Exception as error:
            raise BadInput(
                f"{_in(turn, function)} raised {type(error).__name__}: {error}"
            ) from error
        try:
            values.append(value if value is False or value is True else read(value))
        except BadInput as error:
            raise type(error)(
                f"{_in(turn, function)} returned {short_repr(value)}. {error}"
            ) from None
    return values


def _ask_again(function: Function, read: _Reader, turns: list[Transition], old: list[Any]) -> None:
    """A proof is about a function, so a sample of its answers must come out the same."""
    for turn, first, again in zip(turns, old, _values(function, read, turns), strict=True):
        if first != again:
            raise BadInput(
                f"{_in(turn, function)} gave {first}, and {again} when asked again. It must "
                "depend on the turn alone: it cannot draw at random, nor remember earlier turns."
            )


def _in(turn: Transition, function: Function) -> str:
    return f'For the turn "{turn}" {in_words(function).replace("a function", "the function")}'


def _narrowed(values: list[Any]) -> Array:
    if (kinds := set(map(type, values))) == {bool}:
        return np.array(values, bool)
    if kinds <= {bool, int} and max(map(abs, values)) < 2**31:
        return np.array(values, np.int32)
    return as_objects(values)


def _number(value: Any) -> int | Fraction | float:
    if type(value) is int and abs(value) <= MAX_AMOUNT:
        return value
    if isinstance(value, np.ndarray) and not value.ndim:  # As `np.where` gives one number.
        value = value.item()
    if isinstance(value, Decimal) and value.is_nan():  # Some cannot even be compared.
        value = math.nan
    if not isinstance(value, numbers.Real | Decimal | np.bool_):
        raise BadInput("An amount must be a number. To count an event, return bool(...) of it.")
    number: Any = value
    return _exactly(number)


@functools.lru_cache(maxsize=4096, typed=True)
def _exactly(value: Any) -> int | Fraction | float:
    """Short decimals are taken as written, so 0.3 is 3/10. Only a rounded float stays a float."""
    if isinstance(value, np.generic):
        value = float(value) if isinstance(value, np.floating) else value.item()
    if value != value or not -MAX_AMOUNT <= value <= MAX_AMOUNT:
        raise BadInput(f"An amount must be a finite number, of size at most {MAX_AMOUNT:g}.")
    if isinstance(value, numbers.Rational):
        exact = Fraction(int(value.numerator), int(value.denominator))
    elif not isinstance(value, Decimal):
        value = float(value)
        if (exact := Fraction(value)).denominator > 2**20:
            if round(value, 6) != value:
                return float(value)
            exact = Fraction(repr(value))
    else:
        exact = Fraction(value)
    return exact.numerator if exact.denominator == 1 else exact


def _count(value: Any) -> int:
    number = _number(value)
    if not isinstance(number, int) or number < 0:
        raise BadInput("total() needs whole numbers from 0 up. For any other amount, use mean().")
    check_limit(number, MAX_COUNT, "That adds {} to total()", "Use mean().")
    return number
