"""The helpers and the ready strategies."""

import itertools
import pickle
import subprocess
import sys

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import superfarmer_math as sf
from analysis.benchmark import ladders
from superfarmer_math import Exchange, Herd, Rules, strategies
from superfarmer_math.strategies import READY, break_up, buy, first_legal, winning_exchange
from tests.games import SMALL
from tests.places import ROOT, reference
from tests.random_rules import herds_of, small_rules

CLASSIC = Rules()
ANIMALS = tuple(CLASSIC.worth)
PUBLISHED = reference()["classic_strategies"]
FOR_SHEEP = Exchange(Herd(rabbit=6), Herd(sheep=1))
FOR_DOG = Exchange(Herd(rabbit=6), Herd(small_dog=1))

orders = st.none() | st.lists(st.sampled_from(ANIMALS))
modest_herds = st.builds(
    Herd, st.integers(0, 60), *[st.integers(0, most) for most in (4, 3, 2, 2, 4, 2)]
)


@st.composite
def positions(draw, **limits):
    """House rules, a herd, and what the other players hold of the rest."""
    rules = draw(small_rules(holding=True, **limits))
    herd = draw(herds_of(rules))
    others = Herd(*(draw(st.integers(0, rules.stock[a] - herd[a])) for a in ANIMALS))
    return rules, herd, draw(st.sampled_from([Herd(), others]))


def check_winning_exchange(rules, herd, others):
    def wins(exchange):
        after = rules.after_exchange(herd, exchange, others=others)
        return rules.has_won(after) or rules.wins_with_joker(after)

    winners = [] if wins(None) else list(filter(wins, rules.legal_exchanges(herd, others=others)))
    assert winning_exchange(rules, herd, others=others) in (winners or [None])


@settings(max_examples=60)
@given(positions())
def test_a_winning_exchange_is_found_whenever_one_exists(position):
    check_winning_exchange(*position)


@settings(max_examples=40)
@given(positions(several=True))
def test_a_winning_net_is_found_whenever_one_exists(position):
    rules, herd, others = position
    single, reached = rules.replace(exchanges_per_turn=1), {herd}

    def wins(herd):
        return rules.has_won(herd) or rules.wins_with_joker(herd)

    new, made = set() if wins(herd) else {herd}, 0
    while new and made != rules.exchanges_per_turn:
        options = ((h, x) for h in new for x in single.legal_exchanges(h, others=others))
        new, made = {single.after_exchange(*o, others=others) for o in options} - reached, made + 1
        reached |= new
    net = winning_exchange(rules, herd, others=others)
    assert bool(net) == (not wins(herd) and any(map(wins, reached)))
    if net:
        plain = Exchange(net.give, net.get)
        assert wins(rules.after_exchange(herd, plain, others=others))
        assert first_legal(rules, herd, plain, others=others) == net


@pytest.mark.parametrize(("limit", "steps"), [(1, 0), (2, 0), (3, 3), ("any", 3)])
def test_a_winning_net_on_the_full_stock(limit, steps):
    rules, herd = Rules(exchanges_per_turn=limit, exchanges="one_kind"), "55 rabbits, 1 horse"
    net = winning_exchange(rules, herd)
    assert net == (Exchange("54 rabbits", "1 sheep, 1 pig, 1 cow") if steps else None)
    assert len(rules.steps(herd, net)) == steps


def test_a_net_is_legal_only_within_the_limit():
    two, three = Exchange("12 rabbits", "2 sheep"), Exchange("18 rabbits", "3 sheep")
    rules = Rules(exchanges_per_turn=2, exchanges="printed")
    assert first_legal(rules, "20 rabbits", three, two, FOR_SHEEP) == two
    assert first_legal(rules.replace(hold_at_most={"sheep": 1}), "20 rabbits", two) is None


@settings(max_examples=100)
@given(modest_herds, st.booleans())
def test_a_winning_exchange_is_found_on_the_full_stock(herd, badger):
    check_winning_exchange(Rules(badger=badger), herd.replace(badger=int(badger)), Herd())


@settings(max_examples=50)
@given(positions(), orders)
def test_buying_and_breaking_up_are_legal_under_any_rules(position, order):
    rules, herd, others = position
    legal = rules.legal_exchanges(herd, others=others)
    for animal in ANIMALS:
        one = Herd(**{animal: 1})
        if purchase := buy(rules, herd, animal, order, others=others):
            assert purchase in legal
            assert purchase.get == one
        if sale := break_up(rules, herd, animal, order, others=others):
            assert sale in legal
            assert rules.after_exchange(herd, sale, others=others) == herd - one + sale.get


@pytest.mark.parametrize(
    ("exchanges", "bought", "broken"),
    [
        ("rulebook", "6 rabbits, 1 sheep", "2 sheep"),
        ("one_kind", "12 rabbits", "2 sheep"),
        ("printed", None, "2 sheep"),
        (
            ["11 rabbits for 1 pig", "9 rabbits for 1 pig", "1 pig for 3 rabbits"],
            "9 rabbits",
            "3 rabbits",
        ),
    ],
)
def test_buying_and_breaking_up_follow_the_house_exchanges(exchanges, bought, broken):
    rules, herd = Rules(exchanges=exchanges), Herd(20, 1, 1)
    assert buy(rules, herd, "pig") == (bought and Exchange(bought, "1 pig"))
    assert buy(rules, herd, "pig", keep="15 rabbits") is None
    assert break_up(rules, herd, "pig") == Exchange("1 pig", broken)
    assert break_up(rules, herd, "pig", ["sheep"], others=Herd(sheep=22)) is None


def test_a_winning_exchange_may_make_a_profit():
    rules = Rules(goal="1 rabbit, 2 pigs", exchanges=["2 rabbits for 1 pig"], multiples=True)
    assert winning_exchange(rules, "5 rabbits") == Exchange("4 rabbits", "2 pigs")


def test_the_ladders_of_the_benchmark_are_the_ready_one():
    counts = np.random.default_rng(0).integers(np.add(CLASSIC.stock.counts, 1), size=(3000, 8))
    counts[::2] //= 4
    forms = ladders.plain, ladders.with_first_legal, ladders.batched()
    for herd in (Herd(*row) for row in counts.tolist()):
        assert {form(herd) for form in forms} == {strategies.ladder(herd)}


@pytest.mark.slow
def test_the_ladder_matches_the_reference():
    judged = sf.evaluate(ladders.batched())
    assert repr(judged) == "<Evaluation: 79.1222 expected turns, 935,015 herds reached>"


@given(positions())
def test_first_legal_agrees_with_the_rules(position):
    rules, herd, others = position
    legal = rules.legal_exchanges(herd, others=others)
    for exchange in [*rules.legal_exchanges(rules.box), *legal, FOR_SHEEP]:
        expected = exchange if exchange in legal else None
        assert first_legal(rules, herd, exchange, others=others) == expected


def test_first_legal_skips_what_does_not_apply_or_is_illegal():
    several = Exchange(Herd(rabbit=12), Herd(sheep=2))
    herd = Herd(rabbit=12, small_dog=4)
    assert first_legal(CLASSIC, herd, None, False, 0, several, FOR_DOG, FOR_SHEEP) == FOR_SHEEP
    assert first_legal(CLASSIC, Herd(rabbit=6), FOR_DOG, FOR_SHEEP) == FOR_DOG
    assert first_legal(CLASSIC, herd) is None


@pytest.mark.parametrize(
    ("paying", "keep", "paid"),
    [
        (None, "nothing", "2 pigs, 2 sheep"),
        (None, "1 pig, 1 sheep", "1 pig, 1 sheep, 18 rabbits"),
        (["Small Dogs", "rabbits"], "nothing", "2 small dogs, 24 rabbits"),
        ("cow, sheep, rabbit", "nothing", "2 sheep, 24 rabbits"),
        (["rabbit", "sheep"], "nothing", None),
        (["pig"], "nothing", None),
    ],
)
def test_buy_pays_in_order(paying, keep, paid):
    herd = Herd(rabbit=25, sheep=2, pig=2, cow=1, small_dog=2)
    assert buy(CLASSIC, herd, "cow", paying, keep=keep) == (paid and Exchange(paid, Herd(cow=1)))


def test_buy_knows_the_stock_and_the_worths():
    assert buy(Rules(worth={"sheep": 5}), Herd(rabbit=9), "sheep").give == Herd(rabbit=5)
    assert buy(CLASSIC, Herd(rabbit=6), "small_dog", others=Herd(small_dog=4)) is None
    assert buy(Rules(spend_dogs=False), Herd(small_dog=2), "pig", ["small_dog"]) is None


def test_break_up_passes_a_shortage_to_the_next_kind():
    herd = Herd(rabbit=54, cow=1)
    assert break_up(CLASSIC, herd, "cow").get == Herd(pig=3)
    assert break_up(CLASSIC, herd, "cow", ["rabbit", "sheep"]).get == Herd(rabbit=6, sheep=5)
    assert break_up(CLASSIC, herd, "cow", ["rabbit"]) is None
    assert break_up(CLASSIC, herd, "cow", at_least=Herd(horse=1)) is None
    assert break_up(CLASSIC, herd, "pig") is None


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: buy(CLASSIC, Herd(), "hoarse"), "Did you mean 'horse'"),
        (lambda: buy(CLASSIC, Herd(), "pig", ["fox"]), "Unknown animal 'fox'"),
        (lambda: buy(CLASSIC, Herd(), "pig", {"sheep", "rabbit"}), "in order"),
        (lambda: buy(CLASSIC, Herd(), "pig", 3), "in order"),
        (lambda: buy(Herd(), CLASSIC, "pig"), "Expected Rules"),
        (lambda: break_up(CLASSIC, Herd(pig=1), "pig", Herd(sheep=2)), "in order"),
        (lambda: first_legal(CLASSIC, Herd(), True), "condition and exchange"),
        (lambda: winning_exchange(CLASSIC, Herd(rabbit=61)), "more than the stock"),
    ],
)
def test_helpers_explain_bad_input(call, message):
    with pytest.raises(sf.BadInput, match=message):
        call()


@pytest.mark.parametrize("name", PUBLISHED)
def test_published_strategies_match_the_reference(name):
    turns = sf.evaluate(READY[name], CLASSIC).expected_turns()
    assert turns == pytest.approx(PUBLISHED[name], abs=1e-8)


@pytest.mark.parametrize("name", READY)
def test_ready_strategies_have_a_name_and_survive_pickling(name):
    strategy = READY[name]
    assert strategy is getattr(strategies, name)
    assert name in strategies.__all__
    assert strategy.__name__ == name
    assert pickle.loads(pickle.dumps(strategy)) is strategy
    assert "0x" not in repr(strategy)


@settings(max_examples=100)
@given(modest_herds | herds_of(CLASSIC))
def test_ready_strategies_play_legally_and_overlook_the_badger(herd):
    for strategy in READY.values():
        exchange = strategy(herd)
        CLASSIC.after_exchange(herd, exchange)
        assert strategy(herd.replace(badger=1)) == exchange


@given(st.data(), st.sampled_from(["rulebook", "printed", "one_kind"]), *[st.booleans()] * 3)
def test_ready_strategies_play_legally_on_any_stock(data, exchanges, short, dogs, limited):
    box = Herd(*(data.draw(st.integers(0, most)) for most in (90, 8, 6, 4, 8, 2, 1)))
    holding = {"stock": box + box, "hold_at_most": {a: box[a] for a in ANIMALS}}
    rules = Rules(
        exchanges=exchanges, short_exchanges=short, spend_dogs=dogs, **(holding if limited else {})
    ).replace(**({} if limited else {"stock": box}))
    herds = [box, *data.draw(st.lists(herds_of(rules), min_size=5, max_size=5))]
    for strategy in READY.values():
        for herd in herds:
            rules.after_exchange(herd, strategy.for_rules(rules)(herd))


@settings(max_examples=5)
@given(small_rules(holding=True, several=True))
@pytest.mark.slow
def test_ready_strategies_can_be_judged_under_any_rules(rules):
    for strategy in READY.values():
        assert 0 <= sf.evaluate(strategy, rules).chance_of_winning() <= 1
    assert sf.evaluate(strategies.mix({strategies.card: 0.5, strategies.ladder: 0.5}), rules)


def test_the_ladder_asks_for_no_fifth_horse_in_a_box_of_four():
    herd, ladder = Herd(rabbit=7, cow=3, horse=4, big_dog=1), strategies.ladder
    assert ladder(herd) == Exchange("2 cows", "1 horse")
    for rules in Rules(stock={"horse": 4}), Rules(hold_at_most={"horse": 4}):
        assert pickle.loads(pickle.dumps(ladder.for_rules(rules)))(herd) == FOR_SHEEP
    assert sf.evaluate(ladder, SMALL)("7 rabbits, 4 sheep, 3 pigs, 1 small dog") is None


@pytest.mark.parametrize("preset", Rules.PRESETS)
def test_ready_strategies_are_unchanged_on_the_real_stock(preset):
    herds = [Herd(*counts) for counts in itertools.product([0, 8, 45], *[[0, 2]] * 4, [0, 1])]
    for each in READY.values():
        assert list(map(each.for_rules(Rules.preset(preset)), herds)) == list(map(each, herds))


def test_the_card_shows_only_what_the_rules_allow():
    def lines(**rules):
        return " ".join(repr(strategies.card.for_rules(Rules(**rules))).split())

    assert max(map(len, repr(strategies.card).splitlines())) <= 78
    assert "12. With 2 or more sheep" in lines()
    assert "6 rabbits and 1 small dog" not in lines(exchanges="printed")
    assert "11. With 2 or more sheep" in lines(exchanges="printed")
    assert "give 1 small dog" not in lines(spend_dogs=False)
    assert "(cow, pig, sheep, rabbit)" in lines(spend_dogs=False)
    assert "6 rabbits for 1 sheep" not in lines(worth={"sheep": 5})
    assert "for 1 big dog" not in lines(hold_at_most={"big_dog": 0})
    assert "buy a horse" not in lines(stock={"horse": 0})
    assert "2." not in lines(exchanges=[])


def test_dogs_first_replaces_a_dog_before_any_other_purchase():
    assert strategies.dogs_first(Herd(rabbit=20)) == FOR_DOG
    assert strategies.dogs_first(Herd(rabbit=50, small_dog=1)).get == Herd(big_dog=1)


@given(modest_herds)
def test_one_of_each_first_buys_no_dog(herd):
    exchange = strategies.one_of_each_first(herd.replace(small_dog=0, big_dog=0))
    assert exchange is None or not (exchange.get.small_dog or exchange.get.big_dog)


def test_playing_a_strategy_loads_no_heavy_library():
    code = (
        "import sys, superfarmer_math as sf; sf.strategies.card('6 rabbits');"
        "assert not {'numba', 'scipy', 'sympy', 'networkx'} & set(sys.modules)"
    )
    subprocess.run([sys.executable, "-c", code], check=True, cwd=ROOT)
