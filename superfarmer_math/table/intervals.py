"""Sampled figures, each with its 95% confidence interval."""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

_TAIL = 0.025


class Estimate(NamedTuple):
    """A sampled figure, and the ends of its 95% confidence interval."""

    value: float
    low: float
    high: float

    def __repr__(self) -> str:
        return f"{self.value:.4f} (sampled, 95% interval {self.low:.4f} to {self.high:.4f})"


def share(count: int, games: int) -> Estimate:
    """Clopper and Pearson's interval, which covers at least 95% of the time, even near 0 or 1."""
    from scipy.special import betaincinv

    low = betaincinv(count, games - count + 1, _TAIL) if count else 0
    high = betaincinv(count + 1, games - count, 1 - _TAIL) if count < games else 1
    return Estimate(count / games, float(low), float(high))


def mean(samples: NDArray[np.int32]) -> Estimate:
    """Student's interval for a mean of counts. Without samples there is no value: it is NaN."""
    from scipy.special import stdtrit

    value = float(samples.mean()) if len(samples) else math.nan
    if len(samples) < 2:
        return Estimate(value, 0.0, math.inf)
    error = samples.std(ddof=1) / math.sqrt(len(samples))
    margin = float(stdtrit(len(samples) - 1, 1 - _TAIL) * error)
    return Estimate(value, max(value - margin, 0.0), value + margin)
