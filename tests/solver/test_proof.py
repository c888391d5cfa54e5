"""The bound and the exact optimum, also where the floats are wrong on purpose."""

import dataclasses
import math
from fractions import Fraction

import numpy as np
import pytest
from hypothesis import assume, given
from hypothesis import strategies as st

import superfarmer_math as sf
from superfarmer_math.model.exchange_table import Restriction
from superfarmer_math.model.grid import grid_of
from superfarmer_math.solver import exact, policy_iteration, proof
from superfarmer_math.solver.bellman import Bellman
from superfarmer_math.solver.solution import values_of
from tests.games import NO_DOUBLES, NO_HORSE, SLOW, SMALL, SMALL_BADGER
from tests.places import reference
from tests.random_rules import herds_of, small_rules

REFERENCE = reference()


def residual_of(rules, values):
    return proof.prove(Bellman(rules, Restriction(), 1), values)


@pytest.mark.parametrize("spoilt", [1e3, 1.0, 0.0, -5.0, math.nan, -math.inf, math.inf])
def test_a_spoilt_table_fails_the_check(solved, spoilt):
    values = values_of(solved(SMALL)).values.copy()
    assert residual_of(SMALL, values) < 1e-12
    values[3] = spoilt
    with pytest.raises(sf.NotConverged, match="prove no bound"):
        residual_of(SMALL, values)


@given(st.integers(0, 3362))
def test_a_small_fault_in_any_herd_shows_in_the_slack(solved, cell):
    values = values_of(solved(SMALL)).values.copy()
    values[cell] += 1e-6
    assert residual_of(SMALL, values) > 1e-7


def test_a_fault_in_the_settled_herds_shows(monkeypatch):
    right = Bellman.settled_values
    monkeypatch.setattr(Bellman, "settled_values", lambda *a, **k: right(*a, **k) + 1e-3)
    low, high = sf.solve(SMALL).bounds()
    assert low < 48.17452573512 < high
    assert high - low > 1e-3


def test_a_herd_wrongly_taken_as_settled_shows():
    bellman = Bellman(SMALL, Restriction(), 1)
    bellman.unsettled = bellman.unsettled._replace(choosing=bellman.unsettled.choosing[1:])
    with pytest.raises(sf.NotConverged, match="prove no bound"):
        policy_iteration.best_values(bellman)


@pytest.mark.parametrize("rules", [SMALL, SMALL_BADGER, NO_DOUBLES])
def test_the_last_rounds_step_is_completed_to_a_whole_one(rules):
    bellman = Bellman(rules, Restriction(), 1)
    values = np.random.default_rng(1).uniform(0, 9, bellman.size)  # No herd stays settled.
    completed = proof.whole_step(bellman, values, bellman.stepped(values, 1.0, 1.0))
    assert (completed == proof.whole_step(bellman, values)).all()


def test_infinite_values_that_a_step_leaves_alone_are_checked():
    rules = sf.Rules(stock="1 rabbit", goal="1 rabbit")
    bellman, values = Bellman(rules, Restriction(), 1), np.array([math.inf])
    assert proof.whole_step(bellman, values) == values
    with pytest.raises(sf.NotConverged, match="nothing is infinite, yet a play is sure"):
        proof.prove(bellman, values)


@given(st.one_of(st.just(NO_DOUBLES), small_rules(max_herds=150)), st.data())
def test_no_herd_passes_for_infinite_or_for_finite_wrongly(rules, data):
    values = values_of(sf.solve(rules)).values.copy()
    assume(len(values))
    bellman, cell = Bellman(rules, Restriction(), 1), data.draw(st.integers(0, len(values) - 1))
    values[cell] = 50.0 if values[cell] == math.inf else math.inf
    with pytest.raises(sf.NotConverged, match="prove no bound"):
        proof.prove(bellman, values)
    if values[cell] == math.inf:
        # Spread the fault until a step has nothing to say against it.
        while (spread := np.isinf(proof.whole_step(bellman, values)) & np.isfinite(values)).any():
            values[spread] = math.inf
        with pytest.raises(sf.NotConverged, match="prove no bound"):
            proof.prove(bellman, values)


@pytest.mark.parametrize("rules", [SMALL, SMALL_BADGER, NO_DOUBLES, NO_HORSE])
def test_a_solved_table_proves_its_own_slack_again(solved, rules):
    table = values_of(solved(rules))
    assert proof.verify(table, 1) == table.tolerance


def test_a_table_that_fails_is_told_where(solved):
    table = values_of(solved(SMALL))
    values, core = table.values.copy(), table.core.copy()
    values[core[1] + 3] += 1e-9
    core[1] -= 1
    for change, fault in [
        ({"values": values}, "3 rabbits, 1 sheep moves by .* claims at most"),
        ({"core": core}, "differ from the core of these rules, first at 12 rabbits"),
        ({"core": core[1:]}, "not those of this stock"),
        ({"values": values[1:]}, "3,362 of them"),
        ({"wins_next": 0.5}, "not 0.5"),
        ({"tolerance": math.nan}, "not a table of expected turns"),
        ({"restriction": Restriction(("small_dog",))}, "prove no bound"),
        ({"rules": SMALL.replace(fox_leaves=1)}, "moves by"),
    ]:
        with pytest.raises(sf.NotConverged, match=fault):
            proof.verify(dataclasses.replace(table, **change), 1)


def test_rounding_is_counted_where_floats_show_no_change():
    die = {"rabbit": 1, "sheep": 31}
    rules = sf.Rules(stock="1 rabbit", goal="1 rabbit", blue_die=die, orange_die=die)
    bellman = Bellman(rules, Restriction(), 1)
    values = np.array([1024 + 100 * math.ulp(1024)])  # The game takes 32 * 32 turns.
    assert proof.whole_step(bellman, values) == values
    low, high = proof.bounds(values[0], proof.prove(bellman, values))
    assert low < 1024 < high


def test_slow_rules_get_wider_bounds_that_still_hold_the_fraction():
    best = sf.solve(SLOW)
    low, high = best.bounds()
    assert 10_000 < low < best.exact() < high < 100_000
    assert 1e-9 < high - low < 1e-3


def test_the_classic_fraction(classic):
    exact, expected = classic.exact(), REFERENCE["classic_fraction"]
    assert isinstance(exact, Fraction)
    assert exact.decimal(60) == expected["truncated"]
    digits = len(str(exact.numerator)), len(str(exact.denominator))
    assert digits == (expected["numerator_digits"], expected["denominator_digits"])


@pytest.mark.slow
@pytest.mark.parametrize("name", ["classic", "dynamic", "badger", "badger_fast"])
def test_each_editions_fraction_lies_within_its_bounds(solved, name):
    best = solved(sf.Rules.preset(name))
    low, high = best.bounds()
    assert low < best.exact() < high < low + 1e-9


def test_the_fraction_of_won_near_and_rich_herds(classic):
    assert classic.exact(sf.Herd(1, 1, 1, 1, 1)) == 0
    assert classic.exact(sf.Herd(horse=2)) == 1
    assert classic.exact(sf.Herd(56, 13, 0, 12, 0, 1, 1)) == Fraction(143, 72)


@pytest.mark.parametrize("rules", [SMALL, SMALL_BADGER], ids=["classic", "badger"])
def test_a_spoilt_play_still_gives_the_optimum(solved, rules):
    table = values_of(solved(rules))
    noisy = table.values + np.random.default_rng(1).uniform(0, 0.3, len(table.values))
    spoilt = sf.Solution(
        dataclasses.replace(table, values=noisy, tolerance=residual_of(rules, noisy))
    )
    greedy = sf.Solution(dataclasses.replace(table, values=noisy))
    optimum = solved(rules).exact()
    assert greedy.chain().expected_turns() > optimum + 1e-3
    assert spoilt.exact() == optimum


@given(st.data())
def test_fractions_satisfy_bellmans_equation_exactly(data):
    rules = data.draw(small_rules(max_herds=40, badger=False))
    best, herd = sf.solve(rules), data.draw(herds_of(rules))
    if best.expected_turns(herd) in (0, math.inf):
        assert best.bounds(herd) == (best.expected_turns(herd),) * 2
        return
    means = []
    for exchange in None, *rules.legal_exchanges(herd):
        left = rules.after_exchange(herd, exchange)
        rolls = {} if rules.has_won(left) else rules.roll_outcomes(left)
        if all(best.expected_turns(after) < math.inf for after in rolls):
            means.append(sum(chance * best.exact(after) for after, chance in rolls.items()))
    assert best.exact(herd) == 1 + min(means)


def test_a_fraction_past_the_limit_says_so(solved, monkeypatch):
    monkeypatch.setattr(exact, "MAX_ROLLS", 20)
    with pytest.raises(sf.TooLarge, match="limit of 20"):
        solved(SMALL).exact()


def test_a_step_of_some_herds_writes_only_within_each_row():
    # Here more sheep can bar a winning exchange, so a short row can lie between two long ones.
    worth = {"sheep": 2, "pig": 3, "cow": 5, "horse": 9, "small_dog": 2, "big_dog": 3}
    rules = sf.Rules(
        stock=sf.Herd(8, 4, 3, 2, small_dog=1),
        goal=sf.Herd(7, 3, 1, 1),
        worth=worth,
        short_exchanges=False,
        badger=True,
    )
    bellman, random = Bellman(rules, Restriction(), 1), np.random.default_rng(0)
    room = np.diff(bellman.rolled_from)
    for _ in range(50):
        scope = bellman.scope_of(np.flatnonzero(random.random(bellman.size) < 0.1))
        rows, lengths = scope.rolling.T
        assert (lengths <= room[rows]).all()


@given(small_rules(), st.integers(0, 99))
def test_neither_the_floors_nor_carrying_on_change_a_step(rules, seed):
    assume(grid_of(rules).winning_sets)
    bellman, random = Bellman(rules, Restriction(), 1), np.random.default_rng(seed)
    values = 1 + 30 * random.random(bellman.size)
    values[random.random(bellman.size) < 0.02] = math.inf
    carried_on = proof.whole_step(bellman, values, bellman.stepped(values, wins_next=1.0, cost=1.0))
    assert np.array_equal(carried_on, proof.whole_step(bellman, values))
    # A step that continues keeps the floors, and these rule out no choice.
    bellman._floors.fill(-math.inf)
    unpruned = np.empty(bellman.size)
    bellman.step(bellman.whole._replace(continues=True), values, 1.0, 1.0, unpruned)
    assert np.array_equal(carried_on, unpruned)
