"""Backward induction, for `solve_deadline`, `best_reply` and the aims about a game's length.

    F(0) = costs[0] + what the turns after the last one cost
    F(k) = costs[k] + min over the choices of the mean of F(k - 1) after the roll

for a herd that has not won, with k turns left; a won herd has 0. All its terms are non-negative, so
F keeps its relative accuracy. Where choices tie in F, the best solo play decides among them.

For a deadline or a reply, F is the least chance of failing. The chance of winning is what is at
stake, the sum of the costs to come, less that. Where it is too small to survive the subtraction, a
second induction finds it directly: a win earns the stake, and nothing is paid. Its values are
negated, so that the same steps, which minimise, serve for both.
"""

from __future__ import annotations

import abc
import dataclasses
import itertools
import math
import sys
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np

from superfarmer_math.chain.answer import Answer, Bounds, answer
from superfarmer_math.game.checks import Others, herd_or_start
from superfarmer_math.game.exchange import Exchange
from superfarmer_math.game.herd import NOTHING, Herd, HerdLike
from superfarmer_math.game.rules import Rules, as_rules
from superfarmer_math.model import limits
from superfarmer_math.model.grid import roll_steps
from superfarmer_math.solver import advice, several
from superfarmer_math.solver.advice import ChanceChoice
from superfarmer_math.solver.proof import ROUNDING
from superfarmer_math.solver.solo_game import SoloGame
from superfarmer_math.solver.solved_play import Decider, SolvedPlay
from superfarmer_math.solver.values import ValueTable
from superfarmer_math.support import progress
from superfarmer_math.support.display import short_repr
from superfarmer_math.support.errors import BadInput, NoAnswer, NotConverged, whole_number
from superfarmer_math.support.listing import Listing
from superfarmer_math.support.threads import thread_count

MAX_TURNS = 10_000
_KEEP_ALL_UP_TO = 100_000_000
_MAX_KEPT = 500_000_000
_PRECISION = 1e-9
"""A chance of winning is found by subtraction only if that is proved to this relative error."""


def solve_deadline(rules: Rules | None, turns: int, *, threads: int | None = None) -> Deadline:
    """The best play for every herd and every deadline of up to `turns` turns.

    Parameters
    ----------
    rules : Rules or None
        The game; None is the classic one.
    turns : int
        The longest deadline, at most 10,000.
    threads : int, optional
        By default every core is used. The answer is the same for any number.

    Returns
    -------
    Deadline
        The chances with their proved bounds, and the best choices.

    Raises
    ------
    TooLarge
        If the rules or the turns are past a limit of the solver.

    Examples
    --------
    >>> import superfarmer_math as sf
    >>> sf.solve_deadline(sf.Rules(stock="1 rabbit", goal="1 rabbit"), 2).chance()
    0.4375
    """
    rules, threads = as_rules(rules), thread_count(threads)
    turns = whole_number(turns, "The number of turns", most=MAX_TURNS)
    return Deadline(BackwardInduction(SoloGame(rules, threads), [1.0] + [0.0] * turns))


class TimedPlay(SolvedPlay):
    """A play that goes for the best chance up to its last turn.

    Where the chances leave a tie, as they do after that, the best solo play decides.

    Attributes
    ----------
    horizon : int
        The last turn that was planned.
    """

    def __init__(self, failing: BackwardInduction, below: float = 0.0, above: float = 0.0) -> None:
        """If its costs stand in for others, the true chance may lie so far `below` or `above`."""
        super().__init__(failing.game.rules, steady_from=failing.turns + 1)
        self.horizon, self._game, self._doubt = failing.turns, failing.game, (below, above)
        self._stakes = list(itertools.accumulate(failing.costs))
        self._failing, self._winning = failing, failing.for_prizes(self._stakes)
        failing.table(self.horizon)

    @abc.abstractmethod
    def _aim_in_words(self, turn: int) -> str: ...

    def _chance_of_failing(self, herd: Herd, left: int) -> Answer:
        """F with `left` turns left. Here and below, the present turn is among them."""
        failing = self._failing.value(herd, left)
        error = failing * relative_error(left + 1) + sys.float_info.min  # For underflow.
        return answer(failing, chance_bounds(failing, error, *reversed(self._doubt)))

    def _chance(self, herd: Herd, left: int) -> Answer:
        """The chance of winning, where the stake is 1."""
        failing = self._failing.value(herd, left)
        if failing <= self._tiny_above(left):
            chance, error = 1 - failing, failing * relative_error(left + 1) + math.ulp(1)
        else:
            chance = abs(self._winning.value(herd, left))
            error = chance * relative_error(left + 1) + sys.float_info.min  # For underflow.
        return answer(chance, chance_bounds(chance, error, *self._doubt))

    def _tiny_above(self, left: int) -> float:
        """Above this F, too little is left of the stake to find the chance by subtraction."""
        return self._stakes[left] * (1 - relative_error(left + 1) / _PRECISION)

    def _deciders(self, turn: int) -> Iterator[Decider]:
        """Whichever table is precise for a herd decides, if the herd has a chance at all."""
        if (left := self.horizon + 1 - turn) > 0:
            yield self._failing.decider(left, self._tiny_above(left - 1))
            yield self._winning.decider(left, 0.0)
        # Where the best solo play cannot be found, it plays as in its last turn.
        yield Decider(self._game.tie_breaker() or self._failing.table(0), for_many=True)

    def _advice(self, herd: Herd, turn: int, others: Herd, made: int) -> Listing[Any]:
        if (left := self.horizon + 1 - turn) < 1:
            if not self._game.tie_breaker():
                raise NotConverged(
                    f"After {_turns(self.horizon)} the advice is in expected turns, and these "
                    "rules are too slow for floats to give those. Plan for more turns."
                )
            return super()._advice(herd, turn, others, made)
        ranking, notes = self._by_chance(herd, left, others, made), []
        if len(ranking.values) and ranking.values[0] == 0:
            ranking = self._ranked(herd, self.horizon + 1, others, made)
            ranking = ranking._replace(values=(none := np.zeros(len(ranking.values))), excess=none)
            # Any chance is at least that of one given roll in each turn, if floats can hold that.
            ways = roll_steps(self.rules).denominator
            chance = "a chance" if ways**-left > 1e-300 else "a chance over 1e-300"
            notes.append(f"No choice has {chance} to win in time, so the quickest win comes first.")
        return self._listed(ChanceChoice, ranking, herd, others, self._aim_in_words(turn), *notes)

    def _by_chance(self, herd: Herd, left: int, others: Herd, made: int) -> advice.Ranking:
        """The choices, best first, with their chances of winning as values."""
        first = advice.ranked(self._failing.table(left - 1), herd, others, made)
        tiny = first.values.min(initial=math.inf) + first.excess > self._tiny_above(left - 1)
        first = first._replace(values=self._stakes[left - 1] - first.values)
        if not np.any(tiny):
            return first
        second = advice.ranked(self._winning.table(left - 1), herd, others, made)
        second = second._replace(values=abs(second.values))
        taken = np.isin(second.numbers, first.numbers[tiny])
        columns = zip(first[1:], second[1:], strict=True)
        joined: list[Any] = [np.concatenate([one[~tiny], two[taken]]) for one, two in columns]
        return advice.Ranking(first.exchanges, *joined)


class Deadline(TimedPlay):
    """The play with the best chance to win by its last turn, made by `solve_deadline`.

    After that turn, its `horizon`, and wherever no choice has a chance, it plays as the best solo
    play does. Its methods take `herd`, `turn`, `others` and `made` as a `Solution`'s do. In place
    of the turn, `within` is the turns left, this one counted: at most the horizon.
    """

    def chance(self, herd: HerdLike | None = None, within: int | None = None) -> Answer:
        """The highest chance to win in time."""
        return self._chance(herd_or_start(self.rules, herd), self._left(within))

    def chance_of_failing(self, herd: HerdLike | None = None, within: int | None = None) -> Answer:
        """The least chance of not winning in time. It keeps its digits where `chance` is near 1."""
        return self._chance_of_failing(herd_or_start(self.rules, herd), self._left(within))

    def bounds(self, herd: HerdLike | None = None, within: int | None = None) -> Bounds:
        """Two floats that are proved to enclose the highest chance to win in time."""
        return self.chance(herd, within).bounds()

    def best_exchange(
        self,
        herd: HerdLike | None = None,
        within: int | None = None,
        *,
        turn: int = 1,
        others: Others = NOTHING,
        made: int = 0,
    ) -> Exchange | None:
        """The exchange with the best chance, or None. Among equals it is the quickest to win."""
        return super().best_exchange(herd, turn=self._turn(within, turn), others=others, made=made)

    def advise(
        self,
        herd: HerdLike | None = None,
        within: int | None = None,
        *,
        turn: int = 1,
        others: Others = NOTHING,
        made: int = 0,
    ) -> Listing[Any]:
        """Every legal choice, best first, with the chance that it loses against the best."""
        return super().advise(herd, turn=self._turn(within, turn), others=others, made=made)

    def best_joker(
        self,
        herd: HerdLike,
        blue: str,
        orange: str,
        within: int | None = None,
        *,
        turn: int = 1,
        others: Others = NOTHING,
    ) -> str | None:
        """The species that the badger should count as, once `herd` has rolled these faces."""
        return super().best_joker(herd, blue, orange, turn=self._turn(within, turn), others=others)

    def __repr__(self) -> str:
        return f"<Deadline of {self.rules!r}: chance {self.chance():.6g} {self._aim_in_words(1)}>"

    def _aim_in_words(self, turn: int) -> str:
        return f"to win within {_turns(self.horizon + 1 - turn)}"

    def _left(self, within: int | None) -> int:
        left = self.horizon if within is None else whole_number(within, "within")
        if left > self.horizon:
            raise BadInput(
                f"This was solved for up to {_turns(self.horizon)}, not {short_repr(left)}. "
                "Call solve_deadline with more turns."
            )
        return left

    def _turn(self, within: int | None, turn: int) -> int:
        if within is None:
            return turn
        if turn != 1:
            raise BadInput("Give either the turn, or the turns left as within=, but not both.")
        if not (left := self._left(within)):
            raise NoAnswer("With 0 turns left there is no choice to make.")
        return self.horizon + 1 - left


def _turns(count: int) -> str:
    return f"{count:,} turn{'s' * (count != 1)}"


class Ending(NamedTuple):
    """What the turns after the last one cost: `weight` times a table with this relative error."""

    table: ValueTable
    weight: float
    error: float = 0.0


class BackwardInduction:
    """The least expected cost less prize, with each number of turns left, computed when asked for.

    A win that leaves k turns earns `prizes[k]`. All tables are kept if they hold at most `room`
    times 100 million values. Otherwise only every so-many-th is, and a question about another
    computes its stretch again.
    """

    def __init__(
        self,
        game: SoloGame,
        costs: Sequence[float],
        ending: Ending | None = None,
        room: float = 1.0,
        prizes: Sequence[float] | None = None,
    ) -> None:
        self.game, self.costs, self.turns = game, costs, len(costs) - 1
        self._ending, self._room, self._prizes = ending, room, prizes or [0.0] * len(costs)
        self._kept: dict[int, ValueTable] = {}
        self._stretch: dict[int, ValueTable] = {}
        self._from_start: dict[int, float] = {}

    def for_prizes(self, prizes: Sequence[float]) -> BackwardInduction:
        """One like this, in which a win earns something and no turn costs anything."""
        return BackwardInduction(self.game, [0.0] * len(prizes), self._ending, self._room, prizes)

    def value(self, herd: Herd, left: int) -> float:
        if herd == self.game.rules.start and left in self._from_start:
            return self._from_start[left]
        return self.table(left).of_herd(herd)

    def error(self, left: int) -> float:
        """A proved limit on the relative error of a table, underflow aside."""
        return relative_error(left + 1) + (self._ending.error if self._ending else 0.0)

    def decider(self, left: int, limit: float | None = None) -> Decider:
        """For a turn that has `left` turns left."""
        bound = None
        if self.game.rules.exchanges_per_turn != 1:
            bound = several.Bound(self.table(left), lambda rolling: self.costs[left] + rolling)
        return Decider(self.table(left - 1), limit, bound, for_many=True)

    def table(self, left: int) -> ValueTable:
        """The values with `left` turns left, stepped from the nearest table that is at hand."""
        if table := self._kept.get(left) or self._stretch.get(left):
            return table
        with self.game.lock.here(), progress.working(f"Planning for {left:,} turns"):
            if not self._kept:
                self._kept[0] = self._noted(self._last(), 0)
            furthest = max(left, *self._kept)
            stride = self._stride(furthest)

            def is_kept(number: int) -> bool:
                return number % stride == 0 or number >= furthest - 1

            first = max(number for number in [*self._kept, *self._stretch] if number <= left)
            table, begins = self._kept.get(first) or self._stretch[first], left - left % stride
            # Free the old tables before new ones take their memory.
            self._kept = {n: kept for n, kept in self._kept.items() if is_kept(n)}
            self._stretch = {n: kept for n, kept in self._stretch.items() if begins <= n <= left}
            for number in range(first + 1, left + 1):
                progress.report(f"turn {number:,} of {left:,}")
                table = self._noted(self.game.earlier(table, self.costs[number]), number)
                if is_kept(number):
                    self._kept[number] = table
                elif number > begins and left < furthest:
                    self._stretch[number] = table
            if len(self._kept) > self.turns:
                self.game.release()
            return table

    def cut_to(self, turns: int) -> None:
        """Forgets all that is about more turns."""
        self.game.release()
        self.turns, self._stretch = turns, {}
        self._kept = {n: kept for n, kept in self._kept.items() if n <= turns}

    def _stride(self, turns: int) -> int:
        """The gap between kept tables: a power of 2, so that more turns keep some of the same."""
        size, count = len(self._kept[0].values), turns + 1
        fits = size * count <= self._room * _KEEP_ALL_UP_TO
        stride = 1 if fits else 1 << count.bit_length() // 2
        kept = size * (count // stride + stride)
        limits.refuse_past(_MAX_KEPT, kept, "values to keep", "Use fewer turns or a smaller stock.")
        return stride

    def _last(self) -> ValueTable:
        """The table for no turns left."""
        last = self.game.at_the_end(cost := self.costs[0])
        if not (self._ending and self._ending.weight):
            return last
        table, weight, _ = self._ending
        values, wins_next = cost + weight * table.values, cost + weight * table.wins_next
        return dataclasses.replace(last, values=values, wins_next=wins_next)

    def _noted(self, table: ValueTable, left: int) -> ValueTable:
        """The table for `left` turns with its prize and its ties. The start's value is kept."""
        table = dataclasses.replace(
            table,
            won=0.0 - self._prizes[left],
            relative_tolerance=2 * self.error(left),
            tie_breaker=self.game.tie_breaker,
        )
        self._from_start[left] = table.of_herd(self.game.rules.start)
        return table


def relative_error(steps: int) -> float:
    """A proved limit on the rounding in a value after so many steps, underflow aside."""
    return steps * ROUNDING


def chance_bounds(chance: float, error: float, below: float = 0.0, above: float = 0.0) -> Bounds:
    """The ends of a chance with this error, whose true figure may lie further below or above."""
    high = (chance + above) * (1 + math.ulp(2)) + error
    return max(chance - error - below, 0.0), min(high, 1.0)
