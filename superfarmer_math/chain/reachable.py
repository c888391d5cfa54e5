"""Finds every herd that a strategy can reach, breadth first, and makes its Markov chain."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from superfarmer_math.chain.absorbing import WON
from superfarmer_math.chain.markov import MarkovChain
from superfarmer_math.chain.state_space import StateSpace
from superfarmer_math.game.exchange import Exchange
from superfarmer_math.game.herd import Counts, Herd
from superfarmer_math.game.roll import Dice
from superfarmer_math.game.rules import Rules
from superfarmer_math.game.words import BADGER
from superfarmer_math.model.answers import after_answers
from superfarmer_math.model.herds import CHUNK, Herds, as_array, as_herds, wins, with_jokers_filled
from superfarmer_math.model.roll_table import roll_table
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
        self.table = roll_table(rules)
        self.states, self.rollers = _Numbering(max_herds), _Numbering(max_herds)
        self.exchanges: list[Exchange | None] = []

    def space_from(self, start: Herd) -> StateSpace:
        self.states.number(as_array(start))
        levels: list[tuple[Any, ...]] = []
        rolls: list[tuple[Any, ...]] = []
        while len(herds := self.states.take_new()):
            progress.report(f"{len(self.states.place_of):,} herds")
            levels.append((herds, *self._exchange(herds)))
            rollers = self.rollers.take_new()
            for chunk in np.array_split(rollers, len(rollers) // CHUNK + 1):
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
        """The first half of a turn: the newest states' `traded`, `node_of`, `finish_of`."""
        rules, first = self.rules, len(self.exchanges)
        asked = np.flatnonzero(~wins(rules, herds))
        answers = self.exchanges_of(as_herds(herds[asked])) if len(asked) else []
        self.exchanges += [None] * len(herds)
        for place, answer in zip((first + asked).tolist(), answers, strict=True):
            self.exchanges[place] = answer
        traded = herds.copy()
        traded[asked] = after_answers(rules, herds[asked], answers)

        rolling = ~wins(rules, traded)
        node_of = np.full(len(herds), WON, np.int64)
        node_of[rolling] = self.rollers.number(traded[rolling])
        finishing = ~rolling & ~wins(rules, herds, has_joker=False)
        winners = with_jokers_filled(rules, traded[finishing], traded[finishing, BADGER] > 0)
        finish_of = first + np.arange(len(herds))
        finish_of[finishing] = self.states.number(winners)
        return traded, node_of, finish_of

    def _roll(self, rollers: Herds) -> tuple[Any, Any]:
        """The second half. Two (n, outcomes) arrays: the next state, and the case played."""
        after = roll_table(self.rules, rollers).after_every_case(rollers)
        cases = np.tile(self.table.first_case[:-1], (len(rollers), 1))
        if self.rules.badger:
            after = with_jokers_filled(self.rules, after, self.table.jokers_left(rollers))
            self._ask_for_jokers(rollers, after, cases)
            after = after[np.arange(len(rollers))[:, None], cases]
        states = self.states.number(after.reshape(-1, after.shape[-1])).reshape(cases.shape)
        return states.astype(np.int32), cases.astype(np.int16)

    def _ask_for_jokers(self, rollers: Herds, after: Herds, cases: Integers) -> None:
        """Changes `cases` to the strategy's own, for each outcome in which the joker matters."""
        table, firsts = self.table, self.table.first_case[:-1]
        holders = np.flatnonzero(rollers[:, BADGER])
        for place, herd in zip(holders, as_herds(rollers[holders]), strict=True):
            differs = (after[place] != after[place, firsts[table.outcome_of]]).any(axis=1)
            for outcome in np.flatnonzero(np.logical_or.reduceat(differs, firsts)):
                dice = table.cases[firsts[outcome]].dice
                cases[place, outcome] = table.case_of[dice, self.joker_of(herd, dice)]
