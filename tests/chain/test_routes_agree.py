"""The fraction, the float, the distribution and the generating function tell the same story."""

import math
from fractions import Fraction

import numpy as np
import pytest
import sympy
from hypothesis import assume, given

from superfarmer_math import NoAnswer, evaluate
from tests.random_play import FEWER, chain_of, plays
from tests.random_rules import small_rules


def as_fraction(number):
    return Fraction(int(number.p), int(number.q))


def assert_routes_agree(chain):
    turns, z = chain.turns(), sympy.Symbol("z")
    function = chain.generating_function(z)
    above, below = (sympy.Poly(side, z, domain="QQ") for side in sympy.fraction(function))
    ever = above(1) / below(1)
    assert float(ever) == pytest.approx(chain.chance_of_winning(), rel=1e-9)
    assert turns.cdf(10**12) == pytest.approx(float(ever), rel=1e-9)
    assert turns.cdf(9) == pytest.approx(float(turns.exact_cdf(9)), rel=1e-12, abs=0)
    assert turns.sf(200) == pytest.approx(float(1 - turns.exact_cdf(200)), rel=1e-9, abs=0)
    halved = turns.pmf(range(200)) @ 0.5 ** np.arange(200)
    assert halved == pytest.approx(float(function.subs(z, sympy.S.Half)), rel=1e-9)
    if ever < 1:
        assert chain.expected_turns() == turns.mean() == math.inf
        assert chain.bounds() == (math.inf, math.inf)
        with pytest.raises(NoAnswer):
            chain.exact()
        return

    # From above = G * below and G(1) = 1, differentiated once and twice.
    slope = (above.diff()(1) - below.diff()(1)) / below(1)
    bend = (above.diff().diff()(1) - below.diff().diff()(1) - 2 * slope * below.diff()(1)) / below(
        1
    )
    low, high = chain.bounds()
    assert low <= chain.exact() == as_fraction(slope) <= high
    assert low <= chain.expected_turns() == turns.mean() <= high <= low * (1 + 3e-9)
    assert turns.exact_var() == as_fraction(bend + slope - slope**2)
    assert turns.var() == pytest.approx(float(turns.exact_var()), rel=1e-8)
    if high < 1000:
        assert turns.sf(range(50_000)).sum() == pytest.approx(low, rel=1e-8)


@FEWER
@given(plays(max_herds=80))
def test_for_any_strategy(play):
    assert_routes_agree(chain_of(play))


@FEWER
@given(rules=small_rules(max_herds=80))
def test_for_the_best_strategy(solved, rules):
    best = solved(rules)
    assume(best.expected_turns() < math.inf)
    assert_routes_agree(best.chain())
    assert best.chain().exact() == best.exact() == evaluate(best, rules).exact()
    assert best.turns().mean() == pytest.approx(best.expected_turns(), rel=1e-9)
