"""Which of the game's names a typed word means."""

import difflib
import re
from collections.abc import Collection, Iterable

from superfarmer_math.game.pieces import DOGS
from superfarmer_math.game.text import vocabulary
from superfarmer_math.support.display import short_repr
from superfarmer_math.support.errors import BadInput


def match_name(text: object, names: Collection[str]) -> str | None:
    """The one of `names` that `text` means, or None.

    It may be in any letter case, singular or plural, and an animal's in any language.
    """
    if not isinstance(text, str):
        return None
    letters = vocabulary.letters_of(text)
    if (noun := vocabulary.names().get(letters)) and noun in names:
        return noun
    spellings = letters, letters.removesuffix("s")
    return next((name for name in names if name.replace("_", "") in spellings), None)


def read_name(text: object, names: Collection[str], what: str) -> str:
    """The name that is `meant`, or an error that offers the nearest."""
    if isinstance(text, str):
        if text in names:
            return str(text)
        if name := match_name(text, names):
            return name
        if match_name(text, ["dog"]) and set(DOGS) <= set(names):
            raise BadInput(f"Which dog is {short_repr(text)}? Write 'small_dog' or 'big_dog'.")
        if nearest := _nearest(vocabulary.letters_of(text)[:60], names):
            raise BadInput(
                f"Unknown {what} {short_repr(text)}. Did you mean {nearest!r}? "
                f"The choices are {', '.join(names)}."
            )
    raise BadInput(f"Unknown {what} {short_repr(text)}. The choices are {', '.join(names)}.")


def _nearest(letters: str, names: Collection[str]) -> str | None:
    """There are so many inflected forms that one must be much closer to count as a slip."""
    forms = {form: noun for form, noun in vocabulary.names().items() if noun in names}
    if close := difflib.get_close_matches(letters, forms, n=1, cutoff=0.8):
        return forms[close[0]]
    return next(iter(difflib.get_close_matches(letters, names, n=1, cutoff=0.55)), None)


def read_names(texts: object, names: Collection[str], what: str) -> tuple[str, ...]:
    """One name or several, without repeats and in the order of `names`."""
    if isinstance(texts, str):
        parts = re.split(r"[,;]|\band\b", vocabulary.translated(texts), flags=re.IGNORECASE)
        texts = [part for part in parts if part.strip()]
    if not isinstance(texts, Iterable):
        raise BadInput(f"Expected a list of {what} names, not {short_repr(texts)}.")
    named = {read_name(text, names, what) for text in texts}
    return tuple(name for name in names if name in named)
