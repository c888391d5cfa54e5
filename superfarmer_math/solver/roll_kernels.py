"""Kernels for the second half of a turn: the mean value over the rolls.

A herd that a roll leaves is in the core, or wins with its next choice and is worth `near`, or
has won and is worth 0. The tables are laid out as in `exchange_kernels`.
"""

import numpy as np
from numpy import uint64 as at
from numpy.typing import NDArray

from superfarmer_math.solver.jit import kernel
from superfarmer_math.solver.steps import EARNS_BADGER, Axes, Integers, RollSteps

Floats = NDArray[np.float64]
Indices = NDArray[np.int32]

NEAR, WON = -1, -2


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
    rows: Indices,
    axes: Axes,
    steps: RollSteps,
    core: Indices,
    rolled_from: Indices,
    values: Floats,
    near: float,
    rolling: Floats,
) -> None:
    """For each herd rolled from in `rows`: the mean of `values`, with the best use of a joker."""
    sizes, _, badger_stride, wins_from = axes
    weights, denominator, first_case, _, bred, reaches, loses_from = steps
    landed = np.empty(first_case[-1], np.int64)
    total, least = np.empty(sizes[0] + 1), np.empty(sizes[0] + 1)
    near_steps = np.empty(sizes[0] + 1)  # Whole numbers, so that summing them is exact.
    for row in rows:
        here, end = np.int64(rolled_from[row]), rolled_from[row + 1]
        length = min(end - here, wins_from[row])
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
                    else:
                        for rabbits in range(low, high):
                            value = near if rabbits < near_end else 0.0
                            if rabbits < core_end:
                                value = values[at(there + bred[guard, case, at(rabbits)])]
                            least[at(rabbits)] = min(least[at(rabbits)], value)
                    low, high, target = high, length, target + badger_stride
            if cases > 1:
                for rabbits in range(length):
                    total[rabbits] += weight * least[rabbits]
                    least[rabbits] = np.inf
        near_weight = 0.0
        for rabbits in range(length):
            near_weight += near_steps[rabbits]
            rolling[at(here + rabbits)] = (total[rabbits] + near_weight * near) / denominator
        for cell in range(here + length, end):
            rolling[at(cell)] = 0.0


@kernel
def trace(
    cells: Integers,
    axes: Axes,
    steps: RollSteps,
    core: Indices,
    rolled_from: Indices,
    values: Floats,
    labels: Indices,
    out: Indices,
) -> None:
    """For rising `cells` rolled from, and each outcome: the label of the core herd that it
    leaves, or NEAR or WON. The joker goes for the least of `values`, where a near herd has 1."""
    _, _, badger_stride, wins_from = axes
    weights, _, first_case, _, bred, _, loses_from = steps
    landed = np.empty(first_case[-1], np.int64)
    row, badger = -1, 0
    guard = at(0)
    for index in range(len(cells)):
        if cells[index] >= rolled_from[row + 1]:
            while cells[index] >= rolled_from[at(row + 1)]:
                row += 1
            guard, badger = _land(row, axes, steps, landed)
        held = cells[index] - rolled_from[row]
        for outcome in range(len(weights)):
            first, least, label = first_case[outcome], np.inf, WON
            cases = first_case[outcome + 1] - first if badger else 1
            for option in range(cases if held < wins_from[row] else 0):
                case = at(first + option)
                target = landed[case] & (EARNS_BADGER - 1)
                rabbits = bred[guard, case, at(held)]
                unused = badger_stride if badger and option == 0 else 0
                if rabbits >= wins_from[at(target + unused)]:
                    label = WON
                    break
                if landed[case] >= EARNS_BADGER or held >= loses_from[guard, case]:
                    target += badger_stride
                cell = core[at(target)] + rabbits
                if cell >= core[at(target + 1)]:
                    least, label = 1.0, NEAR
                elif cases == 1 or values[at(cell)] < least:
                    least, label = (values[at(cell)] if cases > 1 else 0.0), labels[at(cell)]
            out[index, outcome] = label
