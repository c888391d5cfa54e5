"""Compiled kernels on disk. Only this file stands on the private names of numba's cache.

numba's own cache looks only at a kernel's file, so it misses a change to a callee or a constant
elsewhere, and it trusts a damaged file. Here each compiled signature is one file, named after the
package's whole source and opened by its seal. Any trouble with it only costs a compilation.
"""

import contextlib
import os
import pickle
import shutil
import sys
from pathlib import Path
from typing import Any

import numba
from numba.core.caching import NullCache
from numba.core.compiler import CompileResult
from numba.core.serialize import dumps

from superfarmer_math.support import caching
from superfarmer_math.support.caching import PACKAGE, short_digest, source_digest
from superfarmer_math.support.files import DRAFTS, replacing

_PREFIX = "superfarmer-kernels-"
_OWNER = "installation"
"""The file in each folder of kernels that holds the path of their package."""


class KernelCache(NullCache):  # type: ignore[misc]
    """What a numba dispatcher asks before it compiles, and tells afterwards."""

    def __init__(self, name: str) -> None:
        self._name, self._source = name, source_digest()

    def load_overload(self, signature: Any, context: Any) -> Any:
        with contextlib.suppress(Exception):
            context.refresh()
            name, place = self._file_name(signature, context.codegen()), _place()
            if place and (code := caching.read_sealed(place / name)):
                return CompileResult._rebuild(context, *pickle.loads(code))
        return None

    def save_overload(self, signature: Any, result: Any) -> None:
        with contextlib.suppress(Exception):
            # Addresses die with the process.
            if (place := _place()) and not result.library.has_dynamic_globals:
                self._save(place / self._file_name(signature, result.codegen), result)
                _drop_orphans(place.parent)

    def _save(self, path: Path, result: Any) -> None:
        caching.write_sealed(path, dumps(result._reduce()))
        with replacing(path.with_name(_OWNER)) as file:
            file.buffer.write(os.fsencode(PACKAGE))
        outdated = [each for each in path.parent.glob("kernel-*") if self._source not in each.name]
        if outdated:  # What killed processes left half written goes with them.
            for other in *outdated, *path.parent.glob(DRAFTS):
                other.unlink(missing_ok=True)

    def _file_name(self, signature: Any, codegen: Any) -> str:
        tools = numba.__version__, sys.version, numba.config.BOUNDSCHECK, codegen.magic_tuple()
        return f"kernel-{self._source}-{short_digest((self._name, signature, tools))}.bin"


def _place() -> Path | None:
    """Each installation has its own folder, so none evicts another.

    Turning the cache off is for solved games: without its kernels every run would have to compile.
    """
    shared = numba.config.CACHE_DIR or caching.folder() or caching.users_folder()
    return Path(shared, f"{_PREFIX}{short_digest(str(PACKAGE))[:8]}") if shared else None


def _drop_orphans(shared: Path) -> None:
    """Removes the kernels of installations that are gone."""
    for owner in list(shared.glob(f"{_PREFIX}*/{_OWNER}")):
        if not os.path.exists(owner.read_bytes()):
            shutil.rmtree(owner.parent, ignore_errors=True)
