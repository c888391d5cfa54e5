"""Exchanges: which exist, which are legal, and what they leave."""

from __future__ import annotations

import functools
import itertools
import math
import operator
import re
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from typing import TYPE_CHECKING

from superfarmer_math.game.herd import Counts, Herd, HerdLike, as_herd, beyond, from_counts
from superfarmer_math.game.parsing import read_sides
from superfarmer_math.game.pieces import ANIMALS, DOGS, display_name
from superfarmer_math.game.rulebook import Rulebook, worth_of
from superfarmer_math.support.errors import check_limit

NAMED_SETS = ("rulebook", "one_kind", "printed")
MAX_BUNDLES = 50_000
MAX_WITH_MULTIPLES = 200_000
_STEPS = re.compile(r"\(by [^()]*\)")  # As a `Net` tells them.
_QUOTED = 8  # Listed exchanges that an error shows.

PRINTED = (
    ("sheep", "rabbit"),
    ("pig", "sheep"),
    ("cow", "pig"),
    ("horse", "cow"),
    ("small_dog", "sheep"),
    ("big_dog", "cow"),
)
"""The rates on the board: one of the first animal for some of the second."""


@functools.total_ordering
@dataclass(frozen=True, slots=True, eq=False)
class Exchange:
    """What a player gives, and what they ask for. They get less if the stock has too few.

    Where the rules allow several exchanges a turn, it may also be their *net*: all that is gone
    and all that has come. A net is never cut, and `Rules.steps` takes it apart.

    Parameters
    ----------
    give, get : HerdLike
        The two sides. Whether the exchange is legal is for `Rules` to say.

    Examples
    --------
    >>> import superfarmer_math as sf
    >>> print(sf.Exchange(give=sf.Herd(pig=1), get="6 rabbits, 1 small dog"))
    1 pig for 6 rabbits and 1 small dog
    """

    give: Herd
    get: Herd

    if TYPE_CHECKING:  # The sides may be given as text, but they are always kept as herds.

        def __init__(self, give: HerdLike, get: HerdLike) -> None: ...

    def __post_init__(self) -> None:
        if type(self.give) is not Herd or type(self.get) is not Herd:
            object.__setattr__(self, "give", as_herd(self.give, "What an exchange gives"))
            object.__setattr__(self, "get", as_herd(self.get, "What an exchange gets"))

    @classmethod
    def parse(cls, text: str) -> Exchange:
        """Read an exchange as `str` writes it, or as a player would say it.

        The text has what is given, "for" or "->", and what is got, in English, Polish or Danish. It
        may begin with a verb such as "trade" or "sell". After "buy", what is got comes first. If it
        does not name two herds, it raises `BadInput`.

        >>> import superfarmer_math as sf
        >>> sf.Exchange.parse("6 rabbits for a sheep")
        Exchange(give=Herd(rabbit=6), get=Herd(sheep=1))
        >>> print(sf.Exchange.parse("Buy a horse with two cows"))
        2 cows for 1 horse
        """
        give, get = read_sides(_STEPS.sub("", text) if isinstance(text, str) else text)
        return cls(Herd(**give), Herd(**get))

    def __str__(self) -> str:
        give, get = (" and ".join(str(side).rsplit(", ", 1)) for side in (self.give, self.get))
        return f"{give} for {get}"

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, Exchange):
            return NotImplemented
        return self.give == other.give and self.get == other.get

    def __lt__(self, other: Exchange) -> bool:
        if not isinstance(other, Exchange):
            return NotImplemented
        return (self.give, self.get) < (other.give, other.get)

    def __hash__(self) -> int:
        return hash((self.give.counts, self.get.counts))


@dataclass(frozen=True, slots=True, eq=False)
class Net(Exchange):
    """The net of a turn's exchanges, which also prints them. It equals the plain `Exchange`."""

    steps: tuple[Exchange, ...]

    def __str__(self) -> str:
        return f"{Exchange.__str__(self)} (by {', then '.join(map(str, self.steps))})"


def net_of(before: Herd, after: Herd) -> Exchange | None:
    """What is gone and what has come between two herds. None if they are the same."""
    give, get = from_counts(beyond(before, after)), from_counts(beyond(after, before))
    return Exchange(give, get) if give or get else None


def received(asked: int, in_stock: int) -> int:
    """A short stock hands over what it has, and the rest is lost."""
    return min(asked, in_stock)


def may_ask(rules: Rulebook, asked: int, in_stock: int) -> bool:
    """Whether the rules let a player ask for so many of a kind."""
    return rules.short_exchanges or asked <= in_stock


def exchanged(herd: Herd, exchange: Exchange, supply: Counts) -> Herd:
    """The herd after a legal exchange, or a legal net, with a stock that holds `supply`."""
    kept = map(operator.sub, herd.counts, exchange.give.counts)
    return from_counts(tuple(map(operator.add, kept, map(received, exchange.get.counts, supply))))


def is_affordable(rules: Rulebook, herd: Herd, exchange: Exchange, supply: Counts) -> bool:
    """Whether the player and the stock can carry out an exchange of legal form."""
    asked = exchange.get.counts
    if not herd.holds(exchange.give):
        return False
    if all(map(operator.le, asked, supply)):  # Nothing is short, as is usual.
        return any(asked)
    return any(map(received, asked, supply)) and all(
        may_ask(rules, *each) for each in zip(asked, supply, strict=True)
    )


def objection(rules: Rulebook, herd: Herd, exchange: Exchange, supply: Counts) -> str | None:
    """The rule that a single exchange breaks, or None if it is legal."""
    if fault := fault_of_form(rules, exchange):
        return f"{exchange} {fault}"
    if is_affordable(rules, herd, exchange, supply):
        return None
    if not herd.holds(exchange.give):
        return f"{exchange} gives more than the player holds, which is {herd}."
    on_offer = from_counts(tuple(map(received, exchange.get.counts, supply)))
    for animal, most in rules.hold_at_most.items():
        if exchange.get[animal] > on_offer[animal] == most - herd[animal]:
            return (
                f"{exchange} asks for more than the player may hold: hold_at_most allows "
                f"{most} {display_name(animal, most)}."
            )
    if not on_offer:
        return f"{exchange} would bring nothing: the stock has run out of what is asked for."
    return (
        f"{exchange} asks for more than the stock has, which is {on_offer}, "
        "and these rules have short_exchanges=False."
    )


def fault_in_any_game(exchange: Exchange) -> str | None:
    """What is wrong with an exchange whatever the rules."""
    give, get = exchange.give, exchange.get
    if give.badger or get.badger:
        return "involves the badger, which cannot be exchanged."
    if not give or not get:
        return "has an empty side. To make no exchange, use None."
    if both := [animal for animal in ANIMALS if give[animal] and get[animal]]:
        return f"has {display_name(both[0], 2)} on both sides. The sides may not share a species."
    return None


@functools.lru_cache(maxsize=4096)
def fault_of_form(rules: Rulebook, exchange: Exchange) -> str | None:
    """What is wrong with an exchange under these rules, whoever makes it. None if it exists."""
    if fault := fault_in_any_game(exchange):
        return fault
    if isinstance(rules.exchanges, str):
        fault = _fault_of_rate(rules, exchange)
    else:
        fault = _fault_of_listing(rules, exchange)
    if not fault and _spends_a_barred_dog(rules, exchange):
        return "gives a dog, and these rules have spend_dogs=False."
    return fault


def _fault_of_rate(rules: Rulebook, exchange: Exchange) -> str | None:
    """Why an exchange is not in the rules' named set."""
    basic = lowest_terms(exchange)[0] if rules.multiples else exchange
    given, got = worth_of(rules, exchange.give), worth_of(rules, exchange.get)
    if sum(basic.give.counts) > 1 and sum(basic.get.counts) > 1:
        if rules.multiples:
            return "is several for several, and no multiple of an exchange of a single animal."
        singles = (Exchange(exchange.give, Herd(**{animal: 1})) for animal in ANIMALS)
        simpler = next((each for each in singles if not fault_of_form(rules, each)), None)
        hint = f": try {simpler}." if simpler else "."
        return f"is several for several. One side must be a single animal{hint}"
    if given != got:
        return f"is not of equal worth: it is {given} for {got}."
    if rules.exchanges == "one_kind" and _kinds(basic) > 2:
        return 'mixes kinds on one side, and these rules have exchanges="one_kind".'
    if rules.exchanges == "printed":
        printed = list(prices("printed", tuple(rules.worth.values())))
        if (basic.give, basic.get) not in printed and (basic.get, basic.give) not in printed:
            rates = "; ".join(f"{single} = {bundle}" for single, bundle in printed) or "none"
            return f"is not one of the printed rates, which are: {rates}."
    return None


def _fault_of_listing(rules: Rulebook, exchange: Exchange) -> str | None:
    """Why an exchange is not in the rules' own list."""
    basic, factor = lowest_terms(exchange)
    factors = _listed_factors(rules).get(basic, [])
    if factor in factors:
        return None
    if part := next((each for each in factors if factor % each == 0), None):
        multiple = f"is {factor // part} times {times(part, basic)}"
        return None if rules.multiples else f"{multiple}, and these rules have multiples=False."
    if factor in _listed_factors(rules).get(Exchange(basic.get, basic.give), []):
        return "is listed only the other way round, and a listed exchange holds in one direction."
    listed = "; ".join(map(str, rules.exchanges[:_QUOTED])) or "none"
    more = f"; and {len(rules.exchanges) - _QUOTED:,} more" if rules.exchanges[_QUOTED:] else ""
    return f"is not one of the listed exchanges, which are: {listed}{more}."


@functools.lru_cache(maxsize=32)
def _listed_factors(rules: Rulebook) -> dict[Exchange, list[int]]:
    """Under each exchange in lowest terms, the multiples of it that are listed."""
    factors: dict[Exchange, list[int]] = {}
    for basic, factor in map(lowest_terms, _basic_exchanges(rules)):
        factors.setdefault(basic, []).append(factor)
    return factors


def _spends_a_barred_dog(rules: Rulebook, exchange: Exchange) -> bool:
    return not rules.spend_dogs and any(exchange.give[dog] for dog in DOGS)


def times(factor: int, exchange: Exchange) -> Exchange:
    """So many of one exchange, made as one."""
    give, get = (tuple(factor * n for n in side.counts) for side in (exchange.give, exchange.get))
    return Exchange(from_counts(give), from_counts(get))


def lowest_terms(exchange: Exchange) -> tuple[Exchange, int]:
    """The smallest exchange of which this one is a multiple, and the factor."""
    factor = math.gcd(*exchange.give.counts, *exchange.get.counts) or 1
    give, get = (tuple(n // factor for n in side.counts) for side in (exchange.give, exchange.get))
    return Exchange(from_counts(give), from_counts(get)), factor


@functools.lru_cache(maxsize=32)
def all_exchanges(rules: Rulebook) -> tuple[Exchange, ...]:
    """Every exchange that exists and that the box has the animals to give, the simplest first.

    Assume nothing else of them: under a list they need not keep worth, have a single animal on
    one side, or be reversible, and there may be none at all.
    """
    found = {
        exchange
        for exchange in _basic_exchanges(rules)
        if rules.box.holds(exchange.give) and not _spends_a_barred_dog(rules, exchange)
    }
    if rules.multiples:
        most = {exchange: _most_times(exchange.give, rules.box) for exchange in found}
        check_limit(
            sum(most.values()),
            MAX_WITH_MULTIPLES,
            "With their multiples these rules have {} exchanges",
            "Use a smaller stock, fewer exchanges or multiples=False.",
        )
        found |= {times(n, exchange) for exchange in most for n in range(2, most[exchange] + 1)}
    return simplest_first(found)


def _basic_exchanges(rules: Rulebook) -> Iterable[Exchange]:
    """What the option `exchanges` names, without multiples and whatever the stock."""
    if not isinstance(rules.exchanges, str):
        return rules.exchanges
    return (
        exchange
        for single, bundle in prices(rules.exchanges, tuple(rules.worth.values()))
        for exchange in (Exchange(single, bundle), Exchange(bundle, single))
    )


def _most_times(part: Herd, whole: Herd) -> int:
    return min(whole[piece] // count for piece, count in part.held().items())


def simplest_first(exchanges: Iterable[Exchange]) -> tuple[Exchange, ...]:
    """Fewer kinds is simpler, then fewer animals. The counts only make the order total."""

    def complexity(exchange: Exchange) -> tuple[int, int, Counts, Counts]:
        give, get = exchange.give.counts, exchange.get.counts
        return _kinds(exchange), sum(give + get), give[::-1], get[::-1]

    return tuple(sorted(exchanges, key=complexity))


def _kinds(exchange: Exchange) -> int:
    return sum(map(bool, exchange.give.counts + exchange.get.counts))


def prices(name: str, worths: Counts) -> Iterator[tuple[Herd, Herd]]:
    """Each single animal, with each bundle that the set of this name lets stand against it."""
    if name == "rulebook":
        yield from _mixed_prices(worths)
        return
    worth = dict(zip(ANIMALS, worths, strict=True))
    for single, kind in PRINTED if name == "printed" else itertools.permutations(ANIMALS, 2):
        count, left_over = divmod(worth[single], worth[kind])
        if not left_over:
            yield Herd(**{single: 1}), Herd(**{kind: count})


def uneven_rates(worth: Mapping[str, int], box: Herd) -> list[tuple[str, str]]:
    """The printed rates between animals of the box that do not come out whole."""
    return [
        (one, kind) for one, kind in PRINTED if box[one] and box[kind] and worth[one] % worth[kind]
    ]


def _mixed_prices(worths: Counts) -> Iterator[tuple[Herd, Herd]]:
    """The bundles are counted before any is made, because a few worths can make billions."""
    ways = {}
    for single, animal in enumerate(ANIMALS):
        ways[single] = _ways_to_pay(worths, single)
        check_limit(
            sum(table[-1][-1] for table in ways.values()),
            MAX_BUNDLES,
            "These worths make at least {} bundles to exchange",
            f"Bring the worth of the {display_name(animal)} closer to the others.",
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
    """The bundles that `ways[kinds][price]` counts."""
    if kinds == 0:
        yield ()
        return
    last = kinds - 1
    for count in range(1 if last == single else price // worths[last] + 1):
        rest = price - count * worths[last]
        if ways[last][rest]:
            yield from ((*bundle, count) for bundle in _bundles(worths, single, ways, last, rest))
