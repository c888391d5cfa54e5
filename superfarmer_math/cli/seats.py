"""Who sits at the table: people, who are asked, and programs."""

from __future__ import annotations

import re
from collections.abc import Sequence

import superfarmer_math as sf
from superfarmer_math.cli.players import nearest
from superfarmer_math.game.vocabulary import (
    NUMBERS,
    count_word,
    forms,
    match_name,
    normalized,
    plain,
    typed,
)
from superfarmer_math.strategies.programs import PROGRAMS, program_in

_LONGEST_NAME = 20
# In English, Polish and Danish, written as in the vocabulary.
_BETWEEN_NAMES = forms("and & + vs vs. versus against with i oraz kontra przeciw -ko og mod med")
_BEFORE_THE_COMPUTER = "the", "z"
_COMPUTER = typed(
    "ai pc robot -s machine -s program -s "
    "komputer -a -em -owi -y -ów -ami ekspert -a -em -owi -ów -ami eksperci bot -a -em -y -ów "
    "robot -y -ów maszyn- -a -ą -y "
    "computere -n -ne eksperter -ne maskine -n -r robot -ten -ter"
)
_PEOPLE = {"people", "humans", "osoby", "osob", "personer"}
_SEATS = {"players", "player", "seats", "graczy", "gracze", "spillere"}


def program_at(seat: str) -> str | None:
    """The program in a seat. Only its own name counts: a saved game may have a person "Bot"."""
    return match_name(seat, PROGRAMS)


def read_seats(words: Sequence[str], slips: Sequence[str] = PROGRAMS) -> list[str]:
    """A person's name or a program's for each seat, from words that commas may also part.

    A word in lower case that is near one of `slips` is refused.
    """
    text = normalized(",".join(words), "NFC")  # Or "ś" may be a letter and a mark.
    seats = [seat.strip() for seat in text.split(",") if seat.strip()]
    for seat in seats:
        if len(seat) > _LONGEST_NAME or not re.fullmatch(r"\w[\w '.-]*", seat):
            raise sf.BadInput(
                f"{seat[:60]!r} cannot be a name. Use up to {_LONGEST_NAME} letters and digits."
            )
        if seat.islower() and not program_at(seat) and (near := nearest(seat, slips, 0.8)):
            raise sf.BadInput(
                f"Unknown player {seat!r}. Did you mean {near!r}? "
                "If it is a person, write the name with a capital letter."
            )
    return seats


def asked_seats(words: Sequence[str], real_dice: bool) -> list[str]:
    """`read_seats` for the command line, which may say "3", "Ann and Bo" or "Ann 2 experts"."""
    parts = [part.strip() for part in normalized(",".join(words), "NFC").split(",")]
    parts = _seat_words(["expert" if _is_the_computer(part) else part for part in parts if part])
    counts = list(map(_count_in, parts))
    kind = plain(parts[1]) if len(parts) == 2 else ""
    if counts and counts[0] and (len(parts) == 1 or kind in _PEOPLE | _SEATS):
        if real_dice or kind in _PEOPLE:
            return [f"Player {number + 1}" for number in range(counts[0])]
        return ["You", *["expert"] * (counts[0] - 1)]
    if all(counts):
        return read_seats(parts)  # Numbers for names.
    seats = []
    for part, count, following in zip(parts, counts, [*parts[1:], ""], strict=True):
        if count and program_at(following):
            seats += [following] * (count - 1)
        elif part.isdecimal():
            raise sf.BadInput(f'{part[:9]} of whom? Name each seat, or write "2 experts".')
        else:
            seats.append(part)
    return read_seats(seats, slips=(*PROGRAMS, "computer"))


def _seat_words(words: list[str]) -> list[str]:
    """Without the small words that join seats. At either end, "i" or "z" is a name."""
    return [
        word
        for before, word, after in zip(["", *words], words, [*words[1:], ""], strict=False)
        if not (before and after and word in _BETWEEN_NAMES)
        and not (before and after == "expert" and word in _BEFORE_THE_COMPUTER)
    ]


def _is_the_computer(word: str) -> bool:
    """With one capital letter, "Ai" or "Robot" is somebody's name."""
    return program_in(word) == "expert" or (plain(word) in _COMPUTER and not word.istitle())


def _count_in(word: str) -> int | None:
    """A count in digits, or spelt out in lower case: "Tre" may be a name."""
    if re.fullmatch("[0-9]{1,2}", word):
        return int(word)
    return NUMBERS.get(count_word(word)) if word.islower() else None


def notes_of(table: sf.Table) -> dict[str, str]:
    """A saved game's notes, under names in lower case."""
    return {name.lower(): text for name, text in table.notes.items()}


def seats_of(table: sf.Table) -> list[str]:
    """The seats of a saved game. Where it does not name each, all are people."""
    seats, count = read_seats([notes_of(table).get("seats", "")]), len(table.herds)
    return seats if len(seats) == count else [f"Seat {number}" for number in range(count)]


def people_in(seats: Sequence[str]) -> list[int]:
    """The numbers of the seats in which people sit."""
    return [number for number, seat in enumerate(seats) if not program_at(seat)]


def names_of(seats: Sequence[str]) -> list[str]:
    """What each seat is called. Those of one name are numbered."""
    names = [seat[0].upper() + seat[1:].replace("_", " ") for seat in seats]
    return [
        f"{name} {names[: seat + 1].count(name)}" if names.count(name) > 1 else name
        for seat, name in enumerate(names)
    ]


def with_names(text: str, names: Sequence[str]) -> str:
    """A text of the library's, with names in place of its seat numbers."""
    numbered = {f"seat {number}": name for number, name in enumerate(names)}
    return re.sub(r"[Ss]eat \d\b", lambda seat: numbered.get(seat[0].lower(), seat[0]), text)
