"""`frontier`: what one cost can be lowered to, for each amount of another.

The pairs of mean costs that plays attain make a convex set. So the play that is best for a
weighted sum of the two is a corner of it, and no play lies beyond the line through that corner.
Between two corners, the sum in which they tie finds a third, or proves that none is far off.
"""

from __future__ import annotations

import math
from collections.abc import Iterable
from typing import TYPE_CHECKING, NamedTuple

from superfarmer_math.game.rules import Rules, as_rules
from superfarmer_math.model.exchange_table import Restriction
from superfarmer_math.solver.aiming.aims import Aim, Cost, real_number
from superfarmer_math.solver.aiming.plan import Plan
from superfarmer_math.support import progress
from superfarmer_math.support.display import short_repr
from superfarmer_math.support.errors import BadInput, NotConverged, TooLarge
from superfarmer_math.support.listing import Listing
from superfarmer_math.support.threads import thread_count

if TYPE_CHECKING:
    from superfarmer_math.solver.aiming.search import Search

MAX_VALUES = 200_000_000
"""In all the plans that a frontier may need: about the root of its extent over the tolerance."""

_SAME = 1e-9


class TradeOff(NamedTuple):
    """A row of `frontier`.

    Attributes
    ----------
    first, second : float
        The plan's mean cost from the start, by each aim. They are bounded, by its chain.
    plan : Plan
        The best play for some weighted sum of the two.
    """

    first: float
    second: float
    plan: Plan


def frontier(
    rules: Rules | None,
    first: Aim,
    second: Aim,
    tolerance: float = 0.01,
    *,
    never_get: Iterable[str] = (),
    never_give: Iterable[str] = (),
    threads: int | None = None,
) -> Listing[TradeOff]:
    """The trade-off between two costs, from the best play in the first to the best in the second.

    A point on the line between two rows is attained by drawing lots for their plans.

    Parameters
    ----------
    rules : Rules or None
        Any game that `solve` takes. None is the classic one.
    first, second : Aim
        Two from `aims.cost`.
    tolerance : float
        No play beats the line through the rows by more than this in both costs. It is proved.
    never_get, never_give, threads
        As for `optimize`.

    Returns
    -------
    Listing of TradeOff
        Rising in `first` and falling in `second`. One row, if one play is best in both.

    Raises
    ------
    NoAnswer
        If no play is sure to win from the start.
    TooLarge
        If the tolerance calls for more plans than fit in about 2 GB.
    """
    rules, threads = as_rules(rules), thread_count(threads)
    if not isinstance(first, Cost) or not isinstance(second, Cost):
        other = second if isinstance(first, Cost) else first
        raise BadInput(
            "A frontier needs two aims from aims.cost, such as cost() and cost(turn=0, wolf=1), "
            f"not {short_repr(other)}."
        )
    if (tolerance := real_number(tolerance, "The tolerance")) <= 0:
        raise BadInput(f"The tolerance must be above 0, but is {tolerance:g}.")
    restriction = Restriction.of(never_get, never_give)
    with progress.working("Finding the frontier"):
        from superfarmer_math.solver.aiming.search import Search  # It loads numba.

        rows = _corners(Search(rules, restriction, threads), first, second, tolerance)
    caption = f"first: {first._prices()}\nsecond: {second._prices()}"
    return Listing(rows, caption, TradeOff)


def _corners(search: Search, first: Cost, second: Cost, tolerance: float) -> list[TradeOff]:
    def best_for(share: float) -> Plan:
        pairs = zip(vars(first).values(), vars(second).values(), strict=True)
        aim = Cost(*(share * one + (1 - share) * other for one, other in pairs))
        return Plan(aim, search.best_for(aim))

    left, right = (_row(best_for(share), first, second) for share in (1.0, 0.0))
    extent = max(min(right.first - left.first, left.second - right.second), 0)
    if math.sqrt(extent / tolerance) * len(left.plan._proved.play.values) > MAX_VALUES:
        raise TooLarge(f"A tolerance of {tolerance:g} needs too many plans. Use a larger one.")
    rows, waiting = [left], [right]
    while waiting:
        left, right = rows[-1], waiting[-1]
        if _no_worse(right, left):
            rows.pop()
            rows = rows or [waiting.pop()]
            continue
        if _no_worse(left, right):
            waiting.pop()
            continue
        saved, paid = left.second - right.second, right.first - left.first
        share = saved / (saved + paid)
        plan, tied = best_for(share), share * left.first + (1 - share) * left.second
        if tied - plan.bounds()[0] <= tolerance:
            rows.append(waiting.pop())
        elif tied - plan.bounds()[1] > max(tolerance / 2, 4 * _SAME * tied):
            waiting.append(_row(plan, first, second))
        else:
            raise NotConverged(
                f"A tolerance of {tolerance:g} is finer than the costs can be proved. "
                "Use a larger one."
            )
    return rows


def _row(plan: Plan, first: Cost, second: Cost) -> TradeOff:
    from superfarmer_math import events

    plan._check_answer(plan.rules.start)
    chain, plan._last_chain = plan.chain(), None  # Many chains would take much memory.
    amounts = events.raid("fox"), events.raid("wolf"), events.worth_lost()
    means = [chain.expected_turns(), *map(chain.mean, amounts)]
    one, other = (
        math.fsum(price * mean for price, mean in zip(vars(aim).values(), means, strict=True))
        for aim in (first, second)
    )
    return TradeOff(one, other, plan)


def _no_worse(one: TradeOff, other: TradeOff) -> bool:
    """In both costs, up to their errors."""
    return one.first <= other.first * (1 + _SAME) and one.second <= other.second * (1 + _SAME)
