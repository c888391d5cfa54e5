"""`MarkovChain`: one strategy's game from one herd, as an absorbing chain."""

from __future__ import annotations

import functools
from collections.abc import Callable, Iterable, Mapping
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from superfarmer_math.chain import graph, through_time
from superfarmer_math.chain.exact_number import ExactNumber
from superfarmer_math.chain.length.distribution import TurnDistribution
from superfarmer_math.chain.state_space import NONE, StateSpace
from superfarmer_math.game.herd import Herd, HerdLike, as_herd, from_counts
from superfarmer_math.game.pieces import ANIMALS, PREDATORS
from superfarmer_math.game.rules import Rules, herd_or_start
from superfarmer_math.model.herds import CHUNK, as_herds
from superfarmer_math.model.roll_table import roll_table
from superfarmer_math.support.arrays import distinct
from superfarmer_math.support.listing import Listing

if TYPE_CHECKING:
    import networkx

_SHOWN_STATES = 8


class Visits(NamedTuple):
    """How many turns of a game begin with a herd, on average.

    Attributes
    ----------
    herd : Herd
    visits : float
    """

    herd: Herd
    visits: float


class Losses(NamedTuple):
    """What a predator takes in a game on average.

    Attributes
    ----------
    predator : str
    attacks : float
        The rolls that cost something.
    rabbit, sheep, pig, cow, horse, small_dog, big_dog : float
        How many of each are lost.
    worth : float
        Their worth together.
    """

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
    by joker leads to the herd with the missing animal filled in. If the strategy counts turns, a
    herd is a state of its own in each turn until the strategy is steady.
    """

    def __init__(self, space: StateSpace) -> None:
        self._space = space

    @property
    def rules(self) -> Rules:
        """The rules of the game."""
        return self._space.rules

    @functools.cached_property
    def states(self) -> tuple[Herd, ...]:
        """The herds between turns, in the order of the matrices' rows: breadth first."""
        return _States(as_herds(self._space.herds))

    @property
    def state_turns(self) -> NDArray[np.int64]:
        """For each of `states`, the turn that the strategy is told: 1 unless it counts turns."""
        return self._space.turns.astype(np.int64)

    def expected_turns(self) -> float:
        """The mean length of a game.

        Returns
        -------
        float
            `math.inf` if a win is not certain.

        Examples
        --------
        >>> import superfarmer_math as sf
        >>> rules = sf.Rules(stock="2 rabbits", goal="2 rabbits")
        >>> chain = sf.evaluate(lambda herd: None, rules).chain()
        >>> round(chain.expected_turns(), 4)
        6.4583
        """
        return self._space.absorbing.mean(self._start)

    def bounds(self) -> tuple[float, float]:
        """Limits on the expected turns.

        Returns
        -------
        low, high : float
            They are proved to enclose the expected turns, rounding included.

        Examples
        --------
        >>> import superfarmer_math as sf
        >>> rules = sf.Rules(stock="2 rabbits", goal="2 rabbits")
        >>> chain = sf.evaluate(lambda herd: None, rules).chain()
        >>> low, high = chain.bounds()
        >>> low < chain.exact() < high
        True
        """
        return self._space.absorbing.bounds(self._start)

    def exact(self) -> ExactNumber:
        """The expected turns as a fraction.

        Returns
        -------
        ExactNumber

        Raises
        ------
        NoAnswer
            If they are infinite, or a chance of the strategy is a rounded float.
        TooLarge
            If the chain has too many herds for fractions.

        Examples
        --------
        >>> import superfarmer_math as sf
        >>> rules = sf.Rules(stock="2 rabbits", goal="2 rabbits")
        >>> chain = sf.evaluate(lambda herd: None, rules).chain()
        >>> chain.exact()
        ExactNumber(155, 24)
        """
        return self._space.absorbing.exact_mean(self._start)

    def turns(self) -> TurnDistribution:
        """The distribution of a game's length.

        Returns
        -------
        TurnDistribution

        Examples
        --------
        >>> import superfarmer_math as sf
        >>> rules = sf.Rules(stock="2 rabbits", goal="2 rabbits")
        >>> chain = sf.evaluate(lambda herd: None, rules).chain()
        >>> round(chain.turns().pmf(2), 4)
        0.1667
        """
        return self._turns

    def chance_of_winning(self) -> float:
        """The chance of ever winning.

        Returns
        -------
        float

        Examples
        --------
        >>> import superfarmer_math as sf
        >>> rules = sf.Rules(stock="2 rabbits", goal="2 rabbits")
        >>> chain = sf.evaluate(lambda herd: None, rules).chain()
        >>> chain.chance_of_winning()
        1.0
        """
        return self._space.absorbing.chance(self._start)

    def chance_of_reaching(self, target: HerdLike | Callable[[Herd], object]) -> float:
        """The chance of ever holding a herd.

        The start counts, and so does a herd held between an exchange and the roll.

        Parameters
        ----------
        target : Herd, str or callable
            One herd, or a function that is true of the herds that are meant.

        Returns
        -------
        float

        Examples
        --------
        >>> import superfarmer_math as sf
        >>> rules = sf.Rules(stock="2 rabbits", goal="2 rabbits")
        >>> chain = sf.evaluate(lambda herd: None, rules).chain()
        >>> chain.chance_of_reaching(lambda herd: herd.rabbit == 1)
        1.0
        """
        space = self._space
        herds, places = distinct(np.concatenate([space.herds, space.traded()]))
        if callable(target):
            meets = np.array([bool(target(herd)) for herd in as_herds(herds)])
        else:
            meets = (herds == herd_or_start(self.rules, as_herd(target)).counts).all(axis=1)
        states, choices = np.split(meets[places], [len(space.herds)])
        choices |= states[space.finish_of] & (space.finish_of != NONE)
        chain, node_of = space.aiming_at(states, choices)
        return chain.chance(int(node_of[0]))

    def herds_after(self, turns: int) -> dict[Herd, float]:
        """Where a game is after so many turns. A won game keeps its winning herd.

        Parameters
        ----------
        turns : int
            From 0 to 100,000.

        Returns
        -------
        dict
            From each herd that is possible then to its chance, the likeliest first.

        Raises
        ------
        BadInput
            If `turns` is no whole number in that range.

        Examples
        --------
        >>> import superfarmer_math as sf
        >>> rules = sf.Rules(stock="2 rabbits", goal="2 rabbits")
        >>> chain = sf.evaluate(lambda herd: None, rules).chain()
        >>> chain.herds_after(1)
        {Herd(): 0.75, Herd(rabbit=1): 0.25}
        """
        return through_time.herds_after(self._space, turns)

    def mean_herds(self, turns: int) -> NDArray[np.float64]:
        """The mean herd, turn by turn. A won game keeps its winning herd.

        Parameters
        ----------
        turns : int
            The last turn, from 0 to 100,000.

        Returns
        -------
        ndarray of shape (turns + 1, 8)
            Row t has the mean counts after t turns, in the order of `Herd.counts`.

        Raises
        ------
        BadInput
            If `turns` is no whole number in that range.

        Examples
        --------
        >>> import superfarmer_math as sf
        >>> rules = sf.Rules(stock="2 rabbits", goal="2 rabbits")
        >>> chain = sf.evaluate(lambda herd: None, rules).chain()
        >>> chain.mean_herds(1)[:, 0].tolist()
        [0.0, 0.25]
        """
        return through_time.mean_herds(self._space, turns)

    def fundamental_matrix(self) -> NDArray[np.float64]:
        """The inverse of I - Q, where Q holds the steps among the herds that have not won.

        Returns
        -------
        ndarray of shape (n, n)
            Rows and columns follow `states` without the won ones. An entry is the mean number of
            turns begun in the column's herd, by a game that is in the row's. So a row's sum is that
            herd's expected turns.

        Raises
        ------
        TooLarge
            At once, past 5,000 such herds.
        NoAnswer
            If a win is not certain, so that there is no inverse.

        Examples
        --------
        >>> import superfarmer_math as sf
        >>> rules = sf.Rules(stock="2 rabbits", goal="2 rabbits")
        >>> chain = sf.evaluate(lambda herd: None, rules).chain()
        >>> chain.fundamental_matrix().round(3).tolist()
        [[4.958, 1.5], [0.958, 1.5]]
        """
        return through_time.fundamental_matrix(self._space)

    def expected_visits(self) -> Listing[Visits]:
        """How many turns of a game begin with each herd, on average.

        Returns
        -------
        Listing of Visits
            Each herd of `states` once, in that order. `dict(...)` makes it a mapping. A won herd
            has the chance that the game ends there, and one that recurs for ever has `inf`.

        Examples
        --------
        >>> import superfarmer_math as sf
        >>> rules = sf.Rules(stock="2 rabbits", goal="2 rabbits")
        >>> chain = sf.evaluate(lambda herd: None, rules).chain()
        >>> round(dict(chain.expected_visits())[sf.Herd(rabbit=1)], 4)
        1.5
        """
        visits: Iterable[tuple[Herd, float]]
        visits = zip(self.states, self._space.visits.tolist(), strict=True)
        if self._space.steady_from > 1:
            sums: dict[Herd, float] = {}
            for herd, more in visits:
                sums[herd] = sums.get(herd, 0.0) + more
            visits = sums.items()
        return Listing(map(Visits._make, visits), kind=Visits)

    def expected_exchanges(self) -> float:
        """The mean number of exchanges in a game.

        Returns
        -------
        float

        Examples
        --------
        >>> import superfarmer_math as sf
        >>> rules = sf.Rules(stock="2 rabbits", goal="2 rabbits")
        >>> chain = sf.evaluate(lambda herd: None, rules).chain()
        >>> chain.expected_exchanges()
        0.0
        """
        return float(self._space.choice_visits[self._space.choices.exchange.astype(bool)].sum())

    def expected_losses(self) -> Listing[Losses]:
        """What the fox and the wolf take in a game on average, spent dogs included.

        Returns
        -------
        Listing of Losses
            A row for each predator.

        Examples
        --------
        >>> import superfarmer_math as sf
        >>> rules = sf.Rules(stock="2 rabbits", goal="2 rabbits")
        >>> chain = sf.evaluate(lambda herd: None, rules).chain()
        >>> fox, wolf = chain.expected_losses()
        >>> round(fox.rabbit, 4)
        0.125
        """
        space = self._space
        chances = space.table.weights / space.table.denominator
        sums = np.zeros((len(PREDATORS), 1 + len(ANIMALS)))
        for first in range(0, len(space.rollers), CHUNK):
            chunk = slice(first, first + CHUNK)
            rollers = space.rollers[chunk]
            lost = roll_table(self.rules, rollers).losses(rollers, space.cases[chunk].astype(int))
            per_roll = chances @ np.concatenate([lost.any(axis=3, keepdims=True), lost], axis=3)
            # Endless visits that lose nothing add 0, not nan.
            visits = np.where(per_roll > 0, space.roller_visits[chunk, None], 0)
            sums += (visits * per_roll).sum(axis=1)
        worths = (sums[:, 1:] * [self.rules.worth[animal] for animal in ANIMALS]).sum(axis=1)
        rows = zip(PREDATORS, *sums.T.tolist(), worths.tolist(), strict=True)
        return Listing(map(Losses._make, rows))

    def to_scipy(self) -> sparse.csr_array:
        """The transition matrix in floats.

        Returns
        -------
        scipy.sparse.csr_array
            Its rows and columns follow `states`.

        Examples
        --------
        >>> import superfarmer_math as sf
        >>> rules = sf.Rules(stock="2 rabbits", goal="2 rabbits")
        >>> chain = sf.evaluate(lambda herd: None, rules).chain()
        >>> chain.to_scipy().toarray()[0].tolist()
        [0.75, 0.25, 0.0]
        """
        return self._space.steps()

    def to_networkx(self, *, for_gexf: bool = False) -> networkx.DiGraph[Any]:
        """The chain as a graph. Every attribute fits in GraphML.

        Parameters
        ----------
        for_gexf : bool, optional
            GEXF reserves `start` for a time, so this names that attribute `is_start`.

        Returns
        -------
        networkx.DiGraph
            Its nodes are `states`, or pairs of a herd and a turn if the strategy counts turns. A
            node has `won`, `start` and `exchange`. An edge has `probability`, the same again as
            `weight`, its negative logarithm as `surprise`, and the likeliest `exchange` to take it.

        Raises
        ------
        TooLarge
            Past 200,000 herds.

        Examples
        --------
        >>> import superfarmer_math as sf
        >>> rules = sf.Rules(stock="2 rabbits", goal="2 rabbits")
        >>> chain = sf.evaluate(lambda herd: None, rules).chain()
        >>> chain.to_networkx().edges[sf.Herd(), sf.Herd(rabbit=1)]["probability"]
        0.25
        """
        return graph.as_digraph(self._space, self.states, "is_start" if for_gexf else "start")

    def quickest_win(self) -> graph.WinningGame:
        """A shortest game that this strategy can win: the likeliest of them.

        Returns
        -------
        WinningGame

        Raises
        ------
        NoAnswer
            If the strategy never wins.

        Examples
        --------
        >>> import superfarmer_math as sf
        >>> rules = sf.Rules(stock="2 rabbits", goal="2 rabbits")
        >>> chain = sf.evaluate(lambda herd: None, rules).chain()
        >>> len(chain.quickest_win())
        2
        """
        return graph.best_win(self._space, quickest=True)

    def likeliest_win(self) -> graph.WinningGame:
        """The most probable sequence of herds that ends in a win.

        Returns
        -------
        WinningGame

        Raises
        ------
        NoAnswer
            If the strategy never wins.

        Examples
        --------
        >>> import superfarmer_math as sf
        >>> rules = sf.Rules(stock="2 rabbits", goal="2 rabbits")
        >>> chain = sf.evaluate(lambda herd: None, rules).chain()
        >>> print(chain.likeliest_win()[0])
        Turn 1: roll rabbit and rabbit. Now 1 rabbit.
        """
        return graph.best_win(self._space, quickest=False)

    def to_sympy(self) -> Any:
        """The transition matrix in fractions.

        Returns
        -------
        sympy.SparseMatrix
            Its rows and columns follow `states`.

        Raises
        ------
        TooLarge
            Past 50,000 herds.
        NoAnswer
            If a chance of the strategy is a rounded float.

        Examples
        --------
        >>> import superfarmer_math as sf
        >>> rules = sf.Rules(stock="2 rabbits", goal="2 rabbits")
        >>> chain = sf.evaluate(lambda herd: None, rules).chain()
        >>> chain.to_sympy()[0, 1]
        1/4
        """
        from superfarmer_math.chain import symbolic

        return symbolic.transition_matrix(self._space)

    def generating_function(self, variable: object = "z") -> Any:
        """The sum over n of `pmf(n) * variable**n`.

        Parameters
        ----------
        variable : str, number or sympy expression, optional

        Returns
        -------
        sympy expression
            A ratio of polynomials.

        Raises
        ------
        TooLarge
            At once, unless the chain is small when equivalent herds are merged.
        NoAnswer
            If the strategy draws at random.

        Examples
        --------
        >>> import superfarmer_math as sf
        >>> rules = sf.Rules(stock="2 rabbits", goal="2 rabbits")
        >>> chain = sf.evaluate(lambda herd: None, rules).chain()
        >>> chain.generating_function(1)
        1
        """
        from superfarmer_math.chain import symbolic

        return symbolic.generating_function(self._space, variable)

    def expected_turns_formula(
        self,
        *,
        blue_die: Mapping[str, object] | None = None,
        orange_die: Mapping[str, object] | None = None,
    ) -> Any:
        """This strategy's expected turns, in terms of the chances of some faces.

        Parameters
        ----------
        blue_die, orange_die : mapping, optional
            With `orange_die={"fox": p}` the fox has the chance p, and the die's other faces share
            the rest in their old proportions. With no die given, the faces get symbols such as
            `blue_wolf`.

        Returns
        -------
        sympy expression

        Raises
        ------
        TooLarge
            At once, unless the chain is small when equivalent herds are merged.
        NoAnswer
            If a win is not certain, or the strategy draws at random.

        Examples
        --------
        >>> import superfarmer_math as sf
        >>> rules = sf.Rules(stock="2 rabbits", goal="2 rabbits")
        >>> chain = sf.evaluate(lambda herd: None, rules).chain()
        >>> chain.expected_turns_formula(orange_die={"fox": "p"}).free_symbols
        {p}
        """
        from superfarmer_math.chain import symbolic

        return symbolic.expected_turns_formula(self._space, blue_die, orange_die)

    def __repr__(self) -> str:
        space = self._space
        start = from_counts(tuple(space.herds[0].tolist()))
        return f"<MarkovChain from {start}: {len(space.herds):,} herds, {space.won.sum():,} won>"

    @property
    def _start(self) -> int:
        return int(self._space.node_of[0])

    @functools.cached_property
    def _turns(self) -> TurnDistribution:
        return TurnDistribution(self._space.absorbing, self._start)


def space_of(chain: MarkovChain) -> StateSpace:
    """The arrays behind a chain, for the library's own use."""
    return chain._space
