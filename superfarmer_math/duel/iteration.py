"""Finds the tables of a duel, and proves them. `step` is the one of the module of that name.

Call one player the *guarantor*. What it can guarantee when it is to move is the least solution of

    A = step(step(A)),

since `step(A)` is the chance that the other player, to move, keeps it from winning.

**From below.** Suppose that `step(step(lower)) >= lower + margin` wherever `lower > 0`. If the
guarantor plays greedily, `lower` rises by the margin on average in each round, whatever the other
does. It cannot pass 1, so the game cannot stall where it is positive, and `lower <= A`. Tables like
this come from a game that charges the guarantor a little for each turn, and lets it give up.

**From above.** If `step(step(high)) <= high`, then `A <= high`, because A is the least solution.

The rules treat both players alike, so one table serves for either as the guarantor.

Plain sweeps take thousands of rounds where a player can sit on a species. So `estimate` and then
strategy iteration find the tables, and only the two checks above are trusted.
"""

import dataclasses
import math
from typing import NamedTuple

import numpy as np

from superfarmer_math.duel.chain import Side, evaluate
from superfarmer_math.duel.move_kernels import CHOICE
from superfarmer_math.duel.moves import moves_of
from superfarmer_math.duel.pairs import Pairs
from superfarmer_math.duel.step import POSITIONS_AT_ONCE, Stepper
from superfarmer_math.duel.step_kernels import Play
from superfarmer_math.duel.values import CHARGE, GAP, MARGIN, ROUNDING, DuelValues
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
    def of(cls, guess: Floats, own: Play, other: Play, visits: Mask | None = None) -> "Contest":
        lower = guess.copy() if visits is None else guess * visits
        return cls(Side(lower, own, CHARGE, 0.0), Side(guess.copy(), other, 0.0, 1.0), visits)

    def own_step(self, stepper: Stepper, following: Floats, play: Play) -> Floats:
        """The guarantor's chances from the other's. It improves `play`, unless that is fixed."""
        stepped = np.empty(len(following))
        if self.visits is None:
            stepper.best(following, play, stepped)
        else:
            stepper.fixed(following, play, stepped)
            stepped *= self.visits
        return stepped


def solved(rules: Rules, pairs: Pairs, threads: int) -> DuelValues:
    """The proved tables of a duel, and a play that attains the lower one."""
    report("listing the moves")
    stepper = Stepper(moves_of(rules, pairs), threads)
    own, other, _ = contest = estimate(stepper)
    prove_lower(stepper, contest)
    if apart := widest_gap(own.table, other.table) > GAP / 2:
        prove_close(stepper, contest)
    # A fresh play, so that ties go to the simplest choice. Where a game can stall, they go first
    # to the choice that best keeps the other from winning.
    report("choosing the play")
    moves, play = stepper.moves, Play.idle(stepper.moves)
    if apart:
        stepper.best(own.table, play, np.empty(stepper.positions))
    stepper.best(other.table, play, own.table)
    first, options, _, _ = moves.exchanges
    numbers = options[:, CHOICE].astype(np.min_scalar_type(options[:, CHOICE].max()))
    choices = numbers[first[:-1, None] + play.options.reshape(pairs.rows, pairs.cells)].ravel()
    stalls = widest_gap(own.table, other.table) > GAP
    return DuelValues(
        rules, pairs, own.table, other.table, choices, moves.holder, play.jokers, stalls
    )


def estimate(stepper: Stepper) -> Contest:
    """A good start for `prove_lower`, from one table that both players share.

    This is policy iteration on V = step(V), which is Newton's method. Left alone it cycles, so a
    few sweeps follow each round, and a correction that has not halved is taken only in part.
    It stops if it cycles all the same, or crawls, as it does where play can stall.
    """
    table, play = np.full(stepper.positions, 0.5), Play.idle(stepper.moves)
    least, sizes = math.inf, list[float]()
    report("estimating")
    while True:
        for _ in range(_SWEEPS_A_ROUND if sizes else _FIRST_SWEEPS):
            stepper.sweep(table, play)
        if least < 1000 * CHARGE or _is_stuck(sizes):
            return Contest.of(table, play, play.copy())
        correction = Side(table, play)
        evaluate(stepper, [correction], _CUT)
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


def prove_lower(stepper: Stepper, contest: Contest) -> None:
    """Strategy iteration (Hoffman and Karp), until the guarantor's table is a proved lower bound.

    The other's table is then `step` of it. The other player improves in every round, and the
    guarantor only once the other has less to gain than it has itself. Once the two tables are
    close, the guarantor's play is good enough and stays as it is.
    """
    own, other, visits = contest
    report("proving")
    for rounds in range(_MOST_ROUNDS):
        # With exact values and exact replies the method cannot cycle, so it tends towards those.
        patience = 0.9 ** max(rounds - 20, 0)
        evaluate(stepper, [own, other], _CUT * patience)
        others_gain = stepper.best(own.table, other.play, other.table)
        proposed = own.play.copy()
        rise = contest.own_step(stepper, other.table, proposed)
        rise -= own.table
        is_proved, gain = rise.min(where=own.table > 0, initial=1.0) >= MARGIN, rise.max() - CHARGE
        is_close = visits is None and widest_gap(own.table, other.table) <= GAP / 10
        if is_proved and (is_close or gain <= MARGIN):
            return
        if not is_close and others_gain <= 0.7 * patience * gain:
            own.play = proposed
            rise -= CHARGE
            np.maximum(np.add(own.table, rise, out=own.table), 0.0, out=own.table)
        del rise, proposed
        for _ in range(_REPLY_SWEEPS):
            _improve_reply(stepper, contest)
        report(f"proving, round {rounds + 1} gained {max(gain, others_gain):.0e}")
    raise NotConverged(f"No bounds were proved in {_MOST_ROUNDS:,} rounds: {_TOO_LONG}")


def _improve_reply(stepper: Stepper, contest: Contest) -> None:
    """Two steps against the guarantor's present play, which cost far less than a new value."""
    own, other, _ = contest
    plays_on = own.table > 0
    stepper.fixed(other.table, own.play, own.table)
    own.table -= CHARGE
    own.table *= plays_on & (own.table > 0)
    stepper.best(own.table, other.play, other.table)


def prove_close(stepper: Stepper, contest: Contest) -> None:
    """Prove that the guarantor is sure of no more than its lower bound and a quarter of `GAP`.

    In a stall the step leaves a table exactly as it is, so no margin can absorb the rounding.
    Instead the tables are kept on a grid so coarse that every sum of a step is exact. Its one
    division cannot cross a point of that grid, and is rounded in the guarantor's favour.
    """
    own, other, _ = contest
    report("bounding from above")
    grid = 2.0 ** (math.ceil(math.log2(stepper.moves.rolls.total + 1)) - 53)
    # A bonus in place of the charge gives a table that a step lowers nearly everywhere.
    sides = dataclasses.replace(own, charge=-CHARGE - 8 * grid), dataclasses.replace(other)
    evaluate(stepper, sides, 0.0)
    high, low = _rounded(np.ceil, sides[0].table, grid), sides[1].table
    for sweeps in range(_MOST_RAISINGS):
        if widest_gap(own.table, high) > GAP / 4:
            break
        stepper.best(high, other.play, low, math.inf)
        stepped = contest.own_step(stepper, _rounded(np.floor, low, grid), own.play)
        if (_rounded(np.ceil, stepped, grid) <= high).all():
            return
        np.maximum(high, stepped, out=high)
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
