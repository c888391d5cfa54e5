"""Reads and checks what a strategy answers, and carries it out for many herds at once."""

from __future__ import annotations

import functools
import math
import numbers
from collections.abc import Iterable, Mapping, Sequence
from decimal import Decimal
from fractions import Fraction
from typing import Any, Literal, TypeVar

import numpy as np
from numpy.typing import NDArray

from superfarmer_math.game import nets, turn
from superfarmer_math.game.checks import supply_for
from superfarmer_math.game.exchange import Exchange, net_of, objection
from superfarmer_math.game.herd import NOTHING, UNLIMITED, Herd, as_herd
from superfarmer_math.game.pieces import PIECES
from superfarmer_math.game.rules import Rules
from superfarmer_math.game.vocabulary import match_name
from superfarmer_math.model.exchange_table import ExchangeTable
from superfarmer_math.model.herds import Herds, as_array, as_herds, counts_covering
from superfarmer_math.support.display import short_repr
from superfarmer_math.support.errors import BadInput, StrategyError

Value = TypeVar("Value")
Objects = NDArray[np.object_]
Chance = Fraction | float
"""A float stands for a chance that is known only as rounded. Whole numbers are exact."""

Lottery = dict[Exchange | None, Chance]
"""Choices, with positive chances that add up to 1."""

_NUMPY_FALSE: object = np.False_
_SUM_TOLERANCE = 1e-9
_ROUNDED = 1e-3
"""A sum that misses 1 by less has likely been rounded, as the output of a float32 softmax is."""

_DECIMALS = 6


def as_objects(values: Sequence[object] | Objects) -> Objects:
    return values if isinstance(values, np.ndarray) else np.fromiter(values, object, len(values))


def describe(choices: Iterable[Sequence[Any]]) -> str:
    """Pairs of an exchange and its chance in words, as "none (1/4) or 1 pig for 2 sheep (3/4)"."""
    words = [(exchange or "none", chance) for exchange, chance in choices]
    return str(words[0][0]) if len(words) == 1 else " or ".join(f"{x} ({p})" for x, p in words)


def false_as_none(answer: Value | Literal[False]) -> Value | None:
    """A strategy may be written as `condition and exchange`, so False means no exchange."""
    return None if answer is False or answer is _NUMPY_FALSE else answer


def read_answer(rules: Rules, herd: Herd, answer: object) -> Exchange | Lottery | None:
    """An answer of any shape. An `Exchange` passes unchecked: a shared stock has other limits."""
    if isinstance(answer, Exchange):
        return answer
    lottery: Lottery = {}
    for choice, chance in unresolved(herd, answer):
        exchange = _exchange_between(rules, herd, choice) if isinstance(choice, Herd) else choice
        lottery[exchange] = lottery[exchange] + chance if exchange in lottery else chance
    return lottery if len(lottery) > 1 else next(iter(lottery))


def unresolved(herd: Herd, answer: object) -> list[tuple[Exchange | Herd | None, Chance]]:
    """An answer's possible choices with their chances, as far as they read without the rules."""
    if isinstance(answer, Mapping) and (
        not answer or any(match_name(key, PIECES) for key in answer)
    ):
        answer = as_herd(answer)
    if not isinstance(answer, Mapping):
        return [(_read_choice(herd, answer), 1)]
    chances = zip(answer, read_chances(answer.values()), strict=True)
    return [(_read_choice(herd, choice), chance) for choice, chance in chances if chance]


def _read_choice(herd: Herd, choice: object) -> Exchange | Herd | None:
    choice = false_as_none(choice)
    if choice is None or isinstance(choice, Exchange):
        return choice
    if isinstance(choice, Herd):
        return None if choice == herd else choice
    is_number = isinstance(choice, int | np.integer) and not isinstance(choice, bool)
    hint = (
        " For action numbers use strategies.batched, and in a condition write count > 0."
        if is_number
        else ""
    )
    raise BadInput(
        f"It returned {short_repr(choice)}, which is neither an Exchange nor None. It must "
        "return an Exchange(give, get), None for no exchange, the Herd after an exchange, or a "
        f"mapping from those to chances.{hint}"
    )


def read_chances(chances: Iterable[object]) -> tuple[Chance, ...]:
    """Chances that add up to 1. Short decimals are taken as written, so 0.3 is exactly 3/10."""
    chances = tuple(chances)
    for chance in chances:
        if type(chance) is not float and not isinstance(chance, numbers.Real | Decimal):
            raise BadInput(f"A chance must be a number from 0 to 1, not {short_repr(chance)}.")
    return _read_chances(*chances)


@functools.lru_cache(maxsize=1024, typed=True)
def _read_chances(*chances: Any) -> tuple[Chance, ...]:
    for chance in chances:
        if chance != chance or not 0 <= chance <= 1 + _SUM_TOLERANCE:
            raise BadInput(f"A chance must be a number from 0 to 1, not {short_repr(chance)}.")
    if all(isinstance(chance, numbers.Rational | Decimal) for chance in chances):
        exact = tuple(map(_as_fraction, chances))
        if sum(exact) != 1:
            raise BadInput(f"The chances must sum to 1, but they sum to {sum(exact)}.")
        return exact
    if abs((total := math.fsum(chances)) - 1) > _SUM_TOLERANCE:
        hint = " Make float64 of them, and divide by their sum." * (abs(total - 1) < _ROUNDED)
        raise BadInput(f"The chances must sum to 1, but they sum to {total:.12g}.{hint}")
    if all(isinstance(each, Fraction) or round(each, _DECIMALS) == each for each in chances):
        exact = tuple(map(_as_fraction, chances))
        if sum(exact) == 1:
            return exact
    return tuple(float(chance) / total for chance in chances)


def _as_fraction(number: Any) -> Fraction:
    return Fraction(number if isinstance(number, Fraction | int) else str(number))


def _exchange_between(rules: Rules, herd: Herd, after: Herd) -> Exchange | None:
    """The solo exchange that turns `herd` into another herd, `after`."""
    plain = net_of(herd, after)
    if plain is None or rules.exchanges_per_turn != 1:
        return plain
    holder = "a player can hold" if rules.hold_at_most else "the whole stock is"
    if not rules.box.holds(after.replace(badger=0)):
        fault: str | None = f"{holder} only {rules.box}."
    elif not (fault := objection(rules, plain.give, plain, UNLIMITED)):
        return plain
    # A short stock hands over less than was asked for, so the difference may hide the exchange.
    elif cut := nets.single_between(rules, herd, after, supply_for(rules, herd, NOTHING)):
        return cut
    raise BadInput(f"It returned {after!r}, which no exchange reaches: {fault}")


def check_exchange(rules: Rules, herd: Herd, exchange: Exchange | None) -> None:
    """Raise `StrategyError` unless a solo player can make this exchange, or this net."""
    if exchange and (fault := nets.fault(rules, herd, exchange, supply_for(rules, herd, NOTHING))):
        raise StrategyError(
            f"For the herd {herd!r} the strategy returned an illegal exchange: {fault}"
        )


def after_answers(
    rules: Rules, herds: Herds, answers: Sequence[Exchange | None] | Objects
) -> Herds:
    """(n, 8) solo herds after one answer each. Raises `StrategyError` for one that is illegal."""
    if rules.exchanges_per_turn != 1:
        return _after_nets(rules, herds, answers)

    def check(place: int) -> None:
        check_exchange(rules, as_herds(herds[place : place + 1])[0], answers[place])

    # The table holds only what was answered: some worths have too many exchanges to list.
    identities = np.fromiter(map(id, answers), np.uint64, len(answers))
    kinds = np.unique(identities)
    which, firsts = kinds.searchsorted(identities), np.full(len(kinds), len(answers))
    np.minimum.at(firsts, which, np.arange(len(answers)))
    number_of: dict[Exchange | None, int] = {None: 0}
    for place in sorted(firsts.tolist()):
        if answers[place] not in number_of:
            check(place)  # One full check settles the form of an exchange, whoever makes it.
            number_of[answers[place]] = len(number_of)
    choices = np.array([number_of[answers[place]] for place in firsts.tolist()], np.int64)[which]
    herds = np.asfortranarray(herds)  # numpy is slow along an axis of eight.
    supply = np.maximum(np.array(rules.box.counts, herds.dtype) - herds, 0)
    table = ExchangeTable(rules, list(filter(None, number_of)), counts_covering(rules, supply))
    after, legal = table.after(herds, supply, choices)
    for place in np.flatnonzero(~legal).tolist():
        check(place)
    return after


def _after_nets(rules: Rules, herds: Herds, answers: Sequence[Exchange | None] | Objects) -> Herds:
    """Whether a net can be made depends on the whole herd, so each pair is checked by itself."""
    pairs = list(zip(as_herds(herds), answers, strict=True))
    after = {}
    for herd, answer in dict.fromkeys(pairs):
        check_exchange(rules, herd, answer)
        after[herd, answer] = turn.after_exchange(rules, herd, answer, rules.box.counts).herd
    return as_array(*map(after.__getitem__, pairs)).astype(herds.dtype)
