"""Measurements of the questions that a chain answers, each on a chain that is already built."""

import tempfile
from collections.abc import Callable
from pathlib import Path

import superfarmer_math as sf
from analysis.benchmark import ladders
from analysis.benchmark.run import FULL_STOCK, Run, show
from analysis.benchmark.storm_jobs import STORM_PRECISION
from analysis.benchmark.timing import WARM_UP_STOCK, Figures, game, timed

WOLF = sf.events.raid("wolf")

QUESTIONS: dict[str, Callable[[sf.MarkovChain], float]] = {
    "ready": lambda chain: chain.chance(WOLF),
    "function": lambda chain: chain.chance(lambda turn: "wolf" in turn.raiders),
    "law": lambda chain: float(chain.total(WOLF).pmf(range(30))[3]),
    "slopes": lambda chain: chain.sensitivity()[-1].slope,
}


def question(stock: str, name: str) -> Figures:
    QUESTIONS[name](sf.solve(game(WARM_UP_STOCK)).chain())
    chain = sf.solve(game(stock)).chain()
    value, figures = timed(lambda: QUESTIONS[name](chain))
    return figures | {"answer": f"{value:.10f}", "value": value}


def question_fraction(stock: str) -> Figures:
    sf.solve(game(WARM_UP_STOCK)).chain().chance(WOLF).exact()
    fraction, figures = timed(sf.solve(game(stock)).chain().chance(WOLF).exact)
    return figures | {"answer": fraction.decimal(10)}


def question_by_storm(stock: str) -> Figures:
    """The same chance by Storm's sound method. Writing and reading the chain are left out."""
    import stormpy

    environment = stormpy.environments.sound()
    environment.solver().native().precision = stormpy.Rational(STORM_PRECISION)
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "chain.drn")
        sf.export.drn(sf.solve(game(stock)).chain(), path, labels={"raid": WOLF})
        model = stormpy.build_model_from_drn(path)
    asked = stormpy.parse_property('P=? [F "raid"]')
    result, figures = timed(
        lambda: stormpy.model_checking(
            model, asked, environment=environment, only_initial_states=True
        )
    )
    value = result.get_value(model.initial_states[0])
    return figures | {"answer": f"{value:.10f}", "value": value}


def question_on_the_ladder() -> Figures:
    """The ladder is evaluated in its quickest form, and then asked."""
    sf.evaluate(sf.strategies.never_exchange, sf.Rules(goal="2 rabbits")).chain().chance(WOLF)
    strategy = ladders.batched()

    def evaluated() -> sf.MarkovChain:
        chain = sf.evaluate(strategy).chain()
        chain.expected_turns()
        return chain

    chain, evaluating = timed(evaluated)
    value, figures = timed(lambda: chain.chance(WOLF))
    return figures | {"answer": f"{value:.10f}", "evaluating": evaluating["seconds"]}


def section(run: Run) -> None:
    stock, rows = run.stock(FULL_STOCK), []
    ours, storms = run.measure("question", stock, "ready"), run.measure("question_by_storm", stock)
    work: list[tuple[str, Figures, float | None]] = [
        ("the chance of a wolf raid, as a ready event", ours, 0.05),
        ("that chance by Storm, sound, on the exported chain", storms, None),
        ("that chance, as a Python function", run.measure("question", stock, "function"), 0.3),
        ("that chance's fraction", run.measure("question_fraction", stock), 0.3),
        ("the law of the wolf's raids, to 29", run.measure("question", stock, "law"), 0.1),
        ("all ten slopes", run.measure("question", stock, "slopes"), 0.1),
    ]
    if not run.quick:
        large = run.measure("question_on_the_ladder")
        work.append(("the chance of a wolf raid on the ladder's chain", large, None))
        run.at_most(work[-1][0], large["seconds"] / large["evaluating"], 1, "of its evaluation")
    for what, figures, yardsticks in work:
        rows.append((what, *run.costs(figures), figures["answer"]))
        if yardsticks:
            run.judge(what, figures, yardsticks, None)
    agrees = run.agree("the chance of a wolf raid", abs(ours["value"] - storms["value"]) < 1e-9)
    note = (
        "On the classic best play, with its chain built. The law's answer is the chance of 3 "
        f"raids, and the slope is the fox's. Storm agrees to 1e-9: {agrees}."
    )
    show("Questions", "work|seconds|CPU seconds|yardsticks|peak GB|answer", rows, note)
