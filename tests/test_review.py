"""Reviews: the solo identity, luck without bias, and each judge's mistakes."""

import math
import random

import numpy as np
import pytest
from hypothesis import assume, given
from hypothesis import strategies as st

import superfarmer_math as sf
from superfarmer_math import Exchange, Herd, Rules, Table
from superfarmer_math.table import Offer
from tests.games import NO_HORSE, SMALL, SMALL_BADGER
from tests.random_play import ArbitraryPlay
from tests.random_rules import small_rules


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


@given(small_rules(), st.integers(0, 99))
def test_the_identity_under_any_rules(rules, seed):
    best = sf.solve(rules, threads=1)
    table = sf.simulate([ArbitraryPlay(rules, seed)], games=1, seed=seed, turn_limit=12).game(0)
    result = sf.review(table, best)
    assume(result.course.max() < 1e3 and math.isfinite(result.seats[0].mistake))
    holds_the_identity(table, best)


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
            Herd(*(chance.randint(0, n // seats) for n in rules.stock.counts)).replace(horse=0)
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


def test_bad_reviews(solved):
    with pytest.raises(sf.BadInput, match="Expected a Table"):
        sf.review("game.txt")
    with pytest.raises(sf.BadInput, match="A judge is a"):
        sf.review(Table(1), sf.strategies.rabbit_farm)
    with pytest.raises(sf.BadInput, match=r"but the table plays Rules\(\)"):
        sf.review(Table(1), solved(SMALL))
