import itertools
from fractions import Fraction

from analysis.findings.bounded import Bounded
from analysis.findings.sampling import shown
from analysis.findings.study import SOLO_TOLERANCE, TABLES, Study
from analysis.findings.writing import claim, table

QUESTION = "What is the first seat worth?"

EDGE = Fraction(2, 100)


def apart(study: Study, players: int) -> list[str]:
    """The players, a fair share, and the first seat's chance on separate stocks."""
    chances, _ = study.race(players)
    fair = Fraction(1, players)
    claim(all(one > two for one, two in itertools.pairwise(chances)), "earlier is better")
    claim(fair < chances[0] < fair + EDGE, "the edge is under two points")
    return [str(players), f"{float(fair):.1%}", f"{chances[0]:.1%}"]


def together(study: Study, players: int) -> list[str]:
    """Its chance at one stock, among best solo plays and among experts."""
    fair = Fraction(1, players)
    experts = study.among_experts(players).win_shares[0]
    claim(experts.low < fair + EDGE and fair < experts.high, "experts show no other edge")
    if players == 2:
        proved = Bounded.of(study.duel("best", "best").chances[0])
        claim(fair < proved < fair + EDGE, "two have the same edge at one stock")
        return [proved.percent(), shown(experts)]
    solo = study.among_solo_plays(players).win_shares[0]
    claim(fair < solo.low < fair + EDGE, "the edge is much the same at one stock")
    return [shown(solo), shown(experts)]


def answer(study: Study) -> list[str]:
    first = Bounded.of(study.duel("best", "best").chances[0])
    return [
        f"""**It is worth one or two wins in a hundred games.** Between two best solo plays at one
        stock, the first seat wins {first:.3%} of games (proved: {first.percent(4)}). The rows
        give its chance among equal players.
        With *separate stocks*, each best solo play has a whole stock to itself. [The
        expert](expert.md) is a computer player, trained by self-play, that watches all the
        herds.""",
        table(
            ["players", "fair share", "separate stocks", "best solo plays", "experts"],
            ([*apart(study, players), *together(study, players)] for players in TABLES),
            words=0,
        ),
        f"""*The figures with brackets are sampled from the games of the next section. The others
        are bounded. For two best solo plays, at most {SOLO_TOLERANCE:.4%} of games are undecided.
        Two experts also have [proved
        bounds](#is-the-expert-proved-to-beat-the-best-solo-play).*""",
    ]
