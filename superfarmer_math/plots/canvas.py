"""What the plots share: matplotlib when it is there, the colours, and labels that stay text."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING, Any

import superfarmer_math as sf
from superfarmer_math.support.display import short_repr
from superfarmer_math.support.listing import Row

if TYPE_CHECKING:
    from matplotlib.artist import Artist
    from matplotlib.axes import Axes

# Okabe and Ito's colours, which stay apart under the common kinds of colour blindness.
BLUE, VERMILION, GREEN, ORANGE = "#0072B2", "#D55E00", "#009E73", "#E69F00"
PURPLE, SKY, YELLOW = "#CC79A7", "#56B4E9", "#F0E442"

ANIMAL_COLOURS = {
    "rabbit": PURPLE,
    "sheep": SKY,
    "pig": ORANGE,
    "cow": GREEN,
    "horse": VERMILION,
    "small_dog": YELLOW,
    "big_dog": BLUE,
}
CURVE_COLOURS = (BLUE, VERMILION, GREEN, PURPLE, ORANGE, SKY)
DASHES = ("-", (0, (5, 1.5)), (0, (5, 1.5, 1, 1.5)), (0, (1, 1.2)), (0, (2.5, 2.5)))


class NoMatplotlib(sf.SuperfarmerError, ImportError):
    """A plot was asked for without the plotting extra."""


def check_canvas(ax: object) -> None:
    """Refuses before any time goes into the figures to draw."""
    try:
        from matplotlib.axes import Axes
    except ImportError as error:
        raise NoMatplotlib(
            'Plots need matplotlib. Run pip install ".[plot]" in the checkout of '
            "superfarmer_math, or pip install matplotlib.",
            name="matplotlib",
        ) from error
    if ax is not None and not isinstance(ax, Axes):
        raise sf.BadInput(f"ax must be one matplotlib Axes, or left out, not {short_repr(ax)}.")


def rows_of(rows: object, kind: type[Row], source: str) -> list[Row]:
    """The rows to draw, if they are what the call `source` gives."""
    found = list(rows) if isinstance(rows, Iterable) else []
    if not found or not all(isinstance(row, kind) for row in found):
        raise sf.BadInput(f"Expected the rows of {source}, not {short_repr(rows)}.")
    return found


def axes(ax: Axes | None, width: float, height: float) -> Axes:
    """`ax`, or those of a new figure of so many inches."""
    if ax is None:
        from matplotlib import pyplot

        ax = pyplot.figure(figsize=(width, height), layout="constrained").add_subplot()
    ax.spines[["top", "right"]].set_visible(False)
    return ax


def curve_style(number: int, colour: str | None = None) -> dict[str, Any]:
    """Curves differ in colour, and in dashes for a page in black and white."""
    colour = colour or CURVE_COLOURS[number % len(CURVE_COLOURS)]
    return {"color": colour, "ls": DASHES[number % len(DASHES)], "lw": 2.2}


def add_legend(ax: Axes, handles: Sequence[Artist], labels: Sequence[str], **style: Any) -> None:
    """Matplotlib would drop a label that starts with "_", and read "$...$" as a formula."""
    legend = ax.legend(handles, ["label"] * len(handles), frameon=False, **style)
    for text, label in zip(legend.get_texts(), labels, strict=True):
        text.set(text=label, parse_math=False, usetex=False)


def count_along(ax: Axes, label: str) -> None:
    """An x-axis of whole numbers, and a light grid."""
    from matplotlib.ticker import MaxNLocator

    ax.set_xlabel(label)
    ax.margins(x=0)
    ax.xaxis.set_major_locator(MaxNLocator(integer=True, steps=[1, 2, 5, 10]))
    ax.grid(axis="y", alpha=0.25)
