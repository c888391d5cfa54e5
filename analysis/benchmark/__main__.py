"""Speed and memory, beside the Storm model checker. Prints Markdown.

Run it on a quiet Linux or macOS machine with the `benchmark` extra: python -m analysis.benchmark
"""

import argparse
import importlib.metadata
import importlib.util
import os
import platform
import re
import sys
import tempfile
from pathlib import Path

from analysis.benchmark.run import REPEATS, YARDSTICK_STOCK, Run, rounded, show
from analysis.benchmark.sections import SECTIONS


def _machine() -> str:
    listing = Path("/proc/cpuinfo")
    model = re.search(r"model name\s*: (.*)", listing.read_text()) if listing.exists() else None
    memory = os.sysconf("SC_PAGE_SIZE") * os.sysconf("SC_PHYS_PAGES")
    packages = ("numpy", "scipy", "numba", "stormpy")
    return (
        f"{model[1] if model else platform.machine()}, {os.cpu_count()} cores, "
        f"{memory / 1e9:.0f} GB, {platform.system()}. Python {platform.python_version()}, "
        f"{', '.join(f'{name} {importlib.metadata.version(name)}' for name in packages)}."
    )


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m analysis.benchmark", description=__doc__)
    parser.add_argument("sections", nargs="*", help=f"some of {', '.join(SECTIONS)}; or all")
    parser.add_argument("--quick", action="store_true", help="small games, to try the script")
    arguments = parser.parse_args()
    if unknown := [name for name in arguments.sections if name not in SECTIONS]:
        parser.error(f"no section {unknown[0]!r}: choose from {', '.join(SECTIONS)}")
    if importlib.util.find_spec("stormpy") is None:
        parser.error('the yardstick needs Storm: pip install ".[benchmark]"')

    print(f"# {'A quick trial of the benchmark' if arguments.quick else 'Benchmark'}\n")
    print(f"{_machine()} Each measurement has a process of its own.")
    print(f"The yardstick and the classic solve are medians of {REPEATS}; the rest are single.\n")
    with tempfile.TemporaryDirectory() as scratch:
        run = Run(Path(scratch), arguments.quick)
        stock = run.stock(YARDSTICK_STOCK)
        seconds = rounded(run.median("storm_sound", stock)["seconds"])
        print(f"A yardstick is what Storm's sound mode needs for the stock {stock}: {seconds} s.\n")
        for name, section in SECTIONS.items():
            if name in (arguments.sections or SECTIONS):
                section(run)
    show("Targets", "what|target|measured|met", run.targets)
    if run.disagreements:
        sys.exit(f"Storm disagrees about {', '.join(run.disagreements)}.")


if __name__ == "__main__":
    main()
