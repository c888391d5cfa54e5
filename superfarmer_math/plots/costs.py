"""`mistakes`: where a strategy loses the most turns."""

from __future__ import annotations

import math
import textwrap
from typing import TYPE_CHECKING

import superfarmer_math as sf
from superfarmer_math.game.pieces import display_name
from superfarmer_math.plots import canvas
from superfarmer_math.strategies.mistakes import Mistake
from superfarmer_math.support.display import short_repr
from superfarmer_math.support.errors import whole_number

if TYPE_CHECKING:
    from matplotlib.axes import Axes


MAX_BARS = 50
_LINE_LENGTH = 64


def mistakes(
    strategy: sf.Strategy | sf.Evaluation,
    solution: sf.Solution,
    *,
    top: int = 8,
    ax: Axes | None = None,
) -> Axes:
    """Bars for the costliest rows of `Evaluation.mistakes`, in turns a game.

    A mistake of infinite cost gets a hatched bar of full length.

    Parameters
    ----------
    strategy : Evaluation or Strategy
        A strategy is evaluated under the rules of `solution`.
    solution : Solution
        The judge.
    top : int
        The number of bars, at most 50.
    ax : matplotlib Axes, optional
        Where to draw. By default a new figure.

    Returns
    -------
    matplotlib Axes

    Raises
    ------
    BadInput
        If the two were made for different rules.

    Examples
    --------
    >>> import superfarmer_math as sf
    >>> best = sf.solve(sf.Rules(stock="12 rabbits, 2 sheep", goal="1 rabbit, 1 sheep"))
    >>> len(sf.plots.mistakes(sf.strategies.never_exchange, best, top=3).patches)
    3
    """
    canvas.check_canvas(ax)

    top = whole_number(top, "top", 1, MAX_BARS)
    if not isinstance(solution, sf.Solution):
        raise sf.BadInput(f"Expected the Solution from solve(rules), not {short_repr(solution)}.")
    judged = (
        strategy if isinstance(strategy, sf.Evaluation) else sf.evaluate(strategy, solution.rules)
    )
    found = judged.mistakes(solution)
    shown = list(found[:top])
    labels = [_label(mistake) for mistake in shown]
    lines = max((label.count("\n") + 1 for label in labels), default=1)

    ax = canvas.axes(ax, 9, 1.3 + len(shown) * (0.16 + 0.16 * lines))
    longest = max((each.cost for each in shown if each.cost < math.inf), default=0) or 1
    bars = ax.barh(
        range(len(shown)), [min(each.cost, longest) for each in shown], 0.6, color=canvas.BLUE
    )
    for bar, mistake in zip(bars, shown, strict=True):
        if mistake.cost == math.inf:
            bar.set(facecolor=canvas.VERMILION, hatch="//")
    ax.bar_label(bars, [_cost(mistake) for mistake in shown], padding=3)
    ax.set_yticks(range(len(shown)), labels, fontsize="small")
    ax.tick_params(axis="y", length=0)
    ax.set(xlim=(0, 1.2 * longest), ylim=(max(len(shown), 1) - 0.5, -0.5))
    if all(mistake.cost == math.inf for mistake in shown):
        ax.set_xticks([])
    ax.set_xlabel("turns lost in an average game")
    heading = f"The costliest {len(shown)} of {len(found):,} mistakes" if found else "No mistakes"
    ax.set_title(f"{heading}\n{textwrap.fill(found.caption, 45)}", loc="left", fontsize="medium")
    return ax


def _label(mistake: Mistake) -> str:
    rolled = f", rolling {' and '.join(mistake.dice)}" if mistake.dice else ""
    made, best = (_choice(each, mistake) for each in (mistake.made, mistake.best))
    parts = (f"With {mistake.herd}{rolled}: {made}", f"Best: {best}")
    return "\n".join(textwrap.fill(part, _LINE_LENGTH) for part in parts)


def _choice(choice: sf.Exchange | str | None, mistake: Mistake) -> str:
    if mistake.dice:
        return "no joker" if choice is None else f"the joker as a {display_name(str(choice))}"
    return str(choice or "no exchange")


def _cost(mistake: Mistake) -> str:
    return "infinite" if mistake.cost == math.inf else f"{mistake.cost:#.3g}"
