"""Finds the states of a duel from which nobody can ever win. There are two proofs.

**A closed class.** Every state that can follow has been expanded, and none of them is a win.

**A ceiling**, for classes too large to list. If no exchange of a solo strategy and no roll takes a
herd past some counts that are no win, then no stock will either: a shortage only gives less.
"""

import contextlib
import math

import numpy as np
from numpy import uint64

from superfarmer_math.duel.players import Duelist
from superfarmer_math.duel.reachable import ENDS, Block, Graph, Layer
from superfarmer_math.game.pieces import BADGER
from superfarmer_math.model.exchange_table import exchange_table
from superfarmer_math.model.herds import CHUNK, Herds, wins
from superfarmer_math.model.limits import MAX_OF_A_KIND
from superfarmer_math.model.roll_table import guard_of, roll_table
from superfarmer_math.support.arrays import Floats, Integers, Mask
from superfarmer_math.support.compiling import kernel
from superfarmer_math.support.errors import StrategyError

_WORTH_A_SEARCH = 0.1  # The share of the mass that must have no known way to a win.
_MOST_HERDS_UNDER_A_CEILING = 2_000_000
_FREE_STATES = 50_000


def hopeless(graph: Graph, layer: Layer, mass: Floats, may_explore: bool) -> Integers:
    """Those states with mass, in a steady layer, that are proved to lead to no win."""
    own = graph.steady.index(layer)
    hopeful = _leading_to(graph, [np.ones(ENDS, bool) for _ in graph.steady])
    suspects = np.flatnonzero((mass > 0) & ~hopeful[own])
    if mass[suspects].sum() <= _WORTH_A_SEARCH * mass.sum():
        return suspects[:0]
    is_caught = _under_ceilings(graph, layer, suspects, mass)
    if may_explore and mass[suspects[~is_caught]].sum() > _WORTH_A_SEARCH * mass.sum():
        hopeful = _explore(graph, hopeful)
    unknown = [marks | ~each.expanded for marks, each in zip(hopeful, graph.steady, strict=True)]
    return np.asarray(suspects[is_caught | ~_leading_to(graph, unknown)[own][suspects]])


def _explore(graph: Graph, hopeful: list[Mask]) -> list[Mask]:
    """Expands what follows the states with no known way to a win, until the graph has doubled."""
    layers, most = graph.steady, 2 * sum(map(len, graph.steady)) + _FREE_STATES
    while sum(map(len, layers)) < most:
        frontiers = [np.zeros(len(each), bool) for each in layers]
        for n, layer in enumerate(layers):
            for sources, first, targets, _ in layer.blocks:
                frontiers[n - 1][targets[np.repeat(~hopeful[n][sources], np.diff(first))]] = True
        new = [np.flatnonzero(met & ~x.expanded) for met, x in zip(frontiers, layers, strict=True)]
        if not any(map(len, new)):
            break
        for n, layer in enumerate(layers):
            graph.expand(layer, layers[n - 1], new[n])
        hopeful = _leading_to(graph, hopeful)
    return hopeful


def _leading_to(graph: Graph, marked: list[Mask]) -> list[Mask]:
    """For each steady layer, the states with a way to a marked one. Those left out are unmarked."""
    layers = graph.steady
    marks = [np.pad(old, (0, len(x) - len(old))) for old, x in zip(marked, layers, strict=True)]
    while sum(
        _mark_sources(block, marks[n], marks[n - 1])
        for n, layer in enumerate(layers)
        for block in reversed(layer.blocks)
    ):
        pass
    return marks


@kernel
def _mark_sources(block: Block, marks: Mask, following: Mask) -> int:
    """Marks each source with a target that is marked in `following`. Returns how many were new."""
    sources, first, targets, _ = block
    count = 0
    for row in range(len(sources)):
        if not marks[sources[row]]:
            for edge in range(uint64(first[row]), uint64(first[row + 1])):
                if following[targets[edge]]:
                    marks[sources[row]], count = True, count + 1
                    break
    return count


def _under_ceilings(graph: Graph, layer: Layer, states: Integers, mass: Floats) -> Mask:
    """(n,): the states in which both herds are under the ceilings of the heaviest state's."""
    players = layer.duelist, graph.steady[graph.steady.index(layer) - 1].duelist
    is_under, heaviest = np.ones(len(states), bool), mass[states].argmax()
    for duelist, herds in zip(players, graph.herds(layer, states), strict=True):
        if (ceiling := _ceiling(duelist, herds[heaviest], layer.turn)) is None:
            return np.zeros_like(is_under)
        is_under &= (herds <= ceiling).all(axis=1)
    return is_under


def _ceiling(duelist: Duelist, herd: Herds, turn: int) -> Herds | None:
    """(8,): counts that are no win and that this player never passes from `herd`, if it has any."""
    rules = duelist.rules
    if duelist.policy.sees != "herd" or max(rules.box.counts) > MAX_OF_A_KIND:
        return None
    box = np.array(rules.box.replace(badger=int(rules.badger)).counts)
    rolled = roll_table(rules).unlimited.after.max(axis=1)  # More animals never leave fewer.
    top = np.append(herd[:BADGER], box[BADGER])
    with contextlib.suppress(StrategyError):  # It may fail on a herd that it never meets.
        while not wins(rules, top) and math.prod(top + 1) <= _MOST_HERDS_UNDER_A_CEILING:
            higher = np.append(rolled[guard_of(top[None]), np.arange(BADGER), top[:BADGER]], 0)
            if (np.minimum(higher, box) <= top).all():
                higher = _exchanged_past(duelist, top, box, turn)
            if (np.minimum(higher, box) <= top).all():
                return top
            top = np.clip(higher, top, box)
    return None


def _exchanged_past(duelist: Duelist, top: Herds, box: Herds, turn: int) -> Herds:
    """(8,): counts past `top` that exchanges of herds under it could bring, or else `top`."""
    count = math.prod(top + 1)
    for end in range(count, 0, -CHUNK):  # The richest herds come first.
        herds = np.column_stack(np.unravel_index(np.arange(max(end - CHUNK, 0), end), top + 1))
        owner, choice, _, _ = duelist.exchanges(duelist.positions(herds, 0 * herds, turn))
        if duelist.is_tabled:
            most = (herds[owner] + exchange_table(duelist.rules).asked.T[choice]).max(axis=0)
        else:  # The steps of a net depend on the stock, and may bring anything on the way.
            most = box if any(choice) else top
        most = np.minimum(most, box)
        if (most > top).any():
            return np.asarray(most)
    return top
