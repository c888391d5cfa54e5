import math

import superfarmer_math as sf
from analysis.findings.questions.rules_of_thumb import BOTH
from analysis.findings.sampling import Player, match, points
from analysis.findings.study import Study
from analysis.findings.thumb import ByThumb, Rule
from analysis.findings.writing import claim

QUESTION = "Does it pay to hoard, or to trade with others?"

GAMES, SEED = 2_000, 100
TRADING_GAMES, TRADING_SEED = 3_000, 200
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


def cornering(study: Study) -> str:
    best = study.best

    def gain(player: Player, usual: Player, players: int) -> sf.Estimate:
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
    return f"""**Neither pays much.** A [`Monopolist`](table.md#players), which buys up rabbits,
        sheep, horses or small dogs, shows no gain over the best solo play. Buying the last
        small dog adds {points(dog[4])} wins in a hundred four-player games, but nothing measurable
        once you follow the two rules of thumb above."""


def trading(study: Study) -> str:
    trader, gains = sf.table.Trader(study.best), []
    for players in (3, 4):
        result = match(trader, [trader, *[study.best] * (players - 2)], TRADING_GAMES, TRADING_SEED)
        fair, trades = 1 / players, sum(each.trades for each in result.simulations)
        shares = list(result.standings)[:2]
        claim(all(each.low < fair < each.high for each in shares), "trading shows no gain or loss")
        claim(0 < trades < result.games / 3, "they trade, but in under a third of the games")
        gains += [each.high - fair for each in shares]
    return f"""Two `Trader`s, who trade with each other when both profit, gain at most
        {math.ceil(1000 * max(gains))} wins in a thousand games."""


def answer(study: Study) -> list[str]:
    return [
        f"{cornering(study)} {trading(study)}",
        f"""*All figures are sampled: hoarding from {GAMES:,} games with seed {SEED}, and trading
        from {TRADING_GAMES:,} with seed {TRADING_SEED}.*""",
    ]
