"""Kernels for the second half of a Bellman update: the mean value over the rolls.

    W(herd) = the mean over the outcomes of the least, by the joker's use, of roll cost + V(after)

A herd that a roll leaves is in the core and has its V in `values`, or wins with its next choice
and is worth `wins_next`, or has won and is worth 0, or `prize` in `roll`. An *outcome* is a pair of
faces, a *case* is an outcome with one use of the joker, and a herd's *guard* says which dogs it
has. Shared arguments:

axes, steps  : the grid and the roll, from `model.grid`
roll_costs   : what losses cost, or None. numba then compiles the kernel without that code
core         : (rows + 1,) row r of `values` is `core[r]:core[r + 1]`, in order of rabbits
rolled_from  : (rows + 1,) the same for `rolling`, which holds W
scratch      : from `scratch_for`, one for each call. Making arrays in a kernel slows its compiling
"""

from typing import NamedTuple

import numpy as np
from numpy import uint64  # An unsigned index spares numba's test for a negative one.

from superfarmer_math.model.grid import EARNS_BADGER, Axes, RollSteps
from superfarmer_math.solver.objective import FOX, WOLF, WORTH, RollCosts
from superfarmer_math.support.arrays import Floats, Indices, Integers, Mask
from superfarmer_math.support.compiling import inline_kernel, kernel

KNOWN = -1
"""Stands for a herd whose value is no unknown: it has won, is about to, or is held still."""

Whole = int | np.int64  # The same to numba, which takes a literal for a type of its own.


class Scratch(NamedTuple):
    """Room for one row. Its arrays by rabbits have a place more than the row."""

    landed: Integers  # (cases,) the row after each case, plus EARNS_BADGER if a loss earns it
    lost: Integers  # (cases,) the loss of all but rabbits
    total: Floats  # by rabbits: the weighted sum so far
    least: Floats  # by rabbits: the least over one outcome's uses of the joker
    # By rabbits: the weight that lands near the goal, and that wins, as differences from one
    # count to the next. They are whole numbers, so summing them is exact.
    next_steps: Floats
    won_steps: Floats


def scratch_for(axes: Axes, steps: RollSteps) -> Scratch:
    landed, lost = np.zeros((2, len(steps.keeps_joker)), np.int64)
    total, least, next_steps, won_steps = np.zeros((4, axes.sizes[0] + 1))
    return Scratch(landed, lost, total, least + np.inf, next_steps, won_steps)


@inline_kernel
def land(row: Whole, axes: Axes, table: Integers, sums: Integers) -> tuple[np.uint64, np.uint64]:
    """Adds up a row's lines of `table`. Returns its guard, and 1 if it has the badger.

    table : (guards, lines, cases) `RollSteps.row_step`, or `RollCosts.losses`
    sums  : (cases,) filled
    """
    sizes, first = axes.sizes, axes.first
    rest, sheep = divmod(uint64(row), uint64(sizes[1]))
    rest, pig = divmod(rest, uint64(sizes[2]))
    rest, cow = divmod(rest, uint64(sizes[3]))
    rest, horse = divmod(rest, uint64(sizes[4]))
    rest, small_dog = divmod(rest, uint64(sizes[5]))
    badger, big_dog = divmod(rest, uint64(sizes[6]))
    guard = uint64((small_dog > 0) + 2 * (big_dog > 0))
    for case in range(len(sums)):
        sums[case] = (
            table[guard, uint64(first[1]) + sheep, case]
            + table[guard, uint64(first[2]) + pig, case]
            + table[guard, uint64(first[3]) + cow, case]
            + table[guard, uint64(first[4]) + horse, case]
            + table[guard, uint64(first[5]) + small_dog, case]
            + table[guard, uint64(first[6]) + big_dog, case]
        )
    return guard, badger


@inline_kernel
def _cost_of(roll_costs: RollCosts, loss: int) -> float:
    """`RollCosts.added` for one loss."""
    return (
        roll_costs.lost * (loss & WORTH)
        + roll_costs.fox * (loss & FOX > 0)
        + roll_costs.wolf * (loss >= WOLF)
    )


@inline_kernel
def best_landing(
    outcome: int,
    herd: tuple[Whole, np.uint64, np.uint64, Integers, Integers],
    axes: Axes,
    steps: RollSteps,
    roll_costs: RollCosts | None,
    core: Indices,
    values: Floats,
    wins_next: float,
) -> tuple[float, float, int]:
    """Where an outcome leaves one herd, when the joker is used for the least value and roll cost.

    Returns that value, that roll cost, and the cell of the core or KNOWN.

    herd : its rabbits, and then from `land` its guard, its badger, `landed` and `lost`
    """
    held, guard, badger, landed, lost = herd
    first = steps.first_case[outcome]
    best, best_paid, best_cell = np.inf, 0.0, KNOWN
    for option in range(steps.first_case[outcome + 1] - first if badger else 1):
        case = uint64(first + option)
        row, rabbits = landed[case] & (EARNS_BADGER - 1), steps.rabbits[guard, case, uint64(held)]
        # A joker that is left wins just as the badger does before a roll.
        joker = axes.badger_stride if badger and steps.keeps_joker[case] else 0
        value, paid, cell = 0.0, 0.0, KNOWN
        if rabbits < axes.wins_from[uint64(row + joker)]:
            if landed[case] >= EARNS_BADGER or held >= steps.loses_from[guard, case]:
                row += axes.badger_stride
            value = wins_next
            if core[uint64(row)] + rabbits < core[uint64(row + 1)]:
                cell = core[uint64(row)] + rabbits
                value = values[uint64(cell)]
        if roll_costs is not None:
            loss = lost[case] + roll_costs.losses[guard, uint64(held), case]
            paid = _cost_of(roll_costs, loss)
            if loss & roll_costs.ending:
                value, paid, cell = 1.0, 0.0, KNOWN
        if option == 0 or value + paid < best + best_paid:
            best, best_paid, best_cell = value, paid, cell
    return best, best_paid, best_cell


@kernel
def roll(
    prefixes: Indices,
    axes: Axes,
    steps: RollSteps,
    roll_costs: RollCosts | None,
    core: Indices,
    rolled_from: Indices,
    values: Floats,
    wins_next: float,
    prize: float,
    scratch: Scratch,
    rolling: Floats,
    lowest: Floats,
) -> None:
    """Writes W into `rolling` for whole stretches of rows: `best_landing`, a row at a time.

    More rabbits never leave fewer. So for one case a row falls into three runs: first the herds
    that land in the core, then those that land near the goal, then those that win.

    prefixes : (n, 2) a row, and how many of its herds to do
    lowest   : (n,) filled with the least W among them
    """
    _, _, badger_stride, wins_from = axes
    weights, denominator, first_case, keeps_joker, row_step, bred, reaches, loses_from = steps
    landed, lost, total, least, next_steps, won_steps = scratch
    for number in range(len(prefixes)):
        row, asked = np.int64(prefixes[number, 0]), np.int64(prefixes[number, 1])
        here, length = np.int64(rolled_from[row]), min(asked, np.int64(wins_from[row]))
        guard, badger = land(row, axes, row_step, landed)
        if roll_costs is not None:
            land(row, axes, roll_costs.losses, lost)
        if length == 1 and not prize:  # Half of the rows have one unwon herd, and so no runs.
            herd = np.int64(0), guard, badger, landed, lost
            for outcome in range(len(weights)):
                if weights[outcome]:
                    value, paid, _ = best_landing(
                        outcome, herd, axes, steps, roll_costs, core, values, wins_next
                    )
                    total[0] += weights[outcome] * (value + paid)
        for outcome in range(len(weights) if length > 1 or prize else 0):
            weight, first = weights[outcome], first_case[outcome]
            if not weight:
                continue
            cases = first_case[outcome + 1] - first if badger else 1
            plain = cases == 1  # There is nothing to choose, and below, nothing to pay.
            if roll_costs is not None:
                plain &= (
                    lost[first] + roll_costs.losses[guard, uint64(axes.sizes[0] - 1), first] == 0
                )
            for option in range(cases):
                case = uint64(first + option)
                target = landed[case] & (EARNS_BADGER - 1)
                joker = badger_stride if badger and keeps_joker[case] else 0
                won = np.int64(reaches[guard, case, uint64(wins_from[uint64(target + joker)])])
                # First the herds that do not earn the badger, then the rest, who land a stride on.
                low, high = np.int64(0), min(length, loses_from[guard, case])
                if landed[case] >= EARNS_BADGER:
                    high = low
                while low < length:
                    there = np.int64(core[uint64(target)])
                    beyond = np.int64(
                        reaches[guard, case, uint64(core[uint64(target + 1)] - there)]
                    )
                    next_end = max(low, min(high, won))
                    core_end = max(low, min(next_end, beyond))
                    if plain:
                        for held in range(uint64(low), uint64(core_end)):
                            total[held] += weight * values[uint64(there + bred[guard, case, held])]
                        next_steps[uint64(core_end)] += weight
                        next_steps[uint64(next_end)] -= weight
                        if prize:
                            won_steps[uint64(next_end)] += weight
                            won_steps[uint64(high)] -= weight
                    else:
                        for rabbits in range(low, high):
                            value = wins_next if rabbits < next_end else prize
                            if rabbits < core_end:
                                value = values[uint64(there + bred[guard, case, uint64(rabbits)])]
                            if roll_costs is not None:
                                loss = lost[case] + roll_costs.losses[guard, uint64(rabbits), case]
                                value = (
                                    1.0
                                    if loss & roll_costs.ending
                                    else value + _cost_of(roll_costs, loss)
                                )
                            least[uint64(rabbits)] = min(least[uint64(rabbits)], value)
                    low, high, target = high, length, target + badger_stride
            if not plain:
                for rabbits in range(length):
                    total[rabbits] += weight * least[rabbits]
                    least[rabbits] = np.inf
        next_weight, won_weight, floor = 0.0, 0.0, np.inf
        for rabbits in range(asked):
            mean = prize  # For those that have won before the roll.
            if rabbits < length:
                next_weight += next_steps[rabbits]
                won_weight += won_steps[rabbits]
                mean = (total[rabbits] + won_weight * prize + next_weight * wins_next) / denominator
                total[rabbits] = next_steps[rabbits] = won_steps[rabbits] = 0.0
            rolling[uint64(here + rabbits)], floor = mean, min(floor, mean)
        next_steps[length], won_steps[length], lowest[number] = 0.0, 0.0, floor


@kernel
def equations(
    cells: Integers,
    row: int,
    axes: Axes,
    steps: RollSteps,
    roll_costs: RollCosts | None,
    core: Indices,
    rolled_from: Indices,
    values: Floats,
    cost: float,
    labels: Indices,
    scratch: Scratch,
    following: Indices,
    gains: Floats,
    met: Mask,
) -> None:
    """Writes the linear equations of a fixed policy, with the joker greedy for `values`:

        denominator * W[i] = gains[i] + sum over outcomes of weight * W[following[i, outcome]]

    cells     : (n,) rising cells of `rolling`, the first of which is in `row`
    cost      : of a turn, and so the value of a herd that is near the goal
    labels    : (core,) the unknown that each herd's exchange leads to, or KNOWN
    following : (n, outcomes) filled with labels. A KNOWN one has no term in the sum
    gains     : (n,) filled with the weighted roll costs, plus `cost` for an unknown, or the value
    met       : (core,) set for each label in `following`
    """
    weights, landed, lost = steps.weights, scratch.landed, scratch.lost
    guard = badger = uint64(0)
    for index in range(len(cells)):
        if index == 0 or cells[index] >= rolled_from[uint64(row + 1)]:
            while cells[index] >= rolled_from[uint64(row + 1)]:
                row += 1
            guard, badger = land(row, axes, steps.row_step, landed)
            if roll_costs is not None:
                land(row, axes, roll_costs.losses, lost)
        held, gain = cells[index] - rolled_from[uint64(row)], 0.0
        herd, rolls = (held, guard, badger, landed, lost), held < axes.wins_from[uint64(row)]
        for outcome in range(len(weights)):
            label = KNOWN
            if rolls and weights[outcome]:
                value, paid, cell = best_landing(
                    outcome, herd, axes, steps, roll_costs, core, values, cost
                )
                if cell != KNOWN:
                    label = labels[uint64(cell)]
                if label != KNOWN and not met[uint64(label)]:  # Needless writes slow other threads.
                    met[uint64(label)] = True
                gain += weights[outcome] * (paid + (value if label == KNOWN else cost))
            following[index, outcome] = label
        gains[index] = gain
