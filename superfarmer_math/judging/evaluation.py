"""`evaluate`: the exact worth of any strategy, from the herds that it reaches."""

from __future__ import annotations

from fractions import Fraction
from typing import TYPE_CHECKING

from superfarmer_math.chain.absorbing import Absorbing
from superfarmer_math.chain.markov import MarkovChain, space_of
from superfarmer_math.chain.reachable import MAX_HERDS, follow
from superfarmer_math.game.exchange import Exchange
from superfarmer_math.game.herd import Herd, HerdLike
from superfarmer_math.game.rules import Rules, herd_or_start, read_dice, rules_for
from superfarmer_math.game.turn import default_joker
from superfarmer_math.judging.questions import Questions
from superfarmer_math.model.answers import check_exchange
from superfarmer_math.model.herds import as_array
from superfarmer_math.strategies.policy import Policy, Strategy, parts_of, read_turn
from superfarmer_math.strategies.shaped import Joker, Part, Shaped
from superfarmer_math.support.checks import quoted, whole_number
from superfarmer_math.support.errors import BadInput, NoAnswer

if TYPE_CHECKING:
    from superfarmer_math.chain.exact_number import ExactNumber
    from superfarmer_math.chain.length.distribution import TurnDistribution
    from superfarmer_math.judging.mistakes import Mistake
    from superfarmer_math.solver.solution import Solution
    from superfarmer_math.support.listing import Listing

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
        A function from a herd to an `Exchange` (the net, if a turn has several), to None or False
        for none, to the herd after it, or to a mapping from those to chances. It must give the
        same answer each time: a sample is asked again. Or a `Solution`, a `Plan`, a `Deadline`, a
        `BestReply`, or what `strategies.mix`, `by_turn`, `batched` or `from_csv` makes.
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

    Returns
    -------
    Evaluation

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


class Evaluation(Shaped):
    """What `evaluate` found. It is itself a strategy: call it with a herd.

    A herd left out means the start. A strategy that counts turns meets the herd in turn 1.

    Parameters
    ----------
    strategy, rules, joker, max_herds
        As for `evaluate`.
    """

    def __init__(
        self,
        strategy: Strategy,
        rules: Rules | None = None,
        *,
        joker: Joker | None = None,
        max_herds: int = MAX_HERDS,
    ) -> None:
        parts_of(strategy)  # With the arguments swapped, this is the more telling error.
        self._rules = rules_for([strategy, joker], rules)
        self._policy = Policy(strategy, self._rules, joker)
        self.__name__ = getattr(strategy, "__name__", None)  # For legends and seats.
        own = getattr(strategy, "best_joker", None) if joker is None else joker
        if own is not None and not callable(own):
            raise BadInput(
                "The joker must be a function from a herd and two faces to a species or None, "
                f"not {quoted(own)}."
            )
        self._max_herds = whole_number(max_herds, "max_herds", 1, _MOST_HERDS)
        self._questions = Questions(self._policy)
        self._from_start = self._latest = self._followed(self._rules.start, 1)

    @property
    def rules(self) -> Rules:
        """The rules under which the strategy is judged."""
        return self._rules

    @property
    def steady_from(self) -> int:
        """The turn from which every turn is played alike: 1 unless the strategy counts turns."""
        return self._policy.steady_from

    def expected_turns(self, herd: HerdLike | None = None, *, turn: int = 1) -> float:
        """The mean turns to win.

        Parameters
        ----------
        herd : Herd or str, optional
        turn : int, optional
            The turn that begins with this herd, for a strategy that counts turns.

        Returns
        -------
        float
            The turns still to play, or `math.inf` if a win is not certain.
        """
        chain, state = self._locate(herd, read_turn(turn, self.steady_from))
        return chain.mean(state)

    def bounds(self, herd: HerdLike | None = None) -> tuple[float, float]:
        """Limits on the expected turns.

        Parameters
        ----------
        herd : Herd or str, optional

        Returns
        -------
        low, high : float
            They are proved to enclose the expected turns, rounding included.
        """
        chain, state = self._locate(herd)
        return chain.bounds(state)

    def chance_of_winning(self, herd: HerdLike | None = None) -> float:
        """The chance of ever winning.

        Parameters
        ----------
        herd : Herd or str, optional

        Returns
        -------
        float
        """
        chain, state = self._locate(herd)
        return chain.chance(state)

    def exact(self, herd: HerdLike | None = None) -> ExactNumber:
        """The expected turns as a fraction.

        Parameters
        ----------
        herd : Herd or str, optional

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
        return self.chain(herd).exact()

    def turns(self, herd: HerdLike | None = None) -> TurnDistribution:
        """The distribution of the turns to win.

        Parameters
        ----------
        herd : Herd or str, optional

        Returns
        -------
        TurnDistribution
        """
        return self.chain(herd).turns()

    def chain(self, herd: HerdLike | None = None) -> MarkovChain:
        """The Markov chain of the herds that the strategy reaches.

        Parameters
        ----------
        herd : Herd or str, optional
            Where the chain starts.

        Returns
        -------
        MarkovChain
        """
        return self._chain(herd_or_start(self._rules, herd), 1)

    def mistakes(self, solution: Solution, herd: HerdLike | None = None) -> Listing[Mistake]:
        """The choices that are worse than the best, by expected visits times turns lost.

        Parameters
        ----------
        solution : Solution
            `solve(rules)`, of the same rules.
        herd : Herd or str, optional
            Where the game starts.

        Returns
        -------
        Listing of Mistake
            For a strategy that is sure to win, the costs add up to its expected turns less the
            optimum. For any other, the places where it gets stuck come first.

        Raises
        ------
        BadInput
            If the solution is of other rules, or is restricted.

        Examples
        --------
        >>> import superfarmer_math as sf
        >>> rules = sf.Rules(stock="6 rabbits, 1 sheep", goal="1 sheep")
        >>> print(sf.evaluate(lambda herd: None, rules).mistakes(sf.solve(rules))[0].best)
        6 rabbits for 1 sheep
        """
        from superfarmer_math.judging.mistakes import comparable, mistakes_of

        solution = comparable(self._rules, solution)
        return mistakes_of(space_of(self.chain(herd)), solution)

    def __call__(
        self, herd: HerdLike, turn: int | None = None
    ) -> Exchange | dict[Exchange | None, Fraction | float] | None:
        """The strategy's exchange, or the chance of each if it draws at random.

        It is None for a herd that has won or wins with its joker. Only a strategy that counts
        turns needs the `turn`.
        """
        herd, turn = herd_or_start(self._rules, herd), read_turn(turn, self.steady_from)
        if self._rules.has_won(herd) or self._rules.wins_with_joker(herd):
            return None
        lottery = self._questions.choices(as_array(herd), turn).lottery()
        for exchange in lottery:
            check_exchange(self._rules, herd, exchange)
        return lottery if len(lottery) > 1 else exchange

    def best_joker(
        self, herd: HerdLike, blue: str, orange: str, *, turn: int | None = None
    ) -> str | None:
        """The strategy's use of the joker, under the name by which strategies offer it.

        Parameters
        ----------
        herd : Herd or str
            The herd that rolled.
        blue, orange : str
            The faces shown.
        turn : int, optional
            Needed only for a strategy that counts turns.

        Returns
        -------
        str or None
            The species that the badger counts as in the pairs, or None to leave it out.

        Raises
        ------
        NoAnswer
            If the strategies of a mix would use it in different ways.
        """
        rules, turn = self._rules, read_turn(turn, self.steady_from)
        herd, dice = herd_or_start(rules, herd), read_dice(rules, blue, orange)
        if not herd.badger:
            return None
        functions = (self._questions.joker_in(part, turn) for part in range(self._questions.parts))
        uses = {
            own(herd, dice) if own else default_joker(rules, herd, dice, rules.box)
            for own in functions
        }
        if len(uses) > 1:
            raise NoAnswer(
                f"With {herd} and a roll of {dice[0]} and {dice[1]}, the use of the joker depends "
                "on which strategy of the mix was drawn. Give evaluate() one joker= for them all."
            )
        return uses.pop()

    def __repr__(self) -> str:
        space = space_of(self._from_start)
        if space.absorbing.is_sure(0):
            verdict = f"{self.expected_turns():.6g} expected turns"
        else:
            verdict = f"not sure to win (chance {self.chance_of_winning():.6g})"
        return f"<Evaluation: {verdict}, {len(space.herds):,} herds reached>"

    def _parts(self) -> list[Part] | None:
        """A call tells neither the turn nor the part drawn, so those shapes are passed on whole."""
        return self._policy.parts if self.steady_from > 1 or self._questions.parts > 1 else None

    def _followed(self, herd: Herd, turn: int) -> MarkovChain:
        chain = follow(self._rules, self._questions, herd, turn, self._max_herds)
        self._questions.ask_again(space_of(chain))
        return chain

    def _chain(self, herd: Herd, turn: int) -> MarkovChain:
        for chain in (self._from_start, self._latest):
            space = space_of(chain)
            if (space.herds[0] == herd.counts).all() and space.turns[0] == turn:
                return chain
        self._latest = chain = self._followed(herd, turn)
        return chain

    def _locate(self, herd: HerdLike | None, turn: int = 1) -> tuple[Absorbing, int]:
        """A chain that has the herd, and its state there. The start's chain has most herds."""
        herd, space = herd_or_start(self._rules, herd), space_of(self._from_start)
        state = (
            0 if (herd, turn) == (self._rules.start, 1) else space.place_of.get((herd.counts, turn))
        )
        if state is None:
            space, state = space_of(self._chain(herd, turn)), 0
        return space.absorbing, state
