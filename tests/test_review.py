"""Reviews: the solo identity, luck without bias, and each judge's mistakes."""

import math
import random

import numpy as np
import pytest
from hypothesis import assume, given
from hypothesis import strategies as st

import superfarmer_math as sf
from superfarmer_math import Exchange, Herd, Rules, Table
from superfarmer_math.table import Expert, Offer
from tests.games import NO_HORSE, SMALL, SMALL_BADGER
from tests.multiplayer.test_table import random_step, random_table
from tests.random_play import ArbitraryPlay
from tests.random_rules import small_rules

TINY = Rules(stock=Herd(8, 2, 1, 0, 0, 1), goal="1 rabbit, 1 sheep", badger=True)


def holds_the_identity(table, best):
    result = sf.review(table, best)
    (totals,) = result.seats
    assert totals.turns == len(table.record)
    assert min((row.mistake for row in result.turns), default=0) >= 0
    expected = best.expected_turns(table.opening.herd)
    left = 0 if table.is_over else best.expected_turns(table.herd)
    assert (result.course[0, 0], result.course[-1, 0]) == (expected, left)
    assert totals.turns + left == pytest.approx(expected + totals.mistake + totals.luck, abs=1e-8)
    return result


@pytest.mark.parametrize("rules", [SMALL, SMALL_BADGER], ids=["plain", "badger"])
def test_turns_played_are_expected_turns_and_mistakes_and_luck(solved, rules):
    best = solved(rules)
    perfect = sf.simulate([best], games=3, seed=1)
    careless = sf.simulate([ArbitraryPlay(rules, 1)], games=3, seed=1, turn_limit=60)
    for number in range(3):
        assert holds_the_identity(perfect.game(number), best).seats[0].mistake == 0
        assert holds_the_identity(careless.game(number), best).seats[0].mistake > 0


@given(small_rules(holding=True), st.integers(0, 99))
def test_the_identity_under_any_rules(rules, seed):
    best = sf.solve(rules, threads=1)
    table = sf.simulate([ArbitraryPlay(rules, seed)], games=1, seed=seed, turn_limit=12).game(0)
    result = sf.review(table, best)
    assume(result.course.max() < 1e3 and math.isfinite(result.seats[0].mistake))
    holds_the_identity(table, best)


@given(small_rules(holding=True, several=True), st.integers(0, 99))
def test_the_identity_with_several_exchanges(rules, seed):
    chance, best = random.Random(seed), sf.solve(rules, threads=1)
    table = random_table(rules, 1, chance)
    while not table.is_over and (len(table.record) < 6 or table.steps):
        table, _ = random_step(table, chance)
    result = sf.review(table, best)
    assume(result.course.max() < 1e3 and math.isfinite(result.seats[0].mistake))
    holds_the_identity(table, best)


@given(small_rules(holding=True, several=True), st.integers(0, 99))
def test_a_review_follows_any_game_with_trades_and_corrections(rules, seed):
    chance, best = random.Random(seed), sf.solve(rules, threads=1)
    table = random_table(rules, 3, chance)
    while not table.places and (len(table.record) < 6 or table.steps):
        table, _ = random_step(table, chance, corrections=0.1)
    result = sf.review(table, best)
    assert [row.made for row in result.turns] == [move.exchange for move in table.record]
    assert all(row.mistake >= 0 for row in result.turns)
    if not table.places:
        assert result.course[-1].tolist() == list(map(best.expected_turns, table.herds))


def test_a_duel_judges_under_a_limit_on_holding():
    duel = sf.solve_duel(TINY.replace(hold_at_most={"rabbit": 6, "sheep": 1}))
    result = sf.review(sf.simulate([duel, duel], games=1, seed=1).game(0))
    assert (result.kind, [row.mistake for row in result.seats]) == ("bounded", [0, 0])
    assert result.course[0, 0] == pytest.approx(1 - duel.chance())


def test_a_turns_exchanges_are_judged_together_and_the_best_is_told_in_steps(solved):
    rules = Rules(stock=Herd(20, 3, 2), goal=Herd(1, 1, 1), exchanges_per_turn=2)
    sheep, pig = Exchange("6 rabbits", "1 sheep"), Exchange("12 rabbits", "1 pig")
    start, best = Table(1, rules, herds=["19 rabbits"]), solved(rules)
    for first, second in (sheep, pig), (pig, sheep):
        assert sf.review(start.exchange(first).exchange(second), best).seats[0].mistake == 0
    (row,) = holds_the_identity(start.exchange(sheep).roll("cow", "horse"), best).turns
    assert row.mistake > 0
    assert set(row.best.steps) == {sheep, pig}
    assert ", then " in str(row.best)
    with pytest.raises(sf.BadInput, match=r"exchanges_per_turn=2.* Give solve\(rules\)"):
        sf.review(Table(2, rules))


def test_a_loaded_solution_judges_like_a_new_one(solved, tmp_path):
    table, path = Table(1, SMALL).roll("pig", "pig"), tmp_path / "best.npz"
    solved(SMALL).save(path)
    assert sf.review(table, sf.load(path)).turns == sf.review(table, solved(SMALL)).turns


@pytest.mark.parametrize("limit", ["never_get", "never_give"])
def test_a_restricted_solution_is_no_judge(solved, limit):
    with pytest.raises(sf.BadInput, match=f"{limit}.*not the best solo play"):
        sf.review(Table(1, TINY), solved(TINY, **{limit: ["small_dog"]}))


def test_a_mistake_is_what_the_advice_says_and_a_win_has_no_luck(solved):
    best, herd = solved(SMALL), Herd(rabbit=12, sheep=1)
    poor = best.advise(herd)[-1]
    table = Table(1, SMALL, herds=[herd]).exchange(poor.exchange).roll("rabbit", "fox")
    (row,) = sf.review(table).turns
    assert (row.made, row.best) == (poor.exchange, best.best_exchange(herd))
    assert row.mistake == pytest.approx(poor.turns_lost)
    won = Table(1, SMALL, herds=[Herd(7, 0, 1, 1, 1)]).exchange(Exchange("6 rabbits", "1 sheep"))
    assert holds_the_identity(won, best).turns[0][-2:] == (0.0, 0.0)


def test_a_poor_use_of_the_joker_is_a_mistake_and_not_bad_luck(solved):
    best, start = solved(SMALL_BADGER), Table(1, SMALL_BADGER, herds=["1 rabbit, badger"])
    tables = [start.roll("cow", "rabbit", joker=joker) for joker in ("cow", None)]
    good, poor = (holds_the_identity(table, best).turns[0] for table in tables)
    assert (good.mistake, good.luck) == (0, poor.luck)
    worse, better = (best.expected_turns(table.herd) for table in tables[::-1])
    assert poor.mistake == pytest.approx(worse - better)
    assert poor.mistake > 1


def test_the_joker_fills_the_set_before_or_after_the_roll(solved):
    before = Table(1, SMALL_BADGER, herds=[Herd(1, 1, 1, 1, badger=1)]).exchange(None)
    after = Table(1, SMALL_BADGER, herds=[Herd(1, 0, 0, 1, 1, badger=1)]).roll("pig", "pig")
    for table in before, after:
        assert table.record[0].fills
        holds_the_identity(table, solved(SMALL_BADGER))


def luck_has_mean_zero(judge, seats):
    """Over all the rolls from positions of a crowded table, each with its best joker or none."""
    rules, chance = judge.rules, random.Random(seats)
    outcomes = rules.rolls(rules.start)
    for _ in range(2):
        herds = [
            Herd(*(chance.randint(0, n // seats) for n in rules.stock.counts)).replace(sheep=0)
            for _ in range(seats)
        ]
        herds[0] = herds[0].replace(badger=int(rules.badger))
        table = Table(seats, rules, herds=herds)
        rows = [sf.review(table.roll(each.blue, each.orange), judge).turns[0] for each in outcomes]
        luck = np.array([row.luck for row in rows])
        assert luck @ [float(each.chance) for each in outcomes] == pytest.approx(0, abs=1e-9)
        assert luck.min() < 0 < luck.max()


def test_luck_has_mean_zero_by_solo_values_at_a_shared_table(solved):
    luck_has_mean_zero(solved(SMALL_BADGER), 2)


@pytest.fixture(scope="module")
def duel():
    return sf.solve_duel(TINY)


def test_luck_has_mean_zero_by_a_duel_and_by_an_expert(duel, classic):
    luck_has_mean_zero(duel, 2)
    luck_has_mean_zero(Expert(Rules(), 3, solution=classic), 3)


def test_by_a_duel_one_seats_loss_is_the_others_gain(duel):
    herds = ["nothing", "7 rabbits"]  # The second seat could win at once, but never exchanges.
    run = sf.simulate([duel, lambda herd: None], games=4, seed=1, herds=herds)
    results = [sf.review(run.game(number), duel) for number in range(4)]
    for winner, result in zip(run.winners, results, strict=True):
        perfect, careless = result.seats
        assert (result.unit, result.kind, perfect.mistake) == ("chance of losing", "bounded", 0)
        assert result.course[0, 0] == pytest.approx(1 - duel.chance(*herds))
        change = perfect.luck - careless.luck - careless.mistake
        assert result.course[0, 0] + change == pytest.approx(float(winner != 0), abs=1e-6)
    assert sum(result.seats[1].mistake for result in results) > 0
    assert sf.review(run.game(0)).turns == results[0].turns


def test_an_expert_judges_as_it_advises_and_finds_no_fault_with_itself(classic):
    expert = Expert(Rules(), 3, solution=classic)
    table = sf.simulate([classic, expert, classic], games=1, seed=1, play_on=False).game(0)
    result, before = sf.review(table, expert), table.opening
    assert (result.kind, result.seats[1].mistake) == ("estimated", 0)
    assert result.seats[0].mistake + result.seats[2].mistake > 0
    for move, row, costs in zip(table.record, result.turns, result.course, strict=False):
        assert 1 - costs == pytest.approx(tuple(expert.chances(before)), abs=1e-5)
        advice = {choice.exchange: choice.chance_lost for choice in expert.advise(before)}
        assert row.mistake == pytest.approx(advice[move.exchange], abs=1e-5)
        before = before.replay([move])
    assert result.course[-1].tolist() == [seat != table.winner for seat in range(3)]


def test_a_trade_that_wins_for_the_partner_loses_all(duel):
    table = Table(2, TINY, herds=["1 sheep", "7 rabbits"])
    offer = Offer(Exchange("1 sheep", "6 rabbits"), 1)
    (row,) = sf.review(table.offer(offer, accepted=True), duel).turns
    assert row.mistake == pytest.approx(duel.chance(*table.herds))


def test_the_review_ends_at_the_first_win(solved):
    rules = Rules(stock=Herd(20, 8, 6, 4, 4, 2, 1))
    table = sf.simulate([solved(rules)] * 3, games=1, seed=2).game(0)
    result = sf.review(table, solved(rules))
    first_win = next(at for at, move in enumerate(table.record, 1) if move.finished)
    assert len(result.turns) == len(result.course) - 1 == first_win < len(table.record)
    assert result.course[-1, table.winner] == 0
    assert [row.mistake for row in result.seats] == [0, 0, 0]
    assert "as if each had the stock alone (bounded)" in repr(result)


def test_a_trade_that_beats_the_stock_is_no_mistake(solved):
    table = Table(2, SMALL, herds=[Herd(0, 2, 1, 1, 1), "12 rabbits"])
    trade = Exchange("1 sheep", "6 rabbits")
    (row,) = sf.review(table.offer(Offer(trade, 1), accepted=True), solved(SMALL)).turns
    assert row == (1, 0, trade, trade, 0, 0)


def test_a_game_that_cannot_be_won_has_no_mistakes_and_no_luck():
    table = Table(1, NO_HORSE.replace(stock=Herd(6, 2))).roll("rabbit", "rabbit")
    assert sf.review(table).seats[0] == (0, 1, 0, 0)


def test_bad_reviews(solved, duel):
    with pytest.raises(sf.BadInput, match="2 seats, not of 3"):
        sf.review(Table(3, TINY), duel)
    for seats in 2, 3:
        with pytest.raises(sf.BadInput, match=rf"No judge .* Expert.train\(rules, {seats}\)"):
            sf.review(Table(seats, Rules(fox_leaves=2)))
    with pytest.raises(sf.BadInput, match="Expected a Table"):
        sf.review("game.txt")
    for player in sf.strategies.rabbit_farm, sf.optimize(TINY, sf.aims.cost(fox=5)):
        with pytest.raises(sf.BadInput, match="A judge is a"):
            sf.review(Table(1, TINY), player)
    with pytest.raises(sf.BadInput, match=r"but the table plays Rules\(\)"):
        sf.review(Table(1), solved(SMALL))
