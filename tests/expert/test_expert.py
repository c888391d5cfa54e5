"""The expert as users meet it: its play, its advice, its files and its errors."""

import io
import json
import os
import pickle
import subprocess
import sys
import zipfile

import numpy as np
import pytest

import superfarmer_math as sf
from superfarmer_math import Herd, Rules, Table
from superfarmer_math.game.pieces import PIECES
from superfarmer_math.multiplayer.solved_players import Solved
from superfarmer_math.table import Expert, Offer
from tests.places import FIXTURES

FIXTURE = FIXTURES / "expert_v1.npz"
HOUSE = Rules(
    stock=Herd(rabbit=6, sheep=2, pig=2, small_dog=1),
    goal=Herd(rabbit=1, sheep=1, pig=1),
    worth={"sheep": 3, "pig": 6, "small_dog": 3},
    fox_leaves=1,
    badger=True,
)
SEVERAL = HOUSE.replace(exchanges_per_turn=2)
JOKER_HAS_WON = Table(3, HOUSE, herds=["1 rabbit, 1 sheep, 1 badger", "0", "0"])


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


def test_the_array_calls_answer_as_the_single_ones(expert, tables):
    tables = [*(table for table in tables if table.winner is None), JOKER_HAS_WON]
    actions = sf.table.TableModel(HOUSE, 3).actions
    played = [actions[number] for number in expert.best_actions(tables)]
    assert played == list(map(expert.choose_exchange, tables))
    chances = [np.roll(expert.chances(table), -table.seat) for table in tables]
    assert expert.values(tables) == pytest.approx(np.array(chances))


def test_a_table_that_is_over_has_no_action_and_a_sure_winner(expert):
    herds = [["6 rabbits", "0", "0"], ["5 rabbits", "2 pigs", "1 rabbit, 1 sheep, 1 pig"]]
    tables = np.array([[Herd.parse(herd).counts for herd in table] for table in herds])
    assert expert.best_actions(tables)[1] == 0  # The joker became a third pig.
    assert expert.values(tables)[1].tolist() == [0, 0, 1]
    assert expert.values(tables[1:]).tolist() == [[0, 0, 1]]
    assert (expert.best_actions(tables[:0]).shape, expert.values(tables[:0]).shape) == (
        (0,),
        (0, 3),
    )


def test_named_columns_are_read_by_name(expert):
    frame = pytest.importorskip("pandas").DataFrame(0, range(3), PIECES[::-1])
    frame.loc[0, "sheep"] = 2
    table = Table(3, HOUSE, herds=["2 sheep", "0", "0"])
    assert expert.values([frame]).tolist() == expert.values([table]).tolist()


def test_a_joker_that_has_won_gets_no_advice(expert):
    assert expert.advise(JOKER_HAS_WON) == []
    assert "already won, by its joker" in repr(expert.advise(JOKER_HAS_WON))
    assert expert.chances(JOKER_HAS_WON) == (1, 0, 0)


def test_it_keeps_to_a_limit_on_holding_however_large_the_stock(tmp_path):
    rules = HOUSE.replace(stock=HOUSE.stock.replace(rabbit=10**5), hold_at_most={"rabbit": 4})
    Expert.train(rules, 2, games=300).save(tmp_path / "limited")
    expert = Expert.load(tmp_path / "limited")
    rows = expert.advise(Table(2, rules, herds=["1 rabbit, 1 sheep", "4 rabbits"]))
    assert max(row.leaves.rabbit for row in rows) == 4
    run = sf.simulate([expert, expert], games=200, seed=1)
    assert [run.game(number).winner for number in range(5)] == run.winners[:5].tolist()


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


@pytest.mark.parametrize("more", [-2, 0, 3])
def test_weights_carry_over_to_another_stock(expert, more):
    from superfarmer_math.expert.features import STOCK, Layout
    from superfarmer_math.expert.training import carried_over

    most = HOUSE.stock.rabbit
    rules = HOUSE.replace(stock={"rabbit": most + more})
    old = np.split(expert._fit.weights.embeddings, Layout(HOUSE).first[1:-1])
    new = np.split(carried_over(expert._fit, rules).embeddings, Layout(rules).first[1:-1])
    rabbits = [min(count, most) for count in range(most + more + 1)]
    for feature, (before, after) in enumerate(zip(old, new, strict=True)):
        assert np.array_equal(after, before[rabbits] if feature in (0, STOCK) else before)
    assert Expert.train(rules, 2, games=10, start=expert).rules == rules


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


def archive_of(members, packing=zipfile.ZIP_DEFLATED):
    with zipfile.ZipFile(file := io.BytesIO(), "w", packing, compresslevel=1) as archive:
        for name, data in members.items():
            archive.writestr(name, data)
    return file.getvalue()


def repacked(packing, change=lambda data: data):
    with zipfile.ZipFile(FIXTURE) as old:
        return archive_of({name: change(old.read(name)) for name in old.namelist()}, packing)


def claims_terabytes(data):
    return data.replace(b"(32,), }" + b" " * 12, b"(32000000000000,), }")


def test_a_compressed_file_reads_like_a_plain_one(tmp_path):
    (tmp_path / "small.npz").write_bytes(repacked(zipfile.ZIP_DEFLATED))
    twins = (weights_of(Expert.load(path), tmp_path) for path in (FIXTURE, tmp_path / "small.npz"))
    assert len(set(twins)) == 1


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
        (lambda: rewritten({"rules": SEVERAL.to_toml()}), "exchanges_per_turn=2"),
        (lambda: rewritten({"rules": "a." * 10_000 + "b = 1"}), "dots"),
        (lambda: rewritten({"notes": " " * 5_000_000}), "header.*past the limit"),
        (lambda: archive_of({"embeddings.npy": bytes(20_000_000)}), "unpacks.*past the limit"),
        (lambda: archive_of(dict.fromkeys(map(str, range(101)), b"")), "members, past the limit"),
        (lambda: FIXTURE.read_bytes() + bytes(16_000_000), "past the limit"),
        (lambda: repacked(zipfile.ZIP_BZIP2), "damaged"),
        (lambda: repacked(zipfile.ZIP_STORED, claims_terabytes), "damaged"),
    ],
)
def test_a_bad_file_is_refused_with_its_name_and_the_cause(make, cause, tmp_path):
    (tmp_path / "bad.npz").write_bytes(make())
    with pytest.raises(sf.BadInput, match=f"bad.npz: .*{cause}"):
        Expert.load(tmp_path / "bad.npz")


@pytest.mark.parametrize(
    ("call", "cause"),
    [
        (lambda e, best: Expert(HOUSE, 2), "only for the four editions.*Expert.train"),
        (lambda e, best: Expert(Rules(), 1), "at least 2"),
        (lambda e, best: Expert(Rules(), 7), "limit of 6"),
        (lambda e, best: Expert("classic", 2), "Expected Rules"),
        (lambda e, best: Expert(Rules(), 2, solution=best), r"must be solve\(Rules\(\)\)"),
        (lambda e, best: Expert.load("no such file"), "Cannot read it"),
        (lambda e, best: Expert.load("a\0b"), "no file's name can"),
        (lambda e, best: e.save("a\0b"), "no file's name can"),
        (lambda e, best: Expert(Rules(exchanges_per_turn="any")), "exchanges_per_turn='any'"),
        (lambda e, best: Expert.train(SEVERAL), "exchanges_per_turn=2"),
        (lambda e, best: Expert.train(HOUSE, 2, against=e), "for 3 players, but the table seats 2"),
        (lambda e, best: Expert.train(HOUSE, 2, against=best), "against must be an Expert"),
        (lambda e, best: e.values(np.zeros((1, 2, 8), int)), r"shape \(n, 3, 8\)"),
        (lambda e, best: e.best_actions(np.full((1, 3, 8), 4)), "Row 0"),
        (lambda e, best: Expert.train(HOUSE, 2, games=0), "at least 1"),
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


@pytest.mark.slow
def test_the_weights_do_not_depend_on_the_threads_of_blas(tmp_path):
    train = (
        f"import sys; from superfarmer_math import *; table.Expert.train({HOUSE!r}, 6, games=600)"
    )
    for threads in "12":
        limits = {f"{name}_NUM_THREADS": threads for name in ("OPENBLAS", "MKL", "OMP")}
        command = sys.executable, "-c", f"{train}.save(sys.argv[1])", tmp_path / threads
        subprocess.run(command, env=os.environ | limits, check=True)
    assert (tmp_path / "1").read_bytes() == (tmp_path / "2").read_bytes()
