"""The positions that two given players meet, as a graph that grows where it is asked to.

A *ply* is one seat's turn. A *state* is a position just before a roll: the roller's herd after its
exchange, the other's herd, and the part of the roller's policy that will use the joker. To *expand*
a state is to list where its roll and then the other's exchange lead.

A `Layer` holds the states of one ply. Once both players have stopped counting turns, two layers
take turns for ever, or one serves both seats if they have the same player.

Millions of states share some thousands of herds, so herds go by numbers. Each herd is rolled once
for each stock that makes a difference to it, and a solo strategy is asked once about it.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy import uint64
from numpy.typing import NDArray

from superfarmer_math.duel.numbering import Columns, Growing, Memo, Numbering
from superfarmer_math.duel.players import Duelist
from superfarmer_math.game.pieces import BADGER
from superfarmer_math.game.turn import after_roll
from superfarmer_math.model.herds import Herds, as_array, as_herds, counts_covering, lines_of, wins
from superfarmer_math.model.policy import Positions
from superfarmer_math.model.roll_table import guard_of, roll_table
from superfarmer_math.multiplayer.player import TablePolicy
from superfarmer_math.support.arrays import Indices, Integers, Mask
from superfarmer_math.support.compiling import kernel

WON_BY_ROLL, WON_BY_EXCHANGE, ENDS = 0, 1, 2
"""Each layer's first states: the ply before was won by its roll; this one is, before its roll."""

_WON = 0  # In place of a herd's number.
BLOCK_SIZE = _ASKED_AT_ONCE = 32_768

Map = Callable[[Callable[[Any], Any], Iterable[Any]], Iterable[Any]]
"""Python's `map`, or one that shares the calls out among threads."""


class OutOfRoom(Exception):
    """The graph has outgrown its memory."""


class Block(NamedTuple):
    """Some expanded states. `sources[i]` has the edges from `first[i]` up to `first[i + 1]`."""

    sources: Indices
    first: Indices
    targets: Indices  # (edges,) states of the following layer
    ways: NDArray[Any]  # (edges,) the chance, times the number of equally likely rolls


class Layer:
    """The states in which one seat is about to roll, in one turn or in all from that turn on."""

    def __init__(self, duelist: Duelist, turn: int) -> None:
        self.duelist, self.turn = duelist, turn
        self.states, self.entries = Numbering(3), Memo(2)
        self.states(np.array([[_WON, _WON, end] for end in range(ENDS)]))
        self.blocks: list[Block] = []
        self._expanded, self._block_bytes = Growing(np.ones(ENDS, bool)), 0

    def __len__(self) -> int:
        return len(self.states.keys)

    @property
    def expanded(self) -> Mask:
        """(states,): whether each has its edges. The ends need none."""
        self._expanded.extend(np.zeros(len(self) - len(self._expanded.rows), bool))
        return self._expanded.rows

    @property
    def nbytes(self) -> int:
        return self.states.nbytes + self.entries.nbytes + self._block_bytes + len(self)

    def add(self, block: Block) -> None:
        self.blocks.append(block)
        self.expanded[block.sources] = True
        self._block_bytes += sum(each.nbytes for each in block)


class Graph:
    """The layers of a duel. Past `room` bytes, with `spare` more for each state, it gives up.

    steady : the layers that take turns from the ply `steady_from` on
    """

    def __init__(self, duelists: Sequence[Duelist], share: Map, room: float, spare: int) -> None:
        first, second = self.duelists = duelists
        self.rules, self.rolls = first.rules, roll_table(first.rules)
        self.share, self._room, self._spare = share, room, spare
        turn = max(each.policy.steady_from for each in duelists)
        sees_its_seat = isinstance(first.policy, TablePolicy)
        is_one_player = first.seat.player is second.seat.player and not sees_its_seat
        self.steady = [Layer(each, turn) for each in ([first] if is_one_player else duelists)]
        self.steady_from = 2 * (turn - 1)
        self._herds, self._landings, self._wishes = Numbering(8), Memo(8), Memo(3)
        self._herds(np.full((1, 8), -1))  # It takes the number `_WON`.

    def layer(self, ply: int) -> Layer:
        """The layer of a ply, from 0. An early one is made anew, and the caller alone keeps it."""
        if ply < self.steady_from:
            return Layer(self.duelists[ply % 2], ply // 2 + 1)
        return self.steady[ply % len(self.steady)]

    def start(self, layer: Layer) -> Columns:
        """The states of the first ply, and their chances."""
        start = self._herds(as_array(self.rules.start, self.rules.start))
        return self._enter(layer, start[None])[1:]

    def herds(self, layer: Layer, states: Integers) -> tuple[Herds, Herds]:
        """Two (n, 8) arrays: the roller's herd and the other's."""
        mine, theirs, _ = layer.states.keys[states].T
        return self._counts(mine), self._counts(theirs)

    def expand(self, layer: Layer, following: Layer, states: Integers) -> None:
        """Lists the edges of these states, and numbers the states that they lead to."""
        # States with one waiting herd lead to the same few places, which stay in the cache.
        mine, theirs, _ = layer.states.keys[states].T
        states = states[np.argsort(theirs.astype(np.int64) << 32 | mine, kind="stable")]
        for begin in range(0, len(states), BLOCK_SIZE):
            sources = states[begin : begin + BLOCK_SIZE].astype(np.int32)
            owner, positions, ways = self._roll(layer, sources)
            rows, targets, chances = self._enter(following, positions)
            owner, ways = owner[rows], ways[rows] * chances
            if ways.dtype.kind != "f":  # Sums of floats would be rounded.
                owner, targets, ways = _merged(owner, targets, ways)
            first = np.searchsorted(owner, np.arange(len(sources) + 1, dtype=owner.dtype))
            layer.add(Block(sources, first.astype(np.int32), targets, ways))
            if self._nbytes(layer, following) > self._room:
                raise OutOfRoom

    def _nbytes(self, *early: Layer) -> int:
        layers = sum(each.nbytes + self._spare * len(each) for each in {*early, *self.steady})
        return layers + self._herds.nbytes + self._landings.nbytes + self._wishes.nbytes

    def _roll(self, layer: Layer, states: Indices) -> Columns:
        """Each distinct result of a roll: its state's row, the next player's position, its ways."""
        mine, theirs, parts = layer.states.keys[states].T
        at = layer.duelist.positions(self._counts(mine), self._counts(theirs), layer.turn)
        keys = np.column_stack([mine, self._stock_in_reach(at)])
        _, landings = self._landings(keys, self._roll_every_case)
        if self.rules.badger:
            landings = self._use_jokers(layer, at._replace(parts=parts.astype(np.int64)), landings)
        weights = self.rolls.weights.astype(np.min_scalar_type(self.rolls.denominator))
        owner = np.arange(len(states), dtype=np.int32).repeat(len(weights))
        owner, after, ways = _merged(owner, landings.ravel(), np.tile(weights, len(states)))
        waiting = theirs[owner]
        if self.rules.badger:  # Who earns the badger takes it.
            robbed = self._herds(at.others[:, 0] * (np.arange(8) != BADGER))
            waiting = np.where(self._herds.keys[after, BADGER] > 0, robbed[owner], waiting)
        return owner, np.column_stack([waiting * (after != _WON), after]), ways

    def _stock_in_reach(self, at: Positions) -> Herds:
        """(n, 7): the supply, but no more of it than any roll could bring."""
        after, to_fox, to_wolf, _ = roll_table(self.rules, at.herds).unlimited
        held = at.herds[:, :BADGER]
        lines = lines_of(counts_covering(self.rules, at.herds), held)
        most = (after + to_fox + to_wolf).max(axis=1)
        born = most[guard_of(at.herds)[:, None], np.arange(BADGER), lines] - held
        return np.asarray(np.clip(born, 0, at.supply[:, :BADGER]))

    def _roll_every_case(self, keys: Indices) -> Columns:
        """From a herd's number and its supply to the herd after each case of the roll table."""
        herds, supply = self._counts(keys[:, 0]), np.pad(keys[:, 1:], [(0, 0), (0, 1)])
        cases = self.rolls.cases
        if self.duelists[0].is_tabled:
            held, left = (each.T.repeat(len(cases), axis=1).T for each in (herds, supply))
            after, won, _ = self.rolls.after(held, left, np.tile(np.arange(len(cases)), len(keys)))
        else:
            ends = [
                after_roll(self.rules, herd, dice, joker if herd.badger else None, box.counts)
                for herd, box in zip(as_herds(herds), as_herds(herds + supply), strict=True)
                for dice, _, joker in cases
            ]
            after, won = as_array(*(x.herd for x in ends)), np.array([x.won for x in ends])
        return np.arange(len(keys)), (self._herds(after) * ~won).reshape(len(keys), -1)

    def _use_jokers(self, layer: Layer, at: Positions, landings: Indices) -> Indices:
        """(n, outcomes) from (n, cases). A holder is asked where the joker makes a difference."""
        plain = self.rolls.first_case[:-1]
        least, most = (way.reduceat(landings, plain, axis=1) for way in (np.minimum, np.maximum))
        rows, outcomes = np.nonzero((least != most) & (at.herds[:, BADGER:] > 0))
        chosen = landings.take(plain, axis=1)

        def use(part: slice) -> None:
            cases = layer.duelist.jokers(at.take(rows[part]), outcomes[part])
            chosen[rows[part], outcomes[part]] = landings[rows[part], cases]

        list(self._in_parts(layer, use, len(rows)))
        return chosen

    def _enter(self, layer: Layer, positions: Indices) -> Columns:
        """Each choice in (n, 2) positions: the position's row, the state after it, its chance."""
        sees = layer.duelist.policy.sees
        is_cheap = (
            layer.duelist.is_tabled if sees == "herd" else sees == "stock" and _is_quick(layer)
        )
        entries = Memo(2) if is_cheap else layer.entries  # A large memo costs more than it saves.
        return entries(positions, lambda new: self._exchange(layer, new))

    def _exchange(self, layer: Layer, positions: Indices) -> Columns:
        """`_enter` for positions that are not remembered."""

        def of_part(part: slice) -> Columns:
            mine, theirs = positions[part].T
            is_over = theirs == _WON
            if self.rules.badger:  # The joker may complete the herd as it stands.
                is_over |= wins(self.rules, self._counts(mine))
            return self._choose(layer, part.start + np.flatnonzero(~is_over), positions)

        parts = []  # Each is numbered as it comes, while other threads choose in the later ones.
        for owner, chances, herds, won, drawn in self._in_parts(layer, of_part, len(positions)):
            keys = np.column_stack([self._herds(herds), positions[owner, 1], drawn])
            keys[won] = _WON, _WON, WON_BY_EXCHANGE
            parts.append((owner, layer.states(keys), chances))
        owner, states, chances = map(np.concatenate, zip(*parts, strict=True))
        if len(over := np.flatnonzero(np.bincount(owner, minlength=len(positions)) == 0)):
            ends = np.where(positions[over, 1] == _WON, WON_BY_ROLL, WON_BY_EXCHANGE)
            places = np.searchsorted(owner, over)
            added = (owner, over), (states, ends), (chances, 1)
            owner, states, chances = (np.insert(old, places, new) for old, new in added)
        return owner, states, chances

    def _choose(self, layer: Layer, rows: Integers, positions: Indices) -> Columns:
        """Each choice in these rows: its row, chance and herd, if it wins, and the part drawn."""
        duelist, (mine, theirs) = layer.duelist, positions[rows].T
        at = duelist.positions(self._counts(mine), self._counts(theirs), layer.turn)
        if not len(rows):
            return rows, np.ones(0, np.uint8), at.herds, at.is_open, np.zeros(0, np.int32)
        if duelist.policy.sees == "herd":
            asked = duelist.seat.number, min(layer.turn, duelist.policy.steady_from)
            keys = np.column_stack([mine, np.full((len(mine), 2), asked, np.int32)])
            choices = self._wishes(keys, lambda new: self._ask(duelist, self._alone(layer, new)))
        else:
            choices = self._ask(duelist, at)
        owner, exchanges, chances, drawn = choices
        at = at if len(owner) == len(rows) else at.take(owner)
        herds, won = duelist.after_exchanges(at, exchanges)
        return rows[owner], chances, herds, won, drawn * (herds[:, BADGER] > 0)

    def _ask(self, duelist: Duelist, at: Positions) -> Columns:
        owner, exchanges, chances, drawn = duelist.exchanges(at)
        is_certain = len(owner) == len(at.herds)
        chances = np.ones(len(owner), np.uint8) if is_certain else chances.astype(np.float64)
        return owner, exchanges, chances, drawn.astype(np.int32)

    def _alone(self, layer: Layer, keys: Indices) -> Positions:
        herds = self._counts(keys[:, 0])
        return layer.duelist.positions(herds, np.zeros_like(herds), layer.turn)

    def _counts(self, herds: Indices) -> Herds:
        """(n, 8) from the herds' numbers."""
        return self._herds.keys.take(herds, axis=0)

    def _in_parts(self, layer: Layer, work: Callable[[slice], Any], count: int) -> Iterable[Any]:
        parts = [slice(n, n + _ASKED_AT_ONCE) for n in range(0, count, _ASKED_AT_ONCE)]
        return (self.share if _is_quick(layer) else map)(work, parts)


def _is_quick(layer: Layer) -> bool:
    """Whether its player's choosing is compiled. No other is asked in several threads."""
    duelist = layer.duelist
    return duelist.is_tabled and duelist.policy.is_compiled and duelist.policy.sees != "herd"


def _merged(owner: Indices, targets: Indices, ways: NDArray[Any]) -> Columns:
    """The edges, in order of owner, with those of one owner and target made into one."""
    owner, targets = owner.astype(np.int32, copy=False), np.ascontiguousarray(targets)
    count = _merge(owner, targets, ways)
    return owner[:count], targets[:count].copy(), ways[:count].copy()


@kernel
def _merge(owner: Indices, targets: Indices, ways: NDArray[Any]) -> int:
    """`_merged` in place, on three (edges,) arrays. Returns how many edges are left."""
    count = begin = 0
    for edge in range(len(owner)):
        if owner[edge] != owner[begin]:
            begin = count
        place = count
        for earlier in range(begin, count):
            if targets[uint64(earlier)] == targets[edge]:
                place = earlier
        if place == count:
            owner[count], targets[count], ways[count] = owner[edge], targets[edge], ways[edge]
            count += 1
        else:
            ways[place] += ways[edge]
    return count
