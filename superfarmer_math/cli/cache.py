"""The command's disposable store of solved games. Any trouble with it only costs a new solve.

A file is believed only under its seal, which shows that this very source has proved it.
"""

from __future__ import annotations

import contextlib
import functools
import time
from argparse import Namespace
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any

import superfarmer_math as sf
from superfarmer_math.solver.solution import fetch, store
from superfarmer_math.support.caching import folder, short_digest, source_digest
from superfarmer_math.support.files import DRAFTS

MAX_BYTES = 500_000_000

_PREFIX = "superfarmer-solution-"
_ABANDONED_SECONDS = 3600


def solver(options: Namespace, **how: Any) -> Callable[[sf.Rules], sf.Solution]:
    """`solve` with the keywords `how`, through the cache unless the options forbid it."""
    place = None if options.no_cache else folder()
    return functools.cache(lambda rules: solved(rules, place, how))


def solved(rules: sf.Rules, place: Path | None, how: Mapping[str, Any]) -> sf.Solution:
    """The solution from `place` if it is there and sound; else a new one, which is then kept."""
    if place is None:
        return sf.solve(rules, **how)
    asked = how.get("never_get", ()), how.get("never_give", ()), how.get("method")
    path = place / f"{_PREFIX}{short_digest((rules.to_toml(), asked, source_digest()))}.bin"
    if kept := fetch(path):
        with contextlib.suppress(OSError):
            path.touch()
        return kept
    solution = sf.solve(rules, **how)
    with contextlib.suppress(sf.BadInput, OSError):
        store(solution, path)
        if path.stat().st_size > MAX_BYTES:
            path.unlink()  # It would push out every other game, and then itself.
        _trim(place)
    return solution


def _trim(place: Path) -> None:
    """Drops the games unused for longest. Files that the cache did not make are never touched."""
    files = []
    for path in *place.glob(f"{_PREFIX}*"), *place.glob(DRAFTS):
        with contextlib.suppress(OSError):
            files.append((path.stat().st_mtime, path.stat().st_size, path))
    total = 0
    for used, size, path in sorted(files, reverse=True):
        is_draft = path.suffix == ".part"
        total += 0 if is_draft else size
        if (used < time.time() - _ABANDONED_SECONDS) if is_draft else (total > MAX_BYTES):
            path.unlink(missing_ok=True)
