"""Measurements of judging a long plan, and of a designer's sweep over many rules."""

import contextlib
import itertools
from concurrent.futures import ProcessPoolExecutor

import superfarmer_math as sf
from analysis.benchmark.run import FULL_STOCK, YARDSTICK_STOCK, Run, Work, show
from analysis.benchmark.timing import WARM_UP_STOCK, Figures, game, timed


def judge_deadline(stock: str, turns: int) -> Figures:
    def judged(rules: sf.Rules) -> str:
        return f"{sf.evaluate(sf.solve_deadline(rules, turns)).turns().cdf(turns):.9f} in time"

    judged(game(WARM_UP_STOCK))
    answer, figures = timed(lambda: judged(game(stock)))
    return figures | {"answer": answer}


def reply(stock: str) -> Figures:
    """To one best solo play, whose distribution is found beforehand."""
    small, rules = game(WARM_UP_STOCK), game(stock)
    sf.best_reply([sf.solve(small).turns()], small)
    (turns := sf.solve(rules).turns()).sf(1000)
    chance, figures = timed(lambda: sf.best_reply([turns], rules).chance())
    return figures | {"answer": f"chance {chance:.6f}"}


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
    stock = run.stock(FULL_STOCK)
    work: list[Work] = [
        ("solve and evaluate a deadline of 30 turns", ["judge_deadline", stock, 30], 5, None),
        ("`best_reply` to one best solo play", ["reply", stock], 2.5, None),
    ]
    run.show_work("Plans that count turns", work)
    here, pool = (run.measure("sweep_rules", run.stock(YARDSTICK_STOCK), x) for x in (False, True))
    pairs = zip(here["turns"], pool["turns"], strict=True)
    same = run.agree("a sweep on a pool", all(abs(one - other) < 1e-9 for one, other in pairs))
    rows = [("in one process", here["seconds"], ""), ("on a process pool", pool["seconds"], same)]
    show(f"A sweep of 24 rules on {run.stock(YARDSTICK_STOCK)}", "where|seconds|agrees", rows)
