"""The `Plan`, which answers for one aim and every herd."""

import math
from typing import Any, NamedTuple

import numpy as np

from superfarmer_math.game.exchange import Exchange
from superfarmer_math.game.herd import NOTHING, Herd, HerdLike
from superfarmer_math.game.roll import Dice
from superfarmer_math.game.rules import Others, herd_or_start
from superfarmer_math.model.herds import Herds
from superfarmer_math.solver import advice
from superfarmer_math.solver.aiming.aims import Aim
from superfarmer_math.solver.aiming.proved import Proved, question_in, state_of
from superfarmer_math.solver.best_play import BestPlay
from superfarmer_math.solver.proof.no_sure_win import why_no_sure_win
from superfarmer_math.support import progress
from superfarmer_math.support.arrays import Floats
from superfarmer_math.support.errors import NoAnswer
from superfarmer_math.support.listing import Listing
from superfarmer_math.support.rounding import bound_text
from superfarmer_math.support.threads import thread_count


class PlanChoice(NamedTuple):
    """A row of `Plan.advise`.

    Attributes
    ----------
    exchange : Exchange or None
        None is no exchange.
    leaves : Herd
        The herd after it.
    value : float
        With this choice and the plan afterwards, this turn counted.
    loss : float
        How much worse that is than the best. It is 0 within the error of the values.
    """

    exchange: Exchange | None
    leaves: Herd
    value: float
    loss: float


class Plan(BestPlay):
    """The best play for an aim, made by `optimize`. It is a strategy: call it with a herd.

    Its numbers are *bounded*: floats whose error `bounds` gives. It can be pickled, and is found
    again when the pickle is opened, since a stored number proves nothing.

    Examples
    --------
    >>> import superfarmer_math as sf
    >>> rules = sf.Rules(stock=sf.Herd(12, 4, 3, 2, 1, 1, 1))
    >>> plan = sf.optimize(rules, sf.aims.cost(fox=2, wolf=10))
    >>> round(plan.value(), 4)
    70.8775
    """

    def __init__(self, aim: Aim, proved: Proved) -> None:
        super().__init__(proved.play)
        self._aim, self._proved = aim, proved

    @property
    def aim(self) -> Aim:
        """What it plays for."""
        return self._aim

    def value(self, herd: HerdLike | None = None) -> float:
        """The least cost, the least risk in turns, or the best chance, as the aim has it.

        Parameters
        ----------
        herd : Herd, str or mapping, optional
            `rules.start` by default.

        Returns
        -------
        float
            Within `bounds`. A cost or a risk is `math.inf` if no play is sure to win; with an
            aversion below 0, only if none can. Above 0 it is also so if long games are too likely.
        """
        value = self._proved.figures.of_herd(herd_or_start(self.rules, herd))
        return float(self._in_unit(np.array(value)))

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
        herd = herd_or_start(self.rules, herd)
        if (value := self.value(herd)) == math.inf or self.rules.has_won(herd):
            return value, value
        low, high = self._proved.around(value)
        return low, min(high, 1.0) if self._aim.unit == "chance" else high

    def advise(
        self, herd: HerdLike | None = None, *, others: Others = NOTHING, made: int = 0
    ) -> Listing[PlanChoice]:
        """Every legal choice, best first, with what it loses against the best.

        Parameters
        ----------
        herd, others, made
            As for `best_exchange`.

        Returns
        -------
        Listing of PlanChoice
            Empty for a herd that has won.

        Raises
        ------
        NoAnswer
            If the herd's value is infinite.
        """
        herd, others, made = self._position(herd, others, made)
        table = self._proved.fastest if self._gives_up(np.array([herd.counts]))[0] else None
        ranking = advice.ranked(table or self._table, herd, others, made)
        figures = self._proved.figures
        values = self._in_unit(figures.before(figures.of_rolls(ranking.leaves)))
        loss = np.subtract(values, values[:1], np.zeros(len(values)), where=ranking.excess > 0)
        loss = np.where(np.abs(loss) > self._proved.absolute, np.abs(loss), 0.0)
        rows = ranking._replace(excess=loss).rows(PlanChoice, values)
        notes = advice.notes(self.rules, herd, others)
        caption = "\n".join([f"Choices with {herd}, for {self._aim}", *notes])
        return Listing(rows, caption, PlanChoice)

    def __str__(self) -> str:
        return f"{self._aim}: {self.value():.7g}"

    def __repr__(self) -> str:
        if (bounds := self.bounds())[0] == math.inf:
            summary = "no play is sure to win"
        else:
            summary = f"{self.value():.7g}, proved to {bound_text(bounds[1] - bounds[0], '.0e')}"
        return f"<Plan for {self._aim}, in {self._game_in_words()}: {summary}>"

    def __getstate__(self) -> dict[str, Any]:
        return state_of(self._aim, self._proved)

    def __setstate__(self, state: dict[str, Any]) -> None:
        from superfarmer_math.solver.aiming.search import Search

        rules, restriction, aim = question_in(state)
        with progress.working("Checking the proof"):
            Plan.__init__(self, aim, Search(rules, restriction, thread_count(None)).best_for(aim))

    def _in_unit(self, values: Floats) -> Floats:
        return self._aim._figures(values, self._proved.figures.objective)

    @property
    def _worst(self) -> float:
        """The solver's value where all is lost: a sure raid, or an infinite risk."""
        return 1.0 if self._aim.unit == "chance" else math.inf

    def _gives_up(self, herds: Herds) -> Any:
        """(n,): which of (n, 8) herds have nothing to gain in the aim, and so just play to win."""
        if self._proved.fastest is None:
            return np.zeros(len(herds), bool)
        return self._table.of_herds(herds) >= self._worst - 4 * self._table.tie

    def _exchanges(
        self, herds: Herds, others: Herd = NOTHING, made: int = 0
    ) -> list[Exchange | None]:
        chosen, gives_up = np.full(len(herds), None, object), self._gives_up(herds)
        for table, part in (self._table, ~gives_up), (self._proved.fastest, gives_up):
            if table and part.any():
                found = table.best_exchanges(herds[part], others, made)
                chosen[part] = np.fromiter(found, object, len(found))
        return list(chosen)

    def _joker(self, herd: Herd, dice: Dice, box: Herd) -> str | None:
        table, fastest = self._table, self._proved.fastest
        if fastest and min(table.of_jokers(herd, dice, box).values()) >= self._worst:
            table = fastest
        return table.best_joker(herd, dice, box)

    def _check_answer(self, herd: Herd) -> None:
        if self.value(herd) < math.inf:
            return
        if (fastest := self._proved.fastest) and fastest.of_herd(herd) < math.inf:
            raise NoAnswer(f"From {herd} every play's risk is infinite. Use a smaller aversion.")
        raise NoAnswer(
            f"No play is sure to win from {herd}, so every choice has an infinite value: "
            f"{why_no_sure_win(fastest or self._table, herd)}."
        )
