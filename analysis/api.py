"""Writes docs/api.md from the code: python -m analysis.api"""

import importlib
import inspect
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import superfarmer_math as sf
from superfarmer_math.support.files import replacing

PAGE = Path(__file__).parents[1] / "docs" / "api.md"

TOPICS = {
    "The game": ["game"],
    "The best solo play, and other aims": ["solver"],
    "Judging a strategy": ["strategies"],
    "Markov chains and their answers": ["chain"],
    "Two to six players": ["multiplayer", "simulation", "duel", "reviewing", "table_comparison"],
    "The game on arrays": ["model"],
    "Errors, and rows of results": ["support"],
}
"""The names of the top level, by the part of the package that defines them."""

MODULES = ["textbook", "aims", "events", "strategies", "table", "plots", "export"]
MODULES += ["gym", "pettingzoo"]
ALIASES = {
    "HerdLike": ("game", "The type of a herd as an argument: a `Herd`, a text or a mapping."),
    "Strategy": ("strategies", "The type of a function from a herd to its exchange."),
    "READY": ("strategies", "Every ready strategy, under its name."),
}
"""What has no docstring at run time."""

BUILT_BY_USERS = {
    "Exchange",
    "Herd",
    "Rules",
    "Model",
    "Table",
    "TableModel",
    "FarmEnv",
    "TableEnv",
}
BUILT_BY_USERS |= {"Expert", "Monopolist", "Trader", "Offer", "Correction", "Refusal"}
"""Every other class is made by the function that returns it."""

_POLICY = {"exchanges", "jokers", "exchange_for", "joker_for"}  # How the library asks a player.

_OPENING = """\
<!-- Written by `python -m analysis.api`. To change a word, edit the docstring. -->

# Every public name

Use this page to find a function or a method. Each has its signature and the first sentence of its
documentation; `help(sf.solve)` shows the rest, with parameters, limits and errors. The names assume
`import superfarmer_math as sf`, except that `gym` and `pettingzoo` must be imported by name."""


def text() -> str:
    top = {name: getattr(sf, name) for name in dir(sf) if name[0] != "_" and name not in MODULES}
    parts = {
        n: ALIASES[n][0] if n in ALIASES else x.__module__.split(".")[1] for n, x in top.items()
    }
    lines, left = [_OPENING], dict(top)
    for topic, own in TOPICS.items():
        lines += ["", f"## {topic}"]
        lines += _entries("sf.", {name: left.pop(name) for name in top if parts[name] in own})
    assert not left, f"TOPICS has no place for {', '.join(left)}."
    for name in MODULES:
        module = importlib.import_module(f"superfarmer_math.{name}")
        lines += ["", f"## `{name}`", "", _first_sentence(module)]
        lines += _entries(f"{name}.", {each: getattr(module, each) for each in module.__all__})
    return "\n".join(lines) + "\n"


def _entries(prefix: str, things: dict[str, Any]) -> Iterator[str]:
    """Functions come first, and then each class with its methods."""
    yield ""
    for name in sorted(things, key=lambda name: (inspect.isclass(things[name]), name.lower())):
        thing = things[name]
        if name in ALIASES:
            yield f"- **`{prefix}{name}`**: {ALIASES[name][1]}"
            continue
        is_called = not inspect.isclass(thing) or name in BUILT_BY_USERS
        signature = _signature(thing) if is_called else ""
        yield f"- **`{prefix}{name}{signature}`**: {_first_sentence(thing)}"
        if inspect.isclass(thing):
            yield from _members(thing)


def _members(kind: type) -> Iterator[str]:
    ours = [base for base in kind.__mro__ if base.__module__.startswith("superfarmer_math")]
    if attributes := dict.fromkeys(name for base in ours for name in _attributes(base)):
        yield f"  - Its attributes are {', '.join(f'`{name}`' for name in attributes)}."
    for name in dict.fromkeys(name for base in ours for name in vars(base)):
        if name.startswith("_") or name in _POLICY:
            continue
        member, defined = getattr(kind, name), inspect.getattr_static(kind, name)
        if inspect.isfunction(member) or inspect.ismethod(member):
            yield f"  - `{name}{_signature(member)}`: {_first_sentence(member)}"
        elif isinstance(defined, property) or type(defined).__name__ == "cached_property":
            yield f"  - `{name}`: {_first_sentence(defined)}"


def _attributes(kind: type) -> list[str]:
    """A named tuple's fields, or else those that its docstring lists."""
    listed = inspect.cleandoc(kind.__doc__ or "").partition("Attributes\n----------\n")[2]
    names = ", ".join(re.findall(r"^([a-z][\w, ]*?)(?: : .*)?$", listed.split("\n\n")[0], re.M))
    return list(getattr(kind, "_fields", None) or filter(None, names.split(", ")))


def _signature(thing: Any) -> str:
    parameters = inspect.signature(thing).parameters.values()
    plain = [each.replace(annotation=each.empty) for each in parameters if each.name != "self"]
    return str(inspect.Signature(plain))


def _first_sentence(thing: object) -> str:
    paragraph = " ".join((inspect.getdoc(thing) or "").split("\n\n")[0].split())
    assert paragraph, f"{thing!r} needs a docstring."
    return re.split(r"(?<=[.?]) (?=[A-Z`*])", paragraph)[0]


if __name__ == "__main__":
    with replacing(PAGE) as file:
        file.write(text())
