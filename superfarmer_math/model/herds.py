"""Exchanges and rolls for whole arrays of herds, built from the definitions in `game`."""

from collections.abc import Sequence
from typing import Literal, TypeVar

import numpy as np

from superfarmer_math.game import roll, winning
from superfarmer_math.game.exchange import Exchange, may_ask, objection, received
from superfarmer_math.game.herd import NOTHING, Counts, Herd, from_counts
from superfarmer_math.game.rules import Rules, supply_for
from superfarmer_math.game.words import ANIMALS, BADGER, PIECES
from superfarmer_math.model.roll_table import Herds, guard_of, roll_table
from superfarmer_math.support.arrays import Integers, Mask, distinct
from superfarmer_math.support.checks import quoted
from superfarmer_math.support.errors import StrategyError

Answer = TypeVar("Answer")

CHUNK = 4096
"""Herds rolled at once: few enough to stay in the cache and to answer Ctrl-C."""

_LARGEST_TABLED = 1023
_NUMPY_FALSE: object = np.False_


def as_herds(herds: Herds) -> list[Herd]:
    return [from_counts(tuple(counts)) for counts in herds.tolist()]


def holding(herds: Herds, wanted: Herd) -> Mask:
    """Which of the herds hold `wanted`."""
    holds = np.ones(herds.shape[:-1], bool)
    for piece, count in enumerate(wanted.counts):
        if count:
            holds &= herds[..., piece] >= count
    return holds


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


def after_exchanges(
    rules: Rules, herds: Herds, asked_about: Sequence[Herd], answers: Sequence[object]
) -> Herds:
    """The herds after a strategy's answers, each of which is checked."""
    kind_of: dict[tuple[Counts, Counts], int] = {(NOTHING.counts, NOTHING.counts): 0}
    kinds = [0] * len(herds)
    for place, answer in enumerate(answers):
        if isinstance(answer, Exchange):
            sides = answer.give.counts, answer.get.counts
            if not kind_of.get(sides):
                # One full check settles the form of an exchange, whoever makes it.
                check_exchange(rules, asked_about[place], answer)
                kind_of[sides] = len(kind_of)
            kinds[place] = kind_of[sides]
        elif answer is not None:
            check_exchange(rules, asked_about[place], answer)
    trading = np.flatnonzero(kinds)
    give, get = np.array(list(kind_of), np.int64)[kinds][trading].swapaxes(0, 1)
    held = herds[trading]
    supply = np.array(rules.stock.counts) - held
    wanted = get > 0
    requests, places = distinct(np.stack([get[wanted], supply[wanted]], axis=1))
    gained, allowed = np.zeros_like(get), np.ones(get.shape, bool)
    gained[wanted] = np.array([received(*each) for each in requests.tolist()])[places]
    allowed[wanted] = np.array([may_ask(rules, *each) for each in requests.tolist()])[places]
    for place in trading[~((allowed & (held >= give)).all(axis=1) & gained.any(axis=1))]:
        check_exchange(rules, asked_about[place], answers[place])
    traded = herds.copy()
    traded[trading] += gained - give
    return traded


def with_jokers_filled(rules: Rules, herds: Herds, unused: Mask) -> Herds:
    """The herds, with each unused joker standing in as the missing animal where that wins."""
    if not unused.any():
        return herds
    near = np.zeros(unused.shape, bool)
    for rest in winning.joker_goals(rules).values():
        near |= holding(herds, rest)
    near &= unused
    if not near.any():
        return herds
    kinds, places = distinct(herds[near])
    filled = herds.copy()
    winners = [winning.with_joker_filled(rules, herd).counts for herd in as_herds(kinds)]
    filled[near] = np.array(winners)[places]
    return filled


def after_cases(rules: Rules, herds: Herds) -> Herds:
    """Each of n herds after each case of the roll table, wins by joker included: (n, cases, 8)."""
    most = int(herds.max(initial=0))
    table = roll_table(rules, most if most <= _LARGEST_TABLED else 0)
    after = table.rolled(herds) if most <= _LARGEST_TABLED else _one_by_one(rules, herds)[0]
    kept = np.array([case.joker is None for case in table.cases])
    return with_jokers_filled(rules, after, (herds[:, BADGER, None] > 0) & kept)


def losses(rules: Rules, herds: Herds, cases: Integers) -> Herds:
    """What the fox and the wolf take from each herd in each of its cases: (2, n, cases, 7)."""
    most = int(herds.max(initial=0))
    if most > _LARGEST_TABLED:
        return _one_by_one(rules, herds)[1:, np.arange(len(herds))[:, None], cases, :BADGER]
    table = roll_table(rules, most)
    where = (
        guard_of(herds)[:, None, None],
        cases[:, :, None],
        np.arange(len(ANIMALS)),
        herds[:, None, :BADGER],
    )
    return np.array([table.to_fox[where], table.to_wolf[where]], np.int64)


def _one_by_one(rules: Rules, herds: Herds) -> Herds:
    """The three parts of each roll, for counts so large that a table would cost more."""
    cases = roll_table(rules, 0).cases
    parts = np.zeros((3, len(herds), len(cases), len(PIECES)), np.int64)
    for place, herd in enumerate(as_herds(herds)):
        for number, case in enumerate(cases):
            rolled = roll.rolled(rules, herd, case.dice, case.joker, rules.stock.counts)
            parts[:, place, number] = [part.counts for part in rolled]
    return parts
