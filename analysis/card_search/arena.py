"""Scores a play in milliseconds, on a fixed set of herds held as arrays.

The scores are estimates that only guide the search: the rare game that grows too rich for the set
is charged a round number of turns. `sf.evaluate` has the last word.
"""

import itertools

import numba
import numpy as np
from numpy.typing import NDArray

import superfarmer_math as sf
from analysis.card_search.menu import ANIMALS, KEEP, PAYING, Move, menu

Ints = NDArray[np.int32]
Floats = NDArray[np.float64]

ILLEGAL = -1
ENDS = 64
TURNS_OUTSIDE = 3
NEGLIGIBLE_VISITS = 3e-7


def counts_of(herd: sf.Herd) -> Ints:
    return np.array([herd[animal] for animal in ANIMALS], np.int32)


class Arena:
    """The herds up to some worth. Those that no exchange wins come first, the poorest in front.

    A play gives, for each of those, the place of the herd that it rolls from. `after[move]` is the
    play of always making one move, and `after[-1]` that of making none. A roll leads to one of
    those herds, or to the end `size + turns`, which is charged so many turns: none if it has won,
    one if the next exchange wins, and more if it is outside the set.
    """

    def __init__(self, best: sf.Solution, most_worth: int) -> None:
        self.rules = rules = best.rules
        self.moves = menu(rules)
        self._best, self._most_worth = best, most_worth
        self._stock = counts_of(rules.stock)
        self._worths = worths = np.array([rules.worth[animal] for animal in ANIMALS], np.int32)
        shape = tuple(np.minimum(self._stock, most_worth // worths) + 1)
        worth = sum(
            axis * each for axis, each in zip(np.indices(shape, sparse=True), worths, strict=True)
        )
        herds = np.argwhere(worth <= most_worth).astype(np.int32)
        least = self._least_turns(herds)
        herds, can_win = herds[least > 0], least[least > 0] == 1
        herds = herds[np.lexsort((herds @ worths, can_win))]
        self._places = np.full(shape, ILLEGAL, np.int32)
        self._places[tuple(herds.T)] = np.arange(len(herds))
        self.size = int((~can_win).sum())
        self.herds = herds[: self.size]
        self.start = int(self._places[tuple(counts_of(rules.start))])
        self.after = np.stack([*map(self._moved, self.moves), np.arange(self.size, dtype=np.int32)])
        rolls = rules.rolls()
        self.chances = np.array([float(roll.chance) for roll in rolls])
        self.rolls = np.stack(
            [self._ends(_rolled(rules, herds, roll.blue, roll.orange)) for roll in rolls], axis=1
        )

    def best_values(self) -> tuple[Floats, Ints]:
        """The expected turns and the play of one who may make any move of the menu."""
        values = np.concatenate([np.full(self.size, 5.0), np.arange(ENDS)])
        play, before = self.after[-1], np.inf
        while abs(values[self.start] - before) > 1e-5:
            before = values[self.start]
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
        visits, unspent = _flow(self.start, play, self.rolls, self.chances)
        return float(visits.sum() + unspent @ guess), visits

    def reached(self, play: Ints) -> NDArray[np.intp]:
        """The herds that the play can meet at all, however rarely."""
        return np.flatnonzero(_reach(self.start, play, self.rolls)[: self.size])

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
            owed = np.full(self.size, self.rules.worth[move])
            for animal in (animal for animal in PAYING if animal != move):
                kind = ANIMALS.index(animal)
                paid = np.clip(kept[:, kind] - KEEP[animal], 0, owed // self._worths[kind])
                kept[:, kind] -= paid
                owed -= paid * self._worths[kind]
            legal = owed == 0
        got = np.minimum(asked, self._stock - self.herds)
        legal &= got.any(axis=1)
        after = np.full(self.size, ILLEGAL, np.int32)
        after[legal] = self._places[tuple((kept + got)[legal].T)]
        return after

    def _ends(self, herds: Ints) -> Ints:
        ends = np.full(len(herds), ILLEGAL, np.int32)
        inside = herds @ self._worths <= self._most_worth
        ends[inside] = self._places[tuple(herds[inside].T)]
        leaving = (ends == ILLEGAL) | (ends >= self.size)
        least = self._least_turns(herds[leaving])
        # A rich herd soon wins by the rulebook's exchanges. At the printed rates it may be far off.
        outside = TURNS_OUTSIDE if self.rules.exchanges == "rulebook" else np.ceil(least) + 1
        ends[leaving] = self.size + np.where(least <= 1, least, outside)
        return ends

    def _least_turns(self, herds: Ints) -> Floats:
        """The best play's expected turns, rounded so that no last digit steers the search."""
        return self._best.values(np.pad(herds, [(0, 0), (0, 1)])).round(6)  # With no badger.


def _rolled(rules: sf.Rules, herds: Ints, blue: str, orange: str) -> Ints:
    """Given the dogs, a roll acts on each species alone, so a few probes tell all."""
    after, stock = np.empty_like(herds), counts_of(rules.stock)
    for dogs in itertools.product(range(stock[-2] + 1), range(stock[-1] + 1)):
        probes = [
            sf.Herd(*np.append(np.minimum(count, stock[:-2]), dogs))
            for count in range(stock.max() + 1)
        ]
        table = np.array([counts_of(rules.after_roll(herd, blue, orange)) for herd in probes])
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
def _flow(start: int, play: Ints, rolls: Ints, chances: Floats) -> tuple[Floats, Floats]:
    """Push the start's chance through the herds: the visits made, and the chance left in each."""
    visits, unspent = np.zeros(len(play)), np.zeros(len(play) + ENDS)
    unspent[start] = 1.0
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
def _reach(start: int, play: Ints, rolls: Ints) -> NDArray[np.bool_]:
    reached = np.zeros(len(play) + ENDS, np.bool_)
    reached[start] = reached[-ENDS:] = True
    queue = [start]
    while queue:
        for end in rolls[play[queue.pop()]]:
            if not reached[end]:
                reached[end] = True
                queue.append(end)
    return reached
