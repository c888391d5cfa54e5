"""What the measurements share: their games, and the clock."""

import time
from collections.abc import Callable
from fractions import Fraction
from typing import Any, TypeVar

import superfarmer_math as sf

Figures = dict[str, Any]
Result = TypeVar("Result")

WARM_UP_STOCK = "11/4/3/2/1/1/1"


def game(stock: str, preset: str = "classic") -> sf.Rules:
    """An edition with a stock written as "60/24/20/12/6/4/2"."""
    return sf.Rules.preset(preset).replace(stock=sf.Herd(*map(int, stock.split("/"))))


def timed(work: Callable[[], Result]) -> tuple[Result, Figures]:
    wall, cpu = time.perf_counter(), time.process_time()
    result = work()
    return result, {"seconds": time.perf_counter() - wall, "cpu": time.process_time() - cpu}


def text_of(fraction: Fraction) -> str:
    return f"{fraction.numerator}/{fraction.denominator}"
