"""The random numbers of games side by side."""

from __future__ import annotations

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

from superfarmer_math.support.arrays import Integers, Mask


class Luck(NamedTuple):
    """All games draw from one generator, which is quick, but for those that have their `own`.

    A game with its own draws only when it has to, so it goes the same beside any others.
    """

    shared: np.random.Generator
    own: Mapping[int, np.random.Generator]

    def integers(self, stop: int, needed: Mask) -> Integers:
        """(n,): a number below `stop` for each game. It counts only where it is `needed`."""
        numbers = np.zeros(len(needed), np.int64)
        if len(self.own) < len(needed):
            numbers = self.shared.integers(stop, size=len(needed))
        for game, generator in self.own.items():
            if needed[game]:
                numbers[game] = generator.integers(stop)
        return numbers
