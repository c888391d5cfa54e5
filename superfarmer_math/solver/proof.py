"""Why a table of expected turns is right. docs/method.md has the proofs.

Let v be finite and at least 1 on herds that have not won, and let one simultaneous Bellman step
move it by at most d < 1 in every herd. Then v / (1 + d) <= optimum <= v / (1 - d). That d, with
rounding counted, is the *residual*.

Where v is infinite, a search shows that no strategy is sure to win. This is almost-sure
reachability:

    alive = the largest set A from each herd of which a win can be reached by choices that stay in A

A herd stays alive while it has a path to a win by choices that never risk a dead herd. Dropping
the others makes more choices risky, so the search repeats until it drops none. The Bellman
kernels do the search on three marks: 0 for a herd with a path, 1 for none yet, inf for dead.
The mean of these is below 1 just when a roll can reach a path and cannot reach a dead herd, and
whole-number weights make that test exact.
"""

from __future__ import annotations

import math
from typing import TYPE_CHECKING

import numpy as np

from superfarmer_math.game.herd import NOTHING, Herd
from superfarmer_math.game.pieces import ANIMALS, display_name
from superfarmer_math.model.herds import as_herds
from superfarmer_math.solver.values import ValueTable
from superfarmer_math.support import progress
from superfarmer_math.support.arrays import Floats, Indices, Integers
from superfarmer_math.support.errors import NotConverged

if TYPE_CHECKING:
    from superfarmer_math.model.grid import Grid
    from superfarmer_math.solver.bellman import Bellman
    from superfarmer_math.support.arrays import Floats

ROUNDING = 64 * 2.0**-53
"""The relative error of one Bellman step in floats. A step sums at most 49 products of one sign,
divides once and adds once, and a minimum is exact: 51 roundings. Roll costs or a discount add
under 10."""


def prove(
    bellman: Bellman, values: Floats, stepped: Floats | None = None, claimed: float = math.inf
) -> float:
    """The d of the theorem for a table of the core, of which no cell is taken on trust.

    To save work, `stepped` may be `bellman.stepped` of this table, if that was the last step taken.
    A `claimed` d is refused if the step refutes it, whatever the rounding.
    """
    if not values.min(initial=1) >= 1:  # Also true of a NaN, which the kernels must not meet.
        cell = int(np.argmin(values >= 1))
        raise _refusal(bellman, cell, f"is {values[cell]}, yet it needs at least 1 turn")
    residual = _residual(bellman, values, whole_step(bellman, values, stepped), claimed)
    _check_infinite(bellman, values)
    return residual


def bounds(value: float, residual: float) -> tuple[float, float]:
    """A pair that holds the optimum, rounded outwards."""
    low, high = value / math.nextafter(1 + residual, 2), value / math.nextafter(1 - residual, 0)
    return math.nextafter(low, 0), math.nextafter(high, math.inf)


def whole_step(bellman: Bellman, values: Floats, stepped: Floats | None = None) -> Floats:
    """A Bellman step of every herd in the core. It completes `stepped`, if that is given."""
    if stepped is None:
        scope, stepped = bellman.whole, np.full(bellman.size, np.nan)
    else:
        scope = bellman.outside(bellman.unsettled)
    bellman.step(scope, values, bellman.objective.wins_next, bellman.objective.cost, stepped)
    return stepped


def residual_between(values: Floats, stepped: Floats) -> float:
    """The d of finite values and their step: the largest |Tv - v|, plus the rounding."""
    moved = float(np.abs(stepped - values).max(initial=0))
    return (moved + ROUNDING * float(stepped.max(initial=0))) * (1 + ROUNDING)


def _residual(bellman: Bellman, values: Floats, stepped: Floats, claimed: float) -> float:
    """The largest |Tv - v| over the finite values, plus the rounding. It uses up `stepped`."""
    if not len(values):
        return ROUNDING
    if values.max() == math.inf:
        finite = values < math.inf
        values, stepped = np.where(finite, values, 1.0), np.where(finite, stepped, 1.0)
    rounding = ROUNDING * float(stepped.max())
    change = np.abs(np.subtract(stepped, values, out=stepped), out=stepped)
    moved = float(change[worst := int(change.argmax())])
    residual = (moved + rounding) * (1 + ROUNDING)
    if not residual < 1:
        needed = "a proof needs less than 1"
    elif moved - rounding > claimed:
        needed = f"the table claims at most {claimed:.3g}"
    else:
        return residual
    raise _refusal(bellman, worst, f"moves by {moved:.3g} in one Bellman step, and {needed}")


def _refusal(bellman: Bellman, cell: int, fault: str) -> NotConverged:
    row = int(bellman.core.searchsorted(cell, "right")) - 1
    herd = _herd_in(bellman.grid, row, cell - int(bellman.core[row]))
    return NotConverged(f"The values prove no bound: that of the herd with {herd} {fault}.")


def _herd_in(grid: Grid, row: int, rabbits: int) -> Herd:
    return as_herds(grid.herds_of(np.array([row * grid.sizes[0] + rabbits])))[0]


def verify(table: ValueTable, threads: int) -> float:
    """The whole proof again, for a table from anywhere: its d, or `NotConverged` naming a herd.

    Only the rules and the restriction are taken as given, and the core is found anew from them. The
    table's own claim, `tolerance`, is refused if a step refutes it. Another release may round its
    sums otherwise, so d can exceed a true claim by twice the allowance for rounding.
    """
    if table.won != 0 or table.relative_tolerance != 0 or not 0 <= table.tolerance < 1:
        raise NotConverged("The values prove no bound: they are not a table of expected turns.")
    if not table.grid.winning_sets:
        _check_layout(table, np.zeros(table.grid.rows + 1, np.int32), math.inf)
        return 0.0
    with progress.working("Checking the proof"):
        from superfarmer_math.solver.bellman import Bellman  # It loads numba.

        bellman = Bellman(table.rules, table.restriction, threads)
        _check_layout(table, bellman.core, 1.0)
        # A copy, as the kernels are compiled for one kind of array.
        return prove(bellman, np.array(table.values, np.float64), claimed=table.tolerance)


def _check_layout(table: ValueTable, core: Indices, wins_next: float) -> None:
    """Refuses a table that stores other herds than the core, or misvalues those outside it."""
    if table.core.shape != core.shape or table.core[0] != 0:
        fault = "their rows are not those of this stock"
    elif len(rows := np.flatnonzero(table.core[1:] != core[1:])):
        row = int(rows[0])
        rabbits = max(min(int(table.core[row + 1]), int(core[row + 1])) - int(core[row]), 0)
        herd = _herd_in(table.grid, row, rabbits)
        fault = f"the stored herds differ from the core of these rules, first at {herd}"
    elif table.values.shape != (core[-1],):
        fault = f"there are {table.values.size:,} of them, for a core of {core[-1]:,} herds"
    elif table.wins_next != wins_next:
        fault = f"an unwon herd outside the core needs {wins_next:g} turns, not {table.wins_next:g}"
    else:
        return
    raise NotConverged(f"The values prove no bound: {fault}.")


def proper_policy(bellman: Bellman) -> Floats:
    """Leaves in `bellman.chosen` a *proper* policy: one that is sure to win from every live herd.

    In the table that it returns, settled herds have their value and dead ones inf. The others have
    a rank: their choice can roll to a lower one, so a joker that is greedy for it is proper too.
    """
    unsettled = alive = bellman.cells_of(bellman.unsettled)
    found = alive[bellman.exits[alive]]  # While no herd is dead, these need no search.
    while True:
        ranks, chosen = search_backwards(bellman, unsettled, alive, found)
        if np.isfinite(ranks[alive]).all():
            bellman.chosen[:] = chosen
            return ranks
        alive, found = alive[np.isfinite(ranks[alive])], found[:0]


def search_backwards(
    bellman: Bellman, unsettled: Integers, waiting: Integers, found: Integers
) -> tuple[Floats, Indices]:
    """Each herd's rank, or inf if it has no safe path to a win, and the choice that gave it.

    unsettled, waiting, found : cells; those of them that are alive; and those known to have a path
    """
    marks, ranks = np.zeros(bellman.size), bellman.settled_values(wins_next=1.0, cost=1.0)
    marks[unsettled] = ranks[unsettled] = np.inf
    marks[waiting] = 1
    stepped, chosen = np.empty(bellman.size), np.full(bellman.size, -1, np.int32)
    scope, covered, rank = bellman.unsettled, len(unsettled), 3
    marks[found], ranks[found], chosen[found] = 0, rank, bellman.chosen[found]
    waiting = waiting[marks[waiting] == 1]
    while len(waiting):
        progress.report(f"finding a sure way to win for {len(waiting):,} herds")
        if len(waiting) < covered // 2:
            scope, covered = bellman.scope_of(waiting), len(waiting)
        bellman.step(scope, marks, 0.0, 0.0, stepped)
        found, rank = waiting[stepped[waiting] < 1], rank + 1
        if not len(found):
            break
        marks[found], ranks[found], chosen[found] = 0, rank, bellman.chosen[found]
        marks[waiting[stepped[waiting] == np.inf]] = np.inf  # Every choice is a risk, for good.
        waiting = waiting[marks[waiting] == 1]
    return ranks, chosen


def _check_infinite(bellman: Bellman, values: Floats) -> None:
    """Refuses an infinite value for a herd that some play is sure to win from.

    A step cannot show this, for a set of herds that risk each other stays infinite under it. So
    each is in doubt until it has no path to a finite herd that avoids those already proved dead.
    """
    doubted = np.flatnonzero(values == np.inf)
    marks, stepped = np.zeros(bellman.size), np.empty(bellman.size)
    while len(doubted):
        marks[doubted], waiting, scope = 1, doubted, bellman.scope_of(doubted)
        while len(waiting):
            bellman.step(scope, marks, 0.0, 0.0, stepped)
            found = stepped[waiting] < 1
            if not found.any():
                break
            marks[waiting[found]], waiting = 0, waiting[~found]
        if not len(waiting):
            fault = f"is infinite, yet a play is sure to win from it ({len(doubted):,} are so)"
            raise _refusal(bellman, int(doubted[0]), fault)
        marks[waiting] = np.inf
        doubted = doubted[marks[doubted] == 0]


def why_no_sure_win(table: ValueTable, herd: Herd) -> str:
    """The plainest reason why no strategy is sure to win from a herd, as the end of a sentence."""
    rules = table.rules
    if not table.grid.winning_sets:
        short = next(animal for animal in ANIMALS if rules.goal[animal] > rules.box[animal])
        needed = f"{rules.goal[short]} {display_name(short, rules.goal[short])}"
        cause = "the stock has" if rules.box[short] == rules.stock[short] else "hold_at_most allows"
        return f"the goal needs {needed}, and {cause} {rules.box[short]}"
    if list(rules.roll_outcomes(NOTHING)) == [NOTHING]:
        if not herd:
            return "these dice never start a herd, which takes a double"
        if NOTHING in rules.roll_outcomes(herd.replace(badger=0)):
            return "a predator can take everything, and these dice never start a new herd"
    if any(table.restriction):
        return "the goal may be out of reach for a play that keeps to never_get and never_give"
    if not isinstance(rules.exchanges, str):
        return "the goal may be out of reach with only the listed exchanges"
    if not (table.values < math.inf).any():
        return "only herds that are one exchange from the goal can count on reaching it"
    return "every play can be left with a herd that no rolls and exchanges bring to the goal"
