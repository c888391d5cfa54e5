"""An absorbing chain and its one operation: the expected total of given gains.

If a turn begun in state i earns gains[i] on average, then a whole game from each state earns x,

    x = gains + Q x.

The expected turns are the total of 1. The chance of ever winning is the total of each turn's chance
to win. Graph search first sets aside the states that recur for ever, so there is one solution.

Floats find x without any promise, and the proof comes afterwards. Take a positive s, and a t with
t - Q t >= s. If the residual |gains + Q x - x| is at most d s in every state, then x is off by at
most d t. With s = 1, t is the expected turns. With s near x, tiny values keep their digits too.
"""

from __future__ import annotations

import contextlib
import math
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from scipy import sparse

from superfarmer_math.chain.answer import Bounds, Figures, tight_figures
from superfarmer_math.chain.turn_matrix import OUT, Nodes, TurnMatrix, added_at, remembered
from superfarmer_math.linalg.arithmetic import (
    Bounded,
    Exact,
    Numbers,
    Precision,
    as_bounded,
    as_exact,
)
from superfarmer_math.linalg.floats import LEAST_SCALE, Solver, scaled_solver, solve_among
from superfarmer_math.linalg.rational import refuse_many
from superfarmer_math.support import progress
from superfarmer_math.support.arrays import Array, Floats, Mask
from superfarmer_math.support.errors import NotConverged, check_limit
from superfarmer_math.support.threads import cached_property

MAX_EXACT_WORK = 10**11
"""For a fraction about the first turns: the moves, times the turns, times the answer's digits."""

_SMALL = 2_000
_LONG_STAY = 1e5
_REFINEMENTS = 3
_LEAST_MARGIN = 0.999
"""If t - Q t falls further below s, floats have lost nearly all their digits."""


@dataclass(frozen=True, eq=False, repr=False)
class Absorbing(TurnMatrix):
    """The moves, and what whole games make of them.

    `longer` is a chain on the same states whose games last at least as long, if one is known.
    """

    longer: Absorbing | None = None

    @cached_property
    def nodes(self) -> Nodes:
        """The unknowns, and the searches of the graph."""
        return Nodes(self)

    @property
    def is_small(self) -> bool:
        """Whether a fraction takes only a moment."""
        return self.nodes.size <= _SMALL

    @cached_property
    def passing(self) -> Mask:
        """(states,) those that a game is sure to leave for good."""
        return self.playing & ~self.nodes.recurrent

    @cached_property
    def sure(self) -> Mask:
        """(states,) those from which a game is sure to end."""
        return ~self.nodes.leading_to(self.nodes.recurrent)

    @cached_property
    def can_win(self) -> Mask:
        """(states,) those from which it can end."""
        return self.sure if self.sure.all() else self.nodes.leading_to(~self.playing)

    def total(self, precision: Precision, gains: Numbers, *, backwards: bool = False) -> Numbers:
        """(states,): x, for the gains of the `passing` states. It is 0 in any other.

        `backwards` solves x = gains + x Q among them: from those arrivals, the visits.
        """
        gains = gains.only(self.passing)
        if not gains.nonzero().any():
            return gains
        if isinstance(gains, Exact):
            return self._exact_total(gains, backwards)
        if precision is Precision.LONG_DOUBLE:
            return self._careful_total(as_bounded(gains), backwards)
        if backwards:
            raise NotConverged("Visits differ too much in size for the quick proof.")
        return self._quick_total(as_bounded(gains))

    def total_within(self, precision: Precision, gains: Numbers, turns: int) -> Numbers:
        """(states,): the total of the first turns only, which is gains + Q gains + ...."""
        if precision is Precision.EXACT:
            shares = as_exact(self.shares(precision)).denominator if self.is_random else 1
            work = max(self.nodes.matrix.nnz, 1) * math.log10(max(self.sides * shares, 2))
            remedy = "That limit is for a chain of this size. Use floats for later turns."
            most = math.isqrt(int(MAX_EXACT_WORK / work))
            check_limit(turns, most, "A fraction is asked for turn {}", remedy)
        found = precision.of(np.zeros(self.size, bool))
        for turn in range(turns):
            progress.report(f"turn {turn:,}")
            found = gains + self.step(precision, found)
        return found

    def rough_visits(self) -> Floats | None:
        """(states,) a game's visits to the passing states, unproved. None if it is too long."""
        start = (np.arange(self.size) == 0) * self.passing * 1.0
        with contextlib.suppress(NotConverged):
            visits = self._scaled_solver(start, backwards=True)[1] * self.passing
            if self.passing[0] <= visits.sum() < _LONG_STAY:
                return visits
        return None

    def stopped(self, table: Mask) -> Absorbing:
        """The chain in which a game ends with the first turn for which the table is true."""
        row_of, examples = self.split_by(table)
        after = self.after.take(self.row_of[examples], axis=0)
        after[table[examples]] = OUT
        longer = self if self.sure.all() else None
        return Absorbing(self.size, self.owner, self.chances, row_of, after, self.weights, longer)

    def flagged(self, table: Mask) -> Absorbing:
        """The chain with each state and choice twice: before the table was ever true, and after."""
        row_of, examples = self.split_by(table)
        before = self.after.take(self.row_of[examples], axis=0)
        later, later_rows = self.size, len(examples)
        after = np.concatenate([before, self.after])
        after[(after != OUT) & np.concatenate([table[examples], self.after != OUT])] += later
        owner, chances = np.append(self.owner, self.owner + later), np.tile(self.chances, 2)
        row_of = np.append(row_of, self.row_of + later_rows)
        return Absorbing(2 * self.size, owner, chances, row_of, after, self.weights)

    def turns_from(self, state: int) -> tuple[float, Bounds]:
        """The expected turns with their bounds: infinite unless the game is sure to end."""
        if not self.sure[state]:
            return math.inf, (math.inf, math.inf)
        value, low, high = (float(each[state]) for each in self._turns)
        return value, (max(low, float(self.playing[state])), high)

    def chance_from(self, state: int) -> tuple[float, Bounds]:
        """The chance that the game ever ends, with its bounds."""
        value = low = high = float(self.sure[state])
        if self.can_win[state] and not self.sure[state]:
            value, low, high = (min(max(float(each[state]), 0.0), 1.0) for each in self._chances)
        return value, (low, high)

    @remembered
    def turns(self, precision: Precision) -> Numbers:
        """(states,) the expected turns where the game is sure to end, and 0 elsewhere."""
        return self.total(precision, precision.of(self.sure)).only(self.sure)

    @remembered
    def visits(self, precision: Precision) -> Numbers:
        """(states,) how often a game from the start begins a turn in each passing state."""
        return self.total(precision, precision.of(np.arange(self.size) == 0), backwards=True)

    @cached_property
    def _turns(self) -> Figures:
        return tight_figures(self.turns)

    @cached_property
    def _chances(self) -> Figures:
        def chances(precision: Precision) -> Numbers:
            winning = self.step(precision, precision.of(~self.playing))
            return self.total(precision, winning).only(self.can_win)

        return tight_figures(chances, negligible=True)

    def _quick_total(self, gains: Bounded) -> Bounded:
        """With s = 1. One t then serves for all gains."""
        stays, ceiling = self._stays
        counting = (gains.value == self.passing).all() and not self.longer
        if counting and not gains.radius.any():
            return stays
        found = stays.value if counting else self._quick_solve(gains.value)
        return _proved(found, _residual(gains, found, self.step), self.passing, ceiling)

    @cached_property
    def _stays(self) -> tuple[Bounded, Floats]:
        """(states,) the turns before the passing states are left, and a t for s = 1."""
        if self.longer:
            return self.longer._stays
        found = self._quick_solve(ones := self.passing.astype(float))
        residual = _residual(Bounded.of(ones, np.float64), found, self.step)
        ceiling = _ceiling(found, residual, ones)
        return _proved(found, residual, ones, ceiling), ceiling

    def _careful_total(self, gains: Bounded, backwards: bool) -> Bounded:
        """With s near x, and x refined until its residual is down to the rounding."""
        nodes, step = self.nodes, self.step_back if backwards else self.step
        kind = np.longdouble
        live = self.passing & (nodes.reached if backwards else nodes.leading_to(gains.nonzero()))
        # A gain whose terms have cancelled still has the radius of their size.
        sizes = np.maximum(np.abs(gains.value), gains.radius / (32 * np.finfo(kind).eps))
        sizes = np.maximum(sizes.astype(float), LEAST_SCALE) * gains.nonzero()
        in_floats, own = self._scaled_solver(sizes, backwards)

        def solve(side: Array) -> Array:
            return (in_floats(side.astype(float) * live) * live).astype(kind)

        scale = (np.maximum(own, LEAST_SCALE) * live).astype(kind)
        guess = solve(scale)
        ceiling = _ceiling(guess, _residual(Bounded.of(scale, kind), guess, step), scale)
        found = scale if (gains.value == sizes).all() else solve(gains.value)
        residual = _residual(gains, found, step)
        for _ in range(_REFINEMENTS):
            # Only the worst state counts in the proof, and rounding alone may decide that.
            left, rounding = (
                each[live] / scale[live] for each in (abs(residual.value), residual.radius)
            )
            if (left <= np.maximum(rounding, rounding.max(initial=0) / 1_000)).all():
                break
            found = found + solve(residual.value)
            residual = _residual(gains, found, step)
        return _proved(found, residual, scale, ceiling)

    def _quick_solve(self, gains: Floats) -> Floats:
        nodes, onward = self.nodes, self._into_nodes(gains, backwards=False)
        later = solve_among(nodes.matrix, ~nodes.closed, onward, nodes.classes)
        return self._from_nodes(gains, later, backwards=False)

    def _scaled_solver(self, sizes: Floats, backwards: bool) -> tuple[Solver, Floats]:
        """`scaled_solver` on the states."""
        nodes = self.nodes
        matrix = sparse.csr_array(nodes.matrix.T) if backwards else nodes.matrix
        on_nodes, own = scaled_solver(matrix, ~nodes.closed, self._into_nodes(sizes, backwards))

        def solve(gains: Floats) -> Floats:
            return self._from_nodes(gains, on_nodes(self._into_nodes(gains, backwards)), backwards)

        return solve, self._from_nodes(sizes, own, backwards)

    def _from_nodes(self, gains: Floats, later: Floats, backwards: bool) -> Floats:
        """x = gains + z, where z = Q gains + Q z is the same for all the states of a node."""
        if backwards:
            return gains + self.rough_step_back(added_at(self.nodes.examples, later, self.size))
        return np.asarray(gains + self.nodes.by_state(later))

    def _into_nodes(self, gains: Floats, backwards: bool) -> Floats:
        if backwards:
            return added_at(self.nodes.of_state, gains, self.nodes.size + 1)[:-1]
        return self.rough_step(gains)[self.nodes.examples]

    def _exact_total(self, gains: Exact, backwards: bool) -> Exact:
        """As in `_from_nodes`."""
        nodes, exact = self.nodes, Precision.EXACT
        if backwards:
            arrivals = self.summed_at(nodes.of_state % (nodes.size + 1), gains, nodes.size + 1)
            later = nodes.solve_exactly(as_exact(arrivals), ~nodes.closed, backwards=True)
            visits = self.step_back(exact, self.summed_at(nodes.examples, later, self.size))
            return (gains + as_exact(visits)).only(self.passing)
        among = nodes.leading_to(gains.nonzero())[nodes.examples] & ~nodes.closed
        refuse_many(int(np.count_nonzero(among)))
        onward = as_exact(self.step(exact, gains))[nodes.examples]
        later = nodes.solve_exactly(onward, among, backwards=False)
        return gains + Exact(nodes.by_state(later.numerators), later.denominator)


def _residual(gains: Bounded, found: Array, step: Callable[..., Numbers]) -> Bounded:
    """gains + Q x - x, in the precision of the guess `found`."""
    candidate = Bounded.of(found, found.dtype.type)
    return gains + as_bounded(step(Precision(found.dtype.type), candidate)) - candidate


def _ceiling(guess: Array, residual: Bounded, scale: Array) -> Array:
    """A t with t - Q t >= s wherever s (`scale`) is not 0, from a guess at the total of s."""
    live = scale > 0
    margin = 1 - ((residual.value + residual.radius)[live] / scale[live]).max(initial=0)
    if not margin >= _LEAST_MARGIN:
        raise NotConverged("The game is too long for floats.")
    return np.asarray(guess / margin)


def _proved(found: Array, residual: Bounded, scale: Array, ceiling: Array) -> Bounded:
    """`found` with the radius d t. Where s is 0, both it and the true x are 0."""
    live = scale > 0
    worst = (residual.largest()[live] / scale[live]).max(initial=0)
    # A spare millionth is far more than the few roundings of d and t themselves.
    return Bounded(found, (1.000001 * worst * ceiling + np.finfo(found.dtype).tiny) * live)
