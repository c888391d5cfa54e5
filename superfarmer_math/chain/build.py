"""Finds every herd that a strategy can reach, breadth first, and makes its Markov chain.

Herds get the numbers 0, 1, 2, ... as the search meets them. Those that are met together are
numbered in order of their counts, rabbits first. Users see that order in `MarkovChain.states`, and
every release keeps it.
"""

from __future__ import annotations

import math
from typing import Any

import numpy as np

from superfarmer_math.chain.markov import MarkovChain
from superfarmer_math.chain.state_space import NONE, StateSpace
from superfarmer_math.game.herd import Counts, Herd
from superfarmer_math.game.pieces import BADGER, PIECES, RABBIT
from superfarmer_math.model.answers import after_answers
from superfarmer_math.model.array_checks import most_held
from superfarmer_math.model.grid import landings
from superfarmer_math.model.herds import Herds, as_array, wins
from superfarmer_math.model.policy import Choices, Policy, Positions
from superfarmer_math.model.roll_table import roll_table
from superfarmer_math.support import progress
from superfarmer_math.support.arrays import Array, Indices, Integers, Mask, distinct, quick_divmod
from superfarmer_math.support.errors import TooLarge

MAX_HERDS = 2_000_000
"""Enough for never exchanging in any preset. A herd takes up to a kilobyte."""

_CHOICES_PER_HERD = 3
_ASKED_AT_ONCE, _ROLLED_AT_ONCE = 32_768, 4_096
_MOST_ROWS, _MOST_OF_A_KIND = 6_000_000, 256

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
        self.state_sizes, self.afterstate_sizes = most_held(rules) + 1, most_held(rules) + 1
        # The part that was drawn uses the joker, so an afterstate's badger counts 1 + that part.
        self.afterstate_sizes[BADGER] = 1 + policy.parts * rules.badger
        self.state_sizes[BADGER] += _BY_JOKER * rules.badger
        self.states = _numbering(0, self.state_sizes)
        self.afterstates = _numbering(0, self.afterstate_sizes)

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
                self.states = _numbering(self.states.count, self.state_sizes)
            made.append(self._exchange(herds, first, turn))
            self._refuse_many()
            # The order of the states depends on this split, and on its size.
            afterstates = self.afterstates.take_new()
            for some in np.array_split(afterstates, len(afterstates) // _ROLLED_AT_ONCE + 1):
                rolls.append(self._roll(some, turn))
                self._refuse_many()
            if counting:
                self.afterstates = _numbering(self.afterstates.count, self.afterstate_sizes)
                turn += 1
        herds, turns = _joined(levels)
        won = self._won(herds)
        herds[herds[:, BADGER] >= _BY_JOKER, BADGER] -= _BY_JOKER
        *choices, afterstate_of, finish_of = _joined(made)
        if (finish := finish_of.max(initial=NONE)) != NONE:
            afterstates, rows, cases = rolls[0]
            unrolled = np.full((1, rows.shape[1]), finish, np.int32)
            rolls.append((afterstates[:0], unrolled, cases[:0]))
        afterstates, rows, cases = _joined(rolls)
        shape = len(afterstates), rows.shape[1]
        return StateSpace(
            rules=self.rules,
            steady_from=self.policy.steady_from,
            herds=herds,
            won=won,
            turns=turns,
            choices=Choices(*choices),
            afterstate_of=afterstate_of,
            finish_of=finish_of,
            afterstates=afterstates,
            rows=rows,
            cases=cases if self.rules.badger else np.broadcast_to(cases[0], shape),
        )

    def _exchange(self, herds: Herds, first: int, turn: int) -> tuple[Any, ...]:
        """The first half of a turn: the states' `choices`, then `afterstate_of` and `finish_of`."""
        rules, starts = self.rules, range(0, len(herds), _ASKED_AT_ONCE)
        asked = [self._ask(herds[at : at + _ASKED_AT_ONCE], first + at, turn) for at in starts]
        *columns, traded = asked[0] if len(asked) == 1 else _joined(asked)
        choices = Choices(*columns)
        finishing = wins(rules, traded)
        winners = self._marked(traded[finishing], traded[finishing, BADGER] > 0)
        traded[:, BADGER] *= 1 + choices.part
        afterstate_of, finish_of = np.full((2, len(traded)), NONE, np.int32)
        afterstate_of[~finishing] = self.afterstates.number(traded.compress(~finishing, 0))
        finish_of[finishing] = self.states.number(winners)
        return *choices, afterstate_of, finish_of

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

    def _roll(self, afterstates: Herds, turn: int) -> tuple[Herds, Indices, Any]:
        """The second half: the afterstates, and by outcome each one's next state and case."""
        firsts = self.table.first_case[:-1].astype(np.int16)
        if not self.rules.badger and isinstance(self.states, _RowNumbering):
            rows, rabbits, _ = landings(self.rules, afterstates)
            return afterstates, self.states.number_in_rows(rows, rabbits), firsts[None]
        parts, cases = afterstates[:, BADGER] - 1, np.tile(firsts, (len(afterstates), 1))
        afterstates[:, BADGER] = parts >= 0
        after = roll_table(self.rules, afterstates).after_every_case(afterstates)
        if self.rules.badger:
            after = self._marked(after, self.table.jokers_left(afterstates))
            self._ask_jokers(afterstates, parts, turn, after, cases)
            after = after[np.arange(len(afterstates))[:, None], cases]
        states = self.states.number(after.reshape(-1, after.shape[-1])).reshape(cases.shape)
        return afterstates, states, cases

    def _ask_jokers(
        self, afterstates: Herds, parts: Integers, turn: int, after: Herds, cases: Array
    ) -> None:
        """Fills in the (n, outcomes) `cases` in which a holder's joker makes a difference.

        after : (n, cases, 8) the herd that each case would leave
        """
        table, firsts, holders = self.table, self.table.first_case[:-1], np.flatnonzero(parts >= 0)
        differs = (after[holders] != after[holders][:, firsts[table.outcome_of]]).any(axis=2)
        places, outcomes = np.nonzero(np.logical_or.reduceat(differs, firsts, 1))
        if len(rows := holders[places]):
            at = Positions.alone(self.rules.box, afterstates[rows], turn)
            cases[rows, outcomes] = self.policy.jokers(at._replace(parts=parts[rows]), outcomes)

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
        if max(self.states.count, self.afterstates.count) > self.max_herds:
            anew = " A herd counts anew in each turn that the strategy tells apart."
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


class _Numbering:
    """Numbers herds by a dictionary, which takes any size. `count` is the next number."""

    def __init__(self, first: int) -> None:
        self.count = self._first = first
        self._number_of: dict[Counts, int] = {}
        self._new: list[Herds] = [np.zeros((0, len(PIECES)), np.int32)]

    def number(self, herds: Herds) -> Indices:
        """(n,): the numbers of (n, 8) herds."""
        kinds, places = distinct(herds)
        known, first = self._number_of, self._first
        rows = zip(*kinds.T.tolist(), strict=True)
        numbers = np.array([known.setdefault(row, first + len(known)) for row in rows], np.int32)
        self._add(kinds[numbers >= self.count])
        return numbers[places]

    def take_new(self) -> Herds:
        """The herds first met since the last call, in order of their numbers."""
        new = np.concatenate(self._new)
        self._new = [new[:0]]
        return new

    def _add(self, herds: Herds) -> None:
        self._new.append(herds.astype(np.int32, copy=False))
        self.count += len(herds)


class _RowNumbering(_Numbering):
    """Numbers herds by two look-ups, for a box of ordinary size. Rows are those of `model.grid`.

    _start_of : (rows,) where each row begins in `_cells`, or 0 if it has not been met
    _cells    : for each row that was met and each count of rabbits, the herd's number, or -1
    """

    def __init__(self, first: int, sizes: Integers) -> None:
        super().__init__(first)
        self._sizes, self._width = sizes, int(sizes[RABBIT])
        self._strides = np.cumprod([1, 1, *sizes[1:-1]])
        self._start_of = np.zeros(math.prod(sizes[1:].tolist()), np.int32)
        self._cells = np.full(self._width, -1, np.int32)  # The unmet rows share this first stretch.
        self._used = self._width

    def number(self, herds: Herds) -> Indices:
        return self.number_in_rows(herds[:, 1:] @ self._strides[1:], herds[:, RABBIT])

    def number_in_rows(self, rows: Integers, rabbits: Herds) -> Indices:
        """The numbers of herds that are given by row and rabbits, in two arrays of one shape."""
        numbers = self._cells.take(self._start_of.take(rows) + rabbits)
        if len(unmet := np.flatnonzero(numbers < 0)):
            rows, rabbits = rows.take(unmet), rabbits.take(unmet)
            self._meet(rows, rabbits)
            numbers.put(unmet, self._cells.take(self._start_of.take(rows) + rabbits))
        return numbers

    def _meet(self, rows: Integers, rabbits: Herds) -> None:
        """Numbers (n,) herds that are new, and may repeat."""
        # The limits on rows and rabbits let a code fit 32 bits, which sort and divide faster.
        codes = np.sort((rows * self._width + rabbits).astype(np.int32))
        codes = codes[np.diff(codes, prepend=np.int32(-1)) > 0]
        own, rabbits = quick_divmod(codes, self._width)
        begins = np.diff(own, prepend=np.int32(-1)) > 0
        met, which = own[begins], begins.cumsum() - 1
        self._make_room(met[self._start_of[met] == 0])
        # A row's number has the sheep as its last digit. `backwards` has them as the first.
        counts, rest, backwards = np.empty((len(met), len(PIECES)), np.int32), met, 0 * met
        for piece, size in enumerate(self._sizes[1:].tolist(), 1):
            rest, count = quick_divmod(rest, size)
            counts[:, piece], backwards = count, backwards * size + count
        order = backwards.argsort()
        ranks = np.empty_like(met)
        ranks[order] = np.arange(len(met))
        rabbits, places = quick_divmod(np.sort(rabbits * len(met) + ranks.take(which)), len(met))
        which = order.take(places)
        self._cells[self._start_of[met].take(which) + rabbits] = self.count + np.arange(len(which))
        herds = counts.take(which, axis=0)
        herds[:, RABBIT] = rabbits
        self._add(herds)

    def _make_room(self, rows: Indices) -> None:
        self._start_of[rows] = self._used + self._width * np.arange(len(rows))
        first, self._used = self._used, self._used + self._width * len(rows)
        if self._used > len(self._cells):  # Room that is not yet written to costs nothing.
            old, self._cells = self._cells, np.empty(4 * self._used, np.int32)
            self._cells[:first] = old[:first]
        self._cells[first : self._used] = -1


def _numbering(first: int, sizes: Integers) -> _Numbering:
    """A numbering from `first`, for herds whose eight counts stay below `sizes`."""
    fits = sizes.max() <= _MOST_OF_A_KIND and math.prod(sizes[1:].tolist()) <= _MOST_ROWS
    return _RowNumbering(first, sizes) if fits else _Numbering(first)
