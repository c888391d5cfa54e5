"""Train the experts that ship, or measure them. The measures print the tables of docs/expert.md."""

import argparse
import sys
from collections.abc import Iterator
from pathlib import Path

import superfarmer_math as sf
from analysis.expert import challenge, schedule, strength

PICTURE = Path(__file__).parents[2] / "docs" / "figures" / "calibration.png"
TABLES = {f"{each.preset}:{each.players}": each for each in schedule.LESSONS}
MEASURING_SEED = 2024  # Training has seeds from 0 up, and draws its dice in another way.
STRENGTH_GAMES = 9_600  # A multiple of every number of seats, so that no match rounds it up.


def main(arguments: list[str] | None = None) -> None:
    try:
        for line in _lines(_parser().parse_args(arguments)):
            print(line, flush=True)
    except (sf.SuperfarmerError, OSError) as error:
        sys.exit(str(error))


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(prog="python -m analysis.expert", description=__doc__)
    tasks = parser.add_subparsers(dest="task", required=True)
    train = tasks.add_parser("train", help="make the weights of all 20 tables")
    train.add_argument("folder", type=Path, help="where they go; those already there are kept")
    train.add_argument("--seed", type=int, default=0)
    for name, purpose, games, tables in (
        ("strength", "meet the best solo play", STRENGTH_GAMES, list(TABLES)),
        ("others", "play Monopolist, the card and rabbit_farm", 1_000, ["classic:2", "classic:4"]),
        ("calibration", "play positions out", 500, ["classic:2", "classic:4"]),
        ("guarantee", "train on a small stock, and find the exact worst case", 30_000, []),
        ("challenge", "train a challenger, and meet it", 100_000, ["classic:2", "classic:4"]),
        ("check", "challenge on a small stock, where the best reply is known", 100_000, []),
    ):
        task = tasks.add_parser(name, help=purpose)
        task.add_argument("--games", type=int, default=games)
        task.add_argument("--seed", type=int, default=MEASURING_SEED)
        if tables:
            task.add_argument("--tables", nargs="+", choices=TABLES, default=tables, metavar="NAME")
            task.add_argument("--weights", type=Path, help="a folder that train has filled")
        if name in ("challenge", "check"):
            task.add_argument("folder", type=Path, help="for its stages; those there are kept")
            task.add_argument("--stages", type=int, nargs="+", required=True, metavar="GAMES")
        if name == "calibration":
            task.add_argument("--picture", type=Path, default=PICTURE)
    return parser


def _lines(options: argparse.Namespace) -> Iterator[str]:
    if options.task == "train":
        return schedule.train(schedule.LESSONS, options.folder, options.seed)
    if options.task == "guarantee":
        return strength.against_perfect_play(options.games, options.seed)
    if options.task == "check":
        sizes = options.stages, options.games, options.seed
        return challenge.on_a_small_box((3_000, 30_000), *sizes, options.folder)
    tables = [(TABLES[name].preset, TABLES[name].players) for name in options.tables]
    if options.task == "strength":
        games, seed = options.games, options.seed
        return strength.against_the_best_solo_play(tables, options.weights, games, seed)
    experts = (
        (f"{preset}, {players} players", strength.expert_of(preset, players, options.weights))
        for preset, players in tables
    )
    if options.task == "challenge":
        sizes = options.stages, options.games, options.seed
        return challenge.on_the_real_box(experts, *sizes, options.folder)
    if options.task == "others":
        return strength.against_others(experts, options.games, options.seed)
    from analysis.expert.calibration import calibration  # It needs matplotlib.

    if options.games < 2:
        raise sf.BadInput("--games must be at least 2, to tell the estimates' error from luck.")
    return calibration(experts, options.games, options.seed, options.picture)


if __name__ == "__main__":
    main()
