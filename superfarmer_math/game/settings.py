"""Checks the values that a user gives to the options of `Rules`, and puts them in one form."""

from __future__ import annotations

import itertools
import math
import numbers
import re
from collections import Counter
from collections.abc import Callable, Iterable, Mapping
from decimal import Decimal
from fractions import Fraction
from typing import Any, Literal, get_args, get_origin

from superfarmer_math.game.exchange import (
    NAMED_SETS,
    Exchange,
    fault_in_any_game,
    prices,
    simplest_first,
    uneven_rates,
)
from superfarmer_math.game.herd import Herd, as_herd, read_keys
from superfarmer_math.game.parsing import read_counts
from superfarmer_math.game.pieces import ANIMALS, FACES, PIECES, display_name
from superfarmer_math.game.rulebook import CLASSIC, TYPES, Rulebook
from superfarmer_math.game.rulebook import Numbers as Numbers  # Stored pickles look for it here.
from superfarmer_math.game.vocabulary import match_name, read_name, read_names, translated
from superfarmer_math.support.display import short_repr
from superfarmer_math.support.errors import BadInput, check_limit, whole_number
from superfarmer_math.support.files import naming

MAX_NUMBER = 1_000_000
"""For a count, a worth, and the sides of a die that show one face."""
MAX_LISTED = 10_000

# The lengths are limited, because a long exponent would take hours to write out.
_CHANCE = re.compile(r"\s*(\d{1,50}/[1-9]\d{0,50}|-?\d{0,50}\.?\d{1,50}([eE]-?\d{1,3})?)\s*")


def checked_settings(
    base: Mapping[str, Any], changes: Mapping[str, Any], stored: bool = False
) -> dict[str, Any]:
    """The checked options `base` with `changes` applied, each checked alone and against the rest.

    `stored` says that the library wrote them, in this release or an earlier one.
    """
    for keyword in changes:
        if keyword not in CLASSIC:
            raise BadInput(f"Write {read_name(keyword, CLASSIC, 'rule')}= in place of {keyword}=.")
    settings = dict(base)
    for keyword, value in changes.items():
        with naming(keyword):
            settings[keyword] = _read(keyword, value, base[keyword])
    start, stock = settings["start"], settings["stock"]
    if start.badger and not settings["badger"]:
        raise _contradiction("start holds the badger, but badger is off.")
    if not stock.holds(start.replace(badger=0)):
        raise _contradiction(f"start ({start}) is more than the stock ({stock}).")
    for animal, most in settings["hold_at_most"].items():
        if start[animal] > most:
            limit = f"{most} {display_name(animal, most)}"
            raise _contradiction(
                f"start ({start}) is more than hold_at_most allows, which is {limit}."
            )
    if settings["exchanges"] == "printed":
        settings["exchanges"] = _printed(settings, stored)
    return settings


def _contradiction(how: str) -> BadInput:
    return BadInput(f"The rules contradict each other: {how}")


def _printed(settings: Mapping[str, Any], stored: bool) -> str | tuple[Exchange, ...]:
    """Refuses a rate that is not whole. Stored rules were played without it, and list the rest."""
    worth, limits = settings["worth"], settings["hold_at_most"]
    box = settings["stock"].replace(**{animal: 0 for animal in limits if not limits[animal]})
    if not (uneven := uneven_rates(worth, box)):
        return "printed"
    if stored:
        whole = list(prices("printed", tuple(worth.values())))
        return _exchanges([*whole, *(price[::-1] for price in whole)])
    single, kind = uneven[0]
    raise _contradiction(
        f'exchanges="printed" has a rate of one {display_name(single)} '
        f"for a whole number of {display_name(kind, 2)}, but their worths are {worth[single]} and "
        f"{worth[kind]}. Make the first a multiple of the second, or list the exchanges, as in "
        'exchanges=["5 rabbits for 1 sheep", "1 sheep for 5 rabbits"].'
    )


def _read(keyword: str, value: Any, before: Any) -> Any:
    kind = TYPES[keyword]
    if get_origin(kind) is Literal:
        return read_name(value, get_args(kind), "option")
    if kind is bool:
        if not isinstance(value, bool):
            raise BadInput(f"It must be true or false, not {short_repr(value)}.")
        return value
    if kind is int:
        return whole_number(value, "It", most=MAX_NUMBER)
    if kind is Herd:
        return _herd(keyword, value, before)
    if keyword == "worth":
        return _worth(value, before)
    return _READERS[keyword](value)


def _herd(keyword: str, value: Any, before: Herd) -> Herd:
    if keyword == "stock" and isinstance(value, Mapping):
        # The badger is read only to say where it belongs, and is never offered as a choice.
        names = PIECES if any(match_name(key, ["badger"]) for key in value) else ANIMALS
        herd = before.replace(**read_keys(value, names, "animal"))
    else:
        herd = as_herd(value, "It")
    for animal in ANIMALS:
        whole_number(herd[animal], f"The count of {display_name(animal, 2)}", most=MAX_NUMBER)
    if herd.badger and keyword != "start":
        raise BadInput("The badger has no place here. To play with it, set badger to true.")
    if keyword == "goal" and not herd:
        raise BadInput("It is empty, so every herd would have won. Name at least one animal.")
    return herd


def _animals(value: Any) -> tuple[str, ...]:
    if isinstance(value, Mapping):
        raise BadInput(f'It must be a list of names, such as ["horse"], not {short_repr(value)}.')
    return read_names(value, ANIMALS, "animal")


def _exchanges(value: Any) -> str | tuple[Exchange, ...]:
    """The name of a set, or a list without repeats, in an order that its writer's cannot change."""
    example = 'a list such as ["6 rabbits for 1 sheep"]'
    if isinstance(value, str):
        try:
            return read_name(value, NAMED_SETS, "set of exchanges")
        except BadInput as error:
            raise BadInput(f"{error} Or give {example}.") from None
    if isinstance(value, Mapping | bytes) or not isinstance(value, Iterable):
        raise BadInput(f"It must be {', '.join(NAMED_SETS)} or {example}, not {short_repr(value)}.")
    entries = list(itertools.islice(value, MAX_LISTED + 1))
    check_limit(len(entries), MAX_LISTED, "The list has at least {} exchanges")
    listed = set()
    for number, entry in enumerate(entries, 1):
        try:
            listed.add(_listed(entry))
        except BadInput as error:
            shown = short_repr(str(entry) if isinstance(entry, Exchange) else entry)
            raise type(error)(f"Entry {number}, {shown}: {error}") from None
    return simplest_first(listed)


def _listed(entry: Any) -> Exchange:
    if isinstance(entry, str):
        entry = Exchange.parse(entry)
    elif isinstance(entry, Mapping) and len(entry) == 2:
        entry = Exchange(**read_keys(entry, ("give", "get"), "side"))
    elif isinstance(entry, list | tuple) and len(entry) == 2:
        entry = Exchange(*entry)
    elif not isinstance(entry, Exchange):
        raise BadInput('It must be an Exchange, or a text such as "6 rabbits for 1 sheep".')
    if not entry.give or not entry.get:
        raise BadInput("It has an empty side. Name at least one animal on each.")
    if fault := fault_in_any_game(entry):
        raise BadInput(f"It {fault}")
    whole_number(max(entry.give.counts + entry.get.counts), "Its largest count", most=MAX_NUMBER)
    return Exchange(entry.give, entry.get)


def _limit(value: Any, what: str = "It", least: int = 1) -> int | str:
    if match_name(value, ["any"]):
        return "any"
    try:
        return whole_number(value, what, least, MAX_NUMBER)
    except BadInput as error:
        raise type(error)(f'{error} For no limit, write "any".') from None


def _holding_limits(value: Any) -> Numbers:
    example = 'Name the animals that have a limit, as in "1 small dog, 0 big dogs".'
    if isinstance(value, str):
        text, value = value, read_counts(value)
        if not value and "nothing" not in translated(text).lower():
            raise BadInput(f"{short_repr(text)} names no animal. {example}")
    elif isinstance(value, Herd):
        if not all(value[animal] for animal in ANIMALS):
            raise BadInput(f"A Herd cannot tell a limit of 0 from no limit. {example}")
        value = value.held()
    named = _named_numbers(value, ANIMALS, "animal")
    limits = {
        a: _limit(named.get(a, "any"), f"The limit on {display_name(a, 2)}", 0) for a in ANIMALS
    }
    return Numbers({animal: most for animal, most in limits.items() if isinstance(most, int)})


def _worth(value: Any, before: Mapping[str, int]) -> Numbers:
    worth = {**before, **_named_numbers(value, ANIMALS, "animal")}
    return Numbers(
        {
            a: whole_number(worth[a], f"The worth of a {display_name(a)}", 1, MAX_NUMBER)
            for a in ANIMALS
        }
    )


def _die(value: Any) -> Numbers:
    named = _named_numbers(value, FACES, "face")
    sides = {
        face: whole_number(named.get(face, 0), f"The number of {face} faces", most=MAX_NUMBER)
        for face in FACES
    }
    if not any(sides.values()):
        raise BadInput("The die is empty. Give it at least one face.")
    return Numbers({face: count for face, count in sides.items() if count})


def _named_numbers(value: Any, names: tuple[str, ...], what: str) -> dict[str, Any]:
    if not isinstance(value, Mapping):
        raise BadInput(f"It must map each {what} to a number, not be {short_repr(value)}.")
    return read_keys(value, names, what)


_READERS: dict[str, Callable[[Any], object]] = {
    "blue_die": _die,
    "orange_die": _die,
    "wolf_spares": _animals,
    "exchanges": _exchanges,
    "exchanges_per_turn": _limit,
    "hold_at_most": _holding_limits,
}


def die_with_chance(rules: Rulebook, face: object, chance: object, die: object) -> dict[str, Any]:
    """The keyword of the die on which `face` gets this chance, with the fewest sides that do it."""
    face, share = read_name(face, FACES, "face"), _chance(chance)
    dice = {"blue": rules.blue_die, "orange": rules.orange_die}
    showing = [colour for colour in dice if face in dice[colour]]
    if die is None and len(showing) != 1:
        where = "both dice" if showing else "neither die"
        raise BadInput(f'The {face} is on {where}. Add die="blue" or die="orange".')
    colour = showing[0] if die is None else read_name(die, dice, "die")
    others = Counter({name: sides for name, sides in dice[colour].items() if name != face})
    if not others and share < 1:
        raise BadInput(
            f"The {colour} die shows only the {face}, so no other face can take the rest of the "
            f"chance. Give the whole die, as in replace({colour}_die=...)."
        )
    chances = {name: (1 - share) * sides / others.total() for name, sides in others.items()}
    chances[face] = share
    total = math.lcm(*(each.denominator for each in chances.values()))
    sides = {name: int(each * total) for name, each in chances.items()}
    check_limit(
        max(sides.values()),
        MAX_NUMBER,
        f"For the chance {short_repr(chance)}, a face of the {colour} die needs {{}} sides",
        "Use fewer decimals, or a fraction such as Fraction(1, 3).",
    )
    return {f"{colour}_die": sides}


def _chance(value: object) -> Fraction:
    """The number as it is written, so that 0.1 is a tenth."""
    share = None
    if isinstance(value, numbers.Rational) and not isinstance(value, bool):
        share = Fraction(int(value.numerator), int(value.denominator))
    elif isinstance(value, str | Decimal | numbers.Real) and _CHANCE.fullmatch(str(value)):
        share = Fraction(str(value))
    if share and isinstance(value, float):  # Such as 1 / 12, or a step of `np.linspace`.
        simple = share.limit_denominator(10_000)
        share = simple if simple and abs(simple - share) <= 4 * math.ulp(value) else share
    if share is None or not 0 <= share <= 1:
        raise BadInput(
            "A chance must be a number from 0 to 1, such as 0.1 or Fraction(1, 3), "
            f"not {short_repr(value)}."
        )
    return share
