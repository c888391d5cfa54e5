"""Several sets of rules side by side: what differs, and what that does to a game's length."""

import functools
import itertools
from collections.abc import Callable, Iterable, Mapping
from typing import Any, NamedTuple

from superfarmer_math.game.editions import PRESETS
from superfarmer_math.game.exchange import Exchange
from superfarmer_math.game.herd import Herd
from superfarmer_math.game.pieces import spoken
from superfarmer_math.game.rules import Rules, as_rules, settings_of
from superfarmer_math.model.exchange_table import UNRESTRICTED, Restriction
from superfarmer_math.model.grid import grid_of
from superfarmer_math.solver.solution import Solution
from superfarmer_math.solver.solving import solve
from superfarmer_math.support.checks import quoted
from superfarmer_math.support.errors import BadInput
from superfarmer_math.support.listing import Listing
from superfarmer_math.support.rounding import ErrorBound

_SHOWN_EXCHANGES = 3


class Compared(NamedTuple):
    """One game against the first: a row of `compare`.

    Attributes
    ----------
    name : object
        Its key in the mapping, its preset's name, or "rules 2" for the second game.
    expected_turns : float
        From the start, under the best play.
    change : float
        Less the first game's expected turns.
    error : float
        A proved limit on the error of `expected_turns`.
    differences : str
        The rules in which it differs from the first game.
    """

    name: Any
    expected_turns: float
    change: float
    error: float
    differences: str


def compare(
    games: Iterable[Rules | Solution | str] | Mapping[Any, Rules | Solution | str],
    *,
    threads: int | None = None,
    solver: Callable[[Rules], Solution] | None = None,
) -> Listing[Compared]:
    """Solve several games, and set each against the first.

    Parameters
    ----------
    games : iterable or mapping of Rules, str or Solution
        A text is a preset's name. A mapping's keys become the column `name` as they are, so that
        numbers can be sorted and plotted.
    threads : int, optional
        For each solve. By default one for each core.
    solver : callable, optional
        Turns `Rules` into a `Solution` in place of `solve`, for instance from a cache.

    Returns
    -------
    Listing of Compared
        A row for each game.

    Raises
    ------
    BadInput
        If any game is unknown or too large, before the first is solved.

    Examples
    --------
    >>> import superfarmer_math as sf
    >>> small = sf.Rules(stock="7 rabbits, 2 sheep, 1 pig", goal="1 rabbit, 1 pig")
    >>> sf.compare([small, small.replace(exchanges="printed")])[1].differences
    'exchanges: printed'
    """
    if isinstance(games, str) or not isinstance(games, Iterable):
        raise BadInput(f'Expected a list such as ["classic", my_rules], not {quoted(games)}.')
    given = list(games.values() if isinstance(games, Mapping) else games)
    if not given:
        raise BadInput('There is nothing to compare. Give a list such as ["classic", my_rules].')
    if solver is None:
        solver = functools.partial(solve, threads=threads)
    elif not callable(solver):
        raise BadInput(f"solver must be a function such as solve, not {quoted(solver)}.")
    if isinstance(games, Mapping):
        names, checked = list(games), [_checked(game, f"{name}: ") for name, game in games.items()]
    else:
        checked = list(map(_checked, given))
        names = list(map(_name, checked, itertools.count(1)))
    rows: list[Compared] = []
    for name, game in zip(names, checked, strict=True):
        solution = game if isinstance(game, Solution) else solver(game)
        turns, (low, high) = solution.expected_turns(), solution.bounds()
        first = rows[0].expected_turns if rows else turns
        change, error = (
            (0.0 if turns == first else turns - first),
            (high - low if high > low else 0),
        )
        differences = "; ".join(_differences(_settings(checked[0]), _settings(game)))
        rows.append(Compared(name, turns, change, ErrorBound(error), differences))
    return Listing(rows, f"Expected turns under the best play, against {names[0]}")


def _checked(game: Rules | Solution | str, label: str = "") -> Rules | Solution:
    """Refuses a bad game before any time goes into the others."""
    if isinstance(game, Solution):
        return game
    try:
        rules = Rules.preset(game) if isinstance(game, str) else as_rules(game)
        grid_of(rules).exchanges(UNRESTRICTED)
    except BadInput as error:
        raise type(error)(f"{label}{error}") from None
    return rules


def _name(game: Rules | Solution, number: int) -> str:
    presets = (name for name in PRESETS if _settings(Rules.preset(name)) == _settings(game))
    return next(presets, f"rules {number}")


def _settings(game: Rules | Solution) -> dict[str, Any]:
    if isinstance(game, Rules):
        return settings_of(game) | Restriction()._asdict()
    return settings_of(game.rules) | Restriction(game.never_get, game.never_give)._asdict()


def _differences(first: dict[str, Any], other: dict[str, Any]) -> Iterable[str]:
    for keyword, value in other.items():
        before = first[keyword]
        if value == before:
            continue
        if keyword == "stock":
            before, value = before.to_dict(), value.to_dict()
        if isinstance(value, Mapping):
            changed = [name for name in {**before, **value} if before.get(name) != value.get(name)]
            text = ", ".join(f"{spoken(name)} {value.get(name, 0)}" for name in changed)
        elif keyword == "exchanges" and isinstance(value, tuple):
            text = _listed(value)
        elif isinstance(value, tuple):
            text = ", ".join(map(spoken, value)) or "nothing"
        else:
            text = str(value) if isinstance(value, Herd) else str(value).lower()
        yield f"{keyword}: {text}"


def _listed(exchanges: tuple[Exchange, ...]) -> str:
    hidden = len(exchanges) - _SHOWN_EXCHANGES
    more = f" / {hidden:,} more" if hidden > 0 else ""
    return (" / ".join(map(str, exchanges[:_SHOWN_EXCHANGES])) or "none") + more
