from __future__ import annotations

import itertools
from typing import TYPE_CHECKING

import superfarmer_math as sf
from analysis.findings.bounded import Bounded
from analysis.findings.study import CLASSIC, PUBLISHED, Study, turns, turns_rolling
from analysis.findings.writing import claim, table

if TYPE_CHECKING:
    from matplotlib.figure import Figure

QUESTION = "How good are simple strategies?"

BARS = 6


def answer(study: Study) -> list[str]:
    best, card, farm = study.best, study.judged("card"), study.judged("rabbit_farm")
    plays: dict[str, sf.Solution | sf.Evaluation] = {
        "the best solo play": best,
        "the card": card,
    }
    plays |= {name: study.judged(name) for name in PUBLISHED}
    ranked = itertools.pairwise(map(turns, plays.values()))
    claim(all(one < two for one, two in ranked), "the card leads, and then rabbit_farm")

    def cost(herd: sf.Herd) -> Bounded:
        kept = CLASSIC.after_exchange(herd, sf.strategies.rabbit_farm(herd))
        lost = turns_rolling(best, kept) - turns(best, herd)
        return study.course(farm).turns_with(lambda each: each == herd) * lost

    mistakes = farm.mistakes(best)[:BARS]
    costs = [cost(mistake.herd) for mistake in mistakes]
    for mistake, limits in zip(mistakes, costs, strict=True):
        claim(f"{mistake.cost:.3f}" == f"{limits:.3f}", "the bars have their proved lengths")
    claim((mistakes[0].herd, mistakes[0].made) == (sf.Herd(horse=1), None), "it keeps a lone horse")
    gap = turns(farm) - turns(best)
    claim(costs[0] < gap / 5, "no one mistake explains the gap")

    def draw_lengths(figure: Figure) -> None:
        ax = sf.plots.lengths(plays, up_to=120, ax=figure.add_subplot())
        ax.set_title("How long one player takes to win Superfarmer (classic rules)", loc="left")

    def draw_mistakes(figure: Figure) -> None:
        ax = sf.plots.mistakes(farm, best, top=BARS, ax=figure.add_subplot())
        ax.set_title(f"The {BARS} costliest mistakes of rabbit_farm", loc="left")

    return [
        f"""**[The card](card.md), a list of rules that fits on one page, is only
        {turns(card) - turns(best):.2f} turns behind the best solo play.** The last three rows are
        [strategies that others have published](strategies.md#ready-strategies).""",
        table(
            ["strategy", "average turns", "won by turn 30"],
            (
                [
                    f"`{name}`" if name in PUBLISHED else name,
                    f"{turns(play):.2f}",
                    f"{study.course(play).won_by(30):.1%}",
                ]
                for name, play in plays.items()
            ),
        ),
        study.picture("lengths", "The chance to win in each turn", (8, 4.4), draw_lengths),
        f"""No single mistake explains why `rabbit_farm` is {gap:.2f} turns behind. Its costliest
        is to keep a lone horse, which loses {costs[0]:.3f} turns a game.""",
        study.picture("mistakes", "The costliest mistakes of rabbit_farm", (9, 4.2), draw_mistakes),
        "*All figures are bounded.*",
    ]
