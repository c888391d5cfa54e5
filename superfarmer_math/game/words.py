"""The game's names, and how what people type is checked and read."""

import difflib
import re
import unicodedata
from collections.abc import Collection, Iterable

from superfarmer_math.support.checks import quoted
from superfarmer_math.support.errors import BadInput

SPECIES = ("rabbit", "sheep", "pig", "cow", "horse")
DOGS = ("small_dog", "big_dog")
ANIMALS = SPECIES + DOGS
PIECES = (*ANIMALS, "badger")
PREDATORS = ("fox", "wolf")
FACES = SPECIES + PREDATORS

RABBIT, SHEEP, PIG, COW, HORSE, SMALL_DOG, BIG_DOG, BADGER = range(len(PIECES))

_IRREGULAR_PLURALS = {"foxes": "fox", "wolves": "wolf"}


def spoken(name: str, count: int = 1) -> str:
    """A piece's name as it is said after a count: "small dogs", "sheep"."""
    return name.replace("_", " ") + ("" if count == 1 or name == "sheep" else "s")


def _spellings(text: str) -> tuple[str, str]:
    """Its bare letters, as they are and in the singular."""
    letters = re.sub(r"[\s_-]+", "", unicodedata.normalize("NFKC", text).lower()).removesuffix(".")
    return letters, _IRREGULAR_PLURALS.get(letters, letters.removesuffix("s"))


def meant(text: object, names: Collection[str]) -> str | None:
    """The one of `names` that `text` means, in any letter case, singular or plural, or None."""
    if not isinstance(text, str):
        return None
    spellings = _spellings(text)
    return next((name for name in names if name.replace("_", "") in spellings), None)


def read_name(text: object, names: Collection[str], what: str) -> str:
    """The name that is `meant`, or an error that offers the nearest."""
    if isinstance(text, str):
        if text in names:
            return str(text)
        if name := meant(text, names):
            return name
        letters, singular = _spellings(text)
        if singular == "dog" and set(DOGS) <= set(names):
            raise BadInput(f"Which dog is {quoted(text)}? Write 'small_dog' or 'big_dog'.")
        if nearest := difflib.get_close_matches(letters[:60], names, n=1, cutoff=0.55):
            raise BadInput(
                f"Unknown {what} {quoted(text)}. Did you mean {nearest[0]!r}? "
                f"The choices are {', '.join(names)}."
            )
    raise BadInput(f"Unknown {what} {quoted(text)}. The choices are {', '.join(names)}.")


def read_names(texts: object, names: Collection[str], what: str) -> tuple[str, ...]:
    """One name or several, without repeats and in the order of `names`."""
    if isinstance(texts, str):
        texts = [part for part in re.split(r"[,;]", texts) if part.strip()]
    if not isinstance(texts, Iterable):
        raise BadInput(f"Expected a list of {what} names, not {quoted(texts)}.")
    named = {read_name(text, names, what) for text in texts}
    return tuple(name for name in names if name in named)
