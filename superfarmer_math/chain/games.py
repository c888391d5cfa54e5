"""`Games`: the questions that can be asked of a chain, and of the part of it that `given` picks."""

from __future__ import annotations

import math
from collections.abc import Callable
from fractions import Fraction
from typing import NamedTuple

import numpy as np

from superfarmer_math.chain import amounts, ways
from superfarmer_math.chain.amounts import Amount
from superfarmer_math.chain.answer import Answer
from superfarmer_math.chain.combining import Function, in_words
from superfarmer_math.chain.condition import Condition
from superfarmer_math.chain.length import count
from superfarmer_math.chain.length.distribution import SumDistribution, TurnDistribution
from superfarmer_math.chain.length.waiting import Waiting
from superfarmer_math.chain.state_space import StateSpace
from superfarmer_math.game.herd import from_counts
from superfarmer_math.game.roll import outcomes
from superfarmer_math.game.rules import Rules
from superfarmer_math.linalg.arithmetic import Array
from superfarmer_math.support.errors import BadInput, NoAnswer, TooLarge, whole_number
from superfarmer_math.support.listing import Listing
from superfarmer_math.support.threads import cached_property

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
        if (size := len(chain.owner) * len(chain.weights)) > count.MAX_TRANSITIONS:
            raise TooLarge(
                f"The chain has {size:,} transitions, past the limit of {count.MAX_TRANSITIONS:,} "
                "for total(). Ask for the mean and the covariance, or use a smaller stock."
            )
        law = count.Count(self._condition, self._table(amounts.counts, amount))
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
    def _winning(self) -> Waiting:
        return Waiting(self._condition, self._condition.chain, ~self._condition.chain.playing)

    def _table(self, read: Callable[[StateSpace, object], Array], amount: object) -> Array:
        return self._condition.repeated(read(self._space, amount))

    def _waiting(self, event: Function, before: Function | None = None) -> Waiting:
        other = None if before is None else self._table(amounts.truths, before)
        return Waiting.for_event(self._condition, self._table(amounts.truths, event), other)

    def _refuse_long(self, turns: int) -> None:
        if turns > (most := MAX_WITHIN_WORK // max(self._condition.chain.after.size, 1)):
            raise TooLarge(
                f"within is {turns:,}, past the limit of {most:,} for a chain of this size. "
                "Use first(event).cdf() for later turns."
            )


def parts_of(games: Games) -> tuple[StateSpace, Condition]:
    """The arrays behind some games, for the library's own use."""
    return games._space, games._condition
