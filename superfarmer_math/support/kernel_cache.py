"""Compiled kernels on disk. Only this file stands on the private names of numba's cache.

numba's own cache looks only at a kernel's file, so it misses a change to a callee or a constant
elsewhere, and it trusts a damaged file. Here each compiled signature is one file, named after the
package's whole source and opened by a checksum. Any trouble with it only costs a compilation.
"""

import contextlib
import hashlib
import pickle
import sys
from pathlib import Path
from typing import Any

import numba
from numba.core.caching import NullCache
from numba.core.compiler import CompileResult
from numba.core.serialize import dumps

from superfarmer_math.support.caching import PACKAGE, folder, short_digest, source_digest
from superfarmer_math.support.files import DRAFTS, replacing


class KernelCache(NullCache):  # type: ignore[misc]
    """What a numba dispatcher asks before it compiles, and tells afterwards."""

    def __init__(self, name: str) -> None:
        self._name, self._source = name, source_digest()

    def load_overload(self, signature: Any, context: Any) -> Any:
        for place in _places():
            with contextlib.suppress(Exception):
                context.refresh()
                stored = (place / self._file_name(signature, context.codegen())).read_bytes()
                checksum, code = stored[:32], stored[32:]
                if checksum == hashlib.sha256(code).digest():
                    return CompileResult._rebuild(context, *pickle.loads(code))
        return None

    def save_overload(self, signature: Any, result: Any) -> None:
        for place in _places():
            with contextlib.suppress(Exception):
                if not result.library.has_dynamic_globals:  # Addresses die with the process.
                    self._save(place / self._file_name(signature, result.codegen), result)
                return

    def _save(self, path: Path, result: Any) -> None:
        code = dumps(result._reduce())
        path.parent.mkdir(parents=True, exist_ok=True)
        with replacing(path) as file:
            file.buffer.write(hashlib.sha256(code).digest() + code)
        outdated = [each for each in path.parent.glob("kernel-*") if self._source not in each.name]
        if outdated:  # What killed processes left half written goes with them.
            for other in *outdated, *path.parent.glob(DRAFTS):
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
