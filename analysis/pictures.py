"""Draws the manual's pictures from its own examples: python -m analysis.pictures

A picture in `figures/` that directly follows an example is the figure of that example's `ax`.
"""

import doctest
import re
from pathlib import Path
from typing import Any

from superfarmer_math.support.files import save_picture

DOCS = Path(__file__).parents[1] / "docs"
_AFTER_AN_EXAMPLE = re.compile(r"```\n\n!\[[^]]*\]\((figures/\w+\.png)\)")


def draw(page: Path) -> None:
    *parts, _ = _AFTER_AN_EXAMPLE.split(page.read_text(encoding="utf-8"))
    names: dict[str, Any] = {}
    for text, picture in zip(parts[::2], parts[1::2], strict=True):
        for example in doctest.DocTestParser().get_examples(text):
            exec(example.source, names)
        save_picture(names["ax"].figure, DOCS / picture, dpi=90, metadata={"Software": None})
        print("Drew", picture)


if __name__ == "__main__":
    for path in sorted(DOCS.glob("*.md")):
        draw(path)
