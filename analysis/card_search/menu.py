"""The moves that a rule on a card may name."""

import superfarmer_math as sf
from superfarmer_math.strategies import buy, first_legal

ANIMALS = tuple(sf.Rules().worth)

# One way of paying serves every purchase, so that a player learns it once.
PAYING = ("big_dog", "cow", "pig", "sheep", "small_dog", "rabbit")
KEEP = sf.Herd(**dict.fromkeys(ANIMALS, 1))

Move = sf.Exchange | str
"""A fixed exchange, or the name of an animal to buy."""


def menu(rules: sf.Rules) -> list[Move]:
    """Every purchase, and each exchange of an animal below a horse with one or two other kinds.

    The printed rates are so few that the menu is simply all of them, in both directions.
    """
    if rules.exchanges == "printed":
        return list(_exchanges_of(rules, ANIMALS))
    return [*ANIMALS[1:], *_exchanges_of(rules, PAYING)]


def _exchanges_of(rules: sf.Rules, animals: tuple[str, ...]) -> list[sf.Exchange]:
    exchanges = []
    for animal in animals:
        for sale in rules.legal_exchanges(sf.Herd(**{animal: 1})):
            if len(sale.get.held()) <= 2 and rules.stock.holds(sale.get):
                exchanges += [sale, sf.Exchange(sale.get, sale.give)]
    return list(dict.fromkeys(exchanges))


def exchange_for(rules: sf.Rules, move: Move, herd: sf.Herd) -> sf.Exchange | None:
    """The exchange that a move stands for in a herd, if it is legal."""
    if isinstance(move, str):
        return buy(rules, herd, move, PAYING, keep=KEEP)
    return first_legal(rules, herd, move)
