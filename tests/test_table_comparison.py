import math
import multiprocessing
import pickle
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor

import numpy as np
import pytest

import superfarmer_math as sf
from superfarmer_math import table_comparison
from superfarmer_math.simulation.dice import SeededDice, keys_of
from superfarmer_math.support import progress
from superfarmer_math.table import Expert
from tests.games import NO_DOUBLES, SMALL

# Few rabbits, so that an expert has something to learn.
SCARCE = sf.Rules(stock="9 rabbits, 3 sheep, 2 pigs", goal="1 rabbit, 1 sheep, 1 pig")
SEVERAL = sf.Rules(stock="7 rabbits, 2 sheep", goal="1 sheep", exchanges_per_turn=2)


@pytest.fixture
def short_training(monkeypatch):
    monkeypatch.setattr(table_comparison, "_TRAINING_GAMES", 2_000)


def with_intervals(figures):
    return [(each.value, each.low, each.high) for each in figures]


def check_against_simulate(row, player, sample, seed):
    played = sf.simulate([player] * row.players, games=sample, seed=seed, play_on=False)
    expected = played.mean_length, played.win_shares[0], played.win_shares[-1]
    assert with_intervals(row[2:5]) == with_intervals(expected)
    assert row.unfinished == played.unfinished / sample < row.unfinished.high


def test_the_classic_rows_are_those_of_the_shipped_experts(classic):
    table = sf.compare_tables(["classic"], [2, 4], sample=200, seed=3, solver=lambda _: classic)
    assert [(row.name, row.players, row.seated, row.against_solo) for row in table] == [
        ("classic", seats, "shipped experts", None) for seats in (2, 4)
    ]
    for row in table:
        check_against_simulate(row, Expert(None, row.players, solution=classic), 200, 3)


def test_a_house_rule_gets_experts_that_beat_the_best_solo_play(solved, short_training):
    (row,) = sf.compare_tables({"scarce": SCARCE}, 3, sample=300, seed=4)
    assert (row.name, row.seated) == ("scarce", "trained experts")
    assert row.against_solo.low > 1 / 3
    expert = Expert.train(SCARCE, 3, games=2_000, seed=4, start=Expert(None, 3))
    check_against_simulate(row, expert, 300, 4)


def test_a_weak_expert_is_never_seated(solved, monkeypatch):
    def idle(herd):
        return None

    monkeypatch.setattr(Expert, "train", lambda *_, **__: idle)
    (row,) = sf.compare_tables([SCARCE], 2, sample=300)
    assert row.seated == "best solo play: a trained expert did not beat it"
    assert row.against_solo.high < 0.5
    check_against_simulate(row, solved(SCARCE), 300, 0)


def test_an_expert_that_is_only_as_good_is_not_seated(monkeypatch):
    monkeypatch.setattr(Expert, "train", lambda *_, solution, **__: solution)
    (row,) = sf.compare_tables([SCARCE], 2, sample=10)
    assert row.seated == "best solo play: a trained expert did not beat it"


@pytest.mark.parametrize(
    ("rules", "options", "seats", "why"),
    [
        (SCARCE, {}, 1, "perfect alone"),
        (SEVERAL, {}, 3, "several exchanges"),
        (SCARCE.replace(goal="1 rabbit", start="1 rabbit"), {}, 2, "the start has won"),
        (SMALL, {"never_get": ["big_dog"]}, 2, "never_get"),
    ],
)
def test_where_no_expert_fits_the_best_solo_play_is_seated(solved, rules, options, seats, why):
    best = solved(rules, **options)
    (row,) = sf.compare_tables([best], [seats], sample=50, seed=2)
    assert row.seated.startswith("best solo play: ")
    assert why in row.seated
    check_against_simulate(row, best, 50, 2)


def test_rules_that_are_not_sure_to_be_won_are_not_sampled():
    no_pig, unsure = sf.compare_tables([SCARCE.replace(stock={"pig": 0}), NO_DOUBLES], 2)
    assert no_pig[2:] == (math.inf, 0, 0, 1, None, "nobody: the goal cannot be held")
    assert (unsure.turns, unsure.seated) == (math.inf, "nobody: no strategy is sure to win")
    assert all(map(math.isnan, unsure[3:6]))


@pytest.mark.parametrize("preset", sf.Rules.PRESETS)
def test_training_starts_from_the_nearest_preset(preset):
    rules = sf.Rules.preset(preset)
    house = rules.with_chance("fox", 0.1).replace(stock={"rabbit": 30})
    assert table_comparison._nearest_preset(house) == rules


def test_rules_meet_the_same_dice_and_are_solved_once():
    asked = []
    games = {"plain": SEVERAL, "unused horse": SEVERAL.replace(worth={"horse": 60})}
    table = sf.compare_tables(
        games, iter([2, 1]), sample=40, solver=lambda rules: asked.append(rules) or sf.solve(rules)
    )
    assert [row[:2] for row in table] == [(name, seats) for name in games for seats in (2, 1)]
    assert [row[1:] for row in table[:2]] == [row[1:] for row in table[2:]]
    assert asked == list(games.values())


def test_a_seed_repeats_trained_experts_in_threads(short_training):
    here = sf.compare_tables([SCARCE], [3], sample=200, seed=7)
    with ThreadPoolExecutor(2) as pool:
        there = sf.compare_tables([SCARCE], [3, 3], sample=200, seed=7, executor=pool)
    assert here[0].seated == "trained experts"
    assert list(there) == [here[0]] * 2
    assert repr(pickle.loads(pickle.dumps(here))) == repr(here)


@pytest.mark.slow
def test_a_seed_repeats_trained_experts_in_another_process():
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
        there = sf.compare_tables([SCARCE], [3], sample=200, seed=7, executor=pool)
    assert there[0].seated == "trained experts"
    assert there == sf.compare_tables([SCARCE], [3], sample=200, seed=7)


def test_a_failing_game_stops_a_plain_call_but_not_an_executor():
    def fussy(rules):
        if rules == SCARCE:
            raise sf.NotConverged("Too slow.")
        return sf.solve(rules)

    games = {"bad": SCARCE, "good": SEVERAL}
    with pytest.raises(sf.NotConverged, match=r"^bad with 2 players: Too slow"):
        sf.compare_tables(games, 2, solver=fussy)
    with ThreadPoolExecutor(1) as pool:
        with pytest.warns(UserWarning, match="bad with 2 players failed: Too slow") as warned:
            table = sf.compare_tables(games, 2, sample=20, solver=fussy, executor=pool)
        with pytest.raises(sf.NoAnswer, match="Too slow"):
            sf.compare_tables([SCARCE], 2, solver=fussy, executor=pool)
    assert warned[0].filename == __file__
    assert table.caption.endswith("\nbad with 2 players failed: Too slow.")
    assert all(map(math.isnan, table[0][2:6]))
    assert table[1] == sf.compare_tables({"good": SEVERAL}, 2, sample=20)[0]


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"games": "classic"}, "Expected a list"),
        ({"games": []}, "nothing to compare"),
        ({"games": [SCARCE, "clasic"]}, "rules 2: "),
        ({"games": [SCARCE, sf.Rules(stock={"rabbit": 9999})]}, "rules 2: .*past the limit"),
        ({"games": [SCARCE, SCARCE.replace(start="1 pig")]}, "rules 2 with 3 players: Seat 2"),
        ({"players": []}, "Give numbers of players"),
        ({"players": "24"}, "whole number, not '24'"),
        ({"players": [2, 0]}, "at least 1"),
        ({"players": [2, 7]}, "limit of 6"),
        ({"sample": 0}, "The sample"),
        ({"seed": -1}, "The seed"),
        ({"executor": 2}, "executor must be"),
        ({"solver": "quick"}, "solver must be"),
    ],
)
def test_bad_input_is_refused_before_any_work(changes, message):
    good = {"games": [SCARCE], "players": [2, 3], "solver": lambda _: pytest.fail("It began.")}
    with pytest.raises(sf.BadInput, match=message):
        sf.compare_tables(**good | changes)


def test_progress_counts_the_tables(monkeypatch):
    steps = []
    monkeypatch.setattr(progress, "report", steps.append)
    sf.compare_tables([SEVERAL], [1, 2], sample=5)
    assert [step for step in steps if "tables" in step] == [f"{n} of 2 tables" for n in range(3)]


def test_a_margin_reaches_the_farther_end_and_an_open_interval_says_so():
    share, sure = sf.Estimate(0.25, 0.24, 0.2611), sf.Estimate(0.0, 0.0, 0.0)
    row = table_comparison.ComparedTable(
        "a", 2, sf.Estimate(30.0, 29.0, math.inf), share, sure, share, None, "us"
    )
    shown = table_comparison._Tables([row]).to_text().splitlines()[1]
    assert " ".join(shown.split()) == "a 2 30.0 or more 25.0% ± 1.2 0.0% 25.0% ± 1.2 - us"
    assert "± about" in repr(sf.compare_tables([SEVERAL], 2, sample=20))


def test_dice_with_other_numbers_of_sides_still_meet_nearly_the_same_rolls():
    usual, where = sf.Rules(), (keys_of(1, range(50_000)), np.zeros(1, np.uint64))
    rolls = SeededDice(usual).outcomes(*where)
    assert (SeededDice(usual, aligned=True).outcomes(*where) == rolls).all()
    other = usual.with_chance("fox", 0.085)
    aligned = SeededDice(other, aligned=True).outcomes(*where)
    assert (aligned == rolls).mean() > 0.95
    chances = [float(roll.chance) for roll in other.rolls()]
    assert np.bincount(aligned) / len(aligned) == pytest.approx(chances, abs=0.006)
