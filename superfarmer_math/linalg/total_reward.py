"""Solves x = gains + Q x for a chain that is sure to be left: in floats, or in fractions.

Q (`moves`) is a sparse (nodes, nodes) matrix of chances, or its transpose. `gains` and x have shape
(nodes,): what one visit earns, and the expected total from each node.
"""

import itertools
import math
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
from scipy import sparse
from scipy.sparse import csgraph

from superfarmer_math.linalg.blocks import solve_in_blocks
from superfarmer_math.linalg.elimination import Rows
from superfarmer_math.linalg.lifting import as_matrix
from superfarmer_math.linalg.lumping import lumped_groups
from superfarmer_math.linalg.rational import Solved, solve_exactly
from superfarmer_math.support.arrays import Floats, Indices, Mask

Solver = Callable[[Floats], Floats]
"""From gains to x in floats. It proves nothing: its caller does."""

LEAST_SCALE = 1e-290
"""Below this a float is about to lose digits."""

_SPARE_SWEEPS, _RESCALINGS = 30, 4


def leading_to(moves: Any, targets: Mask) -> Mask:
    """(nodes,): those from which one of the `targets` can be reached, the targets included."""
    if targets.all() or not targets.any():
        return targets.copy()
    steps = csgraph.dijkstra(
        moves.T, indices=np.flatnonzero(targets), unweighted=True, min_only=True
    )
    return np.asarray(np.isfinite(steps))


def solver(moves: Any, among: Mask, blocks: Indices | None = None) -> Solver:
    """Solves among some nodes, with 0 elsewhere. x is accurate next to its largest entry."""
    if not among.all():
        moves, blocks = moves[among][:, among], None if blocks is None else blocks[among]

    def solve(gains: Floats) -> Floats:
        found = np.zeros(len(among))
        if gains[among].any():
            found[among] = solve_in_blocks(moves, gains[among], None, blocks)
        return found

    return solve


def scaled_solver(moves: Any, among: Mask, sizes: Floats) -> tuple[Solver, Floats]:
    """The same for gains of about these sizes, but even the tiny entries of x are accurate.

    It comes with x for the sizes themselves. With D a diagonal matrix near that x, the chain
    D^-1 Q D has a solution near 1 at every node.
    """
    among = among & leading_to(moves, among & (sizes > 0))
    moves, sizes = moves[among][:, among], sizes[among]
    # Sweeps only add, so they approach x from below and never drown a tiny entry.
    least, spare = sizes, _SPARE_SWEEPS
    while spare:
        before, least = least, sizes + moves @ least
        spare -= int(np.count_nonzero(least) == np.count_nonzero(before))
    scale = least = np.maximum(least, LEAST_SCALE)
    for _ in range(_RESCALINGS):
        before = scale
        ratios = solve_in_blocks(scaled(moves, scale), sizes / scale, np.ones(len(scale)))
        scale = np.maximum(scale * ratios, least)
        if scale.size == 0 or (scale / before).max() < 1e4 * (scale / before).min():
            break
    near_one = solver(scaled(moves, scale), np.ones(len(scale), bool))

    def solve(gains: Floats) -> Floats:
        found = np.zeros(len(among))
        found[among] = scale * near_one(gains[among] / scale)
        return found

    own = np.zeros(len(among))
    own[among] = before * ratios.clip(0)
    return solve, own


def scaled(moves: Any, scale: Floats) -> sparse.csr_array:
    """D^-1 Q D, where D has the (nodes,) `scale` on its diagonal."""
    entries = moves.data * (scale.take(moves.indices) / np.repeat(scale, np.diff(moves.indptr)))
    return sparse.csr_array((entries, moves.indices, moves.indptr), moves.shape)


def exact_total(weights: Rows, scales: Sequence[int], right: Sequence[int]) -> Solved:
    """The x with scales[i] x[i] = right[i] + (weights @ x)[i], as numerators over one denominator.

    Nodes that must have the same x are solved for once, if the weights fit machine integers.
    """
    group_of = examples = list(range(len(weights)))
    if max((sum(row.values()) for row in weights), default=math.inf) < 2**62:
        entries = np.array([weight for row in weights for weight in row.values()], np.int64)
        groups = lumped_groups(as_matrix(weights, entries), list(zip(scales, right, strict=True)))
        group_of, examples = groups.group_of.tolist(), groups.examples.tolist()
        weights = rows_of(groups.weights)
    system = [{target: -weight for target, weight in row.items()} for row in weights]
    for group, (row, node) in enumerate(zip(system, examples, strict=True)):
        row[group] = row.get(group, 0) + scales[node]
    found, common = solve_exactly(system, [right[node] for node in examples])
    return [found[group] for group in group_of], common


def rows_of(weights: Any) -> list[dict[int, int]]:
    """A sparse matrix of integers, in Python's own."""
    targets, entries = weights.indices.tolist(), weights.data.tolist()
    return [
        dict(zip(targets[start:end], entries[start:end], strict=True))
        for start, end in itertools.pairwise(weights.indptr.tolist())
    ]
