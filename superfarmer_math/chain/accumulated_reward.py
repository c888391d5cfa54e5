"""An accumulated reward: a game's sum of whole amounts, followed level by level.

A game is at *level* k while its sum so far is k. With Q0 the moves that add nothing, the visits at
a level are v = arrivals (I - Q0)^-1: one solve a level, on one factorisation. A move that adds a
then puts its mass in a queue, to arrive a levels later. The queues are all that a level hands on,
so `Survival` can follow them as it follows a game from turn to turn.
"""

from __future__ import annotations

import dataclasses
import math
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
from scipy import sparse
from scipy.sparse import csgraph

from superfarmer_math.chain.answer import Answer, fraction_at, infinite
from superfarmer_math.chain.condition import Condition
from superfarmer_math.chain.exact_number import ExactNumber
from superfarmer_math.chain.hitting_time import HittingTime
from superfarmer_math.chain.survival import PhaseType, Survival
from superfarmer_math.linalg.arithmetic import Numbers, Precision
from superfarmer_math.linalg.floats import blocks_of, factorise, scaled_solver
from superfarmer_math.support import progress
from superfarmer_math.support.arrays import Array, Floats, Indices, Mask
from superfarmer_math.support.errors import NotConverged, TooLarge, check_limit
from superfarmer_math.support.threads import cached_property

MAX_TRANSITIONS = 40_000_000
MAX_QUEUED = 20_000_000
"""Over the nodes, the sum of the largest amount with which a turn leads to each."""

MAX_QUEUE_WORK = 10**10
"""That, times the largest amount: the work of passing through the queues once."""

MAX_EXACT_WORK = 20_000
"""For a fraction: the nodes times the levels."""

_FACTOR_SHARE = 0.02


class _Edges(NamedTuple):
    """The moves among `size` nodes whose sum can be finite. The node `size` stands for the end."""

    size: int
    start: int
    sources: Indices
    targets: Indices
    amounts: Indices
    chances: Floats
    stuck: Floats  # (size,) each node's chance of a move after which the sum is sure to be infinite


class AccumulatedReward(PhaseType):
    """The sum of a table of counts over the games of a condition.

    Every sum is a multiple of `spacing`, which is therefore what one level stands for.
    """

    def __init__(self, condition: Condition, table: Array) -> None:
        self._condition, self._table, chain = condition, table, condition.chain
        self.spacing = 1 if table.dtype == bool else int(np.gcd.reduce(table, axis=None)) or 1
        self._levels = table if self.spacing == 1 else table // self.spacing
        self._complete = condition.ends  # The states in which a game's sum is what it will be.
        if (recurrent := chain.nodes.recurrent).any():
            endless = recurrent & chain.nodes.leading_to(recurrent & chain.having(table > 0))
            self._complete = self._complete & ~endless
        self._finite = HittingTime(condition, chain, self._complete)

    @property
    def ever(self) -> Answer:
        """The chance of a finite sum."""
        return self._finite.ever

    @property
    def never(self) -> Answer:
        """The chance of an infinite one."""
        return self._finite.never

    @cached_property
    def mean(self) -> Answer:
        return self._condition.mean(self._table)

    @cached_property
    def variance(self) -> Answer:
        if self.mean == math.inf:
            return infinite("The variance is infinite: some games add to the sum for ever.")
        return self._condition.covariance(self._table, self._table)

    def exact_cdf(self, most: int) -> ExactNumber:
        """F[k], each state's chance of a sum up to k, is the total of F[k - a] after amounts a."""
        condition, table, exact = self._condition, self._levels, Precision.EXACT
        condition.chain.require_fractions()
        level = condition.chain.stopped(table > 0)
        most //= self.spacing
        check_limit(
            most * self.spacing,
            max(MAX_EXACT_WORK // max(level.nodes.size, 2) - 1, 0) * self.spacing,
            "An exact chance is asked for a sum of {}",
            "That limit is for a chain of this size, if it has fractions at all. Use cdf().",
        )
        ends, found = exact.of(self._complete), list[Numbers]()
        ending, amounts = level.step(exact, ends), np.unique(table[table > 0]).astype(int).tolist()
        with progress.working("Counting games"):
            for sum_left in range(most + 1):
                progress.report(f"a sum of {sum_left * self.spacing:,}")
                gains = ending
                for each in filter(sum_left.__ge__, amounts):
                    gains += condition.chain.expect(exact, [table == each], found[sum_left - each])
                found.append(ends + level.total(exact, gains))
        return fraction_at(condition.at_start(exact, found[-1]))

    @cached_property
    def survival(self) -> Survival:
        """The chances level by level."""
        if (edges := self._edges) is None:
            won = float(self._complete[0])
            return Survival(np.zeros((0, 0)), np.zeros((2, 0)), np.zeros(0), won, 1 - won)
        with progress.working("Following the sum"):
            level = _Level(edges)
            queued = level.queued_by((np.arange(edges.size) == edges.start).astype(float))
            return Survival(level, level.exits, queued, *level.leaving[:, edges.start].tolist())

    @cached_property
    def support(self) -> tuple[float, float]:
        """The least and the largest finite sum: a shortest and a longest path."""
        if (edges := self._edges) is None:
            return (0.0 if self._complete[0] else math.inf), 0.0
        size, start, sources, targets = edges[:4]
        amounts = edges.amounts * self.spacing
        links = sparse.csr_array((np.ones(len(sources)), (sources, targets)), (size + 1, size + 1))
        classes = blocks_of(links)
        reached = np.isfinite(csgraph.dijkstra(links, indices=[start], unweighted=True))[0, sources]
        # A class in which no move adds anything counts as one node.
        inner = classes[sources] == classes[targets]
        least = _shortest(start, sources, targets, amounts, size + 1)[size]
        if (reached & inner & (amounts > 0)).any():
            return least, math.inf
        across = classes[sources[~inner]], classes[targets[~inner]], -amounts[~inner]
        return least, 0 - _shortest(classes[start], *across, size + 1)[classes[size]]

    @cached_property
    def _edges(self) -> _Edges | None:
        """None if the sum is settled from the start."""
        chain, met = self._condition.chain, self._condition.rough_met
        alive = chain.passing if chain.sure.all() else chain.nodes.leading_to(self._complete)
        alive = alive & chain.passing & self._condition.possible
        if not alive[0]:
            return None
        row_of, examples = chain.split_by(self._table)
        after = chain.after.take(chain.row_of[examples], axis=0)
        nodes = dataclasses.replace(chain, row_of=row_of, after=after).nodes
        states = np.flatnonzero(alive)[np.unique(nodes.of_state[alive], return_index=True)[1]]
        place_of = np.full(nodes.size + 1, -1, np.int32)
        place_of[nodes.of_state[states]] = np.arange(len(states))
        place_of = np.where(self._complete, np.int32(len(states)), place_of[nodes.of_state])
        choices = np.flatnonzero(np.isin(chain.owner, states))
        owners, after = chain.owner[choices], after[row_of[choices]]
        chances = met[after] * (chain.weights / chain.sides)
        chances *= (chain.float_chances[choices] / met[owners])[:, None]
        sources, targets = np.broadcast_to(place_of[owners, None], after.shape), place_of[after]
        kept: Mask = targets >= 0
        stuck = np.bincount(sources[~kept], chances[~kept], len(states)).astype(float)
        moves = sources[kept], targets[kept], self._levels[choices][kept].astype(np.int32)
        return _Edges(len(states), int(place_of[0]), *moves, chances[kept], stuck)


class _Level:
    """`level @ queues` is the queues one level later. Each node's queue is a stretch of one array.

    leaving : (2, nodes) the chance that the sum is complete, and that it is stuck, within a level
    exits   : (2, queued) the same for each place in the queues
    """

    def __init__(self, edges: _Edges) -> None:
        size, _, sources, targets, amounts, chances, stuck = edges
        lengths = np.zeros(size + 1, np.int64)
        np.maximum.at(lengths, targets, amounts.astype(np.int64))
        most = min(MAX_QUEUED, MAX_QUEUE_WORK // int(lengths.max(initial=1)))
        queued, remedy = int(lengths.sum()), "Count them in a coarser unit, or ask for their mean."
        check_limit(queued, most, "These amounts take {} places to follow", remedy)
        firsts, adding = lengths.cumsum() - lengths, amounts > 0
        self._size, self._nodes = size, np.flatnonzero(lengths)
        self._fronts = firsts[self._nodes]
        places = firsts[targets[adding]] + amounts[adding] - 1, sources[adding]
        self._queuing = sparse.csr_array((chances[adding], places), (queued, size))
        # A move that stays put only repeats the visit. Leaving those out subtracts nothing from 1.
        moving = adding | (sources != targets)
        self._going = np.bincount(sources[moving], chances[moving], size) + stuck
        free, ending = moving & ~adding & (targets < size), ~adding & (targets == size)
        shares = chances[free] / self._going[sources[free]], (sources[free], targets[free])
        self._moves = sparse.csr_array(shares, (size, size))
        ends = np.bincount(sources[ending], chances[ending], size)
        sides = np.array([ends, stuck, self._queuing.sum(axis=0)]) / self._going
        *leaving, onward = (self._solver(side, "N") if side.any() else side for side in sides)
        self.leaving = np.array(leaving)
        if not np.abs(self.leaving.sum(axis=0) + onward - 1).max() < 1e-9:
            raise NotConverged("The game is too long for floats to follow its sum. Use mean().")
        self.exits = np.zeros((2, queued))
        self.exits[:, self._fronts] = np.hstack([self.leaving, [[1], [0]]])[:, self._nodes]

    def queued_by(self, arrivals: Floats) -> Floats:
        """What (nodes,) arrivals at a level put in the queues."""
        visits = self._solver(arrivals, "T") / self._going if arrivals.any() else arrivals
        return np.asarray(self._queuing @ visits)

    def __matmul__(self, queues: Floats) -> Floats:
        arrivals, waiting = np.zeros(self._size + 1), queues.copy()
        arrivals[self._nodes], waiting[self._fronts] = queues[self._fronts], 0
        return np.roll(waiting, -1) + self.queued_by(arrivals[:-1])

    @cached_property
    def _solver(self) -> Callable[[Floats, str], Floats]:
        """Solves with I - Q0 ("N") or its transpose ("T"): by factors if they can be afforded."""
        try:
            factors = factorise(sparse.eye_array(self._size) - self._moves, _FACTOR_SHARE)
        except (TooLarge, RuntimeError):
            ways = {"N": self._moves, "T": sparse.csr_array(self._moves.T)}
            return lambda side, way: _only_adding(ways[way], side)
        return lambda side, way: factors.solve(side, way).clip(0)

    def __getstate__(self) -> dict[str, Any]:
        return {name: value for name, value in vars(self).items() if name != "_solver"}


def _only_adding(moves: Any, gains: Floats) -> Floats:
    """x = gains + Q x, with its tiny entries accurate and those that no gain reaches exactly 0."""
    return scaled_solver(moves, np.ones(len(gains), bool), gains)[1]


def _shortest(start: int, sources: Array, targets: Array, lengths: Array, size: int) -> list[float]:
    """Each node's distance from the start, by Bellman and Ford's method."""
    distances = np.where(np.arange(size) == start, 0, math.inf)
    changed = distances == 0
    while (fresh := changed[sources]).any():
        before = distances.copy()
        np.minimum.at(distances, targets[fresh], distances[sources[fresh]] + lengths[fresh])
        changed = distances < before
    return list(distances.tolist())
