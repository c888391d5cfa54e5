import functools

import superfarmer_math as sf
from analysis.findings.sampling import match, points, shown
from analysis.findings.study import Study
from analysis.findings.thumb import FEW_RABBITS, ByThumb, Rule, Usual
from analysis.findings.writing import claim, table

QUESTION = "Which rules of thumb win games at a real table?"

# The rules and their limits were chosen on games with the seeds 1 to 7.
GAMES, SEED, TABLES = 4_000, 500, (2, 4)
SHORT = {"rabbit": (0, FEW_RABBITS)}
PIG = Rule(sf.Exchange("12 rabbits", "1 pig"), {"rabbit": (30, 40), "pig": (0, 0)}, SHORT)
SHEEP = Rule(sf.Exchange("6 rabbits", "1 sheep"), {"rabbit": (6, 40), "sheep": (0, 3)}, SHORT)
BOTH = PIG, SHEEP
TRIALS = {
    "the pig rule": (PIG,),
    "the sheep rule": (SHEEP,),
    "both rules": BOTH,
    "both, without their upper limits": (
        PIG._replace(herd={"rabbit": (30, 60)}),
        SHEEP._replace(herd={}),
    ),
}


def answer(study: Study) -> list[str]:
    plays: dict[str, Usual] = {
        "best solo play": study.best,
        "card": functools.cache(sf.strategies.card),
    }
    columns = [(name, players) for name in plays for players in TABLES]

    def matches(*rules: Rule) -> list[sf.Match]:
        seated = {name: ByThumb(each, *rules) if rules else each for name, each in plays.items()}
        return [match(seated[name], [study.best] * (n - 1), GAMES, SEED) for name, n in columns]

    plain, played = matches(), {trial: matches(*rules) for trial, rules in TRIALS.items()}
    gains = [list(map(sf.Match.minus, row, plain)) for row in played.values()]
    pig, sheep, both, unlimited = gains
    claim(all(each.low > 0 for each in pig + sheep + both), "each rule gains in every column")
    claim(all(u.high < b.low for u, b in zip(unlimited, both, strict=True)), "the limits matter")
    claim(unlimited[0].high < 0 and unlimited[2].high < 0, "without limits two players lose")
    with_both = [each.share for each in played["both rules"]]
    claim(plain[3].share.high < 1 / 4 < with_both[3].low, "the card overtakes the solo play")
    pig_from, pig_to = PIG.herd["rabbit"]
    return [
        f"""**Two rules help when the stock is down to {FEW_RABBITS} rabbits or fewer.** Unless an
        exchange wins at once, follow the first that fits.""",
        f"1. With {pig_from} to {pig_to} rabbits and no pig, give {PIG.exchange}.",
        f"""2. With at most {SHEEP.herd["rabbit"][1]} rabbits and at most {SHEEP.herd["sheep"][1]}
        sheep, give {SHEEP.exchange}.""",
        "Against best solo plays, they add this many wins in a hundred games:",
        table(
            ["added to", "the two rules", "without their upper limits"],
            (
                [f"the {name}, {players} players", points(kept), points(dropped)]
                for (name, players), kept, dropped in zip(columns, both, unlimited, strict=True)
            ),
        ),
        f"""Each rule also gains alone. Keep to the limits, or the costly animals come too late.
        With both rules the card wins {shown(with_both[3])} of four-player games, which is more
        than its fair share.""",
        f"""*All figures are sampled. Each gain compares two runs of {GAMES:,} games on the same
        dice, with seed {SEED}. The rules were chosen on other dice.*""",
    ]
