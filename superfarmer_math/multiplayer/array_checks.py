"""The check of an array of tables that a user passes. An error names the first row at fault."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from superfarmer_math.game.herd import NOTHING, Herd
from superfarmer_math.game.pieces import PIECES
from superfarmer_math.game.rules import Rules, box_for
from superfarmer_math.game.turn import Step
from superfarmer_math.model.array_checks import HerdsLike, _integers, in_order, most_held
from superfarmer_math.model.herds import as_array, wins
from superfarmer_math.multiplayer.state import Table
from superfarmer_math.support.arrays import Integers
from superfarmer_math.support.errors import BadInput
from superfarmer_math.support.files import naming

TablesLike = ArrayLike | Sequence[Table | HerdsLike]
"""Integers of shape (n, players, 8), or a list of `Table`s or of arrays of herds."""


def read_tables(rules: Rules, players: int, tables: TablesLike) -> Integers:
    """(n, players, 8) int64 counts that the rules allow. It may be the caller's own array."""
    rows: Any = tables
    is_list = isinstance(rows, list | tuple)
    rows = [_counts_of(rules, *each) for each in enumerate(rows)] if is_list else in_order(rows)
    expected = f"integers of shape (n, {players}, 8), with the columns {', '.join(PIECES)}"
    counts = _integers(rows, "tables", expected, (players, len(PIECES)))

    stock, box = (
        each.replace(badger=int(rules.badger)).counts for each in (rules.stock, rules.box)
    )
    excess = np.maximum(counts.sum(axis=1) - stock, 0).sum(axis=1)
    past_limit = np.asarray((counts > box).any(axis=2))
    if rules.badger and rules.joker == "anywhere":  # A winner's joker is shown as an animal.
        won = wins(rules, counts, has_joker=False)
        excess, past_limit = excess - won.any(axis=1), past_limit & ~won
    outside = ((counts < 0) | (counts > most_held(rules))).any(axis=(1, 2))
    for row in np.flatnonzero(outside | (excess > 0) | past_limit.any(axis=1))[:1].tolist():
        with naming(f"Row {row} of the tables"):
            together = NOTHING
            for herd in counts[row].tolist():
                box_for(rules, Herd(*herd), together)
                together += Herd(*herd)
    return counts


def _counts_of(rules: Rules, row: int, table: Any) -> Any:
    with naming(f"Row {row} of the tables"):
        if not isinstance(table, Table):
            return in_order(table)
        if table.rules is not rules and table.rules != rules:
            raise BadInput(f"It plays {table.rules!r}, not {rules!r}.")
        if table.has_exchanged and not table.is_over:
            raise BadInput("Its turn is half played. Give a table from before the exchange.")
    herds = list(table.herds)
    if table.is_over and (last := table.record[-1:]) and last[0].fills:
        herds[table.seat] = Step(table.herd, True, last[0].fills).filled
    return np.roll(as_array(*herds), -table.seat, axis=0)
