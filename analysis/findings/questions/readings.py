from fractions import Fraction
from typing import Any

import superfarmer_math as sf
from analysis.findings.study import CLASSIC, Study, turns
from analysis.findings.writing import claim, table

QUESTION = "What do the unclear rules change?"

READINGS: tuple[tuple[str, str, str, Any], ...] = (
    # in words, the edition, the option, its value
    ("two equal faces give just one animal", "classic", "doubles", "single"),
    ("dogs cannot be given in an exchange", "classic", "spend_dogs", False),
    ("nothing breeds on a roll with a predator", "classic", "predator_order", "attack_only"),
    (
        "the badger, which stands in for any animal, counts only in pairs",
        "badger",
        "joker",
        "pairs",
    ),
    ("animals breed before a predator strikes", "classic", "predator_order", "breed_first"),
    ("you may not ask for more than the stock has", "classic", "short_exchanges", False),
    ("there are only four horses", "classic", "stock", {"horse": 4}),
)


def answer(study: Study) -> list[str]:
    rows, changes = [], []
    for words, edition, option, value in READINGS:
        rules = sf.Rules.preset(edition)
        length = turns(study.solve(rules.replace(**{option: value})))
        changes.append(length - turns(study.solve(rules)))
        rows.append([words, f"`{option}={value!r}`", f"{changes[-1]:+.2f}"])
    single, kept_dogs, no_breeding, joker, *idle = changes
    claim(single > kept_dogs > no_breeding > 1 and 0 < joker < 1, "three readings matter")
    claim(all(Fraction("-1e-9") < each < Fraction("1e-9") for each in idle), "three change nothing")

    def gives_a_dog(herd: sf.Herd) -> bool:
        exchange = study.best(herd)
        return exchange is not None and exchange.give.small_dog + exchange.give.big_dog > 0

    spent = study.course(study.best).turns_with(gives_a_dog)
    dice = CLASSIC.blue_die, CLASSIC.orange_die
    blue, orange = (Fraction(die["rabbit"], sum(die.values())) for die in dice)
    first, second, third = (row[0] for row in rows[4:])
    return [
        """**Three [unclear rules](rules.md#readings-and-their-options) matter, so agree on them
        before you play.**""",
        table(["if instead", "option", "change in turns"], rows[:4], words=2),
        f"""Equal faces matter because {blue * orange} of all rolls are two rabbits. Dogs are also
        savings: the best solo play pays with one {spent:.2f} times a game. The average moves by
        less than a billionth of a turn if {first}, if {second}, or if {third}.""",
        "*The fraction is exact, and the other figures are bounded.*",
    ]
