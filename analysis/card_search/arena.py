"""Scores a play in milliseconds, on a fixed set of herds held as arrays.

The scores are estimates that only guide the search: the rare game that grows too rich for the set
is charged a flat number of turns. `sf.evaluate` has the last word.
"""

import itertools
from collections.abc import Sequence

import numba
import numpy as np
from numpy.typing import NDArray

import superfarmer_math as sf
from analysis.card_search.menu import ANIMALS, KEEP, PAYING, RULES, Move

Ints = NDArray[np.int32]
Floats = NDArray[np.float64]

ILLEGAL = -1
TURNS_OUTSIDE = 3.0
NEGLIGIBLE_VISITS = 3e-7


def counts_of(herd: sf.Herd) -> Ints:
    return np.array([herd[animal] for animal in ANIMALS], np.int32)


WORTHS = np.array([RULES.worth[animal] for animal in ANIMALS], np.int32)
STOCK, GOAL = counts_of(RULES.stock), counts_of(RULES.goal)


class Arena:
    """The herds up to some worth. Those that no exchange wins come first, the poorest in front.

    A play gives, for each of those, the place of the herd that it rolls from. `after[move]` is the
    play of always making one move, and `after[-1]` that of making none. A roll leads to one of
    those herds or to one of three ends: won, won by the next exchange, or outside the set.
    """

    def __init__(self, moves: Sequence[Move], most_worth: int = 230) -> None:
        shape = tuple(np.minimum(STOCK, most_worth // WORTHS) + 1)
        worth = sum(
            axis * each for axis, each in zip(np.indices(shape, sparse=True), WORTHS, strict=True)
        )
        herds = np.argwhere(worth <= most_worth).astype(np.int32)
        herds = herds[~_has_won(herds)]
        herds = herds[np.lexsort((herds @ WORTHS, _can_win(herds)))]
        self._most_worth = most_worth
        self._places = np.full(shape, ILLEGAL, np.int32)
        self._places[tuple(herds.T)] = np.arange(len(herds))
        self.size = int((~_can_win(herds)).sum())
        self.herds = herds[: self.size]
        self.after = np.stack([*map(self._moved, moves), np.arange(self.size, dtype=np.int32)])
        dice = list(itertools.product(RULES.blue_die, RULES.orange_die))
        weights = np.array(
            [RULES.blue_die[blue] * RULES.orange_die[orange] for blue, orange in dice]
        )
        self.chances = weights / weights.sum()
        self.rolls = np.stack([self._ends(_rolled(herds, *faces)) for faces in dice], axis=1)

    def best_values(self) -> tuple[Floats, Ints]:
        """The expected turns and the play of one who may make any move of the menu."""
        values = np.concatenate([np.full(self.size, 5.0), [0.0, 1.0, TURNS_OUTSIDE]])
        play, before = self.after[-1], np.inf
        while abs(values[0] - before) > 1e-5:
            before = values[0]
            rolling = np.append(self.rolling(values, np.arange(len(self.rolls))), np.inf)
            for after in self.after:
                play = np.where(rolling[after] < rolling[play] - 1e-9, after, play)
            for _ in range(10):
                _sweep(values, play, np.arange(self.size), self.rolls, self.chances)
        return values, play

    def rolling(self, values: Floats, places: NDArray[np.integer]) -> Floats:
        """The expected turns after the roll from each of the places."""
        return np.asarray(values[self.rolls[places]] @ self.chances)

    def visits(self, play: Ints, guess: Floats) -> tuple[float, Floats]:
        """Expected turns from the start, and expected visits. `guess` values the rarest herds."""
        visits, unspent = _flow(play, self.rolls, self.chances)
        return float(visits.sum() + unspent @ guess), visits

    def reached(self, play: Ints) -> NDArray[np.intp]:
        """The herds that the play can meet at all, however rarely."""
        return np.flatnonzero(_reach(play, self.rolls)[: self.size])

    def values(self, play: Ints, visits: Floats, guess: Floats) -> Floats:
        """Expected turns from every herd, most closely from those that are visited."""
        values, visited = guess.copy(), np.flatnonzero(visits > 1e-5)
        for places in ([visited] * 12 + [np.arange(self.size)]) * 3:
            _sweep(values, play, places, self.rolls, self.chances)
        return values

    def _moved(self, move: Move) -> Ints:
        if isinstance(move, sf.Exchange):
            kept, asked = self.herds - counts_of(move.give), counts_of(move.get)
            legal = (kept >= 0).all(axis=1)
        else:
            kept, asked = self.herds.copy(), counts_of(sf.Herd(**{move: 1}))
            owed = np.full(self.size, RULES.worth[move])
            for animal in (animal for animal in PAYING if animal != move):
                kind = ANIMALS.index(animal)
                paid = np.clip(kept[:, kind] - KEEP[animal], 0, owed // WORTHS[kind])
                kept[:, kind] -= paid
                owed -= paid * WORTHS[kind]
            legal = owed == 0
        got = np.minimum(asked, STOCK - self.herds)
        legal &= got.any(axis=1)
        after = np.full(self.size, ILLEGAL, np.int32)
        after[legal] = self._places[tuple((kept + got)[legal].T)]
        return after

    def _ends(self, herds: Ints) -> Ints:
        ends = np.full(len(herds), self.size + 2, np.int32)
        inside = herds @ WORTHS <= self._most_worth
        ends[inside] = self._places[tuple(herds[inside].T)]
        ends[_can_win(herds)] = self.size + 1
        ends[_has_won(herds)] = self.size
        return ends


def _has_won(herds: Ints) -> NDArray[np.bool_]:
    return np.asarray((herds >= GOAL).all(axis=1))


def _can_win(herds: Ints) -> NDArray[np.bool_]:
    """With the classic worths, a large enough surplus can always be made into exact change."""
    missing, spare = herds < GOAL, np.maximum(herds - GOAL, 0)
    means = np.where(missing.sum(axis=1) == 1, spare @ WORTHS, ((spare > 0) * WORTHS).max(axis=1))
    return np.asarray(means >= missing @ WORTHS)


def _rolled(herds: Ints, blue: str, orange: str) -> Ints:
    """Given the dogs, a roll acts on each species alone, so a few probes tell all."""
    after = np.empty_like(herds)
    for dogs in itertools.product(range(STOCK[-2] + 1), range(STOCK[-1] + 1)):
        probes = [
            sf.Herd(*np.append(np.minimum(count, STOCK[:-2]), dogs))
            for count in range(STOCK.max() + 1)
        ]
        table = np.array([counts_of(RULES.after_roll(herd, blue, orange)) for herd in probes])
        chosen = np.flatnonzero((herds[:, -2] == dogs[0]) & (herds[:, -1] == dogs[1]))
        after[chosen] = table[herds[chosen], np.arange(len(ANIMALS))]
    return after


@numba.njit  # type: ignore[untyped-decorator]
def _sweep(values: Floats, play: Ints, places: Ints, rolls: Ints, chances: Floats) -> None:
    """The richest first, since most rolls lead to a richer herd."""
    for place in places[::-1]:
        turns, staying = 1.0, 0.0
        for outcome, end in enumerate(rolls[play[place]]):
            if end == place:
                staying += chances[outcome]
            else:
                turns += chances[outcome] * values[end]
        values[place] = turns / (1 - staying)


@numba.njit  # type: ignore[untyped-decorator]
def _flow(play: Ints, rolls: Ints, chances: Floats) -> tuple[Floats, Floats]:
    """Push the start's chance through the herds: the visits made, and the chance left in each."""
    visits, unspent = np.zeros(len(play)), np.zeros(len(play) + 3)
    unspent[0] = 1.0
    for _ in range(40):
        for place in range(len(play)):
            if unspent[place] > NEGLIGIBLE_VISITS:
                staying = 0.0
                for outcome, end in enumerate(rolls[play[place]]):
                    staying += chances[outcome] * (end == place)
                stays = unspent[place] / (1 - staying)
                for outcome, end in enumerate(rolls[play[place]]):
                    unspent[end] += stays * chances[outcome]
                visits[place] += stays
                unspent[place] = 0.0
    return visits, unspent


@numba.njit  # type: ignore[untyped-decorator]
def _reach(play: Ints, rolls: Ints) -> NDArray[np.bool_]:
    reached = np.zeros(len(play) + 3, np.bool_)
    reached[0] = reached[-3:] = True
    queue = [0]
    while queue:
        for end in rolls[play[queue.pop()]]:
            if not reached[end]:
                reached[end] = True
                queue.append(end)
    return reached
