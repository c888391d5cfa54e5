"""The solo play with the best chance to win within so many turns, by `backward_induction`."""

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
    """An exchange, or None for no exchange, and the chance to win in time with it.

    Attributes
    ----------
    exchange : Exchange or None
        The choice.
    leaves : Herd
        The herd after it, before the roll.
    chance : float
        The chance to win in time, with the best play afterwards.
    chance_lost : float
        How much lower that is than with the best choice.
    """

    exchange: Exchange | None
    leaves: Herd
    chance: float
    chance_lost: float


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
    return Deadline(BackwardInduction(rules, [1.0] + [0.0] * turns, threads))


class Deadline:
    """The best play against a deadline, made by `solve_deadline`.

    `evaluate` and `simulate` take it as a strategy, which makes no exchange past its last turn.

    In every method `herd` is the herd at the start of a turn, by default `rules.start`, and
    `within` is the turns left, this one counted: by default `turns`, and never more. To ask for a
    choice with no turn left raises `NoAnswer`.
    """

    def __init__(self, induction: BackwardInduction) -> None:
        self._induction = induction

    @property
    def rules(self) -> Rules:
        """The game that was solved."""
        return self._induction.rules

    @property
    def turns(self) -> int:
        """The longest deadline that was solved."""
        return self._induction.turns

    def chance(self, herd: HerdLike | None = None, within: int | None = None) -> float:
        """The highest chance to win in time.

        Parameters
        ----------
        herd : HerdLike, optional
        within : int, optional

        Returns
        -------
        float
            It lies inside `bounds`. A tiny one keeps 9 digits too.
        """
        return self._induction.chance(herd_or_start(self.rules, herd), self._left(within))[0]

    def chance_of_failing(self, herd: HerdLike | None = None, within: int | None = None) -> float:
        """The least chance of not winning in time.

        Parameters
        ----------
        herd : HerdLike, optional
        within : int, optional

        Returns
        -------
        float
            One less `chance`. It stays accurate where `chance` rounds to 1.
        """
        return self._induction.chance_of_failing(
            herd_or_start(self.rules, herd), self._left(within)
        )

    def bounds(
        self, herd: HerdLike | None = None, within: int | None = None
    ) -> tuple[float, float]:
        """A pair that is proved to hold the highest chance to win in time.

        Parameters
        ----------
        herd : HerdLike, optional
        within : int, optional

        Returns
        -------
        tuple of float
            The lower and the upper bound, rounding counted.
        """
        return bounds(*self._induction.chance(herd_or_start(self.rules, herd), self._left(within)))

    def best_exchange(
        self, herd: HerdLike | None = None, within: int | None = None, *, others: Others = NOTHING
    ) -> Exchange | None:
        """The exchange with the best chance, or None if it is best to make none.

        Parameters
        ----------
        herd : HerdLike, optional
        within : int, optional
        others : Herd or sequence of Herd, optional
            What the other players hold. It limits this exchange only.

        Returns
        -------
        Exchange or None
            Ties go to a win at once, then to no exchange, then to the simplest.
        """
        herd, others = herd_among(self.rules, herd, others)
        return self._induction.best_exchange(herd, self._left_to_choose(within), others)

    def best_joker(
        self, herd: HerdLike, blue: str, orange: str, within: int | None = None
    ) -> str | None:
        """The best use of the badger in the pairs, once the dice are seen.

        Parameters
        ----------
        herd : HerdLike
            The herd that rolled, after its exchange.
        blue, orange : str
            The faces shown.
        within : int, optional

        Returns
        -------
        str or None
            The species that it should count as, or None to leave it out.
        """
        herd, dice = herd_or_start(self.rules, as_herd(herd)), read_dice(self.rules, blue, orange)
        return self._induction.best_joker(herd, dice, self._left_to_choose(within))

    def advise(
        self, herd: HerdLike | None = None, within: int | None = None, *, others: Others = NOTHING
    ) -> Listing[TimedChoice]:
        """Every legal choice, best first, with the chance that it loses against the best.

        Parameters
        ----------
        herd : HerdLike, optional
        within : int, optional
        others : Herd or sequence of Herd, optional
            What the other players hold. It limits this exchange only.

        Returns
        -------
        Listing of TimedChoice
            Empty for a herd that has won, also by its joker.

        Examples
        --------
        >>> import superfarmer_math as sf
        >>> deadline = sf.solve_deadline(sf.Rules(stock="6 rabbits, 1 sheep", goal="1 sheep"), 2)
        >>> [round(choice.chance, 4) for choice in deadline.advise("6 rabbits", within=1)]
        [1.0, 0.0417]
        """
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
