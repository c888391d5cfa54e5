"""What a word on the command line stands for: rules or a strategy."""

import difflib
import functools
import importlib.util
import os
import re
import sys
from argparse import Namespace
from collections.abc import Collection
from pathlib import Path
from types import ModuleType
from typing import Any

import superfarmer_math as sf
from superfarmer_math.game.vocabulary import match_name

RULE_OPTIONS = {
    "exchanges": "{} exchanges",
    "multiples": "multiples",
    "exchanges_per_turn": "exchanges per turn: {}",
    "hold_at_most": "at most {}",
}
"""The options that change a keyword of the rules, and how a title tells each."""


def chosen_rules(options: Namespace) -> sf.Rules:
    """The rules that --rules names, as the other options change them."""
    return rules_named(options.rules).replace(**_changes(options))


def rules_title(options: Namespace) -> str:
    """What to call `chosen_rules`."""
    changes = [RULE_OPTIONS[name].format(value) for name, value in _changes(options).items()]
    return f"{options.rules} with {' and '.join(changes)}" if changes else str(options.rules)


def title_of(rules: sf.Rules) -> str:
    """What to call the rules of a saved game."""
    return next((name for name in sf.Rules.PRESETS if sf.Rules.preset(name) == rules), repr(rules))


def _changes(options: Namespace) -> dict[str, Any]:
    given = {name: getattr(options, name) for name in RULE_OPTIONS}
    given["hold_at_most"] = ", ".join(options.hold_at_most) if options.hold_at_most else None
    return {
        name: value for name, value in given.items() if value is not None and value is not False
    }


def rules_named(text: str) -> sf.Rules:
    """A preset, or else a file. A file that has a preset's name is reached as ./name."""
    try:
        return sf.Rules.preset(text)
    except sf.BadInput as error:
        if os.path.exists(text) or any(mark in text for mark in "./\\"):
            return sf.Rules.from_file(text)
        raise sf.BadInput(f"{error} There is no file of that name either.") from None


def strategy_named(text: str, reserved: tuple[str, ...]) -> Any:
    """A ready strategy, a function given as module:function, or one of the `reserved` words."""
    if ":" in text:
        return _imported(*text.rsplit(":", 1))
    names = (*reserved, *sf.strategies.READY)
    if name := match_name(text, names):
        return sf.strategies.READY.get(name, name)
    guess = f" Did you mean {near!r}?" if (near := nearest(text, names)) else ""
    raise sf.BadInput(
        f"Unknown strategy {text[:60]!r}.{guess} The choices are {', '.join(names)}. "
        "Write your own as module:function."
    )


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
