"""An expert's file, and the ones that ship with the package.

It is a numpy archive without pickles. `header` is JSON: the format's name and version, the rules as
the text of a rules file, and how the weights were trained. The other members are the fields of
`network.Weights`, in half precision. A change to the features or the network needs a new version.
"""

from __future__ import annotations

import io
import json
import os
from pathlib import Path
from typing import TYPE_CHECKING, Any, BinaryIO, NamedTuple

import numpy as np

from superfarmer_math.game import rules_file
from superfarmer_math.game.checks import refuse_several_exchanges
from superfarmer_math.game.pieces import MAX_SEATS
from superfarmer_math.game.rulebook import PRESETS
from superfarmer_math.game.rules import Rules
from superfarmer_math.support.display import short_repr
from superfarmer_math.support.errors import BadInput, check_limit, whole_number
from superfarmer_math.support.files import read_arrays, reading, replacing, too_new

if TYPE_CHECKING:
    from superfarmer_math.expert.network import Weights

FORMAT, FORMAT_VERSION = "superfarmer expert", 1
MAX_BYTES = 16_000_000  # The largest stock that can be solved needs less than half of this.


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
    return _fit(io.BytesIO(data))


def write(fit: Fit, path: str | os.PathLike[str]) -> None:
    with replacing(path) as file:
        file.buffer.write(to_bytes(fit))


def read(path: str | os.PathLike[str]) -> Fit:
    """Every error names the file."""
    with reading(path, "an expert's file") as file:
        return _fit(file)


def _damaged(cause: str) -> BadInput:
    return BadInput(
        f"It is damaged, or not an expert's weights: {cause}. Restore it, or train and save anew."
    )


def _header(member: object) -> Any:
    text = np.asarray(member)
    check_limit(text.nbytes, 2 * rules_file.MAX_BYTES_WITH_LIST, "Its header has {} bytes")
    try:
        return json.loads(text.item())
    except (TypeError, ValueError, RecursionError) as error:
        raise _damaged("it has no header that can be read") from error


def _fit(file: BinaryIO) -> Fit:
    from superfarmer_math.expert import features, network  # They load numba.

    arrays = read_arrays(file, MAX_BYTES, _damaged)
    header = _header(arrays.get("header"))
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
