"""Finds the unknowns of x = g + Q x that must be equal, so that each is solved for once.

A partition of the nodes is a *lumping* if any two nodes i and j of one group have

    g[i] = g[j]    and    sum(Q[i, k] for k in G) = sum(Q[j, k] for k in G) for every group G.

Then x is constant on each group. Starting from the groups of equal gain, groups are split by a
hash of those sums, which is quick on a chain of any size. The result is then checked exactly.
"""

from collections.abc import Hashable, Sequence
from typing import Any, NamedTuple

import numpy as np
from scipy import sparse

from superfarmer_math.support.arrays import Integers, distinct


class Groups(NamedTuple):
    """Each node's group, one node of each group, and the weights from group to group."""

    group_of: Integers
    examples: Integers
    weights: Any


def lumped_groups(weights: Any, gains: Sequence[Hashable]) -> Groups:
    """Groups whose nodes have the same gain, and the same weight into each group.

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
            return Groups(group_of, examples, into[examples])
