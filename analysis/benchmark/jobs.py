"""The benchmark's measurements. Each runs in a process of its own, and prints a line of JSON.

A job first does its work on a small game. That loads the libraries and the compiled kernels, but
leaves all set-up for the measured game, tables and proof included, inside the measured time.
"""

import functools
import json
import random
import resource
import statistics
import sys
import tempfile
import time
import timeit
from collections.abc import Callable
from fractions import Fraction
from pathlib import Path
from typing import Any, TypeVar

import superfarmer_math as sf

Figures = dict[str, Any]
Result = TypeVar("Result")

WARM_UP_STOCK = "11/4/3/2/1/1/1"
STORM_PRECISION = "1/10000000000"
STORM_QUESTION = 'R{"turns"}min=? [F "won"]'


def game(stock: str, preset: str = "classic") -> sf.Rules:
    """An edition with a stock written as "60/24/20/12/6/4/2"."""
    return sf.Rules.preset(preset).replace(stock=sf.Herd(*map(int, stock.split("/"))))


def timed(work: Callable[[], Result]) -> tuple[Result, Figures]:
    wall, cpu = time.perf_counter(), time.process_time()
    result = work()
    return result, {"seconds": time.perf_counter() - wall, "cpu": time.process_time() - cpu}


def first_solve() -> Figures:
    """Imports and, with an empty cache, compilation. The solve itself takes next to no time."""
    return timed(lambda: sf.solve(game(WARM_UP_STOCK)))[1]


def solve(stock: str, preset: str) -> Figures:
    sf.solve(game(WARM_UP_STOCK, preset))
    best, figures = timed(lambda: sf.solve(game(stock, preset)))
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
    return figures | {"solving": solving["seconds"], "fraction": _text_of(fraction)}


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


def solved_table(stock: str, games: int) -> Figures:
    """The players are solved beforehand."""
    small = game(WARM_UP_STOCK)
    sf.simulate([sf.solve(small)] * 2, small, games=games // 10, seed=0, turn_limit=10)
    players = [sf.solve(game(stock))] * 4
    return timed(lambda: sf.simulate(players, game(stock), games=games, seed=1))[1]


def plain_table(stock: str, games: int) -> Figures:
    players = [sf.strategies.rabbit_farm, sf.strategies.sheep_first]
    sf.simulate(players, game(stock), games=1, seed=0)
    return timed(lambda: sf.simulate(players, game(stock), games=games, seed=1))[1]


def storm_sound(stock: str) -> Figures:
    """Storm's default sound method, to a relative error of 1e-10."""
    import stormpy

    environment = stormpy.environments.sound()
    environment.solver().min_max().precision = stormpy.Rational(STORM_PRECISION)
    answer, figures = _storm(stock, float, environment)
    # Storm gives both bounds only from a sound method, and their gap shows the precision it used.
    if not (answer.has_lower and answer.has_upper) or answer.upper > answer.lower * (1 + 2.1e-10):
        raise RuntimeError(f"Storm did not bound its answer as asked: {answer}")
    return figures | {"turns": answer.value, "bounds": (answer.lower, answer.upper)}


def storm_exact(stock: str) -> Figures:
    import stormpy

    answer, figures = _storm(stock, stormpy.Rational, stormpy.environments.exact())
    return figures | {"fraction": _text_of(Fraction(str(answer.value)))}


def _storm(stock: str, number: type, environment: Any) -> tuple[Any, Figures]:
    """Storm's answer for the start. Writing and reading the model are left out of its time."""
    import stormpy

    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "game.drn")
        sf.export.drn(game(stock), path)
        model = stormpy.build_model_from_drn[number](path)
    question = stormpy.parse_property(STORM_QUESTION)
    result, figures = timed(
        lambda: stormpy.model_checking(
            model, question, environment=environment, only_initial_states=True
        )
    )
    sizes = {"states": model.nr_states, "choices": model.nr_choices}
    return result[model.initial_states[0]], figures | sizes


def _text_of(fraction: Fraction) -> str:
    return f"{fraction.numerator}/{fraction.denominator}"


def _peak_bytes() -> int:
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    return peak if sys.platform == "darwin" else peak * 1024


if __name__ == "__main__":
    sys.set_int_max_str_digits(0)
    job, *arguments = json.loads(sys.argv[1])
    print(json.dumps(globals()[job](*arguments) | {"bytes": _peak_bytes()}))
