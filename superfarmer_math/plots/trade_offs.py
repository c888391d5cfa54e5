"""`frontier`: one cost against another."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING

import superfarmer_math as sf
from superfarmer_math.plots import canvas
from superfarmer_math.solver.aiming.plan import TradeOff
from superfarmer_math.support.display import short_repr

if TYPE_CHECKING:
    from matplotlib.axes import Axes


def frontier(
    rows: Iterable[TradeOff], *, labels: Sequence[str] | None = None, ax: Axes | None = None
) -> Axes:
    """The trade-off between two costs: a dot for each plan, on the line that no play beats.

    Parameters
    ----------
    rows : Listing of TradeOff
        From `superfarmer_math.frontier`.
    labels : pair of str, optional
        For the first and the second cost. By default, the lines of the table's caption.
    ax : matplotlib Axes, optional
        Where to draw. By default a new figure.

    Returns
    -------
    matplotlib Axes
    """
    canvas.check_canvas(ax)
    points = list(rows) if isinstance(rows, Iterable) else []
    if not points or not all(isinstance(each, TradeOff) for each in points):
        raise sf.BadInput(f"Expected the rows of frontier(rules, ...), not {short_repr(rows)}.")
    if labels is None:
        lines = getattr(rows, "caption", "").splitlines()
        labels = lines if len(lines) == 2 else ["first cost", "second cost"]
    if isinstance(labels, str) or not isinstance(labels, Sequence) or len(labels) != 2:
        raise sf.BadInput(f"labels must be two texts, one for each cost, not {short_repr(labels)}.")

    ax = canvas.axes(ax, 7, 4.5)
    firsts, seconds = [each.first for each in points], [each.second for each in points]
    ax.plot(firsts, seconds, "o-", color=canvas.BLUE, lw=2, ms=5)
    ax.set_xlabel(str(labels[0]), parse_math=False, usetex=False)
    ax.set_ylabel(str(labels[1]), parse_math=False, usetex=False)
    ax.grid(alpha=0.25)
    return ax
