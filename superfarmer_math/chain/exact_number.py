"""A fraction that can be shown, printed and pickled however many digits it has."""

from __future__ import annotations

import decimal
import re
from collections.abc import Callable
from decimal import Decimal
from fractions import Fraction
from typing import Any

from superfarmer_math.game.words import whole_number

_SHORT_DIGITS = 40
_MOST_PLACES = 100_000


class ExactNumber(Fraction):
    """A `Fraction` that is not subject to Python's limit of 4,300 digits on showing integers.

    `repr` is short, `str` has every digit, and arithmetic with fractions keeps the class.

    >>> ExactNumber(2, 3).decimal(5), f"{ExactNumber(2, 3):.5f}"
    ('0.66666', '0.66667')
    >>> 1 + ExactNumber(1, 3) ** 10_000
    <ExactNumber about 1.0000000000000000000: 4,772 over 4,772 digits>
    """

    __slots__ = ()

    def decimal(self, places: int) -> str:
        """The decimal expansion, cut off after so many places and not rounded."""
        places = whole_number(places, "The number of places", most=_MOST_PLACES)
        digits = _digits(abs(self.numerator) * 10**places // self.denominator).zfill(places + 1)
        point = len(digits) - places
        return f"{'-' if self < 0 else ''}{digits[:point]}.{digits[point:]}".removesuffix(".")

    def __str__(self) -> str:
        above = _digits(self.numerator)
        return above if self.denominator == 1 else f"{above}/{_digits(self.denominator)}"

    def __repr__(self) -> str:
        above, below = len(_digits(abs(self.numerator))), len(_digits(self.denominator))
        if above + below <= _SHORT_DIGITS:
            return f"ExactNumber({self.numerator}, {self.denominator})"
        about = _context(20).divide(self.numerator, self.denominator)
        return f"<ExactNumber about {about:g}: {above:,} over {below:,} digits>"

    def __format__(self, specification: str, /) -> str:
        if specification == ",":
            return "/".join(f"{Decimal(part):,}" for part in str(self).split("/"))
        if re.search(r"\.[0-9]+$", specification):
            specification += "g"  # As for a float. Left to `str`, it would cut the numerator short.
        style = re.search(r"(?:\.([0-9]+))?[eEfFgG%]$", specification)
        if style is None:
            return format(str(self), specification)
        if style[1] is None:
            specification = f"{specification[:-1]}.6{specification[-1]}"
        digits = int(style[1] or 6) + len(_digits(int(self))) + 5
        # This rounding mode makes the second rounding, by format, the correct one.
        context = _context(digits, decimal.ROUND_05UP)
        return format(context.divide(self.numerator, self.denominator), specification)

    def __reduce__(self) -> tuple[Any, ...]:
        return _from_hexadecimal, (hex(self.numerator), hex(self.denominator))


def _from_hexadecimal(numerator: str, denominator: str) -> ExactNumber:
    return ExactNumber(int(numerator, 16), int(denominator, 16))


def _digits(number: int) -> str:
    return str(Decimal(number))


def _context(digits: int, rounding: str = decimal.ROUND_HALF_EVEN) -> decimal.Context:
    return decimal.Context(digits, rounding, decimal.MIN_EMIN, decimal.MAX_EMAX)


def _keeping_class(name: str) -> Callable[..., Any]:
    def kept(result: Any) -> Any:
        if isinstance(result, tuple):
            return tuple(map(kept, result))
        return ExactNumber(result) if isinstance(result, Fraction) else result

    def operation(self: ExactNumber, *others: Any, **keywords: Any) -> Any:
        return kept(getattr(Fraction, name)(self, *others, **keywords))

    return operation


for _name in ("add", "sub", "mul", "truediv", "mod", "divmod"):
    for _method in (f"__{_name}__", f"__r{_name}__"):
        setattr(ExactNumber, _method, _keeping_class(_method))
for _method in ("__pow__", "__neg__", "__pos__", "__abs__", "__round__", "limit_denominator"):
    setattr(ExactNumber, _method, _keeping_class(_method))
