"""The vectorised simulation: thousands of games at once, all at the same turn and seat.

It serves tables where nobody trades. The turn is an `ArrayTurn`, and places are given out as in a
`LiveGame`. The tests hold it to the referee's games, turn by turn on the same dice.
"""

from __future__ import annotations

from collections.abc import Iterator

import numpy as np

from superfarmer_math.model.exchange_table import exchange_table
from superfarmer_math.model.herds import as_array
from superfarmer_math.model.limits import MAX_OF_A_KIND
from superfarmer_math.model.policy import PlayerFailed
from superfarmer_math.model.turn import Played, array_turn
from superfarmer_math.multiplayer.live_game import LiveGame
from superfarmer_math.multiplayer.player import TablePolicy
from superfarmer_math.simulation.dice import SeededDice, draws, keys_of, position_of
from superfarmer_math.simulation.referee import (
    FINGERPRINT,
    LENGTH,
    PLACES,
    PRIME,
    SHORTAGES,
    Setup,
    blame,
    code,
    score_of,
    weight,
)
from superfarmer_math.support.arrays import Integers
from superfarmer_math.support.errors import TooLarge


def fits_arrays(setup: Setup) -> bool:
    """Whether nobody can make an offer, and the rules fit into tables."""
    if max(setup.rules.box.counts) > MAX_OF_A_KIND or setup.rules.exchanges_per_turn != 1:
        return False
    if any(isinstance(seat.policy, TablePolicy) for seat in setup.seats):
        return False
    try:
        exchange_table(setup.rules)
    except TooLarge:
        return False
    return True


class VectorisedGames:
    """Some games of a simulation. `scores` is complete once `turns` has run out.

    The games that are over are dropped after each round. Of those that are left:

    rows    : (n,) their rows in `scores`
    tables  : (n, seats, 8) from the seat to play
    playing : (seats, n) the seats that still take turns
    """

    def __init__(self, setup: Setup, games: range) -> None:
        self._setup, self._first_game = setup, games.start
        self._turn = array_turn(setup.rules)
        self._choice_codes = np.array(list(map(code, self._turn.exchanges.choices)))
        self._case_codes = np.array([code(case.joker) for case in self._turn.rolls.cases])
        self._dice, self._keys = SeededDice(setup.rules, setup.aligned), keys_of(setup.seed, games)
        opening, count = LiveGame(setup.rules, setup.herds, setup.play_on), len(games)
        self.scores = np.tile(np.array(score_of(opening), np.int32), (count, 1))
        self._fingerprints = np.zeros(count, np.int64)
        self._placed = np.full(count, len(opening.places))
        self.rows = np.arange(count)
        self.tables = np.tile(as_array(*opening.herds).astype(np.int16), (count, 1, 1))
        self.playing = np.full((len(setup.seats), count), not opening.is_over)
        self.playing[list(opening.places)] = False

    def turns(self) -> Iterator[tuple[int, int]]:
        """Plays on, and gives the turn and the seat after each has been played in every game."""
        for turn in range(1, self._setup.turn_limit + 1):
            if len(left := np.flatnonzero(self.playing.any(axis=0))) < len(self.rows):
                self.rows, self.playing = self.rows[left], self.playing.take(left, axis=1)
                self.tables = self.tables.T.take(left, axis=-1).T
            if not len(left):
                break
            for seat, playing in enumerate(self.playing):
                if np.count_nonzero(playing):
                    self._play(turn, seat)
                    yield turn, seat
                else:
                    self.tables = np.roll(self.tables, -1, axis=1)
        self.scores[:, FINGERPRINT] = self._fingerprints % PRIME

    def _play(self, turn: int, seat: int) -> None:
        setup, rows = self._setup, self.rows
        where = self._keys[rows], position_of(turn, seat, len(setup.seats))
        policy = setup.seats[seat].policy
        drawn = draws(*where) if policy.sees == "herd" else None
        games, is_open = rows + self._first_game, self._placed[rows] == 0
        now = self._turn.positions(self.tables, games, turn, seat, is_open)
        outcomes = self._dice.outcomes(*where)
        try:
            played = self._turn.play(now, policy, outcomes, self.playing[seat], drawn)
        except PlayerFailed as fault:
            raise blame(setup, fault.game, fault) from fault.cause
        self.tables = played.tables
        self._note(played, weight(turn, seat))
        if np.count_nonzero(played.won):
            self._finish(turn, seat, np.flatnonzero(played.won))

    def _note(self, played: Played, weight: int) -> None:
        """Adds a turn's choices to the fingerprints, and its shortages to the scores."""
        codes = self._choice_codes[played.choices]
        if self._setup.rules.badger:
            codes += self._case_codes[played.cases] * played.rolled
        chose = np.flatnonzero(codes > 0)
        self._fingerprints[self.rows[chose]] += weight * codes[chose] % PRIME
        if np.count_nonzero(times := played.short.T.ravel()):
            animals, at = np.divmod(cells := np.flatnonzero(times > 0), len(self.rows))
            starts = self.rows[at] * self.scores.shape[1]  # One index is quicker than two.
            self.scores.ravel()[starts + SHORTAGES + animals] += times[cells]

    def _finish(self, turn: int, seat: int, games: Integers) -> None:
        """Gives the seat the next place in these games, and ends those that this decides."""
        rows = self.rows[games]
        self.scores[rows[self._placed[rows] == 0], LENGTH] = turn
        self._place(seat, games)
        over = games[self._placed[rows] == len(self.playing) - 1]
        self._place(self.playing[:, over].argmax(axis=0), over)  # The last one left.
        if not self._setup.play_on:
            self.playing[:, games] = False
        self.tables[games, -1] = 0  # The finished herd goes back to the stock.

    def _place(self, seats: int | Integers, games: Integers) -> None:
        rows = self.rows[games]
        self.scores[rows, PLACES + self._placed[rows]] = seats
        self._placed[rows] += 1
        self.playing[seats, games] = False
