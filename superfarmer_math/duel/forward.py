"""Pushes the chance of a duel's start forward through its graph, ply by ply.

The chance of being in a state is its *mass*. What reaches a win is a lower bound on that seat's
chance, and so is what is caught where nobody can win. All else is undecided, and is the whole
error. In each ply the lightest states are dropped, up to a share of what the tolerance has left.
The others are expanded if they are new, and pushed. So most positions are never listed.

**The tail.** In time a round only scales the masses: it turns m into m' = q m + r, with r tiny. If
that round's wins were w, those still to come are q w, q**2 w and so on. The rest r, of either sign,
moves them by at most |r| / (1 - q) in all. Once that is small enough, the series ends the work.

**Rounding.** Masses are only added and multiplied. An addition errs by at most the unit roundoff
times its result, and the kernel sums those results (a running error bound). A ply only moves mass,
so it makes no earlier error larger, and the plies' errors add up.
"""

from __future__ import annotations

import contextlib
import math
import sys
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import Any, NamedTuple

import numpy as np
from numpy import uint64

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
from superfarmer_math.support.arrays import Floats, Indices, Integers, Mask
from superfarmer_math.support.compiling import kernel
from superfarmer_math.support.errors import NotConverged
from superfarmer_math.support.progress import report

MAX_TURNS = 100_000

_LANES = 2
"""The blocks are dealt to so many sums, whatever the threads, so that no bit depends on those."""

_EPSILON = sys.float_info.epsilon  # Twice the unit roundoff, which covers the bound's own rounding.
_ROUNDINGS = 16  # Of a mass in one ply, outside the kernel's additions.

_PLIES_AHEAD = 100  # Ply p may drop the share 1 / (p + this) of what the tolerance has left.
_FIRST_SEARCH = 12  # For hopeless states: in this ply, and then each time that the plies double.
_PLIES_AT_ONCE = 8  # Between two looks at the tail.
_FIRST_EXPLORING = 40  # Before this ply, a graph with no win in it yet is nothing unusual.
_SORTED_AT = 56  # On the real box few states are new after so many plies, and most work is ahead.
_FEW_STATES = 20_000  # Not worth waking a thread for.

# A float's leading bits sort masses into grades, of which four make a factor of two.
_GRADES, _GRADE_SHIFT = 4_200, 50
_KEPT_GRADES = 16  # An expanded state costs little to push, so it is kept down to a smaller mass.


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
        flow = _Flow(Graph(duelists, share, room, spare=8 * (_LANES + 4)))
        with contextlib.suppress(OutOfRoom):
            while not flow.is_within(tolerance):
                if foreseen := flow.play_rounds(tolerance):
                    return foreseen
        return flow.decided()
    finally:
        pool.shutdown(wait=False, cancel_futures=True)


class _Flow:
    """The masses of one ply, and what has become of the rest.

    mass   : (states of the layer,)
    graded : (grades,) the same, summed by grade
    wins   : (plies + 2,) by ply, after the two of a turn 0
    """

    def __init__(self, graph: Graph) -> None:
        self._graph, self._ply, self._layer = graph, 0, graph.layer(0)
        states, chances = graph.start(self._layer)
        self._wins, self._nobody, self._dropped = [0.0] * 3, 0.0, 0.0
        self._rounding = _EPSILON * (len(states) + _ROUNDINGS)
        self._next_search, self._searched_at = max(_FIRST_SEARCH, graph.steady_from + 2), 1.0
        self._receive(np.bincount(states, chances, len(self._layer)).astype(float)[None])

    def decided(self) -> Decided:
        return Decided(_by_seat(np.array(self._wins)), self._nobody, float(self._rounding))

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

    def play_rounds(self, tolerance: float) -> Decided | None:
        """Some plies. Then the result, if the series of the tail is within the tolerance."""
        for _ in range(_PLIES_AT_ONCE - 2):
            self._advance(tolerance)
            if self._dropped + self._in_play <= tolerance:
                return None
        layer, mass, in_play = self._layer, self._mass, self._in_play
        won, rounding = self._wins[-1], self._rounding
        for _ in range(2):
            self._advance(tolerance)
        if layer is not self._layer or not 0 < (scale := self._in_play / (in_play or 1)) < 1:
            return None
        rest = np.pad(mass, (0, len(self._mass) - len(mass)))
        rest *= scale
        rest -= self._mass
        # `won` is the part of its ply's wins that came before this round.
        error = (
            np.abs(rest, out=rest).sum() * (1 + len(rest) * _EPSILON) + self._rounding - rounding
        )
        error += _ROUNDINGS * _EPSILON * (in_play + won + self._rounding)
        error = self._rounding + error / (1 - scale)
        rounds = max(math.ceil(math.log(tolerance / 100 / self._in_play, scale)), 1)
        if self._dropped + 2 * error > tolerance or self._ply // 2 + rounds > MAX_TURNS:
            return None
        wins, series = np.pad(self._wins, (0, 2 * rounds)), scale ** np.arange(1.0, rounds + 1)
        for offset, each in enumerate([self._wins[-3] - won, *self._wins[-2:]]):
            wins[len(self._wins) - 1 + offset :: 2][:rounds] += each * series
        foreseen = Decided(_by_seat(wins), self._nobody, float(error))
        return foreseen if foreseen.width <= tolerance else None

    def _advance(self, tolerance: float) -> None:
        """One ply: drop the lightest states, expand the new ones among the others, and push."""
        report(f"turn {self._ply // 2 + 1:,}, {self._dropped + self._in_play:.1e} undecided")
        graph, layer = self._graph, self._layer
        allowed = self._left_of(tolerance) / (self._ply + _PLIES_AHEAD)
        grade = int(np.searchsorted(self._graded.cumsum(), allowed, "right"))
        self._dropped += self._graded[:grade].sum()
        following = graph.layer(self._ply + 1)
        is_new = (self._mass >= _least_of(grade)) & ~layer.expanded
        graph.expand(layer, following, np.flatnonzero(is_new))
        lanes = self._push(following, _least_of(grade - _KEPT_GRADES))
        self._ply, self._layer = self._ply + 1, following
        if self._ply == graph.steady_from + _SORTED_AT:
            graph.sort_blocks()
        self._wins.append(0.0)
        self._receive(lanes)
        if self._ply == self._next_search:
            if self._in_play > self._searched_at / 2:
                self._count_hopeless()
            self._next_search, self._searched_at = 2 * self._ply, self._in_play

    def _left_of(self, tolerance: float) -> float:
        return tolerance - self._dropped - 2 * self._rounding

    def _push(self, following: Layer, least: float) -> Floats:
        """(lanes, states): the following ply's masses, yet to be summed."""
        lanes, total = np.zeros((_LANES, len(following))), float(self._graph.rolls.denominator)

        def fill(lane: int) -> float:
            scratch = np.empty(BLOCK_SIZE, np.int32), np.empty(BLOCK_SIZE)
            return sum(
                _push_block(block, self._mass, least, total, lanes[lane], *scratch)
                for block in self._layer.blocks[lane::_LANES]
            )

        self._rounding += _EPSILON * (self._sum_over_lanes(fill) + _ROUNDINGS * self._in_play)
        return lanes

    def _receive(self, lanes: Floats) -> None:
        self._wins[-2] += lanes[:, WON_BY_ROLL].sum()
        self._wins[-1] += lanes[:, WON_BY_EXCHANGE].sum()
        lanes[:, :ENDS] = 0.0
        mass, expanded = np.empty(len(self._layer)), self._layer.expanded

        def gather(part: int) -> Floats:
            begin, end = (len(mass) * n // _LANES for n in (part, part + 1))
            graded = np.zeros(_GRADES)
            _gather(lanes, begin, end, expanded, mass, mass.view(np.int64), graded)
            return graded

        self._mass, self._graded = mass, self._sum_over_lanes(gather)
        self._in_play = float(self._graded.sum())

    def _sum_over_lanes(self, function: Callable[[int], Any]) -> Any:
        share = self._graph.share if len(self._layer) > _FEW_STATES else map
        return sum(share(function, range(_LANES)))

    def _count_hopeless(self) -> None:
        caught = hopeless(self._graph, self._layer, self._mass, self._ply >= _FIRST_EXPLORING)
        self._nobody += math.fsum(self._mass[caught])
        self._mass[caught] = 0.0
        self._receive(np.pad(self._mass, (0, len(self._layer) - len(self._mass)))[None])


def _by_seat(wins: Floats) -> Floats:
    return np.pad(wins, (0, len(wins) % 2)).reshape(-1, 2).T


def _least_of(grade: int) -> float:
    """The least mass that has this grade."""
    return float(np.int64(max(grade, 1) << _GRADE_SHIFT).view(np.float64))


@kernel
def _push_block(
    block: Block, mass: Floats, least: float, total: float, out: Floats, rows: Indices, held: Floats
) -> float:
    """Adds to `out` where each mass of at least `least` goes. Returns the sum of all the sums.

    mass, out  : (states,) of the block's layer, and of the following one
    total      : the number of equally likely rolls
    rows, held : (BLOCK_SIZE,) scratch
    """
    sources, first, targets, ways = block
    count, sums = 0, 0.0
    for row in range(len(sources)):  # With no branch, many masses are fetched at once.
        rows[uint64(count)], held[uint64(count)] = row, mass[uint64(sources[row])]
        count += int(held[uint64(count)] >= least)
    for n in range(count):
        each, own_sums = held[n] / total, 0.0
        for edge in range(uint64(first[rows[n]]), uint64(first[rows[n] + 1])):
            target = uint64(targets[edge])
            out[target] = result = out[target] + each * ways[edge]
            own_sums += result
        sums += own_sums
    return sums


@kernel
def _gather(
    lanes: Floats, begin: int, end: int, expanded: Mask, mass: Floats, bits: Integers, out: Floats
) -> None:
    """Sums the (lanes, states) into `mass` from `begin` up to `end`, and that into `out` by grade.

    expanded, mass, bits : (states,); the last is a view of `mass`
    """
    for state in range(uint64(begin), uint64(end)):
        held = 0.0
        for lane in range(len(lanes)):
            held += lanes[lane, state]
        mass[state] = held
        out[uint64((bits[state] >> _GRADE_SHIFT) + _KEPT_GRADES * expanded[state])] += held
