"""`exchange_map`: what a strategy does, over two counts of a herd."""

from __future__ import annotations

import itertools
from collections.abc import Callable
from typing import TYPE_CHECKING, Any, Literal, NamedTuple

from superfarmer_math.game.exchange import Exchange
from superfarmer_math.game.herd import NOTHING, Herd, HerdLike, as_herd
from superfarmer_math.game.rules import Rules, herd_or_start, rules_for
from superfarmer_math.game.words import ANIMALS, read_name, spoken
from superfarmer_math.model.answers import false_as_none
from superfarmer_math.plots import canvas
from superfarmer_math.support import progress
from superfarmer_math.support.checks import quoted, whole_number
from superfarmer_math.support.errors import BadInput, StrategyError, TooLarge

if TYPE_CHECKING:
    from matplotlib.axes import Axes

MAX_CELLS = 20_000

_COLOURS = {
    "rabbit": canvas.PURPLE,
    "sheep": canvas.SKY,
    "pig": canvas.ORANGE,
    "cow": canvas.GREEN,
    "horse": canvas.VERMILION,
    "small_dog": canvas.YELLOW,
    "big_dog": canvas.BLUE,
}


class _Kind(NamedTuple):
    """Choices that are drawn alike. An animal keeps its colour from map to map."""

    rank: int
    label: str
    colour: str
    hatch: str = ""


_PASS = _Kind(-1, "no exchange", "#EEEEEE")
_WIN = _Kind(3 * len(ANIMALS), "win this turn, without a roll", "#333333")
_WON = _Kind(4 * len(ANIMALS), "already won", "#999999", "..")


def exchange_map(
    strategy: Callable[[Herd], Exchange | Literal[False] | None],
    across: str = "rabbit",
    up: str = "sheep",
    *,
    herd: HerdLike = NOTHING,
    up_to: tuple[int, int] | None = None,
    rules: Rules | None = None,
    ax: Axes | None = None,
) -> Axes:
    """The exchange of a `Solution`, or of any strategy, for each count of two animals.

    `herd` is the rest of the herd. `up_to` gives the highest counts across and up, by default the
    whole stock. `rules` are by default the strategy's own, or else the classic ones. A plain
    colour is the single animal that is got, and a hatched one an animal given for several.
    """
    canvas.check_canvas(ax)
    from matplotlib.collections import PolyCollection
    from matplotlib.patches import Patch
    from matplotlib.ticker import MaxNLocator

    if not callable(strategy):
        raise BadInput(f"Expected a Solution or another strategy, not {quoted(strategy)}.")
    rules = rules_for([strategy], rules)
    across, up = (read_name(animal, ANIMALS, "animal") for animal in (across, up))
    if across == up:
        raise BadInput(f"A map needs two different animals, but both are {across!r}.")
    rest = herd_or_start(rules, as_herd(herd).replace(**{across: 0, up: 0}))
    columns, rows = (most + 1 for most in _highest(rules, (across, up), up_to))
    if columns * rows > MAX_CELLS:
        raise TooLarge(f"A map has at most {MAX_CELLS:,} cells, not {columns * rows:,}. Set up_to.")

    cells: dict[_Kind, dict[tuple[int, int], Exchange | Literal[False] | None]] = {}
    with progress.working("Mapping the exchanges"):
        for column, row in itertools.product(range(columns), range(rows)):
            kind, exchange = _choice(strategy, rules, rest.replace(**{across: column, up: row}))
            cells.setdefault(kind, {})[column, row] = exchange

    ax, handles, labels = canvas.axes(ax, 9, 4), [], []
    for kind in sorted(cells):
        squares = [_square(*cell) for cell in cells[kind]]
        style: dict[str, Any] = {"facecolor": kind.colour, "hatch": kind.hatch * 2}
        ax.add_collection(PolyCollection(squares, edgecolor="black", linewidth=0, **style))
        handles.append(Patch(edgecolor="black", linewidth=0.4, **style))
        only, *others = set(cells[kind].values())
        labels.append(kind.label if others or only is None else str(only))
    for axis, animal, count in ((ax.xaxis, across, columns), (ax.yaxis, up, rows)):
        axis.set_label_text(spoken(animal, 2))
        axis.set_major_locator(MaxNLocator(integer=True, steps=[1, 2, 5, 10], min_n_ticks=1))
        axis.set_ticks([edge + 0.5 for edge in range(count - 1)], minor=True)
    ax.tick_params(which="minor", length=0)
    ax.grid(which="minor", color="white", linewidth=0.5)
    ax.set(xlim=(-0.5, columns - 0.5), ylim=(-0.5, rows - 0.5), axisbelow=False)
    ax.set_title(f"The exchange with these animals and {rest or 'nothing else'}", loc="left")
    canvas.add_legend(ax, handles, labels, loc="upper left", bbox_to_anchor=(1.01, 1))
    return ax


def _highest(rules: Rules, animals: tuple[str, str], up_to: object) -> list[int]:
    if up_to is None:
        return [rules.stock[animal] for animal in animals]
    if not isinstance(up_to, tuple | list) or len(up_to) != 2:
        raise BadInput(f"up_to must be two counts, such as (40, 6), not {quoted(up_to)}.")
    return [
        whole_number(most, f"The highest count of {spoken(animal, 2)}", most=rules.stock[animal])
        for animal, most in zip(animals, up_to, strict=True)
    ]


def _choice(
    strategy: Callable[[Herd], Exchange | Literal[False] | None], rules: Rules, herd: Herd
) -> tuple[_Kind, Exchange | None]:
    """With the kind comes the exchange, if the legend may name it in place of the label."""
    if rules.has_won(herd):
        return _WON, None
    if rules.wins_with_joker(herd):
        return _WIN, None
    try:
        exchange = false_as_none(strategy(herd))
    except Exception as error:
        raise StrategyError(f"For the herd {herd!r} the strategy raised {error!r}") from error
    if exchange is None:
        return _PASS, None
    try:
        after = rules.after_exchange(herd, exchange)
    except BadInput as error:
        raise StrategyError(f"For the herd {herd!r} the strategy fails: {error}") from None
    if rules.has_won(after) or rules.wins_with_joker(after):
        return _WIN, None
    if sum(exchange.get.counts) == 1:
        (animal,) = exchange.get.to_dict()
        return _Kind(ANIMALS.index(animal), f"get a {spoken(animal)}", _COLOURS[animal]), None
    (animal,) = exchange.give.to_dict()
    rank, label = len(ANIMALS) + ANIMALS.index(animal), f"give a {spoken(animal)} for several"
    return _Kind(rank, label, _COLOURS[animal], "//"), exchange


def _square(column: int, row: int) -> list[tuple[float, float]]:
    corners = ((-0.5, -0.5), (0.5, -0.5), (0.5, 0.5), (-0.5, 0.5))
    return [(column + right, row + above) for right, above in corners]
