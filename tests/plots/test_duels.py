"""`won_by` draws a duel's own numbers."""

import numpy as np
import pytest
from matplotlib.figure import Figure

import superfarmer_math as sf
from tests.plots.test_plots import idle, legend_of


@pytest.fixture(scope="module")
def duel():
    """Each turn wins with a chance of 1/4, so the first seat wins 4 games in 7."""
    return sf.evaluate_duel(idle, idle, sf.Rules(goal="1 rabbit"))


def drawn(*given, **options):
    return sf.plots.won_by(*given, ax=Figure().add_subplot(), **options)


@pytest.mark.parametrize(("up_to", "last"), [(None, 10), (3, 3), (500, 500)])
def test_each_seat_has_its_curve(duel, up_to, last):
    over = 1 - (9 / 16) ** np.arange(last + 1)
    for line, share in zip(drawn(duel, up_to=up_to).lines, [4 / 7, 3 / 7], strict=True):
        assert line.get_ydata() == pytest.approx(share * over, abs=1e-6)


def test_the_legend_has_proved_bounds_and_names_as_text(duel):
    assert legend_of(drawn(duel, [r"$\nonsense$", "Bo"])) == [
        r"first seat: $\nonsense$ (wins 57.14% to 57.15%)",
        "second seat: Bo (wins 42.85% to 42.86%)",
    ]


@pytest.mark.parametrize("wrong", [{"duel": idle}, {"names": "Bo"}, {"names": ["A"]}, {"up_to": 0}])
def test_what_cannot_be_drawn_is_refused(duel, wrong):
    with pytest.raises(sf.BadInput, match=next(iter(wrong))):
        drawn(**{"duel": duel} | wrong)
