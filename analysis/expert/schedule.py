"""How each shipped expert is trained: from which other one, and for how many games."""

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

import superfarmer_math as sf


class Lesson(NamedTuple):
    """One training. `start` is the preset and the number of players of an earlier lesson."""

    preset: str
    players: int
    games: int
    start: tuple[str, int] | None


# Most of what one table teaches holds at the next, so only the first starts from nothing.
LESSONS = (
    Lesson("classic", 2, 200_000, None),
    Lesson("classic", 3, 50_000, ("classic", 2)),
    Lesson("classic", 4, 80_000, ("classic", 3)),
    Lesson("classic", 5, 15_000, ("classic", 4)),
    Lesson("classic", 6, 35_000, ("classic", 5)),
    Lesson("dynamic", 2, 80_000, ("classic", 2)),
    Lesson("dynamic", 3, 20_000, ("dynamic", 2)),
    Lesson("dynamic", 4, 50_000, ("dynamic", 3)),
    Lesson("dynamic", 5, 10_000, ("dynamic", 4)),
    Lesson("dynamic", 6, 10_000, ("dynamic", 5)),
    Lesson("badger", 2, 40_000, ("classic", 2)),
    Lesson("badger", 3, 15_000, ("badger", 2)),
    Lesson("badger", 4, 12_000, ("badger", 3)),
    Lesson("badger", 5, 10_000, ("badger", 4)),
    Lesson("badger", 6, 10_000, ("badger", 5)),
    Lesson("badger_fast", 2, 40_000, ("dynamic", 2)),
    Lesson("badger_fast", 3, 15_000, ("badger_fast", 2)),
    Lesson("badger_fast", 4, 12_000, ("badger_fast", 3)),
    Lesson("badger_fast", 5, 10_000, ("badger_fast", 4)),
    Lesson("badger_fast", 6, 10_000, ("badger_fast", 5)),
)


def train(lessons: Sequence[Lesson], folder: Path, seed: int) -> Iterator[str]:
    """Saves each expert as it is done, and keeps those that an interrupted run left in `folder`."""
    folder.mkdir(parents=True, exist_ok=True)
    for number, (preset, players, games, start) in enumerate(lessons):
        if (path := file_of(folder, preset, players)).exists():
            yield f"{path}: kept"
            continue
        earlier = sf.table.Expert.load(file_of(folder, *start)) if start else None
        rules = sf.Rules.preset(preset)
        sf.table.Expert.train(rules, players, games=games, seed=seed + number, start=earlier).save(
            path
        )
        yield f"{path}: trained on {games:,} games"


def file_of(folder: Path, preset: str, players: int) -> Path:
    return folder / f"{preset}_{players}.npz"
