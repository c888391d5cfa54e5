"""A game as text that a person can type: settings as "name: value", then a line for each turn.

A turn is told as `Table.story` tells it, or as shortly as "rabbit sheep":

    Turn 3, seat 0: exchanges 6 rabbits for 1 sheep; rolls rabbit and pig. Now 1 sheep.
"""

from __future__ import annotations

import contextlib
import json
import os
import re
from collections import defaultdict
from collections.abc import Iterator, Mapping
from typing import Any

from superfarmer_math.game import rules_file
from superfarmer_math.game.checks import box_for
from superfarmer_math.game.exchange import Exchange
from superfarmer_math.game.herd import NOTHING, as_herd
from superfarmer_math.game.pieces import ANIMALS, MAX_SEATS
from superfarmer_math.game.rules import Rules, preset_name
from superfarmer_math.game.vocabulary import (
    TRUTHS,
    check_marks,
    decoded,
    match_name,
    normalized,
    read_name,
    translated,
)
from superfarmer_math.multiplayer import checked
from superfarmer_math.multiplayer.live_game import LiveGame, no_such_seat, opening_herds
from superfarmer_math.multiplayer.record import (
    Offer,
    corrections_in,
    describe,
    last_move,
    record_of,
)
from superfarmer_math.support.display import short_repr
from superfarmer_math.support.errors import BadInput, TooLarge, check_limit
from superfarmer_math.support.files import naming, reading, replacing, too_new

FORMAT_VERSION = 2
"""Version 2 brought corrections, `exchanges_per_turn` and `hold_at_most`."""
MAX_BYTES = 20_000_000
_LONGEST_LINE = 100_000

_NOTE_NAME = r"\w[\w-]*"
_NOTE = re.compile(rf"\s*note\s+({_NOTE_NAME})\s*[:=\uff1a](.*)", re.I)
_SETTING = re.compile(
    r"(?!(?:roll|joker|exchange|now)\w* ?:|turn ?\d|seat ?\d|correction|set )"  # Not turns.
    r"([a-z][a-z _-]*?) ?(\d{1,9})? ?[:=](.*)"
)
_NAMES = ("version", "players", "rules", "play_on", "start")
_UNSEEN = re.compile(r"\x1b\[[0-9;]*m|[\x00\x1a\u200b\ufeff]")  # Such as a terminal's colours.
_PLAIN_MARKS = str.maketrans("\u201c\u201d\u201e\u2018\u2019\u2013\u2014", '"""\'\'--')

_Lines = Iterator[tuple[int, str]]


def write(game: LiveGame, path: str | os.PathLike[str], notes: Mapping[str, str]) -> None:
    """Save a game with these notes, so that `read` gives it back."""
    if not isinstance(notes, Mapping):
        raise BadInput(f"notes must map names to texts, not be {short_repr(notes)}.")
    turns = list(map(str, [*corrections_in(game.prelude), *record_of(game.log, game.turns_played)]))
    if game.steps:
        turns.append(f"Turn {game.turn}, seat {game.seat}: {'; '.join(map(describe, game.steps))}")
    lines = ["# A game of Superfarmer", f"version: {FORMAT_VERSION}", f"players: {len(game.herds)}"]
    lines += _told_rules(game.rules)
    if not game.play_on:
        lines.append("play on: no")
    starts = enumerate(game.opening)
    lines += [f"start {seat}: {herd}" for seat, herd in starts if herd != game.rules.start]
    lines += [*(_told_note(name, text) for name, text in notes.items()), "", *turns]
    text = "\n".join(lines) + "\n"
    _check_size(text.encode())  # Never write what could not be read.
    check_marks(text)
    for line in "\n".join(turns).split("\n"):
        _check_length(line)
    with replacing(path) as file:
        file.write(text)


def _told_rules(rules: Rules) -> list[str]:
    if name := preset_name(rules):
        return [f"rules: {name}"]
    return ["rules:", *(f"    {line}" for line in rules.to_toml().split("\n") if line), "end rules"]


def _told_note(name: object, text: object) -> str:
    if not (isinstance(name, str) and re.fullmatch(_NOTE_NAME, name) and isinstance(text, str)):
        raise BadInput(
            f"A note has a name of one word and a text, not {short_repr(name)} and "
            f"{short_repr(text)}."
        )
    is_plain = text.isprintable() and text == text.strip() and not text.startswith('"')
    return f"note {name}: {text if is_plain else json.dumps(text)}"


def _check_size(data: bytes) -> None:
    # Only one byte past the limit is ever read, so the message cannot give the size.
    if len(data) > MAX_BYTES:
        raise TooLarge(f"The text is past the limit of {MAX_BYTES:,} bytes for a saved game.")


def _check_length(line: str) -> None:
    check_limit(len(line), _LONGEST_LINE, "The line has {} characters")


def read(path: str | os.PathLike[str]) -> LiveGame:
    """The game in a file. Every error names the file."""
    with reading(path, "a saved game") as file:
        data = file.read(MAX_BYTES + 1)
        _check_size(data)
        return _played(re.sub(r"\r\n?", "\n", decoded(data)))


def _played(text: str) -> LiveGame:
    lines: _Lines = enumerate(text.split("\n"), 1)
    settings: dict[str, Any] = {}
    notes: dict[str, str] = {}
    turns: list[tuple[int, str]] = []
    for number, line in lines:
        if not line:
            continue
        with naming(f"Line {number}"):
            if note := _NOTE.fullmatch(line):
                notes[note[1]] = _read_note(note[2].strip())
            elif setting := _SETTING.fullmatch(words := _tidied(line)):
                name, value = _read_setting(setting, number, lines)
                if name in settings or turns:
                    raise BadInput(f'Give "{name}" once, above the first turn.')
                settings[name] = value
            elif words:
                turns.append((number, words))
    game = _opening(settings)
    game.notes = notes
    for number, words in turns:
        with naming(f"Line {number}"):
            _play_line(game, words)
    return game


def _tidied(line: str) -> str:
    """In lower case and with single spaces, less a comment, a code fence and what is unseen."""
    line = normalized(line.partition("#")[0]).translate(_PLAIN_MARKS).partition("#")[0]
    _check_length(line)
    words = " ".join(_UNSEEN.sub("", line).lower().split())
    return "" if words.startswith("```") else words


def _read_note(text: str) -> str:
    with contextlib.suppress(ValueError):
        return str(json.loads(text)) if text.startswith('"') else text
    return text


def _read_setting(setting: re.Match[str], number: int, lines: _Lines) -> tuple[str, Any]:
    try:
        name, seat = read_name(setting[1], _NAMES, "setting"), setting[2]
    except BadInput as error:
        raise BadInput(f'{error} To say whose turn it is, write "seat 0:".') from None
    value = setting[3].strip(" \"'.")
    if (name == "start") != (seat is not None):
        raise BadInput('A start names its seat, as in "start 0: 2 sheep". No other setting does.')
    if name == "start":
        return f"start {int(seat)}", (number, int(seat), as_herd(value))
    if name == "rules":
        return name, Rules.preset(value) if value else _read_rules(number, lines)
    if name == "play_on":
        return name, TRUTHS[read_name(value, TRUTHS, "answer")]
    if not re.fullmatch(r"[0-9]{1,9}", value) or int(value) < 1:
        raise BadInput(f"{name} must be a whole number from 1 up, not {short_repr(value)}.")
    if name == "version" and int(value) > FORMAT_VERSION:
        raise too_new(value, FORMAT_VERSION)
    if name == "players" and int(value) > MAX_SEATS:
        raise BadInput(f"The table seats 1 to {MAX_SEATS} players, not {value}.")
    return name, int(value)


def _read_rules(first: int, lines: _Lines) -> Rules:
    """The rules file that stands between "rules:" and "end rules"."""
    inside = [""] * first  # So that an error in it has the number of the saved game's line.
    for _, line in lines:
        if match_name(_tidied(line), ["end_rules"]):
            return Rules(**rules_file.from_text("\n".join(inside)))
        inside.append(line)
    raise BadInput('Name a preset after "rules:", or close the rules below it with "end rules".')


def _opening(settings: dict[str, Any]) -> LiveGame:
    if "players" not in settings:
        raise BadInput('A saved game begins with the number of its players, as in "players: 2".')
    rules, seats = settings.get("rules", Rules()), settings["players"]
    herds, together = [rules.start] * seats, NOTHING
    for number, seat, herd in (settings[name] for name in settings if name.startswith("start")):
        with naming(f"Line {number}"):
            if fault := no_such_seat(seat, seats):
                raise BadInput(fault)
            box_for(rules, herd, together)
        herds[seat], together = herd, together + herd
    return LiveGame(rules, opening_herds(rules, seats, herds), settings.get("play_on", True))


# The line of one turn.

_NUMBER = r"\d{1,9}"
_LABEL = re.compile(
    rf"(?:(?:turn ?|(?=\d+[.:] ))(?P<turn>{_NUMBER})[ ,;]*)?"  # "turn 3," or "3."
    rf"(?:seat ?(?P<seat>{_NUMBER}))? ?(?:[:,;.-]|(?<=\d )|$)"
)
_BETWEEN_CLAUSES = re.compile(r";|\.(?!\d)|\bthen\b|(?=\b(?:roll(?:s|ed)?|joker)\b)")
_CLAUSES = {
    "correction": rf"(?:correction:?|set) seat ?({_NUMBER})(?: holds| has| to|:)? (.+)",
    "unclear": r"(?:correction|set)\b.*",
    "offer": rf"offer(?:s|ed)? (.+) to seat ?({_NUMBER})[ ,:]*(?:who )?(refuse|accept)(?:s|e?d)?",
    "unanswered": r"offer.*",
    "joker_wins": r"joker wins|lets? the badger stand for .*",
    "joker": r"(?:joker:?(?: as)?|counts? the badger as)(?: an?)? (.+)",
    "roll": r"roll(?:s|ed)?\b:?(.*)",
    "now": r"now:? (.+)",
    "shortage": r"the stock ran short of (.+)",
    "finishes": rf"seat ?({_NUMBER}) finishes",
    "pass": r"no exchange|pass(?:es)?",
    "trade": rf"(?:exchange[sd]?:? )?(.+) with seat ?({_NUMBER})",
    "exchange": r"exchange[sd]?\b:?(.*)",
}
_HOW = 'Write a turn as "6 rabbits for 1 sheep; rabbit and pig", or as the two faces alone.'

_Clause = tuple[str, tuple[str, ...]]
"""A part of a line: its kind in `_CLAUSES`, and what that pattern found."""


def _play_line(game: LiveGame, line: str) -> None:
    """Play the turn or the correction on this line, which is in lower case with single spaces."""
    if game.is_over:
        raise BadInput(f"The game was over before this line: seat {game.places[0]} has won.")
    clauses = _clauses(_after_label(game, line))
    told: defaultdict[str, list[str]] = defaultdict(list)
    for kind, parts in clauses:
        told[kind] += parts
    if len(told["joker"]) > 1 or (told["joker"] and not told["roll"]):
        raise BadInput("The joker counts once, in the pairs of a roll on the same line.")
    before = game.copy()
    if told["shortage"] and not any(told[kind] for kind in ("exchange", "trade", "offer")):
        names = told["shortage"][0].split(" and ")  # A strategy asked a short stock in vain.
        game.short_of = tuple(read_name(name, ANIMALS, "animal") for name in names)
    for kind, parts in clauses:
        if kind in ("offer", "trade", "exchange", "correction", "roll"):
            if _has_ended(before, game):
                said = short_repr(parts[-1 if kind == "correction" else 0].strip())
                raise BadInput(
                    f"The turn was over before {said}: "
                    "it ends with its roll or with a win. Give each turn a line of its own."
                )
            _play_step(game, kind, parts, *told["joker"])
    if "joker_wins" in told and not _has_ended(before, game) and not game.wins_by_joker():
        raise BadInput(f"The joker does not complete this herd, which is {game.herds[game.seat]}.")
    _check_outcome(before, game, told)


def _after_label(game: LiveGame, line: str) -> str:
    """The line without its "turn 3, seat 0:", which must be that of the turn that is due."""
    label = _LABEL.match(line)
    if game.exchanges_made or game.refused:
        raise BadInput(
            f"Seat {game.seat} has not rolled in the line before. Write a whole turn on one "
            "line: only the last may stop half way."
        )
    if not label:
        return line
    for part, due in ("turn", game.turn), ("seat", game.seat):
        if label[part] and int(label[part]) != due:
            raise BadInput(
                f"It says {part} {label[part]}, but turn {game.turn} of seat {game.seat} is due. "
                "Seats count from 0 and play in order, and a turn's number is the round."
            )
    return line[label.end() :]


def _clauses(line: str) -> list[_Clause]:
    parts = (part.strip(" ,").removesuffix(" and") for part in _BETWEEN_CLAUSES.split(line))
    clauses = [_clause(part) for part in parts if part]
    if all(kind in ("pass", "now", "shortage", "finishes") for kind, _ in clauses):
        raise BadInput(f"It has no exchange and no roll. {_HOW}")
    return clauses


def _clause(words: str) -> _Clause:
    for kind, pattern in _CLAUSES.items():
        if found := re.fullmatch(pattern, words):
            if kind == "unclear":
                raise BadInput('Write a correction as "set seat 1 to 7 rabbits, 1 pig".')
            if kind == "unanswered":
                raise BadInput('Write an offer as "offers 1 pig for 2 sheep to seat 1, refused".')
            return kind, found.groups()
    return "exchange" if len(_faces(words)) > 2 else "roll", (words,)


def _faces(words: str) -> list[str]:
    """The words but for "and" in any language. An exchange has at least three."""
    found = re.findall(r"\w+|[>\u2192]", words)
    return found if len(found) <= 2 else [word for word in found if translated(word) != "and"]


def _play_step(game: LiveGame, kind: str, parts: tuple[str, ...], joker: str | None = None) -> None:
    if kind == "correction":
        return checked.correct(game, int(parts[0]), parts[1])
    if kind == "roll":
        if len(faces := _faces(parts[0])) != 2:
            raise BadInput(f"A roll shows two faces, not {short_repr(parts[0].strip())}. {_HOW}")
        return checked.roll(game, faces[0], faces[1], joker)
    try:
        exchange = Exchange.parse(parts[0])
    except BadInput as error:
        if "," not in parts[0]:
            raise
        raise BadInput(f'{error} A roll after an exchange needs ";" before it.') from None
    if kind == "exchange":
        return checked.exchange(game, exchange)
    return checked.offer(game, Offer(exchange, int(parts[1])), accepted="refuse" not in parts[2:])


def _has_ended(before: LiveGame, game: LiveGame) -> bool:
    return game.turns_played > before.turns_played


def _check_outcome(before: LiveGame, game: LiveGame, told: dict[str, list[str]]) -> None:
    """What a line says of its outcome is optional, and catches a slip in it or above it."""
    had, held = before.herds[before.seat], game.herds[game.seat]
    if _has_ended(before, game):
        held = last_move(game.log).after
    for herd in map(as_herd, told["now"]):
        if herd != held:
            raise BadInput(
                f"By the rules, this turn takes seat {before.seat} from {had} to {held}, "
                f'but the line says {herd}. Correct the turn, or leave out "Now ...".'
            )
    for seat in map(int, told["finishes"]):
        if seat not in game.places:
            raise BadInput(f"It says that seat {seat} finishes, but its herd is not complete.")
