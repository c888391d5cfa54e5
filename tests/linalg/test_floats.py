"""Linear solves answer or give up within their limits, whichever method they fall back on."""

import numpy as np
import pytest
from scipy import sparse

import superfarmer_math as sf
from superfarmer_math.linalg import floats, lifting
from superfarmer_math.linalg.rational import solve_exactly


def tangled(size, seed=0, leak=0.01):
    """Six moves from each node to anywhere, which fill a factorisation in."""
    targets = np.random.default_rng(seed).integers(size, size=6 * size)
    entries = np.full(6 * size, (1 - leak) / 6), (np.arange(6 * size) // 6, targets)
    return sparse.csr_array(entries, shape=(size, size))


@pytest.mark.parametrize("seed", range(5))
def test_a_residual_that_is_only_rounding_needs_no_factors(seed, monkeypatch):
    monkeypatch.setattr(floats, "_ROUNDING", floats._ROUNDING / 8)  # Now out of reach.
    monkeypatch.delattr(floats, "_by_factors")
    found = floats.solve_transient(tangled(2000, seed), np.ones(2000))
    assert found == pytest.approx(100, rel=1e-12)


@pytest.mark.parametrize("size", [1_000, 10_000, 50_000])
@pytest.mark.parametrize("shuffled", [False, True])
def test_a_long_chain_is_past_plain_krylov_steps_but_answers(size, shuffled):
    order = np.random.default_rng(0).permutation(size) if shuffled else np.arange(size)
    moves = sparse.csr_array((sparse.eye_array(size) + sparse.eye_array(size, k=1)) / 2)
    found = floats.solve_transient(moves[order][:, order], np.ones(size))
    assert found == pytest.approx(2 * (size - order), rel=1e-9)


def test_every_method_gives_up_at_its_limit(monkeypatch):
    monkeypatch.setattr(floats, "_KRYLOV_STEPS", 1)
    monkeypatch.setattr(floats, "MAX_FACTOR_WORK", 10**6)
    with pytest.raises(sf.NotConverged, match="limit on work"):
        floats.solve_transient(tangled(1000), np.arange(1000.0))


@pytest.mark.parametrize("seed", range(5))
def test_the_work_counted_beforehand_bounds_the_work_done(seed, monkeypatch):
    system = sparse.eye_array(500) - tangled(500, seed)
    factors = floats.factorise(system)
    work = (np.diff(factors.L.tocsc().indptr) - 1) @ (np.diff(factors.U.tocsr().indptr) - 1)
    monkeypatch.setattr(floats, "MAX_FACTOR_WORK", 3 * work)
    floats.factorise(system)
    monkeypatch.setattr(floats, "MAX_FACTOR_WORK", work - 1)
    with pytest.raises(sf.TooLarge, match="operations"):
        floats.factorise(system)


@pytest.mark.parametrize("scale", [1, 10**30], ids=["floats", "decimals"])
def test_fractions_keep_to_the_limits_too(scale, monkeypatch):
    rows = [
        {column: scale * (40 * (row == column) - 1) for column in range(30)} for row in range(30)
    ]
    assert solve_exactly(rows, [10 * scale] * 30) == ([1] * 30, 1)
    monkeypatch.setattr(floats, "MAX_FACTOR_WORK", 1000)
    monkeypatch.setattr(lifting, "_DECIMAL_WORK", 1000)
    with pytest.raises(sf.TooLarge, match="limit"):
        solve_exactly(rows, [1] * 30)


@pytest.mark.parametrize("sheep", [13, 14, 15])
def test_a_game_whose_residual_may_stall(sheep):
    rules = sf.Rules(stock=sf.Herd(60, sheep, 7, 3, 2, 4, 2), doubles="single")
    assert sf.solve(rules).bounds() == pytest.approx((43.24, 43.24), abs=0.01)


@pytest.mark.parametrize("kind", ["tangled", "long"])
def test_blocks_give_the_same_answer_also_where_their_run_falls_short(kind, monkeypatch):
    size = 2000
    long = (sparse.eye_array(size) + sparse.eye_array(size, k=-1)) / 2
    moves = sparse.csr_array(tangled(size) if kind == "tangled" else long)
    gains = np.arange(size, dtype=float)
    whole = floats.solve_transient(moves, gains)
    monkeypatch.setattr(floats, "_IN_BLOCKS_FROM", 0)
    monkeypatch.setattr(floats, "_ENTRIES_A_THREAD", 1000)
    assert floats.solve_in_blocks(moves, gains) == pytest.approx(whole, rel=1e-10)
