"""`MarkovChain`: one strategy's games from one herd, and the questions that they answer."""

from __future__ import annotations

import collections
import math
from collections.abc import Callable, Iterator, Mapping
from fractions import Fraction
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from superfarmer_math.chain import accumulated_reward, amounts, graph
from superfarmer_math.chain.amounts import Amount
from superfarmer_math.chain.answer import Answer, Answers, answer, infinite
from superfarmer_math.chain.combining import Function, in_words
from superfarmer_math.chain.condition import Condition
from superfarmer_math.chain.distribution import TurnDistribution, read_turns
from superfarmer_math.chain.exact_number import ExactNumber
from superfarmer_math.chain.explicit import MAX_DENSE, MAX_TURNS, ExplicitChain
from superfarmer_math.chain.hitting_time import HittingTime
from superfarmer_math.chain.state_space import StateSpace
from superfarmer_math.chain.transition import Transition, as_played
from superfarmer_math.game.exchange import Net
from superfarmer_math.game.herd import Herd, from_counts
from superfarmer_math.game.pieces import ANIMALS, PREDATORS, SPECIES
from superfarmer_math.game.roll import outcomes
from superfarmer_math.game.rules import Rules
from superfarmer_math.linalg.arithmetic import Numbers, Precision
from superfarmer_math.model.herds import as_herds
from superfarmer_math.support.arrays import Array, distinct
from superfarmer_math.support.errors import BadInput, NoAnswer, check_limit
from superfarmer_math.support.listing import Listing, OnDemand, load_pandas
from superfarmer_math.support.threads import cached_property

if TYPE_CHECKING:
    import networkx

MAX_WITHIN_WORK = 10**10
"""The chain's rolls, times the turns."""

_SHOWN_STATES, _LISTED_AT_ONCE = 8, 50_000
_FEW_HERDS = 200
"""So few that a pickle of their visits can hold each one's fraction."""


class Slope(NamedTuple):
    """The derivative of a mean in the chance of one face of the "blue" or the "orange" die."""

    die: str
    face: str
    slope: Answer


class Visits(NamedTuple):
    """How many turns of a game begin with a herd, on average."""

    herd: Herd
    visits: Answer


class Losses(NamedTuple):
    """What a predator takes in a game on average: how many of each animal, and their `worth`.

    `raids` counts the rolls in which it takes a rabbit, sheep, pig, cow or horse, as in
    `events.raid`. `attacks` also counts those that cost only a dog.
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


class MarkovChain:
    """The herds that a strategy can reach, with the chance of each step. A step is one turn.

    Get one from the `chain()` of a solved strategy or an evaluation. `given` makes the chain of
    only some of its games, which answers all the same questions.

    States that have won are absorbing. A herd that has won by its joker stays as it is, so it may
    be among the `states` twice: `won` tells which is which. If the strategy counts turns, a herd is
    a state of its own in each turn until the strategy is steady. After `given(event)` it is one
    before the event has happened, and another after.

    An *event* is a function from a `Transition` to a truth, and an *amount* one to a number of size
    at most 1e100. An event is also an amount: how often it happens in the turn. A plain number is
    that amount in every turn. The ready ones are in `events`. A plain function is asked about every
    transition, of which there may be 30 million. If it raises, its value makes no sense, or it
    answers otherwise when a sample is asked again, `BadInput` names the turn.

    `within` keeps a question to the first so many turns: at most 100,000, and fewer on a large
    chain. Past any limit, a method raises `TooLarge` at once.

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
    With nothing: roll rabbit and rabbit. Now 1 rabbit.
    >>> fox = sf.events.raid("fox")
    >>> chain.chance(fox).exact(), chain.mean(lambda turn: turn.lost.rabbit).exact()
    (ExactNumber(1, 9), ExactNumber(23, 96))
    >>> round(chain.given(never=fox).expected_turns(), 4)
    5.7407
    """

    def __init__(
        self, space: StateSpace, condition: Condition | None = None, words: tuple[str, ...] = ()
    ) -> None:
        self._space, self._words = space, words
        self._condition = condition or Condition(space.absorbing)
        self._explicit = ExplicitChain(space, self._condition)

    @property
    def rules(self) -> Rules:
        """The rules of the game."""
        return self._space.rules

    @cached_property
    def states(self) -> tuple[Herd, ...]:
        """The herds between turns, in the order of the matrices' rows: breadth first."""
        return _States(as_herds(self._explicit.herds))

    @property
    def won(self) -> NDArray[np.bool_]:
        """For each of `states`, whether the game is won there, also with the badger's help."""
        return self._explicit.won.copy()

    @property
    def state_turns(self) -> NDArray[np.int64]:
        """For each of `states`, its turn's number if the strategy counts turns, and otherwise 1."""
        return self._explicit.turns.astype(np.int64)

    def expected_turns(self) -> Answer:
        """The mean turns to win, or `math.inf` if a win is not certain."""
        if self._words:
            return self._winning.mean
        return answer(*self._space.absorbing.turns_from(0), self.exact)

    def bounds(self) -> tuple[float, float]:
        """Two floats that are proved to enclose the expected turns, rounding included."""
        return self.expected_turns().bounds()

    def exact(self) -> ExactNumber:
        """The expected turns as a fraction. It raises as `Answer.exact` does."""
        return self.turns().exact_mean()

    def chance_of_winning(self) -> Answer:
        """The chance of ever winning."""
        return self._winning.ever

    def turns(self) -> TurnDistribution:
        """The distribution of a game's length."""
        return TurnDistribution(self._winning)

    def chance(
        self, event: Function, before: Function | None = None, within: float | None = None
    ) -> Answer:
        """The chance that an event happens in some turn of a game.

        With `before`, it must happen in an earlier turn than that other event first does. The
        chance is exactly 0 or 1 if it is impossible or sure, and a tiny one keeps its digits.
        """
        turns = self._read_within(within, "Use first(event).cdf() for later turns.")
        hitting = self._hitting(event, before)
        return hitting.ever if turns is None else hitting.within(turns)

    def mean(self, amount: Amount, within: float | None = None) -> Answer:
        """The mean of an amount's sum over a game, or over its first turns.

        The amount may be negative or fractional. For an event, the sum is its count. Over a whole
        game it is infinite if some games are never won and go on adding to it, and `NoAnswer` is
        raised if both its gains and its losses are.
        """
        turns = self._read_within(within, "Leave it out for the mean over a whole game.")
        condition, table = self._condition, self._table(amounts.amounts, amount)
        return condition.mean(table) if turns is None else condition.mean_within(table, turns)

    def covariance(self, amount: Amount, other: Amount) -> Answer:
        """The covariance of two amounts' sums over a game.

        The same amount twice gives a variance, and the sum of 1 is the game's length. If one of
        them has no finite mean, `NoAnswer` is raised.
        """
        first = self._table(amounts.amounts, amount)
        second = first if other is amount else self._table(amounts.amounts, other)
        return self._condition.covariance(first, second)

    def total(self, amount: Amount) -> TurnDistribution:
        """The distribution of an amount's sum over a game, and so of an event's count.

        The amount is a whole number from 0 to 100,000 in each turn. The limit is 40 million
        transitions.
        """
        chain = self._condition.chain
        check_limit(
            len(chain.owner) * len(chain.weights),
            accumulated_reward.MAX_TRANSITIONS,
            "total() would follow {} transitions",
            "Ask for the mean and the covariance, or use a smaller stock.",
        )
        table = self._table(amounts.counts, amount)
        source = accumulated_reward.AccumulatedReward(self._condition, table)
        return TurnDistribution(source, in_words(amount), is_sum=True)

    def first(self, event: Function) -> TurnDistribution:
        """The distribution of the turn in which an event first happens: `math.inf` if never."""
        return TurnDistribution(self._hitting(event), in_words(event))

    def given(self, event: Function | None = None, *, never: Function | None = None) -> MarkovChain:
        """The chain of only the games in which `event` happens in some turn, and `never` in none.

        Each `event` doubles the chain, up to 12 million choices. If there are no such games,
        `NoAnswer` is raised.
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
        return MarkovChain(self._space, condition, words)

    def sensitivity(self, amount: Amount | None = None) -> Listing[Slope]:
        """How the mean of an amount, by default the turns, depends on the chance of each face.

        As one face's chance moves, the other faces of its die keep their proportions, and the
        strategy stays as it is. A die with only one face has no slope. If the mean is not finite,
        `NoAnswer` is raised.
        """
        table = self._table(amounts.amounts, 1 if amount is None else amount)
        names, faces, rules = [], [], self.rules
        dice = {"blue": rules.blue_die, "orange": rules.orange_die}
        for place, (colour, die) in enumerate(dice.items()):
            for face, sides in die.items() if len(die) > 1 else ():
                shown = np.array([roll[place] == face for roll in outcomes(rules)])
                names.append((colour, face))
                faces.append((shown, Fraction(sides, sum(die.values()))))
        slopes = zip(names, self._condition.slopes(table, faces), strict=True)
        mean = "the mean turns" if amount is None else f"the mean sum of {in_words(amount)}"
        caption = f"The slope of {mean} in each face's chance"
        return Listing((Slope(*name, slope) for name, slope in slopes), caption, Slope)

    def expected_visits(self) -> Listing[Visits]:
        """How many turns of a game begin with each herd, on average.

        Each herd of the `states` that have not won is listed once, in that order. They add up to
        the expected turns, and a herd that recurs for ever has `inf`. `dict(...)` makes a mapping.
        """
        explicit, chain = self._explicit, self._condition.chain
        places, herds = explicit.places[~explicit.won], explicit.herds[~explicit.won]
        row_of = None
        if self._space.steady_from > 1 or self._condition.flags:  # A herd can be several states.
            kinds = distinct(herds)[1]
            firsts = np.unique(kinds, return_index=True)[1]
            herds, row_of = herds[np.sort(firsts)], firsts.argsort().argsort()[kinds]

        def formula(precision: Precision) -> Numbers:
            visits = self._condition.visits(precision)[places]
            return visits if row_of is None else chain.summed_at(row_of, visits, len(herds))

        is_quick = len(explicit.places) <= _FEW_HERDS
        found = Answers(formula, chain.require_fractions, is_quick, negligible=True)
        endless = chain.nodes.recurrent[places]
        endless = endless if row_of is None else np.bincount(row_of, endless) > 0
        forever = infinite("A game returns to this herd for ever, so there is no fraction.")

        def rows(part: slice) -> Iterator[Visits]:
            columns = as_herds(herds[part]), endless[part].tolist(), found.at(part)
            for herd, is_endless, visits in zip(*columns, strict=True):
                yield Visits(herd, forever if is_endless else visits)

        return Listing(OnDemand(len(herds), rows), kind=Visits)

    def expected_exchanges(self) -> Answer:
        """The mean number of exchanges in a game, counting each of a turn's several."""
        space = self._space
        made = as_played(space, np.arange(len(space.afterstate_of)))
        counts = made.astype(bool).astype(np.int32)
        if self.rules.exchanges_per_turn != 1:
            counts[:] = [len(x.steps) if isinstance(x, Net) else bool(x) for x in made]
        shape = len(counts), space.after.shape[1]
        return self._mean(np.broadcast_to(counts[:, None], shape))

    def expected_losses(self) -> Listing[Losses]:
        """What the fox and the wolf each take in a game on average, spent dogs included."""
        values: list[Mapping[str, int]] = [dict.fromkeys(ANIMALS, True)]
        values += [*({animal: 1} for animal in ANIMALS), self.rules.worth]
        values.append(dict.fromkeys(SPECIES, True))
        return Listing(
            Losses(predator, *(self._mean(self._space.taken([predator], each)) for each in values))
            for predator in PREDATORS
        )

    def herds_after(self, turns: float) -> dict[Herd, float]:
        """The chance of each herd that is possible after so many turns, the likeliest first.

        The turns are from 0 to 100,000. A won game keeps its winning herd.
        """
        (mass,) = collections.deque(self._explicit.masses(turns), maxlen=1)
        herds, places = distinct(self._explicit.herds[mass > 0])
        chances = np.bincount(places, mass[mass > 0])
        order = np.argsort(-chances, kind="stable")
        return dict(zip(as_herds(herds[order]), chances[order].tolist(), strict=True))

    def mean_herds(self, turns: float) -> NDArray[np.float64]:
        """The mean herd after each turn, from turn 0 to this one, which is at most 100,000.

        Row t has the eight mean counts after t turns, in the order of `Herd.counts`. A won game
        keeps its winning herd.
        """
        counts = self._explicit.herds.astype(float)
        return np.array([mass @ counts for mass in self._explicit.masses(turns)])

    def fundamental_matrix(self) -> NDArray[np.float64]:
        """The inverse of I - Q, where Q holds the steps among the herds that have not won.

        Rows and columns follow `states` without the won ones, up to 5,000. An entry is the mean
        number of turns begun in the column's herd, by a game that is in the row's. So a row's sum
        is that herd's expected turns. If a win is not certain, there is no inverse, and `NoAnswer`
        is raised.
        """
        return self._explicit.fundamental_matrix()

    def quickest_win(self) -> graph.WinningGame:
        """The likeliest of the shortest games that are won. `NoAnswer` is raised if none is."""
        return graph.best_win(self._explicit, quickest=True)

    def likeliest_win(self) -> graph.WinningGame:
        """The likeliest sequence of herds that ends in a win. `NoAnswer` is raised if none does."""
        return graph.best_win(self._explicit, quickest=False)

    def transitions(self) -> Listing[Transition]:
        """Every way that a turn can go, with its chance from its herd.

        The chances add up to 1 for each `herd`, `turn` and `happened`. An event can be asked about
        a row. Rows are made as they are read.
        """
        ways = self._explicit.ways()

        def rows(part: slice) -> Iterator[Transition]:
            for first in range(0, len(ways[part]), _LISTED_AT_ONCE):
                yield from self._explicit.transitions(ways[part][first : first + _LISTED_AT_ONCE])

        return Listing(OnDemand(len(ways), rows), kind=Transition)

    def to_scipy(self) -> sparse.csr_array:
        """The transition matrix as a sparse array of floats. Its rows and columns are `states`."""
        return self._explicit.matrix()

    def to_pandas(self) -> Any:
        """The transition matrix as a data frame, from each row's herd to each column's.

        The limit is 5,000 states, and pandas must be installed. Where a herd can be several states,
        the labels have more levels than `herd`: `turn` if the strategy counts turns, `happened`
        after `given(event)`, and `won` if some game is won by the joker.
        """
        explicit, remedy = self._explicit, "Use to_scipy(), or a smaller stock."
        check_limit(len(explicit.places), MAX_DENSE, "The data frame would have {} herds", remedy)
        pandas, levels = load_pandas(), explicit.labels()
        if self._space.by_joker[explicit.in_space].any():
            levels["won"] = explicit.won.tolist()
        labels = pandas.DataFrame(levels).set_index(list(levels)).index
        return pandas.DataFrame(self.to_scipy().toarray(), labels, labels.copy(), copy=False)

    def to_networkx(self) -> networkx.DiGraph[Any]:
        """The chain as a directed graph of up to 200,000 herds, which fits in GraphML and GEXF.

        Its nodes are `states`. Where a herd can be several states, a node is a tuple of the herd,
        the turn if the strategy counts turns, what has happened after `given(event)`, and "joker"
        for a win by the joker, as in `(herd, "joker")`.

        A node has `won`, `is_start` and `exchange`. An edge has `probability`, the same again as
        `weight`, its negative logarithm as `surprise`, and the likeliest `exchange` to take it.
        Exchanges are text. GraphML names a plain herd by a text that `Herd.parse` reads back.
        """
        return graph.as_digraph(self._explicit)

    def to_sympy(self) -> Any:
        """The transition matrix in fractions, as a sparse sympy matrix of up to 50,000 `states`.

        If a chance of the strategy is a rounded float, `NoAnswer` is raised.
        """
        from superfarmer_math.chain import symbolic  # It loads sympy.

        return symbolic.transition_matrix(self._explicit)

    def generating_function(self, variable: object = "z") -> Any:
        """The sum over n of `pmf(n) * variable**n`, as a ratio of polynomials in sympy.

        The variable is a name, a number or a sympy expression. The chain must be small once herds
        with the same future are merged. A strategy that draws at random raises `NoAnswer`.
        """
        from superfarmer_math.chain import symbolic  # It loads sympy.

        return symbolic.generating_function(self._explicit, variable)

    def expected_turns_formula(
        self,
        *,
        blue_die: Mapping[str, object] | None = None,
        orange_die: Mapping[str, object] | None = None,
    ) -> Any:
        """This strategy's expected turns as a sympy expression in the chances of some faces.

        With `orange_die={"fox": p}` the fox has the chance p, and the die's other faces share the
        rest in their old proportions. With no die given, the faces get symbols such as `blue_wolf`,
        except each die's rarest animal, which takes the rest.

        The chain must be small once herds with the same future are merged. If a win is not certain,
        or the strategy draws at random, `NoAnswer` is raised.
        """
        from superfarmer_math.chain import symbolic  # It loads sympy.

        return symbolic.expected_turns_formula(self._explicit, blue_die, orange_die)

    def __repr__(self) -> str:
        herds, won = self._explicit.herds, self._explicit.won
        start = from_counts(tuple(herds[0].tolist()))
        given = f", given {'; '.join(self._words)}" if self._words else ""
        return f"<MarkovChain from {start}{given}: {len(herds):,} herds, {won.sum():,} won>"

    @cached_property
    def _winning(self) -> HittingTime:
        return HittingTime(self._condition, self._condition.chain, ~self._condition.chain.playing)

    def _table(self, read: Callable[[StateSpace, object], Array], amount: object) -> Array:
        return self._condition.repeated(read(self._space, amount))

    def _mean(self, table: Array) -> Answer:
        return self._condition.mean(self._condition.repeated(table))

    def _hitting(self, event: Function, before: Function | None = None) -> HittingTime:
        other = None if before is None else self._table(amounts.truths, before)
        return HittingTime.of(self._condition, self._table(amounts.truths, event), other)

    def _read_within(self, within: float | None, remedy: str) -> int | None:
        """None for a whole game."""
        if within is None or (isinstance(within, float) and within == math.inf):
            return None
        turns = read_turns(within, "within", MAX_TURNS)
        most = MAX_WITHIN_WORK // max(self._condition.chain.after.size, 1)
        remedy = f"That limit is for a chain of this size. {remedy}"
        check_limit(turns, most, "within is {}", remedy)
        return turns


def space_of(chain: MarkovChain) -> StateSpace:
    """The arrays behind a chain, for the library's own use."""
    return chain._space


def explicit_of(chain: MarkovChain) -> ExplicitChain:
    """A chain written out, for the library's own use."""
    return chain._explicit
