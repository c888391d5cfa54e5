"""Measurements of `optimize`, and of Storm on the same cost."""

import re
import tempfile
from pathlib import Path
from typing import Any

import numpy as np

import superfarmer_math as sf
from analysis.benchmark.run import FULL_STOCK, YARDSTICK_STOCK, Run, Work, show
from analysis.benchmark.storm_jobs import STORM_PRECISION, STORM_QUESTION
from analysis.benchmark.timing import WARM_UP_STOCK, Figures, game, timed

_LOST = 0.1
_AIMS: dict[str, tuple[str, dict[str, Any]]] = {
    f"cost(lost={_LOST})": ("cost", {"lost": _LOST}),
    "risk(0.03)": ("risk", {"aversion": 0.03}),
    'unraided("wolf")': ("unraided", {"predator": "wolf"}),
}


def optimize(stock: str, kind: str, given: dict[str, Any]) -> Figures:
    aim = getattr(sf.aims, kind)(**given)
    sf.optimize(game(WARM_UP_STOCK), aim)
    plan, figures = timed(lambda: sf.optimize(game(stock), aim))
    return figures | {"answer": f"{plan.value():.9f}", "bounds": plan.bounds()}


def storm_cost(stock: str, lost: float) -> Figures:
    """Storm's sound mode on our export, in which each roll is given the price of its mean loss."""
    import stormpy

    with tempfile.TemporaryDirectory() as folder:
        sf.export.drn(game(stock), path := Path(folder, "game.drn"))
        text = path.read_text("utf-8")
        # The states that roll come in the order of those that exchange, which name their herds.
        herds = [sf.Herd.parse(line) for line in re.findall(r"(?m)^// (.*)", text)[1:]]
        tolls = iter((lost * _mean_losses(game(stock), herds)).tolist())
        text = re.sub(r"\[0\] roll", lambda _: f"[{next(tolls)!r}] roll", text)
        path.write_text(text, "utf-8")
        model = stormpy.build_model_from_drn[float](path)
    environment, question = stormpy.environments.sound(), stormpy.parse_property(STORM_QUESTION)
    environment.solver().min_max().precision = stormpy.Rational(STORM_PRECISION)
    result, figures = timed(
        lambda: stormpy.model_checking(
            model, question, environment=environment, only_initial_states=True
        )
    )
    answer = result[model.initial_states[0]]
    return figures | {"bounds": (answer.lower, answer.upper)}


def _mean_losses(rules: sf.Rules, herds: list[sf.Herd]) -> Any:
    """In the classic rules a species that a predator takes gains nothing, so a loss is a fall."""
    model, counts = sf.Model(rules), np.array([herd.counts for herd in herds])
    worths = [rules.worth_of(sf.Herd(*one)) for one in np.eye(7, dtype=int).tolist()]
    total = np.zeros(len(herds))
    for roll in rules.rolls():
        outcomes = np.full(len(herds), rules.outcomes().index((roll.blue, roll.orange)))
        falls = np.maximum(counts - model.after_roll(counts, outcomes), 0)
        total += float(roll.chance) * (falls[:, :7] @ worths)
    return total


def section(run: Run) -> None:
    stock = run.stock(FULL_STOCK)
    work: list[Work] = [(f"`{name}`", ["optimize", stock, *_AIMS[name]], 3, 1) for name in _AIMS]
    work.append(("`tail(0.1)`", ["optimize", stock, "tail", {"share": 0.1}], 2.5, None))
    run.show_work(f"Other aims on {stock}", work, "Each includes a solve for the fewest turns.")

    stock = run.stock(YARDSTICK_STOCK)
    theirs = run.measure("storm_cost", stock, _LOST)
    ours = run.measure("optimize", stock, "cost", {"lost": _LOST})
    lows, highs = zip(theirs["bounds"], ours["bounds"], strict=True)
    overlap = run.agree(f"Storm's cost on {stock}", max(lows) <= min(highs))
    times = theirs["seconds"], ours["seconds"], theirs["seconds"] / ours["seconds"]
    show(
        f"`cost(lost={_LOST})` beside Storm",
        "stock|Storm, s|ours, s|times faster|mean cost|bounds overlap",
        [(stock, *times, ours["answer"], overlap)],
    )
