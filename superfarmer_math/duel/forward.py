"""Pushes the chance of a duel's start forward through its graph, ply by ply.

The chance of being in a state is its *mass*. What reaches a win is a lower bound on that seat's
chance, and so is what is caught where nobody can win. All else is undecided, and is the whole
error. In each ply the lightest of the states that have no edges yet are dropped, up to a share of
what the tolerance has left. The others are expanded. So most positions are never listed, and in
time the graph stops growing. Then `extrapolation` foresees the rest.

**Rounding.** Masses are only added and multiplied. An addition errs by at most the unit roundoff
times its result, and the kernel sums those results (a running error bound). A ply only moves mass,
so it makes no earlier error larger, and the plies' errors add up.
"""

from __future__ import annotations

import collections
import contextlib
import math
import sys
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import Any, NamedTuple

import numpy as np
from numpy import uint64

from superfarmer_math.duel.extrapolation import Stride, extrapolate
from superfarmer_math.duel.hopeless import hopeless
from superfarmer_math.duel.players import Duelist
from superfarmer_math.duel.reachable import (
    BLOCK_SIZE,
    ENDS,
    WON_BY_EXCHANGE,
    WON_BY_ROLL,
    Block,
    Graph,
    Layer,
    Map,
    OutOfRoom,
)
from superfarmer_math.support.arrays import Floats, Integers, Mask
from superfarmer_math.support.compiling import kernel
from superfarmer_math.support.errors import NotConverged
from superfarmer_math.support.progress import report

MAX_TURNS = 100_000

_LANES = 2
"""The blocks are dealt to so many sums, whatever the threads, so that no bit depends on those."""

_EPSILON = sys.float_info.epsilon  # Twice the unit roundoff, which covers the bound's own rounding.
_ROUNDINGS = 16  # Of a mass in one ply, outside the kernel's additions.

_PLIES_AHEAD = 40.0  # Ply p may drop the share 1 / (p + this) of what the tolerance has left.
_FIRST_SEARCH = 12  # For hopeless states: in this ply, and then each time that the plies double.
_FIRST_EXPLORING = 40  # Before this ply, a graph with no win in it yet is nothing unusual.
_STRIDE, _STRIDES_KEPT = 4, 6  # The plies of a stride, and the strides to extrapolate from.
_FEW_STATES = 20_000  # Not worth waking a thread for.
_NEGLIGIBLE = 1e-200  # Such a mass counts as rounding. Floats near their least are slow.

# A float's leading bits sort masses into grades, of which four make a factor of two.
_GRADES, _GRADE_SHIFT = 4_200, 50


class Decided(NamedTuple):
    """The mass that has reached an end. All of it together is off by at most `error`."""

    wins: Floats  # (2, turns + 1) by seat and turn
    nobody: float
    error: float

    @property
    def totals(self) -> list[float]:
        """For the first seat, the second, and nobody."""
        return [*map(math.fsum, self.wins), self.nobody]

    @property
    def bounds(self) -> list[tuple[float, float]]:
        """Proved limits on the chance of each: its total, and that with all that is undecided."""
        lows = [max(total - self.error, 0.0) for total in self.totals]
        undecided = 1 - math.fsum(self.totals) + self.error
        return [(low, min(x + undecided, 1.0)) for low, x in zip(lows, self.totals, strict=True)]

    @property
    def width(self) -> float:
        """How far apart those limits are, at the most."""
        return max(high - low for low, high in self.bounds)


def follow(duelists: Sequence[Duelist], threads: int, room: float, tolerance: float) -> Decided:
    """Pushes until the `width` is within `tolerance`, or the graph takes `room` bytes."""
    rules = duelists[0].rules
    if rules.has_won(rules.start):  # As at any table, the first seat is then placed first.
        return Decided(np.array([[1.0], [0.0]]), 0.0, 0.0)
    # These threads last, unlike those of `run_chunks`, as each keeps a solved player's caches.
    pool = ThreadPoolExecutor(threads)
    try:
        share: Map = pool.map if threads > 1 else map
        flow = _Flow(Graph(duelists, share, room, spare=8 * (_LANES + _STRIDES_KEPT + 3)))
        with contextlib.suppress(OutOfRoom):
            while not flow.is_within(tolerance):
                if foreseen := flow.play_stride(tolerance):
                    return foreseen
        return flow.decided()
    finally:
        pool.shutdown(wait=False, cancel_futures=True)


class _Flow:
    """The masses of one ply, and what has become of the rest.

    mass   : (states of the layer,)
    graded : (grades,) that of the states without edges, summed by grade
    wins   : for each ply so far, what was won by the roll before it and by its exchange
    """

    def __init__(self, graph: Graph) -> None:
        self._graph, self._ply, self._layer = graph, 0, graph.layer(0)
        states, chances = graph.start(self._layer)
        self._wins, self._nobody, self._dropped = list[Floats](), 0.0, 0.0
        self._strides, self._ahead = collections.deque[Stride](maxlen=_STRIDES_KEPT), _PLIES_AHEAD
        self._zeros = np.zeros(0)  # Room for the lanes, kept because fresh memory is slow.
        self._rounding = _EPSILON * (len(states) + _ROUNDINGS)
        self._next_search, self._searched_at = max(_FIRST_SEARCH, graph.steady_from + 2), 1.0
        self._receive(np.bincount(states, chances, len(self._layer)).astype(float)[None])

    def decided(self, foreseen: Floats | tuple[()] = (), error: float = 0.0) -> Decided:
        """What has reached an end, and then the (plies, 2) `foreseen` wins with their `error`."""
        by_roll, by_exchange = np.vstack([self._wins, np.reshape(foreseen, (-1, 2))]).T
        by_ply = np.concatenate([[0, 0], by_exchange, np.zeros(len(by_roll) % 2)])  # From turn 0.
        by_ply[1 : 1 + len(by_roll)] += by_roll
        return Decided(by_ply.reshape(-1, 2).T, self._nobody, float(self._rounding + error))

    def is_within(self, tolerance: float) -> bool:
        undecided = self._dropped + self._in_play
        if undecided <= tolerance and self.decided().width <= tolerance:
            return True
        if self._ply < 2 * MAX_TURNS and self._left_of(tolerance) > 0:
            return False
        why = "that is the limit" if self._left_of(tolerance) > 0 else "rounding allows no more"
        raise NotConverged(
            f"After {self._ply // 2:,} turns the chance {undecided:.1e} is still undecided, and "
            f"{why}. Ask for a larger tolerance."
        )

    def play_stride(self, tolerance: float) -> Decided | None:
        """Some plies. Then the result, if the rest can be foreseen to within the tolerance."""
        mass, rounding, chain = self._mass, self._rounding, self._chain()
        for _ in range(_STRIDE):
            self._advance(tolerance)
            if is_done := self._dropped + self._in_play <= tolerance:
                break
        if is_done or chain != self._chain():
            self._strides.clear()
            return None
        wins = np.array(self._wins[-_STRIDE:])
        self._strides.append(Stride(mass, wins, self._rounding - rounding))
        most = (2 * MAX_TURNS - self._ply) // _STRIDE
        if rest := extrapolate(self._strides, self._mass, self._left_of(tolerance) / 2, most):
            if (result := self.decided(*rest)).width <= tolerance:
                return result
            if result.width - 2 * result.error > tolerance:
                self._ahead *= 2  # Over so long a game, this graph loses too much. Let it grow.
        return None

    def _chain(self) -> tuple[object, ...]:
        """While this stays the same, each stride does the same linear map to the masses."""
        return self._layer, [len(each.blocks) for each in self._graph.steady], self._nobody

    def _advance(self, tolerance: float) -> None:
        """One ply: drop the lightest states without edges, expand the others, and push."""
        report(f"turn {self._ply // 2 + 1:,}, {self._dropped + self._in_play:.1e} undecided")
        graph, layer = self._graph, self._layer
        allowed = self._left_of(tolerance) / (self._ply + self._ahead)
        grade = int(np.searchsorted(self._graded.cumsum(), allowed, "right"))
        self._dropped += self._graded[:grade].sum()
        following = graph.layer(self._ply + 1)
        if grade < _GRADES:
            is_new = (self._mass >= _least_of(grade)) & ~layer.expanded
            graph.expand(layer, following, np.flatnonzero(is_new))
        lanes = self._push(following)
        self._ply, self._layer = self._ply + 1, following
        self._receive(lanes)
        if self._ply == self._next_search:
            if self._in_play > self._searched_at / 2:
                self._count_hopeless()
            self._next_search, self._searched_at = 2 * self._ply, self._in_play

    def _left_of(self, tolerance: float) -> float:
        return tolerance - self._dropped - 2 * self._rounding

    def _push(self, following: Layer) -> Floats:
        """(lanes, states): the following ply's masses, yet to be summed."""
        size, total = _LANES * len(following), float(self._graph.rolls.denominator)
        if size > len(self._zeros):
            self._zeros = np.zeros(size * 9 // 8)
        lanes = self._zeros[:size].reshape(_LANES, -1)

        def fill(lane: int) -> float:
            scratch = np.empty(BLOCK_SIZE)
            return sum(
                _push_block(block, self._mass, total, lanes[lane], scratch)
                for block in self._layer.blocks[lane::_LANES]
            )

        self._rounding += _EPSILON * (self._sum_over_lanes(fill) + _ROUNDINGS * self._in_play)
        return lanes

    def _receive(self, lanes: Floats) -> None:
        self._wins.append(lanes[:, [WON_BY_ROLL, WON_BY_EXCHANGE]].sum(axis=0))
        lanes[:, :ENDS] = 0.0
        self._gather(lanes)

    def _gather(self, lanes: Floats) -> None:
        mass, expanded = np.empty(len(self._layer)), self._layer.expanded

        def gather(part: int) -> Floats:
            begin, end = (len(mass) * n // _LANES for n in (part, part + 1))
            graded = np.zeros(_GRADES + 1)
            _empty_lanes(lanes, begin, end, expanded, mass, mass.view(np.int64), graded)
            return graded

        graded = self._sum_over_lanes(gather)
        self._mass, self._graded, self._in_play = mass, graded[:_GRADES], float(graded.sum())

    def _sum_over_lanes(self, function: Callable[[int], Any]) -> Any:
        share = self._graph.share if len(self._layer) > _FEW_STATES else map
        return sum(share(function, range(_LANES)))

    def _count_hopeless(self) -> None:
        caught = hopeless(self._graph, self._layer, self._mass, self._ply >= _FIRST_EXPLORING)
        self._nobody += math.fsum(self._mass[caught])
        left = np.pad(self._mass, (0, len(self._layer) - len(self._mass)))
        left[caught] = 0.0
        self._gather(left[None])


def _least_of(grade: int) -> float:
    """The least mass that has this grade."""
    return float(np.int64(max(grade, 1) << _GRADE_SHIFT).view(np.float64))


@kernel
def _push_block(block: Block, mass: Floats, total: float, out: Floats, held: Floats) -> float:
    """Adds to `out` where the mass of each source goes. Returns the sum of all the sums.

    mass, out : (states,) of the block's layer, and of the following one
    total     : the number of equally likely rolls
    held      : (BLOCK_SIZE,) scratch
    """
    sources, first, targets, ways = block
    for row in range(len(sources)):  # In a loop with no branch, many are fetched at once.
        held[row] = mass[uint64(sources[row])] / total
    sums = 0.0
    for row in range(len(sources)):
        each, own_sums = held[row], 0.0
        if each > _NEGLIGIBLE:
            for edge in range(uint64(first[row]), uint64(first[row + 1])):
                target = uint64(targets[edge])
                out[target] = result = out[target] + each * ways[edge]
                own_sums += result
        sums += own_sums
    return sums


@kernel
def _empty_lanes(
    lanes: Floats, begin: int, end: int, expanded: Mask, mass: Floats, bits: Integers, out: Floats
) -> None:
    """Moves the (lanes, states) into `mass`, from `begin` up to `end`.

    expanded, mass, bits : (states,); the last is a view of `mass`
    out                  : (grades + 1,) gets each mass by its grade, or last if it is expanded
    """
    for state in range(uint64(begin), uint64(end)):
        held = 0.0
        for lane in range(len(lanes)):
            held += lanes[lane, state]
            lanes[lane, state] = 0.0
        mass[state] = held
        out[uint64(_GRADES if expanded[state] else bits[state] >> _GRADE_SHIFT)] += held
