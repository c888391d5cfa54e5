"""Rules of thumb for a shared stock, and a player who puts them before its usual play."""

from collections.abc import Callable, Mapping
from typing import NamedTuple

import superfarmer_math as sf

Limits = tuple[int, int]
Usual = sf.Solution | Callable[[sf.Herd], sf.Exchange | None]
FEW_RABBITS = 5
"""With no more than this in the stock, the rabbits count as having run short."""


class Rule(NamedTuple):
    """An exchange, and the least and the most that the herd and the stock may hold for it."""

    exchange: sf.Exchange
    herd: Mapping[str, Limits]
    stock: Mapping[str, Limits]

    def fits(self, herd: sf.Herd, stock: sf.Herd) -> bool:
        return (
            _within(stock, self.stock)
            and _within(herd, self.herd)
            and herd.holds(self.exchange.give)
            and stock.holds(self.exchange.get)
        )


class ByThumb(sf.table.Player):
    """Follows the first of its rules that fits, unless one exchange wins. Else it plays as usual.

    With no rules it plays just as `usual` does in a seat of its own.
    """

    def __init__(self, usual: Usual, *rules: Rule) -> None:
        self.usual, self.thumb = usual, rules

    def choose_exchange(self, table: sf.Table) -> sf.Exchange | sf.table.Offer | None:
        herd, stock = table.herd, table.stock
        for rule in self.thumb:
            if rule.fits(herd, stock):
                win = sf.strategies.winning_exchange(table.rules, herd, others=table.others)
                return win or rule.exchange
        if isinstance(self.usual, sf.Solution):
            return self.usual.best_exchange(herd, others=table.others)
        return sf.strategies.first_legal(table.rules, herd, self.usual(herd), others=table.others)


def _within(herd: sf.Herd, limits: Mapping[str, Limits]) -> bool:
    return all(least <= herd[animal] <= most for animal, (least, most) in limits.items())
