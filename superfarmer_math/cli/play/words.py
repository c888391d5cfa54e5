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
_THE_ROLL = typed("roll dice throw rzut kości kostki kast -et slag -et terninger -ne")
_THE_TURN = typed("turn move that it ruch turę kolejkę to tur -en træk -ket det")
_THE_LAST = typed("the my last ostatni -ą mój sidste mit min")
_ENDINGS = "a", "e", "i", "y", "u", "ie", "em", "iem", "owi", "s", "'s", "\u2019s"


def command_in(text: str) -> str:
    """The English command that a text is, or else the text in the one spelling that they have."""
    said = " ".join(plain(text).split()).rstrip(".!:")
    return _MEANINGS.get(said, said)


def undo_in(text: str) -> str | None:
    """Which undo a text asks for, as in "undo the last roll" or "cofnij ruch"."""
    verb, rest = first_word(text)
    what = set(re.findall(r"\w+", plain(rest))) - _THE_LAST
    if verb == "undo" and what <= _THE_TURN:
        return "undo"
    return (
        "undo roll"
        if verb == "undo" and (what <= _THE_ROLL or command_in(rest) == "roll")
        else None
    )


def command_near(text: str) -> str | None:
    """The command that a text may be a slip for, or that it pads, as in "hint please"."""
    verb, rest = first_word(text)
    if rest and verb in ("help", "hint", "list", "undo", "redo", "rules", "review", "quit"):
        is_about_the_roll = verb == "undo" and nearest(plain(rest), _THE_ROLL, 0.7)
        return "undo roll" if is_about_the_roll else verb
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
    seats = [seat for seat, name in enumerate(names) if plain(text) in _inflected(plain(name))]
    return seats[0] if len(seats) == 1 else None


def _inflected(name: str) -> set[str]:
    """A plain name with the endings of the three languages: "ani", "tomkowi", "ann's"."""
    stems = {name, re.sub("(?<=..)i?a$", "", name), re.sub("e(?=[kl]$)", "", name)}
    return {stem + ending for stem in stems for ending in _ENDINGS}


def correction_in(text: str, names: Sequence[str], people: Sequence[int]) -> tuple[int, sf.Herd]:
    """The seat and the herd in "Ann 7 rabbits". The only person at a table needs no name."""
    words = text.split()
    for length in range(min(len(words), 5), 0, -1):  # "Ann 2 2 pigs" is about Ann 2.
        seat = seat_named(" ".join(words[:length]).rstrip(":,="), names)
        if seat is not None and words[length:]:
            return seat, _herd_after_a_name(" ".join(words[length:]))
    how = f'Write "set {names[0]} 7 rabbits, 1 pig". The names are {", ".join(names)}.'
    if len(people) != 1:
        raise sf.BadInput(how)
    try:
        return people[0], _herd_after_a_name(re.sub(r"(?i)^(me|my|mi|mnie|mig|min) ", "", text))
    except sf.BadInput:
        raise sf.BadInput(how) from None


def _herd_after_a_name(text: str) -> sf.Herd:
    """The word "to" may lead to the herd, or be the Danish two of "to grise"."""
    text = re.sub(r"(?i)^(herd |stado |flok )?(na |til |= |has |ma )?", "", text)
    try:
        return sf.Herd.parse(text)
    except sf.BadInput:
        return sf.Herd.parse(re.sub("(?i)^to ", "", text))
