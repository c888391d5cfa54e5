"""A fraction that can be shown, printed and pickled however many digits it has."""

from __future__ import annotations

import contextlib
import decimal
import re
from collections.abc import Callable
from decimal import Decimal
from fractions import Fraction
from typing import Any, Self

from superfarmer_math.support.display import short_repr
from superfarmer_math.support.errors import BadInput, whole_number

_SHORT_DIGITS = 40
_MOST_PLACES = 100_000
_WRITTEN = re.compile(r"\s*([-+]?[0-9]+)(?:/([0-9]+)|\.([0-9]*))?\s*")
_ALIGNMENT = re.compile(r"([^0-9]?[<>^])?([1-9][0-9]*|)s?")
_DECIMALS = re.compile(r"(.*?)(?=.)(?:\.([0-9]+))?([eEfFgG%]?)")


class ExactNumber(Fraction):
    """A `Fraction` that is not subject to Python's limit of 4,300 digits on showing integers.

    `repr` is short, `str` has every digit, and arithmetic with fractions keeps the class.
    A format with a precision, or the style e, f, g or %, shows decimals as `Decimal` does, rounded
    from the exact value. Any other can only align the fraction in a width. `numerator` and
    `denominator` are plain integers, and subject to the limit.

    >>> ExactNumber(2, 3).decimal(5), f"{ExactNumber(2, 3):.5f}"
    ('0.66666', '0.66667')
    >>> 1 + ExactNumber(1, 3) ** 10_000
    <ExactNumber about 1.0000000000000000000: 4,772 over 4,772 digits>
    """

    __slots__ = ()

    def __new__(cls, numerator: Any = 0, denominator: Any = None) -> Self:
        text = isinstance(numerator, str) and denominator is None
        if text and (written := _WRITTEN.fullmatch(numerator)):
            whole, below, places = written.groups("")
            numerator = int(Decimal(whole + places))
            denominator = int(Decimal(below)) if below else 10 ** len(places)
        return super().__new__(cls, numerator, denominator)

    def decimal(self, places: int) -> str:
        """The decimal expansion, cut off and not rounded after so many places, at most 100,000."""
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
        if alignment := _ALIGNMENT.fullmatch(specification):
            return format(str(self), f"{alignment[1] or '>'}{alignment[2]}")
        if decimals := _DECIMALS.fullmatch(specification):
            layout, places, style = decimals.groups()
            places = whole_number(int(places or 6), "The precision", most=_MOST_PLACES)
            whole_digits = (abs(self.numerator) // self.denominator).bit_length() // 3 + 1
            # With spare digits, rounding in this way first cannot change the final rounding.
            context = _context(whole_digits + places + 4, decimal.ROUND_05UP)
            near = context.divide(self.numerator, self.denominator) or 0.0  # Or it is 0e+6.
            with contextlib.suppress(ValueError), decimal.localcontext(_context(1)):
                return format(near, f"{layout}.{places}{style or 'g'}")
        raise BadInput(
            f"{short_repr(specification)} is not a format for an exact number. Use one such as "
            "'>10' for the fraction, or '010.3f' for its decimals."
        )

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

    for part in "__module__", "__name__", "__doc__":  # For `help`.
        setattr(operation, part, getattr(getattr(Fraction, name), part))
    return operation


for _name in ("add", "sub", "mul", "truediv", "mod", "divmod"):
    for _method in (f"__{_name}__", f"__r{_name}__"):
        setattr(ExactNumber, _method, _keeping_class(_method))
for _method in ("__pow__", "__neg__", "__pos__", "__abs__", "__round__", "limit_denominator"):
    setattr(ExactNumber, _method, _keeping_class(_method))
