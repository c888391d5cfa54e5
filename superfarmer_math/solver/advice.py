"""A herd's choices in order of merit."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from superfarmer_math.game.exchange import Exchange
from superfarmer_math.game.herd import Herd, from_counts
from superfarmer_math.game.rules import Rules
from superfarmer_math.game.winning import joker_fills
from superfarmer_math.game.words import spoken
from superfarmer_math.solver.values import ValueTable, as_array


class Choice(NamedTuple):
    """An exchange, or None for no exchange, and the expected turns with it, this turn counted."""

    exchange: Exchange | None
    leaves: Herd
    expected_turns: float
    turns_lost: float


class Ranked(NamedTuple):
    """A choice with the mean value after its roll, and how far that is from the best."""

    exchange: Exchange | None
    leaves: Herd
    value: float
    excess: float


def ranked(table: ValueTable, herd: Herd, others: Herd) -> list[Ranked]:
    """The legal choices, best first. Among ties no exchange comes first, then the simplest."""
    if table.rules.has_won(herd):
        return []
    _, choices, leaves = table.exchanges.options(as_array(herd), others)
    values = table.of_rolls(leaves)
    levels = _levelled(table, values)
    order, best = np.lexsort((~table.is_won(leaves) & table.win_first, levels)), float(values.min())
    columns = (column[order].tolist() for column in (choices, leaves, values, levels))
    return [
        Ranked(
            table.exchanges.choices[choice],
            from_counts(tuple(counts)),
            value,
            0.0 if level == best else level - best,
        )
        for choice, counts, value, level in zip(*columns, strict=True)
    ]


def _levelled(table: ValueTable, values: NDArray[np.float64]) -> NDArray[np.float64]:
    """Each value lowered to the least that it ties with, so that rounding decides no order."""
    levels, level, limit = values.tolist(), 0.0, -1.0
    limits = table.tied_up_to(values).tolist()
    for index in np.argsort(values).tolist():
        if levels[index] > limit:
            level, limit = levels[index], limits[index]
        levels[index] = level
    return np.array(levels)


def notes(rules: Rules, herd: Herd, others: Herd) -> list[str]:
    """What a reader of the ranking must know."""
    if rules.has_won(herd):
        return ["This herd has already won."]
    said = []
    if rules.wins_with_joker(herd):
        said.append(f"The joker wins now, as the missing {spoken(str(joker_fills(rules, herd)))}.")
    elif herd.badger:
        said.append("You hold the badger: the figures assume the best use of the joker this turn.")
    if others:
        said.append(
            "These are the exchanges that the shared stock allows, ranked by their solo value: "
            "later shortages and the other players' moves are not counted."
        )
    return said
