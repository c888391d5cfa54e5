"""Kernels that find a solved player's best exchange with a shared stock.

A choice is worth the mean solved value after the solo roll that follows it, as in
`ValueTable.of_rolls`. Two caches make this quick, and neither can change an answer: one keeps those
means, and one keeps each herd's few best choices with a stock to itself. In each, a herd has one
slot, which the latest herd to fall there takes over.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from superfarmer_math.game.words import BADGER, BIG_DOG, RABBIT, SMALL_DOG
from superfarmer_math.model.steps import EARNS_BADGER
from superfarmer_math.support.arrays import Floats
from superfarmer_math.support.compiling import kernel

Integers = NDArray[np.integer]

SHORTLIST = 31
MEAN_SLOTS, SHORTLIST_SLOTS = 1 << 19, 1 << 15
_SCATTER = 2_654_435_761
_MARGIN = 1 + 1e-6  # Far more than the error of any solved value.


class Exchanges(NamedTuple):
    """See `Lookups`. A herd's code is `counts @ radix`."""

    give: Integers
    line: Integers
    arrivals: Integers
    radix: Integers


class Values(NamedTuple):
    """The arrays of a `ValueTable`, of its grid and of its roll steps."""

    core: Integers
    values: Floats
    near: float
    wins_from: Integers
    sizes: Integers
    first: Integers
    badger_stride: int
    weights: Floats
    denominator: float
    first_case: Integers
    row_step: Integers
    rabbits: Integers
    loses_from: Integers


@kernel
def _mean_after_roll(code: int, table: Values) -> float:
    core, values, near, wins_from, sizes, first, badger_stride = table[:7]
    weights, denominator, first_case, row_step, bred, loses_from = table[7:]
    row, held = divmod(code, sizes[RABBIT])
    if held >= wins_from[row]:
        return 0.0
    landed, guard = np.zeros(first_case[-1], np.int64), 0
    rest = row
    for animal in range(1, BADGER):
        rest, count = divmod(rest, sizes[animal])
        guard += (count > 0) * ((animal == SMALL_DOG) + 2 * (animal == BIG_DOG))
    for animal in range(1, BADGER):
        row, count = divmod(row, sizes[animal])
        for case in range(len(landed)):
            landed[case] += row_step[guard, first[animal] + count, case]
    has_badger, total = row > 0, 0.0
    for outcome in range(len(weights)):
        plain, least = first_case[outcome], np.inf
        for case in range(plain, first_case[outcome + 1] if has_badger else plain + 1):
            target, rabbits = landed[case] & (EARNS_BADGER - 1), bred[guard, case, held]
            if rabbits >= wins_from[target + badger_stride * (has_badger and case == plain)]:
                least = 0.0
                break
            if landed[case] >= EARNS_BADGER or held >= loses_from[guard, case]:
                target += badger_stride
            cell = core[target] + rabbits
            least = min(least, values[cell] if cell < core[target + 1] else near)
        total += weights[outcome] * least
    return total / denominator


@kernel
def _slot(code: int, slots: int) -> int:
    return (code * _SCATTER >> 12) & (slots - 1)


@kernel
def _leads_to(
    herd: Integers,
    supply: Integers,
    choice: int,
    give: Integers,
    line: Integers,
    arrivals: Integers,
    radix: Integers,
) -> int:
    """The code of the herd that an affordable choice leaves, or -1 if the stock forbids it."""
    code, fewest, most = herd[BADGER] * radix[BADGER], 0, 0
    for animal in range(BADGER):
        got = arrivals[line[animal, choice] + supply[animal]]
        fewest, most = min(fewest, got), max(most, got)
        code += (herd[animal] - give[animal, choice] + got) * radix[animal]
    return -1 if choice and (fewest < 0 or most == 0) else code


@kernel
def weigh(
    herd: Integers,
    supply: Integers,
    exchanges: Exchanges,
    table: Values,
    means: Floats,
    out: Floats,
) -> None:
    """The value of each choice, or inf if it is illegal."""
    give, line, arrivals, radix = exchanges
    out[:] = 0.0
    for animal in range(BADGER):
        held = herd[animal]
        for choice in range(len(out)):
            out[choice] = np.inf if give[animal, choice] > held else out[choice]
    for choice in range(len(out)):
        if out[choice]:
            continue
        code = _leads_to(herd, supply, choice, give, line, arrivals, radix)
        slot = _slot(code, MEAN_SLOTS)
        if code >= 0 and means[slot, 0] != code + 1:
            means[slot, 0], means[slot, 1] = code + 1, _mean_after_roll(code, table)
        out[choice] = means[slot, 1] if code >= 0 else np.inf


@kernel
def _shortlist(values: Floats, out: Floats) -> None:
    """The least values in rising order, each followed by its choice. Ties keep their order."""
    for place in range(SHORTLIST):
        out[2 * place], out[2 * place + 1] = np.inf, -1
    for choice in range(len(values)):
        place = SHORTLIST - 1
        if values[choice] < out[2 * place]:
            while place and values[choice] < out[2 * place - 2]:
                out[2 * place], out[2 * place + 1] = out[2 * place - 2], out[2 * place - 1]
                place -= 1
            out[2 * place], out[2 * place + 1] = values[choice], choice


@kernel
def best_choices(
    herds: Integers,
    stocks: Integers,
    tie: float,
    more_is_better: bool,
    exchanges: Exchanges,
    table: Values,
    means: Floats,
    shortlists: Floats,
    out: Integers,
) -> None:
    """For each column of `herds`, the first choice within `tie` of the best that its stock allows.

    Where more animals are never worse, a shared stock can only make a choice worse than it is
    alone. So the search can stop at the first choice that even alone is worse than the best found.
    """
    give, line, arrivals, radix = exchanges
    sizes, count = table.sizes, line.shape[1]
    herd, supply, alone = np.empty(8, np.int64), np.empty(8, np.int64), np.empty(8, np.int64)
    values = np.empty(count)
    for game in range(len(out)):
        code = 0
        for piece in range(8):
            herd[piece], supply[piece] = herds[piece, game], stocks[piece, game]
            alone[piece] = sizes[piece] - 1 - herd[piece]
            code += herd[piece] * radix[piece]
        chosen = -1
        if more_is_better:
            slot = _slot(code, SHORTLIST_SLOTS)
            if shortlists[slot, 0] != code + 1:
                weigh(herd, alone, exchanges, table, means, values)
                _shortlist(values, shortlists[slot, 1:])
                shortlists[slot, 0] = code + 1
            best = np.inf
            for place in range(SHORTLIST):
                value, choice = (
                    shortlists[slot, 1 + 2 * place],
                    int(shortlists[slot, 2 + 2 * place]),
                )
                if best == 0 or value > (best + tie) * _MARGIN:
                    chosen = count
                    for earlier in range(place):
                        choice = int(shortlists[slot, 2 + 2 * earlier])
                        if values[choice] <= best + tie:
                            chosen = min(chosen, choice)
                    break
                if choice < 0:
                    break
                after = _leads_to(herd, supply, choice, give, line, arrivals, radix)
                # As in `weigh`. Calling one kernel from both makes a simulation much slower.
                at = _slot(after, MEAN_SLOTS)
                if after >= 0 and means[at, 0] != after + 1:
                    means[at, 0], means[at, 1] = after + 1, _mean_after_roll(after, table)
                values[choice] = means[at, 1] if after >= 0 else np.inf
                best = min(best, values[choice])
        if chosen < 0:
            weigh(herd, supply, exchanges, table, means, values)
            limit, chosen = values.min() + tie, 0
            while values[chosen] > limit:
                chosen += 1
        out[game] = chosen
