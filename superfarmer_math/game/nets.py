"""Several exchanges in a turn: which single ones make a given net.

A *net* is all that is gone and all that has come. It may be several for several, unequal in worth
after cuts, or have an empty side. An exchange that is legal by itself always means itself, and is
cut by a short stock. Anything else must be made exactly. Either way `exchanged` gives the herd.
"""

from __future__ import annotations

import functools
import heapq
import math
from collections.abc import Iterator
from operator import add, le, mul, sub

from superfarmer_math.game import turn
from superfarmer_math.game.exchange import (
    Exchange,
    Net,
    all_exchanges,
    exchanged,
    is_affordable,
    net_of,
    objection,
)
from superfarmer_math.game.herd import Counts, Herd, from_counts, supply_in
from superfarmer_math.game.rulebook import Rulebook, worth_of
from superfarmer_math.support.errors import IllegalExchange, TooLarge

MAX_TRIALS = 5_000_000

Steps = tuple[Exchange, ...]


def steps(
    rules: Rulebook, herd: Herd, exchange: Exchange | None, supply: Counts, made: int = 0
) -> Steps:
    """The fewest single exchanges that make `exchange`, after `made` others in this turn."""
    if exchange is None:
        return ()
    found = some_steps(rules, herd, exchange, supply, made)
    while found[1:] and (fewer := _search(rules, herd, exchange, supply, len(found) - 1)):
        found = fewer
    return found


def some_steps(
    rules: Rulebook, herd: Herd, exchange: Exchange, supply: Counts, made: int = 0
) -> Steps:
    """Single exchanges within the limit that make `exchange`. Raises `IllegalExchange` if none."""
    most = turn.most_exchanges(rules) - made
    if most < 1:
        raise IllegalExchange(
            f"{exchange} is one exchange too many: "
            f"these rules have exchanges_per_turn={rules.exchanges_per_turn}."
        )
    if not (as_single := objection(rules, herd, exchange, supply)):
        return (exchange,)
    if rules.exchanges_per_turn == 1 or not _is_a_net(herd, exchange):
        raise IllegalExchange(as_single)
    if not all(map(le, exchange.get.counts, supply)):
        raise IllegalExchange(
            f"{as_single} As the net of several, it brings more than the player can get from the "
            "stock, and a net is not cut."
        )
    if (
        isinstance(exchange, Net)
        and len(exchange.steps) <= most
        and _holds_good(rules, herd, exchange, supply)
    ):
        return exchange.steps
    if found := _search(rules, herd, exchange, supply, most):
        return found
    within = "any exchanges" if most == math.inf else f"the {most} left in this turn"
    raise IllegalExchange(f"{as_single} Nor is it the net of {within}, which stop at a win.")


def fault(rules: Rulebook, herd: Herd, exchange: Exchange, supply: Counts) -> str | None:
    """The rule that a whole turn's exchange breaks, or None if it is legal."""
    try:
        some_steps(rules, herd, exchange, supply)
    except IllegalExchange as error:
        return str(error)
    return None


def with_steps(
    rules: Rulebook, herd: Herd, exchange: Exchange | None, supply: Counts
) -> Exchange | None:
    """A legal exchange in a form for people: if it is a net, it also prints its steps."""
    if exchange is None or rules.exchanges_per_turn == 1:
        return exchange
    give, get, singles = exchange.give, exchange.get, steps(rules, herd, exchange, supply)
    return Exchange(give, get) if singles == (exchange,) else Net(give, get, singles)


def single_between(rules: Rulebook, herd: Herd, after: Herd, supply: Counts) -> Exchange | None:
    """The simplest single exchange that leaves `after`, cut or not."""
    gone = tuple(map(sub, herd.counts, map(min, herd.counts, after.counts)))
    for exchange in _by_give(rules).get(gone, ()):
        if exchanged(herd, exchange, supply) == after and is_affordable(
            rules, herd, exchange, supply
        ):
            return exchange
    return None


def _holds_good(rules: Rulebook, herd: Herd, net: Net, supply: Counts) -> bool:
    """Whether the steps that come with a net make it, for this herd and stock too."""
    box, now = tuple(map(add, herd.counts, supply)), turn.Step(herd, False)
    for step in net.steps:
        if now.won or objection(rules, now.herd, step, supply_in(box, now.herd)):
            return False
        now = turn.after_exchange(rules, now.herd, step, box)
    return net_of(herd, now.herd) == net


def _is_a_net(herd: Herd, exchange: Exchange) -> bool:
    """Whether it is the difference between this herd and another."""
    if not herd.holds(exchange.give) or exchange.give.badger or exchange.get.badger:
        return False
    return net_of(exchange.give, exchange.get) == exchange


@functools.lru_cache(maxsize=16)
def _by_give(rules: Rulebook) -> dict[Counts, list[Exchange]]:
    found: dict[Counts, list[Exchange]] = {}
    for exchange in all_exchanges(rules):
        found.setdefault(exchange.give.counts, []).append(exchange)
    return found


class _Reach:
    """What one exchange can do at most, which tells the search where not to look."""

    def __init__(self, rules: Rulebook) -> None:
        exchanges = all_exchanges(rules)
        self.worths = (*rules.worth.values(), 0)
        self.gains = any(worth_of(rules, x.get) > worth_of(rules, x.give) for x in exchanges)
        self.uncut = {tuple(map(sub, x.get.counts, x.give.counts)): x for x in exchanges}
        self.rise = [max((x.get.counts[i] for x in exchanges), default=0) for i in range(8)]
        self.fall = [max((x.give.counts[i] for x in exchanges), default=0) for i in range(8)]

    def fewest(self, changes: Counts) -> float:
        """A lower bound on the exchanges that make these changes."""
        if not self.gains and sum(map(mul, changes, self.worths)) > 0:
            return math.inf
        fewest = 0.0
        for change, rise, fall in zip(changes, self.rise, self.fall, strict=True):
            if change:
                most = rise if change > 0 else fall
                fewest = max(fewest, abs(change) / most if most else math.inf)
        return fewest


_reach = functools.lru_cache(maxsize=16)(_Reach)


@functools.lru_cache(maxsize=1 << 15)
def _search(rules: Rulebook, herd: Herd, net: Exchange, supply: Counts, most: float) -> Steps:
    """At most `most` exchanges that make `net`, or none. The nearest herd is tried first."""
    reach, box = _reach(rules), tuple(map(add, herd.counts, supply))
    target = herd - net.give + net.get
    may_be_cut = any(held == room for held, room in zip(target.counts[:-1], box, strict=False))
    paths: dict[Counts, Steps] = {}
    waiting: list[tuple[int, Counts]] = []
    found: Iterator[tuple[Counts, Steps]] = iter([(herd.counts, ())])
    for _ in range(MAX_TRIALS // max(len(all_exchanges(rules)), 50)):
        for counts, path in found:
            if counts in paths and (most == math.inf or len(paths[counts]) <= len(path)):
                continue
            paths[counts] = path
            here, changes = from_counts(counts), tuple(map(sub, target.counts, counts))
            last = reach.uncut.get(changes)
            if not last and may_be_cut:
                last = single_between(rules, here, target, supply_in(box, here))
            if not last and (len(path) + 2 > most or not _within(reach, changes, most - len(path))):
                continue
            if path and turn.begin(rules, here).won:
                continue
            if last:
                return (*path, last)
            heapq.heappush(waiting, (sum(map(abs, map(mul, changes, reach.worths))), counts))
        if not waiting:
            return ()
        counts = heapq.heappop(waiting)[1]
        found = _one_further(rules, counts, box, paths[counts])
    raise TooLarge(
        f"The search for the steps of {net} is past the limit of {MAX_TRIALS:,} exchanges tried. "
        "Make them one at a time, or use a smaller exchanges_per_turn."
    )


def _within(reach: _Reach, changes: Counts, most: float) -> bool:
    return (fewest := reach.fewest(changes)) <= most and fewest < math.inf


def _one_further(
    rules: Rulebook, counts: Counts, box: Counts, path: Steps
) -> Iterator[tuple[Counts, Steps]]:
    """Each herd that one more exchange leaves, with the longer path."""
    herd = from_counts(counts)
    supply = supply_in(box, herd)
    for give, exchanges in _by_give(rules).items():
        if all(map(le, give, counts)):
            for exchange in exchanges:
                if is_affordable(rules, herd, exchange, supply):
                    yield exchanged(herd, exchange, supply).counts, (*path, exchange)
