"""The computer's players: those that words name, and those that advise and review."""

from __future__ import annotations

import difflib
import functools
import importlib.util
import os
import re
import sys
from argparse import Namespace
from collections.abc import Collection, Iterator, Sequence
from pathlib import Path
from types import ModuleType
from typing import Any

import superfarmer_math as sf
from superfarmer_math.cli import cache
from superfarmer_math.game import turn
from superfarmer_math.game.pieces import MAX_SEATS
from superfarmer_math.game.vocabulary import read_name

AT_A_TABLE = "trader", "monopolist", "expert"
"""The players that need opponents."""


class Adviser:
    """The best solo play and any expert for a table, each made when it is first needed.

    weights : the expert's file, if --expert names one
    """

    def __init__(self, rules: sf.Rules, players: int, options: Namespace) -> None:
        self.rules, self.players, self._solve = rules, players, cache.solver(options)
        self.weights: str | None = options.expert
        if self.weights is not None:
            _check_weights(self.weights, rules, players)

    @functools.cached_property
    def solution(self) -> sf.Solution:
        return self._solve(self.rules)

    @functools.cached_property
    def expert(self) -> sf.table.Expert | None:
        """The user's own, or else the one that ships, if there is one for this table."""
        if self.weights is not None:
            return sf.table.Expert.load(self.weights, solution=self.solution)
        if self.players > 1 and sf.table.Expert.ships_for(self.rules, self.players):
            return sf.table.Expert(self.rules, self.players, solution=self.solution)
        return None

    @property
    def note(self) -> str | None:
        """Why a shared table has no expert."""
        if self.players == 1 or self.expert:
            return None
        if self.players > MAX_SEATS:
            return f"No expert advises a table of over {MAX_SEATS} players."
        if self.rules.exchanges_per_turn != 1:
            return "No expert plays with several exchanges a turn."
        return (
            f"There is no built-in expert for these rules and {self.players} players. "
            "Train one in Python with table.Expert.train, and give its file as --expert."
        )

    def players_named(self, texts: Sequence[str]) -> Iterator[Any]:
        """The players that these words name. A slip is refused at once, and they are made later.

        A player who is named twice is made once.
        """
        names = [text if ":" in text else _program_named(text) for text in texts]
        if self.weights is not None and "expert" not in names:
            raise sf.BadInput("No player is the expert, so --expert would do nothing.")
        own = {name: _imported(*name.rsplit(":", 1)) for name in names if ":" in name}
        make = functools.cache(self.program)
        return (own[name] if name in own else make(name) for name in names)

    def program(self, name: str) -> Any:
        """The built-in player of exactly this name."""
        if name in ("best", "solo"):
            return self.solution
        if name == "trader":
            return sf.table.Trader(self.solution)
        if name == "monopolist":
            return sf.table.Monopolist(self.solution)
        if name != "expert":
            return sf.strategies.READY[name]
        if self.expert is None:
            raise sf.BadInput(self.note or "The expert plays only against others.")
        return self.expert


def _check_weights(path: str, rules: sf.Rules, players: int) -> None:
    """Refuses the wrong file before any time goes into a solve."""
    expert = sf.table.Expert.load(path)
    if expert.rules != rules:
        raise sf.BadInput(f"{path} was trained for other rules: {expert.rules!r}.")
    if expert.players != players:
        raise sf.BadInput(f"{path} was trained for {expert.players} players, not {players}.")


def _program_named(text: str) -> str:
    names = ["best", "solo", *AT_A_TABLE, *sf.strategies.READY]
    try:
        return read_name(text, names, "strategy")
    except sf.BadInput as error:
        raise sf.BadInput(f"{error} Give your own Python function as FILE.py:FUNCTION.") from None


def nearest(text: str, names: Collection[str], likeness: float = 0.55) -> str | None:
    """The one of `names` that `text` may be a slip for."""
    return next(iter(difflib.get_close_matches(text[:60].lower(), names, 1, likeness)), None)


def _imported(module: str, function: str) -> Any:
    try:
        loaded = _loaded(module)
    except Exception as error:
        cause = f"{type(error).__name__}: {error}"
        raise sf.BadInput(f"Cannot import {module!r}: {cause}") from error
    try:
        found = functools.reduce(getattr, function.split("."), loaded)
    except AttributeError:
        raise sf.BadInput(f"The module {module!r} has no {function!r}.") from None
    if isinstance(found, str):
        raise sf.BadInput(f"{module}:{function} is the text {found[:60]!r}, not a function.")
    return found


def _loaded(module: str) -> ModuleType:
    path = Path(module.removesuffix(".py") + ".py").absolute()
    if not path.is_file():
        sys.path.insert(0, os.getcwd())  # The user's own folder, as `python -m` has it.
        return importlib.import_module(module)
    # Named by its whole path, so that no other mine.py or random.py can be taken for it.
    name = re.sub(r"\W", lambda mark: f"_{ord(mark[0])}_", str(path))
    if name not in sys.modules:
        spec = importlib.util.spec_from_file_location(name, path)
        assert spec and spec.loader  # A .py file always has both.
        sys.path.append(str(path.parent))
        sys.modules[name] = importlib.util.module_from_spec(spec)
        spec.loader.exec_module(sys.modules[name])
    return sys.modules[name]


def is_a_win(rules: sf.Rules, herd: sf.Herd) -> bool:
    """Whether a herd that an exchange leaves ends the turn with a win."""
    return turn.begin(rules, herd).won


def percent(chance: float) -> str:
    return f"{chance:.1%}"
