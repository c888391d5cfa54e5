import itertools
from fractions import Fraction

from analysis.findings.sampling import shown
from analysis.findings.study import Study
from analysis.findings.writing import claim, table

QUESTION = "What is the first seat worth?"

EDGE = Fraction(2, 100)
SHOWN = 2, 4, 6


def apart(study: Study, players: int) -> list[str]:
    """The row's figures that need no sampling."""
    chances, _ = study.race(players)
    fair = Fraction(1, players)
    claim(all(one > two for one, two in itertools.pairwise(chances)), "earlier is better")
    claim(fair < chances[0] < fair + EDGE, "the edge is under two points")
    return [str(players), f"{chances[0]:.1%}", f"{chances[-1]:.1%}"]


def together(study: Study, players: int) -> list[str]:
    solo = study.among_solo_plays(players).win_shares[0]
    experts = study.among_experts(players).win_shares[0]
    fair = Fraction(1, players)
    claim(fair < solo.low < fair + EDGE, "the edge is much the same at one stock")
    claim(experts.low < fair + EDGE and fair < experts.high, "experts show no other edge")
    return [shown(solo), shown(experts)]


def answer(study: Study) -> list[str]:
    two = study.race(2)[0]
    return [
        f"""**One or two wins in a hundred games.** On separate stocks, the first of two best
        players wins {two[0]:.1%}. Sharing the stock changes that little.""",
        table(
            [
                "players",
                "separate stocks: first seat",
                "last seat",
                "one stock: first of best solo plays",
                "first of experts",
            ],
            ([*apart(study, players), *together(study, players)] for players in SHOWN),
            words=0,
        ),
        "*On separate stocks the figures are bounded. The rest is sampled, from the games above.*",
    ]
