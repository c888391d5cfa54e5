import superfarmer_math as sf
from analysis.findings.bounded import Bounded
from analysis.findings.course import Course
from analysis.findings.study import CLASSIC, Study
from analysis.findings.writing import claim, table

QUESTION = "Can the longest games be made shorter?"

TENTH, HORSE = "0.1", sf.Herd(horse=1)


def answer(study: Study) -> list[str]:
    plan = sf.optimize(CLASSIC, sf.aims.tail(float(TENTH)))
    usual, patient = study.course(study.best), Course(plan.chain())
    claim(0 in patient.longest(TENTH) - Bounded.of(plan.value()), "its chain has the plan's value")
    saved, cost = usual.longest(TENTH) - patient.longest(TENTH), patient.mean - usual.mean
    claim(saved > 0 and cost > 0, "shorter long games have a price")

    rows = {"the best solo play": usual, f"`aims.tail({TENTH})`": patient}
    dogs = [course.turns_with(lambda herd: herd.small_dog) for course in rows.values()]
    claim(dogs[0] / usual.mean < dogs[1] / patient.mean, "it holds a small dog more of the time")
    sells = [turn for turn in range(1, plan.steady_from + 1) if plan(HORSE, turn)]
    claim(study.best(HORSE), "the best solo play sells a lone horse")
    claim(sells == list(range(sells[0], plan.steady_from + 1)), "it sells from some turn on")
    claim(sells[0] > usual.mean, "it keeps a lone horse for long")
    return [
        f"""**Yes, at a price. The longest tenth of games can be made {saved:.2f} turns shorter, and
        the average game then takes {cost:.2f} turns longer.** No strategy shortens them more.""",
        table(
            ["strategy", "average of the longest tenth", "average of all", "half are won by turn"],
            (
                [name, f"{each.longest(TENTH):.2f}", f"{each.mean:.2f}", each.quantile("0.5")]
                for name, each in rows.items()
            ),
        ),
        f"""This strategy counts the turns, and avoids risk while there is time. It holds small dogs
        more often, and it keeps a lone horse, which no predator takes, until turn {sells[0]}. From
        turn {plan.steady_from} it is the best solo play.""",
        "*All figures are bounded.*",
    ]
