"""What `evaluate --against` finds: two players' proved chances, in both seatings."""

from __future__ import annotations

import math
from collections.abc import Sequence
from typing import Any, NamedTuple

import superfarmer_math as sf
from superfarmer_math.chain.answer import Bounds
from superfarmer_math.cli.screen import columns
from superfarmer_math.duel.evaluation import DuelTooLarge, evaluate_duel
from superfarmer_math.support.display import bound_text, printable


class Seating(NamedTuple):
    """Who plays first and second, and the proved bounds of each one's chance to win.

    nobody : the bounds of the chance that no one ever wins, or None if memory ran out
    within_tolerance : False if memory ran out, so that the bounds are wider than was asked
    """

    players: Sequence[str]
    bounds: Sequence[Bounds]
    nobody: Bounds | None
    within_tolerance: bool


def seating(
    names: Sequence[str], players: Sequence[Any], rules: sf.Rules, tolerance: float
) -> Seating:
    try:
        duel = evaluate_duel(players[0], players[1], rules, tolerance=tolerance)
    except DuelTooLarge as error:
        return Seating(names, error.bounds, None, False)
    return Seating(names, [chance.bounds() for chance in duel.chances], duel.nobody.bounds(), True)


def seatings_text(seatings: Sequence[Seating], tolerance: float) -> str:
    """The bounds are rounded outwards, one digit past the tolerance, so they are still a proof."""
    style = f".{max(math.ceil(-math.log10(tolerance)) - 1, 1)}%"

    def between(low: float, high: float) -> str:
        return f"{bound_text(low, style, lower=True)} to {bound_text(high, style)}"

    parts = ["Each player's chance to win at one stock is proved to lie in these ranges."]
    for seating in seatings:
        seats = zip(["first", "second"], seating.players, seating.bounds, strict=True)
        rows = [[seat, printable(name), between(*bounds)] for seat, name, bounds in seats]
        if seating.nobody and seating.nobody[0] > 0:
            rows.append(["", "nobody", between(*seating.nobody)])
        lines = columns(rows, words=(0, 1))
        if not seating.within_tolerance:
            lines.append(
                f"The tolerance {tolerance:g} does not fit in memory. These ranges are what does."
            )
        parts.append("\n".join(lines))
    if len(seatings) == 2:
        name = printable(seatings[0].players[0])
        parts.append(f"If a coin decides who starts, {name} wins {between(*by_lot(seatings))}.")
    return "\n\n".join(parts)


def by_lot(seatings: Sequence[Seating]) -> Bounds:
    """The bounds of the chance of the player who was named first, if a coin decides who starts."""
    as_first, as_second = seatings[0].bounds[0], seatings[-1].bounds[1]
    low, high = ((one + other) / 2 for one, other in zip(as_first, as_second, strict=True))
    return math.nextafter(low, 0), math.nextafter(high, 1)  # The sums were rounded.
