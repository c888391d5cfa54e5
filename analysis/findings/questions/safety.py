from __future__ import annotations

from typing import TYPE_CHECKING

import superfarmer_math as sf
from analysis.findings.bounded import Bounded, bounded
from analysis.findings.study import CLASSIC, Study
from analysis.findings.writing import claim, table

if TYPE_CHECKING:
    from matplotlib.figure import Figure

QUESTION = "What does safety cost?"

WOLF = sf.events.raid("wolf")


def answer(study: Study) -> list[str]:
    rows = sf.frontier(CLASSIC, sf.aims.cost(), sf.aims.cost(turn=0, wolf=1))
    careful = [row for row in rows if row.first < rows[0].first + 1][-1]
    safest = sf.optimize(CLASSIC, sf.aims.unraided("wolf"))
    plays = {"the fastest": study.best, "a careful one": careful.plan, "the safest": safest}
    figures = {name: _figures(play.chain()) for name, play in plays.items()}
    fast, middle, safe = figures.values()
    turns, escapes, raids = range(3)
    claim(middle[turns] < fast[turns] + 1 and middle[raids] < fast[raids], "a little is cheap")
    claim(safe[turns] > fast[turns] + 5 and safe[escapes] * 2 < 1, "the last is dear")
    rabbits, horse, pigs = sf.Herd(rabbit=6), sf.Herd(horse=1), sf.Herd(pig=3)
    claim(safest(rabbits) == sf.Exchange(rabbits, "1 small dog"), "6 rabbits buy a small dog")
    claim(study.best(rabbits) == sf.Exchange(rabbits, "1 sheep"), "the fastest buys a sheep")
    claim(not safest(horse) and study.best(horse), "only the fastest sells a lone horse")
    claim(safest(pigs) == sf.Exchange(pigs, "1 big dog") != study.best(pigs), "pigs buy a dog")

    def draw(figure: Figure) -> None:
        labels = "expected turns", "expected raids by the wolf"
        sf.plots.frontier(rows, labels=labels, ax=figure.subplots())

    styles = ".2f", ".1%", ".2f"
    return [
        """**A little safety from the wolf is cheap, and more is costly.** Even the safest strategy,
        which has the best chance to win without a raid by the wolf, is usually raided.""",
        table(
            ["strategy", "average turns", "never raided", "raids per game"],
            ([name, *map(format, row, styles)] for name, row in figures.items()),
        ),
        """The safest strategy saves in what the wolf spares. Its first 6 rabbits
        buy a small dog, it keeps a lone horse, and it gives its only 3 pigs for a big dog.""",
        study.picture("safety", "The fewest raids by the wolf for each length", (7, 4), draw),
        "*All figures are bounded. No strategy beats the line by more than 0.01 on both axes.*",
    ]


def _figures(chain: sf.MarkovChain) -> list[Bounded]:
    answers = chain.mean(1), chain.chance(WOLF), chain.mean(WOLF)
    turns, raided, raids = map(Bounded.of, answers)
    return [turns, bounded(1) - raided, raids]
