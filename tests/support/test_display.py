"""What users wrote stays text, and no printed bound or error claims more than was proved."""

import collections
import math
import pickle
import re
import threading
from fractions import Fraction

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import stats

import superfarmer_math as sf
from superfarmer_math.support import files, progress
from superfarmer_math.support.display import ErrorBound, bound_text, printable
from superfarmer_math.support.listing import Listing
from tests.games import SLOW

ACTING = ["\x1b[2J", "\x1b]0;title\x07", "\x9b2J", "\r", "\x08", "\u202e", "\u2066", "\udc80"]


@pytest.mark.parametrize("code", ACTING, ids=ascii)
def test_no_code_reaches_a_table_an_error_or_the_status_line(code, monkeypatch):
    row = collections.namedtuple("Row", "name names")
    table = Listing([row(f"a{code}\nb", (code, code))], f"about {code}")
    error = pickle.loads(pickle.dumps(sf.BadInput(f"No {code}.")))
    shown, done = [], threading.Event()
    monkeypatch.setattr(progress, "_QUIET_SECONDS", 0)
    monkeypatch.setattr(progress, "_show", lambda text: (shown.append(text[1:]), done.set()))
    progress._draw(progress.Status(code), done)
    for text in table.to_text(), repr(table), table._repr_html_(), str(error), shown[0]:
        assert text.replace("\n", "").isprintable()
        assert ascii(code)[1:-1] in text
    assert len(table.to_text().splitlines()) == 3
    assert table[0].name == f"a{code}\nb"


def test_names_in_any_script_are_left_alone():
    text = "Łucja, Søren, 小明, a\u200cb, 👩\u200d🌾, C:\\games\u00a0"
    assert printable(text) == text
    assert printable("a\n\x1b", lines=True) == "a\n\\x1b"
    assert printable(printable("a\n\x1b")) == "a\\n\\x1b"


@pytest.mark.parametrize("name", ["a\0b", "\0", "\ud800"], ids=ascii)
def test_a_path_that_no_file_can_have(name, tmp_path):
    for path in name, tmp_path / name:
        with pytest.raises(sf.BadInput, match="no file's name"), files.replacing(path):
            pass
        with pytest.raises(sf.BadInput, match="no file's name"), files.reading(path, "rules"):
            pass
    assert not list(tmp_path.iterdir())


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
