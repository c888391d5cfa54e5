"""The keywords of `Rules`: their values in each edition, their checks and their canonical form."""

from __future__ import annotations

import itertools
import math
import numbers
import re
from collections import Counter
from collections.abc import Iterable, Mapping
from decimal import Decimal
from fractions import Fraction
from typing import Any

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
from superfarmer_math.game.rulebook import Numbers as Numbers  # Stored pickles look for it here.
from superfarmer_math.game.rulebook import Rulebook
from superfarmer_math.game.vocabulary import match_name, read_name, read_names, translated
from superfarmer_math.support.display import short_repr
from superfarmer_math.support.errors import BadInput, check_limit, whole_number

CLASSIC: dict[str, Any] = {
    "stock": Herd(rabbit=60, sheep=24, pig=20, cow=12, horse=6, small_dog=4, big_dog=2),
    "start": Herd(),
    "goal": Herd(rabbit=1, sheep=1, pig=1, cow=1, horse=1),
    "worth": {
        "rabbit": 1,
        "sheep": 6,
        "pig": 12,
        "cow": 36,
        "horse": 72,
        "small_dog": 6,
        "big_dog": 36,
    },
    "blue_die": {"rabbit": 6, "sheep": 3, "pig": 1, "cow": 1, "wolf": 1},
    "orange_die": {"rabbit": 6, "sheep": 2, "pig": 2, "horse": 1, "fox": 1},
    "fox_leaves": 0,
    "wolf_spares": ("horse", "small_dog"),
    "predator_order": "attack_first",
    "doubles": "pairs",
    "short_exchanges": True,
    "spend_dogs": True,
    "badger": False,
    "joker": "anywhere",
    "exchanges": "rulebook",
    "multiples": False,
    "exchanges_per_turn": 1,
    "hold_at_most": {},
}

_FAST = {"start": Herd(rabbit=1), "wolf_spares": ("rabbit", "horse", "small_dog")}

PRESETS: dict[str, dict[str, Any]] = {
    "classic": {},
    "dynamic": {**_FAST, "fox_leaves": 1},
    "badger": {"wolf_spares": ("small_dog",), "badger": True},
    "badger_fast": {**_FAST, "badger": True},
}


KEYWORDS = tuple(CLASSIC)
SWITCHES = ("short_exchanges", "spend_dogs", "badger", "multiples")
OPTIONS = {
    "predator_order": ("attack_first", "breed_first", "attack_only"),
    "doubles": ("pairs", "single"),
    "joker": ("anywhere", "pairs"),
}
MAX_NUMBER = 1_000_000
"""For a count, a worth, and the sides of a die that show one face."""
MAX_LISTED = 10_000

# The lengths are limited, because a long exponent would take hours to write out.
_CHANCE = re.compile(r"\s*(\d{1,50}/[1-9]\d{0,50}|-?\d{0,50}\.?\d{1,50}([eE]-?\d{1,3})?)\s*")


def checked_settings(
    base: Mapping[str, Any], changes: Mapping[str, Any], stored: bool = False
) -> dict[str, Any]:
    """All the keywords of `base` with `changes` applied, checked alone and against each other.

    `stored` says that the library wrote them, in this release or an earlier one.
    """
    for keyword in changes:
        if keyword not in KEYWORDS:
            raise BadInput(f"Write {read_name(keyword, KEYWORDS, 'rule')}= in place of {keyword}=.")
    settings = {}
    for keyword in KEYWORDS:
        try:
            settings[keyword] = _read(keyword, changes.get(keyword, base[keyword]), base[keyword])
        except BadInput as error:
            raise type(error)(f"{keyword}: {error}") from None
    start, stock = settings["start"], settings["stock"]
    if start.badger and not settings["badger"]:
        raise BadInput(
            "The rules contradict each other: start holds the badger, but badger is off."
        )
    if not stock.holds(start.replace(badger=0)):
        raise BadInput(
            f"The rules contradict each other: start ({start}) is more than the stock ({stock})."
        )
    for animal, most in settings["hold_at_most"].items():
        if start[animal] > most:
            raise BadInput(
                f"The rules contradict each other: start ({start}) is more than hold_at_most "
                f"allows, which is {most} {display_name(animal, most)}."
            )
    if settings["exchanges"] == "printed":
        settings["exchanges"] = _printed(settings, stored)
    return settings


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
    raise BadInput(
        'The rules contradict each other: exchanges="printed" has a rate of one '
        f"{display_name(single)} "
        f"for a whole number of {display_name(kind, 2)}, but their worths are {worth[single]} and "
        f"{worth[kind]}. Make the first a multiple of the second, or list the exchanges, as in "
        'exchanges=["5 rabbits for 1 sheep", "1 sheep for 5 rabbits"].'
    )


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


def _read(keyword: str, value: Any, before: Any) -> Any:
    if keyword in OPTIONS:
        return read_name(value, OPTIONS[keyword], "option")
    if keyword in SWITCHES:
        if not isinstance(value, bool):
            raise BadInput(f"It must be true or false, not {short_repr(value)}.")
        return value
    if keyword == "fox_leaves":
        return whole_number(value, "The number of rabbits left", most=MAX_NUMBER)
    if keyword == "wolf_spares":
        if isinstance(value, Mapping):
            raise BadInput(
                f'It must be a list of names, such as ["horse"], not {short_repr(value)}.'
            )
        return read_names(value, ANIMALS, "animal")
    if keyword == "exchanges":
        return _exchanges(value)
    if keyword == "exchanges_per_turn":
        return _limit(value, "It", least=1)
    if keyword == "hold_at_most":
        return _holding_limits(value)
    if keyword == "worth":
        return _worth(value, before)
    if keyword.endswith("_die"):
        return _die(value)
    return _herd(keyword, value, before)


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


def _limit(value: Any, what: str, least: int) -> int | str:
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
