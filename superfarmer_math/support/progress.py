"""A status line for long work: shown on a terminal or in a notebook, silent anywhere else."""

import contextlib
import contextvars
import os
import sys
import threading
import time
from collections.abc import Iterator

from superfarmer_math.support.display import printable

_QUIET_SECONDS = 0.7
_TICK_SECONDS = 0.2


class Status:
    """What is being done now. The work sets `step`, and a clock thread draws it."""

    def __init__(self, task: str) -> None:
        self.task = task
        self.step = ""


_current: contextvars.ContextVar[Status | None] = contextvars.ContextVar("status", default=None)
_compiling: list[None] = []  # An item for each kernel that is being compiled, in any thread.
_writing = threading.Lock()

if hasattr(os, "register_at_fork"):  # A child forked during a write would find stderr locked.
    os.register_at_fork(
        before=_writing.acquire, after_in_parent=_writing.release, after_in_child=_writing.release
    )


def report(step: str) -> None:
    """Say how far the work in hand has come."""
    if status := _current.get():
        status.step = step


@contextlib.contextmanager
def working(task: str) -> Iterator[None]:
    """Show `task` while the block runs, once it has taken long enough to wonder about."""
    if _current.get() is not None or not _is_watched():
        yield
        return
    status, done = Status(task), threading.Event()
    clock = threading.Thread(target=_draw, args=(status, done), daemon=True)
    token = _current.set(status)
    clock.start()
    try:
        yield
    finally:
        done.set()
        _current.reset(token)
        clock.join()


@contextlib.contextmanager
def compiling() -> Iterator[None]:
    """Show that a kernel is being compiled, in place of the step."""
    _compiling.append(None)
    try:
        with working("Preparing"):
            yield
    finally:
        _compiling.pop()


@contextlib.contextmanager
def quietly() -> Iterator[None]:
    """Show nothing of the block's work, as when it is one of many that run side by side."""
    token = _current.set(Status(""))
    try:
        yield
    finally:
        _current.reset(token)


def _is_watched() -> bool:
    stream = sys.stderr
    try:
        return type(stream).__module__.startswith("ipykernel") or stream.isatty()
    except Exception:  # It may be None, closed, or a logger's stand-in that can only write.
        return False


def _draw(status: Status, done: threading.Event) -> None:
    began, width = time.monotonic(), 0
    done.wait(_QUIET_SECONDS)
    while not done.is_set():
        step = "compiling, only this once" if _compiling else status.step
        doing = f"{status.task}: {step}" if step else status.task
        line = printable(f"{doing} ({time.monotonic() - began:.0f} s)")
        width = max(width, len(line))
        _show(f"\r{line:<{width}}")
        done.wait(_TICK_SECONDS)
    if width:
        _show(f"\r{'':<{width}}\r")


def _show(text: str) -> None:
    with _writing, contextlib.suppress(Exception):  # The work matters more than its status line.
        sys.stderr.write(text)
        sys.stderr.flush()
