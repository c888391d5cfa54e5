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
EARLY = Rule(sf.Exchange("1 sheep", "6 rabbits"), {"rabbit": (0, 9), "sheep": (2, 24)}, {})
BOTH = PIG, SHEEP
TRIALS = {
    "the pig rule": (PIG,),
    "the sheep rule": (SHEEP,),
    "both rules": BOTH,
    "both, without their upper limits": (
        PIG._replace(herd={"rabbit": (30, 60)}),
        SHEEP._replace(herd={}),
    ),
    "selling a sheep early": (EARLY,),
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
    pig, sheep, both, unlimited, early = gains
    claim(all(each.low > 0 for each in pig + sheep + both), "each rule gains in every column")
    claim(all(u.high < b.low for u, b in zip(unlimited, both, strict=True)), "the limits matter")
    claim(unlimited[0].high < 0 and unlimited[2].high < 0, "without limits two players lose")
    claim(all(each.low < 0 < each.high for each in early), "the third rule shows no gain")
    with_both = [each.share for each in played["both rules"]]
    claim(plain[3].share.high < 1 / 4 < with_both[3].low, "the card overtakes the solo play")
    pig_from, pig_to = PIG.herd["rabbit"]
    return [
        f"""**Two rules for when the rabbits run short.** They lift the best solo play from a
        fair share to {shown(with_both[0])} of two-player games against its like, and to
        {shown(with_both[1])} of four-player games. Use them when the stock is down to
        {FEW_RABBITS} rabbits or fewer, and no exchange wins at once. Take the first that fits.""",
        table(
            ["rule", "if you hold", "give"],
            [
                ["the pig rule", f"{pig_from} to {pig_to} rabbits, and no pig", PIG.exchange],
                [
                    "the sheep rule",
                    f"at most {SHEEP.herd['rabbit'][1]} rabbits, and at most "
                    f"{SHEEP.herd['sheep'][1]} sheep",
                    SHEEP.exchange,
                ],
            ],
            words=3,
        ),
        "Against best solo plays, they gain so many wins in a hundred games:",
        table(
            ["adding", *(f"to the {name}, {players} players" for name, players in columns)],
            [["both rules", *map(points, both)], ["without upper limits", *map(points, unlimited)]],
        ),
        f"""With both, [the card](card.md) wins {shown(with_both[3])} of four-player games, up from
        {shown(plain[3].share)}: more than its share, with no computer. (Our card player just rolls
        when the stock cannot serve its rule.) Keep to the limits, or the dear animals come too
        late. Each rule also gains alone, while selling a sheep early, a third rule that we tried,
        shows no gain.""",
        f"""*All figures are sampled. Each gain compares two matches of {GAMES:,} games on the same
        dice, with seed {SEED}. The rules were chosen on other dice.*""",
    ]
