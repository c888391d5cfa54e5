"""`Answer`: a float that knows its proved bounds, and can find its fraction."""

from __future__ import annotations

import contextlib
import math
import types
from collections.abc import Callable, Iterator
from typing import Any, NamedTuple

import numpy as np

from superfarmer_math.chain.exact_number import ExactNumber
from superfarmer_math.linalg.arithmetic import Numbers, Precision, as_bounded, as_exact
from superfarmer_math.support import progress
from superfarmer_math.support.arrays import Floats
from superfarmer_math.support.errors import NoAnswer, NotConverged, SuperfarmerError, TooLarge
from superfarmer_math.support.threads import cached_property

Bounds = tuple[float, float]
Formula = Callable[[Precision], Numbers]

_TIGHT = 4e-10
"""The largest radius that is good enough, as a share of the value."""

_NEGLIGIBLE = 1e-270
_NO_FRACTION = "This figure was proved in floats, and has no fraction. Use bounds()."


class Answer(float):
    """A figure about a game: a float with proved bounds, and a fraction on demand.

    A chain's bounds are under 1e-9 of the size apart. They are wider only where floats cannot do
    that, as for terms that cancel to 0, and the chain is also too large for fractions.

    Arithmetic on it gives plain floats. A pickle leaves the chain behind: it keeps the bounds, and
    the fraction if that was asked for or takes only a moment.

    Examples
    --------
    >>> import superfarmer_math as sf
    >>> chain = sf.evaluate(lambda herd: None, sf.Rules(goal="1 rabbit")).chain()
    >>> fox = chain.chance(sf.events.roll("fox"))
    >>> low, high = fox.bounds()
    >>> round(fox, 4), fox.exact(), low < fox.exact() < high
    (0.25, ExactNumber(1, 4), True)
    """

    __slots__ = ("_bounds", "_fraction", "_is_quick")
    _bounds: Bounds | Callable[[], Bounds]
    _fraction: ExactNumber | Callable[[], ExactNumber] | str  # Or why there is none.
    _is_quick: bool

    def __new__(cls, value: Any = 0.0) -> float:  # type: ignore[misc]
        # `statistics.mean` and the like cast their result to this class, and nothing proves that.
        return float(value)

    def bounds(self) -> Bounds:
        """Two floats that are proved to enclose the true figure, rounding counted."""
        if callable(self._bounds):
            self._bounds = self._bounds()
        return self._bounds

    def exact(self) -> ExactNumber:
        """The true figure as a fraction, computed when it is first asked for.

        Raises
        ------
        NoAnswer
            If it is infinite, or rests on a chance or an amount that is a rounded float.
        TooLarge
            If the chain has too many herds for fractions.
        """
        if isinstance(self._fraction, str):
            raise NoAnswer(self._fraction)
        if callable(self._fraction):
            with progress.working("Finding the fraction"):
                fraction = self._fraction()
            if not self.bounds()[0] <= fraction <= self.bounds()[1]:
                raise NoAnswer(
                    "The strategy has changed since this figure was found. Judge it again."
                )
            self._fraction = fraction
        return self._fraction

    def __reduce__(self) -> tuple[Any, ...]:
        fraction = self._fraction
        if callable(fraction):
            fraction = "This answer was pickled without its chain. Ask for exact() before that."
            with contextlib.suppress(SuperfarmerError):
                fraction = self.exact() if self._is_quick else fraction
        return answer, (float(self), self.bounds(), fraction)

    def __copy__(self) -> Answer:
        return self

    def __deepcopy__(self, memo: object) -> Answer:
        return self


def answer(
    value: float,
    bounds: Bounds | Callable[[], Bounds],
    fraction: ExactNumber | Callable[[], ExactNumber] | str = _NO_FRACTION,
    is_quick: bool = False,
) -> Answer:
    """Makes one. A function is called when its result is first asked for."""
    made: Answer = float.__new__(Answer, value)
    made._bounds, made._fraction, made._is_quick = bounds, fraction, is_quick
    return made


def certain(value: int) -> Answer:
    """A whole number that the graph alone settles."""
    return answer(float(value), (float(value), float(value)), ExactNumber(value))


def infinite(why: str, sign: int = 1) -> Answer:
    """An infinity, with the reason that it has no fraction."""
    return answer(sign * math.inf, (sign * math.inf, sign * math.inf), why)


class Figures(NamedTuple):
    """The floats of a formula, each between its proved bounds."""

    values: Floats
    lows: Floats
    highs: Floats


def tight_figures(formula: Formula, *, negligible: bool = False) -> Figures:
    """A formula in the cheapest precision that gives tight bounds, or else in the best one.

    With `negligible`, a number that floats can barely hold need not keep its digits.
    """
    loose = None
    for precision in Precision.FLOAT64, Precision.LONG_DOUBLE:
        with contextlib.suppress(NotConverged), np.errstate(all="ignore"):
            found = as_bounded(formula(precision))
            if (found.radius <= _TIGHT * np.abs(found.value) + negligible * _NEGLIGIBLE).all():
                return Figures(*found.floats())
            loose = found if np.isfinite(found.radius).all() else loose
    try:
        return Figures(*formula(Precision.EXACT).floats())
    except (TooLarge, OverflowError) as error:
        if loose is None:
            message = f"The game is too long for floats, and fractions cannot stand in: {error}"
            raise NotConverged(message) from error
    return Figures(*loose.floats())


class Answers:
    """The `Answer` at each place of a formula's array, all from one computation.

    `check` raises if a fraction would be false or too costly. `is_quick` if it takes only a moment.
    """

    def __init__(
        self,
        formula: Formula,
        check: Callable[[], object],
        is_quick: bool,
        is_chance: bool = False,
        negligible: bool = False,
    ) -> None:
        self._formula, self._check, self._is_quick = formula, check, is_quick
        with progress.working("Solving the chain"):
            figures = tight_figures(self._computed, negligible=negligible)
        limits = (0, 1) if is_chance else (-math.inf, math.inf)
        self._figures = Figures(*(np.clip(each, *limits) + 0.0 for each in figures))

    def at(self, part: slice = slice(None)) -> Iterator[Answer]:
        """Those at some places, each made as it is read."""
        places, fraction = range(len(self._figures.values))[part], self._fraction
        columns = (each[part].tolist() for each in self._figures)
        for place, value, low, high in zip(places, *columns, strict=True):
            # It is `functools.partial` in a third of the memory, and there may be a million.
            yield answer(value, (low, high), types.MethodType(fraction, place), self._is_quick)

    def _computed(self, precision: Precision) -> Numbers:
        return self._exact if precision is Precision.EXACT else self._formula(precision)

    @cached_property
    def _exact(self) -> Numbers:
        return self._formula(Precision.EXACT)

    def _fraction(self, place: int) -> ExactNumber:
        self._check()
        return fraction_at(self._exact, place)


def fraction_at(numbers: Numbers, place: int = 0) -> ExactNumber:
    """One of the numbers that a formula gives in fractions."""
    exact = as_exact(numbers)
    return ExactNumber(exact.numerators[place], exact.denominator)
