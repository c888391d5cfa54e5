"""Numbers between proved limits, which print only digits that are certain."""

from __future__ import annotations

import math
import re
from dataclasses import dataclass
from fractions import Fraction

import superfarmer_math as sf
from analysis.findings.writing import claim


@dataclass(frozen=True)
class Bounded:
    """The limits are fractions, so arithmetic on them rounds nothing."""

    low: Fraction
    high: Fraction

    @classmethod
    def between(cls, low: float | Fraction, high: float | Fraction) -> Bounded:
        return cls(Fraction(low), Fraction(high))

    @classmethod
    def of(cls, answer: sf.Answer) -> Bounded:
        return cls.between(*answer.bounds())

    def __add__(self, other: Number) -> Bounded:
        other = bounded(other)
        return Bounded(self.low + other.low, self.high + other.high)

    def __sub__(self, other: Number) -> Bounded:
        return self + bounded(other) * -1

    def __mul__(self, other: Number) -> Bounded:
        other = bounded(other)
        ends = [one * two for one in (self.low, self.high) for two in (other.low, other.high)]
        return Bounded(min(ends), max(ends))

    def __truediv__(self, other: Number) -> Bounded:
        other = bounded(other)
        if 0 in other:
            raise ZeroDivisionError("The divisor may be 0.")
        return self * Bounded(1 / other.high, 1 / other.low)

    def __lt__(self, other: Number) -> bool:
        """Whether it is proved to be less."""
        return self.high < bounded(other).low

    def __gt__(self, other: Number) -> bool:
        """Whether it is proved to be more."""
        return self.low > bounded(other).high

    def __contains__(self, value: float | Fraction) -> bool:
        return self.low <= value <= self.high

    def __format__(self, style: str) -> str:
        """As a float with a style such as ".2f", "+.2f" or ".1%"."""
        parts = re.fullmatch(r"\+?\.(\d+)([f%])", style)
        if parts is None:
            raise ValueError(f"Give the decimals, as in '.2f' or '.1%', not {style!r}.")
        decimals = int(parts[1]) + 2 * (parts[2] == "%")
        low, high = round(self.low, decimals), round(self.high, decimals)
        claim(low == high, f"{float(self.low)} to {float(self.high)} has {decimals} sure decimals")
        return format(float(low), style if low else style.lstrip("+"))

    def percent(self, decimals: int = 1) -> str:
        """One figure if its digits are certain, or else the limits, rounded outwards."""
        style, scale = f".{decimals}%", 10 ** (decimals + 2)
        if round(self.low * scale) == round(self.high * scale):
            return format(self, style)
        low, high = math.floor(self.low * scale), math.ceil(self.high * scale)
        return f"{low / scale:{style}} to {high / scale:{style}}"


Number = Bounded | Fraction | int


def bounded(number: Number) -> Bounded:
    return number if isinstance(number, Bounded) else Bounded.between(number, number)
