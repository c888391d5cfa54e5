"""The command's grammar."""

import argparse
from typing import NoReturn

import superfarmer_math as sf
from superfarmer_math.game.editions import PRESETS
from superfarmer_math.support.errors import BadInput

_RULES_HELP = f"a rules file, or one of {', '.join(PRESETS)}"
_STRATEGY_HELP = "a ready strategy such as card or rabbit_farm, best, or module:function"


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        raise BadInput(f"{message}. See: {self.prog} --help")


def parser() -> argparse.ArgumentParser:
    top = _Parser(prog="superfarmer", description="The board game Superfarmer, solved exactly.")
    top.add_argument("--version", action="version", version=f"%(prog)s {sf.__version__}")
    commands = top.add_subparsers(dest="command", required=True)

    def command(name: str, purpose: str) -> argparse.ArgumentParser:
        # An abbreviation that works today would break when a later option shares it.
        each = commands.add_parser(name, help=purpose, description=purpose, allow_abbrev=False)
        if name == "compare":
            each.add_argument("--rules", action="append", default=[], help="one more to compare")
        else:
            each.add_argument(
                "--rules", metavar="NAME_OR_FILE", default="classic", help=_RULES_HELP
            )
        each.add_argument("--json", action="store_true", help="print JSON")
        each.add_argument("--no-cache", action="store_true", help="use and keep no solved games")
        return each

    solve = command("solve", "the expected turns to win under the best play")
    solve.add_argument("--exact", action="store_true", help="also print the proved fraction")
    for name, verb in ("--never-get", "ask for"), ("--never-give", "hand over"):
        solve.add_argument(
            name, action="append", default=[], metavar="ANIMAL", help=f"never {verb} this animal"
        )

    advise = command("advise", "rank the exchanges of one herd")
    advise.add_argument("herd", nargs="+", help='such as "6 rabbits, 1 pig"')
    advise.add_argument("--within", type=int, metavar="N", help="play to win within N turns")
    advise.add_argument(
        "--others",
        action="append",
        default=[],
        metavar="HERD",
        help="another player's herd; give it once for each",
    )
    advise.add_argument("--all", action="store_true", help="show every choice, not the best ten")

    evaluate = command("evaluate", "the expected turns of a strategy")
    evaluate.add_argument("strategy", help=_STRATEGY_HELP)
    evaluate.add_argument(
        "--mistakes", type=int, default=0, metavar="N", help="show its N costliest mistakes"
    )

    compare = command("compare", "solve several sets of rules side by side")
    compare.add_argument(
        "games",
        nargs="*",
        metavar="NAME_OR_FILE",
        help=f"{_RULES_HELP}. One alone is set against classic; none compares the presets",
    )

    simulate = command("simulate", "sample games at a table with one stock")
    simulate.add_argument("players", nargs="+", help=f"trader, monopolist, {_STRATEGY_HELP}")
    simulate.add_argument("--games", type=int, default=10_000, metavar="N", help="default: 10000")
    simulate.add_argument("--seed", type=int, metavar="N", help="default: drawn, and printed")
    simulate.add_argument("--workers", type=int, metavar="N", help="never changes the result")
    simulate.add_argument(
        "--turn-limit", type=int, default=1000, metavar="N", help="turns each (default: 1000)"
    )
    return top
