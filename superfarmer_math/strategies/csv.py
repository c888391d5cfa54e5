"""`from_csv`: a strategy that is a list of herds, each with its exchange, read from a CSV file.

The file may have been typed by hand, or saved by a spreadsheet in its own way. First come the
strategy and the meaning of each cell, and then how the cells are found in the text.
"""

from __future__ import annotations

import contextlib
import csv
import functools
import itertools
import os
import re
from collections.abc import Iterable, Iterator
from fractions import Fraction
from pathlib import Path

from superfarmer_math.game.checks import read_dice, read_joker
from superfarmer_math.game.exchange import Exchange
from superfarmer_math.game.herd import Herd, HerdLike, as_herd
from superfarmer_math.game.pieces import PIECES
from superfarmer_math.game.roll import Dice
from superfarmer_math.game.rules import Rules, as_rules
from superfarmer_math.game.turn import default_joker
from superfarmer_math.game.vocabulary import decoded, match_name
from superfarmer_math.model.answers import Lottery, read_chances
from superfarmer_math.model.policy import Policy, read_turn
from superfarmer_math.strategies.policies import Shape, told_the_turn
from superfarmer_math.strategies.shapes import MAX_STEADY_FROM
from superfarmer_math.support import progress
from superfarmer_math.support.display import printable, short_repr
from superfarmer_math.support.errors import BadInput, StrategyError, check_limit, whole_number
from superfarmer_math.support.files import naming, reading

MAX_BYTES, MAX_LINES = 300_000_000, 4_000_000
MAX_LINE = 131_072

_COLUMNS = (*PIECES, "give", "get", "joker", "turn", "chance", "expected_turns")
_DELIMITERS = ",;\t|"
_HEADER_WITHIN, _LONGEST_NAME, _MOST_COLUMNS = 50, 40, 1000
_LINE = re.compile(r"[^\r\n]*(?:\r\n?|\n|\Z)")
_FENCE = re.compile(r"\s*(?:```|~~~)")
_WHOLE = re.compile(r"\+?(\d{1,9})(?:[.,](0*))?")

_Uses = dict[Dice, str | None]
"""The rolls on which the joker joins the pairs, each with its species."""


def from_csv(path: str | os.PathLike[str], rules: Rules | None = None) -> Listed:
    """The strategy in a file that `export.strategy_csv` wrote, or that a person typed like it.

    Parameters
    ----------
    path : str or path
        A spreadsheet may have saved it, with other delimiters, encoding or order of columns.
        It may have titles and notes, and stand in a Markdown fence. A chance may be written as
        `1 in 3`, `1/3`, `0,25` or `25%`. Without the column `joker`, the joker has its default use.
    rules : Rules, optional
        The rules that it was written for. By default the classic ones.

    Returns
    -------
    Listed
        A strategy for `evaluate` and `simulate`. For a herd that the file does not list, it
        raises `StrategyError`.

    Raises
    ------
    BadInput
        With the line, if a row cannot be read, breaks the rules or contradicts another.
    TooLarge
        Past 300 MB, 4 million lines or 131,072 characters in a line.
    """
    rules = as_rules(rules)
    pages: dict[int, _Page] = {}
    with progress.working("Reading the strategy"):
        for line, cells in _rows_in(path):
            with _at_line(path, line):
                turn = _whole_cell(cells.get("turn", "1"), "turn", MAX_STEADY_FROM)
                if whole_number(turn, "The turn", 1, MAX_STEADY_FROM) not in pages:
                    where = f" in turn {turn}" * ("turn" in cells)
                    pages[turn] = _Page(rules, os.fspath(path), where)
                pages[turn].add(line, cells)
    for page in pages.values():
        page.check_chances()
    return Listed(rules, os.fsdecode(path), pages)


class Listed(Shape):
    """The strategy that `from_csv` read. Call it with a herd, and the turn if the file has any."""

    def __init__(self, rules: Rules, path: str, pages: dict[int, _Page]) -> None:
        self.rules, self._path, self._pages, self.__name__ = rules, path, pages, Path(path).stem
        self.steady_from = max(pages, default=1)

    def __call__(self, herd: HerdLike, turn: int | None = None) -> Exchange | Lottery | None:
        return self._in_turn(turn)(as_herd(herd))

    def __repr__(self) -> str:
        herds = sum(len(page.answers) for page in self._pages.values())
        return printable(f"<strategy {self.__name__}: {herds:,} herds from {self._path}>")

    def best_joker(self, herd: HerdLike, blue: str, orange: str, *, turn: int = 1) -> str | None:
        """The file's use of the joker for the herd that rolled."""
        return self._in_turn(turn).best_joker(as_herd(herd), blue, orange)

    def _policy(self, rules: Rules) -> Policy:
        return told_the_turn(self, rules)

    def _in_turn(self, turn: int | None) -> _Page:
        if (turn := read_turn(turn, self.steady_from)) in self._pages:
            return self._pages[turn]
        return _Page(self.rules, self._path, f" in turn {turn}" * (turn > 1))


class _Page:
    """The rows of one turn. The joker's uses are kept under the herd that the exchange leaves."""

    def __init__(self, rules: Rules, path: str, where: str) -> None:
        self._rules, self._path, self._where = rules, path, where
        self.answers: dict[Herd, tuple[int, Lottery]] = {}
        self._jokers: dict[Herd, tuple[int, _Uses]] = {}

    def __call__(self, herd: Herd) -> Exchange | Lottery | None:
        if herd not in self.answers:
            raise StrategyError(
                f"{self._path} does not list the herd {herd!r}{self._where}. "
                'Add a row for it, or write the file with herds="all".'
            )
        lottery = self.answers[herd][1]
        return dict(lottery) if len(lottery) > 1 else next(iter(lottery))

    def best_joker(self, herd: Herd, blue: str, orange: str) -> str | None:
        if herd in self._jokers:
            return self._jokers[herd][1].get((blue, orange))
        return default_joker(self._rules, herd, (blue, orange), self._rules.box)

    def add(self, line: int, cells: dict[str, str]) -> None:
        herd, exchange = _herd_in(self._rules, cells), _exchange_in(cells["give"], cells["get"])
        left = self._rules.after_exchange(herd, exchange)
        chance = _chance_cell(cells["chance"]) if "chance" in cells else 1
        first, lottery = self.answers.setdefault(herd, (line, {}))
        if lottery.setdefault(exchange, chance) != chance or (
            "chance" not in cells and len(lottery) > 1
        ):
            raise BadInput(f"Line {first} says otherwise of the same herd, {herd}. Keep one.")
        if "joker" in cells and (left.badger or cells["joker"]):
            uses = _uses_in(self._rules, left, cells["joker"])
            first, known = self._jokers.setdefault(left, (line, uses))
            if known != uses:
                raise BadInput(
                    f"Line {first} also rolls with {left}, but uses the joker otherwise. "
                    "Give both the same cell."
                )

    def check_chances(self) -> None:
        for line, lottery in self.answers.values():
            with _at_line(self._path, line):
                read_chances(lottery.values())


def _herd_in(rules: Rules, cells: dict[str, str]) -> Herd:
    """A piece that the game lacks needs no column."""
    counts = []
    for piece, most in zip(PIECES, (*rules.box.counts[:-1], int(rules.badger)), strict=True):
        if most and piece not in cells:
            raise BadInput(f"The header has no column {piece}.")
        counts.append(_whole_cell(cells.get(piece, "0"), piece, most))
    return Herd(*counts)


@functools.lru_cache(maxsize=4096)
def _exchange_in(give: str, get: str) -> Exchange | None:
    sides = [Herd() if side in ("", "-") else Herd.parse(side) for side in (give, get)]
    return Exchange(*sides) if any(sides) else None


def _uses_in(rules: Rules, herd: Herd, cell: str) -> _Uses:
    uses: _Uses = {}
    for use in filter(str.strip, cell.split(";")):
        faces, _, species = use.partition(":")
        if not species or faces.count("+") != 1:
            raise BadInput(
                f'A use of the joker is written as "cow+pig: cow", not {short_repr(use)}.'
            )
        blue, orange = read_dice(rules, *faces.split("+"))
        is_in_order = blue in rules.blue_die and orange in rules.orange_die
        dice = (blue, orange) if is_in_order else (orange, blue)
        uses[dice] = read_joker(herd, dice, species)
    return uses


def _whole_cell(cell: str, column: str, most: int) -> int:
    """A count, which a spreadsheet may show as 6.00 or 6,00. `most` is the largest that can be."""
    if not (match := _WHOLE.fullmatch(cell)):
        raise BadInput(f"The column {column} must hold a whole number, not {short_repr(cell)}.")
    number = int(match[1])
    if match[2] == "000" and 0 < number * 1000 <= most:
        raise BadInput(
            f"{cell} in the column {column} could be {number} or {number}000. Say which."
        )
    return number


def _chance_cell(cell: str) -> Fraction | float:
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


def _rows_in(path: str | os.PathLike[str]) -> Iterator[tuple[int, dict[str, str]]]:
    """Each row's line number, and its cells under the names of the columns that are known."""
    with reading(path, "a CSV file") as file:
        check_limit(os.fstat(file.fileno()).st_size, MAX_BYTES, "It has {} bytes")
        data = file.read(MAX_BYTES + 1)
        check_limit(len(data), MAX_BYTES, "It has at least {} bytes")  # A pipe has no size.
        check_limit(max(data.count(b"\n"), data.count(b"\r")), MAX_LINES, "It has {} lines")
        lines, data = _lines(decoded(data), path), b""
    start, delimiter, names = _header(lines, path)
    with _at_line(path, start):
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
                with _at_line(path, line):
                    raise BadInput(
                        f"It has {len(cells)} cells, but the header has {len(names)}. "
                        f"Is it cut short, or has a cell with {delimiter!r} in it lost its quotes?"
                    )
            cells += [""] * (len(names) - len(cells))
            yield line, {name: cell for name, cell in zip(names, cells, strict=False) if name}
    except csv.Error as error:
        with _at_line(path, start + reader.line_num):
            raise BadInput(f"It is not CSV: {error}.") from error


def _at_line(path: str | os.PathLike[str], line: int) -> contextlib.AbstractContextManager[None]:
    """Adds the place to an error."""
    return naming(f"{os.fspath(path)}, line {line}")


def _lines(text: str, path: str | os.PathLike[str]) -> Iterator[str]:
    """One by one, to spare memory. Markdown's fences and the prose after one are left empty."""
    fences = 0
    for number, found in enumerate(_LINE.finditer(text), 1):
        if (length := found.end() - found.start()) > MAX_LINE:
            with _at_line(path, number):
                check_limit(length, MAX_LINE, "The line has {} characters")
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
