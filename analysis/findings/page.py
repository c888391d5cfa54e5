"""The findings page: its opening, and one section for each question."""

import importlib
import re
from pathlib import Path

from analysis.findings.study import Study
from analysis.findings.writing import markdown

ALONE = (
    "editions",
    "readings",
    "ways_of_trading",
    "best_play",
    "worth",
    "dogs",
    "strategies",
    "luck",
)
SAMPLED = (
    "expert_play",
    "rules_of_thumb",
    "perfect_play",
    "cornering",
    "trading",
    "shared_stock",
    "seats",
)
QUESTIONS = {
    name: importlib.import_module(f"analysis.findings.questions.{name}") for name in ALONE + SAMPLED
}

_OPENING = """\
<!-- Written by `python -m analysis.findings`. To change a word, edit analysis/findings/. -->

# Findings

Unless a section says otherwise, the rules are the [classic ones](rules.md). *The best play* is the
one with the fewest turns on average for a player who has the stock to themselves. A turn that is
won by its exchange counts as a turn.

The later sections, from the expert's on, are about a real table, where all share one stock. There
that play is no longer the best, and we call it *the solo optimum*: of the exchanges that the stock
allows, it makes the one that would be best alone. *The [expert](expert.md)* is a program that has
learnt to be first at such a table. To win more games, go straight to
[the rules of thumb](#which-rules-of-thumb-win-games-at-a-real-table).

{contents}

Each section ends by saying what kind its figures are:

| kind | meaning |
| --- | --- |
| exact | a fraction, shown as it is or rounded |
| bounded | between two proved limits that round alike, so every digit shown is right |
| sampled | counted in simulated games, with a 95% interval in brackets |
| estimated | the expert's own opinion: it has [a measured error](expert.md), and no guarantee |

A difference is taken before rounding, so its last digit may not match the rounded figures.
Medians, chances and counts a game belong to the library's best play. Another way of choosing
between equally good exchanges could move them a little, but never the average length.
In a *match* the player takes each seat in turn on the same dice, so that no seat's edge counts.

`python -m analysis.findings`, run in the checkout with the plotting extra installed, writes this
page and its pictures again in about ten minutes. `python -m analysis.findings dogs` runs one
question, and `--help` lists them. A script stops if its numbers no longer bear out its words.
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
    contents = "\n".join(_link(QUESTIONS[name].QUESTION) for name in names)
    opening = _OPENING.format(contents=contents).strip()
    return "\n\n".join([opening, *(sections[name] for name in names)]) + "\n"


def update(path: Path, name: str, text: str) -> bool:
    """Put one section into the page, keeping the others. True if the page has changed."""
    old = path.read_text(encoding="utf-8") if path.exists() else ""
    new = page_of(sections_of(old) | {name: text})
    if new != old:
        path.parent.mkdir(parents=True, exist_ok=True)
        draft = path.with_suffix(".tmp")
        draft.write_text(new, encoding="utf-8", newline="\n")
        draft.replace(path)
    return new != old


def _heading(name: str) -> str:
    return f"## {QUESTIONS[name].QUESTION}"


def _link(question: str) -> str:
    anchor = re.sub(r"[^\w -]", "", question.lower()).replace(" ", "-")
    return f"- [{question}](#{anchor})"
