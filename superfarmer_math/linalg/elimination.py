"""Sparse Gaussian elimination in any number type: fractions, or decimals of any precision."""

import math
from collections.abc import Callable, Mapping, Sequence
from typing import Any

from superfarmer_math.support.errors import TooLarge

Rows = Sequence[Mapping[int, int]]
"""A square matrix: for each row, its entries by column."""


class Elimination:
    """The factors of a matrix. Raises `ZeroDivisionError` if it is singular in these numbers,
    and `TooLarge` rather than make more than `most_work` multiplications.
    """

    def __init__(
        self, rows: Rows, number: Callable[[int], Any], most_work: float = math.inf
    ) -> None:
        self._number = number
        self._rows = [{column: number(entry) for column, entry in row.items()} for row in rows]
        self._steps: list[tuple[int, int, Any, list[tuple[int, Any]]]] = []
        users: dict[int, set[int]] = {column: set() for column in range(len(rows))}
        for place, row in enumerate(rows):
            for column in row:
                users[column].add(place)
        while users:
            # The emptiest column fills in least, and its largest entry is a stable pivot.
            column = min(users, key=lambda each: len(users[each]))
            entries = {place: self._rows[place].pop(column) for place in users.pop(column)}
            if not any(entries.values()):
                raise ZeroDivisionError("the matrix is singular")
            chosen = max(entries, key=lambda place: abs(entries[place]))
            pivot, pivot_row = entries.pop(chosen), self._rows[chosen]
            most_work -= len(entries) * len(pivot_row)
            if most_work < 0:
                raise TooLarge(
                    f"The {len(rows):,} unknowns need more precision than floats have, and are "
                    "past the limit on work without them. Use a smaller stock."
                )
            multiples = [(place, entry / pivot) for place, entry in entries.items()]
            for other in pivot_row:
                users[other].remove(chosen)
                users[other].update(entries)
            for place, multiple in multiples:
                target = self._rows[place]
                for other, entry in pivot_row.items():
                    target[other] = target.get(other, 0) - multiple * entry
            self._steps.append((chosen, column, pivot, multiples))

    def solve(self, right: Sequence[int]) -> list[Any]:
        rest = [self._number(entry) for entry in right]
        for chosen, _, _, multiples in self._steps:
            for place, multiple in multiples:
                rest[place] -= multiple * rest[chosen]
        found: list[Any] = [0] * len(rest)
        for chosen, column, pivot, _ in reversed(self._steps):
            known = sum(entry * found[other] for other, entry in self._rows[chosen].items())
            found[column] = (rest[chosen] - known) / pivot
        return found


def times(rows: Rows, vector: Sequence[int]) -> list[int]:
    return [sum(entry * vector[column] for column, entry in row.items()) for row in rows]
