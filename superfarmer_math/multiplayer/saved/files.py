"""A saved game: settings written as "name: value", and then a line for each turn."""

from __future__ import annotations

import contextlib
import itertools
import json
import os
import re
from collections.abc import Iterator, Mapping
from typing import Any

from superfarmer_math.game.editions import PRESETS
from superfarmer_math.game.herd import NOTHING, as_herd
from superfarmer_math.game.pieces import MAX_SEATS
from superfarmer_math.game.rules import Rules, box_for
from superfarmer_math.game.text import rules_file
from superfarmer_math.game.text.names import match_name, read_name
from superfarmer_math.game.text.vocabulary import check_marks, decoded, normalized
from superfarmer_math.multiplayer.game import Game, opening_herds
from superfarmer_math.multiplayer.log import corrections_in, record_of
from superfarmer_math.multiplayer.moves import Correction, describe
from superfarmer_math.multiplayer.saved.turns import play_line
from superfarmer_math.support.display import short_repr
from superfarmer_math.support.errors import BadInput, TooLarge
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
_TRUTHS = {"yes": True, "true": True, "no": False, "false": False}
_UNSEEN = re.compile(r"\x1b\[[0-9;]*m|[\x00\x1a\u200b\ufeff]")  # Such as a terminal's colours.
_PLAIN_MARKS = str.maketrans("\u201c\u201d\u201e\u2018\u2019\u2013\u2014", '"""\'\'--')

Lines = Iterator[tuple[int, str]]


def write(game: Game, path: str | os.PathLike[str], notes: Mapping[str, str]) -> None:
    if not isinstance(notes, Mapping):
        raise BadInput(f"notes must map names to texts, not be {short_repr(notes)}.")
    turns = list(map(str, [*corrections_in(game.prelude), *record_of(game.log, game.turns_played)]))
    if game.steps:
        turns.append(f"Turn {game.turn}, seat {game.seat}: {'; '.join(map(describe, game.steps))}")
    lines = ["# A game of Superfarmer", f"version: {_version(game)}", f"players: {len(game.herds)}"]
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


def _version(game: Game) -> int:
    """The oldest that can tell this game, so that as many releases as possible read it."""
    moves = record_of(game.log, game.turns_played)
    steps = itertools.chain(game.steps, corrections_in(game.log), *(move.steps for move in moves))
    is_corrected = any(isinstance(step, Correction) for step in steps)
    return 2 if is_corrected or game.rules.exchanges_per_turn != 1 or game.rules.hold_at_most else 1


def _told_rules(rules: Rules) -> list[str]:
    if name := next((name for name in PRESETS if Rules.preset(name) == rules), None):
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
    if len(data) > MAX_BYTES:
        raise TooLarge(f"The text is past the limit of {MAX_BYTES:,} bytes for a saved game.")


def _check_length(line: str) -> None:
    if len(line) > _LONGEST_LINE:
        raise TooLarge(f"It is past the limit of {_LONGEST_LINE:,} characters for a line.")


def read(path: str | os.PathLike[str]) -> Game:
    """The game in a file. Every error names the file."""
    with reading(path, "a saved game") as file:
        data = file.read(MAX_BYTES + 1)
        _check_size(data)
        return _played(re.sub(r"\r\n?", "\n", decoded(data)))


def _played(text: str) -> Game:
    lines: Lines = enumerate(text.split("\n"), 1)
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
            play_line(game, words)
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


def _read_setting(setting: re.Match[str], number: int, lines: Lines) -> tuple[str, Any]:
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
        return name, _TRUTHS[read_name(value, _TRUTHS, "answer")]
    if not re.fullmatch(r"[0-9]{1,9}", value) or int(value) < 1:
        raise BadInput(f"{name} must be a whole number from 1 up, not {short_repr(value)}.")
    if name == "version" and int(value) > FORMAT_VERSION:
        raise too_new(value, FORMAT_VERSION)
    if name == "players" and int(value) > MAX_SEATS:
        raise BadInput(f"The table seats 1 to {MAX_SEATS} players, not {value}.")
    return name, int(value)


def _read_rules(first: int, lines: Lines) -> Rules:
    """The rules file that stands between "rules:" and "end rules"."""
    inside = [""] * first  # So that an error in it has the number of the saved game's line.
    for _, line in lines:
        if match_name(_tidied(line), ["end_rules"]):
            return Rules(**rules_file.from_text("\n".join(inside)))
        inside.append(line)
    raise BadInput('Name a preset after "rules:", or close the rules below it with "end rules".')


def _opening(settings: dict[str, Any]) -> Game:
    if "players" not in settings:
        raise BadInput('A saved game begins with the number of its players, as in "players: 2".')
    rules, seats = settings.get("rules", Rules()), settings["players"]
    herds, together = [rules.start] * seats, NOTHING
    for number, seat, herd in (settings[name] for name in settings if name.startswith("start")):
        with naming(f"Line {number}"):
            if seat >= seats:
                raise BadInput(f"There is no seat {seat}: the seats are 0 to {seats - 1}.")
            box_for(rules, herd, together)
        herds[seat], together = herd, together + herd
    return Game(rules, opening_herds(rules, seats, herds), settings.get("play_on", True))
