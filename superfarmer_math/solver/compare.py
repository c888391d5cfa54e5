"""Several sets of rules side by side: what differs, and what that does to a game's length."""

from __future__ import annotations

import collections
import contextlib
import functools
import math
import warnings
from collections.abc import Callable, Iterable, Mapping, Sequence
from concurrent.futures import Executor
from typing import Any, NamedTuple, TypeVar

from superfarmer_math.game.exchange import Exchange
from superfarmer_math.game.herd import Herd
from superfarmer_math.game.pieces import display_name
from superfarmer_math.game.rulebook import PRESETS
from superfarmer_math.game.rules import Rules, as_rules, settings_of
from superfarmer_math.model.exchange_table import UNRESTRICTED, Restriction
from superfarmer_math.model.grid import grid_of
from superfarmer_math.solver.solution import Solution, solve
from superfarmer_math.support import progress
from superfarmer_math.support.display import ErrorBound, printable, short_repr
from superfarmer_math.support.errors import BadInput, NoAnswer, SuperfarmerError, check_function
from superfarmer_math.support.files import naming
from superfarmer_math.support.listing import Listing
from superfarmer_math.support.threads import (
    by_default,
    cause_of,
    check_executor,
    outcomes,
    thread_count,
)

Game = Rules | Solution
Games = Iterable[Game | str] | Mapping[Any, Game | str]
Figures = Mapping[str, Callable[[Solution], Any]]
Solver = Callable[[Rules], Solution]
Result = TypeVar("Result")

_SHOWN_EXCHANGES, _SHOWN_FAULTS = 3, 10


class Compared(NamedTuple):
    """One game against the first: a row of `compare`.

    `name` is its key in the mapping, its preset's name, or "rules 2" for the second game.
    `expected_turns` is from the start under the best play, `change` is that less the first game's,
    and `error` is a proved limit on its error. `differences` are the rules in which the two differ.
    """

    name: Any
    expected_turns: float
    change: float
    error: float
    differences: str


def compare(
    games: Games,
    *,
    figures: Figures | None = None,
    executor: Executor | None = None,
    threads: int | None = None,
    solver: Solver | None = None,
) -> Listing[Compared]:
    """Solve several games, and set each against the first.

    With `figures` or an `executor`, a game that fails does not stop the others. It keeps its row,
    with nan for what is missing, and the caption and a warning name it with the cause.

    Parameters
    ----------
    games : iterable or mapping of Rules, str or Solution
        A text is a preset's name. A mapping's keys become the column `name` as they are, so that
        numbers can be sorted and plotted.
    figures : mapping, optional
        From the name of a further column to a function of a `Solution`.
    executor : concurrent.futures.Executor, optional
        Where the games are solved and their figures found. Only the figures come back. If it is
        shut down meanwhile, the games that it drops fail like any other.
    threads : int, optional
        For each game. By default one for each core, but 1 on an executor.
    solver : callable, optional
        Turns `Rules` into a `Solution` in place of `solve`, for instance from a cache.

    Returns
    -------
    Listing of Compared
        A row for each game, in their order. Any figures follow the fields of `Compared`.

    Raises
    ------
    BadInput
        If any game is unknown or too large, before the first is solved. On an executor, one that
        is too large fails like any other.
    NoAnswer
        If every game fails.

    Examples
    --------
    >>> import superfarmer_math as sf
    >>> small = sf.Rules(stock="7 rabbits, 2 sheep, 1 pig", goal="1 rabbit, 1 pig")
    >>> sf.compare([small, small.replace(exchanges="printed")])[1].differences
    'exchanges: printed'
    """
    solver = checked_solver(solver)
    if threads is not None or executor is not None:
        threads = thread_count(1 if threads is None else threads)
    figures = _checked_figures(figures)
    measure = functools.partial(_measure, solver, figures, threads)
    check_executor(executor, measure, "each figure and the solver")
    with progress.working("Comparing"):
        # In a sweep, one game's size must not stop the others.
        names, checked = named_games(games, refuse_large=executor is None)
        goes_on = bool(figures) or executor is not None
        found = measured(measure, names, [(game,) for game in checked], executor, goes_on)
    unknown = math.nan, math.nan, [math.nan] * len(figures)
    results = [
        _Measured(*unknown, cause_of(each)) if isinstance(each, Exception) else each
        for each in found
    ]
    rows, first, settings = [], results[0].turns, _settings(checked[0])
    for name, game, (turns, error, values, _) in zip(names, checked, results, strict=True):
        differences = "; ".join(_differences(settings, _settings(game)))
        change = 0.0 if turns == first else turns - first
        fields = name, turns, change, ErrorBound(error), differences, *values
        rows.append(_row(tuple(figures), fields))
    caption = printable(f"Expected turns under the best play, against {names[0]}")
    return Listing(rows, caption + warn_of(names, [each.fault for each in results]))


def _checked_figures(figures: Any) -> Figures:
    if figures is None:
        return {}
    example = '{"deviation": lambda best: best.turns().std()}'
    if not isinstance(figures, Mapping):
        raise BadInput(f"figures must be a mapping such as {example}, not {short_repr(figures)}.")
    for name, figure in figures.items():
        if not isinstance(name, str) or not callable(figure):
            raise BadInput(
                f"figures must map a text to a function of a Solution, as in {example}, "
                f"not {short_repr(name)} to {short_repr(figure)}."
            )
        if name in Compared._fields:
            raise BadInput(f"There is a column {name} already. Give the figure another name.")
    return dict(figures)


def _row(figures: tuple[str, ...], fields: tuple[Any, ...]) -> Any:
    return _row_class(figures)(*fields)


@functools.cache
def _row_class(figures: tuple[str, ...]) -> Any:
    """`Compared` with further fields, whose names need not be names in Python, such as "90%"."""
    if not figures:
        return Compared
    columns = (*Compared._fields, *figures)
    make: Any = collections.namedtuple  # A type checker can follow only fields that are spelt out.
    kind = make("Compared", columns, rename=True)
    kind._fields = columns
    kind.__reduce__ = lambda row: (_row, (figures, tuple(row)))
    return kind


def _settings(game: Game) -> dict[str, Any]:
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
            unnamed = "any" if keyword == "hold_at_most" else 0
            text = ", ".join(f"{display_name(name)} {value.get(name, unnamed)}" for name in changed)
        elif keyword == "exchanges" and isinstance(value, tuple):
            text = _listed(value)
        elif isinstance(value, tuple):
            text = ", ".join(map(display_name, value)) or "nothing"
        else:
            text = str(value) if isinstance(value, Herd) else str(value).lower()
        yield f"{keyword}: {text}"


def _listed(exchanges: tuple[Exchange, ...]) -> str:
    hidden = len(exchanges) - _SHOWN_EXCHANGES
    more = f" / {hidden:,} more" if hidden > 0 else ""
    return (" / ".join(map(str, exchanges[:_SHOWN_EXCHANGES])) or "none") + more


class _Measured(NamedTuple):
    """All that is kept of a game. What could not be found is nan, and `fault` says why."""

    turns: float
    error: float
    figures: list[Any]
    fault: str


def _measure(solver: Solver, figures: Figures, threads: int | None, game: Game) -> _Measured:
    """The work on one game, which may be sent to another process."""
    values, faults = [], []
    with progress.quietly(), by_default(threads):
        solution = solution_of(game, solver)
        for name, figure in figures.items():
            try:
                value = figure(solution)
            except Exception as error:
                value = math.nan
                faults.append(f"the figure {short_repr(name)}: {cause_of(error)}")
            # A float that can tell its own bounds would bring its whole chain along.
            values.append(float(value) if isinstance(value, float) else value)
    low, high = solution.bounds()
    width = high - low if high > low else 0.0
    return _Measured(solution.expected_turns(), width, values, "; ".join(faults))


# What every comparison shares: reading the games, working through them, and telling of failures.


def named_games(games: Games, *, refuse_large: bool) -> tuple[list[Any], list[Game]]:
    """Each game's name, and the game. A bad one is refused before any time goes into the others."""
    if isinstance(games, str) or not isinstance(games, Iterable):
        raise BadInput(f'Expected a list such as ["classic", my_rules], not {short_repr(games)}.')
    presets = [(name, _settings(Rules.preset(name))) for name in PRESETS]
    numbered = ((f"rules {number}", game) for number, game in enumerate(games, 1))
    names, checked = [], []
    for name, game in games.items() if isinstance(games, Mapping) else numbered:
        progress.report(f"checking {name}")
        with naming(printable(str(name))):
            if not isinstance(game, Solution):
                game = Rules.preset(game) if isinstance(game, str) else as_rules(game)
                if refuse_large:
                    grid_of(game).exchanges(UNRESTRICTED)
        if not isinstance(games, Mapping):
            name = next((preset for preset, own in presets if own == _settings(game)), name)
        names.append(name)
        checked.append(game)
    if not checked:
        raise BadInput('There is nothing to compare. Give a list such as ["classic", my_rules].')
    return names, checked


def checked_solver(solver: Solver | None) -> Solver:
    """`solver`, or `solve` if there is none."""
    if solver is not None:
        check_function(solver, "solver must be a function such as solve")
    return solver or solve


def solution_of(game: Game, solver: Solver) -> Solution:
    """The game itself if it is solved, or else what `solver` makes of it."""
    solution = game if isinstance(game, Solution) else solver(game)
    if not isinstance(solution, Solution):
        raise BadInput(f"solver must return a Solution, not {short_repr(solution)}.")
    return solution


def measured(
    measure: Callable[..., Result],
    names: Sequence[Any],
    calls: Sequence[Sequence[Any]],
    executor: Executor | None,
    goes_on: bool,
    unit: str = "games",
) -> list[Result | Exception]:
    """The result of each call to `measure`, whose first argument is a game.

    An error is raised, unless the work `goes_on`. Then it stands in place of the result, and only
    if every call fails is there `NoAnswer`.
    """
    found: dict[int, Result | Exception] = {}
    progress.report(f"0 of {len(calls):,} {unit}")
    # A solution is too large to send.
    ready = outcomes(measure, calls, executor, lambda game, *_: isinstance(game, Solution))
    with contextlib.closing(ready):
        for place, outcome in ready:
            if goes_on or not isinstance(outcome, Exception):
                found[place] = outcome
            elif isinstance(outcome, SuperfarmerError):
                raise type(outcome)(f"{printable(str(names[place]))}: {outcome}") from outcome
            else:
                raise outcome
            progress.report(f"{len(found):,} of {len(calls):,} {unit}")
    results = [found[place] for place in range(len(calls))]
    causes = [cause_of(each) for each in results if isinstance(each, Exception)]
    if len(causes) == len(results):
        raise NoAnswer(f"No game could be solved.\n{_failures(names, causes)}")
    return results


def warn_of(names: Sequence[Any], faults: Sequence[str]) -> str:
    """Warns of the games whose fault is not empty, and gives the same as a caption's last lines."""
    if not any(faults):
        return ""
    warnings.warn(text := _failures(names, faults), stacklevel=3)
    return f"\n{text}"


def _failures(names: Sequence[Any], faults: Sequence[str]) -> str:
    """A line for each of the first games that failed, and one with the names of the rest."""
    failed = [(name, fault) for name, fault in zip(names, faults, strict=True) if fault]
    lines = [f"{name} failed: {fault}" for name, fault in failed[:_SHOWN_FAULTS]]
    if rest := failed[_SHOWN_FAULTS:]:
        lines.append(f"So did: {'; '.join(str(name) for name, _ in rest)}")
    return "\n".join(map(printable, lines))
