import math
import os
import pickle
import signal
from fractions import Fraction

import numpy as np
import pytest
from scipy import stats

import superfarmer_math as sf
from superfarmer_math import BadInput, Exchange, Herd, NoAnswer, Rules, TooLarge, evaluate
from superfarmer_math.chain import survival
from tests.places import reference
from tests.random_play import never_exchange

REFERENCE = reference()
TURNS = [-math.inf, -1, 0, 0.5, 1, 2, 2.5, 7, 100, 1000, 10**9, math.nan]


def turns_of(strategy=never_exchange, **rules):
    return evaluate(strategy, Rules(**rules)).turns()


def close(expected, rel=1e-10):
    return pytest.approx(expected, rel=rel, abs=0, nan_ok=True)


def first_rabbit():
    return turns_of(goal=Herd(1), stock=Herd(2, 2))


def risky():
    """Each turn 1 roll in 4 wins, and 1 in 4 takes the only rabbit for good."""
    return turns_of(
        start=Herd(1),
        goal=Herd(2),
        stock=Herd(2),
        blue_die={"pig": 1},
        orange_die={"rabbit": 1, "fox": 1, "cow": 2},
    )


@pytest.mark.parametrize("method", ["pmf", "cdf", "sf"])
def test_the_first_rabbit_is_geometric(method):
    ours, theirs = getattr(first_rabbit(), method), getattr(stats.geom(1 / 4), method)
    assert ours(TURNS) == close(theirs(TURNS))
    assert [ours(turn) for turn in TURNS] == close(theirs(TURNS).tolist())
    assert type(ours(np.int64(3))) is float
    assert ours([[1, 2], [3, 4]]).shape == (2, 2)
    assert ours([]).shape == (0,)


def test_quantiles_and_moments_mean_what_scipy_means():
    ours, theirs = first_rabbit(), stats.geom(1 / 4)
    chances = [-0.1, 0, 1e-30, 0.25, 0.26, 0.5, 0.999, 1 - 1e-12, 1, 1.1, math.nan]
    assert ours.ppf(chances) == close(theirs.ppf(chances))
    for method in ("mean", "var", "std", "median", "support"):
        assert getattr(ours, method)() == close(getattr(theirs, method)())
    assert (ours.ppf(ours.cdf(np.arange(1, 90))) == np.arange(1, 90)).all()
    assert (ours.pmf(math.inf), ours.cdf(math.inf), ours.sf(math.inf)) == (0, 1, 0)
    assert ours.cdf(10**400) == 1


def test_fractions():
    turns = first_rabbit()
    assert (turns.exact_mean(), turns.exact_var(), turns.exact_cdf(0)) == (4, 12, 0)
    assert turns.exact_cdf(2500) == 1 - Fraction(3, 4) ** 2500
    assert risky().exact_cdf(2) == Fraction(3, 8)
    with pytest.raises(TooLarge, match="limit"):
        turns.exact_cdf(10**9)
    with pytest.raises(NoAnswer, match=r"chance of ever winning is 0\.5"):
        risky().exact_var()


def test_a_game_that_can_get_stuck():
    turns = risky()
    assert turns.cdf([1, 2, 10**9, math.inf]) == close([1 / 4, 3 / 8, 1 / 2, 1 / 2])
    assert turns.sf([1, 10**9, math.inf]) == close([3 / 4, 1 / 2, 1 / 2])
    assert turns.pmf(500) == close(2.0**-501)
    assert turns.ppf([0.3, 0.5, 0.6, 1]).tolist() == [2, math.inf, math.inf, math.inf]
    assert turns.mean() == turns.var() == turns.std() == math.inf
    assert np.isinf(turns.rvs(4000, random_state=1)).mean() == pytest.approx(0.5, abs=0.04)
    assert repr(turns) == "<TurnDistribution: ever won with chance 0.5>"


def test_games_of_fixed_length():
    won = turns_of(start=Herd(1), goal=Herd(1))
    assert (won.pmf(0), won.cdf(0), won.sf(0), won.median(), won.var()) == (1, 1, 0, 0, 0)
    assert (won.exact_cdf(0), won.exact_var(), won.rvs()) == (1, 0, 0)
    sure = turns_of(goal=Herd(5), blue_die={"rabbit": 1}, orange_die={"rabbit": 1})
    assert sure.pmf([3, 4, 5, 10**6]).tolist() == [0, 1, 0, 0]
    assert (sure.support(), sure.ppf(1), sure.ppf(0), sure.std()) == ((4, 4), 4, 3, 0)
    never = turns_of(stock=Herd(2))
    assert (never.cdf(10**9), never.sf(5), never.median(), never.rvs()) == (
        0,
        1,
        math.inf,
        math.inf,
    )


def test_a_slow_game_is_answered_far_out():
    die, chance = {"rabbit": 1, "pig": 999_999}, 1e-12
    turns = turns_of(goal=Herd(1), stock=Herd(1), blue_die=die, orange_die=die)
    far = np.array([10, 10**6, 10**12, 10**14])
    assert turns.sf(far) == close(stats.geom(chance).sf(far), rel=1e-9)
    assert turns.cdf(far) == close(stats.geom(chance).cdf(far), rel=1e-9)
    assert turns.median() == close(math.log(2) / chance, rel=1e-9)
    assert turns.logsf(10**16) == close(-1e4, rel=1e-9)
    with pytest.raises(TooLarge, match="limit"):
        turns.entropy()
    assert turns.mean() == turns.moment(1) == 1e12
    assert turns.var() == close(1e24, rel=1e-9)


def test_a_tail_that_is_not_geometric(monkeypatch):
    # Two waits of the same chance, one after the other.
    rules = {
        "goal": Herd(1, small_dog=1),
        "stock": Herd(1, small_dog=1),
        "worth": {"small_dog": 1},
        "blue_die": {"rabbit": 1, "pig": 999},
        "orange_die": {"rabbit": 1},
    }

    def hide_the_rabbit(herd):
        return Exchange(Herd(1), Herd(small_dog=1)) if herd.rabbit else None

    far = np.array([50, 5000, 100_000])
    turns = turns_of(hide_the_rabbit, **rules)
    assert turns.pmf(far) == close(stats.nbinom(2, 0.001, loc=2).pmf(far), rel=1e-9)
    assert turns.sf(far) == close(stats.nbinom(2, 0.001, loc=2).sf(far), rel=1e-9)
    late = np.array([10**6, 10**9, 10**15])
    waits = np.log(late - 1.0) + 2 * math.log(0.001) + (late - 2) * math.log1p(-0.001)
    assert turns.logpmf(late) == close(waits)
    assert turns.logsf(late) == close(late * math.log1p(-0.001) + np.log1p(late / 999))
    monkeypatch.setattr(survival, "MAX_SQUARED", 0)
    monkeypatch.setattr(survival, "MAX_STEPS", 100)
    with pytest.raises(TooLarge, match="too slow"):
        turns_of(hide_the_rabbit, **rules).cdf(10**9)


def test_sampling():
    turns = first_rabbit()
    sample = turns.rvs(20_000, random_state=5)
    assert sample.dtype == np.int64
    assert (sample == turns.rvs(size=20_000, random_state=5)).all()
    assert (sample == turns.rvs(20_000, np.random.default_rng(5))).all()
    assert np.bincount(sample)[:6] / 20_000 == pytest.approx(turns.pmf(range(6)), abs=0.01)
    assert turns.rvs((2, 3), np.random.RandomState(0)).shape == (2, 3)
    assert type(turns.rvs()) is int


@pytest.mark.parametrize(
    "question",
    [
        lambda turns: turns.cdf("30"),
        lambda turns: turns.pmf(None),
        lambda turns: turns.ppf([[0.1], [0.2, 0.3]]),
        lambda turns: turns.rvs(-1),
        lambda turns: turns.rvs(10**12),
        lambda turns: turns.rvs(random_state="lucky"),
        lambda turns: turns.exact_cdf(2.5),
    ],
)
def test_bad_input(question):
    with pytest.raises(BadInput):
        question(first_rabbit())


def test_it_pickles_and_does_not_depend_on_earlier_questions():
    asked, fresh = turns_of(goal=Herd(4)), turns_of(goal=Herd(4))
    asked.cdf(7)
    twin = pickle.loads(pickle.dumps(asked))
    assert (twin.sf([5, 50, 5000]) == fresh.sf([5, 50, 5000])).all()


def test_the_classic_length(classic):
    turns, known = classic.turns(), REFERENCE["classic_length"]
    assert turns.std() == pytest.approx(known["std"], abs=1e-8)
    for chance, turn in known["quantiles"].items():
        assert turns.ppf(float(chance)) == turn
    for turn, chance in known["cdf"].items():
        assert turns.cdf(int(turn)) == pytest.approx(chance, abs=1e-9)
    assert (np.diff(turns.cdf(range(2000))) >= 0).all()
    # Past the point where the tail is taken as geometric, against plain multiplication.
    chain = classic.chain()
    onward, mass = chain.to_scipy().T.tocsr(), np.arange(len(chain.states)) == 0
    for _ in range(1000):
        mass = onward @ mass
    playing = [not classic.rules.has_won(herd) for herd in chain.states]
    assert turns.sf(1000) == close(mass[playing].sum())


def test_an_exact_chance_takes_a_quantile():
    turns = evaluate(lambda herd: None, Rules(goal=Herd(rabbit=1))).turns()
    assert turns.exact_cdf(turns.median()) == 1 - Fraction(3, 4) ** 3


@pytest.mark.skipif(not hasattr(os, "fork"), reason="needs fork")
@pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")
def test_a_child_forked_while_a_distribution_is_extended():
    turns = first_rabbit()
    with survival._extending.here():  # As another thread would hold it.
        if not (child := os.fork()):
            try:
                signal.signal(signal.SIGALRM, signal.SIG_DFL)
                signal.alarm(60)
                os._exit(0 if turns.cdf(2) == close(7 / 16) else 1)
            finally:
                os._exit(2)
    assert os.waitpid(child, 0)[1] == 0


def test_a_function_may_overflow_on_its_way_where_the_chances_no_longer_count():
    turns = sf.solve(sf.Rules(stock="12 rabbits, 3 sheep, 2 pigs", goal="1 pig")).turns()
    logistic = turns.expect(lambda n: np.exp(2 * n - 30) / (1 + np.exp(2 * n - 30)))
    assert logistic == pytest.approx(turns.expect(lambda n: 1 / (1 + np.exp(30 - 2 * n))), 1e-12)
