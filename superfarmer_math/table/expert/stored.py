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
from typing import TYPE_CHECKING, Any, BinaryIO, NamedTuple

import numpy as np

from superfarmer_math.game.editions import PRESETS
from superfarmer_math.game.rules import Rules
from superfarmer_math.game.text import rules_file
from superfarmer_math.support.checks import quoted, whole_number
from superfarmer_math.support.errors import BadInput, TooLarge
from superfarmer_math.support.files import reading, replacing, too_new
from superfarmer_math.table.game import MAX_SEATS

if TYPE_CHECKING:
    from superfarmer_math.table.expert.network import Weights

FORMAT, FORMAT_VERSION = "superfarmer expert", 1
MAX_BYTES = 16_000_000  # The largest stock that can be solved needs less than a quarter of this.


class Fit(NamedTuple):
    """Weights, the table that they are for, and the last training that they had."""

    rules: Rules
    players: int
    games: int
    seed: int
    weights: Weights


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
    return _fit(*_members(io.BytesIO(data)))


def write(fit: Fit, path: str | os.PathLike[str]) -> None:
    with replacing(path) as file:
        file.buffer.write(to_bytes(fit))


def read(path: str | os.PathLike[str]) -> Fit:
    """Every error names the file."""
    with reading(path, "an expert's file") as file:
        return _fit(*_members(file))


def _damaged(cause: str) -> BadInput:
    return BadInput(
        f"It is damaged, or not an expert's weights: {cause}. Restore it, or train and save anew."
    )


def _members(file: BinaryIO) -> tuple[Any, dict[str, Any]]:
    """The header and the arrays. The archive's checksums catch a changed byte."""
    try:
        with zipfile.ZipFile(file) as archive:
            size = sum(member.file_size for member in archive.infolist())
        if size <= MAX_BYTES:
            file.seek(0)
            with np.load(file, allow_pickle=False) as archive:
                arrays = dict(archive)
            return json.loads(arrays.pop("header").item()), arrays
    except Exception as error:  # zipfile, numpy and json each fail in several ways.
        raise _damaged("it does not read as a whole archive with a header") from error
    raise TooLarge(f"It unpacks to {size:,} bytes, past the limit of {MAX_BYTES:,} for an expert.")


def _fit(header: Any, arrays: dict[str, Any]) -> Fit:
    from superfarmer_math.table.expert import features, network  # They load numba.

    if not isinstance(header, dict) or header.get("format") != FORMAT:
        raise _damaged("its header is of another kind of file")
    if (version := whole_number(header.get("version"), "Its version", 1)) > FORMAT_VERSION:
        raise too_new(quoted(version), FORMAT_VERSION)
    rules = Rules(**rules_file.from_bytes(str(header.get("rules", "")).encode(errors="replace")))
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
