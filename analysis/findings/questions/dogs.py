from fractions import Fraction

import superfarmer_math as sf
from analysis.findings.study import CLASSIC, Study, turns
from analysis.findings.writing import claim, table

QUESTION = "Dogs first, or one of each animal first?"

BANS = {
    "no small dog": ["small_dog"],
    "no big dog": ["big_dog"],
    "no dog": ["small_dog", "big_dog"],
}


def answer(study: Study) -> list[str]:
    best, price = study.best, CLASSIC.worth
    dogs, each = (turns(study.judged(name)) for name in ("dogs_first", "one_of_each_first"))
    banned = {name: turns(sf.solve(CLASSIC, never_get=ban)) for name, ban in BANS.items()}
    small, big, both = (length - turns(best) for length in banned.values())
    claim(dogs < banned["no dog"] < each, "dogs first beats any play without dogs")
    claim(small > big > 0 and both > small, "the small dog is worth more than the big one")

    counts = range(CLASSIC.stock.rabbit + 1)
    buys = {count: choice.get for count in counts if (choice := best(sf.Herd(rabbit=count)))}
    order = [sf.Herd(sheep=1), sf.Herd(small_dog=1), sf.Herd(big_dog=1)]
    claim(list(dict.fromkeys(buys.values())) == order, "rabbits buy a sheep, then dogs")
    claim(list(buys.values()) == sorted(buys.values(), key=order.index), "each has one range")
    claim(list(buys) == list(counts[min(buys) :]), "the ranges have no gaps")
    sheep, small_dog, big_dog = (min(n for n in buys if buys[n] == animal) for animal in order)

    fox = Fraction(CLASSIC.orange_die["fox"], sum(CLASSIC.orange_die.values()))
    wolf = Fraction(CLASSIC.blue_die["wolf"], sum(CLASSIC.blue_die.values()))
    claim(fox == wolf, "the fox and the wolf come equally often")
    plays = {
        **{f"the best with {name}": length for name, length in banned.items()},
        "`dogs_first`: buy missing dogs first": dogs,
        "`one_of_each_first`: buy the cheapest missing species": each,
    }
    return [
        """**Buy dogs first, once there is something to guard.** A simple strategy that does so
        beats every strategy without dogs.""",
        table(
            ["strategy", "turns behind the best solo play"],
            ([name, f"{mean - turns(best):.2f}"] for name, mean in plays.items()),
        ),
        f"""The small dog matters most. The fox and the wolf come equally often, but the small dog
        costs {price["small_dog"]} rabbits and the big one {price["big_dog"]}. With only rabbits,
        the best solo play buys a sheep from {sheep} rabbits, a small dog from {small_dog} and a
        big dog from {big_dog}. The last two rows are our own strategies, and others with the
        same ideas would score differently.""",
        "*All figures are bounded.*",
    ]
