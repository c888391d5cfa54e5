"""`Simulation`: what a run of sampled games showed."""

from __future__ import annotations

import html
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from superfarmer_math.game.pieces import ANIMALS
from superfarmer_math.multiplayer.table import Table, frozen
from superfarmer_math.simulation import intervals
from superfarmer_math.simulation.intervals import Estimate, columns
from superfarmer_math.simulation.referee import (
    LENGTH,
    PLACES,
    SHORTAGES,
    TRADES,
    Scores,
    Setup,
    one_game,
    score_of,
)
from superfarmer_math.support.display import short_repr
from superfarmer_math.support.errors import BadInput, StrategyError, whole_number
from superfarmer_math.support.listing import Listing


class SeatRow(NamedTuple):
    """A seat's wins, and their share of the games with its 95% interval."""

    seat: int
    player: str
    wins: int
    share: float
    low: float
    high: float


class PlaceRow(NamedTuple):
    """The games in which a seat took a place, and their share with its 95% interval."""

    seat: int
    place: int | None
    games: int
    share: float
    low: float
    high: float


class ShortageRow(NamedTuple):
    """The games in which an animal ran short, and their share with its 95% interval."""

    animal: str
    games: int
    share: float
    low: float
    high: float
    times_per_game: float


class Simulation:
    """Sampled results. Every interval is a 95% one.

    Every share and mean is of all the games. An unfinished one counts as it stood at `turn_limit`.

    Attributes
    ----------
    rules : Rules
    players : tuple of str
        Their names, by seat.
    games, seed, turn_limit : int
    """

    def __init__(self, setup: Setup, scores: Scores) -> None:
        self._setup, self._scores = setup, scores
        self.rules, self.seed, self.turn_limit = setup.rules, setup.seed, setup.turn_limit
        self.players = tuple(seat.name for seat in setup.seats)
        self.games = len(scores)

    @property
    def wins(self) -> tuple[int, ...]:
        """How many games each seat won. With `unfinished`, they add up to `games`."""
        winners = self._scores[:, PLACES]
        return tuple(np.bincount(winners[winners >= 0], minlength=len(self.players)).tolist())

    @property
    def win_shares(self) -> tuple[Estimate, ...]:
        """Each seat's share of the games."""
        return tuple(intervals.share(wins, self.games) for wins in self.wins)

    @property
    def unfinished(self) -> int:
        """How many games nobody had won at the turn limit."""
        return self.games - sum(self.wins)

    @property
    def seats(self) -> Listing[SeatRow]:
        """The wins and their shares as a table."""
        rows = enumerate(zip(self.players, self.wins, self.win_shares, strict=True))
        return Listing(
            (SeatRow(seat, name, wins, *columns(share)) for seat, (name, wins, share) in rows),
            self._caption("Wins"),
        )

    @property
    def places(self) -> Listing[PlaceRow]:
        """How often each seat took each place. None is for games that stopped before it had one."""
        rows = []
        for seat in range(len(self.players)):
            taken = (self._scores[:, PLACES : PLACES + len(self.players)] == seat).sum(axis=0)
            counts: dict[int | None, int] = dict(enumerate(taken.tolist(), 1))
            if unplaced := self.games - int(taken.sum()):
                counts[None] = unplaced
            for place, games in counts.items():
                share = intervals.share(games, self.games)
                rows.append(PlaceRow(seat, place, games, *columns(share)))
        return Listing(rows, self._caption("Places"))

    @property
    def winners(self) -> NDArray[np.int32]:
        """The winning seat of every game, in order: -1 for a game that is unfinished."""
        return self._scores[:, PLACES].copy()

    @property
    def turns_played(self) -> NDArray[np.int32]:
        """The length of every game, in order: `turn_limit` for a game that is unfinished."""
        lengths = self._scores[:, LENGTH]
        return np.where(lengths >= 0, lengths, self.turn_limit).astype(np.int32)

    @property
    def lengths(self) -> NDArray[np.int32]:
        """The winner's number of turns, for each game that has a winner, in order."""
        lengths = self._scores[:, LENGTH]
        return np.asarray(lengths[lengths >= 0])

    @property
    def mean_length(self) -> Estimate:
        """The mean of `turns_played`. If a game is unfinished, the interval is open above."""
        if self.unfinished:
            return intervals.mean_cut_short(self.turns_played, self.turn_limit)
        return intervals.mean(self.turns_played)

    @property
    def ran_short(self) -> Estimate:
        """The share of games in which the stock owed someone more than it had."""
        return intervals.share(int(self._scores[:, SHORTAGES:].any(axis=1).sum()), self.games)

    @property
    def shortages(self) -> Listing[ShortageRow]:
        """For each animal, the games in which the stock ran short of it, and how often a game."""
        rows = []
        for animal, times in zip(ANIMALS, self._scores[:, SHORTAGES:].T, strict=True):
            games = int(np.count_nonzero(times))
            share = intervals.share(games, self.games)
            rows.append(ShortageRow(animal, games, *columns(share), float(times.mean())))
        return Listing(rows, self._caption("Shortages"))

    @property
    def trades(self) -> int:
        """How many trades the players made with each other, in all the games together."""
        return int(self._scores[:, TRADES].sum())

    def game(self, number: int) -> Table:
        """Play one of the games again, on the same dice and draws.

        Parameters
        ----------
        number : int
            Games count from 0.

        Returns
        -------
        Table
            The game's last table, with its `record`.

        Raises
        ------
        StrategyError
            If a player now chooses otherwise, as one with random numbers of its own may.
        """
        if whole_number(number, "The number of a game") >= self.games:
            raise BadInput(
                f"There is no game {short_repr(number)}: they are 0 to {self.games - 1}."
            )
        game = one_game(self._setup, int(number))
        if list(score_of(game)) != self._scores[int(number)].tolist():
            raise StrategyError(
                f"Game {number} cannot be replayed: on the same dice, a player chose otherwise. "
                "The seed does not fix a player's own random numbers or memory. Let its choices "
                "depend on the herd or the table alone, and draw by returning their chances."
            )
        return frozen(game)

    def __eq__(self, other: object) -> bool:
        """Simulations are equal when every game had the same result."""
        if not isinstance(other, Simulation):
            return NotImplemented
        return np.array_equal(self._scores[:, LENGTH:], other._scores[:, LENGTH:])

    def _caption(self, title: str) -> str:
        games = f"{self.games:,} sampled game{'s' * (self.games != 1)}"
        return f"{title} in {games} (seed {self.seed}), with 95% intervals"

    def _summary(self) -> list[str]:
        return [
            f"Unfinished after {self.turn_limit:,} turns: {self.unfinished:,}",
            f"Turns to the first win: {'at least ' * bool(self.unfinished)}{self.mean_length}",
            f"Share of games with a shortage: {self.ran_short}",
        ]

    def __repr__(self) -> str:
        return "\n".join([repr(self.seats), *self._summary()])

    def _repr_html_(self) -> str:
        return f"{self.seats._repr_html_()}<p>{'<br>'.join(map(html.escape, self._summary()))}</p>"
