import math
from fractions import Fraction

import superfarmer_math as sf
from analysis.findings.sampling import match, shown
from analysis.findings.study import Study
from analysis.findings.writing import claim, table

QUESTION = "Does trading with other players pay?"

GAMES, SEED = 3_000, 200


def answer(study: Study) -> list[str]:
    trader, rows, gains = sf.table.Trader(study.best), [], []
    for players in (3, 4):
        result = match(trader, [trader, *[study.best] * (players - 2)], GAMES, SEED)
        fair, trades = Fraction(1, players), sum(each.trades for each in result.simulations)
        shares = [sf.table.Estimate(row.share, row.low, row.high) for row in result.standings][:2]
        claim(all(each.low < fair < each.high for each in shares), "trading shows no gain or loss")
        claim(0 < trades < result.games / 3, "they trade, but in under a third of the games")
        gains += [each.high - fair for each in shares]
        rows.append([players, fair, *map(shown, shares)])
    return [
        f"""**Not by enough to measure, for our simple traders.** Two who trade with each other win
        about their fair share against players who never trade. The intervals leave room for a gain
        of at most {math.ceil(1000 * max(gains))} wins in a thousand games for either.""",
        table(["players", "a fair share", "one trader wins", "the trader after it"], rows, words=0),
        """Players trade at the stock's rates, so a trade helps only when the stock is short, and
        the partner must gain too. Such a chance is rare: these [`Trader`s](table.md#players) trade
        in under a third of the games. They judge by solo values and sit side by side. Partners who
        would take a loss to help each other are not covered.""",
        f"""*The fair shares are exact. The wins are sampled, from a match of {GAMES:,} games a row
        with seed {SEED}.*""",
    ]
