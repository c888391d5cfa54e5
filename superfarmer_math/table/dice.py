"""The dice of a simulation, as a function of the seed, the game, the turn and the seat.

Nothing else enters, so it cannot matter who plays a game, in what order, or by which path. numpy's
PCG64 gives each game a key, and the key starts a SplitMix64 sequence (Steele, Lea and Flood, 2014),
which can be read at any position.
"""

from typing import Any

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


def draw(key: Any, position: Any) -> Any:
    """64 random bits. Written to work both on uint64 arrays and, compiled, on single numbers."""
    bits = key + (position + np.uint64(1)) * _STEP
    bits = (bits ^ (bits >> np.uint64(30))) * _FIRST_FACTOR
    bits = (bits ^ (bits >> np.uint64(27))) * _SECOND_FACTOR
    return bits ^ (bits >> np.uint64(31))


class Cup:
    """Turns draws into faces. Outcome i takes the remainders up to `ends[i]`."""

    def __init__(self, rules: Rules) -> None:
        weights = outcomes(rules)
        self._faces = list(weights)
        self.ends = np.cumsum(list(weights.values()), dtype=np.uint64)

    def rolls(self, key: int, first: int, count: int) -> list[Dice]:
        """A game's dice from position `first` on. A seat's is `(turn - 1) * seats + seat`."""
        draws = draw(np.uint64(key), np.arange(first, first + count, dtype=np.uint64))
        found = self.ends.searchsorted(draws % self.ends[-1], side="right")
        return [self._faces[outcome] for outcome in found.tolist()]
