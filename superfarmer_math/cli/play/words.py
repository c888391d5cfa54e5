"""The commands and answers that a player may type, and the names of those at the table."""

from __future__ import annotations

import re
from collections.abc import Sequence

import superfarmer_math as sf
from superfarmer_math.cli.names import nearest
from superfarmer_math.game.vocabulary import plain, typed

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
_PLAIN_SIGNS = str.maketrans("\u2010\u2011\u2012\u2013\u2014\u2212\uff0d\uff0b", "-------+")
_SIGN = re.compile(r"(\+|(?<!\w)-|-(?![^\W\d]))")  # Not the hyphen of "small-dog".
_NAME_THEN_SIGN = re.compile(r"\b([^\W\d]+(?:[ -][^\W\d]+)?)[ :=]*([-+]) *(\d+)")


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


def correction_in(
    text: str, names: Sequence[str], people: Sequence[int], herds: Sequence[sf.Herd]
) -> tuple[int, sf.Herd]:
    """The seat and its new herd, from "Ann 7 rabbits" or "Ann +1 sheep".

    The only person at a table needs no name.
    """
    words = text.translate(_PLAIN_SIGNS).split()
    if words and seat_named(words[0], names) is None:
        words[:1] = re.split(r"(?<=\w)(?=[-+]\d)", words[0], maxsplit=1)  # As in "Ann+1 sheep".
    for length in range(min(len(words), 5), 0, -1):  # "Ann 2 2 pigs" is about Ann 2.
        seat = seat_named(" ".join(words[:length]).rstrip(":,="), names)
        if seat is not None and words[length:]:
            return seat, _corrected(herds[seat], " ".join(words[length:]))
    how = (
        f'Write "set {names[0]} 7 rabbits, 1 pig" or "set {names[0]} +1 sheep". '
        f"The names are {', '.join(names)}."
    )
    if len(people) != 1:
        raise sf.BadInput(how)
    text = re.sub(r"(?i)^(me|my|mi|mnie|mig|min) ", "", " ".join(words))
    try:
        return people[0], _corrected(herds[people[0]], text)
    except sf.BadInput as error:
        raise sf.BadInput(f"{error} {how}" if _SIGN.match(text) else how) from None


def _corrected(herd: sf.Herd, text: str) -> sf.Herd:
    """A sign adds or takes away all that stands before the next sign. With none, all is new."""
    text = re.sub(r"(?i)^(herd |stado |flok )?(na |til |= |has |ma )?", "", text)
    signed = _signs_first(text)
    head, *rest = (part.strip(" ,") for part in _SIGN.split(signed))
    if not head and rest:
        sides = {"+": sf.Herd(), "-": sf.Herd()}
        for sign, animals in zip(rest[::2], rest[1::2], strict=True):
            sides[sign] += sf.Herd.parse(animals)
        return herd + sides["+"] - sides["-"]
    if "-" in rest or re.search(r", *\+| \+\S|\+ *$", signed):  # "2 pigs + 1 cow" is one herd.
        raise sf.BadInput('Give each count a sign, as in "+1 sheep, -2 pigs", or give none.')
    try:
        return sf.Herd.parse(text)
    except sf.BadInput:  # "To" may lead to the herd, or be the Danish two of "to grise".
        return sf.Herd.parse(re.sub("(?i)^to ", "", text))


def _signs_first(text: str) -> str:
    """With "plus" and "minus" as signs, and "sheep +1" turned round to "+1 sheep"."""
    text = re.sub(r"(?i)\bminus\b", " - ", re.sub(r"(?i)\bplus\b", " + ", text))
    clauses = re.split(r"(?i),(?!\d)|[;&]|\b(?:and|i|oraz|og)\b", re.sub("(?<=[-+])=", "", text))
    return ",".join(
        _NAME_THEN_SIGN.sub(r" \2\3 \1", clause) if re.search(r"\d\W*$", clause) else clause
        for clause in clauses
    )
