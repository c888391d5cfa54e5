"""`Rules.with_chance` sets one face's chance, and keeps the proportions of the others."""

from decimal import Decimal
from fractions import Fraction

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import superfarmer_math as sf
from superfarmer_math.game.pieces import FACES


def chances(die):
    return {face: Fraction(die.get(face, 0), sum(die.values())) for face in FACES}


@given(st.sampled_from(FACES), st.fractions(0, 1, max_denominator=1000))
def test_the_face_gets_its_chance_and_the_others_share_the_rest(face, chance):
    rules = sf.Rules.preset("dynamic")
    changed = rules.with_chance(face, chance, "blue")
    before = chances(rules.blue_die)
    scale = (1 - chance) / (1 - before[face])
    assert chances(changed.blue_die) == {f: scale * before[f] for f in FACES} | {face: chance}
    assert changed.replace(blue_die=rules.blue_die) == rules


@pytest.mark.parametrize("tenth", [0.1, "0.1", " 1/10", ".1", Decimal("0.10"), np.float32(0.1)])
def test_a_decimal_is_taken_as_written(tenth):
    assert chances(sf.Rules().with_chance("Foxes", tenth).orange_die)["fox"] == Fraction(1, 10)


def test_the_die_has_the_fewest_sides():
    rules = sf.Rules()
    assert rules.with_chance("fox", Fraction(1, 12)) == rules
    assert rules.with_chance("fox", 0).orange_die == {"rabbit": 6, "sheep": 2, "pig": 2, "horse": 1}
    assert (only := rules.with_chance("wolf", 1)).blue_die == {"wolf": 1}
    assert only.with_chance("wolf", 1.0) == only


@pytest.mark.parametrize("chance", [-0.1, 1.5, 10, True, None, float("nan"), "1/0", "1e-99999999"])
def test_what_is_no_chance_is_refused(chance):
    with pytest.raises(sf.BadInput, match="from 0 to 1"):
        sf.Rules().with_chance("fox", chance)


@pytest.mark.parametrize(
    ("rules", "arguments", "message"),
    [
        (sf.Rules(), ("rabbit", 0.4), 'both dice. Add die="blue"'),
        (sf.Rules().with_chance("fox", 0), ("fox", 0.1), "neither die"),
        (sf.Rules(), ("fox", 0.1, "red"), "choices are blue, orange"),
        (sf.Rules(), ("cat", 0.1), "Unknown face"),
        (sf.Rules(blue_die={"wolf": 2}), ("wolf", 0.5), "only the wolf"),
        (sf.Rules(), ("fox", 0.123456789), r"past the limit of 1,000,000.*Fraction\(1, 3\)"),
        (sf.Rules(), ("fox", 5e-324), "past the limit"),
        (sf.Rules(), ("fox", Fraction(1, 10**5000)), "past the limit"),
    ],
)
def test_an_unclear_or_impossible_die_is_refused(rules, arguments, message):
    with pytest.raises(sf.BadInput, match=message):
        rules.with_chance(*arguments)


def test_a_small_change_agrees_with_the_sensitivity():
    rules, step = sf.Rules(stock="8 rabbits, 2 sheep", goal="1 rabbit, 2 sheep"), Fraction(1, 6000)
    for die, face, slope in sf.evaluate(lambda herd: None, rules).chain().sensitivity():
        chance = chances(getattr(rules, f"{die}_die"))[face]
        less, more = (
            sf.evaluate(lambda herd: None, rules.with_chance(face, near, die)).expected_turns()
            for near in (chance - step, chance + step)
        )
        assert (more - less) / (2 * step) == pytest.approx(slope, rel=1e-4)


def test_a_float_within_rounding_of_a_simple_fraction_is_that_fraction():
    assert sf.Rules().with_chance("fox", 1 / 12) == sf.Rules()
    assert sf.Rules().with_chance("fox", 3 * 0.05) == sf.Rules().with_chance("fox", "3/20")
