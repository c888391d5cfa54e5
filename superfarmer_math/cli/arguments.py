"""The command's grammar."""

import argparse
from collections.abc import Callable
from typing import NoReturn

import superfarmer_math as sf

_RULES_HELP = f"a rules file, or one of {', '.join(sf.Rules.PRESETS)}"
_STRATEGY_HELP = "a ready strategy such as card or rabbit_farm, best, or module:function"

_Options = Callable[[argparse.ArgumentParser], None]


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        raise sf.BadInput(f"{message}. See: {self.prog} --help")


def parser() -> argparse.ArgumentParser:
    top = _Parser(prog="superfarmer", description="The board game Superfarmer, solved exactly.")
    top.add_argument("--version", action="version", version=f"%(prog)s {sf.__version__}")
    commands = top.add_subparsers(dest="command", required=True)

    def command(name: str, purpose: str, *shared: _Options) -> argparse.ArgumentParser:
        # An abbreviation that works today would break when a later option shares it.
        each = commands.add_parser(name, help=purpose, description=purpose, allow_abbrev=False)
        for add_options in shared:
            add_options(each)
        return each

    usual = _rules, _json, _cache

    play = command("play", "play a game, against the expert or anyone", _rules, _cache, _expert)
    play.set_defaults(rules=None)  # Classic, but --resume must know that none were asked for.
    play.add_argument(
        "--seats",
        nargs="+",
        metavar="WHO",
        help="1 to 6 in order of play: a person's name, expert (or computer), solo (the best solo "
        "play), card or another ready strategy. Or just their number. "
        "Default: You expert",
    )
    play.add_argument("--seed", type=int, metavar="N", help="default: drawn, and printed")
    play.add_argument("--real-dice", action="store_true", help="type what your own dice show")
    play.add_argument("--play-on", action="store_true", help="after a win, play for the places")
    play.add_argument("--resume", metavar="FILE", help="go on with a saved game")

    review = command("review", "the mistakes and the luck of a saved game", _json, _cache, _expert)
    review.add_argument("file", metavar="FILE", help="a game that play saved, or that you typed")
    review.add_argument("--all", action="store_true", help="also show every turn")
    review.add_argument("--plot", metavar="FILE", help="draw the game's course, as .png or .svg")

    command("card", "print the strategy that fits on a card, if it is sure to win", _rules, _json)

    solve = command("solve", "the expected turns to win under the best play", *usual, _aim)
    solve.add_argument("--save", metavar="FILE", help="write the solution, which is its own proof")
    solve.add_argument(
        "--method", metavar="NAME", help="policy_iteration (the default) or value_iteration"
    )
    solve.add_argument("--exact", action="store_true", help="also print the proved fraction")
    for name, verb in ("--never-get", "ask for"), ("--never-give", "hand over"):
        solve.add_argument(
            name, action="append", default=[], metavar="ANIMAL", help=f"never {verb} this animal"
        )

    advise = command("advise", "rank the exchanges of one herd", *usual, _expert, _aim)
    advise.add_argument("herd", nargs="+", help='such as "6 rabbits, 1 pig"')
    advise.add_argument("--within", type=int, metavar="N", help="play to win within N turns")
    advise.add_argument(
        "--others",
        action="append",
        default=[],
        metavar="HERD",
        help="another player's herd; give it once for each, in the order that they play after you",
    )
    advise.add_argument("--all", action="store_true", help="show every choice, not the best ten")

    evaluate = command("evaluate", "the expected turns of a strategy", *usual)
    evaluate.add_argument("strategy", help=_STRATEGY_HELP)
    evaluate.add_argument(
        "--mistakes", type=int, default=0, metavar="N", help="show its N costliest mistakes"
    )

    compare = command("compare", "solve several sets of rules side by side", _json, _cache)
    compare.add_argument(
        "--spread", action="store_true", help="add the deviation and the quantiles of the length"
    )
    compare.add_argument("--rules", action="append", default=[], help="one more to compare")
    compare.add_argument(
        "games",
        nargs="*",
        metavar="NAME_OR_FILE",
        help=f"{_RULES_HELP}. One alone is set against classic; none compares the presets",
    )

    simulate = command("simulate", "sample games at a table with one stock", *usual)
    simulate.add_argument(
        "players", nargs="+", help=f"expert, trader, monopolist, {_STRATEGY_HELP}"
    )
    simulate.add_argument("--games", type=int, default=10_000, metavar="N", help="default: 10000")
    simulate.add_argument("--seed", type=int, metavar="N", help="default: drawn, and printed")
    simulate.add_argument("--workers", type=int, metavar="N", help="never changes the result")
    simulate.add_argument(
        "--turn-limit", type=int, default=1000, metavar="N", help="turns each (default: 1000)"
    )
    return top


def _rules(command: argparse.ArgumentParser) -> None:
    command.add_argument("--rules", metavar="NAME_OR_FILE", default="classic", help=_RULES_HELP)
    command.add_argument(
        "--exchanges", metavar="SET", help="which exchanges exist: rulebook, one_kind or printed"
    )
    command.add_argument(
        "--multiples", action="store_true", help="allow multiples, as 12 rabbits for 2 sheep"
    )
    command.add_argument(
        "--exchanges-per-turn",
        type=_count_or_word,
        metavar="N",
        help="how many exchanges a turn may have, or any",
    )
    command.add_argument(
        "--hold-at-most",
        action="append",
        metavar="HERD",
        help='the limits for each player, in place of the rules\' own: "1 small dog, 1 big dog"',
    )


def _count_or_word(text: str) -> int | str:
    return int(text) if text.strip().lstrip("+-").isdecimal() else text


def _aim(command: argparse.ArgumentParser) -> None:
    command.add_argument(
        "--aim",
        help='in place of the fewest turns: "cost lost=0.1" (also turn=, fox=, wolf=), '
        '"risk 0.03" or "unraided wolf"',
    )


def _json(command: argparse.ArgumentParser) -> None:
    command.add_argument("--json", action="store_true", help="print JSON")


def _cache(command: argparse.ArgumentParser) -> None:
    command.add_argument("--no-cache", action="store_true", help="use and keep no solved games")


def _expert(command: argparse.ArgumentParser) -> None:
    command.add_argument("--expert", metavar="FILE", help="weights trained for your own rules")
