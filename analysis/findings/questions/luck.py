from fractions import Fraction

from analysis.findings.bounded import bounded
from analysis.findings.course import race
from analysis.findings.study import Study, turns
from analysis.findings.writing import claim

QUESTION = "How much is luck?"


def answer(study: Study) -> list[str]:
    best, fair = study.course(study.best), {}
    for name in ("card", "rabbit_farm", "horses_only"):
        rival = study.course(study.judged(name))
        first, second = race(best, rival)[0][0], race(rival, best)[0][1]
        fair[name] = (first + second) / 2

    slowest = turns(study.judged("horses_only")) / turns(study.best)
    lead = turns(study.judged("rabbit_farm")) - turns(study.best)
    early, late = best.quantile("0.1"), best.quantile("0.9")
    claim(Fraction(1, 2) < fair["rabbit_farm"] < Fraction(2, 3), "a good deal is luck")
    claim(best.won_by(late) < Fraction("0.92"), "nearly a tenth take longer")
    claim(lead * 3 < late - early, "the spread is far more than the lead")
    return [
        f"""**A good deal. The best play beats `rabbit_farm` in only {fair["rabbit_farm"]:.0%} of
        two-player games on separate stocks,** and the card in {fair["card"]:.1%}. Even
        `horses_only`, which takes {slowest:.1f} times as long, wins
        {bounded(1) - fair["horses_only"]:.0%} against it. The dice spread a game far more than
        skill moves it: {best.won_by(early):.1%} of the best play's games are won by turn {early}
        and nearly a tenth go past turn {late}, while its lead over `rabbit_farm` is {lead:.2f}
        turns.""",
        "*All figures are bounded.*",
    ]
