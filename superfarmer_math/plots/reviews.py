"""`course`: how a reviewed game went."""

from __future__ import annotations

import itertools
from typing import TYPE_CHECKING

import superfarmer_math as sf
from superfarmer_math.plots import canvas
from superfarmer_math.support.display import short_repr

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_MARKED = 5


def course(review: sf.Review, *, ax: Axes | None = None) -> Axes:
    """Each seat's prospects after every turn of a game, with its costliest mistakes marked.

    The prospects are the chance to be first, or by a `Solution` the expected turns still to play.

    Parameters
    ----------
    review : Review
        From `review(table)`.
    ax : matplotlib Axes, optional
        Where to draw. By default a new figure.

    Returns
    -------
    matplotlib Axes

    Raises
    ------
    BadInput
        If the game has not been reviewed.

    Examples
    --------
    >>> import superfarmer_math as sf
    >>> table = sf.Table(1, sf.Rules(stock="1 rabbit", goal="1 rabbit")).roll("rabbit", "rabbit")
    >>> sf.plots.course(sf.review(table)).lines[0].get_ydata().round(9).tolist()
    [4.0, 0.0]
    """
    canvas.check_canvas(ax)
    if not isinstance(review, sf.Review):
        raise sf.BadInput(f"Expected the result of review(table), not {short_repr(review)}.")
    in_turns, seats = review.unit == "turns", review.course.shape[1]
    prospects = review.course if in_turns else 1 - review.course
    moments = [0, *(row.turn - 1 + (row.seat + 1) / seats for row in review.turns)]

    ax, lines = canvas.axes(ax, 8, 4.5), []
    styles = zip(canvas.CURVE_COLOURS, itertools.cycle(canvas.DASHES), strict=False)
    for seat, (colour, dashes) in zip(range(seats), styles, strict=False):
        lines += ax.plot(moments, prospects[:, seat], color=colour, ls=dashes, lw=2)
    labels = [f"seat {seat}" for seat in range(seats)]
    ranked = sorted(enumerate(review.turns, 1), key=lambda pair: -pair[1].mistake)
    marked = [(step, row) for step, row in ranked[:_MARKED] if row.mistake > 0]
    places = [(moments[step], prospects[step, row.seat]) for step, row in marked]
    if marked:
        lines += ax.plot(*zip(*places, strict=True), "o", color="black", mfc="white")
        labels.append("a mistake, and its cost")
    for place, (_, row) in zip(places, marked, strict=True):
        cost = f"{row.mistake:.2f}" if in_turns else f"{row.mistake:.1%}"
        ax.annotate(cost, place, (4, 6), textcoords="offset points", size="small")
    ax.set_ylabel(f"{'expected turns to go' if in_turns else 'chance to be first'} ({review.kind})")
    ax.set_ylim(0, None if in_turns else 1)
    if not in_turns:
        ax.yaxis.set_major_formatter("{x:.0%}")
    canvas.count_along(ax, "turns played")
    canvas.add_legend(ax, lines, labels, handlelength=3, loc="best")
    return ax
