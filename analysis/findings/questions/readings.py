from fractions import Fraction
from typing import Any

import superfarmer_math as sf
from analysis.findings.study import CLASSIC, Study, turns
from analysis.findings.writing import claim, table

QUESTION = "What do the unclear rules change?"

READINGS: tuple[tuple[str, str, str, Any], ...] = (
    # in words, the edition, the option, its value
    ("a double gives just one animal", "classic", "doubles", "single"),
    ("dogs cannot be given in an exchange", "classic", "spend_dogs", False),
    ("nothing breeds on a roll with a predator", "classic", "predator_order", "attack_only"),
    ("in `badger`, the joker counts in pairs only", "badger", "joker", "pairs"),
    ("animals breed before the predator strikes", "classic", "predator_order", "breed_first"),
    ("the stock must have all that is asked for", "classic", "short_exchanges", False),
    ("the box has four horses, like the big one", "classic", "stock", {"horse": 4}),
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
    return [
        "**Three of them matter, so agree on them before you play.**",
        table(["if instead", "option", "change in turns"], rows[:4], words=2),
        f"""Doubles matter because {blue * orange} of all rolls are two rabbits. Dogs matter because
        they are also savings: the best play pays with one in {spent:.2f} exchanges a game.
        {", ".join(row[1] for row in rows[4:])}: each of these
        [readings](rules.md#readings-and-their-options) moves the best solo play's average by less
        than a billionth of a turn.""",
        "*The chance of two rabbits is exact. All other figures are bounded.*",
    ]
