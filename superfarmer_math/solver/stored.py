"""A stored solution: as a `.npz` file, which is also its certificate, or as a pickle's state.

docs/method.md describes the file. Reading it unpickles nothing. Checksums catch damage, and
`proof.verify` catches lies: a table from here is safe to look up, but not yet proved.

A pickle holds plain data with a version. Version 2 of a solution is version 1 with a checksum of
every other key and value. It may have a key "verified", which is ignored.
"""

import hashlib
import json
import math
from typing import Any, BinaryIO

import numpy as np
from numpy.typing import NDArray

from superfarmer_math.game import rules_file
from superfarmer_math.game.pieces import ANIMALS, RABBIT
from superfarmer_math.game.rules import Rules
from superfarmer_math.model import limits
from superfarmer_math.model.exchange_table import Restriction
from superfarmer_math.model.grid import grid_of
from superfarmer_math.solver.values import ValueTable
from superfarmer_math.support.display import short_repr
from superfarmer_math.support.errors import BadInput, check_limit
from superfarmer_math.support.files import naming, read_arrays, too_new

FORMAT = "superfarmer_math solution"
FILE_VERSION = 1
PICKLE_VERSION = 2

_ARRAYS = "format version rules never_get never_give core values near slack"
_MAX_TEXT_BYTES = 4 * rules_file.MAX_BYTES_WITH_LIST  # numpy takes four for a character.
_MAX_BYTES = 4 * limits.MAX_ROWS + 8 * limits.MAX_CORE + 2 * _MAX_TEXT_BYTES
_VERSION_1 = {"version", "rules", "never_get", "never_give", "core", "values", "near", "slack"}


def pack(table: ValueTable, file: BinaryIO) -> None:
    """Writes the archive to an open file."""
    np.savez(
        file,
        format=np.array(FORMAT, "<U"),
        version=np.array(FILE_VERSION, "<i8"),
        rules=np.array(table.rules.to_toml(), "<U"),
        never_get=np.array(table.restriction.never_get, "<U"),
        never_give=np.array(table.restriction.never_give, "<U"),
        core=np.asarray(table.core, "<i4"),
        values=np.asarray(table.values, "<f8"),
        near=np.array(table.wins_next, "<f8"),
        slack=np.array(table.tolerance, "<f8"),
    )


def unpack(file: BinaryIO) -> ValueTable:
    """The table in an open file."""
    arrays = read_arrays(file, _MAX_BYTES, _damaged)
    if "format" not in arrays or _array(arrays, "format", "U") != FORMAT:
        raise BadInput("It is no saved solution, or is damaged. Make one with Solution.save.")
    if (version := int(_array(arrays, "version", "i"))) > FILE_VERSION:
        raise too_new(version, FILE_VERSION)
    if version < 1:
        raise _damaged(f"there is no format version {version}")
    if unknown := set(arrays) - set(_ARRAYS.split()):
        raise _damaged(f"it has the unknown array {short_repr(min(unknown))}")
    with naming("Its rules"):
        rules = Rules(**rules_file.from_text(str(_array(arrays, "rules", "U"))))
    any_number = range(len(ANIMALS) + 1)
    restriction = Restriction.of(
        *(_array(arrays, name, "U", *any_number).tolist() for name in Restriction._fields)
    )
    grid = grid_of(rules)
    core = _array(arrays, "core", "i", grid.rows + 1)
    lengths = np.diff(core)
    if core[0] != 0 or core.min() < 0 or lengths.min() < 0 or lengths.max() > grid.sizes[RABBIT]:
        raise _damaged("its rows of herds do not fit the stock")
    limits.refuse_past(limits.MAX_CORE, int(core[-1]), "herds that one exchange does not win")
    values = _array(arrays, "values", "f", int(core[-1]))
    wins_next, residual = (float(_array(arrays, name, "f")) for name in ("near", "slack"))
    if not (values.min(initial=0) >= 0 and wins_next in (1, math.inf) and 0 <= residual < 1):
        raise _damaged("it holds a number that cannot be expected turns or their error")
    core, values = np.require(core, np.int32, "A"), np.require(values, np.float64, "A")
    return ValueTable(rules, restriction, core, values, wins_next, residual)


def _array(arrays: dict[str, Any], name: str, kind: str, *lengths: int) -> NDArray[Any]:
    """An array with this `dtype.kind`: a scalar, or a vector with one of these lengths."""
    if name not in arrays:
        raise _damaged(f"it lacks the array {name!r}")
    array: NDArray[Any] = arrays[name]
    if kind == "U":
        check_limit(array.nbytes, _MAX_TEXT_BYTES, f"Its array {name!r} has {{}} bytes")
    shapes: list[tuple[int, ...]] = [(length,) for length in lengths] or [()]
    if array.dtype.kind != kind or array.shape not in shapes:
        found = f"{array.dtype} of shape {array.shape}"
        raise _damaged(f"the array {name!r} is {found}, which cannot be")
    return array


def _damaged(cause: str) -> BadInput:
    return BadInput(
        f"It is damaged or cut short: {cause}. Use another copy, or solve the rules again."
    )


def state_of(table: ValueTable) -> dict[str, Any]:
    """What to pickle."""
    state = {
        "version": PICKLE_VERSION,
        **question_of(table.rules, table.restriction),
        # Bytes, so that no release of numpy has a say in the format.
        "core": table.core.astype("<i4").tobytes(),
        "values": table.values.astype("<f8").tobytes(),
        "near": table.wins_next,
        "slack": table.tolerance,
    }
    return state | {"checksum": checksum(state)}


def table_from(state: dict[str, Any]) -> ValueTable:
    """The table in a pickle of any version so far, unless it is damaged."""
    check(state, "solution", PICKLE_VERSION)
    core = np.frombuffer(state["core"], "<i4").astype(np.int32)
    values = np.frombuffer(state["values"], "<f8").astype(np.float64)
    return ValueTable(*question_in(state), core, values, state["near"], state["slack"])


def question_of(rules: Rules, restriction: Restriction) -> dict[str, Any]:
    """What was solved, as a pickle holds it."""
    never_get, never_give = map(list, restriction)
    return {"rules": rules.to_toml(), "never_get": never_get, "never_give": never_give}


def question_in(state: dict[str, Any]) -> tuple[Rules, Restriction]:
    """What `question_of` wrote."""
    restriction = Restriction(tuple(state["never_get"]), tuple(state["never_give"]))
    return Rules(**rules_file.from_text(state["rules"])), restriction


def check(state: dict[str, Any], what: str, latest: int) -> None:
    """Refuses the pickle of a solution or a plan, if it is damaged or from a later release."""
    version = state.get("version") if isinstance(state, dict) else None
    if isinstance(version, int) and version > latest:
        raise BadInput(
            f"This {what} has format version {version}, newer than the version {latest} "
            "that this release reads. Upgrade superfarmer_math, unless the file is damaged."
        )
    if version is None or not _is_whole(state, what):
        raise BadInput(
            f"This stored {what} is damaged: it does not match its checksum. "
            "Use another copy, or solve the rules again."
        )


def _is_whole(state: dict[str, Any], what: str) -> bool:
    if (what, state["version"]) == ("solution", 1):  # It has no checksum: no other may pass for it.
        return set(state) == _VERSION_1
    try:
        return state.get("checksum") == checksum(state)
    except (TypeError, ValueError):  # Damage can turn a value into anything.
        return False


def checksum(state: dict[str, Any]) -> str:
    """SHA-256 of the state as JSON with sorted keys, where bytes stand as their own SHA-256."""
    held = {key: value for key, value in state.items() if key != "checksum"}
    text = json.dumps(held, sort_keys=True, default=lambda data: hashlib.sha256(data).hexdigest())
    return hashlib.sha256(text.encode()).hexdigest()
