"""The chain as a graph: for networkx, and for the quickest and the likeliest win.

A step of chance p has the length -log p, so the likeliest sequence of herds is a shortest path.
"""

from __future__ import annotations

import itertools
import math
from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING

import numpy as np
from scipy.sparse import csgraph

from superfarmer_math.chain.state_space import StateSpace
from superfarmer_math.game import turn
from superfarmer_math.game.herd import Herd
from superfarmer_math.game.turn import Turn
from superfarmer_math.model.herds import as_herds
from superfarmer_math.support import progress
from superfarmer_math.support.errors import NoAnswer, TooLarge
from superfarmer_math.support.listing import Listing

if TYPE_CHECKING:
    import networkx

MAX_GRAPH_HERDS = 200_000


class WinningGame(Listing[Turn]):
    """The turns of one game. `chance` is that of passing through exactly these herds."""

    def __init__(self, turns: Iterable[Turn], chance: float) -> None:
        super().__init__(turns, kind=Turn)
        self.chance = chance
        self.caption = f"Won in turn {len(self)}, with chance {chance:.3g}."

    def __repr__(self) -> str:
        return "\n".join([*map(str, self), self.caption])


def as_digraph(space: StateSpace, states: Sequence[Herd], start: str) -> networkx.DiGraph[Herd]:
    if len(states) > MAX_GRAPH_HERDS:
        raise TooLarge(
            f"The chain has {len(states):,} herds, past the limit of {MAX_GRAPH_HERDS:,} for "
            "networkx. Use to_scipy() with scipy.sparse.csgraph."
        )
    import networkx

    graph: networkx.DiGraph[Herd] = networkx.DiGraph()
    # GraphML holds only numbers, truth values and text.
    told = {each: str(each or "none") for each in set(space.exchanges)}
    exchanges = [told[each] for each in space.exchanges]
    for herd, won, exchange in zip(states, space.won.tolist(), exchanges, strict=True):
        graph.add_node(herd, won=won, **{start: herd is states[0]}, exchange=exchange)
    steps = space.weights().tocoo()
    chances = steps.data / space.table.denominator
    edges = zip(steps.row.tolist(), steps.col.tolist(), chances.tolist(), strict=True)
    with progress.working("Building the graph"):
        for source, target, chance in edges:
            graph.add_edge(
                states[source],
                states[target],
                probability=chance,
                weight=chance,
                surprise=abs(math.log(chance)),
                exchange=exchanges[source],
            )
    return graph


def best_win(space: StateSpace, *, quickest: bool) -> WinningGame:
    """The likeliest sequence of herds that ends in a win, among the shortest if `quickest`."""
    if not space.won.any():
        raise NoAnswer("This strategy never wins from this herd, so there is no winning game.")
    weights, denominator = space.weights(), space.table.denominator
    lengths = weights.astype(float)
    # A certain step must cost something, or scipy could take it for no step.
    lengths.data = np.log(denominator / lengths.data) + 1e-12
    if quickest:
        # Each step costs more than the surprise of a whole shortest game, so fewer steps win.
        depths = csgraph.dijkstra(lengths, indices=[0], unweighted=True)[0]
        lengths.data += depths[space.won].min() * math.log(denominator) + 1
    distances, previous = csgraph.dijkstra(lengths, indices=[0], return_predecessors=True)
    path = [int(np.where(space.won, distances[0], math.inf).argmin())]
    while path[-1]:
        path.append(int(previous[0, path[-1]]))
    steps = list(itertools.pairwise(reversed(path)))
    return WinningGame(
        (_turn(space, number, *step) for number, step in enumerate(steps, 1)),
        math.prod((int(weights[step]) / denominator for step in steps), start=1.0),
    )


def _turn(space: StateSpace, number: int, state: int, following: int) -> Turn:
    """One step, told with the likeliest of the rolls that make it."""
    rules, exchange, node = space.rules, space.exchanges[state], space.node_of[state]
    herd, traded, after = as_herds(
        np.array([space.herds[state], space.traded[state], space.herds[following]])
    )
    if node == len(space.rollers):
        return Turn(number, herd, exchange, None, turn.begin(rules, traded).fills, after)
    outcome = np.where(space.after[node] == following, space.table.weights, 0).argmax()
    dice, _, joker = space.table.cases[space.cases[node, outcome]]
    played = turn.play_turn(rules, herd, exchange, dice, joker, rules.stock.counts)
    return Turn(number, herd, exchange, dice, played.fills or joker, played.filled)
