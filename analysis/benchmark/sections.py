"""The benchmark's sections. Each prints a table and judges its targets."""

import math
import subprocess

from analysis.benchmark import aim_jobs, environment_jobs, judging_jobs, limit_jobs, question_jobs
from analysis.benchmark.run import FULL_STOCK, YARDSTICK_STOCK, Run, Work, rounded, show
from analysis.benchmark.timing import Figures

DOUBLE_STOCK = "120/48/30/24/6/4/2"
STORM_STOCKS = ("12/4/3/2/1/1/1", YARDSTICK_STOCK, "30/12/10/6/3/2/1")
EXACT_STOCKS = (
    "1/1/3/2/1/0/0",
    "2/2/3/2/1/0/0",
    "6/2/3/2/1/0/0",
    "6/2/3/2/1/1/0",
    "6/2/3/2/1/1/1",
    "12/4/3/2/1/1/1",
)
EXACT_SECONDS = 60
DUEL_STOCK = "12/4/3/2/2/1/1"
PRESETS = ("classic", "dynamic", "badger", "badger_fast")
SOLVE_COLUMNS = "herds|core|seconds|CPU seconds|yardsticks|peak GB|expected turns|bounds apart"


def start_up(run: Run) -> None:
    cold, warm = ({"seconds": run.command_seconds("solve")} for _ in range(2))
    rows = [
        ("with nothing compiled or cached", cold["seconds"], run.yardsticks(cold)),
        ("again, from the cache", warm["seconds"], run.yardsticks(warm)),
    ]
    show("Start-up", "`superfarmer solve`|seconds|yardsticks", rows)
    run.at_most("the first `superfarmer solve`", run.yardsticks(cold), 2, "yardsticks")


def storm(run: Run) -> None:
    rows = []
    for stock in STORM_STOCKS[: 1 if run.quick else None]:
        theirs, ours = run.measure("storm_sound", stock), run.measure("solve", stock, "classic")
        lows, highs = zip(theirs["bounds"], ours["bounds"], strict=True)
        overlap = run.agree(f"the bounds on {stock}", max(lows) <= min(highs))
        ratio = theirs["seconds"] / ours["seconds"]
        times = theirs["seconds"], ours["seconds"], ours["cpu"], ratio
        rows.append((stock, theirs["states"], theirs["choices"], *times, _turns(ours), overlap))
    show(
        "Beside Storm",
        "stock|Storm's states|Storm's choices|Storm, s|ours, s|ours, CPU s|times faster|"
        "expected turns|bounds overlap",
        rows,
        "Storm runs its sound mode to a relative error of 1e-10, on one core, and its time leaves "
        "out building the model. Ours uses every core, and includes the set-up and the proof.",
    )
    run.at_least(f"beside Storm on {stock}", ratio, 50, "times faster")


def editions(run: Run) -> None:
    rows, stock = [], run.stock(FULL_STOCK)
    for preset in PRESETS:
        figures = (run.median if preset == "classic" else run.measure)("solve", stock, preset)
        rows.append((preset, _herds(stock) * (1 + ("badger" in preset)), *_solve_row(run, figures)))
        yardsticks, gigabytes = (0.23, 0.4) if preset == "classic" else (3, 2)
        run.judge(preset, figures, yardsticks, gigabytes)
    show(f"The editions on {stock}", f"preset|{SOLVE_COLUMNS}", rows)


def methods(run: Run) -> None:
    rows, stock = [], run.stock(FULL_STOCK)
    for what, arguments, yardsticks, gigabytes in [
        ("by value iteration", ["value_iteration"], 5, 1),
        ("on the printed rates", ["policy_iteration", "printed"], 4, 2),
    ]:
        figures = run.measure("solve", stock, "classic", *arguments)
        rows.append((what, _herds(stock), *_solve_row(run, figures)))
        run.judge(what, figures, yardsticks, gigabytes)
    show("Other solves of the classic game", f"solve|{SOLVE_COLUMNS}", rows)


def growth(run: Run) -> None:
    stocks = STORM_STOCKS[:2] if run.quick else (FULL_STOCK, DOUBLE_STOCK)
    small, large = solves = [run.measure("solve", stock, "classic") for stock in stocks]
    rows = [(s, _herds(s), *_solve_row(run, f)) for s, f in zip(stocks, solves, strict=True)]
    show("A larger stock", f"stock|{SOLVE_COLUMNS}", rows)
    core = large["core"] / small["core"]
    for what, key in [("time", "seconds"), ("memory", "bytes")]:
        run.at_most(f"{stocks[1]}, {what}", large[key] / small[key], core, "times, as the core")


def queries(run: Run) -> None:
    figures = run.measure("queries", run.stock(FULL_STOCK))
    rows = [(name, seconds * 1e3) for name, seconds in figures["medians"].items()]
    for name, milliseconds in rows:
        run.at_most(name, milliseconds, 1, "ms")
    rows.append(("`advise`, reading all its hundreds of rows", figures["whole_advice"] * 1e3))
    _, seconds = (run.command_seconds("advise", "6 rabbits, 1 pig") for _ in range(2))
    rows.append(("a second `superfarmer advise`", seconds * 1e3))
    run.at_most("a second `superfarmer advise`", seconds, 1, "s")
    show("Queries", "question|milliseconds", rows, "Methods: the median over random unwon herds.")


def exact(run: Run) -> None:
    rows: list[tuple[object, ...]] = []
    limit = 5 if run.quick else EXACT_SECONDS
    for stock in EXACT_STOCKS:
        ours = run.measure("exact", stock)
        seconds = ours["solving"] + ours["seconds"]
        try:
            theirs = run.measure("storm_exact", stock, limit=limit)
        except subprocess.TimeoutExpired:
            rows.append((stock, _digits(ours), seconds, f"stopped after {limit}", "-", "-"))
            break
        equal = run.agree(f"the fractions on {stock}", ours["fraction"] == theirs["fraction"])
        ratio = theirs["seconds"] / seconds
        rows.append((stock, _digits(ours), seconds, theirs["seconds"], ratio, equal))
    stock = run.stock(FULL_STOCK)
    full = run.measure("exact", stock)
    rows.append((stock, _digits(full), full["solving"] + full["seconds"], "not tried", "-", "-"))
    show(
        "The exact fraction",
        "stock|digits|ours with the solve, s|Storm's exact mode, s|times faster|equal",
        rows,
        f"On {stock} the proved fraction adds {rounded(full['seconds'])} s to the solve.",
    )
    run.at_most("the exact fraction, beyond the solve", run.yardsticks(full), 0.5, "yardsticks")


def arrays(run: Run) -> None:
    stock, count = run.stock(FULL_STOCK), 10_000 if run.quick else 1_000_000
    work: list[Work] = [
        (f"`values` of {count:,} herds", ["arrays", stock, "values", count], 0.05, None),
        (
            f"`best_actions` of {count:,} unwon herds",
            ["arrays", stock, "best_actions", count],
            2,
            None,
        ),
        (f"{count:,} steps of the vector environment", ["environment", stock, count], 1, None),
    ]
    run.show_work("Arrays", work, "The memory includes that of the solve.")


def strategies(run: Run) -> None:
    work: list[Work] = [
        ("evaluate `rabbit_farm`", ["evaluate", FULL_STOCK], 0.2, None),
        ("30-turn deadline", ["deadline", run.stock(FULL_STOCK), 30], 3, 2),
        ("evaluate the ladder as a plain function", ["ladder", "plain"], 1, 0.6),
        ("the ladder with `first_legal`", ["ladder", "with_first_legal"], 2, None),
        ("the ladder `batched`", ["ladder", "batched"], 0.5, None),
    ]
    run.show_work("Strategies", work[: 2 if run.quick else None])


def table(run: Run) -> None:
    many, few = (1000, 100) if run.quick else (100_000, 10_000)
    box, stock = "6/2/3/2/1/1/1" if run.quick else DUEL_STOCK, run.stock(FULL_STOCK)
    work: list[Work] = [
        (f"{many:,} games of four best solo plays", ["solved_table", FULL_STOCK, many], 3, None),
        (
            f"{few:,} games of `rabbit_farm` and `sheep_first`",
            ["plain_table", FULL_STOCK, few],
            3,
            None,
        ),
        (f"{many:,} games of an expert and three best solo plays", ["expert_table", many], 7, None),
        (f"the duel on {box}", ["duel", box], 30, 1),
        ("`evaluate_duel` of two best solo plays, to 1e-6", ["two_players", stock, 1e-6], 8, 2),
        ("a row of `compare_tables`, for four", ["house_rule_at_a_table", stock, 4], 15, None),
    ]
    advice = run.measure("expert_advice")["seconds"] * 1e3
    note = (
        "The games with an expert end at the first win; the others are played to the last place. "
        f"The expert's advice takes {rounded(advice)} ms, as the median over a game of four."
    )
    run.show_work("The table", work, note)
    run.at_most("the expert's advice", advice, 5, "ms")


def checker(run: Run) -> None:
    work: list[Work] = []
    for preset in "classic", "badger":  # Each of the other two takes as long as one of these.
        path = str(run.scratch / f"{preset}.npz")
        run.measure("save", run.stock(FULL_STOCK), preset, path)
        work.append((f"check the certificate of {preset}", ["certificate", path], 60, 4))
    run.show_work("The stand-alone checker", work)


def _solve_row(run: Run, figures: Figures) -> tuple[object, ...]:
    return figures["core"], *run.costs(figures), _turns(figures), figures["bounds_apart"]


def _turns(figures: Figures) -> str:
    return f"{figures['turns']:.9f}"


def _digits(figures: Figures) -> str:
    return " over ".join(f"{len(part):,}" for part in figures["fraction"].split("/"))


def _herds(stock: str) -> int:
    return math.prod(int(count) + 1 for count in stock.split("/"))


TOPICS = {
    "questions": question_jobs,
    "aims": aim_jobs,
    "limits": limit_jobs,
    "judging": judging_jobs,
    "environments": environment_jobs,
}
"""Modules that hold a section together with its jobs."""

# Start-up comes first, while the cache of compiled kernels is still empty.
SECTIONS = {
    section.__name__: section
    for section in (
        start_up,
        storm,
        editions,
        methods,
        growth,
        queries,
        exact,
        arrays,
        strategies,
        table,
        checker,
    )
} | {name: topic.section for name, topic in TOPICS.items()}
