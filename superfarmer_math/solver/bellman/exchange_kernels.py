"""Kernels for the first half of a Bellman update: the least value over a herd's choices.

    (Tv)(herd) = cost + min over the legal choices of W(herd after the choice)

W is the mean of v over the rolls, from `roll_kernels`. A *row* is the herds that differ only in
rabbits, and a *plane* the rows that differ only in sheep. A choice takes a stretch of a row to a
stretch of one *target* row. Shared arguments:

prefixes     : (n, 2) the work: a row, and how many of its herds to do. The rows rise
axes, steps  : the grid and the exchanges, from `model.steps`
core         : (rows + 1,) row r of a table of values is `core[r]:core[r + 1]`, by rabbits
rolled_from  : (rows + 1,) the same for `rolling`, which holds W
"""

import numpy as np
from numpy import uint64 as at  # An unsigned index spares numba's test for a negative one.
from numpy.typing import NDArray

from superfarmer_math.model.steps import Axes, ExchangeSteps
from superfarmer_math.support.arrays import Floats, Indices, Integers
from superfarmer_math.support.compiling import inlined, kernel


@kernel
def measure_core(first: int, last: int, axes: Axes, bits: NDArray[np.uint64], out: Indices) -> None:
    """Writes each row's length up to its last herd that no choice wins at once.

    A herd wins with some choice just when the AND of its eight lines of `bits` is not zero. The
    AND of six of them is shared by a plane, and only its words that are not zero are kept.

    first, last : the rows to do are `first:last`
    bits        : (lines, words) from `steps.winning_bits`
    out         : (rows,)
    """
    sizes, lines, _, wins_from = axes
    plane, mask = np.empty(bits.shape[1], np.uint64), np.empty(bits.shape[1], np.uint64)
    words, in_plane = np.empty(bits.shape[1], np.uint64), 0
    sheep = first % sizes[1]
    for row in range(first, last):
        if row == first or sheep == sizes[1]:
            sheep, rest, in_plane = row % sizes[1], row // sizes[1], 0
            for word in range(len(mask)):
                mask[word] = ~at(0)
            for piece in range(2, 8):
                line = at(lines[piece] + rest % sizes[piece])
                rest //= sizes[piece]
                for word in range(len(mask)):
                    mask[word] &= bits[line, word]
            for word in range(len(mask)):
                plane[in_plane], words[in_plane] = mask[word], word
                in_plane += mask[word] != 0
        line, length, hit = at(lines[1] + sheep), np.int64(wins_from[row]), 0
        tried = 0
        # A choice that wins with n rabbits mostly wins with n - 1 too, so try its word first.
        while length > 0 and tried < in_plane:
            word = words[at(hit)]
            if plane[at(hit)] & bits[line, word] & bits[at(length - 1), word]:
                length, tried = length - 1, 0
            else:
                hit, tried = (hit + 1 if hit + 1 < in_plane else 0), tried + 1
        out[row] = length
        sheep += 1


@kernel
def _open_block(
    prefixes: Indices, begin: int, axes: Axes, steps: ExchangeSteps, listed: Indices
) -> tuple[int, int, int]:
    """Lists the choices of a *block*: the prefixes from `begin` that share a plane and a length.

    A choice's *part* is what every piece after sheep adds to its target: the first row of the
    target plane. A row's target is that part plus `row_step` at the line of the row's sheep. If
    the sum is negative, its sheep do not allow the choice.

    Returns the prefix after the block, how many choices are listed, and what to add to a row of the
    block to get the line of its sheep.

    listed : (choices, 2) filled with each choice that the plane allows, and its part
    """
    sizes, first, step = axes.sizes, axes.first, steps.row_step
    plane, length, end = prefixes[begin, 0] // sizes[1], prefixes[begin, 1], begin + 1
    base = plane * sizes[1]
    while end < len(prefixes) and prefixes[end, 0] < base + sizes[1] and prefixes[end, 1] == length:
        end += 1
    parts, count = np.zeros(steps.open_to[length], np.int32), 0
    for piece in range(2, 8):
        line = at(first[piece] + plane % sizes[piece])
        plane //= sizes[piece]
        for choice in range(len(parts)):
            parts[choice] += step[line, choice]
    for choice in range(len(parts)):
        # Written before it is known to count, as a branch would often be mispredicted.
        listed[at(count), 0], listed[at(count), 1] = choice, parts[choice]
        count += parts[choice] >= 0
    return end, count, first[1] - base


@kernel
def measure_targets(
    prefixes: Indices, axes: Axes, steps: ExchangeSteps, out: NDArray[np.int16]
) -> None:
    """Raises each row's length in `out`, (rows,), to cover the herds that these choices reach.

    More sheep never leave fewer, so a block's targets lie between those of its two ends. All rows
    between are raised, so where a block has gaps this covers more than its choices reach.
    """
    step, _, _, fewest, shifts, stops = steps
    listed, size, end = np.empty((len(fewest), 2), np.int32), axes.sizes[0], 0
    while end < len(prefixes):
        begin, length = end, prefixes[end, 1]
        end, count, to_line = _open_block(prefixes, begin, axes, steps, listed)
        for index in range(count):
            choice, part = at(listed[index, 0]), at(listed[index, 1])
            reach = np.int16(min(min(length, stops[choice, 0]) + shifts[choice], size))
            low, high = prefixes[begin, 0] + to_line, prefixes[end - 1, 0] + to_line
            while low <= high and step[at(low), choice] < 0:
                low += 1
            while low <= high and step[at(high), choice] < 0:
                high -= 1
            if low <= high:
                first, last = at(step[at(low), choice]), at(step[at(high), choice])
                for target in range(part + first, part + last + at(1)):
                    out[target] = max(out[target], reach)


@kernel
def choose(
    prefixes: Indices,
    axes: Axes,
    steps: ExchangeSteps,
    core: Indices,
    rolled_from: Indices,
    rolling: Floats,
    floors: Floats,
    cost: float,
    values: Floats,
    chosen: Indices,
) -> None:
    """For each herd: `cost` plus the least of `rolling` over its choices, and where that lies.

    It is branch and bound. A row's *ceiling* is the largest of its least values so far. A choice
    whose target plane has no W below that can improve nothing, and is not read. Few are left.

    floors         : (planes,) no more than any W in the plane that these choices lead to
    values, chosen : (core,) filled for these herds; `chosen` with a cell of `rolling`, which means
                     nothing where the value is infinite
    """
    step, given, _, fewest, shifts, stops = steps
    size, plane_rows, end = axes.sizes[0], axes.sizes[1], 0
    listed = np.empty((len(given), 2), np.int32)
    while end < len(prefixes):
        begin, length = end, prefixes[end, 1]
        end, count, to_line = _open_block(prefixes, begin, axes, steps, listed)
        rows = end - begin
        # By row of the block and by rabbits: the least W so far, and its cell.
        least, where = np.full((rows, length), np.inf), np.zeros((rows, length), np.int64)
        # By row: its ceiling, and the rabbits from which that was taken.
        ceilings, taken_from, highest = np.full(rows, np.inf), np.zeros(rows, np.int64), np.inf
        for index in range(count):
            choice, part = at(listed[index, 0]), listed[index, 1]
            floor = floors[at(part) // at(plane_rows)]
            if floor >= highest:
                continue
            low, shift, highest = np.int64(fewest[choice]), np.int64(shifts[choice]), -np.inf
            for number in range(rows):
                row = prefixes[at(begin + number), 0]
                target = part + step[at(row + to_line), choice]
                if floor < ceilings[number] and target >= 0:
                    stop = max(min(length, stops[choice, at(target == row - given[choice])]), low)
                    start = np.int64(rolled_from[at(target)])
                    stretch = low, stop, start + shift, start + size - 1
                    if _lower(least, where, number, rolling, stretch) or taken_from[number] < low:
                        # No later choice is open to fewer rabbits than this one.
                        ceiling = -np.inf
                        for rabbits in range(at(low), at(length)):
                            ceiling = max(ceiling, least[number, rabbits])
                        ceilings[number], taken_from[number] = ceiling, low
                highest = max(highest, ceilings[number])
        for number in range(rows):
            here = at(core[at(prefixes[at(begin + number), 0])])
            for rabbits in range(at(length)):
                values[here + rabbits] = cost + least[number, rabbits]
                chosen[here + rabbits] = where[number, rabbits]


@inlined
def _lower(
    least: Floats, where: Integers, row: int, rolling: Floats, stretch: tuple[np.int64, ...]
) -> bool:
    """least[row, r] = min(least[row, r], rolling[min(shifted + r, full)]): one choice on one row.

    Returns whether any value fell. Mostly none does, so a first pass only looks.

    least, where : (rows, length); `where` follows with the cell of `rolling`
    stretch      : low, stop, shifted, full. The choice is legal for r in `range(low, stop)`, and
                   `full` is the target's cell with every rabbit of the stock
    """
    low, stop, shifted, full = stretch
    cut, gains = max(min(stop, full + 1 - shifted), low), 0
    for offset in range(at(cut - low)):
        gains += rolling[at(shifted + low) + offset] < least[row, at(low) + offset]
    for offset in range(at(stop - cut)):
        gains += rolling[at(full)] < least[row, at(cut) + offset]
    if gains:
        for offset in range(at(stop - low)):
            rabbits, cell = at(low) + offset, np.minimum(shifted + low + np.int64(offset), full)
            if rolling[at(cell)] < least[row, rabbits]:
                least[row, rabbits], where[row, rabbits] = rolling[at(cell)], cell
    return gains > 0
