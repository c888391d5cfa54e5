"""The optimum as a fraction: policy iteration in rationals, on the choices that may be best.

    V(herd) = 1 + min over its rolls of W(roll)
    W(roll) = sum over outcomes of weight * min over the joker's herds of V / sum of the weights

It stops only when no choice is better, compared exactly, so what it returns solves these
equations. Floats only say which choices to look at and where to begin.

That is action elimination. With d the residual of the proof, a choice is kept if

    W / (1 + d)  <=  the least W among the herd's choices / (1 - d)

and so is a use of the joker. All best choices are among these, so the game that they reach from one
herd has the same optimum as the whole one.
"""

from __future__ import annotations

import itertools

import numpy as np
from numpy.typing import NDArray

from superfarmer_math.chain.exact_number import ExactNumber
from superfarmer_math.game.herd import Herd
from superfarmer_math.game.pieces import BADGER
from superfarmer_math.linalg.rational import solve_exactly
from superfarmer_math.model.herds import Herds
from superfarmer_math.model.roll_table import roll_table
from superfarmer_math.solver import several
from superfarmer_math.solver.proof import ROUNDING
from superfarmer_math.solver.values import ValueTable
from superfarmer_math.support import progress
from superfarmer_math.support.arrays import Floats
from superfarmer_math.support.errors import check_limit

MAX_ROLLS = 500_000
_WON, _WINS_NEXT = -1, -2
_RULED_OUT = -3
_ROLLS_AT_ONCE = 2048
_Outcomes = tuple[tuple[int, tuple[int, ...]], ...]
"""Each outcome's weight, and the herds that the joker can make: numbers, _WON or _WINS_NEXT."""


def exact_optimum(table: ValueTable, herd: Herd) -> ExactNumber:
    """The least expected turns from a herd whose value is finite."""
    if table.rules.has_won(herd):
        return ExactNumber(0, 1)
    choices, rolls = _Elimination(table).from_herd(herd)
    play = [options[0] for options in choices]
    jokers = {herds: herds[0] for roll in rolls for _, herds in roll}
    for number in itertools.count(1):
        progress.report(f"round {number}, solving for {len(rolls):,} fractions")
        rolling, one = solve_exactly(*_equations(rolls, play, jokers))
        # Every number below is a numerator over `one`.
        turns = {_WON: 0, _WINS_NEXT: one} | {
            each: one + rolling[roll] for each, roll in enumerate(play)
        }
        # `min` takes the first of equals, so only a real gain changes a choice.
        better_play = [
            min(roll, *options, key=rolling.__getitem__)
            for roll, options in zip(play, choices, strict=True)
        ]
        better_jokers = {
            herds: min(taken, *herds, key=turns.__getitem__) for herds, taken in jokers.items()
        }
        if (better_play, better_jokers) == (play, jokers):
            break
        play, jokers = better_play, better_jokers
    return ExactNumber(turns[0], one)


def _equations(
    rolls: list[_Outcomes], play: list[int], jokers: dict[tuple[int, ...], int]
) -> tuple[list[dict[int, int]], list[int]]:
    """For the mean turns left after each roll, with both sides scaled to whole numbers."""
    rows, right = [], []
    for number, roll in enumerate(rolls):
        row, going_on = {number: sum(weight for weight, _ in roll)}, 0
        for weight, herds in roll:
            herd = jokers[herds]
            if herd != _WON:
                going_on += weight
            if herd not in (_WON, _WINS_NEXT):
                row[play[herd]] = row.get(play[herd], 0) - weight
        rows.append(row)
        right.append(going_on)
    return rows, right


class _Elimination:
    """Finds all that the kept choices can reach, breadth first.

    A herd's key is its code in the grid, and its number the order in which it was met.
    """

    def __init__(self, table: ValueTable) -> None:
        self.table, self.roll_table = table, roll_table(table.rules)
        self.margin = (1 + table.tolerance) / (1 - table.tolerance) * (1 + 4 * ROUNDING)
        self.weights = [case.weight for case in self.roll_table.cases]
        self.radix = table.grid.radix
        self.herds: dict[int, int] = {}
        self.roll_of_key: dict[int, int] = {}
        self.rolls: dict[bytes, int] = {}  # Herds that roll to the same places share a number.

    def from_herd(self, start: Herd) -> tuple[list[list[int]], list[_Outcomes]]:
        """The numbers of the rolls that are open to each herd, and those rolls.

        Herd 0 is the start. Among a herd's rolls and an outcome's herds, floats prefer the first.
        """
        choices: list[list[int]] = []
        self.herds[int(self.radix @ start.counts)] = 0
        while len(choices) < len(self.herds):
            progress.report(f"{len(self.herds):,} herds may be on a best path")
            waiting = self._decoded(list(self.herds)[len(choices) :])
            for part in self.table.exchanges.batches(waiting):
                choices += self._choices(part)
        return choices, [self._roll(landings) for landings in self.rolls]

    def _choices(self, herds: Herds) -> list[list[int]]:
        """For each of (n, 8) herds, the numbers of the rolls that its kept choices lead to."""
        table, best = self.table, np.full(len(herds), np.inf)
        if table.rules.exchanges_per_turn == 1:
            (owner, _, leaves), values = table.weighed(herds)
            codes = leaves @ self.radix
        else:
            box = np.array(table.rules.box.counts)
            trees, values = several.good_choices(
                table, herds, box, several.own_bound(table), every_tie=True
            )
            owner, codes = trees.owner, trees.code
        np.minimum.at(best, owner, values)
        kept = np.flatnonzero(values <= best[owner] * self.margin)
        kept = kept[np.argsort(values[kept], kind="stable")]
        keys = codes[kept].tolist()
        new = [key for key in dict.fromkeys(keys) if key not in self.roll_of_key]
        what = "For an exact fraction, best play from this herd may roll from {} herds or more"
        remedy = "Use bounds(), or a smaller stock."
        check_limit(len(self.roll_of_key) + len(new), MAX_ROLLS, what, remedy)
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
        landings = np.where(values == 0, _WON, _WINS_NEXT).astype(np.int32)
        landings[values > best * self.margin] = _RULED_OUT
        going_on = (landings == _WINS_NEXT) & self.table.in_core(after)
        keys = (after[going_on] @ self.radix).tolist()
        landings[going_on] = [self.herds.setdefault(key, len(self.herds)) for key in keys]
        if not self.table.rules.badger:
            return landings
        order = np.lexsort((values, np.broadcast_to(outcome, values.shape)))
        return np.take_along_axis(landings, order, axis=1)

    def _roll(self, packed: bytes) -> _Outcomes:
        """One row of `_landings`, with the outcomes that lead to the same herds merged."""
        landings, first = np.frombuffer(packed, np.int32).tolist(), self.roll_table.first_case
        merged: dict[tuple[int, ...], int] = {}
        for low, high in zip(first.tolist(), first[1:].tolist(), strict=False):
            herds = tuple(herd for herd in dict.fromkeys(landings[low:high]) if herd != _RULED_OUT)
            merged[herds] = merged.get(herds, 0) + self.weights[low]
        return tuple((weight, herds) for herds, weight in merged.items())

    def _decoded(self, keys: list[int]) -> Herds:
        return self.table.grid.herds_of(np.array(keys, np.int64))
