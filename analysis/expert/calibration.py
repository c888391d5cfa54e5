"""Whether an estimated 70% wins 70%: positions from games of experts are played out many times."""

from collections.abc import Iterable, Iterator
from pathlib import Path

import numpy as np
from matplotlib.figure import Figure
from numpy.typing import NDArray

import superfarmer_math as sf
from analysis.expert.strength import header, row
from superfarmer_math.support.files import check_picture, save_picture

POSITIONS = 60
_BANDS = np.array([0.1, 0.3, 0.5, 0.7, 0.9])  # Each takes the estimates within 0.1 of it.

Floats = NDArray[np.float64]


def calibration(
    experts: Iterable[tuple[str, sf.table.Expert]],
    games: int,
    seed: int,
    picture: Path,
    positions: int = POSITIONS,
) -> Iterator[str]:
    """Each position is played out `games` times. The picture is saved anew after each table."""
    check_picture(picture)
    figure = Figure(figsize=(5.5, 5.5), layout="constrained")
    ax = figure.add_subplot(xlim=(0, 100), ylim=(0, 100), aspect="equal")
    ax.plot([0, 100], [0, 100], color="0.6", linewidth=1, zorder=0)
    ax.set_xlabel("a seat's estimated chance to be first (%)")
    ax.set_ylabel(f"its share of {games:,} sampled games from there (%)")
    ax.spines[["top", "right"]].set_visible(False)
    yield header("table", *(f"near {band:.0%}" for band in _BANDS), "error")
    for (name, expert), marker in zip(experts, "osv^D<>Pph" * 2, strict=False):
        estimated, sampled = _played_out(expert, positions, games, seed)
        ax.scatter(100 * estimated, 100 * sampled, s=14, marker=marker, alpha=0.7, label=name)
        ax.legend(frameon=False)
        save_picture(figure, picture, dpi=110)
        bands = (abs(estimated - band) <= 0.1 for band in _BANDS)
        cells = (
            f"{estimated[band].mean():.1%} → {sampled[band].mean():.1%}" if band.any() else "-"
            for band in bands
        )
        # The mean square of the differences, less what the dice of the play-outs put into it.
        square = ((estimated - sampled) ** 2 - sampled * (1 - sampled) / (games - 1)).mean()
        yield row(name, *cells, f"{max(square, 0) ** 0.5:.3f}")


def _played_out(
    expert: sf.table.Expert, positions: int, games: int, seed: int
) -> tuple[Floats, Floats]:
    """For each seat of each position, the estimate and the share of the games that it won."""
    everyone, estimated, sampled = [expert] * expert.players, [], []
    for number, table in enumerate(_positions(expert, positions, seed), 1):
        herds = table.herds[table.seat :] + table.herds[: table.seat]
        run = sf.simulate(everyone, games=games, seed=seed + number, herds=herds, play_on=False)
        estimated += np.roll(expert.chances(table), -table.seat).tolist()
        sampled += [wins / games for wins in run.wins]
    return np.array(estimated), np.array(sampled)


def _positions(expert: sf.table.Expert, count: int, seed: int) -> Iterator[sf.Table]:
    """One from each of so many games: where the leader's chance is nearest to a target.

    The targets are spread evenly, because most of a game is spent near the fair share.
    """
    run = sf.simulate([expert] * expert.players, games=count, seed=seed, play_on=False)
    for number, target in enumerate(np.linspace(1 / expert.players, 0.95, count)):
        game = run.game(number)
        tables = [game.opening]
        for move in game.record[:-1]:
            tables.append(tables[-1].replay([move]))
        yield tables[np.argmin([abs(max(expert.chances(table)) - target) for table in tables])]
