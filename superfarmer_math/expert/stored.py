"""An expert's file, and the ones that ship with the package.

It is a numpy archive without pickles. `header` is JSON: the format's name and version, the rules as
the text of a rules file, and how the weights were trained. The other members are the fields of
`network.Weights`, in half precision. A change to the features or the network needs a new version.
"""

from __future__ import annotations

import io
import json
import os
import zipfile
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
from numpy.lib import format as npy

from superfarmer_math.game import rules_file
from superfarmer_math.game.checks import refuse_several_exchanges
from superfarmer_math.game.herd import Herd
from superfarmer_math.game.pieces import MAX_SEATS
from superfarmer_math.game.rules import Rules
from superfarmer_math.game.settings import PRESETS
from superfarmer_math.support.display import short_repr
from superfarmer_math.support.errors import BadInput, TooLarge, whole_number
from superfarmer_math.support.files import reading, replacing, too_new

if TYPE_CHECKING:
    from superfarmer_math.expert.network import Weights

FORMAT, FORMAT_VERSION = "superfarmer expert", 1
MAX_BYTES = 16_000_000  # The largest stock that can be solved needs less than half of this.
_MOST_MEMBERS = 100


class Fit(NamedTuple):
    """Weights, the table that they are for, and the last training that they had."""

    rules: Rules
    players: int
    games: int
    seed: int
    weights: Weights


def shared_stock(rules: Rules) -> Herd:
    """The stock as the weights count it: what not even a full table could hold is left out."""
    return Herd(*map(min, rules.stock.counts, (MAX_SEATS * most for most in rules.box.counts)))


def shipped(rules: Rules, players: int) -> Path | None:
    """The package's own file for this table, if it has one."""
    for name in PRESETS:
        if Rules.preset(name) == rules and 2 <= players <= MAX_SEATS:
            return Path(__file__).with_name("weights") / f"{name}_{players}.npz"
    return None


def to_bytes(fit: Fit) -> bytes:
    header = {"format": FORMAT, "version": FORMAT_VERSION, "rules": fit.rules.to_toml()}
    header |= {"players": fit.players, "games": fit.games, "seed": fit.seed}
    members: dict[str, Any] = {"header": json.dumps(header).encode()}
    members |= {name: part.astype(np.float16) for name, part in fit.weights._asdict().items()}
    np.savez(file := io.BytesIO(), **members)
    return file.getvalue()


def from_bytes(data: bytes) -> Fit:
    return _fit(*_members(data))


def write(fit: Fit, path: str | os.PathLike[str]) -> None:
    with replacing(path) as file:
        file.buffer.write(to_bytes(fit))


def read(path: str | os.PathLike[str]) -> Fit:
    """Every error names the file."""
    with reading(path, "an expert's file") as file:
        return from_bytes(file.read(MAX_BYTES + 1))


def _damaged(cause: str) -> BadInput:
    return BadInput(
        f"It is damaged, or not an expert's weights: {cause}. Restore it, or train and save anew."
    )


def _members(data: bytes) -> tuple[Any, dict[str, Any]]:
    """The header and the arrays. The archive's checksums catch a changed byte.

    Each limit comes before the step that it keeps cheap: listing, unpacking, and parsing.
    """
    try:
        _refuse_past(MAX_BYTES, len(data), "bytes")
        _refuse_past(_MOST_MEMBERS, data.count(b"PK\1\2"), "members")
        with zipfile.ZipFile(io.BytesIO(data)) as archive:
            members = archive.infolist()
            _refuse_past(MAX_BYTES, sum(each.file_size for each in members), "bytes, unpacked")
            arrays = {each.filename.removesuffix(".npy"): _array(archive, each) for each in members}
        header = arrays.pop("header").item()
        _refuse_past(2 * rules_file.MAX_BYTES_WITH_LIST, len(header), "bytes of header")
        return json.loads(header), arrays
    except TooLarge:
        raise
    except Exception as error:  # zipfile, numpy and json each fail in several ways.
        raise _damaged("it does not read as a whole archive with a header") from error


def _array(archive: zipfile.ZipFile, member: zipfile.ZipInfo) -> Any:
    """It takes no more memory than the member's stated size, whatever its own header claims."""
    if member.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
        raise ValueError("zipfile unpacks other packings whole, whatever their stated size")
    with archive.open(member) as file:
        npy.read_magic(file)
        shape, by_column, dtype = npy.read_array_header_1_0(file)
        numbers = np.frombuffer(file.read(member.file_size), dtype)
        return numbers.reshape(shape, order="F" if by_column else "C")


def _refuse_past(limit: int, count: int, what: str) -> None:
    if count > limit:
        raise TooLarge(f"It is past the limit of {limit:,} {what}, which no expert's file nears.")


def _fit(header: Any, arrays: dict[str, Any]) -> Fit:
    from superfarmer_math.expert import features, network  # They load numba.

    if not isinstance(header, dict) or header.get("format") != FORMAT:
        raise _damaged("its header is of another kind of file")
    if (version := whole_number(header.get("version"), "Its version", 1)) > FORMAT_VERSION:
        raise too_new(short_repr(version), FORMAT_VERSION)
    rules = Rules(**rules_file.from_text(str(header.get("rules", ""))))
    refuse_several_exchanges(rules, "The expert")
    players = whole_number(header.get("players"), "Its number of players", 2, MAX_SEATS)
    games, seed = (whole_number(header.get(key), f"Its {key}") for key in ("games", "seed"))
    parts = []
    for name, shape in network.shapes(features.Layout(rules)).items():
        part = np.asarray(arrays.get(name))
        if part.shape != shape or part.dtype.kind != "f":
            raise _damaged(f"for its rules, {name!r} should be floats of shape {shape}")
        if not (abs(part) < 1e4).all():
            raise _damaged(f"{name!r} holds a number that no training gives")
        parts.append(np.ascontiguousarray(part, np.float32))
    return Fit(rules, players, games, seed, network.Weights(*parts))
