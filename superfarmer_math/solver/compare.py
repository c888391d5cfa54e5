"""Several sets of rules side by side: what differs, and what that does to a game's length."""

from __future__ import annotations

import collections
import contextlib
import functools
import math
import pickle
import warnings
from collections.abc import Callable, Iterable, Mapping
from concurrent.futures import Executor, ProcessPoolExecutor
from dataclasses import dataclass
from typing import Any, NamedTuple

from superfarmer_math.game.exchange import Exchange
from superfarmer_math.game.herd import Herd
from superfarmer_math.game.pieces import display_name
from superfarmer_math.game.rules import Rules, as_rules, settings_of
from superfarmer_math.game.settings import PRESETS
from superfarmer_math.model.exchange_table import UNRESTRICTED, Restriction
from superfarmer_math.model.grid import grid_of
from superfarmer_math.solver.solution import Solution, solve
from superfarmer_math.support import progress
from superfarmer_math.support.display import ErrorBound, printable, short_repr
from superfarmer_math.support.errors import BadInput, NoAnswer, SuperfarmerError
from superfarmer_math.support.files import naming
from superfarmer_math.support.listing import Listing
from superfarmer_math.support.threads import by_default, outcomes, thread_count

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
    games: Iterable[Rules | Solution | str] | Mapping[Any, Rules | Solution | str],
    *,
    figures: Mapping[str, Callable[[Solution], Any]] | None = None,
    executor: Executor | None = None,
    threads: int | None = None,
    solver: Callable[[Rules], Solution] | None = None,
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
    if isinstance(games, str) or not isinstance(games, Iterable):
        raise BadInput(f'Expected a list such as ["classic", my_rules], not {short_repr(games)}.')
    given = list(games.values() if isinstance(games, Mapping) else games)
    if not given:
        raise BadInput('There is nothing to compare. Give a list such as ["classic", my_rules].')
    if solver is not None and not callable(solver):
        raise BadInput(f"solver must be a function such as solve, not {short_repr(solver)}.")
    if threads is not None or executor is not None:
        threads = thread_count(1 if threads is None else threads)
    measure = _Measure(solver or solve, _checked_figures(figures), threads)
    if executor is not None:
        measure.refuse_unless_fit_for(executor)
    with progress.working("Comparing"):
        names, checked = _named_games(games if isinstance(games, Mapping) else given, executor)
        found = _measured(measure, names, checked, executor)
    rows, first, settings = [], found[0].turns, _settings(checked[0])
    for name, game, (turns, error, values, _) in zip(names, checked, found, strict=True):
        differences = "; ".join(_differences(settings, _settings(game)))
        change = 0.0 if turns == first else turns - first
        fields = name, turns, change, ErrorBound(error), differences, *values
        rows.append(_row(tuple(measure.figures), fields))
    caption = printable(f"Expected turns under the best play, against {names[0]}")
    if faults := _faults(names, found):
        if all(math.isnan(each.turns) for each in found):
            raise NoAnswer(f"No game could be solved.\n{faults}")
        warnings.warn(faults, stacklevel=2)
        caption += f"\n{faults}"
    return Listing(rows, caption)


def _checked_figures(figures: Any) -> dict[str, Callable[[Solution], Any]]:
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


def _named_games(
    games: Mapping[Any, Any] | list[Any], executor: Executor | None
) -> tuple[list[Any], list[Rules | Solution]]:
    """Refuses a bad game before any time goes into the others."""
    presets = [(name, _settings(Rules.preset(name))) for name in PRESETS]
    numbered = ((f"rules {number}", game) for number, game in enumerate(games, 1))
    names, checked = [], []
    for name, game in games.items() if isinstance(games, Mapping) else numbered:
        progress.report(f"checking {name}")
        with naming(printable(str(name))):
            if not isinstance(game, Solution):
                game = Rules.preset(game) if isinstance(game, str) else as_rules(game)
                if executor is None:  # In a sweep, one game's size must not stop the others.
                    grid_of(game).exchanges(UNRESTRICTED)
        if not isinstance(games, Mapping):
            name = next((preset for preset, own in presets if own == _settings(game)), name)
        names.append(name)
        checked.append(game)
    return names, checked


def _measured(
    measure: _Measure, names: list[Any], games: list[Rules | Solution], executor: Executor | None
) -> list[_Measured]:
    found: dict[int, _Measured] = {}
    progress.report(f"0 of {len(games):,} games")
    # A solution is too large to send.
    ready = outcomes(measure, games, executor, stays_here=lambda game: isinstance(game, Solution))
    with contextlib.closing(ready):
        for place, outcome in ready:
            if isinstance(outcome, _Measured):
                found[place] = outcome
            elif measure.figures or executor is not None:
                found[place] = measure.failed(outcome)
            elif isinstance(outcome, SuperfarmerError):
                raise type(outcome)(f"{printable(str(names[place]))}: {outcome}") from outcome
            else:
                raise outcome
            progress.report(f"{len(found):,} of {len(games):,} games")
    return [found[place] for place in range(len(games))]


def _faults(names: list[Any], found: list[_Measured]) -> str:
    """A line for each of the first games that failed, and one with the names of the rest."""
    failed = [(name, each.faults) for name, each in zip(names, found, strict=True) if each.faults]
    lines = [f"{name} failed: {'; '.join(faults)}" for name, faults in failed[:_SHOWN_FAULTS]]
    if rest := failed[_SHOWN_FAULTS:]:
        lines.append(f"So did: {'; '.join(str(name) for name, _ in rest)}")
    return "\n".join(map(printable, lines))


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
    """All that is kept of a game. What could not be found is nan, and `faults` says why."""

    turns: float
    error: float
    figures: tuple[Any, ...]
    faults: tuple[str, ...] = ()


@dataclass(frozen=True)
class _Measure:
    """The work on one game, as a function that can be sent to another process."""

    solver: Callable[[Rules], Solution]
    figures: Mapping[str, Callable[[Solution], Any]]
    threads: int | None

    def __call__(self, game: Rules | Solution) -> _Measured:
        with progress.quietly(), by_default(self.threads):
            solution = game if isinstance(game, Solution) else self.solver(game)
            if not isinstance(solution, Solution):
                raise BadInput(f"solver must return a Solution, not {short_repr(solution)}.")
            values, faults = [], []
            for name, figure in self.figures.items():
                try:
                    value = figure(solution)
                except Exception as error:
                    value = math.nan
                    faults.append(f"the figure {short_repr(name)}: {_describe(error)}")
                # A float that can tell its own bounds would bring its whole chain along.
                values.append(float(value) if isinstance(value, float) else value)
        low, high = solution.bounds()
        width = high - low if high > low else 0.0
        return _Measured(solution.expected_turns(), width, tuple(values), tuple(faults))

    def failed(self, error: Exception) -> _Measured:
        return _Measured(math.nan, math.nan, (math.nan,) * len(self.figures), (_describe(error),))

    def refuse_unless_fit_for(self, executor: object) -> None:
        """Raises `BadInput` now for what would make every game fail."""
        if not isinstance(executor, Executor):
            raise BadInput(
                "executor must be a concurrent.futures.Executor, such as ProcessPoolExecutor() or "
                f"a Dask client's get_executor(), not {short_repr(executor)}."
            )
        if isinstance(executor, ProcessPoolExecutor):
            try:
                pickle.dumps(self)
            except Exception as error:
                raise BadInput(
                    "A process pool cannot pickle a lambda or a local function. Define each figure "
                    f"and the solver with def, at the top of a module. ({_describe(error)})"
                ) from None


def _describe(error: Exception) -> str:
    ours = isinstance(error, SuperfarmerError)
    return str(error) if ours else f"{type(error).__name__}: {error}"
