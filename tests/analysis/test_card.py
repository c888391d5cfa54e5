"""The card, and the search that found it."""

import functools
import re

import numpy as np
import pytest

import superfarmer_math as sf
from analysis.card_search import search
from analysis.card_search.arena import ILLEGAL, Arena, _can_win
from analysis.card_search.menu import exchange_for, menu
from superfarmer_math.strategies import buy, card, first_legal, winning_exchange

RULES = sf.Rules()
PRINTED_RULES = re.findall(r"^ ?\d+\. (.*)\.$", str(card).replace("\n    ", " "), re.MULTILINE)


@pytest.fixture(scope="module")
def evaluation():
    return sf.evaluate(card, RULES)


def limits_in(rule):
    """The conditions of a printed rule, read as a player would: (animal, least, most)."""
    conditions = re.match(r"With (.*), (?:give|buy) ", rule)
    for words in re.split(", | and ", conditions[1]) if conditions else []:
        amount, animal = re.fullmatch(
            r"(no|a|at most \d+|\d+ or more|\d+ to \d+) (.*)", words
        ).groups()
        numbers = [int(number) for number in re.findall(r"\d+", amount)] or [int(amount == "a")]
        least = 0 if amount.startswith("at most") else numbers[0]
        yield animal, least, None if amount == "a" or "more" in amount else numbers[-1]


@functools.cache
def reader():
    """A strategy made from nothing but the printed words."""
    paying = re.search(r"first \((.*)\)", " ".join(str(card).split()))[1].split(", ")
    last_ones = sf.Herd.parse(", ".join(f"1 {animal}" for animal in paying))
    rules = [
        (list(limits_in(rule)), *re.search(r"(buy a|give) (.*)", rule, re.IGNORECASE).groups())
        for rule in PRINTED_RULES[1:]
    ]

    def exchanges(herd):
        yield winning_exchange(RULES, herd)
        for limits, verb, what in rules:
            if all(
                least <= herd[animal] and (most is None or herd[animal] <= most)
                for animal, least, most in limits
            ):
                if verb.lower() == "give":
                    yield first_legal(RULES, herd, sf.Exchange(*what.split(" for ")))
                else:
                    yield buy(RULES, herd, what, paying, keep=last_ones)

    return lambda herd: next(filter(None, exchanges(herd)), None)


def test_the_card_is_short():
    assert 0 < len(PRINTED_RULES) <= 12
    for rule in PRINTED_RULES:
        assert sum(bool(least) + (most is not None) for _, least, most in limits_in(rule)) <= 3


@pytest.mark.slow
def test_the_card_comes_close_to_the_best_play(evaluation):
    assert 33.0644 < evaluation.expected_turns() <= 34.5


@pytest.mark.slow
def test_following_the_printed_words_plays_the_card(evaluation):
    herds = list(evaluation.chain().states)[::5]
    assert len(herds) > 1000
    assert list(map(reader(), herds)) == list(map(card, herds))


def test_a_notebook_shows_the_same_rules():
    assert re.findall(r"<li>(.*?)\.</li>", card._repr_html_()) == PRINTED_RULES


@pytest.fixture(scope="module")
def arena():
    return Arena(menu(), most_worth=140)


@pytest.mark.slow
def test_the_arena_moves_and_rolls_by_the_rules(arena):
    for place in np.random.default_rng(0).integers(arena.size, size=40):
        herd = sf.Herd(*arena.herds[place])
        for move, after in zip(menu(), arena.after[:-1, place], strict=True):
            exchange = exchange_for(move, herd)
            assert (after == ILLEGAL) == (exchange is None)
            if 0 <= after < arena.size:
                assert sf.Herd(*arena.herds[after]) == RULES.after_exchange(herd, exchange)
        outcomes, ends = RULES.roll_outcomes(herd), arena.rolls[place]
        for end in set(ends[ends < arena.size]):
            chance = outcomes[sf.Herd(*arena.herds[end])]
            assert arena.chances[ends == end].sum() == pytest.approx(chance)


def test_the_arena_knows_which_herds_one_exchange_wins():
    random = np.random.default_rng(0)
    herds = random.integers([61, 7, 5, 3, 3, 5, 3], size=(500, 7)) * (random.random((500, 7)) < 0.7)
    herds = herds[~herds[:, :5].all(axis=1)]
    expected = [winning_exchange(RULES, sf.Herd(*herd)) is not None for herd in herds]
    assert _can_win(herds).tolist() == expected


@pytest.mark.slow
def test_the_search_repeats_itself_and_writes_a_playable_card(arena):
    moves = menu()
    first, second = (list(search.Search(moves, arena, 0).records(1))[-1][1] for _ in range(2))
    assert np.array_equal(first.card, second.card)
    assert first.turns < 37
    assert len(search.written(first.card, moves).splitlines()) == 12
    for place in first.reached[:: len(first.reached) // 50]:
        herd = sf.Herd(*arena.herds[place])
        RULES.after_exchange(herd, search.played(first.card, moves, herd))
