"""A strategy that is a list of herds, each with its exchange, as read from a CSV file."""

from __future__ import annotations

import functools
import os
from pathlib import Path

from superfarmer_math.game.checks import read_dice, read_joker
from superfarmer_math.game.exchange import Exchange
from superfarmer_math.game.herd import Herd, HerdLike, as_herd
from superfarmer_math.game.pieces import PIECES
from superfarmer_math.game.roll import Dice
from superfarmer_math.game.rules import Rules, as_rules
from superfarmer_math.game.turn import default_joker
from superfarmer_math.model.answers import Lottery, read_chances
from superfarmer_math.model.policy import Policy, read_turn
from superfarmer_math.strategies import sheet
from superfarmer_math.strategies.policies import Shape, told_the_turn
from superfarmer_math.strategies.shapes import MAX_STEADY_FROM
from superfarmer_math.support import progress
from superfarmer_math.support.display import printable, short_repr
from superfarmer_math.support.errors import BadInput, StrategyError, whole_number

_Uses = dict[Dice, str | None]
"""The rolls on which the joker joins the pairs, each with its species."""


def from_csv(path: str | os.PathLike[str], rules: Rules | None = None) -> Listed:
    """The strategy in a file that `export.strategy_csv` wrote, or that a person typed like it.

    Parameters
    ----------
    path : str or path
        A spreadsheet may have saved it, with other delimiters, encoding or order of columns.
        It may stand in a Markdown fence.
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
        for line, cells in sheet.rows_in(path):
            with sheet.at_line(path, line):
                turn = sheet.whole_cell(cells.get("turn", "1"), "turn", MAX_STEADY_FROM)
                if whole_number(turn, "The turn", 1, MAX_STEADY_FROM) not in pages:
                    where = f" in turn {turn}" * ("turn" in cells)
                    pages[turn] = _Page(rules, os.fspath(path), where)
                pages[turn].add(line, cells)
    for page in pages.values():
        page.check_chances()
    return Listed(rules, os.fsdecode(path), pages)


class Listed(Shape):
    """Made by `from_csv`. Call it with a herd, and with the turn if the file has turns.

    Attributes
    ----------
    rules : Rules
        The rules that it was read for.
    """

    def __init__(self, rules: Rules, path: str, pages: dict[int, _Page]) -> None:
        self.rules, self._path, self._pages, self.__name__ = rules, path, pages, Path(path).stem
        self.steady_from = max(pages, default=1)

    def __call__(self, herd: HerdLike, turn: int | None = None) -> Exchange | Lottery | None:
        return self._in_turn(read_turn(turn, self.steady_from))(as_herd(herd))

    def __repr__(self) -> str:
        herds = sum(len(page.answers) for page in self._pages.values())
        return printable(f"<strategy {self.__name__}: {herds:,} herds from {self._path}>")

    def best_joker(self, herd: Herd, blue: str, orange: str, *, turn: int = 1) -> str | None:
        """The file's use of the joker for the herd that rolled."""
        return self._in_turn(turn).best_joker(herd, blue, orange)

    def _policy(self, rules: Rules) -> Policy:
        return told_the_turn(self, rules)

    def _in_turn(self, turn: int) -> _Page:
        turn = min(turn, self.steady_from)
        return self._pages.get(turn) or _Page(
            self.rules, self._path, f" in turn {turn}" * (turn > 1)
        )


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
        chance = sheet.chance_cell(cells["chance"]) if "chance" in cells else 1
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
            with sheet.at_line(self._path, line):
                read_chances(lottery.values())


def _herd_in(rules: Rules, cells: dict[str, str]) -> Herd:
    """A piece that the game lacks needs no column."""
    counts = []
    for piece, most in zip(PIECES, (*rules.box.counts[:-1], int(rules.badger)), strict=True):
        if most and piece not in cells:
            raise BadInput(f"The header has no column {piece}.")
        counts.append(sheet.whole_cell(cells.get(piece, "0"), piece, most))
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
        dice = (
            (blue, orange)
            if blue in rules.blue_die and orange in rules.orange_die
            else (orange, blue)
        )
        uses[dice] = read_joker(herd, dice, species)
    return uses
