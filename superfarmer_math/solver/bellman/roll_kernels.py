"""Kernels for the second half of a Bellman update: the mean value over the rolls.

    W(herd) = sum over outcomes of weight * min over the joker's uses of V(herd after) / denominator

A herd that a roll leaves is in the core and has its V in `values`, or wins with its next choice
and is worth `near`, or has won and is worth 0, or `prize` in `roll`. An *outcome* is a pair of
faces, a *case* is an outcome with one use of the joker, and a herd's *guard* says which dogs it
has. Shared arguments:

axes, steps  : the grid and the roll, from `model.steps`
core         : (rows + 1,) row r of `values` is `core[r]:core[r + 1]`, in order of rabbits
rolled_from  : (rows + 1,) the same for `rolling`, which holds W
"""

import numpy as np
from numpy import uint64 as at  # An unsigned index spares numba's test for a negative one.

from superfarmer_math.model.steps import EARNS_BADGER, Axes, RollSteps
from superfarmer_math.support.arrays import Floats, Indices, Integers
from superfarmer_math.support.compiling import inlined, kernel

KNOWN = -1
"""Stands for a herd whose value is no unknown: it has won, is about to, or is held still."""


@kernel
def land(row: int, axes: Axes, steps: RollSteps, landed: Integers) -> tuple[np.uint64, int]:
    """Finds the row that each case makes of `row`. Returns its guard, and 1 if it has the badger.

    landed : (cases,) filled with rows without the badger, plus EARNS_BADGER if a loss earns it
    """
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


@inlined
def best_landings(
    held: int,
    guard: np.uint64,
    badger: int,
    landed: Integers,
    axes: Axes,
    steps: RollSteps,
    core: Indices,
    values: Floats,
    near: float,
    least: Floats,
    cells: Indices,
) -> None:
    """For one herd, where each outcome leaves it when the joker is used for the least value.

    held          : its rabbits; `guard`, `badger` and `landed` are from `land`
    least, cells  : (outcomes,) filled with that value, and its cell of the core or KNOWN
    """
    _, _, badger_stride, wins_from = axes
    _, _, first_case, keeps_joker, _, bred, _, loses_from = steps
    for outcome in range(len(least)):
        first, best, best_cell = first_case[outcome], np.inf, KNOWN
        for option in range(first_case[outcome + 1] - first if badger else 1):
            case = at(first + option)
            row, rabbits = landed[case] & (EARNS_BADGER - 1), bred[guard, case, at(held)]
            # A joker that is left wins just as the badger does before a roll.
            joker = badger_stride if badger and keeps_joker[case] else 0
            if rabbits >= wins_from[at(row + joker)]:
                best, best_cell = 0.0, KNOWN
                break
            if landed[case] >= EARNS_BADGER or held >= loses_from[guard, case]:
                row += badger_stride
            cell = core[at(row)] + rabbits
            if cell >= core[at(row + 1)]:
                best, best_cell = near, KNOWN  # No herd of the core is worth less.
            elif values[at(cell)] < best:
                best, best_cell = values[at(cell)], cell
        least[outcome], cells[outcome] = best, best_cell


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
    lowest: Floats,
) -> None:
    """Writes W into `rolling` for whole stretches of rows: `best_landings`, a row at a time.

    More rabbits never leave fewer. So for one case a row falls into three runs: first the herds
    that land in the core, then those that land near the goal, then those that win.

    prefixes : (n, 2) a row, and how many of its herds to do
    lowest   : (n,) filled with the least W among them
    """
    sizes, _, badger_stride, wins_from = axes
    weights, denominator, first_case, keeps_joker, _, bred, reaches, loses_from = steps
    landed = np.empty(first_case[-1], np.int64)
    one, cells = np.empty(len(weights)), np.empty(len(weights), np.int32)  # For a single herd.
    # By rabbits: the weighted sum so far, and the least over one outcome's uses of the joker.
    total, least = np.empty(sizes[0] + 1), np.empty(sizes[0] + 1)
    # The weight that lands near the goal, and that wins, as differences from one count of rabbits
    # to the next. They are whole numbers, so summing them is exact.
    near_steps, won_steps = np.empty(sizes[0] + 1), np.zeros(sizes[0] + 1)
    for number in range(len(prefixes)):
        row, asked = prefixes[number, 0], prefixes[number, 1]
        here, length = np.int64(rolled_from[row]), min(asked, wins_from[row])
        guard, badger = land(row, axes, steps, landed)
        if wins_from[row] == 1 and not prize:  # Many rows have one unwon herd, and so no runs.
            best_landings(0, guard, badger, landed, axes, steps, core, values, near, one, cells)
            mean = 0.0
            for outcome in range(len(weights)):
                mean += weights[outcome] * one[outcome]
            for rabbits in range(asked):
                rolling[at(here + rabbits)] = 0.0 if rabbits else mean / denominator
            lowest[number] = 0.0 if asked > 1 else mean / denominator
            continue
        for rabbits in range(length + 1):
            total[rabbits], near_steps[rabbits], least[rabbits] = 0.0, 0.0, np.inf
        for outcome in range(len(weights)):
            weight, first = weights[outcome], first_case[outcome]
            cases = first_case[outcome + 1] - first if badger else 1
            for option in range(cases):
                case = at(first + option)
                target = landed[case] & (EARNS_BADGER - 1)
                joker = badger_stride if badger and keeps_joker[case] else 0
                won = reaches[guard, case, at(wins_from[at(target + joker)])]
                # First the herds that do not earn the badger, then the rest, who land a stride on.
                low, high = 0, min(length, loses_from[guard, case])
                if landed[case] >= EARNS_BADGER:
                    high = 0
                while low < length:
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
        near_weight, floor = 0.0, prize if length < asked else np.inf
        for rabbits in range(length):
            near_weight += near_steps[rabbits]
            mean = (total[rabbits] + near_weight * near) / denominator
            rolling[at(here + rabbits)], floor = mean, min(floor, mean)
        lowest[number] = floor
        for rabbits in range(length, asked):  # These have won before the roll.
            rolling[at(here + rabbits)] = prize


@kernel
def equations(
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
    """Writes the linear equations of a fixed policy, with the joker greedy for `values`:

        denominator * W[i] = gains[i] + sum over outcomes of weight * W[following[i, outcome]]

    cells     : (n,) rising cells of `rolling`, the first of which is in `row`
    labels    : (core,) the unknown that each herd's exchange leads to, or KNOWN
    following : (n, outcomes) filled with labels. A KNOWN one has no term in the sum
    gains     : (n,) filled with the weighted sum of 1 turn for an unknown, and else the value
    """
    weights, wins_from = steps.weights, axes.wins_from
    landed, least = np.empty(steps.first_case[-1], np.int64), np.empty(len(weights))
    after = np.empty(len(weights), np.int32)
    guard, badger = land(row, axes, steps, landed)
    for index in range(len(cells)):
        if cells[index] >= rolled_from[at(row + 1)]:
            while cells[index] >= rolled_from[at(row + 1)]:
                row += 1
            guard, badger = land(row, axes, steps, landed)
        held, gain = cells[index] - rolled_from[at(row)], 0.0
        if held < wins_from[at(row)]:
            best_landings(held, guard, badger, landed, axes, steps, core, values, 1.0, least, after)
        else:
            least[:], after[:] = 0.0, KNOWN
        for outcome in range(len(weights)):
            label = KNOWN if after[outcome] == KNOWN else labels[at(after[outcome])]
            following[index, outcome] = label
            gain += weights[outcome] * (least[outcome] if label == KNOWN else 1.0)
        gains[index] = gain
