"""Checks of the arrays that users pass. Each error names the first row that is wrong."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from superfarmer_math.game import roll, turn
from superfarmer_math.game.herd import Herd
from superfarmer_math.game.pieces import PIECES
from superfarmer_math.game.rules import Rules, herd_or_start
from superfarmer_math.model.herds import Herds, wins
from superfarmer_math.support.arrays import Integers
from superfarmer_math.support.checks import quoted
from superfarmer_math.support.errors import BadInput

HerdsLike = ArrayLike | Sequence[Herd]
"""Integers of shape (n, 8) in the order of `Herd.counts`, or a list of herds."""


def most_held(rules: Rules) -> Integers:
    """(8,): the stock and the badger. A winning joker may stand for an animal beyond the stock."""
    box = rules.box.replace(badger=int(rules.badger))
    sets = turn.winning_sets(rules, has_joker=True).values()
    can_win = any(map(box.holds, sets))
    return np.maximum(box.counts, rules.goal.counts if can_win else 0, dtype=np.int64)


def read_herds(rules: Rules, herds: HerdsLike) -> Herds:
    """(n, 8) int64 counts that the rules allow. It may be the caller's own array."""
    rows: Any = herds
    if isinstance(rows, list | tuple):
        rows = [each.counts if isinstance(each, Herd) else each for each in rows]
    expected = f"integers of shape (n, 8), with the columns {', '.join(PIECES)}"
    counts = _integers(rows, "herds", expected, (len(PIECES),))
    box = np.array(rules.box.replace(badger=int(rules.badger)).counts, np.uint64)
    # Seen as unsigned, a negative count is past the stock too.
    if (outside := counts.view(np.uint64) > box).any():
        suspects = np.flatnonzero(outside.any(axis=1))
        some = counts[suspects]
        filled = wins(rules, some, False) & ((some >= 0) & (some <= most_held(rules))).all(axis=1)
        for row in suspects[~filled][:1].tolist():
            try:
                herd_or_start(rules, Herd(*counts[row].tolist()))
            except BadInput as error:
                raise BadInput(f"Row {row} of the herds: {error}") from None
    return counts


def read_numbers(numbers: ArrayLike, what: str, rows: int, allowed: range, key: str) -> Integers:
    """(rows,) int64 numbers within `allowed`. `key` tells the reader of an error what they mean."""
    expected = f"integers of shape ({rows},), one for each herd"
    array = _integers(numbers, what, expected, ())
    if len(array) != rows:
        raise BadInput(f"The {what} must be {expected}, not of shape {array.shape}.")
    for row in np.flatnonzero((array < allowed.start) | (array >= allowed.stop))[:1].tolist():
        raise BadInput(
            f"Row {row} of the {what} is {array[row]}, but must be from {allowed.start} to "
            f"{allowed.stop - 1}: {key}."
        )
    return array


def read_outcomes(rules: Rules, outcomes: ArrayLike, rows: int) -> Integers:
    """(rows,): from places in `Rules.outcomes` to the distinct outcomes of the roll table."""
    blue, orange = (np.cumsum(list(die.values())) for die in (rules.blue_die, rules.orange_die))
    allowed = range(sum(roll.outcomes(rules).values()))
    places = read_numbers(outcomes, "outcomes", rows, allowed, "an index into rules.outcomes()")
    blue_side, orange_side = np.divmod(places, orange[-1])
    blue_face = blue.searchsorted(blue_side, "right")
    return np.asarray(blue_face * len(orange) + orange.searchsorted(orange_side, "right"), np.int64)


def _integers(given: Any, what: str, expected: str, row_shape: tuple[int, ...]) -> Integers:
    refusal = f"The {what} must be {expected}"
    try:
        array: NDArray[Any] = np.asarray(given)
    except ValueError:  # The rows differ in length.
        array = np.empty(len(given), object)
        array[:] = list(given)
    else:
        if array.shape == (0,):
            return np.zeros((0, *row_shape), np.int64)
        if array.ndim == 0 or array.shape[1:] != row_shape:
            found = f"of shape {array.shape}" if array.ndim else quoted(given)
            single = array.shape == row_shape
            hint = " Put a single one in a list." if single or isinstance(given, Herd) else ""
            raise BadInput(f"{refusal}, not {found}.{hint}")
    if array.dtype.kind == "i" or (array.dtype.kind == "u" and array.max(initial=0) < 2**63):
        return array.astype(np.int64, copy=False)
    if array.dtype.kind == "f":
        whole = (array == np.floor(array)).all(axis=tuple(range(1, array.ndim)))
        if whole.all():
            raise BadInput(f"{refusal}, but from row 0 on they are floats. Use .astype(int).")
        row = int(whole.argmin())
    else:
        row = next((n for n, each in enumerate(array) if not _fits(each, row_shape)), -1)
        if row < 0:
            return np.array(array.tolist(), np.int64).reshape(-1, *row_shape)
    raise BadInput(f"{refusal}, but row {row} is {quoted(array[row : row + 1].tolist()[0])}.")


def _fits(row: Any, shape: tuple[int, ...]) -> bool:
    """Whether one row of an array of objects is integers of this shape."""
    cells = np.asarray(row, object)
    return cells.shape == shape and all(
        isinstance(cell, int | np.integer) and not isinstance(cell, bool) and abs(int(cell)) < 2**63
        for cell in cells.flat
    )
