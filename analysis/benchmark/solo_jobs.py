"""Measurements of the solo game."""

import functools
import random
import resource
import statistics
import subprocess
import sys
import timeit
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np

import superfarmer_math as sf
from analysis.benchmark import ladders
from analysis.benchmark.timing import WARM_UP_STOCK, Figures, game, text_of, timed


def solve(
    stock: str, preset: str, method: Any = "policy_iteration", exchanges: str = "rulebook"
) -> Figures:
    small, rules = (
        game(each, preset).replace(exchanges=exchanges) for each in (WARM_UP_STOCK, stock)
    )
    sf.solve(small, method=method)
    best, figures = timed(lambda: sf.solve(rules, method=method))
    return figures | {
        "turns": best.expected_turns(),
        "bounds": best.bounds(),
        "bounds_apart": f"{sf.compare([best])[0].error:.0e}",  # This error rounds up.
        "core": best.core_size,
    }


def queries(stock: str) -> Figures:
    """The median seconds of each question, over random herds that have not won."""
    rules, draw = game(stock), random.Random(0).randint
    best = sf.solve(rules)
    drawn = (sf.Herd(*(draw(0, most) for most in rules.stock.counts)) for _ in range(2000))
    herds = [herd for herd in drawn if not rules.has_won(herd)]

    def median(question: Callable[[sf.Herd], object]) -> float:
        calls = [functools.partial(question, herd) for herd in herds]
        return statistics.median(timeit.timeit(call, number=1) for call in calls)

    questions: dict[str, Callable[[sf.Herd], object]] = {
        "`expected_turns`": best.expected_turns,
        "`bounds`": best.bounds,
        "`best_exchange`": best.best_exchange,
        "`advise`, reading the best ten": lambda herd: list(best.advise(herd)[:10]),
    }
    return {
        "medians": {name: median(question) for name, question in questions.items()},
        "whole_advice": median(lambda herd: list(best.advise(herd))),
    }


def exact(stock: str) -> Figures:
    sf.solve(game(WARM_UP_STOCK)).exact()
    best, solving = timed(lambda: sf.solve(game(stock)))
    fraction, figures = timed(best.exact)
    return figures | {"solving": solving["seconds"], "fraction": text_of(fraction)}


def evaluate(stock: str) -> Figures:
    sf.evaluate(sf.strategies.never_exchange, sf.Rules(goal=sf.Herd(rabbit=2))).expected_turns()
    turns, figures = timed(
        lambda: sf.evaluate(sf.strategies.rabbit_farm, game(stock)).expected_turns()
    )
    return figures | {"answer": f"{turns:.4f} turns"}


def deadline(stock: str, turns: int) -> Figures:
    sf.solve_deadline(game(WARM_UP_STOCK), 8)
    chance, figures = timed(lambda: sf.solve_deadline(game(stock), turns).chance(within=turns))
    return figures | {"answer": f"chance {chance:.6f}"}


def arrays(stock: str, question: str, count: int) -> Figures:
    """One array call on random herds. For `best_actions`, none of them has won."""
    rules, random = game(stock), np.random.default_rng(0)
    ask, model = getattr(sf.solve(rules), question), sf.Model(rules)
    herds = np.zeros((0, 8), np.int64)
    while len(herds) < count:
        drawn = random.integers(np.add(rules.stock.counts, 1), size=(count, 8))
        herds = np.vstack([herds, drawn if question == "values" else drawn[~model.has_won(drawn)]])
    ask(herds[:100])
    return timed(lambda: ask(herds[:count]))[1]


def ladder(form: str) -> Figures:
    sf.evaluate(sf.strategies.never_exchange, sf.Rules(goal=sf.Herd(rabbit=2))).expected_turns()
    strategy = ladders.batched() if form == "batched" else getattr(ladders, form)
    turns, figures = timed(lambda: sf.evaluate(strategy, sf.Rules()).expected_turns())
    return figures | {"answer": f"{turns:.4f} turns"}


def environment(stock: str, steps: int) -> Figures:
    """1,000 games at a time, with masks. Choosing the legal actions is left out of the time."""
    import gymnasium

    envs = gymnasium.make_vec("superfarmer_math.gym:Superfarmer-v0", 1000, rules=game(stock))
    best, herds = sf.solve(game(stock)), envs.reset(seed=0)[0]
    parts = []
    for _ in range(steps // 1000):
        step, figures = timed(functools.partial(envs.step, best.best_actions(herds)))
        herds = step[0]
        parts.append(figures)
    return {key: sum(part[key] for part in parts) for key in parts[0]}


def certificate(path: str) -> Figures:
    """The stand-alone checker, from its start to its exit."""
    checker = Path(__file__).parents[1] / "check_certificate.py"
    command = [sys.executable, str(checker), path]
    figures = timed(lambda: subprocess.run(command, check=True, capture_output=True))[1]
    used = resource.getrusage(resource.RUSAGE_CHILDREN)
    return figures | {"cpu": used.ru_utime + used.ru_stime}


def save(stock: str, preset: str, path: str) -> Figures:
    sf.solve(game(stock, preset)).save(path)
    return {}
