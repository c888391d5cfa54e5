"""Kernels for the first half of a turn: the least value over a herd's choices.

A table over herds keeps a prefix of each row: row r is `starts[r]:starts[r + 1]`. The work
comes as `prefixes`: pairs of a row and a length.

Indices are cast to unsigned, which spares numba's test for negative ones and lets the loops
vectorise. Tuples are unpacked before the loops, because each reading of a field counts a reference.
"""

import numpy as np
from numpy import uint64 as at
from numpy.typing import NDArray

from superfarmer_math.model.steps import Axes, ExchangeSteps
from superfarmer_math.support.arrays import Floats, Indices
from superfarmer_math.support.compiling import kernel


@kernel
def measure_core(first: int, last: int, axes: Axes, bits: NDArray[np.uint64], out: Indices) -> None:
    """Each row's length up to its last herd that no choice wins at once."""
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
def _open_choices(
    plane: int, affordable: int, axes: Axes, step: Indices, targets: Indices, choices: Indices
) -> int:
    """Lists the choices that all but rabbits and sheep allow, with their part of the target row."""
    sizes, first, _, _ = axes
    for choice in range(affordable):
        targets[choice] = 0
    for piece in range(2, 8):
        line = at(first[piece] + plane % sizes[piece])
        plane //= sizes[piece]
        for choice in range(affordable):
            targets[choice] += step[line, choice]
    count = 0
    for choice in range(affordable):
        if targets[choice] >= 0:
            targets[count], choices[count] = targets[choice], choice
            count += 1
    return count


@kernel
def measure_targets(
    prefixes: Indices, axes: Axes, steps: ExchangeSteps, out: NDArray[np.int16]
) -> None:
    """Raises each row's length in `out` to cover the herds that choices in `prefixes` reach."""
    step, given, open_to, fewest, shifts, stops = steps
    targets, choices = np.empty(len(given), np.int32), np.empty(len(given), np.int32)
    size, sheep_size, listed, count = axes.sizes[0], axes.sizes[1], (-1, -1), 0
    for number in range(len(prefixes)):
        row, length = prefixes[number, 0], prefixes[number, 1]
        plane, sheep = divmod(row, sheep_size)
        if listed != (plane, length):
            count = _open_choices(plane, open_to[length], axes, step, targets, choices)
            listed = plane, length
        for index in range(count):
            choice = at(choices[index])
            target = targets[index] + step[at(size + sheep), choice]
            if target >= 0:
                stop = min(length, stops[choice, at(target == row - given[choice])])
                end = min(stop + shifts[choice], size)
                if end > out[at(target)] and stop > fewest[choice]:
                    out[at(target)] = end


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
    """For each herd in `prefixes`: `cost` plus the least of `rolling`, and where that lies."""
    step, given, open_to, fewest, shifts, stops = steps
    targets, choices = np.empty(len(given), np.int32), np.empty(len(given), np.int32)
    size, sheep_size, listed, count = axes.sizes[0], axes.sizes[1], (-1, -1), 0
    least, where = np.empty(size), np.empty(size, np.int64)
    for number in range(len(prefixes)):
        row, length = prefixes[number, 0], prefixes[number, 1]
        plane, sheep = divmod(row, sheep_size)
        if listed != (plane, length):
            count = _open_choices(plane, open_to[length], axes, step, targets, choices)
            listed = plane, length
        if length == 1:  # Most rows are: one rabbit would let them win.
            best, best_cell = np.inf, -1
            for index in range(count):
                choice = at(choices[index])
                target = targets[index] + step[at(size + sheep), choice]
                if target >= 0 and stops[choice, at(target == row - given[choice])]:
                    cell = rolled_from[at(target)] + shifts[choice]
                    if rolling[at(cell)] < best:
                        best, best_cell = rolling[at(cell)], cell
            values[at(core[row])], chosen[at(core[row])] = cost + best, best_cell
            continue
        for rabbits in range(length):
            least[rabbits], where[rabbits] = np.inf, -1
        for index in range(count):
            choice = at(choices[index])
            target = targets[index] + step[at(size + sheep), choice]
            if target < 0:
                continue
            low, shift = np.int64(fewest[choice]), shifts[choice]
            stop = max(min(length, stops[choice, at(target == row - given[choice])]), low)
            capped = max(min(stop, size - 1 - shift), low)
            there = rolled_from[at(target)] + shift + low
            # `where` is blended by bits: an `if` would compile to slow masked stores.
            for offset in range(at(capped - low)):
                here, cell = at(low) + offset, at(there) + offset
                better = -np.int64(rolling[cell] < least[here])
                least[here] = min(rolling[cell], least[here])
                where[here] ^= (where[here] ^ np.int64(cell)) & better
            if capped < stop:
                full = rolled_from[at(target)] + size - 1
                value = rolling[at(full)]
                for offset in range(at(stop - capped)):
                    here = at(capped) + offset
                    better = -np.int64(value < least[here])
                    least[here] = min(value, least[here])
                    where[here] ^= (where[here] ^ full) & better
        here = at(core[row])
        for offset in range(at(length)):
            values[here + offset], chosen[here + offset] = cost + least[offset], where[offset]
