"""The pictures of the questions' distributions and slopes."""

import pytest

import superfarmer_math as sf
from superfarmer_math.events import raid
from tests.chain.test_questions import RISKY, TINY, idle

figures = pytest.importorskip("matplotlib.figure")


@pytest.fixture
def ax():
    return figures.Figure().add_subplot()


def legend_of(ax):
    return [text.get_text() for text in ax.get_legend().get_texts()]


def test_a_count_is_drawn_as_a_sum(ax):
    sf.plots.lengths(idle(RISKY).total(raid()), up_to=2, ax=ax)
    assert ax.lines[0].get_ydata().tolist() == [0.5, 0.5, 0]
    assert (ax.get_xlabel(), legend_of(ax)) == ("sum over a game", ["a raid (mean 0.50)"])


def test_the_wait_for_an_event_is_no_win(ax):
    sf.plots.lengths([idle(RISKY).first(raid())], cumulative=True, ax=ax)
    assert ax.get_ylabel() == "chance by that turn"
    assert legend_of(ax) == ["a raid (chance of never: 0.5)"]


def test_the_slopes_are_bars(ax):
    rows = idle(TINY.replace(goal="3 rabbits")).sensitivity()
    sf.plots.slopes(rows, ax=ax)
    names = [label.get_text() for label in ax.get_yticklabels()]
    drawn = dict(zip(names, (bar.get_width() for bar in ax.patches), strict=True))
    assert drawn == {f"{face} ({die} die)": slope for die, face, slope in rows}
    with pytest.raises(sf.BadInput, match="sensitivity"):
        sf.plots.slopes([1, 2], ax=ax)
