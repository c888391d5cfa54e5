"""The rules as look-up tables for a shared stock, filled by calling `game/`.

Many herds are an array with a row for each piece and a column for each game.
"""

import functools

import numpy as np
from numpy.typing import NDArray

from superfarmer_math.game.exchange import Exchange, all_exchanges
from superfarmer_math.game.herd import NOTHING, Herd, from_counts
from superfarmer_math.game.roll import rolled
from superfarmer_math.game.rules import Rules
from superfarmer_math.game.settings import MAX_NUMBER
from superfarmer_math.game.winning import joker_goals
from superfarmer_math.game.words import ANIMALS, BADGER
from superfarmer_math.model.exchange_table import arrivals
from superfarmer_math.model.roll_table import RollTable, guard_of
from superfarmer_math.support.arrays import Mask
from superfarmer_math.table.simulation.fingerprint import code

Columns = NDArray[np.int16]
Numbers = NDArray[np.intp]

MAX_OF_A_KIND = 2_000
"""Past this the tables would take longer to fill than they save."""
_PAST_ANY_STOCK = 10_000


class Lookups:
    """Choice 0 is no exchange, and the others follow in the order that breaks ties."""

    def __init__(self, rules: Rules) -> None:
        self.rules = rules
        self.choices: tuple[Exchange | None, ...] = (None, *all_exchanges(rules))
        sides = [(NOTHING, NOTHING), *((each.give, each.get) for each in all_exchanges(rules))]
        self.number_of = {(give.counts, get.counts): n for n, (give, get) in enumerate(sides)}
        self.give = columns([give for give, _ in sides])
        self.asked = columns([get for _, get in sides])

        # `arrivals[line + supply]` is how many of a piece arrive, or -1 if asking is illegal.
        most = max(*rules.stock.counts, 1)
        amounts, which = np.unique(self.asked, return_inverse=True)
        self.line = (which.reshape(self.asked.shape) * (most + 1)).astype(np.int32)
        self.arrivals = arrivals(rules, amounts.tolist(), most).T.ravel()

        self.rolls = RollTable(rules.replace(stock=dict.fromkeys(ANIMALS, MAX_NUMBER)), most)
        self.choice_codes = np.array([code(choice) for choice in self.choices], np.int64)
        self.case_codes = np.array([code(case.joker) for case in self.rolls.cases], np.int64)
        self._due = self.rolls.after.astype(np.int16)
        self._lost = self.rolls.to_fox + self.rolls.to_wolf
        self._first_of_animal = (np.arange(len(ANIMALS)) * (most + 1))[:, None]
        self._goal = columns([rules.goal])
        self._joker_goals = [columns([rest]) for rest in joker_goals(rules).values()]

    def exchanged(self, herds: Columns, stock: Columns, choices: Numbers) -> Columns:
        """The herds after their choices, or as they were where the stock makes one illegal."""
        got = self.arrivals.take(self.line.take(choices, axis=1) + stock)
        legal = (got.min(axis=0) >= 0) & (got.max(axis=0) > 0)
        return np.asarray(herds + (got - self.give.take(choices, axis=1)) * legal, np.int16)

    def rolled(self, herds: Columns, stock: Columns, cases: Numbers) -> tuple[Columns, Mask]:
        """The herds after their cases of the roll table, and the animals that ran short."""
        _, case_count, animals, counts = self.rolls.after.shape
        cells = (guard_of(herds.T) * case_count + cases) * (
            animals * counts
        ) + self._first_of_animal
        cells += herds[:BADGER]
        due, box, after = (
            self._due.take(cells),
            (herds + stock)[:BADGER],
            np.zeros_like(herds),
        )
        np.minimum(due, box, out=after[:BADGER])
        if self.rules.badger:
            after[BADGER] = earned = self.rolls.earns_badger.take(cells).any(axis=0)
            if self.rules.predator_order == "breed_first":
                # What the tables count as lost may never have been born: ask the rule itself.
                for at in np.flatnonzero(earned & (due + self._lost.take(cells) > box).any(axis=0)):
                    dice, _, joker = self.rolls.cases[cases[at]]
                    herd, room = from_counts(tuple(herds[:, at].tolist())), box[:, at].tolist()
                    after[:, at] = rolled(self.rules, herd, dice, joker, room).herd.counts
        return after, due > box

    def have_won(self, herds: Columns, with_joker: Mask | None = None) -> Mask:
        """Which herds hold the goal, or the rest of it where they have an unused joker."""
        won = (herds >= self._goal).all(axis=0)
        if with_joker is not None and with_joker.any():
            for rest in self._joker_goals:
                won |= with_joker & (herds >= rest).all(axis=0)
        return np.asarray(won)


lookups_of = functools.lru_cache(maxsize=8)(Lookups)


def columns(herds: list[Herd]) -> Columns:
    """Counts past any stock are cut down to one that still is, so that they fit."""
    counts = np.array([herd.counts for herd in herds]).T
    return np.ascontiguousarray(np.minimum(counts, _PAST_ANY_STOCK), np.int16)
