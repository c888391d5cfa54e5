"""Several exchanges in a turn: the search for single ones that make a given net, or that win.

A *net* is all that is gone and all that has come. It may be several for several, unequal in worth
after cuts, or have an empty side. An exchange that is legal by itself always means itself, and is
cut by a short stock. Anything else must be made exactly. Either way `exchanged` gives the herd.
"""

from __future__ import annotations

import contextlib
import functools
import heapq
import itertools
import math
from collections.abc import Callable, Iterable, Iterator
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
from superfarmer_math.game.herd import NOTHING, Counts, Herd, beyond, from_counts, supply_in
from superfarmer_math.game.pieces import BADGER
from superfarmer_math.game.rulebook import Rulebook, worth_of
from superfarmer_math.support.errors import IllegalExchange, TooLarge, check_limit

MAX_HERDS = 200_000
"""That the search for a win may reach."""
MAX_TRIALS = 5_000_000
"""Exchanges that the search for the steps of a net may try."""
_LEAST_TRIALS_A_HERD = 200  # Weighing a herd costs about as much.

Steps = tuple[Exchange, ...]
_Distance = tuple[int, int]
_Offers = Iterable[tuple[Counts, list[Exchange]]]
"""All the exchanges in the order in which to try them, in runs that give the same animals."""


def steps(
    rules: Rulebook, herd: Herd, exchange: Exchange | None, supply: Counts, made: int = 0
) -> Steps:
    """The fewest single exchanges that make `exchange`, after `made` others in this turn."""
    if exchange is None:
        return ()
    found = some_steps(rules, herd, exchange, supply, made)
    while found[1:] and (fewer := _steps_of(rules, herd, exchange, supply, len(found) - 1)):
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
            f"{as_single} As several exchanges taken together, it brings more than the player can "
            "get from the stock. Ask only for what is there."
        )
    if (
        isinstance(exchange, Net)
        and len(exchange.steps) <= most
        and _holds_good(rules, herd, exchange, supply)
    ):
        return exchange.steps
    if found := _steps_of(rules, herd, exchange, supply, most):
        return found
    within = "several exchanges" if most == math.inf else f"this turn's exchanges ({most} left)"
    raise IllegalExchange(
        f"{as_single} Nor can {within} add up to it. A turn's exchanges stop at a win."
    )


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
    give, get, singles = exchange.give, exchange.get, some_steps(rules, herd, exchange, supply)
    if not (isinstance(exchange, Net) and singles == exchange.steps):
        with contextlib.suppress(TooLarge):  # To be read, they need not be proved the fewest.
            singles = steps(rules, herd, exchange, supply)
    return Exchange(give, get) if singles == (exchange,) else Net(give, get, singles)


def winning_steps(rules: Rulebook, herd: Herd, supply: Counts) -> Steps:
    """Exchanges within the turn's limit that win, or none. If one is enough, it is one."""
    if not (goals := _within_reach(rules, herd, supply)) or any(map(herd.holds, goals)):
        return ()
    if last := _last_step(rules, herd, supply, goals):
        return (last,)
    if (most := turn.most_exchanges(rules)) == 1:
        return ()
    box = tuple(map(add, herd.counts, supply))

    def look(here: Herd, made: int) -> Exchange | _Distance | None:
        if not (goals := _within_reach(rules, here, left := supply_in(box, here))):
            return None
        lacks = (worth_of(rules, from_counts(beyond(goal, here))) for goal in goals)
        return _last_step(rules, here, left, goals) or (min(lacks), made)

    def check(rounds: int, herds: int) -> None:
        remedy = "Ask solve(rules), or use a smaller exchanges_per_turn."
        check_limit(herds, MAX_HERDS, "The search for a win has reached {} herds", remedy)

    return _search(rules, herd, box, most, _simplest_first(rules), look, check)


def single_between(rules: Rulebook, herd: Herd, after: Herd, supply: Counts) -> Exchange | None:
    """The simplest single exchange that leaves `after`, cut or not."""
    gone = tuple(map(sub, herd.counts, map(min, herd.counts, after.counts)))
    for exchange in _by_give(rules).get(gone, ()):
        if exchanged(herd, exchange, supply) == after and is_affordable(
            rules, herd, exchange, supply
        ):
            return exchange
    return None


def _search(
    rules: Rulebook,
    herd: Herd,
    box: Counts,
    most: float,
    offers: _Offers,
    look: Callable[[Herd, int], Exchange | _Distance | None],
    check: Callable[[int, int], None],
) -> Steps:
    """Best-first search for at most `most` exchanges that lead from `herd` to an aim, or none.

    look  : from a herd and the number of exchanges made, the one more exchange that reaches the
            aim, or else how far away the aim is, or None if it is out of reach
    check : from the numbers of rounds and of herds so far, raises `TooLarge` past a limit
    """
    paths: dict[Counts, Steps] = {}
    waiting: list[tuple[_Distance, Counts]] = []
    found: Iterable[tuple[Herd, Steps]] = [(herd, ())]
    rounds, length_matters = 0, most <= MAX_HERDS
    while True:
        for here, path in found:
            known = paths.get(here.counts)
            if known is not None and not (length_matters and len(path) < len(known)):
                continue
            paths[here.counts], seen = path, look(here, len(path))
            if seen is None or (path and turn.begin(rules, here).won):  # No exchange follows a win.
                continue
            if isinstance(seen, Exchange):
                return (*path, seen)
            if len(path) + 1 < most:
                heapq.heappush(waiting, (seen, here.counts))
        if not waiting:
            return ()
        check(rounds := rounds + 1, len(paths))
        nearest = heapq.heappop(waiting)[1]
        found = _one_further(rules, from_counts(nearest), box, offers, paths[nearest])


def _one_further(
    rules: Rulebook, herd: Herd, box: Counts, offers: _Offers, path: Steps
) -> Iterator[tuple[Herd, Steps]]:
    """Each herd that one more exchange leaves, with the longer path."""
    counts, supply = herd.counts, supply_in(box, herd)
    for give, exchanges in offers:
        if all(map(le, give, counts)):
            for exchange in exchanges:
                if is_affordable(rules, herd, exchange, supply):
                    yield exchanged(herd, exchange, supply), (*path, exchange)


@functools.lru_cache(maxsize=1 << 15)
def _steps_of(rules: Rulebook, herd: Herd, net: Exchange, supply: Counts, most: float) -> Steps:
    """At most `most` exchanges that make `net`, or none."""
    reach, box = _reach(rules), tuple(map(add, herd.counts, supply))
    target = herd - net.give + net.get
    room = supply_in(box, target)
    may_be_cut = not all(room[:BADGER])
    trials = max(len(all_exchanges(rules)), _LEAST_TRIALS_A_HERD)

    def look(here: Herd, made: int) -> Exchange | _Distance | None:
        changes, left = tuple(map(sub, target.counts, here.counts)), most - made
        last = reach.uncut.get(changes)
        if not last and may_be_cut:
            last = single_between(rules, here, target, supply_in(box, here))
        if not last and left > 1 and reach.may_make(changes, left, room):
            return reach.distance(changes)
        return last

    def check(rounds: int, herds: int) -> None:
        what = "The search for single steps that make this exchange would try {} exchanges"
        remedy = "Make them one at a time, or use a smaller exchanges_per_turn."
        check_limit((rounds + 1) * trials, MAX_TRIALS, what, remedy)

    return _search(rules, herd, box, most, _by_give(rules).items(), look, check)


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


@functools.lru_cache(maxsize=16)
def _simplest_first(rules: Rulebook) -> _Offers:
    runs = itertools.groupby(all_exchanges(rules), lambda exchange: exchange.give.counts)
    return [(give, list(run)) for give, run in runs]


class _Reach:
    """What exchanges can do at most, which tells the search where not to look."""

    def __init__(self, rules: Rulebook) -> None:
        exchanges = all_exchanges(rules)
        self.uncut = {tuple(map(sub, x.get.counts, x.give.counts)): x for x in exchanges}
        self._worths, self._may_cut = (*rules.worth.values(), 0), rules.short_exchanges
        self.may_profit = any(self.worth(changes) > 0 for changes in self.uncut)
        columns = zip(NOTHING.counts, *self.uncut, strict=True)
        self._moves = [(min(column), max(column), math.gcd(*column) or 1) for column in columns]

    def worth(self, changes: Counts) -> int:
        return int(sum(map(mul, changes, self._worths)))

    def distance(self, changes: Counts) -> _Distance:
        """The worth that is still to be lost or gained, and then the worth that must move."""
        return abs(self.worth(changes)), self.worth(tuple(map(abs, changes)))

    def may_make(self, changes: Counts, most: float, room: Counts) -> bool:
        """False if so many exchanges cannot make these changes, and leave this room in the box.

        Rabbits, for one, move in lots of six: from here, or from the full box that a cut leaves.
        """
        for change, spare, (fall, rise, lot) in zip(changes, room, self._moves, strict=True):
            if change and not (fall and fall * most) <= change <= (rise and rise * most):
                return False
            if change % lot and not (self._may_cut and spare % lot == 0):
                return False
        return self.may_profit or self.worth(changes) <= 0


_reach = functools.lru_cache(maxsize=16)(_Reach)


def _within_reach(rules: Rulebook, herd: Herd, supply: Counts) -> list[Herd]:
    """The winning sets that the herd is worth enough for, and that the stock can complete."""
    worth = worth_of(rules, herd)
    may_profit = not isinstance(rules.exchanges, str) and _reach(rules).may_profit
    return [
        goal
        for goal in turn.winning_sets(rules, bool(herd.badger)).values()
        if (worth >= worth_of(rules, goal) or may_profit)
        and all(map(le, beyond(goal, herd), supply))
    ]


def _last_step(rules: Rulebook, herd: Herd, supply: Counts, goals: list[Herd]) -> Exchange | None:
    """A single exchange that completes one of the winning sets."""
    for goal in goals:
        spare = from_counts(beyond(herd, goal))
        for give, exchanges in _exchanges_bringing(rules, beyond(goal, herd)).items():
            if spare.holds(give):
                for exchange in exchanges:
                    if is_affordable(rules, herd, exchange, supply):
                        return exchange
    return None


@functools.lru_cache(maxsize=256)
def _exchanges_bringing(rules: Rulebook, wanted: Counts) -> dict[Herd, list[Exchange]]:
    """The exchanges that ask for all that is wanted, under what they give."""
    found: dict[Herd, list[Exchange]] = {}
    for exchange in all_exchanges(rules):
        if exchange.get.holds(from_counts(wanted)):
            found.setdefault(exchange.give, []).append(exchange)
    return found
