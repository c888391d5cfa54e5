"""Users' files: written whole or not at all, and read with errors that say where."""

from __future__ import annotations

import contextlib
import os
import secrets
import shutil
from collections.abc import Iterator
from pathlib import Path
from typing import BinaryIO, TextIO

from superfarmer_math.support.checks import quoted
from superfarmer_math.support.errors import BadInput

DRAFTS = f".{'[0-9a-f]' * 16}.part"
"""The pattern of what `replacing` leaves behind if its process is killed."""


def checked_path(path: object, what: str) -> str:
    """`path` as text, if a file could have that name. The file should hold `what`."""
    if not isinstance(path, str | os.PathLike):
        raise BadInput(f"Expected the path of {what}, not {quoted(path)}.")
    with contextlib.suppress(UnicodeError):
        if b"\0" not in os.fsencode(path):
            return os.fsdecode(path)
    raise BadInput(f"The path {quoted(os.fspath(path))} has a character that no file's name can.")


@contextlib.contextmanager
def replacing(path: str | os.PathLike[str]) -> Iterator[TextIO]:
    """A file that takes the place of `path` only once it is complete. Bytes go to its `buffer`."""
    path = checked_path(path, "a file to write")
    target = Path(os.path.realpath(path))  # Through a link, which then stays a link.
    draft = target.parent / f".{secrets.token_hex(8)}.part"
    try:
        if target.exists() and not (target.is_file() and os.access(target, os.W_OK)):
            raise BadInput(f"Cannot write {path}: it is read-only, or not a file.")
        with open(draft, "x", encoding="utf-8", newline="") as file:
            if target.exists():
                shutil.copymode(target, draft)
            yield file
        os.replace(draft, target)
    except OSError as error:
        raise BadInput(f"Cannot write {path}: {error.strerror}.") from error
    finally:
        with contextlib.suppress(OSError):
            draft.unlink()


@contextlib.contextmanager
def reading(path: str | os.PathLike[str], what: str) -> Iterator[BinaryIO]:
    """The open file, which should hold `what`. Every error in the block names it."""
    with naming(path := checked_path(path, what)):
        try:
            with open(path, "rb") as file:
                yield file
        except OSError as error:
            raise BadInput(f"Cannot read it: {error.strerror}.") from error


@contextlib.contextmanager
def naming(place: str) -> Iterator[None]:
    """Begins the message of any bad input in the block with `place`."""
    try:
        yield
    except BadInput as error:
        raise type(error)(f"{place}: {error}") from error.__cause__


def too_new(version: object, known: int) -> BadInput:
    """The error for a file whose format is of a later release."""
    return BadInput(
        f"It has format version {version}, newer than the version {known} that this release "
        "reads. Upgrade superfarmer_math."
    )
