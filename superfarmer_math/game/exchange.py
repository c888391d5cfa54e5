"""Exchanges: which exist, which are legal, and what they leave."""

from __future__ import annotations

import functools
import itertools
import operator
from collections.abc import Iterator
from dataclasses import dataclass
from typing import TYPE_CHECKING

from superfarmer_math.game.herd import Counts, Herd, as_herd, from_counts
from superfarmer_math.game.words import ANIMALS, DOGS, spoken
from superfarmer_math.support.errors import TooLarge

if TYPE_CHECKING:
    from superfarmer_math.game.rules import Rules

MAX_BUNDLES = 50_000


@dataclass(frozen=True, slots=True, order=True)
class Exchange:
    """What a player gives, and what they ask for before a short stock cuts it.

    >>> print(Exchange(give=Herd(pig=1), get=Herd(rabbit=6, small_dog=1)))
    1 pig for 6 rabbits and 1 small dog
    """

    give: Herd
    get: Herd

    def __post_init__(self) -> None:
        if type(self.give) is not Herd or type(self.get) is not Herd:
            object.__setattr__(self, "give", as_herd(self.give, "What an exchange gives"))
            object.__setattr__(self, "get", as_herd(self.get, "What an exchange gets"))

    def __str__(self) -> str:
        give, get = (" and ".join(str(side).rsplit(", ", 1)) for side in (self.give, self.get))
        return f"{give} for {get}"


def received(asked: int, in_stock: int) -> int:
    """A short stock hands over what it has, and the rest is lost."""
    return min(asked, in_stock)


def may_ask(rules: Rules, asked: int, in_stock: int) -> bool:
    """Whether the rules let a player ask for so many of a kind."""
    return rules.short_exchanges or asked <= in_stock


def exchanged(herd: Herd, exchange: Exchange, supply: Counts) -> Herd:
    """The herd after a legal exchange with a stock that holds `supply`."""
    kept = map(operator.sub, herd.counts, exchange.give.counts)
    return from_counts(tuple(map(operator.add, kept, map(received, exchange.get.counts, supply))))


def is_affordable(rules: Rules, herd: Herd, exchange: Exchange, supply: Counts) -> bool:
    """Whether the player and the stock can carry out an exchange of legal form."""
    asked = exchange.get.counts
    return (
        herd.holds(exchange.give)
        and any(map(received, asked, supply))
        and all(map(may_ask, itertools.repeat(rules), asked, supply))
    )


def objection(rules: Rules, herd: Herd, exchange: Exchange, supply: Counts) -> str | None:
    """The rule that an exchange breaks, or None if it is legal."""
    if fault := _fault_of_form(rules, exchange):
        return f"{exchange} {fault}"
    if is_affordable(rules, herd, exchange, supply):
        return None
    if not herd.holds(exchange.give):
        return f"{exchange} gives more than the player holds, which is {herd}."
    on_offer = from_counts(tuple(map(received, exchange.get.counts, supply)))
    if not on_offer:
        return f"{exchange} would bring nothing: the stock has run out of what is asked for."
    return (
        f"{exchange} asks for more than the stock has, which is {on_offer}, "
        "and these rules have short_exchanges=False."
    )


@functools.lru_cache(maxsize=4096)
def _fault_of_form(rules: Rules, exchange: Exchange) -> str | None:
    """What is wrong with an exchange whoever makes it."""
    give, get = exchange.give, exchange.get
    if give.badger or get.badger:
        return "involves the badger, which cannot be exchanged."
    if not give or not get:
        return "has an empty side. To make no exchange, use None."
    if sum(give.counts) > 1 and sum(get.counts) > 1:
        singles = [a for a in ANIMALS if rules.worth[a] == rules.worth_of(give) and not give[a]]
        hint = f": try {Exchange(give, Herd(**{singles[0]: 1}))}." if singles else "."
        return f"is several for several. One side must be a single animal{hint}"
    if both := [animal for animal in ANIMALS if give[animal] and get[animal]]:
        return f"has {spoken(both[0], 2)} on both sides. The sides may not share a species."
    if rules.worth_of(give) != rules.worth_of(get):
        worths = f"{rules.worth_of(give)} for {rules.worth_of(get)}"
        return f"is not of equal worth: it is {worths}."
    if not rules.spend_dogs and any(give[dog] for dog in DOGS):
        return "gives a dog, and these rules have spend_dogs=False."
    return None


@functools.lru_cache(maxsize=32)
def all_exchanges(rules: Rules) -> tuple[Exchange, ...]:
    """Every exchange of legal form that the box has the animals to give, the simplest first."""
    found = {
        exchange
        for single, bundle in _prices(tuple(rules.worth.values()))
        for exchange in (Exchange(single, bundle), Exchange(bundle, single))
        if rules.stock.holds(exchange.give) and not _fault_of_form.__wrapped__(rules, exchange)
    }
    return tuple(sorted(found, key=_complexity))


def _complexity(exchange: Exchange) -> tuple[int, int, Counts, Counts]:
    """Fewer kinds is simpler, then fewer animals; the counts only make the order total."""
    give, get = exchange.give.counts, exchange.get.counts
    return sum(map(bool, give + get)), sum(give + get), give[::-1], get[::-1]


def _prices(worths: Counts) -> Iterator[tuple[Herd, Herd]]:
    """Each single animal, with each bundle of other animals that has its worth."""
    ways = {}
    for single, animal in enumerate(ANIMALS):
        ways[single] = _ways_to_pay(worths, single)
        if (count := sum(table[-1][-1] for table in ways.values())) > MAX_BUNDLES:
            raise TooLarge(
                f"These worths make at least {count:,} bundles to exchange, past the limit of "
                f"{MAX_BUNDLES:,}. Bring the worth of the {spoken(animal)} closer to the others."
            )
    for single, animal in enumerate(ANIMALS):
        for bundle in _bundles(worths, single, ways[single], len(ANIMALS), worths[single]):
            yield Herd(**{animal: 1}), Herd(*bundle)


def _ways_to_pay(worths: Counts, single: int) -> list[list[int]]:
    """`ways[kinds][price]` counts the bundles of the first so many kinds, without `single`."""
    ways = [[1] + [0] * worths[single]]
    for kind, worth in enumerate(worths):
        row = ways[-1]
        if kind != single and worth < len(row):
            row = row.copy()
            for residue in range(min(worth, len(row) - worth)):
                row[residue::worth] = itertools.accumulate(row[residue::worth])
        ways.append(row)
    return ways


def _bundles(
    worths: Counts, single: int, ways: list[list[int]], kinds: int, price: int
) -> Iterator[Counts]:
    if kinds == 0:
        yield ()
        return
    last = kinds - 1
    for count in range(1 if last == single else price // worths[last] + 1):
        rest = price - count * worths[last]
        if ways[last][rest]:
            yield from ((*bundle, count) for bundle in _bundles(worths, single, ways, last, rest))
