"""Herds as arrays, and the one test of which of them have won."""

import functools
import operator
from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from superfarmer_math.game import turn
from superfarmer_math.game.herd import Herd, from_counts
from superfarmer_math.game.pieces import BADGER, PIECES
from superfarmer_math.game.rules import Rules
from superfarmer_math.support.arrays import Mask

Herds = NDArray[Any]
"""Whole numbers whose last axis holds a herd's eight counts, in the order of `Herd.counts`."""

CHUNK = 4096
"""Herds rolled at once: few enough to stay in the cache and to answer Ctrl-C."""

_ALWAYS_TABLED, _LARGEST_TABLED = 64, 1023


def as_array(*herds: Herd) -> Herds:
    """(n, 8): the counts of these herds."""
    return np.array([herd.counts for herd in herds], np.int64).reshape(-1, len(PIECES))


def as_herds(herds: Herds) -> list[Herd]:
    """The herds of an (n, 8) array that the library made itself, and so needs no checking."""
    return list(map(from_counts, zip(*herds.T.tolist(), strict=True)))


def wins(rules: Rules, herds: Herds, has_joker: Mask | bool | None = None) -> Mask:
    """Which herds hold a winning set. Left out, `has_joker` is as before a roll: the badger."""
    won = _hold(herds, rules.goal)
    if rules.badger:
        has_joker = herds[..., BADGER] > 0 if has_joker is None else has_joker
        for fills, needed in turn.winning_sets(rules, bool(np.count_nonzero(has_joker))).items():
            if fills:
                won |= has_joker & _hold(herds, needed)
    return won


def _hold(herds: Herds, needed: Herd) -> Mask:
    """Kind by kind, because numpy is slow along an axis of eight."""
    enough = [herds[..., piece] >= count for piece, count in enumerate(needed.counts) if count]
    return functools.reduce(operator.iand, enough) if enough else np.ones(herds.shape[:-1], bool)


def with_jokers_filled(rules: Rules, herds: Herds, has_joker: Mask) -> Herds:
    """The herds, with each joker that wins turned into the missing animal, as in `Step.filled`."""
    if has_joker.any():
        filling = wins(rules, herds, has_joker) & ~wins(rules, herds, False)
        herds = herds.copy()
        herds[filling] = np.maximum(herds[filling], rules.goal.counts)
        herds[filling, BADGER] = 0
    return herds


def box_beside(rules: Rules, others: Herd) -> Herds:
    """(8,): all that a player could hold beside these others, as in `box_for` but unchecked."""
    return np.asarray(np.clip(np.subtract(rules.stock.counts, others.counts), 0, rules.box.counts))


def supplies_from(rules: Rules, herds: Herds, in_stock: Herds) -> Herds:
    """(..., 8): what each herd could still get of what is in the stock, as in `supply_from`."""
    if not rules.hold_at_most:
        return in_stock
    room = np.maximum(np.array(rules.box.counts, in_stock.dtype) - herds, 0)
    return np.asarray(np.minimum(in_stock, room), in_stock.dtype)


def counts_covering(rules: Rules, counts: Herds | None = None) -> Sequence[int]:
    """The counts that a table needs a line for, to answer about these, or about any herd.

    A stock may hold a million of a kind. Such a table grows in doubling steps, which a cache can
    keep, and past a thousand it has only the counts that were met.
    """
    most = max(*rules.box.counts, 1)
    if counts is None:
        return range(most + 1)
    if (largest := int(counts.max(initial=0))) > _LARGEST_TABLED:
        return tuple(np.unique(counts).tolist())
    return range(min(most, 1 << max(largest, _ALWAYS_TABLED).bit_length()) + 1)


def lines_of(tabled: Sequence[int], counts: Herds) -> Herds:
    """The line of each count, in a table that has a line for each of `tabled`."""
    return counts if isinstance(tabled, range) else np.searchsorted(tabled, counts)
