"""Several exchanges in a turn, and a limit on what one player holds, at the table."""

import math
import random

import pytest
from hypothesis import given
from hypothesis import strategies as st

import superfarmer_math as sf
from superfarmer_math import Exchange, Herd, IllegalExchange, Rules, Table
from superfarmer_math.multiplayer.live_game import LiveGame
from superfarmer_math.table import Offer
from tests.multiplayer.test_table import HOUSE_RULES, random_table

SHEEP, DOG = Exchange("6 rabbits", "1 sheep"), Exchange("6 rabbits", "1 small dog")
TWO, ANY = Rules(exchanges_per_turn=2), Rules(exchanges_per_turn="any")


def test_exchanges_are_made_one_by_one_or_as_their_net():
    start, net = Table(2, TWO, herds=["18 rabbits", "0"]), Exchange("12 rabbits", "2 sheep")
    once = start.exchange(SHEEP)
    assert (once.has_exchanged, once.exchanges_left) == (True, 1)
    assert SHEEP in once.legal_exchanges()
    assert once != Table(2, TWO, herds=once.herds)
    twice = once.exchange(SHEEP)
    assert (twice, twice.steps, twice.legal_exchanges()) == (start.exchange(net), (SHEEP,) * 2, [])
    with pytest.raises(IllegalExchange, match="had its 2 exchanges"):
        twice.exchange(SHEEP)
    with pytest.raises(IllegalExchange, match="the 1 left in this turn"):
        once.exchange(net)
    (move,) = start.exchange(net).roll("cow", "horse").record
    assert move.exchange == net
    assert str(move).startswith(f"Turn 1, seat 0: exchanges {SHEEP}; exchanges {SHEEP}; rolls")


def test_a_trade_counts_as_one_and_any_step_can_win():
    table = Table(3, TWO, herds=["13 rabbits, 1 cow, 1 horse", "1 sheep", "1 pig"])
    table = table.offer(Offer(SHEEP, 1), accepted=True).exchange(DOG)
    assert table.legal_offers() == []
    table = Table(2, ANY, herds=["19 rabbits, 1 cow, 1 horse", "1 sheep"])
    table = table.offer(Offer(SHEEP, 1), accepted=True)
    assert table.exchanges_left == math.inf
    table = table.exchange(Exchange("12 rabbits", "1 pig"))
    (move,) = table.record
    assert (table.winner, move.dice, move.partner) == (0, None, 1)
    assert move.exchange == Exchange("18 rabbits", "1 sheep, 1 pig")


def test_a_partner_who_finished_earlier_in_the_turn_stays_ahead():
    herds = ["7 rabbits, 1 pig, 1 cow, 3 horses", "1 rabbit, 1 sheep, 1 pig, 3 cows", "0", "0"]
    table = Table(4, TWO, herds=herds).offer(Offer(Exchange("1 horse", "2 cows"), 1), accepted=True)
    table = table.exchange(SHEEP)
    assert table.places == table.record[0].finished == (1, 0)


def test_exchanges_that_undo_each_other_are_still_told():
    table = Table(1, ANY, herds=["6 rabbits"]).exchange(SHEEP)
    table = table.exchange(Exchange("1 sheep", "6 rabbits"))
    assert table.has_exchanged
    (move,) = table.roll("cow", "horse").record
    assert (move.exchange, len(move.steps)) == (None, 2)


def test_a_strategy_passes_only_if_the_others_hold_what_its_net_needs():
    game = LiveGame(TWO, (Herd(12), Herd(sheep=23)), True)
    assert not game.exchange(Exchange("12 rabbits", "2 sheep"), or_pass=True)
    assert (game.steps, game.short_of) == ((), ("sheep",))
    with pytest.raises(IllegalExchange):
        game.exchange(Exchange("12 rabbits", "3 sheep"), or_pass=True)


def test_at_the_limit_it_is_as_if_the_stock_had_no_more():
    rules = Rules(hold_at_most={"rabbit": 8, "small_dog": 1})
    table = Table(2, rules, herds=["7 rabbits, 1 sheep, 1 small dog", "6 rabbits, 1 small dog"])
    assert table.exchange(Exchange("1 sheep", "6 rabbits")).herd == Herd(8, small_dog=1)
    (move,) = table.roll("rabbit", "rabbit").record
    assert (move.after.rabbit, move.short_of) == (8, ())
    with pytest.raises(IllegalExchange, match="hold_at_most allows 1 small dog"):
        table.exchange(DOG)
    with pytest.raises(IllegalExchange, match="seat 0 past hold_at_most"):
        table.offer(Offer(Exchange("1 sheep", "1 small dog"), 1), accepted=True)
    table = Table(2, rules, herds=["6 rabbits", "3 rabbits, 1 sheep"])
    with pytest.raises(IllegalExchange, match="seat 1 past hold_at_most, which is 8 rabbits"):
        table.offer(Offer(SHEEP, 1), accepted=True)
    with pytest.raises(sf.BadInput, match=r"Seat 1, before turn 1: .*hold_at_most"):
        Table(2, rules, herds=["0", "9 rabbits"])


@given(HOUSE_RULES, st.integers(1, 3), st.integers(0, 2**32))
def test_a_turns_exchanges_are_those_of_the_rules_and_their_net_does_the_same(rules, seats, seed):
    chance = random.Random(seed)
    start = table = random_table(rules, seats, chance)
    if rules.wins_with_joker(start.herd):
        return
    herd = start.herd
    while not table.record and len(table.steps) < 4 and (legal := table.legal_exchanges()):
        exchange = chance.choice(legal)
        herd = rules.after_exchange(herd, exchange, others=start.others)
        table = table.exchange(exchange)
    if table.steps:
        assert table.herd == herd
        table = table.roll(*rules.outcomes()[0])
    for move in table.record:
        at_once = start.exchange(move.exchange and Exchange(move.exchange.give, move.exchange.get))
        assert (at_once.record[0].after if at_once.record else at_once.herd) == herd
        assert len(at_once.steps) <= len(move.steps)
