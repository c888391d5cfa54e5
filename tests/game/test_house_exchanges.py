"""`Rules(exchanges=, multiples=)`, against the plain words that define them."""

import itertools

import pytest
from hypothesis import given

import superfarmer_math as sf
from superfarmer_math import Exchange, Herd, Rules
from superfarmer_math.game.exchange import all_exchanges, fault_of_form
from tests.naive import all_herds
from tests.random_rules import ANIMALS, small_rules

BOARD = [
    "1 sheep for 6 rabbits",
    "1 pig for 2 sheep",
    "1 cow for 3 pigs",
    "1 horse for 2 cows",
    "1 small dog for 1 sheep",
    "1 big dog for 1 cow",
]


def both_ways(texts):
    parsed = list(map(Exchange.parse, texts))
    return {*parsed, *(Exchange(each.get, each.give) for each in parsed)}


def test_the_printed_rates_are_the_six_on_the_board():
    assert set(all_exchanges(Rules(exchanges="printed"))) == both_ways(BOARD)


@pytest.mark.parametrize(
    ("worth", "rate"), [({"sheep": 5}, "pig .* sheep"), ({"small_dog": 3}, "small dog .* sheep")]
)
def test_a_printed_rate_that_is_not_whole_is_refused(worth, rate):
    with pytest.raises(sf.BadInput, match=f"one {rate}.* list the exchanges"):
        Rules(exchanges="printed", worth=worth)
    with pytest.raises(sf.BadInput, match=rate):
        Rules(worth=worth).replace(exchanges="printed")


@pytest.mark.parametrize("keyword", ["stock", "hold_at_most"])
def test_a_rate_for_an_animal_outside_the_box_need_not_be_whole(keyword):
    rules = Rules(exchanges="printed", worth={"horse": 60}, **{keyword: {"horse": 0}})
    assert set(all_exchanges(rules)) == both_ways([*BOARD[:3], *BOARD[4:]])


def test_one_kind_is_the_rulebook_without_mixes():
    unmixed = [x for x in all_exchanges(Rules()) if len((x.give + x.get).held()) == 2]
    assert list(all_exchanges(Rules(exchanges="one_kind"))) == unmixed


@given(small_rules(max_herds=100))
def test_multiples_add_each_whole_multiple_and_nothing_else(rules):
    wanted = {
        Exchange(*(sum([side] * count, Herd()) for side in (each.give, each.get)))
        for each in all_exchanges(rules.replace(multiples=False))
        for count in range(1, 8)
    }
    affordable = {each for each in wanted if rules.stock.holds(each.give)}
    assert set(all_exchanges(rules.replace(multiples=True))) == affordable


@given(small_rules(max_herds=40))
def test_an_exchange_passes_the_check_just_when_it_is_listed(rules):
    listed = set(all_exchanges(rules))
    wider = all_exchanges(rules.replace(multiples=True, spend_dogs=True))
    widest = all_exchanges(rules.replace(exchanges="rulebook", multiples=True))
    asks = [Herd(**{animal: count}) for animal in ANIMALS for count in (1, 2, 3)]
    any_pair = itertools.starmap(Exchange, itertools.product(all_herds(rules), asks))
    for each in {*wider, *widest, *(Exchange(x.get, x.give) for x in wider), *any_pair}:
        if rules.stock.holds(each.give):
            assert (fault_of_form(rules, each) is None) == (each in listed), each


def test_multiples_and_listed_exchanges_are_cut_to_the_stock():
    rules = Rules(exchanges=["2 pigs for 40 rabbits, 1 cow"], multiples=True)
    double = Exchange("4 pigs", "80 rabbits, 2 cows")
    assert rules.after_exchange("5 pigs", double) == Herd(60, pig=1, cow=2)
    with pytest.raises(sf.IllegalExchange, match="short_exchanges=False"):
        rules.replace(short_exchanges=False).after_exchange("5 pigs", double)


@pytest.mark.parametrize(
    ("options", "text", "cause"),
    [
        ({"exchanges": "printed"}, "12 rabbits for a pig", "printed rates, .* 1 pig = 2 sheep"),
        ({"exchanges": "printed"}, "12 rabbits for 2 sheep", "a single animal[.]"),
        ({"exchanges": "one_kind"}, "6 rabbits, 1 sheep for a pig", "mixes kinds"),
        ({"multiples": True}, "18 rabbits, 1 sheep for 2 pigs", "no multiple of"),
        ({"multiples": True}, "14 rabbits for 2 sheep", "it is 14 for 12"),
        ({"exchanges": BOARD}, "6 rabbits for a sheep", "only the other way round"),
        ({"exchanges": BOARD}, "2 sheep for 12 rabbits", "2 times 1 sheep .* multiples=False"),
        ({"exchanges": BOARD, "spend_dogs": False}, BOARD[4], "spend_dogs=False"),
        ({"exchanges": ["4 sheep for 2 pigs"], "multiples": True}, "6 sheep for 3 pigs", "listed"),
        ({"exchanges": []}, "6 rabbits for a sheep", "which are: none"),
    ],
)
def test_an_exchange_that_the_house_lacks_names_the_rule(options, text, cause):
    with pytest.raises(sf.IllegalExchange, match=cause):
        Rules(**options).after_exchange("60 rabbits, 6 sheep, 1 small dog", Exchange.parse(text))


def test_a_list_means_the_same_however_it_is_written():
    rules = Rules(exchanges=BOARD[:2])
    mixed = [("1 pig", "2 sheep"), {"give": "1 sheep", "get": {"rabbit": 6}}, BOARD[0]]
    assert Rules(exchanges=iter(mixed)) == rules == eval(repr(rules))
    assert hash(Rules(exchanges=set(rules.exchanges))) == hash(rules)
    assert repr(Rules(exchanges="One kind", multiples=False)) == "Rules(exchanges='one_kind')"


@pytest.mark.parametrize(
    ("exchanges", "cause"),
    [
        ("prnted", "Did you mean 'printed'"),
        (BOARD[0], "Or give a list"),
        (None, "It must be rulebook"),
        ({"sheep": 6}, "It must be rulebook"),
        ([BOARD[0], "2 pigs for 1 pig, 1 cow"], "Entry 2, '2 pigs for .*: It has pigs on both"),
        ([Exchange("nothing", "1 pig")], "Entry 1, 'nothing for 1 pig': It has an empty side"),
        (["the badger for a cow"], "Entry 1.*cannot be exchanged"),
        (["1 pig for 2 shep"], "Entry 1.*Did you mean 'sheep'"),
        ([None], "Entry 1, None: It must be an Exchange"),
        (["1 pig for 1000001 rabbits"], "Entry 1.*past the limit"),
        (itertools.repeat(BOARD[0]), "exchanges, past the limit of 10,000"),
    ],
)
def test_an_impossible_list_names_the_entry(exchanges, cause):
    with pytest.raises(sf.BadInput, match=f"exchanges: .*{cause}"):
        Rules(exchanges=exchanges)


def test_too_many_multiples_are_refused_before_they_are_made():
    rules = Rules(stock={"sheep": 1_000_000}, multiples=True)
    with pytest.raises(sf.TooLarge, match="past the limit of 200,000"):
        rules.legal_exchanges("1 sheep")
    assert rules.after_exchange("2 sheep", Exchange("2 sheep", "12 rabbits")) == Herd(12)


def test_a_trade_between_players_needs_its_reverse():
    rules = Rules(start="6 rabbits, 1 sheep", exchanges=["5 rabbits for 1 sheep"])
    assert sf.Table(2, rules).legal_offers() == []
    both = rules.replace(exchanges=both_ways(["5 rabbits for 1 sheep"]))
    assert len(sf.Table(2, both).legal_offers()) == 2


def test_compare_says_how_the_exchanges_differ():
    small = Rules(stock="7 rabbits, 2 sheep, 1 pig", goal="1 rabbit, 1 pig")
    games = [small, small.replace(exchanges=BOARD, multiples=True), small.replace(exchanges=[])]
    _, listed, none = sf.compare(games)
    assert listed.differences.endswith(" / 3 more; multiples: true")
    assert none.differences == "exchanges: none"
    assert none.change > 0


def test_compare_refuses_a_large_game_by_name_before_it_solves_any():
    solved = []
    with pytest.raises(sf.TooLarge, match=r"^vast: "):
        sf.compare({"box": Rules(), "vast": Rules(stock={"rabbit": 9999})}, solver=solved.append)
    assert solved == []
    best = sf.solve(Rules(stock="2 rabbits", goal="2 rabbits"))
    assert sf.compare(["classic"], solver=lambda _: best)[0].expected_turns == best.expected_turns()
