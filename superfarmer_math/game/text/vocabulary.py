"""The words that people may type, in English, Polish and Danish. Output is always English.

A row holds the word that the library uses, then the other ways to say it in each language. In a
noun's cell the singular forms stand before the bar, and the plural ones after it.
"""

import codecs
import collections
import functools
import itertools
import re
import unicodedata

WORDS: dict[str, tuple[str, str, str]] = {
    # Animals and faces.
    "rabbit": (
        "rabbit | rabbits",
        "królik królika królikowi królikiem króliku króliczek króliczka | króliki królików "
        "królikom królikami królikach króliczki króliczków",
        "kanin kaninen | kaniner kaninerne",
    ),
    "sheep": (
        "sheep | sheep sheeps",
        "owca owcy owcę owcą owieczka owieczkę | owce owiec owcom owcami owcach owieczki owieczek",
        "får fåret | får fårene",
    ),
    "pig": (
        "pig | pigs",
        "świnia świni świnię świnią świnka świnkę | świnie świń świniom świniami świniach świnki "
        "świnek",
        "gris grisen svin svinet | grise grisene svin svinene",
    ),
    "cow": (
        "cow | cows",
        "krowa krowie krowę krową krówka krówkę | krowy krów krowom krowami krowach krówki krówek",
        "ko koen | køer køerne",
    ),
    "horse": (
        "horse | horses",
        "koń konia koniowi koniem koniu konik konika | konie koni koniom końmi koniach koniki",
        "hest hesten | heste hestene",
    ),
    "dog": (
        "dog | dogs",
        "pies psa psu psem psie piesek pieska | psy psów psom psami psach pieski piesków",
        "hund hunden | hunde hundene",
    ),
    "badger": (
        "badger | badgers",
        "borsuk borsuka borsukowi borsukiem borsuku | borsuki borsuków",
        "grævling grævlingen | grævlinger grævlingerne",
    ),
    "fox": ("fox | foxes", "lis lisa lisowi lisem lisie | lisy lisów", "ræv ræven | ræve rævene"),
    "wolf": (
        "wolf | wolves",
        "wilk wilka wilkowi wilkiem wilku | wilki wilków",
        "ulv ulven | ulve ulvene",
    ),
    # A dog's size, before or after the noun.
    "small": ("small little", "mały małego małemu małym małe małych małymi", "lille små"),
    "big": ("big large", "duży dużego dużemu dużym duże dużych dużymi", "stor store"),
    # What joins animals into herds, and herds into exchanges.
    "and": ("plus", "i oraz", "og samt"),
    "for": ("to into with", "za na", "til mod med"),
    "give": (
        "trade swap exchange sell pay",
        "daj daję oddaj oddaję wymień wymieniam zamień zamieniam sprzedaj sprzedaję dam "
        "oddam wymienię zamienię sprzedam",
        "giv giver byt bytter veksl veksler sælg sælger",
    ),
    "buy": ("get take", "kup kupuję kupię weź biorę wezmę", "køb køber tag tager"),
    "the": ("my", "", "den det min mit mine"),
    "nothing": ("empty none", "nic", "intet ingenting"),
    # Counts.
    "zero": ("no", "", "nul ingen"),
    "one": ("", "jeden jedna jedno jedną jednego jednej jednym", "en et ét én"),
    "two": ("", "dwa dwie dwóch dwu dwoma dwiema", "to"),
    "three": ("", "trzy trzech trzema", "tre"),
    "four": ("", "cztery czterech czterema", "fire"),
    "five": ("", "pięć pięciu", "fem"),
    "six": ("", "sześć sześciu", "seks"),
    "seven": ("", "siedem siedmiu", "syv"),
    "eight": ("", "osiem ośmiu", "otte"),
    "nine": ("", "dziewięć dziewięciu", "ni"),
    "ten": ("", "dziesięć dziesięciu", "ti"),
    "eleven": ("", "jedenaście jedenastu", "elleve"),
    "twelve": ("", "dwanaście dwunastu", "tolv"),
    "thirteen": ("", "trzynaście trzynastu", "tretten"),
    "fourteen": ("", "czternaście czternastu", "fjorten"),
    "fifteen": ("", "piętnaście piętnastu", "femten"),
    "sixteen": ("", "szesnaście szesnastu", "seksten"),
    "seventeen": ("", "siedemnaście siedemnastu", "sytten"),
    "eighteen": ("", "osiemnaście osiemnastu", "atten"),
    "nineteen": ("", "dziewiętnaście dziewiętnastu", "nitten"),
    "twenty": ("", "dwadzieścia dwudziestu", "tyve"),
    "thirty": ("", "trzydzieści trzydziestu", "tredive tredve"),
    "forty": ("", "czterdzieści czterdziestu", "fyrre"),
    "fifty": ("", "pięćdziesiąt pięćdziesięciu", "halvtreds"),
    "sixty": ("", "sześćdziesiąt sześćdziesięciu", "tres"),
    "seventy": ("", "siedemdziesiąt siedemdziesięciu", "halvfjerds"),
    "eighty": ("", "osiemdziesiąt osiemdziesięciu", "firs"),
    "ninety": ("", "dziewięćdziesiąt dziewięćdziesięciu", "halvfems"),
}
ENGLISH, POLISH, DANISH = LANGUAGES = range(3)

_COUNTING = list(WORDS)[list(WORDS).index("zero") :]
NUMBERS = dict(zip(_COUNTING, [*range(20), *range(20, 100, 10)], strict=True))
UNITS, TENS = _COUNTING[1:10], _COUNTING[20:]

_SIZES = ("small", "big")
_NOUNS = [word for word, cells in WORDS.items() if "|" in cells[ENGLISH]]
_WITHOUT_ACCENT = str.maketrans({"ł": "l", "ø": "o", "æ": "a"})  # Unicode cannot take these apart.
_AS_TWO_LETTERS = str.maketrans({"å": "aa", "ø": "oe", "æ": "ae"})


def plain(text: str) -> str:
    """In lower case and without diacritics: "Świń" is "swin"."""
    apart = unicodedata.normalize("NFD", text).lower().translate(_WITHOUT_ACCENT)
    return "".join(sign for sign in apart if not unicodedata.combining(sign))


def letters_of(text: str) -> str:
    """As `plain`, in any Unicode form, and without what stands between or after a name's words."""
    return re.sub(r"[\s_-]+", "", plain(unicodedata.normalize("NFKC", text))).removesuffix(".")


def _typed(cell: str) -> set[str]:
    """Each plain spelling of a cell's words. Danes without their keys write "får" as "faar"."""
    words = cell.replace("|", " ").split()
    return {plain(each) for word in words for each in (word, word.translate(_AS_TWO_LETTERS))}


@functools.cache
def names() -> dict[str, str]:
    """The library's name for each noun, under the noun's letters. "dog" is one of no size."""
    found: dict[str, str] = {}
    for language in LANGUAGES:
        found |= {form: noun for noun in _NOUNS for form in _typed(WORDS[noun][language])}
        for size in _SIZES:
            for words in itertools.product(*(_typed(WORDS[w][language]) for w in (size, "dog"))):
                found["".join(words)] = found["".join(words[::-1])] = f"{size}_dog"
    return found


@functools.lru_cache(maxsize=256)
def may_be(name: str, *, plural: bool) -> bool:
    """Whether a name in lower case can be plural, or can be singular. "sheep" can be both."""
    cells = [cell.split("|") for noun in _NOUNS for cell in WORDS[noun]]
    forms = " ".join(cell[plural] for cell in cells)
    if not name.isascii() and any(name in half.split() for cell in cells for half in cell):
        return name in forms.split()  # Diacritics tell the singular "owcę" from the plural "owce".
    sizes = "|".join(_typed(" ".join(cell for size in _SIZES for cell in WORDS[size])))
    return bool(re.fullmatch(f"({sizes})?({'|'.join(_typed(forms))})({sizes})?", letters_of(name)))


@functools.cache
def _small_words(language: int) -> dict[str, str]:
    """The English for each of a language's words that is no part of a name."""
    rows = (word for word in WORDS if word not in (*_NOUNS, *_SIZES))
    found = {form: word for word in rows for form in _typed(WORDS[word][language])}
    if language == DANISH:  # Danish says 36 as "six-and-thirty", in one word.
        for unit, ten in itertools.product(UNITS, TENS):
            for parts in itertools.product(*(_typed(WORDS[w][DANISH]) for w in (unit, ten))):
                found["og".join(parts)] = f"{ten} {unit}"
    return found


@functools.cache
def _nouns_of(language: int) -> set[str]:
    return {form for noun in _NOUNS for form in _typed(WORDS[noun][language])}


def translated(text: str) -> str:
    """The text with its counts and small words as the library says them. Names are left alone.

    "to" is English, and also Danish for two. The language of the animals decides.
    """
    words = re.split(r"(\w+)", unicodedata.normalize("NFKC", text))
    typed = list(map(plain, words))
    spoken = [language for language in LANGUAGES if _nouns_of(language).intersection(typed)]
    english = collections.ChainMap(*map(_small_words, [*reversed(spoken), *LANGUAGES]))
    return "".join(map(english.get, typed, words))


def decoded(data: bytes) -> str:
    """A file's text, in UTF-8, UTF-16 or the old Windows code page of Poland or of Denmark."""
    if data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        return data.decode("utf-16", errors="replace")
    try:
        return data.decode("utf-8-sig")
    except UnicodeDecodeError:
        known = {form for cells in WORDS.values() for cell in cells for form in cell.split()}
        pages = ("utf-8-sig", "cp1250", "cp1252")
        readings = (data.decode(page, errors="replace") for page in pages)
        return max(readings, key=lambda text: len(known & set(re.findall(r"\w+", text.lower()))))
