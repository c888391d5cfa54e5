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
from superfarmer_math.support.compiling import inline_kernel, kernel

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


class Scratch(NamedTuple):
    """One thread's two caches, of 24 MB at the most, and its room to work in."""

    means: Floats
    shortlists: Floats
    landed: Integers  # (cases,)
    counts: Integers  # (3, 8) a herd, its supply, and the supply that it would have alone
    values: Floats  # (choices,)


def scratch_for(cases: int, choices: int) -> Scratch:
    means, shortlists = np.zeros((MEAN_SLOTS, 2)), np.zeros((SHORTLIST_SLOTS, 2 * SHORTLIST + 2))
    landed, counts = np.empty(cases, np.int64), np.empty((3, 8), np.int64)
    return Scratch(means, shortlists, landed, counts, np.empty(choices))


@kernel
def _mean_after_roll(code: int, table: Values, landed: Integers) -> float:
    """W of the herd with this code, or 0 if it has won."""
    axes, steps, core, values, near = table
    row, held = code // axes.sizes[RABBIT], code % axes.sizes[RABBIT]
    if held >= axes.wins_from[row]:
        return 0.0
    guard, badger = land(row, axes, steps.row_step, landed)
    herd, total = (held, guard, badger, landed, landed), 0.0
    for outcome in range(len(steps.weights)):
        value, _, _ = best_landing(outcome, herd, axes, steps, None, core, values, near)
        total += steps.weights[outcome] * value
    return total / steps.denominator


@inline_kernel
def _value(
    choice: int, supply: Integers, exchanges: Exchanges, table: Values, scratch: Scratch
) -> float:
    """W after an affordable choice of the herd in `scratch`, or inf if the stock forbids it."""
    (give, line, arrivals, radix), herd, means = exchanges, scratch.counts[0], scratch.means
    code, short, brings = herd[BADGER] * radix[BADGER], False, False
    for animal in range(BADGER):
        got = arrivals[line[animal, choice] + supply[animal]]
        short, brings = short | (got < 0), brings | (got > 0)
        code += (herd[animal] - give[animal, choice] + got) * radix[animal]
    if choice and (short or not brings):
        return np.inf
    slot = (code * _SCATTER >> 12) & (MEAN_SLOTS - 1)
    if means[slot, 0] != code + 1:
        means[slot, 0], means[slot, 1] = code + 1, _mean_after_roll(code, table, scratch.landed)
    return means[slot, 1]  # type: ignore[no-any-return]


@kernel
def weigh(supply: Integers, exchanges: Exchanges, table: Values, scratch: Scratch) -> None:
    """Fills `scratch.values` with W after each choice of its herd, or inf if that is illegal."""
    give, out = exchanges.give, scratch.values
    for choice in range(len(out)):
        out[choice] = 0.0
    for animal in range(BADGER):
        held = scratch.counts[0, animal]
        for choice in range(len(out)):
            out[choice] = np.inf if give[animal, choice] > held else out[choice]
    for choice in range(len(out)):
        if not out[choice]:
            out[choice] = _value(choice, supply, exchanges, table, scratch)


@inline_kernel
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
    tolerance: float,
    more_is_better: bool,
    exchanges: Exchanges,
    table: Values,
    scratch: Scratch,
    out: Integers,
) -> None:
    """For each herd, the first choice within `tolerance` of the best that its stock allows.

    If `more_is_better`, more animals are never worse, so a shared stock can only make a choice
    worse than it is alone. Then the search goes down the herd's shortlist, and stops at the first
    choice that even alone is worse than the best found. Otherwise it weighs every choice.

    herds, supplies : (8, n) what each player holds, and what is left in their stock
    out             : (n,) filled with the choices
    """
    _, shortlists, _, counts, values = scratch
    herd, supply, alone = counts[0], counts[1], counts[2]
    sizes, radix, count = table.axes.sizes, exchanges.radix, len(values)
    for game in range(len(out)):
        code = 0
        for piece in range(8):
            herd[piece], supply[piece] = herds[piece, game], supplies[piece, game]
            alone[piece] = sizes[piece] - 1 - herd[piece]
            code += herd[piece] * radix[piece]
        chosen = -1
        if more_is_better:
            slot = (code * _SCATTER >> 12) & (SHORTLIST_SLOTS - 1)
            if shortlists[slot, 0] != code + 1:
                weigh(alone, exchanges, table, scratch)
                _shortlist(values, shortlists[slot, 1:])
                shortlists[slot, 0] = code + 1
            best = np.inf
            for place in range(SHORTLIST):
                value_alone = shortlists[slot, 1 + 2 * place]
                choice = int(shortlists[slot, 2 + 2 * place])
                if best == 0 or value_alone > (best + tolerance) * _MARGIN:
                    chosen = count
                    for earlier in range(place):
                        choice = int(shortlists[slot, 2 + 2 * earlier])
                        if values[choice] <= best + tolerance:
                            chosen = min(chosen, choice)
                    break
                if choice < 0:
                    break
                values[choice] = _value(choice, supply, exchanges, table, scratch)
                best = min(best, values[choice])
        if chosen < 0:
            weigh(supply, exchanges, table, scratch)
            best, chosen = np.inf, 0
            for choice in range(count):
                best = min(best, values[choice])
            while values[chosen] > best + tolerance:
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
    targets: Integers,
    out: Indices,
) -> None:
    """For each core herd in these rows, the first legal solo choice whose W is within its limit.

    core, rolled_from : (rows + 1,) where each row starts in `limits` and `out`, and in `rolling`
    rolling           : W of every herd that a choice in the core can leave
    limits, out       : (core,) the least W of the herd's choices plus a tie; filled with the choice
    targets           : (choices,) scratch
    """
    sizes, first, _, _ = axes
    row_step, row_given, rabbits_after, rabbits_given = steps
    for row in rows:
        rest = row
        for choice in range(len(targets)):
            targets[choice] = 0
        for piece in range(RABBIT + 1, BADGER + 1):
            line, rest = first[piece] + rest % sizes[piece], rest // sizes[piece]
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
