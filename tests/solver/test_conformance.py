"""One suite for every edition and for house rules: a solution must obey `Rules`, and be best."""

import math
import random

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import superfarmer_math as sf
from superfarmer_math import Herd, Rules
from tests.naive import SPECIES, naive_chances, naive_values, reachable
from tests.random_rules import ANIMALS, small_rules

PRESETS = ["classic", "dynamic", "badger", "badger_fast"]
SMALL = Rules(
    stock=Herd(3, 1, 1, 1, 1, 1, 1),
    worth={"sheep": 2, "pig": 3, "cow": 5, "horse": 7, "small_dog": 2, "big_dog": 5},
)
PIGS = SMALL.replace(stock=Herd(3, 2, 2, 0, 0, 1, 1), goal="1 rabbit, 1 sheep, 1 pig")
HOUSE_RULES = {
    **{
        f"small {name}": Rules.preset(name).replace(stock=SMALL.stock, worth=SMALL.worth)
        for name in PRESETS
    },
    "first horse": SMALL.replace(goal="1 horse"),
    "two of each": PIGS.replace(goal="2 rabbits, 2 sheep, 2 pigs", badger=True),
    "a dog in the goal": PIGS.replace(goal="1 pig, 1 big dog", badger=True),
    "joker in the pairs": PIGS.replace(badger=True, joker="pairs"),
    "only the joker can win": PIGS.replace(goal="1 pig, 1 horse", badger=True),
    "no dogs": PIGS.replace(stock={"small_dog": 0, "big_dog": 0}),
    "no rabbits": PIGS.replace(stock={"rabbit": 0}, goal="1 sheep, 1 pig"),
    "no horse": SMALL.replace(stock={"horse": 0}),
    "a start with animals": PIGS.replace(start="2 rabbits, 1 big dog, badger", badger=True),
    "predators on both dice": PIGS.replace(
        blue_die={"rabbit": 3, "fox": 1, "wolf": 1}, orange_die={"rabbit": 1, "fox": 1, "wolf": 1}
    ),
    "printed rates": PIGS.replace(exchanges="printed", worth={"pig": 4}),
    "one kind, in multiples": PIGS.replace(exchanges="one_kind", multiples=True, badger=True),
    "multiples of the rulebook": PIGS.replace(multiples=True, short_exchanges=False),
    "no exchanges": PIGS.replace(exchanges=[]),
    "a list that makes a profit": PIGS.replace(
        exchanges=["1 rabbit for 2 sheep", "1 sheep for 9 rabbits", "2 sheep for 2 pigs, 1 rabbit"],
        multiples=True,
    ),
    "two exchanges": SMALL.replace(exchanges_per_turn=2, badger=True),
    "three, never cut": PIGS.replace(exchanges_per_turn=3, short_exchanges=False),
    "any at a profit": PIGS.replace(
        exchanges=["1 rabbit for 1 sheep", "1 sheep for 2 rabbits"], exchanges_per_turn="any"
    ),
    "any, and one pig each": PIGS.replace(exchanges_per_turn="any", hold_at_most={"pig": 1}),
    "dead ends": PIGS.replace(
        blue_die={"rabbit": 2, "wolf": 1},
        orange_die={"sheep": 1, "fox": 1},
        wolf_spares=["sheep"],
        start="1 sheep",
    ),
}


def slow_unless(names, quick):
    return [pytest.param(name, marks=[] if quick(name) else pytest.mark.slow) for name in names]


def is_quick(name):
    """The naive solver tries every joker, which takes long on all but the smallest boxes."""
    return not HOUSE_RULES[name].badger or name == "joker in the pairs"


def close_to(expected):
    return pytest.approx(expected, rel=1e-10, abs=0)


def some_herds(rules, count):
    """The start, and herds with many gaps, since a herd without gaps has usually won."""
    draw = random.Random(0).randint
    limits = rules.box.replace(badger=int(rules.badger)).counts
    drawn = (Herd(*(draw(0, most) * (draw(0, 2) > 0) for most in limits)) for _ in range(count))
    return [rules.start, *drawn]


def turns_after_roll(best, herd, dice, joker):
    rules = best.rules
    after = rules.after_roll(herd, *dice, joker=joker)
    if herd.badger and joker is None and rules.wins_with_joker(after.replace(badger=1)):
        return 0
    return best.expected_turns(after)


def turns_rolling(best, herd):
    """One turn by the rules, with the solution's own jokers, which must be the best ones."""
    rules = best.rules
    if rules.has_won(herd) or rules.wins_with_joker(herd):
        return 1
    total = 0
    for blue, blue_sides in rules.blue_die.items():
        for orange, orange_sides in rules.orange_die.items():
            dice = blue, orange
            jokers = [None, *(name for name in SPECIES if herd.badger and name in dice)]
            turns = {joker: turns_after_roll(best, herd, dice, joker) for joker in jokers}
            assert turns[best.best_joker(herd, *dice)] == close_to(min(turns.values()))
            total += blue_sides * orange_sides * min(turns.values())
    return 1 + total / sum(rules.blue_die.values()) / sum(rules.orange_die.values())


def check_herd(best, herd):
    """The advice lists the legal choices, and the first gives the herd its value."""
    rules, turns = best.rules, best.expected_turns(herd)
    low, high = best.bounds(herd)
    assert low <= turns <= high
    assert (turns == 0) == rules.has_won(herd)
    if turns == math.inf:
        with pytest.raises(sf.NoAnswer):
            best.best_exchange(herd)
    if turns in (0, math.inf):
        return
    assert turns >= 100 or high - low <= 1e-9
    choices = best.advise(herd)
    if rules.wins_with_joker(herd):
        assert (turns, best.best_exchange(herd), list(choices)) == (1, None, [])
        return
    if rules.exchanges_per_turn == 1:
        assert {choice.exchange for choice in choices} == {None, *rules.legal_exchanges(herd)}
    else:
        assert sorted(choice.leaves for choice in choices) == sorted(reachable(rules, herd))
    assert choices[0].exchange == best.best_exchange(herd) == best(herd)
    assert choices[0].expected_turns == close_to(turns)
    losses = [choice.turns_lost for choice in choices]
    assert losses[0] == 0
    assert losses == sorted(losses)
    for choice in (choices[0], choices[len(choices) // 2], choices[-1]):
        assert choice.leaves == rules.after_exchange(herd, choice.exchange)
        assert choice.expected_turns == close_to(turns_rolling(best, choice.leaves))
        assert turns + choice.turns_lost == close_to(choice.expected_turns)


def check_against_the_naive_solver(best):
    for herd, turns in naive_values(best.rules, best.never_get, best.never_give).items():
        low, high = best.bounds(herd)
        assert best.expected_turns(herd) == close_to(turns), herd
        assert low * (1 - 1e-13) <= turns <= high * (1 + 1e-13), herd


def check_small_game(rules):
    best = sf.solve(rules)
    check_against_the_naive_solver(best)
    for herd in some_herds(rules, 6):
        check_herd(best, herd)
    if best.expected_turns() < math.inf:
        assert sf.evaluate(best, rules).expected_turns() == close_to(best.expected_turns())
    deadline = sf.solve_deadline(rules, 4)
    for turns, chances in enumerate(naive_chances(rules, 4)):
        for herd in some_herds(rules, 12):
            assert deadline.chance(herd, within=turns) == pytest.approx(chances[herd], abs=1e-14)


@pytest.mark.parametrize("name", slow_unless(PRESETS, lambda name: name == "classic"))
def test_editions_on_the_full_stock(solved, name):
    best = solved(Rules.preset(name))
    for herd in [
        *some_herds(best.rules, 15),
        *some_herds(best.rules.replace(stock=SMALL.stock), 15),
    ]:
        check_herd(best, herd)


@pytest.mark.parametrize("name", slow_unless(HOUSE_RULES, is_quick))
def test_named_house_rules(name):
    check_small_game(HOUSE_RULES[name])


@given(small_rules(max_herds=150, holding=True, several=True))
def test_random_house_rules(rules):
    check_small_game(rules)


@settings(max_examples=settings().max_examples // 2)
@given(
    small_rules(max_herds=150, holding=True, several=True),
    *[st.sets(st.sampled_from(ANIMALS), max_size=2)] * 2,
)
def test_random_restrictions(rules, never_get, never_give):
    check_against_the_naive_solver(sf.solve(rules, never_get=never_get, never_give=never_give))
