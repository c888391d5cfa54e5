"""The chain as a graph: for networkx, and for the quickest and the likeliest win.

A step of chance p has the length -log p, so the likeliest sequence of herds is a shortest path.
"""

from __future__ import annotations

import functools
import itertools
import math
from collections.abc import Iterable
from typing import TYPE_CHECKING, Any

import numpy as np
from scipy.sparse import csgraph

from superfarmer_math.chain.explicit import ExplicitChain
from superfarmer_math.chain.transition import Transition, what_happens
from superfarmer_math.model.answers import describe
from superfarmer_math.support import progress
from superfarmer_math.support.errors import NoAnswer, check_limit
from superfarmer_math.support.listing import Listing

if TYPE_CHECKING:
    import networkx

MAX_GRAPH_HERDS = 200_000


class WinningGame(Listing[Transition]):
    """The turns of one game that is won. Of several rolls to one herd, the likeliest is told.

    Its `chance` is that of passing through exactly these herds.
    """

    def __init__(self, turns: Iterable[Transition], chance: float) -> None:
        super().__init__(turns, kind=Transition)
        self.chance = chance
        self.caption = f"Won in turn {len(self)}, with chance {chance:.3g}."

    def __repr__(self) -> str:
        lines = (f"Turn {each.turn}: {what_happens(each)}" for each in self)
        return "\n".join([*lines, self.caption])


def as_digraph(chain: ExplicitChain) -> networkx.DiGraph[Any]:
    """The graph of `MarkovChain.to_networkx`."""
    remedy = "Use to_scipy() with scipy.sparse.csgraph."
    check_limit(len(chain.places), MAX_GRAPH_HERDS, "The graph would have {} herds", remedy)
    import networkx

    graph: networkx.DiGraph[Any] = networkx.DiGraph()
    space, nodes, steps = chain.space, _nodes(chain), chain.matrix()
    choices = list(map(space.choices_of, (chain.places % space.absorbing.size).tolist()))
    words = functools.cache(describe)  # GraphML holds only numbers, truth values and text.
    with progress.working("Building the graph"):
        for state, (node, won) in enumerate(zip(nodes, chain.won.tolist(), strict=True)):
            lottery = space.choices.lottery(choices[state]) or {None: 1}
            exchange = words(tuple(lottery.items()))
            # GEXF reserves the name `start` for a time.
            graph.add_node(node, won=won, is_start=not state, exchange=exchange)
        for state, (node, own) in enumerate(zip(nodes, choices, strict=True)):
            exchange = graph.nodes[node]["exchange"]
            row = slice(steps.indptr[state], steps.indptr[state + 1])
            for target, chance in zip(steps.indices[row], steps.data[row].tolist(), strict=True):
                if own.stop - own.start > 1:
                    choice = _likeliest_way(chain, state, target) // space.after.shape[1]
                    exchange = words(((space.choices.exchange[choice % len(space.finish_of)], 1),))
                graph.add_edge(
                    node,
                    nodes[target],
                    probability=chance,
                    weight=chance,
                    surprise=abs(math.log(chance)),
                    exchange=exchange,
                )
    return graph


def _nodes(chain: ExplicitChain) -> list[Any]:
    """Each state's herd, in a tuple with whatever else tells it from the others."""
    labels = zip(*chain.labels().values(), strict=True)
    pairs = zip(labels, chain.space.by_joker[chain.in_space].tolist(), strict=True)
    nodes = [(*label, "joker") if by_joker else label for label, by_joker in pairs]
    return [node if node[1:] else node[0] for node in nodes]


def best_win(chain: ExplicitChain, *, quickest: bool) -> WinningGame:
    """The likeliest sequence of herds that ends in a win, among the shortest if `quickest`."""
    if not (won := chain.won).any():
        raise NoAnswer("This strategy never wins in these games, so there is no winning game.")
    chances = chain.matrix()
    lengths = chances.copy()
    # A certain step must cost something, or scipy could take it for no step.
    lengths.data = 1e-12 - np.log(lengths.data)
    if quickest:
        # Each step costs more than the surprise of a whole shortest game, so fewer steps win.
        depths = csgraph.dijkstra(lengths, indices=[0], unweighted=True)[0]
        lengths.data += depths[won].min() * lengths.data.max() + 1
    distances, previous = csgraph.dijkstra(lengths, indices=[0], return_predecessors=True)
    path = [int(np.where(won, distances[0], math.inf).argmin())]
    while path[-1]:
        path.append(int(previous[0, path[-1]]))
    steps = list(itertools.pairwise(reversed(path)))
    ways = np.array([_likeliest_way(chain, *step) for step in steps], np.int64)
    return WinningGame(
        (each._replace(turn=number) for number, each in enumerate(chain.transitions(ways), 1)),
        math.prod((float(chances[step]) for step in steps), start=1.0),
    )


def _likeliest_way(chain: ExplicitChain, state: int, following: int) -> int:
    """Of the ways from one state to another."""
    moves = chain.condition.chain
    own, width = moves.choices_of(chain.places[state]), len(moves.weights)
    ways = np.arange(own.start * width, own.stop * width)
    chances = chain.rolls(ways) * moves.float_chances[ways // width]
    return int(ways[(chances * (chain.targets(ways) == chain.places[following])).argmax()])
