from __future__ import annotations

from collections import defaultdict
from fractions import Fraction
from typing import TYPE_CHECKING

import superfarmer_math as sf
from analysis.findings.bounded import Bounded, bounded
from analysis.findings.study import CLASSIC, Study, turns
from analysis.findings.writing import claim

if TYPE_CHECKING:
    from matplotlib.figure import Figure

QUESTION = "What does the best play do, and why?"

HORSE, SHEEP, RABBITS = sf.Herd(horse=1), sf.Herd(sheep=1), sf.Herd(rabbit=6)


def answer(study: Study) -> list[str]:
    best, course = study.best, study.course(study.best)
    visits = best.chain().expected_visits()
    made = {herd: best(herd) for herd, _ in visits}
    often: dict[sf.Exchange, float] = defaultdict(float)
    for herd, count in visits:
        if exchange := made[herd]:
            often[exchange] += count

    def times(exchange: sf.Exchange | None) -> Bounded:
        return course.turns_with(lambda herd: made.get(herd) == exchange)

    favourites = sorted(often, key=often.__getitem__, reverse=True)[:3]
    dear = course.turns_with(lambda herd: herd.cow or herd.horse)
    sale = best.best_exchange(HORSE)
    claim(sale and sale.get.rabbit and sale.get.small_dog, "it sells a horse for rabbits and dogs")
    assert sale is not None
    claim(best(RABBITS) == sf.Exchange(RABBITS, SHEEP), "its first six rabbits buy a sheep")
    claim(all(CLASSIC.worth_of(each.give) <= 12 for each in favourites), "its favourites are small")
    claim(dear < turns(best) / 5, "cows and horses come late")
    claim(growth(SHEEP) > growth(RABBITS), "a sheep grows faster than six rabbits")
    claim(growth(sale.get) > growth(HORSE), "what a horse buys grows faster than the horse")

    def draw(figure: Figure) -> None:
        for ax, rest in zip(figure.subplots(2), ("nothing", "1 small dog"), strict=True):
            sf.plots.exchange_map(best, "rabbit", "sheep", herd=rest, up_to=(60, 6), ax=ax)

    first, second, third = (f"{each} ({times(each):.2f})" for each in favourites)
    return [
        f"""**It breeds rabbits and sheep, keeps small dogs, and buys the costly animals last.**
        Only {dear:.2f} turns of an average game begin with a cow or a horse, and
        {times(None):.2f} have no exchange. The commonest exchanges, with their times per game, are
        {first}, {second} and {third}.""",
        f"""It keeps its wealth in the form that is safest and grows fastest. Its first 6 rabbits
        buy a sheep, which the fox cannot take. With nothing else, it gives {sale}, because a
        roll adds the worth of {bounded(growth(sale.get)):.2f} rabbits to those on average, and
        only {bounded(growth(HORSE)):.2f} to the horse.""",
        study.picture(
            "best_exchanges",
            "The best exchange for each count of rabbits and sheep, without and with a small dog",
            (9, 6),
            draw,
        ),
        "*All figures are bounded.*",
    ]


def growth(herd: sf.Herd) -> Fraction:
    """The mean change in worth from one roll."""
    outcomes = CLASSIC.roll_outcomes(herd).items()
    after = sum((CLASSIC.worth_of(each) * chance for each, chance in outcomes), Fraction())
    return after - CLASSIC.worth_of(herd)
