"""What the commands share: the form of an answer, and how a proved figure is told."""

from __future__ import annotations

import math
from typing import Any

import superfarmer_math as sf
from superfarmer_math.support.display import bound_text, printable

Answer = tuple[str, dict[str, Any]]
"""An answer twice: as text, and as facts for JSON."""


def under_rules(title: str, answer: Answer) -> Answer:
    """An answer that names its rules. A text needs no heading for the plain classic game."""
    text, facts = answer
    heading = "" if title == "classic" else f"Rules: {printable(title)}\n"
    return heading + text, {"rules": title} | facts


def at_least(least: int, number: int, option: str) -> int:
    if number < least:
        raise sf.BadInput(f"{option} must be at least {least}, but is {number}.")
    return number


def why_infinite(best: sf.Solution | sf.Plan, herd: sf.Herd) -> str | None:
    try:
        best.best_exchange(herd)
    except sf.NoAnswer as error:
        return str(error)
    return None


def proved(title: str, value: float, bounds: tuple[float, float]) -> list[str]:
    """The lines for a figure and the bounds that this run has proved."""
    if value == math.inf:
        return [f"{title}: infinite"]
    # Rounded outwards, so that the printed pair is still a proof.
    style = f".{max(14 - len(str(int(max(value, 10)))), 0)}f"
    low, high = bound_text(bounds[0], style, lower=True), bound_text(bounds[1], style)
    return [f"{title}: {value:.12g}", f"Proved to lie between {low} and {high}"]
