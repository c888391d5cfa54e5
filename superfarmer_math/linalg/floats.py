"""Solves x = g + Q x, that is (I - Q) x = g, in floats. It proves nothing: callers do.

Q (`moves`) is a sparse (n, n) matrix of the chances of moving among states that are sure to be
left, or its transpose, and g (`gains`) is what a visit to each earns. Then x is the expected total
from each state. I - Q is called `system`, and the residual of a guess x is g - (I - Q) x.

Every method here has a limit on its work, counted in operations so that no answer depends on the
clock. A game has few slow modes, so plain Krylov steps usually suffice. Failing that comes a
factorisation, if it is small enough, and else Krylov steps over Gauss-Seidel sweeps.
"""

import functools
import itertools
from collections.abc import Callable
from typing import Any

import numpy as np
from scipy import sparse
from scipy.sparse import csgraph, linalg

from superfarmer_math.support.arrays import Floats, Indices, Mask
from superfarmer_math.support.errors import NotConverged, TooLarge, check_limit
from superfarmer_math.support.threads import run_chunks, run_one, thread_count

Solver = Callable[[Floats], Floats]
"""From gains to x, each of shape (n,)."""

LEAST_SCALE = 1e-290
"""Below this a float is about to lose digits."""

MAX_FACTOR_WORK = 3 * 10**11
"""Multiplications in one factorisation, at worst. A game takes far fewer than are counted."""

_SPARE_SWEEPS, _RESCALINGS = 30, 4
_SCALED_TOLERANCE = 1e-7
_IN_BLOCKS_FROM, _RUN = 50_000, 8_000
_ENTRIES_A_THREAD = 400_000
_FACTOR_AT_ONCE, _FACTOR_AT_MOST = 250, 30_000
_KRYLOV_STEPS, _REFINEMENTS = 300, 5
_KRYLOV_WORK, _FEWEST_STEPS = 5 * 10**9, 150
"""Steps times entries in one attempt, and the steps that even the largest system is allowed."""

_ROUNDING = 4 * float(np.finfo(float).eps)
_NOISE = 16
"""A row's sum of up to 50 terms may round by this many times as much."""

_DIAGONAL_PIVOTS: dict[str, Any] = {"diag_pivot_thresh": 0, "options": {"SymmetricMode": True}}
"""Chains are diagonally dominant, so pivots can stay where the ordering put them."""


def solve_among(moves: Any, among: Mask, gains: Floats, blocks: Indices) -> Floats:
    """x among some nodes, with 0 elsewhere. It is accurate next to its largest entry."""
    found = np.zeros(len(among))
    if gains[among].any():
        moves = moves if among.all() else moves[among][:, among]
        found[among] = solve_in_blocks(moves, gains[among], None, blocks[among])
    return found


def scaled_solver(moves: Any, among: Mask, sizes: Floats) -> tuple[Solver, Floats]:
    """A solver among some nodes for gains of about these sizes. Even tiny entries are accurate.

    It comes with x for the sizes themselves. With D a diagonal matrix near that x, the chain
    D^-1 Q D has a solution near 1 at every node. On a large system the solver leaves a residual of
    1e-7 of the scaled gains, so a caller that needs more refines.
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
    near_one = scaled(moves, scale)

    def solve(gains: Floats) -> Floats:
        found = np.zeros(len(among))
        if (shares := gains[among] / scale).any():
            tolerance = _SCALED_TOLERANCE * np.abs(shares).max()
            found[among] = scale * solve_in_blocks(near_one, shares, tolerance=tolerance)
        return found

    own = np.zeros(len(among))
    own[among] = before * ratios.clip(0)
    return solve, own


def scaled(moves: Any, scale: Floats) -> sparse.csr_array:
    """D^-1 Q D, where D has the (nodes,) `scale` on its diagonal."""
    entries = moves.data * (scale.take(moves.indices) / np.repeat(scale, np.diff(moves.indptr)))
    return sparse.csr_array((entries, moves.indices, moves.indptr), moves.shape)


def leading_to(moves: Any, targets: Mask) -> Mask:
    """(nodes,): those from which one of the `targets` can be reached, the targets included."""
    if targets.all() or not targets.any():
        return targets.copy()
    steps = csgraph.dijkstra(
        moves.T, indices=np.flatnonzero(targets), unweighted=True, min_only=True
    )
    return np.asarray(np.isfinite(steps))


def blocks_of(moves: Any) -> Indices:
    """(n,): the number of each unknown's strongly connected block."""
    return np.asarray(csgraph.connected_components(moves, connection="strong")[1], np.int32)


def solve_in_blocks(
    moves: Any,
    gains: Floats,
    guess: Floats | None = None,
    blocks: Indices | None = None,
    tolerance: float = 0,
) -> Floats:
    """Solves a large system one strongly connected block after another.

    With the blocks in an order in which each leads only to itself and to earlier ones, block B has

        x[B] = (g[B] + Q[B, earlier] x[earlier]) + Q[B, B] x[B].

    Each block has fewer slow modes than the whole, and a state that is never returned to has none.
    `blocks` is `blocks_of(moves)`, if the caller has it. A residual of `tolerance` is enough.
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
        known = gains[own] + rows @ found
        found[first:end] = _solve_block(rows[:, first:end], known, start, tolerance)
    return np.asarray(found[place])


def _solve_block(moves: Any, gains: Floats, guess: Floats | None, tolerance: float) -> Floats:
    """One long run of BiCGStab mostly solves a block, in fewer steps than two with a restart."""
    size, threads = len(gains), min(thread_count(None), moves.nnz // _ENTRIES_A_THREAD)
    edges = np.linspace(0, size, threads + 1, dtype=int)
    parts = [moves[first:end] for first, end in itertools.pairwise(edges)] if threads > 1 else []
    with np.errstate(divide="ignore"):
        jacobi = functools.partial(np.multiply, 1 / (1 - moves.diagonal()))  # A preconditioner.

    def less_one_step(x: Floats) -> Floats:
        """(I - Q) x, without the time and memory that I - Q takes to build."""
        if parts:
            step = np.concatenate(run_chunks(lambda part: part @ x, parts, threads))
        else:
            step = moves @ x
        return np.asarray(np.subtract(x, step, out=step))

    system = linalg.LinearOperator(moves.shape, less_one_step, dtype=float)
    start = np.zeros(size) if guess is None else guess
    found = _by_krylov(
        system, gains, start, _KRYLOV_STEPS, jacobi, long_runs=True, tolerance=tolerance
    )
    return solve_transient(moves, gains, guess) if found is None else found


def solve_transient(moves: Any, gains: Floats, guess: Floats | None = None) -> Floats:
    """The solution, refined until rounding hides its residual.

    moves        : (n, n) sparse
    gains, guess : (n,), as is the result
    """
    size = len(gains)
    if not size:
        return np.zeros(0)
    system = sparse.csr_array(sparse.eye_array(size, format="csr") - moves)
    start = np.zeros(size) if guess is None else guess
    if size > _FACTOR_AT_ONCE:
        found = _by_krylov(system, gains, start, _steps_for(system))
        if found is not None:
            return found
    try:
        found = run_one(lambda: _by_factors(system, gains, start))
    except RuntimeError as error:
        raise NotConverged(
            "The game is too slow for floats: its equations are singular after rounding."
        ) from error
    if found is None:
        raise NotConverged(
            f"The game's {size:,} equations did not settle within the limit on work. "
            "Use a smaller stock or fewer predators."
        )
    return found


def _by_krylov(
    system: Any,
    gains: Floats,
    solution: Floats,
    steps: int,
    rough: Solver | None = None,
    *,
    long_runs: bool = False,
    tolerance: float = 0,
) -> Floats | None:
    """Iterative refinement: solve for the residual by BiCGStab, add that, and repeat.

    solution  : (n,) the first guess
    rough     : a preconditioner, if any. Only with one does a run that falls short go on
    long_runs : aim at the level of rounding in one run, and accept a few times that level
    tolerance : a residual that is enough, if it is above that level

    None if the residual does not fall to the level of rounding within so many `steps`.
    """
    preconditioner = rough and linalg.LinearOperator(system.shape, rough, dtype=float)
    finest, aim, enough = (2 * _ROUNDING, 1 / 2, 4) if long_runs else (1e-9, 1 / 99, 1)
    taken: list[None] = []
    before = np.inf
    for rounds_left in range(_REFINEMENTS, -1, -1):
        residual = gains - system @ solution if solution.any() else gains
        size, rounding_level = np.abs(residual).max(), _ROUNDING * np.abs(solution).max()
        rounding_level = max(rounding_level, tolerance / enough)
        spent = not rounds_left or len(taken) >= steps
        # Near the level of rounding is enough, once the residual has stopped halving.
        if size <= (_NOISE if spent or size > before / 2 else enough) * rounding_level:
            return solution
        if spent:
            break
        with np.errstate(all="ignore"):
            step, failed = linalg.bicgstab(
                system,
                residual / size,
                rtol=max(finest, aim * rounding_level / size),
                maxiter=min(_KRYLOV_STEPS, steps - len(taken)),
                M=preconditioner,
                callback=lambda _: taken.append(None),
            )
        if not np.isfinite(step).all() or (failed > 0 and not rough):
            return solution if size <= _NOISE * rounding_level else None
        solution, before = solution + size * step, size
    return None


def _steps_for(system: Any) -> int:
    return int(max(_KRYLOV_WORK // max(system.nnz, 1), _FEWEST_STEPS))


def _by_factors(system: Any, gains: Floats, start: Floats) -> Floats | None:
    """x by LU factors and one step of refinement, or by sweeps if the factors cost too much."""
    try:
        factors = factorise(system, share=0.2)  # Unlike fractions, floats have another way.
    except TooLarge:
        return _by_krylov(system, gains, start, _steps_for(system) // 3, _gauss_seidel(system))
    solution = factors.solve(gains)
    return np.asarray(solution + factors.solve(gains - system @ solution), np.float64)


def _gauss_seidel(system: Any) -> Solver:
    """The symmetric Gauss-Seidel preconditioner, v -> U^-1 D L^-1 v, on vectors of shape (n,).

    L and U are the system's triangles, each with its diagonal D. Ordered by strongly connected
    blocks, a sweep each way crosses a long chain at once. Nothing fills in.
    """
    order = np.argsort(blocks_of(system), kind="stable")
    ordered = system[order][:, order]
    diagonal, back = ordered.diagonal(), np.argsort(order)
    lower, upper = (
        linalg.splu(_by_columns(half(ordered)), "NATURAL", relax=1, **_DIAGONAL_PIVOTS)
        for half in (sparse.tril, sparse.triu)
    )
    return lambda side: upper.solve(diagonal * lower.solve(side[order]))[back]


def factorise(matrix: Any, share: float = 1.0) -> Any:
    """scipy's LU factors. It sets no limit on time or memory, so the work is counted first."""
    matrix = _by_columns(matrix)
    size, most = matrix.shape[0], share * MAX_FACTOR_WORK
    remedy = "Use the proved bounds, or a smaller stock."
    check_limit(size, _FACTOR_AT_MOST, "There are {} unknowns to factorise", remedy)
    if size**3 > 3 * most:  # Or else even a full matrix is within the limit.
        what = f"The {size:,} unknowns depend on each other in ways that take {{}} operations"
        check_limit(_work_to_factorise(matrix), most, what, remedy)
    return linalg.splu(matrix, "MMD_AT_PLUS_A", **_DIAGONAL_PIVOTS)


def _work_to_factorise(matrix: sparse.csc_array) -> int:
    """An upper bound on the multiplications of an LU factorisation, by symbolic elimination.

    It works in the pattern of A + A.T, which holds that of both factors. A row with k later
    entries costs k**2, and hands them on to the row of the nearest, its parent in the elimination
    tree.
    """
    size = matrix.shape[0]
    ones = sparse.csc_array((np.ones(matrix.nnz), matrix.indices, matrix.indptr), matrix.shape)
    pattern = ones + 2 * size * sparse.eye_array(size)
    # Factors that drop every entry are the cheapest way to learn SuperLU's order.
    dropped = linalg.spilu(
        _by_columns(pattern), drop_tol=1, permc_spec="MMD_AT_PLUS_A", **_DIAGONAL_PIVOTS
    )
    order = np.argsort(dropped.perm_c)
    later = sparse.triu(sparse.csr_array(pattern + pattern.T)[order][:, order], 1, "csr")
    fill, work = [0] * size, 0  # Bit k of a row's fill stands for the k-th column after it.
    for row in range(size):
        own = later.indices[later.indptr[row] : later.indptr[row + 1]] - row
        if bits := fill[row] | sum(1 << offset for offset in own.tolist()):
            work += bits.bit_count() ** 2
            nearest = (bits & -bits).bit_length() - 1
            fill[row + nearest] |= bits >> nearest & ~1
    return work


def _by_columns(matrix: Any) -> sparse.csc_array:
    """The form that SuperLU takes, with 32-bit indices."""
    matrix = sparse.csc_array(matrix)
    indices, starts = matrix.indices.astype(np.intc), matrix.indptr.astype(np.intc)
    return sparse.csc_array((matrix.data, indices, starts), shape=matrix.shape, copy=True)
