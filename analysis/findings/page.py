"""The findings page: its opening, and one section for each question."""

import importlib
import re
from pathlib import Path

from analysis.findings.study import Study
from analysis.findings.writing import markdown
from superfarmer_math.support.files import check_replaceable, replacing

ALONE = (
    "editions",
    "readings",
    "ways_of_trading",
    "best_play",
    "worth",
    "dogs",
    "strategies",
    "luck",
    "raids",
    "safety",
)
SAMPLED = (
    "expert_play",
    "rules_of_thumb",
    "perfect_play",
    "null_results",
    "shared_stock",
    "seats",
)
QUESTIONS = {
    name: importlib.import_module(f"analysis.findings.questions.{name}") for name in ALONE + SAMPLED
}

_OPENING = """\
<!-- Written by `python -m analysis.findings`. To change a word, edit analysis/findings/. -->

# Findings

The rules are the [classic ones](rules.md) unless a section says otherwise. *The best solo play*
takes the fewest turns on average for a player with the stock to themselves. At a shared table it
makes the exchange that would be best alone, of those that the stock allows. To win more games
there, go to [the rules of thumb](#which-rules-of-thumb-win-games-at-a-real-table).

Each section ends with the [kind of its figures](reference.md#four-kinds-of-number). Of a bounded
one every digit is right, and a sampled one has its 95% interval in brackets. Differences are taken
before rounding. Choosing otherwise between equally good exchanges could move a chance or a count,
but never the average length.

`python -m analysis.findings` writes this page and its pictures, and stops if its numbers no longer
bear out its words. It needs the `plot` extra and about ten minutes.
"""


def section(name: str, study: Study) -> str:
    """One question's heading and answer."""
    return markdown([_heading(name), *QUESTIONS[name].answer(study)])


def sections_of(page: str) -> dict[str, str]:
    """The sections that a page has, under their questions' names."""
    found = {part.partition("\n")[0]: part.strip() for part in re.split(r"(?m)^(?=## )", page)}
    return {name: found[_heading(name)] for name in QUESTIONS if _heading(name) in found}


def page_of(sections: dict[str, str]) -> str:
    names = [name for name in QUESTIONS if name in sections]
    return "\n\n".join([_OPENING.strip(), *(sections[name] for name in names)]) + "\n"


def prepare(path: Path) -> None:
    """Makes the page's folder, and refuses a file that this program did not write."""
    path.parent.mkdir(parents=True, exist_ok=True)
    mark = _OPENING.partition(". ")[0].encode()
    check_replaceable(path, "the page of findings", lambda file: mark in file.readline())


def update(path: Path, name: str, text: str) -> bool:
    """Put one section into the page, keeping the others. True if the page has changed."""
    prepare(path)
    old = path.read_text(encoding="utf-8") if path.exists() else ""
    new = page_of(sections_of(old) | {name: text})
    if new != old:
        with replacing(path) as file:
            file.write(new)
    return new != old


def _heading(name: str) -> str:
    return f"## {QUESTIONS[name].QUESTION}"
