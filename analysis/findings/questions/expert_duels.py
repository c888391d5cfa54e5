from fractions import Fraction

from analysis.findings.bounded import Bounded
from analysis.findings.study import EXPERT_TOLERANCE, Study
from analysis.findings.writing import claim, table

QUESTION = "Is the expert proved to beat the best solo play?"

NAMES = {"expert": "the expert", "best": "the best solo play"}
SEATINGS = ("expert", "best"), ("best", "expert"), ("expert", "expert")


def answer(study: Study) -> list[str]:
    chances = {pair: list(map(Bounded.of, study.duel(*pair).chances)) for pair in SEATINGS}
    (first, _), (_, second), (among_experts, _) = chances.values()
    half = Fraction(1, 2)
    claim(first > half and second > half, "the expert wins most games from either seat")
    claim(among_experts > half, "the first of two experts is ahead")
    return [
        """**Yes, it wins most games from either seat.** Between two experts, too, it pays to
        begin.""",
        table(
            ["first seat", "second seat", "the first wins", "the second wins"],
            (
                [*map(NAMES.get, pair), *(each.percent() for each in both)]
                for pair, both in chances.items()
            ),
            words=2,
        ),
        f"""*All figures are bounded. Experts meet many more pairs of herds than solo strategies
        do, so up to {EXPERT_TOLERANCE:.0%} of games are left undecided.*""",
    ]
