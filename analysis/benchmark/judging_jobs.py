"""Measurements of judging a long plan, and of a designer's sweep over many rules."""

import contextlib
import itertools
from concurrent.futures import ProcessPoolExecutor

import superfarmer_math as sf
from analysis.benchmark.run import FULL_STOCK, YARDSTICK_STOCK, Run, show
from analysis.benchmark.timing import WARM_UP_STOCK, Figures, game, timed


def judge_deadline(stock: str, turns: int) -> Figures:
    def judged(rules: sf.Rules) -> str:
        try:
            chance = sf.evaluate(sf.solve_deadline(rules, turns)).turns().cdf(turns)
        except sf.TooLarge:
            return "TooLarge"
        return f"{chance:.9f} in time"

    judged(game(WARM_UP_STOCK))
    answer, figures = timed(lambda: judged(game(stock)))
    return figures | {"answer": answer}


def _deviation(best: sf.Solution) -> float:
    return best.turns().std()


def sweep_rules(stock: str, on_pool: bool) -> Figures:
    """24 house rules with their deviations. The pool's start is inside the measured time."""
    grid = itertools.product(range(4), range(3), [["horse"], ["rabbit", "horse"]])
    games = [
        game(stock).replace(start=sf.Herd(start), fox_leaves=fox, wolf_spares=spared)
        for start, fox, spared in grid
    ]
    _deviation(sf.solve(game(WARM_UP_STOCK)))
    with ProcessPoolExecutor() if on_pool else contextlib.nullcontext() as pool:
        table, figures = timed(lambda: sf.compare(games, figures={"sd": _deviation}, executor=pool))
    return figures | {"turns": [row.expected_turns for row in table]}


def section(run: Run) -> None:
    job = ["judge_deadline", run.stock(FULL_STOCK), 30]
    run.show_work("Judging a plan", [("solve and evaluate a deadline of 30 turns", job, 5, None)])
    here, pool = (run.measure("sweep_rules", run.stock(YARDSTICK_STOCK), x) for x in (False, True))
    pairs = zip(here["turns"], pool["turns"], strict=True)
    same = run.agree("a sweep on a pool", all(abs(one - other) < 1e-9 for one, other in pairs))
    rows = [("in one process", here["seconds"], ""), ("on a process pool", pool["seconds"], same)]
    show(f"A sweep of 24 rules on {run.stock(YARDSTICK_STOCK)}", "where|seconds|agrees", rows)
