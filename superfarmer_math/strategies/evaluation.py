"""`evaluate`: the exact worth of any strategy, from the herds that it reaches."""

from __future__ import annotations

import contextlib
import weakref
from collections.abc import Callable, Iterator, Sequence
from fractions import Fraction
from typing import TYPE_CHECKING

import numpy as np

from superfarmer_math.chain.absorbing import Absorbing
from superfarmer_math.chain.answer import Answer, answer
from superfarmer_math.chain.build import MAX_HERDS, follow
from superfarmer_math.chain.markov import MarkovChain, space_of
from superfarmer_math.game.checks import herd_or_start, read_dice
from superfarmer_math.game.exchange import Exchange
from superfarmer_math.game.herd import Herd, HerdLike
from superfarmer_math.game.roll import Dice
from superfarmer_math.game.rules import Rules, rules_for
from superfarmer_math.game.turn import default_joker
from superfarmer_math.model.answers import check_exchange
from superfarmer_math.model.herds import Herds, as_array, as_herds
from superfarmer_math.model.policy import PlayerFailed, Policy, Positions, read_turn
from superfarmer_math.model.roll_table import roll_table
from superfarmer_math.solver.solution import Solution
from superfarmer_math.solver.solved_play import SolvedPlay
from superfarmer_math.strategies.consistency import Remembered
from superfarmer_math.strategies.mistakes import Mistake, comparable, mistakes_of
from superfarmer_math.strategies.policies import (
    Joker,
    Shape,
    Strategy,
    as_policy,
    check_strategy,
    with_joker,
)
from superfarmer_math.support.arrays import Integers
from superfarmer_math.support.errors import NoAnswer, StrategyError, whole_number
from superfarmer_math.support.listing import Listing

if TYPE_CHECKING:
    from superfarmer_math.chain.distribution import TurnDistribution
    from superfarmer_math.chain.exact_number import ExactNumber

_MOST_HERDS = 30_000_000
"""A chain's moves, of which a herd has up to 49, are numbered in 32 bits."""


def evaluate(
    strategy: Strategy,
    rules: Rules | None = None,
    *,
    joker: Joker | None = None,
    max_herds: int = MAX_HERDS,
) -> Evaluation:
    """Judge a strategy exactly, by following it to every herd that it can reach.

    Parameters
    ----------
    strategy : Strategy
        A function from a herd to an `Exchange` (all of a turn's exchanges taken together), to None
        or False for none, to the herd after it, or to a mapping from those to chances. It must give
        the same answer each time: a sample is asked again. Or a solved strategy, as a `Solution`
        is, or what `strategies.mix`, `by_turn`, `batched` or `from_csv` makes.
    rules : Rules, optional
        By default those that the strategy or the joker was made for, or else the classic ones.
        A method, such as `solution.best_exchange`, has its owner's.
    joker : callable, optional
        Under badger rules, `joker(herd, blue, orange)` names the species that the badger counts
        as, or None. By default the strategy's own `best_joker` is used, if it has one. Otherwise
        the joker wins if it can, and else gains the most worth.
    max_herds : int, optional
        The most herds to follow. For a strategy that counts turns, a herd counts in each turn.
        It can be raised to 30,000,000. A strategy that draws may have three choices for each.

    Raises
    ------
    StrategyError
        If the strategy raises, changes an answer or gives one that cannot be played.
    TooLarge
        Once it has reached more than `max_herds` herds.

    Examples
    --------
    >>> import superfarmer_math as sf
    >>> sf.evaluate(lambda herd: None, sf.Rules(goal="1 rabbit")).exact()
    ExactNumber(4, 1)
    """
    return Evaluation(strategy, rules, joker=joker, max_herds=max_herds)


class Evaluation(Shape):
    """A strategy's expected turns, chain and mistakes, as `evaluate` found them.

    It is itself a strategy: call it with a herd.

    A herd left out means the start. A strategy that counts turns meets the herd in turn 1.

    Attributes
    ----------
    rules : Rules
        The rules under which the strategy is judged.
    steady_from : int
        The turn from which every turn is played alike: 1 unless the strategy counts turns.
    """

    def __init__(
        self,
        strategy: Strategy,
        rules: Rules | None = None,
        *,
        joker: Joker | None = None,
        max_herds: int = MAX_HERDS,
    ) -> None:
        check_strategy(strategy)  # With the arguments swapped, this is the more telling error.
        self.rules = rules_for([strategy, joker], rules)
        self._strategy, self._joker = strategy, joker
        self._played = with_joker(as_policy(strategy, self.rules), joker)
        self._remembered, self.steady_from = Remembered(self._played), self._played.steady_from
        self.__name__ = getattr(strategy, "__name__", None)  # For legends and seats.
        self._max_herds = whole_number(max_herds, "max_herds", 1, _MOST_HERDS)
        self._from_start = self._latest = self._followed(self.rules.start, 1)

    def expected_turns(self, herd: HerdLike | None = None, *, turn: int = 1) -> Answer:
        """The mean turns still to play from this turn on, or `math.inf` if a win is not certain."""
        herd, turn = herd_or_start(self.rules, herd), read_turn(turn, self.steady_from)
        chain, state = self._locate(herd, turn)
        exact = self._on_demand(herd, turn, MarkovChain.exact)
        return answer(*chain.turns_from(state), exact)

    def bounds(self, herd: HerdLike | None = None) -> tuple[float, float]:
        """Two floats that are proved to enclose the expected turns, rounding counted."""
        return self.expected_turns(herd).bounds()

    def chance_of_winning(self, herd: HerdLike | None = None) -> Answer:
        """The chance of ever winning."""
        chain, state = self._locate(herd := herd_or_start(self.rules, herd), 1)
        exact = self._on_demand(herd, 1, lambda own: own.chance_of_winning().exact())
        return answer(*chain.chance_from(state), exact)

    def exact(self, herd: HerdLike | None = None) -> ExactNumber:
        """The expected turns as a fraction.

        It raises `NoAnswer` if they are infinite or a chance of the strategy is a rounded float,
        and `TooLarge` if the chain has too many herds for fractions.
        """
        return self.chain(herd).exact()

    def turns(self, herd: HerdLike | None = None) -> TurnDistribution:
        """The distribution of the turns to win."""
        return self.chain(herd).turns()

    def chain(self, herd: HerdLike | None = None) -> MarkovChain:
        """The Markov chain of the herds that the strategy reaches from `herd`."""
        return self._chain(herd_or_start(self.rules, herd), 1)

    def mistakes(self, solution: Solution, herd: HerdLike | None = None) -> Listing[Mistake]:
        """The choices that are worse than the best, by expected visits times turns lost.

        `solution` must be the unrestricted `solve(rules)`, or `BadInput` is raised. For a strategy
        that is sure to win, the costs add up to its expected turns less the optimum. For any other,
        the places where it gets stuck come first.

        Examples
        --------
        >>> import superfarmer_math as sf
        >>> rules = sf.Rules(stock="6 rabbits, 1 sheep", goal="1 sheep")
        >>> print(sf.evaluate(lambda herd: None, rules).mistakes(sf.solve(rules))[0].best)
        6 rabbits for 1 sheep
        """
        solution = comparable(self.rules, solution)
        return mistakes_of(space_of(self.chain(herd)), solution)

    def __call__(
        self, herd: HerdLike, turn: int | None = None
    ) -> Exchange | dict[Exchange | None, Fraction | float] | None:
        """The strategy's exchange, or the chance of each if it draws at random.

        It is None for a herd that has won or wins with its joker. Only a strategy that counts
        turns needs the `turn`.
        """
        herd, turn = herd_or_start(self.rules, herd), read_turn(turn, self.steady_from)
        if self.rules.has_won(herd) or self.rules.wins_with_joker(herd):
            return None
        with blaming(self.steady_from):
            lottery = self._remembered.lottery(herd, turn)
        for exchange in lottery:
            check_exchange(self.rules, herd, exchange)
        return lottery if len(lottery) > 1 else exchange

    def best_joker(
        self, herd: HerdLike, blue: str, orange: str, *, turn: int | None = None
    ) -> str | None:
        """The species that the strategy counts the badger as once `herd` has rolled, or None.

        It raises `NoAnswer` if the strategies of a mix would use it in different ways.
        """
        turn = read_turn(turn, self.steady_from)
        herd, dice = herd_or_start(self.rules, herd), read_dice(self.rules, blue, orange)
        if not herd.badger:
            return None
        if not self._played.own_joker:  # Arrays are slow for one herd.
            return default_joker(self.rules, herd, dice, self.rules.box)
        return joker_uses(self._remembered, as_array(herd), np.array([turn]), [dice])[0][0]

    def __repr__(self) -> str:
        space = space_of(self._from_start)
        if space.absorbing.sure[0]:
            verdict = f"{self.expected_turns():.6g} expected turns"
        else:
            verdict = f"not sure to win (chance {self.chance_of_winning():.6g})"
        return f"<Evaluation: {verdict}, {len(space.herds):,} herds reached>"

    def _policy(self, rules: Rules) -> Policy:
        if rules == self.rules:
            return self._played
        return with_joker(as_policy(self._strategy, rules), self._joker)

    def _followed(self, herd: Herd, turn: int) -> MarkovChain:
        with blaming(self.steady_from):
            chain = follow(self._remembered, herd, turn, self._max_herds)
            if not isinstance(self._played, SolvedPlay):  # Tables cannot waver.
                self._remembered.ask_again(space_of(chain))
        return chain

    def _on_demand(
        self, herd: Herd, turn: int, ask: Callable[[MarkovChain], ExactNumber]
    ) -> Callable[[], ExactNumber]:
        """A number that is kept does not keep its chain, which can be followed again."""
        kept, policy, most = weakref.ref(self), self._played, self._max_herds

        def exact() -> ExactNumber:
            own = kept()
            return ask(own._chain(herd, turn) if own else follow(policy, herd, turn, most))

        return exact

    def _chain(self, herd: Herd, turn: int) -> MarkovChain:
        for chain in (self._from_start, self._latest):
            space = space_of(chain)
            if (space.herds[0] == herd.counts).all() and space.turns[0] == turn:
                return chain
        self._latest = chain = self._followed(herd, turn)
        return chain

    def _locate(self, herd: Herd, turn: int) -> tuple[Absorbing, int]:
        """A chain that has the herd, and its state there. The start's chain has most herds."""
        space = space_of(self._from_start)
        state = (
            0 if (herd, turn) == (self.rules.start, 1) else space.place_of.get((herd.counts, turn))
        )
        if state is None:
            space, state = space_of(self._chain(herd, turn)), 0
        return space.absorbing, state


def remembered_of(evaluation: Evaluation) -> Policy:
    """The strategy with the very answers that were judged, for the rest of the library."""
    return evaluation._remembered


def joker_uses(
    policy: Policy, herds: Herds, turns: Integers, rolls: Sequence[Dice]
) -> list[list[str | None]]:
    """By herd and roll, the use of the joker, on which all the parts of the policy must agree."""
    rules, table = policy.rules, roll_table(policy.rules)
    shape = len(herds), len(rolls), policy.parts
    rows, rolled, parts = np.indices(shape).reshape(3, -1)
    at = Positions.alone(rules.box, herds[rows], turns[rows])._replace(parts=parts)
    with blaming(policy.steady_from):
        cases = policy.jokers(at, np.array(list(map(table.outcome, rolls)))[rolled]).reshape(shape)
    if (differs := cases != cases[..., :1]).any():
        row, roll, _ = np.argwhere(differs)[0]
        raise NoAnswer(
            f"With {as_herds(herds)[row]} and a roll of {' and '.join(rolls[roll])}, the use of "
            "the joker depends on which strategy of the mix was drawn. Give evaluate() one joker= "
            "for them all."
        )
    return [[table.cases[case].joker for case in own] for own in cases[..., 0].tolist()]


@contextlib.contextmanager
def blaming(steady_from: int) -> Iterator[None]:
    """Turns a solo strategy's failure into a `StrategyError` that says for which herd."""
    try:
        yield
    except PlayerFailed as failure:
        where = f"For the herd {failure.herd!r}" + f" in turn {failure.turn}" * (steady_from > 1)
        who, cause = "the strategy", failure.cause
        if failure.dice:
            who = f"and a roll of {failure.dice[0]} and {failure.dice[1]}, the joker function"
        if failure.raised:
            raise StrategyError(f"{where} {who} raised {type(cause).__name__}: {cause}") from cause
        if (text := str(cause)).startswith("It "):
            raise StrategyError(f"{where} {who} {text.removeprefix('It ')}") from None
        raise StrategyError(f"{where} the answer cannot be played. {text}") from None
