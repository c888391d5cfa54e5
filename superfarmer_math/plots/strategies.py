"""Pictures of a strategy: what it does with each herd, and where it loses the most turns."""

from __future__ import annotations

import itertools
import math
import textwrap
from collections.abc import Callable
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

import superfarmer_math as sf
from superfarmer_math.game.herd import NOTHING
from superfarmer_math.game.pieces import ANIMALS, display_name
from superfarmer_math.game.rules import rules_for
from superfarmer_math.game.turn import begin
from superfarmer_math.game.vocabulary import read_name
from superfarmer_math.model.answers import Lottery, check_exchange
from superfarmer_math.model.herds import as_array
from superfarmer_math.model.policy import read_turn
from superfarmer_math.plots import canvas
from superfarmer_math.strategies.policies import as_policy
from superfarmer_math.support import progress
from superfarmer_math.support.display import short_repr
from superfarmer_math.support.errors import check_limit, whole_number

if TYPE_CHECKING:
    from matplotlib.axes import Axes

    from superfarmer_math.strategies.mistakes import Mistake

MAX_CELLS = 20_000
MAX_BARS = 50
_LINE_LENGTH = 64


class _Kind(NamedTuple):
    """Choices that are drawn alike. An animal keeps its colour from map to map."""

    rank: int
    label: str
    colour: str
    hatch: str = ""


_PASS = _Kind(-1, "no exchange", "#EEEEEE")
_WIN = _Kind(3 * len(ANIMALS), "win this turn, without a roll", "#333333")
_MIX = _Kind(2 * len(ANIMALS), "several for several", "#FFFFFF", "x")
_DRAW = _Kind(2 * len(ANIMALS) + 1, "drawn at random", "#FFFFFF", "o")
_WON = _Kind(4 * len(ANIMALS), "already won", "#999999", "..")


def exchange_map(
    strategy: Callable[..., object],
    across: str = "rabbit",
    up: str = "sheep",
    *,
    herd: sf.HerdLike = NOTHING,
    up_to: tuple[int, int] | None = None,
    turn: int | None = None,
    rules: sf.Rules | None = None,
    ax: Axes | None = None,
) -> Axes:
    """The exchange of a `Solution`, or of any strategy, for each count of two animals.

    A plain colour is the animal that is got, however it is paid for, and a hatched one an animal
    given for several. Each animal has the same colour in every map.

    Parameters
    ----------
    strategy : callable
        A strategy of any shape. It is asked once for each cell.
    across, up : str
        The animals along the two axes.
    herd : Herd or str
        The rest of the herd. By default nothing.
    up_to : (int, int), optional
        The highest counts across and up. By default the whole stock.
    turn : int, optional
        The turn to show, from 1. Only a strategy that counts turns needs it.
    rules : Rules, optional
        By default the strategy's own, or else the classic ones.

    Raises
    ------
    TooLarge
        For more than 20,000 cells.
    StrategyError
        If the strategy fails, or asks for an illegal exchange.

    Examples
    --------
    >>> import superfarmer_math as sf
    >>> best = sf.solve(sf.Rules(stock="12 rabbits, 2 sheep", goal="1 rabbit, 1 sheep"))
    >>> sf.plots.exchange_map(best).get_xlabel()
    'rabbits'
    """
    canvas.check_canvas(ax)
    from matplotlib.collections import PolyCollection
    from matplotlib.patches import Patch
    from matplotlib.ticker import MaxNLocator

    from superfarmer_math.export.strategy_table import lotteries_of  # It loads scipy.

    rules = rules_for([strategy], rules)
    across, up = read_name(across, ANIMALS, "animal"), read_name(up, ANIMALS, "animal")
    if across == up:
        raise sf.BadInput(f"A map needs two different animals, but both are {across!r}.")
    rest = (NOTHING + herd).replace(**{across: 0, up: 0})
    rules.legal_exchanges(rest)  # Refuses a herd that the stock cannot supply.
    columns, rows = (most + 1 for most in _highest(rules, (across, up), up_to))
    check_limit(columns * rows, MAX_CELLS, "The map has {} cells", "Set up_to.")
    policy = as_policy(strategy, rules)
    asked = read_turn(turn, policy.steady_from)

    places = itertools.product(range(columns), range(rows))
    herds = {place: rest.replace(**{across: place[0], up: place[1]}) for place in places}
    cells: dict[_Kind, dict[tuple[int, int], sf.Exchange | None]] = {}
    with progress.working("Mapping the exchanges"):
        lotteries = lotteries_of(policy, as_array(*herds.values()), np.full(len(herds), asked))
        for (place, held), lottery in zip(herds.items(), lotteries, strict=True):
            kind, exchange = _kind_of(rules, held, lottery)
            cells.setdefault(kind, {})[place] = exchange

    ax, handles, labels = canvas.axes(ax, 9, 4), [], []
    for kind in sorted(cells):
        squares = [_square(*cell) for cell in cells[kind]]
        style: dict[str, Any] = {"facecolor": kind.colour, "hatch": kind.hatch * 2}
        ax.add_collection(PolyCollection(squares, edgecolor="black", linewidth=0, **style))
        handles.append(Patch(edgecolor="black", linewidth=0.4, **style))
        only, *others = set(cells[kind].values())
        labels.append(kind.label if others or only is None else str(only))
    for axis, animal, count in ((ax.xaxis, across, columns), (ax.yaxis, up, rows)):
        axis.set_label_text(display_name(animal, 2))
        axis.set_major_locator(MaxNLocator(integer=True, steps=[1, 2, 5, 10], min_n_ticks=1))
        axis.set_ticks([edge + 0.5 for edge in range(count - 1)], minor=True)
    ax.tick_params(which="minor", length=0)
    ax.grid(which="minor", color="white", linewidth=0.5)
    ax.set(xlim=(-0.5, columns - 0.5), ylim=(-0.5, rows - 0.5), axisbelow=False)
    when = "" if turn is None else f" in turn {turn}"
    ax.set_title(f"The exchange{when} with these animals and {rest or 'nothing else'}", loc="left")
    canvas.add_legend(ax, handles, labels, loc="upper left", bbox_to_anchor=(1.01, 1))
    return ax


def _highest(rules: sf.Rules, animals: tuple[str, str], up_to: object) -> list[int]:
    if up_to is None:
        return [rules.box[animal] for animal in animals]
    if not isinstance(up_to, tuple | list) or len(up_to) != 2:
        raise sf.BadInput(f"up_to must be two counts, such as (40, 6), not {short_repr(up_to)}.")
    return [
        whole_number(most, f"up_to for {display_name(animal, 2)}", most=rules.box[animal])
        for animal, most in zip(animals, up_to, strict=True)
    ]


def _kind_of(rules: sf.Rules, herd: sf.Herd, lottery: Lottery) -> tuple[_Kind, sf.Exchange | None]:
    """With the kind comes the exchange, if the legend may name it in place of the label."""
    if begin(rules, herd).won:
        return _WON if rules.has_won(herd) else _WIN, None
    for exchange in lottery:
        check_exchange(rules, herd, exchange)
    exchange, *others = lottery
    if others or exchange is None:
        return _DRAW if others else _PASS, None
    if begin(rules, rules.after_exchange(herd, exchange)).won:
        return _WIN, None
    got, given = exchange.get.held(), exchange.give.held()
    if len(got) == 1 and (sum(got.values()) == 1 or sum(given.values()) > 1):
        ((animal, count),) = got.items()
        label = f"get {'a ' * (count == 1)}{display_name(animal, count)}"
        return _Kind(ANIMALS.index(animal), label, canvas.ANIMAL_COLOURS[animal]), None
    if sum(given.values()) > 1:
        return _MIX, exchange
    (animal,) = given
    rank, label = len(ANIMALS) + ANIMALS.index(animal), f"give a {display_name(animal)} for several"
    return _Kind(rank, label, canvas.ANIMAL_COLOURS[animal], "//"), exchange


def _square(column: int, row: int) -> list[tuple[float, float]]:
    corners = ((-0.5, -0.5), (0.5, -0.5), (0.5, 0.5), (-0.5, 0.5))
    return [(column + right, row + above) for right, above in corners]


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
    if not isinstance(strategy, sf.Evaluation):
        strategy = sf.evaluate(strategy, solution.rules)
    found = strategy.mistakes(solution)
    shown = list(found[:top])
    labels = [_label(mistake) for mistake in shown]
    lines = max((label.count("\n") + 1 for label in labels), default=1)

    ax = canvas.axes(ax, 9, 1.3 + len(shown) * (0.16 + 0.16 * lines))
    longest = max((each.cost for each in shown if each.cost < math.inf), default=0) or 1
    widths = [min(each.cost, longest) for each in shown]
    bars = ax.barh(range(len(shown)), widths, 0.6, color=canvas.BLUE)
    for bar, mistake in zip(bars, shown, strict=True):
        if mistake.cost == math.inf:
            bar.set(facecolor=canvas.VERMILION, hatch="//")
    costs = ["infinite" if each.cost == math.inf else f"{each.cost:#.3g}" for each in shown]
    ax.bar_label(bars, costs, padding=3)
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
