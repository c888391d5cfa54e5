"""Checks what a strategy answers, and carries it out for many herds at once."""

from collections.abc import Sequence
from typing import Literal, TypeVar

import numpy as np

from superfarmer_math.game.exchange import Exchange, objection
from superfarmer_math.game.herd import NOTHING, Counts, Herd
from superfarmer_math.game.rules import Rules, supply_for
from superfarmer_math.model.exchange_table import ExchangeTable
from superfarmer_math.model.herds import Herds, as_herds, counts_covering
from superfarmer_math.support.checks import quoted
from superfarmer_math.support.errors import StrategyError

Answer = TypeVar("Answer")

_NUMPY_FALSE: object = np.False_


def false_as_none(answer: Answer | Literal[False]) -> Answer | None:
    """A strategy may be written as `condition and exchange`, so False means no exchange."""
    return None if answer is False or answer is _NUMPY_FALSE else answer


def check_exchange(rules: Rules, herd: Herd, answer: object) -> None:
    """Raise `StrategyError` unless a strategy's answer can be played."""
    if answer is None:
        return
    if not isinstance(answer, Exchange):
        raise StrategyError(
            f"For the herd {herd!r} the strategy returned {quoted(answer)}. "
            "It must return an Exchange(give, get), or None for no exchange."
        )
    if broken_rule := objection(rules, herd, answer, supply_for(rules, herd, NOTHING)):
        raise StrategyError(
            f"For the herd {herd!r} the strategy returned an illegal exchange: {broken_rule}"
        )


def after_answers(rules: Rules, herds: Herds, answers: Sequence[object]) -> Herds:
    """(n, 8) solo herds after one answer each. Raises `StrategyError` for one that is illegal."""

    def check(place: int) -> None:
        check_exchange(rules, as_herds(herds[place : place + 1])[0], answers[place])

    # The table holds only what was answered: some worths have too many exchanges to list.
    exchanges: list[Exchange] = []
    numbers: dict[tuple[Counts, Counts], int] = {}
    choices = [0] * len(herds)
    for place, answer in enumerate(answers):
        if isinstance(answer, Exchange):
            if (sides := (answer.give.counts, answer.get.counts)) not in numbers:
                check(place)  # One full check settles the form of an exchange, whoever makes it.
                exchanges.append(answer)
                numbers[sides] = len(exchanges)
            choices[place] = numbers[sides]
        elif answer is not None:
            check(place)
    supply = np.maximum(rules.stock.counts - herds, 0)
    table = ExchangeTable(rules, exchanges, counts_covering(rules, supply))
    after, legal = table.after(herds, supply, np.array(choices, np.int64))
    for place in np.flatnonzero(~legal).tolist():
        check(place)
    return after
