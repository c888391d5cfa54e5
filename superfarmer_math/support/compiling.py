"""How kernels are compiled: free of Python's lock, announced, and cached where that is possible.

Only `numba.njit` is needed. The rest stands on `numba.core`, and is left out if its names change.
"""

import contextlib
import gc
import os
import pickle
import shutil
import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar, cast

import numba

from superfarmer_math.support import caching, progress
from superfarmer_math.support.caching import PACKAGE, short_digest, source_digest
from superfarmer_math.support.files import DRAFTS, replacing

Function = TypeVar("Function", bound=Callable[..., Any])

_PREFIX = "superfarmer-kernels-"
_OWNER = "installation"
"""The file in each folder of kernels that holds the path of their package."""

_if_numba_allows = contextlib.suppress(ImportError, AttributeError, TypeError, ValueError)


def kernel(function: Function, **options: object) -> Function:
    """`function` in machine code. No fastmath: infinities and the error bound rely on IEEE.

    It may make no array. It then counts no references, so it compiles and runs sooner.
    """
    options = _known(_nrt=False, no_cfunc_wrapper=True, **options)
    compiled = numba.njit(nogil=True, error_model="numpy", **options)(function)
    # The source does not tell what a closure holds, nor what is written outside the package.
    if not function.__closure__ and _is_ours(function):
        with _if_numba_allows:
            compiled._cache = KernelCache(f"{function.__module__}.{function.__qualname__}")
    return cast(Function, compiled)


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
    return str(getattr(function, "__module__", "")).startswith("superfarmer_math.")


class KernelCache:
    """What a numba dispatcher asks before it compiles, and tells afterwards.

    numba's own cache looks only at a kernel's file, so it misses a change to a callee or a constant
    elsewhere, and it trusts a damaged file. Here each compiled signature is one file, named after
    the package's whole source and opened by its seal. Any trouble only costs a compilation.
    """

    def __init__(self, name: str) -> None:
        from numba.core.caching import NullCache
        from numba.core.compiler import CompileResult
        from numba.core.serialize import dumps

        self._otherwise, self._rebuild, self._dumps = NullCache(), CompileResult._rebuild, dumps
        self._name, self._source = name, source_digest()

    def __getattr__(self, name: str) -> Any:
        return getattr(self._otherwise, name)

    def load_overload(self, signature: Any, context: Any) -> Any:
        with contextlib.suppress(Exception):
            context.refresh()
            path = self._path(signature, context.codegen())
            if path and (code := caching.read_sealed(path)):
                return self._rebuild(context, *pickle.loads(code))
        return None

    def save_overload(self, signature: Any, result: Any) -> None:
        with contextlib.suppress(Exception):
            path = self._path(signature, result.codegen)
            if path and not result.library.has_dynamic_globals:  # Addresses die with the process.
                caching.write_sealed(path, self._dumps(result._reduce()))
                self._tidy(path.parent)

    def _path(self, signature: Any, codegen: Any) -> Path | None:
        """Each installation has its own folder, so none evicts another.

        Turning the cache off is for solved games: without kernels every run would have to compile.
        """
        shared = numba.config.CACHE_DIR or caching.folder() or caching.users_folder()
        tools = numba.__version__, sys.version, numba.config.BOUNDSCHECK, codegen.magic_tuple()
        name = f"kernel-{self._source}-{short_digest((self._name, signature, tools))}.bin"
        return Path(shared, f"{_PREFIX}{short_digest(str(PACKAGE))[:8]}", name) if shared else None

    def _tidy(self, folder: Path) -> None:
        """Removes the kernels of other source, and those of installations that are gone."""
        with replacing(folder / _OWNER) as file:
            file.buffer.write(os.fsencode(PACKAGE))
        if outdated := [each for each in folder.glob("kernel-*") if self._source not in each.name]:
            # What killed processes left half written goes with them.
            for other in *outdated, *folder.glob(DRAFTS):
                other.unlink(missing_ok=True)
        for owner in list(folder.parent.glob(f"{_PREFIX}*/{_OWNER}")):
            if not os.path.exists(owner.read_bytes()):
                shutil.rmtree(owner.parent, ignore_errors=True)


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
