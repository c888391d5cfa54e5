import io
import itertools
import sys

import pytest

from superfarmer_math.cli import cache, main
from tests.cli.play.games import RULES


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch, solved):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(cache, "solved", lambda rules, *_: solved(rules))
    for name, rules in RULES.items():
        (tmp_path / f"{name}.toml").write_text(rules.to_toml())
    return tmp_path


@pytest.fixture
def play(capsys, monkeypatch):
    """What is shown for these options and typed lines."""

    def play(options, *lines):
        monkeypatch.setattr(sys, "stdin", io.StringIO("".join(f"{line}\n" for line in lines)))
        assert main(["play", *options.split()]) == 0
        printed = capsys.readouterr()
        assert printed.err == ""
        return printed.out

    return play


@pytest.fixture
def follows_hints(monkeypatch):
    """A player who asks for a hint whenever there is a choice, and takes the first."""
    advised = itertools.cycle(["hint", "1"])
    monkeypatch.setattr(
        "builtins.input", lambda asked: next(advised) if "exchange" in asked else ""
    )
