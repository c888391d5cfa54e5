"""Measurements under the two limits: on a turn's exchanges, and on what one player holds."""

from typing import Any

import superfarmer_math as sf
from analysis.benchmark.run import FULL_STOCK, Run, Work
from analysis.benchmark.timing import WARM_UP_STOCK, Figures, game, timed


def solve_with_limits(stock: str, limits: dict[str, Any]) -> Figures:
    small, rules = (game(each).replace(**limits) for each in (WARM_UP_STOCK, stock))
    sf.solve(small)
    best, figures = timed(lambda: sf.solve(rules))
    return figures | {"answer": f"{best.expected_turns():.9f} turns"}


def section(run: Run) -> None:
    games = {
        "two exchanges a turn": {"exchanges_per_turn": 2},
        "any number of exchanges": {"exchanges_per_turn": "any"},
        "one dog of each size": {"hold_at_most": {"small_dog": 1, "big_dog": 1}},
    }
    work: list[Work] = [
        (f"solve with {name}", ["solve_with_limits", run.stock(FULL_STOCK), limits], 1.5, 1)
        for name, limits in games.items()
    ]
    run.show_work("Several exchanges, and a limit on dogs", work)
