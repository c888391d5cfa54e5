"""Reads the cells of a strategy's CSV file, also after a spreadsheet has saved it in its way."""

from __future__ import annotations

import contextlib
import csv
import itertools
import os
import re
from collections.abc import Iterable, Iterator
from fractions import Fraction

from superfarmer_math.game.pieces import PIECES
from superfarmer_math.game.vocabulary import decoded, match_name
from superfarmer_math.support.display import short_repr
from superfarmer_math.support.errors import BadInput, TooLarge
from superfarmer_math.support.files import naming, reading

MAX_BYTES, MAX_LINES = 300_000_000, 4_000_000
MAX_LINE = 131_072

_COLUMNS = (*PIECES, "give", "get", "joker", "turn", "chance", "expected_turns")
_DELIMITERS = ",;\t|"
_HEADER_WITHIN, _LONGEST_NAME, _MOST_COLUMNS = 50, 40, 1000
_LINE = re.compile(r"[^\r\n]*(?:\r\n?|\n|\Z)")
_FENCE = re.compile(r"\s*(?:```|~~~)")
_WHOLE = re.compile(r"\+?(\d{1,9})(?:[.,](0*))?")


def rows_in(path: str | os.PathLike[str]) -> Iterator[tuple[int, dict[str, str]]]:
    """Each row's line number, and its cells under the names of the columns that are known."""
    with reading(path, "a CSV file") as file:
        _refuse_past(MAX_BYTES, os.fstat(file.fileno()).st_size, "bytes")
        _refuse_past(
            MAX_BYTES, len(data := file.read(MAX_BYTES + 1)), "bytes"
        )  # A pipe has no size.
        _refuse_past(MAX_LINES, max(data.count(b"\n"), data.count(b"\r")), "lines")
        lines, data = _lines(decoded(data), path), b""
    start, delimiter, names = _header(lines, path)
    with at_line(path, start):
        if twice := [name for name in _COLUMNS if names.count(name) > 1]:
            raise BadInput(f"There are two columns named {twice[0]}. Keep one.")
    # Some programs drop empty cells at the end of a row. But expected turns are never empty.
    least = names.index("expected_turns") + 1 if "expected_turns" in names else 0
    reader = csv.reader(lines, delimiter=delimiter, skipinitialspace=True)
    try:
        for row in reader:
            line, cells = start + reader.line_num, list(map(_bare, row))
            if not any(cells) or cells[0].startswith("#"):
                continue
            if len(cells) < least or any(cells[len(names) :]):
                with at_line(path, line):
                    raise BadInput(
                        f"It has {len(cells)} cells, but the header has {len(names)}. "
                        f"Is it cut short, or has a cell with {delimiter!r} in it lost its quotes?"
                    )
            cells += [""] * (len(names) - len(cells))
            yield line, {name: cell for name, cell in zip(names, cells, strict=False) if name}
    except csv.Error as error:
        with at_line(path, start + reader.line_num):
            raise BadInput(f"It is not CSV: {error}.") from error


def at_line(path: str | os.PathLike[str], line: int) -> contextlib.AbstractContextManager[None]:
    """Adds the place to an error."""
    return naming(f"{os.fspath(path)}, line {line}")


def _refuse_past(limit: int, size: int, what: str) -> None:
    if size > limit:
        raise TooLarge(f"It is past the limit of {limit:,} {what}.")


def _lines(text: str, path: str | os.PathLike[str]) -> Iterator[str]:
    """One by one, to spare memory. Markdown's fences and the prose after one are left empty."""
    fences = 0
    for number, found in enumerate(_LINE.finditer(text), 1):
        if (length := found.end() - found.start()) > MAX_LINE:
            with at_line(path, number):
                _refuse_past(MAX_LINE, length, "characters in a line")
        fences += (is_fence := bool(_FENCE.match(found[0])))
        yield "" if is_fence or (fences and fences % 2 == 0) else found[0]


def _header(lines: Iterable[str], path: str | os.PathLike[str]) -> tuple[int, str, list[str]]:
    """The header's line number, the delimiter, and each column's name, or "" if it is unknown."""
    for number, line in enumerate(itertools.islice(lines, _HEADER_WITHIN), 1):
        for delimiter in _DELIMITERS:
            with contextlib.suppress(csv.Error):
                cells = next(csv.reader([line], delimiter=delimiter, skipinitialspace=True), [])
                names = list(map(_column, cells[:_MOST_COLUMNS]))
                if {"give", "get"} <= set(names):
                    return number, delimiter, names
    raise BadInput(
        f"{os.fspath(path)} has no header with the columns {', '.join(PIECES)}, give and get. "
        "Write one with export.strategy_csv, and in a spreadsheet save it as CSV."
    )


def _column(cell: str) -> str:
    return (len(name := _bare(cell)) <= _LONGEST_NAME and match_name(name, _COLUMNS)) or ""


def _bare(cell: str) -> str:
    """Without the spaces and marks by which a spreadsheet keeps a cell as text."""
    return cell.strip().removeprefix("=").strip("'\"").strip()


def whole_cell(cell: str, column: str, most: int) -> int:
    """A count, which a spreadsheet may show as 6.00 or 6,00. `most` is the largest that can be."""
    if not (match := _WHOLE.fullmatch(cell)):
        raise BadInput(f"The column {column} must hold a whole number, not {short_repr(cell)}.")
    number = int(match[1])
    if match[2] == "000" and 0 < number * 1000 <= most:
        raise BadInput(
            f"{cell} in the column {column} could be {number} or {number}000. Say which."
        )
    return number


def chance_cell(cell: str) -> Fraction | float:
    """A chance written as "1 in 3", 1/3, 0.25, 0,25 or 25%. An empty cell is certain."""
    text = (cell or "1").lower().replace(",", ".")
    share, _, total = text.replace("%", "/100").replace(" in ", "/").partition("/")
    try:
        if share.strip().isdigit():
            return Fraction(int(share), int(total or 1))
        return float(share) / int(total or 1)
    except (ValueError, ArithmeticError):
        raise BadInput(
            f'A chance is written as "1 in 3" or 0.25, not {short_repr(cell)}.'
        ) from None
