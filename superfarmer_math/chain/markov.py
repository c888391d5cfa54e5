"""`MarkovChain`: one strategy's game from one herd, as an absorbing chain."""

from __future__ import annotations

import functools
from collections.abc import Callable, Mapping
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
from scipy import sparse

from superfarmer_math.chain import graph
from superfarmer_math.chain.absorbing import WON, Absorbing
from superfarmer_math.chain.distribution import TurnDistribution
from superfarmer_math.chain.exact_number import ExactNumber
from superfarmer_math.chain.state_space import Walk
from superfarmer_math.game.herd import Herd, HerdLike, as_herd, from_counts
from superfarmer_math.game.rules import Rules, herd_or_start
from superfarmer_math.game.words import ANIMALS, PREDATORS
from superfarmer_math.model import herds as moves
from superfarmer_math.support.arrays import distinct
from superfarmer_math.support.listing import Listing

if TYPE_CHECKING:
    import networkx

_SHOWN_STATES = 8


class Visits(NamedTuple):
    """How many turns of a game begin with a herd, on average."""

    herd: Herd
    visits: float


class Losses(NamedTuple):
    """What a predator takes in a game on average. `attacks` counts rolls that cost something."""

    predator: str
    attacks: float
    rabbit: float
    sheep: float
    pig: float
    cow: float
    horse: float
    small_dog: float
    big_dog: float
    worth: float


class _States(tuple[Herd, ...]):
    def __repr__(self) -> str:
        if len(self) <= _SHOWN_STATES:
            return super().__repr__()
        shown = ", ".join(map(repr, self[:_SHOWN_STATES]))
        return f"({shown}, ... and {len(self) - _SHOWN_STATES:,} more)"


class MarkovChain:
    """The herds that a strategy can reach, with the chance of each step. A step is one turn.

    Get one from `Solution.chain` or `Evaluation.chain`. Herds that have won are absorbing. A win
    by joker leads to the herd with the missing animal filled in.
    """

    def __init__(self, walk: Walk) -> None:
        self._walk = walk
        self._start = int(walk.node_of[0])

    @property
    def rules(self) -> Rules:
        """The rules of the game."""
        return self._walk.rules

    @functools.cached_property
    def states(self) -> tuple[Herd, ...]:
        """The herds between turns, the start first, in the order of the matrices' rows."""
        return _States(map(from_counts, self._walk.place_of))

    def expected_turns(self) -> float:
        """The mean length of a game, or `math.inf` if a win is not certain."""
        return self._walk.absorbing.mean(self._start)

    def bounds(self) -> tuple[float, float]:
        """Two floats that are proved to enclose the expected turns, rounding included."""
        return self._walk.absorbing.bounds(self._start)

    def exact(self) -> ExactNumber:
        """The expected turns as a fraction. Raises `NoAnswer` if they are infinite."""
        return self._walk.absorbing.exact_mean(self._start)

    def turns(self) -> TurnDistribution:
        """The distribution of a game's length."""
        return self._turns

    def chance_of_winning(self) -> float:
        """The chance of ever winning."""
        return self._walk.absorbing.chance(self._start)

    def chance_of_reaching(self, target: HerdLike | Callable[[Herd], object]) -> float:
        """The chance of ever holding a herd, or any herd for which a function is true.

        The start counts, and so does a herd held between an exchange and the roll.
        """
        walk = self._walk
        herds, places = distinct(np.concatenate([walk.herds, walk.traded]))
        if callable(target):
            meets = np.array([bool(target(herd)) for herd in moves.as_herds(herds)])
        else:
            meets = (herds == herd_or_start(self.rules, as_herd(target)).counts).all(axis=1)
        reached = np.asarray(meets[places].reshape(2, -1).any(axis=0))
        reached |= reached[walk.finish_of]
        # The same chain with another goal. Its last node, once the real win, now leads nowhere.
        nowhere = len(walk.rollers)
        node_of = np.where(reached, WON, np.where(walk.rolls, walk.node_of, nowhere))
        next_nodes = np.vstack([node_of[walk.after], np.full(walk.after.shape[1], nowhere)])
        return Absorbing.from_outcomes(next_nodes, walk.table.weights).chance(int(node_of[0]))

    def expected_visits(self) -> Listing[Visits]:
        """For each of `states`, how many turns begin there. `dict(...)` makes it a mapping.

        A won herd has the chance that the game ends there, and one that recurs for ever has `inf`.
        """
        return Listing(map(Visits, self.states, self._walk.visits.tolist()), kind=Visits)

    def expected_exchanges(self) -> float:
        """The mean number of exchanges in a game."""
        trading = [exchange is not None for exchange in self._walk.exchanges]
        return float(self._walk.visits[trading].sum())

    def expected_losses(self) -> Listing[Losses]:
        """What the fox and the wolf take in a game on average, spent dogs included."""
        walk = self._walk
        chances = walk.table.weights / walk.table.denominator
        sums = np.zeros((len(PREDATORS), 1 + len(ANIMALS)))
        for first in range(0, len(walk.rollers), moves.CHUNK):
            chunk = slice(first, first + moves.CHUNK)
            lost = moves.losses(self.rules, walk.rollers[chunk], walk.cases[chunk].astype(np.int64))
            per_roll = chances @ np.concatenate([lost.any(axis=3, keepdims=True), lost], axis=3)
            # Endless visits that lose nothing add 0, not nan.
            visits = np.where(per_roll > 0, walk.node_visits[:-1][chunk, None], 0)
            sums += (visits * per_roll).sum(axis=1)
        worths = (sums[:, 1:] * [self.rules.worth[animal] for animal in ANIMALS]).sum(axis=1)
        rows = zip(PREDATORS, *sums.T.tolist(), worths.tolist(), strict=True)
        return Listing(map(Losses._make, rows))

    def to_scipy(self) -> sparse.csr_array:
        """The transition matrix in floats. Its rows and columns follow `states`."""
        matrix: sparse.csr_array = self._walk.weights().astype(float)
        matrix.data /= self._walk.table.denominator
        return matrix

    def to_networkx(self, *, for_gexf: bool = False) -> networkx.DiGraph[Herd]:
        """The chain as a graph whose nodes are `states`. Every attribute fits in GraphML.

        A node has `won`, `start` and `exchange`. An edge has `exchange`, `probability`, the same
        again as `weight`, and `surprise`, its negative logarithm, for shortest paths.

        GEXF reserves `start` for a time, so `for_gexf=True` names that attribute `is_start`.
        """
        return graph.as_digraph(self._walk, self.states, "is_start" if for_gexf else "start")

    def quickest_win(self) -> graph.WinningGame:
        """The turns of a shortest game that this strategy can win: the likeliest of them."""
        return graph.best_win(self._walk, quickest=True)

    def likeliest_win(self) -> graph.WinningGame:
        """The turns of the most probable sequence of herds that ends in a win."""
        return graph.best_win(self._walk, quickest=False)

    def to_sympy(self) -> Any:
        """The transition matrix in fractions, as a `sympy.SparseMatrix` that follows `states`."""
        from superfarmer_math.chain import symbolic

        return symbolic.transition_matrix(self._walk)

    def generating_function(self, variable: object = "z") -> Any:
        """The sum over n of `pmf(n) * variable**n`, as a ratio of sympy polynomials.

        Raises `TooLarge` at once unless the chain is small when equivalent herds are merged.
        """
        from superfarmer_math.chain import symbolic

        return symbolic.generating_function(self._walk, variable)

    def expected_turns_formula(
        self,
        *,
        blue_die: Mapping[str, object] | None = None,
        orange_die: Mapping[str, object] | None = None,
    ) -> Any:
        """This strategy's expected turns as a sympy expression in the chances of some faces.

        With `orange_die={"fox": p}` the fox has the chance p, and the die's other faces share the
        rest in their old proportions. With no die given, the faces get symbols such as `blue_wolf`.
        Raises `TooLarge` at once unless the chain is small when equivalent herds are merged.
        """
        from superfarmer_math.chain import symbolic

        return symbolic.expected_turns_formula(self._walk, blue_die, orange_die)

    def __repr__(self) -> str:
        walk = self._walk
        start = from_counts(tuple(walk.herds[0].tolist()))
        return f"<MarkovChain from {start}: {len(walk.herds):,} herds, {walk.won.sum():,} won>"

    @functools.cached_property
    def _turns(self) -> TurnDistribution:
        return TurnDistribution(self._walk.absorbing, self._start)


def walk_of(chain: MarkovChain) -> Walk:
    """The arrays behind a chain, for the library's own use."""
    return chain._walk
