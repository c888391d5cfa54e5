"""Who sits at the table: people, who are asked, and programs."""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Sequence

import superfarmer_math as sf
from superfarmer_math.cli.names import meant, nearest

_LONGEST_NAME = 20


def read_seats(words: Sequence[str]) -> list[str]:
    """A person's name or a program's for each seat, from words that commas may also part."""
    text = unicodedata.normalize("NFC", ",".join(words))  # Or "ś" may be a letter and a mark.
    seats = [seat.strip() for seat in text.split(",") if seat.strip()]
    for seat in seats:
        if len(seat) > _LONGEST_NAME or not re.fullmatch(r"\w[\w '.-]*", seat):
            raise sf.BadInput(
                f"{seat[:60]!r} cannot be a name. Use up to {_LONGEST_NAME} letters and digits."
            )
        if seat.islower() and not program_in(seat) and (near := nearest(seat, _programs(), 0.8)):
            raise sf.BadInput(
                f"Unknown player {seat!r}. Did you mean {near!r}? "
                "If it is a person, write the name with a capital letter."
            )
    return seats


def notes_of(table: sf.Table) -> dict[str, str]:
    """A saved game's notes, under names in lower case."""
    return {name.lower(): text for name, text in table.notes.items()}


def seats_of(table: sf.Table) -> list[str]:
    """The seats of a saved game. Where it does not name each, all are people."""
    seats = read_seats([notes_of(table).get("seats", "")])
    return (
        seats if len(seats) == len(table.herds) else [f"Seat {n}" for n in range(len(table.herds))]
    )


def program_in(seat: str) -> str | None:
    """The program that a seat's word stands for, or None for a person."""
    return meant(seat, _programs())


def people_in(seats: Sequence[str]) -> list[int]:
    """The numbers of the seats in which people sit."""
    return [number for number, seat in enumerate(seats) if not program_in(seat)]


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


def _programs() -> tuple[str, ...]:
    return "expert", "solo", "best", *sf.strategies.READY
