"""The moves that a rule on a card may name."""

import superfarmer_math as sf
from superfarmer_math.strategies import buy, first_legal

RULES = sf.Rules()
ANIMALS = tuple(RULES.worth)

# One way of paying serves every purchase, so that a player learns it once.
PAYING = ("big_dog", "cow", "pig", "sheep", "small_dog", "rabbit")
KEEP = sf.Herd(**dict.fromkeys(ANIMALS, 1))

Move = sf.Exchange | str
"""A fixed exchange, or the name of an animal to buy."""


def menu() -> list[Move]:
    """Every purchase, and each exchange of an animal below a horse with one or two other kinds."""
    exchanges = []
    for animal in PAYING:
        for sale in RULES.legal_exchanges(sf.Herd(**{animal: 1})):
            if len(sale.get.held()) <= 2 and RULES.stock.holds(sale.get):
                exchanges += [sale, sf.Exchange(sale.get, sale.give)]
    return [*ANIMALS[1:], *dict.fromkeys(exchanges)]


def exchange_for(move: Move, herd: sf.Herd) -> sf.Exchange | None:
    """The exchange that a move stands for in a herd, if it is legal."""
    if isinstance(move, str):
        return buy(RULES, herd, move, PAYING, keep=KEEP)
    return first_legal(RULES, herd, move)
