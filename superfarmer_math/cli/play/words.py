"""The commands and answers that a player may type, and the names of those at the table."""

from __future__ import annotations

import re
from collections.abc import Sequence

import superfarmer_math as sf
from superfarmer_math.cli.names import nearest
from superfarmer_math.game.text.vocabulary import plain, typed

COMMANDS = {
    # Under each, the other ways to say it in English, Polish and Danish.
    "help": ("?", "pomoc", "hjælp"),
    "hint": ("h", "podpowiedź rada", "tip vink råd"),
    "list": ("l", "lista", "liste"),
    "roll": ("r pass skip no_exchange", "rzut rzuć rzucam", "kast slag slå"),
    "undo": ("u", "cofnij", "fortryd"),
    "redo": ("", "ponów przywróć", "gentag gendan"),
    "set": ("correct", "ustaw popraw", "sæt ret"),
    "offer": ("", "oferuję proponuję zaproponuj", "tilbyd"),
    "board": ("herds stock", "plansza stada", "bræt stilling"),
    "story": ("history", "historia", "historie"),
    "rules": ("", "zasady reguły", "regler"),
    "card": ("", "karta", "kort"),
    "review": ("", "ocena analiza", "analyse gennemgang"),
    "save": ("", "zapisz", "gem"),
    "quit": ("q exit", "koniec wyjdź zakończ", "slut afslut"),
    "yes": ("y", "tak t", "ja j"),
    "no": ("n none", "nie", "nej"),
}
_MEANINGS = {
    form.replace("_", " "): command
    for command, cells in COMMANDS.items()
    for form in typed(" ".join([command, *cells]))
}


def command_in(text: str) -> str:
    """The English command that a text is, or else the text in the one spelling that they have."""
    said = " ".join(plain(text).split()).rstrip(".!:")
    return _MEANINGS.get(said, said)


def command_near(text: str) -> str | None:
    """The command that a text may be a slip for, or that it pads, as in "hint please"."""
    verb, rest = first_word(text)
    if rest and verb in ("help", "hint", "list", "undo", "redo", "rules", "review", "quit"):
        return "undo roll" if verb == "undo" and command_near(rest) == "roll" else verb
    near = not rest and nearest(verb, [form for form in _MEANINGS if len(form) > 3], 0.7)
    return _MEANINGS[near] if near else None


def first_word(line: str) -> tuple[str, str]:
    """As `command_in` spells it, and the rest of the line as it is."""
    first, rest, *_ = *line.split(maxsplit=1), "", ""
    return command_in(first), rest


def seat_named(text: str, names: Sequence[str]) -> int | None:
    """The seat of this name. Letter case and accents count only where they tell two apart."""
    for spelt in str, str.casefold, plain:
        if seats := [seat for seat, name in enumerate(names) if spelt(name) == spelt(text)]:
            return seats[0] if len(seats) == 1 else None
    return None


def correction_in(text: str, names: Sequence[str], people: Sequence[int]) -> tuple[int, sf.Herd]:
    """The seat and the herd in "Ann 7 rabbits". The only person at a table needs no name."""
    words = text.split()
    for length in range(min(len(words), 5), 0, -1):  # "Ann 2 2 pigs" is about Ann 2.
        seat = seat_named(" ".join(words[:length]).rstrip(":,="), names)
        if seat is not None and words[length:]:
            return seat, sf.Herd.parse(
                re.sub(r"^(to|na|til|=) (?=\d)", "", " ".join(words[length:]))
            )
    how = f'Write "set {names[0]} 7 rabbits, 1 pig". The names are {", ".join(names)}.'
    if len(people) != 1:
        raise sf.BadInput(how)
    try:
        return people[0], sf.Herd.parse(text)
    except sf.BadInput:
        raise sf.BadInput(how) from None
