"""The methods that games and races share: against scipy, against sums, and against each other."""

import math
from fractions import Fraction

import numpy as np
import pytest
from hypothesis import given
from scipy import stats

from superfarmer_math import BadInput, Herd, NotConverged, race
from tests.chain.test_distribution import TURNS, close, risky, turns_of
from tests.chain.test_race import Turns
from tests.games import SMALL
from tests.random_play import FEWER, chain_of, plays


def geometric():
    return turns_of(stock="1 rabbit", goal="1 rabbit")


@pytest.fixture(params=["game", "race", "mixed race"])
def pair(request):
    """A geometric length, and scipy's."""
    if request.param == "game":
        return geometric(), stats.geom(1 / 4)
    rival = geometric() if request.param == "race" else stats.geom(1 / 4)
    return race([geometric(), rival]).length, stats.geom(7 / 16)


def test_known_values():
    turns = geometric()
    assert (turns.isf(1e-20), turns.interval(0.9)) == (161, (1, 11))
    assert turns.expect(lambda k: k**2) == close(28) == turns.moment(2)
    assert round(turns.logsf(3000), 4) == -863.0462
    assert race([turns, turns]).length.ppf(0.9) == 5


def test_sums_far_out_in_the_tail():
    turns = geometric()
    assert turns.expect(lb=3001, conditional=True) == close(3004)
    assert turns.expect(lb=2501, conditional=True) == close(2504)  # Its chances are subnormal.
    assert turns.expect(lb=3001, ub=3002, conditional=True) == close(3001 + 3 / 7)
    assert turns.expect(lambda k: 1e300, lb=3001) == close(float(10**300 * Fraction(3, 4) ** 3000))
    assert race([turns, turns]).length.expect(lb=3001, conditional=True) == close(3000 + 16 / 7)
    assert risky().expect(lb=3001, ub=10**6, conditional=True) == close(3002)
    assert risky().expect(lb=3001, conditional=True) == math.inf


@pytest.mark.parametrize("method", ["pmf", "cdf", "sf", "logpmf", "logcdf", "logsf"])
def test_chances_are_scipys(pair, method):
    ours, theirs = (getattr(each, method) for each in pair)
    turns = [*TURNS, 3000, 3000.5]
    with np.errstate(divide="ignore"):
        wanted = theirs(turns)
    if method == "logcdf":  # scipy's rounds to 0 with its cdf.
        wanted = np.where(np.array(turns) > 7, np.log1p(-pair[1].sf(np.maximum(turns, 7))), wanted)
    assert ours(turns) == close(wanted)
    assert [ours(turn) for turn in turns] == close(wanted.tolist())
    assert ours(k=3) == ours(3)
    assert (type(ours(3)), ours([[1, 3000]]).shape, ours([]).shape) == (float, (1, 2), (0,))


@pytest.mark.parametrize("method", ["ppf", "isf"])
def test_quantiles_are_scipys(pair, method):
    ours, theirs = (getattr(each, method) for each in pair)
    chances = [-0.1, 0, 1e-9, 0.26, 0.5, 0.999, 1 - 1e-12, 1, 1.1, math.nan]
    assert ours(chances) == close(theirs(chances))
    assert ours(q=0.3) == ours(Fraction(3, 10)) == theirs(0.3)


def test_summaries_are_scipys(pair):
    ours, theirs = pair
    assert repr(ours.support()) == "(1, inf)"
    assert ours.entropy() == close(theirs.entropy())
    assert [ours.moment(n) for n in range(5)] == close([theirs.moment(n) for n in range(5)])
    for letters in "mv", "mvsk", "km", "s":
        assert ours.stats(letters) == close(theirs.stats(letters))
    for share in 0, 0.3, 0.99, 1:
        assert ours.interval(confidence=share) == theirs.interval(share)
    for options in {}, {"lb": 3}, {"ub": 7}, {"lb": 2, "ub": 9, "conditional": True}:
        assert ours.expect(**options) == close(theirs.expect(**options), rel=1e-8)
        for func in np.log, math.log:
            assert ours.expect(func, **options) == close(theirs.expect(np.log, **options), rel=1e-8)
    assert ours.expect(lambda k: k > 600) == close(theirs.sf(600))
    assert ours.expect(lb=601, conditional=True) == close(600 + theirs.mean())
    assert ours.rvs(4000, random_state=1).mean() == pytest.approx(theirs.mean(), rel=0.05)


def test_a_function_that_is_written_for_one_turn():
    turns = geometric()
    assert turns.expect(lambda k: np.min([k, k + 1])) == close(4)
    assert turns.expect(lambda k: len(str(k))) == close(1 + 0.75**9 + 0.75**99)
    assert turns.expect(lambda k: k.bit_length() == 2) == close(turns.pmf([2, 3]).sum())
    assert turns.expect(math.factorial) == math.inf
    with pytest.raises(ZeroDivisionError):
        turns.expect(lambda k: Fraction(1, k - 3))


def test_a_sum_without_a_limit_is_refused():
    with pytest.raises(NotConverged, match="grows"):
        geometric().expect(lambda k: (4 / 3) ** (k - 1500))


def test_never_winning_is_one_outcome():
    turns = risky()
    assert turns.isf([0.75, 0.6, 0.5, 0.4]).tolist() == [1, 3, math.inf, math.inf]
    assert turns.logsf(10**6) == close(math.log(0.5))
    assert turns.logpmf(10**6) == close(-(10**6 + 1) * math.log(2))
    assert turns.entropy() == close(2 * math.log(2))
    assert turns.expect(lambda k: 0.5**k) == close(1 / 6)
    assert turns.expect(np.isinf) == close(0.5)
    assert (turns.moment(0), turns.moment(3), turns.expect()) == (1, math.inf, math.inf)
    assert turns.stats("mvsk") == close((math.inf, math.inf, math.nan, math.nan))
    assert race([turns, turns]).length.ppf([0.7, 0.8]).tolist() == [4, math.inf]


def test_lengths_that_end():
    sure = turns_of(goal=Herd(5), blue_die={"rabbit": 1}, orange_die={"rabbit": 1})
    assert sure.logpmf([3, 4, 5, 10**6]).tolist() == [-math.inf, 0, -math.inf, -math.inf]
    assert (sure.entropy(), sure.moment(3), sure.isf(0), sure.logsf(4)) == (0, 64, 4, -math.inf)
    assert race([risky(), sure]).length.support() == (1, 4)
    assert race([Turns([0, 0, 1, 1, 0]), Turns([0, 1])]).length.support() == (2, 3)
    assert race([Turns([0, 1, 1, 2]), Turns([0, 1, 1])]).length.ppf(0.75) == 2


def test_quantiles_invert_on_a_small_stock(solved):
    turns = solved(SMALL).turns()
    asked = list(range(turns.support()[0], 22))
    exact = [turns.exact_cdf(turn) for turn in asked]
    assert turns.ppf(turns.exact_cdf(12)) == 12
    assert turns.ppf(exact).tolist() == turns.ppf(np.array(exact, float)).tolist() == asked
    assert turns.ppf([each + Fraction(1, 10**40) for each in exact[:9]]).tolist() == asked[1:10]
    for law in turns, race([turns] * 3).length:
        assert law.ppf(law.cdf(asked)).tolist() == law.isf(law.sf(asked)).tolist() == asked


def test_a_fraction_inverts_where_a_float_would_round_to_one():
    turns = geometric()
    for turn in 150, 3000:
        assert turns.ppf(turns.exact_cdf(turn)) == turns.isf(Fraction(3, 4) ** turn) == turn
    assert race([turns, turns]).length.isf(Fraction(9, 16) ** 200) == 200


@FEWER
@given(plays(max_herds=60))
def test_any_game_and_race_agrees_with_itself(play):
    game, turns = chain_of(play).turns(), np.arange(25)
    for law in race([game, game]).length, game:
        pmf, cdf, sf = law.pmf(turns), law.cdf(turns), law.sf(turns)
        for log, plain in (law.logpmf, pmf), (law.logcdf, cdf), (law.logsf, sf):
            assert np.exp(log(turns)) == close(plain)
        assert law.expect(np.sqrt, ub=24) == close(np.sqrt(turns) @ pmf)
        clear = pmf > 1e-9
        clear &= law.cdf(math.inf) - cdf > 1e-9
        assert law.ppf(cdf[clear]).tolist() == law.isf(sf[clear]).tolist() == turns[clear].tolist()
    for turn in turns[clear][:4].tolist():
        exact = game.exact_cdf(turn)
        assert game.ppf(exact) == game.ppf(float(exact)) == game.isf(float(1 - exact)) == turn


@pytest.mark.parametrize(
    "question",
    [
        lambda turns: turns.logsf("3"),
        lambda turns: turns.interval(95),
        lambda turns: turns.moment(1.5),
        lambda turns: turns.stats("mean"),
        lambda turns: turns.expect(3),
        lambda turns: turns.expect(lambda k: [1, 2]),
        lambda turns: turns.expect(lb=math.nan),
    ],
)
def test_bad_input(pair, question):
    with pytest.raises(BadInput):
        question(pair[0])


@pytest.mark.parametrize("exp", [np.exp, math.exp])
def test_a_function_that_overflows_far_out_in_the_tail(solved, exp):
    turns = solved(SMALL).turns()
    assert turns.expect(lambda n: exp(0.041 * n)) == close(83.6031289267, rel=1e-12)
    assert turns.expect(lambda n: exp(0.1 * n)) == math.inf
    for rate in 0.2, 0.27, 0.275:  # The chances fall at the rate 0.288.
        truth = 1 / (4 * math.exp(-rate) - 3)
        assert geometric().expect(lambda n, rate=rate: -exp(rate * n)) == close(-truth)
    with pytest.raises(NotConverged, match="Give the last turn"):
        geometric().expect(lambda n: exp(0.287 * n))
    assert geometric().expect(lambda n: np.where(n > 200, math.inf, 1)) == math.inf
