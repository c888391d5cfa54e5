"""The check of an array of tables that a user passes. An error names the first row at fault."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from superfarmer_math.game.herd import NOTHING, Herd
from superfarmer_math.game.pieces import PIECES
from superfarmer_math.game.rules import Rules, box_for
from superfarmer_math.model.array_checks import HerdsLike, _integers, most_held, read_herds
from superfarmer_math.model.herds import as_array, wins
from superfarmer_math.support.arrays import Integers
from superfarmer_math.support.errors import BadInput
from superfarmer_math.table.state import Table

TablesLike = ArrayLike | Sequence[Table | HerdsLike]
"""Integers of shape (n, players, 8), or a list of `Table`s or of arrays of herds."""


def read_tables(rules: Rules, players: int, tables: TablesLike) -> Integers:
    """(n, players, 8) int64 counts that the rules allow. It may be the caller's own array."""
    rows: Any = tables
    if isinstance(rows, list | tuple):
        rows = [_counts_of(rules, row, table) for row, table in enumerate(rows)]
    expected = f"integers of shape (n, {players}, 8), with the columns {', '.join(PIECES)}"
    counts = _integers(rows, "tables", expected, (players, len(PIECES)))

    stock, box = (
        each.replace(badger=int(rules.badger)).counts for each in (rules.stock, rules.box)
    )
    excess = np.maximum(counts.sum(axis=1) - stock, 0).sum(axis=1)
    past_limit = (counts > box).any(axis=2)
    if rules.badger and rules.joker == "anywhere":  # A winner's joker is shown as an animal.
        won = wins(rules, counts, has_joker=False)
        excess, past_limit = excess - won.any(axis=1), past_limit & ~won
    outside = ((counts < 0) | (counts > most_held(rules))).any(axis=(1, 2))
    for row in np.flatnonzero(outside | (excess > 0) | past_limit.any(axis=1))[:1].tolist():
        try:
            together = NOTHING
            for herd in counts[row].tolist():
                box_for(rules, Herd(*herd), together)
                together += Herd(*herd)
        except BadInput as error:
            raise BadInput(f"Row {row} of the tables: {error}") from None
    return counts


def _counts_of(rules: Rules, row: int, table: Any) -> Any:
    """A `Table`, a data frame or a list of `Herd` as counts. Anything else is left as it is."""
    if isinstance(table, Table):
        return np.roll(as_array(*table.herds), -table.seat, axis=0)
    has_herds = isinstance(table, list | tuple) and any(isinstance(h, Herd) for h in table)
    try:
        return read_herds(rules, table) if has_herds or hasattr(table, "columns") else table
    except BadInput as error:
        raise BadInput(f"Row {row} of the tables: {error}") from None
