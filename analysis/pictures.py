"""Draws the manual's pictures: python -m analysis.pictures [PAGE ...]

A picture in `figures/` that directly follows an example is the figure of that example's `ax`. The
dice and the exchange rates on the rules page are drawn here, from `Rules`.
"""

import doctest
import re
import sys
from collections import Counter
from pathlib import Path
from typing import Any

from matplotlib import colormaps, pyplot
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.patches import Circle, RegularPolygon

import superfarmer_math as sf
from superfarmer_math.support.files import save_picture

DOCS = Path(__file__).parents[1] / "docs"
_AFTER_AN_EXAMPLE = re.compile(r"```\n\n!\[[^]]*\]\((figures/\w+\.png)\)")
_ANIMALS = list(sf.Herd().to_dict())
_PREDATOR = "#333333"


def dice(rules: sf.Rules) -> Figure:
    """A row of pentagons for each die, one for each of its sides."""
    both = {"blue": rules.blue_die, "orange": rules.orange_die}
    ax = _sheet(max(sum(die.values()) for die in both.values()), 3, inches=0.75)
    for top, (name, die) in zip((0, -1.5), both.items(), strict=True):
        ax.text(0, top - 0.3, f"The {name} die", size=12, weight="bold", color=f"tab:{name}")
        for place, face in enumerate(Counter(die).elements()):
            centre = place + 0.5, top - 0.95
            side = RegularPolygon(centre, 5, radius=0.49, fc=_colour(face), ec=f"tab:{name}", lw=2)
            ax.add_patch(side)
            _write(ax, centre, face)
    return pyplot.gcf()


def rates(rules: sf.Rules) -> Figure:
    """A row for each rate that is printed on the board, with a token for each animal."""
    printed = rules.replace(exchanges="printed")
    rows = [
        (animal, kind, count)
        for rank, animal in enumerate(_ANIMALS)
        for exchange in printed.legal_exchanges({animal: 1})
        for kind, count in exchange.get.held().items()
        if kind in _ANIMALS[:rank]  # Each rate holds both ways, and is drawn once.
    ]
    ax = _sheet(2 + max(count for *_, count in rows), len(rows), inches=0.65)
    for row, (animal, kind, count) in enumerate(rows):
        ax.text(1.5, -row - 0.5, "=", ha="center", va="center", size=18)
        for place, token in [(0, animal), *((2 + each, kind) for each in range(count))]:
            centre = place + 0.5, -row - 0.5
            ax.add_patch(Circle(centre, 0.44, fc=_colour(token), ec="#555555"))
            _write(ax, centre, token)
    return pyplot.gcf()


def _sheet(width: int, height: int, inches: float) -> Axes:
    """A new figure with no axes to see, whose top left corner is (0, 0)."""
    _, ax = pyplot.subplots(figsize=(inches * width, inches * height), layout="constrained")
    ax.set(xlim=(0, width), ylim=(-height, 0), aspect="equal")
    ax.set_axis_off()
    return ax


def _colour(name: str) -> Any:
    return colormaps["Pastel1"](_ANIMALS.index(name)) if name in _ANIMALS else _PREDATOR


def _write(ax: Axes, centre: tuple[float, float], name: str) -> None:
    ink = "black" if name in _ANIMALS else "white"
    ax.text(*centre, name.replace("_", "\n"), ha="center", va="center", color=ink)


def _save(figure: Figure, picture: str) -> None:
    save_picture(figure, DOCS / picture, dpi=90, metadata={"Software": None})
    pyplot.close(figure)
    print("Drew", picture)


def draw(page: Path) -> None:
    if page.name == "rules.md":
        _save(dice(sf.Rules()), "figures/dice.png")
        _save(rates(sf.Rules()), "figures/rates.png")
    *parts, _ = _AFTER_AN_EXAMPLE.split(page.read_text(encoding="utf-8"))
    names: dict[str, Any] = {}
    for text, picture in zip(parts[::2], parts[1::2], strict=True):
        for example in doctest.DocTestParser().get_examples(text):
            exec(example.source, names)
        _save(names["ax"].figure, picture)


if __name__ == "__main__":
    for path in [Path(name) for name in sys.argv[1:]] or sorted(DOCS.glob("*.md")):
        draw(path)
