"""Files in the Polish and the Danish code page, whichever of the two they are taken for."""

import pytest

from superfarmer_math import Herd, Rules, Table
from superfarmer_math.game import rules_file, vocabulary

PAGES = [(vocabulary.POLISH, "cp1250", "cp1252"), (vocabulary.DANISH, "cp1252", "cp1250")]


@pytest.mark.parametrize(("language", "page", "other"), PAGES)
def test_every_word_means_the_same_in_the_wrong_page(language, page, other):
    for cell in (cells[language] for cells in vocabulary.WORDS.values()):
        for form in vocabulary.forms(cell):
            for word in form, form.upper():
                misread = word.encode(page).decode(other, "replace")
                if "\ufffd" not in misread:  # A page that lacks one of the bytes is never guessed.
                    assert vocabulary.plain(misread) in vocabulary.typed(cell), word


def test_rules_are_the_same_in_the_wrong_page():
    text = 'start = "sześć świń, mały pies, owcę"\n[stock]\nduży pies = 1'
    rules = Rules(**rules_file.from_text(text.encode("cp1250").decode("cp1252")))
    assert rules == Rules(start=Herd(sheep=1, pig=6, small_dog=1), stock={"big_dog": 1})
    assert rules_file.from_bytes('start = "2 køer"'.encode("cp1252"))["start"] == Herd(cow=2)


@pytest.mark.parametrize(
    ("names", "page"),
    [("Søren, Bjørn", "cp1252"), ("Łukasz, Małgosia", "cp1250"), ("Søren, Łucja", "utf-8")],
)
def test_players_keep_their_names(tmp_path, names, page):
    (path := tmp_path / "game.txt").write_text(f"players: 2\nnote seats: {names}\n", page)
    assert Table.from_file(path).notes == {"seats": names}


def test_a_name_in_another_language_is_left_alone():
    assert vocabulary.normalized("Jiří, Inês", "NFC") == "Jiří, Inês"


def test_the_first_accent_may_come_late_in_a_long_file():
    text = "rabbit sheep\n" * 20_000 + "får får\n"
    assert vocabulary.decoded(text.encode()) == text
