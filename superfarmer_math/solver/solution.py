"""The `Solution`, which answers for every herd."""

from __future__ import annotations

import dataclasses
import functools
import math
import os
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import ArrayLike

from superfarmer_math.game.exchange import Exchange
from superfarmer_math.game.herd import NOTHING, Herd, HerdLike, as_herd
from superfarmer_math.game.pieces import BADGER, spoken
from superfarmer_math.game.rules import (
    Others,
    Rules,
    box_for,
    herd_among,
    herd_or_start,
    read_dice,
)
from superfarmer_math.model.array_checks import HerdsLike, read_herds, read_outcomes
from superfarmer_math.model.herds import as_array, wins
from superfarmer_math.model.model import NO_JOKER, chunks, jokers_of_cases
from superfarmer_math.solver import advice, solution_file, stored
from superfarmer_math.solver.advice import Choice
from superfarmer_math.solver.best_actions import BestActions
from superfarmer_math.solver.proof import bounds as proof
from superfarmer_math.solver.proof.no_sure_win import why_no_sure_win
from superfarmer_math.solver.values import ValueTable
from superfarmer_math.support import progress
from superfarmer_math.support.arrays import Floats, Integers
from superfarmer_math.support.errors import NoAnswer, TooLarge
from superfarmer_math.support.listing import Listing
from superfarmer_math.support.rounding import bound_text
from superfarmer_math.support.threads import thread_count

if TYPE_CHECKING:
    from superfarmer_math.chain.exact_number import ExactNumber
    from superfarmer_math.chain.length.distribution import TurnDistribution
    from superfarmer_math.chain.markov import MarkovChain

MAX_ACTION_VALUES = 250_000_000


class Solution:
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

    def __init__(self, table: ValueTable, *, verified: bool = True) -> None:
        self._table, self._verified = table, verified
        self._last_chain: tuple[Herd, MarkovChain] | None = None

    @property
    def rules(self) -> Rules:
        """The rules that were solved."""
        return self._table.rules

    @property
    def never_get(self) -> tuple[str, ...]:
        """The animals that this play may not ask for."""
        return self._table.restriction.never_get

    @property
    def never_give(self) -> tuple[str, ...]:
        """The animals that this play may not hand over."""
        return self._table.restriction.never_give

    @property
    def core_size(self) -> int:
        """How many values are stored: those of the herds that cannot win at once."""
        return len(self._table.values)

    @property
    def verified(self) -> bool:
        """Whether the proof was run on these values. After `load` it is not, until `verify`."""
        return self._verified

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

        Examples
        --------
        >>> import superfarmer_math as sf
        >>> best = sf.solve(sf.Rules(stock=sf.Herd(12, 4, 3, 2, 1, 1, 1)))
        >>> round(best.expected_turns("6 rabbits"), 3)
        40.2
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

        Examples
        --------
        >>> import superfarmer_math as sf
        >>> best = sf.solve(sf.Rules(stock=sf.Herd(12, 4, 3, 2, 1, 1, 1)))
        >>> round(best.expected_turns_rolling("1 sheep"), 3)
        40.2
        """
        return 1 + float(self._table.of_rolls(as_array(herd_or_start(self.rules, herd)))[0])

    def bounds(self, herd: HerdLike | None = None) -> tuple[float, float]:
        """A pair that is proved to hold the true optimum, rounding counted.

        Unless the solution is `verified`, this is only what its file claims.

        Parameters
        ----------
        herd : Herd, str or mapping, optional
            `rules.start` by default.

        Returns
        -------
        low, high : float

        Examples
        --------
        >>> import superfarmer_math as sf
        >>> best = sf.solve(sf.Rules(stock=sf.Herd(12, 4, 3, 2, 1, 1, 1)))
        >>> low, high = best.bounds()
        >>> low <= best.expected_turns() <= high < low + 1e-9
        True
        """
        value = self.expected_turns(herd)
        if value in (0, math.inf):
            return value, value
        low, high = proof.bounds(value, self._table.tie)
        return max(low, 1.0), high

    def best_exchange(
        self, herd: HerdLike | None = None, *, others: Others = NOTHING
    ) -> Exchange | None:
        """The best exchange. Ties, up to rounding, go to no exchange and then to the simplest.

        Parameters
        ----------
        herd : Herd, str or mapping, optional
            `rules.start` by default.
        others : Herd or list of Herd, optional
            What the other players hold, and the stock therefore lacks.

        Returns
        -------
        Exchange or None
            None if it is best to make none.

        Raises
        ------
        NoAnswer
            If no play is sure to win from the herd.

        Examples
        --------
        >>> import superfarmer_math as sf
        >>> best = sf.solve(sf.Rules(stock=sf.Herd(12, 4, 3, 2, 1, 1, 1)))
        >>> print(best.best_exchange("1 horse"))
        1 horse for 6 rabbits, 2 sheep, 1 pig, 1 small dog and 1 big dog
        """
        herd, others = herd_among(self.rules, self._sure_to_win(herd), others)
        return self._table.best_exchanges(as_array(herd), others)[0]

    def advise(self, herd: HerdLike | None = None, *, others: Others = NOTHING) -> Listing[Choice]:
        """Every legal choice, best first, with the turns that it loses against the best.

        Parameters
        ----------
        herd : Herd, str or mapping, optional
            `rules.start` by default.
        others : Herd or list of Herd, optional
            What the other players hold, and the stock therefore lacks.
            The exchanges that this stock allows are still ranked by their solo value.

        Returns
        -------
        Listing of Choice
            Empty for a herd that has won.

        Raises
        ------
        NoAnswer
            If no play is sure to win from the herd.

        Examples
        --------
        >>> import superfarmer_math as sf
        >>> best = sf.solve(sf.Rules(stock=sf.Herd(12, 4, 3, 2, 1, 1, 1)))
        >>> [round(choice.turns_lost, 2) for choice in best.advise("6 rabbits")]
        [0.0, 0.45, 1.22]
        """
        herd, others = herd_among(self.rules, self._sure_to_win(herd), others)
        ranking = advice.ranked(self._table, herd, others)
        choices = ranking.rows(Choice, 1 + ranking.values)
        notes = advice.notes(self.rules, herd, others)
        return Listing(choices, "\n".join([f"Choices with {herd}", *notes]), Choice)

    def best_joker(
        self, herd: HerdLike, blue: str, orange: str, *, others: Herd = NOTHING
    ) -> str | None:
        """The species that the badger should count as in the pairs.

        Parameters
        ----------
        herd : Herd, str or mapping
            The herd that rolled, after its exchange.
        blue, orange : str
            The faces shown.
        others : Herd, optional
            All that the other players hold.

        Returns
        -------
        str or None
            None leaves it out: it gains nothing there, or it completes the winning set.

        Examples
        --------
        >>> import superfarmer_math as sf
        >>> best = sf.solve(sf.Rules(stock=sf.Herd(12, 4, 3, 2, 1, 1, 1), badger=True))
        >>> best.best_joker(sf.Herd(badger=1), "rabbit", "horse")
        'horse'
        """
        herd = as_herd(herd)
        box = box_for(self.rules, herd, others)
        return self._table.best_joker(herd, read_dice(self.rules, blue, orange), box)

    def values(self, herds: HerdsLike) -> Floats:
        """The array form of `expected_turns`.

        Parameters
        ----------
        herds : array of herds

        Returns
        -------
        ndarray of float64, shape (n,)
            0 for a herd that has won, and inf where no play is sure to.

        Examples
        --------
        >>> import superfarmer_math as sf
        >>> best = sf.solve(sf.Rules(stock=sf.Herd(12, 4, 3, 2, 1, 1, 1)))
        >>> best.values([sf.Herd(), sf.Herd(1, 1, 1, 1, 1)]).round(3).tolist()
        [48.175, 0.0]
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

        Examples
        --------
        >>> import superfarmer_math as sf
        >>> best = sf.solve(sf.Rules(stock=sf.Herd(12, 4, 3, 2, 1, 1, 1)))
        >>> [action] = best.best_actions([sf.Herd(horse=1)])
        >>> sf.Model(best.rules).actions[action] == best.best_exchange("1 horse")
        True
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
            which no play is sure to win. For a herd that has won the others are 0.

        Raises
        ------
        TooLarge
            If the result would have over 250 million cells.

        Examples
        --------
        >>> import superfarmer_math as sf
        >>> best = sf.solve(sf.Rules(stock=sf.Herd(12, 4, 3, 2, 1, 1, 1)))
        >>> best.action_values([sf.Herd(rabbit=6)])[0, :3].round(3).tolist()
        [40.648, inf, inf]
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
        np.copyto(values, 0, where=won & (values < np.inf))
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

        Examples
        --------
        >>> import superfarmer_math as sf
        >>> best = sf.solve(sf.Rules(stock=sf.Herd(12, 4, 3, 2, 1, 1, 1), badger=True))
        >>> outcome = best.rules.outcomes().index(("rabbit", "horse"))
        >>> best.best_jokers([sf.Herd(badger=1), sf.Herd()], [outcome, outcome])
        array([ 4, -1])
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

        That proof stands on `bounds`, so a loaded solution is verified first.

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

        Examples
        --------
        >>> import superfarmer_math as sf
        >>> best = sf.solve(sf.Rules(stock=sf.Herd(2, 0, 0, 0, 0, 0, 0), goal="1 rabbit"))
        >>> print(best.exact())
        4
        """
        from superfarmer_math.solver.proof.exact import exact_optimum

        herd = herd_or_start(self.rules, herd)
        if not self._verified:
            self.verify()
        self._sure_to_win(herd)
        with progress.working("Finding the exact fraction"):
            return exact_optimum(self._table, herd)

    def turns(self, herd: HerdLike | None = None) -> TurnDistribution:
        """The distribution of the game's length under this play.

        Parameters
        ----------
        herd : Herd, str or mapping, optional
            `rules.start` by default.

        Returns
        -------
        TurnDistribution

        Examples
        --------
        >>> import superfarmer_math as sf
        >>> best = sf.solve(sf.Rules(stock=sf.Herd(2, 0, 0, 0, 0, 0, 0), goal="1 rabbit"))
        >>> best.turns().median()
        3.0
        """
        return self.chain(herd).turns()

    def chain(self, herd: HerdLike | None = None) -> MarkovChain:
        """The Markov chain of this play, on the herds that it can reach.

        Parameters
        ----------
        herd : Herd, str or mapping, optional
            `rules.start` by default.

        Returns
        -------
        MarkovChain

        Examples
        --------
        >>> import superfarmer_math as sf
        >>> best = sf.solve(sf.Rules(stock=sf.Herd(2, 0, 0, 0, 0, 0, 0), goal="1 rabbit"))
        >>> round(best.chain().expected_turns(), 6)
        4.0
        """
        from superfarmer_math.chain.reachable import explore

        herd, table, last = herd_or_start(self.rules, herd), self._table, self._last_chain
        if last is None or last[0] != herd:
            with progress.working("Following the best play"):
                chain = explore(
                    self.rules,
                    herd,
                    lambda herds: table.best_exchanges(as_array(*herds)),
                    lambda holder, dice: table.best_joker(holder, dice, self.rules.stock),
                )
            last = self._last_chain = herd, chain
        return last[1]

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

        Examples
        --------
        >>> import superfarmer_math as sf
        >>> import tempfile
        >>> with tempfile.TemporaryDirectory() as folder:
        ...     sf.solve(sf.Rules(stock=sf.Herd(12, 4, 3, 2, 1, 1, 1))).save(f"{folder}/best.npz")
        """
        solution_file.write(self._table, path)

    def verify(self, *, threads: int | None = None) -> Solution:
        """Run the whole proof again on the stored values, taking only the rules as given.

        Parameters
        ----------
        threads : int, optional
            By default every core is used.

        Returns
        -------
        Solution
            This solution, now `verified`.

        Raises
        ------
        NotConverged
            If the values do not prove the bounds that they claim. It names a herd that fails.

        Examples
        --------
        >>> import superfarmer_math as sf
        >>> sf.solve(sf.Rules(stock=sf.Herd(12, 4, 3, 2, 1, 1, 1))).verify().verified
        True
        """
        from superfarmer_math.solver.proof import certificate

        slack = certificate.verify(self._table, thread_count(threads))
        if slack > self._table.tie:  # Another release may round otherwise. Claim only what holds.
            self._table, self._last_chain = dataclasses.replace(self._table, tie=slack), None
            vars(self).pop("_best_actions", None)
        self._verified = True
        return self

    def __call__(self, herd: HerdLike) -> Exchange | None:
        return self._table.best_exchanges(as_array(herd_or_start(self.rules, herd)))[0]

    def __repr__(self) -> str:
        limits = [f"never getting a {spoken(animal)}" for animal in self.never_get]
        limits += [f"never giving a {spoken(animal)}" for animal in self.never_give]
        doubt = "" if self._verified else " (as its file claims: not verified)"
        return f"<Solution of {', '.join([repr(self.rules), *limits])}: {self._summary()}{doubt}>"

    def _summary(self) -> str:
        low, high = self.bounds()
        if low == math.inf:
            return "no play is sure to win"
        if high - low > 1e-6:
            return (
                f"between {bound_text(low, '.4f', lower=True)} and {bound_text(high, '.4f')} turns"
            )
        error, held = bound_text(high - low, ".0e"), "proved to" if self._verified else "within"
        return f"{self.expected_turns():.6f} expected turns, {held} {error}"

    def __getstate__(self) -> dict[str, Any]:
        return stored.state_of(self._table, self._verified)

    def __setstate__(self, state: dict[str, Any]) -> None:
        self._table, self._last_chain = stored.table_from(state), None
        self._verified = state.get("verified", True)

    @functools.cached_property
    def _best_actions(self) -> BestActions:
        return BestActions(self._table)

    def _sure_to_win(self, herd: HerdLike | None) -> Herd:
        herd = herd_or_start(self.rules, herd)
        if self._table.of_herd(herd) == math.inf:
            raise NoAnswer(
                f"No play is sure to win from {herd}, so every choice takes infinitely many "
                f"turns on average: {why_no_sure_win(self._table, herd)}."
            )
        return herd


def load(path: str | os.PathLike[str]) -> Solution:
    """Read a solution that `Solution.save` wrote. It is quick, and runs no code from the file.

    Damage is noticed, but the proof is not run: call `Solution.verify` on a file from elsewhere.

    Parameters
    ----------
    path : str or path-like

    Returns
    -------
    Solution
        With its rules and restrictions, and not yet `verified`.

    Raises
    ------
    BadInput
        If the file is missing, cut short, damaged, or of a later version.
    TooLarge
        If it claims a size past the solver's limits.

    Examples
    --------
    >>> import superfarmer_math as sf
    >>> import tempfile
    >>> with tempfile.TemporaryDirectory() as folder:
    ...     sf.solve(sf.Rules(stock=sf.Herd(12, 4, 3, 2, 1, 1, 1))).save(f"{folder}/best.npz")
    ...     best = sf.load(f"{folder}/best.npz")
    >>> best.verified, best.verify().verified
    (False, True)
    """
    return Solution(solution_file.read(path), verified=False)


def values_of(solution: Solution) -> ValueTable:
    """The table behind a solution, for the rest of the library."""
    return solution._table
