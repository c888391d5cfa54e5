"""How kernels are compiled: free of Python's lock, and cached where that is possible."""

from collections.abc import Callable
from typing import Any, TypeVar, cast

import numba

Function = TypeVar("Function", bound=Callable[..., Any])


def kernel(function: Function) -> Function:
    """`function` in machine code. No fastmath: infinities and the error bound rely on IEEE."""
    try:
        compiled = numba.njit(nogil=True, error_model="numpy", cache=True)(function)
    except RuntimeError:  # No folder is writable, so every process compiles for itself.
        compiled = numba.njit(nogil=True, error_model="numpy")(function)
    return cast(Function, compiled)
