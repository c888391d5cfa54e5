"""The board game Superfarmer, solved exactly.

Start with `solve(Rules())` for the best play, or `evaluate(strategy, Rules())` for your own.
"""

import importlib
from typing import TYPE_CHECKING

from superfarmer_math.game.exchange import Exchange
from superfarmer_math.game.herd import Herd
from superfarmer_math.game.rules import Rules
from superfarmer_math.support.errors import (
    BadInput,
    IllegalExchange,
    NoAnswer,
    NotConverged,
    StrategyError,
    SuperfarmerError,
    TooLarge,
)

__version__ = "0.1.0"

__all__ = [
    "BadInput",
    "BestReply",
    "Deadline",
    "Evaluation",
    "Exchange",
    "Herd",
    "IllegalExchange",
    "MarkovChain",
    "NoAnswer",
    "NotConverged",
    "Race",
    "Rules",
    "Simulation",
    "Solution",
    "StrategyError",
    "SuperfarmerError",
    "Table",
    "TooLarge",
    "TurnDistribution",
    "best_reply",
    "compare",
    "evaluate",
    "export",
    "plots",
    "race",
    "simulate",
    "solve",
    "solve_deadline",
    "strategies",
    "table",
]

# These load on first use, so that importing the package costs no numpy, scipy or numba.
_SUBMODULES = ("export", "plots", "strategies", "table")
_HOMES = {
    "MarkovChain": "chain.markov",
    "TurnDistribution": "chain.distribution",
    "Solution": "solver.solution",
    "solve": "solver.solution",
    "Deadline": "solver.deadline",
    "solve_deadline": "solver.deadline",
    "compare": "solver.comparison",
    "Evaluation": "judging.evaluation",
    "evaluate": "judging.evaluation",
    "Race": "racing.race",
    "race": "racing.race",
    "BestReply": "racing.reply",
    "best_reply": "racing.reply",
    "Table": "table.state",
    "Simulation": "table.simulation.results",
    "simulate": "table.simulation.simulate",
}

if TYPE_CHECKING:
    from superfarmer_math import export, plots, strategies, table
    from superfarmer_math.chain.distribution import TurnDistribution
    from superfarmer_math.chain.markov import MarkovChain
    from superfarmer_math.judging.evaluation import Evaluation, evaluate
    from superfarmer_math.racing.race import Race, race
    from superfarmer_math.racing.reply import BestReply, best_reply
    from superfarmer_math.solver.comparison import compare
    from superfarmer_math.solver.deadline import Deadline, solve_deadline
    from superfarmer_math.solver.solution import Solution, solve
    from superfarmer_math.table.simulation.results import Simulation
    from superfarmer_math.table.simulation.simulate import simulate
    from superfarmer_math.table.state import Table
else:

    def __getattr__(name: str) -> object:
        if name in _SUBMODULES:
            return importlib.import_module(f"{__name__}.{name}")
        if name in _HOMES:
            return getattr(importlib.import_module(f"{__name__}.{_HOMES[name]}"), name)
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")

    def __dir__() -> list[str]:
        return [*__all__, "__version__"]
