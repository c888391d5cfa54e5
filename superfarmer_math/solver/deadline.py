"""The solo play with the best chance to win within so many turns."""

from __future__ import annotations

from typing import NamedTuple

from superfarmer_math.game.exchange import Exchange
from superfarmer_math.game.herd import NOTHING, Herd, HerdLike, as_herd
from superfarmer_math.game.rules import (
    Others,
    Rules,
    as_rules,
    herd_among,
    herd_or_start,
    read_dice,
)
from superfarmer_math.model.steps import roll_steps
from superfarmer_math.solver import advice
from superfarmer_math.solver.bellman.backward_induction import MAX_TURNS, BackwardInduction, bounds
from superfarmer_math.support.checks import quoted, whole_number
from superfarmer_math.support.errors import BadInput, NoAnswer
from superfarmer_math.support.listing import Listing
from superfarmer_math.support.threads import thread_count


class TimedChoice(NamedTuple):
    """An exchange, or None for no exchange, and the chance to win in time with it."""

    exchange: Exchange | None
    leaves: Herd
    chance: float
    chance_lost: float


def solve_deadline(rules: Rules | None, turns: int, *, threads: int | None = None) -> Deadline:
    """The best play for every herd and every deadline of up to `turns` turns."""
    rules, threads = as_rules(rules), thread_count(threads)
    turns = whole_number(turns, "The number of turns", most=MAX_TURNS)
    return Deadline(BackwardInduction(rules, [1.0] + [0.0] * turns, threads))


class Deadline:
    """Made by `solve_deadline`. `within` is the turns left, this one counted; by default all."""

    def __init__(self, induction: BackwardInduction) -> None:
        self._induction = induction

    @property
    def rules(self) -> Rules:
        return self._induction.rules

    @property
    def turns(self) -> int:
        """The longest deadline that was solved."""
        return self._induction.turns

    def chance(self, herd: HerdLike | None = None, within: int | None = None) -> float:
        """The highest chance to win in time, inside `bounds`. A tiny one keeps 9 digits too."""
        return self._induction.chance(herd_or_start(self.rules, herd), self._left(within))[0]

    def chance_of_failing(self, herd: HerdLike | None = None, within: int | None = None) -> float:
        """One less `chance`, which stays accurate where `chance` rounds to 1."""
        return self._induction.chance_of_failing(
            herd_or_start(self.rules, herd), self._left(within)
        )

    def bounds(
        self, herd: HerdLike | None = None, within: int | None = None
    ) -> tuple[float, float]:
        """A pair that is proved to hold the highest chance to win in time, rounding counted."""
        return bounds(*self._induction.chance(herd_or_start(self.rules, herd), self._left(within)))

    def best_exchange(
        self, herd: HerdLike | None = None, within: int | None = None, *, others: Others = NOTHING
    ) -> Exchange | None:
        """The exchange with the best chance, or None if it is best to make none.

        Ties go to a win at once, then to no exchange, then to the simplest.
        """
        herd, others = herd_among(self.rules, herd, others)
        return self._induction.best_exchange(herd, self._left_to_choose(within), others)

    def best_joker(
        self, herd: HerdLike, blue: str, orange: str, within: int | None = None
    ) -> str | None:
        """The species that the badger should count as in the pairs, or None to leave it out."""
        herd, dice = herd_or_start(self.rules, as_herd(herd)), read_dice(self.rules, blue, orange)
        return self._induction.best_joker(herd, dice, self._left_to_choose(within))

    def advise(
        self, herd: HerdLike | None = None, within: int | None = None, *, others: Others = NOTHING
    ) -> Listing[TimedChoice]:
        """Every legal choice, best first, with the chance that it loses against the best."""
        herd, others = herd_among(self.rules, herd, others)
        ranking = self._induction.ranked(herd, left := self._left_to_choose(within), others)
        choices = ranking.rows(TimedChoice, ranking.values)
        title = f"Choices with {herd}, to win within {_turns(left)}"
        notes = advice.notes(self.rules, herd, others)
        if choices and choices[0].chance == 0:
            # Any chance is at least that of one given roll in each turn, if floats can hold that.
            ways = roll_steps(self.rules).denominator
            chance = "a chance" if ways**-left > 1e-300 else "a chance over 1e-300"
            notes.append(f"No choice has {chance} to win in time, so none is better than another.")
        return Listing(choices, "\n".join([title, *notes]), TimedChoice)

    def __repr__(self) -> str:
        return (
            f"<Deadline of {self.rules!r}: chance {self.chance():.6g} "
            f"to win within {_turns(self.turns)}>"
        )

    def _left(self, within: int | None) -> int:
        left = self.turns if within is None else whole_number(within, "within")
        if left > self.turns:
            raise BadInput(
                f"This was solved for up to {_turns(self.turns)}, not {quoted(left)}. "
                "Call solve_deadline with more turns."
            )
        return left

    def _left_to_choose(self, within: int | None) -> int:
        if not (left := self._left(within)):
            raise NoAnswer("With 0 turns left there is no choice to make.")
        return left


def _turns(count: int) -> str:
    return f"{count:,} turn{'s' * (count != 1)}"
