"""`won_by`: how the wins of two players at one stock build up, turn by turn."""

from __future__ import annotations

from collections.abc import Iterable
from typing import TYPE_CHECKING

import superfarmer_math as sf
from superfarmer_math.plots import canvas
from superfarmer_math.plots.distributions import MAX_TURNS
from superfarmer_math.support.display import bound_text, printable, short_repr
from superfarmer_math.support.errors import whole_number

if TYPE_CHECKING:
    from matplotlib.axes import Axes

    from superfarmer_math.duel.evaluation import DuelRace

_SEATS = "first seat", "second seat"
_SHOWN_SHARE = 0.99


def won_by(
    duel: DuelRace,
    names: Iterable[str] | None = None,
    *,
    up_to: int | None = None,
    ax: Axes | None = None,
) -> Axes:
    """Each seat's chance to have won by each turn, for two players at one stock.

    The legend gives the proved bounds of each seat's chance to win at all.

    Parameters
    ----------
    duel : DuelRace
        What `evaluate_duel` returns.
    names : two texts, optional
        The players, in the order that they play. They are never read as formulas.
    up_to : int, optional
        The last turn, at most 100,000. By default enough for 99% of the wins.
    ax : matplotlib Axes, optional
        Where to draw. By default a new figure.

    Returns
    -------
    matplotlib Axes

    Examples
    --------
    >>> import superfarmer_math as sf
    >>> best = sf.solve(sf.Rules(stock="7 rabbits, 2 sheep", goal="1 rabbit, 1 sheep"))
    >>> duel = sf.evaluate_duel(best, lambda herd: None)
    >>> sf.plots.won_by(duel, ["best", "idle"]).get_ylabel()
    'chance to have won by that turn'
    """
    canvas.check_canvas(ax)
    import numpy as np

    from superfarmer_math.duel.evaluation import DuelRace

    if not isinstance(duel, DuelRace):
        raise sf.BadInput(
            f"Expected what evaluate_duel(first, second) returns, not {short_repr(duel)}."
        )
    seats = _SEATS if names is None else _with_names(names)
    if up_to is None:
        anyone = duel.won_by.sum(axis=0)
        up_to = max(int(anyone.searchsorted(_SHOWN_SHARE * anyone[-1])), 10)
    turns = np.arange(1 + whole_number(up_to, "up_to", 1, MAX_TURNS))
    curves = duel.won_by[:, np.minimum(turns, duel.horizon)]

    ax = canvas.axes(ax, 8, 4.5)
    lines, labels = [], []
    for seat, name in enumerate(seats):
        lines += ax.plot(turns, curves[seat], **canvas.curve_style(seat))
        low, high = duel.chances[seat].bounds()
        ever = f"{bound_text(low, '.2%', lower=True)} to {bound_text(high, '.2%')}"
        labels.append(f"{name} (wins {ever})")
    canvas.count_along(ax, "turn")
    ax.set_ylabel("chance to have won by that turn")
    ax.set_ylim(bottom=0)
    ax.yaxis.set_major_formatter(lambda chance, _: f"{100 * chance:g}%")
    canvas.add_legend(ax, lines, labels, handlelength=3.2, loc="best")
    return ax


def _with_names(names: object) -> tuple[str, ...]:
    given = list(names) if isinstance(names, Iterable) and not isinstance(names, str) else []
    if len(given) != len(_SEATS):
        raise sf.BadInput(
            f'names must name both players, such as ["Ann", "Bo"], not {short_repr(names)}.'
        )
    return tuple(f"{_SEATS[seat]}: {printable(str(name))}" for seat, name in enumerate(given))
