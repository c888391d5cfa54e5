"""The benchmark's sections. Each prints a table and judges its targets."""

import math
import subprocess

from analysis.benchmark.jobs import Figures
from analysis.benchmark.run import YARDSTICK_STOCK, Run, rounded, show

FULL_STOCK = "60/24/20/12/6/4/2"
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
PRESETS = ("classic", "dynamic", "badger", "badger_fast")
SOLVE_COLUMNS = "herds|core|seconds|CPU seconds|yardsticks|peak GB|expected turns|bounds apart"


def start_up(run: Run) -> None:
    cold = run.measure_anew('["first_solve"]')["seconds"]
    warm = run.measure_anew('["first_solve"]')["seconds"]
    rows = [
        ("first solve of a tiny game, compiling", cold),
        ("the same in a new process, compiled", warm),
    ]
    show("Start-up", "imports included|seconds", rows)
    run.at_most("first-run compilation", cold - warm, 15, "s")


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
        figures = run.measure("solve", stock, preset)
        rows.append((preset, _herds(stock) * (1 + ("badger" in preset)), *_solve_row(run, figures)))
        yardsticks, gigabytes = (1, 1) if preset == "classic" else (3, 2)
        run.at_most(f"{preset}, time", run.yardsticks(figures), yardsticks, "yardsticks")
        run.at_most(f"{preset}, memory", figures["bytes"] / 1e9, gigabytes, "GB")
    show(f"The editions on {stock}", f"preset|{SOLVE_COLUMNS}", rows)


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
    for time in ("first", "second"):
        seconds = run.command_seconds("advise", "6 rabbits, 1 pig")
        rows.append((f"`superfarmer advise`, the {time} time", seconds * 1e3))
    run.at_most("a second `superfarmer advise`", seconds, 1, "s")
    show("Questions", "question|milliseconds", rows, "Methods: the median over random unwon herds.")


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


def strategies(run: Run) -> None:
    farm = run.measure("evaluate", FULL_STOCK)
    deadline = run.measure("deadline", run.stock(FULL_STOCK), 30)
    rows = []
    for what, figures, limit in [
        ("evaluate `rabbit_farm`", farm, 0.2),
        ("30-turn deadline", deadline, 3),
    ]:
        rows.append((what, *_costs(run, figures), figures["answer"]))
        run.at_most(what, run.yardsticks(figures), limit, "yardsticks")
    run.at_most("30-turn deadline, memory", deadline["bytes"] / 1e9, 2, "GB")
    show("Strategies", "work|seconds|CPU seconds|yardsticks|peak GB|answer", rows)


def table(run: Run) -> None:
    rows = []
    for job, players, games in [
        ("solved_table", "four solved players", 100_000),
        ("plain_table", "`rabbit_farm` and `sheep_first`", 10_000),
    ]:
        games //= 100 if run.quick else 1
        figures = run.measure(job, FULL_STOCK, games)
        rows.append((players, games, *_costs(run, figures)))
        run.at_most(f"{games:,} games of {players}", run.yardsticks(figures), 3, "yardsticks")
    show("The table", "players|games|seconds|CPU seconds|yardsticks|peak GB", rows)


def _costs(run: Run, figures: Figures) -> tuple[float, ...]:
    return figures["seconds"], figures["cpu"], run.yardsticks(figures), figures["bytes"] / 1e9


def _solve_row(run: Run, figures: Figures) -> tuple[object, ...]:
    return figures["core"], *_costs(run, figures), _turns(figures), figures["bounds_apart"]


def _turns(figures: Figures) -> str:
    return f"{figures['turns']:.9f}"


def _digits(figures: Figures) -> str:
    return " over ".join(f"{len(part):,}" for part in figures["fraction"].split("/"))


def _herds(stock: str) -> int:
    return math.prod(int(count) + 1 for count in stock.split("/"))


# Start-up comes first, while the cache of compiled kernels is still empty.
SECTIONS = {
    section.__name__: section
    for section in (start_up, storm, editions, growth, queries, exact, strategies, table)
}
