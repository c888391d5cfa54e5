"""The absorbing chain of a strategy that draws its exchange at random.

C[i, r] is the chance that node i chooses row r, and R[r, j] the chance that this row then rolls to
node j. The moves are their product,

    Q = C R.

The chances in C need have no small common denominator, and may be floats. So Q is kept in floats,
and is multiplied out in whole numbers only when a fraction is asked for.
"""

from __future__ import annotations

import functools
import math
from collections.abc import Sequence
from fractions import Fraction

import numpy as np
from scipy import sparse

from superfarmer_math.chain.absorbing import Absorbing
from superfarmer_math.linalg.rational import refuse_many, solve_exactly
from superfarmer_math.linalg.total_reward import chances_of, rows_of
from superfarmer_math.model.answers import Objects
from superfarmer_math.support.arrays import Floats, Indices, Mask
from superfarmer_math.support.errors import NoAnswer

_LEAST_CHANCE = 1e-280
"""A smaller chance could underflow to 0, and a win that is possible would then seem not to be."""


def as_floats(chances: Objects) -> Floats:
    return chances.astype(np.float64).clip(_LEAST_CHANCE)


def require_fractions(chances: Objects) -> None:
    """Raises `NoAnswer` if some chance is known only as a rounded float."""
    if rounded := next((chance for chance in chances if isinstance(chance, float)), None):
        raise NoAnswer(
            f"The strategy has the chance {rounded!r}, a rounded float, so there is no exact "
            "fraction. Give its chances as fractions.Fraction, or use bounds()."
        )


class RandomAbsorbing(Absorbing):
    """Here `weights` and `wins` are the chances themselves, over a denominator of 1.

    nodes, rows, chances : (choices,) the entries of C, in order of node
    rolls                : (rows, nodes) sparse, R times `sides`. The rolls that it lacks win
    """

    def __init__(
        self, nodes: Indices, rows: Indices, chances: Objects, rolls: sparse.csr_array, sides: int
    ) -> None:
        self._choices, self._rolls, self._sides = (nodes, rows, chances), rolls, sides
        self.size, self.denominator = rolls.shape[1], 1
        entries = as_floats(chances), (nodes.astype(np.int32), rows.astype(np.int32))
        choosing = sparse.csr_array(entries, (self.size, rolls.shape[0]))
        self.weights = self.moves = sparse.csr_array(choosing @ chances_of(rolls, sides))
        self.wins = choosing @ ((sides - rolls @ np.ones(self.size, np.int64)) / sides)
        # An entry adds up one product for each choice, and each factor was rounded a few times.
        self._entry_roundings = int(np.bincount(nodes).max(initial=0)) + 8

    def require_fractions(self) -> None:
        require_fractions(self._choices[2])

    def common_denominator(self) -> int:
        return math.lcm(*set(self._scaled_rows[1]))

    def whole_rows(self) -> list[dict[int, int]]:
        common = self.common_denominator()
        return [
            {node: weight * (common // own) for node, weight in row.items()}
            for row, own in zip(*self._scaled_rows, strict=True)
        ]

    def _solve_exactly(
        self, gains: Sequence[int], among: Mask, *, backwards: bool = False
    ) -> tuple[list[int], int]:
        # With W the whole rows and D their denominators, (D - W) x = D gains.
        # Backwards, x = y D where y (D - W) = gains.
        (rows, scales), kept = self._scaled_rows, among.tolist()
        system = [{node: scale} for node, scale in enumerate(scales)]
        for node in np.flatnonzero(among).tolist():
            for target, weight in rows[node].items():
                if kept[target]:
                    row, column = (target, node) if backwards else (node, target)
                    system[row][column] = system[row].get(column, 0) - weight
        gains = [gain * own for gain, own in zip(gains, kept, strict=True)]
        if not backwards:
            return solve_exactly(
                system, [g * scale for g, scale in zip(gains, scales, strict=True)]
            )
        found, common = solve_exactly(system, gains)
        return [each * scale for each, scale in zip(found, scales, strict=True)], common

    @functools.cached_property
    def _scaled_rows(self) -> tuple[list[dict[int, int]], list[int]]:
        """Each row of Q in whole numbers, over a denominator of its own."""
        refuse_many(self.size)
        nodes, chosen, chances = (each.tolist() for each in self._choices)
        starts, rolls = np.searchsorted(nodes, range(self.size + 1)).tolist(), rows_of(self._rolls)
        rows, denominators = [], []
        for node in range(self.size):
            own = slice(starts[node], starts[node + 1])
            shares = list(map(Fraction, chances[own]))
            scale = math.lcm(*(share.denominator for share in shares))
            ways = [int(share * scale) for share in shares]
            row: dict[int, int] = {}
            for way, choice in zip(ways, chosen[own], strict=True):
                for target, weight in rolls[choice].items():
                    row[target] = row.get(target, 0) + way * weight
            rows.append(row)
            denominators.append(sum(ways) * self._sides)  # Floats may sum to a hair off 1.
        return rows, denominators
