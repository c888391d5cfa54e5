"""Arrays of numbers in two kinds, so that a formula is written once and computed in either.

`Bounded` numbers are floats that each carry a radius, within which the true number is proved to
lie: every operation adds its own rounding (ball arithmetic). `Exact` numbers are fractions.
A formula takes a `Precision`, which makes its first numbers, and never asks which kind they are.
"""

from __future__ import annotations

import enum
import functools
import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from fractions import Fraction
from typing import Any, Protocol, Self

import numpy as np

from superfarmer_math.support.arrays import Array, Floats, Mask
from superfarmer_math.support.errors import NotConverged

Linear = Callable[[Array], Array]
"""Sums of an array's entries, with whole weights that are not negative."""

_LEAST_FLOAT = float(np.finfo(float).tiny)


class Numbers(Protocol):
    """What both kinds can do. The two sides of an operation are of one kind."""

    def __getitem__(self, index: Any) -> Self: ...
    def __add__(self, other: Self) -> Self: ...
    def __sub__(self, other: Self) -> Self: ...
    def __mul__(self, other: Self) -> Self: ...
    def __truediv__(self, divisor: Self | int) -> Self:
        """By one positive number."""

    def only(self, kept: Mask) -> Self:
        """These where `kept`, and exactly 0 elsewhere."""

    def summed(self, sums: Linear, terms: int | Array) -> Self:
        """The `sums`, each of which has at most so many terms."""

    def joined(self, others: Sequence[Self]) -> Self:
        """These and then the others, in one array."""

    def nonzero(self) -> Mask:
        """False only where a number is certainly 0."""

    def floats(self) -> tuple[Floats, Floats, Floats]:
        """The nearest floats, and floats that are proved to lie below and above."""


class Precision(enum.Enum):
    """The ways to compute, the cheapest first. Not every machine's long double is longer."""

    FLOAT64 = np.float64
    LONG_DOUBLE = np.longdouble
    EXACT = object

    def of(self, array: Any) -> Numbers:
        """From truths, integers, or objects that are integers, fractions or floats."""
        array = np.asarray(array)
        return Exact.of(array) if self is Precision.EXACT else Bounded.of(array, self.value)


@dataclass(frozen=True, eq=False)
class Bounded:
    """Each true number is within `radius` of `value`."""

    value: Array
    radius: Array

    @classmethod
    def of(cls, array: Array, kind: Any) -> Bounded:
        if array.dtype.itemsize <= 4 or array.dtype.kind == "f":
            return cls(array.astype(kind), np.broadcast_to(kind(0), array.shape))
        value = array.astype(float).astype(kind, copy=False)
        if kind is not np.float64:
            rest = np.frompyfunc(functools.cache(_rest), 1, 1)
            value = value + rest(array.astype(object)).astype(float)
        # Here even a long double underflows as a float does.
        return cls._rounded(value, _LEAST_FLOAT * (nonzero := array.astype(bool)), nonzero)

    @classmethod
    def _rounded(cls, value: Array, radius: Any, nonzero: Any) -> Bounded:
        """Adds one rounding, a possible underflow, and the rounding of the radius itself."""
        limits = np.finfo(value.dtype)
        radius = radius + limits.eps * np.abs(value) + limits.tiny * nonzero
        return cls(value, radius * (1 + 8 * limits.eps))

    def __getitem__(self, index: Any) -> Bounded:
        return Bounded(self.value[index], self.radius[index])

    def __add__(self, other: Bounded) -> Bounded:
        return self._rounded(self.value + other.value, self.radius + other.radius, False)

    def __sub__(self, other: Bounded) -> Bounded:
        return self._rounded(self.value - other.value, self.radius + other.radius, False)

    def __mul__(self, other: Bounded) -> Bounded:
        radius = self.largest() * other.radius + self.radius * np.abs(other.value)
        return self._rounded(self.value * other.value, radius, self.nonzero() & other.nonzero())

    def __truediv__(self, divisor: Bounded | int) -> Bounded:
        if isinstance(divisor, int):
            divisor = Bounded.of(np.array([divisor]), self.value.dtype.type)
        if not (divisor.value > 2 * divisor.radius).all():
            raise NotConverged("A divisor is too small for floats.")
        value = self.value / divisor.value
        radius = (self.radius + np.abs(value) * divisor.radius) / (divisor.value - divisor.radius)
        return self._rounded(value, radius, self.nonzero())

    def only(self, kept: Mask) -> Bounded:
        return Bounded(np.where(kept, self.value, 0), np.where(kept, self.radius, 0))

    def summed(self, sums: Linear, terms: int | Array) -> Bounded:
        value = sums(self.value)
        size = value if self.value.min(initial=0) >= 0 else sums(np.abs(self.value))
        # In any order, a sum of n products rounds by under n half epsilons of its size.
        rounding = np.finfo(value.dtype).eps * (0.51 * terms)
        radius = sums(self.radius) * (1 + 2 * rounding) if self.radius.any() else 0
        return self._rounded(value, radius + rounding * size, size > 0)

    def joined(self, others: Sequence[Bounded]) -> Bounded:
        values, radii = zip(*((each.value, each.radius) for each in (self, *others)), strict=True)
        return Bounded(np.concatenate(values), np.concatenate(radii))

    def nonzero(self) -> Mask:
        return np.asarray((self.value != 0) | (self.radius != 0))

    def largest(self) -> Array:
        """How far from 0 each can be, but for one rounding."""
        return np.asarray(np.abs(self.value) + self.radius)

    def floats(self) -> tuple[Floats, Floats, Floats]:
        nonzero = self.nonzero()
        ends = (self.value - self.radius).astype(float), (self.value + self.radius).astype(float)
        return self.value.astype(float), *_widened(*ends, nonzero, nonzero)


@dataclass(frozen=True, eq=False)
class Exact:
    """Python's integers over one denominator. Nothing is cancelled until a number is read."""

    numerators: Array
    denominator: int

    @classmethod
    def of(cls, array: Array) -> Exact:
        if array.dtype.kind in "biu":
            return cls(array.astype(np.int64).astype(object), 1)
        ratios = [each.as_integer_ratio() for each in array.ravel().tolist()]
        common = math.lcm(*{below for _, below in ratios})
        numerators = [above * (common // below) for above, below in ratios]
        return cls(np.array(numerators, object).reshape(array.shape), common)

    def __getitem__(self, index: Any) -> Exact:
        return Exact(self.numerators[index], self.denominator)

    def __add__(self, other: Exact) -> Exact:
        common = math.lcm(self.denominator, other.denominator)
        return Exact(self._over(common) + other._over(common), common)

    def __sub__(self, other: Exact) -> Exact:
        return self + Exact(-other.numerators, other.denominator)

    def __mul__(self, other: Exact) -> Exact:
        return Exact(self.numerators * other.numerators, self.denominator * other.denominator)

    def __truediv__(self, divisor: Exact | int) -> Exact:
        if isinstance(divisor, int):
            return Exact(self.numerators, self.denominator * divisor)
        above, below = divisor.denominator, divisor.numerators.item()
        return Exact(self.numerators * above, self.denominator * below)

    def only(self, kept: Mask) -> Exact:
        return Exact(np.where(kept, self.numerators, 0), self.denominator)

    def summed(self, sums: Linear, terms: int | Array) -> Exact:
        return Exact(sums(self.numerators), self.denominator)

    def joined(self, others: Sequence[Exact]) -> Exact:
        common = math.lcm(*{each.denominator for each in (self, *others)})
        return Exact(np.concatenate([each._over(common) for each in (self, *others)]), common)

    def nonzero(self) -> Mask:
        return self.numerators.astype(bool)

    def floats(self) -> tuple[Floats, Floats, Floats]:
        values = (self.numerators / self.denominator).astype(float)
        ratios = zip(map(float.as_integer_ratio, values.tolist()), self.numerators, strict=True)
        misses = np.array([a * self.denominator - b * n for (a, b), n in ratios], object)
        return values, *_widened(values, values, misses > 0, misses < 0)

    def _over(self, denominator: int) -> Array:
        factor = denominator // self.denominator
        return self.numerators if factor == 1 else self.numerators * factor


def as_bounded(numbers: Numbers) -> Bounded:
    """Numbers that were computed in floats, under their own type."""
    assert isinstance(numbers, Bounded)
    return numbers


def as_exact(numbers: Numbers) -> Exact:
    """Numbers that were computed in fractions, under their own type."""
    assert isinstance(numbers, Exact)
    return numbers


def _rest(number: Fraction | float) -> float:
    """What is lost in making it a float."""
    return float(Fraction(number) - Fraction(float(number)))


def _widened(low: Floats, high: Floats, down: Mask, up: Mask) -> tuple[Floats, Floats]:
    lower, higher = np.nextafter(low, -math.inf), np.nextafter(high, math.inf)
    return np.where(down, lower, low), np.where(up, higher, high)
