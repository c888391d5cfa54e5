"""The cards, and the search that found them."""

import functools
import itertools
import pickle
import re

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import superfarmer_math as sf
from analysis.card_search import search
from analysis.card_search.arena import ILLEGAL, Arena
from analysis.card_search.menu import exchange_for
from superfarmer_math.game.pieces import ANIMALS
from superfarmer_math.model.policy import Positions
from superfarmer_math.strategies import buy, card, card_for, cards, first_legal, winning_exchange
from superfarmer_math.strategies.card_words import LANGUAGES
from superfarmer_math.strategies.cards import Buy, Give, Have, Rule
from superfarmer_math.strategies.policies import as_policy
from tests.random_rules import small_rules

CLASSIC, DYNAMIC = sf.Rules(), sf.Rules.preset("dynamic")
PRINTED, DYNAMIC_PRINTED = (rules.replace(exchanges="printed") for rules in (CLASSIC, DYNAMIC))
# The best solo play's expected turns, and the card's.
TURNS = {
    CLASSIC: (33.0644, 33.8902),
    PRINTED: (53.0537, 55.4571),
    DYNAMIC: (18.92, 19.4772),
    DYNAMIC_PRINTED: (34.2178, 34.6955),
}
each_game = pytest.mark.parametrize(
    "rules", TURNS, ids=["classic", "printed", "dynamic", "dynamic printed"]
)


def lines_of(rules):
    text = str(card_for(rules)).replace("\n    ", " ")
    return re.findall(r"^ ?\d+\. (.*)\.$", text, re.MULTILINE)


def some_herds(rules):
    """Herds that have not won, from poor ones to those that empty the stock."""
    random, box = np.random.default_rng(0), np.array(rules.box.counts)
    most = np.where(
        random.random((3000, 8)) < 0.25, box, np.minimum(box, [60, 4, 4, 2, 2, 1, 1, 0])
    )
    herds = random.integers(most + 1) * (random.random(most.shape) < 0.7)
    herds[::3, 0] //= 6
    return herds[~herds[:, :5].all(axis=1)]


def limits_in(rule):
    """The conditions of a printed rule, read as a player would: (animal, least, most)."""
    conditions = re.match(r"With (.*), (?:give|buy) ", rule)
    for words in re.split(", | and ", conditions[1]) if conditions else []:
        amount, animal = re.fullmatch(
            r"(no|a|at most \d+|exactly \d+|\d+ or more|\d+ to \d+) (.*)", words
        ).groups()
        numbers = [int(number) for number in re.findall(r"\d+", amount)] or [int(amount == "a")]
        least = 0 if amount.startswith("at most") else numbers[0]
        yield animal, least, None if amount == "a" or "more" in amount else numbers[-1]


def reader(rules):
    """A strategy made from nothing but the printed words."""
    foot = re.search(r"first \((.*)\)", " ".join(str(card_for(rules)).split()))
    last_ones = sf.Herd(**dict.fromkeys(ANIMALS, 1))
    lines = [
        (list(limits_in(line)), *re.search(r"(buy a|give) (.*)", line, re.IGNORECASE).groups())
        for line in lines_of(rules)[1:]
    ]
    read = functools.cache(sf.Exchange.parse)

    def exchanges(herd):
        yield winning_exchange(rules, herd)
        for limits, verb, what in lines:
            if all(
                least <= herd[animal] and (most is None or herd[animal] <= most)
                for animal, least, most in limits
            ):
                if verb.lower() == "give":
                    yield first_legal(rules, herd, read(what))
                else:
                    yield buy(rules, herd, what, foot[1].split(", "), keep=last_ones)

    return lambda herd: next(filter(None, exchanges(herd)), None)


@each_game
def test_a_card_is_short(rules):
    assert 0 < len(lines_of(rules)) <= 12
    for line in lines_of(rules):
        assert sum(bool(least) + (most is not None) for _, least, most in limits_in(line)) <= 3


@pytest.mark.slow
@each_game
def test_a_card_is_within_five_percent_of_the_best_play(rules):
    best, own = TURNS[rules]
    judged = sf.evaluate(card_for(rules))  # It knows its own game.
    assert judged.rules == rules
    assert judged.expected_turns() == pytest.approx(own, abs=1e-4)
    assert best < judged.expected_turns().bounds()[1] < 1.05 * best


@each_game
def test_the_printed_words_the_call_and_the_arrays_play_alike(rules):
    played, counts = card_for(rules), some_herds(rules)
    herds = [sf.Herd(*row) for row in counts]
    exchanges = list(map(played, herds))
    assert list(map(reader(rules), herds)) == exchanges
    choices = as_policy(played, rules).exchanges(Positions.alone(rules.box, counts))
    assert choices.objects(rules).tolist() == exchanges


@pytest.mark.parametrize("rules", [PRINTED, DYNAMIC_PRINTED], ids=["classic", "dynamic"])
def test_the_herds_that_check_the_arrays_reach_every_rule(rules):
    in_order = card_for(rules)._list.in_order
    followed = {
        next((rule for rule in in_order if rule.exchange(rules, sf.Herd(*row))), None)
        for row in some_herds(rules)
    }
    assert followed == {*in_order, None}


def test_a_printed_card_plays_at_a_table_with_the_badger():
    played, rules = card_for(PRINTED), sf.Rules.preset("badger").replace(exchanges="printed")
    on_arrays, singly = (
        sf.simulate([each, each], rules, games=20, seed=1) for each in (played, played.__call__)
    )
    assert on_arrays.lengths.tolist() == singly.lengths.tolist()


def test_each_game_has_a_card_of_its_own():
    assert card_for() is card_for(CLASSIC) is card
    assert len({str(card_for(rules)) for rules in TURNS}) == 4
    assert not any("tuned" in str(card_for(rules)) for rules in TURNS)
    assert "To buy" not in str(card_for(PRINTED))


def test_the_classic_card_leaves_the_rules_to_the_other_players():
    assert sf.simulate([card, card_for(DYNAMIC)], games=2, seed=0).rules == DYNAMIC


def test_house_rules_get_the_classic_card_where_it_is_good():
    quick = PRINTED.replace(goal="1 sheep")
    assert str(card_for(quick)) == str(card.for_rules(quick))
    with pytest.raises(sf.BadInput, match="Expected Rules"):
        card_for("dynamic")


@pytest.mark.parametrize(
    ("game", "quickest"), [(CLASSIC, PRINTED), (DYNAMIC, DYNAMIC_PRINTED), (PRINTED, PRINTED)]
)
def test_house_rules_get_the_quickest_card(game, quickest):
    rules = game.replace(stock=sf.Herd(14, 4, 4, 3, 2, 1, 1))
    assert str(card_for(rules)) == str(card_for(quickest).for_rules(rules))
    assert (
        sf.evaluate(card, rules).expected_turns()
        > 3 * sf.evaluate(card_for(rules)).expected_turns()
    )


def test_a_card_that_is_slow_or_may_never_win_is_not_offered():
    with pytest.raises(sf.NoAnswer, match="no strategy is sure to win"):
        card_for(sf.Rules(stock="7 rabbits, 1 cow", goal="1 cow"))
    with pytest.raises(sf.NoAnswer, match="chance of ever winning is 0"):
        card_for(
            sf.Rules(
                stock="7 rabbits, 2 cows", goal="2 cows", worth={"cow": 1}, blue_die={"rabbit": 1}
            )
        )
    with pytest.raises(sf.NoAnswer, match=r"it takes \d+\.\d turns, and the best solo play"):
        card_for(sf.Rules(stock="7 rabbits, 3 sheep", goal="3 sheep", worth={"sheep": 1}))


def test_a_game_that_cannot_be_solved_still_gets_a_card():
    rules = sf.Rules(stock={"horse": 3000}, goal="1 sheep")
    with pytest.raises(sf.TooLarge):
        sf.solve(rules)
    assert sf.evaluate(card_for(rules)).chance_of_winning() == 1


@pytest.mark.parametrize(
    "rules",
    [sf.Rules.preset("badger"), CLASSIC.replace(goal="1 sheep", exchanges_per_turn=2)],
    ids=["badger", "house rules"],
)
def test_a_card_or_a_ready_strategy_brings_the_rules_that_it_was_fitted_to(rules):
    for fitted in card_for(rules), sf.strategies.ladder.for_rules(rules):
        for each in fitted, pickle.loads(pickle.dumps(fitted)):
            assert sf.simulate([each], games=1, seed=0).rules == rules


@given(small_rules(holding=True, several=True), st.sampled_from(["printed", "one_kind"]))
def test_a_card_plays_alike_on_arrays_under_house_rules(rules, exchanges):
    rules = rules.replace(exchanges=exchanges, worth=CLASSIC.worth, multiples=False)
    every = itertools.product(*(range(most + 1) for most in rules.box.counts))
    counts = np.array([each for each in every if not rules.has_won(sf.Herd(*each))] or [[0] * 8])
    for played in card_for(PRINTED).for_rules(rules), card_for(DYNAMIC_PRINTED).for_rules(rules):
        choices = as_policy(played, rules).exchanges(Positions.alone(rules.box, counts))
        assert choices.objects(rules).tolist() == [played(sf.Herd(*row)) for row in counts]


def test_the_first_rule_aims_at_the_goal_in_force():
    rules = sf.Rules(goal="1 small dog")
    played = card_for(rules)
    for each in played, pickle.loads(pickle.dumps(played)), card.for_rules(rules):
        assert str(each("6 rabbits")) == "6 rabbits for 1 small dog"


def test_a_small_box_has_no_words_that_mean_nothing_in_it():
    def text(stock):
        return " ".join(str(card.for_rules(sf.Rules(stock=stock, goal="1 rabbit"))).split())

    assert not re.search("buy|dog|pig|cow", text("7 rabbits, 2 sheep"))
    assert "With 4 or more rabbits and no small dog, buy" in text("12 rabbits, 1 small dog")
    assert "first (small dog, rabbit)" in text("12 rabbits, 1 small dog")
    assert "With at most 1 sheep, give 1 pig for 6 rabbits." in text("7 rabbits, 2 sheep, 1 pig")


def test_a_card_that_cannot_be_judged_is_not_offered(monkeypatch):
    monkeypatch.setattr(cards, "turns_and_chance", functools.partial(sf.evaluate, max_herds=5))
    with pytest.raises(sf.NoAnswer, match="too many animals"):
        card_for(sf.Rules(stock="13 rabbits, 2 sheep", goal="2 sheep"))


@each_game
def test_a_card_is_pickled_by_name(rules):
    played = card_for(rules)
    assert pickle.loads(pickle.dumps(played)) is played
    changed = played.for_rules(rules.replace(spend_dogs=False))
    assert str(pickle.loads(pickle.dumps(changed))) == str(changed) != str(played)


@each_game
def test_a_notebook_shows_the_same_rules(rules):
    assert re.findall(r"<li>(.*?)\.</li>", card_for(rules)._repr_html_()) == lines_of(rules)


@each_game
@pytest.mark.parametrize(("language", "verb"), [("pl", "wymień"), ("da", "byt")])
def test_every_language_has_the_same_numbers_and_exchanges(rules, language, verb):
    translated = card_for(rules).parts(language)[1]
    for english, line in zip(lines_of(rules), translated, strict=True):
        assert re.findall(r"\d+", line) == re.findall(r"\d+", english)
        if gives := re.search("give (.*)", english, re.IGNORECASE):
            said = re.search(f"{verb} .*", line, re.IGNORECASE)[0]
            assert sf.Exchange.parse(said) == sf.Exchange.parse(gives[1])


@pytest.mark.parametrize(
    ("rule", "english", "polish", "danish"),
    [
        (
            Rule(Buy("sheep"), Have("rabbit", least=22), Have("pig", most=12)),
            "With 22 or more rabbits and at most 12 pigs, buy a sheep.",
            "Jeśli masz co najmniej 22 króliki i najwyżej 12 świń, kup owcę.",
            "Har du mindst 22 kaniner og højst 12 grise, så køb et får.",
        ),
        (
            Rule(Buy("horse"), Have("cow", most=0), Have("sheep", 1), Have("big_dog", most=0)),
            "With no cow, a sheep and no big dog, buy a horse.",
            "Jeśli masz owcę, a nie masz krowy ani dużego psa, kup konia.",
            "Har du ingen køer, et får og ingen store hunde, så køb en hest.",
        ),
        (
            Rule(Give("1 pig", "2 small dogs"), Have("rabbit", 2, 4), Have("horse", 1, 1)),
            "With 2 to 4 rabbits and exactly 1 horse, give 1 pig for 2 small dogs.",
            "Jeśli masz od 2 do 4 królików i dokładnie 1 konia, wymień 1 świnię na 2 małe psy.",
            "Har du fra 2 til 4 kaniner og præcis 1 hest, så byt 1 gris til 2 små hunde.",
        ),
        (
            Rule(Give("21 rabbits", "5 sheep")),
            "Give 21 rabbits for 5 sheep.",
            "Wymień 21 królików na 5 owiec.",
            "Byt 21 kaniner til 5 får.",
        ),
    ],
)
def test_plurals_genders_and_cases(rule, english, polish, danish):
    assert [rule.said(words) for words in LANGUAGES.values()] == [english, polish, danish]


def test_an_unknown_language_is_refused():
    with pytest.raises(sf.BadInput, match="The choices are en, pl, da"):
        card.text("de")


@pytest.fixture(scope="module", params=[CLASSIC, DYNAMIC_PRINTED], ids=["classic", "printed"])
def arena(request, solved):
    return Arena(solved(request.param), most_worth=140)


@pytest.mark.slow
def test_the_arena_moves_and_rolls_by_the_rules(arena):
    rules = arena.rules
    assert sf.Herd(*arena.herds[arena.start]) == rules.start
    for place in [*np.random.default_rng(0).integers(arena.size, size=30), *range(-20, 0)]:
        herd = sf.Herd(*arena.herds[place])
        for move, after in zip(arena.moves, arena.after[:-1, place], strict=True):
            exchange = exchange_for(rules, move, herd)
            assert (after == ILLEGAL) == (exchange is None)
            if 0 <= after < arena.size:
                assert sf.Herd(*arena.herds[after]) == rules.after_exchange(herd, exchange)
        for roll, end in zip(rules.rolls(herd), arena.rolls[place % arena.size], strict=True):
            assert end >= arena.size or sf.Herd(*arena.herds[end]) == roll.after
            assert (end == arena.size) == rules.has_won(roll.after)
            assert (end == arena.size + 1) == bool(winning_exchange(rules, roll.after))


@pytest.mark.slow
def test_the_search_repeats_itself_and_writes_a_playable_card(arena):
    rules, moves = arena.rules, arena.moves
    first, second = (list(search.Search(arena, 0).records(1))[-1][1] for _ in range(2))
    assert np.array_equal(first.card, second.card)
    assert first.turns < 1.12 * TURNS[rules][0]
    assert len(search.written(first.card, moves).splitlines()) == 12
    for place in first.reached[:: len(first.reached) // 50]:
        herd = sf.Herd(*arena.herds[place])
        rules.after_exchange(herd, search.played(rules, first.card, moves, herd))
