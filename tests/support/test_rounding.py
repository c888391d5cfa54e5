"""No printed bound or error claims more than was proved."""

import math
import re
from fractions import Fraction

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import stats

import superfarmer_math as sf
from superfarmer_math.support.display import ErrorBound, bound_text
from tests.games import SLOW


def shown(pattern, thing):
    return Fraction(re.search(pattern, repr(thing))[1])


@settings(max_examples=300)
@given(st.floats(1e-300, 1e6), st.sampled_from([".0e", ".1e", ".2e", ".4f", ".3g", "e", ".14g"]))
def test_the_texts_are_the_neighbours_that_enclose_the_number(number, style):
    low, high = bound_text(number, style, lower=True), bound_text(number, style)
    assert Fraction(low) <= number <= Fraction(high)
    assert format(number, style) in (low, high)


@pytest.mark.parametrize(
    ("number", "style", "text"),
    [
        (2.1e-11, ".0e", "3e-11"),
        (9.1e-7, ".0e", "1e-06"),
        (0.25, ".2f", "0.25"),
        (0.1231, ">6.1%", " 12.4%"),
        (0.0, ".1e", "0.0e+00"),
        (math.inf, ".4f", "inf"),
        (0.1, "", "0.1"),
    ],
)
def test_an_error_is_formatted_like_a_float_but_upwards(number, style, text):
    assert format(ErrorBound(number), style) == text


@pytest.mark.parametrize("rabbits", range(1, 9))
def test_every_result_shows_its_error_rounded_up(rabbits):
    rules = sf.Rules(stock=sf.Herd(rabbits), goal=sf.Herd(rabbits))
    best, reply = sf.solve(rules), sf.best_reply([stats.geom(0.3)], rules, turns=3 * rabbits)
    low, high = best.bounds()
    assert shown(r"proved to (\S+)>", best) >= high - low
    assert shown(r"(\S+e-\d+)", sf.compare([best])) >= high - low
    low, high = reply.bounds()
    assert shown(r"error under (\S+)\)", reply) >= high - low
    race = sf.race([best.turns()] * 2, turn_limit=5)
    assert shown(r"truncation error (\S+)\)", race) >= race.truncation_error


def test_wide_bounds_are_shown_rounded_outwards(solved):
    low, high = solved(SLOW).bounds()
    assert shown(r"between (\S+)", solved(SLOW)) <= low
    assert shown(r"and (\S+) turns", solved(SLOW)) >= high
