"""The `Solution`, which answers for every herd."""

from __future__ import annotations

import math
from typing import TYPE_CHECKING, Any

from superfarmer_math.game.exchange import Exchange
from superfarmer_math.game.herd import NOTHING, Herd, HerdLike, as_herd
from superfarmer_math.game.rules import (
    Others,
    Rules,
    box_for,
    herd_among,
    herd_or_start,
    read_dice,
)
from superfarmer_math.game.words import spoken
from superfarmer_math.model.herds import as_array
from superfarmer_math.solver import advice, stored
from superfarmer_math.solver.advice import Choice
from superfarmer_math.solver.proof import bounds as proof
from superfarmer_math.solver.proof.no_sure_win import why_no_sure_win
from superfarmer_math.solver.values import ValueTable
from superfarmer_math.support import progress
from superfarmer_math.support.errors import NoAnswer
from superfarmer_math.support.listing import Listing
from superfarmer_math.support.rounding import bound_text

if TYPE_CHECKING:
    from superfarmer_math.chain.distribution import TurnDistribution
    from superfarmer_math.chain.exact_number import ExactNumber
    from superfarmer_math.chain.markov import MarkovChain


class Solution:
    """The best solo play, made by `solve`. It is itself a strategy: call it with a herd.

    A herd left out means `rules.start`. `others` is all that the other players hold.
    """

    def __init__(self, table: ValueTable) -> None:
        self._table = table
        self._last_chain: tuple[Herd, MarkovChain] | None = None

    @property
    def rules(self) -> Rules:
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

    def expected_turns(self, herd: HerdLike | None = None) -> float:
        """The least expected turns to win, within `bounds`; `math.inf` if no play is sure to."""
        return self._table.of_herd(herd_or_start(self.rules, herd))

    def expected_turns_rolling(self, herd: HerdLike | None = None) -> float:
        """The expected turns, this one counted, once the exchange is over and the dice are due."""
        return 1 + float(self._table.of_rolls(as_array(herd_or_start(self.rules, herd)))[0])

    def bounds(self, herd: HerdLike | None = None) -> tuple[float, float]:
        """A pair that is proved to hold the true optimum, rounding counted."""
        value = self.expected_turns(herd)
        if value in (0, math.inf):
            return value, value
        low, high = proof.bounds(value, self._table.tie)
        return max(low, 1.0), high

    def best_exchange(
        self, herd: HerdLike | None = None, *, others: Others = NOTHING
    ) -> Exchange | None:
        """The best exchange, or None if it is best to make none.

        Ties, up to rounding, go to no exchange and then to the simplest.
        """
        herd, others = herd_among(self.rules, self._sure_to_win(herd), others)
        return self._table.best_exchanges(as_array(herd), others)[0]

    def advise(self, herd: HerdLike | None = None, *, others: Others = NOTHING) -> Listing[Choice]:
        """Every legal choice, best first, with the turns that it loses against the best.

        With `others`, these are the exchanges that the shared stock allows, by their solo value.
        """
        herd, others = herd_among(self.rules, self._sure_to_win(herd), others)
        ranking = advice.ranked(self._table, herd, others)
        choices = ranking.rows(Choice, 1 + ranking.values)
        notes = advice.notes(self.rules, herd, others)
        return Listing(choices, "\n".join([f"Choices with {herd}", *notes]), Choice)

    def best_joker(
        self, herd: HerdLike, blue: str, orange: str, *, others: Herd = NOTHING
    ) -> str | None:
        """The species that the badger should count as in the pairs, for a herd that rolled these.

        None means leaving it out: it gains nothing there, or it completes the winning set.
        """
        herd = as_herd(herd)
        box = box_for(self.rules, herd, others)
        return self._table.best_joker(herd, read_dice(self.rules, blue, orange), box)

    def exact(self, herd: HerdLike | None = None) -> ExactNumber:
        """The least expected turns as a `Fraction`, proved optimal in rational arithmetic."""
        from superfarmer_math.solver.proof.exact import exact_optimum

        herd = self._sure_to_win(herd)
        with progress.working("Finding the exact fraction"):
            return exact_optimum(self._table, herd)

    def turns(self, herd: HerdLike | None = None) -> TurnDistribution:
        """The distribution of the game's length under this play."""
        return self.chain(herd).turns()

    def chain(self, herd: HerdLike | None = None) -> MarkovChain:
        """The Markov chain of this play. Where no play is sure to win, it makes no exchange."""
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

    def __call__(self, herd: HerdLike) -> Exchange | None:
        return self._table.best_exchanges(as_array(herd_or_start(self.rules, herd)))[0]

    def __repr__(self) -> str:
        limits = [f"never getting a {spoken(animal)}" for animal in self.never_get]
        limits += [f"never giving a {spoken(animal)}" for animal in self.never_give]
        return f"<Solution of {', '.join([repr(self.rules), *limits])}: {self._summary()}>"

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
        self._table, self._last_chain = stored.table_from(state), None

    def _sure_to_win(self, herd: HerdLike | None) -> Herd:
        herd = herd_or_start(self.rules, herd)
        if self._table.of_herd(herd) == math.inf:
            raise NoAnswer(
                f"No play is sure to win from {herd}, so every choice takes infinitely many "
                f"turns on average: {why_no_sure_win(self._table, herd)}."
            )
        return herd


def values_of(solution: Solution) -> ValueTable:
    """The table behind a solution, for the rest of the library."""
    return solution._table
