import itertools

import superfarmer_math as sf
from analysis.findings.bounded import Bounded
from analysis.findings.study import CLASSIC, Study, turns, turns_rolling
from analysis.findings.writing import claim, table

QUESTION = "What is each animal really worth?"

FARM = sf.Herd(rabbit=20)
SPECIES = ("rabbit", "sheep", "pig", "cow", "horse")


def answer(study: Study) -> list[str]:
    best, price = study.best, CLASSIC.worth

    def saved(animal: str) -> Bounded:
        return turns(best) - turns(best, sf.Herd(**{animal: 1}))

    def saved_if_kept(animal: str, herd: sf.Herd) -> Bounded:
        return turns_rolling(best, herd) - turns_rolling(best, herd + sf.Herd(**{animal: 1}))

    rates = [saved(animal) / price[animal] for animal in SPECIES]
    claim(all(cheap > dear for cheap, dear in itertools.pairwise(rates)), "dearer is worth less")
    for dog, twin in (("small_dog", "sheep"), ("big_dog", "cow")):
        claim(0 in saved(dog) - saved(twin), f"a {dog} saves as much as a {twin}")
    claim(saved_if_kept("sheep", sf.Herd()) > saved_if_kept("small_dog", sf.Herd()), "sheep lead")
    claim(saved_if_kept("sheep", FARM) < saved_if_kept("small_dog", FARM), "the dog leads later")
    return [
        f"""**The costlier the species, the less it is worth for its price.** A horse costs
        {price["horse"]} rabbits, but saves only {saved("horse") / saved("rabbit"):.0f} times as
        many turns as one rabbit. A herd grows by multiplying, so the first animals help the
        most.""",
        table(
            ["a gift at the start", *SPECIES],
            [
                ["turns saved", *(f"{saved(animal):.2f}" for animal in SPECIES)],
                ["per rabbit of its price", *(f"{rate:.2f}" for rate in rates)],
            ],
        ),
        f"""A gift can be exchanged at once, so a dog saves as much as the farm animal of its
        price. If you must keep it for a roll, a lone sheep beats a small dog, but beside {FARM}
        the dog is better.""",
        "*All figures are bounded.*",
    ]
