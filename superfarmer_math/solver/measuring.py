"""Solves one game of a comparison, and keeps only some figures of it."""

import math
import pickle
from collections.abc import Callable, Mapping
from concurrent.futures import Executor, ProcessPoolExecutor
from dataclasses import dataclass
from typing import Any, NamedTuple

from superfarmer_math.game.rules import Rules
from superfarmer_math.solver.solution import Solution
from superfarmer_math.support import progress
from superfarmer_math.support.display import short_repr
from superfarmer_math.support.errors import BadInput, SuperfarmerError
from superfarmer_math.support.threads import by_default


class Measured(NamedTuple):
    """All that is kept of a game. What could not be found is nan, and `faults` says why."""

    turns: float
    error: float
    figures: tuple[Any, ...]
    faults: tuple[str, ...] = ()


@dataclass(frozen=True)
class Measure:
    """The work on one game, as a function that can be sent to another process."""

    solver: Callable[[Rules], Solution]
    figures: Mapping[str, Callable[[Solution], Any]]
    threads: int | None

    def __call__(self, game: Rules | Solution) -> Measured:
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
                    faults.append(f"the figure {short_repr(name)}: {_told(error)}")
                # A float that can tell its own bounds would bring its whole chain along.
                values.append(float(value) if isinstance(value, float) else value)
        low, high = solution.bounds()
        width = high - low if high > low else 0.0
        return Measured(solution.expected_turns(), width, tuple(values), tuple(faults))

    def failed(self, error: Exception) -> Measured:
        return Measured(math.nan, math.nan, (math.nan,) * len(self.figures), (_told(error),))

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
                    f"and the solver with def, at the top of a module. ({_told(error)})"
                ) from None


def _told(error: Exception) -> str:
    ours = isinstance(error, SuperfarmerError)
    return str(error) if ours else f"{type(error).__name__}: {error}"
