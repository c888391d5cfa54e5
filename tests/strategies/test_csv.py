"""A strategy written to CSV and read back, also after a spreadsheet or a person has had it."""

import csv
import io
import pickle
from fractions import Fraction

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import superfarmer_math as sf
from superfarmer_math import Exchange, Herd, Rules, evaluate
from superfarmer_math.strategies import by_turn, from_csv, mix
from superfarmer_math.strategies import csv as reader
from tests.places import FIXTURES
from tests.random_play import ArbitraryPlay
from tests.random_rules import small_rules

pytestmark = pytest.mark.usefixtures("few_repeats")

TINY = Rules(stock=Herd(4, 2, 1), goal=Herd(1, 1, 1), worth={"sheep": 2, "pig": 4})
BADGER = TINY.replace(badger=True)
HEADER = "rabbit,sheep,pig,give,get"


def hesitant(herd, turn):
    """What strategy_v2.csv holds."""
    exchange = sf.strategies.winning_exchange(TINY, herd) or sf.strategies.buy(TINY, herd, "sheep")
    return (
        exchange if turn > 3 or not exchange else {exchange: Fraction(1, 3), None: Fraction(2, 3)}
    )


@pytest.fixture(scope="module")
def path(tmp_path_factory):
    return tmp_path_factory.mktemp("strategy") / "play.csv"


@settings(max_examples=20)
@given(
    small_rules(max_herds=60, holding=True),
    st.sampled_from(["plain", "turns", 0.5, Fraction(1, 7), 1 / 3]),
)
@pytest.mark.slow
def test_a_strategy_read_back_is_the_same(path, rules, shape):
    first, second = ArbitraryPlay(rules, 1), ArbitraryPlay(rules, 2)
    if shape == "turns":
        strategy = by_turn(lambda herd, turn: (first if turn % 2 else second)(herd), 3)
    else:
        strategy = first if shape == "plain" else mix({first: shape, second: 1 - shape})
    judged = evaluate(strategy, rules, joker=first.best_joker)
    sf.export.strategy_csv(judged, path)
    again = evaluate(from_csv(path, rules))
    assert again.chain().herds_after(6) == pytest.approx(judged.chain().herds_after(6), rel=1e-12)
    assert again.expected_turns() == pytest.approx(judged.expected_turns(), rel=1e-9)
    if shape != 1 / 3:
        assert again.turns().exact_cdf(6) == judged.turns().exact_cdf(6)


def test_the_stored_files_keep_their_value(solved):
    plain = from_csv(FIXTURES / "strategy_v1.csv", BADGER)
    assert evaluate(pickle.loads(pickle.dumps(plain))).exact() == solved(BADGER).exact()
    expected = evaluate(by_turn(hesitant, steady_from=4), TINY).exact()
    assert evaluate(from_csv(FIXTURES / "strategy_v2.csv", TINY)).exact() == expected


def saved(rows, encoding="utf-8", **dialect):
    text = io.StringIO()
    csv.writer(text, **dialect).writerows(rows)
    return text.getvalue().encode(encoding)


def cells(change):
    return lambda rows: saved([list(map(change, row)) for row in rows], delimiter=";")


@pytest.mark.parametrize(
    "save",
    [
        lambda rows: saved(rows, "utf-8-sig", delimiter=";"),
        lambda rows: saved(rows, "utf-16", delimiter="\t"),
        lambda rows: saved(rows, quoting=csv.QUOTE_ALL, lineterminator="\r"),
        lambda rows: saved([["Moja strategia, żółta"], [], *rows, [""] * 5], "cp1250"),
        lambda rows: saved([["", *row[::-1], "note"] for row in rows]),
        lambda rows: saved([rows[0], *rows[:0:-1], rows[1]]),
        lambda rows: b"```csv\n" + saved(rows) + b"```",
        lambda rows: b"Here it is:\n\n  ~~~\n" + saved(rows) + b"  ~~~\n\nGood luck, then.\n",
        cells(lambda cell: f"{cell},00" if cell.isdigit() else cell.replace(".", ",")),
        cells(lambda cell: f" {cell.upper().replace('_', ' ')} "),
        cells(lambda cell: cell.replace("1 in 3", "1/3").replace("1 in 1", "100%")),
    ],
)
@pytest.mark.parametrize(("name", "rules"), [("v1", BADGER), ("v2", TINY)])
def test_a_spreadsheet_changes_nothing(path, save, name, rules):
    fixture = FIXTURES / f"strategy_{name}.csv"
    path.write_bytes(save(list(csv.reader(fixture.read_text("utf-8").splitlines()))))
    assert evaluate(from_csv(path, rules)).exact() == evaluate(from_csv(fixture, rules)).exact()


def test_a_typed_file_and_a_herd_that_it_lacks(path):
    path.write_text(f"{HEADER}\n0,0,0\n2, 0, 0, 2 rabbits, a sheep\n")
    strategy = from_csv(path, TINY)
    assert (strategy("nothing"), strategy("2 rabbits")) == (None, Exchange("2 rabbits", "1 sheep"))
    with pytest.raises(
        sf.StrategyError, match=r"play\.csv does not list the herd Herd\(rabbit=1\)"
    ):
        strategy("1 rabbit")
    with pytest.raises(sf.StrategyError, match="does not list"):
        evaluate(strategy)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "no header"),
        ("PK\x03\x04\x00\x00", "no header.*save it as CSV"),
        ("rabbit,sheep,give,get\n0,0,,", "no column pig"),
        (f"{HEADER},pig\n", "line 1: .*two columns named pig"),
        (f"{HEADER}\n0,0,0\n1.5,0,0", "line 3: .*rabbit must hold a whole number"),
        (f"{HEADER}\n,1,0", "line 2: .*whole number"),
        (f"{HEADER}\n5,0,0", "line 2: .*more than the stock"),
        (f"{HEADER}\n2,0,0,2 rabbits,1 pig", "line 2: .*equal worth"),
        (f"{HEADER}\n2,0,0,2 rabbits,", "line 2: .*empty side"),
        (f"{HEADER}\n2,0,0,2 rabits,1 sheep", "line 2: .*rabits"),
        (f"{HEADER}\n2,1,0,2 rabbits, 1 sheep,1 pig", "line 2: .*lost its quotes"),
        (f"{HEADER},expected_turns\n2,0,0", "line 2: .*cut short"),
        (f"{HEADER}\n2,0,0\n2,0,0,2 rabbits,1 sheep", "line 3: Line 2 says otherwise"),
        (f"{HEADER},chance\n2,0,0,,,0.5\n2,0,0,2 rabbits,1 sheep,0.4", r"line 2: .*sum to 0\.9"),
        (f"{HEADER},chance\n2,0,0,,,01-Mar", "line 2: A chance is written"),
        (f"{HEADER},chance\n2,0,0,,,0.5/{10**400}", "line 2: A chance is written"),
        (f"```\n{HEADER}\n0,0,0\n9,0,0\n```", "line 4: .*more than the stock"),
        (f"{HEADER},turn\n2,0,0,,,0", "line 2: .*at least 1"),
        (f"{HEADER},joker\n2,0,0,,,pig", "line 2: .*joker is written"),
        (f"{HEADER},joker\n2,0,0,,,pig+pig: pig", "line 2: .*needs the badger"),
    ],
)
def test_a_bad_file_names_the_line(path, text, message):
    path.write_text(text)
    with pytest.raises(sf.BadInput, match=message):
        from_csv(path, TINY)


def test_a_bad_path_and_a_doubtful_number(path):
    with pytest.raises(sf.BadInput, match="Cannot read"):
        from_csv(path.with_name("none.csv"))
    with pytest.raises(sf.BadInput, match="no file's name"):
        from_csv("a\0b")
    with pytest.raises(sf.BadInput, match="Expected the path"):
        from_csv(None)
    path.write_text(f"{HEADER}\n1.000,0,0")
    assert from_csv(path, TINY)("1 rabbit") is None
    with pytest.raises(sf.BadInput, match="could be 1 or 1000"):
        from_csv(path, TINY.replace(stock={"rabbit": 2000}))


MARKS = "\u0301\u0316" * 30_000


@pytest.mark.parametrize(
    ("text", "limit"),
    [
        (lambda: f"{HEADER},joker\n0,0,0,,,pig+pig: p{MARKS}", "play.csv: .*combining marks"),
        (lambda: f"{HEADER}\n{',' * 200_000}", "characters, past the limit of 131,072"),
        (lambda: HEADER + "\n" * 4_000_001, "lines, past the limit of 4,000,000"),
    ],
)
def test_costly_text_is_refused_before_it_is_read(path, text, limit):
    path.write_text(text(), "utf-8")
    with pytest.raises(sf.TooLarge, match=limit):
        from_csv(path, TINY)


def test_a_huge_file_is_refused_by_its_size_and_long_notes_are_not_read(path, monkeypatch):
    path.write_text(f"{HEADER},{'a' * 9000}\n0,0,0,,,{'b' * 9000}", "utf-8")
    assert from_csv(path, TINY)("nothing") is None
    monkeypatch.setattr(reader, "MAX_BYTES", 1000)
    with pytest.raises(sf.TooLarge, match="bytes, past the limit of 1,000"):
        from_csv(path, TINY)


def test_a_files_name_stays_text(path):
    (named := path.with_name("a\u202eb.csv")).write_text(HEADER)
    strategy = from_csv(named, TINY)
    assert f"{strategy!r}{mix({strategy: 1})!r}".isprintable()
