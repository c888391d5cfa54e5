"""Saved games: what is written reads back, what people type is read, and slips name their line."""

import pickle
import random

import pytest
from hypothesis import given
from hypothesis import strategies as st

import superfarmer_math as sf
from superfarmer_math import Exchange, Herd, Rules, Table
from superfarmer_math.table.saved import files
from tests.places import FIXTURES
from tests.random_rules import small_rules
from tests.table.test_table import random_step

FIXTURE = FIXTURES / "game_v1.txt"


@pytest.fixture(scope="module")
def path(tmp_path_factory):
    return tmp_path_factory.mktemp("games") / "game.txt"


@pytest.fixture
def typed(path):
    def read(text, encoding="utf-8"):
        path.write_bytes(text.encode(encoding))
        return Table.from_file(path)

    return read


def reads_back(table, path):
    table.to_file(path)
    back = Table.from_file(path)
    assert (back, back.record, back.opening) == (table, table.record, table.opening)
    return back


@given(small_rules() | st.sampled_from(Rules.PRESETS).map(Rules.preset), st.integers(0, 2**32))
def test_every_moment_of_any_game_reads_back(path, rules, seed):
    chance = random.Random(seed)
    seats = chance.randint(1, 4)
    herds = [[chance.randint(0, n // seats) for n in rules.stock.counts] for _ in range(seats)]
    table = Table(seats, rules, herds=[Herd(*h) for h in herds], play_on=chance.random() < 0.7)
    for _ in range(20):
        if chance.random() < 0.25:
            reads_back(table, path)
        if not table.is_over:
            table, _ = random_step(table, chance)
    reads_back(table, path)


def test_a_strategy_that_asked_an_empty_stock_reads_back_and_replays(path):
    def wants_rabbits(herd):
        return herd.sheep > 0 and Exchange("1 sheep", "6 rabbits")

    herds = ["2 sheep", "60 rabbits"]
    table = sf.simulate([wants_rabbits] * 2, games=1, seed=1, herds=herds, turn_limit=3).game(0)
    assert (table.record[0].exchange, table.record[0].short_of) == (None, ("rabbit",))
    assert table.opening.replay(reads_back(table, path).record) == table


def test_the_first_version_still_opens():
    table = Table.from_file(FIXTURE)
    assert table.rules == Rules.preset("badger").replace(stock={"rabbit": 30})
    assert table.notes == {"players": "Zofia, Søren, Ann # 3", "place": " two\nlines"}
    assert (table.turn, table.seat, table.places, table.has_exchanged) == (3, 2, (0,), True)
    assert table.herds == (Herd(), Herd(9, 3, 1), Herd(4, 2, 1))
    assert [move.joker or move.fills for move in table.record if move.herd.badger] == [
        "sheep",
        "horse",
    ]


@pytest.mark.parametrize(
    "turn",
    [
        "6 rabbits for 1 sheep; sheep rabbit",
        "Turn 1, seat 0: exchanges 6 rabbits for 1 sheep; rolls sheep and rabbit. Now 2 sheep.",
        "seat 0: Exchange six rabbits for a sheep, roll Sheep, Rabbit  # lucky",
        "\x1b[32m6 rabbits for 1 sheep;\x1b[0m sheep\u00a0rabbit\x1a",
        "wymień 6 królików na owcę; owca i królik",
        "6 kaniner for et får; FÅR og kanin",
        "6 rabbits->sheep; sheep-rabbit",
        "1. 6 rabbits for 1 sheep then sheep/rabbit",
        "\tturn 1  seat 0  6 rabbits for 1 sheep and rolled sheep + rabbit",
    ],
)
def test_a_turn_as_people_type_it(typed, turn):
    start = Table(2, herds=["6 rabbits", "nothing"])
    expected = start.exchange(Exchange("6 rabbits", "1 sheep")).roll("sheep", "rabbit")
    assert typed(f"Players = 2\nStart 0: 6 rabbits\n\n{turn}").record == expected.record


@pytest.mark.parametrize(
    ("encoding", "faces"),
    [("utf-16", "świnia świnia"), ("cp1250", "świnia świnia"), ("cp1252", "gris gris # næste")],
)
def test_as_windows_saves_it(typed, encoding, faces):
    assert typed(f"players: 1\r\nrules: Dynamic\r\n{faces}\r\n", encoding).herd == Herd(1, 0, 1)


@pytest.mark.parametrize(
    ("lines", "message"),
    [
        ("6 rabbits for 1 pig; pig pig", "Line 3: Seat 0, turn 1: .* not of equal worth"),
        ("pig pig\n1 pig for 2 sheep", "Line 4: Seat 1, turn 1: .* more than the player holds"),
        ("6 rabbits for 1 sheep; 1 sheep for 6 rabbits", "Line 3: .* one exchange"),
        ("6 rabbits for 1 sheep\npig pig", "Line 4: Seat 0 has not rolled"),
        ("pig pig; sheep sheep", "Line 3: The turn was over before 'sheep sheep'"),
        ("wolf wolf", "Line 3: .* cannot show wolf and wolf"),
        ("rabit pig", "Line 3: .* Did you mean 'rabbit'"),
        ("pig", "Line 3: A roll shows two faces"),
        ("roll pig pig pig", "Line 3: A roll shows two faces"),
        ("seat 1: pig pig", "Line 3: It says seat 1, but turn 1 of seat 0 is due"),
        ("turn 2: pig pig", "Line 3: It says turn 2"),
        ("turn 1:", "Line 3: It has no exchange and no roll"),
        ("no exchange\npig pig", "Line 3: It has no exchange and no roll"),
        ("pig pig. Now 2 pigs", "Line 3: .* to 6 rabbits, 1 pig, but the line says 2 pigs"),
        ("pig pig. Seat 0 finishes", "Line 3: .* not complete"),
        ("pig pig; joker pig", "Line 3: .* needs the badger"),
        ("6 rabbits for 1 sheep, pig pig", 'Line 3: .* needs ";" before it'),
        ("joker pig", "Line 3: The joker counts once"),
        ("joker wins", "Line 3: The joker does not complete"),
        ("offers 6 rabbits for 1 sheep to seat 1", "Line 3: Write an offer as"),
        ("6 rabbits for 1 sheep with seat 1", "Line 3: .* more than seat 1 holds"),
        ("pig pig\nrules: dynamic", 'Line 4: Give "rules" once, above the first turn'),
        ("players: 3", 'Line 3: Give "players" once'),
        ("playon: perhaps", "Line 3: Unknown answer"),
        ("rulez: classic", "Line 3: Unknown setting 'rulez'. Did you mean 'rules'"),
        ("start 2: 1 pig", "Line 3: There is no seat 2"),
        ("start 1: 60 rabbits", "Line 3: .* more than the stock"),
        ("rules:\nfox_leaves = 1", 'Line 3: .* "end rules"'),
        ("rules:\nfox_leaves = 1\ndoubles =\nend rules", "not valid TOML.*line 5"),
        ("version: 2\nnew: thing", "Line 3: .* version 2, newer .* Upgrade"),
    ],
)
def test_a_slip_names_the_file_the_line_and_the_rule(typed, lines, message):
    with pytest.raises(sf.BadInput, match=f"game.txt: .*{message}"):
        typed(f"players: 2\nstart 0: 6 rabbits\n{lines}")


def test_a_turn_after_the_end_is_refused(typed):
    with pytest.raises(sf.BadInput, match="Line 6: The game was over"):
        typed('players: 1\nrules:\n goal = "1 pig"\nend rules\npig pig\npig pig')


@given(st.text(max_size=20))
def test_notes_stay_text_and_stay_with_the_game(path, text):
    notes = {"Who": text, "seed": '"7" # pig pig', "empty": ""}
    Table(2).to_file(path, notes=notes)
    table = Table.from_file(path).roll("pig", "pig").opening
    assert reads_back(pickle.loads(pickle.dumps(table)), path).notes == notes


def test_a_failure_leaves_the_old_file(path, monkeypatch):
    Table(3).to_file(path)
    for notes in {"two words": "x"}, {"seed": 7}, "seed":
        with pytest.raises(sf.BadInput, match="note"):
            Table(2).to_file(path, notes=notes)
    assert Table.from_file(path) == Table(3)
    monkeypatch.setattr(files, "MAX_BYTES", 20)
    for call in Table(2).to_file, Table.from_file:
        with pytest.raises(sf.TooLarge, match="limit of 20 bytes"):
            call(path)
    assert "players: 3" in path.read_text()


def test_what_is_no_saved_game(typed, tmp_path):
    for text in "", "pig pig":
        with pytest.raises(sf.BadInput, match="number of its players"):
            typed(text)
    with pytest.raises(sf.BadInput, match=r"missing.txt: Cannot read it"):
        Table.from_file(tmp_path / "missing.txt")
    with pytest.raises(sf.BadInput, match="Expected the path"):
        Table.from_file(3)
