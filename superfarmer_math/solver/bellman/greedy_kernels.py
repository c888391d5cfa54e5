"""Kernels for the greedy policy: a herd's best exchange by solved values, with any stock.

A choice is worth W of the herd that it leaves: the mean solved value after a solo roll. Two caches
make this quick, and neither can change an answer. In each, a herd has one slot, picked by a hash of
its code, and the latest herd to fall there takes it over. A slot holds the code plus 1, and then

means       : (MEAN_SLOTS, 2) the herd's W
shortlists  : (SHORTLIST_SLOTS, 2 * SHORTLIST + 2) its best choices with a stock to itself, as pairs
              of a value and a choice; the last entry is unused
"""

from typing import NamedTuple

import numpy as np

from superfarmer_math.game.pieces import BADGER, RABBIT
from superfarmer_math.model.herds import Herds
from superfarmer_math.model.steps import Axes, RollSteps
from superfarmer_math.solver.bellman.roll_kernels import best_landing, land
from superfarmer_math.support.arrays import Floats, Indices, Integers
from superfarmer_math.support.compiling import kernel

SHORTLIST = 31
MEAN_SLOTS, SHORTLIST_SLOTS = 1 << 19, 1 << 15
_SCATTER = 2_654_435_761
_MARGIN = 1 + 1e-6  # Far more than the error of any solved value.


class Exchanges(NamedTuple):
    """The arrays of an `ExchangeTable`, and the grid's radix."""

    give: Herds  # (8, choices)
    line: Indices  # (8, choices) where a choice's arrivals of a piece begin
    arrivals: Herds  # at line + supply, how many arrive; negative if it is illegal to ask
    radix: Integers  # (8,) a herd's code is `counts @ radix`


class ChoiceSteps(NamedTuple):
    """The solo choices on the grid, in the order that breaks ties. Negative means illegal."""

    row_step: Integers  # (lines, choices) what each count of each piece adds to the new row
    row_given: Integers  # (choices,) how far the row falls if nothing arrives
    rabbits_after: Integers  # (rabbits, choices)
    rabbits_given: Integers  # (choices,)


class Values(NamedTuple):
    """The arrays of a `ValueTable`, with its grid and its roll."""

    axes: Axes
    steps: RollSteps
    core: Indices
    values: Floats
    near: float


@kernel
def _mean_after_roll(code: int, table: Values) -> float:
    """W of the herd with this code, or 0 if it has won."""
    axes, steps, core, values, near = table
    row, held = divmod(code, axes.sizes[RABBIT])
    if held >= axes.wins_from[row]:
        return 0.0
    weights, landed = steps.weights, np.empty(len(steps.keeps_joker), np.int64)
    guard, badger = land(row, axes, steps.row_step, landed)
    herd, total = (held, guard, badger, landed, landed), 0.0
    for outcome in range(len(weights)):
        value, _, _ = best_landing(outcome, herd, axes, steps, None, core, values, near)
        total += weights[outcome] * value
    return total / steps.denominator


@kernel
def _slot(code: int, slots: int) -> int:
    """A herd's place in a cache whose size is a power of 2."""
    return (code * _SCATTER >> 12) & (slots - 1)


@kernel
def _leads_to(
    herd: Integers,
    supply: Integers,
    choice: int,
    give: Herds,
    line: Indices,
    arrivals: Herds,
    radix: Integers,
) -> int:
    """The code of the herd that an affordable choice leaves, or -1 if the stock forbids it.

    herd, supply : (8,) what the player holds, and what is left in the stock
    The last four are the fields of `Exchanges`.
    """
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
    """The value of each of one herd's choices, or inf if it is illegal.

    herd, supply : (8,) what the player holds, and what is left in the stock
    out          : (choices,)
    """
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
    """Fills `out` with the least values in rising order, each followed by its choice.

    Ties keep their order, and places left over get the choice -1.

    values : (choices,) from `weigh`
    out    : (2 * SHORTLIST or more,)
    """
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
    herds: Herds,
    supplies: Herds,
    tie: float,
    more_is_better: bool,
    exchanges: Exchanges,
    table: Values,
    means: Floats,
    shortlists: Floats,
    out: Integers,
) -> None:
    """For each herd, the first choice within `tie` of the best that its stock allows.

    If `more_is_better`, more animals are never worse, so a shared stock can only make a choice
    worse than it is alone. Then the search goes down the herd's shortlist, and stops at the first
    choice that even alone is worse than the best found. Otherwise it weighs every choice.

    herds, supplies : (8, n) what each player holds, and what is left in their stock
    out             : (n,) filled with the choices
    """
    give, line, arrivals, radix = exchanges
    sizes, count = table.axes.sizes, line.shape[1]
    herd, supply, alone = np.empty(8, np.int64), np.empty(8, np.int64), np.empty(8, np.int64)
    values = np.empty(count)
    for game in range(len(out)):
        code = 0
        for piece in range(8):
            herd[piece], supply[piece] = herds[piece, game], supplies[piece, game]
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
                value_alone = shortlists[slot, 1 + 2 * place]
                choice = int(shortlists[slot, 2 + 2 * place])
                if best == 0 or value_alone > (best + tie) * _MARGIN:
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


@kernel
def first_ties(
    rows: Integers,
    axes: Axes,
    steps: ChoiceSteps,
    core: Indices,
    rolled_from: Indices,
    rolling: Floats,
    limits: Floats,
    out: Indices,
) -> None:
    """For each core herd in these rows, the first legal solo choice whose W is within its limit.

    core, rolled_from : (rows + 1,) where each row starts in `limits` and `out`, and in `rolling`
    rolling           : W of every herd that a choice in the core can leave
    limits, out       : (core,) the least W of the herd's choices plus a tie; filled with the choice
    """
    sizes, first, _, _ = axes
    row_step, row_given, rabbits_after, rabbits_given = steps
    targets = np.empty(len(row_given), np.int64)
    for row in rows:
        targets[:], rest = 0, row
        for piece in range(RABBIT + 1, BADGER + 1):
            rest, count = divmod(rest, sizes[piece])
            line = first[piece] + count
            for choice in range(len(targets)):
                targets[choice] += row_step[line, choice]
        for held in range(core[row + 1] - core[row]):
            cell = core[row] + held
            for choice in range(len(targets)):
                target, rabbits = targets[choice], rabbits_after[held, choice]
                if target < 0 or rabbits < 0:
                    continue
                arrives = target > row - row_given[choice] or rabbits > held - rabbits_given[choice]
                legal = arrives or choice == 0
                if legal and rolling[rolled_from[target] + rabbits] <= limits[cell]:
                    out[cell] = choice
                    break
