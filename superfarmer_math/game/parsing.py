"""Reading herds and exchanges from words, such as "6 rabbits and a sheep for a pig"."""

import re
from collections.abc import Iterator

from superfarmer_math.game.pieces import PIECES, display_name
from superfarmer_math.game.vocabulary import (
    NUMBERS,
    TENS,
    UNITS,
    may_be,
    names,
    normalized,
    plain,
    read_name,
    translated,
)
from superfarmer_math.support.display import short_repr
from superfarmer_math.support.errors import BadInput, whole_number

_NUMBER = r"[-+]?[0-9]+(?:\.[0-9]+)?"
_NAME = r"[^\W\d]+(?:[ -][^\W\d]+)??"
_COUNT_FIRST = re.compile(rf"(?P<count>{_NUMBER}) ?(?:x )?(?P<name>{_NAME})(?: (?=[-+0-9])|$)")
_NAME_FIRST = re.compile(
    rf"(?P<name>{_NAME})(?P<link> ?[=: ] ?| x ?)(?P<count>[-+]?[0-9][^ ]*|true|false)(?: |$)"
)
_DIGITS = {"a": "1", "an": "1"} | {word: str(number) for word, number in NUMBERS.items()}
_PAST_TWENTY = re.compile(rf"\b({'|'.join(TENS)})[ -]({'|'.join(UNITS)})\b")
_EXCHANGE_AS_CODE = re.compile(r"exchange\(give=(herd\(.*\)), ?get=(herd\(.*\))\)", re.IGNORECASE)
_AROUND = "\ufeff\"'\u201c\u201d\u201e\u00ab\u00bb \t\r\n"
_BULLETS = "\u2022\u25e6\u2023\u2043\u25aa\u25cf\u00b7"
_SIGNED_LINE = re.compile(r"[-+\u2013\u2014\u2212].+")  # Before several lines it is a bullet.
_LONGEST_TEXT = 1000

# A sentence's shape has an H for each herd, and the first letter of each of these words.
_GRAMMAR = re.compile(r"\b(give|buy|for|into|have|me|you)\b:?")
_LAST_VERB = "[gbf]+(?=[gb])", ""  # In "want to trade", the last verb counts.
_SAME_SHAPES = _LAST_VERB, ("y?[gb]m", "b"), ("gy|yb", "g"), _LAST_VERB  # "Give me" is to buy.
_SHAPES = {
    "give get": ("HfH", "gHfH", "HgfH", "HfHg", "bHgfH", "gHbH", "hHbH", "HbH", "fHbH"),
    "get give": ("bHfH", "HbfH", "HfHb", "bHgH", "bHgHf", "fHgH", "gfHfH"),
    "give": ("gH", "Hg"),
    "get": ("bH", "Hb", "gfH", "giH"),
}

Wish = dict[str, int | None]
"""Counts under names, where "dog" is either dog and None is any count."""


def read_counts(text: str) -> dict[str, int]:
    """The counts that the text of a herd gives, zeros too, under the pieces that it names."""
    words = _tidied(text, "6 rabbits, 1 pig")
    words = re.sub(r"^(?:and )?have ", "", words)  # "I" is the Polish "and".
    if words.startswith("+") or _SIGNED_LINE.fullmatch(normalized(text).strip(_AROUND)):
        raise BadInput(
            f"{short_repr(text)} begins with a sign, but a herd is no change, and cannot be "
            'negative. Write all that it holds, as in "6 rabbits, 1 pig".'
        )
    return _read_herd(words, text)


def read_sides(text: str) -> tuple[dict[str, int], dict[str, int]]:
    """The counts that the text of an exchange gives, and those that it gets."""
    words = _tidied(text, "6 rabbits for 1 sheep")
    if written_as_code := _EXCHANGE_AS_CODE.fullmatch(text.strip()):
        return read_counts(written_as_code[1]), read_counts(written_as_code[2])
    if len(sides := _sides(words)) != 2:
        raise BadInput(
            f'Cannot read {short_repr(text)}. Write an exchange as "6 rabbits for 1 sheep".'
        )
    give, get = sides["give"], sides["get"]
    return _read_side(give, get, text), _read_side(get, give, text)


def sides_in(text: str) -> dict[str, str]:
    """The words for what a text would "give" and "get". "Buy a pig" has only one of them."""
    return _sides(_tidied(text, "buy a pig"))


def read_wish(side: str) -> Wish:
    """One of `sides_in`, which may leave a count or the size of a dog open."""
    return dict(_pieces_in(side, side, loosely=True))


def _sides(words: str) -> dict[str, str]:
    """Which herd is which follows from the verbs round them. Any other shape has no sides."""
    words, arrows = re.subn(r"[-=]+>|[\u2192\u21d2]", " for ", words)
    if not re.search(r"\b(?:for|into|buy)\b", words):  # The Danish for "sheep" is also "get".
        words = re.sub(r"\band f(?:[åĺ]|aa?)r (?=[0-9]+ \w)", "buy ", words)
    parts = _GRAMMAR.split(words)
    stretches = [re.sub(r"^(?:[ ,;.!?]|and\b)+|(?:[ ,;.!?]|\band)+$", "", p) for p in parts[::2]]
    initials = [word[0] for word in parts[1::2]]
    shape = "".join("H" * bool(s) + w for s, w in zip(stretches, [*initials, ""], strict=True))
    for pattern, same in _SAME_SHAPES:
        shape = re.sub(pattern, same, shape)
    herds = list(filter(None, stretches))
    order = next((order.split() for order in _SHAPES if shape in _SHAPES[order]), [])
    if re.fullmatch("[gb]?H[gb]?iH[gb]?", shape):  # Whatever the verb, "into" leads to what is got.
        order = ["give", "get"]
    if shape == "HfH" and not arrows:  # With no verb, only "my" and "your" turn it round.
        mine = [bool(re.search(r"\bmy\b", h)) - bool(re.search(r"\byour\b", h)) for h in herds]
        order = order[::-1] if mine[0] < mine[1] else order
    return dict(zip(order, map(_unowned, herds), strict=False))


def _unowned(words: str) -> str:
    return re.sub(r"\b(?:my|your) ", "", words)


def _read_side(side: str, other: str, text: str) -> dict[str, int]:
    """Alone, "sheep" may be any number. Against several animals it is one."""
    if may_be(side, plural=False) and re.search(r"[2-9]|[0-9]{2}|[,;]|\band\b", other):
        side = f"1 {side}"
    return _read_herd(side, text)


def _tidied(text: str, example: str) -> str:
    """In lower case, with digits for counts, English small words, and semicolons between lines."""
    if not isinstance(text, str) or len(text) > _LONGEST_TEXT:
        raise BadInput(f'Expected a short text like "{example}", not {short_repr(text)}.')
    if re.search(r"\d[\u00b2\u00b3\u00b9\u2070-\u2089]", text):  # Tidying would join them.
        raise BadInput(f"Cannot read {short_repr(text)}: write counts in plain digits.")
    spelt_out = re.sub(r"(?i)(?<=\w)['\u2019](?:d|ll|m|s)\b", " will", text)
    lines = translated(spelt_out).lower().replace("\u00d7", "x").strip(_AROUND).splitlines()
    words = " ".join(re.sub(r"\bthe\b", "", ";".join(_items(lines))).split()).removesuffix(".")
    words = _PAST_TWENTY.sub(lambda said: str(NUMBERS[said[1]] + NUMBERS[said[2]]), words)
    return re.sub(r"\w+", lambda word: _DIGITS.get(word[0], word[0]), words)


def _items(lines: list[str]) -> Iterator[str]:
    """The lines of a list, without its heading, its bullets or its numbering."""
    lines = [line.strip() for line in lines if line.strip()]
    if lines[1:] and re.fullmatch(r"\D*:", lines[0]) and not _names_an_animal(lines[0]):
        del lines[0]
    # A minus that touches its count is a sign, unless every line of several has one.
    gap = "" if lines[1:] and all(line.startswith("-") for line in lines) else r"\s"
    for number, line in enumerate(lines, 1):
        item = re.sub(rf"^(?:[*\u2013\u2014]|[-+]{gap}|{number}[.)]\s)\s*", "", line)
        item = re.sub(r"(?<=[^\W\d]) [-\u2013\u2014] (?=[0-9]+\W*$)", ": ", item)  # "pigs - 2"
        yield re.sub(f"[{_BULLETS}]", ";", item).removesuffix(".")


def _names_an_animal(text: str) -> bool:
    """Whether any word of a text is an animal's name."""
    return any(word in names() for word in re.findall(r"\w+", plain(text)))


def _read_herd(words: str, text: str) -> dict[str, int]:
    """The counts in the tidied `words`. An error quotes the `text` as it was typed."""
    counts: dict[str, int] = {}
    for piece, count in _pieces_in(_unowned(words), text, loosely=False):
        counts[piece] = counts.get(piece, 0) + (count or 0)
    return counts


def _pieces_in(words: str, text: str, loosely: bool) -> list[tuple[str, int | None]]:
    if written_as_code := re.fullmatch(r"herd\((.*)\)", words):
        words = written_as_code[1] or "nothing"
    if (words := re.sub(r"\bnothing\b", "0", words)) == "0":  # Also in "pigs: none".
        return []
    if re.search(r"[0-9],[0-9]", words) and not re.search("[=:]", words):
        raise BadInput(f"Cannot read {short_repr(text)}: write whole counts, without commas.")
    parts = [part.strip() for part in re.split(r"[,;&+]|\band\b", words)]
    if not any(parts):
        raise BadInput(f'{short_repr(text)} names no animal. For an empty herd, write "nothing".')
    return [piece for part in parts for piece in _read_part(part, loosely)]


def _read_part(part: str, loosely: bool) -> list[tuple[str, int | None]]:
    """The pieces in a stretch of text without separators, such as "6 rabbits 1 pig"."""
    known = (*PIECES, "dog") if loosely else PIECES
    pieces: list[tuple[str, int | None]] = []
    loose = None  # A count between two names, with nothing to tie it to the first.
    while part:
        match = _COUNT_FIRST.match(part) or _NAME_FIRST.match(part)
        if match is None:
            if not re.fullmatch(_NAME, part):
                raise BadInput(
                    f'Cannot read {short_repr(part)}. Write a herd as "6 rabbits, 1 pig".'
                )
            piece = read_name(part, known, "animal")
            if loose and (piece != "badger" or not all(count for _, count in pieces)):
                raise BadInput(
                    f"The count {loose['count']} after {short_repr(loose['name'])} is ambiguous: "
                    "it may belong to the animal before or after it. "
                    "Put a comma between the animals."
                )
            if loosely:
                return [*pieces, (piece, 1 if may_be(part, plural=False) else None)]
            if may_be(part, plural=True):
                raise BadInput(
                    f'How many {part}? Write a count, as in "2 {display_name(piece, 2)}".'
                )
            return [*pieces, (piece, 1)]
        piece, count = read_name(match["name"], known, "animal"), match["count"]
        number = int(count) if re.fullmatch("[-+]?[0-9]+", count) else count
        pieces.append((piece, whole_number(number, f"The count of {display_name(piece, 2)}")))
        if match.groupdict().get("link") != " ":
            loose = None
        elif number != 1:  # A name alone counts as 1, so both readings of a 1 agree.
            loose = match
        part = part[match.end() :]
    return pieces
