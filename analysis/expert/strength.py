"""How often an expert wins: sampled in the real game, and proved on a smaller stock."""

import functools
from collections.abc import Collection, Iterable, Iterator
from pathlib import Path
from typing import Any

import superfarmer_math as sf
from analysis.expert.schedule import file_of

SMALL_BOX = sf.Rules(
    stock=sf.Herd(rabbit=8, sheep=3, pig=2, cow=2, small_dog=1, big_dog=1),
    goal=sf.Herd(rabbit=1, sheep=1, pig=1, cow=1),
    worth={"sheep": 3, "pig": 6, "cow": 12, "small_dog": 3, "big_dog": 6},
    orange_die={"rabbit": 6, "sheep": 3, "pig": 2, "fox": 1},
    fox_leaves=1,
)

solved = functools.lru_cache(maxsize=1)(sf.solve)


def expert_of(preset: str, players: int, folder: Path | None) -> sf.table.Expert:
    """The one in `folder`, or else the one that ships."""
    solution = solved(sf.Rules.preset(preset))
    if folder is None:
        return sf.table.Expert(solution.rules, players, solution=solution)
    return sf.table.Expert.load(file_of(folder, preset, players), solution=solution)


def row(*cells: object) -> str:
    return f"| {' | '.join(map(str, cells))} |"


def header(*names: str) -> str:
    return f"{row(*names)}\n{row('---', *['---:'] * (len(names) - 1))}"


def against_the_best_solo_play(
    tables: Collection[tuple[str, int]], folder: Path | None, games: int, seed: int
) -> Iterator[str]:
    """The expert's share of the wins, with a row for each preset and a column for each size."""
    sizes, unfinished = sorted({players for _, players in tables}), 0
    yield header("edition", *(f"{players} players" for players in sizes))
    for preset in dict.fromkeys(preset for preset, _ in tables):
        cells = dict.fromkeys(sizes, "")
        for players in (size for size in sizes if (preset, size) in tables):
            expert = expert_of(preset, players, folder)
            result = sf.match(
                expert, [solved(expert.rules)] * (players - 1), games=games, seed=seed
            )
            cells[players] = share(result)
            unfinished += result.unfinished
        yield row(preset, *cells.values())
    yield f"\nUnfinished games: {unfinished:,}"


def against_others(
    experts: Iterable[tuple[str, sf.table.Expert]], games: int, seed: int
) -> Iterator[str]:
    yield header("table", "fair share", "`Monopolist`", "`card`", "`rabbit_farm`")
    for name, expert in experts:
        monopolist = sf.table.Monopolist(solved(expert.rules))
        shares = (
            share(sf.match(expert, [other] * (expert.players - 1), games=games, seed=seed))
            for other in (monopolist, sf.strategies.card, sf.strategies.rabbit_farm)
        )
        yield row(name, f"{1 / expert.players:.1%}", *shares)


def against_perfect_play(games: int, seed: int, rules: sf.Rules = SMALL_BOX) -> Iterator[str]:
    """What each player is sure of against the best reply, with an expert trained on `games`."""
    duel, solution = sf.solve_duel(rules), solved(rules)
    expert = sf.table.Expert.train(rules, 2, games=games, seed=seed, solution=solution)
    yield header("player", "in the first seat", "in the second")
    players: dict[str, Any] = {
        "perfect play": duel,
        "the expert": expert,
        "the best solo play": solution,
    }
    for name, player in players.items():
        yield row(name, *(f"{duel.guarantee(player, seat):.4f}" for seat in range(2)))


def share(result: sf.Match) -> str:
    won = result.share
    return f"{won.value:.1%} ± {100 * (won.high - won.low) / 2:.1f}"
