import hashlib
import math
import pickle

import numpy as np
import pytest
from hypothesis import given

from superfarmer_math import Exchange, Herd, Rules, TooLarge, evaluate, export
from superfarmer_math.events import holds
from superfarmer_math.support.arrays import distinct
from tests.random_play import (
    FEWER,
    ArbitraryPlay,
    chain_of,
    naive_step,
    never_exchange,
    plays,
    states_of,
)

COINS = Rules(
    goal=Herd(rabbit=2),
    blue_die={"rabbit": 1},
    orange_die={"rabbit": 2, "fox": 1, "wolf": 1},
)


def assert_steps_follow_the_rules(play):
    chain = chain_of(play)
    matrix = chain.to_scipy()
    states = states_of(chain)
    assert states[0] == play.rules.start
    assert len(set(states)) == len(states)
    for herd, row in zip(states, matrix.toarray(), strict=True):
        found = {states[place]: row[place] for place in np.flatnonzero(row)}
        assert found == {after: float(chance) for after, chance in naive_step(play, herd).items()}


@FEWER
@given(plays(max_herds=150, holding=True))
def test_steps_follow_the_rules(play):
    assert_steps_follow_the_rules(play)


@FEWER
@given(plays(max_herds=100, badger=True))
def test_steps_follow_the_rules_with_a_badger(play):
    assert_steps_follow_the_rules(play)


def test_counts_too_large_for_a_table():
    rules = COINS.replace(stock=Herd(rabbit=10**6), start=Herd(500_000), goal=Herd(10**6))
    assert_steps_follow_the_rules(ArbitraryPlay(rules, 0))
    rules = rules.replace(
        start=Herd(900_000), orange_die={"rabbit": 1, "fox": 1}, fox_leaves=800_000
    )
    fox, _ = evaluate(never_exchange, rules).chain().expected_losses()
    assert (fox.attacks, fox.rabbit) == (0.5, 50_000)


def test_distinct_rows_with_keys_past_64_bits():
    rows = np.random.default_rng(0).integers(0, 2, (600, 8)) * 10**6
    kinds, places = distinct(rows)
    assert (kinds[places] == rows).all()
    assert len(kinds) == len(set(map(tuple, rows.tolist())))


@FEWER
@given(plays(max_herds=150, holding=True))
def test_visits_and_exchanges_follow_from_the_matrix(play):
    chain = chain_of(play)
    matrix = chain.to_scipy().toarray()[~chain.won][:, ~chain.won]
    herds = [row.herd for row in chain.expected_visits()]
    visits = np.array([row.visits for row in chain.expected_visits()])
    assert herds == [herd for herd, won in zip(chain.states, chain.won, strict=True) if not won]
    passing = np.isfinite(visits)
    assert (visits > 0).all()
    inflow = visits[passing] @ matrix[passing] + (np.arange(len(herds)) == 0)
    assert visits[passing] == pytest.approx(inflow[passing], rel=1e-9, abs=0)
    assert not matrix[~passing][:, passing].any()
    assert visits.sum() == pytest.approx(chain.expected_turns())
    asked = [not play.rules.wins_with_joker(herd) and bool(play(herd)) for herd in herds]
    assert chain.expected_exchanges() == pytest.approx(visits[np.array(asked, bool)].sum())


def test_a_chain_small_enough_to_work_out():
    # No rabbit becomes one on a double. One becomes two on a double, and else none.
    chain = evaluate(never_exchange, COINS).chain()
    assert chain.states == (Herd(), Herd(1), Herd(2))
    assert chain.exact() == 6
    assert dict(chain.expected_visits()) == pytest.approx({Herd(): 4, Herd(1): 2})
    for losses in chain.expected_losses():
        assert losses[1:] == pytest.approx((0.5, 0.5, 0, 0, 0, 0, 0, 0, 0.5, 0.5))
    assert chain.expected_exchanges() == 0
    median = chain.turns().median()  # A whole number, though a float.
    assert chain.herds_after(median)[Herd(2)] == pytest.approx(chain.turns().cdf(median))
    assert len(chain.mean_herds(median)) == median + 1
    assert repr(chain) == "<MarkovChain from nothing: 3 herds, 1 won>"


def test_a_dog_held_only_in_mid_turn_is_reached():
    rules = Rules(start=Herd(6), blue_die={"rabbit": 1}, orange_die={"fox": 1})
    chain = evaluate(lambda h: Exchange(Herd(6), Herd(small_dog=1)) if h else None, rules).chain()
    assert chain.states == (Herd(6), Herd())
    assert chain.chance(holds("1 small dog")) == 1
    assert chain.expected_exchanges() == 1
    assert dict(chain.expected_visits()) == {Herd(6): 1, Herd(): math.inf}
    fox, wolf = chain.expected_losses()
    assert (fox.attacks, fox.raids, fox.small_dog, fox.worth, wolf.worth) == (1, 0, 1, 6, 0)


@pytest.mark.parametrize("start", ["1 rabbit, 1 badger", "1 badger"])
def test_a_joker_that_wins_is_no_animal(start, tmp_path):
    """With the rabbit it wins at once. Without, the dice bring one or the game is stuck."""
    dice = {"blue_die": {"rabbit": 1}, "orange_die": {"rabbit": 1, "pig": 1}}
    rules = Rules(stock="1 rabbit", goal="1 rabbit, 1 horse", badger=True, start=start, **dice)
    chain = evaluate(never_exchange, rules).chain()
    last = Herd(1, badger=rules.start.rabbit)
    assert chain.chance(holds("1 horse")) == 0 < chain.chance_of_winning()
    assert chain.chance(lambda turn: turn.won and turn.after == last) == chain.chance_of_winning()
    assert [herd for herd, won in zip(chain.states, chain.won, strict=True) if won] == [last]
    assert chain.states.count(last) == 2  # It also plays on, or has yet to take its turn.
    assert last in chain.herds_after(1)
    assert not chain.mean_herds(3)[:, 4].any()
    winning = chain.quickest_win()[-1]
    assert (winning.joker, winning.after) == ("horse", last)
    assert [node for node, won in chain.to_networkx().nodes(data="won") if won] == [(last, "joker")]
    assert evaluate(never_exchange, rules).expected_turns(last) > 0
    export.drn(chain, tmp_path / "chain.drn")
    assert "horse" not in (tmp_path / "chain.drn").read_text("utf-8").partition("@model")[2]


def test_a_start_that_has_won():
    chain = evaluate(never_exchange, COINS).chain(Herd(5))
    assert (chain.expected_turns(), chain.bounds(), chain.exact()) == (0, (0, 0), 0)
    assert chain.to_scipy().toarray().tolist() == [[1]]
    assert chain.expected_visits() == []
    assert [losses.worth for losses in chain.expected_losses()] == [0, 0]
    assert chain.chance_of_winning() == 1


def test_a_chain_pickles_and_shows_briefly():
    chain = evaluate(never_exchange, Rules(goal=Herd(4))).chain()
    assert len(repr(chain.states)) < 300 < len(chain.states)
    twin = pickle.loads(pickle.dumps(chain))
    assert (twin.states, twin.expected_turns()) == (chain.states, chain.expected_turns())


def test_too_many_herds():
    rules = Rules(goal=Herd(4))
    reached = len(evaluate(never_exchange, rules).chain().states)
    assert evaluate(never_exchange, rules, max_herds=reached).expected_turns() > 4
    with pytest.raises(TooLarge, match=f"more than {reached - 1:,} herds.*max_herds"):
        evaluate(never_exchange, rules, max_herds=reached - 1)


def test_herds_with_the_same_future_share_an_unknown():
    """The sheep and pigs multiply these equations past the limit, and change nothing."""
    breeding = Rules(goal=Herd(rabbit=40))
    crowded = evaluate(never_exchange, breeding)
    alone = evaluate(never_exchange, breeding.replace(stock=Herd(rabbit=60)))
    assert crowded.exact() == alone.exact()
    assert crowded.turns().exact_var() == alone.turns().exact_var()
    low, high = crowded.bounds()
    assert low <= crowded.exact() <= high


def test_the_order_of_the_states_is_that_of_the_first_release():
    """Users keep matrices by it. The digest was recorded from 2ea4c2d."""
    states = evaluate(never_exchange, Rules(stock=Herd(60, 24, 20, 1, 1))).chain().states
    assert states[:4] == (Herd(), Herd(pig=1), Herd(sheep=1), Herd(rabbit=1))
    assert (
        hashlib.md5(repr([herd.counts for herd in states]).encode()).hexdigest()[:8] == "1b0c5cf4"
    )
