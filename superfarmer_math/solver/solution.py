"""`solve`, the `Solution` that answers for every herd, and the ways to keep one."""

from __future__ import annotations

import dataclasses
import functools
import io
import math
import os
import weakref
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal

import numpy as np
from numpy.typing import ArrayLike

from superfarmer_math.chain.answer import Answer, answer
from superfarmer_math.game.checks import herd_or_start
from superfarmer_math.game.herd import Herd, HerdLike
from superfarmer_math.game.pieces import BADGER
from superfarmer_math.game.rules import Rules, as_rules
from superfarmer_math.model.array_checks import HerdsLike, read_herds, read_outcomes
from superfarmer_math.model.exchange_table import Restriction
from superfarmer_math.model.herds import as_array, wins
from superfarmer_math.model.model import NO_JOKER, chunks, jokers_of_cases
from superfarmer_math.solver import proof, stored
from superfarmer_math.solver.proof import why_no_sure_win
from superfarmer_math.solver.solo_game import SoloGame
from superfarmer_math.solver.solved_play import Decider, SolvedPlay, best_actions_of
from superfarmer_math.solver.values import ValueTable
from superfarmer_math.support import progress
from superfarmer_math.support.arrays import Floats, Integers
from superfarmer_math.support.caching import read_sealed, write_sealed
from superfarmer_math.support.display import bound_text, short_repr
from superfarmer_math.support.errors import BadInput, NoAnswer, NotConverged, check_limit
from superfarmer_math.support.files import reading, replacing
from superfarmer_math.support.threads import thread_count

if TYPE_CHECKING:
    from superfarmer_math.chain.exact_number import ExactNumber

MAX_ACTION_VALUES = 250_000_000


def solve(
    rules: Rules | None = None,
    *,
    method: Literal["policy_iteration", "value_iteration"] = "policy_iteration",
    never_get: Iterable[str] = (),
    never_give: Iterable[str] = (),
    threads: int | None = None,
) -> Solution:
    """The solo play with the fewest expected turns, for every herd.

    Parameters
    ----------
    rules : Rules, optional
        The game; the classic one if left out.
    method : {"policy_iteration", "value_iteration"}
        Both end in the same proof. Value iteration makes Bellman updates, extrapolates them, and
        never values a strategy. It is slower, and takes games of up to 10,000 expected turns.
    never_get, never_give : iterable of str
        Animals that no exchange may ask for, or hand over.
    threads : int, optional
        By default every core is used. The answer is the same for any number.

    Returns
    -------
    Solution
        The values with their proved bounds, and the best choices.

    Raises
    ------
    TooLarge
        If the rules are past a limit of the solver.
    NotConverged
        If the game is too slow for the method to prove anything.

    Examples
    --------
    >>> import superfarmer_math as sf
    >>> rules = sf.Rules(stock="6 rabbits, 1 sheep", goal="1 sheep")
    >>> round(sf.solve(rules).expected_turns(), 6)
    10.914199
    >>> round(sf.solve(rules, method="value_iteration").expected_turns(), 6)
    10.914199
    """
    rules, threads = as_rules(rules), thread_count(threads)
    if not isinstance(method, str) or method not in ("policy_iteration", "value_iteration"):
        raise BadInput(
            f'The method must be "policy_iteration" or "value_iteration", not {short_repr(method)}.'
        )
    game = SoloGame(rules, threads, Restriction.of(never_get, never_give))
    if method == "policy_iteration":
        return Solution(game.solve())
    from superfarmer_math.solver import value_iteration

    return Solution(game.solve(value_iteration.best_values))


class Solution(SolvedPlay):
    """The best solo play, made by `solve` or `load`. It is a strategy: call it with a herd.

    Its numbers are *bounded*: floats whose error `bounds` gives. An *array of herds* is as for
    `Model`. Where no strategy is sure to win, the strategy makes no exchange.

    Examples
    --------
    >>> import superfarmer_math as sf
    >>> best = sf.solve(sf.Rules(stock=sf.Herd(12, 4, 3, 2, 1, 1, 1)))
    >>> print(best("6 rabbits"))
    6 rabbits for 1 sheep
    """

    def __init__(self, table: ValueTable) -> None:
        super().__init__(table.rules, table.restriction)
        self._table = table

    @property
    def core_size(self) -> int:
        """How many values are stored: those of the herds that cannot win at once."""
        return len(self._table.values)

    def expected_turns(self, herd: HerdLike | None = None) -> Answer:
        """The least expected turns from `herd`, or `math.inf` if no strategy is sure to win."""
        table, herd = self._table, herd_or_start(self.rules, herd)
        value = table.of_herd(herd)
        exact = functools.partial(_exact, weakref.ref(self), table.rules, table.restriction, herd)
        return answer(value, functools.partial(_bounds, value, table.tolerance), exact)

    def expected_turns_rolling(self, herd: HerdLike | None = None) -> Answer:
        """The expected turns once the exchange is over and the dice are due.

        This turn is counted, so it is 1 for a herd that the exchange made a winner.
        """
        value = 1 + float(self._table.of_rolls(as_array(herd_or_start(self.rules, herd)))[0])
        error = self._table.tolerance + 2 * proof.ROUNDING  # A mean is no worse than its terms.
        return answer(value, functools.partial(_bounds, value, error))

    def bounds(self, herd: HerdLike | None = None) -> tuple[float, float]:
        """Two floats that are proved to enclose the least expected turns, rounding counted."""
        return self.expected_turns(herd).bounds()

    def values(self, herds: HerdsLike) -> Floats:
        """The expected turns of n herds: 0 if it has won, and inf where no strategy is sure to."""
        counts = read_herds(self.rules, herds)
        values = np.zeros(len(counts))
        for part in chunks(len(counts)):
            unwon = ~wins(self.rules, counts[part], has_joker=False)
            values[part][unwon] = self._table.of_herds(counts[part].compress(unwon, axis=0))
        return values

    def best_actions(self, herds: HerdsLike) -> Integers:
        """The best exchange of each of n herds, as indices into `Model.actions`.

        A herd that has won gets 0, no exchange, and so does one from which no strategy is sure to
        win.
        """
        return best_actions_of(self._table)(read_herds(self.rules, herds))

    def action_values(self, herds: HerdsLike) -> Floats:
        """The expected turns of n herds with each of `Model.actions`, this turn counted.

        It is inf for an action that is illegal, that `never_get` or `never_give` bars, or after
        which no strategy is sure to win. For a herd that has won the others are 0, and for one
        whose joker wins as the turn begins they are 1. Over 250 million cells raise `TooLarge`.
        """
        counts, table = read_herds(self.rules, herds), self._table
        actions = len(table.exchanges.choices)
        remedy = f"Ask for at most {MAX_ACTION_VALUES // actions:,} herds at a time."
        check_limit(len(counts) * actions, MAX_ACTION_VALUES, "These are {} action values", remedy)
        # A joker that won as an animal beyond the stock has left a herd outside the grid.
        values = table.of_choices(np.minimum(counts, table.grid.sizes - 1))
        won = wins(self.rules, counts, has_joker=False)[:, None]
        np.copyto(values, 0, where=wins(self.rules, counts)[:, None] & (values < np.inf))
        return np.add(values, ~won, out=values)

    def best_jokers(self, herds: HerdsLike, outcomes: ArrayLike) -> Integers:
        """The best use of the joker for n herds that rolled, as `Model.after_roll` takes it.

        `herds` are after their exchanges, and `outcomes` are n indices into `Rules.outcomes`. Each
        result is the column of a species, or -1 to leave the joker out of the pairs.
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

        It raises `NoAnswer` if no strategy is sure to win from the herd, and `TooLarge` if the
        equations are past the limits of exact arithmetic.
        """
        from superfarmer_math.solver.exact import exact_optimum

        herd = herd_or_start(self.rules, herd)
        self._check_answer(herd)
        with progress.working("Finding the exact fraction"):
            return exact_optimum(self._table, herd)

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write one `.npz` file, which `load` reads and which others can check without this code.

        No suffix is added to `path`. An earlier file stays until the new one is whole, and one that
        cannot be written raises `BadInput`.
        """
        with replacing(path) as file:
            stored.pack(self._table, file.buffer)

    def verify(self, *, threads: int | None = None) -> Solution:
        """Run the whole proof again, taking only the rules as given, and return this solution.

        `load` and `pickle` do this for every solution that they open. It uses every core by
        default. If the values do not prove their bounds, `NotConverged` names a herd that fails.
        """
        residual = proof.verify(self._table, thread_count(threads))
        if residual != self._table.tolerance:  # It decides the bounds, and which choices tie.
            self._table = dataclasses.replace(self._table, tolerance=residual)
            self._last_chain = None
        return self

    def __repr__(self) -> str:
        return f"<Solution of {self._game_in_words()}: {self._summary()}>"

    def _summary(self) -> str:
        low, high = self.bounds()
        if low == math.inf:
            return "no strategy is sure to win"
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

    def _deciders(self, turn: int) -> Iterator[Decider]:
        yield Decider(self._table)

    def _check_answer(self, herd: Herd) -> None:
        if self._table.of_herd(herd) == math.inf:
            raise NoAnswer(
                f"No strategy is sure to win from {herd}, so every choice takes infinitely many "
                f"turns on average: {why_no_sure_win(self._table, herd)}."
            )


def _bounds(value: float, residual: float) -> tuple[float, float]:
    if value in (0, math.inf):
        return value, value
    low, high = proof.bounds(value, residual)
    return max(low, 1.0), high


def _exact(
    solution: weakref.ref[Solution], rules: Rules, restriction: Restriction, herd: Herd
) -> ExactNumber:
    """A number that is kept does not keep its solution's tables: they can be solved again."""
    return (solution() or solve(rules, **restriction._asdict())).exact(herd)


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
    with reading(path, "a saved solution") as file:
        unproved = Solution(stored.unpack(file))
    try:
        return unproved.verify()
    except NotConverged as error:
        raise NotConverged(
            f"{os.fsdecode(path)}: {error} Use another copy, or solve the rules again."
        ) from None


def values_of(solution: Solution) -> ValueTable:
    """The table behind a solution, for the rest of the library."""
    return solution._table


def store(solution: Solution, path: Path) -> None:
    """Keep a solution in the command's cache, to answer in less time than a proof takes to load.

    The seal covers every byte, the package's source and the file's name, which must stand for all
    that was asked of `solve`. So a file whose seal holds is one that this very code has proved.
    Users' files have no seal.
    """
    stored.pack(values_of(solution), archive := io.BytesIO())
    write_sealed(path, archive.getvalue())


def fetch(path: Path) -> Solution | None:
    """The solution that `store` wrote under this name, unless the file is gone or changed."""
    archive = read_sealed(path)
    return Solution(stored.unpack(io.BytesIO(archive))) if archive else None
