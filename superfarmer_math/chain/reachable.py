"""Finds every herd that a strategy can reach, breadth first, and makes its Markov chain."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from superfarmer_math.chain.absorbing import WON
from superfarmer_math.chain.markov import MarkovChain
from superfarmer_math.chain.state_space import StateSpace
from superfarmer_math.game.exchange import Exchange
from superfarmer_math.game.herd import Counts, Herd, from_counts
from superfarmer_math.game.roll import Dice
from superfarmer_math.game.rules import Rules
from superfarmer_math.game.words import BADGER
from superfarmer_math.model import herds as moves
from superfarmer_math.model.roll_table import Herds, roll_table
from superfarmer_math.support import progress
from superfarmer_math.support.arrays import Integers, distinct
from superfarmer_math.support.errors import TooLarge

MAX_HERDS = 2_000_000
"""Enough for never exchanging in any preset. A herd takes one or two kilobytes."""

ExchangesOf = Callable[[Sequence[Herd]], Sequence[Exchange | None]]
JokerOf = Callable[[Herd, Dice], str | None]


def explore(
    rules: Rules,
    start: Herd,
    exchanges_of: ExchangesOf,
    joker_of: JokerOf,
    max_herds: int = MAX_HERDS,
) -> MarkovChain:
    """The chain from `start`, unless it has more than `max_herds`.

    `exchanges_of` is asked once for each level, about new herds that have not won, not even with
    the joker. `joker_of` is asked about a badger's holder, where the choice makes a difference.
    """
    with progress.working("Following the strategy"):
        return MarkovChain(_Explorer(rules, exchanges_of, joker_of, max_herds).space_from(start))


class _Numbering:
    """Numbers herds in the order in which they are met."""

    def __init__(self, most: int) -> None:
        self._most = most
        self.place_of: dict[Counts, int] = {}
        self._new: list[Herds] = []

    def number(self, herds: Herds) -> Integers:
        kinds, places = distinct(herds)
        place_of, known = self.place_of, len(self.place_of)
        rows = zip(*kinds.T.tolist(), strict=True)
        numbers = np.array([place_of.setdefault(row, len(place_of)) for row in rows], np.int64)
        if len(place_of) > self._most:
            raise TooLarge(
                f"The strategy reaches more than {self._most:,} herds, the limit for its chain. "
                "Spend animals before they pile up, use a smaller stock, sample with simulate(), "
                "or give evaluate() a higher max_herds."
            )
        self._new.append(kinds[numbers >= known])
        return numbers[places]

    def take_new(self) -> Herds:
        """The herds first met since the last call."""
        new = np.concatenate(self._new)
        self._new = [new[:0]]
        return new


class _Explorer:
    def __init__(
        self, rules: Rules, exchanges_of: ExchangesOf, joker_of: JokerOf, max_herds: int
    ) -> None:
        self.rules, self.exchanges_of, self.joker_of = rules, exchanges_of, joker_of
        self.table = roll_table(rules, 0)
        self.states, self.rollers = _Numbering(max_herds), _Numbering(max_herds)
        self.exchanges: list[Exchange | None] = []

    def space_from(self, start: Herd) -> StateSpace:
        self.states.number(np.array([start.counts], np.int64))
        levels: list[tuple[Any, ...]] = []
        rolls: list[tuple[Any, ...]] = []
        while len(herds := self.states.take_new()):
            progress.report(f"{len(self.states.place_of):,} herds")
            levels.append((herds, *self._exchange(herds)))
            rollers = self.rollers.take_new()
            for chunk in np.array_split(rollers, len(rollers) // moves.CHUNK + 1):
                rolls.append((chunk, *self._roll(chunk)))
        herds, traded, node_of, finish_of = map(np.concatenate, zip(*levels, strict=True))
        rollers, after, cases = map(np.concatenate, zip(*rolls, strict=True))
        node_of[finish_of != np.arange(len(herds))] = len(rollers)
        return StateSpace(
            rules=self.rules,
            place_of=self.states.place_of,
            herds=herds,
            exchanges=self.exchanges,
            traded=traded,
            node_of=node_of,
            finish_of=finish_of,
            rollers=rollers,
            after=after,
            cases=cases,
        )

    def _exchange(self, herds: Herds) -> tuple[Herds, Integers, Integers]:
        """The first half of a turn: what it leaves, and the roller or the won state that is."""
        rules, first = self.rules, len(self.exchanges)
        holders = herds[:, BADGER] > 0
        playing = ~moves.holding(herds, rules.goal)
        asked = ~moves.holding(moves.with_jokers_filled(rules, herds, holders), rules.goal)
        questions = moves.as_herds(herds[asked])
        answers = self.exchanges_of(questions) if questions else []
        self.exchanges += [None] * len(herds)
        for place, answer in zip((first + np.flatnonzero(asked)).tolist(), answers, strict=True):
            self.exchanges[place] = answer
        traded = herds.copy()
        traded[asked] = moves.after_exchanges(rules, herds[asked], questions, answers)

        filled = moves.with_jokers_filled(rules, traded, holders)
        rolling = ~moves.holding(filled, rules.goal)
        node_of = np.full(len(herds), WON, np.int64)
        node_of[rolling] = self.rollers.number(traded[rolling])
        finish_of = first + np.arange(len(herds))
        finish_of[playing & ~rolling] = self.states.number(filled[playing & ~rolling])
        return traded, node_of, finish_of

    def _roll(self, rollers: Herds) -> tuple[Any, Any]:
        """The second half: for each outcome, the state that follows and the case played."""
        after = moves.after_cases(self.rules, rollers)
        cases = np.tile(self.table.first_case[:-1], (len(rollers), 1))
        if self.rules.badger:
            self._choose_jokers(rollers, after, cases)
            after = after[np.arange(len(rollers))[:, None], cases]
        states = self.states.number(after.reshape(-1, after.shape[-1])).reshape(cases.shape)
        return states.astype(np.int32), cases.astype(np.int16)

    def _choose_jokers(self, rollers: Herds, after: Herds, cases: Integers) -> None:
        table, firsts = self.table, self.table.first_case[:-1]
        case_of = {(case.dice, case.joker): number for number, case in enumerate(table.cases)}
        without_joker = np.repeat(firsts, np.diff(table.first_case))
        for place in np.flatnonzero(rollers[:, BADGER]):
            herd = from_counts(tuple(rollers[place].tolist()))
            differs = (after[place] != after[place, without_joker]).any(axis=1)
            for outcome in np.flatnonzero(np.logical_or.reduceat(differs, firsts)):
                dice = table.cases[firsts[outcome]].dice
                cases[place, outcome] = case_of[dice, self.joker_of(herd, dice)]
