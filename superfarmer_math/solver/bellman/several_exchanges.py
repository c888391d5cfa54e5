"""The first half of a Bellman update where a turn may have several exchanges.

    M(0) = W,    M(k)(herd) = min over no exchange and each single one of M(k - 1)(herd after it)

and the turn's choice is worth M(limit). So the kernel for one exchange runs `limit` times, or until
nothing changes, and the nets are never listed. A minimum is exact, so the error of a step is as
with one exchange. The *passing* herds are those that a turn can hold before its last exchange.
"""

import itertools
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from superfarmer_math.game import turn
from superfarmer_math.game.rules import Rules
from superfarmer_math.model import limits
from superfarmer_math.model.exchange_table import Restriction
from superfarmer_math.model.grid import Grid, grid_of
from superfarmer_math.solver.bellman.choosing import Choosing, prefixes, starts
from superfarmer_math.support.arrays import Floats, Indices, Integers

_SCOPES_KEPT = 4


class _Passing(NamedTuple):
    herds: Indices  # as prefixes
    targets: NDArray[np.int16]  # (rows,) how far into each row their exchanges lead


def choosing_for(rules: Rules, restriction: Restriction, threads: int) -> Choosing:
    if rules.exchanges_per_turn == 1:
        return Choosing(grid_of(rules), restriction, threads)
    return SeveralExchanges(grid_of(rules), restriction, threads, turn.most_exchanges(rules))


class SeveralExchanges(Choosing):
    """Up to `most` exchanges a turn, which may be infinite."""

    def __init__(self, grid: Grid, restriction: Restriction, threads: int, most: float) -> None:
        super().__init__(grid, restriction, threads)
        self._most, self._room = most, grid.wins_from
        self._passing: dict[bytes, _Passing] = {}

    def core_lengths(self) -> Indices:
        """Herds that can win within the limit leave the core: M of 1 for not having won is 0."""
        lengths = super().core_lengths()
        starts(lengths, limits.MAX_CORE, "herds that one exchange does not win")
        herds = prefixes(lengths)
        reached = super().targets_of(herds)
        layout = starts(reached, limits.MAX_ROLLED_FROM, "herds to exchange to")
        unwon = np.zeros(layout[-1])
        cells = _cells(prefixes(np.minimum(reached, self._grid.wins_from)), layout)
        unwon[cells] = 1
        floors, left = np.zeros(self._grid.rows // self._grid.sizes[1]), -1
        for _ in self._counting(self._most):
            still, _ = self._one_more(herds, layout, unwon, floors)
            unwon[cells] = 0
            cells = _cells(herds, layout)[still > 0]
            unwon[cells] = 1
            rows = layout.searchsorted(cells, "right") - 1
            lengths[:] = 0
            np.maximum.at(lengths, rows, (cells + 1 - layout[rows]).astype(np.int32))
            herds = prefixes(lengths)
            if left == (left := len(cells)):
                break
        # A part of the core with gaps overstates its targets, and must not leave the whole's.
        passing, self._room = self._passing_from(herds).herds, np.zeros_like(self._room)
        self._room[passing[:, 0]] = passing[:, 1]
        return lengths

    def targets_of(self, choosing: Indices) -> NDArray[np.int16]:
        return self._passing_from(choosing).targets.copy()

    def choose(
        self,
        choosing: Indices,
        core: Indices,
        rolled_from: Indices,
        rolling: Floats,
        floors: Floats,
        cost: float,
        growth: float,
        out: Floats,
        chosen: Indices,
    ) -> None:
        """`chosen` is the cell after the last exchange. M takes the place of W only meanwhile."""
        if not len(choosing):
            return
        passing = self._passing_from(choosing).herds
        cells, floors = _cells(passing, rolled_from), floors.copy()
        planes, firsts = (
            passing[:, 0] // self._grid.sizes[1],
            np.cumsum(passing[:, 1]) - passing[:, 1],
        )
        means, rolls_from = rolling[cells], np.arange(len(rolling), dtype=np.int32)
        try:
            for _ in self._counting(self._most - 1):
                least, where = self._one_more(passing, rolled_from, rolling, floors)
                if np.array_equal(least, rolling[cells]):
                    break
                rolling[cells], rolls_from[cells] = least, rolls_from[where]
                np.minimum.at(floors, planes, np.minimum.reduceat(least, firsts))
            super().choose(choosing, core, rolled_from, rolling, floors, cost, growth, out, chosen)
        finally:
            rolling[cells] = means
        done = _cells(choosing, core)
        chosen[done] = rolls_from[chosen[done]]

    def _one_more(
        self, herds: Indices, layout: Indices, values: Floats, floors: Floats
    ) -> tuple[Floats, Indices]:
        """For each herd of these prefixes, the least of `values` one exchange on, and its cell."""
        own = np.empty_like(layout)  # The kernel reads only the rows of `herds`.
        own[herds[:, 0]] = np.cumsum(herds[:, 1]) - herds[:, 1]
        count = int(herds[:, 1].sum())
        least, where = np.empty(count), np.empty(count, np.int32)
        super().choose(herds, own, layout, values, floors, 0.0, 1.0, least, where)
        return least, where

    def _passing_from(self, choosing: Indices) -> _Passing:
        """A solve steps the same few scopes again and again, so they are remembered."""
        if (known := self._passing.pop(key := choosing.tobytes(), None)) is None:
            known = _Passing(choosing, super().targets_of(choosing))
            for _ in self._counting(self._most - 1):
                further = prefixes(np.minimum(known.targets, self._room))
                if np.array_equal(further, known.herds):
                    break
                known = _Passing(further, super().targets_of(further))
        self._passing = dict([*self._passing.items(), (key, known)][-_SCOPES_KEPT:])
        return known

    @staticmethod
    def _counting(most: float) -> Iterator[int]:
        return itertools.takewhile(lambda number: number <= most, itertools.count(1))


def _cells(herds: Indices, layout: Indices) -> Integers:
    """The rising cells of these prefixes, in a table whose rows start at `layout`."""
    rows, lengths = herds.T
    shifts: Integers = np.repeat(layout[rows] - (np.cumsum(lengths) - lengths), lengths)
    return shifts + np.arange(len(shifts))
