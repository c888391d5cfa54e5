"""Pictures of one game: what the next roll may do, and how the game went."""

from __future__ import annotations

import itertools
from collections.abc import Mapping
from typing import TYPE_CHECKING

import superfarmer_math as sf
from superfarmer_math.game.checks import herd_or_start
from superfarmer_math.game.pieces import display_name
from superfarmer_math.game.rules import as_rules
from superfarmer_math.plots import canvas
from superfarmer_math.support.display import short_repr

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_MOST_RULED_SIDES = 40
_MARKED = 5


def outcomes(
    rules: sf.Rules | None = None, herd: sf.HerdLike | None = None, *, ax: Axes | None = None
) -> Axes:
    """The grid of the 144 equally likely rolls, with what each does to a herd.

    An area is a chance. Blue is a gain in worth and orange a loss. A joker is used as
    `Rules.after_roll` uses it by default.

    Parameters
    ----------
    rules : Rules, optional
        By default the classic ones.
    herd : Herd or str, optional
        By default the start.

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
    held = herd_or_start(rules, herd)
    blue, orange = _spans(rules.blue_die), _spans(rules.orange_die)
    after = {dice: rules.after_roll(held, *dice) for dice in itertools.product(blue, orange)}
    gains = {dice: rules.worth_of(each) - rules.worth_of(held) for dice, each in after.items()}
    largest = max(1, *map(abs, gains.values()))
    shades = LinearSegmentedColormap.from_list("gain", [canvas.VERMILION, "white", canvas.SKY])

    ax = canvas.axes(ax, 10, 7.5)
    for dice, gain in gains.items():
        (top, bottom), (left, right) = blue[dice[0]], orange[dice[1]]
        # The square root keeps one rabbit visible beside a lost cow.
        shade = shades(0.5 + 0.35 * ((gain > 0) - (gain < 0)) * (abs(gain) / largest) ** 0.5)
        ax.add_patch(Rectangle((left, top), right - left, bottom - top, fc=shade, ec="#333333"))
        words = _change(held, after[dice], lines=4 * (bottom - top))
        size = 10 if right - left > 1 and words.count("\n") < 3 * (bottom - top) else 7.5
        x, y, backing = (left + right) / 2, (top + bottom) / 2, {"fc": shade, "lw": 0, "pad": 0.5}
        ax.text(x, y, words, ha="center", va="center", size=size, bbox=backing)
    for axis, spans, name in (ax.yaxis, blue, "blue"), (ax.xaxis, orange, "orange"):
        axis.set_ticks([(first + last) / 2 for first, last in spans.values()], list(spans))
        axis.set_label_text(f"the {name} die")
    rows, columns = sum(rules.blue_die.values()), sum(rules.orange_die.values())
    if max(rows, columns) <= _MOST_RULED_SIDES:
        ax.vlines(range(columns), 0, rows, "#00000030", lw=0.6)
        ax.hlines(range(rows), 0, columns, "#00000030", lw=0.6)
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


def course(review: sf.Review, *, ax: Axes | None = None) -> Axes:
    """Each seat's prospects after every turn of a game, with its costliest mistakes marked.

    The prospects are the chance to be first, or by a `Solution` the expected turns still to play.

    Parameters
    ----------
    review : Review
        From `review(table)`.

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
    for seat in range(seats):
        lines += ax.plot(moments, prospects[:, seat], **canvas.curve_style(seat))
    labels = [f"seat {seat}" for seat in range(seats)]
    ranked = sorted(enumerate(review.turns, 1), key=lambda pair: -pair[1].mistake)
    marked = [(step, row) for step, row in ranked[:_MARKED] if row.mistake > 0]
    places = [(moments[step], prospects[step, row.seat]) for step, row in marked]
    if marked:
        lines += ax.plot(*zip(*places, strict=True), "o", color="black", mfc="white")
        labels.append("a mistake, and its cost")
    for place, (step, row) in zip(places, marked, strict=True):
        cost = f"{row.mistake:.2f}" if in_turns else f"{row.mistake:.1%}"
        rises = prospects[step : step + 3, row.seat].mean() > place[1]
        offset = 5, -12 if rises else 6  # On the side where the curve does not go on.
        ax.annotate(cost, place, offset, textcoords="offset points", size="small")
    ax.set_ylabel(f"{'expected turns to go' if in_turns else 'chance to be first'} ({review.kind})")
    ax.set_ylim(0, None if in_turns else 1)
    if not in_turns:
        ax.yaxis.set_major_formatter("{x:.0%}")
    canvas.count_along(ax, "turns played")
    canvas.add_legend(ax, lines, labels, handlelength=3, loc="best")
    return ax
