"""The `Solution`, which answers for every herd."""

from __future__ import annotations

import dataclasses
import math
import os
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import ArrayLike

from superfarmer_math.game.herd import NOTHING, Herd, HerdLike
from superfarmer_math.game.pieces import BADGER
from superfarmer_math.game.rules import (
    Others,
    herd_or_start,
)
from superfarmer_math.model.array_checks import HerdsLike, read_herds, read_outcomes
from superfarmer_math.model.herds import as_array, wins
from superfarmer_math.model.model import NO_JOKER, chunks, jokers_of_cases
from superfarmer_math.solver import advice, solution_file, stored
from superfarmer_math.solver.advice import Choice
from superfarmer_math.solver.best_actions import BestActions
from superfarmer_math.solver.best_play import BestPlay
from superfarmer_math.solver.proof import bounds as proof
from superfarmer_math.solver.proof.no_sure_win import why_no_sure_win
from superfarmer_math.solver.values import ValueTable
from superfarmer_math.support import progress
from superfarmer_math.support.arrays import Floats, Integers
from superfarmer_math.support.errors import NoAnswer, NotConverged, TooLarge
from superfarmer_math.support.listing import Listing
from superfarmer_math.support.rounding import bound_text
from superfarmer_math.support.threads import cached_property, thread_count

if TYPE_CHECKING:
    from superfarmer_math.chain.exact_number import ExactNumber

MAX_ACTION_VALUES = 250_000_000


class Solution(BestPlay):
    """The best solo play, made by `solve` or `load`. It is a strategy: call it with a herd.

    Its numbers are *bounded*: floats whose error `bounds` gives. An *array of herds* is as for
    `Model`. Where no play is sure to win, the strategy makes no exchange.

    Examples
    --------
    >>> import superfarmer_math as sf
    >>> best = sf.solve(sf.Rules(stock=sf.Herd(12, 4, 3, 2, 1, 1, 1)))
    >>> print(best("6 rabbits"))
    6 rabbits for 1 sheep
    """

    @property
    def core_size(self) -> int:
        """How many values are stored: those of the herds that cannot win at once."""
        return len(self._table.values)

    def expected_turns(self, herd: HerdLike | None = None) -> float:
        """The least expected turns to win.

        Parameters
        ----------
        herd : Herd, str or mapping, optional
            `rules.start` by default.

        Returns
        -------
        float
            Within `bounds`. It is `math.inf` if no play is sure to win.
        """
        return self._table.of_herd(herd_or_start(self.rules, herd))

    def expected_turns_rolling(self, herd: HerdLike | None = None) -> float:
        """The expected turns once the exchange is over and the dice are due.

        Parameters
        ----------
        herd : Herd, str or mapping, optional
            `rules.start` by default.

        Returns
        -------
        float
            This turn is counted, so it is 1 for a herd that the exchange made a winner.
        """
        return 1 + float(self._table.of_rolls(as_array(herd_or_start(self.rules, herd)))[0])

    def bounds(self, herd: HerdLike | None = None) -> tuple[float, float]:
        """A pair that is proved to hold the true optimum, rounding counted.

        Parameters
        ----------
        herd : Herd, str or mapping, optional
            `rules.start` by default.

        Returns
        -------
        low, high : float
        """
        low = high = value = self.expected_turns(herd)
        if value not in (0, math.inf):
            low, high = proof.bounds(value, self._table.tie)
            low = max(low, 1.0)
        return low, high

    def advise(
        self, herd: HerdLike | None = None, *, others: Others = NOTHING, made: int = 0
    ) -> Listing[Choice]:
        """Every legal choice, best first, with the turns that it loses against the best.

        Parameters
        ----------
        herd, others, made
            As for `best_exchange`.

        Returns
        -------
        Listing of Choice
            Empty for a herd that has won, or whose joker has.

        Raises
        ------
        NoAnswer
            If no play is sure to win from the herd.
        """
        herd, others, made = self._position(herd, others, made)
        ranking = advice.ranked(self._table, herd, others, made)
        choices = ranking.rows(Choice, 1 + ranking.values)
        notes = advice.notes(self.rules, herd, others)
        return Listing(choices, "\n".join([f"Choices with {herd}", *notes]), Choice)

    def values(self, herds: HerdsLike) -> Floats:
        """The array form of `expected_turns`.

        Parameters
        ----------
        herds : array of herds

        Returns
        -------
        ndarray of float64, shape (n,)
            0 for a herd that has won, and inf where no play is sure to.
        """
        counts = read_herds(self.rules, herds)
        values = np.zeros(len(counts))
        for part in chunks(len(counts)):
            unwon = ~wins(self.rules, counts[part], has_joker=False)
            values[part][unwon] = self._table.of_herds(counts[part].compress(unwon, axis=0))
        return values

    def best_actions(self, herds: HerdsLike) -> Integers:
        """The array form of `best_exchange`.

        Parameters
        ----------
        herds : array of herds

        Returns
        -------
        ndarray of int64, shape (n,)
            Indices into `Model.actions`. A herd that has won gets 0, no exchange, and so does one
            from which no play is sure to win.
        """
        return self._best_actions(read_herds(self.rules, herds))

    def action_values(self, herds: HerdsLike) -> Floats:
        """The array form of `advise`: the expected turns with each action, this turn counted.

        Parameters
        ----------
        herds : array of herds

        Returns
        -------
        ndarray of float64, shape (n, len(Model.actions))
            It is inf for an action that is illegal, that `never_get` or `never_give` bars, or after
            which no play is sure to win. For a herd that has won the others are 0, and
            for one whose joker wins as the turn begins they are 1.

        Raises
        ------
        TooLarge
            If the result would have over 250 million cells.
        """
        counts, table = read_herds(self.rules, herds), self._table
        if len(counts) > (most := MAX_ACTION_VALUES // len(table.exchanges.choices)):
            raise TooLarge(
                f"The action values of {len(counts):,} herds are past the limit of "
                f"{MAX_ACTION_VALUES:,} numbers. Ask for at most {most:,} herds at a time."
            )
        # A joker that won as an animal beyond the stock has left a herd outside the grid.
        values = table.of_choices(np.minimum(counts, table.grid.sizes - 1))
        won = wins(self.rules, counts, has_joker=False)[:, None]
        np.copyto(values, 0, where=wins(self.rules, counts)[:, None] & (values < np.inf))
        return np.add(values, ~won, out=values)

    def best_jokers(self, herds: HerdsLike, outcomes: ArrayLike) -> Integers:
        """The array form of `best_joker`, for the `jokers` of `Model.after_roll`.

        Parameters
        ----------
        herds : array of herds
            The herds that rolled, after their exchanges.
        outcomes : integers of shape (n,)
            Indices into `Rules.outcomes`.

        Returns
        -------
        ndarray of int64, shape (n,)
            The column of the species, or -1 to leave the joker out of the pairs.
        """
        counts = read_herds(self.rules, herds)
        rolls = read_outcomes(self.rules, outcomes, len(counts))
        jokers, holders = np.full(len(counts), NO_JOKER, np.int64), counts[:, BADGER].nonzero()[0]
        box = self._table.grid.sizes - 1
        for part in chunks(len(holders)):
            held = np.minimum(counts[rows := holders[part]], box)
            cases = self._table.best_cases(held, box - held, rolls[rows])
            jokers[rows] = jokers_of_cases(self.rules)[cases]
        return jokers

    def exact(self, herd: HerdLike | None = None) -> ExactNumber:
        """The least expected turns as a fraction, proved optimal in rational arithmetic.

        Parameters
        ----------
        herd : Herd, str or mapping, optional
            `rules.start` by default.

        Returns
        -------
        ExactNumber
            A `fractions.Fraction`.

        Raises
        ------
        NoAnswer
            If no play is sure to win from the herd.
        TooLarge
            If the equations are past the limits of exact arithmetic.
        """
        from superfarmer_math.solver.proof.exact import exact_optimum

        herd = herd_or_start(self.rules, herd)
        self._check_answer(herd)
        with progress.working("Finding the exact fraction"):
            return exact_optimum(self._table, herd)

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write one `.npz` file, which `load` reads and which others can check without this code.

        Parameters
        ----------
        path : str or path-like
            Taken as it is: no suffix is added. An earlier file stays until the new one is whole.

        Raises
        ------
        BadInput
            If the file cannot be written.
        """
        solution_file.write(self._table, path)

    def verify(self, *, threads: int | None = None) -> Solution:
        """Run the whole proof again on the stored values, taking only the rules as given.

        `load` and `pickle` do this for every solution that they open.

        Parameters
        ----------
        threads : int, optional
            By default every core is used.

        Returns
        -------
        Solution
            This solution.

        Raises
        ------
        NotConverged
            If the values do not prove the bounds that they claim. It names a herd that fails.
        """
        from superfarmer_math.solver.proof import certificate

        slack = certificate.verify(self._table, thread_count(threads))
        if slack != self._table.tie:  # It decides the bounds, and which choices tie.
            self._table, self._last_chain = dataclasses.replace(self._table, tie=slack), None
            vars(self).pop("_best_actions", None)
        return self

    def __repr__(self) -> str:
        return f"<Solution of {self._game_in_words()}: {self._summary()}>"

    def _summary(self) -> str:
        low, high = self.bounds()
        if low == math.inf:
            return "no play is sure to win"
        if high - low > 1e-6:
            return (
                f"between {bound_text(low, '.4f', lower=True)} and {bound_text(high, '.4f')} turns"
            )
        error = bound_text(high - low, ".0e")
        return f"{self.expected_turns():.6f} expected turns, proved to {error}"

    def __getstate__(self) -> dict[str, Any]:
        return stored.state_of(self._table)

    def __setstate__(self, state: dict[str, Any]) -> None:
        Solution.__init__(self, stored.table_from(state))
        self.verify()

    @cached_property
    def _best_actions(self) -> BestActions:
        return BestActions(self._table)

    def _check_answer(self, herd: Herd) -> None:
        if self._table.of_herd(herd) == math.inf:
            raise NoAnswer(
                f"No play is sure to win from {herd}, so every choice takes infinitely many "
                f"turns on average: {why_no_sure_win(self._table, herd)}."
            )


def load(path: str | os.PathLike[str]) -> Solution:
    """Read a solution that `Solution.save` wrote, and prove it. No code from the file is run.

    Parameters
    ----------
    path : str or path-like

    Returns
    -------
    Solution
        With its rules and restrictions.

    Raises
    ------
    BadInput
        If the file is missing, cut short, damaged, or of a later version.
    TooLarge
        If it claims a size past the solver's limits.
    NotConverged
        If its values are not those of its rules. It names a herd that fails.

    Examples
    --------
    >>> import superfarmer_math as sf
    >>> import tempfile
    >>> with tempfile.TemporaryDirectory() as folder:
    ...     sf.solve(sf.Rules(stock=sf.Herd(12, 4, 3, 2, 1, 1, 1))).save(f"{folder}/best.npz")
    ...     best = sf.load(f"{folder}/best.npz")
    >>> round(best.expected_turns(), 4)
    48.1745
    """
    unproved = Solution(solution_file.read(path))
    try:
        return unproved.verify()
    except NotConverged as error:
        raise NotConverged(
            f"{os.fsdecode(path)}: {error} Use another copy, or solve the rules again."
        ) from None


def values_of(solution: Solution) -> ValueTable:
    """The table behind a solution, for the rest of the library."""
    return solution._table
