"""The library's errors. Each message names the cause and, where there is one, the remedy."""

from superfarmer_math.support.terminal import printable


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
    """A question without an answer, such as the best exchange where no play is sure to win."""


class NotConverged(SuperfarmerError):
    """The arithmetic could not prove its result, so there is none."""
