"""Kernels for the first half of a Bellman update: the least value over a herd's choices.

    (Tv)(herd) = cost + min over the legal choices of W(herd after the choice)

W is the mean of v over the rolls, from `roll_kernels`. A *row* is the herds that differ only in
rabbits, and a *plane* the rows that differ only in sheep. A choice takes a stretch of a row to a
stretch of one *target* row. Shared arguments:

prefixes     : (n, 2) the work: a row, and how many of its herds to do. The rows rise
axes, steps  : the grid and the exchanges, from `model.grid`
core         : (rows + 1,) row r of a table of values is `core[r]:core[r + 1]`, by rabbits
rolled_from  : (rows + 1,) the same for `rolling`, which holds W
scratch      : from `scratch_for`, one for each call. Making arrays in a kernel slows its compiling
"""

from typing import NamedTuple

import numpy as np
from numpy import uint64  # An unsigned index spares numba's test for a negative one.
from numpy.typing import NDArray

from superfarmer_math.game.pieces import BADGER, RABBIT
from superfarmer_math.model.grid import Axes, ExchangeSteps
from superfarmer_math.model.herds import Herds
from superfarmer_math.support.arrays import Floats, Indices, Integers, Mask
from superfarmer_math.support.compiling import inline_kernel, kernel

Words = NDArray[np.uint64]


class Scratch(NamedTuple):
    """Room for one *block*: prefixes side by side that share a plane and a length."""

    listed: Indices  # (choices,) those that the plane allows
    parts: Indices  # (choices,) by choice: the first row of its target plane
    least: Floats  # (sheep, rabbits) by herd: the least W so far
    where: Integers  # (sheep, rabbits) its cell
    ceilings: Floats  # (sheep,) by row: the largest of `least`
    taken_from: Integers  # (sheep,) the rabbits from which that was taken


def scratch_for(axes: Axes, steps: ExchangeSteps) -> Scratch:
    listed, parts = np.empty((2, len(steps.given)), np.int32)
    block, rows = (axes.sizes[1], axes.sizes[0]), axes.sizes[1]
    where, taken_from = np.empty(block, np.int64), np.empty(rows, np.int64)
    return Scratch(listed, parts, np.empty(block), where, np.empty(rows), taken_from)


@kernel
def measure_core(
    first: int, last: int, axes: Axes, bits: Words, scratch: Words, out: Indices
) -> None:
    """Writes each row's length up to its last herd that no choice wins at once.

    A herd wins with some choice just when the AND of its eight lines of `bits` is not zero. The
    AND of six of them is shared by a plane, and only its words that are not zero are kept.

    first, last : the rows to do are `first:last`
    bits        : (lines, words) from `grid.winning_bits`
    scratch     : (2, words) the plane's words that are not zero, and their places in a line
    out         : (rows,)
    """
    sizes, lines, _, wins_from = axes
    plane, words, in_plane, sheep = scratch[0], scratch[1], 0, sizes[1]
    for row in range(first, last):
        if sheep == sizes[1]:
            sheep, rest, in_plane = row % sizes[1], row // sizes[1], 0
            for word in range(len(plane)):
                plane[word] = ~uint64(0)
            for piece in range(2, len(sizes)):
                line = uint64(lines[piece] + rest % sizes[piece])
                rest //= sizes[piece]
                for word in range(len(plane)):
                    plane[word] &= bits[line, word]
            for word in range(len(plane)):
                plane[in_plane], words[in_plane] = plane[word], word
                in_plane += plane[word] != 0
        line, length, hit = uint64(lines[1] + sheep), np.int64(wins_from[row]), 0
        tried = 0
        # A choice that wins with n rabbits mostly wins with n - 1 too, so try its word first.
        while length > 0 and tried < in_plane:
            word = words[uint64(hit)]
            if plane[uint64(hit)] & bits[line, word] & bits[uint64(length - 1), word]:
                length, tried = length - 1, 0
            else:
                hit, tried = (hit + 1 if hit + 1 < in_plane else 0), tried + 1
        out[row] = length
        sheep += 1


@inline_kernel
def _open_block(
    prefixes: Indices, begin: np.int64, axes: Axes, steps: ExchangeSteps, scratch: Scratch
) -> tuple[np.int64, int, int]:
    """Fills `listed` and `parts` for the block that starts at the prefix `begin`.

    A choice's *part* is what every piece after sheep adds to its target: the first row of the
    target plane. A row's target is that part plus `row_step` at the line of the row's sheep. If
    the sum is negative, its sheep do not allow the choice.

    Returns the prefix after the block, how many choices are listed, and what to add to a row of the
    block to get the line of its sheep.
    """
    sizes, first, step = axes.sizes, axes.first, steps.row_step
    plane, length, end = prefixes[begin, 0] // sizes[1], prefixes[begin, 1], begin + 1
    base = plane * sizes[1]
    while end < len(prefixes) and prefixes[end, 0] < base + sizes[1] and prefixes[end, 1] == length:
        end += 1
    listed, parts, paid, count = scratch.listed, scratch.parts, uint64(steps.open_to[length]), 0
    for choice in range(paid):
        parts[choice] = 0
    for piece in range(2, len(sizes)):  # An 8 would be unrolled, which is slow to compile.
        line = uint64(first[piece] + plane % sizes[piece])
        plane //= sizes[piece]
        for choice in range(paid):
            parts[choice] += step[line, choice]
    for choice in range(paid):
        # Written before it is known to count, as a branch would often be mispredicted.
        listed[uint64(count)] = choice
        count += parts[choice] >= 0
    return end, count, first[1] - base


@kernel
def measure_targets(
    prefixes: Indices, axes: Axes, steps: ExchangeSteps, scratch: Scratch, out: NDArray[np.int16]
) -> None:
    """Raises each row's length in `out`, (rows,), to cover the herds that these choices reach.

    More sheep never leave fewer, so a block's targets lie between those of its two ends. All rows
    between are raised, so where a block has gaps this covers more than its choices reach.
    """
    step, _, _, _, shifts, stops = steps
    size, end = axes.sizes[0], np.int64(0)
    while end < len(prefixes):
        begin, length = end, np.int64(prefixes[end, 1])
        end, count, to_line = _open_block(prefixes, begin, axes, steps, scratch)
        for index in range(count):
            choice = uint64(scratch.listed[index])
            part, stop = uint64(scratch.parts[choice]), min(length, np.int64(stops[choice, 0]))
            reach = np.int16(min(stop + shifts[choice], size))
            low, high = prefixes[begin, 0] + to_line, prefixes[end - 1, 0] + to_line
            while low <= high and step[uint64(low), choice] < 0:
                low += 1
            while low <= high and step[uint64(high), choice] < 0:
                high -= 1
            if low <= high:
                first, last = uint64(step[uint64(low), choice]), uint64(step[uint64(high), choice])
                for target in range(part + first, part + last + uint64(1)):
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
    discount: float,
    scratch: Scratch,
    values: Floats,
    chosen: Indices,
) -> None:
    """For each herd: `cost` plus `discount` times the least W of its choices, and where that is.

    It is branch and bound. A row's *ceiling* is the largest of its least values so far. A choice
    whose target plane has no W below that can improve nothing, and is not read. Few are left.

    floors         : (planes,) no more than any W in the plane that these choices lead to
    values, chosen : (core,) filled for these herds; `chosen` with a cell of `rolling`, which means
                     nothing where the value is infinite
    """
    step, given, _, fewest, shifts, stops = steps
    size, plane_rows, end = axes.sizes[0], axes.sizes[1], np.int64(0)
    listed, parts, least, where, ceilings, taken_from = scratch
    while end < len(prefixes):
        begin, length = end, np.int64(prefixes[end, 1])
        end, count, to_line = _open_block(prefixes, begin, axes, steps, scratch)
        rows, highest = end - begin, np.inf
        for number in range(rows):
            ceilings[number], taken_from[number] = np.inf, 0
            for rabbits in range(uint64(length)):
                least[number, rabbits], where[number, rabbits] = np.inf, 0
        for index in range(count):
            choice = uint64(listed[index])
            part = parts[choice]
            floor = floors[uint64(part) // uint64(plane_rows)]
            if floor >= highest:
                continue
            low, shift, highest = np.int64(fewest[choice]), np.int64(shifts[choice]), -np.inf
            for number in range(rows):
                row = prefixes[uint64(begin + number), 0]
                target = part + step[uint64(row + to_line), choice]
                if floor < ceilings[number] and target >= 0:
                    stop = np.int64(stops[choice, uint64(target == row - given[choice])])
                    start = np.int64(rolled_from[uint64(target)])
                    stretch = low, max(min(length, stop), low), start + shift, start + size - 1
                    if _lower(least, where, number, rolling, stretch) or taken_from[number] < low:
                        # No later choice is open to fewer rabbits than this one.
                        ceiling = -np.inf
                        for rabbits in range(uint64(low), uint64(length)):
                            ceiling = max(ceiling, least[number, rabbits])
                        ceilings[number], taken_from[number] = ceiling, low
                highest = max(highest, ceilings[number])
        for number in range(rows):
            here = uint64(core[uint64(prefixes[uint64(begin + number), 0])])
            for rabbits in range(uint64(length)):
                values[here + rabbits] = cost + discount * least[number, rabbits]
                chosen[here + rabbits] = where[number, rabbits]


@inline_kernel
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
    for offset in range(uint64(cut - low)):
        gains += rolling[uint64(shifted + low) + offset] < least[row, uint64(low) + offset]
    for offset in range(uint64(stop - cut)):
        gains += rolling[uint64(full)] < least[row, uint64(cut) + offset]
    if gains:
        for offset in range(uint64(stop - low)):
            rabbits, cell = uint64(low) + offset, min(shifted + low + np.int64(offset), full)
            if rolling[uint64(cell)] < least[row, rabbits]:
                least[row, rabbits], where[row, rabbits] = rolling[uint64(cell)], cell
    return gains > 0


@kernel
def grow(
    starts: Integers,
    codes: Integers,
    is_open: Mask,
    boxes: Integers,
    stop_at_win: bool,
    axes: Axes,
    radix: Integers,
    exchanges: tuple[Herds, Indices, Herds],
    scratch: tuple[NDArray[np.uint8], Integers, Integers, Mask],
    out: Integers,
) -> tuple[int, int]:
    """Grows `several.Trees`: lists each tree's new herds, one exchange from its open ones.

    Returns how many trees are done, which is fewer than all if `out` is full, and their rows in it.

    starts         : (trees + 1,) tree t has the nodes `starts[t]:starts[t + 1]`
    codes, is_open : (nodes,) each herd's code in the grid, and whether to go on from it
    boxes          : (trees, 8) all that each player could hold
    exchanges      : `give`, `line` and `arrivals` of the `ExchangeTable`
    scratch        : a bit for each code, all off; (8,) twice; and (choices,)
    out            : (room, 3) filled with a new herd's code, the node it comes from, and the choice
    """
    (give, line, arrivals), (seen, herd, supply, can_pay) = exchanges, scratch
    sizes, count = axes.sizes, 0
    for tree in range(len(starts) - 1):
        before, won = count, False
        for node in range(starts[tree], starts[tree + 1]):
            seen[uint64(codes[node] >> 3)] |= 1 << (codes[node] & 7)
        for node in range(starts[tree], starts[tree + 1]):
            if won or not is_open[node]:
                continue
            if count + len(can_pay) > len(out):
                return tree, before
            for choice in range(len(can_pay)):
                can_pay[choice] = True
            for animal in range(BADGER):
                held = herd[animal] = codes[node] // radix[animal] % sizes[animal]
                supply[animal] = boxes[tree, animal] - held
                for choice in range(len(can_pay)):
                    can_pay[choice] &= give[animal, choice] <= held
            for choice in range(uint64(1), uint64(len(can_pay))):
                if not can_pay[choice]:
                    continue
                code, short, brings = codes[node], False, False
                for animal in range(BADGER):
                    got = arrivals[uint64(line[animal, choice] + supply[animal])]
                    short, brings = short | (got < 0), brings | (got > 0)
                    code += (got - give[animal, choice]) * radix[animal]
                if short or not brings or seen[uint64(code >> 3)] >> (code & 7) & 1:
                    continue
                seen[uint64(code >> 3)] |= 1 << (code & 7)
                out[count, 0], out[count, 1], out[count, 2] = code, node, choice
                count += 1
                if stop_at_win and code % sizes[RABBIT] >= axes.wins_from[code // sizes[RABBIT]]:
                    won = True
                    break
        for node in range(starts[tree], starts[tree + 1]):
            seen[uint64(codes[node] >> 3)] = 0
        for row in range(before, count):
            seen[uint64(out[row, 0] >> 3)] = 0
    return len(starts) - 1, count
