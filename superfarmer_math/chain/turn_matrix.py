"""A game's turns as arrays: what a turn adds up to on average, and where it can lead.

A turn has two halves. A *state* makes one of its *choices*, which leads to a *row* of the dice's
outcomes, and each outcome to the next state. A game ends in a state that has no choice. With C the
chances of the choices and R those of the outcomes, the matrix of a turn is Q = C R.

A *table* has a number or a truth for each choice and outcome.

The unknowns of the chain's equations are its *nodes*. States that roll the same row have the same
future, so they share one. Only if the strategy draws at random is there one for each playing state.
"""

from __future__ import annotations

import functools
import math
import operator
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any, TypeVar

import numpy as np
from scipy import sparse
from scipy.sparse import csgraph

from superfarmer_math.linalg.arithmetic import Exact, Numbers, Precision
from superfarmer_math.linalg.floats import blocks_of, leading_to
from superfarmer_math.linalg.lumping import exact_total
from superfarmer_math.linalg.rational import refuse_many
from superfarmer_math.model.answers import Objects
from superfarmer_math.support.arrays import (
    Array,
    Floats,
    Indices,
    Integers,
    Mask,
    distinct,
    quick_divmod,
)
from superfarmer_math.support.errors import NoAnswer
from superfarmer_math.support.threads import cached_property, run_chunks, thread_count

Result = TypeVar("Result")

OUT = -1
"""The last state, which no herd is in. A game that is stopped early ends there."""

WON = -1
"""The node of a state in which the game has ended. As an index it finds a value appended for it."""

_LEAST_CHANCE = 1e-280
"""A smaller chance could underflow to 0, and a win that is possible would then seem not to be."""

_ROWS_AT_ONCE, _FRACTIONS_AT_ONCE = 8_192, 1_024


def in_parts(
    function: Callable[[slice], Result], rows: int, size: int = _ROWS_AT_ONCE
) -> list[Result]:
    """`function` of each stretch of rows. Short ones stay in the cache, and share the cores."""
    parts = [slice(at, min(at + size, rows)) for at in range(0, rows or 1, size)]
    return run_chunks(function, parts, thread_count(None)) if parts[2:] else [*map(function, parts)]


def remembered(method: Callable[[Any, Precision], Result]) -> Callable[[Any, Precision], Result]:
    """As `functools.cached_property`, once for each precision."""

    @functools.wraps(method)
    def recall(self: Any, precision: Precision) -> Any:
        if (key := f"{method.__name__}_{precision.name}") not in vars(self):
            vars(self)[key] = method(self, precision)
        return vars(self)[key]

    return recall


def added_at(places: Array, values: Array, size: int) -> Array:
    """(size,): the sum of the values at each place."""
    sums = np.zeros(size, values.dtype)
    np.add.at(sums, places, values)
    return sums


def weighted_sum(
    targets: Array, weights: Integers, width: int, renamed: Indices | None = None
) -> sparse.csr_array:
    """A matrix whose row i has weights[k] / sum(weights) added at `targets[i, k]`.

    targets : (rows, outcomes). They are first `renamed`, and a negative one is then left out
    result  : (rows, width), each entry correctly rounded
    """
    outcomes = np.arange(len(weights), dtype=np.int32)

    def summed(rows: slice) -> Any:
        some = targets[rows] if renamed is None else renamed.take(targets[rows])
        # numpy sorts each row much sooner than scipy would. A target's last digit is its outcome.
        keys = np.sort(some * len(weights) + outcomes, axis=1)
        kept = keys >= 0
        starts = np.concatenate([[0], np.cumsum(kept.sum(axis=1))]).astype(np.int32)
        columns, shown = quick_divmod(keys[kept], len(weights))
        entries = weights.take(shown), columns.astype(np.int32, copy=False), starts
        part = sparse.csr_array(entries, shape=(len(some), width))
        part.sum_duplicates()
        chances = part.data / weights.sum(), part.indices.copy(), part.indptr
        return sparse.csr_array(chances, shape=part.shape)

    return sparse.csr_array(sparse.vstack(in_parts(summed, len(targets)), "csr"))


def _unrepeated(table: Array) -> Array:
    """A table without the repeats of `np.broadcast_to`."""
    return table[tuple(slice(None if stride else 1) for stride in table.strides)]


@dataclass(frozen=True, eq=False, repr=False)
class TurnMatrix:
    """State 0 is the start, and the last of the `size` states is `OUT`.

    owner, chances, row_of : (choices,) in order of state. Every row has a choice
    after                  : (rows, outcomes) the next state
    weights                : (outcomes,) how many of the equally likely rolls show each
    """

    size: int
    owner: Integers
    chances: Objects
    row_of: Indices
    after: Indices
    weights: Integers

    @property
    def sides(self) -> int:
        """The number of equally likely rolls."""
        return int(self.weights.sum())

    @cached_property
    def playing(self) -> Mask:
        """(states,) those in which the game has not ended."""
        return np.bincount(self.owner, minlength=self.size) > 0

    @cached_property
    def is_random(self) -> bool:
        """Whether some state has several choices."""
        return len(self.owner) > int(np.count_nonzero(self.playing))

    @cached_property
    def float_chances(self) -> Floats:
        """(choices,) the chance of each."""
        if not self.is_random:
            return np.broadcast_to(1.0, len(self.owner))
        return self.chances.astype(np.float64).clip(_LEAST_CHANCE)

    @cached_property
    def rounded(self) -> float | None:
        """A chance that is known only as a rounded float, if there is one."""
        floats = (chance for chance in self.chances if isinstance(chance, float))
        return next(floats, None) if self.is_random else None

    def choices_of(self, state: int) -> slice:
        """Where a state's choices are among all."""
        return slice(*self.owner.searchsorted([state, state + 1]).tolist())

    def require_fractions(self) -> None:
        """Raises `NoAnswer` if some chance is a rounded float."""
        if self.rounded:
            raise NoAnswer(
                f"The strategy has the chance {self.rounded!r}, a rounded float, so there is no "
                "exact fraction. Give its chances as fractions.Fraction, or use bounds()."
            )

    @remembered
    def shares(self, precision: Precision) -> Numbers:
        """(choices,) the chances. Floats can sum to a hair off 1: the likeliest makes up for it."""
        shares = precision.of(self.chances)
        if not self.rounded:
            return shares
        order = np.lexsort((self.float_chances, self.owner))
        likeliest = np.zeros(len(order), bool)
        likeliest[order[np.diff(self.owner, append=self.size) > 0]] = True
        missing = precision.of(self.playing) - self.summed_at(self.owner, shares, self.size)
        return shares + missing[self.owner].only(likeliest)

    def chosen(self, precision: Precision, values: Numbers) -> Numbers:
        """(states,): the mean of (choices,) values over each state's choices."""
        values = values * self.shares(precision) if self.is_random else values
        return self.summed_at(self.owner, values, self.size)

    def step(self, precision: Precision, values: Numbers) -> Numbers:
        """Q x: for (states,) values, each state's mean of the value one turn later."""
        rolled = values.summed(self._rolled, len(self.weights)) / self.sides
        return self.chosen(precision, rolled[self.row_of])

    def step_back(self, precision: Precision, visits: Numbers) -> Numbers:
        """v Q: for (states,) visits, those that they bring one turn later."""
        made = self.made(precision, visits)
        return self.spread(self.summed_at(self.row_of, made, len(self.after)))

    def made(self, precision: Precision, visits: Numbers) -> Numbers:
        """(choices,): how often each is made in so many (states,) visits."""
        return visits[self.owner] * self.shares(precision) if self.is_random else visits[self.owner]

    def spread(self, rolls: Numbers) -> Numbers:
        """(states,): the visits that so many (rows,) rolls bring."""
        return rolls.summed(self._spread, self._arrivals) / self.sides

    def expect(
        self, precision: Precision, tables: Sequence[Array], later: Numbers | None = None
    ) -> Numbers:
        """(states,): one turn's mean of the tables' product, times the next state's `later`."""

        def of_choices(part: slice) -> Numbers:
            factors = [precision.of(_unrepeated(table[part])) for table in tables]
            if later is not None:
                factors.append(later[self.after[self.row_of[part]]])
            shape = part.stop - part.start, len(self.weights)
            product = functools.reduce(operator.mul, factors)
            return product.summed(
                lambda each: np.broadcast_to(each, shape) @ self.weights, shape[1]
            )

        size = _FRACTIONS_AT_ONCE if precision is Precision.EXACT else _ROWS_AT_ONCE
        first, *others = in_parts(of_choices, len(self.owner), size)
        return self.chosen(precision, first.joined(others) / self.sides)

    def rough_step(self, values: Floats) -> Floats:
        """`step` in plain floats."""
        made = self._rolled(values)[self.row_of] * self.float_chances / self.sides
        return added_at(self.owner, made, self.size)

    def rough_step_back(self, visits: Floats) -> Floats:
        """`step_back` in plain floats."""
        made = visits[self.owner] * self.float_chances / self.sides
        return self._spread(added_at(self.row_of, made, len(self.after)))

    def having(self, table: Mask) -> Mask:
        """(states,): those in which a turn can go so that the table is true."""
        found = np.zeros(self.size, bool)
        found[self.owner[table.any(axis=1)]] = True
        return found

    def split_by(self, table: Array) -> tuple[Indices, Integers]:
        """Finer rows, in which the choices also agree on a table of truths or of counts.

        Returns each choice's new row, and one choice of each new row.
        """
        columns = np.packbits(table, axis=1) if table.dtype == bool else table
        kinds, row_of = distinct(np.column_stack([self.row_of, columns]))
        examples = np.zeros(len(kinds), np.int64)
        examples[row_of] = np.arange(len(row_of))
        return row_of.astype(np.int32), examples

    @staticmethod
    def summed_at(places: Array, values: Numbers, size: int) -> Numbers:
        """(size,): the sum of the values at each place."""
        additions = np.maximum(np.bincount(places, minlength=size) - 1, 0)
        return values.summed(lambda each: added_at(places, each, size), additions)

    def _rolled(self, values: Array) -> Array:
        """(rows,): R x, times the number of rolls."""
        parts = in_parts(lambda rows: values.take(self.after[rows]) @ self.weights, len(self.after))
        return np.concatenate(parts)

    def _spread(self, rolls: Array) -> Array:
        """(states,): v R, times the number of rolls."""
        sums = np.zeros(self.size, rolls.dtype)
        for first in range(0, len(rolls), _ROWS_AT_ONCE):
            rows = slice(first, first + _ROWS_AT_ONCE)
            np.add.at(sums, self.after[rows].ravel(), (rolls[rows, None] * self.weights).ravel())
        return sums

    @cached_property
    def _arrivals(self) -> Integers:
        """(states,) how many outcomes of all the rows lead to each."""
        arrivals = np.zeros(self.size, np.int64)
        np.add.at(arrivals, self.after.ravel(), 1)
        return arrivals


class Nodes:
    """Q among the nodes.

    of_state : (states,) each one's node, or `WON`
    examples : (nodes,) one state of each
    """

    def __init__(self, moves: TurnMatrix) -> None:
        self._moves, playing = moves, np.flatnonzero(moves.playing)
        self.size = len(playing) if moves.is_random else len(moves.after)
        self.of_state = np.full(moves.size, WON, np.int32)
        self.of_state[playing] = np.arange(self.size) if moves.is_random else moves.row_of
        self.examples = np.zeros(self.size, np.int32)
        self.examples[self.of_state[playing]] = playing

    @cached_property
    def matrix(self) -> sparse.csr_array:
        """(nodes, nodes) Q in floats. What a row lacks of 1 is the chance to end."""
        moves = self._moves
        rolls = weighted_sum(moves.after, moves.weights, self.size, self.of_state)
        if not moves.is_random:
            return rolls
        entries = moves.float_chances, (self.of_state[moves.owner], moves.row_of)
        return sparse.csr_array(sparse.csr_array(entries, (self.size, len(moves.after))) @ rolls)

    @cached_property
    def classes(self) -> Indices:
        """(nodes,) the strongly connected class of each."""
        return blocks_of(self.matrix)

    @cached_property
    def closed(self) -> Mask:
        """(nodes,) those that a game, once there, returns to for ever."""
        # A strongly connected class is closed if no move leaves it, and none ends the game.
        classes, is_open = self.classes, np.zeros(self.size, bool)

        def mark_open(nodes: Array, part: slice) -> None:
            moves = self.matrix[nodes[part]]
            sources = np.repeat(classes[nodes[part]], np.diff(moves.indptr))
            is_open[sources[sources != classes.take(moves.indices)]] = True

        is_open[classes[self._next_to(~self._moves.playing)]] = True
        for stride in (64, 1):  # A few nodes settle most large classes.
            nodes = np.flatnonzero(~is_open[classes])[::stride]
            in_parts(functools.partial(mark_open, nodes), len(nodes))
        return ~is_open[classes]

    @cached_property
    def recurrent(self) -> Mask:
        """(states,) those that a game, once there, returns to for ever."""
        return self._entered_from(self.closed)

    @cached_property
    def reached(self) -> Mask:
        """(states,) those that a game from the start can be in."""
        nodes = np.zeros(self.size, bool)
        if (start := self.of_state[0]) != WON:
            nodes[csgraph.breadth_first_order(self.matrix, start, return_predecessors=False)] = True
        return np.asarray(self._entered_from(nodes) | (np.arange(self._moves.size) == 0))

    def leading_to(self, states: Mask) -> Mask:
        """(states,): those from which one of these can be reached, these included."""
        if not states.any():
            return states
        return np.asarray(states | self.by_state(leading_to(self.matrix, self._next_to(states))))

    def by_state(self, values: Array) -> Array:
        """(states,) from (nodes,), with 0 where the game has ended."""
        return np.append(values, np.zeros(1, values.dtype)).take(self.of_state)

    def solve_exactly(self, gains: Exact, among: Mask, *, backwards: bool) -> Exact:
        """x = gains + Q x among some nodes and 0 elsewhere, or `backwards` x = gains + x Q."""
        places = np.flatnonzero(among)
        refuse_many(len(places))
        rows, scales = [], []
        for row, scale in self._whole_rows(places):
            rows.append(row)
            scales.append(scale)
        # With W the whole rows and D their denominators, (D - W) x = D gains.
        # Backwards, x = y D where y (D - W) = gains.
        right, factors = gains.numerators[places], np.array(scales, object)
        if backwards:
            columns: list[dict[int, int]] = [{} for _ in rows]
            for node, row in enumerate(rows):
                for target, weight in row.items():
                    columns[target][node] = weight
            rows = columns
        else:
            right = right * factors
        found, common = exact_total(rows, scales, right.tolist())
        numerators = np.zeros(self.size, object)
        numerators[places] = np.array(found, object) * (factors if backwards else 1)
        return Exact(numerators, common * gains.denominator)

    def _whole_rows(self, places: Array) -> Iterator[tuple[dict[int, int], int]]:
        """Q among these nodes in Python's integers: each row, and its own denominator."""
        moves, states = self._moves, self.examples[places]
        place_of = np.full(self.size + 1, WON)
        place_of[places] = np.arange(len(places))
        place_of, weights, sides = place_of[self.of_state], moves.weights.tolist(), moves.sides
        shares = moves.shares(Precision.EXACT) if moves.is_random else None
        firsts, ends = (moves.owner.searchsorted(states + more).tolist() for more in (0, 1))
        for own in map(slice, firsts, ends):
            ways = shares.numerators[own].tolist() if isinstance(shares, Exact) else [1]
            unit = math.gcd(*ways)
            row: dict[int, int] = {}
            rolls = place_of[moves.after[moves.row_of[own]]].tolist()
            for way, targets in zip(ways, rolls, strict=True):
                for target, weight in zip(targets, weights, strict=True):
                    row[target] = row.get(target, 0) + way // unit * weight
            row.pop(WON, None)
            yield row, sum(ways) // unit * sides

    def _next_to(self, states: Mask) -> Mask:
        """(nodes,): those from which one turn can lead to one of these states."""
        moves, found = self._moves, np.zeros(self.size, bool)
        parts = in_parts(lambda rows: states.take(moves.after[rows]).any(axis=1), len(moves.after))
        found[self.of_state[moves.owner[np.concatenate(parts)[moves.row_of]]]] = True
        return found

    def _entered_from(self, nodes: Mask) -> Mask:
        """(states,): those that one turn can lead to from one of these nodes."""
        moves, found = self._moves, np.zeros(self._moves.size, bool)
        rolled = np.zeros(len(moves.after), bool)
        rolled[moves.row_of[nodes[self.of_state[moves.owner]]]] = True
        rows = np.flatnonzero(rolled)
        in_parts(lambda part: found.put(moves.after[rows[part]], True), len(rows))
        return found
