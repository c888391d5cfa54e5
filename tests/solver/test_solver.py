import math
import os
import pickle
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, reject
from hypothesis import strategies as st

import superfarmer_math as sf
from superfarmer_math.model import limits
from superfarmer_math.solver import finite_horizon, policy_iteration
from superfarmer_math.solver.solution import values_of
from tests.games import NO_DOUBLES, NO_HORSE, SMALL, SMALL_BADGER
from tests.naive import all_herds, naive_values
from tests.random_rules import herds_of, small_rules


def test_the_classic_game(classic):
    assert classic.expected_turns() == pytest.approx(33.064441574732, abs=1e-11)
    assert classic.core_size == 1_115_033
    assert str(classic.best_exchange("6 rabbits, 1 pig")) == "1 pig for 6 rabbits and 1 small dog"
    assert classic(sf.Herd(horse=1)).give == sf.Herd(horse=1)


def test_a_won_herd_needs_no_turn_and_a_winning_exchange_one(classic):
    won, wins_next = sf.Herd(1, 1, 1, 1, 1), sf.Herd(horse=2)
    assert (classic.expected_turns(won), classic.bounds(won)) == (0, (0, 0))
    assert classic.best_exchange(won) is None
    assert not classic.advise(won)
    assert classic.expected_turns(wins_next) == 1
    assert classic.rules.has_won(classic.rules.after_exchange(wins_next, classic(wins_next)))


@given(herds_of(sf.Rules()))
def test_advice_ranks_every_legal_choice_by_the_rules_own_roll(classic, herd):
    rules, herd = classic.rules, herd.replace(horse=0, cow=herd.cow % 3)
    choices = classic.advise(herd)
    assert {choice.exchange for choice in choices} == {None, *rules.legal_exchanges(herd)}
    assert (choices[0].exchange, choices[0].turns_lost) == (classic.best_exchange(herd), 0)
    assert [c.turns_lost for c in choices] == sorted(c.turns_lost for c in choices)
    for choice in choices[::20]:
        assert choice.leaves == rules.after_exchange(herd, choice.exchange)
        rolls = {} if rules.has_won(choice.leaves) else rules.roll_outcomes(choice.leaves)
        turns = 1 + sum(chance * classic.expected_turns(after) for after, chance in rolls.items())
        assert choice.expected_turns == pytest.approx(turns, abs=1e-11)
        assert choice.expected_turns == classic.expected_turns_rolling(choice.leaves)
        assert choice.turns_lost == pytest.approx(turns - classic.expected_turns(herd), abs=1e-11)


def test_ties_go_to_no_exchange_and_then_to_the_simplest(classic):
    rich = sf.Herd(rabbit=51, sheep=24, pig=17, small_dog=1, big_dog=2)
    for herd in rich, sf.Herd(horse=2):
        tied = [choice.exchange for choice in classic.advise(herd) if choice.turns_lost == 0]
        in_order = [None, *classic.rules.legal_exchanges(herd)]
        assert len(tied) > 1
        assert tied == [exchange for exchange in in_order if exchange in tied]
        assert classic.best_exchange(herd) == tied[0]


def test_the_number_of_threads_changes_no_bit():
    rules = SMALL_BADGER.replace(stock=sf.Herd(20, 8, 6, 4, 2, 2, 1))
    one, three = (values_of(sf.solve(rules, threads=threads)) for threads in (1, 3))
    assert np.array_equal(one.values, three.values)
    assert one.tolerance == three.tolerance


@given(st.data())
def test_advice_at_a_table_offers_just_what_the_shared_stock_allows(solved, data):
    best, herd = solved(SMALL), data.draw(herds_of(SMALL)).replace(horse=0)
    others = sf.Herd(*(data.draw(st.integers(0, n)) for n in (SMALL.stock - herd).counts))
    choices = best.advise(herd, others=others)
    assert {c.exchange for c in choices} == {None, *SMALL.legal_exchanges(herd, others=others)}
    assert all(c.leaves == SMALL.after_exchange(herd, c.exchange, others=others) for c in choices)
    assert choices[0].exchange == best.best_exchange(herd, others=others)
    assert ("solo value" in choices.caption) == bool(others)


def test_advice_mentions_the_joker(solved):
    best = solved(SMALL_BADGER)
    assert "joker" in best.advise("2 rabbits, 1 badger").caption
    assert "joker" not in best.advise("2 rabbits").caption
    assert "missing horse" in best.advise(sf.Herd(1, 1, 1, 1, badger=1)).caption


def test_the_joker_brings_a_first_horse_or_is_kept_to_win(solved):
    best = solved(SMALL_BADGER)
    assert best.best_joker(sf.Herd(badger=1), "rabbit", "horse") == "horse"
    assert best.best_joker(sf.Herd(rabbit=2), "rabbit", "horse") is None
    assert best.best_joker(sf.Herd(1, 1, 0, 1, badger=1), "pig", "pig") is None


@given(st.slices(30), st.integers(-20, 20))
def test_advice_reads_as_the_list_of_its_rows_does(classic, part, index):
    choices = classic.advise("13 rabbits, 1 sheep, 1 cow")
    rows = list(choices)
    assert len(choices) == len(rows) > 20
    assert list(choices[part]) == rows[part]
    assert choices[index] == rows[index]
    assert pickle.loads(pickle.dumps(choices)) == rows
    for outside in len(rows), -len(rows) - 1:
        with pytest.raises(IndexError):
            choices[outside]


def test_advice_goes_into_pandas(classic):
    frame = pd.DataFrame(classic.advise("6 rabbits"))
    assert list(frame.columns) == ["exchange", "leaves", "expected_turns", "turns_lost"]
    assert len(frame) == 3


def test_a_restricted_play_keeps_its_resolution_and_pays_for_it(solved):
    free, dogless = solved(SMALL), sf.solve(SMALL, never_get=["Small dogs", "big dog"])
    assert dogless.never_get == ("small_dog", "big_dog")
    assert dogless.expected_turns() > free.expected_turns() + 1
    assert not any(herd.small_dog or herd.big_dog for herd in dogless.chain().states)
    assert "never getting a big dog" in repr(dogless)


@pytest.mark.parametrize(
    ("rules", "cause"),
    [
        (NO_HORSE, "needs 1 horse, and the stock has 0"),
        (NO_DOUBLES, "never start a herd"),
        (SMALL.replace(exchanges=["6 rabbits for 1 sheep"]), "only the listed exchanges"),
    ],
)
def test_an_uncertain_win_is_infinite_and_says_why(rules, cause):
    best = sf.solve(rules)
    assert (best.expected_turns(), best.bounds()) == (math.inf, (math.inf, math.inf))
    for question in best.best_exchange, best.advise, best.exact:
        with pytest.raises(sf.NoAnswer, match=cause):
            question()
    assert best(rules.start) is None
    assert best.turns().cdf(1000) == 0
    assert "no strategy is sure to win" in repr(best)


def test_a_herd_that_can_win_but_can_also_be_wiped_out_for_good_is_infinite():
    best, herd = sf.solve(NO_DOUBLES), sf.Herd(rabbit=12, sheep=4, pig=3)
    assert sf.solve_deadline(NO_DOUBLES, 20).chance(herd) > 0.1
    assert best.expected_turns(herd) == math.inf
    assert best.expected_turns(sf.Herd(1, 1, 1, 2, big_dog=1)) == 1


@given(small_rules(max_herds=80))
def test_dice_with_thousands_of_sides_give_the_same_game(rules):
    # These are too fine for the shortcut of settled herds, so every herd is swept.
    dice = {
        die: {face: 1024 * sides for face, sides in getattr(rules, die).items()}
        for die in ("blue_die", "orange_die")
    }
    best, expected = sf.solve(rules.replace(**dice)), naive_values(rules)
    for herd in all_herds(rules):
        assert best.expected_turns(herd) == pytest.approx(expected[herd], rel=1e-9)


def test_a_first_play_that_is_already_the_best_is_valued_again_without_the_leak(monkeypatch):
    rules = sf.Rules(stock="12 rabbits", goal="12 rabbits", blue_die={"rabbit": 1, "wolf": 1})
    monkeypatch.setattr(policy_iteration, "_POOR_HERDS", 1)
    best = sf.solve(rules)
    assert best.expected_turns() == pytest.approx(float(best.exact()), rel=1e-12)


@given(small_rules(max_herds=80))
def test_extra_rounds_for_the_poorest_herds_change_no_value(rules):
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(policy_iteration, "_POOR_HERDS", 4)
        best = sf.solve(rules)
    for herd, expected in naive_values(rules).items():
        assert best.expected_turns(herd) == pytest.approx(expected, rel=1e-9)


@pytest.mark.parametrize("aim", [sf.aims.cost(), sf.aims.risk(0.005), sf.aims.unraided("wolf")])
def test_rough_rounds_change_no_value(monkeypatch, aim):
    rules = SMALL.replace(exchanges="printed")
    expected, reports = sf.optimize(rules, aim).value(), []
    monkeypatch.setattr(policy_iteration, "_POOR_HERDS", 4)
    monkeypatch.setattr(policy_iteration.progress, "report", reports.append)
    assert sf.optimize(rules, aim).value() == pytest.approx(expected, rel=1e-10)
    assert any("rough round" in report for report in reports)


@given(small_rules(max_herds=80))
def test_extra_rounds_leave_dead_and_hopeless_herds_alone(rules):
    aim = sf.aims.unraided("wolf")
    try:
        expected = sf.optimize(rules, aim)
    except sf.NotConverged:  # Play can stall for too long.
        return
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(policy_iteration, "_POOR_HERDS", 4)
        plan = sf.optimize(rules, aim)
        for herd in all_herds(rules):
            assert plan.value(herd) == pytest.approx(expected.value(herd), abs=1e-9)


@pytest.mark.parametrize("exchanges", ["rulebook", "printed"])
def test_sweeps_and_the_general_solver_value_a_play_alike(monkeypatch, exchanges):
    rules = SMALL.replace(exchanges=exchanges)
    with monkeypatch.context() as patch:
        patch.setattr(policy_iteration, "_SWEEP_FROM", 0)
        patch.delattr(policy_iteration, "solve_transient")
        swept = values_of(sf.solve(rules)).values
    monkeypatch.setattr(policy_iteration, "_REFINEMENTS", 0)  # The sweeps give up at once.
    assert values_of(sf.solve(rules)).values == pytest.approx(swept, rel=1e-11)


def test_a_list_that_makes_a_profit_is_played_to_the_full():
    exchanges = ["2 rabbits for 2 sheep, 1 pig", "1 sheep, 1 pig for 3 rabbits"]
    rules = sf.Rules(stock=sf.Herd(6, 4, 3), goal=sf.Herd(5, 3, 2), exchanges=exchanges)
    for game in rules, rules.replace(multiples=True):
        best = sf.solve(game)
        for herd, expected in naive_values(game).items():
            assert best.expected_turns(herd) == pytest.approx(expected, rel=1e-9)
        low, high = best.bounds()
        assert low < best.exact() < high


def test_failing_to_converge_raises(monkeypatch):
    monkeypatch.setattr(policy_iteration, "MAX_ROUNDS", 2)
    with pytest.raises(sf.NotConverged, match="after 2 rounds"):
        sf.solve(SMALL)


def test_a_game_too_slow_for_floats_raises():
    die = {"rabbit": 1, "wolf": 1_000_000}
    rules = sf.Rules(stock=sf.Herd(rabbit=9), goal="9 rabbits", blue_die=die, orange_die=die)
    with pytest.raises(sf.NotConverged, match="too slow"):
        sf.solve(rules)


@pytest.mark.parametrize(
    ("changes", "size"),
    [
        ({"stock": sf.Herd(600, 240, 200, 120, 60, 4, 2)}, "3,223,250,334,315 herds"),
        ({"stock": sf.Herd(rabbit=5000)}, "5,000 animals"),
        ({"worth": {"horse": 100_000}}, "bundles"),
    ],
)
def test_rules_too_large_are_refused_with_the_size_and_the_limit(changes, size):
    with pytest.raises(sf.TooLarge, match=f"{size}.*limit of"):
        sf.solve(sf.Rules(**changes))


def test_a_core_too_large_is_refused(monkeypatch):
    monkeypatch.setattr(limits, "MAX_CORE", 1000)
    with pytest.raises(sf.TooLarge, match="3,363 herds that one exchange does not win"):
        sf.solve(SMALL)


@pytest.mark.parametrize(
    ("ask", "cause"),
    [
        (lambda best: best.expected_turns(sf.Herd(rabbit=13)), "more than the stock of 12"),
        (lambda best: best.advise("1 badger"), "no badger"),
        (lambda best: best.advise("7 rabbits", others=sf.Herd(rabbit=6)), "together hold 13"),
        (lambda best: best.bounds(7), "must be a Herd"),
        (lambda best: best.best_joker(sf.Herd(), "rabbit", "wolff"), "Did you mean 'wolf'"),
        (lambda _: sf.solve("classic"), "Rules.preset"),
        (lambda _: sf.solve(SMALL, threads=0), "at least 1"),
        (lambda _: sf.solve(SMALL, never_get=["dgo"]), "Unknown animal"),
        (lambda _: sf.solve_deadline(SMALL, finite_horizon.MAX_TURNS + 1), "limit of 10,000"),
    ],
)
def test_bad_questions_name_their_cause(solved, ask, cause):
    with pytest.raises(sf.BadInput, match=cause):
        ask(solved(SMALL))


@pytest.mark.skipif(not hasattr(os, "fork"), reason="needs fork")
def test_a_forked_child_can_solve_after_its_parent():
    program = (
        "import os, superfarmer_math as sf\n"
        "rules = sf.Rules(stock=sf.Herd(12, 4, 3, 2, 1, 1, 1))\n"
        "turns = sf.solve(rules).expected_turns()\n"
        "if os.fork() == 0: os._exit(7 * (sf.solve(rules).expected_turns() == turns))\n"
        "print(os.waitstatus_to_exitcode(os.wait()[1]))"
    )
    assert subprocess.check_output([sys.executable, "-c", program], timeout=200).strip() == b"7"


def test_advice_takes_the_other_players_herds_as_a_list(classic):
    apart = classic.advise("1 sheep", others=[sf.Herd(30), "27 rabbits"])
    assert apart == classic.advise("1 sheep", others=sf.Herd(57)) != classic.advise("1 sheep")


def test_the_turns_once_the_dice_are_due_have_bounds(solved):
    best = solved(SMALL)
    low, high = best.expected_turns_rolling().bounds()  # The start has nothing to exchange.
    assert low <= best.exact() <= high < low + 1e-9


# With lopsided dice a play lingers, and rounding makes equal choices look unequal.
TIED = sf.Rules(
    stock=sf.Herd(3, 1, 1, 1),
    goal="1 cow",
    worth={"sheep": 3, "pig": 2, "cow": 4, "horse": 4, "small_dog": 2, "big_dog": 6},
    blue_die={"rabbit": 1, "pig": 90, "cow": 1},
    orange_die={"rabbit": 90, "pig": 1, "cow": 90, "wolf": 1},
    fox_leaves=2,
    wolf_spares=["small_dog"],
    predator_order="attack_only",
    exchanges="one_kind",
)
TURNS = 92 * 182 / 90  # Every herd waits for a pair of cows.


def test_equal_choices_do_not_take_turns_for_ever():
    low, high = sf.solve(TIED).bounds()
    assert low <= TURNS <= high < low + 1e-9


@pytest.mark.parametrize(
    ("aim", "value"),
    [(sf.aims.cost(turn=2), 2 * TURNS), (sf.aims.risk(1e-9), TURNS), (sf.aims.risk(-1e-9), TURNS)],
)
def test_nor_do_they_for_another_aim(aim, value):
    assert sf.optimize(TIED, aim).value() == pytest.approx(value, rel=1e-6)


@given(small_rules(max_herds=40, lopsided=True))
def test_the_bounds_hold_the_exact_value(rules):
    try:
        best = sf.solve(rules)
    except sf.NotConverged as error:
        assert "too slow for floats" in str(error)
        reject()
    low, high = best.bounds()
    assert low == float("inf") or low <= best.exact() <= high
