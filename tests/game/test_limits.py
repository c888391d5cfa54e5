"""The two limits: how many exchanges a turn has, and how many animals one player may hold."""

import pickle

import pytest
from hypothesis import given
from hypothesis import strategies as st

from superfarmer_math import BadInput, Exchange, Herd, IllegalExchange, Model, Rules, TooLarge
from superfarmer_math.game import nets
from superfarmer_math.game.checks import supply_for
from superfarmer_math.game.exchange import Net, net_of
from tests.naive import all_herds, reachable
from tests.random_rules import herds_of, small_rules

TWO, ANY = Rules(exchanges_per_turn=2), Rules(exchanges_per_turn="any")
ONE_DOG = Rules(hold_at_most={"small_dog": 1, "big_dog": 1})
FOR_A_SHEEP = Exchange("6 rabbits", "1 sheep")


@pytest.mark.parametrize(
    ("keywords", "cause"),
    [
        ({"exchanges_per_turn": 0}, "at least 1"),
        ({"exchanges_per_turn": True}, "whole number"),
        ({"exchanges_per_turn": 1.5}, "whole number"),
        ({"exchanges_per_turn": "many"}, 'write "any"'),
        ({"hold_at_most": {"duck": 1}}, "Unknown animal 'duck'"),
        ({"hold_at_most": {"badger": 1}}, "Unknown animal 'badger'"),
        ({"hold_at_most": {"dog": 1}}, "Which dog"),
        ({"hold_at_most": {"pig": -1}}, "limit on pigs"),
        ({"hold_at_most": "0"}, "names no animal"),
        ({"hold_at_most": Herd(small_dog=1, big_dog=0)}, "cannot tell a limit of 0"),
        ({"hold_at_most": 1}, "must map each animal"),
        ({"hold_at_most": {"pig": 1}, "start": "2 pigs"}, "start .* more than hold_at_most"),
    ],
)
def test_a_bad_limit_is_refused_with_the_reason(keywords, cause):
    with pytest.raises(BadInput, match=cause):
        Rules(**keywords)


def test_the_limits_are_kept_by_repr_and_pickle():
    both = ONE_DOG.replace(exchanges_per_turn="any")
    assert eval(repr(both)) == pickle.loads(pickle.dumps(both)) == both != ONE_DOG
    assert both.replace(exchanges_per_turn=1, hold_at_most={}) == Rules()


def test_at_the_limit_it_is_as_if_the_stock_had_no_more():
    assert ONE_DOG.after_exchange("1 pig", Exchange("1 pig", "2 small dogs")) == Herd(small_dog=1)
    assert Exchange("1 sheep", "1 small dog") not in ONE_DOG.legal_exchanges("1 sheep, 1 small dog")
    with pytest.raises(IllegalExchange, match="hold_at_most allows 1 small dog"):
        ONE_DOG.after_exchange("1 sheep, 1 small dog", Exchange("1 sheep", "1 small dog"))
    ten = Rules(hold_at_most={"rabbit": 10})
    assert ten.after_roll("9 rabbits", "rabbit", "rabbit", others="40 rabbits") == Herd(10)
    assert ten.after_roll("7 rabbits", "rabbit", "rabbit", others="52 rabbits") == Herd(8)
    with pytest.raises(BadInput, match="2 small dogs, more than hold_at_most allows"):
        ONE_DOG.legal_exchanges("2 small dogs")


def test_for_one_player_a_limit_is_a_smaller_stock():
    assert Model(ONE_DOG).actions == Model(Rules(stock=ONE_DOG.box)).actions


def test_a_net_needs_enough_exchanges():
    three = Exchange("18 rabbits", "3 sheep")
    assert TWO.steps("12 rabbits", Exchange("12 rabbits", "2 sheep")) == [FOR_A_SHEEP] * 2
    assert len(ANY.steps(three.give, three)) == 3
    assert TWO.steps("12 rabbits", None) == []
    with pytest.raises(IllegalExchange, match=r"Nor can this turn.s exchanges \(2 left\)"):
        TWO.steps(three.give, three)
    with pytest.raises(IllegalExchange, match="several for several"):
        Rules().steps("12 rabbits", Exchange("12 rabbits", "2 sheep"))


def test_one_exchange_is_cut_and_a_net_is_not():
    sale = Exchange("1 horse", "72 rabbits")
    assert TWO.after_exchange("1 horse", sale) == Herd(60)
    assert TWO.steps("1 horse", Exchange("1 horse", "60 rabbits")) == [sale]
    with pytest.raises(IllegalExchange, match="Ask only for what is there"):
        TWO.steps("12 rabbits", Exchange("12 rabbits", "2 sheep"), others="23 sheep")


def test_a_net_may_have_an_empty_side():
    loss = Exchange.parse("5 rabbits for nothing")
    assert TWO.after_exchange("59 rabbits, 1 sheep", loss) == Herd(54, 1)


def test_a_slip_in_counting_rabbits_is_refused_without_a_search(monkeypatch):
    monkeypatch.setattr(nets, "MAX_TRIALS", 1000)
    with pytest.raises(IllegalExchange, match="not of equal worth"):
        ANY.steps("50 rabbits, 14 sheep, 9 pigs", Exchange("7 rabbits", "1 sheep"))


def test_a_rich_herd_finds_the_cut_that_loses_worth():
    after = ANY.after_exchange("50 rabbits, 14 sheep, 9 pigs", Exchange("3 sheep", "1 pig"))
    assert after == Herd(50, 11, 10)


def test_no_exchange_follows_a_win():
    rules = Rules(goal="1 sheep", exchanges="printed", exchanges_per_turn="any")
    with pytest.raises(IllegalExchange, match="stop at a win"):
        rules.steps("12 rabbits", Exchange("12 rabbits", "1 pig"))


def test_a_search_without_end_is_refused(monkeypatch):
    monkeypatch.setattr(nets, "MAX_TRIALS", 1000)
    rules = Rules(exchanges=["1 rabbit for 2 sheep", "1 sheep for 2 rabbits"], goal="1 pig")
    with pytest.raises(TooLarge, match="one at a time"):
        rules.replace(exchanges_per_turn="any").steps("1 rabbit", Exchange({}, "58 rabbits"))


def test_a_net_prints_its_steps_and_is_read_back():
    plain, herd = Exchange("12 rabbits", "2 sheep"), Herd(12)
    net = nets.with_steps(TWO, herd, plain, supply_for(TWO, herd, Herd()))
    assert str(net) == f"{plain} (by {FOR_A_SHEEP}, then {FOR_A_SHEEP})"
    assert {plain, net, Exchange.parse(str(net)), pickle.loads(pickle.dumps(net))} == {plain}
    assert sorted([net, FOR_A_SHEEP]) == [FOR_A_SHEEP, plain]


def test_steps_that_come_with_a_net_are_not_trusted():
    with pytest.raises(IllegalExchange):
        TWO.after_exchange("6 rabbits", Net("6 rabbits", "1 horse", (FOR_A_SHEEP,)))


@given(small_rules(max_herds=80, holding=True, several=True), st.data())
def test_steps_are_the_fewest_that_reach_a_herd(rules, data):
    herd = data.draw(herds_of(rules))
    if rules.exchanges_per_turn == 1:
        rules = rules.replace(exchanges_per_turn=2)
    if rules.has_won(herd) or rules.wins_with_joker(herd):
        rules = rules.replace(goal="9 horses")
    others = Herd(*(data.draw(st.integers(0, n)) // 2 for n in rules.stock.counts))
    others = Herd(*map(min, others.counts, (rules.stock - herd.replace(badger=0)).counts))
    fewest = reachable(rules, herd, others)
    for after in all_herds(rules):
        net = net_of(herd, after)
        if after in fewest:
            now, steps = herd, rules.steps(herd, net, others=others)
            for step in steps:
                assert step in rules.legal_exchanges(now, others=others)
                now = rules.after_exchange(now, step, others=others)
            assert (now, len(steps)) == (after, fewest[after])
        elif net not in rules.legal_exchanges(herd, others=others):
            with pytest.raises(IllegalExchange):
                rules.steps(herd, net, others=others)


@pytest.mark.parametrize(
    "text",
    [
        "1 small dog, 0 big dogs",
        "one small dog and no big dog",
        "small dogs: 1, big dogs: none",
        "small_dog=1; big_dog=00",
        "1 lille hund, ingen stor hund",
        "en lille hund og nul store hunde",
        "1 mały pies, zero dużych psów",
        "jeden mały pies, żadnego dużego psa",
        "1 mały pies, bez dużego psa",
    ],
)
def test_a_zero_however_it_is_written_is_a_limit(text):
    assert Rules(hold_at_most=text).hold_at_most == {"small_dog": 1, "big_dog": 0}


def test_a_long_search_for_a_win_is_refused(monkeypatch):
    rules = Rules(goal="1 cow", exchanges="printed", exchanges_per_turn="any")
    supply = supply_for(rules, Herd(36), Herd())
    assert len(nets.winning_steps(rules, Herd(36), supply)) >= 10
    monkeypatch.setattr(nets, "MAX_HERDS", 5)
    with pytest.raises(TooLarge, match=r"search for a win.*limit of 5\. Ask solve"):
        nets.winning_steps(rules, Herd(36), supply)
