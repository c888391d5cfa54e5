"""`Answer` as a float, the ready events as words, and plain functions that misbehave."""

import copy
import itertools
import json
import math
import pickle
import random
import statistics
from decimal import Decimal
from fractions import Fraction

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from superfarmer_math import BadInput, NoAnswer, Rules, TooLarge, events
from superfarmer_math.events import exchange, holds, raid, roll, worth_lost
from superfarmer_math.linalg.arithmetic import Precision
from tests.chain.test_questions import TINY, idle


@pytest.fixture(scope="module")
def chain():
    return idle(TINY.replace(goal="3 rabbits"))


def test_an_answer_is_a_float(chain):
    answer = chain.chance(raid())
    plain = float(answer)
    assert (repr(answer), f"{answer:.3%}", hash(answer)) == (
        repr(plain),
        f"{plain:.3%}",
        hash(plain),
    )
    assert json.loads(json.dumps([answer])) == [plain]
    assert np.array([answer]).dtype == float
    assert set(map(type, [answer + 1, statistics.mean([answer, answer])])) == {float}
    for twin in copy.copy(answer), copy.deepcopy(answer), pickle.loads(pickle.dumps(answer)):
        assert (twin, twin.bounds(), twin.exact()) == (plain, answer.bounds(), answer.exact())
    pytest.importorskip("pandas")
    assert chain.sensitivity().to_pandas().dtypes["slope"] == "float64"


def test_a_pickle_leaves_a_large_chain_behind(chain, monkeypatch):
    monkeypatch.setattr("superfarmer_math.chain.absorbing._SMALL", 0)
    answer = chain.mean(raid())
    with pytest.raises(NoAnswer, match="pickled without its chain"):
        pickle.loads(pickle.dumps(answer)).exact()
    assert answer.exact() == pickle.loads(pickle.dumps(answer)).exact()


def test_games_and_their_distributions_pickle(chain):
    games = chain.given(raid() | roll("sheep"))
    for law in games.total(worth_lost()), games.first(raid()):
        early = law.cdf(3)
        assert pickle.loads(pickle.dumps(law)).cdf([3, 40]).tolist() == [early, law.cdf(40)]
    assert pickle.loads(pickle.dumps(games)).mean(1) == games.mean(1)
    assert repr(games).startswith("<MarkovChain from nothing, given a raid or a roll of a sheep: ")


def test_the_older_figures_are_answers(chain):
    visits, (fox, wolf) = chain.expected_visits(), chain.expected_losses()
    assert sum(row.visits.exact() for row in visits) == chain.exact()
    assert wolf.raids.exact() == chain.mean(raid("wolf")).exact()
    assert fox.worth.exact() + wolf.worth.exact() == chain.mean(worth_lost()).exact()
    for answer in *(row.visits for row in visits), *fox[1:]:
        low, high = answer.bounds()
        assert low <= answer.exact() <= high <= low * (1 + 1e-9)


def test_events_print_as_words():
    event = (raid("wilk") | roll("fox")) & ~(holds("1 cow") & exchange()) & math.isnan
    assert str(event) == (
        "(a raid by the wolf or a roll of a fox) and not (holding 1 cow and an exchange) and isnan"
    )
    assert repr(exchange("2 sheep for 1 pig")) == "an exchange of 2 sheep for 1 pig"
    assert pickle.loads(pickle.dumps(event)) == event


def test_amounts_of_every_kind_of_number(chain):
    for amount in 0.3, Decimal("0.3"), Fraction(3, 10), np.float64(0.3):
        assert chain.mean(lambda turn, each=amount: each).exact() == chain.exact() * Fraction(3, 10)
    assert chain.mean(lambda turn: np.int64(-(2**60))).exact() == -(2**60) * chain.exact()
    assert chain.total(lambda turn: 2.0).mean() == pytest.approx(2 * chain.expected_turns())
    with pytest.raises(NoAnswer, match="rounded float"):
        chain.mean(lambda turn: 1 / 3).exact()


@pytest.mark.parametrize(
    ("question", "value", "shown"),
    [
        ("chance", "yes", "'yes'"),
        ("chance", math.nan, "nan"),
        ("first", np.ones(2), "array"),
        ("given", raid(), "a raid"),
        ("mean", "3", "'3'"),
        ("mean", None, "None"),
        ("mean", math.nan, "nan"),
        ("mean", 10**400, "a number of about"),
        ("sensitivity", math.inf, "inf"),
        ("total", Fraction(1, 2), "Fraction"),
        ("total", -1, "-1"),
        ("total", 10**6, "1000000"),
    ],
)
def test_a_wrong_value_is_named_with_its_turn(chain, question, value, shown):
    turn = "With 1 rabbit: roll rabbit and fox. Now nothing."
    with pytest.raises(BadInput, match=f'For the turn "{turn}" the function returned {shown}'):
        getattr(chain, question)(lambda each: value if str(each) == turn else 0)


def test_a_function_that_raises_or_remembers(chain):
    with pytest.raises(BadInput, match=r"With nothing: roll .* raised ZeroDivisionError") as caught:
        chain.mean(lambda turn: 1 / turn.herd.rabbit)
    assert isinstance(caught.value.__cause__, ZeroDivisionError)
    calls = itertools.count()
    with pytest.raises(BadInput, match="when asked again"):
        chain.chance(lambda turn: next(calls) < 10)


@pytest.mark.parametrize("seed", range(5))
def test_a_coin_that_is_tossed_only_in_rare_turns(seed):
    coin = random.Random(seed).random
    for goal in "1 rabbit", "3 rabbits, 2 sheep, 1 pig":
        chain = idle(Rules(stock=goal, goal=goal))
        with pytest.raises(BadInput, match="when asked again"):
            chain.chance(lambda turn: turn.won and coin() < 0.5)


@pytest.mark.parametrize(
    ("question", "cause"),
    [
        (lambda chain: chain.chance(events.raid), r"write events.raid\(\.\.\.\)"),
        (lambda chain: chain.chance("raid"), "Expected an event"),
        (lambda chain: chain.chance(raid() or roll()), "Combine events with"),
        (lambda chain: chain.chance(raid(), within=-1), "negative"),
        (lambda chain: chain.chance(raid(), within=2.5), "whole number"),
        (lambda chain: chain.total(0.5), "whole numbers"),
        (lambda chain: chain.given(), "Say which games"),
        (lambda chain: raid("badger"), "Unknown predator"),
        (lambda chain: exchange(3), "Expected an exchange"),
        (lambda chain: raid() & 1, "Expected an event"),
    ],
)
def test_bad_questions(chain, question, cause):
    with pytest.raises(BadInput, match=cause):
        question(chain)


@pytest.mark.parametrize(
    ("limit", "question"),
    [
        ("amounts.MAX_ASKED", "mean"),
        ("condition.MAX_FLAGGED", "given"),
        ("accumulated_reward.MAX_TRANSITIONS", "total"),
        ("markov.MAX_WITHIN_WORK", "chance"),
    ],
)
def test_a_limit_is_checked_before_a_function_is_asked(chain, monkeypatch, limit, question):
    monkeypatch.setattr(f"superfarmer_math.chain.{limit}", 3)
    with pytest.raises(TooLarge, match="past the limit"):
        getattr(chain, question)(pytest.fail, **({"within": 5} if question == "chance" else {}))


SIZES = st.builds(
    lambda x, power: x * Fraction(2) ** power, st.fractions(-9, 9), st.integers(-700, 90)
)


@given(st.lists(SIZES, min_size=4, max_size=4))
def test_the_radii_enclose_the_fractions(numbers):
    def formula(precision):
        x = precision.of(np.array(numbers, object))
        mixed = (x * x[::-1] - x[[1, 0, 3, 2]]) / 7 + x
        return mixed.joined([mixed.summed(lambda each: each.cumsum() * 3, 4)])

    exact = formula(Precision.EXACT)
    for precision in Precision:
        _, lows, highs = formula(precision).floats()
        for low, numerator, high in zip(
            lows.tolist(), exact.numerators, highs.tolist(), strict=True
        ):
            assert low <= Fraction(numerator, exact.denominator) <= high
