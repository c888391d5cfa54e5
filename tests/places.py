"""Where the tests' files are, and the figures of independent solvers."""

import json
from pathlib import Path

ROOT = Path(__file__).parents[1]
FIXTURES = ROOT / "tests" / "fixtures"


def reference(name="reference"):
    return json.loads((ROOT / "tests" / f"{name}.json").read_text("utf-8"))
