"""The rulebook's examples by name, then each reading and each edition."""

from fractions import Fraction

import pytest

from superfarmer_math import Exchange, Herd, IllegalExchange, Rules

CLASSIC = Rules()
BADGER = Rules.preset("badger")
herd = Herd.parse


def test_six_rabbits_and_a_pig_roll_rabbit_and_pig():
    assert CLASSIC.after_roll("6 rabbits, 1 pig", "rabbit", "pig") == herd("9 rabbits, 2 pigs")


def test_six_rabbits_and_a_pig_roll_sheep_and_pig():
    assert CLASSIC.after_roll("6 rabbits, 1 pig", "sheep", "pig") == herd("6 rabbits, 2 pigs")


def test_five_rabbits_and_a_cow_roll_sheep_and_pig():
    assert CLASSIC.after_roll("5 rabbits, 1 cow", "sheep", "pig") == herd("5 rabbits, 1 cow")


def test_four_rabbits_two_sheep_and_a_horse_roll_two_pigs():
    before = herd("4 rabbits, 2 sheep, 1 horse")
    assert CLASSIC.after_roll(before, "pig", "pig") == before + Herd(pig=1)


def test_no_roll_brings_a_first_cow_or_horse():
    assert not any(after.cow for after in CLASSIC.roll_outcomes("9 rabbits, 1 horse"))
    assert not any(after.horse for after in CLASSIC.roll_outcomes("9 rabbits, 1 cow"))


def test_four_rabbits_are_due_but_three_are_in_stock():
    assert CLASSIC.after_roll("7 rabbits", "rabbit", "pig").rabbit == 7 + 4
    assert CLASSIC.after_roll("7 rabbits", "rabbit", "pig", others=Herd(rabbit=50)).rabbit == 7 + 3


def test_six_rabbits_and_two_cows_make_one_exchange_and_never_two():
    before = herd("6 rabbits, 2 cows")
    legal = CLASSIC.legal_exchanges(before)
    assert Exchange("6 rabbits", "1 sheep") in legal
    assert Exchange("2 cows", "1 horse") in legal
    assert Exchange("1 cow", "3 pigs") in legal
    with pytest.raises(IllegalExchange, match="several for several"):
        CLASSIC.after_exchange(before, Exchange(before, "1 sheep, 1 horse"))


def test_six_rabbits_a_sheep_and_two_pigs_buy_a_cow():
    before = herd("6 rabbits, 1 sheep, 2 pigs")
    assert CLASSIC.after_exchange(before, Exchange(before, "1 cow")) == Herd(cow=1)


def test_a_horse_buys_a_cow_two_pigs_and_two_sheep():
    bundle = herd("1 cow, 2 pigs, 2 sheep")
    assert CLASSIC.after_exchange("1 horse", Exchange("1 horse", bundle)) == bundle


def test_wolf_and_fox_together_leave_only_the_horse():
    before = herd("1 small dog, 1 horse, 5 rabbits, 2 sheep, 1 pig, 1 cow")
    assert CLASSIC.after_roll(before, "wolf", "fox") == Herd(horse=1)


def test_twelve_rabbits_for_two_sheep_is_illegal():
    with pytest.raises(IllegalExchange, match=r"several for several.*try 12 rabbits for 1 pig"):
        CLASSIC.after_exchange("12 rabbits", Exchange("12 rabbits", "2 sheep"))


def test_an_empty_farm_gains_only_by_doubles():
    ways = {Herd(): 100, Herd(rabbit=1): 36, Herd(sheep=1): 6, Herd(pig=1): 2}
    assert CLASSIC.roll_outcomes(Herd()) == {after: Fraction(n, 144) for after, n in ways.items()}


def test_winning_takes_one_of_each_species_and_no_dog():
    assert CLASSIC.has_won(Herd(1, 1, 1, 1, 1))
    assert not CLASSIC.has_won(Herd(0, 24, 20, 12, 6, 4, 2))


FARM = "5 rabbits, 3 sheep, 1 horse"


@pytest.mark.parametrize(
    ("changes", "before", "dice", "after"),
    [
        ({}, FARM, "cow fox", "3 sheep, 1 horse"),
        ({}, f"{FARM}, 2 small dogs", "cow fox", f"{FARM}, 1 small dog"),
        ({}, f"{FARM}, 1 big dog", "cow fox", "3 sheep, 1 horse, 1 big dog"),
        ({}, f"{FARM}, 1 small dog", "wolf pig", "1 horse, 1 small dog"),
        ({}, f"{FARM}, 2 big dogs", "wolf pig", f"{FARM}, 1 big dog"),
        ({}, "1 small dog, 1 big dog", "wolf fox", "nothing"),
        ({"blue_die": {"fox": 1}}, f"{FARM}, 1 small dog", "fox fox", FARM),
        ({"orange_die": {"wolf": 1}}, f"{FARM}, 1 big dog", "wolf wolf", FARM),
        ({"wolf_spares": []}, "5 rabbits, 1 small dog", "wolf fox", "nothing"),
        ({}, FARM, "sheep fox", "5 sheep, 1 horse"),
        ({}, FARM, "rabbit fox", "3 sheep, 1 horse"),
        ({"fox_leaves": 1}, "5 rabbits", "rabbit fox", "2 rabbits"),
        ({"fox_leaves": 1}, "nothing", "rabbit fox", "nothing"),
        ({"fox_leaves": 1, "predator_order": "breed_first"}, "5 rabbits", "rabbit fox", "1 rabbit"),
        ({"predator_order": "breed_first"}, FARM, "wolf horse", "2 horses"),
        ({"predator_order": "attack_only"}, f"{FARM}, 1 small dog", "sheep fox", FARM),
        ({}, "5 rabbits", "rabbit rabbit", "8 rabbits"),
        ({"doubles": "single"}, "5 rabbits", "rabbit rabbit", "6 rabbits"),
        ({"doubles": "single"}, "60 rabbits", "rabbit rabbit", "60 rabbits"),
        ({"doubles": "single"}, "5 rabbits", "rabbit pig", "8 rabbits"),
    ],
)
def test_readings_of_the_roll(changes, before, dice, after):
    assert Rules(**changes).after_roll(before, *dice.split()) == herd(after)


@pytest.mark.parametrize(
    ("name", "start", "after_fox", "after_wolf"),
    [
        ("classic", "nothing", "1 sheep", "1 horse, 1 small dog"),
        ("dynamic", "1 rabbit", "1 rabbit, 1 sheep", "5 rabbits, 1 horse, 1 small dog"),
        ("badger", "nothing", "1 sheep, badger", "1 small dog, badger"),
        ("badger_fast", "1 rabbit", "1 sheep, badger", "5 rabbits, 1 horse, 1 small dog, badger"),
    ],
)
def test_editions(name, start, after_fox, after_wolf):
    rules = Rules.preset(name)
    assert rules.start == herd(start)
    assert rules.after_roll("5 rabbits, 1 sheep", "cow", "fox") == herd(after_fox)
    assert rules.after_roll(f"{FARM}, 1 small dog", "wolf", "pig") == herd(after_wolf)


def test_dogs_are_traded_like_any_animal():
    legal = CLASSIC.legal_exchanges("1 sheep, 1 small dog")
    assert Exchange("1 sheep", "1 small dog") in legal
    assert Exchange("1 sheep, 1 small dog", "1 pig") in legal
    kept = Rules(spend_dogs=False).legal_exchanges("1 sheep, 1 small dog")
    assert kept == [Exchange("1 sheep", "1 small dog"), Exchange("1 sheep", "6 rabbits")]


def test_a_short_stock_pays_what_it_has_even_for_a_bundle_larger_than_the_box():
    exchange = Exchange("1 horse", "72 rabbits")
    assert CLASSIC.after_exchange("1 horse, 5 rabbits", exchange) == Herd(rabbit=60)
    with pytest.raises(IllegalExchange, match="short_exchanges=False"):
        Rules(short_exchanges=False).after_exchange("1 horse", exchange)


def test_the_badger_goes_to_a_loser_of_farm_animals_only():
    assert BADGER.after_roll("1 rabbit", "cow", "fox") == Herd(badger=1)
    assert BADGER.after_roll("1 rabbit, 1 small dog", "cow", "fox") == Herd(rabbit=1)
    assert BADGER.after_roll("nothing", "wolf", "fox") == Herd()


def test_the_badger_serves_one_turn_used_or_not():
    assert BADGER.after_roll("badger", "cow", "horse") == Herd()
    assert BADGER.after_roll("badger", "cow", "horse", joker="horse") == Herd(horse=1)


def test_a_holder_who_loses_again_uses_the_joker_and_has_it_anew():
    assert BADGER.after_roll("1 rabbit, badger", "cow", "fox", joker="cow") == herd("a cow, badger")


def test_a_single_double_ignores_the_joker():
    rules = BADGER.replace(doubles="single")
    assert rules.after_roll("1 pig, badger", "pig", "pig", joker="pig") == Herd(pig=2)


def test_the_joker_fills_one_gap_in_the_winning_set():
    four = Herd(1, 1, 1, 1, badger=1)
    assert BADGER.wins_with_joker(four)
    assert not BADGER.has_won(four)
    assert not BADGER.wins_with_joker(four.replace(badger=0))
    assert not BADGER.wins_with_joker(four.replace(cow=0))
    assert not BADGER.replace(joker="pairs").wins_with_joker(four)


def test_the_joker_is_one_farm_animal():
    assert BADGER.replace(goal="2 pigs").wins_with_joker("1 pig, badger")
    assert not BADGER.replace(goal="2 pigs").wins_with_joker("badger")
    assert not BADGER.replace(goal="1 big dog").wins_with_joker("badger")
