"""Sampled figures, each with its 95% confidence interval."""

import math
from typing import Any, Self

from numpy.typing import NDArray

_TAIL = 0.025
_ENOUGH_SAMPLES = 100


class Estimate(float):
    """A sampled figure: a float that has the ends of its 95% confidence interval.

    A format, as in ``f"{share:.1%}"``, applies to all three numbers. Arithmetic gives a float.

    Parameters
    ----------
    value, low, high : float
        The figure and the two ends, which are also its attributes.
    """

    __slots__ = ("high", "low")
    low: float
    high: float

    def __new__(cls, value: float, low: float, high: float) -> Self:
        estimate = super().__new__(cls, value)
        estimate.low, estimate.high = low, high
        return estimate

    @property
    def value(self) -> float:
        """The figure as a plain float."""
        return float(self)

    @property
    def approximate(self) -> bool:
        """Whether the interval may cover well under 95%: true of a mean of under 100 games."""
        return isinstance(self, _Approximate)

    def __format__(self, specification: str) -> str:
        value, low, high = (format(number, specification or ".4f") for number in columns(self))
        return f"{value} (sampled, {'approximate ' * self.approximate}95% interval {low} to {high})"

    def __repr__(self) -> str:
        return format(self)

    def __reduce__(self) -> tuple[type[Self], tuple[float, float, float]]:
        return type(self), columns(self)


class _Approximate(Estimate):
    """Lengths are skewed, so Student's interval covers too little: about 90% with 10 games."""

    __slots__ = ()


def columns(estimate: Estimate) -> tuple[float, float, float]:
    """The figure and the ends of its interval, as in a row of a table."""
    return estimate.value, estimate.low, estimate.high


def share(count: int, games: int) -> Estimate:
    """Clopper and Pearson's interval, which covers at least 95% of the time, even near 0 or 1."""
    from scipy.special import betaincinv

    low = betaincinv(count, games - count + 1, _TAIL) if count else 0
    high = betaincinv(count + 1, games - count, 1 - _TAIL) if count < games else 1
    return Estimate(count / games, float(low), float(high))


def mean(samples: NDArray[Any], least: float = 0.0, most: float = math.inf) -> Estimate:
    """Student's interval for a mean, cut to what a sample can be."""
    from scipy.special import stdtrit

    value = float(samples.mean())
    if len(samples) < 2:
        return Estimate(value, least, most)
    if most < math.inf and samples.min() == samples.max():
        # Student's would have no width. Yet this share of all samples could be anything else.
        unseen = share(0, len(samples)).high
        return Estimate(value, value - unseen * (value - least), value + unseen * (most - value))
    error = samples.std(ddof=1) / math.sqrt(len(samples))
    margin = float(stdtrit(len(samples) - 1, 1 - _TAIL) * error)
    kind = Estimate if len(samples) >= _ENOUGH_SAMPLES else _Approximate
    return kind(value, max(value - margin, least), min(value + margin, most))


def mean_cut_short(samples: NDArray[Any], limit: float) -> Estimate:
    """The mean of samples of which some were stopped at `limit`, and so could be any larger."""
    seen = mean(samples, most=limit)
    return type(seen)(seen.value, seen.low, math.inf)
