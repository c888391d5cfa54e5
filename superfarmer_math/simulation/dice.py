"""The dice of a simulation, as a function of the seed, the game, the turn and the seat.

Nothing else enters, so it cannot matter who plays a game, in what order, or by which path. numpy's
PCG64 gives each game a key, and the key starts a SplitMix64 sequence (Steele, Lea and Flood, 2014),
which can be read at any position. Random strategies draw from a far stretch of the same sequence.
"""

import numpy as np
from numpy.typing import NDArray

from superfarmer_math.game.roll import Dice, outcomes
from superfarmer_math.game.rules import Rules
from superfarmer_math.support.arrays import Floats

_STEP = np.uint64(0x9E3779B97F4A7C15)
_FIRST_FACTOR = np.uint64(0xBF58476D1CE4E5B9)
_SECOND_FACTOR = np.uint64(0x94D049BB133111EB)
_USUAL_WAYS = np.uint64(144)
_MOST_TABLED = 10_000
_STRATEGIES_FROM = np.uint64(2**62)


def keys_of(seed: int, games: range) -> NDArray[np.uint64]:
    """One key for each of these games."""
    return np.random.PCG64(seed).advance(games.start).random_raw(len(games))


def position_of(turn: int, seat: int, seats: int) -> NDArray[np.uint64]:
    """(1,): where a seat's turn lies in its game's sequence."""
    return np.array([(turn - 1) * seats + seat], np.uint64)


def _bits(keys: NDArray[np.uint64], positions: NDArray[np.uint64]) -> NDArray[np.uint64]:
    bits = keys + (positions + np.uint64(1)) * _STEP
    bits = (bits ^ (bits >> np.uint64(30))) * _FIRST_FACTOR
    bits = (bits ^ (bits >> np.uint64(27))) * _SECOND_FACTOR
    return bits ^ (bits >> np.uint64(31))


def draws(keys: NDArray[np.uint64], positions: NDArray[np.uint64]) -> Floats:
    """A number in [0, 1) for each turn, by which a random strategy chooses."""
    return np.asarray((_bits(keys, positions + _STRATEGIES_FROM) >> np.uint64(11)) * 2.0**-53)


class SeededDice:
    """Reads the dice off the games' sequences. Outcome i takes the remainders up to `_ends[i]`.

    If they are `aligned`, dice of any number of sides show about what twelve-sided ones would.
    """

    def __init__(self, rules: Rules, aligned: bool = False) -> None:
        weights, self._aligned = outcomes(rules), aligned
        self._faces = list(weights)
        self._ends = np.cumsum(list(weights.values()), dtype=np.uint64)
        every = np.arange(min(int(self._ends[-1]), _MOST_TABLED), dtype=np.uint64)
        self._by_remainder = self._ends.searchsorted(every, side="right")

    def outcomes(self, keys: NDArray[np.uint64], positions: NDArray[np.uint64]) -> NDArray[np.intp]:
        """The number of each roll's outcome."""
        bits, ways = _bits(keys, positions), self._ends[-1]
        remainders = bits % ways
        if self._aligned:  # The usual roll picks one of 144 stretches, and the other bits a place.
            rest, usual = np.divmod(bits, _USUAL_WAYS)
            remainders = (usual * ways + rest % ways) // _USUAL_WAYS
        if self._ends[-1] <= _MOST_TABLED:
            return np.asarray(self._by_remainder.take(remainders.view(np.int64)))
        return np.asarray(self._ends.searchsorted(remainders, side="right"))

    def rolls(self, key: int, first: int, count: int) -> list[tuple[Dice, float]]:
        """One game's dice and draws, from position `first` on."""
        where = np.array([key], np.uint64), np.arange(first, first + count, dtype=np.uint64)
        dice = map(self._faces.__getitem__, self.outcomes(*where).tolist())
        return list(zip(dice, draws(*where).tolist(), strict=True))
