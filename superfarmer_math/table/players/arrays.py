"""The duel's form of a `Question`."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from superfarmer_math.game.pieces import BADGER
from superfarmer_math.model.herds import Herds
from superfarmer_math.support.arrays import Integers, Mask
from superfarmer_math.table.arrays.question import Chooser, has_chooser

__all__ = ["Batch", "Chooser", "Question", "has_chooser"]


class Batch(NamedTuple):
    """All the games that are played together, as they stood when the seat's turn began."""

    first_game: int
    herds: Herds  # (seats, 8, games)
    playing: Mask  # (seats, games) the seats that have no place yet


class Question(NamedTuple):
    """The position of the seat to play in each of n games."""

    turn: int
    seat: int
    games: Integers  # (n,) their numbers in the simulation
    herds: Herds  # (n, 8) what this seat holds
    supply: Herds  # (n, 8) what is left in the stock
    batch: Batch

    def everyone(self) -> Herds:
        """(n, seats, 8): a new array of what every seat holds now."""
        herds = self.batch.herds.take(self.games - self.batch.first_game, axis=2)
        herds[self.seat] = self.herds.T
        return np.ascontiguousarray(herds.transpose(2, 0, 1))

    def tables(self) -> Herds:
        return np.roll(self.everyone(), -self.seat, axis=1)

    @property
    def others(self) -> Herds:
        return self.tables()[:, 1:]

    @property
    def is_open(self) -> Mask:
        return np.asarray(self.playing().all(axis=1))

    def playing(self) -> Mask:
        """(n, seats): the seats that have not finished. All are true until someone has won."""
        return self.batch.playing.take(self.games - self.batch.first_game, axis=1).T

    def of(self, which: Mask) -> Question:
        """The same in some of these games."""
        herds, supply = (each.T.compress(which, axis=1).T for each in (self.herds, self.supply))
        return Question(self.turn, self.seat, self.games[which], herds, supply, self.batch)

    def holding(self, herds: Herds) -> Question:
        """The position with new herds, the difference settled with the stock."""
        supply = self.supply + self.herds - herds
        supply[:, BADGER] = 0
        return Question(self.turn, self.seat, self.games, herds, supply, self.batch)
