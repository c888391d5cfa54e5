"""Measurements of the Storm model checker, on our export."""

import tempfile
from fractions import Fraction
from pathlib import Path
from typing import Any

import superfarmer_math as sf
from analysis.benchmark.timing import Figures, game, text_of, timed

STORM_PRECISION = "1/10000000000"
STORM_QUESTION = 'R{"turns"}min=? [F "won"]'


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
    return figures | {"fraction": text_of(Fraction(str(answer.value)))}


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
