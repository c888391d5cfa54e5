"""Writing a file so that a failure leaves neither half of it nor a hole."""

from __future__ import annotations

import contextlib
import os
import secrets
import shutil
from collections.abc import Iterator
from pathlib import Path
from typing import TextIO

from superfarmer_math.support.checks import quoted
from superfarmer_math.support.errors import BadInput


@contextlib.contextmanager
def replacing(path: str | os.PathLike[str]) -> Iterator[TextIO]:
    """A file that takes the place of `path` only once it is complete."""
    if not isinstance(path, str | os.PathLike):
        raise BadInput(f"Expected the path of a file to write, not {quoted(path)}.")
    target = Path(os.path.realpath(path))  # Through a link, which then stays a link.
    draft = target.parent / f".{secrets.token_hex(8)}.part"
    try:
        if target.exists() and not (target.is_file() and os.access(target, os.W_OK)):
            raise BadInput(f"Cannot write {os.fspath(path)}: it is read-only, or not a file.")
        with open(draft, "x", encoding="utf-8", newline="") as file:
            if target.exists():
                shutil.copymode(target, draft)
            yield file
        os.replace(draft, target)
    except OSError as error:
        raise BadInput(f"Cannot write {os.fspath(path)}: {error.strerror}.") from error
    finally:
        with contextlib.suppress(OSError):
            draft.unlink()
