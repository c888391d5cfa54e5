"""The solo play with the best chance to win within so many turns, by `backward_induction`."""

from __future__ import annotations

import abc
from collections.abc import Iterator
from typing import Any

import numpy as np

from superfarmer_math import solve
from superfarmer_math.chain.answer import Answer, Bounds
from superfarmer_math.game.checks import Others, herd_or_start
from superfarmer_math.game.exchange import Exchange
from superfarmer_math.game.herd import NOTHING, Herd, HerdLike
from superfarmer_math.game.rules import Rules, as_rules
from superfarmer_math.model.steps import roll_steps
from superfarmer_math.solver import advice
from superfarmer_math.solver.advice import ChanceChoice
from superfarmer_math.solver.bellman.backward_induction import MAX_TURNS, BackwardInduction
from superfarmer_math.solver.solution import values_of
from superfarmer_math.solver.solved_play import Decider, SolvedPlay
from superfarmer_math.solver.values import ValueTable
from superfarmer_math.support.display import short_repr
from superfarmer_math.support.errors import BadInput, NoAnswer, whole_number
from superfarmer_math.support.listing import Listing
from superfarmer_math.support.threads import cached_property, thread_count


def solve_deadline(rules: Rules | None, turns: int, *, threads: int | None = None) -> Deadline:
    """The best play for every herd and every deadline of up to `turns` turns.

    Parameters
    ----------
    rules : Rules or None
        The game; None is the classic one.
    turns : int
        The longest deadline, at most 10,000.
    threads : int, optional
        By default every core is used. The answer is the same for any number.

    Returns
    -------
    Deadline
        The chances with their proved bounds, and the best choices.

    Raises
    ------
    TooLarge
        If the rules or the turns are past a limit of the solver.

    Examples
    --------
    >>> import superfarmer_math as sf
    >>> sf.solve_deadline(sf.Rules(stock="1 rabbit", goal="1 rabbit"), 2).chance()
    0.4375
    """
    rules, threads = as_rules(rules), thread_count(threads)
    turns = whole_number(turns, "The number of turns", most=MAX_TURNS)
    return Deadline(BackwardInduction(rules, [1.0] + [0.0] * turns, threads), threads)


class TimedPlay(SolvedPlay):
    """A play that follows a backward induction up to its `horizon`, the last turn planned.

    After that, and wherever no choice has a chance, it plays as the best solo play does.
    """

    def __init__(self, induction: BackwardInduction, threads: int) -> None:
        super().__init__(induction.rules, steady_from=induction.turns + 1)
        self.horizon, self._induction, self._threads = induction.turns, induction, threads

    @abc.abstractmethod
    def _aim_in_words(self, turn: int) -> str: ...

    @cached_property
    def _fastest(self) -> ValueTable:
        return values_of(solve(self.rules, threads=self._threads))

    def _deciders(self, turn: int) -> Iterator[Decider]:
        if turn <= self.horizon:
            yield from self._induction.deciders(self.horizon + 1 - turn)
        yield Decider(self._fastest, for_many=True)

    def _advice(self, herd: Herd, turn: int, others: Herd, made: int) -> Listing[Any]:
        if (left := self.horizon + 1 - turn) < 1:
            return advice.in_turns(self._fastest, herd, others, made)
        ranking = self._induction.ranked(herd, left, others, made)
        notes = advice.notes(self.rules, herd, others)
        if len(ranking.values) and ranking.values[0] == 0:
            ranking = advice.ranked(self._fastest, herd, others, made)
            ranking = ranking._replace(values=(none := np.zeros(len(ranking.values))), excess=none)
            # Any chance is at least that of one given roll in each turn, if floats can hold that.
            ways = roll_steps(self.rules).denominator
            chance = "a chance" if ways**-left > 1e-300 else "a chance over 1e-300"
            notes.append(f"No choice has {chance} to win in time, so the quickest win comes first.")
        caption = "\n".join([f"Choices with {herd}, {self._aim_in_words(turn)}", *notes])
        return Listing(ranking.rows(ChanceChoice, ranking.values), caption, ChanceChoice)


class Deadline(TimedPlay):
    """The play with the best chance to win by its last turn, made by `solve_deadline`.

    After that turn, its `horizon`, and wherever no choice has a chance, it plays as the best solo
    play does. Its methods take `herd`, `turn`, `others` and `made` as a `Solution`'s do. In place
    of the turn, `within` is the turns left, this one counted: at most the horizon.
    """

    def chance(self, herd: HerdLike | None = None, within: int | None = None) -> Answer:
        """The highest chance to win in time."""
        return self._induction.chance(herd_or_start(self.rules, herd), self._left(within))

    def chance_of_failing(self, herd: HerdLike | None = None, within: int | None = None) -> Answer:
        """The least chance of not winning in time. It keeps its digits where `chance` is near 1."""
        herd = herd_or_start(self.rules, herd)
        return self._induction.chance_of_failing(herd, self._left(within))

    def bounds(self, herd: HerdLike | None = None, within: int | None = None) -> Bounds:
        """Two floats that are proved to enclose the highest chance to win in time."""
        return self.chance(herd, within).bounds()

    def best_exchange(
        self,
        herd: HerdLike | None = None,
        within: int | None = None,
        *,
        turn: int = 1,
        others: Others = NOTHING,
        made: int = 0,
    ) -> Exchange | None:
        """The exchange with the best chance, or None. Among equals it prefers to win at once."""
        return super().best_exchange(herd, turn=self._turn(within, turn), others=others, made=made)

    def advise(
        self,
        herd: HerdLike | None = None,
        within: int | None = None,
        *,
        turn: int = 1,
        others: Others = NOTHING,
        made: int = 0,
    ) -> Listing[Any]:
        """Every legal choice, best first, with the chance that it loses against the best."""
        return super().advise(herd, turn=self._turn(within, turn), others=others, made=made)

    def best_joker(
        self,
        herd: HerdLike,
        blue: str,
        orange: str,
        within: int | None = None,
        *,
        turn: int = 1,
        others: Others = NOTHING,
    ) -> str | None:
        """The species that the badger should count as, once `herd` has rolled these faces."""
        return super().best_joker(herd, blue, orange, turn=self._turn(within, turn), others=others)

    def __repr__(self) -> str:
        return f"<Deadline of {self.rules!r}: chance {self.chance():.6g} {self._aim_in_words(1)}>"

    def _aim_in_words(self, turn: int) -> str:
        return f"to win within {_turns(self.horizon + 1 - turn)}"

    def _left(self, within: int | None) -> int:
        left = self.horizon if within is None else whole_number(within, "within")
        if left > self.horizon:
            raise BadInput(
                f"This was solved for up to {_turns(self.horizon)}, not {short_repr(left)}. "
                "Call solve_deadline with more turns."
            )
        return left

    def _turn(self, within: int | None, turn: int) -> int:
        if within is None:
            return turn
        if turn != 1:
            raise BadInput("Give either the turn, or the turns left as within=, but not both.")
        if not (left := self._left(within)):
            raise NoAnswer("With 0 turns left there is no choice to make.")
        return self.horizon + 1 - left


def _turns(count: int) -> str:
    return f"{count:,} turn{'s' * (count != 1)}"
