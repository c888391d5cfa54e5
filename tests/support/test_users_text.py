"""What users wrote stays text on a terminal, and a path that no file can have is bad input."""

import collections
import pickle
import threading

import pytest

import superfarmer_math as sf
from superfarmer_math.support import files, progress
from superfarmer_math.support.display import printable
from superfarmer_math.support.listing import Listing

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
