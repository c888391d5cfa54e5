"""`evaluate`: the exact worth of any strategy, from the herds that it reaches."""

from __future__ import annotations

import random
from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, Literal, TypeVar

from superfarmer_math.chain.absorbing import Absorbing
from superfarmer_math.chain.markov import MarkovChain, space_of
from superfarmer_math.chain.reachable import MAX_HERDS, explore
from superfarmer_math.game.exchange import Exchange
from superfarmer_math.game.herd import Counts, Herd, HerdLike, from_counts
from superfarmer_math.game.roll import Dice
from superfarmer_math.game.rules import (
    Rules,
    herd_or_start,
    read_dice,
    read_joker,
    rules_for,
)
from superfarmer_math.game.turn import default_joker
from superfarmer_math.model.answers import check_exchange, false_as_none
from superfarmer_math.support.checks import quoted, whole_number
from superfarmer_math.support.errors import BadInput, StrategyError

if TYPE_CHECKING:
    from superfarmer_math.chain.distribution import TurnDistribution
    from superfarmer_math.chain.exact_number import ExactNumber
    from superfarmer_math.judging.mistakes import Mistake
    from superfarmer_math.solver.solution import Solution
    from superfarmer_math.support.listing import Listing

_Strategy = Callable[[Herd], Exchange | Literal[False] | None]
_Joker = Callable[[Herd, str, str], str | None]
_Question = TypeVar("_Question")

_ASKED_AGAIN, _MOST_REPEATS = 1_000, 20
_MOST_HERDS = 30_000_000
"""A chain's moves, of which a herd has up to 49, are numbered in 32 bits."""


def evaluate(
    strategy: _Strategy,
    rules: Rules | None = None,
    *,
    joker: _Joker | None = None,
    max_herds: int = MAX_HERDS,
) -> Evaluation:
    """Judge a function from a herd to an `Exchange`, or to None or False for no exchange.

    Without `rules`, a `Solution` is judged under its own, and a plain function under the classic.
    The strategy must give the same answer for the same herd: a sample of them is asked again.
    Under badger rules, `joker(herd, blue, orange)` names the species that the badger counts as,
    or None. Without it the strategy's own `best_joker` is used, if it has one. Otherwise the
    joker wins if it can, and else gains the most worth.

    Raises `StrategyError` if the strategy raises, changes an answer or gives one that cannot be
    played, and `TooLarge` once it has reached more than `max_herds` herds.

    >>> evaluate(lambda herd: None, Rules(goal=Herd(rabbit=1))).exact()
    ExactNumber(4, 1)
    """
    return Evaluation(strategy, rules, joker=joker, max_herds=max_herds)


class Evaluation:
    """What `evaluate` found. A herd left out means the start. It is itself a strategy."""

    def __init__(
        self,
        strategy: _Strategy,
        rules: Rules | None = None,
        *,
        joker: _Joker | None = None,
        max_herds: int = MAX_HERDS,
    ) -> None:
        if not callable(strategy):
            raise BadInput(
                "A strategy must be a function from a herd to an Exchange or None, such as "
                f"strategies.rabbit_farm, not {quoted(strategy)}."
            )
        self._strategy, self._rules = strategy, rules_for([strategy], rules)
        self.__name__ = getattr(strategy, "__name__", None)  # For legends and seats.
        self._joker = getattr(strategy, "best_joker", None) if joker is None else joker
        if self._joker is not None and not callable(self._joker):
            raise BadInput(
                "The joker must be a function from a herd and two faces to a species or None, "
                f"not {quoted(self._joker)}."
            )
        self._max_herds = whole_number(max_herds, "max_herds", 1, _MOST_HERDS)
        self._exchanges: dict[Counts, Exchange | None] = {}
        self._jokers: dict[tuple[Herd, Dice], str | None] = {}
        self._checked_exchanges = self._checked_jokers = 0
        self._from_start = self._latest = self._explored(self._rules.start)

    @property
    def rules(self) -> Rules:
        """The rules under which the strategy is judged."""
        return self._rules

    def expected_turns(self, herd: HerdLike | None = None) -> float:
        """The mean turns to win, or `math.inf` if a win is not certain."""
        chain, node = self._locate(herd)
        return chain.mean(node)

    def bounds(self, herd: HerdLike | None = None) -> tuple[float, float]:
        """Two floats that are proved to enclose the expected turns, rounding included."""
        chain, node = self._locate(herd)
        return chain.bounds(node)

    def chance_of_winning(self, herd: HerdLike | None = None) -> float:
        """The chance of ever winning."""
        chain, node = self._locate(herd)
        return chain.chance(node)

    def exact(self, herd: HerdLike | None = None) -> ExactNumber:
        """The expected turns as a fraction. Raises `NoAnswer` if they are infinite."""
        return self.chain(herd).exact()

    def turns(self, herd: HerdLike | None = None) -> TurnDistribution:
        """The distribution of the turns to win."""
        return self.chain(herd).turns()

    def chain(self, herd: HerdLike | None = None) -> MarkovChain:
        """The Markov chain of the herds that the strategy reaches from `herd`."""
        herd = herd_or_start(self._rules, herd)
        for chain in (self._from_start, self._latest):
            if space_of(chain).place_of.get(herd.counts) == 0:
                return chain
        self._latest = chain = self._explored(herd)
        return chain

    def mistakes(self, solution: Solution, herd: HerdLike | None = None) -> Listing[Mistake]:
        """The choices that are worse than the best, by expected visits times turns lost.

        `solution` is `solve(rules)`. For a strategy that is sure to win, the costs add up to its
        expected turns less the optimum. For any other, the places where it gets stuck come first.
        """
        from superfarmer_math.judging.mistakes import comparable, mistakes_of

        solution = comparable(self._rules, solution)
        return mistakes_of(space_of(self.chain(herd)), solution)

    def __call__(self, herd: HerdLike) -> Exchange | None:
        """The strategy's exchange, or None for a herd that has won or wins with its joker."""
        herd = herd_or_start(self._rules, herd)
        if self._rules.has_won(herd) or self._rules.wins_with_joker(herd):
            return None
        (answer,) = self._exchanges_of([herd])
        check_exchange(self._rules, herd, answer)
        return answer

    def best_joker(self, herd: HerdLike, blue: str, orange: str) -> str | None:
        """The strategy's use of the joker, under the name by which strategies offer it."""
        herd, dice = herd_or_start(self._rules, herd), read_dice(self._rules, blue, orange)
        return self._joker_of(herd, dice) if herd.badger else None

    def __repr__(self) -> str:
        space = space_of(self._from_start)
        if space.absorbing.is_sure(int(space.node_of[0])):
            verdict = f"{self.expected_turns():.6g} expected turns"
        else:
            verdict = f"not sure to win (chance {self.chance_of_winning():.6g})"
        return f"<Evaluation: {verdict}, {len(space.herds):,} herds reached>"

    def _explored(self, herd: Herd) -> MarkovChain:
        chain = explore(self._rules, herd, self._exchanges_of, self._joker_of, self._max_herds)
        self._ask_again()
        return chain

    def _ask_again(self) -> None:
        """A proof is about a function, so a sample of the new answers must come out the same."""
        for counts in _sample(list(self._exchanges)[self._checked_exchanges :]):
            first, again = self._exchanges[counts], self._ask_strategy(herd := from_counts(counts))
            if again is not first and not (isinstance(again, Exchange) and again == first):
                check_exchange(self._rules, herd, again)
                raise _changed(f"For the herd {herd!r} the strategy", first, again)
        for herd, dice in _sample(list(self._jokers)[self._checked_jokers :]):
            if (joker := self._ask_joker(herd, dice)) != self._jokers[herd, dice]:
                raise _changed(_asking(herd, dice), self._jokers[herd, dice], joker)
        self._checked_exchanges, self._checked_jokers = len(self._exchanges), len(self._jokers)

    def _locate(self, herd: HerdLike | None) -> tuple[Absorbing, int]:
        """A chain that has the herd, and its node there. The start's chain has most herds."""
        herd = herd_or_start(self._rules, herd)
        space = space_of(self._from_start)
        if herd.counts not in space.place_of:
            space = space_of(self.chain(herd))
        return space.absorbing, int(space.node_of[space.place_of[herd.counts]])

    def _exchanges_of(self, herds: Sequence[Herd]) -> list[Exchange | None]:
        known, answers = self._exchanges, []
        for herd in herds:
            if (counts := herd.counts) not in known:
                known[counts] = self._ask_strategy(herd)
            answers.append(known[counts])
        return answers

    def _joker_of(self, herd: Herd, dice: Dice) -> str | None:
        if self._joker is None:
            return default_joker(self._rules, herd, dice, self._rules.stock)
        if (herd, dice) not in self._jokers:
            self._jokers[herd, dice] = self._ask_joker(herd, dice)
        return self._jokers[herd, dice]

    def _ask_strategy(self, herd: Herd) -> Exchange | None:
        try:
            return false_as_none(self._strategy(herd))
        except Exception as error:
            raise StrategyError(
                f"For the herd {herd!r} the strategy raised {_told(error)}"
            ) from error

    def _ask_joker(self, herd: Herd, dice: Dice) -> str | None:
        assert self._joker is not None
        try:
            answer = self._joker(herd, *dice)
        except Exception as error:
            raise StrategyError(f"{_asking(herd, dice)} raised {_told(error)}") from error
        try:
            return read_joker(herd, dice, answer)
        except BadInput as error:
            raise StrategyError(
                f"{_asking(herd, dice)} returned {quoted(answer)}. {error}"
            ) from None


def _sample(questions: list[_Question]) -> list[_Question]:
    """Few questions are each put many times. Of many, the earliest matter most and are all put."""
    chance, early = random.Random(0), _ASKED_AGAIN // 4
    if len(questions) > _ASKED_AGAIN:
        return questions[:early] + chance.sample(questions[early:], _ASKED_AGAIN - early)
    sample = (questions * _MOST_REPEATS)[:_ASKED_AGAIN]
    chance.shuffle(sample)  # Or a strategy that counts its calls could keep in step.
    return sample


def _changed(who: str, first: object, again: object) -> StrategyError:
    return StrategyError(
        f"{who} returned {first}, and {again} when asked again. It must give the same answer "
        "each time, so it cannot draw random numbers or remember earlier turns. "
        "Sample such a strategy with simulate()."
    )


def _asking(herd: Herd, dice: Dice) -> str:
    return f"For the herd {herd!r} and a roll of {dice[0]} and {dice[1]}, the joker function"


def _told(error: Exception) -> str:
    return f"{type(error).__name__}: {error}"
