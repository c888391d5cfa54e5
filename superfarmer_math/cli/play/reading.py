"""What a typed line means, or may have meant: a command, a correction, a roll or an exchange.

Each may be in English, Polish or Danish. Lists of words are written as in the vocabulary.
"""

from __future__ import annotations

import contextlib
import difflib
import itertools
import re
from collections.abc import Callable, Iterable, Sequence

import superfarmer_math as sf
from superfarmer_math.cli.players import nearest
from superfarmer_math.game import vocabulary
from superfarmer_math.game.parsing import Wish, read_wish, sides_in
from superfarmer_math.game.pieces import DOGS, FACES, display_name
from superfarmer_math.game.roll import Dice
from superfarmer_math.game.vocabulary import DANISH, ENGLISH, LANGUAGES, POLISH, WORDS, plain, typed

# Commands, the names of those at the table, and corrections of their herds.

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
    if verb == "undo" and (what <= _THE_ROLL or command_in(rest) == "roll"):
        return "undo roll"
    return None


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


# A roll of real dice: "rs", "r f", "ow św", "rabbit fox" or "two rabbits".

_TWICE = typed(
    "2 two twice double -s both pair "
    "par- -a -ę dublet oba obie obydwa obydwie podwójn- -y -a -e -ą -ego "
    "par dobbelt -e begge"
)
_FILLERS = typed(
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


def rolls_meant(words: Sequence[str]) -> list[Dice]:
    """The rolls that two words can mean. One language goes before a mix, and English first.

    So the English initials, which all differ, are never in doubt.
    """
    if len(words) != 2:
        return []
    if english := _pairs(faces_begun(word, [ENGLISH]) for word in words):
        return english
    found = [_pairs(faces_begun(word, [each]) for word in words) for each in (POLISH, DANISH)]
    names = vocabulary.names()
    whole = _pairs([face for face in FACES if names.get(plain(word)) == face] for word in words)
    return _distinct(itertools.chain(whole, *found)) or _pairs(map(faces_begun, words))


def faces_begun(word: str, languages: Iterable[int] = LANGUAGES) -> list[str]:
    """The faces with a name that begins so. An accent may be left out, but one typed counts."""
    spellings = typed if word.isascii() else vocabulary.forms
    cells = {face: " ".join(WORDS[face][each] for each in languages) for face in FACES}
    return [face for face in FACES if any(form.startswith(word) for form in spellings(cells[face]))]


def nearest_roll(words: Sequence[str]) -> Dice | None:
    """The roll that misspelt words may mean. A name alone may be a double."""
    forms = {form: face for form, face in vocabulary.names().items() if face in FACES}
    faces = [forms.get(nearest(plain(word), forms, 0.65) or "") for word in words]
    one, other = (faces * 2)[:2] if 0 < len(faces) <= 2 else (None, None)
    return (one, other) if one and other else None


def can_show(rules: sf.Rules, faces: Dice) -> bool:
    return any(a in rules.blue_die and b in rules.orange_die for a, b in (faces, faces[::-1]))


def _pairs(faces: Iterable[list[str]]) -> list[Dice]:
    firsts, seconds = faces
    return _distinct(itertools.product(firsts, seconds))


def _distinct(rolls: Iterable[Dice]) -> list[Dice]:
    """Which die shows which face makes no difference."""
    found: dict[frozenset[str], Dice] = {}
    for roll in rolls:
        found.setdefault(frozenset(roll), roll)
    return list(found.values())


# An exchange, and whom it is with.

_BEFORE_A_PARTNER = {"with", "to", "from", "z", "ze", "od", "do", "dla", "med", "til", "fra", "hos"}
_LONGEST_GUESSED = 200


def exchanges_in(
    line: str, legal: Sequence[sf.Exchange], wins: Callable[[sf.Exchange], bool]
) -> tuple[list[sf.Exchange], bool]:
    """The exchange that a line states, or the legal ones that fit one such as "buy a dog".

    Also whether they are just what was asked for. Those that bring or take more than that are
    given where nothing else fits, or where they win.
    """
    try:
        return [sf.Exchange.parse(line)], True
    except sf.BadInput:
        if not (sides := sides_in(line)):
            raise
    wishes = {side: read_wish(words) for side, words in sides.items()}

    def fits(exchange: sf.Exchange, exactly: bool) -> bool:
        return all(_fits(getattr(exchange, side), wishes[side], exactly) for side in wishes)

    exact = [each for each in legal if fits(each, True)]
    wider = [each for each in legal if len(wishes) == 1 and fits(each, False)]
    if fitting := [each for each in wider if each in exact or not exact or wins(each)] or exact:
        return fitting, fitting == exact
    told = " for ".join(_told(wishes[side]) for side in ("give", "get") if side in wishes)
    verb = "exchange" if len(wishes) == 2 else "buy" if "get" in wishes else "sell"
    raise sf.BadInput(f"You cannot {verb} {told} now.")


def _fits(herd: sf.Herd, wish: Wish, exactly: bool) -> bool:
    held = herd.held()
    if "dog" in wish:
        held["dog"] = sum(held.pop(dog, 0) for dog in DOGS if dog not in wish)
    if not all(held.get(animal, 0) >= (count or 1) for animal, count in wish.items()):
        return False
    return not exactly or held == {animal: wish[animal] or held[animal] for animal in wish}


def _told(wish: Wish) -> str:
    counted = (f"{n} {display_name(a, n)}" if n else display_name(a, 2) for a, n in wish.items())
    return " and ".join(counted) or "nothing"


def is_about_trading(line: str) -> bool:
    """Whether a line has a word such as "buy" or "for", in any language."""
    return bool(re.search(r"\b(give|buy|for|into)\b|>", vocabulary.translated(line).lower()))


def nearest_exchange(line: str, legal: Sequence[sf.Exchange]) -> sf.Exchange | None:
    """The legal exchange whose words are most like the line's. A tie goes to the first."""
    line = line[:_LONGEST_GUESSED]
    with contextlib.suppress(sf.BadInput):
        if sides := sides_in(line):  # So that each animal stands on the side that is meant.
            line = f"{sides.get('give', '')} for {sides.get('get', '')}"
    asked = _stems(line)
    matcher = difflib.SequenceMatcher(b=asked)

    def weight(stems: list[str]) -> int:
        return sum(1 if stem.isdigit() else 3 for stem in stems)  # Animals count for more.

    def likeness(exchange: sf.Exchange) -> float:
        matcher.set_seq1(stems := _stems(str(exchange)))
        same = [stem for _, b, n in matcher.get_matching_blocks() for stem in asked[b : b + n]]
        return weight(same) / weight(asked + stems)

    return max(legal, key=likeness, default=None)


def _stems(text: str) -> list[str]:
    """The words, with each animal in English and in the singular, even if it is misspelt."""
    names = vocabulary.names()
    stems: list[str] = []
    words = [word for word in re.findall(r"\w+", plain(text)) if word != "and"]
    while words:
        word = words.pop(0)
        if words and word + words[0] in names:  # A dog's name has two words.
            word += words.pop(0)
        if word not in names and word != "for" and not word.isdigit():
            word = nearest(word, names, 0.65) or word
        stems += names.get(word, word).split("_")
    return stems


def partner_in(line: str, names: Sequence[str], seat: int) -> tuple[str, int | None]:
    """A line without the name of whom the exchange is with, and that seat. None is the stock."""
    if _is_an_exchange(line):
        return line, None
    words = line.split()[:60]
    for first in range(len(words)):
        is_led_in = first > 0 and plain(words[first - 1]) in _BEFORE_A_PARTNER
        for end in range(min(first + 4, len(words)), first, -1):
            named = seat_named(" ".join(words[first:end]).rstrip(".,:!?"), names)
            # A name that opens the line says who speaks, and any other says who listens.
            if named is not None and (named == seat) == (first == 0):
                rest = " ".join(words[: first - is_led_in] + words[end:])
                return partner_in(rest, names, seat) if first == 0 else (rest, named)
    *before, link, name = ["", "", *words]
    if plain(link) in _BEFORE_A_PARTNER and _is_an_exchange(rest := " ".join(before)):
        others = {plain(names[n]): n for n in range(len(names)) if n != seat}
        if near := nearest(plain(name), others):  # Such as the Polish "z Tomkiem".
            return rest, others[near]
        raise no_partner(names, seat)
    return line, None


def _is_an_exchange(text: str) -> bool:
    try:
        return bool([read_wish(side) for side in sides_in(text).values()])
    except sf.BadInput:
        return False


def no_partner(names: Sequence[str], seat: int) -> sf.BadInput:
    """The error for an offer to nobody at this table."""
    if choices := " or ".join(f'"to {name}"' for n, name in enumerate(names) if n != seat):
        return sf.BadInput(f"End the offer with {choices}.")
    return sf.BadInput("There is nobody to trade with but the stock.")


def needs_multiples(line: str, rules: sf.Rules) -> bool:
    """Whether the exchange in a line exists only with `multiples`."""

    def exists(under: sf.Rules) -> bool:
        try:
            exchange = sf.Exchange.parse(line)
            return bool(under.after_exchange(exchange.give, exchange))
        except sf.BadInput:
            return False

    return not exists(rules) and exists(rules.replace(multiples=True))


def error_line(error: Exception) -> str:
    """A library error as one line, without what only a programmer needs."""
    text = re.sub(r"^Seat \d+, turn \d+: ", "", " ".join(str(error).split()))
    return re.sub(r" (The choices are|To make no exchange, use None)[^.]*\.", "", text)


def error_cause(error: Exception) -> str:
    """`error_line`, without the library's own guess, which may not be legal at this table."""
    return re.sub(r" Did you mean [^?]*\?|: try [^.]*", "", error_line(error))
