"""The `Plan`, which answers for one aim and every herd."""

import math
from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np

from superfarmer_math.chain.answer import Answer, answer
from superfarmer_math.game.checks import herd_or_start
from superfarmer_math.game.exchange import Exchange
from superfarmer_math.game.herd import Herd, HerdLike
from superfarmer_math.solver import advice
from superfarmer_math.solver.aiming.aims import Aim
from superfarmer_math.solver.aiming.proved import Proved, question_in, state_of
from superfarmer_math.solver.proof.no_sure_win import why_no_sure_win
from superfarmer_math.solver.solved_play import Decider, SolvedPlay
from superfarmer_math.support import progress
from superfarmer_math.support.arrays import Floats
from superfarmer_math.support.display import bound_text
from superfarmer_math.support.errors import NoAnswer
from superfarmer_math.support.listing import Listing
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


class Plan(SolvedPlay):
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
        super().__init__(proved.play.rules, proved.play.restriction)
        self._aim, self._proved = aim, proved

    @property
    def aim(self) -> Aim:
        """What it plays for."""
        return self._aim

    def value(self, herd: HerdLike | None = None) -> Answer:
        """The least cost, the least risk in turns, or the best chance, as the aim has it."""
        herd = herd_or_start(self.rules, herd)
        low = high = value = float(self._in_unit(np.array(self._proved.figures.of_herd(herd))))
        if value < math.inf and not self.rules.has_won(herd):
            low, high = self._proved.around(value)
        return answer(value, (low, min(high, 1.0) if self._aim.unit == "chance" else high))

    def bounds(self, herd: HerdLike | None = None) -> tuple[float, float]:
        """Two floats that are proved to enclose the best value, rounding counted."""
        return self.value(herd).bounds()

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

    def _deciders(self, turn: int) -> Iterator[Decider]:
        """Where all is lost, by a sure raid or an infinite risk, it just plays to win."""
        play, fastest = self._proved.play, self._proved.fastest
        if fastest is None:
            yield Decider(play)
        else:
            is_chance = self._aim.unit == "chance"
            yield Decider(
                play, 1 - 4 * play.tolerance - play.objective.cost if is_chance else math.inf
            )
            yield Decider(fastest)

    def _advice(self, herd: Herd, turn: int, others: Herd, made: int) -> Listing[PlanChoice]:
        for table, limit, *_ in self._deciders(turn):
            ranking = advice.ranked(table, herd, others, made)
            if limit is None or (ranking.values[:1] < limit).all():
                break
        figures = self._proved.figures
        values = self._in_unit(figures.before(figures.of_rolls(ranking.leaves)))
        loss = np.subtract(values, values[:1], np.zeros(len(values)), where=ranking.excess > 0)
        loss = np.where(np.abs(loss) > self._proved.absolute, np.abs(loss), 0.0)
        rows = ranking._replace(excess=loss).rows(PlanChoice, values)
        notes = advice.notes(self.rules, herd, others)
        caption = "\n".join([f"Choices with {herd}, for {self._aim}", *notes])
        return Listing(rows, caption, PlanChoice)

    def _check_answer(self, herd: Herd) -> None:
        if self.value(herd) < math.inf:
            return
        if (fastest := self._proved.fastest) and fastest.of_herd(herd) < math.inf:
            raise NoAnswer(f"From {herd} every play's risk is infinite. Use a smaller aversion.")
        raise NoAnswer(
            f"No play is sure to win from {herd}, so every choice has an infinite value: "
            f"{why_no_sure_win(fastest or self._proved.play, herd)}."
        )
