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
from superfarmer_math.chain.state_space import StateSpace
from superfarmer_math.game.herd import Herd, HerdLike, as_herd, from_counts
from superfarmer_math.game.rules import Rules, herd_or_start
from superfarmer_math.game.words import ANIMALS, PREDATORS
from superfarmer_math.model.herds import CHUNK, as_herds
from superfarmer_math.model.roll_table import roll_table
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

    def __init__(self, space: StateSpace) -> None:
        self._space = space
        self._start = int(space.node_of[0])

    @property
    def rules(self) -> Rules:
        """The rules of the game."""
        return self._space.rules

    @functools.cached_property
    def states(self) -> tuple[Herd, ...]:
        """The herds between turns, the start first, in the order of the matrices' rows."""
        return _States(map(from_counts, self._space.place_of))

    def expected_turns(self) -> float:
        """The mean length of a game, or `math.inf` if a win is not certain."""
        return self._space.absorbing.mean(self._start)

    def bounds(self) -> tuple[float, float]:
        """Two floats that are proved to enclose the expected turns, rounding included."""
        return self._space.absorbing.bounds(self._start)

    def exact(self) -> ExactNumber:
        """The expected turns as a fraction. Raises `NoAnswer` if they are infinite."""
        return self._space.absorbing.exact_mean(self._start)

    def turns(self) -> TurnDistribution:
        """The distribution of a game's length."""
        return self._turns

    def chance_of_winning(self) -> float:
        """The chance of ever winning."""
        return self._space.absorbing.chance(self._start)

    def chance_of_reaching(self, target: HerdLike | Callable[[Herd], object]) -> float:
        """The chance of ever holding a herd, or any herd for which a function is true.

        The start counts, and so does a herd held between an exchange and the roll.
        """
        space = self._space
        herds, places = distinct(np.concatenate([space.herds, space.traded]))
        if callable(target):
            meets = np.array([bool(target(herd)) for herd in as_herds(herds)])
        else:
            meets = (herds == herd_or_start(self.rules, as_herd(target)).counts).all(axis=1)
        reached = np.asarray(meets[places].reshape(2, -1).any(axis=0))
        reached |= reached[space.finish_of]
        # The same chain with another goal. Its last node, once the real win, now leads nowhere.
        nowhere = len(space.rollers)
        node_of = np.where(reached, WON, np.where(space.rolls, space.node_of, nowhere))
        next_nodes = np.vstack([node_of[space.after], np.full(space.after.shape[1], nowhere)])
        return Absorbing.from_outcomes(next_nodes, space.table.weights).chance(int(node_of[0]))

    def expected_visits(self) -> Listing[Visits]:
        """For each of `states`, how many turns begin there. `dict(...)` makes it a mapping.

        A won herd has the chance that the game ends there, and one that recurs for ever has `inf`.
        """
        return Listing(map(Visits, self.states, self._space.visits.tolist()), kind=Visits)

    def expected_exchanges(self) -> float:
        """The mean number of exchanges in a game."""
        trading = [exchange is not None for exchange in self._space.exchanges]
        return float(self._space.visits[trading].sum())

    def expected_losses(self) -> Listing[Losses]:
        """What the fox and the wolf take in a game on average, spent dogs included."""
        space = self._space
        chances = space.table.weights / space.table.denominator
        sums = np.zeros((len(PREDATORS), 1 + len(ANIMALS)))
        for first in range(0, len(space.rollers), CHUNK):
            chunk = slice(first, first + CHUNK)
            rollers = space.rollers[chunk]
            lost = roll_table(self.rules, rollers).losses(rollers, space.cases[chunk].astype(int))
            per_roll = chances @ np.concatenate([lost.any(axis=3, keepdims=True), lost], axis=3)
            # Endless visits that lose nothing add 0, not nan.
            visits = np.where(per_roll > 0, space.node_visits[:-1][chunk, None], 0)
            sums += (visits * per_roll).sum(axis=1)
        worths = (sums[:, 1:] * [self.rules.worth[animal] for animal in ANIMALS]).sum(axis=1)
        rows = zip(PREDATORS, *sums.T.tolist(), worths.tolist(), strict=True)
        return Listing(map(Losses._make, rows))

    def to_scipy(self) -> sparse.csr_array:
        """The transition matrix in floats. Its rows and columns follow `states`."""
        matrix: sparse.csr_array = self._space.weights().astype(float)
        matrix.data /= self._space.table.denominator
        return matrix

    def to_networkx(self, *, for_gexf: bool = False) -> networkx.DiGraph[Herd]:
        """The chain as a graph whose nodes are `states`. Every attribute fits in GraphML.

        A node has `won`, `start` and `exchange`. An edge has `exchange`, `probability`, the same
        again as `weight`, and `surprise`, its negative logarithm, for shortest paths.

        GEXF reserves `start` for a time, so `for_gexf=True` names that attribute `is_start`.
        """
        return graph.as_digraph(self._space, self.states, "is_start" if for_gexf else "start")

    def quickest_win(self) -> graph.WinningGame:
        """The turns of a shortest game that this strategy can win: the likeliest of them."""
        return graph.best_win(self._space, quickest=True)

    def likeliest_win(self) -> graph.WinningGame:
        """The turns of the most probable sequence of herds that ends in a win."""
        return graph.best_win(self._space, quickest=False)

    def to_sympy(self) -> Any:
        """The transition matrix in fractions, as a `sympy.SparseMatrix` that follows `states`."""
        from superfarmer_math.chain import symbolic

        return symbolic.transition_matrix(self._space)

    def generating_function(self, variable: object = "z") -> Any:
        """The sum over n of `pmf(n) * variable**n`, as a ratio of sympy polynomials.

        Raises `TooLarge` at once unless the chain is small when equivalent herds are merged.
        """
        from superfarmer_math.chain import symbolic

        return symbolic.generating_function(self._space, variable)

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

        return symbolic.expected_turns_formula(self._space, blue_die, orange_die)

    def __repr__(self) -> str:
        space = self._space
        start = from_counts(tuple(space.herds[0].tolist()))
        return f"<MarkovChain from {start}: {len(space.herds):,} herds, {space.won.sum():,} won>"

    @functools.cached_property
    def _turns(self) -> TurnDistribution:
        return TurnDistribution(self._space.absorbing, self._start)


def space_of(chain: MarkovChain) -> StateSpace:
    """The arrays behind a chain, for the library's own use."""
    return chain._space
