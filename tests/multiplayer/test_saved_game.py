"""Saved games: what is written reads back, what people type is read, and slips name their line."""

import pickle
import random
import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

import superfarmer_math as sf
from superfarmer_math import Exchange, Herd, Rules, Table, simulate, strategies
from superfarmer_math.multiplayer import saved_game as files
from tests.multiplayer.test_table import HOUSE_RULES, PRESETS, random_step, random_table
from tests.places import FIXTURES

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


def unnumbered(path):
    return re.sub(rb"version(:| =) \d+", b"version", path.read_bytes())


def reads_back(table, path):
    table.to_file(path)
    back = Table.from_file(path)
    assert (back, back.record, back.opening) == (table, table.record, table.opening)
    assert (back.story(), back.steps) == (table.story(), table.steps)
    return back


@given(HOUSE_RULES | PRESETS, st.integers(0, 2**32))
def test_every_moment_of_any_game_reads_back(path, rules, seed):
    chance = random.Random(seed)
    table = random_table(rules, chance.randint(1, 4), chance)
    for _ in range(20):
        if chance.random() < 0.25:
            reads_back(table, path)
        if not table.is_over:
            table, _ = random_step(table, chance, corrections=0.1)
    reads_back(table, path)


def test_a_strategy_that_asked_an_empty_stock_reads_back_and_replays(path):
    def wants_rabbits(herd):
        return herd.sheep > 0 and Exchange("1 sheep", "6 rabbits")

    herds = ["2 sheep", "60 rabbits"]
    table = sf.simulate([wants_rabbits] * 2, games=1, seed=1, herds=herds, turn_limit=3).game(0)
    assert (table.record[0].exchange, table.record[0].short_of) == (None, ("rabbit",))
    assert table.opening.replay(reads_back(table, path).record) == table


def test_a_game_is_written_as_it_was_but_for_the_versions(path):
    Table.from_file(FIXTURE).to_file(path)
    assert unnumbered(path) == unnumbered(FIXTURE)


def test_the_second_version_still_opens(path):
    table = Table.from_file(FIXTURES / "game_v2.txt")
    assert table.rules == Rules(exchanges_per_turn=3, hold_at_most={"small_dog": 1, "big_dog": 1})
    assert table.opening.herds == (Herd(24), Herd(sheep=3))
    assert table.herds == (Herd(1, 0, 2), Herd(4, 1, small_dog=1))
    assert (table.turn, table.seat, table.exchanges_left) == (2, 1, 1)
    assert table.record[0].exchange == Exchange("18 rabbits", "1 sheep, 1 pig")
    table.to_file(path)
    assert path.read_bytes() == (FIXTURES / "game_v2.txt").read_bytes()


@pytest.mark.parametrize(
    "table",
    [
        Table(2).correct(1, "1 pig"),
        Table(2).roll("pig", "pig").correct(1, "1 pig"),
        Table(1, herds=["1 pig"]).exchange(Exchange("1 pig", "2 sheep")).correct(0, "1 cow"),
        Table(1).correct(0, Herd(1, 1, 1, 1, 1)),
        Table(2, Rules(exchanges_per_turn=2)),
        Table(2, Rules(hold_at_most={"big_dog": 1})),
    ],
)
def test_what_the_second_version_brought_reads_back(path, table):
    reads_back(table, path)
    assert "\nversion: 2\n" in path.read_text()


@pytest.mark.parametrize(
    "line",
    [
        "Correction: seat 1 holds 7 rabbits, 1 pig.",
        "set seat 1 to 7 królików i świnia",
        "SET seat1: 7 rabbits 1 pig",
    ],
)
def test_a_correction_as_people_type_it(typed, line):
    assert typed(f"players: 2\npig pig\n{line}\ncow horse").herds == (Herd(pig=1), Herd(7, 0, 1))


@pytest.mark.parametrize("place", ["# {}", "pig pig # {}", "note a: {}", "pig{} pig"])
def test_a_heap_of_combining_marks_is_refused_unsorted(typed, path, place):
    marks = "a" + "\u0301\u0316" * 30_000
    with pytest.raises(sf.TooLarge, match="combining marks"):
        typed(f"players: 1\n{place.format(marks)}")
    with pytest.raises(sf.TooLarge, match="combining marks"):
        Table(1).to_file(path, notes={"a": marks})


def test_a_note_cannot_add_a_line_or_reach_the_terminal(path):
    notes = {
        "a": "x\npig pig",
        "b": "\x1b[2J",
        "c": "x\u2028pig pig",
        "d": "\u202ex",
        "e": "\ud800",
    }
    Table(2).to_file(path, notes=notes)
    assert path.read_text().replace("\n", "").isprintable()
    assert (Table.from_file(path), Table.from_file(path).notes) == (Table(2), notes)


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
        ("version: 3\nnew: thing", "Line 3: .* version 3, newer .* Upgrade"),
        ("set Ann 7 rabbits", "Line 3: Write a correction as"),
        ("set seat 1 to 60 rabbits", "Line 3: .* more than the stock"),
        ("pig pig; set seat 1 to 1 cow", "Line 3: The turn was over before '1 cow'"),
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


def test_a_long_turn_is_read_in_linear_time(tmp_path, monkeypatch):
    from superfarmer_math.multiplayer.live_game import LiveGame, _net_of

    handled = []
    monkeypatch.setattr(
        "superfarmer_math.multiplayer.live_game._net_of",
        lambda changes: handled.append(len(changes)) or _net_of(changes),
    )
    copy = LiveGame.copy
    monkeypatch.setattr(
        LiveGame, "copy", lambda game: handled.append(len(game.steps)) or copy(game)
    )
    steps = (
        "6 rabbits for 1 sheep; offers 1 sheep for 6 rabbits to seat 1, refused; "
        "1 sheep for 6 rabbits; set seat 1 to 7 rabbits; set seat 1 to 6 rabbits; "
    )
    (path := tmp_path / "game.txt").write_text(
        'players: 2\nrules:\nexchanges_per_turn = "any"\nstart = "6 rabbits"\nend rules\n'
        f"{steps * 100}rolls cow and horse"
    )
    (move,) = Table.from_file(path).record
    assert (len(move.steps), len(move.refused), move.exchange) == (500, 100, None)
    assert 0 < sum(handled) <= len(move.steps)


@pytest.mark.parametrize(
    ("seats", "encoding"),
    [
        ("Michał, Ola", "cp1250"),
        ("Łucja, Staś", "cp1250"),
        ("Søren, Bjørn", "cp1252"),
        ("Paweł, Åse", "utf-16-le"),
    ],
)
def test_names_survive_a_whole_game_in_any_encoding(tmp_path, seats, encoding):
    played = simulate([strategies.card] * 2, games=1, seed=1).game(0)
    played.to_file(path := tmp_path / "game.txt", notes={"seats": seats})
    path.write_bytes(path.read_text("utf-8").encode(encoding))
    assert Table.from_file(path).notes["seats"] == seats
