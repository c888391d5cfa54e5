"""The kernel that grows the trees of `solver.several` by one exchange."""

import numpy as np
from numpy import uint64  # An unsigned index spares numba's test for a negative one.
from numpy.typing import NDArray

from superfarmer_math.game.pieces import BADGER, RABBIT
from superfarmer_math.model.herds import Herds
from superfarmer_math.model.steps import Axes
from superfarmer_math.support.arrays import Indices, Integers, Mask
from superfarmer_math.support.compiling import kernel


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
    """Lists the herds that are new to each tree, and one exchange from one of its open herds.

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
