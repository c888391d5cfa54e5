"""The command line: its grammar, and what its options stand for. It loads nothing heavy."""

from __future__ import annotations

import argparse
import contextlib
import os
import re
from argparse import Namespace
from collections.abc import Iterable
from typing import Any, NoReturn

import superfarmer_math as sf
from superfarmer_math.game.rules import preset_name
from superfarmer_math.game.vocabulary import read_name
from superfarmer_math.support.display import short_repr

RULE_OPTIONS = {
    "exchanges": "{} exchanges",
    "multiples": "multiples",
    "exchanges_per_turn": "exchanges per turn: {}",
    "hold_at_most": "at most {}",
}
"""The options that change a keyword of the rules, and how a title tells each."""

TOLERANCE = 1e-4
"""That of `evaluate --against`: a hundredth of a percent."""

SAMPLE = 4000
"""The games for each row of `compare --players`."""

_AIMS = {
    "cost": '"cost lost=0.1 wolf=2" prices each rabbit lost and each wolf raid',
    "risk": '"risk 0.03" shuns long games',
    "tail": '"tail 0.1" shortens the longest tenth of games',
    "unraided": '"unraided wolf" tries to win before the wolf takes anything',
}
"""The functions of `aims` that --aim can name, each with an example."""

_HOW_TO_AIM = f"For example, {'; '.join(_AIMS.values())}."
_RULES_HELP = f"a rules file, or one of {', '.join(sf.Rules.PRESETS)}"
_STRATEGY_HELP = (
    "best (the quickest way to win alone), a built-in strategy such as card or rabbit_farm, "
    "or your own Python function as FILE.py:FUNCTION"
)
_SEED_HELP = "the same number gives the same dice (default: a random one, which is printed)"


class _Parser(argparse.ArgumentParser):
    def option(self, usage: str, purpose: str, **how: Any) -> None:
        """One as --help shows it: "--all" is a switch, and "--seed N" takes a whole number."""
        flag, _, value = usage.partition(" ")
        usual: dict[str, Any] = {"": {"action": "store_true"}, "N": {"metavar": "N", "type": int}}
        self.add_argument(flag, help=purpose, **usual.get(value, {"metavar": value}) | how)

    def error(self, message: str) -> NoReturn:
        raise sf.BadInput(f"{message}. See: {self.prog} --help")


def parser() -> argparse.ArgumentParser:
    """The grammar of every command."""
    top = _Parser(
        prog="superfarmer",
        description="The board game Superfarmer, solved exactly.",
        epilog="For the options of a command, type: superfarmer COMMAND --help",
    )
    top.add_argument("--version", action="version", version=f"%(prog)s {sf.__version__}")
    commands = top.add_subparsers(dest="command", required=True)

    def command(name: str, purpose: str, *shared: _Parser) -> _Parser:
        # An abbreviation that works today would break when a later option shares it.
        each = commands.add_parser(
            name, help=purpose, description=purpose, parents=shared, allow_abbrev=False
        )
        each.option("--no-cache", "solve afresh, and keep nothing for next time")
        return each

    rules, json, aim, expert = (_Parser(add_help=False) for _ in range(4))
    rules.option("--rules NAME_OR_FILE", f"{_RULES_HELP} (default: classic)")
    rules.option(
        "--exchanges WHICH",
        "the exchanges allowed: rulebook (one animal for any mix of equal worth, or back), "
        "one_kind (no mixes) or printed (only the rates on the board)",
    )
    rules.option("--multiples", "allow multiples, such as 12 rabbits for 2 sheep")
    rules.option(
        "--exchanges-per-turn N", 'how many a turn may have, or "any"', type=_number_or_word
    )
    rules.option(
        "--hold-at-most HERD",
        'the most that one player may hold, such as "1 small dog, 1 big dog". '
        "It replaces any such limits in the rules",
        action="append",
    )
    json.option("--json", "print JSON, for other programs")
    aim.option("--aim AIM", f"aim for something other than the fewest turns. {_HOW_TO_AIM}")
    expert.option("--expert FILE", "use an expert that you trained and saved")

    play = command("play", "play against the computer or other people", rules, expert)
    play.option(
        "--seats WHO",
        "1 to 6 players in the order that they play, or just how many. Each is a person's "
        "name, expert (the strongest computer player), solo (plays as is best when alone) or a "
        "built-in strategy such as card (default: You expert)",
        nargs="+",
    )
    play.option("--seed N", _SEED_HELP)
    play.option("--real-dice", "type what your own dice show")
    play.option("--play-on", "after a win, go on for second place and so on")
    play.option("--resume FILE", "go on with a saved game")

    review = command("review", "show the mistakes and the luck in a saved game", json, expert)
    review.add_argument("file", metavar="FILE", help="a game that play saved, or that you typed")
    review.option("--all", "also show every turn")
    review.option("--plot FILE", "draw how the game went, as .png or .svg")

    card = command("card", "print a good strategy that is short enough for a card", rules, json)
    card.option("--plot FILE", "also draw it as one A4 page to print, such as card.pdf")
    card.option(
        "--language CODE", "en (English, the default), pl (Polish) or da (Danish)", default="en"
    )

    solve = command("solve", "find the fewest turns to win alone, on average", rules, json, aim)
    solve.option("--save FILE", "save the solution, so that it can be loaded and checked")
    solve.option("--method NAME", "policy_iteration (the default) or value_iteration")
    solve.option("--exact", "also print the exact fraction")
    solve.option("--never-get ANIMAL", "never ask for it in an exchange", action="append")
    solve.option("--never-give ANIMAL", "never hand it over in an exchange", action="append")

    advise = command("advise", "find the best exchange for your animals", rules, json, expert, aim)
    advise.add_argument("herd", nargs="+", help='your animals, such as "6 rabbits, 1 pig"')
    advise.option("--within N", "aim for the best chance to win within N turns")
    advise.option(
        "--others HERD",
        "another player's animals; give it once for each, in the order that they play after you",
        action="append",
    )
    advise.option("--all", "show every choice, not only the best ten")

    purpose = "find a strategy's average turns alone, or its chance against another"
    evaluate = command("evaluate", purpose, rules, json, expert)
    evaluate.add_argument("strategy", help=_STRATEGY_HELP)
    evaluate.option("--mistakes N", "show its N costliest mistakes")
    evaluate.option(
        "--against PLAYER",
        "prove its chance to win against this player at one stock, in both seats. Either "
        "may also be expert or monopolist",
    )
    evaluate.option(
        "--tolerance WIDTH",
        "with --against: how far apart the bounds of a chance may be. A smaller one takes "
        f"more time and memory (default: {TOLERANCE})",
        type=float,
    )

    compare = command("compare", "solve several sets of rules side by side", json)
    compare.add_argument(
        "games",
        nargs="*",
        metavar="NAME_OR_FILE",
        help=f"{_RULES_HELP}. One alone is compared with classic. With none, all of these are",
    )
    compare.option("--rules NAME_OR_FILE", "one more to compare", action="append", default=[])
    compare.option("--spread", "also show the standard deviation and percentiles of the length")
    compare.option(
        "--players N",
        "compare games among so many computer players, such as 2 4, in place of the solo "
        "game. Give it after the rules",
        nargs="+",
    )
    compare.option("--sample N", f"with --players: games for each row (default: {SAMPLE})")
    compare.option("--seed N", "with --players: it fixes the dice (default: 0)")

    simulate = command("simulate", "play many games between computer players", rules, json, expert)
    simulate.add_argument(
        "players",
        nargs="+",
        help="expert (the strongest), trader (trades with the others), monopolist (hoards "
        f"rabbits), {_STRATEGY_HELP}",
    )
    simulate.option("--games N", "how many (default: 10000)", default=10_000)
    simulate.option("--seed N", _SEED_HELP)
    simulate.option("--workers N", "how many processor cores to use; the result is the same")
    simulate.option("--turn-limit N", "stop after N turns each (default: 1000)", default=1000)
    return top


def refuse_beside(options: Namespace, option: str, others: Iterable[str], why: str = "") -> None:
    """Raises `BadInput` if `option` is given with one of the `others`, which it would ignore."""
    if _given(options, [option]):
        for other in _given(options, others):
            one, two = (f"--{name.replace('_', '-')}" for name in (other, option))
            raise sf.BadInput(f"{one} does not go with {two}{why and ': '}{why}. Leave one out.")


def _given(options: Namespace, names: Iterable[str]) -> dict[str, Any]:
    values = {name: getattr(options, name) for name in names}
    return {name: each for name, each in values.items() if each is not None and each is not False}


def chosen_rules(options: Namespace) -> sf.Rules:
    """The rules that --rules names, as the other options change them."""
    return rules_named(_rules_name(options)).replace(**_changes(options))


def rules_title(options: Namespace) -> str:
    """What to call `chosen_rules`."""
    changes = [RULE_OPTIONS[name].format(value) for name, value in _changes(options).items()]
    return _rules_name(options) + f" with {' and '.join(changes)}" * bool(changes)


def _rules_name(options: Namespace) -> str:
    return "classic" if options.rules is None else str(options.rules)


def title_of(rules: sf.Rules) -> str:
    """What to call the rules of a saved game."""
    return preset_name(rules) or repr(rules)


def rules_named(text: str) -> sf.Rules:
    """A preset, or else a file. A file that has a preset's name is reached as ./name."""
    try:
        return sf.Rules.preset(text)
    except sf.BadInput as error:
        if os.path.exists(text) or any(mark in text for mark in "./\\"):
            return sf.Rules.from_file(text)
        raise sf.BadInput(f"{error} There is no file of that name either.") from None


def _changes(options: Namespace) -> dict[str, Any]:
    given = _given(options, RULE_OPTIONS).items()
    return {name: ", ".join(each) if isinstance(each, list) else each for name, each in given}


def aim_named(text: str) -> sf.aims.Aim:
    """The aim in a text such as "cost lost=0.1", "risk=0.03" or "unraided(wolf)"."""
    import inspect  # Here, so that --help does not wait for it.

    name, rest = re.findall(r"\s*([^\s(:=,]*)[:=]?(.*)", text.replace("\u2212", "-"), re.S)[0]
    make = getattr(sf.aims, read_name(name, _AIMS, "aim"))
    parameters = inspect.signature(make).parameters
    # A comma between digits is a decimal one.
    rest = re.sub(r"(?<=\d),(?=\d)", ".", re.sub(r"\s*[=:]\s*", "=", rest))
    values: dict[str, float | str] = {}
    for word in re.findall(r"[^\s(),;'\"]+", rest):
        key, named, value = word.rpartition("=")
        if not named and len(parameters) > 1:
            raise sf.BadInput(f"Say what {short_repr(word)} is the cost of. {_HOW_TO_AIM}")
        key = read_name(key, parameters, "part of the aim") if named else next(iter(parameters))
        if key in values:
            raise sf.BadInput(f"The aim gives {key} twice. {_HOW_TO_AIM}")
        values[key] = _number_or_word(value)
    for key, parameter in parameters.items():
        if parameter.default is parameter.empty and key not in values:
            raise sf.BadInput(f"The aim needs a number, its {key}. {_HOW_TO_AIM}")
    aim: sf.aims.Aim = make(**values)
    return aim


def _number_or_word(text: str) -> float | str:
    for number in int, float:
        with contextlib.suppress(ValueError):
            return number(text)
    return text
