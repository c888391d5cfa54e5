"""The library's errors. Each message names the cause and, where there is one, the remedy."""


class SuperfarmerError(Exception):
    """The base of every error that the library raises on purpose."""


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
