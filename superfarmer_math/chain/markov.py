"""`MarkovChain`: one strategy's game from one herd, as an absorbing chain."""

from __future__ import annotations

import math
from collections.abc import Callable, Mapping
from fractions import Fraction
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from superfarmer_math.chain import accumulated_reward, amounts, graph, through_time, ways
from superfarmer_math.chain.amounts import Amount
from superfarmer_math.chain.answer import Answer, Answers, answer, infinite
from superfarmer_math.chain.combining import Function, in_words
from superfarmer_math.chain.condition import Condition
from superfarmer_math.chain.distribution import SumDistribution, TurnDistribution
from superfarmer_math.chain.exact_number import ExactNumber
from superfarmer_math.chain.hitting_time import HittingTime
from superfarmer_math.chain.state_space import FEW_HERDS, StateSpace
from superfarmer_math.chain.transition import as_played
from superfarmer_math.game.exchange import Net
from superfarmer_math.game.herd import Herd, from_counts
from superfarmer_math.game.pieces import ANIMALS, PREDATORS, SPECIES
from superfarmer_math.game.roll import outcomes
from superfarmer_math.game.rules import Rules
from superfarmer_math.linalg.arithmetic import Array
from superfarmer_math.model.herds import as_herds
from superfarmer_math.support.errors import BadInput, NoAnswer, TooLarge, whole_number
from superfarmer_math.support.listing import Listing
from superfarmer_math.support.threads import cached_property

if TYPE_CHECKING:
    import networkx

MAX_WITHIN = 100_000
MAX_WITHIN_WORK = 10**10
"""The chain's rolls, times the turns."""


class Slope(NamedTuple):
    """How a mean depends on one face of one die.

    Attributes
    ----------
    die : "blue" or "orange"
    face : str
    slope : Answer
        The derivative of the mean in the face's chance.
    """

    die: str
    face: str
    slope: Answer


class Games:
    """The games of a strategy: all of them in a `MarkovChain`, or those that `given` picks.

    An *event* is a function from a `Transition` to a truth, and an *amount* one to a number of size
    at most 1e100. An event is also an amount: how often it happens in the turn. A plain number is
    that amount in every turn. The ready ones are in `events`. A plain function is asked about every
    transition, of which there may be 30 million. If it raises, or its value makes no sense,
    `BadInput` names the turn.

    Examples
    --------
    >>> import superfarmer_math as sf
    >>> chain = sf.evaluate(lambda herd: None, sf.Rules(goal="2 rabbits")).chain()
    >>> fox = sf.events.raid("fox")
    >>> chain.chance(fox).exact(), chain.mean(lambda turn: turn.lost.rabbit).exact()
    (ExactNumber(1, 9), ExactNumber(23, 96))
    >>> round(chain.given(never=fox).turns().mean(), 4)
    5.7407
    """

    def __init__(
        self, space: StateSpace, condition: Condition | None = None, words: tuple[str, ...] = ()
    ) -> None:
        self._space, self._words = space, words
        self._condition = condition or Condition(space.absorbing)

    @property
    def rules(self) -> Rules:
        """The rules of the game."""
        return self._space.rules

    def chance(
        self, event: Function, before: Function | None = None, within: float | None = None
    ) -> Answer:
        """The chance that an event happens in some turn of a game.

        Parameters
        ----------
        event : callable
        before : callable, optional
            Another event. The first must then happen in an earlier turn than this one first does.
        within : int, optional
            It must happen in the first so many turns: at most 100,000, and fewer on a large chain.

        Returns
        -------
        Answer
            Exactly 0 or 1 if it is impossible or sure. A tiny chance keeps its digits.
        """
        if within is not None and not (isinstance(within, float) and within == math.inf):
            # As `ppf` and `median` give them.
            whole = int(within) if isinstance(within, float) and within.is_integer() else within
            turns = whole_number(whole, "within", most=MAX_WITHIN)
            self._refuse_long(turns)
            return self._waiting(event, before).within(turns)
        return self._waiting(event, before).ever

    def mean(self, amount: Amount) -> Answer:
        """The mean of an amount's sum over a game.

        Parameters
        ----------
        amount : callable or number
            It may be negative or fractional. For an event, the sum is its count.

        Returns
        -------
        Answer
            Infinite if some games are never won, and go on adding to it.

        Raises
        ------
        NoAnswer
            If both its gains and its losses are infinite.
        """
        return self._condition.mean(self._table(amounts.amounts, amount))

    def covariance(self, amount: Amount, other: Amount) -> Answer:
        """The covariance of two amounts' sums over a game.

        Parameters
        ----------
        amount, other : callable or number
            The same twice give a variance. The sum of 1 is the game's length.

        Returns
        -------
        Answer

        Raises
        ------
        NoAnswer
            If one of them has no finite mean.
        """
        first = self._table(amounts.amounts, amount)
        second = first if other is amount else self._table(amounts.amounts, other)
        return self._condition.covariance(first, second)

    def total(self, amount: Amount) -> SumDistribution:
        """The distribution of an amount's sum over a game, and so of an event's count.

        Parameters
        ----------
        amount : callable or number
            A whole number from 0 to 100,000 in each turn.

        Returns
        -------
        SumDistribution

        Raises
        ------
        TooLarge
            At once, past 40 million transitions.
        """
        chain = self._condition.chain
        if (size := len(chain.owner) * len(chain.weights)) > accumulated_reward.MAX_TRANSITIONS:
            raise TooLarge(
                f"The chain has {size:,} transitions, past the limit of {accumulated_reward.MAX_TRANSITIONS:,} "
                "for total(). Ask for the mean and the covariance, or use a smaller stock."
            )
        law = accumulated_reward.AccumulatedReward(
            self._condition, self._table(amounts.counts, amount)
        )
        return SumDistribution(law, in_words(amount))

    def first(self, event: Function) -> TurnDistribution:
        """The distribution of the turn in which an event first happens.

        Parameters
        ----------
        event : callable

        Returns
        -------
        TurnDistribution
            A game in which it never happens counts as `math.inf`.
        """
        return TurnDistribution(self._waiting(event), in_words(event))

    def turns(self) -> TurnDistribution:
        """The distribution of a game's length.

        Returns
        -------
        TurnDistribution
        """
        return TurnDistribution(self._winning)

    def given(self, event: Function | None = None, *, never: Function | None = None) -> Games:
        """Only the games in which an event happens, or never does.

        Parameters
        ----------
        event : callable, optional
            It happens in some turn. Each such event doubles the chain, up to 12 million choices.
        never : callable, optional
            It happens in none.

        Returns
        -------
        Games
            It answers all these questions, and `given` again.

        Raises
        ------
        NoAnswer
            If there are no such games.
        """
        if event is None and never is None:
            raise BadInput("Say which games are meant: given(event), or given(never=event).")
        condition, words = self._condition, self._words
        if event is not None:
            condition = condition.after(lambda: self._table(amounts.truths, event))
            words += (in_words(event),)
        if never is not None:
            condition = condition.without(condition.repeated(amounts.truths(self._space, never)))
            words += (f"never {in_words(never)}",)
        if not condition.possible[0]:
            raise NoAnswer(
                f"No game meets what is given ({'; '.join(words)}), so nothing follows from that."
            )
        return Games(self._space, condition, words)

    def sensitivity(self, amount: Amount | None = None) -> Listing[Slope]:
        """How `mean(amount)` depends on the chance of each face.

        As one face's chance moves, the other faces of its die keep their proportions, and the
        strategy stays as it is. A die with only one face has no slope.

        Parameters
        ----------
        amount : callable or number, optional
            By default the turns.

        Returns
        -------
        Listing of Slope

        Raises
        ------
        NoAnswer
            If the mean is not finite.
        """
        table = self._table(amounts.amounts, 1 if amount is None else amount)
        names, faces, rules = [], [], self.rules
        for place, (colour, die) in enumerate(
            [("blue", rules.blue_die), ("orange", rules.orange_die)]
        ):
            for face, sides in die.items() if len(die) > 1 else ():
                shown = np.array([dice[place] == face for dice in outcomes(rules)])
                names.append((colour, face))
                faces.append((shown, Fraction(sides, sum(die.values()))))
        slopes = zip(names, self._condition.slopes(table, faces), strict=True)
        mean = "the mean turns" if amount is None else f"the mean sum of {in_words(amount)}"
        caption = f"The slope of {mean} in each face's chance"
        return Listing((Slope(*name, slope) for name, slope in slopes), caption, Slope)

    def transitions(self) -> Listing[ways.Way]:
        """Every way that a turn can go, with its chance from its herd.

        Returns
        -------
        Listing of Way
            Each row has the fields of a `Transition`, so an event can be asked about it. Rows are
            made as they are read.
        """
        return ways.listed(self._space, self._condition)

    def __repr__(self) -> str:
        start = from_counts(tuple(self._space.herds[0].tolist()))
        return f"<Games from {start}, given {'; '.join(self._words)}>"

    @cached_property
    def _winning(self) -> HittingTime:
        return HittingTime(self._condition, self._condition.chain, ~self._condition.chain.playing)

    def _table(self, read: Callable[[StateSpace, object], Array], amount: object) -> Array:
        return self._condition.repeated(read(self._space, amount))

    def _waiting(self, event: Function, before: Function | None = None) -> HittingTime:
        other = None if before is None else self._table(amounts.truths, before)
        return HittingTime.for_event(self._condition, self._table(amounts.truths, event), other)

    def _refuse_long(self, turns: int) -> None:
        if turns > (most := MAX_WITHIN_WORK // max(self._condition.chain.after.size, 1)):
            raise TooLarge(
                f"within is {turns:,}, past the limit of {most:,} for a chain of this size. "
                "Use first(event).cdf() for later turns."
            )


def parts_of(games: Games) -> tuple[StateSpace, Condition]:
    """The arrays behind some games, for the library's own use."""
    return games._space, games._condition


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
        made = as_played(space, np.arange(len(space.afterstate_of)))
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
