"""The unknowns of a chain's equations, and the graph that they form.

States that roll the same row have the same future, so they share one *node*. Only if the strategy
draws at random is there a node for each state that has not ended.
"""

from __future__ import annotations

import functools
import math
from collections.abc import Iterator

import numpy as np
from scipy import sparse
from scipy.sparse import csgraph

from superfarmer_math.chain.moves import Moves, in_parts, weighted_sum
from superfarmer_math.linalg.arithmetic import Array, Exact, Precision
from superfarmer_math.linalg.floats import blocks_of, leading_to
from superfarmer_math.linalg.lumping import exact_total
from superfarmer_math.linalg.rational import refuse_many
from superfarmer_math.support.arrays import Indices, Mask
from superfarmer_math.support.threads import cached_property

WON = -1
"""The node of a state in which the game has ended. As an index it finds a value appended for it."""


class Nodes:
    """Q among the nodes.

    of_state : (states,) each one's node, or `WON`
    examples : (nodes,) one state of each
    """

    def __init__(self, moves: Moves) -> None:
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
        found, common = exact_total(
            rows, scales, (right if backwards else right * factors).tolist()
        )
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
