"""Where a game is saved. No file is written over but the one that holds this very game."""

from __future__ import annotations

import contextlib
import itertools
import os
import tempfile
from collections.abc import Mapping
from pathlib import Path

import superfarmer_math as sf

_USUAL_NAME = "superfarmer-game.txt"


class GameFile:
    """The file of one game, once it has one."""

    def __init__(self, path: Path = Path(_USUAL_NAME), written: bytes | None = None) -> None:
        self._path = path
        self._written = written  # The file is ours as long as it holds just this.

    @classmethod
    def resumed(cls, path: Path, table: sf.Table) -> GameFile:
        """A file that a person typed or annotated is left as it is, and the game goes beside it."""
        with contextlib.suppress(OSError, sf.BadInput), tempfile.TemporaryDirectory() as folder:
            table.to_file(copy := Path(folder, _USUAL_NAME))
            return cls(path, copy.read_bytes())
        return cls(path)

    def save_as(self, path: Path, table: sf.Table, notes: Mapping[str, str]) -> Path:
        """Save under a name that the player chose, unless it is taken."""
        try:
            return self._write(path, table, notes)
        except FileExistsError:
            raise sf.BadInput(f"{path} exists, and is left as it is. Try another name.") from None
        except (OSError, ValueError) as error:
            cause = getattr(error, "strerror", None) or error
            raise sf.BadInput(f"Cannot write {path}: {cause}.") from None

    def save(self, table: sf.Table, notes: Mapping[str, str]) -> Path:
        """Save in this game's file, or else under a free name in the first folder that allows."""
        folders = self._path.parent, Path(), Path(os.path.expanduser("~")), tempfile.gettempdir()
        for folder in folders:
            with contextlib.suppress(OSError, sf.BadInput):
                for number in itertools.count(1):
                    name = self._path.stem + f"-{number}" * (number > 1) + self._path.suffix
                    with contextlib.suppress(FileExistsError):
                        return self._write(Path(folder, name), table, notes)
        raise sf.BadInput("No folder can be written, so the game is not saved. Try: save FILE")

    def _write(self, path: Path, table: sf.Table, notes: Mapping[str, str]) -> Path:
        if is_new := not self._is_ours(path):
            path.touch(exist_ok=False)  # Takes the name, so that no other game can.
        try:
            table.to_file(path, notes=notes)
        except BaseException:
            if is_new:
                path.unlink()
            raise
        self._path, self._written = path, path.read_bytes()
        return path

    def _is_ours(self, path: Path) -> bool:
        try:
            same = self._written is not None and path.is_file() and path.samefile(self._path)
            return same and path.read_bytes() == self._written
        except OSError:
            return False
