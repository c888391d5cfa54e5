"""Pictures of the solver's work: value iteration closing in, and one cost against another."""

from __future__ import annotations

import itertools
import math
from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING

import superfarmer_math as sf
from superfarmer_math.plots import canvas
from superfarmer_math.support import progress
from superfarmer_math.support.display import short_repr
from superfarmer_math.support.errors import whole_number

if TYPE_CHECKING:
    from matplotlib.axes import Axes

    from superfarmer_math.solver.aiming.plan import TradeOff

MAX_SWEEPS = 100_000


def convergence(
    sweeps: Iterable[sf.Sweep],
    herd: sf.HerdLike | None = None,
    *,
    up_to: int = 100,
    ax: Axes | None = None,
) -> Axes:
    """One herd's value sweep by sweep, in the band that is proved to hold the optimum.

    Parameters
    ----------
    sweeps : iterable of Sweep
        `value_iteration(rules)`, or sweeps kept from it.
    herd : Herd or str, optional
        By default the start.
    up_to : int
        How many sweeps to take, at most 100,000.

    Examples
    --------
    >>> import superfarmer_math as sf
    >>> sweeps = sf.value_iteration(sf.Rules(stock="1 rabbit", goal="1 rabbit"))
    >>> sf.plots.convergence(sweeps, up_to=3).lines[0].get_ydata().round(4).tolist()
    [1.0, 1.75, 2.3125]
    """
    canvas.check_canvas(ax)
    up_to = whole_number(up_to, "up_to", 1, MAX_SWEEPS)
    figures = []
    with progress.working("Following value iteration"):
        for sweep in itertools.islice(sweeps if isinstance(sweeps, Iterable) else (), up_to):
            if not isinstance(sweep, sf.Sweep):
                break
            progress.report(f"sweep {sweep.number:,}")
            figures.append((sweep.number, sweep.expected_turns(herd), *sweep.bounds(herd)))
    if not figures:
        raise sf.BadInput(f"Expected the sweeps of value_iteration(), not {short_repr(sweeps)}.")
    numbers, values, lows, highs = zip(*figures, strict=True)

    ax = canvas.axes(ax, 8, 4.5)
    last = next(each for each in (highs[-1], lows[-1], values[-1]) if each < math.inf)
    top = 1.6 * max(last, 1)
    shown = [[min(bound, 2 * top) for bound in bounds] for bounds in (lows, highs)]
    band = ax.fill_between(numbers, shown[0], shown[1], color=canvas.SKY, alpha=0.3, lw=0)
    (line,) = ax.plot(numbers, values, color=canvas.BLUE, lw=2.2)
    ax.set(ylim=(0, top), ylabel="expected turns")
    canvas.count_along(ax, "sweep")
    labels = ["the value after this sweep", "where the optimum is proved to lie"]
    canvas.add_legend(ax, [line, band], labels, loc="lower right")
    return ax


def frontier(
    rows: Iterable[TradeOff], *, labels: Sequence[str] | None = None, ax: Axes | None = None
) -> Axes:
    """The trade-off between two costs: a dot for each plan, on the line that no strategy beats.

    Parameters
    ----------
    rows : Listing of TradeOff
        From `superfarmer_math.frontier`.
    labels : pair of str, optional
        For the first and the second cost. By default, the lines of the rows' caption.
    """
    canvas.check_canvas(ax)
    from superfarmer_math.solver.aiming.plan import TradeOff  # It loads scipy.

    points = canvas.rows_of(rows, TradeOff, "frontier(rules, ...)")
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
