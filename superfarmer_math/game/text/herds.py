"""Reading herds and exchanges from words, such as "6 rabbits and a sheep for a pig"."""

import re

from superfarmer_math.game.pieces import PIECES, spoken
from superfarmer_math.game.text.names import read_name
from superfarmer_math.game.text.vocabulary import NUMBERS, TENS, UNITS, may_be, translated
from superfarmer_math.support.checks import quoted, whole_number
from superfarmer_math.support.errors import BadInput

_NUMBER = r"[-+]?[0-9]+(?:\.[0-9]+)?"
_NAME = r"[^\W\d]+(?:[ -][^\W\d]+)??"
_COUNT_FIRST = re.compile(rf"(?P<count>{_NUMBER}) ?(?:x )?(?P<name>{_NAME})(?: (?=[-+0-9])|$)")
_NAME_FIRST = re.compile(
    rf"(?P<name>{_NAME})(?P<link> ?[=: ] ?)(?P<count>[-+]?[0-9][^ ]*|true|false)(?: |$)"
)
_DIGITS = {"a": "1", "an": "1"} | {word: str(number) for word, number in NUMBERS.items()}
_PAST_TWENTY = re.compile(rf"\b({'|'.join(TENS)})[ -]({'|'.join(UNITS)})\b")
_EXCHANGE_AS_CODE = re.compile(r"exchange\(give=(herd\(.*\)), ?get=(herd\(.*\))\)", re.IGNORECASE)
_VERB = re.compile(r"(?:(?:and|jeg) )?(give|buy)\b:?")  # The English "I" is the Polish "and".
_BETWEEN_SIDES = re.compile(r"\bfor\b|[-=]+>|[\u2192\u21d2]|\bbuy\b:?")
_AROUND = "\ufeff\"'\u201c\u201d\u201e\u00ab\u00bb \t\r\n"
_LONGEST_TEXT = 1000


def read_counts(text: str) -> dict[str, int]:
    """The counts that the text of a herd gives, under the names of their pieces."""
    return _read_herd(_tidied(text, "6 rabbits, 1 pig"), text)


def read_sides(text: str) -> tuple[dict[str, int], dict[str, int]]:
    """The counts that the text of an exchange gives, and those that it gets."""
    words = _tidied(text, "6 rabbits for 1 sheep").rstrip("!?")
    if written_as_code := _EXCHANGE_AS_CODE.fullmatch(text.strip()):
        return read_counts(written_as_code[1]), read_counts(written_as_code[2])
    verb = _VERB.match(words)
    rest, buys = (words[verb.end() :], verb[1] == "buy") if verb else (words, False)
    sides = [side.strip(" ,;") for side in _BETWEEN_SIDES.split(rest)]
    if len(sides) != 2 or not all(sides) or (buys and re.search(r"\bbuy\b", rest)):
        raise BadInput(f'Cannot read {quoted(text)}. Write an exchange as "6 rabbits for 1 sheep".')
    give, get = sides[::-1] if buys else sides
    return _read_side(give, get, text), _read_side(get, give, text)


def _read_side(side: str, other: str, text: str) -> dict[str, int]:
    """Alone, "sheep" may be any number. Against several animals it is one."""
    if may_be(side, plural=False) and re.search(r"[2-9]|[0-9]{2}|[,;]|\band\b", other):
        side = f"1 {side}"
    return _read_herd(side, text)


def _tidied(text: str, example: str) -> str:
    """In lower case, with digits for counts, English small words, and semicolons between lines."""
    if not isinstance(text, str) or len(text) > _LONGEST_TEXT:
        raise BadInput(f'Expected a short text like "{example}", not {quoted(text)}.')
    if re.search(r"\d[\u00b2\u00b3\u00b9\u2070-\u2089]", text):  # Tidying would join them.
        raise BadInput(f"Cannot read {quoted(text)}: write counts in plain digits.")
    lines = translated(text).lower().replace("\u00d7", "x").strip(_AROUND).splitlines()
    words = " ".join(re.sub(r"\bthe\b", "", ";".join(lines)).split()).removesuffix(".")
    words = _PAST_TWENTY.sub(lambda said: str(NUMBERS[said[1]] + NUMBERS[said[2]]), words)
    return re.sub(r"\w+", lambda word: _DIGITS.get(word[0], word[0]), words)


def _read_herd(words: str, text: str) -> dict[str, int]:
    """The counts in the tidied `words`. An error quotes the `text` as it was typed."""
    if written_as_code := re.fullmatch(r"herd\((.*)\)", words):
        words = written_as_code[1] or "nothing"
    if words in ("nothing", "0"):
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
            if may_be(part, plural=True):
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
