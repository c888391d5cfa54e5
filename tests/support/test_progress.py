"""The status line never gets in the way of the work."""

import io
import sys
import threading
from types import SimpleNamespace

import pytest

import superfarmer_math as sf
from superfarmer_math.support import progress

CLOSED = io.StringIO()
CLOSED.close()


@pytest.mark.parametrize(
    "stream", [None, CLOSED, SimpleNamespace(write=len), SimpleNamespace(isatty=False)]
)
def test_any_stderr_will_do(stream, monkeypatch):
    monkeypatch.setattr(sys, "stderr", stream)
    assert sf.solve(sf.Rules(stock="1 rabbit", goal="1 rabbit")).exact() == 4


@pytest.mark.filterwarnings("error")
def test_a_terminal_that_cannot_flush_still_shows_the_line(monkeypatch):
    shown = threading.Event()
    stream = SimpleNamespace(isatty=lambda: True, write=lambda text: shown.set())
    monkeypatch.setattr(sys, "stderr", stream)
    monkeypatch.setattr(progress, "_QUIET_SECONDS", 0)
    with progress.working("Waiting"):
        assert shown.wait(60)
