"""How a player is asked about many games at once.

An *array of tables* is (n, players, 8): the mover's herd, then the others' in playing order.

A `Player` can be asked so if its own class defines `_chooser(rules, seats)`, which returns a
`Chooser`. Such a player makes no offers, and must choose as its `choose_exchange` and
`choose_joker` do, since a game is replayed through those.
"""

from __future__ import annotations

from typing import NamedTuple, Protocol

import numpy as np

from superfarmer_math.game.herd import Herd
from superfarmer_math.model.herds import Herds, as_herds
from superfarmer_math.support.arrays import Floats, Integers, Mask


class Question(NamedTuple):
    """The mover's position in each of n games."""

    herds: Herds  # (n, 8) what the mover holds
    others: Herds  # (n, players - 1, 8) in playing order; nothing for one who has finished
    supply: Herds  # (n, 8) what the mover could still get from the stock
    games: Integers  # (n,) the asker's numbers for them
    turns: Integers  # (n,) from 1
    seats: Integers  # (n,) the mover's
    draws: Floats  # (n,) in [0, 1), by which a random strategy chooses
    is_open: Mask  # (n,) whether nobody has won yet

    def tables(self) -> Herds:
        """(n, players, 8): a new array of tables."""
        tables = np.empty((len(self.herds), self.others.shape[1] + 1, 8), self.herds.dtype)
        tables[:, 0], tables[:, 1:] = self.herds, self.others
        return tables

    def of(self, which: Mask) -> Question:
        """The same in some of these games."""
        rows = np.flatnonzero(which)
        if len(rows) == len(which):
            return self
        return Question._make(each.T.take(rows, axis=-1).T for each in self)

    def failure(self, row: int, cause: Exception) -> Failure:
        """What a chooser raises if its player raises `cause`, or answers wrongly, in this row."""
        game, turn, seat = (int(each[row]) for each in (self.games, self.turns, self.seats))
        return Failure(game, turn, seat, as_herds(self.herds[row : row + 1])[0], cause)


class Failure(Exception):
    """A player failed in one game. Whoever runs the games turns it into a `StrategyError`."""

    def __init__(self, game: int, turn: int, seat: int, herd: Herd, cause: Exception) -> None:
        super().__init__(game, turn, seat, herd, cause)
        self.game, self.turn, self.seat, self.herd, self.cause = game, turn, seat, herd, cause


class Chooser(Protocol):
    """A player on arrays. Several threads may ask it at once, and n is at least 1."""

    def exchanges(self, question: Question) -> Integers:
        """(n,): each game's choice in the exchange table. One that the stock forbids is a pass."""

    def jokers(self, question: Question, outcomes: Integers) -> Integers:
        """(n,): for each game, the case of its outcome that has the chosen use of the joker."""


def has_chooser(player: object) -> bool:
    """A subclass may choose otherwise than its parent, so an inherited chooser does not count."""
    return "_chooser" in vars(type(player))
