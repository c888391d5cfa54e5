"""Reading herds and exchanges from words, such as "6 rabbits and a sheep for a pig"."""

import re
import unicodedata

from superfarmer_math.game.words import PIECES, read_name, spoken
from superfarmer_math.support.checks import quoted, whole_number
from superfarmer_math.support.errors import BadInput

_NUMBER = r"[-+]?[0-9]+(?:\.[0-9]+)?"
_NAME = r"[^\W\d]+(?:[ -][^\W\d]+)??"
_COUNT_FIRST = re.compile(rf"(?P<count>{_NUMBER}) ?(?:x )?(?P<name>{_NAME})(?: (?=[-+0-9])|$)")
_NAME_FIRST = re.compile(
    rf"(?P<name>{_NAME})(?P<link> ?[=: ] ?)(?P<count>[-+]?[0-9][^ ]*|true|false)(?: |$)"
)
_COUNTING = (
    "zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen "
    "sixteen seventeen eighteen nineteen"
)
_DIGITS = {"no": "0", "a": "1", "an": "1"} | {w: str(n) for n, w in enumerate(_COUNTING.split())}
_COUNTING_TENS = "twenty thirty forty fifty sixty seventy eighty ninety"
_TENS = dict(zip(_COUNTING_TENS.split(), "23456789", strict=True))
_PAST_NINETEEN = re.compile(
    rf"\b({'|'.join(_TENS)})(?:[ -]({'|'.join(_COUNTING.split()[1:10])}))?\b"
)
_LONGEST_TEXT = 1000


def read_counts(text: str) -> dict[str, int]:
    """The counts that a text gives, under the names of their pieces."""
    if not isinstance(text, str) or len(text) > _LONGEST_TEXT:
        raise BadInput(f'Expected a short text like "6 rabbits, 1 pig", not {quoted(text)}.')
    if re.search(r"\d[\u00b2\u00b3\u00b9\u2070-\u2089]", text):  # Tidying would join them.
        raise BadInput(f"Cannot read {quoted(text)}: write counts in plain digits.")
    words = _tidied(text)
    if written_as_code := re.fullmatch(r"herd\((.*)\)", words):
        words = written_as_code[1] or "nothing"
    if words in ("nothing", "empty", "none", "0"):
        return {}
    if re.search(r"[0-9],[0-9]", words) and not re.search("[=:]", words):
        raise BadInput(f"Cannot read {quoted(text)}: write whole counts, without commas.")
    parts = [part.strip() for part in re.split(r"[,;&+]|\band\b", words)]
    if not any(parts):
        raise BadInput(f'{quoted(text)} names no animal. For an empty herd, write "nothing".')
    counts = dict.fromkeys(PIECES, 0)
    for part in parts:
        for piece, count in _read_part(part):
            counts[piece] += count
    return counts


def read_sides(text: str) -> tuple[dict[str, int], dict[str, int]]:
    """The counts that the text of an exchange gives and gets."""
    example = 'Write an exchange as "6 rabbits for 1 sheep".'
    if not isinstance(text, str) or len(text) > _LONGEST_TEXT:
        raise BadInput(f"Expected a short text, not {quoted(text)}. {example}")
    verb = re.match(r"\W*(?:(buy)|give|trade|swap|exchange|sell)\b", text, re.I)
    buys = bool(verb and verb[1])
    between = r"\b(?:for|with)\b" if buys else r"\bfor\b|[-=]+>|\u2192"
    sides = re.split(between, text[verb.end() if verb else 0 :], flags=re.I)
    if len(sides) != 2 or not all(map(str.strip, sides)):
        raise BadInput(f"Cannot read {quoted(text)}. {example}")
    give, get = map(read_counts, sides[::-1] if buys else sides)
    return give, get


def _tidied(text: str) -> str:
    """In lower case and with digits for counts, single spaces, and semicolons between lines."""
    text = unicodedata.normalize("NFKC", text).lower().replace("\u00d7", "x")
    lines = text.strip("\ufeff\"' \t\r\n").splitlines()
    words = " ".join(";".join(lines).split()).removesuffix(".").replace("the badger", "badger")
    words = _PAST_NINETEEN.sub(lambda said: _TENS[said[1]] + _DIGITS[said[2] or "zero"], words)
    return re.sub(r"\w+", lambda word: _DIGITS.get(word[0], word[0]), words)


def _read_part(part: str) -> list[tuple[str, int]]:
    """The pieces in a stretch of text without separators, such as "6 rabbits 1 pig"."""
    pieces: list[tuple[str, int]] = []
    loose = None  # A count between two names, with nothing to tie it to the first.
    while part:
        match = _COUNT_FIRST.match(part) or _NAME_FIRST.match(part)
        if match is None:
            if not re.fullmatch(_NAME, part):
                raise BadInput(f'Cannot read {quoted(part)}. Write a herd as "6 rabbits, 1 pig".')
            piece = read_name(part, PIECES, "animal")
            if loose and (piece != "badger" or not all(count for _, count in pieces)):
                raise BadInput(
                    f"The count {loose['count']} after {quoted(loose['name'])} is ambiguous: it "
                    "may belong to the animal before or after it. Put a comma between the animals."
                )
            if part.endswith("s") or piece == "sheep":
                raise BadInput(f'How many {part}? Write a count, as in "2 {spoken(piece, 2)}".')
            return [*pieces, (piece, 1)]
        piece, count = read_name(match["name"], PIECES, "animal"), match["count"]
        number = int(count) if re.fullmatch("[-+]?[0-9]+", count) else count
        pieces.append((piece, whole_number(number, f"The count of {spoken(piece, 2)}")))
        if match.groupdict().get("link") != " ":
            loose = None
        elif number != 1:  # A name alone counts as 1, so both readings of a 1 agree.
            loose = match
        part = part[match.end() :]
    return pieces
