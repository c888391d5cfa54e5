"""Foresees the rest of a duel from a few of its last masses, with a proved error.

Once its graph has stopped growing, a duel is a fixed Markov chain, and one linear map P takes the
masses across a *stride* of some plies. In time they are a sum of a few geometric series. So the
latest are nearly a combination of the d before them (minimal polynomial extrapolation):

    m[d] = c[0] m[0] + ... + c[d - 1] m[d - 1] + r,    with r tiny

P takes each m[i] to m[i + 1]. So all later masses are such combinations too, and their wins are
the same combinations of the wins that were seen. Only d weights are then pushed, in place of
millions of masses. Nothing rests on how c was found. Mass is only ever moved, so an error in it,
such as r, changes all later wins together by at most its own size. Those sizes are added up.
"""

import math
import sys
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from superfarmer_math.support.arrays import Floats
from superfarmer_math.support.threads import cached_property

_BUCKETS = 1021


@dataclass(frozen=True)
class Stride:
    """Some plies on a fixed graph."""

    mass: Floats  # (states,) before them
    wins: Floats  # (plies, 2) in each of them, by the roll and by the next exchange
    rounding: float  # of those wins and of the mass after them, together

    @cached_property
    def size(self) -> float:
        return float(self.mass.sum())

    @cached_property
    def buckets(self) -> Floats:
        return _in_buckets(self.mass)


def extrapolate(
    strides: Sequence[Stride], mass: Floats, room: float, most: int
) -> tuple[Floats, float] | None:
    """The (plies, 2) wins that `mass` has yet to bring after these strides, and their whole error.

    It is None if that would not be well within `room`, or needs more than `most` strides.
    """
    columns = np.transpose([each.buckets for each in strides])
    factors = np.linalg.lstsq(columns, _in_buckets(mass), rcond=None)[0]  # They are c.
    sizes = np.array([each.size for each in strides])
    step = np.vstack([np.eye(len(strides))[1:], factors])  # What P does to the weights.
    decay = np.abs(np.linalg.eigvals(step)).max()
    if not 0 < decay < 1 or sizes[-1] * decay**most >= room:
        return None
    rest = mass.copy()
    for factor, each in zip(factors, strides, strict=True):
        rest -= factor * each.mass
    if (misfit := np.abs(rest).sum()) > room * (1 - decay):
        return None

    count = min(math.log(room / 100 / sizes[-1], decay), most)
    weights, power = factors[None], step
    while len(weights) < count:
        weights, power = np.vstack([weights, weights @ power]), power @ power
    weights = weights[: max(math.ceil(count), 1)]
    # A unit of each weight brings its stride's rounding and that of the products here.
    unit = 4 * (len(strides) + 1) * sys.float_info.epsilon
    errors = np.array([each.rounding for each in strides]) + unit * sizes
    misfit += unit * (np.abs(factors) @ sizes + sizes[-1])
    errors[-1] += misfit
    slips = np.abs(weights[1:] - weights[:-1] @ step) @ sizes
    error = misfit + (np.abs(weights) @ errors).sum() + slips.sum()
    error *= 1 + (len(mass) + len(weights)) * unit  # For the rounding of the bound itself.
    wins = np.tensordot(weights, [each.wins for each in strides], 1).reshape(-1, 2)
    return np.maximum(wins, 0.0), float(error)


def _in_buckets(mass: Floats) -> Floats:
    """(buckets,): sums of the states' masses. They keep every linear relation, for a quick fit."""
    return np.asarray(np.pad(mass, (0, -len(mass) % _BUCKETS)).reshape(-1, _BUCKETS).sum(axis=0))
