"""The record of everything that a strategy can meet from one herd, as arrays.

A turn has two halves. C[s, r] is the chance that state s exchanges into roller r, and R[r, t] the
chance that r rolls to state t. With F[s, t] the chance that s wins before the roll and ends as t,
the matrix of a whole turn is

    P = C R + F,    where F has a 1 on the diagonal for each state that has won.
"""

from __future__ import annotations

import functools
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from superfarmer_math.chain.absorbing import WON, Absorbing, weighted_sum
from superfarmer_math.chain.random_choices import RandomAbsorbing, as_floats
from superfarmer_math.game.herd import Counts
from superfarmer_math.game.rules import Rules
from superfarmer_math.model.answers import Choices, after_answers
from superfarmer_math.model.herds import CHUNK, Herds, wins
from superfarmer_math.model.roll_table import RollTable, roll_table
from superfarmer_math.support.arrays import Floats, Indices, Integers, Mask
from superfarmer_math.support.errors import NoAnswer

NONE = -1


@dataclass(frozen=True, eq=False, repr=False)
class StateSpace:
    """A *state* is a herd at the start of a turn. A *roller* is a herd that the dice meet.

    If the strategy counts turns, one herd is a state of its own in each turn up to `steady_from`,
    and likewise a roller. State 0 is the start.

    The equations are posed on *nodes*. States that exchange into the same roller have the same
    future, so there is a node for each roller, and a last one for all turns that are won before the
    roll. Only if the strategy draws at random is there a node for each state instead.

    herds, turns : (states, 8) and (states,)
    choices      : those of each state that has not won. To win by the joker alone is one too
    roller_of    : (choices,) the roller that each leaves, or `NONE` if it wins
    finish_of    : (choices,) the won state that it ends in, or `NONE` if it rolls
    rollers      : (rollers, 8)
    after, cases : (rollers, outcomes) the next state, and the case of the roll table that is played
    """

    rules: Rules
    steady_from: int
    herds: Herds
    turns: Indices
    choices: Choices
    roller_of: Indices
    finish_of: Indices
    rollers: Herds
    after: Indices
    cases: NDArray[np.int16]

    @property
    def table(self) -> RollTable:
        """A roll table, for its cases and weights."""
        return roll_table(self.rules)

    @functools.cached_property
    def won(self) -> Mask:
        """(states,) which have won."""
        return wins(self.rules, self.herds, has_joker=False)

    @functools.cached_property
    def is_random(self) -> bool:
        """Whether some state has several choices."""
        return len(self.roller_of) > int(np.count_nonzero(~self.won))

    @functools.cached_property
    def chances(self) -> Floats:
        """(choices,) the chance of each, in floats."""
        return as_floats(self.choices.chance)

    @functools.cached_property
    def place_of(self) -> dict[tuple[Counts, int], int]:
        """Each state's number, under its counts and its turn."""
        keys = zip(zip(*self.herds.T.tolist(), strict=True), self.turns.tolist(), strict=True)
        return dict(zip(keys, range(len(self.herds)), strict=True))

    def choices_of(self, state: int) -> slice:
        """Where a state's choices are among all."""
        return slice(*self.choices.owner.searchsorted([state, state + 1]).tolist())

    def traded(self) -> Herds:
        """(choices, 8): the herd after each, with a joker that wins not yet filled in."""
        traded, finishing = self.herds[self.choices.owner], self.roller_of == NONE
        exchanges = self.choices.exchange[finishing]
        traded[finishing] = after_answers(self.rules, traded[finishing], exchanges)
        traded[~finishing] = self.rollers[self.roller_of[~finishing]]
        return traded

    @property
    def absorbing(self) -> Absorbing:
        """The chain of the nodes."""
        return self._to_win[0]

    @property
    def node_of(self) -> Indices:
        """(states,) each one's node, or `WON`."""
        return self._to_win[1]

    @functools.cached_property
    def _to_win(self) -> tuple[Absorbing, Indices]:
        return self.aiming_at(self.won, self.roller_of == NONE)

    def aiming_at(self, states: Mask, choices: Mask) -> tuple[Absorbing, Indices]:
        """The chain that counts these states and choices as its wins, and each state's node.

        A game that ends in any other way stays for ever in one more node.
        """
        at_once, nowhere = len(self.rollers), len(self.rollers) + 1
        row_of = np.where(
            choices, at_once, np.where(self.roller_of == NONE, nowhere, self.roller_of)
        )
        owner, lost = self.choices.owner, self.won & ~states
        ends = [WON, nowhere] if lost.any() or (row_of == nowhere).any() else [WON]
        node_of = np.full(len(self.herds), nowhere, np.int32)
        if not self.is_random:
            node_of[owner] = row_of
            node_of[states] = WON
            return Absorbing.from_outcomes(self._next(node_of, ends), self.table.weights), node_of

        playing = ~self.won & ~states
        size = int(playing.sum())
        node_of[playing], node_of[lost], node_of[states] = np.arange(size), size, WON
        made = playing[owner]
        nodes, rows, chances = node_of[owner[made]], row_of[made], self.choices.chance[made]
        if nowhere in ends:
            ends[-1], size = size, size + 1
            nodes, rows = np.append(nodes, ends[-1]), np.append(rows, nowhere)
            chances = np.append(chances, 1)
        rolls = weighted_sum(self._next(node_of, ends), self.table.weights, size)
        return RandomAbsorbing(nodes, rows, chances, rolls, self.table.denominator), node_of

    def _next(self, node_of: Indices, ends: list[int]) -> Indices:
        """(rollers + ends, outcomes): the node after each roll, then a row full of each end."""
        nodes = np.empty((len(self.after) + len(ends), self.after.shape[1]), np.int32)
        for first in range(0, len(self.after), CHUNK):
            some = self.after[first : first + CHUNK]
            node_of.take(some, out=nodes[first : first + len(some)], mode="clip")  # Unbuffered.
        nodes[len(self.after) :] = np.array(ends)[:, None]
        return nodes

    @property
    def next_nodes(self) -> Integers:
        """(nodes, outcomes): the node after each outcome, or `WON`."""
        if self.is_random:
            raise NoAnswer(
                "There are no formulas for a strategy that draws at random. "
                "Use turns() and exact() for numbers, or to_sympy() for its matrix."
            )
        return self._next(self.node_of, [WON]).astype(np.int64)

    @functools.cached_property
    def roller_visits(self) -> Floats:
        """(rollers,) how often a game rolls each on average."""
        return self.by_roller(self.absorbing.visits(int(self.node_of[0])))

    def by_roller(self, node_visits: Floats) -> Floats:
        """(rollers,) the rolls of each that so many visits to each node bring."""
        if not self.is_random:
            return node_visits[:-1]
        made = node_visits[self.node_of[self.choices.owner]] * self.chances
        return np.bincount(self.roller_of + 1, made, len(self.rollers) + 1)[1:].astype(float)

    @functools.cached_property
    def visits(self) -> Floats:
        """(states,) how often a game is in each on average. It is in a won state at most once."""
        visits = self.roller_visits @ self._rolls()
        visits[0] += 1
        finishing = np.flatnonzero(self.finish_of != NONE)
        ending = visits[self.choices.owner[finishing]] * self.chances[finishing]
        np.add.at(visits, self.finish_of[finishing], ending)
        return np.asarray(visits)

    @property
    def choice_visits(self) -> Floats:
        """(choices,) how often a game makes each on average."""
        return self.visits[self.choices.owner] * self.chances

    def steps(self) -> sparse.csr_array:
        """(states, states): P, in floats."""
        size, owner, rolling = len(self.herds), self.choices.owner, self.roller_of != NONE
        won = np.flatnonzero(self.won)
        into = self.chances[rolling], (owner[rolling], self.roller_of[rolling])
        places = np.append(owner[~rolling], won), np.append(self.finish_of[~rolling], won)
        ending = np.append(self.chances[~rolling], np.ones(len(won))), places
        steps = sparse.csr_array(into, (size, len(self.rollers))) @ self._rolls()
        steps = sparse.csr_array(steps + sparse.csr_array(ending, (size, size)))
        steps.sort_indices()
        # Most of scipy wants 32 bits, and its constructors keep the 64 that they are given.
        indices, starts = (each.astype(np.int32) for each in (steps.indices, steps.indptr))
        return sparse.csr_array((steps.data, indices, starts), steps.shape)

    def roll_weights(self) -> sparse.csr_array:
        """(rollers, states): R times the number of equally likely rolls."""
        return weighted_sum(self.after, self.table.weights, len(self.herds))

    def _rolls(self) -> sparse.csr_array:
        rolls: sparse.csr_array = self.roll_weights().astype(float)
        rolls.data /= self.table.denominator
        return rolls
