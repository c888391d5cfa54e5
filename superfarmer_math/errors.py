"""The errors, under the path that tracebacks once showed and that programs may have copied."""

from superfarmer_math.support.errors import (
    BadInput,
    IllegalExchange,
    NoAnswer,
    NotConverged,
    StrategyError,
    SuperfarmerError,
    TooLarge,
)

__all__ = [
    "BadInput",
    "IllegalExchange",
    "NoAnswer",
    "NotConverged",
    "StrategyError",
    "SuperfarmerError",
    "TooLarge",
]
