from fractions import Fraction

import superfarmer_math as sf
from analysis.findings.sampling import contest, shown
from analysis.findings.study import Study
from analysis.findings.writing import claim, table

QUESTION = "Does cornering a species pay?"

GAMES = 3_000
TRIALS = (  # species, greed, players
    ("rabbit", 1, 2),
    ("rabbit", 3, 2),
    ("rabbit", 10, 2),
    ("rabbit", 3, 4),
    ("sheep", 3, 2),
    ("horse", 3, 2),
    ("small_dog", 3, 2),
)


def answer(study: Study) -> list[str]:
    best, rows, shares = study.best, [], {}
    for number, (species, greed, players) in enumerate(TRIALS):
        hoarder = sf.table.Monopolist(best, species, greed=greed)
        result = contest([hoarder], [best] * (players - 1), GAMES, seed=100 + 10 * number)
        share = shares[species, greed, players] = result.share
        claim(share.low < 1 / players, "no hoarder is shown to win more than its share")
        name = species.replace("_", " ")
        rows.append([name, greed, players, Fraction(1, players), shown(share), result.seeds])
    greedy = shares["rabbit", 10, 2]
    claim(greedy.high < shares["rabbit", 1, 2].low / 2, "hard hoarding loses badly")
    return [
        f"""**Not for our simple hoarder.** In no trial is its interval wholly above a fair share,
        and hard hoarding loses badly: at its greediest it wins {shown(greedy)} of two-player
        games.""",
        table(["it hoards", "greed", "players", "a fair share", "it wins", "seeds"], rows),
        """The hoarder is the [`Monopolist`](table.md#players), against players who go by the best
        solo play on a shared stock. Its greed is the number of its own turns that it would give up
        to hold the whole stock of the species. It pays that price whoever is ahead, and whether or
        not anyone needs the animals. A player who corners only at the right moment might do better;
        these trials do not settle that, and they cannot see a gain smaller than their
        intervals.""",
        f"""*The fair shares are exact. The wins are sampled, from {GAMES:,} games a row, split
        equally over the hoarder's seats with one seed for each.*""",
    ]
