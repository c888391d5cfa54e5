"""With lopsided dice a play lingers, and rounding makes equal choices look unequal."""

import pytest
from hypothesis import given, reject

import superfarmer_math as sf
from tests.random_rules import small_rules

TIED = sf.Rules(
    stock=sf.Herd(3, 1, 1, 1),
    goal="1 cow",
    worth={"sheep": 3, "pig": 2, "cow": 4, "horse": 4, "small_dog": 2, "big_dog": 6},
    blue_die={"rabbit": 1, "pig": 90, "cow": 1},
    orange_die={"rabbit": 90, "pig": 1, "cow": 90, "wolf": 1},
    fox_leaves=2,
    wolf_spares=["small_dog"],
    predator_order="attack_only",
    exchanges="one_kind",
)
TURNS = 92 * 182 / 90  # Every herd waits for a pair of cows.


def test_equal_choices_do_not_take_turns_for_ever():
    low, high = sf.solve(TIED).bounds()
    assert low <= TURNS <= high < low + 1e-9


@pytest.mark.parametrize(
    ("aim", "value"),
    [(sf.aims.cost(turn=2), 2 * TURNS), (sf.aims.risk(1e-9), TURNS), (sf.aims.risk(-1e-9), TURNS)],
)
def test_nor_do_they_for_another_aim(aim, value):
    assert sf.optimize(TIED, aim).value() == pytest.approx(value, rel=1e-6)


@given(small_rules(max_herds=40, lopsided=True))
def test_the_bounds_hold_the_exact_value(rules):
    try:
        best = sf.solve(rules)
    except sf.NotConverged as error:
        assert "too slow for floats" in str(error)
        reject()
    low, high = best.bounds()
    assert low == float("inf") or low <= best.exact() <= high
