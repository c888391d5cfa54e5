"""`Policy`: the one way to ask a strategy of any shape what it does.

Every strategy is a mix of *parts*, most often of one. A turn draws a part, which then chooses the
exchange and uses the joker. A part that counts turns is a plain strategy in each single turn, and a
plain strategy answers one herd at a time unless it can answer an array.
"""

from __future__ import annotations

import bisect
import itertools
from collections.abc import Callable, Mapping
from typing import Any, Literal

import numpy as np

from superfarmer_math.game.exchange import Exchange
from superfarmer_math.game.herd import Herd, from_counts
from superfarmer_math.game.roll import Dice
from superfarmer_math.game.rules import Rules, ask_joker
from superfarmer_math.game.turn import default_joker
from superfarmer_math.model.answers import (
    Choices,
    Lottery,
    Objects,
    as_objects,
    read_answer,
)
from superfarmer_math.model.herds import Herds
from superfarmer_math.solver.best_play import BestPlay
from superfarmer_math.solver.deadline import Deadline
from superfarmer_math.strategies.plans import TimedPlay
from superfarmer_math.strategies.shaped import Joker as Joker
from superfarmer_math.strategies.shaped import Part, Shaped
from superfarmer_math.support.arrays import Floats, Integers
from superfarmer_math.support.checks import quoted, whole_number
from superfarmer_math.support.errors import BadInput

Answer = Exchange | Herd | Literal[False] | Mapping[Any, Any] | None
"""An exchange, None or False for none, the herd after it, or a mapping from those to chances."""

Strategy = Callable[[Herd], Answer] | Shaped | Deadline
"""Whatever `evaluate` judges: a function from a herd to an `Answer`, or one of the other shapes."""


class Unplayable(Exception):
    """The strategy failed for the herd at `place` of a batch. Callers say where that was.

    `cause` is a `BadInput` for an answer that means nothing, unless the strategy `raised` it.
    """

    def __init__(self, place: int, cause: Exception, raised: bool) -> None:
        super().__init__(place, cause, raised)
        self.place, self.cause, self.raised = place, cause, raised


def is_strategy(value: object) -> bool:
    return callable(value) or isinstance(value, Shaped | Deadline)


def read_turn(turn: int | None, steady_from: int) -> int:
    """A turn that a user gave, capped at `steady_from`. Only some strategies need one."""
    if turn is None and steady_from > 1:
        raise BadInput("This strategy counts turns, so say which turn it is, as in turn=1.")
    return 1 if turn is None else min(whole_number(turn, "The turn", 1), steady_from)


def parts_of(strategy: object) -> list[Part]:
    """A strategy as a mix whose parts are no mixes."""
    if not is_strategy(strategy):
        raise BadInput(
            "A strategy must be a function from a herd to an Exchange or None, such as "
            f"strategies.rabbit_farm, not {quoted(strategy)}."
        )
    if isinstance(strategy, Deadline):
        strategy = TimedPlay(strategy._induction)
    return (isinstance(strategy, Shaped) and strategy._parts()) or [Part(1, strategy)]


class Policy:
    """A strategy under some rules. Turns count from 1. No exchange is checked for legality.

    To judge it, ask for all its `choices`. To play it, `draw` one: a *draw* is a number in [0, 1),
    one for each turn of each player, and the same for that turn's exchange and joker.

    steady_from : the turn from which every turn is played alike, 1 unless it counts turns
    """

    def __init__(self, strategy: object, rules: Rules, joker: Joker | None = None) -> None:
        self.rules = rules
        self.parts = [
            Part(chance, each._under(rules) if isinstance(each, Shaped) else each, joker or own)
            for chance, each, own in parts_of(strategy)
        ]
        shaped = [part.strategy for part in self.parts if isinstance(part.strategy, Shaped)]
        self.steady_from: int = max((each._steady_from() for each in shaped), default=1)
        # Part i has the draws from `_edges[i]` up to the next edge.
        self._edges = [0.0, *map(float, itertools.accumulate(part.chance for part in self.parts))]
        self._edges[-1] = 1.0

    def choices(self, herds: Herds, turn: int) -> Choices:
        """All that each of (n, 8) herds may do, with the chances. Raises `Unplayable`."""
        if len(self.parts) == 1:
            return self._choices_of(0, herds, turn)
        several = []
        for number, part in enumerate(self.parts):
            own = self._choices_of(number, herds, turn)
            shares = np.full(len(own.owner), part.chance, object)
            if len(own.owner) > len(herds):
                shares *= own.chance
            several.append(own._replace(chance=shares, part=own.part + number))
        return Choices.joined(several)

    def draw(self, herds: Herds, turn: int, draws: Callable[[], Floats]) -> Objects:
        """(n,): each herd's `Exchange` or None. Raises `Unplayable`.

        `draws` makes the (n,) draws, which takes time: most strategies need none.
        """
        if len(self.parts) == 1:
            return self._drawn_by(0, herds, turn, draws)
        exchanges, made = np.empty(len(herds), object), draws()
        parts = np.searchsorted(self._edges, made, side="right") - 1
        for number in np.unique(parts).tolist():
            places = np.flatnonzero(parts == number)
            try:
                exchanges[places] = self._drawn_by(number, herds[places], turn, made[places].copy)
            except Unplayable as fault:
                raise Unplayable(int(places[fault.place]), fault.cause, fault.raised) from None
        return exchanges

    def draw_one(self, herd: Herd, turn: int, draw: float) -> Exchange | None:
        """`draw` for one herd. Whatever the strategy raises passes through, as does `BadInput`."""
        number = self.part_at(draw)
        answer: object = self.in_turn(number, turn)(herd)
        if answer is None or isinstance(answer, Exchange):
            return answer
        read = read_answer(self.rules, herd, answer)
        return self._drawn(number, read, draw) if isinstance(read, dict) else read

    def part_at(self, draw: float) -> int:
        """The part that plays the turn with this draw."""
        return bisect.bisect_right(self._edges, draw) - 1

    def joker(self, part: int, herd: Herd, dice: Dice, turn: int, box: Herd) -> object:
        """A part's use of the joker, still to be checked by `read_joker`.

        `box` is all that the player could hold, which only the default use looks at.
        """
        own = self.joker_function(part, turn)
        return ask_joker(own, herd, dice) if own else default_joker(self.rules, herd, dice, box)

    def joker_function(self, part: int, turn: int) -> Joker | None:
        """What a part uses for the joker in this turn, or None if that is the default."""
        return self.parts[part].joker or getattr(self.in_turn(part, turn), "best_joker", None)

    def in_turn(self, part: int, turn: int) -> Any:
        """The function of a herd that a part follows in this turn."""
        strategy = self.parts[part].strategy
        return strategy._in_turn(turn) if isinstance(strategy, Shaped) else strategy

    def _drawn_by(self, part: int, herds: Herds, turn: int, draws: Callable[[], Floats]) -> Objects:
        answers, lotteries = self._answers(part, herds, turn)
        if lotteries:
            made = draws().tolist()
            for at, lottery in lotteries.items():
                answers[at] = self._drawn(part, lottery, made[at])
        return answers

    def _drawn(self, part: int, lottery: Lottery, draw: float) -> Exchange | None:
        """Where the draw lies within its part's share is itself a fair draw."""
        low, high = self._edges[part : part + 2]
        left = (draw - low) / (high - low)
        for exchange, chance in lottery.items():
            if (left := left - float(chance)) < 0:
                return exchange
        return exchange

    def _choices_of(self, part: int, herds: Herds, turn: int) -> Choices:
        answers, lotteries = self._answers(part, herds, turn)
        if not lotteries:
            return Choices.certain(answers)
        counts: Integers = np.ones(len(herds), np.int64)
        counts[list(lotteries)] = list(map(len, lotteries.values()))
        owner = np.repeat(np.arange(len(herds)), counts)
        choices, drawn = Choices.certain(answers[owner])._replace(owner=owner), counts[owner] > 1
        choices.exchange[drawn] = as_objects([x for each in lotteries.values() for x in each])
        choices.chance[drawn] = as_objects([x for y in lotteries.values() for x in y.values()])
        return choices

    def _answers(self, part: int, herds: Herds, turn: int) -> tuple[Objects, dict[int, Lottery]]:
        """(n,) exchanges, and by place the lotteries of the herds that have no single one."""
        strategy = self.in_turn(part, turn)
        if isinstance(strategy, Shaped) and (found := strategy._exchanges(herds)) is not None:
            return found, {}
        if isinstance(strategy, BestPlay) and strategy.rules == self.rules:
            return as_objects(strategy._exchanges(herds)), {}
        answers: list[Exchange | None] = []
        lotteries: dict[int, Lottery] = {}
        # Equal exchanges are kept as one object, and an object that was met needs no reading.
        kept: dict[object, Exchange | None] = {(None, None): None}
        met = {id(None)}
        for herd in map(from_counts, zip(*herds.T.tolist(), strict=True)):
            try:
                answer = strategy(herd)
            except Exception as cause:
                raise Unplayable(len(answers), cause, raised=True) from None
            if id(answer) not in met:
                try:
                    answer = read_answer(self.rules, herd, answer)
                except BadInput as cause:
                    raise Unplayable(len(answers), cause, raised=False) from None
                if isinstance(answer, dict):
                    lotteries[len(answers)], answer = answer, None
                steps = getattr(answer, "steps", None)  # Equal nets may be made in other ways.
                met.add(id(answer := kept.setdefault((answer, steps), answer)))
            answers.append(answer)
        return as_objects(answers), lotteries
