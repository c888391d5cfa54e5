"""The exchange that a typed line means, or may have meant, and whom it is with."""

from __future__ import annotations

import contextlib
import difflib
import re
from collections.abc import Callable, Sequence

import superfarmer_math as sf
from superfarmer_math.cli.names import nearest
from superfarmer_math.cli.play.words import seat_named
from superfarmer_math.game import vocabulary
from superfarmer_math.game.parsing import Wish, read_wish, sides_in
from superfarmer_math.game.pieces import DOGS, display_name

_BEFORE_A_PARTNER = {"with", "to", "from", "z", "ze", "od", "do", "dla", "med", "til", "fra", "hos"}
_LONGEST_GUESSED = 200


def exchanges_in(
    line: str, legal: Sequence[sf.Exchange], wins: Callable[[sf.Exchange], bool]
) -> tuple[list[sf.Exchange], bool]:
    """The exchange that a line states, or the legal ones that fit one such as "buy a dog".

    Also whether they are just what was asked for. Those that bring or take more than that are
    given where nothing else fits, or where they win.
    """
    try:
        return [sf.Exchange.parse(line)], True
    except sf.BadInput:
        if not (sides := sides_in(line)):
            raise
    wishes = {side: read_wish(words) for side, words in sides.items()}

    def fits(exchange: sf.Exchange, exactly: bool) -> bool:
        return all(_fits(getattr(exchange, side), wishes[side], exactly) for side in wishes)

    exact = [each for each in legal if fits(each, True)]
    wider = [each for each in legal if len(wishes) == 1 and fits(each, False)]
    if fitting := [each for each in wider if each in exact or not exact or wins(each)] or exact:
        return fitting, fitting == exact
    told = " for ".join(_told(wishes[side]) for side in ("give", "get") if side in wishes)
    verb = "exchange" if len(wishes) == 2 else "buy" if "get" in wishes else "sell"
    raise sf.BadInput(f"You cannot {verb} {told} now.")


def _fits(herd: sf.Herd, wish: Wish, exactly: bool) -> bool:
    held = herd.held()
    if "dog" in wish:
        held["dog"] = sum(held.pop(dog, 0) for dog in DOGS if dog not in wish)
    if exactly:
        return held.keys() == wish.keys() and all(
            held[a] == (n or held[a] or 1) for a, n in wish.items()
        )
    return all(held.get(animal, 0) >= (count or 1) for animal, count in wish.items())


def _told(wish: Wish) -> str:
    counted = (f"{n} {display_name(a, n)}" if n else display_name(a, 2) for a, n in wish.items())
    return " and ".join(counted) or "nothing"


def is_about_trading(line: str) -> bool:
    """Whether a line has a word such as "buy" or "for", in any language."""
    return bool(re.search(r"\b(give|buy|for|into)\b|>", vocabulary.translated(line).lower()))


def nearest_exchange(line: str, legal: Sequence[sf.Exchange]) -> sf.Exchange | None:
    """The legal exchange whose words are most like the line's. A tie goes to the first."""
    line = line[:_LONGEST_GUESSED]
    with contextlib.suppress(sf.BadInput):
        if sides := sides_in(line):  # So that each animal stands on the side that is meant.
            line = f"{sides.get('give', '')} for {sides.get('get', '')}"
    spelt = [_stems(str(exchange)) for exchange in legal]
    typed = _stems(line)
    matcher = difflib.SequenceMatcher(b=typed)

    def likeness(place: int) -> tuple[float, float]:
        """The animals count for more than their numbers."""
        matcher.set_seq1(spelt[place])
        same = [stem for _, b, n in matcher.get_matching_blocks() for stem in typed[b : b + n]]
        weights = [sum(map(_weight, stems)) for stems in (same, typed, spelt[place])]
        return weights[0] / (weights[1] + weights[2]), -place

    return legal[max(range(len(legal)), key=likeness)] if legal else None


def _stems(text: str) -> list[str]:
    """The words, with each animal in English and in the singular, even if it is misspelt."""
    names = vocabulary.names()
    stems: list[str] = []
    words = [word for word in re.findall(r"\w+", vocabulary.plain(text)) if word != "and"]
    while words:
        word = words.pop(0)
        if words and word + words[0] in names:  # A dog's name has two words.
            word += words.pop(0)
        if word not in names and word != "for" and not word.isdigit():
            word = nearest(word, names, 0.65) or word
        stems += names.get(word, word).split("_")
    return stems


def _weight(stem: str) -> int:
    return 1 if stem.isdigit() else 3


def partner_in(line: str, names: Sequence[str], seat: int) -> tuple[str, int | None]:
    """A line without the name of whom the exchange is with, and that seat. None is the stock."""
    if _is_an_exchange(line):
        return line, None
    words = line.split()[:60]
    for first in range(len(words)):
        is_led_in = first > 0 and vocabulary.plain(words[first - 1]) in _BEFORE_A_PARTNER
        for end in range(min(first + 4, len(words)), first, -1):
            named = seat_named(" ".join(words[first:end]).rstrip(".,:!?"), names)
            # A name that opens the line says who speaks, and any other says who listens.
            if named is not None and (named == seat) == (first == 0):
                rest = " ".join(words[: first - is_led_in] + words[end:])
                return partner_in(rest, names, seat) if first == 0 else (rest, named)
    *before, link, name = ["", "", *words]
    if vocabulary.plain(link) in _BEFORE_A_PARTNER and _is_an_exchange(rest := " ".join(before)):
        others = {vocabulary.plain(names[n]): n for n in range(len(names)) if n != seat}
        if near := nearest(vocabulary.plain(name), others):  # Such as the Polish "z Tomkiem".
            return rest, others[near]
        raise no_partner(names, seat)
    return line, None


def _is_an_exchange(text: str) -> bool:
    try:
        return bool([read_wish(side) for side in sides_in(text).values()])
    except sf.BadInput:
        return False


def no_partner(names: Sequence[str], seat: int) -> sf.BadInput:
    """The error for an offer to nobody at this table."""
    if choices := " or ".join(f'"to {name}"' for n, name in enumerate(names) if n != seat):
        return sf.BadInput(f"End the offer with {choices}.")
    return sf.BadInput("There is nobody to trade with but the stock.")


def needs_multiples(line: str, rules: sf.Rules) -> bool:
    """Whether the exchange in a line exists only with `multiples`."""

    def exists(under: sf.Rules) -> bool:
        try:
            exchange = sf.Exchange.parse(line)
            return bool(under.after_exchange(exchange.give, exchange))
        except sf.BadInput:
            return False

    return not exists(rules) and exists(rules.replace(multiples=True))


def plain(error: Exception) -> str:
    """A library error as one line, without what only a programmer needs."""
    text = re.sub(r"^Seat \d+, turn \d+: ", "", " ".join(str(error).split()))
    return re.sub(r" (The choices are|To make no exchange, use None)[^.]*\.", "", text)


def cause(error: Exception) -> str:
    """`plain`, without the library's own guess, which may not be legal at this table."""
    return re.sub(r" Did you mean [^?]*\?|: try [^.]*", "", plain(error))
