"""Finds the tables of a duel, and proves them. `update` is that of `bellman`.

Call one player the *guarantor*. What it can guarantee when it is to move is the least solution of

    A = update(update(A)),

since `update(A)` is the chance that the other player, to move, keeps it from winning.

**From below.** Suppose `update(update(lower)) >= lower + margin` wherever `lower > 0`. If the
guarantor plays greedily, `lower` rises by the margin on average in each round, whatever the other
does. It cannot pass 1, so the game cannot stall where it is positive, and `lower <= A`. Tables like
this come from a game that charges the guarantor a little for each turn, and lets it give up.

**From above.** If `update(update(high)) <= high`, then `A <= high`, as A is the least solution.

The rules treat both players alike, so one table serves for either as the guarantor.

Plain sweeps take thousands of rounds where a player can sit on a species. So `estimate` and then
strategy iteration find the tables, and only the two checks above are trusted.
"""

import dataclasses
import math
from typing import NamedTuple

import numpy as np

from superfarmer_math.duel.arena import CHOICE, arena_of
from superfarmer_math.duel.bellman import POSITIONS_AT_ONCE, Bellman, PureStrategy
from superfarmer_math.duel.pairs import CHARGE, GAP, MARGIN, ROUNDING, DuelValues, Pairs
from superfarmer_math.duel.policy_evaluation import Side, evaluate
from superfarmer_math.game.rules import Rules
from superfarmer_math.support.arrays import Floats, Mask
from superfarmer_math.support.errors import NotConverged
from superfarmer_math.support.progress import report

_FIRST_SWEEPS, _SWEEPS_A_ROUND, _REPLY_SWEEPS = 8, 3, 2
_CUT, _DAMPING = 0.05, 0.75
_ROUNDS_WITHOUT_GAIN = 9
_MOST_ROUNDS = 1_000
_MOST_RAISINGS = 20_000
_TOO_LONG = (
    "under these rules a game can last too long for floating point. Try dice or a stock with "
    "which it ends sooner."
)


class Contest(NamedTuple):
    """The guarantor's side and the other's.

    With `visits`, the guarantor's play is fixed, and it gives up in every other position.
    """

    own: Side
    other: Side
    visits: Mask | None = None

    @classmethod
    def of(
        cls, guess: Floats, own: PureStrategy, other: PureStrategy, visits: Mask | None = None
    ) -> "Contest":
        lower = guess.copy() if visits is None else guess * visits
        return cls(Side(lower, own, CHARGE, 0.0), Side(guess.copy(), other, 0.0, 1.0), visits)

    def own_update(self, bellman: Bellman, following: Floats, strategy: PureStrategy) -> Floats:
        """The guarantor's chances from the other's. It improves `strategy`, unless it is fixed."""
        updated = np.empty(len(following))
        if self.visits is None:
            bellman.best(following, strategy, updated)
        else:
            bellman.fixed(following, strategy, updated)
            updated *= self.visits
        return updated


def solved(rules: Rules, pairs: Pairs, threads: int) -> DuelValues:
    """The proved tables of a duel, and a play that attains the lower one."""
    report("listing the moves")
    bellman = Bellman(arena_of(rules, pairs), threads)
    own, other, _ = contest = estimate(bellman)
    prove_lower(bellman, contest)
    if apart := widest_gap(own.table, other.table) > GAP / 2:
        prove_close(bellman, contest)
    # A fresh play, so that ties go to the simplest choice. Where a game can stall, they go first
    # to the choice that best keeps the other from winning.
    report("choosing the play")
    arena, strategy = bellman.arena, PureStrategy.idle(bellman.arena)
    if apart:
        bellman.best(own.table, strategy, np.empty(bellman.positions))
    bellman.best(other.table, strategy, own.table)
    first, options, _, _ = arena.exchanges
    numbers = options[:, CHOICE].astype(np.min_scalar_type(options[:, CHOICE].max()))
    choices = numbers[first[:-1, None] + strategy.options.reshape(pairs.rows, pairs.cells)].ravel()
    stalls = widest_gap(own.table, other.table) > GAP
    return DuelValues(
        rules, pairs, own.table, other.table, choices, arena.holder, strategy.jokers, stalls
    )


def estimate(bellman: Bellman) -> Contest:
    """A good start for `prove_lower`, from one table that both players share.

    This is policy iteration on V = update(V), which is Newton's method. Left alone it cycles, so a
    few sweeps follow each round, and a correction that has not halved is taken only in part.
    It stops if it cycles all the same, or crawls, as it does where play can stall.
    """
    table, strategy = np.full(bellman.positions, 0.5), PureStrategy.idle(bellman.arena)
    least, sizes = math.inf, list[float]()
    report("estimating")
    while True:
        for _ in range(_SWEEPS_A_ROUND if sizes else _FIRST_SWEEPS):
            bellman.sweep(table, strategy)
        if least < 1000 * CHARGE or _is_stuck(sizes):
            return Contest.of(table, strategy, strategy.copy())
        correction = Side(table, strategy)
        evaluate(bellman, [correction], _CUT)
        correction.table -= table
        sizes.append(size := max(correction.table.max(), -correction.table.min()))
        if size < least / 2:
            least = size
        else:
            correction.table *= _DAMPING
        table += correction.table
        del correction
        report(f"estimating, round {len(sizes)} changed {size:.0e}")


def _is_stuck(sizes: list[float]) -> bool:
    """Whether the last rounds gained too little. Near the answer, more is asked of them."""
    before = min(sizes[:-_ROUNDS_WITHOUT_GAIN], default=math.inf)
    return min(sizes, default=0) > before / (10 if before < 1e-3 else 2)


def prove_lower(bellman: Bellman, contest: Contest) -> None:
    """Strategy iteration (Hoffman and Karp), until the guarantor's table is a proved lower bound.

    The other's table is then `update` of it. The other player improves in every round, and the
    guarantor only once the other has less to gain than it has itself. Once the two tables are
    close, the guarantor's play is good enough and stays as it is.
    """
    own, other, visits = contest
    report("proving")
    for rounds in range(_MOST_ROUNDS):
        # With exact values and exact replies the method cannot cycle, so it tends towards those.
        patience = 0.9 ** max(rounds - 20, 0)
        evaluate(bellman, [own, other], _CUT * patience)
        others_gain = bellman.best(own.table, other.strategy, other.table)
        proposed = own.strategy.copy()
        rise = contest.own_update(bellman, other.table, proposed)
        rise -= own.table
        is_proved, gain = rise.min(where=own.table > 0, initial=1.0) >= MARGIN, rise.max() - CHARGE
        is_close = visits is None and widest_gap(own.table, other.table) <= GAP / 10
        if is_proved and (is_close or gain <= MARGIN):
            return
        if not is_close and others_gain <= 0.7 * patience * gain:
            own.strategy = proposed
            rise -= CHARGE
            np.maximum(np.add(own.table, rise, out=own.table), 0.0, out=own.table)
        del rise, proposed
        for _ in range(_REPLY_SWEEPS):
            _improve_reply(bellman, contest)
        report(f"proving, round {rounds + 1} gained {max(gain, others_gain):.0e}")
    raise NotConverged(f"No bounds were proved in {_MOST_ROUNDS:,} rounds: {_TOO_LONG}")


def _improve_reply(bellman: Bellman, contest: Contest) -> None:
    """Two updates against the guarantor's present play, which cost far less than a new value."""
    own, other, _ = contest
    plays_on = own.table > 0
    bellman.fixed(other.table, own.strategy, own.table)
    own.table -= CHARGE
    own.table *= plays_on & (own.table > 0)
    bellman.best(own.table, other.strategy, other.table)


def prove_close(bellman: Bellman, contest: Contest) -> tuple[Floats, Floats]:
    """Prove that the guarantor is sure of no more than its lower bound and a quarter of `GAP`.

    Returns that upper bound, and what it leaves to the other player when that is to move.

    In a stall the update leaves a table exactly as it is, so no margin can absorb the rounding.
    Instead the tables are kept on a grid so coarse that every sum of an update is exact. Its one
    division cannot cross a point of that grid, and is rounded in the guarantor's favour.
    """
    own, other, _ = contest
    report("bounding from above")
    grid = 2.0 ** (math.ceil(math.log2(bellman.arena.rolls.total + 1)) - 53)
    # A bonus in place of the charge gives a table that an update lowers nearly everywhere.
    sides = dataclasses.replace(own, charge=-CHARGE - 8 * grid), dataclasses.replace(other)
    evaluate(bellman, sides, 0.0)
    high, low = _rounded(np.ceil, sides[0].table, grid), sides[1].table
    for sweeps in range(_MOST_RAISINGS):
        if widest_gap(own.table, high) > GAP / 4:
            break
        bellman.best(high, other.strategy, low, math.inf)
        updated = contest.own_update(bellman, _rounded(np.floor, low, grid), own.strategy)
        if (_rounded(np.ceil, updated, grid) <= high).all():
            return high, low
        np.maximum(high, updated, out=high)
        report(f"bounding from above, sweep {sweeps + 1}")
    raise NotConverged(
        f"The bounds could not be brought within {GAP:.0e} of each other, nor a stall proved: "
        + _TOO_LONG
    )


def widest_gap(lower: Floats, upper: Floats) -> float:
    """The largest of upper - lower, rounding counted, without a third table."""
    parts = (slice(n, n + POSITIONS_AT_ONCE) for n in range(0, len(lower), POSITIONS_AT_ONCE))
    return max(float((upper[part] - lower[part]).max()) for part in parts) + 4 * ROUNDING


def _rounded(way: np.ufunc, table: Floats, grid: float) -> Floats:
    """`table`, rounded in place to multiples of a power of two."""
    table /= grid
    way(table, out=table)
    table *= grid
    return table
