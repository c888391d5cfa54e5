"""Checks of the arrays that users pass. Each error names the first row that is wrong."""

import functools
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from superfarmer_math.game import turn
from superfarmer_math.game.checks import box_for
from superfarmer_math.game.herd import NOTHING, Herd, HerdLike, as_herd
from superfarmer_math.game.pieces import PIECES
from superfarmer_math.game.rules import Rules
from superfarmer_math.game.vocabulary import match_name, read_name
from superfarmer_math.model.herds import Herds, as_array, wins
from superfarmer_math.support.arrays import Integers
from superfarmer_math.support.display import short_repr
from superfarmer_math.support.errors import BadInput
from superfarmer_math.support.files import naming

HerdsLike = ArrayLike | Sequence[HerdLike] | Mapping[str, ArrayLike]
"""Integers of shape (n, 8) in the order of `Herd.counts`, a list of herds, or named columns."""


def most_held(rules: Rules) -> Integers:
    """(8,): the stock and the badger. A winning joker may stand for an animal beyond the stock."""
    box = rules.box.replace(badger=int(rules.badger))
    sets = turn.winning_sets(rules, has_joker=True).values()
    can_win = any(map(box.holds, sets))
    return np.maximum(box.counts, rules.goal.counts if can_win else 0, dtype=np.int64)


def read_herds(rules: Rules, herds: HerdsLike) -> Herds:
    """(n, 8) int64 counts that the rules allow. It may be the caller's own array."""
    return read_rows(rules, in_order(herds), "herds", (len(PIECES),))


def read_rows(rules: Rules, rows: Any, what: str, row_shape: tuple[int, ...]) -> Integers:
    """Rows of herds, (8,) each, or of tables, (players, 8) each, that the box has animals for."""
    shape = ", ".join(map(str, row_shape))
    expected = f"integers of shape (n, {shape}), with the columns {', '.join(PIECES)}"
    counts = _integers(rows, what, expected, row_shape)
    tables = counts if counts.ndim == 3 else counts[:, None]
    for row in _past_the_box(rules, tables)[:1].tolist():
        with naming(f"Row {row} of the {what}"):
            together = NOTHING
            for herd in tables[row].tolist():
                box_for(rules, Herd(*herd), together)
                together += Herd(*herd)
    return counts


def _past_the_box(rules: Rules, tables: Integers) -> Integers:
    """The rows of (n, players, 8) tables that hold too many of something, or a negative count."""
    stock, box = _stock_and_box(rules)
    # Seen as unsigned, a negative count is past the box too.
    suspect = tables.view(np.uint64) > box.view(np.uint64)
    if tables.shape[1] > 1:
        suspect[:, 0] |= tables.sum(axis=1) > stock
    if not suspect.any():
        return np.zeros(0, np.int64)
    rows = np.flatnonzero(suspect.any(axis=(1, 2)))
    some = tables[rows]
    # A winner's joker is shown as an animal, which the box need not have.
    filled = wins(rules, some, has_joker=False) & (rules.badger and rules.joker == "anywhere")
    excess = np.maximum(some.sum(axis=1) - stock, 0).sum(axis=1) > filled.any(axis=1)
    past_limit = (some > box).any(axis=2) & ~filled
    outside = ((some < 0) | (some > most_held(rules))).any(axis=(1, 2))
    return np.asarray(rows[outside | excess | past_limit.any(axis=1)])


@functools.lru_cache(maxsize=16)
def _stock_and_box(rules: Rules) -> tuple[Integers, ...]:
    """(8,) each, with the badger if there is one."""
    return tuple(as_array(*(x.replace(badger=int(rules.badger)) for x in (rules.stock, rules.box))))


def in_order(herds: Any) -> Any:
    """The herds as unchecked rows in the order of `PIECES`. What has names is read by name."""
    if names := _piece_names(herds):
        return _by_name(herds, names)
    if getattr(herds, "dtype", None) == np.dtype(object) and np.ndim(herds) == 1:
        herds = list(herds)
    if not isinstance(herds, list | tuple):
        return herds
    plain = list, tuple
    return [each if type(each) in plain else _row(each, n) for n, each in enumerate(herds)]


def _row(herd: Any, number: int) -> Any:
    if isinstance(herd, Herd):
        return herd.counts
    named = herd._asdict() if hasattr(herd, "_asdict") else herd
    with naming(f"Row {number} of the herds"):
        if isinstance(herd, str | Mapping):
            return as_herd(herd).counts
        names = _piece_names(named)
        return _by_name({name: [named[name]] for name in names}, names)[0] if names else herd


def _piece_names(table: Any) -> list[Any]:
    """The labels of a data frame, a structured array or a mapping, if any is that of a piece."""
    if isinstance(table, np.ndarray | np.void):
        labels = table.dtype.names or ()
    elif hasattr(table, "keys"):
        labels = table.keys()
    else:
        labels = getattr(table, "column_names", None) or getattr(table, "columns", ())
    return list(labels) if any(isinstance(x, str) and match_name(x, PIECES) for x in labels) else []


def _by_name(table: Any, names: list[Any]) -> NDArray[Any]:
    """A piece without a column is 0. So other columns may stand only beside all eight."""
    complete = {match_name(name, PIECES) for name in names} >= set(PIECES)
    columns: dict[str, NDArray[Any]] = {}
    for name in names:
        if match_name(name, PIECES) or not complete:
            if (piece := read_name(name, PIECES, "column")) in columns:
                raise BadInput(f"The column {piece!r} is given twice. Keep one.")
            columns[piece] = np.asarray(table[name])
    shapes = {column.shape for column in columns.values()}
    if len(shapes) > 1 or not (shape := shapes.pop()):
        raise BadInput(
            "Named columns must each have one count for every herd. Put a single herd in a list."
        )
    nothing = np.zeros(shape, np.uint8)
    return np.stack([columns.get(piece, nothing) for piece in PIECES], axis=-1)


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
    blue, orange = _last_sides(rules)
    allowed = range(int(blue[-1]) * int(orange[-1]))
    places = read_numbers(outcomes, "outcomes", rows, allowed, "an index into rules.outcomes()")
    blue_side, orange_side = np.divmod(places, orange[-1])
    blue_face = blue.searchsorted(blue_side, "right")
    return np.asarray(blue_face * len(orange) + orange.searchsorted(orange_side, "right"), np.int64)


@functools.lru_cache(maxsize=16)
def _last_sides(rules: Rules) -> list[Integers]:
    """For each die, the number of its sides up to and including those of each face."""
    return [np.cumsum(list(die.values())) for die in (rules.blue_die, rules.orange_die)]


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
            found = f"of shape {array.shape}" if array.ndim else short_repr(given)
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
    raise BadInput(f"{refusal}, but row {row} is {short_repr(array[row : row + 1].tolist()[0])}.")


def _fits(row: Any, shape: tuple[int, ...]) -> bool:
    """Whether one row of an array of objects is integers of this shape."""
    cells = np.asarray(row, object)
    return cells.shape == shape and all(
        isinstance(cell, int | np.integer) and not isinstance(cell, bool) and abs(int(cell)) < 2**63
        for cell in cells.flat
    )
