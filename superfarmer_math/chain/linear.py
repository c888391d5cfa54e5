"""Solves x = gains + moves @ x in floats, where `moves` is a chain that is sure to be left."""

from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy import sparse
from scipy.sparse import linalg

from superfarmer_math.errors import NotConverged
from superfarmer_math.threads import run_one

Floats = NDArray[np.float64]

_FACTOR_AT_ONCE = 250
_KRYLOV_STEPS = 300
_REFINEMENTS = 5
_ROUNDING = 4 * float(np.finfo(float).eps)


def solve_transient(moves: Any, gains: Floats, guess: Floats | None = None) -> Floats:
    """The solution, refined until rounding hides its residual. It proves nothing: callers do."""
    system = sparse.csr_array(sparse.identity(len(gains), format="csr") - moves)
    if len(gains) > _FACTOR_AT_ONCE:
        # A game has few slow modes, so Krylov steps usually beat a factorisation's fill-in.
        solution = np.zeros(len(gains)) if guess is None else guess
        for _ in range(_REFINEMENTS):
            residual = gains - system @ solution
            size, floor = np.abs(residual).max(), _ROUNDING * np.abs(solution).max()
            if size <= floor:
                return solution
            with np.errstate(all="ignore"):
                step, failed = linalg.bicgstab(
                    system,
                    residual / size,
                    rtol=max(1e-9, floor / size / 99),
                    maxiter=_KRYLOV_STEPS,
                )
            if failed > 0 or not np.isfinite(step).all():
                break
            solution = solution + size * step
    return run_one(lambda: _factored(system, gains))


def _factored(system: Any, gains: Floats) -> Floats:
    if not len(gains):
        return np.zeros(0)
    try:
        factors = linalg.splu(sparse.csc_matrix(system))
    except RuntimeError as error:
        raise NotConverged(
            "The game is too slow for floats: its equations are singular after rounding."
        ) from error
    solution = factors.solve(gains)
    return np.asarray(solution + factors.solve(gains - system @ solution), np.float64)
