"""`outcomes`: what each throw of the two dice does to a herd."""

from __future__ import annotations

import itertools
from collections.abc import Mapping
from typing import TYPE_CHECKING

import superfarmer_math as sf
from superfarmer_math.game.pieces import display_name
from superfarmer_math.game.rules import as_rules
from superfarmer_math.plots import canvas

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_MOST_RULED_SIDES = 40


def outcomes(
    rules: sf.Rules | None = None, herd: sf.HerdLike | None = None, *, ax: Axes | None = None
) -> Axes:
    """The grid of the 144 equally likely rolls, with what each does to a herd.

    An area is a chance. Blue is a gain in worth and red a loss. A joker is used as
    `Rules.after_roll` uses it by default.

    Parameters
    ----------
    rules : Rules, optional
        By default the classic ones.
    herd : Herd or str, optional
        By default the start.
    ax : matplotlib Axes, optional
        Where to draw. By default a new figure.

    Returns
    -------
    matplotlib Axes

    Raises
    ------
    BadInput
        If the box cannot hold the herd.

    Examples
    --------
    >>> import superfarmer_math as sf
    >>> sf.plots.outcomes(sf.Rules(), "6 rabbits, 1 pig").get_title("left")
    'The 144 equally likely rolls with 6 rabbits, 1 pig'
    """
    canvas.check_canvas(ax)
    from matplotlib.colors import LinearSegmentedColormap
    from matplotlib.patches import Rectangle

    rules = as_rules(rules)
    held = rules.start if herd is None else sf.Herd() + herd
    blue, orange = _spans(rules.blue_die), _spans(rules.orange_die)
    after = {dice: rules.after_roll(held, *dice) for dice in itertools.product(blue, orange)}
    gains = {dice: rules.worth_of(each) - rules.worth_of(held) for dice, each in after.items()}
    largest = max(1, *map(abs, gains.values()))
    shades = LinearSegmentedColormap.from_list("gain", [canvas.VERMILION, "white", canvas.SKY])

    ax = canvas.axes(ax, 10, 7.5)
    for dice, gain in gains.items():
        (top, bottom), (left, right) = blue[dice[0]], orange[dice[1]]
        # The square root keeps one rabbit visible beside a lost cow.
        shade = shades(0.5 + 0.45 * ((gain > 0) - (gain < 0)) * (abs(gain) / largest) ** 0.5)
        ax.add_patch(Rectangle((left, top), right - left, bottom - top, fc=shade, ec="#333333"))
        words = _change(held, after[dice], lines=4 * (bottom - top))
        ax.text((left + right) / 2, (top + bottom) / 2, words, ha="center", va="center", size=7)
    for axis, spans, name in (ax.yaxis, blue, "blue"), (ax.xaxis, orange, "orange"):
        axis.set_ticks([(first + last) / 2 for first, last in spans.values()], list(spans))
        axis.set_label_text(f"the {name} die")
    rows, columns = sum(rules.blue_die.values()), sum(rules.orange_die.values())
    if max(rows, columns) <= _MOST_RULED_SIDES:
        ax.vlines(range(columns), 0, rows, "#00000018", lw=0.6)
        ax.hlines(range(rows), 0, columns, "#00000018", lw=0.6)
    ax.tick_params(length=0)
    ax.set(xlim=(0, columns), ylim=(rows, 0))
    ax.set_title(f"The {rows * columns:,} equally likely rolls with {held}", loc="left", wrap=True)
    return ax


def _spans(die: Mapping[str, int]) -> dict[str, tuple[int, int]]:
    """Where each face's sides begin and end, when they are laid in a row."""
    ends = itertools.accumulate(die.values())
    return {face: (end - die[face], end) for face, end in zip(die, ends, strict=True) if die[face]}


def _change(before: sf.Herd, after: sf.Herd, lines: int) -> str:
    changes = {kind: after[kind] - before[kind] for kind in (before + after).held()}
    told = [f"{n:+} {display_name(kind, abs(n))}" for kind, n in changes.items() if n]
    return "\n".join(told if len(told) <= lines else [*told[: lines - 1], "and more"])
