"""How much a player who studies an expert can take from it: a lower bound, found by training."""

import tempfile
import time
import zlib
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

import superfarmer_math as sf
from analysis.expert.strength import SMALL_BOX, header, row, share, solved
from superfarmer_math.support.files import replacing


def challenger_of(
    expert: sf.table.Expert, stages: Sequence[int], seed: int, folder: Path
) -> tuple[sf.table.Expert, float]:
    """A challenger, and its seconds of processor time.

    It starts as the expert, and learns from the games of each of `stages` in turn. Each is saved
    in `folder`, and those that an interrupted run left there are kept.
    """
    folder.mkdir(parents=True, exist_ok=True)
    solution, challenger, seconds = solved(expert.rules), expert, 0.0
    with tempfile.TemporaryDirectory() as scratch:
        expert.save(weights := Path(scratch, "expert.npz"))
        studied = zlib.crc32(weights.read_bytes())  # It keeps another expert's stages apart.
    for stage, games in enumerate(stages):
        path = folder / f"{studied:08x}_seed_{seed}_{'+'.join(map(str, stages[: stage + 1]))}.npz"
        if not path.exists():
            began = time.process_time()
            trained = sf.table.Expert.train(
                expert.rules,
                expert.players,
                games=games,
                seed=seed + stage,
                start=challenger,
                against=expert,
                solution=solution,
            )
            with replacing(path.with_suffix(".seconds")) as file:
                file.write(f"{time.process_time() - began}")
            trained.save(path)
        challenger = sf.table.Expert.load(path, solution=solution)
        seconds += float(path.with_suffix(".seconds").read_text())
    return challenger, seconds


def on_the_real_box(
    experts: Iterable[tuple[str, sf.table.Expert]],
    stages: Sequence[int],
    games: int,
    seed: int,
    folder: Path,
) -> Iterator[str]:
    """Each expert's challenger is measured on `games` whose dice it has not seen."""
    yield header("table", "training games", "processor time", "fair share", "the challenger wins")
    for name, expert in experts:
        challenger, seconds = challenger_of(expert, stages, seed, folder)
        result = sf.match(challenger, [expert] * (expert.players - 1), games=games, seed=seed)
        spent, fair = f"{seconds / 60:.0f} min", f"{1 / expert.players:.1%}"
        yield row(name, f"{sum(stages):,}", spent, fair, share(result))


def on_a_small_box(
    lessons: Iterable[int],
    stages: Sequence[int],
    games: int,
    seed: int,
    folder: Path,
    rules: sf.Rules = SMALL_BOX,
) -> Iterator[str]:
    """Experts that learnt from `lessons` games: all that can be taken, and what is found of it."""
    duel = sf.solve_duel(rules)
    yield header("the expert's games", "the best reply wins", "the challenger wins")
    for lesson in lessons:
        expert = sf.table.Expert.train(rules, 2, games=lesson, seed=seed, solution=solved(rules))
        most = 1 - (duel.guarantee(expert, 0) + duel.guarantee(expert, 1)) / 2
        challenger, _ = challenger_of(expert, stages, seed, folder)
        result = sf.match(challenger, [expert], games=games, seed=seed)
        yield row(f"{lesson:,}", f"{most:.2%}", share(result))
