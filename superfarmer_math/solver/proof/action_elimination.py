"""Action elimination: the small game that is left once the bounds rule out what cannot be best.

With W the mean value after a choice's roll and d the slack of the proof, a choice is kept if

    W / (1 + d)  <=  the least W among the herd's choices / (1 - d)

and so is a use of the joker. All best choices are among these, so the game that they reach from one
herd has the same optimum as the whole one.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from superfarmer_math.game.herd import Herd
from superfarmer_math.game.pieces import BADGER
from superfarmer_math.model.herds import Herds
from superfarmer_math.model.roll_table import roll_table
from superfarmer_math.solver import several
from superfarmer_math.solver.proof.bounds import ROUNDING
from superfarmer_math.solver.values import ValueTable
from superfarmer_math.support import progress
from superfarmer_math.support.arrays import Floats
from superfarmer_math.support.errors import TooLarge

MAX_ROLLS = 500_000

WON, NEAR = -1, -2
_RULED_OUT = -3
_ROLLS_AT_ONCE = 2048

Roll = tuple[tuple[int, tuple[int, ...]], ...]
"""Each outcome's weight, with the herds that the joker can make of it: numbers, WON or NEAR."""


class ReducedGame(NamedTuple):
    """`choices[herd]` are the rolls open to a herd, and herd 0 is the start. In both a herd's
    choices and an outcome's herds, the first is the one that the floats prefer."""

    choices: list[list[int]]
    rolls: list[Roll]


def reduced_game(table: ValueTable, start: Herd) -> ReducedGame:
    """All that the kept choices can reach from `start`."""
    return _Search(table).from_herd(start)


class _Search:
    """Breadth first. A herd's key is its code in the grid, and its number the order it was met."""

    def __init__(self, table: ValueTable) -> None:
        self.table, self.roll_table = table, roll_table(table.rules)
        self.margin = (1 + table.tolerance) / (1 - table.tolerance) * (1 + 4 * ROUNDING)
        self.weights = [case.weight for case in self.roll_table.cases]
        self.radix = table.grid.radix
        self.herds: dict[int, int] = {}
        self.roll_of_key: dict[int, int] = {}
        self.rolls: dict[bytes, int] = {}  # Herds that roll to the same places share a number.

    def from_herd(self, start: Herd) -> ReducedGame:
        choices: list[list[int]] = []
        self.herds[int(self.radix @ start.counts)] = 0
        while len(choices) < len(self.herds):
            progress.report(f"{len(self.herds):,} herds may be on a best path")
            waiting = self._decoded(list(self.herds)[len(choices) :])
            for part in self.table.exchanges.batches(waiting):
                choices += self._choices(part)
        return ReducedGame(choices, [self._roll(landings) for landings in self.rolls])

    def _choices(self, herds: Herds) -> list[list[int]]:
        """For each of (n, 8) herds, the numbers of the rolls that its kept choices lead to."""
        table, best = self.table, np.full(len(herds), np.inf)
        if table.rules.exchanges_per_turn == 1:
            (owner, _, leaves), values = table.weighed(herds)
            codes = leaves @ self.radix
        else:
            box = np.array(table.rules.box.counts)
            trees, values = several.good_choices(table, herds, box, table.bound, every_tie=True)
            owner, codes = trees.owner, trees.code
        np.minimum.at(best, owner, values)
        kept = np.flatnonzero(values <= best[owner] * self.margin)
        kept = kept[np.argsort(values[kept], kind="stable")]
        keys = codes[kept].tolist()
        new = [key for key in dict.fromkeys(keys) if key not in self.roll_of_key]
        if len(self.roll_of_key) + len(new) > MAX_ROLLS:
            raise TooLarge(
                f"Best play from this herd may roll from over {MAX_ROLLS:,} herds, the limit for "
                "an exact fraction. Use bounds(), or a smaller stock."
            )
        for first in range(0, len(new), _ROLLS_AT_ONCE):
            part = new[first : first + _ROLLS_AT_ONCE]
            for key, landings in zip(part, self._landings(self._decoded(part)), strict=True):
                self.roll_of_key[key] = self.rolls.setdefault(landings.tobytes(), len(self.rolls))
        choices: list[dict[int, None]] = [{} for _ in herds]
        for herd, key in zip(owner[kept].tolist(), keys, strict=True):
            choices[herd][self.roll_of_key[key]] = None
        return [list(rolls) for rolls in choices]

    def _landings(self, herds: Herds) -> NDArray[np.int32]:
        """By herd and case: where it lands, with each outcome's cases in order of value."""
        outcome = self.roll_table.outcome_of
        values: Floats = self.table.of_cases(herds)
        values[self.table.grid.wins(herds)] = 0
        needs_badger = [case.joker is not None for case in self.roll_table.cases]
        values[np.outer(herds[:, BADGER] == 0, needs_badger)] = np.inf
        best = self.roll_table.least_by_outcome(values, herds)[:, outcome]
        after = self.roll_table.after_every_case(herds)
        landings = np.where(values == 0, WON, NEAR).astype(np.int32)
        landings[values > best * self.margin] = _RULED_OUT
        going_on = (landings == NEAR) & self.table.in_core(after)
        keys = (after[going_on] @ self.radix).tolist()
        landings[going_on] = [self.herds.setdefault(key, len(self.herds)) for key in keys]
        if not self.table.rules.badger:
            return landings
        order = np.lexsort((values, np.broadcast_to(outcome, values.shape)))
        return np.take_along_axis(landings, order, axis=1)

    def _roll(self, packed: bytes) -> Roll:
        """One row of `_landings`, with the outcomes that lead to the same herds merged."""
        landings, first = np.frombuffer(packed, np.int32).tolist(), self.roll_table.first_case
        merged: dict[tuple[int, ...], int] = {}
        for low, high in zip(first.tolist(), first[1:].tolist(), strict=False):
            herds = tuple(herd for herd in dict.fromkeys(landings[low:high]) if herd != _RULED_OUT)
            merged[herds] = merged.get(herds, 0) + self.weights[low]
        return tuple((weight, herds) for herds, weight in merged.items())

    def _decoded(self, keys: list[int]) -> Herds:
        return self.table.grid.herds_of(np.array(keys, np.int64))
