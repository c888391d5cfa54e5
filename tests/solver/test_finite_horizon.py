"""Deadlines and best replies, which share one backward induction."""

import functools
import itertools
import pickle
from fractions import Fraction

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

import superfarmer_math as sf
from superfarmer_math.model.herds import as_array
from superfarmer_math.solver import finite_horizon
from tests.games import NO_HORSE, SMALL, SMALL_BADGER
from tests.naive import all_herds, naive_chances
from tests.random_rules import small_rules

TINY = sf.Rules(
    stock=sf.Herd(4, 2, 1, small_dog=1),
    goal=sf.Herd(1, 1, 1),
    worth={"sheep": 2, "pig": 4, "small_dog": 2},
)

NEVER_RESTARTS = TINY.replace(
    start="3 rabbits", blue_die={"rabbit": 5, "wolf": 1}, orange_die={"sheep": 5, "fox": 1}
)


@pytest.mark.slow
@given(small_rules(max_herds=100, holding=True, several=True))
def test_chances_agree_with_the_naive_solver(rules):
    deadline = sf.solve_deadline(rules, 4)
    for within, chances in enumerate(naive_chances(rules, 4)):
        for herd, chance in chances.items():
            assert deadline.chance(herd, within=within) == pytest.approx(chance, abs=1e-12)
            if rules.wins_with_joker(herd):
                assert not within or not deadline.advise(herd, within)
            elif within == 3 and not rules.has_won(herd):
                first = deadline.advise(herd, within)[0]
                assert first.chance == pytest.approx(chance, abs=1e-12)
                assert first.exchange == deadline.best_exchange(herd, within=within)


@pytest.mark.parametrize("rules", [SMALL, SMALL_BADGER], ids=["classic", "badger"])
def test_chances_never_fall_and_are_never_below_the_best_means(solved, rules):
    deadline = sf.solve_deadline(rules, 60)
    chances = np.array([deadline.chance(within=turns) for turns in range(61)])
    gain = chances - solved(rules).turns().cdf(np.arange(61))
    assert (np.diff(chances) >= 0).all()
    assert gain.min() > -1e-13
    assert gain.max() > 1e-3


def test_the_chance_of_failing_stays_accurate_where_winning_rounds_to_one():
    deadline = sf.solve_deadline(sf.Rules(stock=sf.Herd(rabbit=3), goal="1 rabbit"), 500)
    assert deadline.chance() == 1
    assert deadline.chance_of_failing() == pytest.approx(0.75**500, rel=1e-12, abs=0)
    low, high = deadline.bounds(within=9)
    assert low < 1 - Fraction(3, 4) ** 9 < high < low + 1e-13


def cows(count):
    """Only a cow on the blue die helps, and it brings a cow for each pair."""
    stock = sf.Herd(cow=count, horse=1)
    return sf.Rules(stock=stock, goal=sf.Herd(cow=count), start="1 horse")


def test_a_tiny_chance_is_not_taken_for_none():
    deadline, chance = sf.solve_deadline(cows(400), 13), Fraction(1, 12**13)
    assert deadline.chance() == pytest.approx(chance, rel=1e-12, abs=0)
    low, high = deadline.bounds()
    assert low < chance < high < low * (1 + 1e-12)
    choices = deadline.advise()
    assert str(deadline.best_exchange()) == str(choices[0].exchange) == "1 horse for 2 cows"
    assert choices[0].chance == choices[1].chance_lost == pytest.approx(chance, rel=1e-12, abs=0)
    assert "No choice" not in choices.caption
    assert deadline.chance(within=12) == 0
    assert pickle.loads(pickle.dumps(deadline)).chance("3 cows") == deadline.chance("3 cows")


def test_many_herds_are_each_answered_by_the_table_that_is_precise_for_them():
    deadline = sf.solve_deadline(cows(400), 13)
    herds = [sf.Herd(cow=399, horse=1), sf.Herd(horse=1), sf.Herd(), sf.Herd(cow=300)]
    best = list(deadline._exchanges(as_array(*herds), deadline.horizon + 1 - 13))
    assert best == [deadline.advise(herd)[0].exchange for herd in herds]
    assert str(best[1]) == "1 horse for 2 cows"


def test_a_tiny_chance_in_a_race_is_not_taken_for_none():
    clock = sf.best_reply([stats.randint(13, 14)], cows(400))
    assert clock.chance() == pytest.approx(12.0**-13, rel=1e-12, abs=0)
    quick = sf.best_reply([stats.geom(0.9)], cows(400))  # It has mostly won by turn 6.
    low, high = quick.bounds()
    assert 12.0**-13 * 0.1**12 < low < quick.chance() < high < low * 1.001
    assert {str(reply.best_exchange(turn=1)) for reply in (clock, quick)} == {"1 horse for 2 cows"}


@pytest.mark.parametrize(("seat", "turns_lost"), [(0, 2 * 3), (1, 4 + 3), (2, 2 * 4)])
def test_a_tiny_chance_of_losing_a_race_is_kept(seat, turns_lost):
    rules = sf.Rules(stock="1 rabbit", goal="1 rabbit")
    reply = sf.best_reply([stats.geom(1e-30)] * 2, rules, seat=seat, turns=400)
    assert reply.chance_of_failing() == pytest.approx(turns_lost * 1e-30, rel=1e-9, abs=0)


def with_rare_animals(rules):
    """The same game on dice that nearly always show the predators."""
    blue, orange = {**rules.blue_die, "wolf": 1000}, {**rules.orange_die, "fox": 1000}
    return rules.replace(blue_die=blue, orange_die=orange)


@pytest.mark.slow
@given(small_rules(max_herds=40, several=True), st.booleans())
def test_every_chance_has_nine_digits_however_small(rules, rare):
    rules = with_rare_animals(rules) if rare else rules
    deadline, chances = sf.solve_deadline(rules, 4), naive_chances(rules, 4)
    reply = sf.best_reply([stats.randint(4, 5)], rules)
    for herd, chance in chances[4].items():
        close = pytest.approx(chance, rel=1e-9, abs=0)
        assert deadline.chance(herd) == close
        assert reply.chance(herd) == close
        choices = deadline.advise(herd)
        if choices:
            assert choices[0].chance == close
            assert deadline.best_exchange(herd) == choices[0].exchange
            assert reply.best_exchange(herd, turn=1) == choices[0].exchange
        for choice in choices:
            if not rules.has_won(choice.leaves) and not choice.leaves.badger:
                rolls = rules.roll_outcomes(choice.leaves).items()
                mean = sum(share * chances[3][after] for after, share in rolls)
                assert choice.chance == pytest.approx(mean, rel=1e-9, abs=0)


@given(small_rules(max_herds=150), st.integers(0, 1))
def test_the_two_inductions_add_up_to_the_stake(rules, seat):
    plan = sf.best_reply([stats.geom(0.2)], rules, seat=seat, turns=4)
    for left, stake in enumerate(plan._stakes):
        failing, winning = plan._failing.table(left), plan._winning.table(left)
        assert failing.values - winning.values == pytest.approx(stake, abs=1e-14)
        assert failing.wins_next - winning.wins_next == pytest.approx(stake, abs=1e-14)


def test_the_joker_goes_for_a_tiny_chance():
    rules = with_rare_animals(cows(400)).replace(badger=True, joker="pairs")
    deadline, helped = sf.solve_deadline(rules, 13), 0
    for count in range(2, 30):
        joker = deadline.best_joker(sf.Herd(cow=count, badger=1), "cow", "sheep")
        plain, best = (deadline.chance(sf.Herd(cow=count + (count + n) // 2), 12) for n in (1, 2))
        assert 0 < best < 1e-16
        assert joker == ("cow" if best > plain * (1 + 1e-9) else None)
        helped += joker == "cow"
    assert helped


def test_an_ordinary_chance_needs_no_second_induction():
    deadline = sf.solve_deadline(SMALL, 30)
    assert 0.01 < deadline.chance() < deadline.advise("6 rabbits")[0].chance
    assert not deadline._winning._kept


def test_tables_that_were_dropped_are_computed_again_to_the_bit(monkeypatch):
    whole = sf.solve_deadline(SMALL, 30)
    monkeypatch.setattr(finite_horizon, "_KEEP_ALL_UP_TO", 0)
    sparse = sf.solve_deadline(SMALL, 30)
    assert len(sparse._failing._kept) <= 10
    for within in 13, 14, 12, 30, 1, 28, 7:
        assert sparse.advise("1 cow", within) == whole.advise("1 cow", within)
        assert sparse.chance("1 cow", within) == whole.chance("1 cow", within)


def test_the_last_turns_joker_goes_for_the_win():
    deadline = sf.solve_deadline(SMALL_BADGER.replace(joker="pairs"), 1)
    assert deadline.best_joker(sf.Herd(1, 1, 1, 1, badger=1), "cow", "horse") == "horse"


def test_a_goal_outside_the_box_has_no_chance():
    deadline = sf.solve_deadline(NO_HORSE, 50)
    assert (deadline.chance("12 cows"), deadline.best_exchange("12 cows")) == (0, None)
    reply = sf.best_reply([stats.geom(0.5)], NO_HORSE)
    assert reply.horizon <= 20 and reply.bounds()[1] < 1e-300


def test_questions_outside_the_deadline_are_refused():
    deadline = sf.solve_deadline(SMALL, 3)
    with pytest.raises(sf.BadInput, match="solved for up to 3 turns, not 4"):
        deadline.chance(within=4)
    with pytest.raises(sf.NoAnswer, match="0 turns left"):
        deadline.best_exchange(within=0)


@pytest.mark.parametrize(("seat", "turns"), [(0, 20), (1, 19)])
def test_the_reply_to_a_clock_is_a_deadline(seat, turns):
    reply = sf.best_reply([stats.randint(20, 21)], SMALL, seat=seat)
    deadline = sf.solve_deadline(SMALL, turns)
    assert reply.horizon == turns
    assert reply.chance() == pytest.approx(deadline.chance(), abs=1e-14)
    for turn, herd in itertools.product((1, 12, 16), ("1 cow", "12 rabbits, 2 pigs", "1 horse")):
        within = turns + 1 - turn
        assert reply.best_exchange(herd, turn=turn) == deadline.best_exchange(herd, within)


def test_playing_the_reply_wins_as_often_as_it_says():
    first, last = stats.randint(3, 30), stats.geom(0.05)
    reply = sf.best_reply([first, last], TINY, seat=1)

    @functools.cache
    def chance(herd, turn):
        in_time = first.sf(turn) * last.sf(turn - 1)
        left = TINY.after_exchange(herd, reply.best_exchange(herd, turn=turn))
        if not in_time or TINY.has_won(left):
            return in_time
        return sum(
            float(share) * (in_time if TINY.has_won(after) else chance(after, turn + 1))
            for after, share in TINY.roll_outcomes(left).items()
        )

    assert 0.05 < reply.chance() == pytest.approx(chance(TINY.start, 1), abs=1e-12)


def test_the_reply_beats_the_best_mean_and_a_short_plan_owns_up(solved):
    turns = solved(SMALL).turns()
    reply, short = (sf.best_reply([turns], SMALL, turns=limit) for limit in (None, 60))
    low, high = reply.bounds()
    assert sf.race([turns, turns]).chances[0] + 1e-5 < low < high < low + 2e-6
    assert short.chance() < low < short.bounds()[1]


@pytest.mark.parametrize(
    "rules",
    [TINY, TINY.replace(badger=True), TINY.replace(exchanges_per_turn=2), NEVER_RESTARTS],
    ids=["plain", "badger", "several", "dead herds"],
)
@pytest.mark.parametrize(("count", "seat"), [(1, 0), (2, 1)])
def test_a_reply_plans_no_turn_in_which_the_chances_fall_geometrically(solved, rules, count, seat):
    others = [solved(TINY).turns()] * count
    reply, long = (sf.best_reply(others, rules, seat=seat, turns=turns) for turns in (None, 500))
    assert others[0].sf(reply.horizon) ** count > 1e-4
    for herd in all_herds(rules):
        for figure in sf.BestReply.chance, sf.BestReply.chance_of_failing:
            low, high = figure(reply, herd).bounds()
            assert low <= figure(long, herd) <= high < low + 1e-6
    players = [*others[:seat], reply.turns(), *others[seat:]]
    assert sf.race(players).chances[seat] == pytest.approx(reply.chance(), abs=1e-6)
    for turn in reply.horizon, reply.horizon + 1, reply.horizon + 5:
        got, expected = (play.advise("3 rabbits", turn=turn) for play in (reply, long))
        assert got[0].exchange == reply.best_exchange("3 rabbits", turn=turn)
        for one, other in zip(got, expected, strict=True):
            assert one[2:] == pytest.approx(other[2:], abs=1e-6)


def test_a_slim_chance_keeps_its_digits_against_a_geometric_opponent():
    reply, long = (sf.best_reply([stats.geom(0.3)], cows(60), turns=n) for n in (None, 200))
    assert reply.chance() == pytest.approx(long.chance(), rel=1e-3, abs=0)
    assert reply.bounds()[1] < reply.bounds()[0] * 1.001


def test_among_equal_chances_a_deadline_takes_the_quickest(solved):
    deadline, best, ties = sf.solve_deadline(SMALL, 2), solved(SMALL), 0
    for herd, turn in itertools.product(all_herds(SMALL)[::157], [1, 2]):
        if tied := [each for each in deadline.advise(herd, turn=turn) if not each.chance_lost]:
            turns = [best.expected_turns_rolling(each.leaves) for each in tied]
            assert deadline(herd, turn) == tied[0].exchange
            assert turns[0] == pytest.approx(min(turns))
            ties += 0 < tied[0].chance < 1 and len(set(turns)) > 1
    assert ties


def test_a_game_too_slow_to_solve_still_has_a_deadline_that_can_be_played():
    dice = {"blue_die": {"rabbit": 1, "wolf": 999}, "orange_die": {"rabbit": 1, "fox": 999}}
    rules = sf.Rules(stock="3 rabbits", goal="3 rabbits", **dice)
    with pytest.raises(sf.NotConverged, match="too slow"):
        sf.solve(rules)
    deadline = sf.solve_deadline(rules, 5)
    for herd, within in itertools.product(["0", "2 rabbits"], [1, 5]):
        assert deadline.best_exchange(herd, within) == deadline.advise(herd, within)[0].exchange
    assert deadline.turns().cdf(5) == pytest.approx(deadline.chance(), rel=1e-9, abs=0)
    assert sf.simulate([deadline], games=2, seed=1, turn_limit=9).unfinished == 2
    with pytest.raises(sf.NotConverged, match="After 5 turns the advice is in expected turns"):
        deadline.advise(turn=6)


@pytest.mark.slow
def test_a_deadline_on_the_real_box_can_be_judged():
    deadline = sf.solve_deadline(sf.Rules(), 30)
    assert sf.evaluate(deadline).turns().cdf(30) == pytest.approx(deadline.chance(), rel=1e-12)


@pytest.mark.slow
def test_opponents_who_may_never_finish_need_a_stated_number_of_turns():
    never = sf.solve(NO_HORSE).turns()
    with pytest.raises(sf.TooLarge, match="turns=200"):
        sf.best_reply([never], SMALL)
    expected = sf.solve_deadline(SMALL, 25).chance()
    assert sf.best_reply([never], SMALL, turns=25).chance() == pytest.approx(expected)


def test_a_win_now_comes_before_one_that_is_merely_sure_to_be_in_time():
    rules = SMALL.replace(stock={"horse": 2})
    deadline, herd = sf.solve_deadline(rules, 5), sf.Herd(horse=2)
    choices = deadline.advise(herd)
    assert next(choice.chance for choice in choices if choice.exchange is None) == 1
    assert rules.has_won(choices[0].leaves)
    assert deadline.best_exchange(herd) == choices[0].exchange
    assert "No choice has a chance" in deadline.advise("6 rabbits", within=2).caption


def test_a_race_that_both_have_won_at_the_start_goes_to_the_first_seat():
    won = SMALL.replace(start=SMALL.goal)
    turns = sf.solve(won).turns()
    chances = [sf.best_reply([turns], won, seat=seat).chance() for seat in (0, 1)]
    assert chances == list(sf.race([turns, turns]).chances) == [1, 0]
