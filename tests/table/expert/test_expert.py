"""The expert as users meet it: its play, its advice, its files and its errors."""

import io
import json
import pickle
import zipfile

import numpy as np
import pytest

import superfarmer_math as sf
from superfarmer_math import Herd, Rules, Table
from superfarmer_math.table import Expert, Offer, Solved
from tests.places import FIXTURES

FIXTURE = FIXTURES / "expert_v1.npz"
HOUSE = Rules(
    stock=Herd(rabbit=6, sheep=2, pig=2, small_dog=1),
    goal=Herd(rabbit=1, sheep=1, pig=1),
    worth={"sheep": 3, "pig": 6, "small_dog": 3},
    fox_leaves=1,
    badger=True,
)


@pytest.fixture(scope="module")
def best(solved):
    return solved(HOUSE)


@pytest.fixture(scope="module")
def expert(best):
    return Expert.train(HOUSE, 3, games=600, seed=1, solution=best)


def tables_of(game):
    """The table at the start of each turn of a finished game."""
    table = game.opening
    for move in game.record:
        yield table
        table = table.replay([move])


@pytest.fixture(scope="module")
def tables(expert, best):
    run = sf.simulate([expert, best, expert], games=5, seed=1)
    return [table for number in range(5) for table in tables_of(run.game(number))]


def test_the_array_path_plays_the_games_of_the_plain_one(expert, best):
    run = sf.simulate([expert, best, expert], games=200, seed=2)
    games = [run.game(number) for number in range(25)]  # It raises if any choice differs.
    assert [game.winner for game in games] == run.winners[:25].tolist()
    assert any(move.joker for game in games for move in game.record if move.seat != 1)


def test_advice_lists_every_choice_and_begins_with_the_one_played(expert, tables):
    for table in tables:
        if table.winner is not None or HOUSE.wins_with_joker(table.herd):
            continue
        rows = expert.advise(table)
        assert sorted(row.exchange for row in rows if row.exchange) == sorted(
            table.legal_exchanges()
        )
        assert rows[0].exchange == expert.choose_exchange(table)
        assert rows[0].chance == pytest.approx(expert.chances(table)[table.seat], abs=1e-6)
        assert [row.chance_lost for row in rows] == sorted(rows[0].chance - r.chance for r in rows)
        for row in rows[:12]:
            after = table.exchange(row.exchange)
            if after.winner is not None:
                assert row.chance == 1
            elif row.exchange:
                assert row.leaves == after.herd
                chance = min(expert.chances(after)[table.seat], rows[0].chance)
                assert row.chance == pytest.approx(chance, abs=1e-6)


def test_after_the_first_win_it_plays_as_the_solution(expert, best, tables):
    later = [table for table in tables if table.winner is not None]
    assert any(Solved(best).choose_exchange(table) for table in later)
    for table in later:
        assert expert.choose_exchange(table) == Solved(best).choose_exchange(table)
        assert expert.chances(table)[table.winner] == 1
        assert expert.advise(table) == []


def test_chances_follow_the_seats_and_say_that_they_are_estimated(expert):
    herds = ["5 rabbits, 1 pig", "0", "1 sheep"]
    chances = expert.chances(Table(3, HOUSE, herds=herds))
    assert sum(chances) == pytest.approx(1)
    passed = Table(3, HOUSE, herds=["0", "1 rabbit, 1 pig", "1 sheep"]).roll("cow", "horse")
    turned = Table(3, HOUSE, herds=["1 rabbit, 1 pig", "1 sheep", "0"])
    assert expert.chances(passed) == pytest.approx(np.roll(expert.chances(turned), 1))
    assert "estimated" in repr(chances)
    assert "estimated" in repr(expert.advise(turned))


def test_it_takes_an_offer_that_wins_and_refuses_one_that_loses(expert):
    offer = Offer(sf.Exchange("1 sheep", "3 rabbits"), to=1)
    assert expert.accepts(Table(3, HOUSE, herds=["1 sheep", "4 rabbits, 1 pig", "0"]), offer)
    assert not expert.accepts(Table(3, HOUSE, herds=["2 sheep, 1 pig", "6 rabbits", "0"]), offer)


def weights_of(expert, folder):
    expert.save(folder / "expert.npz")
    return (folder / "expert.npz").read_bytes()


def test_a_seed_gives_the_same_weights_and_a_start_is_left_as_it_was(expert, best, tmp_path):
    before = weights_of(expert, tmp_path)
    one, again, other = (
        Expert.train(HOUSE, 2, games=200, seed=seed, start=expert, solution=best)
        for seed in (1, 1, 2)
    )
    assert weights_of(one, tmp_path) == weights_of(again, tmp_path)
    assert one.chances(Table(2, HOUSE)) != other.chances(Table(2, HOUSE))
    assert weights_of(expert, tmp_path) == before


def test_a_saved_or_pickled_expert_answers_exactly_as_before(expert, best, tables, tmp_path):
    expert.save(tmp_path / "weights")
    for twin in (
        Expert.load(tmp_path / "weights", solution=best),
        pickle.loads(pickle.dumps(expert)),
    ):
        assert (twin.rules, twin.players) == (HOUSE, 3)
        assert [twin.chances(t) for t in tables[:20]] == [expert.chances(t) for t in tables[:20]]


def test_a_file_of_version_1_still_gives_its_estimates(best):
    table = Table(2, HOUSE, herds=["4 rabbits, 1 small dog", "1 rabbit, 1 sheep"])
    assert Expert.load(FIXTURE, solution=best).chances(table)[0] == pytest.approx(0.73689, abs=1e-4)


def rewritten(header=None, **arrays):
    """The fixture with some fields of its header, or some arrays, replaced."""
    with np.load(FIXTURE) as archive:
        members = dict(archive) | arrays
    members["header"] = json.dumps(json.loads(members["header"].item()) | (header or {})).encode()
    np.savez(file := io.BytesIO(), **members)
    return file.getvalue()


def flipped(data):
    return data[:5000] + bytes([data[5000] ^ 1]) + data[5001:]


def swollen():
    with zipfile.ZipFile(
        file := io.BytesIO(), "w", zipfile.ZIP_DEFLATED, compresslevel=1
    ) as archive:
        archive.writestr("embeddings.npy", bytes(20_000_000))
    return file.getvalue()


@pytest.mark.parametrize(
    ("make", "cause"),
    [
        (lambda: b"", "damaged"),
        (lambda: FIXTURE.read_bytes()[:-100], "damaged"),
        (lambda: flipped(FIXTURE.read_bytes()), "damaged"),
        (lambda: rewritten(bias=np.array([{}] * 32)), "damaged"),
        (lambda: rewritten(bias=np.full(32, np.nan)), "'bias' holds a number that no training"),
        (lambda: rewritten({"rules": Rules().to_toml()}), "for its rules, 'embeddings' should be"),
        (lambda: rewritten({"format": "other"}), "another kind of file"),
        (lambda: rewritten({"version": 2}), "version 2.*Upgrade"),
        (lambda: rewritten({"players": 7}), "number of players is 7"),
        (swollen, "past the limit"),
    ],
)
def test_a_bad_file_is_refused_with_its_name_and_the_cause(make, cause, tmp_path):
    (tmp_path / "bad.npz").write_bytes(make())
    with pytest.raises(sf.BadInput, match=f"bad.npz: .*{cause}"):
        Expert.load(tmp_path / "bad.npz")


@pytest.mark.parametrize(
    ("call", "cause"),
    [
        (lambda e, best: Expert(HOUSE, 2), "only for the four presets.*Expert.train"),
        (lambda e, best: Expert(Rules(), 1), "at least 2"),
        (lambda e, best: Expert(Rules(), 7), "limit of 6"),
        (lambda e, best: Expert("classic", 2), "Expected Rules"),
        (lambda e, best: Expert(Rules(), 2, solution=best), r"must be solve\(Rules\(\)\)"),
        (lambda e, best: Expert.load("no such file"), "Cannot read it"),
        (lambda e, best: Expert.train(HOUSE, 2, games=0), "at least 1"),
        (lambda e, best: Expert.train(Rules(), 2, start=e), "trained on the stock"),
        (lambda e, best: Expert.train(HOUSE.replace(start="2 sheep"), 2), "more than the stock"),
        (lambda e, best: e.chances(Table(2, HOUSE)), "for 3 players, but the table seats 2"),
        (lambda e, best: e.advise(Table(3)), r"made for .* but the table plays Rules\(\)"),
        (lambda e, best: e.advise(Herd()), "Expected a Table"),
        (lambda e, best: sf.simulate([best, e]), "Seat 1, before turn 1: .* for 3 players"),
    ],
)
def test_bad_input_is_refused_with_its_cause(expert, best, call, cause):
    with pytest.raises(sf.BadInput, match=cause):
        call(expert, best)


def test_a_game_that_nobody_can_win_has_nothing_to_learn():
    with pytest.raises(sf.NoAnswer, match="the stock lacks it"):
        Expert.train(HOUSE.replace(goal="1 horse", badger=False), 2)
