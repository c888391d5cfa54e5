"""The record of everything that a strategy can meet from one herd, as arrays."""

from __future__ import annotations

import functools
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from superfarmer_math.chain.absorbing import WON, Absorbing, weighted_sum
from superfarmer_math.game.exchange import Exchange
from superfarmer_math.game.herd import Counts
from superfarmer_math.game.rules import Rules
from superfarmer_math.model.herds import Herds
from superfarmer_math.model.roll_table import RollTable, roll_table
from superfarmer_math.support.arrays import Floats, Integers, Mask


@dataclass(frozen=True, eq=False, repr=False)
class StateSpace:
    """A *state* is a herd at the start of a turn. A *roller* is a herd that the dice meet.

    States that exchange into the same roller have the same future, so the equations are posed on
    *nodes*: one for each roller, and a last one for all turns that are won before the roll.
    """

    rules: Rules
    place_of: dict[Counts, int]
    herds: Herds
    exchanges: list[Exchange | None]
    traded: Herds
    """Each state after its exchange."""
    node_of: Integers
    """Each state's node, or `WON`."""
    finish_of: Integers
    """The won state that a turn without a roll leads to. Any other state has itself."""
    rollers: Herds
    after: NDArray[np.int32]
    """The state that each roller becomes in each outcome of the dice."""
    cases: NDArray[np.int16]
    """The case of the roll table that each roller plays in each outcome."""

    @property
    def table(self) -> RollTable:
        """A roll table, for its cases and weights."""
        return roll_table(self.rules)

    @property
    def won(self) -> Mask:
        return np.asarray(self.node_of == WON)

    @property
    def rolls(self) -> Mask:
        """Which states come to roll the dice."""
        return ~self.won & (self.node_of < len(self.rollers))

    @functools.cached_property
    def next_nodes(self) -> Integers:
        """The node after each node and outcome, or `WON`."""
        return np.vstack([self.node_of[self.after], np.full(self.after.shape[1], WON)])

    @functools.cached_property
    def absorbing(self) -> Absorbing:
        return Absorbing.from_outcomes(self.next_nodes, self.table.weights)

    @functools.cached_property
    def node_visits(self) -> Floats:
        return self.absorbing.visits(int(self.node_of[0]))

    @functools.cached_property
    def visits(self) -> Floats:
        """How often a game is in each state on average. It is in a won state at most once."""
        chances = self.table.weights / self.table.denominator
        flows = self.node_visits[:-1, None] * chances
        visits = np.bincount(self.after.ravel(), flows.ravel(), len(self.herds)).astype(float)
        visits[0] += 1
        finishing = np.flatnonzero(self.node_of == len(self.rollers))
        np.add.at(visits, self.finish_of[finishing], visits[finishing])
        return visits

    def weights(self) -> sparse.csr_array:
        """From state to state, how many of the equally likely rolls lead there."""
        after = np.repeat(self.finish_of[:, None], self.after.shape[1], axis=1)
        after[self.rolls] = self.after[self.node_of[self.rolls]]
        return weighted_sum(after, self.table.weights, len(after))
