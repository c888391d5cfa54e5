"""Sampled games on a shared stock, and how their figures are shown."""

import os
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray
from scipy import stats

import superfarmer_math as sf
from analysis.findings.writing import claim

Player = sf.table.Player | sf.Strategy

_WORKERS = min(os.cpu_count() or 1, 4)


def play(players: Sequence[Player], games: int, seed: int) -> sf.Simulation:
    result = sf.simulate(players, games=games, seed=seed, play_on=False, workers=_WORKERS)
    claim(not result.unfinished, "every game was finished")
    return result


def match(player: Player, opponents: Sequence[Player], games: int, seed: int) -> sf.Match:
    result = sf.match(player, opponents, games=games, seed=seed, workers=_WORKERS)
    claim(not result.unfinished, "every game was finished")
    return result


def mean(samples: NDArray[np.float64]) -> sf.Estimate:
    """The mean of independent samples, with Student's interval."""
    low, high = stats.ttest_1samp(samples, 0).confidence_interval()
    return sf.Estimate(float(samples.mean()), float(low), float(high))


def shown(estimate: sf.Estimate, style: str = ".1%") -> str:
    return f"{estimate.value:{style}} ({estimate.low:{style}} to {estimate.high:{style}})"


def points(gain: sf.Estimate) -> str:
    """A difference of two shares, as wins in a hundred games."""
    return shown(sf.Estimate(100 * gain, 100 * gain.low, 100 * gain.high), "+.1f")
