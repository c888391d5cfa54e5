"""What the caches of kernels and of solved games share: a folder, a key and a seal.

It is apart from `compiling`, so that a game that is already solved does not load numba.
"""

import contextlib
import functools
import hashlib
import os
import sys
from pathlib import Path

import platformdirs

from superfarmer_math.support.files import replacing

PACKAGE = Path(sys.modules[__name__.partition(".")[0]].__path__[0]).absolute()

_SEAL_BYTES = hashlib.sha256().digest_size


def folder() -> Path | None:
    """The user's cache folder, or the one that SUPERFARMER_CACHE names, unless that is "off"."""
    if chosen := os.environ.get("SUPERFARMER_CACHE"):
        off = chosen.lower() in ("off", "0", "no", "false")
        return None if off else Path(os.path.expanduser(chosen))
    return users_folder()


def users_folder() -> Path | None:
    """Ours in the system's cache folder. None for a user without a home."""
    with contextlib.suppress(RuntimeError):
        if (usual := platformdirs.user_cache_path(PACKAGE.name, appauthor=False)).is_absolute():
            return usual
    return None


def write_sealed(path: Path, content: bytes) -> None:
    """Writes `content` after a digest of it, of the file's name and of the package's source."""
    path.parent.mkdir(parents=True, exist_ok=True)
    with replacing(path) as file:
        file.buffer.writelines([_seal(path, content), content])


def read_sealed(path: Path) -> bytes | None:
    """What this source wrote under this name. None if the file is missing, or is anything else."""
    with contextlib.suppress(OSError), open(path, "rb", buffering=0) as file:
        seal, content = file.read(_SEAL_BYTES), file.read()
        if seal == _seal(path, content):
            return content
    return None


def _seal(path: Path, content: bytes) -> bytes:
    key = source_digest(), path.name, hashlib.sha256(content).digest()
    return hashlib.sha256(repr(key).encode()).digest()


@functools.cache
def source_digest(package: Path = PACKAGE) -> str:
    """Of every module, so that nothing made by other code is trusted. Without source, random."""
    sources = [
        (path.relative_to(package).as_posix(), hashlib.sha256(path.read_bytes()).digest())
        for path in sorted(package.rglob("*.py"))
        if path.is_file()
    ]
    return short_digest(sources or os.urandom(16))


def short_digest(key: object) -> str:
    """96 bits of the hash of `repr(key)`, for use in a file's name."""
    return hashlib.sha256(repr(key).encode()).hexdigest()[:24]
