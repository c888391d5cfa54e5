"""The ladder, written in three ways. It reaches 935,015 herds, so judging it tests speed."""

import numpy as np
from numpy.typing import NDArray

import superfarmer_math as sf

RULES = sf.Rules()
STOCK = RULES.stock
RUNGS = HORSE, BIG_DOG, COW, PIG, SMALL_DOG, SHEEP = (
    sf.Exchange("2 cows", "1 horse"),
    sf.Exchange("1 cow", "1 big dog"),
    sf.Exchange("3 pigs", "1 cow"),
    sf.Exchange("2 sheep", "1 pig"),
    sf.Exchange("1 sheep", "1 small dog"),
    sf.Exchange("6 rabbits", "1 sheep"),
)


def plain(herd: sf.Herd) -> sf.Exchange | None:
    """A function that looks at the stock itself."""
    if herd.cow >= 3 and herd.horse < STOCK.horse:
        return HORSE
    if herd.cow >= 2 and not herd.big_dog:
        return BIG_DOG
    if herd.pig >= 4 and herd.cow < STOCK.cow:
        return COW
    if herd.sheep >= 3 and herd.pig < STOCK.pig:
        return PIG
    if herd.sheep >= 2 and not herd.small_dog:
        return SMALL_DOG
    if herd.rabbit >= 7 and herd.sheep < STOCK.sheep:
        return SHEEP
    return None


def with_first_legal(herd: sf.Herd) -> sf.Exchange | None:
    """A list of rules, which leaves the stock to `first_legal`."""
    return sf.strategies.first_legal(
        RULES,
        herd,
        herd.cow >= 3 and HORSE,
        herd.cow >= 2 and not herd.big_dog and BIG_DOG,
        herd.pig >= 4 and COW,
        herd.sheep >= 3 and PIG,
        herd.sheep >= 2 and not herd.small_dog and SMALL_DOG,
        herd.rabbit >= 7 and SHEEP,
    )


def batched() -> sf.Strategy:
    """The same on arrays of herds."""
    actions = [sf.Model(RULES).actions.index(rung) for rung in RUNGS]

    def ladder(herds: NDArray[np.int64]) -> NDArray[np.int64]:
        rabbit, sheep, pig, cow, horse, small_dog, big_dog, _ = herds.T
        applies = [
            (cow >= 3) & (horse < STOCK.horse),
            (cow >= 2) & (big_dog == 0),
            (pig >= 4) & (cow < STOCK.cow),
            (sheep >= 3) & (pig < STOCK.pig),
            (sheep >= 2) & (small_dog == 0),
            (rabbit >= 7) & (sheep < STOCK.sheep),
        ]
        return np.select(applies, actions, default=0)

    return sf.strategies.batched(ladder, RULES)
