"""What the caches of kernels and of solved games share: a folder and a key."""

import functools
import hashlib
import os
import sys
from pathlib import Path

PACKAGE = Path(sys.modules[__name__.partition(".")[0]].__path__[0]).absolute()


def folder() -> Path | None:
    """The user's cache folder, or the one that SUPERFARMER_CACHE names, unless that is "off"."""
    if chosen := os.environ.get("SUPERFARMER_CACHE"):
        off = chosen.lower() in ("off", "0", "no", "false")
        return None if off else Path(os.path.expanduser(chosen))
    usual = {"win32": "~/AppData/Local", "darwin": "~/Library/Caches"}.get(sys.platform, "~/.cache")
    base = os.environ.get("LOCALAPPDATA" if os.name == "nt" else "XDG_CACHE_HOME", "")
    base = base if os.path.isabs(base) else os.path.expanduser(usual)
    return Path(base, "superfarmer_math") if os.path.isabs(base) else None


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
