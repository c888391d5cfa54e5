"""`Rules`: what holds under any house rules, and what is refused."""

import functools
import itertools
import json
import pickle
import re

import pytest
from hypothesis import assume, given
from hypothesis import strategies as st

import superfarmer_math as sf
from superfarmer_math import BadInput, Exchange, Herd, IllegalExchange, Rules, TooLarge
from superfarmer_math.game.rules import RulesKeywords
from superfarmer_math.multiplayer.solved_players import Solved
from tests.random_rules import ANIMALS, herds_of, rules_and_herds, small_rules

presets = st.sampled_from(["classic", "dynamic", "badger", "badger_fast"]).map(Rules.preset)
positions = rules_and_herds() | presets.flatmap(lambda r: st.tuples(st.just(r), herds_of(r)))


@given(positions)
def test_a_roll_is_a_distribution_within_the_stock(position):
    rules, herd = position
    outcomes = rules.roll_outcomes(herd)
    assert sum(outcomes.values()) == 1
    assert all(chance > 0 for chance in outcomes.values())
    assert all(rules.stock.holds(after.replace(badger=0)) for after in outcomes)
    dice = itertools.product(rules.blue_die, rules.orange_die)
    assert set(outcomes) == {rules.after_roll(herd, *faces) for faces in dice}


@given(presets, herds_of(Rules()))
def test_no_roll_brings_a_first_cow_or_horse_or_any_dog(rules, herd):
    for after in rules.roll_outcomes(herd.replace(cow=0, horse=0)):
        assert after.cow == after.horse == 0
        assert herd.holds(Herd(small_dog=after.small_dog, big_dog=after.big_dog))


@given(positions)
def test_an_exchange_keeps_worth_unless_the_stock_is_short(position):
    rules, herd = position
    assume(isinstance(rules.exchanges, str))
    for exchange in rules.legal_exchanges(herd):
        after = rules.after_exchange(herd, exchange)
        short = not rules.stock.holds(herd.replace(badger=0) + exchange.get)
        assert rules.stock.holds(after.replace(badger=0))
        assert rules.worth_of(after) <= rules.worth_of(herd)
        assert (rules.worth_of(after) < rules.worth_of(herd)) == short
        assert rules.short_exchanges or not short
        assert after.badger == herd.badger


def bundles_worth(price, worth):
    """Every way to make up a price, by trying all counts."""
    if not worth:
        return [] if price else [{}]
    (name, each), *rest = worth
    counts = range(price // each + 1)
    return [{name: n, **more} for n in counts for more in bundles_worth(price - n * each, rest)]


@given(positions)
def test_the_legal_exchanges_are_those_that_a_search_finds(position):
    rules, herd = position
    rules = rules.replace(exchanges="rulebook", multiples=False)
    found = set()
    for name in ANIMALS:
        rest = [pair for pair in rules.worth.items() if pair[0] != name]
        for bundle in bundles_worth(rules.worth[name], rest[::-1]):
            for give, get in itertools.permutations([Herd(**{name: 1}), Herd(**bundle)]):
                in_stock = [get[a] and herd[a] < rules.stock[a] for a in ANIMALS]
                in_full = all(herd[a] + get[a] <= rules.stock[a] for a in ANIMALS)
                if (
                    herd.holds(give)
                    and (any(in_stock) if rules.short_exchanges else in_full)
                    and (rules.spend_dogs or not (give.small_dog or give.big_dog))
                ):
                    found.add(Exchange(give, get))
    legal = rules.legal_exchanges(herd)
    assert set(legal) == found
    assert len(legal) == len(found)


@given(positions, st.data())
def test_what_others_hold_is_as_good_as_out_of_the_box(position, data):
    rules, herd = position
    spare = rules.stock - herd.replace(badger=0)
    others = data.draw(st.builds(Herd, *(st.integers(0, spare[a]) for a in ANIMALS)))
    alone = rules.replace(stock=rules.stock - others, start=Herd())
    assert rules.roll_outcomes(herd, others=others) == alone.roll_outcomes(herd)
    legal = rules.legal_exchanges(herd, others=others)
    assert legal == alone.legal_exchanges(herd)
    for exchange in legal[:20]:
        after = rules.after_exchange(herd, exchange, others=others)
        assert after == alone.after_exchange(herd, exchange)


@given(small_rules(holding=True, several=True) | presets)
def test_rules_are_values(rules):
    shown = eval(repr(rules), {"Rules": Rules, "Herd": Herd})
    for copy in (shown, pickle.loads(pickle.dumps(rules)), rules.replace()):
        assert copy == rules
        assert hash(copy) == hash(rules)
    assert rules.replace(fox_leaves=rules.fox_leaves + 1) != rules


def test_every_option_is_typed_and_documented():
    documented = re.findall(r"^\s*([a-z_, ]+) : ", Rules.__doc__.partition("Attributes")[0], re.M)
    options = [row.keyword for row in Rules().describe()]
    assert ", ".join(documented).split(", ") == list(RulesKeywords.__annotations__) == options


def test_rules_are_immutable():
    die = {"rabbit": 1}
    rules = Rules(blue_die=die)
    die["wolf"] = 1
    assert rules.blue_die == {"rabbit": 1}
    with pytest.raises(AttributeError):
        rules.badger = True
    with pytest.raises(TypeError):
        rules.worth["horse"] = 1


def test_a_mapping_changes_part_of_the_stock_or_worths_and_all_else_is_replaced():
    assert Rules(stock={"horse": 4}).stock == Herd(60, 24, 20, 12, 4, 4, 2)
    assert Rules(stock={"horse": 4}).replace(stock={"cow": 0}).stock == Herd(60, 24, 20, 0, 4, 4, 2)
    assert Rules(stock=Herd(horse=4)).stock == Herd(horse=4)
    assert Rules(worth={"horse": 60}).worth == {**Rules().worth, "horse": 60}
    assert Rules(goal={"horse": 1}).goal == Herd(horse=1)
    assert Rules(orange_die={"fox": 2, "pig": 0}).orange_die == {"fox": 2}


@pytest.mark.parametrize(
    ("changes", "cause"),
    [
        ({"blue_die": {}}, "blue_die: The die is empty"),
        ({"orange_die": {"fox": 0}}, "orange_die: The die is empty"),
        ({"blue_die": {"rabbit": -1}}, "cannot be negative"),
        ({"blue_die": {"rabbit": 0.5}}, "whole number"),
        ({"blue_die": {"big_dog": 1}}, "Unknown face 'big_dog'"),
        ({"blue_die": ["rabbit"]}, "must map each face to a number"),
        ({"worth": {"pig": 0}}, "worth of a pig must be at least 1"),
        ({"worth": {"pig": 12, "Pigs": 10}}, "given twice"),
        ({"stock": {"hoarse": 4}}, "Did you mean 'horse'"),
        ({"stock": {"horse": True}}, "whole number"),
        ({"stock": {"badger": 1}}, "set badger to true"),
        ({"stock": {"rabbit": 10**7}}, "limit of 1,000,000"),
        ({"goal": Herd()}, "goal: It is empty"),
        ({"start": {"horse": 7}}, "contradict.*more than the stock"),
        ({"start": {"badger": 1}}, "contradict.*badger is off"),
        ({"fox_leaves": -1}, "cannot be negative"),
        ({"wolf_spares": ["dogs"]}, "Which dog"),
        ({"wolf_spares": None}, "list of animal names"),
        ({"predator_order": "bread_first"}, "Did you mean 'breed_first'"),
        ({"badger": 1}, "true or false"),
        ({"stok": {}}, "Did you mean 'stock'"),
    ],
)
def test_bad_rules_name_the_cause(changes, cause):
    with pytest.raises(BadInput, match=cause):
        Rules(**changes)


def test_an_unknown_preset_suggests_the_nearest():
    with pytest.raises(BadInput, match="Did you mean 'dynamic'"):
        Rules.preset("dinamic")
    assert Rules.preset("Badger Fast") == Rules.preset("badger_fast")


def test_worths_with_too_many_bundles_are_refused_before_listing_them():
    with pytest.raises(TooLarge, match=r"bundles.*limit of 50,000.*horse"):
        Rules(worth={"horse": 100_000}).legal_exchanges("1 horse")


@pytest.mark.parametrize(
    ("give", "get", "cause"),
    [
        ("2 sheep", "12 rabbits", "several for several"),
        ("5 rabbits", "1 sheep", "not of equal worth: it is 5 for 6"),
        ("1 pig", "1 pig", "pigs on both sides"),
        ("1 pig", "nothing", "empty side"),
        ("1 cow", "3 pigs", "more than the player holds"),
        ("1 sheep", "6 rabbits", "stock has run out"),
        ("1 small dog", "1 sheep", "spend_dogs=False"),
        ("badger", "1 rabbit", "badger, which cannot be exchanged"),
    ],
)
def test_an_illegal_exchange_says_which_rule_it_breaks(give, get, cause):
    herd = Herd(rabbit=60, sheep=2, pig=1, small_dog=1, badger=1)
    with pytest.raises(IllegalExchange, match=cause):
        Rules(badger=True, spend_dogs=False).after_exchange(herd, Exchange(give, get))


@pytest.mark.parametrize(
    ("herd", "others", "cause"),
    [
        (Herd(horse=7), Herd(), "holds 7 horses, more than the stock of 6"),
        (Herd(horse=4), Herd(horse=3), "together hold 7 horses"),
        (Herd(), Herd(horse=7), "together hold 7 horses"),
        (Herd(badger=1), Herd(), "no badger"),
        (6, Herd(), "must be a Herd"),
    ],
)
def test_every_method_refuses_an_impossible_herd(herd, others, cause):
    rules = Rules()
    for method, arguments in [
        (rules.legal_exchanges, ()),
        (rules.roll_outcomes, ()),
        (rules.after_exchange, (None,)),
        (rules.after_roll, ("rabbit", "pig")),
    ]:
        with pytest.raises(BadInput, match=cause):
            method(herd, *arguments, others=others)


def test_bad_dice_and_jokers_are_refused():
    rules = Rules.preset("badger")
    with pytest.raises(BadInput, match="Did you mean 'wolf'"):
        rules.after_roll(Herd(), "wulf", "pig")
    with pytest.raises(BadInput, match="needs the badger"):
        rules.after_roll(Herd(), "cow", "pig", joker="cow")
    with pytest.raises(BadInput, match="species shown"):
        rules.after_roll(Herd(badger=1), "cow", "pig", joker="horse")
    with pytest.raises(BadInput, match="only one badger"):
        rules.after_roll(Herd(badger=1), "cow", "pig", others=Herd(badger=1))


FACES = ["rabbit", "sheep", "pig", "cow", "horse", "fox", "wolf"]


def refused_rolls(take):
    refused = set()
    for dice in itertools.product(FACES, repeat=2):
        try:
            take(*dice)
        except BadInput as error:
            assert f"cannot show {dice[0]} and {dice[1]}" in str(error)
            refused.add(dice)
    return refused


@given(small_rules())
def test_just_the_rolls_that_the_dice_can_show_are_taken(rules):
    shown = set(itertools.product(rules.blue_die, rules.orange_die))
    others = {d for d in itertools.product(FACES, repeat=2) if not {d, d[::-1]} & shown}
    assert refused_rolls(lambda *dice: rules.after_roll(Herd(), *dice)) == others


def test_every_call_that_takes_faces_refuses_the_same_rolls():
    rules = Rules(stock="7 rabbits, 1 sheep", goal="2 rabbits, 1 sheep", badger=True)
    best, holder = sf.solve(rules), Herd(badger=1)
    table, reply = sf.Table(2, rules, herds=[holder, Herd()]), sf.best_reply([best.turns()], rules)
    players = sf.table.Player(), Solved(best), sf.table.Trader(best)
    plays = best, sf.solve_deadline(rules, 2), sf.evaluate(best)
    impossible = {
        *itertools.product(["cow", "wolf"], repeat=2),
        *itertools.product(["horse", "fox"], repeat=2),
    }
    assert refused_rolls(sf.Table(2).roll) == impossible
    assert refused_rolls(functools.partial(reply.best_joker, holder, turn=1)) == impossible
    for player in players:
        assert refused_rolls(functools.partial(player.choose_joker, table)) == impossible
    for play, herd in itertools.product(plays, [holder, Herd()]):
        assert refused_rolls(functools.partial(play.best_joker, herd)) == impossible


@pytest.mark.parametrize("missing", Rules().__getstate__())
def test_a_pickle_from_before_an_option_gets_its_default(monkeypatch, missing):
    state = Rules(fox_leaves=2, badger=True, joker="pairs").__getstate__()
    del state[missing]
    with monkeypatch.context() as older:
        older.setattr(Rules, "__getstate__", lambda self: state)
        stored = pickle.dumps(Rules())
    assert pickle.loads(stored) == Rules(**state)


def test_a_pickle_with_a_later_option_is_refused(monkeypatch):
    monkeypatch.setattr(Rules, "__getstate__", lambda self: {"ducks": 2})
    with pytest.raises(BadInput, match=r"'ducks'.*Upgrade"):
        pickle.loads(pickle.dumps(Rules()))


@pytest.mark.parametrize("keyword", ["worth", "blue_die", "orange_die"])
def test_dice_and_worths_merge_as_dicts_do(keyword):
    numbers, change = getattr(Rules(), keyword), {"horse": 2}
    assert numbers | change == dict(numbers) | change
    assert change | numbers == change | dict(numbers)
    assert getattr(Rules(**{keyword: numbers | change}), keyword)["horse"] == 2
    assert numbers == getattr(Rules(), keyword)


def test_the_144_outcomes_have_blue_as_the_slow_index():
    blue = ["rabbit"] * 6 + ["sheep"] * 3 + ["pig", "cow", "wolf"]
    orange = ["rabbit"] * 6 + ["sheep"] * 2 + ["pig"] * 2 + ["horse", "fox"]
    assert list(Rules().outcomes()) == [(one, other) for one in blue for other in orange]


@given(rules_and_herds())
def test_the_rolls_count_the_outcomes(position):
    rules, herd = position
    outcomes, rolls = rules.outcomes(), rules.rolls(herd)
    assert [(row.blue, row.orange) for row in rolls] == list(dict.fromkeys(outcomes))
    for blue, orange, ways, chance, after in rolls:
        assert ways == outcomes.count((blue, orange)) == chance * len(outcomes)
        assert after == rules.after_roll(herd, blue, orange)
    assert rules.rolls() == rules.rolls(rules.start)


def test_dice_with_too_many_outcomes_to_list_still_have_their_rolls():
    rules = Rules(blue_die={"rabbit": 1_000_000})
    with pytest.raises(TooLarge, match="12,000,000 outcomes"):
        rules.outcomes()
    assert rules.rolls(others="60 rabbits")[0] == ("rabbit", "rabbit", 6_000_000, 0.5, Herd())


def test_a_herd_survives_the_way_through_a_mapping():
    herd = Herd(12, 4, 3, 2, 1)
    mapping = json.loads(json.dumps(herd.to_dict()))
    for keyword in "stock", "start", "goal":
        assert getattr(Rules(**{keyword: mapping}), keyword) == herd
    assert Rules(hold_at_most=mapping).box == herd
