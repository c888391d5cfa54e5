"""Users' files: written whole or not at all, and read with errors that say where."""

from __future__ import annotations

import contextlib
import math
import os
import secrets
import shutil
import zipfile
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any, BinaryIO, TextIO

from superfarmer_math.support.display import short_repr
from superfarmer_math.support.errors import BadInput, check_limit

DRAFTS = f".{'[0-9a-f]' * 16}.part"
"""The pattern of what `replacing` leaves behind if its process is killed."""

_MOST_MEMBERS = 100
_MOST_SHRINKING = {zipfile.ZIP_STORED: 1, zipfile.ZIP_DEFLATED: 1032}
"""How many times data can shrink. zipfile unpacks other packings whole, whatever their size."""

_CREATOR = "superfarmer_math"
_PICTURE_MARKS = {
    ".png": b"\x89PNG",
    ".svg": b"<svg",
    ".pdf": f"/Creator ({_CREATOR})".encode(),
    ".eps": b"%!PS",
    ".jpg": b"\xff\xd8\xff",
    ".jpeg": b"\xff\xd8\xff",
}
"""A PDF may be any document, so it counts as a picture only if this library drew it."""


def checked_path(path: object, what: str) -> str:
    """`path` as text, if a file could have that name. The file should hold `what`."""
    if not isinstance(path, str | os.PathLike):
        raise BadInput(f"Expected the path of {what}, not {short_repr(path)}.")
    with contextlib.suppress(UnicodeError):
        if b"\0" not in os.fsencode(path):
            return os.fsdecode(path)
    raise BadInput(
        f"The path {short_repr(os.fspath(path))} has a character that no file's name can."
    )


@contextlib.contextmanager
def replacing(path: str | os.PathLike[str]) -> Iterator[TextIO]:
    """A file that takes the place of `path` only once it is complete. Bytes go to its `buffer`."""
    path = checked_path(path, "a file to write")
    target = Path(os.path.realpath(path))  # Through a link, which then stays a link.
    draft = target.parent / f".{secrets.token_hex(8)}.part"
    try:
        _check_writable(path)
        with open(draft, "x", encoding="utf-8", newline="") as file:
            if target.exists():
                shutil.copymode(target, draft)
            yield file
        os.replace(draft, target)
    except OSError as error:
        raise BadInput(f"Cannot write {path}: {error.strerror or error}.") from error
    finally:
        with contextlib.suppress(OSError):
            draft.unlink()


def _check_writable(path: str) -> None:
    if os.path.exists(path) and not (os.path.isfile(path) and os.access(path, os.W_OK)):
        raise BadInput(f"Cannot write {path}: it is read-only, or not a file.")


def check_replaceable(
    path: str | os.PathLike[str], what: str, holds_it: Callable[[BinaryIO], bool]
) -> None:
    """Refuses a path where `what` cannot be written, or would replace a file of another kind.

    A command calls it before it spends any time.
    """
    _check_writable(path := checked_path(path, what))
    folder = os.path.dirname(os.path.realpath(path))
    if not (os.path.isdir(folder) and os.access(folder, os.W_OK)):
        raise BadInput(f"Cannot write {path}: there is no such folder, or it is read-only.")
    if os.path.exists(path) and os.path.getsize(path):
        with reading(path, what) as file:
            if not holds_it(file):
                raise BadInput(f"It is not {what}, so it is left as it is. Choose another name.")


def check_picture(path: str | os.PathLike[str]) -> None:
    """`check_replaceable` for `save_picture`."""
    if not (mark := _PICTURE_MARKS.get(suffix := Path(path).suffix.lower())):
        raise BadInput(f"Cannot write {path}: end its name in one of {', '.join(_PICTURE_MARKS)}.")
    what = "a picture of the kind that its name says, or a PDF of this program's"
    size = 10_000_000 if suffix == ".pdf" else 1000  # A PDF names its creator near its end.
    check_replaceable(path, what, lambda file: mark in file.read(size))


def save_picture(figure: Any, path: str | os.PathLike[str], **options: Any) -> None:
    """Writes a matplotlib figure whole, in the format that the name ends in."""
    if Path(path).suffix.lower() == ".pdf":
        options["metadata"] = {"Creator": _CREATOR}
    with replacing(path) as file:
        figure.savefig(file.buffer, format=Path(path).suffix[1:] or None, **options)


@contextlib.contextmanager
def reading(path: str | os.PathLike[str], what: str) -> Iterator[BinaryIO]:
    """The open file, which should hold `what`. Every error in the block names it."""
    with naming(path := checked_path(path, what)):
        try:
            with open(path, "rb") as file:
                yield file
        except OSError as error:
            raise BadInput(f"Cannot read it: {error.strerror or error}.") from error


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


def read_arrays(
    file: BinaryIO, max_bytes: int, damaged: Callable[[str], BadInput]
) -> dict[str, Any]:
    """Every array of an open `.npz` file, by name. Nothing is unpickled.

    `TooLarge` is raised if the file, or its arrays together, are past `max_bytes`. For anything
    else that is wrong, `damaged` makes the error from a clause such as "it has two arrays of one
    name", and adds the remedy. Each size is checked before memory is taken, and the archive's
    checksums catch a changed byte. The caller checks the arrays' names, types and shapes.
    """
    import numpy as np  # Playing by the rules does not load it.

    check_limit(size := file.seek(0, os.SEEK_END), max_bytes, "It has {} bytes")
    file.seek(max(size - 2**20, 0))  # The list of members is at the end, and slow to parse if long.
    check_limit(file.read().count(b"PK\1\2"), _MOST_MEMBERS, "It has at least {} members")
    file.seek(0)
    if file.read(2) != b"PK":
        raise damaged("it is empty or no .npz file")
    file.seek(0)
    try:
        with np.load(file, allow_pickle=False) as archive:
            members = archive.zip.infolist()
            check_limit(
                sum(each.file_size for each in members), max_bytes, "It unpacks to {} bytes"
            )
            if len(set(archive.files)) < len(members):  # Two readers could each take another.
                raise damaged("it has two arrays of one name")
            for name, member in zip(archive.files, members, strict=True):
                if fault := _fault_of_member(archive.zip, member, size):
                    raise damaged(f"the array {short_repr(name)} {fault}")
            return dict(archive)
    except (BadInput, MemoryError):
        raise
    except Exception as error:  # A broken archive fails in many ways, which mean the same.
        raise damaged(f"the archive says {short_repr(str(error))}") from error


def _fault_of_member(archive: zipfile.ZipFile, member: zipfile.ZipInfo, size: int) -> str | None:
    """numpy takes all the memory that an array's header asks for, so the header must be true."""
    from numpy.lib import format as npy

    if member.file_size > size * _MOST_SHRINKING.get(member.compress_type, 0):
        return "claims more bytes than the file can hold"
    with archive.open(member) as file:
        if npy.read_magic(file) != (1, 0):
            return "has an unknown header"
        shape, _, dtype = npy.read_array_header_1_0(file)
        if file.tell() + math.prod(shape) * dtype.itemsize != member.file_size:
            return "is not as long as it claims"
    return None
