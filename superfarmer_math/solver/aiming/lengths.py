"""The least mean cost of a game's length, and the least mean of its tail, by backward induction.

A turn that begins unwon costs that turn's step of the cost. Once the steps stay the same, the best
solo play is best, so the induction starts from its expected turns times that step.

The mean of the longest `share` of lengths N is the least over k of k + E max(N - k, 0) / share
(Rockafellar and Uryasev). For each k that is a cost of the length, whose first k turns are free. So
one induction gives G(k), the least E max(N - k, 0), for every k.
"""

from __future__ import annotations

import dataclasses
import itertools
import math
import sys
from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np

from superfarmer_math.model.herds import Herds
from superfarmer_math.solver.aiming.search import Proved, Search
from superfarmer_math.solver.finite_horizon import MAX_TURNS, BackwardInduction, Ending
from superfarmer_math.solver.proof import ROUNDING
from superfarmer_math.solver.values import ValueTable
from superfarmer_math.support.arrays import Floats
from superfarmer_math.support.errors import check_limit

_SAME_STEP = 1e-11
"""Steps this close to the last count as it: those of `0.1 * turns` differ, but only by rounding."""


class Timed(NamedTuple):
    """What a plan that counts turns holds. Past the induction's turns it is the best solo play."""

    proved: Proved  # Its figures are for the first turn, less the `offset`.
    induction: BackwardInduction
    cost: Callable[[int], float]  # of a game of so many turns
    offset: float = 0.0
    notes: tuple[str, ...] = ()

    def figures(self, turn: int, leaves: Herds) -> Floats:
        """(n,): the mean cost of a whole game in which this turn's choice leaves (n, 8) herds."""
        later = self.induction.table(max(self.induction.turns - turn, 0))
        return self.cost(turn) + later.of_rolls(leaves)


def least_cost_of_length(search: Search, costs: Sequence[float]) -> Timed:
    """`costs[n]` is that of n turns, and they go on rising by their last step."""
    *steps, last = (after - before for before, after in itertools.pairwise(costs))
    doubt = 0.0  # The value is off by no larger a share than any step is.
    while steps and abs(steps[-1] - last) <= _SAME_STEP * last:
        if (step := steps.pop()) != last:
            doubt = max(doubt, abs(step - last) / min(step, last))
    induction, up_to = _induction(search, steps, last, doubt), len(costs) - 1

    def cost(turns: int) -> float:
        return costs[min(turns, up_to)] + last * max(turns - up_to, 0)

    proved = _proved(search, induction.table(len(steps)), induction.error(len(steps)))
    return Timed(proved, induction, cost, costs[0])


def least_tail(search: Search, share: float) -> Timed:
    """Its figures are each herd's own least tail. Its play has the k that is best for the start."""
    fastest, start = search.fastest, search.rules.start
    sure = fastest.values < np.inf
    # With at most M turns to expect, G(k) <= M (1 - 1 / M) ** k. So the search ends by this turn.
    longest = fastest.values.max(initial=1, where=sure)
    most = 0 if share == 1 else math.ceil(longest * (1 - math.log(share))) + 1
    check_limit(most, MAX_TURNS, "This tail may need {} turns planned", "Use a larger share.")
    induction = _induction(search, [0.0] * most, 1 / share)
    least, wins_next, best_k = np.full(len(sure), np.inf), math.inf, 0
    for k in range(most + 1):
        table = induction.table(k)
        np.minimum(least, k + table.values, out=least)
        wins_next = min(wins_next, k + table.wins_next)
        if k + induction.value(start, k) < best_k + induction.value(start, best_k):
            best_k = k
        # G falls by at most 1 a turn, so no later k gives less than k + G(k).
        if k and (k + share * table.values >= least).all():
            break
    induction.cut_to(best_k)

    def cost(turns: int) -> float:
        return best_k + max(turns - best_k, 0) / share

    note = (
        f"The plan's tail begins after turn {best_k:,}. A value is {best_k:,} plus the mean of the "
        f"turns past that divided by {share:g}, so no choice has less."
    )
    figures = dataclasses.replace(table, values=least, wins_next=wins_next)
    return Timed(_proved(search, figures, induction.error(k)), induction, cost, notes=(note,))


def _induction(
    search: Search, steps: list[float], last: float, doubt: float = 0.0
) -> BackwardInduction:
    """The first turns cost these `steps`, and every later one the `last`, to a relative `doubt`."""
    ending = Ending(search.fastest, last, search.fastest.tolerance + doubt if last else 0.0)
    return BackwardInduction(search, [0.0, *reversed(steps)], ending)


def _proved(search: Search, figures: ValueTable, error: float) -> Proved:
    # The steps and the figures are rounded too, and a product of tiny chances can underflow.
    return Proved(search.fastest, figures, error * (1 + 2 * error) + ROUNDING, sys.float_info.min)
