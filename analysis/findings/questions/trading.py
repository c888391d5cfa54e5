import math
from fractions import Fraction

import superfarmer_math as sf
from analysis.findings.sampling import contest, shown
from analysis.findings.study import Study
from analysis.findings.writing import claim, table

QUESTION = "Does trading with other players pay?"

GAMES = 6_000
TRADERS = 2


def answer(study: Study) -> list[str]:
    best, rows, gains = study.best, [], []
    for players in (3, 4):
        traders = [sf.table.Trader(best)] * TRADERS
        result = contest(traders, [best] * (players - TRADERS), GAMES, seed=200 + 10 * players)
        fair = Fraction(TRADERS, players)
        claim(result.share.low < fair < result.share.high, "trading shows no gain and no loss")
        claim(0 < result.trades < result.games / 3, "they trade, but in under a third of the games")
        gains.append(result.share.high - fair)
        rows.append([players, fair, shown(result.share), result.seeds])
    return [
        f"""**Not by enough to measure, for our simple traders.** Two who trade with each other win
        about their fair share against players who never trade. The intervals leave room for a gain
        of at most {math.ceil(100 * max(gains))} wins in a hundred games, for the two together.""",
        table(["players", "the two traders' fair share", "they win", "seeds"], rows, words=0),
        """Players trade at the stock's rates, so a trade helps only when the stock is short, and
        the partner must gain too. Such a chance is rare: these [`Trader`s](table.md#players) trade
        in under a third of the games. They judge by solo values and sit side by side. Partners who
        would take a loss to help each other are not covered.""",
        f"""*The fair shares are exact. The wins are sampled, from {GAMES:,} games a row, split
        equally over the rotations of the seats with one seed for each.*""",
    ]
