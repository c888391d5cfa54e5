"""A saved game: settings written as "name: value", and then a line for each turn."""

from __future__ import annotations

import contextlib
import json
import os
import re
import unicodedata
from collections.abc import Iterator, Mapping
from typing import Any

from superfarmer_math.game.editions import PRESETS
from superfarmer_math.game.herd import NOTHING, as_herd
from superfarmer_math.game.rules import Rules, box_for
from superfarmer_math.game.text import rules_file
from superfarmer_math.game.text.names import meant, read_name
from superfarmer_math.game.text.vocabulary import decoded
from superfarmer_math.support.checks import quoted
from superfarmer_math.support.errors import BadInput, TooLarge
from superfarmer_math.support.files import naming, reading, replacing, too_new
from superfarmer_math.table.game import MAX_SEATS
from superfarmer_math.table.moves import told_exchanges
from superfarmer_math.table.saved.turns import after_line
from superfarmer_math.table.state import Table

FORMAT_VERSION = 1
MAX_BYTES = 20_000_000
_LONGEST_LINE = 100_000

_NOTE_NAME = r"\w[\w-]*"
_NOTE = re.compile(rf"\s*note\s+({_NOTE_NAME})\s*[:=\uff1a](.*)", re.I)
_SETTING = re.compile(
    r"(?!(?:roll|joker|exchange|now)\w* ?:|turn ?\d|seat ?\d)"  # These begin a turn.
    r"([a-z][a-z _-]*?) ?(\d{1,9})? ?[:=](.*)"
)
_NAMES = ("version", "players", "rules", "play_on", "start")
_TRUTHS = {"yes": True, "true": True, "no": False, "false": False}
_UNSEEN = re.compile(r"\x1b\[[0-9;]*m|[\x00\x1a\u200b\ufeff]")  # Such as a terminal's colours.
_PLAIN_MARKS = str.maketrans("\u201c\u201d\u201e\u2018\u2019\u2013\u2014", '"""\'\'--')

Lines = Iterator[tuple[int, str]]


def write(table: Table, path: str | os.PathLike[str], notes: Mapping[str, str]) -> None:
    game = table._game
    lines = ["# A game of Superfarmer", f"version: {FORMAT_VERSION}", f"players: {len(game.herds)}"]
    lines += _told_rules(table.rules)
    if not game.play_on:
        lines.append("play on: no")
    starts = enumerate(game.opening)
    lines += [f"start {seat}: {herd}" for seat, herd in starts if herd != table.rules.start]
    if not isinstance(notes, Mapping):
        raise BadInput(f"notes must map names to texts, not be {quoted(notes)}.")
    lines += [*(_told_note(name, text) for name, text in notes.items()), ""]
    lines += map(str, table.record)
    if so_far := told_exchanges(game.refused, game.made, game.partner):
        lines.append(f"Turn {table.turn}, seat {table.seat}: {'; '.join(so_far)}")
    text = "\n".join(lines) + "\n"
    _check_size(text.encode())  # Never write what could not be read.
    with replacing(path) as file:
        file.write(text)


def _told_rules(rules: Rules) -> list[str]:
    if name := next((name for name in PRESETS if Rules.preset(name) == rules), None):
        return [f"rules: {name}"]
    return ["rules:", *(f"    {line}" for line in rules.to_toml().split("\n") if line), "end rules"]


def _told_note(name: object, text: object) -> str:
    if not (isinstance(name, str) and re.fullmatch(_NOTE_NAME, name) and isinstance(text, str)):
        raise BadInput(
            f"A note has a name of one word and a text, not {quoted(name)} and {quoted(text)}."
        )
    is_plain = text.isprintable() and text == text.strip() and not text.startswith('"')
    return f"note {name}: {text if is_plain else json.dumps(text)}"


def _check_size(data: bytes) -> None:
    if len(data) > MAX_BYTES:
        raise TooLarge(f"The text is past the limit of {MAX_BYTES:,} bytes for a saved game.")


def read(path: str | os.PathLike[str]) -> Table:
    """The game in a file. Every error names the file."""
    with reading(path, "a saved game") as file:
        data = file.read(MAX_BYTES + 1)
        _check_size(data)
        return _played(re.sub(r"\r\n?", "\n", decoded(data)))


def _played(text: str) -> Table:
    lines: Lines = enumerate(text.split("\n"), 1)
    settings: dict[str, Any] = {}
    notes: dict[str, str] = {}
    turns: list[tuple[int, str]] = []
    for number, line in lines:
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
    table, record = _opening(settings), []
    for number, words in turns:
        with naming(f"Line {number}"):
            table = after_line(table, words)
        record += table._game.record
        table._game.record.clear()  # Each step copies it, which would take long in a long game.
    table._game.record, table._game.notes = record, notes
    return table


def _tidied(line: str) -> str:
    """In lower case and with single spaces, less a comment, a code fence and what is unseen."""
    line = unicodedata.normalize("NFKC", line).translate(_PLAIN_MARKS).partition("#")[0]
    if len(line) > _LONGEST_LINE:
        raise TooLarge(f"It is past the limit of {_LONGEST_LINE:,} characters for a line.")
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
        raise BadInput(f"{name} must be a whole number from 1 up, not {quoted(value)}.")
    if name == "version" and int(value) > FORMAT_VERSION:
        raise too_new(value, FORMAT_VERSION)
    if name == "players" and int(value) > MAX_SEATS:
        raise BadInput(f"The table seats 1 to {MAX_SEATS} players, not {value}.")
    return name, int(value)


def _read_rules(first: int, lines: Lines) -> Rules:
    """The rules file that stands between "rules:" and "end rules"."""
    inside = [""] * first  # So that an error in it has the number of the saved game's line.
    for _, line in lines:
        if meant(_tidied(line), ["end_rules"]):
            return Rules(**rules_file.from_bytes("\n".join(inside).encode()))
        inside.append(line)
    raise BadInput('Name a preset after "rules:", or close the rules below it with "end rules".')


def _opening(settings: dict[str, Any]) -> Table:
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
    return Table(seats, rules, herds=herds, play_on=settings.get("play_on", True))
