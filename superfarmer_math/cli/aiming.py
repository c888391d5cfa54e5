"""The aim that --aim names, such as "cost lost=0.1", "risk=0.03" or "unraided(wolf)"."""

from __future__ import annotations

import inspect
import re
from argparse import Namespace

import superfarmer_math as sf
from superfarmer_math.game.vocabulary import read_name
from superfarmer_math.support.display import short_repr

_AIMS = "cost", "risk", "unraided"
_HOW = 'Write an aim as "cost lost=0.1 wolf=2", "risk 0.03" or "unraided wolf".'


def chosen_aim(options: Namespace, *excluded: str) -> sf.aims.Aim:
    """The aim of --aim. The `excluded` options are about the fewest turns, and are refused."""
    for name in excluded:
        if (given := getattr(options, name)) is not None and given is not False:
            raise sf.BadInput(f"--{name} does not go with --aim. Leave one out.")
    text = options.aim.replace("\u2212", "-")
    name, rest = re.findall(r"\s*([^\s(:=,]*)[:=]?(.*)", text, re.S)[0]
    make = getattr(sf.aims, read_name(name, _AIMS, "aim"))
    parameters = list(inspect.signature(make).parameters)
    # A comma between digits is a decimal one.
    words = re.findall(
        r"[^\s(),;'\"]+", re.sub(r"(?<=\d),(?=\d)", ".", re.sub(r"\s*[=:]\s*", "=", rest))
    )
    values: dict[str, float | str] = {}
    for word in words:
        key, named, value = word.rpartition("=")
        if not named and len(parameters) > 1:
            raise sf.BadInput(f"Say what {short_repr(word)} is the cost of. {_HOW}")
        key = read_name(key, parameters, "part of the aim") if named else parameters[0]
        if key in values:
            raise sf.BadInput(f"The aim gives {key} twice. {_HOW}")
        values[key] = _number_or_word(value)
    if make is sf.aims.risk and not values:
        raise sf.BadInput(f"The aim needs an aversion. {_HOW}")
    aim: sf.aims.Aim = make(**values)
    return aim


def _number_or_word(text: str) -> float | str:
    try:
        return float(text)
    except ValueError:
        return text
