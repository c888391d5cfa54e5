import math
import pickle
import subprocess
import sys
import traceback
from collections import Counter
from fractions import Fraction

import pytest
from hypothesis import given
from hypothesis import strategies as st

from superfarmer_math import (
    BadInput,
    Exchange,
    Herd,
    IllegalExchange,
    NoAnswer,
    Rules,
    StrategyError,
    evaluate,
    strategies,
)
from superfarmer_math.game.exchange import all_exchanges
from tests.places import ROOT, reference
from tests.random_play import ArbitraryPlay, never_exchange
from tests.random_rules import small_rules

REFERENCE = reference()
SMALL = Rules(stock=Herd(12, 2, 1, small_dog=1), goal=Herd(1, 1, 1))
SHEEP = Exchange(Herd(6), Herd(sheep=1))


@pytest.mark.parametrize(("name", "turns"), REFERENCE["classic_strategies"].items())
def test_the_published_strategies(name, turns):
    evaluation = evaluate(getattr(strategies, name))
    low, high = evaluation.bounds()
    assert evaluation.expected_turns() == pytest.approx(turns, abs=1e-9)
    assert low < evaluation.expected_turns() < high < low + 1e-10


@pytest.mark.usefixtures("few_repeats")
def test_the_best_play_as_a_plain_function(solved):
    best = solved(SMALL)
    evaluation = evaluate(lambda herd: best.best_exchange(herd), SMALL)
    assert evaluation.expected_turns() == pytest.approx(best.expected_turns(), abs=1e-10)
    assert evaluation.exact("5 rabbits") == best.exact("5 rabbits")


def test_the_first_rabbit():
    evaluation = evaluate(never_exchange, Rules(goal=Herd(1)))
    assert evaluation.exact() == 4
    assert repr(evaluation).startswith("<Evaluation: 4 expected turns, ")
    assert pickle.loads(pickle.dumps(evaluation)).exact() == 4


def test_but_for_the_sample_each_herd_is_asked_about_once(monkeypatch):
    monkeypatch.setattr("superfarmer_math.strategies.consistency._ASKED_AGAIN", 0)
    monkeypatch.setattr("superfarmer_math.strategies.consistency._ASKED_IN_GAMES", 0)
    rules, asked = SMALL.replace(badger=True, stock=Herd(6, 1, 1, 1)), Counter()

    def strategy(herd):
        assert not rules.has_won(herd)
        assert not rules.wins_with_joker(herd)
        asked[herd] += 1

    def joker(*question):
        asked[question] += 1

    evaluation = evaluate(strategy, rules, joker=joker)
    from_start = len(asked)
    for herd in (None, Herd(3), Herd(cow=1), Herd(2, cow=1), Herd(1, 1, 1), Herd(1, 1, badger=1)):
        assert evaluation.expected_turns(herd) == pytest.approx(float(evaluation.exact(herd)))
        assert evaluation(herd or Herd()) is None
    assert len(asked) > from_start
    assert set(asked.values()) == {1}
    assert evaluation.expected_turns(Herd(1, 1, badger=1)) == 1


def test_a_strategy_that_may_never_win():
    rules = Rules(stock=Herd(2, 1, 1, 1, 1), goal=Herd(1, cow=1))
    evaluation = evaluate(never_exchange, rules)
    assert (evaluation.expected_turns(), evaluation.chance_of_winning()) == (math.inf, 0)
    assert evaluation.bounds() == (math.inf, math.inf)
    assert "not sure to win" in repr(evaluation)
    # 36 rolls bring the rabbit, and the 12 with a wolf take the cow.
    assert evaluation.chance_of_winning("1 cow") == pytest.approx(36 / 48)
    with pytest.raises(NoAnswer, match=r"0\.75"):
        evaluation.exact("1 cow")


def test_bounds_of_a_very_slow_game():
    die = {"rabbit": 1, "fox": 999_999}
    rules = Rules(stock=Herd(5), goal=Herd(5), blue_die=die, orange_die=die)
    evaluation = evaluate(never_exchange, rules)
    low, high = evaluation.bounds()
    assert 1e47 < low <= evaluation.exact() <= high < low * (1 + 1e-12)
    visits = [row.visits for row in evaluation.chain().expected_visits()]
    assert sum(visits) == pytest.approx(low, rel=1e-12)
    assert evaluation.turns().std() == pytest.approx(low, rel=1e-9)
    assert evaluation.chain().chance(lambda turn: turn.after == Herd(4)) == 1


def test_where_the_joker_comes_from():
    rules = Rules(stock=Herd(1, 1), goal=Herd(1), start=Herd(badger=1), badger=True, joker="pairs")

    def wasteful(herd):
        return None

    wasteful.best_joker = lambda herd, blue, orange: None
    # By default the joker pairs with any one rabbit shown.
    assert evaluate(never_exchange, rules).turns().exact_cdf(1) == Fraction(3, 4)
    assert evaluate(wasteful, rules).turns().exact_cdf(1) == Fraction(1, 4)
    blue_only = evaluate(
        wasteful, rules, joker=lambda _, blue, __: blue if blue == "rabbit" else None
    )
    assert blue_only.turns().exact_cdf(1) == Fraction(1, 2)
    assert evaluate(blue_only, rules).exact() == blue_only.exact()


@given(rules=small_rules(max_herds=100), seed=st.integers(0, 99), data=st.data())
def test_exactly_the_illegal_exchanges_are_refused(rules, seed, data):
    exchange = data.draw(st.sampled_from([*all_exchanges(rules), SHEEP]))
    play, illegal = ArbitraryPlay(rules, seed), []

    def strategy(herd):
        if sum(herd.counts) % 3 != seed % 3 and not herd.holds(exchange.give):
            return play(herd)
        try:
            rules.after_exchange(herd, exchange)
        except IllegalExchange:
            if sum(herd.counts) < seed % 5:
                return None
            illegal.append(herd)
        return exchange

    try:
        evaluate(strategy, rules)
    except StrategyError as error:
        assert any(repr(herd) in str(error) for herd in illegal)
    else:
        assert not illegal


@pytest.mark.parametrize(
    ("answer", "message"),
    [
        (Exchange(Herd(12), Herd(sheep=2)), "12 rabbits for 2 sheep is several for several"),
        (Exchange(Herd(2), Herd(sheep=1)), "not of equal worth"),
        (Exchange(Herd(), Herd()), "empty side"),
        (Exchange(Herd(10**30), Herd(sheep=1)), "not of equal worth"),
        (SHEEP, "gives more than the player holds"),
        ("buy a sheep", "returned 'buy a sheep'.*It must return an Exchange"),
        (True, "returned True"),
        ((Herd(6), Herd(sheep=1)), "must return an Exchange"),
    ],
)
def test_an_answer_that_cannot_be_played(answer, message):
    with pytest.raises(StrategyError, match=r"Herd\(rabbit=2\).*" + message):
        evaluate(lambda herd: answer if herd == Herd(2) else None, SMALL)


@pytest.mark.parametrize(
    ("rules", "exchange", "message"),
    [
        (SMALL, SHEEP, "stock has run out"),
        (SMALL.replace(short_exchanges=False), Exchange(Herd(sheep=1), Herd(6)), "short_exchanges"),
    ],
)
def test_an_exchange_that_is_legal_only_at_first(rules, exchange, message):
    with pytest.raises(StrategyError, match=message):
        evaluate(lambda herd: exchange if herd.holds(exchange.give) else None, rules)


def test_a_strategy_that_raises_keeps_its_traceback():
    def divide_by_sheep(herd):
        return None if herd.rabbit < 2 or 1 / herd.sheep else SHEEP

    with pytest.raises(StrategyError, match=r"rabbit=2.*ZeroDivisionError") as caught:
        evaluate(divide_by_sheep, SMALL)
    assert traceback.extract_tb(caught.value.__cause__.__traceback__)[-1].name == "divide_by_sheep"


@pytest.mark.parametrize(
    ("joker", "message"),
    [
        (lambda *_: "cow", "returned 'cow'.*only count as a species shown"),
        (lambda *_: 3, "returned 3"),
        (lambda herd: None, "raised TypeError"),
    ],
)
def test_a_bad_joker(joker, message):
    with pytest.raises(StrategyError, match="badger=1.*" + message):
        evaluate(never_exchange, SMALL.replace(badger=True), joker=joker)


def test_bad_arguments():
    with pytest.raises(BadInput, match="must be a function"):
        evaluate(Rules(), never_exchange)
    with pytest.raises(BadInput, match="Expected Rules"):
        evaluate(never_exchange, "classic")
    with pytest.raises(BadInput, match="joker must be a function"):
        evaluate(never_exchange, SMALL, joker="pairs")
    with pytest.raises(BadInput, match="more than the stock"):
        evaluate(never_exchange, SMALL).expected_turns(Herd(13))


def test_evaluating_needs_no_heavy_library():
    script = (
        "import sys, superfarmer_math as sf;"
        "sf.evaluate(lambda herd: None, sf.Rules(goal=sf.Herd(1))).turns().cdf(3);"
        "print(*{'numba', 'sympy', 'networkx'} & set(sys.modules))"
    )

    assert subprocess.check_output([sys.executable, "-c", script], cwd=ROOT).strip() == b""


def test_a_solution_is_judged_under_its_own_rules(solved):
    best = solved(SMALL)
    assert evaluate(best).rules == SMALL
    assert evaluate(best).expected_turns() == pytest.approx(best.expected_turns(), abs=1e-9)
