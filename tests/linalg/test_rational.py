import random

import pytest
import sympy
from hypothesis import given
from hypothesis import strategies as st

from superfarmer_math import NoAnswer, TooLarge
from superfarmer_math.linalg import lifting, rational
from superfarmer_math.linalg.rational import solve_exactly


def chain_rows(size, denominator, seed, leak=1, ring=True):
    """D I - weights, for a random chain in which every node loses `leak` of its weight."""
    source = random.Random(seed)
    rows = []
    for node in range(size):
        cuts = sorted(source.randint(0, denominator - leak) for _ in range(2))
        weights = [cuts[0], cuts[1] - cuts[0], denominator - leak - cuts[1]]
        near = [min(max(node + source.randint(-9, 2), 0), size - 1) for _ in range(3)]
        row = {node: denominator}
        for target, weight in zip([(node + 1) % size] * ring + near, weights, strict=False):
            row[target] = row.get(target, 0) - weight
        rows.append(row)
    return rows


def assert_solves(rows, right):
    numerators, denominator = solve_exactly(rows, right)
    assert denominator > 0
    assert sympy.igcd(denominator, 0, *numerators) == 1
    for row, wanted in zip(rows, right, strict=True):
        assert sum(entry * numerators[at] for at, entry in row.items()) == wanted * denominator


@given(
    size=st.integers(1, 40),
    denominator=st.sampled_from([2, 144, 10**6, 49 * 10**12, 10**30]),
    seed=st.integers(0, 99),
    ring=st.booleans(),
    bits=st.sampled_from([1, 8, 3000]),
)
def test_solves_chains_of_any_weights(size, denominator, seed, ring, bits):
    source = random.Random(seed)
    right = [source.randint(-(2**bits), 2**bits) for _ in range(size)]
    assert_solves(chain_rows(size, denominator, seed, ring=ring), right)


@pytest.mark.parametrize("denominator", [144, 10**9])
def test_a_large_block_needs_only_floats(monkeypatch, denominator):
    monkeypatch.delattr(lifting, "digits_by_decimals")
    rows = chain_rows(200, denominator, seed=1, leak=denominator // 50)
    assert_solves(rows, [(-3) ** node for node in range(200)])


@pytest.mark.parametrize("denominator", [10**15, 10**200])
def test_a_block_that_is_singular_in_floats(denominator):
    assert_solves(chain_rows(14, denominator, seed=2), list(range(14)))


def test_many_blocks_in_any_order():
    rows = chain_rows(400, 12, seed=3, ring=False)
    order = random.Random(0).sample(range(400), 400)
    shuffled = [{order.index(at): entry for at, entry in rows[node].items()} for node in order]
    assert_solves(shuffled, [12] * 400)


def test_a_matrix_that_is_no_chain():
    source = random.Random(4)
    rows = [{at: source.randint(-9, 9) for at in range(15) if at != row} for row in range(15)]
    assert_solves(rows, list(range(15)))


def test_trivial_systems():
    assert solve_exactly([], []) == ([], 1)
    assert solve_exactly([{0: -4}], [6]) == ([-3], 2)
    assert solve_exactly(chain_rows(30, 144, seed=5), [0] * 30) == ([0] * 30, 1)


@pytest.mark.parametrize("size", [1, 3, 20])
def test_singular_equations_are_refused(size):
    with pytest.raises(NoAnswer, match="singular"):
        solve_exactly(chain_rows(size, 144, seed=6, leak=0), [1] * size)


def test_wrong_digits_are_never_returned(monkeypatch):
    honest = lifting.digits_by_floats
    monkeypatch.setattr(lifting, "digits_by_floats", lambda rows, _: honest(rows, [1] * len(rows)))
    assert_solves(chain_rows(20, 144, seed=7), list(range(20)))


def test_limits(monkeypatch):
    size = rational.MAX_BLOCK + 1
    with pytest.raises(TooLarge, match="depend on each other"):
        solve_exactly([{node: 2, (node + 1) % size: -1} for node in range(size)], [1] * size)
    with pytest.raises(TooLarge, match="unknowns, past the limit"):
        solve_exactly([{}] * (rational.MAX_UNKNOWNS + 1), [])
    monkeypatch.setattr(rational, "MAX_BYTES", 100)
    with pytest.raises(TooLarge, match="bytes, past the limit of 100"):
        solve_exactly(chain_rows(30, 144, seed=8), list(range(30)))
