"""Solves a large x = g + Q x in floats, one strongly connected block after another.

With the blocks in an order in which each leads only to itself and to earlier ones, block B solves

    x[B] = (g[B] + Q[B, earlier] x[earlier]) + Q[B, B] x[B].

Each block has fewer slow modes than the whole, and a state that is never returned to has none.
"""

import itertools
from typing import Any

import numpy as np
from scipy import sparse
from scipy.sparse import linalg

from superfarmer_math.linalg.floats import blocks_of, solve_transient
from superfarmer_math.support.arrays import Floats, Indices
from superfarmer_math.support.threads import run_chunks, thread_count

_IN_BLOCKS_FROM, _RUN = 50_000, 8_000
_STEPS = 150
_ROUNDING = 4 * float(np.finfo(float).eps)
_ENTRIES_A_THREAD = 400_000


def solve_in_blocks(
    moves: Any, gains: Floats, guess: Floats | None = None, blocks: Indices | None = None
) -> Floats:
    """As `solve_transient`. It proves nothing either.

    moves        : (n, n) sparse
    gains, guess : (n,), as is the result
    blocks       : (n,) `blocks_of(moves)`, if the caller has it
    """
    size = len(gains)
    if size <= _IN_BLOCKS_FROM:
        return solve_transient(moves, gains, guess)
    # scipy numbers a block after all that it leads to. It does not promise so, hence the check.
    block_of = blocks_of(moves) if blocks is None else blocks
    order, sizes = np.argsort(block_of, kind="stable"), np.bincount(block_of)
    place, ends = np.empty(size, moves.indices.dtype), np.cumsum(sizes)
    place[order] = np.arange(size)
    # A large block is solved alone, and small ones in runs.
    large = sizes >= _RUN
    cuts = ends[large | np.append(large[1:], True) | (np.diff(ends // _RUN, prepend=0) > 0)]
    found = np.zeros(size)
    for first, end in itertools.pairwise(sorted({0, *cuts.tolist()})):
        own = order[first:end]
        rows = moves[own]
        rows = sparse.csr_array((rows.data, place.take(rows.indices), rows.indptr), rows.shape)
        if rows.indices.max(initial=0) >= end:
            return solve_transient(moves, gains, guess)
        start = None if guess is None else guess[own]
        found[first:end] = _solve_block(rows[:, first:end], gains[own] + rows @ found, start)
    return np.asarray(found[place])


def _solve_block(moves: Any, gains: Floats, guess: Floats | None) -> Floats:
    """One long run of BiCGStab mostly settles a block, in fewer steps than two with a restart."""
    size, threads = len(gains), min(thread_count(None), moves.nnz // _ENTRIES_A_THREAD)
    edges = np.linspace(0, size, threads + 1, dtype=int)
    parts = [moves[first:end] for first, end in itertools.pairwise(edges)] if threads > 1 else []
    leaving = 1 - moves.diagonal()

    def less_one_step(x: Floats) -> Floats:
        """(I - Q) x, scaled to a diagonal of ones."""
        step = (
            np.concatenate(run_chunks(lambda part: part @ x, parts, threads))
            if parts
            else moves @ x
        )
        np.subtract(x, step, out=step)
        return np.asarray(np.divide(step, leaving, out=step))

    with np.errstate(all="ignore"):
        system = linalg.LinearOperator(moves.shape, less_one_step, dtype=float)
        found = linalg.bicgstab(
            system, gains / leaving, x0=guess, rtol=2 * _ROUNDING, maxiter=_STEPS
        )[0]
        residual = np.abs(gains + moves @ found - found).max()
    if residual <= 4 * _ROUNDING * np.abs(found).max() < np.inf:
        return np.asarray(found)
    return solve_transient(moves, gains, found if residual < np.abs(gains).max() else guess)
