"""Kernels for the second half of a turn: the mean value over the rolls.

A herd that a roll leaves is in the core, or wins with its next choice and is worth `near`, or
has won and is worth `prize`, mostly 0. The tables are laid out as in `exchange_kernels`.
"""

import numpy as np
from numpy import uint64 as at

from superfarmer_math.model.steps import EARNS_BADGER, Axes, RollSteps
from superfarmer_math.support.arrays import Floats, Indices, Integers
from superfarmer_math.support.compiling import kernel

KNOWN = -1


@kernel
def _land(row: int, axes: Axes, steps: RollSteps, landed: Integers) -> tuple[np.uint64, int]:
    """Fills in the step that each case makes of a row. Returns its guard and its badger."""
    sizes, first, step = axes.sizes, axes.first, steps.row_step
    rest, sheep = divmod(row, sizes[1])
    rest, pig = divmod(rest, sizes[2])
    rest, cow = divmod(rest, sizes[3])
    rest, horse = divmod(rest, sizes[4])
    rest, small_dog = divmod(rest, sizes[5])
    badger, big_dog = divmod(rest, sizes[6])
    guard = at((small_dog > 0) + 2 * (big_dog > 0))
    for case in range(len(landed)):
        landed[case] = (
            step[guard, at(first[1] + sheep), case]
            + step[guard, at(first[2] + pig), case]
            + step[guard, at(first[3] + cow), case]
            + step[guard, at(first[4] + horse), case]
            + step[guard, at(first[5] + small_dog), case]
            + step[guard, at(first[6] + big_dog), case]
        )
    return guard, badger


@kernel
def roll(
    prefixes: Indices,
    axes: Axes,
    steps: RollSteps,
    core: Indices,
    rolled_from: Indices,
    values: Floats,
    near: float,
    prize: float,
    rolling: Floats,
) -> None:
    """For each herd in `prefixes`: the mean of `values` after its roll, with the best joker."""
    sizes, _, badger_stride, wins_from = axes
    weights, denominator, first_case, _, bred, reaches, loses_from = steps
    landed = np.empty(first_case[-1], np.int64)
    total, least = np.empty(sizes[0] + 1), np.empty(sizes[0] + 1)
    near_steps = np.empty(sizes[0] + 1)  # Whole numbers, so that summing them is exact.
    won_steps = np.zeros(sizes[0] + 1)
    for number in range(len(prefixes)):
        row, asked = prefixes[number, 0], prefixes[number, 1]
        here, length = np.int64(rolled_from[row]), min(asked, wins_from[row])
        guard, badger = _land(row, axes, steps, landed)
        for rabbits in range(length + 1):
            total[rabbits], near_steps[rabbits], least[rabbits] = 0.0, 0.0, np.inf
        for outcome in range(len(weights)):
            weight, first = weights[outcome], first_case[outcome]
            cases = first_case[outcome + 1] - first if badger else 1
            for option in range(cases):
                case = at(first + option)
                target = landed[case] & (EARNS_BADGER - 1)
                unused = badger_stride if badger and option == 0 else 0
                won = reaches[guard, case, at(wins_from[at(target + unused)])]
                low, high = 0, min(length, loses_from[guard, case])
                if landed[case] >= EARNS_BADGER:
                    high = 0
                while low < length:  # Once without the badger afterwards, and once with it.
                    there = np.int64(core[at(target)])
                    beyond = reaches[guard, case, at(core[at(target + 1)] - there)]
                    near_end = max(low, min(high, won))
                    core_end = max(low, min(near_end, beyond))
                    if cases == 1:
                        for rabbits in range(low, core_end):
                            cell = at(there + bred[guard, case, at(rabbits)])
                            total[at(rabbits)] += weight * values[cell]
                        near_steps[at(core_end)] += weight
                        near_steps[at(near_end)] -= weight
                        if prize:
                            won_steps[at(near_end)] += weight
                            won_steps[at(max(low, high))] -= weight
                    else:
                        for rabbits in range(low, high):
                            value = near if rabbits < near_end else prize
                            if rabbits < core_end:
                                value = values[at(there + bred[guard, case, at(rabbits)])]
                            least[at(rabbits)] = min(least[at(rabbits)], value)
                    low, high, target = high, length, target + badger_stride
            if cases > 1:
                for rabbits in range(length):
                    total[rabbits] += weight * least[rabbits]
                    least[rabbits] = np.inf
        if prize:
            won_weight = 0.0
            for rabbits in range(length + 1):
                won_weight, won_steps[rabbits] = won_weight + won_steps[rabbits], 0.0
                total[rabbits] += won_weight * prize
        near_weight = 0.0
        for rabbits in range(length):
            near_weight += near_steps[rabbits]
            rolling[at(here + rabbits)] = (total[rabbits] + near_weight * near) / denominator
        for rabbits in range(length, asked):
            rolling[at(here + rabbits)] = prize


@kernel
def trace(
    cells: Integers,
    row: int,
    axes: Axes,
    steps: RollSteps,
    core: Indices,
    rolled_from: Indices,
    values: Floats,
    labels: Indices,
    following: Indices,
    gains: Floats,
) -> None:
    """The equations of rising `cells` rolled from, the first of which is in `row`.

    Each outcome leaves a herd, with the joker used for the least of `values`. Its label goes into
    `following`. `gains` gets the weighted sum of 1 for each such herd, or its value if KNOWN.
    """
    _, _, badger_stride, wins_from = axes
    weights, _, first_case, _, bred, _, loses_from = steps
    landed = np.empty(first_case[-1], np.int64)
    guard, badger = _land(row, axes, steps, landed)
    for index in range(len(cells)):
        if cells[index] >= rolled_from[at(row + 1)]:
            while cells[index] >= rolled_from[at(row + 1)]:
                row += 1
            guard, badger = _land(row, axes, steps, landed)
        held, gain = cells[index] - rolled_from[at(row)], 0.0
        rolls = held < wins_from[at(row)]
        for outcome in range(len(weights)):
            first, least, label = first_case[outcome], np.inf if rolls else 0.0, KNOWN
            for option in range(rolls * (first_case[outcome + 1] - first if badger else 1)):
                case = at(first + option)
                target, rabbits = landed[case] & (EARNS_BADGER - 1), bred[guard, case, at(held)]
                unused = badger_stride if badger and option == 0 else 0
                if rabbits >= wins_from[at(target + unused)]:
                    least, label = 0.0, KNOWN
                    break
                if landed[case] >= EARNS_BADGER or held >= loses_from[guard, case]:
                    target += badger_stride
                cell = core[at(target)] + rabbits
                if cell >= core[at(target + 1)]:
                    least, label = 1.0, KNOWN
                elif values[at(cell)] < least:
                    least, label = values[at(cell)], labels[at(cell)]
            following[index, outcome] = label
            gain += weights[outcome] * (least if label == KNOWN else 1.0)
        gains[index] = gain
