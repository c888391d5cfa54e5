"""Finds the unknowns of x = g + Q x that must be equal, so that each is solved for once.

A partition of the nodes is a *lumping* if any two nodes i and j of one group have

    g[i] = g[j]    and    sum(Q[i, k] for k in G) = sum(Q[j, k] for k in G) for every group G.

Then x is constant on each group. Starting from the groups of equal gain, groups are split by a
hash of those sums, which is quick on a chain of any size. The result is then checked exactly.
"""

import itertools
import math
from collections.abc import Hashable, Sequence
from typing import Any

import numpy as np
from scipy import sparse

from superfarmer_math.linalg.elimination import Rows
from superfarmer_math.linalg.lifting import as_matrix
from superfarmer_math.linalg.rational import Solved, solve_exactly
from superfarmer_math.support.arrays import distinct


def exact_total(weights: Rows, scales: Sequence[int], right: Sequence[int]) -> Solved:
    """The x with scales[i] x[i] = right[i] + (weights @ x)[i], as numerators over one denominator.

    Nodes that must have the same x are solved for once, if the weights fit machine integers.
    """
    group_of = examples = list(range(len(weights)))
    if max((sum(row.values()) for row in weights), default=math.inf) < 2**62:
        entries = np.array([weight for row in weights for weight in row.values()], np.int64)
        gains = list(zip(scales, right, strict=True))
        group_of, examples, weights = _groups(as_matrix(weights, entries), gains)
    system = [{target: -weight for target, weight in row.items()} for row in weights]
    for group, (row, node) in enumerate(zip(system, examples, strict=True)):
        row[group] = row.get(group, 0) + scales[node]
    found, common = solve_exactly(system, [right[node] for node in examples])
    return [found[group] for group in group_of], common


def _groups(weights: Any, gains: Sequence[Hashable]) -> tuple[list[int], list[int], Rows]:
    """Groups whose nodes have the same gain, and the same weight into each group.

    Returns each node's group, one node of each group, and the weights from group to group.

    weights : (nodes, nodes) sparse integers, Q times its denominator
    gains   : (nodes,)
    """
    kinds: dict[Hashable, int] = {}
    group_of = np.array([kinds.setdefault(gain, len(kinds)) for gain in gains], np.int64)
    count, nodes, random = len(kinds), np.arange(len(gains)), np.random.default_rng(0)
    while True:
        hashes = weights @ random.integers(2**62, size=count)[group_of]  # Overflow does no harm.
        ranks = np.unique(hashes, return_inverse=True)[1]
        groups, split = distinct(np.column_stack([group_of, ranks]))
        if len(groups) > count:
            group_of, count = split, len(groups)
            continue
        examples = np.unique(group_of, return_index=True)[1]
        members = sparse.csr_array((np.ones_like(nodes), (nodes, group_of)), (len(nodes), count))
        into = weights @ members
        # Two hashes may have collided. Then the next round draws new ones.
        if not (into != into[examples[group_of]]).nnz:
            return group_of.tolist(), examples.tolist(), _rows_of(into[examples])


def _rows_of(weights: Any) -> list[dict[int, int]]:
    """A sparse matrix of integers, in Python's own."""
    targets, entries = weights.indices.tolist(), weights.data.tolist()
    return [
        dict(zip(targets[start:end], entries[start:end], strict=True))
        for start, end in itertools.pairwise(weights.indptr.tolist())
    ]
