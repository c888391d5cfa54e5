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

_BATCH = 4
"""Choices that share one pass over a row. `_least_of` is written out for this many."""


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

    Returns where the block ends, the number of its choices, and what to add to one of its rows to
    get the line of its sheep. The row's target is that line's `row_step` plus the listed part. If
    that is negative, its sheep do not allow the choice.

    listed : (choices, 2) filled with each choice that the other pieces allow, and their part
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
    """Raises each row's length in `out`, (rows,), to cover the herds that these choices reach."""
    step, given, _, fewest, shifts, stops = steps
    listed, size, end = np.empty((len(given), 2), np.int32), axes.sizes[0], 0
    while end < len(prefixes):
        begin, length = end, prefixes[end, 1]
        end, count, to_line = _open_block(prefixes, begin, axes, steps, listed)
        for index in range(count):
            choice, part = at(listed[index, 0]), listed[index, 1]
            low, shift, fall = fewest[choice], shifts[choice], given[choice]
            stop, stop_alone = min(length, stops[choice, 0]), min(length, stops[choice, 1])
            reach = min(stop + shift, size) if stop > low else 0
            reach_alone = min(stop_alone + shift, size) if stop_alone > low else 0
            for number in range(at(begin), at(end)):
                row = prefixes[number, 0]
                target = part + step[at(row + to_line), choice]
                if target >= 0:
                    needed = reach_alone if target == row - fall else reach
                    out[at(target)] = max(out[at(target)], needed)


@kernel
def choose(
    prefixes: Indices,
    axes: Axes,
    steps: ExchangeSteps,
    core: Indices,
    rolled_from: Indices,
    rolling: Floats,
    cost: float,
    values: Floats,
    chosen: Indices,
) -> None:
    """For each herd: `cost` plus the least of `rolling` over its choices, and where that lies.

    values, chosen : (core,) filled for these herds; `chosen` with a cell of `rolling`
    """
    listed, end = np.empty((len(steps.given), 2), np.int32), 0
    batches = np.empty((len(steps.given), _BATCH + 3), np.int64)
    while end < len(prefixes):
        begin, length = end, prefixes[end, 1]
        end, count, to_line = _open_block(prefixes, begin, axes, steps, listed)
        rows, choices = prefixes[begin:end, 0], listed[:count]
        least = np.full((end - begin, length), np.inf)
        where = np.zeros((end - begin, length), np.int64)
        if length == 1:  # Most rows are: one rabbit would let them win.
            _least_without_rabbits(
                rows, to_line, choices, steps, rolled_from, rolling, least, where
            )
        else:
            size = axes.sizes[0]
            _least_by_rabbits(
                rows, to_line, choices, steps, size, rolled_from, rolling, batches, least, where
            )
        for number in range(end - begin):
            here = at(core[at(rows[number])])
            for rabbits in range(at(length)):
                values[here + rabbits] = cost + least[number, rabbits]
                chosen[here + rabbits] = where[number, rabbits]


@kernel
def _least_without_rabbits(
    rows: Indices,
    to_line: int,
    choices: Indices,
    steps: ExchangeSteps,
    rolled_from: Indices,
    rolling: Floats,
    least: Floats,
    where: Integers,
) -> None:
    """The least W of a block of length 1, a choice at a time, so that memory is read in order.

    rows, to_line, choices : the block, from `_open_block`
    least, where           : (len(rows), 1) lowered to that W, and set to its cell of `rolling`
    """
    step, given, _, _, shifts, stops = steps
    for index in range(len(choices)):
        choice, part = at(choices[index, 0]), choices[index, 1]
        shift, fall, open_alone = shifts[choice], given[choice], stops[choice, 1] > 0
        for number in range(len(rows)):
            row = rows[number]
            target = part + step[at(row + to_line), choice]
            if target >= 0 and (open_alone or target != row - fall):
                cell = rolled_from[at(target)] + shift
                _lower(least, where, number, 0, rolling[at(cell)], cell)


@kernel
def _least_by_rabbits(
    rows: Indices,
    to_line: int,
    choices: Indices,
    steps: ExchangeSteps,
    size: int,
    rolled_from: Indices,
    rolling: Floats,
    batches: Integers,
    least: Floats,
    where: Integers,
) -> None:
    """The same for longer rows, a row at a time. Choices that do the same to the rabbits go in
    *batches*, so that one pass along the row serves them all.

    size         : the counts that rabbits can have. What would pass the last is cut to it
    batches      : (choices, _BATCH + 3) scratch: where each member's target begins in `rolling`;
                   the rabbits that the batch is legal from, and stops short of; and its shift
    least, where : (len(rows), length)
    """
    step, given, _, fewest, shifts, stops = steps
    length = least.shape[1]
    for number in range(len(rows)):
        row, count, members, kind = rows[number], 0, _BATCH, (0, 0, 0)
        for index in range(len(choices)):
            choice = at(choices[index, 0])
            target = choices[index, 1] + step[at(row + to_line), choice]
            stop = min(length, stops[choice, at(target == row - given[choice])])
            if target < 0 or stop <= fewest[choice]:
                continue
            own = np.int64(fewest[choice]), np.int64(stop), np.int64(shifts[choice])
            if members == _BATCH or own != kind:
                for member in range(_BATCH):  # A batch that is not filled repeats its first.
                    batches[at(count), member] = rolled_from[at(target)]
                for place in range(3):
                    batches[at(count), _BATCH + place] = own[place]
                count, members, kind = count + 1, 0, own
            batches[at(count - 1), at(members)] = rolled_from[at(target)]
            members += 1
        for batch in range(count):
            starts = batches[batch, 0], batches[batch, 1], batches[batch, 2], batches[batch, 3]
            low, stop = batches[batch, _BATCH], batches[batch, _BATCH + 1]
            shift = batches[batch, _BATCH + 2]
            cut = max(min(stop, size - shift), low)
            for offset in range(at(cut - low)):
                value = _least_of(rolling, starts, at(low + shift) + offset)
                _lower(least, where, number, at(low) + offset, value, batch)
            if cut < stop:
                value = _least_of(rolling, starts, at(size - 1))
                for offset in range(at(stop - cut)):
                    _lower(least, where, number, at(cut) + offset, value, batch)
        for rabbits in range(length):  # From the best batch to its best member.
            best, cell = at(where[number, rabbits]), 0
            if least[number, rabbits] < np.inf:
                after = min(rabbits + batches[best, _BATCH + 2], size - 1)
                for member in range(_BATCH - 1, -1, -1):
                    there = batches[best, at(member)] + after
                    cell = there if rolling[at(there)] == least[number, rabbits] else cell
            where[number, rabbits] = cell


@inlined
def _least_of(rolling: Floats, starts: tuple[int, int, int, int], rabbits: np.uint64) -> float:
    """The least W with so many rabbits, over four rows."""
    one, two = rolling[at(starts[0]) + rabbits], rolling[at(starts[1]) + rabbits]
    three, four = rolling[at(starts[2]) + rabbits], rolling[at(starts[3]) + rabbits]
    return float(min(min(one, two), min(three, four)))


@inlined
def _lower(
    least: Floats, where: Integers, number: int, rabbits: int | np.uint64, value: float, label: int
) -> None:
    """Keeps `value` and its `label` if it is the least so far for this herd of the block."""
    # Blended by bits: an `if` would compile to slow masked stores.
    better = -np.int64(value < least[number, rabbits])
    where[number, rabbits] ^= (where[number, rabbits] ^ label) & better
    least[number, rabbits] = min(value, least[number, rabbits])
