"""Races, against enumeration and closed forms."""

import itertools
import math
import pickle
from fractions import Fraction

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

from superfarmer_math import BadInput, NotConverged, Rules, TurnDistribution, evaluate, events, race


class Turns:
    """A distribution on 0, 1, 2... from weights. The last weight is for never finishing."""

    def __init__(self, weights):
        self.chances = dict(zip([*range(len(weights) - 1), math.inf], weights, strict=True))
        self.chances = {turn: weight / sum(weights) for turn, weight in self.chances.items()}

    def _sum(self, test, turns):
        return sum(chance * test(turn, np.asarray(turns)) for turn, chance in self.chances.items())

    def pmf(self, turns):
        return self._sum(lambda turn, asked: (turn == asked) & (turn < math.inf), turns)

    def cdf(self, turns):
        return self._sum(lambda turn, asked: (turn <= asked) & (turn < math.inf), turns)

    def sf(self, turns):
        return self._sum(lambda turn, asked: (turn > asked) | (turn == math.inf), turns)


@given(
    st.lists(
        st.lists(st.integers(0, 3), min_size=4, max_size=4).filter(any), min_size=1, max_size=4
    )
)
def test_a_race_agrees_with_enumeration(weights):
    seats = [Turns(each) for each in weights]
    chances, lengths = np.zeros(len(seats)), dict.fromkeys([0, 1, 2, math.inf], 0.0)
    for outcome in itertools.product(*(seat.chances.items() for seat in seats)):
        turns, parts = zip(*outcome, strict=True)
        lengths[min(turns)] += math.prod(parts)
        chances[turns.index(min(turns))] += math.prod(parts) * (min(turns) < math.inf)
    result, never = race(seats), lengths.pop(math.inf)
    assert result.chances == pytest.approx(chances)
    assert result.nobody == pytest.approx(never)
    assert result.length.pmf([0, 1, 2]) == pytest.approx(list(lengths.values()))
    assert result.length.cdf(1) == pytest.approx(lengths[0] + lengths[1])
    mean = math.inf if never else lengths[1] + 2 * lengths[2]
    assert result.length.mean() == pytest.approx(mean)


def test_chances_that_add_up_to_just_under_one_still_give_a_finite_length():
    seat = Turns([1] * 10 + [0])
    assert seat.cdf(math.inf) < 1
    assert race([seat]).length.mean() == pytest.approx(4.5)


@pytest.mark.parametrize("chance", [0.3, 0.001])
def test_geometric_players(chance):
    result, both = race([stats.geom(chance)] * 2), stats.geom(1 - (1 - chance) ** 2)
    assert result.chances == pytest.approx([1 / (2 - chance), 1 - 1 / (2 - chance)], abs=1e-12)
    assert result.truncation_error <= 1e-14
    for method in ("mean", "var", "std", "median"):
        assert getattr(result.length, method)() == pytest.approx(getattr(both, method)())


def test_a_race_cut_short_says_how_much_is_missing():
    result = race([stats.geom(1e-4)] * 2, turn_limit=1000)
    assert result.truncation_error == pytest.approx(0.9999**2000)
    assert sum(result.chances) + result.truncation_error == pytest.approx(1)
    assert "truncation error 8.2e-01" in repr(result)
    with pytest.raises(NotConverged, match="turn_limit"):
        result.length.mean()


@pytest.mark.parametrize("seats", [[], None, stats.geom(0.5), [stats.geom(0.5), 3], [stats.norm()]])
def test_bad_input(seats):
    with pytest.raises(BadInput, match="distribution"):
        race(seats)


@pytest.mark.parametrize("odd", [stats.geom, stats.rv_discrete(values=([1.5, 2.5], [0.5, 0.5]))])
def test_a_distribution_that_does_not_count_turns_is_refused(odd):
    with pytest.raises(BadInput, match=r"Seat 1 .* whole turns"):
        race([stats.geom(0.5), odd])


def encloses(answer, truth, width):
    low, high = pickle.loads(pickle.dumps(answer)).bounds()
    return low <= truth <= high and low <= answer <= high < low + width


def test_the_bounds_enclose_the_true_figures():
    turns = evaluate(lambda herd: None, Rules(stock="1 rabbit", goal="1 rabbit")).turns()
    result = race([turns, turns])
    assert all(
        encloses(a, Fraction(n, 7), 1e-9) for a, n in zip(result.chances, (4, 3), strict=True)
    )
    assert type(result.length) is TurnDistribution
    assert encloses(result.length.mean(), Fraction(16, 7), 1e-8)
    assert encloses(result.length.var(), Fraction(144, 49), 1e-8)
    assert (result.nobody.exact(), result.length.exact_cdf(1)) == (0, Fraction(7, 16))
    assert encloses(race([Turns([1, 1, 1])] * 2).nobody, Fraction(1, 9), 1e-10)


def test_the_bounds_count_what_is_undecided():
    result = race([stats.geom(1 / 4)] * 2, turn_limit=3)
    assert encloses(result.chances[0], Fraction(4, 7), 0.75**6 + 1e-9)
    assert "too long for its mean" in repr(result)
    assert race([stats.geom(1 / 4)] * 2).length.mean().bounds()[1] == math.inf


def test_the_bounds_do_not_trust_a_survival_function_that_subtracts():
    rare = stats.rv_discrete(values=([1, 5], [1 - 1e-7, 1e-7]))
    assert encloses(race([rare, stats.randint(2, 3)]).chances[1], 1e-7, 1e-10)
    late = race([stats.betabinom(60, 2, 20), stats.randint(50, 51)]).chances[1]
    assert encloses(late, stats.betabinom(60, 2, 20).pmf(range(51, 61)).sum(), 1e-10)


def test_a_chains_chances_are_proved_turn_by_turn():
    chain = evaluate(lambda herd: None, Rules(stock="5 rabbits", goal="3 rabbits")).chain()
    for turns in chain.turns(), chain.given(never=events.roll("fox")).turns():
        lows, highs = turns._source.pmf_bounds(8)
        for turn in range(1, 9):
            chance = turns.exact_cdf(turn) - turns.exact_cdf(turn - 1)
            assert lows[turn] <= chance <= highs[turn] <= lows[turn] + 1e-11
