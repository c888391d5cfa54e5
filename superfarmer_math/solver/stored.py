"""A solved table as plain data with a version: what a pickled `Solution` holds."""

import tomllib
from typing import Any

import numpy as np

from superfarmer_math.errors import BadInput
from superfarmer_math.game.rules import Rules
from superfarmer_math.solver.exchange_table import Restriction
from superfarmer_math.solver.values import ValueTable

FORMAT_VERSION = 1


def state_of(table: ValueTable) -> dict[str, Any]:
    return {
        "version": FORMAT_VERSION,
        "rules": table.rules.to_toml(),
        "never_get": list(table.restriction.never_get),
        "never_give": list(table.restriction.never_give),
        # Bytes, so that no release of numpy has a say in the format.
        "core": table.core.astype("<i4").tobytes(),
        "values": table.values.astype("<f8").tobytes(),
        "near": table.near,
        "slack": table.tie,
    }


def table_from(state: dict[str, Any]) -> ValueTable:
    if state["version"] > FORMAT_VERSION:
        raise BadInput(
            f"This solution has format version {state['version']}, newer than the version "
            f"{FORMAT_VERSION} that this release reads. Upgrade superfarmer_math."
        )
    keywords = tomllib.loads(state["rules"])
    del keywords["version"]
    restriction = Restriction(tuple(state["never_get"]), tuple(state["never_give"]))
    core = np.frombuffer(state["core"], "<i4").astype(np.int32)
    values = np.frombuffer(state["values"], "<f8").astype(np.float64)
    return ValueTable(Rules(**keywords), restriction, core, values, state["near"], state["slack"])
