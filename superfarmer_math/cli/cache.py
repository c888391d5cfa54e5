"""The command's disposable store of solved games. Any trouble with it only costs a new solve."""

import contextlib
import time
from pathlib import Path

import numpy as np

from superfarmer_math.game.rules import Rules
from superfarmer_math.model.exchange_table import Restriction
from superfarmer_math.solver.solution import Solution, values_of
from superfarmer_math.solver.solving import solve
from superfarmer_math.solver.values import ValueTable
from superfarmer_math.support.caching import folder, short_digest, source_digest, write_whole

__all__ = ["MAX_BYTES", "folder", "solved"]

MAX_BYTES = 500_000_000

_PREFIX = "superfarmer-solution-"
_ABANDONED_SECONDS = 3600


def solved(rules: Rules, restriction: Restriction, place: Path | None) -> Solution:
    """The solution from `place` if it is there and whole; else a new one, which is then kept."""
    key = short_digest((rules.to_toml(), restriction, source_digest()))
    path = None if place is None else place / f"{_PREFIX}{key}.npz"
    if path and (table := _read(path, key, rules, restriction)):
        return Solution(table)
    solution = solve(rules, never_get=restriction.never_get, never_give=restriction.never_give)
    if path:
        with contextlib.suppress(OSError):
            _write(path, key, values_of(solution))
            _trim(path.parent)
    return solution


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
    core, values, numbers = table.core, table.values, [table.near, table.tie]
    write_whole(path, lambda to: np.savez(to, key=key, core=core, values=values, numbers=numbers))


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
