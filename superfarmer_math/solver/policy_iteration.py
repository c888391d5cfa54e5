"""Policy iteration, from a play that is sure to win to the best one, with its proof.

    v = the value of the play                 policy evaluation
    the play = the choices that attain Tv     policy improvement

T is the Bellman update. Each round lowers v, and the rounds end when the *gain*, the largest
v - Tv, is only rounding.

A play that lingers multiplies the rounding of its evaluation. Of two choices that tie, each can
then look better by turns, for ever. So once a round has failed to lower v, the play is not valued
afresh: v is only corrected for gains that are more than rounding, and so falls until none is left.
"""

from __future__ import annotations

import numpy as np
from numpy import uint64  # An unsigned index spares numba's test for a negative one.
from numpy.typing import NDArray
from scipy import sparse
from scipy.sparse import linalg

from superfarmer_math.linalg.floats import solve_transient
from superfarmer_math.solver.bellman import CHUNK, Bellman, share
from superfarmer_math.solver.proof import ROUNDING, proper_policy, prove
from superfarmer_math.solver.roll_kernels import KNOWN
from superfarmer_math.support import progress
from superfarmer_math.support.arrays import Floats, Indices, Integers, Mask
from superfarmer_math.support.compiling import inline_kernel, kernel
from superfarmer_math.support.errors import NotConverged
from superfarmer_math.support.threads import run_one

MAX_ROUNDS = 200
MAX_TURNS = 1e10
"""Past this, rounding leaves too little of a float to prove anything."""

_LEAK = 2.0**-36
"""The first play may be too slow for floats. Letting this share of games end at each roll caps its
values, until a play is found for which that makes little difference."""

_POOR_HERDS, _POOR_ROUNDS, _POOR_UP_TO_TURNS = 70_000, 2, 1e4
_ROUGH_ROUNDS, _ROUGH_STEPS = 12, 2
_SWEEP_FROM = 250
_REFINEMENTS, _KRYLOV_STEPS = 3, 40
_NOISE = 12 * 2.0**-53
"""A sweep that moves no value by more than this share of the largest has only rounding left."""


def best_values(bellman: Bellman) -> tuple[Floats, float]:
    """The least expected turns of each core herd, and the residual of their proof."""
    values = proper_policy(bellman)
    herds = bellman.cells_of(bellman.unsettled)
    herds = herds[np.isfinite(values[herds])]
    evaluation = PolicyEvaluation(bellman, len(herds))
    progress.report("improving the play")
    evaluation.evaluate(herds, values, 1 - _LEAK)
    values, stepped = improve(bellman, evaluation, herds, values, _LEAK)
    return values, prove(bellman, values, stepped)


def improve(
    bellman: Bellman, evaluation: PolicyEvaluation, herds: Integers, values: Floats, leak: float = 0
) -> tuple[Floats, Floats]:
    """From the values of a proper play of `herds` to those of the best, and a last step of them."""
    poor, cost, exact = None, bellman.objective.cost, False
    # The leak is too small to matter only in a game of ordinary length.
    if len(herds) > 2 * _POOR_HERDS and values[herds].max() < _POOR_UP_TO_TURNS:
        leak = 0.0
        if np.count_nonzero(~bellman.exits[herds]) > _POOR_HERDS:
            _rough_rounds(bellman, evaluation, herds, values)
            exact = True
        else:
            poor = _PoorestHerds(bellman, evaluation, herds, values)
            poor.improve(values)
    total, correcting = np.inf, False
    for number in range(1, MAX_ROUNDS + 1):
        stepped, before = bellman.stepped(values, wins_next=cost, cost=cost), values[herds]
        largest, gain = before.max(initial=1), (before - stepped[herds]).max(initial=0)
        progress.report(f"round {number} gained up to {gain:.2g}")
        done = gain <= ROUNDING / 2 * largest
        if done and not leak and (number > 1 or exact):  # The first values may have the leak.
            return values, stepped
        correcting = correcting or before.sum() >= total
        total = before.sum() if number > 1 else np.inf
        if largest < MAX_TURNS:
            if leak:  # Without it the values rise once.
                leak, total, correcting = 0.0, np.inf, False
        elif done:
            break
        if poor and number < _POOR_ROUNDS:
            values[herds] = stepped[herds]
            poor.improve(values)
        evaluation.evaluate(herds, values, 1 - leak, correcting=correcting)
    if leak:
        raise NotConverged(
            f"These rules are too slow for floats: some herds need over {MAX_TURNS:.0e} turns. "
            "Use fewer predators or a smaller goal."
        )
    raise NotConverged(f"The play still improved after {MAX_ROUNDS} rounds, so nothing is proved.")


def _rough_rounds(
    bellman: Bellman, evaluation: PolicyEvaluation, herds: Integers, values: Floats
) -> None:
    """Lowers `values` to those of a nearly best play, where many herds are far from a win.

    A better choice is then passed back along many turns, one for each step, and a step costs far
    less than an evaluation. So a round takes several, which are enough for the richer half of the
    herds, and values the others only roughly. As Tv - v stays under the cost of a turn, the greedy
    play stays proper, by the theorem of `proof`.
    """
    cost = bellman.objective.cost
    for _ in range(_ROUGH_ROUNDS):
        for _ in range(_ROUGH_STEPS):
            before = values[herds]
            values[herds] = bellman.stepped(values, wins_next=cost, cost=cost)[herds]
        gain = float((before - values[herds]).max())
        progress.report(f"a rough round gained up to {gain:.2g}")
        if gain < cost / 100:
            break
        poorer, rough = herds[before >= np.median(before[::16])], values.copy()
        evaluation.evaluate(poorer, rough, error=min(gain / 10, cost / 2))
        np.minimum(values, rough, out=values)
    evaluation.evaluate(herds, values)


class _PoorestHerds:
    """The few herds furthest from a win, whose choices take the most rounds to get right."""

    def __init__(
        self, bellman: Bellman, evaluation: PolicyEvaluation, herds: Integers, values: Floats
    ) -> None:
        own = values[herds]
        least = np.partition(own, -_POOR_HERDS)[-_POOR_HERDS]
        self._bellman, self._evaluation = bellman, evaluation
        self._scope = bellman.scope_of(herds[own > least])
        cells = bellman.cells_of(self._scope)
        self._herds = cells[np.isin(cells, herds, kind="table")]

    def improve(self, values: Floats) -> None:
        """Cheap rounds on these herds alone, with all other values held still."""
        cost, stepped = self._bellman.objective.cost, np.empty_like(values)
        for _ in range(_POOR_ROUNDS):
            self._bellman.step(self._scope, values, cost, cost, stepped)
            values[self._herds] = stepped[self._herds]
            self._evaluation.evaluate(self._herds, values)


class PolicyEvaluation:
    """The values of the play in `bellman.chosen`, for the herds of the core.

    The unknowns are the means W after the roll, one for each herd that the play rolls from:

        denominator * W[i] = gains[i] + sum over outcomes of weight * W[following[i, outcome]]

    and a herd's value is the cost of a turn + the W that its exchange leads to. A `discount` is
    taken into W by dividing the denominator. Most unknowns can be met only once in a game, so they
    are peeled off and found by substitution. Only those on or after a cycle need a linear solver.
    The large arrays are kept, as fresh memory is slow. The functions below share these arguments:

    following   : (n, outcomes) the unknown that each outcome leads to; KNOWN if it has no term
    gains       : (n,)
    weights     : (outcomes,) whole numbers that sum to `denominator`, or to less if games leak away
    means       : (n,) W
    """

    def __init__(self, bellman: Bellman, most_herds: int) -> None:
        self._bellman = bellman
        self._labels = np.full(bellman.size, KNOWN, np.int32)
        self._following = np.empty((most_herds, len(bellman.rolls.weights)), np.int32)

    def evaluate(
        self,
        herds: Integers,
        values: Floats,
        survival: float = 1.0,
        *,
        correcting: bool = False,
        error: float = 0.0,
    ) -> None:
        """Set the `values` of `herds`, with all the others taken as known.

        The joker goes for the least of the values as they were. The game goes on after a roll
        with the chance `survival`. If `correcting`, only the change from the last step is solved
        for, and an equation that holds but for rounding asks for none. Each equation may be off
        by `error`.
        """
        bellman, (cost, discount, _, _) = self._bellman, self._bellman.objective
        cells, unknowns, following, gains = self._equations(herds, values)
        terms = bellman.rolls.weights, bellman.rolls.denominator / (discount * survival)
        means = discount * bellman.rolling.take(cells)  # The last step's are a good guess.
        met = bellman.met[: len(cells)]
        if correcting:
            means += run_one(lambda: _correction(following, gains, *terms, means))
        elif 2 * np.count_nonzero(met) > len(cells):
            run_one(lambda: _solve(following, gains, *terms, means, error, bellman.threads))
        else:  # In the classic game no roll leads to 24 unknowns in 25.
            kept, rest = np.flatnonzero(met), np.flatnonzero(~met).astype(np.int32)
            (among, _), found = _among(following, kept, bellman.threads), means[kept]
            run_one(lambda: _solve(among, gains[kept], *terms, found, error, bellman.threads))
            means[kept] = found

            def substitute(part: slice) -> None:
                _sweep(following, gains, *terms, rest[part], means)

            share(substitute, len(rest), 16 * CHUNK, bellman.threads, _sweep)
        np.maximum(means, 0, out=means)
        values[herds] = np.add(means, cost, out=means).take(unknowns)

    def _equations(
        self, herds: Integers, values: Floats
    ) -> tuple[Integers, Integers, Indices, Floats]:
        """The cells rolled from, each herd's number among them, `following` and `gains`."""
        bellman, labels = self._bellman, self._labels
        words = len(bellman.rolling) // 64 + 1
        scratch = np.zeros(words, np.uint64), np.empty(words, np.int32)
        cells, unknowns = np.empty((2, len(herds)), np.int64)
        count = run_one(lambda: _number(herds, bellman.chosen, *scratch, cells, unknowns, labels))
        cells = cells[:count]
        following = self._following[: len(cells)]
        gains = bellman.equations(cells, values, labels, following)
        labels.fill(KNOWN)
        return cells, unknowns, following, gains


def _solve(
    following: Indices,
    gains: Floats,
    weights: Floats,
    denominator: float,
    means: Floats,
    error: float = 0.0,
    threads: int = 1,
) -> None:
    """Turns `means` from a guess into the solution, up to `error` in each equation."""
    order, ways_in = _peel(following)
    kept = np.flatnonzero(ways_in)
    if not gains[kept].any():  # No residual is small beside a solution of 0.
        means[kept], kept = 0, kept[:0]
    kept = kept[np.argsort(means[kept], kind="stable")]  # A roll mostly leads to a lower mean.
    among, setbacks = _among(following, kept, threads)
    system = among, gains[kept], weights, denominator, means[kept]
    found = _by_sweeps(*system, setbacks, error) if len(kept) > _SWEEP_FROM else None
    means[kept] = _by_matrix(*system) if found is None else found
    _sweep(following, gains, weights, denominator, order[::-1].copy(), means)


def _correction(
    following: Indices, gains: Floats, weights: Floats, denominator: float, means: Floats
) -> Floats:
    """(n,): what to add to `means`, so that no equation is off by more than rounding."""
    residual, padded = gains - denominator * means, np.append(means, 0)  # KNOWN finds the 0.
    for outcome, weight in enumerate(weights):
        residual += weight * padded[following[:, outcome]]
    residual[np.abs(residual) <= _NOISE * denominator * means.max(initial=0)] = 0
    _solve(following, residual, weights, denominator, correction := np.zeros(len(means)))
    return correction


def _among(following: Indices, kept: Integers, threads: int) -> tuple[Indices, Integers]:
    """`following` for the `kept` unknowns alone, numbered in their order. They lead to no other.

    With it come the *setbacks*: those that an unknown earlier in the order leads to.
    """
    numbers = np.empty(len(following) + 1, np.int32)
    numbers[kept], numbers[KNOWN] = np.arange(len(kept)), KNOWN
    among, is_setback = np.empty_like(following[: len(kept)]), np.zeros(len(kept), bool)

    def renumber(part: slice) -> None:
        following.take(kept[part], axis=0, out=among[part], mode="clip")
        _renumber(part.start, part.stop, numbers, among, is_setback)

    share(renumber, len(kept), 4 * CHUNK, threads, _renumber)
    return among, np.flatnonzero(is_setback)


@kernel
def _renumber(first: int, last: int, numbers: Indices, among: Indices, is_setback: Mask) -> None:
    """Replaces the rows `first:last` of `among` by their `numbers`, and marks the setbacks."""
    for unknown in range(first, last):
        for outcome in range(among.shape[1]):
            among[unknown, outcome] = after = numbers[among[unknown, outcome]]
            if after > unknown and not is_setback[after]:  # Needless writes slow other threads.
                is_setback[after] = True


def _by_sweeps(
    following: Indices,
    gains: Floats,
    weights: Floats,
    denominator: float,
    means: Floats,
    setbacks: Integers,
    error: float,
) -> Floats | None:
    """The fixed point of a Gauss-Seidel sweep, by BiCGStab; None if that does not settle soon.

    In rising order of the means, one sweep carries a value along a whole run of good rolls. It
    reads the old value only of the `setbacks`, so only those are searched for.
    """
    order, (nothing, swept) = np.arange(len(gains), dtype=np.int32), np.zeros((2, len(gains)))

    def change(start: Floats, earned: Floats) -> Floats:
        swept[setbacks] = start
        _sweep(following, earned, weights, denominator, order, swept)
        return swept.take(setbacks) - start

    means = means[setbacks]
    system = linalg.LinearOperator((len(means),) * 2, lambda x: change(x, nothing), dtype=float)
    with np.errstate(all="ignore"):
        for rounds_left in range(_REFINEMENTS, -1, -1):
            residual = change(means, gains)
            size, noise = np.abs(residual).max(), _NOISE * np.abs(swept).max()
            # At the last, nearly is enough: the other solver is far slower, and rounds no less.
            if size <= error + noise * (1 if rounds_left else 2) < np.inf:
                return swept
            if not rounds_left or not size < np.inf:
                break
            enough = max(1e-12, noise / size / 99, error / size / 2)
            step, _ = linalg.bicgstab(system, residual / size, rtol=enough, maxiter=_KRYLOV_STEPS)
            means = means - size * step
    return None


def _by_matrix(
    following: Indices, gains: Floats, weights: Floats, denominator: float, means: Floats
) -> Floats:
    """The solution by the general solver, which copes with very slow games too."""
    unknown = following != KNOWN
    starts = np.concatenate([[0], np.cumsum(np.count_nonzero(unknown, axis=1))])
    chances = np.broadcast_to(weights / denominator, following.shape)[unknown]
    moves = sparse.csr_array((chances, following[unknown], starts), shape=(len(gains),) * 2)
    return solve_transient(moves, gains / denominator, means)


@kernel
def _number(
    herds: Integers,
    chosen: Indices,
    marks: NDArray[np.uint64],
    before: Indices,
    cells: Integers,
    unknowns: Integers,
    labels: Indices,
) -> int:
    """Numbers the cells that these n herds roll from, in rising order. Returns how many there are.

    chosen, labels  : (core,) each herd's cell; filled with that cell's number
    marks, before   : (words,) a bit for each cell, all off at first; scratch
    cells, unknowns : (n,) filled with the cell of each number, and the number of each herd
    """
    for index in range(len(herds)):
        cell = uint64(chosen[uint64(herds[index])])
        marks[cell >> uint64(6)] |= uint64(1) << (cell & uint64(63))
    count = 0
    for word in range(len(marks)):
        before[word] = count
        count += _bit_count(marks[word])
    for index in range(len(herds)):
        herd = uint64(herds[index])
        cell = uint64(chosen[herd])
        lower = marks[cell >> uint64(6)] & ((uint64(1) << (cell & uint64(63))) - uint64(1))
        number = before[cell >> uint64(6)] + _bit_count(lower)
        cells[uint64(number)], unknowns[index], labels[herd] = cell, number, number
    return count


@inline_kernel
def _bit_count(word: np.uint64) -> int:
    """How many bits are on. The compiler makes this loop one instruction."""
    count = 0
    while word:
        word, count = word & (word - uint64(1)), count + 1
    return count


def _peel(following: Indices) -> tuple[Indices, Indices]:
    """Kahn's topological order, blind to self-loops: an unknown comes before those it leads to.

    Returns the order, and (n,) how many ways lead into each unknown from those not in it. That is
    positive just for the ones left out, which lie on or after a cycle.
    """
    order, ways_in = np.empty(len(following), np.int32), np.zeros(len(following), np.int32)
    return order[: _fill_order(following, order, ways_in)], ways_in


@kernel
def _fill_order(following: Indices, order: Indices, ways_in: Indices) -> int:
    for unknown in range(len(following)):
        for outcome in range(following.shape[1]):
            after = following[unknown, outcome]
            if after >= 0 and after != unknown:
                ways_in[uint64(after)] += 1
    count = 0
    for unknown in range(len(following)):
        if ways_in[unknown] == 0:
            order[count] = unknown
            count += 1
    done = 0
    while done < count:
        unknown = order[done]
        done += 1
        for outcome in range(following.shape[1]):
            after = following[uint64(unknown), outcome]
            if after >= 0 and after != unknown:
                ways_in[uint64(after)] -= 1
                if ways_in[uint64(after)] == 0:
                    order[count] = after
                    count += 1
    return count


@kernel
def _sweep(
    following: Indices,
    gains: Floats,
    weights: Floats,
    denominator: float,
    order: Indices,
    means: Floats,
) -> None:
    """Solves each equation of `order` in turn for its own unknown: a Gauss-Seidel sweep.

    Where each comes after all that it leads to, this is back substitution, and exact.
    """
    for unknown in order:
        total, leaving = gains[uint64(unknown)], denominator
        for outcome in range(len(weights)):
            after = following[uint64(unknown), outcome]
            if after == unknown:
                leaving -= weights[outcome]
            elif after >= 0:
                total += weights[outcome] * means[uint64(after)]
        means[uint64(unknown)] = total / leaving
