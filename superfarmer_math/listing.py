"""Rows of results that show as a short table, and that `pandas.DataFrame` accepts."""

from __future__ import annotations

import html
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from typing import Any, TypeVar, overload

Row = TypeVar("Row")

_SHOWN_ROWS = 12


class OnDemand(Sequence[Row]):
    """Rows that `make` builds for a slice when they are read, for tables of which few are."""

    def __init__(self, count: int, make: Callable[[slice], Iterable[Row]]) -> None:
        self._count, self._make = count, make

    @overload
    def __getitem__(self, index: int) -> Row: ...
    @overload
    def __getitem__(self, index: slice) -> Sequence[Row]: ...
    def __getitem__(self, index: int | slice) -> Row | Sequence[Row]:
        if isinstance(index, slice):
            return tuple(self._make(index))
        if not -self._count <= index < self._count:
            raise IndexError(f"There is no row {index} among {self._count}.")
        first = index % self._count
        return self[first : first + 1][0]

    def __iter__(self) -> Iterator[Row]:
        return iter(self._make(slice(None)))

    def __len__(self) -> int:
        return self._count

    def __reduce__(self) -> tuple[Any, ...]:
        return tuple, (tuple(self),)


class Listing(Sequence[Row]):
    """An immutable sequence of named tuples or dicts. A long one shows only its first rows."""

    def __init__(self, rows: Iterable[Row], caption: str = "") -> None:
        self._rows: Sequence[Row] = rows if isinstance(rows, OnDemand) else tuple(rows)
        self.caption = caption

    @overload
    def __getitem__(self, index: int) -> Row: ...
    @overload
    def __getitem__(self, index: slice) -> Listing[Row]: ...
    def __getitem__(self, index: int | slice) -> Row | Listing[Row]:
        if isinstance(index, slice):
            return Listing(self._rows[index], self.caption)
        return self._rows[index]

    def __iter__(self) -> Iterator[Row]:
        return iter(self._rows)

    def __len__(self) -> int:
        return len(self._rows)

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, Listing | list | tuple):
            return NotImplemented
        return tuple(self) == tuple(other)

    def to_text(self, rows: int | None = None) -> str:
        """The first so many rows as aligned text, or all of them."""
        grid = self._grid(rows)
        widths = [max(map(len, column)) for column in zip(*grid, strict=True)]
        lines = ["  ".join(map(str.ljust, line, widths)).rstrip() for line in grid]
        return "\n".join(filter(None, [self.caption, *lines, self._footnote(rows)]))

    def __repr__(self) -> str:
        return self.to_text(_SHOWN_ROWS)

    def _repr_html_(self) -> str:
        lines = [f"<table><caption>{html.escape(self.caption)}</caption>"]
        for number, line in enumerate(self._grid(_SHOWN_ROWS)):
            tag = "td" if number else "th"
            lines.append(f"<tr>{''.join(f'<{tag}>{html.escape(c)}</{tag}>' for c in line)}</tr>")
        return "\n".join([*lines, "</table>", self._footnote(_SHOWN_ROWS)])

    def _grid(self, rows: int | None) -> list[list[str]]:
        records = [_record(row) for row in self._rows[:rows]]
        if not records:
            return []
        return [list(records[0]), *([_cell(value) for value in row.values()] for row in records)]

    def _footnote(self, rows: int | None) -> str:
        hidden = len(range(len(self))[rows:]) if rows is not None else 0
        return f"... and {hidden:,} more" if hidden else "" if self._rows else "(no rows)"


def _record(row: Any) -> Mapping[str, object]:
    return row if isinstance(row, Mapping) else dict(row._asdict())


def _cell(value: object) -> str:
    if value is None:
        return "-"
    if isinstance(value, bool):
        return "yes" if value else "no"
    if isinstance(value, float):
        return f"{value:.2e}" if 0 < abs(value) < 1e-3 else f"{value:.4f}"
    if type(value) is tuple:
        return ", ".join(map(_cell, value))
    return str(value)
