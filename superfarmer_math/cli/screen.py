"""The terminal: a scrolling dialogue, so that a terminal and a pipe get the same game."""

import contextlib
import io
import os
import shutil
import signal
import sys
import textwrap
import threading
from collections.abc import Collection, Iterator, Sequence

from superfarmer_math.support.display import printable

_STYLES = {"bold": 1, "faint": 2, "red": 31, "green": 32, "yellow": 33}
_WAKE_SECONDS = 0.5


@contextlib.contextmanager
def talking() -> Iterator[None]:
    """Prepares for `ask`. A closed terminal or a shutdown then acts as Ctrl-C does."""
    if isinstance(sys.stdin, io.TextIOWrapper):
        with contextlib.suppress(io.UnsupportedOperation):
            sys.stdin.reconfigure(errors="replace")  # A stray byte is only a typing mistake.
    if _is_a_terminal():
        with contextlib.suppress(ImportError):
            import readline  # noqa: F401  # With it, `input` has arrow keys and a history.
    with contextlib.ExitStack() as restore:
        if sys.platform != "win32" and threading.current_thread() is threading.main_thread():
            for number in signal.SIGHUP, signal.SIGTERM:
                usual = signal.signal(number, signal.default_int_handler)
                restore.callback(signal.signal, number, usual)
            if _is_a_terminal():
                # `input` misses a signal that comes just as it begins to wait, until another.
                usual = signal.signal(signal.SIGALRM, lambda *_: None)
                restore.callback(signal.signal, signal.SIGALRM, usual)
                signal.setitimer(signal.ITIMER_REAL, _WAKE_SECONDS, _WAKE_SECONDS)
                restore.callback(signal.setitimer, signal.ITIMER_REAL, 0)
        yield


def _is_a_terminal() -> bool:
    return sys.stdin is not None and sys.stdin.isatty() and sys.stdout.isatty()


def say(text: str = "", style: str | None = None) -> None:
    if style and _is_a_terminal():  # A message, which the terminal would break inside a word.
        width = max(shutil.get_terminal_size().columns - 1, 20)
        text = "\n".join(textwrap.fill(line, width) for line in text.split("\n"))
    print(styled(text, style), flush=True)


def ask(prompt: str) -> str:
    """One line. Raises `EOFError` at the end of the input."""
    if sys.stdin is None:
        raise EOFError
    line = input(f"{prompt} > ").strip("\ufeff")
    if not _is_a_terminal():
        say(printable(line))  # Nothing has echoed it.
    return line.strip()


def styled(text: str, style: str | None) -> str:
    """`text` in colour, if it goes to a terminal that wants colour."""
    knows_codes = os.environ.get("TERM", "dumb") != "dumb" or "WT_SESSION" in os.environ
    if style and knows_codes and sys.stdout.isatty() and not os.environ.get("NO_COLOR"):
        return f"\x1b[{_STYLES[style]}m{text}\x1b[0m"
    return text


def columns(rows: Sequence[Sequence[str]], words: Collection[int] = (0,)) -> list[str]:
    """Aligned lines. The columns numbered in `words` go to the left, and figures to the right."""
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    sides = ["<" if place in words else ">" for place in range(len(widths))]
    cells = (zip(row, sides, widths, strict=True) for row in rows)
    return [
        "".join(f"  {text:{side}{width}}" for text, side, width in row).rstrip() for row in cells
    ]
