"""Rules files: TOML, read as people really save it."""

from __future__ import annotations

import json
import os
import re
import tomllib
from collections.abc import Mapping
from typing import Any

from superfarmer_math.game.herd import Herd, read_keys
from superfarmer_math.game.rulebook import CLASSIC, PRESETS, SINCE, TYPES
from superfarmer_math.game.settings import checked_settings
from superfarmer_math.game.vocabulary import TRUTHS, decoded, match_name, plain, read_name
from superfarmer_math.support.display import short_repr
from superfarmer_math.support.errors import BadInput, TooLarge, check_limit, whole_number
from superfarmer_math.support.files import reading, too_new

FORMAT_VERSION = max(SINCE.values())
MAX_DOTS = 8
MAX_BYTES = 65_536
MAX_BYTES_WITH_LIST = 2_000_000  # The longest list of exchanges must fit.

_TYPOGRAPHY = str.maketrans("\u201c\u201d\u201e\u2018\u2019\u00a0", '"""\'\' ')
_TYPOGRAPHY |= {0x3000: ord(" ")} | {wide: wide - 0xFEE0 for wide in range(0xFF01, 0xFF5F)}
_STRING_OR_COMMENT = re.compile(
    r"""("{3}(?:\\[\s\S]|[^\\])*?(?:"{3,5}|\\?\Z)|'{3}[\s\S]*?(?:'{3,5}|\Z)"""
    r"""|"(?:\\.|[^"\\\n])*"?|'[^'\n]*'?|#.*)"""
)
_CODE_FENCE = re.compile(r"^[ \t]*```[a-z]*[ \t]*$", re.M)
_SPACED_KEY = re.compile(r"(?:^|(?<=[{,.\[]))[ \t]*[a-z_-]+(?: +[a-z_-]+)+(?=[ \t]*[=\].])", re.M)


def read(path: str | os.PathLike[str]) -> dict[str, Any]:
    """The keywords of the rules in a file. Every error names the file."""
    with reading(path, "a rules file") as file:
        _check_size(data := file.read(MAX_BYTES_WITH_LIST + 1))
        return _settings(_parsed(decoded(data)))


def from_text(text: str) -> dict[str, Any]:
    """The keywords of the rules that stand inside another file."""
    _check_size(text.encode(errors="replace"))
    return _settings(_parsed(text))


def written(settings: Mapping[str, Any]) -> str:
    """A file that names no preset, so that it means the same whatever the presets become.

    A later keyword is left out at its default: the stand-alone checker refuses those that it lacks.
    """
    lines, tables = [f"version = {FORMAT_VERSION}"], []
    for keyword, value in settings.items():
        if SINCE[keyword] > 1 and value == CLASSIC[keyword]:
            continue
        if isinstance(value, Herd):
            # A table for the stock changes only what it names, so it must name the zeros too.
            value = value.to_dict() if keyword == "stock" else value.held()
        if isinstance(value, Mapping):
            tables += ["", f"[{keyword}]", *(f"{name} = {n}" for name, n in value.items())]
        elif keyword == "exchanges" and not isinstance(value, str):
            lines += ["exchanges = [", *(f'    "{exchange}",' for exchange in value), "]"]
        else:
            lines.append(f"{keyword} = {json.dumps(value)}")
    return "\n".join(lines + tables) + "\n"


def _check_size(data: bytes) -> None:
    lists_exchanges = b"exchanges=[" in data.lower().translate(None, b" \t\0")
    check_limit(
        len(data),
        MAX_BYTES_WITH_LIST if lists_exchanges else MAX_BYTES,
        "It has at least {} bytes",
        f"That is {MAX_BYTES:,} for a rules file, "
        f"or {MAX_BYTES_WITH_LIST:,} for one that lists exchanges.",
    )


def _parsed(text: str) -> dict[str, Any]:
    text = re.sub(r"\r\n?", "\n", text).translate(_TYPOGRAPHY).rstrip("\x1a")
    stretches = _STRING_OR_COMMENT.split(text)
    stretches[::2] = map(_as_toml, stretches[::2])
    # The parser's time and memory grow as the square of a dotted key's length.
    if any(key.count(".") > MAX_DOTS for key in re.split(r"[\n=,]", "".join(stretches[::2]))):
        raise TooLarge(f"A key has over {MAX_DOTS} dots. None needs more than stock.rabbit has.")
    try:
        return tomllib.loads("".join(stretches) + "\n")  # So that an error names a last line too.
    except (ValueError, RecursionError) as error:
        place = re.search(r"at line (\d+)", str(error))
        lines = text.split("\n")
        line = f" The line is {short_repr(lines[int(place[1]) - 1])}." if place else ""
        raise BadInput(
            f'It is not valid TOML: {error}.{line} Write key = 3 or key = "word", each key once.'
        ) from None


def _as_toml(bare: str) -> str:
    """Text outside strings, without what TOML refuses: "True", "mały pies =", a code fence."""
    bare = _CODE_FENCE.sub("", plain(bare))
    return _SPACED_KEY.sub(lambda key: "_".join(key[0].split()), bare)


def _settings(table: dict[str, Any]) -> dict[str, Any]:
    if not table:
        raise BadInput("It is empty. A rules file starts with: version = 1")
    # The version comes first: a newer format may have keys that are unknown here.
    stated = next((value for key, value in table.items() if key.lower() == "version"), 1)
    version = whole_number(_unquoted(stated), "version", least=1)
    if version > FORMAT_VERSION:
        raise too_new(short_repr(version), FORMAT_VERSION)
    for key in table:
        if match_name(key, ["version"]) and key.lower() != "version":
            raise BadInput(f"Unknown key {short_repr(key)}. Did you mean 'version'?")
    keys = ("version", "preset", *CLASSIC)
    changes = read_keys(table, keys, "key")
    changes.pop("version", None)
    preset = read_name(changes.pop("preset", "classic"), PRESETS, "preset")
    for keyword, value in changes.items():
        if isinstance(value, dict):
            _refuse_misplaced(keyword, value, keys)
            changes[keyword] = {name: _unquoted(number) for name, number in value.items()}
        elif TYPES[keyword] is bool and (truth := match_name(value, TRUTHS)):
            changes[keyword] = TRUTHS[truth]
        elif type(CLASSIC[keyword]) is int:
            changes[keyword] = _unquoted(value)
    # Release 0.1 could store uneven printed rates. It stated every rule, in the oldest version.
    oldest = 3 if changes.keys() & {"exchanges_per_turn", "hold_at_most"} else 2
    stored = version == oldest and all(key in changes for key in SINCE if SINCE[key] == 1)
    return checked_settings({**CLASSIC, **PRESETS[preset]}, changes, stored=stored)


def _refuse_misplaced(keyword: str, table: dict[str, Any], keys: tuple[str, ...]) -> None:
    """In TOML a line added at the end of a file falls into the last table."""
    for key, value in table.items():
        is_switch = isinstance(value, bool) or match_name(value, TRUTHS)
        if (name := match_name(key, keys)) and (name != "badger" or is_switch):
            raise BadInput(f"{key!r} stands inside [{keyword}]. Move it above the first [heading].")


def _unquoted(value: Any) -> Any:
    if isinstance(value, str) and re.fullmatch(r"\s*[-+]?[0-9]{1,30}\s*", value):
        return int(value)
    return value
