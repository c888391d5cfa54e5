from __future__ import annotations

import itertools
from typing import TYPE_CHECKING

import superfarmer_math as sf
from analysis.findings.bounded import Bounded
from analysis.findings.study import CLASSIC, PUBLISHED, Study, turns, turns_rolling
from analysis.findings.writing import claim, table

if TYPE_CHECKING:
    from matplotlib.figure import Figure

QUESTION = "How far are the card and the published strategies from the best?"

BARS = 6


def answer(study: Study) -> list[str]:
    best, card, farm = study.best, study.judged("card"), study.judged("rabbit_farm")
    plays: dict[str, sf.Solution | sf.Evaluation] = {"the best play": best, "the card": card}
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
        f"""**[The card](card.md) is {turns(card) - turns(best):.2f} turns behind the best play, and
        the best of three [published strategies](strategies.md) is {gap:.2f} behind.**""",
        table(
            ["play", "average turns", "half won by turn", "won by turn 30"],
            (
                [
                    f"`{name}`" if name in PUBLISHED else name,
                    f"{turns(play):.2f}",
                    study.course(play).quantile("0.5"),
                    f"{study.course(play).won_by(30):.1%}",
                ]
                for name, play in plays.items()
            ),
        ),
        study.picture(
            "lengths", "The chance to win in each turn, for five plays", (8, 4.4), draw_lengths
        ),
        f"""No one mistake explains the gap of `rabbit_farm`: the costliest, to keep a lone horse,
        is {costs[0]:.3f} of its {gap:.2f} turns.""",
        study.picture("mistakes", "The costliest mistakes of rabbit_farm", (9, 4.2), draw_mistakes),
        "*All figures are bounded, the bars too.*",
    ]
