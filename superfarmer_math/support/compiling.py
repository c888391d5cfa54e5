"""How kernels are compiled: free of Python's lock, announced, and cached where that is possible.

Only `numba.njit` is needed. The rest stands on `numba.core`, and is left out if its names change.
"""

import contextlib
import gc
import os
from collections.abc import Callable
from typing import Any, TypeVar, cast

import numba

from superfarmer_math.support import progress
from superfarmer_math.support.caching import PACKAGE

Function = TypeVar("Function", bound=Callable[..., Any])

_if_numba_allows = contextlib.suppress(ImportError, AttributeError, TypeError, ValueError)


def allocating_kernel(function: Function, **options: object) -> Function:
    """`function` in machine code. No fastmath: infinities and the error bound rely on IEEE."""
    compiled = numba.njit(nogil=True, error_model="numpy", **options)(function)
    # The source does not tell what a closure holds, nor what is written outside the package.
    if not function.__closure__ and _is_ours(function):
        with _if_numba_allows:
            from superfarmer_math.support.kernel_cache import KernelCache

            compiled._cache = KernelCache(f"{function.__module__}.{function.__qualname__}")
    return cast(Function, compiled)


def inlined(function: Function) -> Function:
    """A small kernel that is always written out in the kernels that call it."""
    return allocating_kernel(function, inline="always")


def kernel(function: Function, **options: object) -> Function:
    """A kernel that makes no array. It counts no references, so it compiles and runs sooner."""
    return allocating_kernel(function, **_known(_nrt=False, no_cfunc_wrapper=True, **options))


def inline_kernel(function: Function) -> Function:
    """A `kernel` for other kernels alone to call. It is compiled once, and then inlined."""
    return kernel(function, no_cpython_wrapper=True, forceinline=True)


def _known(**options: object) -> dict[str, object]:
    """Those of these private options that this numba has."""
    with _if_numba_allows:
        from numba.core.cpu import CPUTargetOptions

        return {name: value for name, value in options.items() if hasattr(CPUTargetOptions, name)}
    return {}


def _is_ours(function: object) -> bool:
    return str(getattr(function, "__module__", "")).startswith(f"{PACKAGE.name}.")


def _announce_compiling() -> None:
    """Has the status line say so while one of our kernels compiles."""
    from numba.core import event

    class Announcer(event.Listener):  # type: ignore[misc]
        def __init__(self) -> None:
            # A kernel compiles those that it calls, and numba lets one thread compile at a time.
            self._nested: list[contextlib.ExitStack] = []

        def on_start(self, started: Any) -> None:
            self._nested.append(announcement := contextlib.ExitStack())
            with contextlib.suppress(AttributeError, LookupError):
                if _is_ours(started.data["dispatcher"].py_func):
                    announcement.enter_context(progress.compiling())
                    if gc.isenabled():  # Searching numba's many objects adds a tenth to the wait.
                        gc.disable()
                        announcement.callback(gc.enable)

        def on_end(self, ended: Any) -> None:
            if self._nested:
                self._nested.pop().close()

    event.register("numba:compile", Announcer())


def _fork_between_compilations() -> None:
    """Makes a fork wait for a thread that is compiling, as one may still be after Ctrl-C.

    The child would inherit numba's lock, but not the thread that is to release it.
    """
    from numba.core.compiler_lock import global_compiler_lock as lock

    os.register_at_fork(
        before=lock.acquire, after_in_parent=lock.release, after_in_child=lock.release
    )


with _if_numba_allows:
    _announce_compiling()
with _if_numba_allows:  # Windows has no fork.
    _fork_between_compilations()
