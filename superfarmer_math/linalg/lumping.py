"""Finds the unknowns of x = gains + Q x that must be equal, so that each is solved for once.

This is what `lumping` does for symbols, on arrays of whole weights, for chains of any size. Groups
are split by a hash of their rows, which is quick. The result is then checked exactly.
"""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from scipy import sparse

from superfarmer_math.support.arrays import Integers, distinct


class Groups(NamedTuple):
    """Each node's group, one node of each group, and the weights from group to group."""

    group_of: Integers
    examples: Integers
    weights: Any


def lumped_groups(weights: Any, gains: Sequence[int]) -> Groups:
    """Groups whose nodes have the same gain, and the same weight into each group."""
    kinds: dict[int, int] = {}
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
        if not (into != into[examples[group_of]]).nnz:
            return Groups(group_of, examples, into[examples])
