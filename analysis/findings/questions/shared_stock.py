import superfarmer_math as sf
from analysis.findings.course import race
from analysis.findings.sampling import play, shown
from analysis.findings.study import Study
from analysis.findings.writing import claim, table

QUESTION = "What changes when the players share one stock?"

GAMES = 100_000


def row(study: Study, players: int) -> list[object]:
    result = play([study.best] * players, GAMES, seed=players)
    first, last, length = result.win_shares[0], result.win_shares[-1], result.mean_length
    rabbits, *others = result.shortages
    _, alone = race(*[study.course(study.best)] * players)
    claim(not result.unfinished, "every game was finished")
    claim(1 / players < first.low and first.high < 1 / players + 0.03, "the edge stays small")
    claim(alone < int(length.low) and length.low > 25, "sharing keeps the game over 25 turns")
    claim(
        rabbits.low > 0.5 and all(each.high < 0.1 for each in others), "it is rabbits that run out"
    )
    short = sf.table.Estimate(rabbits.share, rabbits.low, rabbits.high)
    return [players, shown(first), shown(last), shown(length, ".2f"), shown(short), result.seed]


def answer(study: Study) -> list[str]:
    return [
        """**The rabbits run out, and the game is longer than on separate stocks.** The winner needs
        over 25 turns on average at a table of any size. The first seat keeps a small edge.""",
        table(
            [
                "players",
                "first seat wins",
                "last seat wins",
                "winner's turns",
                "games short of rabbits",
                "seed",
            ],
            (row(study, players) for players in range(2, 7)),
            words=0,
        ),
        """With separate stocks, more players mean more chances that someone is lucky. With one
        stock they also mean fewer rabbits each. Every player here makes the exchange that would be
        best alone, out of those that the stock allows. They do not foresee a shortage, so players
        who do may finish sooner.""",
        f"*All figures are sampled, from {GAMES:,} games a row.*",
    ]
