"""`slopes`: how a mean depends on each face of the dice."""

from __future__ import annotations

from collections.abc import Iterable
from typing import TYPE_CHECKING

import superfarmer_math as sf
from superfarmer_math.chain.markov import Games, Slope
from superfarmer_math.plots import canvas
from superfarmer_math.support.display import short_repr

if TYPE_CHECKING:
    from matplotlib.axes import Axes


def slopes(rows: Iterable[Slope] | Games, *, ax: Axes | None = None) -> Axes:
    """A bar for each face's slope, in the colour of its die, from the highest to the lowest.

    Parameters
    ----------
    rows : Listing of Slope, or a chain
        From `sensitivity`. A chain stands for the slopes of its turns.
    ax : matplotlib Axes, optional
        Where to draw. By default a new figure.

    Returns
    -------
    matplotlib Axes
    """
    canvas.check_canvas(ax)
    rows = rows.sensitivity() if isinstance(rows, Games) else rows
    bars = list(rows) if isinstance(rows, Iterable) else []
    if not bars or not all(isinstance(row, Slope) for row in bars):
        raise sf.BadInput(f"Expected the rows of chain.sensitivity(), not {short_repr(rows)}.")
    bars.sort(key=lambda row: row.slope)

    dice = {"blue": canvas.BLUE, "orange": canvas.ORANGE}
    ax, places = canvas.axes(ax, 7, 1.2 + 0.32 * len(bars)), range(len(bars))
    values, colours = [row.slope for row in bars], [dice[row.die] for row in bars]
    ax.bar_label(ax.barh(places, values, color=colours), fmt="{:+,.3g}", padding=3)
    ax.set_yticks(places, [f"{row.face} ({row.die} die)" for row in bars])
    ax.axvline(0, color="black", lw=0.8)
    ax.use_sticky_edges = False
    ax.margins(x=0.12, y=0.02)
    ax.set_xlabel(getattr(rows, "caption", "") or "slope", parse_math=False, usetex=False)
    return ax
