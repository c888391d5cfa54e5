"""The array path: thousands of games at once, all at the same turn and seat.

It serves tables where nobody trades. A turn is `game.turn.play_turn` on the tables of `model/`, and
places are given out as in `table.game.Game`. The tests hold it to that, turn by turn on the same
dice. Whoever sits down is a `Chooser`, and answers for many games at a time.

Arrays of herds are (games, 8), and stored piece by piece, since numpy is slow along a short axis.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence

import numpy as np

from superfarmer_math.game.pieces import BADGER
from superfarmer_math.model.exchange_table import exchange_table
from superfarmer_math.model.herds import as_array, wins
from superfarmer_math.model.roll_table import roll_table
from superfarmer_math.support.arrays import Integers, Mask
from superfarmer_math.table.game import Game
from superfarmer_math.table.players.arrays import Batch, Chooser, Question
from superfarmer_math.table.simulation.dice import Cup, keys_of, position_of
from superfarmer_math.table.simulation.fingerprint import PRIME, code, weight
from superfarmer_math.table.simulation.referee import (
    FINGERPRINT,
    LENGTH,
    PLACES,
    SHORTAGES,
    Setup,
    score_of,
)

_FEW_GAMES = 100
MAX_OF_A_KIND = 2_000
"""Past this the tables would take longer to fill than they save."""


class Lockstep:
    """Some games of a simulation. `scores` is complete once `turns` has run out.

    herds : (seats, 8, games)
    """

    def __init__(self, setup: Setup, games: range, choosers: Sequence[Chooser]) -> None:
        self._setup, self._choosers, self._first_game = setup, choosers, games.start
        self._exchanges, self._rolls = exchange_table(setup.rules), roll_table(setup.rules)
        self._choice_codes = np.array(list(map(code, self._exchanges.choices)))
        self._case_codes = np.array([code(case.joker) for case in self._rolls.cases])
        self._cup, self._keys = Cup(setup.rules), keys_of(setup.seed, games)
        opening, count = Game(setup.rules, setup.herds, setup.play_on), len(games)
        self.herds = as_array(*opening.herds).astype(np.int16)[:, :, None].repeat(count, axis=2)
        self._supply = np.array(opening.supply, np.int16)[:, None].repeat(count, axis=1)
        self.scores = np.tile(np.array(score_of(opening), np.int32), (count, 1))
        self._fingerprints = np.zeros(count, np.int64)
        self._placed = np.full(count, len(opening.places))
        self._playing = np.full((len(choosers), count), not opening.is_over)
        self._playing[list(opening.places)] = False

    def turns(self) -> Iterator[tuple[int, int]]:
        """Plays on, and gives the turn and the seat after each has been played in every game."""
        for turn in range(1, self._setup.turn_limit + 1):
            for seat, playing in enumerate(self._playing):
                if len(games := np.flatnonzero(playing)):
                    self._play(turn, seat, games)
                    yield turn, seat
            if not self._playing.any():
                break
        self.scores[:, FINGERPRINT] = self._fingerprints % PRIME

    def _play(self, turn: int, seat: int, games: Integers) -> None:
        """One seat's turn in these `games`, which count from the first of this batch."""
        herds, supply = self.herds[seat].take(games, axis=1), self._supply.take(games, axis=1)
        rules, batch = self._setup.rules, Batch(self._first_game, self.herds, self._playing)
        now = Question(turn, seat, games + self._first_game, herds.T, supply.T, batch)
        if rules.badger:  # Only a joker can have won since the seat's last roll.
            now = self._without_winners(seat, now, wins(rules, now.herds))
            if not len(now.games):
                return
        choices = self._choosers[seat].exchanges(now)
        if np.count_nonzero(choices):  # Often none in the many turns of the last few games.
            now = self._exchange(seat, now, choices)
            now = self._without_winners(seat, now, wins(rules, now.herds))
        now, won = self._roll(seat, now)
        self._store(seat, now)
        if np.count_nonzero(won):
            self._finish(seat, now.of(won))

    def _exchange(self, seat: int, now: Question, choices: Integers) -> Question:
        """The position after each game's choice. One that the stock forbids is no exchange."""
        self._note_shortages(now, now.supply < self._exchanges.asked.take(choices, axis=1).T)
        after, legal = self._exchanges.after(now.herds, now.supply, choices)
        made = np.flatnonzero(legal & (choices > 0))
        self._note_choices(seat, now, made, self._choice_codes[choices[made]])
        return now.holding(after)

    def _roll(self, seat: int, now: Question) -> tuple[Question, Mask]:
        """The position after the roll, and the games that it wins."""
        first_case, games = self._rolls.first_case, now.games - self._first_game
        outcomes = self._cup.outcomes(
            self._keys[games], position_of(now.turn, seat, len(self.herds))
        )
        cases = first_case[outcomes]
        if self._setup.rules.badger:
            asked = (now.herds[:, BADGER] > 0) & (first_case[outcomes + 1] > cases + 1)
            if asked.any():
                cases[asked] = self._choosers[seat].jokers(now.of(asked), outcomes[asked])
                self._note_choices(seat, now, asked, self._case_codes[cases[asked]])
        after, won, short = self._rolls.after(now.herds, now.supply, cases)
        self._note_shortages(now, short)
        if self._setup.rules.badger:  # Who earns the badger takes it.
            self.herds[:, BADGER, games[after[:, BADGER] > 0]] = 0
        return now.holding(after), won

    def _without_winners(self, seat: int, now: Question, won: Mask) -> Question:
        """Gives the seat its place in the games that it has `won`, and returns the others."""
        if not np.count_nonzero(won):
            return now
        self._finish(seat, now.of(won))
        return now.of(~won)

    def _finish(self, seat: int, winners: Question) -> None:
        """Gives the seat the next place in these games, and ends those that this decides."""
        games = winners.games - self._first_game
        self.scores[games[self._placed[games] == 0], LENGTH] = winners.turn
        self._place(seat, games)
        over = games[self._placed[games] == len(self.herds) - 1]
        self._place(self._playing[:, over].argmax(axis=0), over)  # The last one left.
        if not self._setup.play_on:
            self._playing[:, games] = False
        # Where play goes on, the finished herd goes back to the stock.
        going_on = np.asarray(self._playing[:, games].any(axis=0))
        self._store(seat, winners.holding(winners.herds * ~going_on[:, None]))

    def _place(self, seats: int | Integers, games: Integers) -> None:
        self.scores[games, PLACES + self._placed[games]] = seats
        self._placed[games] += 1
        self._playing[seats, games] = False

    def _note_choices(self, seat: int, now: Question, at: Mask | Integers, codes: Integers) -> None:
        """Adds the choices made in `now.games[at]` to those games' fingerprints."""
        self._fingerprints[now.games[at] - self._first_game] += (
            weight(now.turn, seat) * codes % PRIME
        )

    def _note_shortages(self, now: Question, short: Mask) -> None:
        """Counts in `scores` the animals that ran short. `short` is (games, pieces)."""
        if np.count_nonzero(short):
            animals, at = np.divmod(np.flatnonzero(short.T), len(now.games))
            rows = (now.games[at] - self._first_game) * self.scores.shape[1]
            self.scores.ravel()[rows + SHORTAGES + animals] += 1  # One index is quicker than two.

    def _store(self, seat: int, now: Question) -> None:
        games = now.games - self._first_game
        if len(games) < _FEW_GAMES:
            self.herds[seat][:, games], self._supply[:, games] = now.herds.T, now.supply.T
            return
        for piece in range(BADGER + 1):  # Quicker for many.
            self.herds[seat, piece][games] = now.herds[:, piece]
            self._supply[piece][games] = now.supply[:, piece]
