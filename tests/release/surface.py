"""Every public name with its signature, and every option of the command, as plain data."""

import argparse
import inspect
import typing

import superfarmer_math as sf
from superfarmer_math import gym
from superfarmer_math.cli.arguments import parser

CONSTRUCTED = {"Exchange", "Herd", "Rules", "Table", "Offer", "Solved", "Trader", "Monopolist"}
CONSTRUCTED |= {"Expert", "FarmEnv", "FarmVectorEnv", "Model"}
"""Other classes are made by the functions that return them."""

PROTOCOLS = ["add", "sub", "bool", "call", "float", "getitem", "hash", "iter", "len"]


def results():
    """One of each thing that a call returns, since not every such class has a public name."""
    rules = sf.Rules(stock="7 rabbits, 1 sheep", goal="1 rabbit, 1 sheep")
    best = sf.solve(rules)
    judged = sf.evaluate(lambda herd: None, rules.replace(goal="1 rabbit"))
    race = sf.race([best.turns()] * 2)
    run = sf.simulate([best, best], games=2, seed=1)
    return {
        "advice": best.advise("6 rabbits"),
        "choice": best.advise("6 rabbits")[0],
        "compared": sf.compare([best])[0],
        "duel": sf.solve_duel(rules),
        "evaluation": judged,
        "exact": best.exact(),
        "length": race.length,
        "losses": best.chain().expected_losses()[0],
        "match": sf.match(best, [best], games=2, seed=1),
        "mistake": sf.evaluate(lambda herd: None, rules).mistakes(best)[0],
        "model": sf.Model(rules),
        "monopolist": sf.table.Monopolist(best),
        "place": run.places[0],
        "race": race,
        "race_seat": race.seats[0],
        "review": sf.review(run.game(0), best),
        "rules": rules,
        "seat": run.seats[0],
        "shortage": run.shortages[0],
        "simulation": run,
        "timed_choice": sf.solve_deadline(rules, 2).advise("6 rabbits")[0],
        "turn": best.chain().quickest_win()[0],
        "visits": best.chain().expected_visits()[0],
        "winning_game": best.chain().quickest_win(),
    }


def names():
    """Each dotted name, with its parameters, or its fields or its bases where those matter."""
    found, things = {}, {}
    for module in sf, sf.export, sf.plots, sf.strategies, sf.table, gym:
        things |= {f"{module.__name__}.{name}": getattr(module, name) for name in module.__all__}
    things |= {f"<{name}>": value for name, value in results().items()}
    for name, thing in things.items():
        kind = thing if isinstance(thing, type) else type(thing)
        found[name] = {}
        if kind is not thing or kind.__name__ in CONSTRUCTED:
            found[name]["parameters"] = _parameters(thing)
        if hasattr(thing, "_fields"):
            found[name]["fields"] = list(thing._fields)
        if issubclass(kind, Exception):
            found[name]["bases"] = [base.__name__ for base in kind.__mro__]
        elif kind.__module__.startswith("superfarmer_math"):
            for member in _members(thing, kind):
                found[f"{name}.{member}"] = {"parameters": _parameters(getattr(thing, member))}
    return found | {f"READY[{name}]": {} for name in sf.strategies.READY}


def _members(thing, kind):
    borrowed = {name for base in kind.__mro__ if _is_foreign(base) for name in vars(base)}
    public = [name for name in dir(thing) if not name.startswith("_") and name not in borrowed]
    own = [vars(base) for base in kind.__mro__ if not _is_foreign(base)]
    return public + [f"__{name}__" for name in PROTOCOLS if any(v.get(f"__{name}__") for v in own)]


def _is_foreign(kind):
    return not kind.__module__.startswith("superfarmer_math")


def _parameters(thing):
    if typing.get_origin(thing) is typing.Union:  # Older Pythons give a type's alias this one.
        return _parameters(lambda *args, **kwargs: None)
    try:
        parameters = inspect.signature(thing).parameters.values()
    except (TypeError, ValueError):
        return None
    return [
        [each.name, each.kind.name, None if each.default is each.empty else repr(each.default)]
        for each in parameters
    ]


def options():
    """Each command's arguments: what they take, their default, and whether they are required."""
    (commands,) = (a for a in parser()._actions if isinstance(a, argparse._SubParsersAction))
    found = {}
    for name, command in commands.choices.items():
        for action in command._actions:
            for flag in action.option_strings or [action.dest]:
                kind = getattr(action.type, "__name__", None)
                # Older Pythons call a list that may be empty required.
                required = action.required or (action.nargs == "*" and not action.option_strings)
                facts = type(action).__name__, action.nargs, kind, action.default, required
                found[f"{name} {flag}"] = list(facts)
    return found
