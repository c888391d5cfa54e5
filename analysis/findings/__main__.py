"""Write docs/findings.md and its pictures anew, or only the sections that are named."""

import argparse
import sys
import time
from pathlib import Path

import superfarmer_math as sf
from analysis.findings import page
from analysis.findings.study import Study
from analysis.findings.writing import FalseClaim

DOCS = Path(__file__).parents[2] / "docs"


def main(arguments: list[str] | None = None) -> None:
    parser = argparse.ArgumentParser(prog="python -m analysis.findings", description=__doc__)
    choices = ", ".join(page.QUESTIONS)
    parser.add_argument("questions", nargs="*", metavar="question", help=f"any of {choices}")
    parser.add_argument("--docs", type=Path, default=DOCS, help="the folder of findings.md")
    options = parser.parse_args(arguments)
    for name in options.questions:
        if name not in page.QUESTIONS:
            parser.error(f"there is no question {name!r}; choose from {choices}")

    study, path = Study(pictures=options.docs / "figures"), options.docs / "findings.md"
    for name in options.questions or page.QUESTIONS:
        print(f"{name}: ", end="", file=sys.stderr, flush=True)
        began = time.monotonic()
        try:
            page.prepare(path)
            changed = page.update(path, name, page.section(name, study))
        except (FalseClaim, sf.SuperfarmerError, ImportError, OSError) as error:
            sys.exit(f"stopped. {error}")
        outcome = "rewritten" if changed else "unchanged"
        print(f"{outcome} ({time.monotonic() - began:.0f} s)", file=sys.stderr)


if __name__ == "__main__":
    main()
