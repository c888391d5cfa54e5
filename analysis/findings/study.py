"""What the questions share: solved and sampled games, judged strategies, a folder for pictures."""

from __future__ import annotations

import functools
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING

import superfarmer_math as sf
from analysis.findings.bounded import Bounded, bounded
from analysis.findings.course import Course, race
from analysis.findings.sampling import Player, play
from superfarmer_math.support.files import save_picture

if TYPE_CHECKING:
    from matplotlib.figure import Figure

CLASSIC = sf.Rules()
PUBLISHED = ("rabbit_farm", "sheep_first", "horses_only")
TABLES = 2, 4, 6
SOLO_GAMES, SEED = 40_000, 300
EXPERT_SEATS = 24_000
"""Games times players: an expert is slow, so a larger table of them plays fewer games."""

TOLERANCE, SOLO_TOLERANCE, EXPERT_TOLERANCE = 1e-4, 1e-6, 1e-2
"""Of duels: for one decimal of a percent, for two best solo plays, and for any with an expert."""


class Study:
    """Solves and judges each thing once. Without a folder for `pictures`, it draws none."""

    def __init__(
        self, pictures: Path | None = None, solve: Callable[[sf.Rules], sf.Solution] | None = None
    ) -> None:
        self._pictures = pictures
        self.solve = solve or functools.cache(sf.solve)
        self.judged = functools.cache(lambda name: sf.evaluate(sf.strategies.READY[name]))
        self.course: Callable[[sf.Solution | sf.Evaluation], Course] = functools.cache(
            lambda play: Course(play.chain())
        )
        self.race = functools.cache(lambda players: race(*[self.course(self.best)] * players))
        self.expert = functools.cache(
            lambda players: sf.table.Expert(CLASSIC, players, solution=self.best)
        )
        self.duel = functools.cache(self._duel)
        self.among_solo_plays = functools.cache(
            lambda players: play([self.best] * players, SOLO_GAMES, seed=SEED + players)
        )
        self.among_experts = functools.cache(
            lambda players: play(
                [self.expert(players)] * players, EXPERT_SEATS // players, seed=SEED + players
            )
        )

    @property
    def best(self) -> sf.Solution:
        return self.solve(CLASSIC)

    def _duel(self, first: str, second: str) -> sf.DuelRace:
        """Each player is "best", "expert" or the name of a ready strategy."""
        players: dict[str, Player] = {"best": self.best, **sf.strategies.READY}
        tolerance = SOLO_TOLERANCE if first == second == "best" else TOLERANCE
        if "expert" in (first, second):
            players["expert"], tolerance = self.expert(2), EXPERT_TOLERANCE
        return sf.evaluate_duel(players[first], players[second], CLASSIC, tolerance=tolerance)

    def picture(
        self, name: str, words: str, inches: tuple[float, float], draw: Callable[[Figure], object]
    ) -> str:
        """Saves what `draw` puts on a figure, and returns the Markdown that shows it."""
        if self._pictures is not None:
            from matplotlib import style
            from matplotlib.figure import Figure

            with style.context("default"):
                figure = Figure(inches, layout="constrained")
                draw(figure)
                self._pictures.mkdir(parents=True, exist_ok=True)
                path = self._pictures / f"{name}.png"
                save_picture(figure, path, dpi=110, metadata={"Software": None})
        return f"![{words}](figures/{name}.png)"


def turns(play: sf.Solution | sf.Evaluation, herd: sf.Herd | None = None) -> Bounded:
    """The expected turns."""
    return Bounded.between(*play.bounds(herd))


def turns_rolling(best: sf.Solution, herd: sf.Herd) -> Bounded:
    """The expected turns of a herd that makes no exchange before this turn's roll."""
    outcomes = best.rules.roll_outcomes(herd).items()
    return sum((turns(best, after) * chance for after, chance in outcomes), bounded(1))
