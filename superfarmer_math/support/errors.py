"""The library's errors, and the checks of plain arguments that raise them.

Each message names the cause and, where there is one, the remedy.
"""

import numbers

from superfarmer_math.support.display import printable, short_repr


class SuperfarmerError(Exception):
    """The base of every error that the library raises on purpose."""

    def __str__(self) -> str:
        return printable(super().__str__(), lines=True)  # Messages quote what users wrote.


class BadInput(SuperfarmerError, ValueError):
    """An argument, a text or a file that cannot mean anything in this game."""


class IllegalExchange(BadInput):
    """An exchange that breaks a rule."""


class TooLarge(BadInput):
    """A question past one of the stated limits."""


class StrategyError(BadInput):
    """A strategy or a player raised, or gave an answer that cannot be played."""


class NoAnswer(SuperfarmerError):
    """A question without an answer, such as the best exchange where no strategy is sure to win."""


class NotConverged(SuperfarmerError):
    """The arithmetic could not prove its result, so there is none."""


def check_limit(size: float, limit: float, what: str, remedy: str = "") -> None:
    """Raise `TooLarge` if `size` is past its limit. `what` is a clause with `{}` for the size.

    Such as "The chain has {} herds". Call it before the memory or the time is spent.
    """
    if size > limit:
        shown = f"{size:,.0f}" if size < 1e30 else short_repr(size)
        said = what.replace("{}", shown, 1)
        raise TooLarge(f"{said}, past the limit of {limit:,.0f}. {remedy}".rstrip())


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


def check_function(function: object, need: str) -> None:
    """Refuse what cannot be called. `need` begins the message."""
    if not callable(function):
        raise BadInput(f"{need}, not {short_repr(function)}.")
