"""The command's disposable store of solved games. Any trouble with it only costs a new solve.

Anyone can change a stored file, so its proof is run again before a command stands on it. Only
`advise` does without: it prints no bounds, and has to answer in less time than numba takes to load.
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
from superfarmer_math.support.caching import folder, short_digest, source_digest
from superfarmer_math.support.files import DRAFTS

__all__ = ["MAX_BYTES", "folder", "solved", "solver"]

MAX_BYTES = 500_000_000

Solver = Callable[["sf.Rules"], "sf.Solution"]

_PREFIX = "superfarmer-solution-"
_ABANDONED_SECONDS = 3600


def solver(options: Namespace, **how: Any) -> Solver:
    """`solve` with the keywords `how`, through the cache unless the options forbid it."""
    place, proved = None if options.no_cache else folder(), options.command != "advise"
    return functools.cache(lambda rules: solved(rules, place, how, proved))


def solved(
    rules: sf.Rules, place: Path | None, how: Mapping[str, Any], proved: bool = True
) -> sf.Solution:
    """The solution from `place` if it is there and sound; else a new one, which is then kept."""
    if place is None:
        return sf.solve(rules, **how)
    asked = rules, how.get("never_get", ()), how.get("never_give", ())
    key = rules.to_toml(), asked[1:], how.get("method"), source_digest()
    path = place / f"{_PREFIX}{short_digest(key)}.npz"
    with contextlib.suppress(sf.BadInput, sf.NotConverged, OSError):
        kept = sf.load(path)
        if (kept.rules, kept.never_get, kept.never_give) == asked:
            with contextlib.suppress(OSError):
                path.touch()
            return kept.verify() if proved else kept
    solution = sf.solve(rules, **how)
    with contextlib.suppress(sf.BadInput, OSError):
        place.mkdir(parents=True, exist_ok=True)
        solution.save(path)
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
        total += size * (path.suffix == ".npz")
        abandoned = path.suffix == ".part" and used < time.time() - _ABANDONED_SECONDS
        if abandoned or (path.suffix == ".npz" and total > MAX_BYTES):
            path.unlink(missing_ok=True)
