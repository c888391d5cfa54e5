"""`StateSpace`: the record of everything that a strategy can meet from one herd, as arrays.

A turn has two halves. A state's choice of exchange leaves an afterstate, and the dice take that to
the next state. A choice that wins at once leads to a won state with no roll.
"""

from __future__ import annotations

import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from superfarmer_math.chain.absorbing import Absorbing
from superfarmer_math.chain.answer import tight_figures
from superfarmer_math.game.herd import Counts
from superfarmer_math.game.pieces import ANIMALS, PREDATORS
from superfarmer_math.game.rules import Rules
from superfarmer_math.model.herds import Herds, counts_covering, lines_of, wins
from superfarmer_math.model.policy import Choices
from superfarmer_math.model.roll_table import RollTable, guard_of, roll_table
from superfarmer_math.support.arrays import Array, Floats, Indices, Mask
from superfarmer_math.support.threads import cached_property

NONE = -1


@dataclass(frozen=True, eq=False, repr=False)
class StateSpace:
    """A *state* is a herd at the start of a turn. An *afterstate* is a herd that the dice meet.

    If the strategy counts turns, one herd is a state of its own in each turn up to `steady_from`,
    and likewise an afterstate. State 0 is the start.

    herds         : (states, 8). A joker that has won is no animal in it
    won, turns    : (states,) whether each has won, and the turn that the strategy is told
    choices       : those of each state that has not won. To win by the joker alone is one too
    afterstate_of : (choices,) the afterstate that each leaves, or `NONE` if it wins
    finish_of     : (choices,) the won state that it ends in, or `NONE` if it rolls
    afterstates   : (afterstates, 8)
    rows          : (afterstates, outcomes) the next state. If some choice wins unrolled, one more
                    row stands for all such turns, and is full of one won state
    cases         : (afterstates, outcomes) the case of the roll table that is played
    """

    rules: Rules
    steady_from: int
    herds: Herds
    won: Mask
    turns: Indices
    choices: Choices
    afterstate_of: Indices
    finish_of: Indices
    afterstates: Herds
    rows: Indices
    cases: NDArray[np.int16]

    @property
    def table(self) -> RollTable:
        """A roll table, for its cases and weights."""
        return roll_table(self.rules)

    @property
    def after(self) -> Indices:
        """(afterstates, outcomes) the next state."""
        return self.rows[: len(self.afterstates)]

    @cached_property
    def absorbing(self) -> Absorbing:
        """The chain of these states, in which a game ends when it is won."""
        unrolled = np.int32(len(self.afterstates))
        row_of = np.where(self.afterstate_of == NONE, unrolled, self.afterstate_of)
        owner, chances, size = self.choices.owner, self.choices.chance, len(self.herds) + 1
        return Absorbing(size, owner, chances, row_of, self.rows, self.table.weights)

    @property
    def chances(self) -> Floats:
        """(choices,) the chance of each, in floats."""
        return self.absorbing.float_chances

    @cached_property
    def by_joker(self) -> Mask:
        """(states,) those that have won by the joker. The same herd may also play on."""
        return self.won & ~wins(self.rules, self.herds, has_joker=False)

    @cached_property
    def place_of(self) -> dict[tuple[Counts, int], int]:
        """The number of the state in which a turn begins, under its counts and that turn."""
        states = np.flatnonzero(~self.by_joker)
        herds = zip(*self.herds[states].T.tolist(), strict=True)
        keys = zip(herds, self.turns[states].tolist(), strict=True)
        return dict(zip(keys, states.tolist(), strict=True))

    def choices_of(self, state: int) -> slice:
        """Where a state's choices are among all."""
        return self.absorbing.choices_of(state)

    @cached_property
    def traded(self) -> Herds:
        """(choices, 8) the real herd after each."""
        finishes = len(self.afterstates) + self.finish_of
        places = np.where(self.afterstate_of == NONE, finishes, self.afterstate_of)
        return np.concatenate([self.afterstates, self.herds]).take(places, axis=0)

    def by_choice(self, by_afterstate: Array) -> Array:
        """(choices, outcomes) from (afterstates, outcomes), with 0 for a win with no roll."""
        unrolled = np.zeros((1, by_afterstate.shape[1]), by_afterstate.dtype)
        return np.concatenate([by_afterstate, unrolled]).take(self.afterstate_of, axis=0)

    def passing_through(self, meets: Callable[[Herds], Mask]) -> Mask:
        """(choices, outcomes): whether a turn's herd meets a test at its start, middle or end."""
        states, finishing = meets(self.herds), np.flatnonzero(self.afterstate_of == NONE)
        early = states[self.choices.owner]
        early |= np.append(meets(self.afterstates), False)[self.afterstate_of]
        early[finishing] |= states[self.finish_of[finishing]]
        return np.asarray(self.by_choice(states[self.after]) | early[:, None])

    def taken(self, predators: Sequence[str], values: Mapping[str, int]) -> Array:
        """(choices, outcomes): the sum of the values of the animals that these predators take.

        If the values are truths, the result is whether any such animal is taken.
        """
        effects, tabled = roll_table(self.rules, self.afterstates).alone, self.afterstates
        lines, guards = lines_of(counts_covering(self.rules, tabled), tabled), guard_of(tabled)
        takings = dict(zip(PREDATORS, (effects.to_fox, effects.to_wolf), strict=True))
        lost = np.stack([takings[each] for each in predators]).astype(np.int64).sum(axis=0)
        if not lost[:, :, [ANIMALS.index(animal) for animal in values]].any():
            return np.broadcast_to(False, (len(self.afterstate_of), self.after.shape[1]))
        most = sum(value * self.rules.box[animal] for animal, value in values.items())
        truths = all(value is True for value in values.values())
        kind = bool if truths else np.min_scalar_type(most) if most < 2**31 else np.int64
        sums = np.zeros((len(tabled), lost.shape[1]), kind)
        for animal, value in values.items():
            place = ANIMALS.index(animal)
            by_line = (lost[:, :, place] * value).astype(kind).transpose(0, 2, 1)
            if by_line.any():
                line = guards * by_line.shape[1] + lines[:, place]
                sums += np.concatenate(by_line).take(line, axis=0)
        if self.rules.badger:
            sums = np.take_along_axis(sums, self.cases, 1)
        return self.by_choice(sums)

    @cached_property
    def visits(self) -> Floats:
        """(states,) how often a game begins a turn in each on average, in plain floats."""
        chain = self.absorbing
        if (visits := chain.rough_visits()) is None:
            visits = tight_figures(chain.visits, negligible=True).values
        return np.where(chain.nodes.recurrent, math.inf, visits)[:-1]
