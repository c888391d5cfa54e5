"""The dice of a simulation, as a function of the seed, the game, the turn and the seat.

Nothing else enters, so it cannot matter who plays a game, in what order, or by which path. numpy's
PCG64 gives each game a key, and the key starts a SplitMix64 sequence (Steele, Lea and Flood, 2014),
which can be read at any position.
"""

import numpy as np
from numpy.typing import NDArray

from superfarmer_math.game.roll import Dice, outcomes
from superfarmer_math.game.rules import Rules

_STEP = np.uint64(0x9E3779B97F4A7C15)
_FIRST_FACTOR = np.uint64(0xBF58476D1CE4E5B9)
_SECOND_FACTOR = np.uint64(0x94D049BB133111EB)


def keys_of(seed: int, games: range) -> NDArray[np.uint64]:
    """One key for each of these games."""
    return np.random.PCG64(seed).advance(games.start).random_raw(len(games))


def _draws(keys: NDArray[np.uint64], positions: NDArray[np.uint64]) -> NDArray[np.uint64]:
    bits = keys + (positions + np.uint64(1)) * _STEP
    bits = (bits ^ (bits >> np.uint64(30))) * _FIRST_FACTOR
    bits = (bits ^ (bits >> np.uint64(27))) * _SECOND_FACTOR
    return bits ^ (bits >> np.uint64(31))


class Cup:
    """Turns draws into faces. Outcome i takes the remainders up to `_ends[i]`."""

    def __init__(self, rules: Rules) -> None:
        weights = outcomes(rules)
        self._faces = list(weights)
        self._ends = np.cumsum(list(weights.values()), dtype=np.uint64)

    def outcomes(self, keys: NDArray[np.uint64], positions: NDArray[np.uint64]) -> NDArray[np.intp]:
        """The number of each roll's outcome. A seat's position is `(turn - 1) * seats + seat`."""
        remainders = _draws(keys, positions) % self._ends[-1]
        return np.asarray(self._ends.searchsorted(remainders, side="right"))

    def rolls(self, key: int, first: int, count: int) -> list[Dice]:
        """One game's dice, from position `first` on."""
        positions = np.arange(first, first + count, dtype=np.uint64)
        found = self.outcomes(np.array([key], np.uint64), positions)
        return [self._faces[outcome] for outcome in found.tolist()]
