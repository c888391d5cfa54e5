"""Rows of results that show as a short table, and that `pandas.DataFrame` accepts."""

from __future__ import annotations

import html
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Any, TypeVar, overload

from superfarmer_math.support.display import printable
from superfarmer_math.support.errors import SuperfarmerError

Row = TypeVar("Row")

_SHOWN_ROWS = 12


class NoPandas(SuperfarmerError, ImportError):
    """A data frame was asked for without pandas."""


def load_pandas() -> Any:
    """The module pandas, which the library does not install."""
    try:
        import pandas
    except ImportError as error:
        raise NoPandas("to_pandas needs pandas. Run pip install pandas.", name="pandas") from error
    return pandas


class ShortList(list[Row]):
    """A plain list that shows only its first items at the prompt. `print` shows them all."""

    def __repr__(self) -> str:
        if len(self) <= _SHOWN_ROWS:
            return str(self)
        return f"{repr(self[:_SHOWN_ROWS])[:-1]}, ... and {len(self) - _SHOWN_ROWS:,} more]"

    def __str__(self) -> str:
        return super().__repr__()

    def __reduce__(self) -> tuple[Any, ...]:
        return list, (self[:],)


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
    """Rows of results: an immutable sequence of named tuples, whose fields are the columns.

    The prompt and a notebook show the `caption` and the first `shown` rows. A slice is a `Listing`
    too. A table that may be empty needs `kind`, the class of its rows, to know its columns.
    """

    def __init__(
        self,
        rows: Iterable[Row],
        caption: str = "",
        kind: type[Row] | None = None,
        shown: int = _SHOWN_ROWS,
    ) -> None:
        self._rows: Sequence[Row] = rows if isinstance(rows, OnDemand) else tuple(rows)
        self.caption, self._kind, self._shown = caption, kind, shown

    @overload
    def __getitem__(self, index: int) -> Row: ...
    @overload
    def __getitem__(self, index: slice) -> Listing[Row]: ...
    def __getitem__(self, index: int | slice) -> Row | Listing[Row]:
        if isinstance(index, slice):
            rows = self._rows[index]
            kind = self._kind if rows else self._row_class()
            return Listing(rows, self.caption, kind, self._shown)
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
        """The rows as aligned text: all of them, or so many `rows`.

        A control character is spelt out.
        """
        grid = self._grid(rows)
        widths = [max(map(len, column)) for column in zip(*grid, strict=True)]
        lines = ["  ".join(map(str.ljust, line, widths)).rstrip() for line in grid]
        return "\n".join(filter(None, [self._caption(), *lines, self._footnote(rows)]))

    def to_pandas(self) -> Any:
        """All the rows as a pandas data frame, which has its columns even when there are no rows.

        Herds and exchanges stay objects, which sort. Without pandas it raises `ImportError`.
        """
        return load_pandas().DataFrame(list(self), columns=self._columns())

    def __repr__(self) -> str:
        return self.to_text(self._shown)

    def _repr_html_(self) -> str:
        lines = [f"<table><caption>{html.escape(self._caption())}</caption>"]
        for number, line in enumerate(self._grid(self._shown)):
            tag = "td" if number else "th"
            lines.append(f"<tr>{''.join(f'<{tag}>{html.escape(c)}</{tag}>' for c in line)}</tr>")
        return "\n".join([*lines, "</table>", self._footnote(self._shown)])

    def _caption(self) -> str:
        return printable(self.caption, lines=True)

    def _grid(self, rows: int | None) -> list[list[str]]:
        records: Sequence[Any] = self._rows[:rows]
        lines = [self._columns(), *records] if records else []
        return [[printable(_cell(value)) for value in line] for line in lines]

    def _columns(self) -> list[str]:
        return list(kind._fields) if (kind := self._row_class()) else []

    def _row_class(self) -> Any:
        return self._kind or (type(self._rows[0]) if self._rows else None)

    def _footnote(self, rows: int | None) -> str:
        hidden = len(range(len(self))[rows:]) if rows is not None else 0
        return f"... and {hidden:,} more" if hidden else "" if self._rows else "(no rows)"


def _cell(value: object) -> str:
    if value is None:
        return "-"
    if isinstance(value, bool):
        return "yes" if value else "no"
    if isinstance(value, float):
        return f"{value:.2e}" if 0 < abs(value) < 1e-3 else f"{value:.4f}"
    if type(value) is tuple:
        parts = list(map(_cell, value))
        return ("; " if any("," in part for part in parts) else ", ").join(parts)
    return str(value)
