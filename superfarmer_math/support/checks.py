"""Checks of plain arguments, and how a wrong one is shown in an error."""

import numbers
import reprlib

from superfarmer_math.support.errors import BadInput, TooLarge


def short_repr(value: object) -> str:
    """Any value, short enough for one line of an error."""
    if isinstance(value, int) and value.bit_length() > 128:
        return f"a number of about {round(value.bit_length() * 0.30103):,} digits"
    shortener = reprlib.Repr()
    shortener.maxstring = shortener.maxother = 60
    return shortener.repr(value)


def whole_number(value: object, what: str, least: int = 0, most: int | None = None) -> int:
    """`value` as a plain int, refusing booleans, fractions and numbers out of range."""
    if isinstance(value, bool) or not isinstance(value, numbers.Integral):
        raise BadInput(f"{what} must be a whole number, not {short_repr(value)}.")
    number = int(value)
    if number < least:
        rule = "cannot be negative" if least == 0 else f"must be at least {least}"
        raise BadInput(f"{what} {rule}, but is {short_repr(number)}.")
    if most is not None and number > most:
        raise TooLarge(f"{what} is {short_repr(number)}, past the limit of {most:,}.")
    return number


def switch(value: object, name: str) -> bool:
    """`value` as a plain bool, refusing anything but true and false."""
    if value not in (True, False):
        raise BadInput(f"{name} must be True or False, not {short_repr(value)}.")
    return bool(value)
