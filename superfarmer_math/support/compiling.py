"""How kernels are compiled: free of Python's lock, and cached where that is possible.

numba's own cache looks only at a kernel's file, so it misses a change to a callee or a constant
elsewhere, and it trusts a damaged file. Here each compiled signature is one file, named after the
package's whole source and opened by a checksum. Any trouble with it only costs a compilation.
"""

import contextlib
import hashlib
import pickle
import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar, cast

import numba
from numba.core import caching as numba_caching
from numba.core import compiler, serialize

from superfarmer_math.support.caching import (
    PACKAGE,
    folder,
    short_digest,
    source_digest,
    write_whole,
)

Function = TypeVar("Function", bound=Callable[..., Any])


def kernel(function: Function, *, inline: bool = False) -> Function:
    """`function` in machine code. No fastmath: infinities and the error bound rely on IEEE."""
    options = {"nogil": True, "error_model": "numpy", "inline": "always" if inline else "never"}
    compiled = numba.njit(**options)(function)
    # The source does not tell what a closure holds, nor what is written outside the package.
    if not function.__closure__ and function.__module__.startswith(f"{PACKAGE.name}."):
        compiled._cache = _KernelCache(f"{function.__module__}.{function.__qualname__}")
    return cast(Function, compiled)


def inlined(function: Function) -> Function:
    """A small kernel that is always written out in the kernels that call it."""
    return kernel(function, inline=True)


class _KernelCache(numba_caching.NullCache):  # type: ignore[misc]
    def __init__(self, name: str) -> None:
        self._name, self._source = name, source_digest()

    def load_overload(self, signature: Any, context: Any) -> Any:
        context.refresh()
        for place in _places():
            with contextlib.suppress(Exception):
                stored = (place / self._file_name(signature, context.codegen())).read_bytes()
                checksum, code = stored[:32], stored[32:]
                if checksum == hashlib.sha256(code).digest():
                    return compiler.CompileResult._rebuild(context, *pickle.loads(code))
        return None

    def save_overload(self, signature: Any, result: Any) -> None:
        for place in _places():
            with contextlib.suppress(Exception):
                if not result.library.has_dynamic_globals:  # Addresses die with the process.
                    self._save(place / self._file_name(signature, result.codegen), result)
                return

    def _save(self, path: Path, result: Any) -> None:
        code = serialize.dumps(result._reduce())
        write_whole(path, lambda file: file.write(hashlib.sha256(code).digest() + code))
        for other in path.parent.glob("kernel-*"):
            if self._source not in other.name:
                other.unlink(missing_ok=True)

    def _file_name(self, signature: Any, codegen: Any) -> str:
        tools = numba.__version__, sys.version, numba.config.BOUNDSCHECK, codegen.magic_tuple()
        return f"kernel-{self._source}-{short_digest((self._name, signature, tools))}.bin"


def _places() -> list[Path]:
    """Folders in order of preference. Each installation has its own, so none evicts another."""
    own = f"superfarmer-kernels-{short_digest(str(PACKAGE))[:8]}"
    if chosen := numba.config.CACHE_DIR:
        return [Path(chosen, own)]
    shared = folder()
    return [PACKAGE / "__pycache__" / "kernels", *([shared / own] if shared else [])]
