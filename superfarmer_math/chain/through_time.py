"""Where a game is after so many turns, and how long it stays in each herd.

P is the matrix of one turn, in which a won state leads to itself. The row m[t] holds the chance of
each state after t turns, and the rows of H are the states' counts:

    m[0] = (1, 0, ..., 0),    m[t + 1] = m[t] P,    mean herd after t turns = m[t] H.

Q is P among the states that have not won. If a win is sure, then

    N = I + Q + Q**2 + ... = (I - Q)^-1

is the fundamental matrix: N[i, j] is the mean number of turns begun in j by a game that is in i.
"""

from collections.abc import Iterator

import numpy as np

from superfarmer_math.chain.state_space import StateSpace
from superfarmer_math.game.herd import Herd
from superfarmer_math.model.herds import as_herds
from superfarmer_math.support import progress
from superfarmer_math.support.arrays import Floats, distinct
from superfarmer_math.support.errors import NoAnswer, TooLarge, whole_number

MAX_TURNS = 100_000
MAX_FUNDAMENTAL = 5_000
"""Its matrix takes 200 MB."""


def herds_after(space: StateSpace, turns: int) -> dict[Herd, float]:
    """m[turns] by herd, the likeliest first."""
    for mass in _masses(space, turns):  # noqa: B007
        pass
    herds, places = distinct(space.held[mass > 0])
    chances = np.bincount(places, mass[mass > 0])
    order = np.argsort(-chances, kind="stable")
    return dict(zip(as_herds(herds[order]), chances[order].tolist(), strict=True))


def mean_herds(space: StateSpace, turns: int) -> Floats:
    """(turns + 1, 8): m[t] H."""
    counts = space.held.astype(float)
    return np.array([mass @ counts for mass in _masses(space, turns)])


def _masses(space: StateSpace, turns: int) -> Iterator[Floats]:
    """m[0] to m[turns], each of shape (states,)."""
    turns = whole_number(turns, "The number of turns", most=MAX_TURNS)
    mass = (np.arange(len(space.herds)) == 0).astype(float)
    yield mass
    with progress.working("Following the game"):
        onward = space.steps().T
        for turn in range(1, turns + 1):
            progress.report(f"turn {turn:,} of {turns:,}")
            yield (mass := onward @ mass)


def fundamental_matrix(space: StateSpace) -> Floats:
    """(unwon states, unwon states): N."""
    playing = np.flatnonzero(~space.won)
    if len(playing) > MAX_FUNDAMENTAL:
        raise TooLarge(
            f"The chain has {len(playing):,} herds that have not won, past the limit of "
            f"{MAX_FUNDAMENTAL:,} for a fundamental matrix. expected_visits() gives its first row, "
            "and to_scipy() the sparse matrix of a turn. Or use a smaller stock."
        )
    if not space.absorbing.is_sure(0):
        raise NoAnswer(
            "This play is not sure to win, so I - Q has no inverse: some herds recur for ever. "
            "expected_visits() shows which."
        )
    steps = space.steps()[playing]
    with progress.working("Finding the fundamental matrix"):
        return _inverse(steps[:, playing].toarray(), steps @ space.won.astype(float))


def _inverse(moves: Floats, leaving: Floats) -> Floats:
    """(I - Q)^-1, written over `moves`. `leaving` (n,) is one less each row's sum.

    A general inverse loses as many digits as a game has turns, by subtracting from 1. Here the
    states are split in two halves and nothing is subtracted (as by Grassmann, Taksar and Heyman),
    so each entry keeps its digits.
    """
    if len(moves) <= 1:
        moves[:] = 1 / leaving
        return moves
    half = len(moves) // 2
    first, across = moves[:half, :half], moves[:half, half:]
    back, second = moves[half:, :half], moves[half:, half:]
    _inverse(first, leaving[:half] + across.sum(axis=1))  # The stays until the first half is left.
    entering, returning = first @ across, back @ first
    second += back @ entering  # The chain as seen only while it is in the second half.
    _inverse(second, leaving[half:] + returning @ leaving[:half])
    across[:], back[:] = entering @ second, second @ returning
    first += across @ returning
    return moves
