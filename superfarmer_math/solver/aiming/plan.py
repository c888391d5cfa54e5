"""`optimize` and its `Plan`, the best play for one aim; and `frontier`, for two that conflict."""

from __future__ import annotations

import math
from collections.abc import Iterable, Iterator
from typing import Any, NamedTuple

import numpy as np

from superfarmer_math.chain.answer import Answer, answer
from superfarmer_math.game.checks import herd_or_start
from superfarmer_math.game.exchange import Exchange
from superfarmer_math.game.herd import Herd, HerdLike
from superfarmer_math.game.rules import Rules, as_rules
from superfarmer_math.model.exchange_table import Restriction
from superfarmer_math.solver import stored
from superfarmer_math.solver.aiming.aims import Aim, Cost, real_number
from superfarmer_math.solver.aiming.lengths import Timed
from superfarmer_math.solver.aiming.search import Search
from superfarmer_math.solver.proof import why_no_sure_win
from superfarmer_math.solver.solved_play import Decider, SolvedPlay
from superfarmer_math.support import progress
from superfarmer_math.support.arrays import Floats
from superfarmer_math.support.display import bound_text, short_repr
from superfarmer_math.support.errors import BadInput, NoAnswer, NotConverged, check_limit
from superfarmer_math.support.listing import Listing
from superfarmer_math.support.threads import thread_count

PICKLE_VERSION = 2
"""Version 1 also held the tables, and had the rules and the restriction inside them."""

MAX_VALUES = 200_000_000
"""In all the plans that a frontier may need: about the root of its extent over the tolerance."""

_SAME = 1e-9


def optimize(
    rules: Rules | None,
    aim: Aim,
    *,
    never_get: Iterable[str] = (),
    never_give: Iterable[str] = (),
    threads: int | None = None,
) -> Plan:
    """The solo play that is best for an aim, for every herd.

    Parameters
    ----------
    rules : Rules or None
        Any game that `solve` takes. None is the classic one.
    aim : Aim
        From `aims.cost`, `aims.length`, `aims.risk`, `aims.tail` or `aims.unraided`.
    never_get, never_give : iterable of str
        Animals that no exchange may ask for, or hand over.
    threads : int, optional
        By default every core is used. The answer is the same for any number.

    Returns
    -------
    Plan

    Raises
    ------
    NoAnswer
        If the aversion is so large that the start's value is infinite, though it is sure to win.
    NotConverged
        If no bound can be proved: near such an aversion, or where play can stall at no cost.
    TooLarge
        If the rules are past a limit of the solver, or a tail may need over 10,000 turns planned.

    Examples
    --------
    >>> import superfarmer_math as sf
    >>> rules = sf.Rules(stock=sf.Herd(12, 4, 3, 2, 1, 1, 1))
    >>> round(sf.optimize(rules, sf.aims.unraided("wolf")).value(), 6)
    0.347191
    """
    if not isinstance(aim, Aim):
        raise BadInput(
            "The aim must be one such as aims.cost(lost=0.1), aims.risk(0.03) or "
            f'aims.unraided("wolf"), not {short_repr(aim)}.'
        )
    rules, threads = as_rules(rules), thread_count(threads)
    restriction = Restriction.of(never_get, never_give)
    with progress.working(f"Finding {aim}"):
        return Plan(aim, Search(rules, threads, restriction))


class PlanChoice(NamedTuple):
    """A row of `Plan.advise`: an exchange or None, the herd that it leaves, and its figures.

    `value` counts this turn and the plan afterwards, and for an aim about the length also the turns
    before. `loss` is how much worse that is than the best, and is 0 within the error of the values.
    """

    exchange: Exchange | None
    leaves: Herd
    value: float
    loss: float


class Plan(SolvedPlay):
    """The best play for an aim, made by `optimize`. It is a strategy: call it with a herd.

    Its numbers are *bounded*: floats whose error `bounds` gives. It can be pickled, and is found
    again when the pickle is opened, since a stored number proves nothing. A plan for `aims.length`
    or `aims.tail` counts turns, so its `best_exchange` and `advise` heed `turn`.

    Examples
    --------
    >>> import superfarmer_math as sf
    >>> rules = sf.Rules(stock=sf.Herd(12, 4, 3, 2, 1, 1, 1))
    >>> plan = sf.optimize(rules, sf.aims.cost(fox=2, wolf=10))
    >>> round(plan.value(), 4)
    70.8775
    """

    def __init__(self, aim: Aim, search: Search) -> None:
        self._aim, found = aim, aim._best(search)
        self._timed = found if isinstance(found, Timed) else None
        self._proved = found.proved if isinstance(found, Timed) else found
        turns = self._timed.induction.turns if self._timed else 0
        super().__init__(search.rules, search.restriction, turns + 1)

    @property
    def aim(self) -> Aim:
        """What it plays for."""
        return self._aim

    def value(self, herd: HerdLike | None = None) -> Answer:
        """The best value of a game that starts with this herd, in the aim's unit."""
        herd = herd_or_start(self.rules, herd)
        low = high = value = float(self._in_unit(np.array(self._proved.figures.of_herd(herd))))
        if value < math.inf and not self.rules.has_won(herd):
            low, high = self._proved.around(value)
        if self._timed and (offset := self._timed.offset) and value < math.inf:
            value, low, high = value + offset, low + offset, high + offset
            low, high = math.nextafter(low, -math.inf), math.nextafter(high, math.inf)
        return answer(value, (low, min(high, 1.0) if self._aim.unit == "chance" else high))

    def bounds(self, herd: HerdLike | None = None) -> tuple[float, float]:
        """Two floats that are proved to enclose the best value, rounding counted."""
        return self.value(herd).bounds()

    def __str__(self) -> str:
        return f"{self._aim}: {self.value():.7g}"

    def __repr__(self) -> str:
        if (bounds := self.bounds())[0] == math.inf:
            summary = "no strategy is sure to win"
        else:
            summary = f"{self.value():.7g}, proved to {bound_text(bounds[1] - bounds[0], '.0e')}"
        return f"<Plan for {self._aim}, in {self._game_in_words()}: {summary}>"

    def __getstate__(self) -> dict[str, Any]:
        state = stored.question_of(self.rules, self._proved.play.restriction)
        state |= {"version": PICKLE_VERSION, "aim": [type(self._aim).__name__, vars(self._aim)]}
        return state | {"checksum": stored.checksum(state)}

    def __setstate__(self, state: dict[str, Any]) -> None:
        stored.check(state, "plan", PICKLE_VERSION)
        name, fields = state["aim"]
        kinds: dict[str, Any] = {kind.__name__: kind for kind in Aim.__subclasses__()}
        if name not in kinds:
            raise BadInput(
                f"This plan has the aim {short_repr(name)}, which this release does not know. "
                "Upgrade superfarmer_math."
            )
        asked = state["tables"]["play"][0] if state["version"] == 1 else state
        rules, restriction = stored.question_in(asked)
        with progress.working("Checking the proof"):
            search = Search(rules, thread_count(None), restriction)
            Plan.__init__(self, kinds[name](**fields), search)

    def _in_unit(self, values: Floats) -> Floats:
        return self._aim._figures(values, self._proved.figures.objective)

    def _deciders(self, turn: int) -> Iterator[Decider]:
        """Where all is lost, by a sure raid or an infinite risk, it just plays to win."""
        proved = self._proved
        if self._timed and turn < self.steady_from:
            yield self._timed.induction.decider(self.steady_from - turn)
            return
        yield Decider(proved.play, proved.hopeless if proved.fastest else None)
        if proved.fastest:
            yield Decider(proved.fastest)

    def _advice(self, herd: Herd, turn: int, others: Herd, made: int) -> Listing[PlanChoice]:
        ranking, figures = self._ranked(herd, turn, others, made), self._proved.figures
        if timed := self._timed:
            values, notes = timed.figures(turn, ranking.leaves), timed.notes
        else:
            rolling, notes = figures.of_rolls(ranking.leaves), ()
            values = self._in_unit(figures.objective.before(rolling))
        loss = np.subtract(values, values[:1], np.zeros(len(values)), where=ranking.excess > 0)
        loss = np.where(np.abs(loss) > self._proved.absolute, np.abs(loss), 0.0)
        ranking = ranking._replace(values=values, excess=loss)
        aim = f"in turn {turn:,}, " * bool(timed) + f"for {self._aim}"
        return self._listed(PlanChoice, ranking, herd, others, aim, *notes)

    def _check_answer(self, herd: Herd) -> None:
        if self.value(herd) < math.inf:
            return
        if (fastest := self._proved.fastest) and fastest.of_herd(herd) < math.inf:
            raise NoAnswer(f"From {herd} every play's risk is infinite. Use a smaller aversion.")
        raise NoAnswer(
            f"No strategy is sure to win from {herd}, so every choice has an infinite value: "
            f"{why_no_sure_win(fastest or self._proved.play, herd)}."
        )


class TradeOff(NamedTuple):
    """A row of `frontier`: the best plan for some weighted sum of the two costs.

    `first` and `second` are its mean costs from the start. They are bounded, by its chain.
    """

    first: Answer
    second: Answer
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
        If no strategy is sure to win from the start.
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
        rows = _corners(Search(rules, threads, restriction), first, second, tolerance)
    caption = f"first: {first._prices()}\nsecond: {second._prices()}"
    return Listing(rows, caption, TradeOff)


def _corners(search: Search, first: Cost, second: Cost, tolerance: float) -> list[TradeOff]:
    """The pairs of mean costs that plays attain make a convex set, and these are its corners.

    The play that is best for a weighted sum of the two is a corner, and no play lies beyond the
    line through it. Between two corners, the sum in which they tie finds a third, or proves that
    none is far off.
    """

    def best_for(share: float) -> Plan:
        pairs = zip(vars(first).values(), vars(second).values(), strict=True)
        aim = Cost(*(share * one + (1 - share) * other for one, other in pairs))
        return Plan(aim, search)

    left, right = (_row(best_for(share), first, second) for share in (1.0, 0.0))
    extent = max(min(right.first - left.first, left.second - right.second), 0)
    values = math.sqrt(extent / tolerance) * len(search.fastest.values)
    what = f"A tolerance of {tolerance:g} needs too many plans: they may hold {{}} values"
    check_limit(values, MAX_VALUES, what, "Use a larger one.")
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
    return TradeOff(_priced(first, means), _priced(second, means), plan)


def _priced(aim: Cost, means: list[Answer]) -> Answer:
    """The mean cost at the aim's prices. No term is negative, so rounding only scales it."""
    terms = [(price, mean) for price, mean in zip(vars(aim).values(), means, strict=True) if price]
    low, high = (math.fsum(price * mean.bounds()[end] for price, mean in terms) for end in (0, 1))
    value = math.fsum(price * mean for price, mean in terms)
    return answer(value, (low * (1 - 2 * math.ulp(1)), high * (1 + 2 * math.ulp(1))))


def _no_worse(one: TradeOff, other: TradeOff) -> bool:
    """In both costs, up to their errors."""
    return one.first <= other.first * (1 + _SAME) and one.second <= other.second * (1 + _SAME)
