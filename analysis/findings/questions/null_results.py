import superfarmer_math as sf
from analysis.findings.questions.rules_of_thumb import BOTH
from analysis.findings.sampling import Player, match, points
from analysis.findings.study import Study
from analysis.findings.thumb import ByThumb, Rule
from analysis.findings.writing import claim, table

QUESTION = "Does cornering a species pay?"

GAMES, SEED = 2_000, 100
HOARDERS = (  # species, greed, players
    ("rabbit", 1, 2),
    ("rabbit", 3, 2),
    ("rabbit", 10, 2),
    ("rabbit", 3, 4),
    ("sheep", 3, 2),
    ("horse", 3, 2),
    ("small_dog", 3, 2),
)
LAST_DOG = Rule(
    sf.Exchange("6 rabbits", "1 small dog"), {"rabbit": (18, 40)}, {"small_dog": (1, 1)}
)


def answer(study: Study) -> list[str]:
    best = study.best

    def gain(player: Player, usual: Player, players: int) -> sf.table.Estimate:
        one, other = (match(each, [best] * (players - 1), GAMES, SEED) for each in (player, usual))
        return one.minus(other)

    hoards = {
        (species, greed, n): gain(sf.table.Monopolist(best, species, greed=greed), best, n)
        for species, greed, n in HOARDERS
    }
    dog = {n: gain(ByThumb(best, LAST_DOG), best, n) for n in (2, 4)}
    too = {n: gain(ByThumb(best, LAST_DOG, *BOTH), ByThumb(best, *BOTH), n) for n in (2, 4)}
    claim(all(each.value < 0 for each in hoards.values()), "no hoarder gained")
    claim(hoards["rabbit", 10, 2].high < -0.25, "hard hoarding loses badly")
    claim(all(each.value > 0 and each.high < 0.02 for each in dog.values()), "the dog gains little")
    claim(all(each.low < 0 < each.high for each in too.values()), "it adds nothing to the rules")
    least, most = LAST_DOG.herd["rabbit"]
    rows = [
        [f"hoards: {species.replace('_', ' ')}, greed {greed}", n, points(each)]
        for (species, greed, n), each in hoards.items()
    ]
    rows += [["buys the last small dog", n, points(each)] for n, each in dog.items()]
    rows += [["the same, added to the rules of thumb", n, points(each)] for n, each in too.items()]
    return [
        """**With the real box, hardly, in the ways that we tried.** It pays where there is only one
        horse, as above. But here none of our hoarders gained, and the greediest lost badly.
        Buying the last small dog helps a little, but adds nothing measurable to the rules of
        thumb.""",
        table(["a solo optimum that", "players", "more wins in 100 games"], rows),
        f"""The hoarder is the [`Monopolist`](table.md#players). Its greed is the number of its own
        turns that it would give up to hold the whole stock of the species, and it pays that price
        whoever is ahead. The dog buyer waits for its moment: with {least} to {most} rabbits, and
        one small dog left in the stock, it gives {LAST_DOG.exchange}. That also spends rabbits, as
        the rules of thumb do, so the last two rows measure it on top of them. A cleverer corner
        might do better than these.""",
        f"""*All figures are sampled. Each compares two matches of {GAMES:,} games against solo
        optima, with the habit and without it, on the same dice with seed {SEED}.*""",
    ]
