"""A solved table as plain data with a version: what a pickled `Solution` holds.

Version 2 is version 1 with a checksum of every other key and value, the version among them. It
may have a key "verified", which is ignored: nothing here is taken as proved.
"""

import hashlib
import json
import math
import os
import zipfile
from typing import Any, BinaryIO

import numpy as np
from numpy.lib import format as npy
from numpy.typing import NDArray

from superfarmer_math.game import rules_file
from superfarmer_math.game.pieces import ANIMALS, RABBIT
from superfarmer_math.game.rules import Rules
from superfarmer_math.model import limits
from superfarmer_math.model.exchange_table import Restriction
from superfarmer_math.model.grid import grid_of
from superfarmer_math.solver.values import ValueTable
from superfarmer_math.support.display import short_repr
from superfarmer_math.support.errors import BadInput, TooLarge
from superfarmer_math.support.files import reading, replacing, too_new

FORMAT = "superfarmer_math solution"
FILE_VERSION = 1

_ARRAYS = "format version rules never_get never_give core values near slack"
_MAX_TEXT_BYTES = 4 * rules_file.MAX_BYTES_WITH_LIST  # numpy takes four for a character.
_MOST_DEFLATED = 1032  # No data shrinks more times than this.


def write(table: ValueTable, path: str | os.PathLike[str]) -> None:
    """Any earlier file at `path` stays as it is until the new one is whole."""
    with replacing(path) as file:
        pack(table, file.buffer)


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
        near=np.array(table.near, "<f8"),
        slack=np.array(table.tolerance, "<f8"),
    )


def read(path: str | os.PathLike[str]) -> ValueTable:
    """The table in a file: safe to look up, but not proved. Every error names the file."""
    with reading(path, "a saved solution") as file:
        return unpack(file, os.fstat(file.fileno()).st_size)


def unpack(file: BinaryIO, size: int) -> ValueTable:
    """The table in an open file of `size` bytes."""
    if file.read(2) != b"PK":
        raise BadInput("It is empty or no .npz file. Make one with Solution.save.")
    try:
        with zipfile.ZipFile(file) as archive:
            return _table(_Arrays(archive, size))
    except (BadInput, MemoryError):
        raise
    except Exception as error:  # A broken archive fails in many ways, which mean the same.
        raise _damaged(f"the archive says {short_repr(str(error))}") from error


class _Arrays:
    """The arrays of an archive of `size` bytes."""

    def __init__(self, archive: zipfile.ZipFile, size: int) -> None:
        self._archive, self._size = archive, size
        self.names = {name.removesuffix(".npy") for name in archive.namelist()}
        self.are_distinct = len(self.names) == len(archive.namelist())

    def read(self, name: str, kind: str, *lengths: int) -> NDArray[Any]:
        """An array with this `dtype.kind`: a scalar, or a vector with one of these lengths."""
        if name not in self.names:
            raise _damaged(f"it lacks the array {name!r}")
        shapes: list[tuple[int, ...]] = [(length,) for length in lengths] or [()]
        entry = self._archive.getinfo(f"{name}.npy")
        packing = {zipfile.ZIP_STORED: 1, zipfile.ZIP_DEFLATED: _MOST_DEFLATED}
        if entry.file_size > self._size * packing.get(entry.compress_type, 0):
            raise _damaged(f"the array {name!r} claims more bytes than the file can hold")
        with self._archive.open(entry) as member:
            if npy.read_magic(member) != (1, 0):
                raise _damaged(f"the array {name!r} has an unknown header")
            shape, _, dtype = npy.read_array_header_1_0(member)
            size = math.prod(shape) * dtype.itemsize
            if math.prod(shape) > limits.MAX_CORE or (kind == "U" and size > _MAX_TEXT_BYTES):
                raise TooLarge(f"Its array {name!r} claims {size:,} bytes, past the limit.")
            if dtype.kind != kind or shape not in shapes:
                raise _damaged(f"the array {name!r} is {dtype} of shape {shape}, which cannot be")
            if member.tell() + size != entry.file_size:
                raise _damaged(f"the array {name!r} is not as long as it claims")
            return np.frombuffer(member.read(), dtype).reshape(shape)


def _table(arrays: _Arrays) -> ValueTable:
    if "format" not in arrays.names or arrays.read("format", "U") != FORMAT:
        raise BadInput("It is no saved solution, or is damaged. Make one with Solution.save.")
    if (version := int(arrays.read("version", "i"))) > FILE_VERSION:
        raise too_new(version, FILE_VERSION)
    if version < 1:
        raise _damaged(f"there is no format version {version}")
    if unknown := arrays.names - set(_ARRAYS.split()):
        raise _damaged(f"it has the unknown array {short_repr(min(unknown))}")
    if not arrays.are_distinct:  # Or the checker could prove one, and the other be used here.
        raise _damaged("it has two arrays of one name")
    try:
        rules = rules_from(rules_file.from_text(str(arrays.read("rules", "U"))))
    except BadInput as error:
        raise type(error)(f"Its rules: {error}") from None
    any_number = range(len(ANIMALS) + 1)
    restriction = Restriction.of(
        *(arrays.read(name, "U", *any_number).tolist() for name in Restriction._fields)
    )
    grid = grid_of(rules)
    core = arrays.read("core", "i", grid.rows + 1)
    lengths = np.diff(core)
    if core[0] != 0 or core.min() < 0 or lengths.min() < 0 or lengths.max() > grid.sizes[RABBIT]:
        raise _damaged("its rows of herds do not fit the stock")
    limits.refuse_past(limits.MAX_CORE, int(core[-1]), "herds in the core")
    values = arrays.read("values", "f", int(core[-1]))
    near, slack = (float(arrays.read(name, "f")) for name in ("near", "slack"))
    if not (values.min(initial=0) >= 0 and near in (1, math.inf) and 0 <= slack < 1):
        raise _damaged("it holds a number that cannot be expected turns or their error")
    core, values = np.require(core, np.int32, "A"), np.require(values, np.float64, "A")
    return ValueTable(rules, restriction, core, values, near, slack)


def _damaged(cause: str) -> BadInput:
    return BadInput(
        f"It is damaged or cut short: {cause}. Use another copy, or solve the rules again."
    )


PICKLE_VERSION = 2

_VERSION_1 = {"version", "rules", "never_get", "never_give", "core", "values", "near", "slack"}


def state_of(table: ValueTable) -> dict[str, Any]:
    """What to pickle."""
    state = {
        "version": PICKLE_VERSION,
        "rules": table.rules.to_toml(),
        "never_get": list(table.restriction.never_get),
        "never_give": list(table.restriction.never_give),
        # Bytes, so that no release of numpy has a say in the format.
        "core": table.core.astype("<i4").tobytes(),
        "values": table.values.astype("<f8").tobytes(),
        "near": table.near,
        "slack": table.tolerance,
    }
    return state | {"checksum": checksum(state)}


def table_from(state: dict[str, Any]) -> ValueTable:
    """The table in a pickle of any version so far, unless it is damaged."""
    check(state, "solution", PICKLE_VERSION)
    rules = rules_from(rules_file.from_text(state["rules"]))
    restriction = Restriction(tuple(state["never_get"]), tuple(state["never_give"]))
    core = np.frombuffer(state["core"], "<i4").astype(np.int32)
    values = np.frombuffer(state["values"], "<f8").astype(np.float64)
    return ValueTable(rules, restriction, core, values, state["near"], state["slack"])


def rules_from(keywords: dict[str, Any]) -> Rules:
    """Read as pickled rules are, so that whatever a release has solved opens as the same game."""
    rules = Rules.__new__(Rules)
    rules.__setstate__(keywords)
    return rules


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
