"""The findings page: its opening, and one section for each question."""

import importlib
import re
from pathlib import Path

from analysis.findings.study import Study
from analysis.findings.writing import markdown
from superfarmer_math.support.files import check_replaceable, replacing

PROVED = (
    "editions",
    "readings",
    "ways_of_trading",
    "best_play",
    "worth",
    "dogs",
    "strategies",
    "raids",
    "safety",
    "long_games",
    "luck",
    "expert_duels",
)
SAMPLED = (
    "seats",
    "shared_stock",
    "expert_play",
    "rules_of_thumb",
    "null_results",
    "perfect_play",
)
QUESTIONS = {
    name: importlib.import_module(f"analysis.findings.questions.{name}")
    for name in PROVED + SAMPLED
}

_OPENING = """\
<!-- Written by `python -m analysis.findings`. To change a word, edit analysis/findings/. -->

# Findings

This page tells you how long Superfarmer takes, how to play it well, and how much is luck. It uses
the [classic rules](rules.md). Your *herd* is the animals that you hold, and the *stock* is those
that nobody holds. *The best solo play* is the strategy that wins in the fewest turns on average
when you play alone. The first ten sections are about one player.

Each section ends with the [kind of its figures](reference.md#four-kinds-of-number). A *bounded*
figure has a proved error, so every printed digit is right. A *sampled* one comes from simulated
games, and has its 95% interval in brackets. Differences are taken before rounding. Another choice
between equally good exchanges could move a chance or a count, but never the average length of a
solo game.

`python -m analysis.findings` writes this page, and stops if the numbers do not bear out the words.
It needs the `plot` extra and about forty minutes.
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
