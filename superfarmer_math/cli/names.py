"""What a word on the command line stands for: rules or a strategy."""

import functools
import importlib.util
import os
import re
import sys
from pathlib import Path
from types import ModuleType
from typing import Any

from superfarmer_math.game.rules import Rules
from superfarmer_math.game.words import read_name
from superfarmer_math.support.checks import quoted
from superfarmer_math.support.errors import BadInput


def rules_named(text: str) -> Rules:
    """A preset, or else a file. A file that has a preset's name is reached as ./name."""
    try:
        return Rules.preset(text)
    except BadInput as error:
        if os.path.exists(text) or any(mark in text for mark in "./\\"):
            return Rules.from_file(text)
        raise BadInput(f"{error} There is no file of that name either.") from None


def strategy_named(text: str, reserved: tuple[str, ...]) -> Any:
    """A ready strategy, a function given as module:function, or one of the `reserved` words."""
    if ":" in text:
        return _imported(*text.rsplit(":", 1))
    from superfarmer_math.strategies import READY

    try:
        name = read_name(text, (*reserved, *READY), "strategy")
    except BadInput as error:
        raise BadInput(f"{error} Write your own as module:function.") from None
    return READY.get(name, name)


def _imported(module: str, function: str) -> Any:
    try:
        loaded = _loaded(module)
    except Exception as error:
        cause = f"{type(error).__name__}: {error}"
        raise BadInput(f"Cannot import {quoted(module)}: {cause}") from error
    try:
        found = functools.reduce(getattr, function.split("."), loaded)
    except AttributeError:
        raise BadInput(f"The module {quoted(module)} has no {quoted(function)}.") from None
    if isinstance(found, str):
        raise BadInput(f"{module}:{function} is the text {quoted(found)}, not a function.")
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
