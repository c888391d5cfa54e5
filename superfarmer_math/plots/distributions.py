"""`lengths`: how long the games of several strategies take, or any other distribution."""

from __future__ import annotations

import math
import re
from collections.abc import Iterable, Mapping
from typing import TYPE_CHECKING, Any

import numpy as np

import superfarmer_math as sf
from superfarmer_math.game.rules import as_rules
from superfarmer_math.plots import canvas
from superfarmer_math.support.display import printable, short_repr
from superfarmer_math.support.errors import whole_number

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.lines import Line2D


MAX_TURNS = 100_000
_SHOWN_SHARE = 0.95
_AXES = {
    "win": ("turn", "chance to win in that turn", "chance to have won by that turn"),
    "event": ("turn", "chance of the first time in that turn", "chance by that turn"),
    "sum": ("sum over a game", "chance of that sum", "chance of at most that sum"),
    "mixed": ("turn, or sum", "chance of that value", "chance of at most that value"),
}
"""For each kind of curve: the x-axis, the y-axis, and the y-axis if it is cumulative."""


def lengths(
    strategies: Mapping[str, Any] | Iterable[Any] | Any,
    rules: sf.Rules | None = None,
    *,
    cumulative: bool = False,
    up_to: int | None = None,
    ax: Axes | None = None,
) -> Axes:
    """The chance to win in each turn: one curve a strategy.

    It also draws the distributions of `first` and `total`, and names the axes to suit them.
    A second call on the same `Axes` adds to the first. A `Simulation` is drawn in steps and marked
    as sampled; if some of its games are unfinished, its curve stops at the turn limit.

    Parameters
    ----------
    strategies : one, a list, or a mapping from label to one
        Each is a solved play, an `Evaluation`, a chain, a distribution, a `Simulation` or a plain
        strategy. Labels are never read as formulas.
    rules : Rules, optional
        Those under which plain strategies are evaluated. By default the classic ones.
    cumulative : bool
        Whether to draw the chance to have won by each turn.
    up_to : int, optional
        The last turn, at most 100,000. By default enough for 95% of each curve's wins.

    Examples
    --------
    >>> import superfarmer_math as sf
    >>> best = sf.solve(sf.Rules(stock="12 rabbits, 2 sheep", goal="1 rabbit, 1 sheep"))
    >>> sf.plots.lengths(best, cumulative=True).get_ylabel()
    'chance to have won by that turn'
    """
    canvas.check_canvas(ax)
    from matplotlib.ticker import MaxNLocator

    if up_to is not None:
        up_to = whole_number(up_to, "up_to", 1, MAX_TURNS)
    curves = [(name, _distribution(each, rules)) for name, each in _named(strategies)]
    turns = np.arange(1 + (up_to or max(_last_turn(each) for _, each in curves)))
    chances = [each.cdf(turns) if cumulative else each.pmf(turns) for _, each in curves]
    labels = [f"{name} ({_summary(each)})" for name, each in curves]

    ax = canvas.axes(ax, 8, 4.5)
    for (_, each), label, chance in zip(curves, labels, chances, strict=True):
        shape = "steps-mid" if isinstance(each, _Sampled) or _kind(each) == "sum" else "default"
        escaped = label.replace("$", r"\$")  # So that it stays text in a legend of the user's own.
        ax.plot(turns, chance, drawstyle=shape, label=escaped, **canvas.curve_style(len(ax.lines)))
    kinds = {_kind(each) for _, each in curves}
    kind = min(kinds) if len(kinds) == 1 or "sum" not in kinds else "mixed"
    ax.set_ylabel(_AXES[kind][1 + bool(cumulative)])
    ax.autoscale()
    canvas.count_along(ax, _AXES[kind][0])
    if "sum" in kinds:  # Or the axis would hide the chance of 0.
        ax.set_xlim(left=-0.5 - turns[-1] / 100)
    ax.set_ylim(0, 1 if cumulative else None)
    ax.yaxis.set_major_locator(MaxNLocator(nbins=6, steps=[1, 2, 5, 10]))
    ax.yaxis.set_major_formatter(lambda chance, _: f"{100 * chance:g}%")
    # Matplotlib calls a line without a label "_child" and a number.
    lines = [line for line in ax.lines if not re.fullmatch(r"_child\d+|_nolegend_", _label(line))]
    canvas.add_legend(ax, lines, list(map(_label, lines)), handlelength=3.2, loc="best")
    return ax


class _Sampled:
    """The shares of all of a simulation's games that were won in each turn, and by each turn."""

    def __init__(self, run: sf.Simulation) -> None:
        self._run, self._lengths = run, np.sort(run.lengths)

    def cdf(self, turns: Any) -> Any:
        won = self._lengths.searchsorted(turns, side="right") / self._run.games
        # When the unfinished games would have ended is not known, so the curve stops there.
        unseen = (turns > self._run.turn_limit) & (turns < math.inf) & (self._run.unfinished > 0)
        return np.where(unseen, math.nan, won)

    def pmf(self, turns: Any) -> Any:
        return self.cdf(turns) - self.cdf(turns - 1)

    def __str__(self) -> str:
        run = self._run
        sample = f"sampled, {run.games:,} game{'s' * (run.games != 1)}, seed {run.seed}"
        if run.unfinished:
            return f"{sample}: {run.unfinished:,} unfinished after {run.turn_limit:,} turns"
        mean = run.mean_length
        return f"{sample}: mean {mean.value:,.1f} turns, {mean.low:,.1f} to {mean.high:,.1f}"


def _label(line: Line2D) -> str:
    return str(line.get_label()).replace(r"\$", "$")


def _named(strategies: object) -> list[tuple[str, object]]:
    if isinstance(strategies, Mapping):
        named = [(printable(str(name), lines=True), each) for name, each in strategies.items()]
    elif isinstance(strategies, Iterable) and not isinstance(strategies, str):
        named = [(_name(each, number), each) for number, each in enumerate(strategies, 1)]
    else:
        named = [(_name(strategies, 1), strategies)]
    if not named:
        raise sf.BadInput('There is nothing to plot. Give a mapping such as {"best": solve()}.')
    return named


def _name(strategy: object, number: int) -> str:
    if isinstance(strategy, sf.TurnDistribution) and strategy.subject:
        return strategy.subject
    if isinstance(strategy, sf.Simulation):
        return f"table of {len(strategy.players)}"
    if isinstance(strategy, sf.Solution):
        return f"best {'restricted ' if strategy.never_get or strategy.never_give else ''}solo play"
    name = getattr(strategy, "__name__", None)
    return name if isinstance(name, str) and name.isidentifier() else f"strategy {number}"


def _distribution(strategy: Any, rules: sf.Rules | None) -> Any:
    if all(hasattr(strategy, method) for method in ("pmf", "cdf", "mean")):
        return strategy
    is_sampled = isinstance(strategy, sf.Simulation)
    if is_sampled or callable(getattr(strategy, "turns", None)):
        if rules is not None and getattr(strategy, "rules", rules) != as_rules(rules):
            raise sf.BadInput(
                f"{short_repr(strategy)} was made for other rules than those given. "
                "Leave rules out. To judge a strategy under them, pass evaluate(strategy, rules)."
            )
        return _Sampled(strategy) if is_sampled else strategy.turns()
    if not callable(strategy):
        raise sf.BadInput(
            "Expected a strategy, a Solution, an Evaluation, a Simulation or a distribution of "
            f"turns, not {short_repr(strategy)}."
        )
    return sf.evaluate(strategy, rules).turns()


def _last_turn(distribution: Any) -> int:
    enough, turn = _SHOWN_SHARE * distribution.cdf(math.inf), 10
    while turn < MAX_TURNS and distribution.cdf(turn) < enough:
        turn = min(turn + 10 * (1 + turn // 200), MAX_TURNS)
    return turn


def _summary(distribution: Any) -> str:
    if isinstance(distribution, _Sampled):
        return str(distribution)
    kind = _kind(distribution)
    if (mean := distribution.mean()) < math.inf:
        is_open = isinstance(mean, sf.Answer) and mean.bounds()[1] == math.inf  # As in a duel.
        amount = f"{mean:,.2f}" if kind == "sum" else f"{mean:,.1f} turns"
        return f"{'estimated ' * is_open}mean {amount}"
    never = {"win": "never winning", "event": "never", "sum": "an endless sum"}[kind]
    return f"chance of {never}: {1 - distribution.cdf(math.inf):.3g}"


def _kind(distribution: object) -> str:
    if getattr(distribution, "is_sum", False):
        return "sum"
    return "event" if getattr(distribution, "subject", None) else "win"
