"""The hitting time of a win or an event: its chance, and the turn in which it comes.

Each turn of the wait is a *hit*, or a *miss* after which no hit can come, or neither. The chance is
the total of each turn's chance of a hit. Under a condition every figure carries its factor h, as in
`chain.condition`.
"""

from __future__ import annotations

import contextlib
import functools
import math
from dataclasses import dataclass

import numpy as np
from scipy import sparse
from scipy.sparse import csgraph

from superfarmer_math.chain.absorbing import Absorbing
from superfarmer_math.chain.answer import Answer, certain, fraction_at, infinite
from superfarmer_math.chain.condition import Condition
from superfarmer_math.chain.exact_number import ExactNumber
from superfarmer_math.chain.survival import PhaseType, Survival
from superfarmer_math.chain.turn_matrix import remembered
from superfarmer_math.linalg.arithmetic import Numbers, Precision
from superfarmer_math.linalg.floats import blocks_of, scaled
from superfarmer_math.support import progress
from superfarmer_math.support.arrays import Floats, Mask
from superfarmer_math.support.errors import NotConverged
from superfarmer_math.support.threads import cached_property


@dataclass(frozen=True, eq=False, repr=False)
class HittingTime(PhaseType):
    """`chain` is that of the condition, stopped at each hit and each miss.

    goal         : (states,) the ends of a game that it is a hit to come to
    hits, misses : tables of the turns that are, or None
    """

    condition: Condition
    chain: Absorbing
    goal: Mask
    hits: Mask | None = None
    misses: Mask | None = None

    @classmethod
    def of(cls, condition: Condition, event: Mask, before: Mask | None) -> HittingTime:
        """For the first turn in which a table is true, unless `before` is true by then."""
        chain = condition.chain.stopped(event if before is None else event | before)
        hits = event if before is None else event & ~before
        return cls(condition, chain, np.zeros(chain.size, bool), hits, before)

    @cached_property
    def ever(self) -> Answer:
        """The chance of a hit."""
        return certain(1) if self.goal[0] else self._chance(hit=True)

    @cached_property
    def never(self) -> Answer:
        """The chance of none, accurate even where it is tiny."""
        if not self._can_miss or not self.chain.passing[0]:
            return certain(int(self._can_miss))
        return self._chance(hit=False)

    def within(self, turns: int) -> Answer:
        """The chance of a hit in the first turns."""
        formula = functools.partial(self._early, turns)
        found = self.condition.answer(formula, turns=turns, is_chance=True)
        if found.bounds()[1] < 1:
            return found if found.bounds()[1] else certain(0)
        return found if self._can_be_late(turns) else certain(1)

    def pmf_bounds(self, last: int) -> Floats:
        """(2, last + 1): proved lows and highs of the chance of a hit in each turn from 0."""
        precision, found = Precision.FLOAT64, np.full((2, last + 1), float(self.goal[0]))
        hit = self._exit(precision, self.condition.met(precision), hit=True)
        with progress.working("Proving the chances"):
            for turn in range(1, last + 1):
                found[:, turn] = np.ravel(self.condition.at_start(precision, hit).floats()[1:])
                hit = self.chain.step(precision, hit)
        return found.clip(0, 1)

    def exact_cdf(self, turns: int) -> ExactNumber:
        """The chance of a hit in the first turns, as a fraction."""
        if not self.chain.passing[0]:
            return ExactNumber(int(self.goal[0]))
        self.chain.require_fractions()
        with progress.working("Counting games"):
            return fraction_at(self._early(turns, Precision.EXACT))

    @cached_property
    def mean(self) -> Answer:
        """The expected turns until the hit."""
        if self._can_miss:
            return self._infinite("expected turns are")
        start = self.condition.at_start
        return self.condition.answer(lambda precision: start(precision, self._turns(precision)))

    @cached_property
    def variance(self) -> Answer:
        """Their variance. A turn with T still to go adds T**2 - (T - 1)**2 to the square."""
        if self._can_miss:
            return self._infinite("variance is")

        def formula(precision: Precision) -> Numbers:
            condition, turns = self.condition, self._turns(precision)
            squares = self.chain.total(precision, turns + turns - condition.met(precision))
            mean = condition.at_start(precision, turns)
            return condition.at_start(precision, squares) - mean * mean

        return self.condition.answer(formula)

    @cached_property
    def survival(self) -> Survival:
        """The chances turn by turn."""
        onward, exits, start = self._live
        won = float(self.goal[0])
        return Survival(onward, exits, start, won, 1 - won - start.sum())

    @cached_property
    def support(self) -> tuple[float, float]:
        """The first and the last turn in which a hit is possible."""
        onward, (hitting, _), start = self._live
        if not start.any():
            return (0.0 if self.goal[0] else math.inf), 0.0
        steps = csgraph.dijkstra(onward.T, indices=np.flatnonzero(start), unweighted=True)[0]
        first, last = 1 + float(steps[hitting > 0].min(initial=math.inf)), 0.0
        classes, playing = blocks_of(onward), start > 0
        in_cycle = (np.bincount(classes)[classes] > 1) | (onward.diagonal() > 0)
        while playing.any():
            if in_cycle[playing].any():
                return first, math.inf
            playing, last = onward @ playing > 0, last + 1
        return first, last

    def _exit(self, precision: Precision, met: Numbers, *, hit: bool) -> Numbers:
        """(states,): one turn's chance of a hit, or of a miss, given h.

        A game that has ended elsewhere than in the goal, or goes round for ever, has missed.
        """
        found = met.only(self.goal if hit else ~self.chain.passing & ~self.goal)
        if found.nonzero().any():
            found = self.chain.step(precision, found)
        if (table := self.hits if hit else self.misses) is not None:
            later = None if self.condition.accepted is None else met
            found += self.condition.chain.expect(precision, [table], later)
        return found.only(self.chain.passing)

    def _chance(self, *, hit: bool) -> Answer:
        @functools.cache
        def formula(precision: Precision) -> Numbers:
            gains = self._exit(precision, self.condition.met(precision), hit=hit)
            return self.condition.at_start(precision, self.chain.total(precision, gains))

        # The graph settles 0 and 1. For an event it is slow to search, so floats rule them out.
        low, high = 0.0, 1.0
        if self.hits is not None:
            with contextlib.suppress(NotConverged), np.errstate(all="ignore"):
                _, (low,), (high,) = formula(Precision.FLOAT64).floats()
        if not low > 0 and not self._can(hit=hit):
            return certain(0)
        if not high < 1 and not self._can(hit=not hit):
            return certain(1)
        return self.condition.answer(formula, is_chance=True)

    def _can(self, *, hit: bool) -> bool:
        """Whether a game from the start can come to a hit, or to a miss."""
        states = self._where(hit=hit)
        return bool(states.any() and (states & self.chain.nodes.reached).any())

    def _where(self, *, hit: bool) -> Mask:
        """(states,): where one turn can bring it."""
        quick = Precision.FLOAT64
        return self._exit(quick, quick.of(self.condition.possible), hit=hit).nonzero()

    @cached_property
    def _can_miss(self) -> bool:
        return self._can(hit=False) if self.chain.passing[0] else not self.goal[0]

    def _can_be_late(self, turns: int) -> bool:
        """Whether some game has no hit in so many turns."""
        missing, waiting = self._where(hit=False), np.arange(self.chain.size) == 0
        for _ in range(turns):
            if (waiting & missing).any():
                return True
            waiting = (self.chain.rough_step_back(waiting * 1.0) > 0) & self.condition.possible
        return bool(waiting.any())

    def _early(self, turns: int, precision: Precision) -> Numbers:
        """(1,): the chance of a hit in the first turns."""
        hit = self._exit(precision, self.condition.met(precision), hit=True)
        return self.condition.at_start(precision, self.chain.total_within(precision, hit, turns))

    @remembered
    def _turns(self, precision: Precision) -> Numbers:
        """(states,) the expected turns until the hit, times h."""
        if self.condition.accepted is None:
            return self.chain.turns(precision)
        return self.chain.total(precision, self.condition.met(precision))

    def _infinite(self, subject: str) -> Answer:
        what, doing = ("this play is", "win") if self.hits is None else ("the event is", "happen")
        ever = "winning" if self.hits is None else "happening"
        return infinite(
            f"The {subject} infinite, so there is no fraction: {what} not sure to {doing}. "
            f"Its chance of ever {ever} is {self.ever:.6g}."
        )

    @cached_property
    def _live(self) -> tuple[sparse.csr_array, Floats, Floats]:
        """Among the nodes that can still hit: Q transposed, the two exits, and the start."""
        chain, met, quick = self.chain, self.condition.rough_met, Precision.FLOAT64
        nodes, hits = chain.nodes, self._exit(quick, quick.of(met), hit=True)
        is_sure = not self._where(hit=False).any() and self.condition.accepted is None
        alive = chain.passing if is_sure else nodes.leading_to(hits.nonzero())
        live = alive[nodes.examples]
        examples, moves = nodes.examples[live], nodes.matrix[live][:, live]
        exits = np.array([hits.floats()[0], chain.rough_step(met * ~(alive | self.goal))])
        if self.condition.accepted is not None:
            moves = scaled(moves, met[examples])
        start = (np.flatnonzero(live) == nodes.of_state[0]).astype(float)
        return sparse.csr_array(moves.T), exits[:, examples] / met[examples], start
