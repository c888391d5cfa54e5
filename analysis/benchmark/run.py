"""One run of the benchmark: its child processes, its yardstick, its targets and its tables."""

import json
import os
import subprocess
import sys
import time
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any

from analysis.benchmark.timing import Figures

FULL_STOCK = "60/24/20/12/6/4/2"
YARDSTICK_STOCK = "20/8/6/4/2/2/1"
QUICK_STOCK = "12/4/3/2/1/1/1"
REPEATS = 7
"""For the yardstick and the classic solve, where single times differ by half."""

Work = tuple[str, list[Any], float, float | None]
"""A name, a job with its arguments, and the yardsticks and gigabytes that it may take."""


class Run:
    """Takes each measurement once. A quick run uses small games, and so judges no speed."""

    def __init__(self, scratch: Path, quick: bool) -> None:
        self.quick = quick
        self.targets: list[tuple[str, str, str, str]] = []
        self.disagreements: list[str] = []
        self.scratch = scratch
        self._measured: dict[str, Figures] = {}

    def stock(self, stock: str) -> str:
        """The stock to use in this one's place."""
        return QUICK_STOCK if self.quick else stock

    def measure(self, job: str, *arguments: object, limit: float | None = None) -> Figures:
        """A job's figures. Raises `subprocess.TimeoutExpired` after `limit` seconds."""
        request = json.dumps([job, *arguments])
        if request not in self._measured:
            self._measured[request] = self._measure_anew(request, limit)
        return self._measured[request]

    def median(self, job: str, *arguments: object) -> Figures:
        """The middle of several measurements, which `measure` then gives too."""
        request = json.dumps([job, *arguments])
        runs = [self._measure_anew(request) for _ in range(1 if self.quick else REPEATS)]
        self._measured[request] = sorted(runs, key=lambda each: each["seconds"])[len(runs) // 2]
        return self._measured[request]

    def _measure_anew(self, request: str, limit: float | None = None) -> Figures:
        output = self._python(["-m", "analysis.benchmark.jobs", request], limit)
        return dict(json.loads(output.splitlines()[-1]))

    def command_seconds(self, *arguments: str) -> float:
        """How long the `superfarmer` command takes, from its start to its exit."""
        began = time.perf_counter()
        self._python(["-m", "superfarmer_math", *arguments], None)
        return time.perf_counter() - began

    def yardsticks(self, figures: Figures) -> float:
        yardstick = self.measure("storm_sound", self.stock(YARDSTICK_STOCK))
        return float(figures["seconds"] / yardstick["seconds"])

    def costs(self, figures: Figures) -> tuple[float, ...]:
        """Seconds, CPU seconds, yardsticks and peak gigabytes."""
        return figures["seconds"], figures["cpu"], self.yardsticks(figures), figures["bytes"] / 1e9

    def show_work(self, title: str, work: list[Work], note: str = "") -> None:
        """Measure each piece of work, judge it, and print them as one table."""
        rows = []
        for what, job, yardsticks, gigabytes in work:
            figures = self.measure(*job)
            rows.append((what, *self.costs(figures), figures.get("answer", "")))
            self.judge(what, figures, yardsticks, gigabytes)
        show(title, "work|seconds|CPU seconds|yardsticks|peak GB|answer", rows, note)

    def judge(
        self, what: str, figures: Figures, yardsticks: float, gigabytes: float | None
    ) -> None:
        self.at_most(what, self.yardsticks(figures), yardsticks, "yardsticks")
        if gigabytes:
            self.at_most(f"{what}, memory", figures["bytes"] / 1e9, gigabytes, "GB")

    def at_most(self, what: str, measured: float, limit: float, unit: str) -> None:
        self._note(what, f"at most {limit:.3g} {unit}", measured, measured <= limit)

    def at_least(self, what: str, measured: float, limit: float, unit: str) -> None:
        self._note(what, f"at least {limit:.3g} {unit}", measured, measured >= limit)

    def agree(self, what: str, equal: bool) -> str:
        """Note whether two answers agree. If any do not, the run ends in failure."""
        if not equal:
            self.disagreements.append(what)
        return "yes" if equal else "NO"

    def _note(self, what: str, target: str, measured: float, met: bool) -> None:
        verdict = "not judged" if self.quick else "yes" if met else "NO"
        self.targets.append((what, target, rounded(measured), verdict))

    def _python(self, arguments: list[str], limit: float | None) -> str:
        print("Running", *arguments[1:], file=sys.stderr, flush=True)
        # The caches start empty, and a child that is stopped leaves no file behind.
        folders = {"NUMBA_CACHE_DIR": "numba", "SUPERFARMER_CACHE": "solved", "TMPDIR": ""}
        return subprocess.run(
            [sys.executable, *arguments],
            env=os.environ | {key: str(self.scratch / name) for key, name in folders.items()},
            cwd=Path(__file__).parents[2],
            stdout=subprocess.PIPE,
            text=True,
            timeout=limit,
            check=True,
        ).stdout


def rounded(number: float) -> str:
    """To three digits, or to a whole number if it has more."""
    return f"{number:,.0f}" if number >= 100 else f"{number:.3g}"


def show(title: str, columns: str, rows: Iterable[Sequence[object]], note: str = "") -> None:
    """Print a Markdown table. `columns` are separated by bars."""
    names = columns.split("|")
    lines = [f"| {' | '.join(map(_cell, row))} |" for row in (names, ["---"] * len(names), *rows)]
    print(f"## {title}\n", *lines, f"\n{note}\n" if note else "", sep="\n", flush=True)


def _cell(value: object) -> str:
    if isinstance(value, float):
        return rounded(value)
    return f"{value:,}" if isinstance(value, int) else str(value)
