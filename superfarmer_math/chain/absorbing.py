"""The mathematics of an absorbing chain whose moves have whole weights over one denominator.

Each step is a turn. Q[i, j] (`moves`) is the chance to go from node i to node j, and w[i] the
chance to win from i in one turn. Each quantity solves a linear system in Q:

    chance of ever winning    h = w + Q h
    expected turns            u = 1 + Q u
    expected squared turns    s = 2 u - 1 + Q s
    expected visits           v = e + v Q,    where e is 1 at the start and 0 elsewhere

Which nodes can win, are sure to win, or lie in a closed class is settled by graph search, so every
system is posed on nodes where it has one solution.

The bounds rest on this: if u is finite and its residual |1 + Q u - u| is at most d < 1 at every
node, then u / (1 + d) <= the expected turns <= u / (1 - d). The rounding is counted into d.
"""

from __future__ import annotations

import contextlib
import functools
import math
import sys
from collections.abc import Callable, Sequence
from typing import Any, TypeVar

import numpy as np
from numpy.typing import NDArray
from scipy import sparse
from scipy.sparse import csgraph

from superfarmer_math.chain.exact_number import ExactNumber
from superfarmer_math.linalg.blocks import solve_in_blocks
from superfarmer_math.linalg.floats import blocks_of
from superfarmer_math.linalg.total_reward import (
    LONG_STAY,
    chances_of,
    exact_total_reward,
    rows_of,
    too_long,
    total_reward,
)
from superfarmer_math.support.arrays import Floats, Indices, Integers, Mask
from superfarmer_math.support.errors import NoAnswer, NotConverged, TooLarge
from superfarmer_math.support.threads import run_chunks, thread_count

Result = TypeVar("Result")

WON = -1
"""Stands for a node once the game is won. As an index it finds a value appended for that case."""

_EPSILON = float(np.finfo(float).eps)
_GOOD_ENOUGH = 1e-9
_ROWS_AT_ONCE = 16_384


def _in_parts(function: Callable[[slice], Result], rows: int) -> list[Result]:
    """`function` of each stretch of rows. Short ones stay in the cache, and share the cores."""
    parts = [slice(at, min(at + _ROWS_AT_ONCE, rows)) for at in range(0, rows or 1, _ROWS_AT_ONCE)]
    return run_chunks(function, parts, thread_count(None)) if parts[1:] else [function(parts[0])]


def weighted_sum(targets: NDArray[Any], weights: Integers, width: int) -> sparse.csr_array:
    """A matrix whose row i has `weights[k]` added at `targets[i, k]`, unless that is `WON`.

    targets : (rows, outcomes)
    weights : (outcomes,)
    result  : (rows, width)
    """

    def summed(rows: slice) -> Any:
        some = targets[rows]
        kept = some != WON
        starts = np.concatenate([[0], np.cumsum(kept.sum(axis=1))]).astype(np.int32)
        entries = np.broadcast_to(weights, some.shape)[kept], some[kept].astype(np.int32), starts
        part = sparse.csr_array(entries, shape=(len(some), width))
        part.sum_duplicates()
        return part.copy()  # Gives back the room of the duplicates.

    return sparse.csr_array(sparse.vstack(_in_parts(summed, len(targets)), "csr"))


def leading_to(moves: Any, targets: Mask) -> Mask:
    """The nodes from which a target can be reached, the targets included.

    moves   : (nodes, nodes) sparse
    targets : (nodes,), as is the result
    """
    if targets.all() or not targets.any():
        return targets.copy()
    steps = csgraph.dijkstra(
        moves.T, indices=np.flatnonzero(targets), unweighted=True, min_only=True
    )
    return np.asarray(np.isfinite(steps))


class Absorbing:
    """`weights[i, j]` of `denominator` rolls lead from node i to node j. The others win.

    weights, moves : (nodes, nodes) sparse: the counts of rolls, and Q
    wins           : (nodes,) the count of rolls that win, which is w times the denominator
    """

    _entry_roundings = 0
    """How many more times than once an entry of Q or w may have been rounded."""

    def __init__(self, weights: sparse.csr_array, denominator: int) -> None:
        self.weights, self.denominator = weights, denominator
        self.size = weights.shape[0]
        self.wins: NDArray[Any] = denominator - weights @ np.ones(self.size, np.int64)
        self.moves = chances_of(weights, denominator)

    @classmethod
    def from_outcomes(cls, next_nodes: NDArray[Any], weights: Integers) -> Absorbing:
        """The chain in which outcome k, of weight `weights[k]`, takes i to `next_nodes[i, k]`."""
        return cls(weighted_sum(next_nodes, weights, len(next_nodes)), int(weights.sum()))

    @functools.cached_property
    def can_win(self) -> Mask:
        """(nodes,) whether some sequence of rolls wins."""
        # Every game comes to a win or to a closed class.
        return leading_to(self.moves, self.wins > 0) if self.closed.any() else ~self.closed

    @functools.cached_property
    def sure(self) -> Mask:
        """(nodes,) whether a win is almost sure: no rolls lead to a node that cannot win."""
        return ~leading_to(self.moves, ~self.can_win)

    @functools.cached_property
    def closed(self) -> Mask:
        """The nodes that a game, once there, returns to for ever."""
        # A strongly connected class is closed if no move leaves it, and none wins.
        classes, is_open = self.classes, np.zeros(self.size, bool)

        def mark_open(nodes: Integers, part: slice) -> None:
            moves = self.moves[nodes[part]]
            sources = np.repeat(classes[nodes[part]], np.diff(moves.indptr))
            is_open[sources[sources != classes.take(moves.indices)]] = True

        is_open[classes[self.wins > 0]] = True
        for stride in (64, 1):  # A few nodes settle most large classes.
            nodes = np.flatnonzero(~is_open[classes])[::stride]
            _in_parts(functools.partial(mark_open, nodes), len(nodes))
        return ~is_open[classes]

    @functools.cached_property
    def classes(self) -> Indices:
        """(nodes,) the strongly connected class of each."""
        return blocks_of(self.moves)

    def is_sure(self, node: int) -> bool:
        """Whether a win is almost sure, for a node or `WON`."""
        return node == WON or bool(self.sure[node])

    def chance(self, node: int) -> float:
        """The chance of ever winning."""
        return 1.0 if self.is_sure(node) else min(float(self._chances[node]), 1.0)

    def chance_of_never(self, node: int) -> float:
        """One less the chance of ever winning, accurate even where it is tiny."""
        if (ever := self.chance(node)) < 0.5 or self.is_sure(node):
            return 1 - ever
        return float(self._chances_of_never[node])

    def mean(self, node: int) -> float:
        """The expected turns u, which are infinite unless a win is sure."""
        return float(self._proved_means[0][node]) if self.is_sure(node) else math.inf

    def bounds(self, node: int) -> tuple[float, float]:
        """Two floats that are proved to enclose the expected turns."""
        mean = self.mean(node)
        if mean in (0, math.inf):
            return mean, mean
        residual = self._proved_means[1] + 4 * _EPSILON  # For the two sums and divisions below.
        return max(mean / (1 + residual), 1.0), mean / (1 - residual)

    def variance(self, node: int) -> float:
        """The variance of the turns, which solves x = g + Q x.

        g[i] is the variance, over one roll from i, of the expected turns that are then left.
        """
        if node == WON or not self.sure[node]:
            return 0.0 if node == WON else math.inf
        if self._proved_means[0].max() > LONG_STAY:
            with contextlib.suppress(TooLarge):
                variance = self._exact_variance(node)
                return float(variance) if variance < sys.float_info.max else math.inf
        # Summing each turn's own variance avoids the cancellation in E[T^2] - E[T]^2.
        means, sources = self._proved_means[0], self._sources()
        deviations = self.moves.data * (1 + means[self.weights.indices] - means[sources]) ** 2
        gains = self.wins / self.denominator * (1 - means[:-1]) ** 2
        gains += np.bincount(sources, deviations, self.size)
        return float(self._total(gains, self.sure)[node])

    def visits(self, start: int) -> Floats:
        """The expected turns at each node, for a chain that was explored from `start`."""
        if start == WON:
            return np.zeros(self.size)
        first = (np.arange(self.size) == start).astype(float)
        visits = self._total(first, ~self.closed, backwards=True)
        visits[self.closed] = math.inf
        return visits

    def exact_mean(self, node: int) -> ExactNumber:
        """The expected turns u as a fraction."""
        self._require_sure(node, "expected turns are")
        numerators, denominator = self._exact_means
        return ExactNumber(0 if node == WON else numerators[node], denominator)

    def exact_variance(self, node: int) -> ExactNumber:
        """The variance s - u**2 as a fraction."""
        self._require_sure(node, "variance is")
        return self._exact_variance(node)

    def require_fractions(self) -> None:
        """Raises `NoAnswer` if the chances are known only as floats."""

    def common_denominator(self) -> int:
        """A denominator of every entry of Q."""
        return self.denominator

    def whole_rows(self) -> list[dict[int, int]]:
        """Each row of Q times `common_denominator`, in Python's integers."""
        return rows_of(self.weights)

    def _exact_variance(self, node: int) -> ExactNumber:
        if node == WON:
            return ExactNumber(0, 1)
        means, scale = self._exact_means
        squares, denominator = self._solve_exactly([2 * mean - scale for mean in means], self.sure)
        spread = squares[node] * scale - means[node] ** 2 * denominator
        return ExactNumber(spread, denominator * scale**2)

    def _require_sure(self, node: int, subject: str) -> None:
        if not self.is_sure(node):
            raise NoAnswer(
                f"The {subject} infinite, so there is no fraction: this play is not sure to win. "
                f"Its chance of ever winning is {self.chance(node):.6g}."
            )
        self.require_fractions()

    def _sources(self) -> Integers:
        """(moves,) the node that each stored move leaves. `weights.indices` has where it goes."""
        return np.repeat(np.arange(self.size), np.diff(self.weights.indptr))

    def _total(self, gains: Floats, among: Mask, *, backwards: bool = False) -> Floats:
        """x = gains + Q x among some nodes, or `backwards` x = gains + x Q, and 0 elsewhere."""
        exactly = functools.partial(self._solve_exactly, among=among, backwards=backwards)
        return total_reward(self.moves, gains, among, exactly, backwards=backwards)

    def _solve_exactly(
        self, gains: Sequence[int], among: Mask, *, backwards: bool = False
    ) -> tuple[list[int], int]:
        """The same in fractions, as numerators over one denominator."""
        places = np.flatnonzero(among)
        kept = self.weights[places][:, places]
        kept = sparse.csr_array(kept.T) if backwards else kept
        own = [gains[place] for place in places.tolist()]
        numerators, common = exact_total_reward(kept, self.denominator, own)
        found = np.zeros(self.size, object)
        found[places] = np.array(numerators, object)
        return found.tolist(), common

    @functools.cached_property
    def _chances(self) -> Floats:
        return self._total(self.wins / self.denominator, self.can_win)

    @functools.cached_property
    def _chances_of_never(self) -> Floats:
        return self._total(self.moves @ ~self.can_win, self.can_win & ~self.sure)

    @functools.cached_property
    def _exact_means(self) -> tuple[list[int], int]:
        return self._solve_exactly([1] * self.size, self.sure)

    @functools.cached_property
    def _proved_means(self) -> tuple[Floats, float]:
        """The means, with a last 0 for `WON`, and the d of the bounds."""
        sure, means = self.sure, np.zeros(self.size + 1)
        try:
            moves = self.moves if sure.all() else self.moves[sure][:, sure]
            means[:-1][sure] = solve_in_blocks(
                moves, np.ones(moves.shape[0]), None, self.classes[sure]
            )
            residual = float(
                np.max(_in_parts(lambda rows: self._residual_bound(means, rows), self.size))
            )
        except NotConverged:
            residual = math.inf
        if residual <= _GOOD_ENOUGH:
            return means, residual
        try:  # A game of millions of turns is past what floats can prove, but not fractions.
            numerators, denominator = self._exact_means
            return np.array([*(each / denominator for each in numerators), 0]), _EPSILON
        except (TooLarge, OverflowError) as error:
            if residual < 1e-3:
                return means, residual
            raise too_long(error) from error

    def _residual_bound(self, means: Floats, rows: slice) -> float:
        """An upper bound on |1 + Q u - u| in some rows, from differences, which round little."""
        moves, own = self.moves[rows], means[rows]
        counts = np.diff(moves.indptr)
        sources = np.repeat(np.arange(len(own)), counts)
        terms = moves.data * (means.take(moves.indices) - own.take(sources))
        # w and a row of Q add up to 1, so (Q u - u)[i] = sum(Q[i, j] (u[j] - u[i])) - w[i] u[i].
        leaving = self.wins[rows] / self.denominator * own
        step = 1 - leaving + np.bincount(sources, terms, len(own))
        size = 1 + np.abs(leaving) + np.bincount(sources, np.abs(terms), len(own))
        # A sum of n terms rounds by under n epsilons of its size. Forming the terms adds a few.
        rounding = (counts + 6 + self._entry_roundings) * _EPSILON * size
        return float((np.abs(step) + rounding)[self.sure[rows]].max(initial=0))
