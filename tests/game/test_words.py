"""Exchanges in plain words, and Polish and Danish wherever text is read."""

import itertools
import unicodedata

import pytest
from hypothesis import given

from superfarmer_math import BadInput, Exchange, Herd, Rules, Table
from superfarmer_math.game import vocabulary
from superfarmer_math.game.pieces import FACES, PIECES
from superfarmer_math.game.vocabulary import read_name
from tests.random_rules import herds_of

WITHOUT_KEYS = str.maketrans("ąćęłńóśźżåø", "acelnoszzao") | {ord("æ"): "ae"}
AS_TWO_LETTERS = WITHOUT_KEYS | str.maketrans({"å": "aa", "ø": "oe"})


def as_typed(text):
    """In each letter case and Unicode form, and without diacritics."""
    spellings = text, text.translate(WITHOUT_KEYS), text.translate(AS_TWO_LETTERS)
    for spelling, case in itertools.product(spellings, (str.lower, str.upper, str.title)):
        yield from (unicodedata.normalize(form, case(spelling)) for form in ("NFC", "NFD"))


@given(*[herds_of(Rules.preset("badger"))] * 2)
def test_text_and_code_give_the_exchange_back(give, get):
    exchange = Exchange(give, get)
    assert Exchange.parse(str(exchange)) == Exchange.parse(repr(exchange)) == exchange


@pytest.mark.parametrize(
    "text",
    [
        "6 rabbits for a sheep",
        " trade six rabbits for one sheep! ",
        "I give my 6 rabbits for sheep.",
        "6 rabbits -> 1 sheep",
        "rabbit=6 \u2192 sheep=1",
        "6 rabbits to a sheep",
        "buy a sheep with 6 rabbits",
        "get a sheep for 6 rabbits",
        "give 6 rabbits, get 1 sheep",
        "sell 6 rabbits and buy a sheep",
        "6 królików za owcę",
        "wymień sześć królików na jedną owcę",
        "kupuję owcę za 6 królików",
        "6 kaniner for 1 får",
        "jeg bytter seks kaniner til ét får",
        "køb et får for seks kaniner",
        "I want a sheep for 6 rabbits",
        "I'd like a sheep for 6 rabbits, please",
        "I\u2019ll have a sheep for half a dozen rabbits",
        "I want to trade 6 rabbits for a sheep",
        "I would like to buy a sheep with my 6 rabbits",
        "Can I have a sheep for 6 rabbits?",
        "Could you give me a sheep for 6 rabbits?",
        "can you get me a sheep for 6 rabbits?",
        "would you like to buy 6 rabbits for a sheep?",
        "let me buy a sheep for 6 rabbits",
        "dasz owcę za 6 królików?",
        "kan du give mig et får for 6 kaniner?",
        "6 rabbits -> my sheep",
        "sell me a sheep for 6 rabbits",
        "I'll give you 6 rabbits for your sheep",
        "Will you take 6 rabbits for a sheep?",
        "a sheep for my 6 rabbits",
        "I want a sheep in exchange for 6 rabbits",
        "I have 6 rabbits and I want a sheep",
        "I want a sheep. I pay 6 rabbits.",
        "pay for a sheep with 6 rabbits",
        "for 6 rabbits I get a sheep",
        "use 6 rabbits to buy a sheep from the stock",
        "turn 6 rabbits into a sheep",
        "I sold 6 rabbits for a sheep",
        "let's swap 6 rabbits for a sheep",
        "chcę owcę za 6 królików",
        "wymienić 6 królików na 1 owcę",
        "chciałabym wymienić 6 królików na owcę",
        "chcę 6 królików zamienić na owcę",
        "chcę 6 królików na owcę",
        "wymień mi 6 królików na owcę",
        "czy mogę kupić owcę za sześć królików?",
        "poproszę owcę w zamian za 6 królików",
        "proszę o owcę za 6 królików",
        "daj mi owcę za 6 królików",
        "dam ci 6 królików za owcę",
        "za 6 królików chcę owcę",
        "za owcę dam 6 królików",
        "owcę kupuję za 6 królików",
        "płacę sześcioma królikami za owcę",
        "kupiłam owcę, zapłaciłam sześcioma królikami",
        "jeg vil gerne have et får for 6 kaniner",
        "jeg vil gerne bytte 6 kaniner ud med et får",
        "må jeg få et får for 6 kaniner?",
        "jeg får et får for 6 kaniner",
        "giv mig et får i bytte for 6 kaniner",
        "jeg giver 6 kaniner og får et får",
        "jeg købte et får for 6 kaniner",
    ],
)
def test_an_exchange_as_players_say_it(text):
    for typed in as_typed(text):
        assert Exchange.parse(typed) == Exchange(Herd(rabbit=6), Herd(sheep=1)), typed


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "Write an exchange as"),
        ("6 rabbits", "Write an exchange as"),
        ("6 rabbits for", "Write an exchange as"),
        ("6 rabbits = 1 sheep", "Write an exchange as"),
        ("1 pig for 2 sheep for 12 rabbits", "Write an exchange as"),
        ("buy a pig and get a cow", "Write an exchange as"),
        ("6 kaniner to får", "Write an exchange as"),
        ("a pig, I give 12 rabbits", "Write an exchange as"),
        ("you give 12 rabbits for a pig", "Write an exchange as"),
        ("I do not want a pig for 12 rabbits", "Write an exchange as"),
        ("nie chcę świni za 12 królików", "Write an exchange as"),
        ("a pig for sheep", "How many sheep"),
        ("krowa za swinie", "How many swinie"),
        ("2 pigs for rabbits", "How many rabbits"),
        ("6 rabits for a sheep", "Did you mean 'rabbit'"),
        ("6 królikuw za owcę", "Did you mean 'rabbit'"),
        ("owca za psa", "Which dog"),
        (6, "short text"),
    ],
)
def test_an_exchange_that_cannot_be_read_says_why(text, cause):
    with pytest.raises(BadInput, match=cause):
        Exchange.parse(text)


@pytest.mark.parametrize(
    ("text", "herd"),
    [
        ("6 królików, 2 owce i 1 świnia", Herd(6, 2, 1)),
        ("5 świń, 5 owiec, 5 krów oraz 2 konie", Herd(0, 5, 5, 5, 2)),
        ("trzydzieści sześć królików, koń, borsuk", Herd(36, horse=1, badger=1)),
        ("dwa małe psy i duży pies", Herd(small_dog=2, big_dog=1)),
        ("pies mały: 3, owca: 1", Herd(sheep=1, small_dog=3)),
        ("owca, świnia, krowa", Herd(0, 1, 1, 1)),
        ("2 køer og 1 lille hund", Herd(cow=2, small_dog=1)),
        ("to får, tre grise, en hest og grævlingen", Herd(0, 2, 3, horse=1, badger=1)),
        ("seksogtredive kaniner og to små hunde", Herd(36, small_dog=2)),
        ("gris, den store hund", Herd(pig=1, big_dog=1)),
        ("2 large dogs", Herd(big_dog=2)),
        ("nic", Herd()),
        ("sześcioma królikami", Herd(6)),
        ("dwudziestoma pięcioma owieczkami i dwoma małymi pieskami", Herd(0, 25, small_dog=2)),
        ("trzem konikom, jednemu dużemu psu", Herd(horse=3, big_dog=1)),
        ("seks og tredive kaniner", Herd(36)),
        ("2 kaniner og får: 2", Herd(2, 2)),
    ],
)
def test_a_herd_in_its_players_words(text, herd):
    for typed in as_typed(text):
        assert Herd.parse(typed) == herd, typed


@pytest.mark.parametrize(
    "text",
    [
        "króliki",
        "owce",
        "małe psy",
        "psy duże",
        "får",
        "køer",
        "smalldogs",
        "1 cow to pigs",
        "1 lis",
    ],
)
def test_no_count_is_guessed(text):
    with pytest.raises(BadInput):
        Herd.parse(text)


def test_no_word_has_two_meanings_but_the_one_that_is_known():
    meanings = {}
    for word, cells in vocabulary.WORDS.items():
        for form in [word, *vocabulary.forms(" ".join(cells))]:
            for typed in as_typed(form):
                meanings.setdefault(vocabulary.plain(typed), set()).add(word)
                if word in PIECES + FACES:
                    assert read_name(typed, PIECES + FACES, "name") == word
    assert [form for form in meanings if len(meanings[form]) > 1] == ["to"]


def test_faces_keys_and_lists_take_the_same_words():
    rules = Rules()
    assert rules.after_roll({"Króliki": 3, "świnie": 1}, "WILK", "ræv") == Herd()
    assert rules.after_roll("3 kaniner", "kanin", "krolik")["kaniner"] == 5
    assert Rules(wolf_spares="koń i mały pies", stock={"large dog": 2}) == rules


@pytest.mark.parametrize("text", ["chcę świnię za 12 królików", "wymienić 12 królików na 1 świnię"])
def test_wanting_and_exchanging_are_read_the_same_way_round(text):
    assert Exchange.parse(text) == Exchange(Herd(rabbit=12), Herd(pig=1))


@pytest.mark.parametrize(
    "text",
    [
        *(f"{bullet}6 rabbits\n{bullet}1 pig\n" for bullet in ("- ", "-", "* ", "+ ", "  • ")),
        "\u2013 6 królików,\r\n\u2013 świnia.",
        "1. 6 rabbits\n2. a pig",
        "1) rabbits: 6\n\n2) pigs: 1",
        "My herd:\n- rabbits - 6\n- pigs - 1",
        "• 6 rabbits • 1 pig",
    ],
)
def test_a_herd_may_be_a_list(text):
    assert Herd.parse(text) == Herd(rabbit=6, pig=1)


@pytest.mark.parametrize("text", ["6 rabbits\n-1 pig", "- -1 pig", "6. pig", "2 pigs:\n- 1 cow"])
def test_a_count_is_never_taken_for_a_bullet(text):
    with pytest.raises(BadInput):
        Herd.parse(text)


@pytest.mark.parametrize("marks", ["\u0301\u0316", "\u0f73", "\uff9e\u0301"])
def test_a_heap_of_combining_marks_is_refused_before_it_is_sorted(marks, monkeypatch):
    text, normalize = "a" + marks * 30_000, unicodedata.normalize

    def only_short(form, given):
        assert len(given) < 10_000
        return normalize(form, given)

    monkeypatch.setattr(unicodedata, "normalize", only_short)
    readers = vocabulary.plain, vocabulary.translated, Rules.preset, Herd().__getitem__
    for read in *readers, lambda text: vocabulary.decoded(text.encode()):
        with pytest.raises(BadInput, match="combining marks"):
            read(text)


@pytest.mark.parametrize(
    "text",
    [
        "I have 3 rabbits and 2 sheep",
        "mam 3 króliki i 2 owce",
        "jeg har tre kaniner og to får",
        "- rabbits x3\n- sheep x 2",
    ],
)
def test_a_herd_as_people_tell_or_tally_it(text):
    assert Herd.parse(text) == Herd(3, 2)


@pytest.mark.parametrize(
    ("text", "page", "herd"),
    [
        ("sześć świń, mały pies, owcę", "cp1250", Herd(sheep=1, pig=6, small_dog=1)),
        ("1 duży pies", "cp1250", Herd(big_dog=1)),
        ("1 ŚWINIA", "cp1250", Herd(pig=1)),
        ("2 køer", "cp1252", Herd(cow=2)),
        ("2 små hunde", "cp1252", Herd(small_dog=2)),
    ],
)
def test_a_few_words_in_an_old_code_page(tmp_path, text, page, herd):
    (path := tmp_path / "house.toml").write_text(f'start = "{text}"', page)
    assert Rules.from_file(path).start == herd


@pytest.mark.parametrize(
    ("names", "page"),
    [("Søren, Bjørn", "cp1252"), ("Łukasz, Małgosia", "cp1250"), ("Søren, Łucja", "utf-8")],
)
def test_players_keep_their_names(tmp_path, names, page):
    (path := tmp_path / "game.txt").write_text(f"players: 2\nnote seats: {names}\n", page)
    assert Table.from_file(path).notes == {"seats": names}


def test_the_first_accent_may_come_late_in_a_long_file():
    text = "rabbit sheep\n" * 20_000 + "får får\n"
    assert vocabulary.decoded(text.encode()) == text
