"""An exact number's formats, against those of decimals and floats."""

import copy
import decimal
import itertools
import pickle
import sys
from decimal import Decimal
from fractions import Fraction

import pytest
import sympy
from hypothesis import given
from hypothesis import strategies as st

from superfarmer_math.chain.exact_number import ExactNumber
from superfarmer_math.support.errors import BadInput

LAYOUTS = ["", "12", "<9", "*^+14", "=+12", " ", ",", "0>9", "0=13,", "010", "+012,", "z"]
FLOATS = [0.5, -2.5, 1.0, 100.0, 999.5, -(2.0**-14), 2.0**-13, 1234567.875, 2.0**70]


def test_decimals_are_laid_out_as_a_decimals():
    assert (
        f"{ExactNumber(0):.2e} {ExactNumber(2, 3):.3} {ExactNumber(2, 3):f}"
        == "0.00e+00 0.667 0.666667"
    )
    for layout, places, style, number in itertools.product(
        LAYOUTS, [".0", ".1", ".3", ".25"], "eEfFgG%", FLOATS
    ):
        wanted = layout + places + style
        assert format(ExactNumber(number), wanted) == format(Decimal(number), wanted), wanted


@given(st.floats(allow_nan=False, allow_infinity=False), st.integers(0, 30), st.sampled_from("efg"))
def test_it_rounds_as_a_float_does(number, places, style):
    shown = f"{ExactNumber(number):.{places}{style}}"
    assert Decimal(shown) == Decimal(f"{number:.{places}{style}}")


def test_it_rounds_once_and_whatever_the_context():
    half, tiny = ExactNumber(1, 8), ExactNumber(1, 3**200)
    with decimal.localcontext(prec=1, rounding=decimal.ROUND_UP):
        assert [f"{each:.2f}" for each in (half - tiny, half, half + tiny)] == [
            "0.12",
            "0.12",
            "0.13",
        ]
        assert f"{half + tiny:.0%} {-half - tiny:.2g}" == "13% -0.13"


def test_a_fraction_is_aligned_as_a_number():
    number = ExactNumber(-1000, 7001)
    assert f"{number:12}|{number:*<11}|{number:^12}" == "  -1000/7001|-1000/7001*| -1000/7001 "
    assert f"{ExactNumber(3)} {ExactNumber(1, 2):>5s}" == "3   1/2"


@pytest.mark.parametrize("wrong", ["010", "<010", "010,", "010s", ".2s", "z", "d", "x", ".f"])
def test_a_format_that_could_show_another_number_is_refused(wrong):
    with pytest.raises(ValueError, match="not a format"):
        format(ExactNumber(1, 2), wrong)


@pytest.mark.parametrize("power", [0, 1, 4299, 4301, 9000])
def test_it_reads_back_at_any_size(power):
    for number in ExactNumber(-10, 7) ** power, ExactNumber(10) ** power:
        assert type(number)(str(number)) == number
        assert ExactNumber(f"{number}") == number
        assert abs(ExactNumber(number.decimal(power)) - number) <= Fraction(1, 10**power)
        assert abs(ExactNumber(f"{number:.{power}f}") - number) <= Fraction(1, 10**power)
    assert ExactNumber("-0.5") == ExactNumber("-5e-1") == Fraction(-1, 2)


HUGE = ExactNumber(10**5000 + 1, 3 * 10**4999)


def test_a_huge_number_can_be_shown():
    limit = sys.get_int_max_str_digits()
    assert str(HUGE) == f"{HUGE}" == f"1{'0' * 4999}1/3{'0' * 4999}"
    assert repr(HUGE) == "<ExactNumber about 3.3333333333333333333: 5,001 over 5,000 digits>"
    assert f"{HUGE:8.3f} {HUGE:.2e} {HUGE:.0%} {HUGE:f}" == "   3.333 3.33e+0 333% 3.333333"
    assert HUGE.decimal(4998) == "3." + "3" * 4998
    assert len(repr(2 * HUGE - Fraction(1, 7))) < 80
    assert sys.get_int_max_str_digits() == limit


def test_a_huge_number_can_be_kept():
    protocols = range(pickle.HIGHEST_PROTOCOL + 1)
    copies = [pickle.loads(pickle.dumps(HUGE, protocol)) for protocol in protocols]
    for twin in (*copies, copy.copy(HUGE), copy.deepcopy(HUGE)):
        assert type(twin) is ExactNumber
        assert twin == HUGE


def test_it_is_a_fraction():
    third = ExactNumber(2, 6)
    assert isinstance(third, Fraction)
    assert {third} == {Fraction(1, 3)}
    assert (str(third), repr(third), str(3 * third)) == ("1/3", "ExactNumber(1, 3)", "1")
    assert (third + 0.5, 1 / third, -(third**2)) == (1 / 3 + 0.5, 3, Fraction(-1, 9))
    assert sympy.sympify(third) == sympy.Rational(1, 3)
    assert third < 0.34


def test_decimals_are_cut_and_not_rounded():
    assert [ExactNumber(-2, 3).decimal(2), ExactNumber(29, 10).decimal(0)] == ["-0.66", "2"]
    assert ExactNumber(1, 1000).decimal(4) == "0.0010"
    with pytest.raises(BadInput, match="negative"):
        HUGE.decimal(-1)


def test_remainders_and_roundings_of_a_huge_number_can_be_shown_too():
    huge = ExactNumber(10, 7) ** 6000
    for result in huge % 1, divmod(huge, 1)[1], round(huge, 5000):
        assert len(repr(result)) < 100
    assert round(ExactNumber(7, 3)) == 2


def test_a_bare_precision_counts_significant_digits_as_for_a_float():
    assert f"{ExactNumber(1000, 7):.6} {HUGE:7.3}" == "142.857    3.33"
    assert f"{ExactNumber(1000, 7)} {ExactNumber(1, 7):>4}" == "1000/7  1/7"
