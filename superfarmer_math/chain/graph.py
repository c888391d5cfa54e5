"""The chain as a graph: for networkx, and for the quickest and the likeliest win.

A step of chance p has the length -log p, so the likeliest sequence of herds is a shortest path.
"""

from __future__ import annotations

import functools
import itertools
import math
from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING, Any

import numpy as np
from scipy.sparse import csgraph

from superfarmer_math.chain.state_space import NONE, StateSpace
from superfarmer_math.game import nets, turn
from superfarmer_math.game.herd import Herd, supply_in
from superfarmer_math.game.turn import Turn
from superfarmer_math.model.answers import describe
from superfarmer_math.model.herds import as_herds
from superfarmer_math.support import progress
from superfarmer_math.support.errors import NoAnswer, TooLarge
from superfarmer_math.support.listing import Listing

if TYPE_CHECKING:
    import networkx

MAX_GRAPH_HERDS = 200_000


class WinningGame(Listing[Turn]):
    """The turns of one game that is won. Of several rolls to one herd, the likeliest is told.

    Attributes
    ----------
    chance : float
        That of passing through exactly these herds.
    """

    def __init__(self, turns: Iterable[Turn], chance: float) -> None:
        super().__init__(turns, kind=Turn)
        self.chance = chance
        self.caption = f"Won in turn {len(self)}, with chance {chance:.3g}."

    def __repr__(self) -> str:
        return "\n".join([*map(str, self), self.caption])


def as_digraph(space: StateSpace, states: Sequence[Herd], start: str) -> networkx.DiGraph[Any]:
    """The graph of `MarkovChain.to_networkx`. `start` names the attribute that marks the start."""
    if len(states) > MAX_GRAPH_HERDS:
        raise TooLarge(
            f"The chain has {len(states):,} herds, past the limit of {MAX_GRAPH_HERDS:,} for "
            "networkx. Use to_scipy() with scipy.sparse.csgraph."
        )
    import networkx

    graph: networkx.DiGraph[Any] = networkx.DiGraph()
    counting = space.steady_from > 1
    nodes: list[Any] = list(zip(states, space.turns.tolist(), strict=True) if counting else states)
    for state in np.flatnonzero((space.held != space.herds).any(axis=1)).tolist():
        nodes[state] = (*nodes[state], "joker") if counting else (nodes[state], "joker")
    words = functools.cache(describe)  # GraphML holds only numbers, truth values and text.
    steps = space.steps()
    with progress.working("Building the graph"):
        for state, (node, won) in enumerate(zip(nodes, space.won.tolist(), strict=True)):
            lottery = space.choices.lottery(space.choices_of(state)) or {None: 1}
            exchange = words(tuple(lottery.items()))
            graph.add_node(node, won=won, **{start: state == 0}, exchange=exchange)
        for state, node in enumerate(nodes):
            own, exchange = space.choices_of(state), graph.nodes[node]["exchange"]
            row = slice(steps.indptr[state], steps.indptr[state + 1])
            for target, chance in zip(steps.indices[row], steps.data[row].tolist(), strict=True):
                if own.stop - own.start > 1:
                    choice, _ = _likeliest_way(space, own, target)
                    exchange = words(((space.choices.exchange[choice], 1),))
                graph.add_edge(
                    node,
                    nodes[target],
                    probability=chance,
                    weight=chance,
                    surprise=abs(math.log(chance)),
                    exchange=exchange,
                )
    return graph


def best_win(space: StateSpace, *, quickest: bool) -> WinningGame:
    """The likeliest sequence of herds that ends in a win, among the shortest if `quickest`."""
    if not space.won.any():
        raise NoAnswer("This strategy never wins from this herd, so there is no winning game.")
    chances = space.steps()
    lengths = chances.copy()
    # A certain step must cost something, or scipy could take it for no step.
    lengths.data = 1e-12 - np.log(lengths.data)
    if quickest:
        # Each step costs more than the surprise of a whole shortest game, so fewer steps win.
        depths = csgraph.dijkstra(lengths, indices=[0], unweighted=True)[0]
        lengths.data += depths[space.won].min() * lengths.data.max() + 1
    distances, previous = csgraph.dijkstra(lengths, indices=[0], return_predecessors=True)
    path = [int(np.where(space.won, distances[0], math.inf).argmin())]
    while path[-1]:
        path.append(int(previous[0, path[-1]]))
    steps = list(itertools.pairwise(reversed(path)))
    return WinningGame(
        (_turn(space, number, *step) for number, step in enumerate(steps, 1)),
        math.prod((float(chances[step]) for step in steps), start=1.0),
    )


def _likeliest_way(space: StateSpace, choices: slice, following: int) -> tuple[int, int]:
    """Of one state's choices and the outcomes, the likeliest pair that leads to `following`."""
    afterstates, table = space.afterstate_of[choices], space.table
    ways = np.zeros((len(afterstates), len(table.weights)))
    rolling = afterstates != NONE
    ways[rolling] = (space.after[afterstates[rolling]] == following) * table.weights
    ways[space.finish_of[choices] == following] = table.denominator
    choice, outcome = divmod(int((ways * space.chances[choices, None]).argmax()), ways.shape[1])
    return choices.start + choice, outcome


def _turn(space: StateSpace, number: int, state: int, following: int) -> Turn:
    """One step, told with the likeliest of the exchanges and rolls that make it."""
    choice, outcome = _likeliest_way(space, space.choices_of(state), following)
    rules, exchange, afterstate = (
        space.rules,
        space.choices.exchange[choice],
        space.afterstate_of[choice],
    )
    herd, after = as_herds(space.held[[state, following]])
    exchange = nets.with_steps(rules, herd, exchange, supply_in(rules.box.counts, herd))
    if afterstate == NONE:
        fills = turn.after_exchange(rules, herd, exchange, rules.box.counts).fills
        return Turn(number, herd, exchange, None, fills, after)
    dice, _, joker = space.table.cases[space.cases[afterstate, outcome]]
    played = turn.play_turn(rules, herd, exchange, dice, joker, rules.box.counts)
    return Turn(number, herd, exchange, dice, played.fills or joker, after)
