"""The words that people may type, in English, Polish and Danish. Output is always English.

A row of `WORDS` holds the word that the library uses, then other ways to say it in each language.
As in a dictionary, "-a" is an ending for the word or the "stem-" before it. An underscore joins
the words of a phrase. In a noun's cell the singular forms stand before the bar, and the plural ones
after it. `read_name` says which of the game's names a typed word means.
"""

import collections
import difflib
import functools
import itertools
import re
import unicodedata
from collections.abc import Collection, Iterable
from typing import Literal

from superfarmer_math.game.pieces import DOGS
from superfarmer_math.support.display import short_repr
from superfarmer_math.support.errors import BadInput, TooLarge

WORDS: dict[str, tuple[str, str, str]] = {
    # Animals and faces.
    "rabbit": (
        "rabbit | rabbits",
        "królik -a -owi -iem -u króliczek króliczk- -a -owi -iem -u | "
        "królik- -i -ów -om -ami -ach króliczk- -i -ów -om -ami -ach",
        "kanin -en -ens | kaniner -ne -nes",
    ),
    "sheep": (
        "sheep | sheep -s",
        "owc- -a -y -ę -ą -o owieczk- -a -ę -ą -o owieczce | "
        "owiec owc- -e -om -ami -ach owieczek owieczk- -i -om -ami -ach",
        "får -et -ets | får -ene -enes",
    ),
    "pig": (
        "pig | pigs",
        "świni -a -ę -ą -o śwink- -a -ę -ą -o śwince | "
        "świń świni- -e -om -ami -ach świnek śwink- -i -om -ami -ach",
        "gris -en -ens svin -et -ets | grise -ne -nes svin -ene -enes",
    ),
    "cow": (
        "cow | cows",
        "krow- -a -ie -ę -ą -o krówk- -a -ę -ą -o krówce | "
        "krów krow- -y -om -ami -ach krówek krówk- -i -om -ami -ach",
        "ko -en -ens | køer -ne -nes",
    ),
    "horse": (
        "horse | horses",
        "koń koni- -a -owi -em -u konik -a -owi -iem -u | "
        "końmi koni -e -om -ami -ach konik- -i -ów -om -ami -ach",
        "hest -en -ens | heste -ne -nes",
    ),
    "dog": (
        "dog | dogs",
        "pies ps- -a -u -em -ie piesek piesk- -a -owi -iem -u | "
        "ps- -y -ów -om -ami -ach piesk- -i -ów -om -ami -ach",
        "hund -en -ens | hunde -ne -nes",
    ),
    "badger": (
        "badger | badgers",
        "borsuk -a -owi -iem -u | borsuk- -i -ów -om -ami -ach",
        "grævling -en -ens | grævlinger -ne -nes",
    ),
    "fox": (
        "fox | foxes",
        "lis -a -owi -em -ie lisek liska | lis- -y -ów -om -ami -ach",
        "ræv -en -ens | ræve -ne -nes",
    ),
    "wolf": (
        "wolf | wolves",
        "wilk -a -owi -iem -u | wilk- -i -ów -om -ami -ach",
        "ulv -en -ens | ulve -ne -nes",
    ),
    # A dog's size, before or after the noun.
    "small": ("small little", "mał- -y -ego -emu -ym -e -ych -ymi", "lille små"),
    "big": ("big large", "duż- -y -ego -emu -ym -e -ych -ymi", "stor -e"),
    # What joins animals into herds, and herds into exchanges.
    "and": ("plus", "i oraz", "og samt"),
    "for": (
        "to with against in_exchange_for in_return_for",
        "za w_zamian_za",
        "til mod med i_bytte_for i_bytte_med til_gengæld_for",
    ),
    "into": ("", "na", "om_til"),
    "give": (
        "gives giving gave trad- -e -es -ed -ing swap -s -ped -ping exchang- -e -es -ed -ing "
        "chang- -e -es -ed -ing convert -s -ed sell -s -ing sold pay -s -ing paid offer -s -ed "
        "spend -s spent use -s turn -s trade_in hand_over give_up",
        "da- -j -ję -je -m -ć -łem -łam odda- -j -ję -je -m -ć -łem -łam "
        "sprzeda- -j -ję -je -m -ć -łem -łam wymień wymiana wymieni- -am -a -ę -ć -łem -łam -my "
        "zamień zamiana zamieni- -am -a -ę -ć -łem -łam -my płac- -ę -i zapłać "
        "zapłac- -ę -ić -iłem -iłam oferuję",
        "giv -e -er gav byt -te -ter -tede -tet veksl -e -er -ede sælg -e -er solgte "
        "betal -e -er -te tilbyd -e -er",
    ),
    "buy": (
        "buys buying bought get -s -ting got take -s took want -s -ed need -s like receive -s -d "
        "purchase -s -d ask_for can_i_have may_i_have could_i_have will_have to_have "
        "let_me_have",
        "kup -uję -uje -ię -ić -iłem -iłam -imy weź wezmę wziąć wziąłem wzięłam biorę bierze "
        "chc- -ę -e -emy -iałbym -iałabym proszę poproszę dasz potrzebuję "
        "dosta- -ję -nę -ć -łem -łam otrzym- -uję -ać",
        "køb -e -er -te tag -e -er tog få fik jeg_får får_jeg ønsker modtager bede_om "
        "vil_have gerne_have jeg_have du_give_mig giver_du_mig",
    ),
    "have": ("", "mam", "har"),
    "me": ("us", "mi nam", "mig os"),
    "you": ("", "ci tobie", "dig"),
    "my": ("our", "mój moj- -a -e -ą -ego -ej -ich -imi swój swoj- -e -ą -ego -ich", "min -e mit"),
    "your": ("", "twój twoj- -a -e -ą -ego -ej -ich -imi", "din -e dit"),
    # What changes nothing.
    "the": (
        "please can could may would will shall let let_me just now then we "
        "from_the_stock with_the_stock to_the_stock",
        "czy mogę można teraz sobie się o",
        "den det de jeg vi vil -le gerne kan må at ud nu tak venligst lad_mig lad_os",
    ),
    "nothing": ("empty none", "nic", "intet ingenting"),
    # Counts.
    "zero": ("no nil nought without", "żaden żadn- -a -e -ego -ej -ych bez brak", "nul ingen uden"),
    "one": ("", "jeden jedn- -a -o -ą -ego -ej -emu -ym", "en et ét én"),
    "two": ("", "dw- -a -ie -óch -u -óm -om -oma -iema -oje -ojga", "to"),
    "three": ("", "trz- -y -ech -em -ema troje trojga", "tre"),
    "four": ("", "czter- -y -ech -em -ema czworo czworga", "fire"),
    "five": ("", "pięć pięci- -u -oma -oro", "fem"),
    "six": ("half_a_dozen", "sześć sześci- -u -oma -oro pół_tuzina", "seks"),
    "seven": ("", "siedem siedmi- -u -oma -oro", "syv"),
    "eight": ("", "osiem ośmi- -u -oma -oro", "otte"),
    "nine": ("", "dziewięć dziewięci- -u -oma -oro", "ni"),
    "ten": ("", "dziesięć dziesięci- -u -oma -oro", "ti"),
    "eleven": ("", "jedenaście jedenast- -u -oma", "elleve"),
    "twelve": ("dozen a_dozen", "dwanaście dwunast- -u -oma tuzin -em", "tolv et_dusin"),
    "thirteen": ("", "trzynaście trzynast- -u -oma", "tretten"),
    "fourteen": ("", "czternaście czternast- -u -oma", "fjorten"),
    "fifteen": ("", "piętnaście piętnast- -u -oma", "femten"),
    "sixteen": ("", "szesnaście szesnast- -u -oma", "seksten"),
    "seventeen": ("", "siedemnaście siedemnast- -u -oma", "sytten"),
    "eighteen": ("", "osiemnaście osiemnast- -u -oma", "atten"),
    "nineteen": ("", "dziewiętnaście dziewiętnast- -u -oma", "nitten"),
    "twenty": ("", "dwadzieścia dwudziest- -u -oma", "tyve"),
    "thirty": ("", "trzydzieści trzydziest- -u -oma", "tredive tredve"),
    "forty": ("", "czterdzieści czterdziest- -u -oma", "fyrre"),
    "fifty": ("", "pięćdziesiąt pięćdziesięci- -u -oma", "halvtreds"),
    "sixty": ("", "sześćdziesiąt sześćdziesięci- -u -oma", "tres"),
    "seventy": ("", "siedemdziesiąt siedemdziesięci- -u -oma", "halvfjerds"),
    "eighty": ("", "osiemdziesiąt osiemdziesięci- -u -oma", "firs"),
    "ninety": ("", "dziewięćdziesiąt dziewięćdziesięci- -u -oma", "halvfems"),
}
ENGLISH, POLISH, DANISH = LANGUAGES = range(3)

_COUNTING = list(WORDS)[list(WORDS).index("zero") :]
NUMBERS = dict(zip(_COUNTING, [*range(20), *range(20, 100, 10)], strict=True))
UNITS, TENS = _COUNTING[1:10], _COUNTING[20:]
TRUTHS = {"yes": True, "true": True, "no": False, "false": False}
MOST_MARKS = 100
"""Combining marks in a row. Unicode's normal forms sort them, in quadratic time."""

_SIZES = ("small", "big")
_NOUNS = [word for word, cells in WORDS.items() if "|" in cells[ENGLISH]]
_LONGEST_PHRASE = 3
_WITHOUT_ACCENT = str.maketrans({"ł": "l", "ø": "o", "æ": "a"})  # Unicode cannot take these apart.
_AS_TWO_LETTERS = str.maketrans({"å": "aa", "ø": "oe", "æ": "ae"})

_ENCODINGS = ("utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "cp1250", "cp1252")
# The Polish and the Danish code page show some of each other's accents as other letters.
_IN_THE_OTHER_PAGE = str.maketrans("øåæśćź", "řĺćœæÿ")


def check_marks(text: str) -> None:
    """Refuses, in linear time, a text that would be slow to normalise."""
    if text.isascii():
        return
    marks = [s for s in set(text) if unicodedata.combining(unicodedata.normalize("NFKD", s)[0])]
    if marks and re.search(f"[{''.join(sorted(marks))}]{{{MOST_MARKS + 1}}}", text):
        raise TooLarge(
            f"The text is past the limit of {MOST_MARKS} accents or other combining marks on one "
            "letter. Remove them."
        )


def normalized(text: str, form: Literal["NFC", "NFD", "NFKC"] = "NFKC") -> str:
    """`unicodedata.normalize`, for a user's text."""
    check_marks(text)
    return unicodedata.normalize(form, text)


def plain(text: str) -> str:
    """In lower case and without diacritics: "Świń" is "swin"."""
    apart = normalized(text, "NFD").lower().translate(_WITHOUT_ACCENT)
    return "".join(sign for sign in apart if not unicodedata.combining(sign))


def letters_of(text: str) -> str:
    """As `plain`, in any Unicode form, and without what stands between or after a name's words."""
    return re.sub(r"[\s_-]+", "", plain(normalized(text))).removesuffix(".")


@functools.cache
def forms(cell: str) -> tuple[str, ...]:
    """The words of a cell, written out."""
    found, stem = [], ""
    for word in cell.replace("|", " ").split():
        if word.startswith("-"):
            found.append(stem + word[1:])
        elif (stem := word.removesuffix("-")) == word:
            found.append(word)
    return tuple(found)


@functools.cache
def typed(cell: str) -> frozenset[str]:
    """Each plain spelling of a cell's words. Danes without their keys write "får" as "faar"."""
    words = " ".join(forms(cell))
    spellings = words, words.translate(_AS_TWO_LETTERS), words.translate(_IN_THE_OTHER_PAGE)
    return frozenset(plain(" ".join(spellings)).split())


@functools.cache
def names() -> dict[str, str]:
    """The library's name for each noun, under the noun's letters. "dog" is one of no size."""
    found: dict[str, str] = {}
    for language in LANGUAGES:
        found |= {form: noun for noun in _NOUNS for form in typed(WORDS[noun][language])}
        for size in _SIZES:
            for words in itertools.product(*(typed(WORDS[w][language]) for w in (size, "dog"))):
                found["".join(words)] = found["".join(words[::-1])] = f"{size}_dog"
    return found


@functools.lru_cache(maxsize=256)
def may_be(name: str, *, plural: bool) -> bool:
    """Whether a name in lower case can be plural, or can be singular. "sheep" can be both."""
    cells = [cell for noun in _NOUNS for cell in WORDS[noun]]
    such = " ".join(cell.split("|")[plural] for cell in cells)
    if not name.isascii() and name in forms(" ".join(cells)):
        return name in forms(such)  # Diacritics tell the singular "owcę" from the plural "owce".
    sizes = "|".join(typed(" ".join(cell for size in _SIZES for cell in WORDS[size])))
    return re.sub(f"^({sizes})(?=[dhp])|({sizes})$", "", letters_of(name)) in typed(such)


@functools.cache
def _small_words(language: int) -> dict[str, str]:
    """The English for each of a language's words and phrases that is no part of a name."""
    rows = (word for word in WORDS if word not in (*_NOUNS, *_SIZES))
    found = {form: word for word in rows for form in typed(WORDS[word][language])}
    if language == DANISH:  # Danish says 36 as "six-and-thirty".
        for unit, ten in itertools.product(UNITS, TENS):
            for parts in itertools.product(*(typed(WORDS[w][DANISH]) for w in (unit, ten))):
                found["og".join(parts)] = found["_og_".join(parts)] = f"{ten} {unit}"
    return {form.replace("_", " "): word for form, word in found.items()}


@functools.cache
def _nouns_of(language: int) -> set[str]:
    return {form for noun in _NOUNS for form in typed(WORDS[noun][language])}


def translated(text: str) -> str:
    """The text with its counts and small words as the library says them. Names are left alone.

    "to" is English, and also Danish for two. The language of the animals decides.
    """
    parts = re.split(r"(\w+)", normalized(text))  # The words are at the odd places.
    bare = [re.sub(" +", " ", plain(part)) for part in parts]
    spoken = [language for language in LANGUAGES if _nouns_of(language).intersection(bare)]
    english = collections.ChainMap(*map(_small_words, [*reversed(spoken), *LANGUAGES]))
    for first in range(1, len(parts), 2):
        for end in range(min(first + 2 * _LONGEST_PHRASE - 1, len(parts) - 1), first, -2):
            if bare[first] and (word := english.get("".join(bare[first:end]))):
                parts[first:end] = word, *[""] * (end - first - 1)
                bare[first:end] = [""] * (end - first)
    return "".join(parts)


def count_word(word: str) -> str:
    """`translated`, for one word where a count may stand. There "to" is the Danish two."""
    return "two" if word == "to" else translated(word)


def decoded(data: bytes) -> str:
    """A file's text, in UTF-8, UTF-16 or the old Windows code page of Poland or of Denmark."""
    import chardet  # Most calls read no file.

    # The English lines would drown a Polish name. No line of UTF-16 is left out.
    telling = b"".join(line for line in data.splitlines(True) if not line.isascii() or 0 in line)
    found = chardet.detect(telling, include_encodings=_ENCODINGS, max_bytes=len(data) + 1)
    text = data.decode(found["encoding"] or "utf-8", errors="replace")
    check_marks(text)
    return text


def match_name(text: object, choices: Collection[str]) -> str | None:
    """The one of `choices` that `text` means, or None.

    It may be in any letter case, singular or plural, and an animal's in any language.
    """
    if not isinstance(text, str):
        return None
    letters = letters_of(text)
    if (noun := names().get(letters)) and noun in choices:
        return noun
    spellings = letters, letters.removesuffix("s")
    return next((name for name in choices if name.replace("_", "") in spellings), None)


def read_name(text: object, choices: Collection[str], what: str) -> str:
    """The name that `text` means, or an error that offers the nearest."""
    if isinstance(text, str):
        if text in choices:
            return str(text)
        if name := match_name(text, choices):
            return name
        if match_name(text, ["dog"]) and set(DOGS) <= set(choices):
            raise BadInput(f"Which dog is {short_repr(text)}? Write 'small_dog' or 'big_dog'.")
        if nearest := _nearest(letters_of(text)[:60], choices):
            raise BadInput(
                f"Unknown {what} {short_repr(text)}. Did you mean {nearest!r}? "
                f"The choices are {', '.join(choices)}."
            )
    raise BadInput(f"Unknown {what} {short_repr(text)}. The choices are {', '.join(choices)}.")


def _nearest(letters: str, choices: Collection[str]) -> str | None:
    """There are so many inflected forms that one must be much closer to count as a slip."""
    forms = {form: noun for form, noun in names().items() if noun in choices}
    if close := difflib.get_close_matches(letters, forms, n=1, cutoff=0.8):
        return forms[close[0]]
    return next(iter(difflib.get_close_matches(letters, choices, n=1, cutoff=0.55)), None)


def read_names(texts: object, choices: Collection[str], what: str) -> tuple[str, ...]:
    """One name or several, without repeats and in the order of `choices`."""
    if isinstance(texts, str):
        parts = re.split(r"[,;]|\band\b", translated(texts), flags=re.IGNORECASE)
        texts = [part for part in parts if part.strip()]
    if not isinstance(texts, Iterable):
        raise BadInput(f"Expected a list of {what} names, not {short_repr(texts)}.")
    named = {read_name(text, choices, what) for text in texts}
    return tuple(name for name in choices if name in named)
