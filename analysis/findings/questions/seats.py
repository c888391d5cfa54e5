import itertools
from fractions import Fraction

import superfarmer_math as sf
from analysis.findings.sampling import shown
from analysis.findings.study import TABLES, Study
from analysis.findings.writing import claim, table

QUESTION = "What is the first seat worth?"

EDGE = Fraction(2, 100)


def apart(study: Study, players: int) -> list[str]:
    """The row's figures that need no sampling."""
    chances, _ = study.race(players)
    fair = Fraction(1, players)
    claim(all(one > two for one, two in itertools.pairwise(chances)), "earlier is better")
    claim(fair < chances[0] < fair + EDGE, "the edge is under two points")
    return [str(players), str(fair), f"{chances[0]:.1%}", f"{chances[-1]:.1%}"]


def together(study: Study, players: int) -> list[str]:
    solo = study.among_solo_optima(players).win_shares[0]
    experts = study.among_experts(players).win_shares[0]
    fair = Fraction(1, players)
    claim(fair < solo.low < fair + EDGE, "the edge is much the same at one stock")
    claim(experts.low < fair + EDGE and fair < experts.high, "experts show no other edge")
    guess = study.expert(players).chances(sf.Table(players))[0]
    return [shown(solo), shown(experts), f"{guess:.1%}"]


def answer(study: Study) -> list[str]:
    two, six = study.race(2)[0], study.race(6)[0]
    return [
        f"""**One or two wins in a hundred games.** On separate stocks, the first of two best
        players wins {two[0]:.1%}. Among six, the first wins {six[0]:.1%} and the last
        {six[-1]:.1%}. Sharing the stock changes that little.""",
        table(
            [
                "players",
                "a fair share",
                "separate stocks: first seat",
                "last seat",
                "one stock: first of solo optima",
                "first of experts",
                "the expert's own estimate",
            ],
            ([*apart(study, players), *together(study, players)] for players in TABLES),
            words=0,
        ),
        """On separate stocks the order matters only when two would finish in the same round, and
        the earlier seat takes that game. The experts' games are too few to show so small an edge at
        every table, but they rule out a large one. [Duels](duel.md#values) has the proved edge with
        perfect play on small boxes.""",
        """*The fair shares are exact, and the figures for separate stocks bounded. Those for one
        stock are sampled, from the games of the section above. The last column is estimated.*""",
    ]
