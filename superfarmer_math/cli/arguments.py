"""The command line: its grammar, and what its options stand for. It loads nothing heavy."""

from __future__ import annotations

import argparse
import os
import re
from argparse import Namespace
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any, NoReturn

import superfarmer_math as sf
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

_AIMS = {
    "cost": '"cost lost=0.1 wolf=2" prices each rabbit lost and each wolf raid',
    "risk": '"risk 0.03" shuns long games',
    "tail": '"tail 0.1" shortens the longest tenth of games',
    "unraided": '"unraided wolf" tries to win before the wolf takes anything',
}
"""The functions of `aims` that --aim can name, each with an example."""

_HOW_TO_AIM = f"For example, {'; '.join(_AIMS.values())}."
_PICTURES = ".png", ".svg", ".pdf", ".eps", ".jpg", ".jpeg"
_RULES_HELP = f"a rules file, or one of {', '.join(sf.Rules.PRESETS)}"
_STRATEGY_HELP = (
    "best (the quickest way to win alone), a built-in strategy such as card or rabbit_farm, "
    "or your own Python function as FILE.py:FUNCTION"
)
_SEED_HELP = "the same number gives the same dice (default: a random one, which is printed)"

_Options = Callable[[argparse.ArgumentParser], None]


class _Parser(argparse.ArgumentParser):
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

    def command(name: str, purpose: str, *shared: _Options) -> argparse.ArgumentParser:
        # An abbreviation that works today would break when a later option shares it.
        each = commands.add_parser(name, help=purpose, description=purpose, allow_abbrev=False)
        for add_options in shared:
            add_options(each)
        return each

    usual = _rules, _json, _cache

    play = command("play", "play against the computer or other people", _rules, _cache, _expert)
    play.set_defaults(rules=None)  # Classic, but --resume must know that none were asked for.
    play.add_argument(
        "--seats",
        nargs="+",
        metavar="WHO",
        help="1 to 6 players in the order that they play, or just how many. Each is a person's "
        "name, expert (the strongest computer player), solo (plays as is best when alone) or a "
        "built-in strategy such as card (default: You expert)",
    )
    play.add_argument("--seed", type=int, metavar="N", help=_SEED_HELP)
    play.add_argument("--real-dice", action="store_true", help="type what your own dice show")
    play.add_argument(
        "--play-on", action="store_true", help="after a win, go on for second place and so on"
    )
    play.add_argument("--resume", metavar="FILE", help="go on with a saved game")

    review = command(
        "review", "show the mistakes and the luck in a saved game", _json, _cache, _expert
    )
    review.add_argument(
        "file", metavar="FILE", help="a game saved by superfarmer play, or one that you wrote down"
    )
    review.add_argument("--all", action="store_true", help="also show every turn")
    review.add_argument("--plot", metavar="FILE", help="draw how the game went, as .png or .svg")

    card = command("card", "print a good strategy that is short enough for a card", *usual)
    card.add_argument(
        "--plot", metavar="FILE", help="also draw it as one A4 page to print, such as card.pdf"
    )
    card.add_argument(
        "--language",
        type=str.lower,
        choices=["en", "pl", "da"],
        default="en",
        help="English, Polish or Danish (default: en)",
    )

    solve = command("solve", "find the fewest turns to win alone, on average", *usual, _aim)
    solve.add_argument(
        "--save", metavar="FILE", help="save the solution, so that it can be loaded and checked"
    )
    solve.add_argument(
        "--method", metavar="NAME", help="policy_iteration (the default) or value_iteration"
    )
    solve.add_argument("--exact", action="store_true", help="also print the exact fraction")
    for name, verb in ("--never-get", "ask for"), ("--never-give", "hand over"):
        solve.add_argument(
            name,
            action="append",
            default=[],
            metavar="ANIMAL",
            help=f"never {verb} this animal in an exchange",
        )

    advise = command("advise", "find the best exchange for your animals", *usual, _expert, _aim)
    advise.add_argument("herd", nargs="+", help='your animals, such as "6 rabbits, 1 pig"')
    advise.add_argument(
        "--within", type=int, metavar="N", help="aim for the best chance to win within N turns"
    )
    advise.add_argument(
        "--others",
        action="append",
        default=[],
        metavar="HERD",
        help="another player's animals; give it once for each, in the order that they play "
        "after you",
    )
    advise.add_argument(
        "--all", action="store_true", help="show every choice, not only the best ten"
    )

    evaluate = command(
        "evaluate", "find a strategy's average turns alone, or its chance against another", *usual
    )
    evaluate.add_argument("strategy", help=_STRATEGY_HELP)
    evaluate.add_argument("--mistakes", type=int, metavar="N", help="show its N costliest mistakes")
    evaluate.add_argument(
        "--against",
        metavar="PLAYER",
        help="prove its chance to win against this player at one stock, in both seats. Either "
        "may also be expert or monopolist",
    )
    evaluate.add_argument(
        "--tolerance",
        type=float,
        metavar="WIDTH",
        help="with --against: how far apart the bounds of a chance may be. A smaller one takes "
        f"more time and memory (default: {TOLERANCE})",
    )

    compare = command("compare", "solve several sets of rules side by side", _json, _cache)
    compare.add_argument(
        "--spread",
        action="store_true",
        help="also show how the length of a game varies: its standard deviation and percentiles",
    )
    compare.add_argument(
        "--players",
        nargs="+",
        type=int,
        metavar="N",
        help="compare games among so many computer players, such as 2 4, in place of the solo "
        "game. Give it after the rules",
    )
    compare.add_argument(
        "--sample", type=int, metavar="N", help="with --players: games for each row (default: 4000)"
    )
    compare.add_argument(
        "--seed", type=int, metavar="N", help="with --players: it fixes the dice (default: 0)"
    )
    compare.add_argument(
        "--rules", action="append", default=[], metavar="NAME_OR_FILE", help="one more to compare"
    )
    compare.add_argument(
        "games",
        nargs="*",
        metavar="NAME_OR_FILE",
        help=f"{_RULES_HELP}. One alone is compared with classic. With none, all of these are",
    )

    simulate = command("simulate", "play many games between computer players", *usual)
    simulate.add_argument(
        "players",
        nargs="+",
        help="expert (the strongest), trader (trades with the others), monopolist (hoards "
        f"rabbits), {_STRATEGY_HELP}",
    )
    simulate.add_argument(
        "--games", type=int, default=10_000, metavar="N", help="how many (default: 10000)"
    )
    simulate.add_argument("--seed", type=int, metavar="N", help=_SEED_HELP)
    simulate.add_argument(
        "--workers",
        type=int,
        metavar="N",
        help="how many processor cores to use; the result is the same",
    )
    simulate.add_argument(
        "--turn-limit",
        type=int,
        default=1000,
        metavar="N",
        help="stop a game after N turns for each player (default: 1000)",
    )
    return top


def _rules(command: argparse.ArgumentParser) -> None:
    command.add_argument(
        "--rules",
        metavar="NAME_OR_FILE",
        default="classic",
        help=f"{_RULES_HELP} (default: classic)",
    )
    command.add_argument(
        "--exchanges",
        metavar="WHICH",
        help="the exchanges allowed: rulebook (one animal for any mix of equal worth, or back), "
        "one_kind (no mixes) or printed (only the rates on the board)",
    )
    command.add_argument(
        "--multiples", action="store_true", help="allow multiples, such as 12 rabbits for 2 sheep"
    )
    command.add_argument(
        "--exchanges-per-turn",
        type=_count_or_word,
        metavar="N",
        help='how many exchanges a turn may have, or "any"',
    )
    command.add_argument(
        "--hold-at-most",
        action="append",
        metavar="HERD",
        help='the most that one player may hold, such as "1 small dog, 1 big dog". '
        "It replaces any such limits in the rules",
    )


def _count_or_word(text: str) -> int | str:
    return int(text) if text.strip().lstrip("+-").isdecimal() else text


def _aim(command: argparse.ArgumentParser) -> None:
    command.add_argument(
        "--aim", help=f"aim for something other than the fewest turns. {_HOW_TO_AIM}"
    )


def _json(command: argparse.ArgumentParser) -> None:
    command.add_argument("--json", action="store_true", help="print JSON, for other programs")


def _cache(command: argparse.ArgumentParser) -> None:
    command.add_argument(
        "--no-cache", action="store_true", help="solve afresh, and keep nothing for next time"
    )


def _expert(command: argparse.ArgumentParser) -> None:
    command.add_argument(
        "--expert",
        metavar="FILE",
        help="a computer player that you trained and saved, in place of the built-in expert",
    )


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
    return rules_named(options.rules).replace(**_changes(options))


def rules_title(options: Namespace) -> str:
    """What to call `chosen_rules`."""
    changes = [RULE_OPTIONS[name].format(value) for name, value in _changes(options).items()]
    return f"{options.rules} with {' and '.join(changes)}" if changes else str(options.rules)


def title_of(rules: sf.Rules) -> str:
    """What to call the rules of a saved game."""
    return next((name for name in sf.Rules.PRESETS if sf.Rules.preset(name) == rules), repr(rules))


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
    try:
        return float(text)
    except ValueError:
        return text


def picture_path(name: str) -> str:
    """The file that --plot names, if a picture may go there. With no ending it is a .png."""
    # Imported here, so that --help does not wait for them.
    from superfarmer_math.plots.canvas import check_canvas
    from superfarmer_math.support.files import check_picture, checked_path

    path = name if Path(checked_path(name, "a picture")).suffix else f"{name}.png"
    if Path(path).suffix.lower() not in _PICTURES:
        raise sf.BadInput(f"Cannot write {path}: end its name in one of {', '.join(_PICTURES)}.")
    check_picture(path)
    check_canvas(None)
    return path
