"""The search for exchanges that win before the roll. It needs no solved game."""

import functools
import heapq
import operator

from superfarmer_math.game import turn
from superfarmer_math.game.exchange import Exchange, all_exchanges, exchanged, is_affordable
from superfarmer_math.game.herd import Counts, Herd, from_counts, supply_in
from superfarmer_math.game.rules import Rules
from superfarmer_math.support.errors import TooLarge

MAX_HERDS = 200_000

Steps = tuple[Exchange, ...]


def winning_steps(rules: Rules, herd: Herd, supply: Counts) -> Steps:
    """Exchanges within the turn's limit that win, or none. If one is enough, it is one."""
    if not (goals := _within_reach(rules, herd, supply)) or any(map(herd.holds, goals)):
        return ()
    if last := _last_step(rules, herd, supply, goals):
        return (last,)
    most, box = turn.most_exchanges(rules), tuple(map(operator.add, herd.counts, supply))
    paths: dict[Herd, Steps] = {herd: ()}
    waiting = [(0, 0, herd)] if most > 1 else []  # The herd that lacks the least is tried first.
    while waiting:
        here = heapq.heappop(waiting)[-1]
        path, supply = paths[here], supply_in(box, here)
        for step in all_exchanges(rules):
            if not is_affordable(rules, here, step, supply):
                continue
            after, longer = exchanged(here, step, supply), (*path, step)
            if after in paths and (most > MAX_HERDS or len(paths[after]) <= len(longer)):
                continue
            paths[after], left = longer, supply_in(box, after)
            if goals := _within_reach(rules, after, left):
                if last := _last_step(rules, after, left, goals):
                    return *longer, last
                if len(longer) + 1 < most:
                    lacks = min(rules.worth_of(from_counts(beyond(goal, after))) for goal in goals)
                    heapq.heappush(waiting, (lacks, len(longer), after))
        if len(paths) > MAX_HERDS:
            raise TooLarge(
                f"The search for a win from {herd} is past the limit of {MAX_HERDS:,} herds. "
                "Ask solve(rules), or use a smaller exchanges_per_turn."
            )
    return ()


def beyond(herd: Herd, other: Herd) -> Counts:
    """What `herd` has more of than `other`."""
    return tuple([more if more > 0 else 0 for more in map(operator.sub, herd.counts, other.counts)])


def _within_reach(rules: Rules, herd: Herd, supply: Counts) -> list[Herd]:
    """The winning sets that the herd is worth enough for, and that the stock can complete."""
    worth = rules.worth_of(herd)
    return [
        goal
        for goal in turn.winning_sets(rules, bool(herd.badger)).values()
        if (worth >= rules.worth_of(goal) or _allows_profit(rules))
        and all(map(operator.le, beyond(goal, herd), supply))
    ]


def _last_step(rules: Rules, herd: Herd, supply: Counts, goals: list[Herd]) -> Exchange | None:
    """A single exchange that completes one of the winning sets."""
    for goal in goals:
        spare = from_counts(beyond(herd, goal))
        for give, exchanges in _exchanges_bringing(rules, beyond(goal, herd)).items():
            if spare.holds(give):
                for exchange in exchanges:
                    if is_affordable(rules, herd, exchange, supply):
                        return exchange
    return None


def _allows_profit(rules: Rules) -> bool:
    return not isinstance(rules.exchanges, str) and _lists_a_profit(rules)


@functools.lru_cache(maxsize=32)
def _lists_a_profit(rules: Rules) -> bool:
    return any(rules.worth_of(x.get) > rules.worth_of(x.give) for x in all_exchanges(rules))


@functools.lru_cache(maxsize=256)
def _exchanges_bringing(rules: Rules, wanted: Counts) -> dict[Herd, list[Exchange]]:
    """The exchanges that ask for all that is wanted, under what they give."""
    found: dict[Herd, list[Exchange]] = {}
    for exchange in all_exchanges(rules):
        if exchange.get.holds(from_counts(wanted)):
            found.setdefault(exchange.give, []).append(exchange)
    return found
