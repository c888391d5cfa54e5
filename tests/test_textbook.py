"""The textbook page agrees with the solver, and stays a page."""

import math
from itertools import islice
from pathlib import Path

import pytest
from hypothesis import assume, given

import superfarmer_math as sf
from superfarmer_math import textbook
from tests.random_rules import small_rules

SHORT = sf.Rules(stock="12 rabbits, 3 sheep, 2 pigs, 1 small dog", goal=sf.Herd(1, 1, 1))


@given(small_rules(max_herds=300))
def test_it_agrees_with_the_solver(rules):
    rules = rules.replace(badger=False, exchanges_per_turn=1)
    best = sf.solve(rules)
    judged = textbook.expected_turns(rules, best)
    assert judged == pytest.approx({herd: best.expected_turns(herd) for herd in judged}, rel=1e-7)
    assume(all(turns < 500 or turns == math.inf for turns in judged.values()))
    turns, exchanges = textbook.value_iteration(rules)
    assert turns == pytest.approx(judged, abs=1e-8)
    assert textbook.expected_turns(rules, exchanges) == pytest.approx(judged, abs=1e-8)


def test_its_sweeps_begin_at_zero_and_are_the_solvers():
    zero, *ours = islice(textbook.sweeps(SHORT), 9)
    assert set(zero.values()) == {0}
    for turns, sweep in zip(ours, sf.value_iteration(SHORT), strict=False):
        assert turns == pytest.approx({herd: sweep.expected_turns(herd) for herd in turns})


def test_a_policy_that_may_never_win_takes_for_ever():
    rules = sf.Rules(stock="36 rabbits, 1 cow", goal="1 cow")
    assert textbook.expected_turns(rules, lambda herd: None)[rules.start] == math.inf
    assert textbook.value_iteration(rules)[0][rules.start] < math.inf


def test_a_coarse_tolerance_is_kept():
    turns = textbook.value_iteration(SHORT, tolerance=0.5)[0][SHORT.start]
    assert 1e-6 < 17.3658437377 - turns < 0.5


@pytest.mark.parametrize(
    ("rules", "error", "words"),
    [
        (sf.Rules(), sf.TooLarge, "43,714,125 herds"),
        (SHORT.replace(badger=True), sf.BadInput, "no badger"),
        (SHORT.replace(exchanges_per_turn=2), sf.BadInput, "one exchange a turn"),
    ],
)
def test_it_refuses_what_it_does_not_cover(rules, error, words):
    with pytest.raises(error, match=words):
        textbook.value_iteration(rules)
    with pytest.raises(error, match=words):
        textbook.sweeps(rules)
    with pytest.raises(error, match=words):
        textbook.expected_turns(rules, lambda herd: None)


def test_it_fits_on_a_page():
    assert len(Path(textbook.__file__).read_text("utf-8").splitlines()) <= 150


def test_a_ready_strategy_plays_by_the_rules_given():
    turns = textbook.expected_turns(SHORT, sf.strategies.sheep_first)[SHORT.start]
    assert turns == pytest.approx(sf.evaluate(sf.strategies.sheep_first, SHORT).expected_turns())
