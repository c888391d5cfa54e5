"""The fast way to play: thousands of games at once in arrays, all at the same turn and seat.

It serves tables where nobody trades. It follows `game.Game` step for step, and the tests hold it
to that, turn by turn on the same dice. Whoever sits down answers for many games at a time.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import NamedTuple, Protocol

import numpy as np

from superfarmer_math.game.herd import from_counts
from superfarmer_math.game.words import BADGER
from superfarmer_math.model.lookups import Columns, Numbers, columns, lookups_of
from superfarmer_math.support.arrays import Mask
from superfarmer_math.table.dues import Dues
from superfarmer_math.table.game import Game
from superfarmer_math.table.simulation.dice import Cup, keys_of
from superfarmer_math.table.simulation.fingerprint import PRIME, weight
from superfarmer_math.table.simulation.referee import (
    FINGERPRINT,
    LENGTH,
    PLACES,
    SHORTAGES,
    Setup,
    score_of,
)


class Question(NamedTuple):
    """One seat's position in each of some games."""

    turn: int
    games: Numbers
    herds: Columns
    stock: Columns

    def of(self, which: Mask) -> Question:
        herds, stock = self.herds.compress(which, axis=1), self.stock.compress(which, axis=1)
        return Question(self.turn, self.games[which], herds, stock)


class Chooser(Protocol):
    def exchanges(self, question: Question) -> Numbers:
        """The number of each game's choice."""

    def jokers(self, question: Question, outcomes: Numbers) -> Numbers:
        """For each game, the case of its outcome that has the chosen use of the joker."""


class Lockstep:
    """Some games of a match. `scores` is complete once `turns` has run out."""

    def __init__(self, setup: Setup, games: range, choosers: Sequence[Chooser]) -> None:
        self._setup, self._choosers, self._first_game = setup, choosers, games.start
        self._lookups, self._cup = lookups_of(setup.rules), Cup(setup.rules)
        self._keys = keys_of(setup.seed, games)
        opening, count = Game(Dues(setup.rules), setup.herds, setup.play_on), len(games)
        self.herds = [columns([herd]).repeat(count, axis=1) for herd in opening.herds]
        self._stock = columns([from_counts(opening.stock)]).repeat(count, axis=1)
        self.scores = np.tile(np.array(score_of(opening), np.int32), (count, 1))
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
                return

    def _play(self, turn: int, seat: int, games: Numbers) -> None:
        herds, stock = self.herds[seat].take(games, axis=1), self._stock.take(games, axis=1)
        now = Question(turn, games + self._first_game, herds, stock)
        if self._setup.rules.badger:
            now = self._without_winners(seat, now, herds[BADGER] > 0)
        now = self._exchange(seat, now)
        now = self._without_winners(seat, now, now.herds[BADGER] > 0)
        now, has_joker = self._roll(seat, now)
        self._store(seat, self._without_winners(seat, now, has_joker))

    def _exchange(self, seat: int, now: Question) -> Question:
        choices = self._choosers[seat].exchanges(now)
        self._note_shortages(now, self._lookups.asked.take(choices, axis=1) > now.stock)
        after = self._lookups.exchanged(now.herds, now.stock, choices)
        made = np.flatnonzero((after != now.herds).any(axis=0))
        self._note_choices(seat, now, made, self._lookups.choice_codes[choices[made]])
        return _holding(now, after)

    def _roll(self, seat: int, now: Question) -> tuple[Question, Mask]:
        """The position after the roll, and where the joker is still unused."""
        rolls, games = self._lookups.rolls, now.games - self._first_game
        position = (now.turn - 1) * len(self.herds) + seat
        outcomes = self._cup.outcomes(self._keys[games], np.array([position], np.uint64))
        cases, holders = rolls.first_case[outcomes], now.herds[BADGER] > 0
        if (asked := holders & (rolls.first_case[outcomes + 1] > cases + 1)).any():
            cases[asked] = self._choosers[seat].jokers(now.of(asked), outcomes[asked])
            self._note_choices(seat, now, asked, self._lookups.case_codes[cases[asked]])
        after, short = self._lookups.rolled(now.herds, now.stock, cases)
        self._note_shortages(now, short)
        if self._setup.rules.badger:
            for herds in self.herds:
                herds[BADGER, games[after[BADGER] > 0]] = 0
        return _holding(now, after), holders & (cases == rolls.first_case[outcomes])

    def _without_winners(self, seat: int, now: Question, has_joker: Mask) -> Question:
        won = self._lookups.have_won(now.herds, has_joker)
        if not won.any():
            return now
        winners = now.of(won)
        games = winners.games - self._first_game
        self.scores[games[self._placed[games] == 0], LENGTH] = now.turn
        self._place(seat, games)
        over = games[self._placed[games] == len(self.herds) - 1]
        self._place(self._playing[:, over].argmax(axis=0), over)
        if not self._setup.play_on:
            self._playing[:, games] = False
        going_on = self._playing[:, games].any(axis=0)
        self._store(seat, _holding(winners, winners.herds * ~going_on))
        return now.of(~won)

    def _place(self, seats: int | Numbers, games: Numbers) -> None:
        self.scores[games, PLACES + self._placed[games]] = seats
        self._placed[games] += 1
        self._playing[seats, games] = False

    def _note_choices(self, seat: int, now: Question, at: Mask | Numbers, codes: Numbers) -> None:
        games, so_far = now.games[at] - self._first_game, self.scores[:, FINGERPRINT]
        so_far[games] = (so_far[games] + weight(now.turn, seat) * codes) % PRIME

    def _note_shortages(self, now: Question, short: Mask) -> None:
        animals, at = np.divmod(np.flatnonzero(short), max(len(now.games), 1))
        self.scores[now.games[at] - self._first_game, SHORTAGES + animals] += 1

    def _store(self, seat: int, now: Question) -> None:
        games = now.games - self._first_game
        for piece in range(BADGER):
            self.herds[seat][piece][games] = now.herds[piece]
            self._stock[piece][games] = now.stock[piece]
        self.herds[seat][BADGER][games] = now.herds[BADGER]


def _holding(now: Question, herds: Columns) -> Question:
    """The position with new herds, the difference settled with the stock."""
    stock = now.stock + now.herds - herds
    stock[BADGER] = 0
    return Question(now.turn, now.games, herds, stock)
