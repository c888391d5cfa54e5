"""When and where a game is saved. No file is written over but this very game's."""

from __future__ import annotations

import contextlib
import itertools
import os
import re
import tempfile
from collections.abc import Iterator, Mapping
from pathlib import Path

import superfarmer_math as sf
from superfarmer_math.cli.play import views
from superfarmer_math.cli.play.sitting import Sitting
from superfarmer_math.cli.screen import say, styled
from superfarmer_math.support.display import printable
from superfarmer_math.support.files import checked_path

# That of the file or of its rules, for which an earlier release may have written a lower number.
_VERSION = re.compile(rb"^(?:version:|    version =) [0-9]+", re.M)
_USUAL_NAME = "superfarmer-game.txt"
_NO_FOLDER = "The game cannot be saved: the disk is full, or no folder can be written."


class Autosave:
    """Keeps a game's file up to date. Failing to write never ends the game.

    A game as it was resumed, won or saved by `save` stays in its file. If it is undone past that
    moment, play goes on in a new file.

    weights : the user's own expert, which the command that resumes the game must name again
    """

    def __init__(self, game: Sitting, file: GameFile, weights: str | None) -> None:
        self._game, self._file, self._weights = game, file, weights
        self._tried = game.table, game.faces  # The last moment that there was a try to save.
        self._path: Path | None = None  # Where that went, if anywhere.
        self._told: Path | None = None
        self._has_failed = self._is_warned = self._was_held_back = False
        self._kept = game.steps_made  # The file is never cut back to fewer steps.
        self._places = len(game.table.places)

    def keep_up(self) -> None:
        """Save the game if it has changed, without a word."""
        game = self._game
        if game.table is not self._tried[0] or game.faces != self._tried[1]:
            self._try()

    def tell_news(self) -> None:
        """Say once where `keep_up` saves, or that it cannot."""
        if self._has_failed and not self._is_warned:
            self._is_warned = True
            say(f"{_NO_FOLDER} Play goes on, and each turn tries again.", "yellow")
        elif not self._has_failed and self._path != self._told:
            self._told = self._path
            say(styled(f"Every turn goes into {printable(str(self._path))}", "faint"))

    def save(self, name: str) -> None:
        """What `save` and `save FILE` do."""
        game = self._game
        if name:
            self._spare_what_is_kept()
            path = Path(os.path.expanduser(checked_path(name.strip("\"'"), "a saved game")))
            self._path = self._file.save_as(path, game.table, game.notes())
            self._has_failed = False
        elif not self._try():
            self._is_warned = True
            raise sf.BadInput(f"{_NO_FOLDER} Play goes on.")
        self._told, self._kept = self._path, game.steps_made
        say(views.saved(str(self._path), self._weights, is_over=False))

    def quit(self) -> None:
        """Leave, but not at the first asking if that would lose the game."""
        if self._was_held_back or self._try():
            raise EOFError
        self._was_held_back = self._is_warned = True
        raise sf.BadInput("Leaving would lose the game. Free some space, or type quit again.")

    def farewell(self) -> str:
        """Save a last time. Gives where the game is, or else its herds, for `set` to restore."""
        if self._try():
            return views.saved(str(self._path), self._weights, self._game.table.is_over)
        older = f"\nAn earlier turn is in {printable(str(self._path))}" if self._path else ""
        return f"{views.board(self._game)}\nThe game is not saved. It stood as above.{older}"

    def _try(self) -> bool:
        game = self._game
        self._tried = game.table, game.faces
        self._spare_what_is_kept()
        path = self._file.save(game.table, game.notes())
        self._path, self._has_failed = path or self._path, path is None
        return not self._has_failed

    def _spare_what_is_kept(self) -> None:
        steps, places = self._game.steps_made, len(self._game.table.places)
        if steps < self._kept:
            self._kept = 0
            if left := self._file.let_go():
                say(f"The game before the undo stays in {printable(str(left))}")
        if places > self._places:
            self._kept = steps
        self._places = places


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
            found = path.read_bytes()
            if _VERSION.sub(b"", found) == _VERSION.sub(b"", copy.read_bytes()):
                return cls(path, found)
        return cls(path)

    def let_go(self) -> Path | None:
        """Never write over the present file again. Gives its path, if it is this game's."""
        left = self._path if self._is_ours(self._path) else None
        self._written = None
        return left

    def save_as(self, path: Path, table: sf.Table, notes: Mapping[str, str]) -> Path:
        """Save under a name that the player chose, unless it is taken."""
        try:
            return self._write(path, table, notes)
        except FileExistsError:
            raise sf.BadInput(f"{path} exists, and is left as it is. Try another name.") from None
        except (OSError, ValueError) as error:
            cause = getattr(error, "strerror", None) or error
            raise sf.BadInput(f"Cannot write {path}: {cause}.") from None

    def save(self, table: sf.Table, notes: Mapping[str, str]) -> Path | None:
        """Save in this game's file, or else under a free name in the first folder that allows."""
        for folder in self._folders():
            with contextlib.suppress(OSError, sf.BadInput):
                for number in itertools.count(1):
                    name = self._path.stem + f"-{number}" * (number > 1) + self._path.suffix
                    with contextlib.suppress(FileExistsError):
                        return self._write(Path(folder, name), table, notes)
        return None

    def _folders(self) -> Iterator[Path]:
        yield from (self._path.parent, Path(), Path(os.path.expanduser("~")))
        with contextlib.suppress(OSError):  # On a full disk there is no temporary folder.
            yield Path(tempfile.gettempdir())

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
