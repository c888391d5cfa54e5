"""The command's disposable store of solved games. Any trouble with it only costs a new solve."""

import contextlib
import hashlib
import os
import sys
import tempfile
import time
from pathlib import Path

import numpy as np

from superfarmer_math.game.rules import Rules
from superfarmer_math.solver.exchange_table import Restriction
from superfarmer_math.solver.solution import Solution, solve, values_of
from superfarmer_math.solver.values import ValueTable

MAX_BYTES = 500_000_000

_PREFIX = "superfarmer-solution-"
_ABANDONED_SECONDS = 3600


def folder() -> Path | None:
    """Where solved games are kept: SUPERFARMER_CACHE, unless it is "off", or the user's cache."""
    if chosen := os.environ.get("SUPERFARMER_CACHE"):
        off = chosen.lower() in ("off", "0", "no", "false")
        return None if off else Path(os.path.expanduser(chosen))
    usual = {"win32": "~/AppData/Local", "darwin": "~/Library/Caches"}.get(sys.platform, "~/.cache")
    base = os.environ.get("LOCALAPPDATA" if os.name == "nt" else "XDG_CACHE_HOME", "")
    base = base if os.path.isabs(base) else os.path.expanduser(usual)
    return Path(base, "superfarmer_math") if os.path.isabs(base) else None


def solved(rules: Rules, restriction: Restriction, place: Path | None) -> Solution:
    """The solution from `place` if it is there and whole; else a new one, which is then kept."""
    key = _key(rules, restriction)
    path = None if place is None else place / f"{_PREFIX}{key}.npz"
    if path and (table := _read(path, key, rules, restriction)):
        return Solution(table)
    solution = solve(rules, never_get=restriction.never_get, never_give=restriction.never_give)
    if path:
        with contextlib.suppress(OSError):
            _write(path, key, values_of(solution))
            _trim(path.parent)
    return solution


def _key(rules: Rules, restriction: Restriction) -> str:
    """Of the game and of the code that solves it, so that no other release's file is trusted."""
    digest = hashlib.sha256(f"{rules.to_toml()}{restriction}".encode())
    for source in sorted(Path(__file__).parents[1].glob("*/*.py")):
        digest.update(source.read_bytes())
    return digest.hexdigest()[:32]


def _read(path: Path, key: str, rules: Rules, restriction: Restriction) -> ValueTable | None:
    try:
        # Nothing here is unpickled, and the archive's checksums catch damage.
        with path.open("rb") as file, np.load(file, allow_pickle=False) as stored:
            near, slack = stored["numbers"].tolist()
            table = ValueTable(rules, restriction, stored["core"], stored["values"], near, slack)
            whole = table.core.shape == (table.grid.rows + 1,) and str(stored["key"]) == key
            if not whole or table.values.shape != (table.core[-1],):
                return None
    except Exception:  # A damaged archive fails in many ways, and all mean the same.
        return None
    with contextlib.suppress(OSError):
        path.touch()
    return table


def _write(path: Path, key: str, table: ValueTable) -> None:
    if table.core.nbytes + table.values.nbytes > MAX_BYTES:
        return
    path.parent.mkdir(parents=True, exist_ok=True)
    # Renamed only when whole, so that another command never reads half a file.
    handle, partial = tempfile.mkstemp(".part", _PREFIX, path.parent)
    try:
        with open(handle, "wb") as file:
            numbers = [table.near, table.tie]
            np.savez(file, key=key, core=table.core, values=table.values, numbers=numbers)
        os.replace(partial, path)
    finally:
        Path(partial).unlink(missing_ok=True)


def _trim(place: Path) -> None:
    """Drops the games unused for longest. Files that the cache did not make are never touched."""
    files = []
    for path in place.glob(f"{_PREFIX}*"):
        with contextlib.suppress(OSError):
            files.append((path.stat().st_mtime, path.stat().st_size, path))
    total = 0
    for used, size, path in sorted(files, reverse=True):
        total += size * (path.suffix == ".npz")
        abandoned = path.suffix == ".part" and used < time.time() - _ABANDONED_SECONDS
        if abandoned or (path.suffix == ".npz" and total > MAX_BYTES):
            path.unlink(missing_ok=True)
