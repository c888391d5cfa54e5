"""The textbook's sweeps with their bounds, and value iteration to the end."""

import itertools
import math

import numpy as np
import pytest
from hypothesis import assume, given

import superfarmer_math as sf
from superfarmer_math.solver import policy_iteration, value_iteration
from superfarmer_math.solver.solution import values_of
from tests.games import NO_DOUBLES, NO_HORSE, SLOW, SMALL
from tests.naive import all_herds
from tests.places import reference
from tests.random_rules import small_rules

CASES = reference()["cases"]
SMALL_START_AFTER = {1: 1.0, 10: 9.999802963291, 30: 28.126209907798, 100: 47.045945175995}


def first(count, rules):
    return list(itertools.islice(sf.value_iteration(rules), count))


def test_kept_sweeps_agree_with_an_independent_solver_and_close_in(solved):
    sweeps, optimum = first(600, SMALL), solved(SMALL).exact()
    assert [sweep.number for sweep in sweeps] == list(range(1, 601))
    for number, turns in SMALL_START_AFTER.items():
        assert sweeps[number - 1].expected_turns() == pytest.approx(turns, abs=1e-9)
    lows, highs = zip(*(sweep.bounds() for sweep in sweeps), strict=True)
    assert list(lows) == sorted(lows)
    assert list(highs) == sorted(highs, reverse=True)
    assert highs[0] == math.inf
    assert lows[-1] < optimum < highs[-1] < lows[-1] + 1e-8


@given(small_rules(max_herds=30, badger=False))
def test_each_sweep_is_one_bellman_update_by_the_rules_own_turn(rules):
    herds = all_herds(rules)
    values = dict.fromkeys(herds, 0.0)

    def turns_with(herd, exchange):
        left = rules.after_exchange(herd, exchange)
        rolls = {} if rules.has_won(left) else rules.roll_outcomes(left)
        return 1 + sum(chance * values[after] for after, chance in rolls.items())

    for sweep in first(3, rules):
        stepped = dict.fromkeys(herds, 0.0)
        for herd in itertools.filterfalse(rules.has_won, herds):
            stepped[herd] = min(turns_with(herd, x) for x in [None, *rules.legal_exchanges(herd)])
            assert turns_with(herd, sweep.best_exchange(herd)) == pytest.approx(stepped[herd])
        assert {h: sweep.expected_turns(h) for h in herds} == pytest.approx(stepped, rel=1e-12)
        assert sweep.change == pytest.approx(max(stepped[h] - values[h] for h in herds))
        values = stepped


@given(small_rules(max_herds=100))
def test_the_bounds_of_every_sweep_hold_the_optimum(rules):
    best, sweeps = sf.solve(rules), first(40, rules)
    for herd in all_herds(rules):
        least, most = best.bounds(herd)
        for low, high in (sweeps[index].bounds(herd) for index in (0, 1, 2, 9, 39)):
            assert low <= most
            assert high >= least


def test_herds_that_cannot_count_on_a_win_spoil_no_bound_of_the_others():
    die, pig = {"rabbit": 1, "sheep": 1}, {"pig": 1}
    rules = NO_DOUBLES.replace(stock="4 rabbits", goal="4 rabbits", blue_die=die, orange_die=pig)
    sweep = first(200, rules)[-1]
    assert (sweep.change, sweep.bounds()) == (1, (pytest.approx(200), math.inf))
    assert sweep.bounds("1 rabbit") == pytest.approx((6, 6))


def test_without_the_goal_in_the_box_every_sweep_adds_a_turn():
    sweep = first(3, NO_HORSE)[-1]
    assert (sweep.expected_turns(), sweep.change, sweep.bounds()[1]) == (3, 1, math.inf)
    assert sweep.best_exchange("6 rabbits") is None


@pytest.mark.parametrize("name", [name for name in CASES if name.startswith("small")])
def test_both_methods_agree_and_prove_as_much(solved, monkeypatch, name):
    rules = sf.Rules(**CASES[name]["rules"])
    expected = values_of(solved(rules))
    monkeypatch.delattr(policy_iteration, "solve_transient")  # No equations are solved.
    best = sf.solve(rules, method="value_iteration")
    assert np.allclose(values_of(best).values, expected.values, rtol=0, atol=1e-9)
    low, high = best.bounds()
    assert low - 2e-11 < CASES[name]["expected_turns"] < high + 2e-11 < low + 1e-9


@given(small_rules(max_herds=100))
def test_both_methods_agree_under_house_rules_and_a_restriction(rules):
    expected = values_of(sf.solve(rules, never_give=["sheep"])).values
    assume(expected.max(initial=0, where=expected < math.inf) < 100)
    found = values_of(sf.solve(rules, method="value_iteration", never_give=["sheep"])).values
    assert found == pytest.approx(expected, rel=1e-10)


def test_wild_guesses_are_dropped(solved, monkeypatch):
    rules = sf.Rules(stock="6 rabbits, 1 sheep", goal="1 sheep")
    monkeypatch.setattr(value_iteration, "_extrapolated", lambda sweeps: 1e6 * sweeps[-1][0])
    found = sf.solve(rules, method="value_iteration").expected_turns()
    assert found == pytest.approx(solved(rules).expected_turns(), rel=1e-12)


def test_a_game_too_slow_for_value_iteration_names_the_other_method(monkeypatch):
    monkeypatch.setattr(value_iteration, "MAX_TURNS", 50)
    with pytest.raises(sf.NotConverged, match=r"over 50 turns.*policy_iteration"):
        sf.solve(SLOW, method="value_iteration")


def test_bad_input_is_refused_before_the_first_sweep():
    with pytest.raises(sf.BadInput, match=r"Rules\.preset"):
        sf.value_iteration("classic")
    with pytest.raises(sf.TooLarge):
        sf.value_iteration(sf.Rules(stock=sf.Herd(rabbit=5000)))
    with pytest.raises(sf.BadInput, match="value_iteration\", not 'sweeps'"):
        sf.solve(SMALL, method="sweeps")
