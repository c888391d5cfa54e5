"""A distribution's arguments as scipy has them: a number or an array, under either name."""

import numbers
import sys
from collections.abc import Callable
from fractions import Fraction
from typing import Any, Protocol, cast, overload

import numpy as np
from numpy.typing import ArrayLike

from superfarmer_math.support.arrays import Floats
from superfarmer_math.support.display import short_repr
from superfarmer_math.support.errors import BadInput


class _OfTurns(Protocol):
    @overload
    def __call__(self, turns: float = ..., *, k: float = ...) -> float: ...
    @overload
    def __call__(self, turns: ArrayLike = ..., *, k: ArrayLike = ...) -> Floats: ...


class _OfChance(Protocol):
    @overload
    def __call__(self, chance: float | Fraction = ..., *, q: float | Fraction = ...) -> float: ...
    @overload
    def __call__(self, chance: ArrayLike = ..., *, q: ArrayLike = ...) -> Floats: ...


def of_turns(method: Callable[[Any, Floats], Floats]) -> _OfTurns:
    """Lets a method on an array of floats take a number too, named `turns` or, as in scipy, `k`."""

    def public(self: Any, turns: Any = None, *, k: Any = None) -> float | Floats:
        return _answer(method(self, as_floats(_either(turns=turns, k=k), "Turns")))

    return cast(_OfTurns, _named_as(method, public))


def of_chance(method: Callable[[Any, Any], Floats]) -> _OfChance:
    """Lets a method's argument be named `chance` or, as in scipy, `q`."""

    def public(self: Any, chance: Any = None, *, q: Any = None) -> float | Floats:
        return _answer(method(self, _either(chance=chance, q=q)))

    return cast(_OfChance, _named_as(method, public))


def _named_as(method: Any, public: Any) -> Any:
    for name in "__module__", "__name__", "__qualname__", "__doc__":  # `wraps` hides the signature.
        setattr(public, name, getattr(method, name))
    return public


def _either(**names: Any) -> Any:
    given = [value for value in names.values() if value is not None]
    if len(given) != 1:
        raise BadInput(f"Give one number or array of numbers, as {' or as '.join(names)}.")
    return given[0]


def as_floats(values: object, what: str) -> Floats:
    try:
        array = np.asarray(values)
    except ValueError:
        array = np.asarray(None)
    if array.dtype == object and all(isinstance(each, numbers.Real) for each in array.flat):
        largest = sys.float_info.max  # Python's integers can be larger.
        return np.asarray(np.clip(array, -largest, largest), float)
    if array.dtype.kind not in "biuf":
        raise BadInput(f"{what} must be a number or an array of numbers, not {short_repr(values)}.")
    return array.astype(float)


def _answer(values: Floats) -> float | Floats:
    return values if values.ndim else float(values)
