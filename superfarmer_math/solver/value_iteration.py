"""Value iteration: one sweep at a time as the textbook has it, or to the end for `solve`.

    v(0) = 0,    v(k) = T v(k - 1),    (Tv)(herd) = 1 + the least mean of v after a turn

for every unwon herd at once. v(k) is the least mean of min(turns, k), and rises to the optimum V.
If a sweep lowers no value by more than `fall` and raises none by more than `rise` < 1, the theorem
of `proof`, with T applied once more to each side, gives

    1 + (v(k) - 1) / (1 + fall)  <=  V  <=  1 + (v(k) - 1) / (1 - rise)
"""

from __future__ import annotations

import dataclasses
import itertools
import math
from collections import deque
from collections.abc import Iterable, Iterator
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from superfarmer_math.chain.answer import Answer, answer
from superfarmer_math.game.checks import herd_or_start
from superfarmer_math.game.herd import HerdLike
from superfarmer_math.game.rules import Rules, as_rules
from superfarmer_math.model.grid import grid_of
from superfarmer_math.solver.proof import ROUNDING, proper_policy, prove
from superfarmer_math.solver.solo_game import SoloGame
from superfarmer_math.solver.solved_play import Decider, SolvedPlay
from superfarmer_math.solver.values import ValueTable
from superfarmer_math.support import progress
from superfarmer_math.support.arrays import Floats, Mask
from superfarmer_math.support.errors import NotConverged
from superfarmer_math.support.threads import thread_count

if TYPE_CHECKING:
    from superfarmer_math.solver.bellman import Bellman, Scope

MAX_TURNS = 10_000
"""A game of n turns takes up to about 30 n sweeps."""

_MOST_PARTIAL_SWEEPS, _SWEEPS_REMEMBERED = 400, 8


def value_iteration(rules: Rules | None = None, *, threads: int | None = None) -> Iterator[Sweep]:
    """Textbook value iteration: simultaneous sweeps over every herd, from zero and without end.

    Parameters
    ----------
    rules : Rules, optional
        The game; the classic one if left out.
    threads : int, optional
        By default every core is used. The answers are the same for any number.

    Returns
    -------
    iterator of Sweep
        Sweeps 1, 2, 3 and so on. One that is kept stays valid, and holds two tables that it shares
        with its neighbours: 9 MB each in the classic game.

    Raises
    ------
    TooLarge
        If the rules are past a limit of the solver.

    Examples
    --------
    >>> import superfarmer_math as sf
    >>> rules = sf.Rules(stock="1 rabbit", goal="1 rabbit")
    >>> sweeps = sf.value_iteration(rules)
    >>> [next(sweeps).expected_turns() for _ in range(3)]
    [1.0, 1.75, 2.3125]
    >>> next(sweep.number for sweep in sweeps if sweep.change < 1e-6)
    50
    """
    game = SoloGame(as_rules(rules), thread_count(threads))
    with progress.working(f"Preparing {grid_of(game.rules).herds:,} herds"):
        dead = np.isinf(proper_policy(game.bellman)) if game.has_goal else np.zeros(0, bool)
    return _sweeps(game, dead)


class _Moved(NamedTuple):
    """The terms of a sweep's bounds, rounding counted."""

    fall: float
    rise: float
    upper: ValueTable  # the v(k) of the upper bound


class Sweep(SolvedPlay):
    """The values after one sweep of `value_iteration`. A herd left out means `rules.start`.

    As a strategy, it makes in every turn the choice that attains `expected_turns`. Its methods take
    the parameters of a `Solution`'s.

    Attributes
    ----------
    number : int
        k for the k-th sweep, counted from 1.
    change : float
        The most that this sweep changed the value of any herd.
    """

    def __init__(
        self, number: int, change: float, before: ValueTable, after: ValueTable, moved: _Moved
    ) -> None:
        super().__init__(before.rules)
        self.number, self.change = number, change
        self._before, self._after, self._moved = before, after, moved

    def expected_turns(self, herd: HerdLike | None = None) -> Answer:
        """The least mean of `min(turns, number)`: the game's length, were it stopped there."""
        value = self._after.of_herd(herd_or_start(self.rules, herd))
        error = value * self._after.relative_tolerance
        return answer(value, (value - error, value + error))

    def bounds(self, herd: HerdLike | None = None) -> tuple[float, float]:
        """Two floats that are proved to enclose the least expected turns of the whole game.

        The upper one is `math.inf` until it can be proved, and for ever if no strategy is sure to
        win.

        >>> import superfarmer_math as sf
        >>> sweeps = sf.value_iteration(sf.Rules(stock="1 rabbit", goal="1 rabbit"))
        >>> next(sweeps).bounds()
        (1.0, inf)
        >>> [round(end, 6) for end in next(sweeps).bounds()]
        [1.75, 4.0]
        """
        herd = herd_or_start(self.rules, herd)
        value, (fall, rise, upper) = self._after.of_herd(herd), self._moved
        if value == 0:
            return 0.0, 0.0
        # Each allows for the rounding of the sweep, and as much again for that of its own line.
        low = max(1 + (value * (1 - 2 * ROUNDING) - 1) / (1 + fall), 1.0)
        if rise >= 1:
            return low, math.inf
        return low, 1 + (upper.of_herd(herd) * (1 + 2 * ROUNDING) - 1) / (1 - rise)

    def _deciders(self, turn: int) -> Iterator[Decider]:
        yield Decider(self._before, for_many=True)

    def __repr__(self) -> str:
        return (
            f"<Sweep {self.number}: {self.expected_turns():.6f} expected turns, "
            f"largest change {self.change:.3g}>"
        )


def _sweeps(game: SoloGame, dead: Mask) -> Iterator[Sweep]:
    """`dead` marks the herds of the core from which no strategy is sure to win."""
    before = game.at_the_end(0.0)
    for number in itertools.count(1):
        error = 2 * (number + 1) * ROUNDING
        upper = after = dataclasses.replace(game.earlier(before, 1.0), relative_tolerance=error)
        changes = after.values - before.values
        rise = change = float(changes.max(initial=after.wins_next - before.wins_next))
        fall, largest = -float(changes.min(initial=0)), float(after.values.max(initial=1))
        if dead.any() and number > 1:
            # Dead herds rise for ever. Bound the others by a step that never risks one.
            safe = dataclasses.replace(before, values=np.where(dead, math.inf, before.values))
            upper, largest = game.earlier(safe, 1.0), largest + 1
            rise = float((upper.values - before.values).max(initial=0, where=~dead))
        fall, rise = ((each + ROUNDING * largest) * (1 + ROUNDING) for each in (fall, rise))
        yield Sweep(number, change, before, after, _Moved(fall, rise, upper))
        before = after


def best_values(bellman: Bellman) -> tuple[Floats, float]:
    """The least expected turns of each core herd, and the residual of their proof.

    It takes v <- Tv until a step changes nothing but rounding. That tends to the optimum from any
    table and in any order, and a simultaneous sweep wastes most of its work: two turns lead to few
    of the herds, and all others only inherit their error. So between whole sweeps those herds are
    swept many times alone.
    """
    values = proper_policy(bellman)
    herds = bellman.cells_of(bellman.unsettled)
    herds = herds[np.isfinite(values[herds])]
    values[herds], number, change = 1.0, 0, math.inf
    while True:
        stepped, number = bellman.stepped(values, wins_next=1.0, cost=1.0), number + 1
        before = values[herds]
        largest, changes = before.max(initial=1), stepped[herds] - before
        last, change, rounding = change, np.abs(changes).max(initial=0), ROUNDING * largest
        progress.report(f"sweep {number} changed up to {change:.2g} turns")
        if change <= rounding / 16 or last <= change <= rounding / 2:
            return values, prove(bellman, values, stepped)
        if largest / (1 - changes.min(initial=0)) > MAX_TURNS:  # The theorem's lower bound.
            raise NotConverged(
                f"These rules are too slow for value iteration: some herds need over "
                f'{MAX_TURNS:,} turns. Use method="policy_iteration".'
            )
        values = stepped
        if number > 1:
            if number.bit_count() == 1:  # The play changes less and less.
                met = bellman.rolled_to(bellman.rolled_to(herds, values), values)
                scope = bellman.scope_of(met)
            _sweep_alone(bellman, scope, values, max(change / 100, rounding / 16))


def _sweep_alone(bellman: Bellman, scope: Scope, values: Floats, enough: float) -> None:
    """Updates this scope in place, until a sweep changes no value by more than `enough`.

    Each sweep starts from a guess at where the last few are heading. A plain sweep never changes
    more than the one before it, so a guess that does is dropped.
    """
    herds = bellman.cells_of(scope)
    herds = herds[np.isfinite(values[herds])]
    guess = kept = values[herds]
    recent: deque[tuple[Floats, Floats]] = deque(maxlen=_SWEEPS_REMEMBERED)
    least = math.inf
    for _ in range(_MOST_PARTIAL_SWEEPS):
        values[herds] = guess
        bellman.step(scope, values, 1.0, 1.0, values)
        swept = values[herds]
        change = np.abs(swept - guess).max(initial=0)
        if change > least and len(recent) > 1:
            recent.clear()
            guess = kept
            continue
        kept, least = swept, change
        if change <= enough:
            break
        recent.append((swept, swept - guess))
        guess = _extrapolated(recent) if len(recent) > 1 else swept
    values[herds] = kept


def _extrapolated(sweeps: Iterable[tuple[Floats, Floats]]) -> Floats:
    """Anderson's guess: the mix of these sweeps' values in which their changes cancel best."""
    values, changes = map(np.array, zip(*sweeps, strict=True))
    apart = changes[:-1] - changes[-1]
    # Unlike `@`, `einsum` sums in the same order on any number of cores.
    products = np.einsum("in,jn", apart, apart), np.einsum("in,n", apart, changes[-1])
    shares = np.linalg.lstsq(*products, rcond=None)[0]
    guess: Floats = values[-1] - np.einsum("i,in", shares, values[:-1] - values[-1])
    return np.maximum(guess, 1)
