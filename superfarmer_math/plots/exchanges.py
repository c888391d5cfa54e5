"""`exchange_map`: what a strategy does, over two counts of a herd."""

from __future__ import annotations

import itertools
from collections.abc import Callable, Mapping
from typing import TYPE_CHECKING, Any, NamedTuple

import superfarmer_math as sf
from superfarmer_math.game.pieces import display_name
from superfarmer_math.game.rules import rules_for
from superfarmer_math.plots import canvas
from superfarmer_math.plots.arguments import animal_named
from superfarmer_math.support import progress
from superfarmer_math.support.display import short_repr
from superfarmer_math.support.errors import whole_number

if TYPE_CHECKING:
    from matplotlib.axes import Axes

MAX_CELLS = 20_000

_ANIMALS = tuple(canvas.ANIMAL_COLOURS)
_NOTHING = sf.Herd()


class _Kind(NamedTuple):
    """Choices that are drawn alike. An animal keeps its colour from map to map."""

    rank: int
    label: str
    colour: str
    hatch: str = ""


_PASS = _Kind(-1, "no exchange", "#EEEEEE")
_WIN = _Kind(3 * len(_ANIMALS), "win this turn, without a roll", "#333333")
_MIX = _Kind(2 * len(_ANIMALS), "several for several", "#FFFFFF", "x")
_DRAW = _Kind(2 * len(_ANIMALS) + 1, "drawn at random", "#FFFFFF", "o")
_WON = _Kind(4 * len(_ANIMALS), "already won", "#999999", "..")


def exchange_map(
    strategy: Callable[[sf.Herd], object],
    across: str = "rabbit",
    up: str = "sheep",
    *,
    herd: sf.HerdLike = _NOTHING,
    up_to: tuple[int, int] | None = None,
    rules: sf.Rules | None = None,
    ax: Axes | None = None,
) -> Axes:
    """The exchange of a `Solution`, or of any strategy, for each count of two animals.

    A plain colour is the animal that is got, however it is paid for, and a hatched one an animal
    given for several. Each animal has the same colour in every map.

    Parameters
    ----------
    strategy : callable
        Asked once for each cell, with the herd alone.
    across, up : str
        The animals along the two axes.
    herd : Herd or str
        The rest of the herd. By default nothing.
    up_to : (int, int), optional
        The highest counts across and up. By default the whole stock.
    rules : Rules, optional
        By default the strategy's own, or else the classic ones.
    ax : matplotlib Axes, optional
        Where to draw. By default a new figure.

    Returns
    -------
    matplotlib Axes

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

    if getattr(strategy, "steady_from", 1) > 1:
        raise sf.BadInput(
            "This strategy counts turns, and a map shows one turn. Pass a function such as "
            "lambda herd: strategy(herd, turn=5), and the rules."
        )
    if not callable(strategy):
        raise sf.BadInput(f"Expected a Solution or another strategy, not {short_repr(strategy)}.")
    rules = rules_for([strategy], rules)
    across, up = animal_named(across), animal_named(up)
    if across == up:
        raise sf.BadInput(f"A map needs two different animals, but both are {across!r}.")
    rest = (_NOTHING + herd).replace(**{across: 0, up: 0})
    rules.legal_exchanges(rest)  # Refuses a herd that the box cannot hold.
    columns, rows = (most + 1 for most in _highest(rules, (across, up), up_to))
    if columns * rows > MAX_CELLS:
        raise sf.TooLarge(
            f"A map has at most {MAX_CELLS:,} cells, not {columns * rows:,}. Set up_to."
        )

    cells: dict[_Kind, dict[tuple[int, int], sf.Exchange | None]] = {}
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
        axis.set_label_text(display_name(animal, 2))
        axis.set_major_locator(MaxNLocator(integer=True, steps=[1, 2, 5, 10], min_n_ticks=1))
        axis.set_ticks([edge + 0.5 for edge in range(count - 1)], minor=True)
    ax.tick_params(which="minor", length=0)
    ax.grid(which="minor", color="white", linewidth=0.5)
    ax.set(xlim=(-0.5, columns - 0.5), ylim=(-0.5, rows - 0.5), axisbelow=False)
    ax.set_title(f"The exchange with these animals and {rest or 'nothing else'}", loc="left")
    canvas.add_legend(ax, handles, labels, loc="upper left", bbox_to_anchor=(1.01, 1))
    return ax


def _highest(rules: sf.Rules, animals: tuple[str, str], up_to: object) -> list[int]:
    if up_to is None:
        return [rules.box[animal] for animal in animals]
    if not isinstance(up_to, tuple | list) or len(up_to) != 2:
        raise sf.BadInput(f"up_to must be two counts, such as (40, 6), not {short_repr(up_to)}.")
    return [
        whole_number(
            most, f"The highest count of {display_name(animal, 2)}", most=rules.box[animal]
        )
        for animal, most in zip(animals, up_to, strict=True)
    ]


def _choice(
    strategy: Callable[[sf.Herd], object], rules: sf.Rules, herd: sf.Herd
) -> tuple[_Kind, sf.Exchange | None]:
    """With the kind comes the exchange, if the legend may name it in place of the label."""
    import numpy as np

    if rules.has_won(herd):
        return _WON, None
    if rules.wins_with_joker(herd):
        return _WIN, None
    try:
        answer: Any = strategy(herd)
    except Exception as error:
        raise sf.StrategyError(f"For the herd {herd!r} the strategy raised {error!r}") from error
    if isinstance(answer, Mapping):
        answer, *others = [choice for choice, chance in answer.items() if chance] or [answer]
        if others:
            return _DRAW, None
    is_false = isinstance(answer, bool | np.bool_) and not answer
    if answer is None or is_false or (isinstance(answer, sf.Herd) and answer == herd):
        return _PASS, None
    if isinstance(answer, sf.Herd):
        leading = (
            x for x in rules.legal_exchanges(herd) if rules.after_exchange(herd, x) == answer
        )
        if (exchange := next(leading, None)) is None:
            raise sf.StrategyError(f"No exchange turns {herd!r} into the strategy's {answer!r}.")
    else:
        exchange = answer
    try:
        after = rules.after_exchange(herd, exchange)
    except sf.BadInput as error:
        raise sf.StrategyError(f"For the herd {herd!r} the strategy fails: {error}") from None
    if rules.has_won(after) or rules.wins_with_joker(after):
        return _WIN, None
    return _kind_of(exchange)


def _kind_of(exchange: sf.Exchange) -> tuple[_Kind, sf.Exchange | None]:
    got, given = exchange.get.held(), exchange.give.held()
    if len(got) == 1 and (sum(got.values()) == 1 or sum(given.values()) > 1):
        ((animal, count),) = got.items()
        label = (
            f"get a {display_name(animal)}" if count == 1 else f"get {display_name(animal, count)}"
        )
        return _Kind(_ANIMALS.index(animal), label, canvas.ANIMAL_COLOURS[animal]), None
    if sum(given.values()) > 1:
        return _MIX, exchange
    (animal,) = given
    rank, label = (
        len(_ANIMALS) + _ANIMALS.index(animal),
        f"give a {display_name(animal)} for several",
    )
    return _Kind(rank, label, canvas.ANIMAL_COLOURS[animal], "//"), exchange


def _square(column: int, row: int) -> list[tuple[float, float]]:
    corners = ((-0.5, -0.5), (0.5, -0.5), (0.5, 0.5), (-0.5, 0.5))
    return [(column + right, row + above) for right, above in corners]
