"""A fraction that can be shown, printed and pickled however many digits it has."""

from __future__ import annotations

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
_FORMAT = re.compile(
    r"(?:(?P<fill>.)?(?P<align>[<>=^]))?(?P<sign>[-+ ]?)(?P<z>z?)(?P<point>#?)"
    r"(?P<zeros>0(?=[0-9]))?(?P<width>[0-9]*)(?P<group>[,_]?)"
    r"(?:\.(?P<places>[0-9]+))?(?P<style>[eEfFgG%]?)",
    re.DOTALL,
)


class ExactNumber(Fraction):
    """A `Fraction` that is not subject to Python's limit of 4,300 digits on showing integers.

    `repr` is short, `str` has every digit, and arithmetic with fractions keeps the class.
    The styles e, f, g and % round from the exact value. Any other format lays the fraction out as
    Python 3.13 does. `numerator` and `denominator` are plain integers, and subject to the limit.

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
        """The decimal expansion, cut off after so many places and not rounded.

        Parameters
        ----------
        places : int
            The digits after the point, at most 100,000.

        Returns
        -------
        str
        """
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
        """Decimals as a float has them, and the fraction as Python 3.13 has it, at any size."""
        if specification.endswith("s") and not re.search(
            r"(?:^0|[<>^]0|\.)[0-9]+s$", specification
        ):
            return format(str(self), specification)
        parts = _FORMAT.fullmatch(specification)
        in_decimals = parts and (parts["style"] or parts["places"])
        if not parts or (not in_decimals and (parts["zeros"] or parts["z"])):
            raise BadInput(
                f"{short_repr(specification)} is not a format for an exact number. Use one such as "
                "'>10' for the fraction, or '010.3f' for its decimals."
            )
        if in_decimals:
            places = whole_number(int(parts["places"] or 6), "The precision", most=_MOST_PLACES)
            whole, rest = _rounded(abs(self), parts["style"], places, bool(parts["point"]))
        else:
            whole, rest = _digits(abs(self.numerator)), ""
            if self.denominator > 1 or parts["point"]:
                rest = "/" + _grouped(_digits(self.denominator), parts["group"])
        unsigned = parts["z"] and not re.search("[1-9]", whole + rest)
        sign = "-" if self < 0 and not unsigned else parts["sign"].strip("-")
        fill = parts["fill"] or parts["zeros"] or " "
        align, width = parts["align"] or ("=" if parts["zeros"] else ">"), int(parts["width"] or 0)
        if align != "=":
            return format(sign + _grouped(whole, parts["group"]) + rest, f"{fill}{align}{width}")
        if fill == "0" and in_decimals:  # Leading zeros are grouped too.
            room = width - len(sign + rest)
            whole = whole.zfill(room - (room - 1) // 4 if parts["group"] else room)
        return sign + (_grouped(whole, parts["group"]) + rest).rjust(width - len(sign), fill)

    def __reduce__(self) -> tuple[Any, ...]:
        return _from_hexadecimal, (hex(self.numerator), hex(self.denominator))


def _from_hexadecimal(numerator: str, denominator: str) -> ExactNumber:
    return ExactNumber(int(numerator, 16), int(denominator, 16))


def _digits(number: int) -> str:
    return str(Decimal(number))


def _grouped(digits: str, separator: str) -> str:
    return separator.join(re.findall(".{1,3}", digits[::-1]))[::-1]


def _rounded(size: Fraction, style: str, places: int, point: bool) -> tuple[str, str]:
    """A number that is not negative, in a float's style: the digits before the point, the rest."""
    suffix, general = "%" * (style == "%"), style in ("g", "G", "")
    if style not in ("f", "F", "%"):
        figures = max(places, 1) if general else places + 1
        exponent = _context(figures).divide(size.numerator, size.denominator).adjusted()
        places = figures - 1
        if general and -4 <= exponent < figures - (not style):
            places -= exponent
        else:
            size /= Fraction(10) ** exponent
            suffix = f"{'E' if style.isupper() else 'e'}{exponent:+03}"
    digits = _digits(round(size * 10 ** (places + 2 * (style == "%")))).zfill(places + 1)
    whole, decimals = digits[: len(digits) - places], digits[len(digits) - places :]
    if general and not point:
        decimals = decimals.rstrip("0")
    if not (style or suffix):
        decimals = decimals or "0"
    return whole, "." * bool(decimals or point) + decimals + suffix


def _context(digits: int) -> decimal.Context:
    return decimal.Context(digits, decimal.ROUND_HALF_EVEN, decimal.MIN_EMIN, decimal.MAX_EMAX)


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
