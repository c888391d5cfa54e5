"""A chain written out as users see it: its states, its transitions and the matrix of one turn.

C[s, a] is the chance that state s exchanges into afterstate a, and R[a, t] the chance that a rolls
to state t. With F[s, t] the chance that s wins before the roll and ends as t, a whole turn is

    P = C R + F,    where F has a 1 on the diagonal for each state that has won.

Under a condition a step from s to t has the chance P[s, t] h[t] / h[s], as in `chain.condition`.
The row m[t] holds the chance of each state after t turns:

    m[0] = (1, 0, ..., 0),    m[t + 1] = m[t] P.

Q is P among the states that have not won. If a win is sure, then

    N = I + Q + Q**2 + ... = (I - Q)^-1

is the fundamental matrix: N[i, j] is the mean number of turns begun in j by a game that is in i.
"""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass
from fractions import Fraction
from typing import Any

import numpy as np
from scipy import sparse
from scipy.sparse import csgraph

from superfarmer_math.chain.condition import Condition
from superfarmer_math.chain.distribution import read_turns
from superfarmer_math.chain.state_space import NONE, StateSpace
from superfarmer_math.chain.transition import Transition, distinct_ways, transitions
from superfarmer_math.chain.turn_matrix import OUT, weighted_sum
from superfarmer_math.model.herds import Herds, as_herds
from superfarmer_math.support import progress
from superfarmer_math.support.arrays import Floats, Indices, Integers, Mask
from superfarmer_math.support.errors import NoAnswer, check_limit
from superfarmer_math.support.threads import cached_property

MAX_TURNS = 100_000
MAX_DENSE = 5_000
"""A matrix of so many herds takes 200 MB."""


@dataclass(frozen=True, eq=False, repr=False)
class ExplicitChain:
    """The states that the games of a condition can be in.

    The condition's chain has copies of the space, one for each set of given events that may have
    happened. A *place* is a state of that chain. A *way* is one of its choices with an outcome,
    numbered as in a flattened table.
    """

    space: StateSpace
    condition: Condition

    @cached_property
    def places(self) -> Integers:
        """(states,) breadth first from the start."""
        if self.condition.accepted is None:
            return np.arange(len(self.space.herds))
        order = csgraph.breadth_first_order(self._weighed(), 0, return_predecessors=False)
        return np.asarray(order, np.int64)

    @cached_property
    def in_space(self) -> Integers | slice:
        """(states,) each one's state in the space."""
        if self.condition.accepted is None:
            return slice(None)
        return self.places % self.space.absorbing.size

    @property
    def herds(self) -> Herds:
        """(states, 8)."""
        return self.space.herds[self.in_space]

    @property
    def won(self) -> Mask:
        """(states,) which have won."""
        return self.space.won[self.in_space]

    @property
    def turns(self) -> Indices:
        """(states,) the turn that the strategy is told."""
        return self.space.turns[self.in_space]

    @cached_property
    def finish_of(self) -> Indices:
        """(choices,) as in the space, for the condition's chain."""
        return self.condition.repeated(self.space.finish_of[:, None])[:, 0]

    def happened(self, places: Integers) -> list[tuple[bool, ...]]:
        """For each place, which of the given events have happened."""
        flags = range(self.condition.flags)
        sets = [tuple(bool(copy >> flag & 1) for flag in flags) for copy in range(2 ** len(flags))]
        return [sets[copy] for copy in (places // self.space.absorbing.size).tolist()]

    def labels(self) -> dict[str, list[Any]]:
        """Columns that name the states: `herd`, and `turn` and `happened` where those matter."""
        labels: dict[str, list[Any]] = {"herd": as_herds(self.herds)}
        if self.space.steady_from > 1:
            labels["turn"] = self.turns.tolist()
        if self.condition.flags:
            labels["happened"] = self.happened(self.places)
        return labels

    def ways(self) -> Integers:
        """Those that can be played, in order of place, choice and outcome."""
        condition, chain = self.condition, self.condition.chain
        ways = condition.repeated(distinct_ways(self.space))
        if condition.accepted is not None:
            ways = ways & condition.possible[chain.after][chain.row_of]
            ways &= chain.nodes.reached[chain.owner, None]
        return np.flatnonzero(ways)

    def targets(self, ways: Integers) -> Integers:
        """The place that each way leads to, or `OUT`."""
        chain = self.condition.chain
        choices, outcomes = np.divmod(ways, len(chain.weights))
        after, finish = chain.after[chain.row_of[choices], outcomes], self.finish_of[choices]
        # The turns that win unrolled share a row, so each one's own last herd is put back.
        own = after - after % self.space.absorbing.size + finish
        return np.where((finish == NONE) | (after == OUT), after, own).astype(np.int64)

    def rolls(self, ways: Integers) -> Integers:
        """How many of the equally likely rolls take each way: all, if it wins before the roll."""
        chain = self.condition.chain
        choices, outcomes = np.divmod(ways, len(chain.weights))
        return np.where(self.finish_of[choices] == NONE, chain.weights[outcomes], chain.sides)

    def chances(self, ways: Integers) -> list[Fraction | float]:
        """The chance of each way from its place."""
        chain = self.condition.chain
        choices, rolls = ways // len(chain.weights), self.rolls(ways)
        kinds = np.unique(rolls)  # Fractions are slow to make, so each is made once.
        chances = (kinds.astype(object) / Fraction(chain.sides))[kinds.searchsorted(rolls)]
        if chain.is_random:
            chances = chances * chain.chances[choices]
        if self.condition.accepted is not None:
            met = self.condition.rough_met
            chances = chances.astype(float) * (met[self.targets(ways)] / met[chain.owner[choices]])
        return list(chances.tolist())

    def transitions(self, ways: Integers) -> Iterator[Transition]:
        """The whole record of each way."""
        space, chain = self.space, self.condition.chain
        choices, outcomes = np.divmod(ways, len(chain.weights))
        own = choices % max(len(space.afterstate_of), 1)
        for way, chance, turn, happened in zip(
            transitions(space, own, outcomes),
            self.chances(ways),
            space.turns[space.choices.owner[own]].tolist(),
            self.happened(chain.owner[choices]),
            strict=True,
        ):
            yield Transition._make((*way[:-3], chance, turn, happened))

    def matrix(self) -> sparse.csr_array:
        """(states, states): P, in floats."""
        steps = self._weighed()
        if self.condition.accepted is not None:
            steps = steps[self.places][:, self.places]
            met = steps.sum(axis=1)  # A row's sum is h[s].
            steps.data /= np.repeat(met, np.diff(steps.indptr))
        steps.sort_indices()
        # Most of scipy wants 32 bits, and its constructors keep the 64 that they are given.
        indices, starts = (each.astype(np.int32) for each in (steps.indices, steps.indptr))
        return sparse.csr_array((steps.data, indices, starts), steps.shape)

    def masses(self, turns: float) -> Iterator[Floats]:
        """m[0] to m[turns], each of shape (states,)."""
        turns = read_turns(turns, "The number of turns", MAX_TURNS)
        mass = (self.places == 0).astype(float)
        yield mass
        with progress.working("Following the game"):
            onward = self.matrix().T
            for turn in range(1, turns + 1):
                progress.report(f"turn {turn:,} of {turns:,}")
                yield (mass := onward @ mass)

    def fundamental_matrix(self) -> Floats:
        """(unwon states, unwon states): N."""
        playing = np.flatnonzero(~self.won)
        check_limit(
            len(playing),
            MAX_DENSE,
            "The fundamental matrix would have {} herds that have not won",
            "expected_visits() gives its first row, and to_scipy() the sparse matrix of a turn. "
            "Or use a smaller stock.",
        )
        if self.condition.chain.nodes.recurrent[self.places].any():
            raise NoAnswer(
                "This strategy is not sure to win, so I - Q has no inverse: some herds recur for "
                "ever. expected_visits() shows which."
            )
        steps = self.matrix()[playing]
        with progress.working("Finding the fundamental matrix"):
            return _inverse(steps[:, playing].toarray(), steps @ self.won.astype(float))

    def _weighed(self) -> sparse.csr_array:
        """P[s, t] h[t] among all the places but `OUT`."""
        chain, rolling = self.condition.chain, self.finish_of == NONE
        size, chances, owner = chain.size - 1, chain.float_chances, chain.owner
        into = chances[rolling], (owner[rolling], chain.row_of[rolling])
        rolls = weighted_sum(chain.after, chain.weights, size)
        steps = sparse.csr_array(into, (size, len(chain.after))) @ rolls
        unrolled, won = np.flatnonzero(~rolling), np.flatnonzero(~chain.playing[:-1])
        ends = self.targets(unrolled * len(chain.weights))
        unrolled, ends = unrolled[ends != OUT], ends[ends != OUT]
        places = np.append(owner[unrolled], won), np.append(ends, won)
        ending = np.append(chances[unrolled], np.ones(len(won))), places
        steps = sparse.csr_array(steps + sparse.csr_array(ending, (size, size)))
        if self.condition.accepted is not None:
            steps.data *= self.condition.rough_met[steps.indices]
            steps.eliminate_zeros()
        return steps


def _inverse(moves: Floats, leaving: Floats) -> Floats:
    """(I - Q)^-1, written over `moves`. `leaving` (n,) is one less each row's sum.

    A general inverse loses as many digits as a game has turns, by subtracting from 1. Here the
    states are split in two halves and nothing is subtracted (as by Grassmann, Taksar and Heyman),
    so each entry keeps its digits.
    """
    if len(moves) <= 1:
        moves[:] = 1 / leaving
        return moves
    half = len(moves) // 2
    first, across = moves[:half, :half], moves[:half, half:]
    back, second = moves[half:, :half], moves[half:, half:]
    _inverse(first, leaving[:half] + across.sum(axis=1))  # The stays until the first half is left.
    entering, returning = first @ across, back @ first
    second += back @ entering  # The chain as seen only while it is in the second half.
    _inverse(second, leaving[half:] + returning @ leaving[:half])
    across[:], back[:] = entering @ second, second @ returning
    first += across @ returning
    return moves
