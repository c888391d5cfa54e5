"""`MarkovChain`: one strategy's game from one herd, as an absorbing chain."""

from __future__ import annotations

from collections.abc import Mapping
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from superfarmer_math.chain import graph, through_time
from superfarmer_math.chain.answer import Answer, Answers, answer, infinite
from superfarmer_math.chain.exact_number import ExactNumber
from superfarmer_math.chain.games import Games
from superfarmer_math.chain.state_space import FEW_HERDS, StateSpace
from superfarmer_math.chain.transition import as_played
from superfarmer_math.game.exchange import Net
from superfarmer_math.game.herd import Herd, from_counts
from superfarmer_math.game.pieces import ANIMALS, PREDATORS, SPECIES
from superfarmer_math.model.herds import as_herds
from superfarmer_math.support.listing import Listing
from superfarmer_math.support.threads import cached_property

if TYPE_CHECKING:
    import networkx

_SHOWN_STATES = 8


class Visits(NamedTuple):
    """How many turns of a game begin with a herd, on average.

    Attributes
    ----------
    herd : Herd
    visits : Answer
    """

    herd: Herd
    visits: Answer


class Losses(NamedTuple):
    """What a predator takes in a game on average.

    Attributes
    ----------
    predator : str
    attacks : Answer
        The rolls in which it takes anything: the raids, and those that cost only a dog.
    rabbit, sheep, pig, cow, horse, small_dog, big_dog : Answer
        How many of each are lost.
    worth : Answer
        Their worth together.
    raids : Answer
        The rolls in which it takes a rabbit, sheep, pig, cow or horse, as in `events.raid`.
    """

    predator: str
    attacks: Answer
    rabbit: Answer
    sheep: Answer
    pig: Answer
    cow: Answer
    horse: Answer
    small_dog: Answer
    big_dog: Answer
    worth: Answer
    raids: Answer


class _States(tuple[Herd, ...]):
    def __repr__(self) -> str:
        if len(self) <= _SHOWN_STATES:
            return super().__repr__()
        shown = ", ".join(map(repr, self[:_SHOWN_STATES]))
        return f"({shown}, ... and {len(self) - _SHOWN_STATES:,} more)"


class MarkovChain(Games):
    """The herds that a strategy can reach, with the chance of each step. A step is one turn.

    Get one from `Solution.chain` or `Evaluation.chain`. States that have won are absorbing. A herd
    that has won by its joker stays as it is, so it may be among the `states` twice: `won` tells
    which is which. If the strategy counts turns, a herd is a state of its own in each turn until
    the strategy is steady.

    Its questions about events and amounts are those of `Games`.

    Examples
    --------
    >>> import superfarmer_math as sf
    >>> rules = sf.Rules(stock="2 rabbits", goal="2 rabbits")
    >>> chain = sf.evaluate(lambda herd: None, rules).chain()
    >>> chain.exact(), chain.herds_after(1)
    (ExactNumber(155, 24), {Herd(): 0.75, Herd(rabbit=1): 0.25})
    >>> chain.fundamental_matrix().round(3).tolist()
    [[4.958, 1.5], [0.958, 1.5]]
    >>> print(chain.likeliest_win()[0])
    Turn 1: roll rabbit and rabbit. Now 1 rabbit.
    """

    @cached_property
    def states(self) -> tuple[Herd, ...]:
        """The herds between turns, in the order of the matrices' rows: breadth first."""
        return _States(as_herds(self._space.held))

    @property
    def won(self) -> NDArray[np.bool_]:
        """For each of `states`, whether the game is won there, by the joker too."""
        return self._space.won.copy()

    @property
    def state_turns(self) -> NDArray[np.int64]:
        """For each of `states`, the turn that the strategy is told: 1 unless it counts turns."""
        return self._space.turns.astype(np.int64)

    def expected_turns(self) -> Answer:
        """The mean turns to win, or `math.inf` if a win is not certain."""
        absorbing = self._space.absorbing
        return answer(absorbing.mean(0), absorbing.bounds(0), self.exact)

    def bounds(self) -> tuple[float, float]:
        """Limits on the expected turns.

        Returns
        -------
        low, high : float
            They are proved to enclose the expected turns, rounding included.
        """
        return self._space.absorbing.bounds(0)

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
        """
        return self.turns().exact_mean()

    def chance_of_winning(self) -> Answer:
        """The chance of ever winning.

        Returns
        -------
        Answer
        """
        return self._winning.ever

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
            If a win is not so that there is no inverse.
        """
        return through_time.fundamental_matrix(self._space)

    def expected_visits(self) -> Listing[Visits]:
        """How many turns of a game begin with each herd, on average.

        Returns
        -------
        Listing of Visits
            Each herd of the `states` that have not won, once and in that order. They add up to the
            expected turns, and a herd that recurs for ever has `inf`. `dict(...)` makes a mapping.
        """
        space, chain = self._space, self._space.absorbing
        herds, found, endless = self.states, space.passing_visits, chain.nodes.recurrent
        playing = np.flatnonzero(~space.won).tolist()
        place_of = {herds[state]: state for state in playing}
        if space.steady_from > 1:
            places = np.arange(chain.size)  # A herd's turns are summed at the last of its states.
            places[playing] = [place_of[herds[state]] for state in playing]
            endless = np.bincount(places, endless) > 0
            found = Answers(
                lambda each: chain.summed_at(places, space.visits_in(each), len(endless)),
                chain.require_fractions,
                len(space.herds) <= FEW_HERDS,
                negligible=True,
            )
        forever = infinite("A game returns to this herd for ever, so there is no fraction.")
        return Listing(
            Visits(herd, forever if endless[place] else found[place])
            for herd, place in place_of.items()
        )

    def expected_exchanges(self) -> Answer:
        """The mean number of exchanges in a game, counting each of a turn's several.

        Returns
        -------
        Answer
        """
        space = self._space
        made = as_played(space, np.arange(len(space.roller_of)))
        counts = made.astype(bool).astype(np.int32)
        if self.rules.exchanges_per_turn != 1:
            counts[:] = [len(x.steps) if isinstance(x, Net) else bool(x) for x in made]
        shape = len(counts), space.after.shape[1]
        return self._condition.mean(np.broadcast_to(counts[:, None], shape))

    def expected_losses(self) -> Listing[Losses]:
        """What the fox and the wolf take in a game on average, spent dogs included.

        Returns
        -------
        Listing of Losses
            A row for each predator.
        """
        values: list[Mapping[str, int]] = [dict.fromkeys(ANIMALS, True)]
        values += [*({animal: 1} for animal in ANIMALS), self.rules.worth]
        values.append(dict.fromkeys(SPECIES, True))
        space, mean = self._space, self._condition.mean
        return Listing(
            Losses(predator, *(mean(space.taken([predator], each)) for each in values))
            for predator in PREDATORS
        )

    def to_scipy(self) -> sparse.csr_array:
        """The transition matrix in floats.

        Returns
        -------
        scipy.sparse.csr_array
            Its rows and columns follow `states`.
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
            win by the joker is a tuple that ends in "joker", as in `(herd, "joker")`. A node has
            `won`, `start` and `exchange`. An edge has `probability`, the same again as `weight`,
            its negative logarithm as `surprise`, and the likeliest `exchange` to take it.
            Exchanges are text. GraphML names a plain herd by a text that `Herd.parse` reads back.

        Raises
        ------
        TooLarge
            Past 200,000 herds.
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
            `blue_wolf`, except each die's rarest animal, which takes the rest.

        Returns
        -------
        sympy expression

        Raises
        ------
        TooLarge
            At once, unless the chain is small when equivalent herds are merged.
        NoAnswer
            If a win is not or the strategy draws at random.
        """
        from superfarmer_math.chain import symbolic

        return symbolic.expected_turns_formula(self._space, blue_die, orange_die)

    def __repr__(self) -> str:
        space = self._space
        start = from_counts(tuple(space.herds[0].tolist()))
        return f"<MarkovChain from {start}: {len(space.herds):,} herds, {space.won.sum():,} won>"


def space_of(chain: MarkovChain) -> StateSpace:
    """The arrays behind a chain, for the library's own use."""
    return chain._space
