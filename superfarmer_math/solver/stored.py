"""A solved table as plain data with a version: what a pickled `Solution` holds.

Version 2 is version 1 with a checksum of every other key and value, the version among them. It
may have a key "verified", which is ignored: nothing here is taken as proved.
"""

import hashlib
import json
from typing import Any

import numpy as np

from superfarmer_math.game import rules_file
from superfarmer_math.game.rules import Rules
from superfarmer_math.model.exchange_table import Restriction
from superfarmer_math.solver.values import ValueTable
from superfarmer_math.support.errors import BadInput

FORMAT_VERSION = 2

_VERSION_1 = {"version", "rules", "never_get", "never_give", "core", "values", "near", "slack"}


def state_of(table: ValueTable) -> dict[str, Any]:
    """What to pickle."""
    state = {
        "version": FORMAT_VERSION,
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
    check(state, "solution", FORMAT_VERSION)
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
