"""An exact number's formats, against those of floats and fractions."""

import itertools
import sys
from fractions import Fraction

import pytest
from hypothesis import given
from hypothesis import strategies as st

from superfarmer_math.chain.exact_number import ExactNumber

LAYOUTS = ["", "12", "<9", "*^+14", "=+12", " ", "#", ",", "16_", "0>9", "0=13,"]
PADDED = ["010", "+012,", "013_", "<010", "z", "z#08"]
FLOATS = [0.0, 0.5, -2.5, 1.0, 100.0, 999.5, -(2.0**-14), 2.0**-13, 1234567.875, 2.0**70]


def test_decimals_are_laid_out_as_a_floats():
    assert f"{ExactNumber(0):.2e}" == "0.00e+00"
    for layout, places, style, number in itertools.product(
        LAYOUTS + PADDED, ["", ".0", ".1", ".3", ".25"], [*"eEfFgG%", ""], FLOATS
    ):
        if places or style:
            wanted = layout + places + style
            assert format(ExactNumber(number), wanted) == format(number, wanted), (number, wanted)


@given(st.floats(allow_nan=False, allow_infinity=False), st.integers(0, 30), st.sampled_from("efg"))
def test_it_rounds_as_a_float_does(number, places, style):
    assert f"{ExactNumber(number):.{places}{style}}" == f"{number + 0.0:.{places}{style}}"


def test_a_fraction_is_laid_out_as_a_number():
    number = ExactNumber(-1000, 7001)
    assert f"{number:12}|{number:=13_}|{-number:+}" == "  -1000/7001|- 1_000/7_001|+1000/7001"
    assert f"{ExactNumber(3):#} {ExactNumber(1, 2):>5s}" == "3/1   1/2"


@pytest.mark.skipif(sys.version_info < (3, 13), reason="Fraction has these formats from 3.13 on")
@given(st.fractions(), st.sampled_from(LAYOUTS))
def test_a_fraction_is_laid_out_as_pythons(number, layout):
    assert format(ExactNumber(number), layout) == format(number, layout)


@pytest.mark.parametrize("wrong", ["010", "<010", "010,", "010s", ".2s", "z", "d", "x", ".f"])
def test_a_format_that_could_show_another_number_is_refused(wrong):
    with pytest.raises(ValueError, match="not a format"):
        format(ExactNumber(1, 2), wrong)


@pytest.mark.parametrize("power", [0, 1, 4299, 4301, 9000])
def test_it_reads_back_at_any_size(power):
    for number in ExactNumber(-10, 7) ** power, ExactNumber(10) ** power:
        assert type(number)(str(number)) == number
        assert ExactNumber(f"{number:,}".replace(",", "")) == number
        assert abs(ExactNumber(number.decimal(power)) - number) <= Fraction(1, 10**power)
        assert abs(ExactNumber(f"{number:.{power}f}") - number) <= Fraction(1, 10**power)
    assert ExactNumber("-0.5") == ExactNumber("-5e-1") == Fraction(-1, 2)
