"""Pictures of a Markov chain: its herds through time, its graph, and the weight of each face."""

from __future__ import annotations

from collections.abc import Iterable
from typing import TYPE_CHECKING, Any

import numpy as np

import superfarmer_math as sf
from superfarmer_math.game.pieces import display_name
from superfarmer_math.plots import canvas
from superfarmer_math.support.display import short_repr
from superfarmer_math.support.errors import check_limit, whole_number

if TYPE_CHECKING:
    from matplotlib.axes import Axes

    from superfarmer_math.chain.markov import Slope

MAX_DRAWN_HERDS = 30
_MOST_COUNTED = 1000


def mean_herds(
    play: sf.Solution | sf.Evaluation | sf.MarkovChain, turns: int = 60, *, ax: Axes | None = None
) -> Axes:
    """The mean number of each animal, turn by turn. A won game keeps its winning herd.

    Parameters
    ----------
    play : Solution, Evaluation or MarkovChain
        Anything that has a `chain()`, or the chain itself. It is followed from its start.
    turns : int
        The last turn.
    """
    canvas.check_canvas(ax)
    means = _chain_of(play).mean_herds(whole_number(turns, "turns", 1))

    ax, lines, labels = canvas.axes(ax, 8, 4.5), [], []
    for number, (animal, colour) in enumerate(canvas.ANIMAL_COLOURS.items()):
        if means[:, number].any():
            lines += ax.plot(means[:, number], **canvas.curve_style(number, colour))
            labels.append(display_name(animal, 2))
    if squeezed := means.max() > 5:  # Or the rabbits would press the others against the axis.
        ax.set_yscale("asinh", linear_width=0.5)  # Unlike symlog, it puts no kink in a curve.
        ax.set_yticks([], minor=True)
        ticks = (step * 10**power for power in range(7) for step in (1, 2, 5))
        ax.set_yticks([0, 0.5, *(tick for tick in ticks if tick < 2.5 * means.max())])
        ax.yaxis.set_major_formatter("{x:,g}")
    ax.set(ylim=(0, None), ylabel="mean number held" + " (logarithmic above 1)" * int(squeezed))
    canvas.count_along(ax, "turns played")
    canvas.add_legend(ax, lines, labels, loc="upper left", bbox_to_anchor=(1.01, 1), handlelength=3)
    return ax


def chain_graph(
    play: sf.Solution | sf.Evaluation | sf.MarkovChain, *, ax: Axes | None = None
) -> Axes:
    """A small chain as a graph: a box for each herd, and an arrow with its chance for each turn.

    The chances are written as counts of the equally likely outcomes, such as 23/144, if all of them
    are whole counts. If the strategy counts turns, each box also has the turn that begins there.

    Parameters
    ----------
    play : Solution, Evaluation or MarkovChain
        Anything that has a `chain()`, or the chain itself. It is followed from its start.

    Raises
    ------
    TooLarge
        For more than 30 herds.
    """
    canvas.check_canvas(ax)
    chain = _chain_of(play)
    herds = chain.states
    remedy = "Use a smaller stock or goal, or give to_networkx() to a graph program."
    check_limit(len(herds), MAX_DRAWN_HERDS, "The drawing would have {} herds", remedy)
    chances, turns = chain.to_scipy().toarray(), chain.state_turns.tolist()
    won = chain.won.tolist()
    outcomes = sum(chain.rules.blue_die.values()) * sum(chain.rules.orange_die.values())
    ways = chances * outcomes
    counted = outcomes <= _MOST_COUNTED and np.allclose(ways, ways.round(), rtol=1e-12, atol=0)

    def label(source: int, target: int) -> str:
        chance = chances[source, target]
        return f"{chance * outcomes:.0f}/{outcomes}" if counted else f"{chance:.3g}"

    # On a circle no arrow passes through a third herd. The start is at the lower left.
    angles = -np.pi / 2 - 2 * np.pi * (np.arange(len(herds)) + 0.5) / len(herds)
    places = np.column_stack([np.cos(angles), np.sin(angles)])

    bottom, top = places[:, 1].min() - 0.3, places[:, 1].max() + 0.3
    inches = 1.9 + 0.11 * len(herds)
    ax, boxes = canvas.axes(ax, 2.6 * inches, 0.4 + (top - bottom) * inches), []
    for number, herd in enumerate(herds):
        lines = [str(herd).replace(", ", "\n").replace(" and ", "\n")]
        if won[number] and not chain.rules.has_won(herd):
            lines.append("(wins by the joker)")
        if turns[-1] > 1:
            lines.insert(0, f"turn {turns[number]}{' on' * (turns[number] == turns[-1])}:")
        if not won[number] and chances[number, number]:
            lines.append(f"(stays: {label(number, number)})")
        colour = canvas.GREEN if won[number] else canvas.ORANGE if number == 0 else "#999999"
        box = {"boxstyle": "round,pad=0.5", "fc": "white", "ec": colour, "lw": 2}
        x, y = places[number]
        boxes.append(ax.text(x, y, "\n".join(lines), ha="center", va="center", size=9, bbox=box))
    for source, target in np.argwhere(chances):
        if source != target:
            ends = [(places[each], boxes[each].get_bbox_patch()) for each in (source, target)]
            _arrow(ax, ends, chances[source, target], label(source, target))
    ax.set(xlim=(-1.3, 1.3), ylim=(bottom, top), aspect="equal")
    ax.set_axis_off()
    ax.set_title("One arrow is one turn. The start is orange, and a win green.", size="medium")
    return ax


def _chain_of(play: Any) -> sf.MarkovChain:
    chain = play.chain() if callable(getattr(play, "chain", None)) else play
    if not isinstance(chain, sf.MarkovChain):
        raise sf.BadInput(
            f"Expected a Solution, an Evaluation or a MarkovChain, not {short_repr(play)}. "
            "For a strategy, pass evaluate(strategy, rules)."
        )
    return chain


def _arrow(ax: Axes, ends: list[tuple[Any, Any]], chance: float, label: str) -> None:
    """A bent arrow between two places, each with its box, so that the way back runs beside it."""
    from matplotlib.patches import FancyArrowPatch

    (start, first), (end, last), bend, along = *ends, 0.15, 0.39
    style: dict[str, Any] = {"color": canvas.BLUE, "lw": 0.5 + 4 * chance, "mutation_scale": 14}
    style |= {"arrowstyle": "-|>", "connectionstyle": f"arc3,rad={bend}", "zorder": 4}
    ax.add_patch(FancyArrowPatch(start, end, patchA=first, patchB=last, **style))
    step = end - start
    x, y = start + along * step + 2 * along * (1 - along) * bend * step[::-1] * (1, -1)
    box = {"fc": "white", "ec": "none", "pad": 1}
    ax.text(x, y, label, ha="center", va="center", size=9, bbox=box, zorder=5)


def slopes(rows: Iterable[Slope] | sf.MarkovChain, *, ax: Axes | None = None) -> Axes:
    """A bar for each face's slope, in the colour of its die, from the highest to the lowest.

    Parameters
    ----------
    rows : Listing of Slope, or a chain
        From `sensitivity`. A chain stands for the slopes of its turns.
    """
    canvas.check_canvas(ax)
    from superfarmer_math.chain.markov import Slope  # It loads scipy.

    rows = rows.sensitivity() if hasattr(rows, "sensitivity") else rows
    bars = sorted(canvas.rows_of(rows, Slope, "chain.sensitivity()"), key=lambda row: row.slope)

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
