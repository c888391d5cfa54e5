"""What a typed line means, and what it may have meant."""

from __future__ import annotations

import contextlib
import difflib
import re
from collections.abc import Sequence

import superfarmer_math as sf

YES = "yes", "y", "tak", "ja"
NO = "no", "n", "none", "nie", "nej"

_FILLERS = {"and", "i", "og", "a", "an"}
_SYNONYMS = {"?": "help", "h": "hint", "l": "list", "r": "roll", "u": "undo", "q": "quit"}
_SYNONYMS |= {"exit": "quit", "herds": "board", "stock": "board", "history": "story"}
_SYNONYMS |= dict.fromkeys(["pass", "skip", "no exchange"], "roll")
_SYNONYMS |= dict.fromkeys(["pomoc", "hjælp"], "help")


def command_in(line: str) -> str:
    """A line in the one spelling that commands and answers have."""
    said = " ".join(line.lower().split()).rstrip(".!")
    return _SYNONYMS.get(said, said)


def first_word(line: str) -> tuple[str, str]:
    """In lower case, and the rest of the line as it is."""
    first, rest, *_ = *line.split(maxsplit=1), "", ""
    return first.lower(), rest


def words_of(line: str) -> list[str]:
    """The words of a line, without those that only join them."""
    words = re.split(r"(?:[\s,;+&/]|-(?![>\d]))+", line)
    return [word for word in words if word and word.lower() not in _FILLERS]


def looks_like_faces(line: str) -> bool:
    words = words_of(line)
    return len(words) <= 2 and all(map(str.isalpha, words)) and not _trading_verb(line)


def _trading_verb(line: str) -> str | None:
    """Whether a line begins with a word for "buy" or for "sell", in any language."""
    pig = sf.Herd(pig=1)
    with contextlib.suppress(sf.BadInput):  # The library knows the words, and shows their sense.
        sample = sf.Exchange.parse(f"{first_word(line)[0]}: 1 pig for 2 sheep")
        return {sample.get: "buy", sample.give: "sell"}.get(pig)
    return None


def exchanges_in(line: str, legal: Sequence[sf.Exchange]) -> list[sf.Exchange]:
    """The exchange that a line states, or the legal ones that fit one such as "buy a pig"."""
    verb, rest = _trading_verb(line), first_word(line)[1]
    try:
        return [sf.Exchange.parse(line)]
    except sf.BadInput as error:
        lacks_a_side = "Write an exchange as" in str(error)
        if not (verb and lacks_a_side):
            raise
    wanted = animals_in(rest)
    if fitting := [each for each in legal if (each.get if verb == "buy" else each.give) == wanted]:
        return fitting
    raise sf.BadInput(f"You cannot {verb} just {wanted} now.")


def animals_in(text: str) -> sf.Herd:
    """A herd, where an animal's name alone means one."""
    if not text:
        raise sf.BadInput('Name an animal, as in "buy pig".')
    try:
        return sf.Herd.parse(f"1 {text}" if text[0].isalpha() else text)
    except sf.BadInput as error:
        with contextlib.suppress(sf.BadInput):
            return sf.Herd.parse(text)  # It has a count in words.
        raise error


def nearest_exchange(line: str, legal: Sequence[sf.Exchange]) -> sf.Exchange | None:
    """The legal exchange whose words are most like the line's. A tie goes to the simplest."""
    with contextlib.suppress(sf.BadInput):
        line = str(sf.Exchange.parse(line))  # In English, and in the order of the others.
    if verb := _trading_verb(line):  # So that the animals named stand on the side that is meant.
        line = {"buy": "for {}", "sell": "{} for"}[verb].format(first_word(line)[1])
    spelt = [_stems(str(exchange)) for exchange in legal]
    known = sorted({stem for stems in spelt for stem in stems if not stem.isdigit()})
    stems = _stems(_in_english(words_of(line[:200])[:30]))
    typed = [(difflib.get_close_matches(stem, known, 1) or [stem])[0] for stem in stems]
    matcher = difflib.SequenceMatcher(b=typed)

    def likeness(place: int) -> tuple[float, float]:
        """The animals count for more than their numbers."""
        matcher.set_seq1(spelt[place])
        same = [stem for _, b, n in matcher.get_matching_blocks() for stem in typed[b : b + n]]
        weights = [sum(map(_weight, stems)) for stems in (same, typed, spelt[place])]
        return weights[0] / (weights[1] + weights[2]), -place

    return legal[max(range(len(legal)), key=likeness)] if legal else None


def _in_english(words: Sequence[str]) -> str:
    """The words of a line that cannot be read as a whole, with each animal's name translated."""
    for length in (2, 1) if words else ():  # A dog's name has two words.
        with contextlib.suppress(sf.BadInput):
            animal = sf.Herd.parse(f"1 {' '.join(words[:length])}")
            if sum(animal.counts) == 1:
                return f"{str(animal).removeprefix('1 ')} {_in_english(words[length:])}"
    return f"{words[0]} {_in_english(words[1:])}" if words else ""


def _stems(text: str) -> list[str]:
    return [word.removesuffix("s") for word in words_of(text[:200].lower())]


def _weight(stem: str) -> int:
    return 1 if stem.isdigit() else 3


def partner_in(text: str, names: Sequence[str], seat: int) -> tuple[str, int]:
    """An offer's exchange, still as text, and its seat. With two players it needs no name."""
    others = {name.casefold(): number for number, name in enumerate(names) if number != seat}
    if not others:
        raise sf.BadInput("There is nobody to trade with but the stock.")
    exchange, said, name = text.rpartition(" to ")
    if said and name.strip().casefold() in others:
        return exchange, others[name.strip().casefold()]
    if not said and len(others) == 1:
        return text, next(iter(others.values()))
    choices = " or ".join(f'"to {names[number]}"' for number in others.values())
    raise sf.BadInput(f"End the offer with {choices}.")


def plain(error: Exception) -> str:
    """A library error as one line, without what only a programmer needs."""
    text = re.sub(r"^Seat \d+, turn \d+: ", "", " ".join(str(error).split()))
    return re.sub(r" (The choices are|To make no exchange, use None)[^.]*\.", "", text)


def cause(error: Exception) -> str:
    """`plain`, without the library's own guess, which may not be legal at this table."""
    return re.sub(r" Did you mean [^?]*\?|: try [^.]*", "", plain(error))
