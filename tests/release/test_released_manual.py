"""A program that follows a released manual still runs, and prints what that manual showed."""

import doctest
from pathlib import Path

import pytest

import superfarmer_math as sf
from tests.release import manual

HERE = Path(__file__).parent

pytestmark = pytest.mark.slow

CORRECTED = {
    "exact-answers": {
        "big_dog  worth": "big_dog  worth  raids",
        "9.2185": "9.2185  0.7789",
        "36.0983": "36.0983  1.6417",
    },
}
"""For a page, each output that was wrong and the right one. The changelog explains them all."""


@pytest.fixture(autouse=True)
def quick_and_tidy(solved, monkeypatch):
    monkeypatch.setattr(sf, "solve", solved)
    yield
    pytest.importorskip("matplotlib.pyplot").close("all")


@pytest.mark.parametrize("page", sorted(HERE.glob("*/manual/*.txt")), ids=lambda page: page.stem)
def test_the_examples_print_the_same(page):
    text = page.read_text("utf-8")
    for wrong, right in CORRECTED.get(page.stem, {}).items():
        assert text.count(wrong) == 1
        text = text.replace(wrong, right)
    examples = doctest.DocTestParser().get_doctest(text, {}, page.stem, str(page), 0)
    runner = doctest.DocTestRunner(optionflags=doctest.ELLIPSIS | doctest.NORMALIZE_WHITESPACE)
    failed, attempted = runner.run(examples)
    assert attempted
    assert not failed


@pytest.mark.parametrize("page", sorted(HERE.glob("*/manual/commands.console")))
def test_the_commands_print_the_same(page, capsys):
    manual.check_commands(page.read_text("utf-8"), capsys)


@pytest.mark.parametrize("page", sorted(HERE.glob("*/manual/lesson.cells")))
def test_the_lesson_accepts_its_answers(page, capsys):
    exec(page.read_text("utf-8"), {})
    assert capsys.readouterr().out.count(": right") == 7
