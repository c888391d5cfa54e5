"""A roll of real dice as it is typed: "rs", "r f", "ow św", "rabbit fox" or "two rabbits"."""

from __future__ import annotations

import itertools
import re
from collections.abc import Iterable, Sequence

import superfarmer_math as sf
from superfarmer_math.cli.names import nearest
from superfarmer_math.game import vocabulary
from superfarmer_math.game.pieces import FACES
from superfarmer_math.game.vocabulary import DANISH, ENGLISH, LANGUAGES, POLISH, WORDS, plain

Faces = tuple[str, str]

# In English, Polish and Danish, written as in the vocabulary.
_TWICE = vocabulary.typed(
    "2 two twice double -s both pair "
    "par- -a -ę dublet oba obie obydwa obydwie podwójn- -y -a -e -ą -ego "
    "par dobbelt -e begge"
)
_FILLERS = vocabulary.typed(
    "and a an one 1 of x times roll -ed threw "
    "razy wyrzuci- -łem -łam -ł -ła wypad- -ł -ła -ło -ły "
    "gange jeg slog slår kastede"
)
_LONGEST_TEXT = 60


def face_words(line: str) -> list[str]:
    """The word for each face. There are two if the line can be a roll."""
    words = re.findall(r"\d+|[^\W\d_]+|[>\u2192]", line[:_LONGEST_TEXT].lower())
    if len(words) == 1 and len(words[0]) == 2 and words[0].isalpha():
        return list(words[0])
    words = [word for word in words if _small_word(word) not in _FILLERS]
    if len(words) == 2 and (twice := [word for word in words if _small_word(word) in _TWICE]):
        words.remove(twice[0])
        return words * 2
    return words


def _small_word(word: str) -> str:
    return plain(word) if plain(word) in _TWICE | _FILLERS else vocabulary.count_word(word)


def readings(words: Sequence[str]) -> list[Faces]:
    """The rolls that two words can mean. One language goes before a mix, and English first.

    So the English initials, which all differ, are never in doubt.
    """
    if len(words) != 2:
        return []
    if english := _pairs(faces_begun(word, [ENGLISH]) for word in words):
        return english
    found = [_pairs(faces_begun(word, [each]) for word in words) for each in (POLISH, DANISH)]
    whole = _pairs(
        [face for face in FACES if vocabulary.names().get(plain(w)) == face] for w in words
    )
    return _distinct(itertools.chain(whole, *found)) or _pairs(map(faces_begun, words))


def faces_begun(word: str, languages: Iterable[int] = LANGUAGES) -> list[str]:
    """The faces with a name that begins so. An accent may be left out, but one typed counts."""
    spellings = vocabulary.typed if word.isascii() else vocabulary.forms
    cells = {face: " ".join(WORDS[face][each] for each in languages) for face in FACES}
    return [face for face in FACES if any(form.startswith(word) for form in spellings(cells[face]))]


def guess(words: Sequence[str]) -> Faces | None:
    """The roll that misspelt words may mean. A name alone may be a double."""
    forms = {form: face for form, face in vocabulary.names().items() if face in FACES}
    faces = [forms.get(nearest(plain(word), forms, 0.65) or "") for word in words]
    one, other = (faces * 2)[:2] if 0 < len(faces) <= 2 else (None, None)
    return (one, other) if one and other else None


def can_show(rules: sf.Rules, faces: Faces) -> bool:
    return any(a in rules.blue_die and b in rules.orange_die for a, b in (faces, faces[::-1]))


def _pairs(faces: Iterable[list[str]]) -> list[Faces]:
    firsts, seconds = faces
    return _distinct(itertools.product(firsts, seconds))


def _distinct(rolls: Iterable[Faces]) -> list[Faces]:
    """Which die shows which face makes no difference."""
    found: dict[frozenset[str], Faces] = {}
    for roll in rolls:
        found.setdefault(frozenset(roll), roll)
    return list(found.values())
