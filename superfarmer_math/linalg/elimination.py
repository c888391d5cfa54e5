"""Sparse Gaussian elimination in any number type: fractions, or decimals of any precision.

Solves A x = b. Each step takes a pivot A[p, c], and subtracts A[i, c] / A[p, c] times row p from
every other row i that is left. The steps are recorded, so that they serve for any b.
sympy's `DomainMatrix` is no substitute: on 200 unknowns it is ten times slower than long decimals.
"""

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
        rows_with: dict[int, set[int]] = {column: set() for column in range(len(rows))}
        for place, row in enumerate(rows):
            for column in row:
                rows_with[column].add(place)
        while rows_with:
            # The emptiest column fills in least, and its largest entry is a stable pivot.
            column = min(rows_with, key=lambda each: len(rows_with[each]))
            entries = {place: self._rows[place].pop(column) for place in rows_with.pop(column)}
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
                rows_with[other].remove(chosen)
                rows_with[other].update(entries)
            for place, multiple in multiples:
                target = self._rows[place]
                for other, entry in pivot_row.items():
                    target[other] = target.get(other, 0) - multiple * entry
            self._steps.append((chosen, column, pivot, multiples))

    def solve(self, right: Sequence[int]) -> list[Any]:
        """The x with A x = right: the recorded steps, then back substitution."""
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
    """The product A @ vector, in Python's unbounded integers."""
    return [sum(entry * vector[column] for column, entry in row.items()) for row in rows]


def row_norms(rows: Rows) -> list[int]:
    """The sum of the absolute entries of each row."""
    return [sum(map(abs, row.values())) for row in rows]
