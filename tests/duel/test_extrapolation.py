"""The foreseen wins of a fixed chain, against pushing its mass to the end."""

import numpy as np
from hypothesis import assume, given
from hypothesis import strategies as st

from superfarmer_math.duel.extrapolation import Stride, extrapolate


def strides_of(seed, states, count):
    """Strides of one ply on a random chain that loses some mass, and the mass after them."""
    random = np.random.default_rng(seed)
    moves = random.dirichlet(np.full(states + 3, 0.3), states) / 2
    moves[:, :states] += np.eye(states) / 2
    mass, strides = random.dirichlet(np.ones(states)), []
    for _ in range(count):
        after = mass @ moves
        strides.append(Stride(mass, after[None, -2:], 1e-14 * mass.sum()))
        mass = after[:states]
    return strides


@given(st.integers(0, 10_000), st.integers(1, 12), st.integers(1, 4), st.integers(0, 20))
def test_the_error_covers_all_foreseen_wins_together(seed, states, kept, start):
    strides = strides_of(seed, states, now := start + kept + 1)
    found = extrapolate(strides[start:-1], strides[-1].mass, strides[-1].mass.sum(), 2_000)
    assume(found)
    wins, error = found
    later = strides_of(seed, states, now + len(wins) - 1)[now - 1 :]
    assert np.abs(wins - np.vstack([each.wins for each in later])).sum() <= error


def test_as_many_strides_as_states_foresee_all_but_rounding():
    *strides, last = strides_of(1, 3, 4)
    wins, error = extrapolate(strides, last.mass, 1e-9, 2_000)
    assert error < 1e-10
    assert len(wins) > 50
    assert extrapolate(strides[1:], last.mass, 1e-9, 2_000) is None
    assert extrapolate(strides, last.mass, 1e-9, 5) is None
