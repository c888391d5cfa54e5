import superfarmer_math as sf
from analysis.findings.bounded import Bounded
from analysis.findings.course import Course
from analysis.findings.study import CLASSIC, Study
from analysis.findings.writing import claim, table

QUESTION = "Can the longest games be made shorter?"

SHARE = "0.1"


def answer(study: Study) -> list[str]:
    plan = sf.optimize(CLASSIC, sf.aims.tail(float(SHARE)))
    usual, careful = study.course(study.best), Course(plan.chain())
    claim(0 in careful.longest(SHARE) - Bounded.of(plan.value()), "its chain has the plan's value")
    saved, cost = usual.longest(SHARE) - careful.longest(SHARE), careful.mean - usual.mean
    return [
        f"{usual.longest(SHARE):.2f} {careful.longest(SHARE):.2f} {saved:.2f} {cost:.2f}",
        "*All figures are bounded.*",
    ]
