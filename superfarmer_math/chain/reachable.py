"""Finds every herd that a strategy can reach, breadth first, and makes its Markov chain."""

from __future__ import annotations

from typing import Any

import numpy as np

from superfarmer_math.chain.markov import MarkovChain
from superfarmer_math.chain.numbering import RowNumbering, numbering
from superfarmer_math.chain.state_space import NONE, StateSpace
from superfarmer_math.game.herd import Herd
from superfarmer_math.game.pieces import BADGER
from superfarmer_math.linalg.arithmetic import Array
from superfarmer_math.model.answers import after_answers
from superfarmer_math.model.array_checks import most_held
from superfarmer_math.model.herds import Herds, as_array, wins, with_jokers_filled
from superfarmer_math.model.policy import Choices, Policy, Positions
from superfarmer_math.model.roll_table import roll_table
from superfarmer_math.model.steps import landings
from superfarmer_math.support import progress
from superfarmer_math.support.arrays import Indices, Integers, Mask
from superfarmer_math.support.errors import TooLarge

MAX_HERDS = 2_000_000
"""Enough for never exchanging in any preset. A herd takes up to a kilobyte."""

_CHOICES_PER_HERD = 3
_ASKED_AT_ONCE, _ROLLED_AT_ONCE = 32_768, 4_096

_BY_JOKER = 2
"""Added to a state's count of badgers if its joker has won: the same herd may also play on."""


def follow(policy: Policy, start: Herd, turn: int = 1, max_herds: int = MAX_HERDS) -> MarkovChain:
    """The chain of a solo game that is at `start` in this turn, unless it has over `max_herds`."""
    with progress.working("Following the strategy"):
        return MarkovChain(_Search(policy, max_herds).space_from(start, turn))


class _Search:
    """Each level of the search is one turn. Until the play is steady, each has its own numbers."""

    def __init__(self, policy: Policy, max_herds: int) -> None:
        rules = policy.rules
        self.rules, self.policy, self.max_herds = rules, policy, max_herds
        self.table, self.choice_count = roll_table(rules), 0
        self.state_sizes, self.roller_sizes = most_held(rules) + 1, most_held(rules) + 1
        # The part that was drawn uses the joker, so a roller counts its badger as 1 + that part.
        self.roller_sizes[BADGER] = 1 + policy.parts * rules.badger
        self.state_sizes[BADGER] += _BY_JOKER * rules.badger
        self.states, self.rollers = numbering(0, self.state_sizes), numbering(0, self.roller_sizes)

    def space_from(self, start: Herd, turn: int) -> StateSpace:
        self.states.number(as_array(start))
        levels: list[tuple[Any, ...]] = []
        made: list[tuple[Any, ...]] = []
        rolls: list[tuple[Any, ...]] = []
        while len(herds := self.states.take_new()):
            progress.report(f"{self.states.count:,} herds")
            first = self.states.count - len(herds)
            levels.append((herds, np.full(len(herds), turn, np.int32)))
            if counting := turn < self.policy.steady_from:
                self.states = numbering(self.states.count, self.state_sizes)
            made.append(self._exchange(herds, first, turn))
            self._refuse_many()
            # The order of the states depends on this split, and on its size.
            rollers = self.rollers.take_new()
            for some in np.array_split(rollers, len(rollers) // _ROLLED_AT_ONCE + 1):
                rolls.append(self._roll(some, turn))
                self._refuse_many()
            if counting:
                self.rollers, turn = numbering(self.rollers.count, self.roller_sizes), turn + 1
        held, turns = _joined(levels)
        by_joker = held[:, BADGER] >= _BY_JOKER
        held[by_joker, BADGER] -= _BY_JOKER
        *choices, roller_of, finish_of = _joined(made)
        if (won := finish_of.max(initial=NONE)) != NONE:
            rollers, rows, cases = rolls[0]
            rolls.append((rollers[:0], np.full((1, rows.shape[1]), won, np.int32), cases[:0]))
        rollers, rows, cases = _joined(rolls)
        shape = len(rollers), rows.shape[1]
        return StateSpace(
            rules=self.rules,
            steady_from=self.policy.steady_from,
            herds=with_jokers_filled(self.rules, held, by_joker),
            held=held,
            turns=turns,
            choices=Choices(*choices),
            roller_of=roller_of,
            finish_of=finish_of,
            rollers=rollers,
            rows=rows,
            cases=cases if self.rules.badger else np.broadcast_to(cases[0], shape),
        )

    def _exchange(self, herds: Herds, first: int, turn: int) -> tuple[Any, ...]:
        """The first half of a turn: the states' `choices`, then `roller_of` and `finish_of`."""
        rules, starts = self.rules, range(0, len(herds), _ASKED_AT_ONCE)
        asked = [self._ask(herds[at : at + _ASKED_AT_ONCE], first + at, turn) for at in starts]
        *columns, traded = asked[0] if len(asked) == 1 else _joined(asked)
        choices = Choices(*columns)
        finishing = wins(rules, traded)
        winners = self._marked(traded[finishing], traded[finishing, BADGER] > 0)
        traded[:, BADGER] *= 1 + choices.part
        roller_of, finish_of = np.full((2, len(traded)), NONE, np.int32)
        roller_of[~finishing] = self.rollers.number(traded.compress(~finishing, 0))
        finish_of[finishing] = self.states.number(winners)
        return *choices, roller_of, finish_of

    def _ask(self, herds: Herds, first: int, turn: int) -> tuple[Any, ...]:
        """The `choices` of the states from number `first` on, then the herd that each leaves."""
        rules, won = self.rules, self._won(herds)
        over = won | wins(rules, herds)
        asked = np.flatnonzero(~over)
        at = Positions.alone(rules.box, herds.take(asked, 0), turn)
        choices = self.policy.exchanges(at) if len(asked) else Choices.certain([])
        choices = choices._replace(owner=asked[choices.owner], exchange=choices.objects(rules))
        if len(filling := np.flatnonzero(over & ~won)):
            unasked = Choices.certain([None] * len(filling))._replace(owner=filling)
            choices = Choices.joined([choices, unasked])
        self.choice_count += len(choices.owner)
        self._refuse_many()
        traded = after_answers(rules, herds.take(choices.owner, 0), choices.exchange)
        return *choices._replace(owner=first + choices.owner), traded

    def _roll(self, rollers: Herds, turn: int) -> tuple[Herds, Indices, Any]:
        """The second half: the rollers, and by roller and outcome the next state and the case."""
        firsts = self.table.first_case[:-1].astype(np.int16)
        if not self.rules.badger and isinstance(self.states, RowNumbering):
            rows, rabbits, _ = landings(self.rules, rollers)
            return rollers, self.states.number_in_rows(rows, rabbits), firsts[None]
        parts, cases = rollers[:, BADGER] - 1, np.tile(firsts, (len(rollers), 1))
        rollers[:, BADGER] = parts >= 0
        after = roll_table(self.rules, rollers).after_every_case(rollers)
        if self.rules.badger:
            after = self._marked(after, self.table.jokers_left(rollers))
            self._ask_jokers(rollers, parts, turn, after, cases)
            after = after[np.arange(len(rollers))[:, None], cases]
        states = self.states.number(after.reshape(-1, after.shape[-1])).reshape(cases.shape)
        return rollers, states, cases

    def _ask_jokers(
        self, rollers: Herds, parts: Integers, turn: int, after: Herds, cases: Array
    ) -> None:
        """Fills in the (n, outcomes) `cases` in which a holder's joker makes a difference.

        after : (n, cases, 8) the herd that each case would leave
        """
        table, firsts, holders = self.table, self.table.first_case[:-1], np.flatnonzero(parts >= 0)
        differs = (after[holders] != after[holders][:, firsts[table.outcome_of]]).any(axis=2)
        places, outcomes = np.nonzero(np.logical_or.reduceat(differs, firsts, 1))
        if len(rows := holders[places]):
            at = Positions.alone(self.rules.box, rollers[rows], turn)._replace(parts=parts[rows])
            cases[rows, outcomes] = self.policy.jokers(at, outcomes)

    def _marked(self, herds: Herds, has_joker: Mask) -> Herds:
        """Adds `_BY_JOKER` in place to those of (..., 8) herds that win only by their joker."""
        by_joker = wins(self.rules, herds, has_joker) & ~wins(self.rules, herds, has_joker=False)
        herds[by_joker, BADGER] += _BY_JOKER
        return herds

    def _won(self, marked: Herds) -> Mask:
        return wins(self.rules, marked, has_joker=False) | (marked[..., BADGER] >= _BY_JOKER)

    def _refuse_many(self) -> None:
        remedy = (
            "Spend animals before they pile up, use a smaller stock, sample with simulate(), "
            "or give evaluate() a higher max_herds."
        )
        if max(self.states.count, self.rollers.count) > self.max_herds:
            anew = " A herd counts anew in each turn until the strategy is steady."
            raise TooLarge(
                f"The strategy reaches more than {self.max_herds:,} herds, the limit for its "
                f"chain.{anew * (self.policy.steady_from > 1)} {remedy}"
            )
        if self.choice_count > (most := _CHOICES_PER_HERD * max(self.max_herds, MAX_HERDS)):
            raise TooLarge(
                f"The strategy's herds draw among more than {most:,} choices in all, the limit "
                f"for its chain. Draw among fewer exchanges. {remedy}"
            )


def _joined(pieces: list[tuple[Any, ...]]) -> list[Any]:
    """Each column as one array. The pieces are let go, since a large chain has no room for both."""
    columns = list(zip(*pieces, strict=True))
    pieces.clear()
    return [np.concatenate(columns.pop(0)) for _ in range(len(columns))]
