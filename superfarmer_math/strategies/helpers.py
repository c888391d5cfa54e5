"""The pieces of a strategy. Each returns a legal exchange, or None where there is none.

Each takes the `rules`, the player's `herd`, and as `others` all that the other players hold. Herds
that do not fit in the stock raise `BadInput`.
"""

import functools
import itertools
import operator
from collections.abc import Iterable

from superfarmer_math.game import nets
from superfarmer_math.game.checks import supply_for
from superfarmer_math.game.exchange import (
    Exchange,
    Net,
    all_exchanges,
    exchanged,
    fault_of_form,
    is_affordable,
)
from superfarmer_math.game.herd import (
    NOTHING,
    Counts,
    Herd,
    HerdLike,
    as_herd,
    beyond,
    from_counts,
    supply_in,
)
from superfarmer_math.game.pieces import ANIMALS, DOGS, PIECES
from superfarmer_math.game.rules import Rules, as_rules
from superfarmer_math.game.vocabulary import read_name
from superfarmer_math.support.display import short_repr
from superfarmer_math.support.errors import BadInput

_ONE = {animal: Herd(**{animal: 1}) for animal in ANIMALS}


def first_legal(
    rules: Rules, herd: HerdLike, *exchanges: Exchange | int | None, others: Herd = NOTHING
) -> Exchange | None:
    """The first legal one of some exchanges.

    Write each rule as `condition and exchange`, since None and False are passed over. With several
    exchanges a turn, a net counts. `others` is all that the other players hold.

    Examples
    --------
    >>> import superfarmer_math as sf
    >>> herd = sf.Herd(rabbit=7, small_dog=1)
    >>> dog, sheep = sf.Exchange("6 rabbits", "1 small dog"), sf.Exchange("6 rabbits", "1 sheep")
    >>> print(sf.strategies.first_legal(sf.Rules(), herd, herd.small_dog == 0 and dog, sheep))
    6 rabbits for 1 sheep
    """
    rules, herd = as_rules(rules), as_herd(herd)
    for exchange in filter(None, exchanges):
        if not isinstance(exchange, Exchange):
            raise BadInput(
                f"Expected an Exchange, None or False, not {short_repr(exchange)}. "
                "Write each rule as: condition and exchange."
            )
        if not herd.holds(exchange.give):
            continue
        supply = _supply(rules, herd, others)
        if not fault_of_form(rules, exchange) and is_affordable(rules, herd, exchange, supply):
            return exchange
        if rules.exchanges_per_turn != 1 and not nets.fault(rules, herd, exchange, supply):
            return exchange
    return None


def buy(
    rules: Rules,
    herd: HerdLike,
    animal: str,
    paying: Iterable[str] | None = None,
    *,
    keep: HerdLike = NOTHING,
    others: Herd = NOTHING,
) -> Exchange | None:
    """Get one animal, handing over as many of each kind in turn as fit into its price.

    Where the rules have fewer exchanges than the rulebook, it is the one of theirs that gives the
    most of the first kind, then of the next. In a list, the lowest price comes before that.

    Parameters
    ----------
    rules, herd, animal
        The game, what the player holds, and the single animal.
    paying : iterable of str, optional
        The kinds to pay with, in order. By default the dearest first, without dogs.
    keep : Herd or str, optional
        What is not to be spent.
    others : Herd, optional
        All that the other players hold.

    Returns
    -------
    Exchange or None
        None unless the price is met exactly.

    Examples
    --------
    >>> import superfarmer_math as sf
    >>> print(sf.strategies.buy(sf.Rules(), "20 rabbits, 1 sheep, 1 pig", "cow"))
    18 rabbits, 1 sheep and 1 pig for 1 cow
    """
    rules, herd = as_rules(rules), as_herd(herd)
    animal = read_name(animal, ANIMALS, "animal")
    spare = herd.counts if keep is NOTHING else beyond(herd, as_herd(keep, "keep"))
    order = _read_order(paying)
    if rules.exchanges != "rulebook":
        offers = _offers(rules, animal, order, True)
        payable = (offer for offer in offers if from_counts(spare).holds(offer.give))
        return first_legal(rules, herd, *payable, others=others)
    bundle = _bundle(rules, animal, order, spare)
    if bundle is None:
        return None
    return first_legal(rules, herd, _exchange(bundle, _ONE[animal].counts), others=others)


def break_up(
    rules: Rules,
    herd: HerdLike,
    animal: str,
    into: Iterable[str] | None = None,
    *,
    at_least: HerdLike = NOTHING,
    others: Herd = NOTHING,
) -> Exchange | None:
    """Give one animal for as many of each kind in turn as fit into its worth.

    A kind that the stock is short of leaves the rest to the next, so nothing is lost. Where the
    rules have fewer exchanges than the rulebook, it chooses among theirs, as `buy` does.

    Parameters
    ----------
    rules, herd, animal
        The game, what the player holds, and the single animal.
    into : iterable of str, optional
        The kinds to ask for, in order. By default the dearest first, without dogs.
    at_least : Herd or str, optional
        What to ask for before those.
    others : Herd, optional
        All that the other players hold.

    Returns
    -------
    Exchange or None
        None unless the worth is met exactly.
    """
    rules, herd = as_rules(rules), as_herd(herd)
    animal, first = read_name(animal, ANIMALS, "animal"), as_herd(at_least, "at_least")
    order, supply = _read_order(into), _supply(rules, herd, others)
    if rules.exchanges != "rulebook":
        offers = _offers(rules, animal, order, False, first)
        whole = (offer for offer in offers if from_counts(supply).holds(offer.get))
        return first_legal(rules, herd, *whole, others=others)
    bundle = _bundle(rules, animal, order, supply, first)
    if bundle is None or any(map(operator.gt, bundle, supply)):
        return None
    return first_legal(rules, herd, _exchange(_ONE[animal].counts, bundle), others=others)


def winning_exchange(rules: Rules, herd: HerdLike, *, others: Herd = NOTHING) -> Exchange | None:
    """An exchange that wins at once, with the badger as a missing animal if need be.

    Where the rules allow several exchanges a turn and one is too few, it is the net of several.
    It is None if there is none, or if none is needed. `others` is all that the other players hold.
    """
    rules, herd = as_rules(rules), as_herd(herd)
    supply = _supply(rules, herd, others)
    steps = nets.winning_steps(rules, herd, supply)
    if len(steps) < 2:
        return steps[0] if steps else None
    box, after = tuple(map(operator.add, herd.counts, supply)), herd
    for step in steps:
        after = exchanged(after, step, supply_in(box, after))
    return Net(from_counts(beyond(herd, after)), from_counts(beyond(after, herd)), steps)


def _supply(rules: Rules, herd: Herd, others: Herd) -> Counts:
    """`supply_for`, with a short cut for a player alone: a strategy may ask a million times."""
    supply = tuple(map(operator.sub, rules.box.counts, herd.counts))
    return supply if others is NOTHING and min(supply) >= 0 else supply_for(rules, herd, others)


def _bundle(
    rules: Rules, animal: str, order: tuple[str, ...] | None, most: Counts, first: Herd = NOTHING
) -> Counts | None:
    """The worth of `animal` made up of `first`, then of each kind in turn up to `most`."""
    owed, kinds = _price_and_kinds(rules, animal, order)
    if first is not NOTHING:
        owed -= rules.worth_of(first)
    bundle = list(first.counts)
    for kind, worth in kinds:
        count = min(most[kind] - bundle[kind], owed // worth)
        if count > 0:
            bundle[kind] += count
            owed -= count * worth
    return None if owed else tuple(bundle)


def _read_order(order: Iterable[str] | None) -> tuple[str, ...] | None:
    if order is None:
        return None
    if isinstance(order, str):
        return tuple(order.split(","))
    # A set's order changes from run to run, and a strategy's answers may not.
    if isinstance(order, Iterable) and not isinstance(order, set | frozenset):
        names = tuple(order)
        if all(map(isinstance, names, itertools.repeat(str))):
            return names
    raise BadInput(
        f'Expected animals in order, such as ["pig", "rabbit"], not {short_repr(order)}.'
    )


@functools.lru_cache(maxsize=1024)
def _price_and_kinds(
    rules: Rules, animal: str, order: tuple[str, ...] | None
) -> tuple[int, tuple[tuple[int, int], ...]]:
    """The worth of `animal`, and the position and worth of each kind that may stand against it."""
    if order is None:
        farm_animals = (kind for kind in reversed(ANIMALS) if kind not in DOGS)
        order = tuple(sorted(farm_animals, key=rules.worth.__getitem__, reverse=True))
    kinds = [kind for name in order if (kind := read_name(name, ANIMALS, "animal")) != animal]
    return rules.worth[animal], tuple((PIECES.index(kind), rules.worth[kind]) for kind in kinds)


@functools.lru_cache(maxsize=4096)
def _exchange(give: Counts, get: Counts) -> Exchange:
    return Exchange(from_counts(give), from_counts(get))


@functools.lru_cache(maxsize=1024)
def _offers(
    rules: Rules, animal: str, order: tuple[str, ...] | None, buying: bool, first: Herd = NOTHING
) -> list[Exchange]:
    """The exchanges of one `animal` for `first` and for kinds in `order`, the preferred first."""
    kinds, ranked = [kind for kind, _ in _price_and_kinds(rules, animal, order)[1]], []
    for exchange in all_exchanges(rules):
        single, bundle = (exchange.get, exchange.give) if buying else (exchange.give, exchange.get)
        if single == _ONE[animal] and bundle.holds(first):
            rest = (bundle - first).counts
            if not any(count for kind, count in enumerate(rest) if kind not in kinds):
                # A list may have several prices, and the best bargain then comes first.
                loss = rules.worth_of(exchange.give) - rules.worth_of(exchange.get)
                ranked.append((loss, [-rest[kind] for kind in kinds], exchange))
    return [exchange for *_, exchange in sorted(ranked)]
