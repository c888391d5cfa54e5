"""Inverts a function of the turn that never falls: the least whole k with rising(k) >= level."""

import math
from collections.abc import Callable

import numpy as np

from superfarmer_math.support.arrays import Floats

_TABULATED = 100_000
_ROUNDING_A_TURN = 2.0**-48


def first_turns(rising: Callable[[Floats], Floats], levels: Floats) -> Floats:
    """For each level, the first turn that reaches it, or `inf` if none does.

    levels : (n,), as is the result. Early turns are tabulated, and later ones found by bisection.
    """
    late, highest = 32.0, levels.max(initial=-math.inf)
    while late < math.inf and rising(np.array(late)) < highest:
        late = min(2 * late, _TABULATED if late < _TABULATED else math.inf)
    known = np.maximum.accumulate(rising(np.arange(min(late, _TABULATED) + 1)))
    turns = np.searchsorted(known, levels).astype(float)
    if (far := turns == len(known)).any():
        top = min(late, 2.0**1023)
        low, high = np.full(far.sum(), len(known) - 1.0), np.full(far.sum(), top)
        while ((low < (middle := np.floor(low / 2 + high / 2))) & (middle < high)).any():
            reached = rising(middle) >= levels[far]
            low, high = np.where(reached, low, middle), np.where(reached, middle, high)
        turns[far] = np.where(rising(high) >= levels[far], high, math.inf)
    return turns


def quantiles(rising: Callable[[Floats], Floats], levels: Floats) -> Floats:
    """As `first_turns`, where `rising` is a chance, or a chance negated, that has been rounded.

    A level that a turn misses only by that rounding belongs to it, unless the next is nearer.
    """
    turns = first_turns(rising, levels)
    distinct, which = np.unique(turns, return_inverse=True)
    before, after = rising(distinct - 1)[which], rising(distinct)[which]
    missed = levels - before
    close = (missed <= rounding(turns, np.abs(levels))) & (missed < after - levels) & (turns > 0)
    if close.any():
        turns[close] = first_turns(rising, before[close])
    return turns


def rounding(turns: Floats | float, chances: Floats | float) -> Floats:
    """How far rounding may have moved a chance. Near 1, it is found from its complement."""
    share = np.minimum(_ROUNDING_A_TURN * (turns + 4), 1e-11)
    return np.asarray(share * np.minimum(chances, 1 - chances) + np.spacing(chances))
