"""Solves x = gains + Q x for a chain that is sure to be left, with whole weights behind Q.

Floats lose about as many digits as a stay in the chain has. So a very long stay is solved in
fractions, and only the answer is rounded.

Q (`moves`) is `weights` / `denominator`, with `weights` a sparse (nodes, nodes) matrix of integers.
`gains` and x have shape (nodes,): what one visit earns, and the expected total from each node.
"""

import itertools
import math
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
from scipy import sparse

from superfarmer_math.linalg.blocks import solve_in_blocks
from superfarmer_math.linalg.lumping import lumped_groups
from superfarmer_math.linalg.rational import refuse_many, solve_exactly
from superfarmer_math.support.arrays import Floats, Mask
from superfarmer_math.support.errors import NotConverged, TooLarge

LONG_STAY = 1e6
_TOO_LONG_FOR_FLOATS = 1e12
_SWEEPS = 200

_Exactly = Callable[[Sequence[int]], tuple[list[int], int]]


def rows_of(weights: Any) -> list[dict[int, int]]:
    """A sparse matrix of integers, in Python's own."""
    targets, entries = weights.indices.tolist(), weights.data.tolist()
    return [
        dict(zip(targets[start:end], entries[start:end], strict=True))
        for start, end in itertools.pairwise(weights.indptr.tolist())
    ]


def chances_of(weights: Any, denominator: int) -> sparse.csr_array:
    """Q itself, each entry correctly rounded."""
    entries = weights.data / denominator, weights.indices, weights.indptr
    return sparse.csr_array(entries, shape=weights.shape)


def exact_total_reward(
    weights: Any, denominator: int, gains: Sequence[int]
) -> tuple[list[int], int]:
    """The solution as numerators over one denominator."""
    refuse_many(len(gains))
    group_of, examples, merged = lumped_groups(weights, gains)
    rows = [{target: -weight for target, weight in row.items()} for row in rows_of(merged)]
    for group, row in enumerate(rows):
        row[group] = row.get(group, 0) + denominator
    found, common = solve_exactly(rows, [gains[node] * denominator for node in examples.tolist()])
    return [found[group] for group in group_of.tolist()], common


def total_reward(
    moves: Any, gains: Floats, among: Mask, exactly: _Exactly, *, backwards: bool = False
) -> Floats:
    """The solution among some nodes and 0 elsewhere, for gains that are not negative.

    `backwards` solves x = gains + x Q instead. `exactly` solves the same for whole gains.
    """
    gains = np.where(among, gains, 0)
    if not among.all():
        moves = moves[among][:, among]
    if (stay := _longest_stay(moves)) > LONG_STAY:
        try:
            return np.array(_through_fractions(exactly, gains))
        except (TooLarge, OverflowError) as error:
            if stay > _TOO_LONG_FOR_FLOATS:
                raise too_long(error) from error
    found = np.zeros(len(among))
    found[among] = _in_floats(sparse.csr_array(moves.T) if backwards else moves, gains[among])
    return found


def too_long(error: Exception) -> NotConverged:
    """The error for a chain that neither floats nor fractions can solve."""
    return NotConverged(f"The game is too long for floats, and fractions cannot stand in: {error}")


def _longest_stay(moves: Any) -> float:
    """The most steps expected before the chain is left, or `inf` if floats cannot tell."""
    try:
        stays = solve_in_blocks(moves, np.ones(moves.shape[0]))
    except NotConverged:
        return math.inf
    return float(stays.max(initial=0)) if (stays > 0).all() else math.inf


def _in_floats(moves: Any, gains: Floats) -> Floats:
    found = np.maximum(solve_in_blocks(moves, gains, gains + gains.sum() / (len(gains) + 1)), 0)
    # The solve is accurate next to its largest entry. Sweeps only add, so they mend the tiny ones.
    for _ in range(_SWEEPS):
        before, found = found, gains + moves @ found
        if (np.abs(found - before) <= 1e-13 * found).all():
            break
    return found


def _through_fractions(exactly: _Exactly, gains: Floats) -> list[float]:
    """x correctly rounded. A float is a fraction over a power of 2, so the gains scale exactly."""
    ratios = [gain.as_integer_ratio() for gain in gains.tolist()]
    scale = max(below for _, below in ratios)
    whole = [above * (scale // below) for above, below in ratios]
    numerators, common = exactly(whole)
    return [numerator / (common * scale) for numerator in numerators]
