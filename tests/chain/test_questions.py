"""The questions of a chain: against known values, a naive walk, and each other."""

import math
from collections import Counter
from decimal import Decimal
from fractions import Fraction

import numpy as np
import pytest
import sympy
from hypothesis import example, given, settings
from hypothesis import strategies as st

import superfarmer_math as sf
from superfarmer_math import Herd, NoAnswer, Rules
from superfarmer_math.events import exchange, holds, raid, roll, worth_lost
from tests.chain.naive_games import Play, shaped_plays
from tests.places import reference
from tests.random_play import ArbitraryPlay, chain_of, never_exchange, plays

TINY = Rules(
    stock="3 rabbits, 1 sheep",
    goal="1 rabbit, 1 sheep",
    worth={"sheep": 2},
    blue_die={"rabbit": 3, "sheep": 1, "wolf": 1},
    orange_die={"rabbit": 2, "fox": 1},
)
RISKY = Rules(
    start=Herd(1),
    goal=Herd(2),
    stock=Herd(2),
    blue_die={"pig": 1},
    orange_die={"rabbit": 1, "fox": 1, "cow": 2},
)
"""Each turn 1 roll in 4 wins, and 1 in 4 takes the only rabbit for good."""

EVENTS = [raid(), raid("wolf") | exchange(), holds("2 rabbits") & ~roll("rabbit"), roll("fox")]
EVENTS += [lambda turn: turn.won, lambda turn: turn.herd.rabbit < turn.after.rabbit]
FEW = settings(max_examples=max(settings().max_examples // 4, 1))


def idle(rules):
    return sf.evaluate(never_exchange, rules).chain()


def assert_is(answer, truth):
    low, high = answer.bounds()
    assert low <= truth <= high
    assert low <= answer <= high
    if truth in (0, math.inf):
        assert low == high
    else:
        assert high - low < 1e-9 * abs(truth)
    if truth != math.inf:
        assert answer.exact() == truth


def test_the_reference_values():
    known, chain = reference("reference_questions"), sf.evaluate(sf.strategies.rabbit_farm).chain()
    wolf, lost = raid("wolf"), worth_lost()
    answers = {
        "expected_turns": chain.mean(1),
        "chance_of_a_wolf_raid": chain.chance(wolf),
        "chance_of_a_wolf_raid_within_10_turns": chain.chance(wolf, within=10),
        "chance_of_a_fox_raid_before_a_wolf_raid": chain.chance(raid("fox"), before=wolf),
        "chance_of_a_pig_before_a_sheep": chain.chance(
            lambda turn: turn.after.pig, before=lambda turn: turn.after.sheep
        ),
        "mean_rolls": chain.mean(roll()),
        "mean_worth_lost": chain.mean(lost),
        "variance_of_worth_lost": chain.covariance(lost, lost),
        "covariance_of_turns_and_wolf_raids": chain.covariance(1, wolf),
        "chance_of_a_horse_within_20_turns": chain.chance(lambda turn: turn.after.horse, within=20),
        "mean_turns_given_no_wolf_raid": chain.given(never=wolf).turns().mean(),
        "mean_turns_given_a_wolf_raid": chain.given(wolf).turns().mean(),
    }
    slopes = {f"{die} {face}": slope for die, face, slope in chain.sensitivity()}
    assert answers == pytest.approx({name: known[name] for name in answers}, rel=1e-10)
    assert slopes == pytest.approx(known["slopes"], rel=1e-10)
    for answer in *answers.values(), *slopes.values():
        assert 0 < answer.bounds()[1] - answer.bounds()[0] < 1e-9 * abs(answer)
    raids, losses = chain.total(wolf).pmf(range(6)), chain.total(lost).pmf(range(9))
    assert raids == pytest.approx(known["chances_of_0_to_5_wolf_raids"], rel=1e-10)
    assert losses == pytest.approx(known["chances_of_losing_a_worth_of_0_to_8"], rel=1e-10)


def test_the_first_sheep_counts_the_herd_in_mid_turn(classic):
    assert round(classic.chain().first(holds("1 sheep")).mean(), 3) == 9.948


def signed(turn):
    return Fraction(turn.after.rabbit - turn.herd.rabbit, 3) * turn.won - turn.worth_lost


def assert_agrees(games, naive, event, other):
    assert_is(games.chance(event), chance := naive.chance(event))
    assert_is(games.chance(event, before=other), naive.chance(event, other))
    assert_is(games.chance(event, within=3), early := naive.within(event, 3))
    assert_is(games.mean(event), count := naive.mean(lambda turn: bool(event(turn))))
    assert_is(games.turns().mean(), turns := naive.mean(lambda turn: 1))
    first, total = games.first(event), games.total(event)
    assert first.exact_cdf(3) == early
    assert first.cdf([3, math.inf]) == pytest.approx([early, chance], rel=1e-9, abs=0)
    assert (chance == 1) == (first.mean() < math.inf) == (first.sf(math.inf) == 0)
    assert total.exact_cdf(1) == (few := naive.at_most(event, 1))
    assert total.cdf([0, 1]) == pytest.approx([1 - chance, few], rel=1e-9, abs=0)
    assert (count < math.inf) == (total.sf(math.inf) == 0)
    assert (total.support()[0] == 0) == (chance < 1)
    if count < 20:
        assert total.expect(lambda count: count**2) == pytest.approx(total.moment(2))
    if turns < math.inf:
        assert_is(games.mean(signed), naive.mean(signed))
        assert_is(games.covariance(signed, event), naive.covariance(signed, event))
        assert_is(games.turns().var(), naive.covariance(lambda turn: 1, lambda turn: 1))
    assert games.total(worth_lost()).cdf(2) == pytest.approx(naive.at_most(worth_lost(), 2))


@FEW
@given(shaped_plays(16), st.permutations(EVENTS))
@example(Play(TINY.replace(badger=True, stock="2 rabbits, 1 sheep"), 1, Fraction(1, 3)), EVENTS)
@example(Play(RISKY, 0, 0), EVENTS[::-1])
@example(Play(TINY.replace(start=TINY.goal), 0, 0), EVENTS)
def test_against_a_naive_walk(play, events):
    assert_agrees(play.chain(), play.naive(), *events[:2])


@FEW
@given(shaped_plays(12), st.permutations(EVENTS), st.booleans())
@example(Play(TINY, 1, Fraction(1, 3)), EVENTS, True)
@example(Play(RISKY, 0, 0), EVENTS, True)
@example(Play(RISKY, 0, 0), EVENTS, False)
def test_given_against_a_naive_walk(play, events, happens):
    games, naive = play.chain(), play.naive().given(events[0], happens)
    condition = {"event" if happens else "never": events[0]}
    if naive is None:
        with pytest.raises(NoAnswer, match="No game meets"):
            games.given(**condition)
    else:
        assert_agrees(games.given(**condition), naive, *events[1:3])


@FEW
@given(shaped_plays(40, badger=True) | shaped_plays(40, several=True))
@example(Play(TINY.replace(badger=True), 2, 1))
def test_the_transitions_are_those_of_the_rules(play):
    chain, listed, wanted = play.chain(), Counter(), Counter()
    rows = list(chain.transitions())
    for row in rows:
        listed[sf.Transition(*row[:-3]), row.turn] += row.chance
    for (_, number, _), edges in play.naive().edges.items():
        for way, chance, _ in edges:
            wanted[way, number] += chance
    assert listed == wanted
    made = [exchange(row.exchange) for row in rows if row.exchange][:1]
    for ready in *EVENTS[:4], *made, roll(), holds("1 badger"), holds("1 sheep"), worth_lost():
        assert chain.mean(ready) == pytest.approx(chain.mean(lambda turn, by=ready: by(turn)))


def assert_total_expectation(chain, event, amount):
    chance, parts = chain.chance(event).exact(), 0
    for share, condition in (chance, {"event": event}), (1 - chance, {"never": event}):
        parts += share and share * chain.given(**condition).mean(amount).exact()
    assert parts == chain.mean(amount).exact()


@FEW
@given(shaped_plays(40), st.sampled_from(EVENTS))
@example(Play(TINY, 0, 0), raid())
def test_the_law_of_total_expectation(play, event):
    chain = play.chain()
    if chain.chance(lambda turn: turn.won):  # Among the games that are won, every mean is finite.
        assert_total_expectation(chain.given(lambda turn: turn.won), event, signed)


@FEW
@given(plays(max_herds=12))
@example(ArbitraryPlay(TINY, 0))
def test_a_slope_is_the_derivative_of_the_formula(play):
    chain, p = chain_of(play), sympy.Symbol("p")
    if chain.expected_turns() == math.inf:
        with pytest.raises(NoAnswer, match="no slope"):
            chain.sensitivity()
        return
    for colour, face, slope in chain.sensitivity()[::2]:
        die = getattr(play.rules, f"{colour}_die")
        formula = chain.expected_turns_formula(**{f"{colour}_die": {face: p}})
        wanted = formula.diff(p).subs(p, sympy.Rational(die[face], sum(die.values())))
        assert_is(slope, Fraction(int(wanted.p), int(wanted.q)))


def test_a_slope_among_given_games_is_that_of_their_mean():
    def games(foxes, others):
        rules = TINY.replace(orange_die={"rabbit": others, "fox": foxes})
        return chain_of(ArbitraryPlay(rules, 0)).given(raid("wolf"), never=raid("fox"))

    more, fewer = (games(10**5 + d, 2 * 10**5 - d).mean(signed).exact() for d in (1, -1))
    slope = games(1, 2).sensitivity(signed)[-1]
    assert slope[:2] == ("orange", "fox")
    assert slope.slope == pytest.approx((more - fewer) * 3 * 10**5 / 2, rel=1e-8)


def test_where_a_win_is_not_certain():
    chain = idle(RISKY)
    foxes = chain.total(roll("fox"))
    assert chain.mean(roll("fox")) == foxes.var() == math.inf == -chain.mean(-0.5)
    assert foxes.pmf([0, 1]).tolist() == [0.5, 0]
    assert (foxes.sf(math.inf), foxes.support()) == (0.5, (0, math.inf))
    assert chain.total(raid()).support() == (0, 1)
    assert chain.chance(roll("pig")).bounds() == chain.chance(roll(), within=1).bounds() == (1, 1)
    assert chain.chance(raid("wolf")).bounds() == chain.chance(roll(), within=0).bounds() == (0, 0)
    assert chain.given(lambda turn: turn.won).turns().exact_mean() == 2
    assert chain.given(raid()).total(1).support() == (math.inf, math.inf)
    for question in (
        lambda: chain.mean(lambda turn: 1 if "fox" in turn.dice else -1),
        lambda: chain.mean(1).exact(),
        lambda: chain.covariance(1, raid()),
        lambda: chain.given(raid("wolf")),
        lambda: chain.given(raid(), never=raid()),
    ):
        with pytest.raises(NoAnswer):
            question()


@pytest.mark.parametrize("fractions", [True, False])
def test_a_tiny_chance_keeps_its_digits(monkeypatch, fractions):
    if not fractions:
        monkeypatch.setattr("superfarmer_math.linalg.rational.MAX_UNKNOWNS", 0)
        monkeypatch.setattr("superfarmer_math.linalg.floats._FACTOR_AT_ONCE", 0)
    # Doubles add one rabbit each, and the fox comes a thousand times as often.
    dice = {"blue_die": {"rabbit": 1}, "orange_die": {"rabbit": 1, "fox": 999}}
    rules = Rules(goal=Herd(30), doubles="single", predator_order="attack_only", **dice)
    chain = idle(rules.replace(stock=Herd(30), start=Herd(1)))
    unraided = chain.given(never=raid())
    for answer, truth in (
        (chain.chance(lambda turn: turn.won, before=raid()), Fraction(1, 1000**29)),
        (chain.chance(holds("20 rabbits"), within=19), Fraction(1, 1000**19)),
        (unraided.turns().mean(), 29),
    ):
        low, high = answer.bounds()
        assert low <= truth <= high < low * (1 + 1e-9)
    assert unraided.turns().pmf(29) == pytest.approx(1, rel=1e-9)


def test_terms_that_cancel_give_exactly_nothing():
    chain = idle(TINY.replace(goal="3 rabbits"))
    assert_is(chain.mean(lambda turn: 3 * ("fox" in turn.dice) - 1), 0)
    assert_is(chain.covariance(lambda turn: turn.won, 1), 0)


def test_a_count_whose_values_have_gaps():
    chain = idle(Rules(stock="1 rabbit", goal="1 rabbit"))
    thrice, turns = chain.total(3), chain.turns()
    assert thrice.pmf([3, 4, 300, 9000]) == pytest.approx(turns.pmf([1, 1.5, 100, 3000]), 1e-12, 0)
    assert thrice.logpmf(3 * 10**6) == pytest.approx(turns.logpmf(10**6))
    assert (thrice.support(), thrice.median(), thrice.exact_var()) == ((3, math.inf), 9, 108)
    assert (chain.total(0).support(), chain.total(0).rvs(random_state=1)) == ((0, 0), 0)


def test_a_common_factor_of_the_amounts_costs_nothing():
    chain = idle(Rules(stock="1 rabbit", goal="1 rabbit"))
    large = chain.total(100_000)
    assert (large.median(), large.support()) == (300_000, (100_000, math.inf))
    assert large.pmf([100_000, 100_001]) == pytest.approx([0.25, 0])
    assert large.logpmf(100_001) == -math.inf
    assert large.cdf([99_999, 199_999]) == pytest.approx([0, 0.25])
    assert chain.total(5_000).exact_cdf(9_999) == Fraction(1, 4)
    assert chain.total(1000).expect(lb=3_000_001, conditional=True) == pytest.approx(3_004_000)


def test_large_amounts_without_a_common_factor_are_refused_at_once():
    law = idle(TINY.replace(goal="3 rabbits")).total(lambda turn: 100_000 - turn.won)
    with pytest.raises(sf.TooLarge, match="coarser unit"):
        law.median()


def test_no_chance_of_a_sum_is_rounded_past_one():
    for rabbits in range(2, 7):
        chain = idle(Rules(stock=Herd(rabbits), goal=Herd(rabbits)))
        assert 1 - 1e-12 < chain.total(lambda turn: turn.won).pmf(1) <= 1


def test_amounts_of_other_libraries():
    chain = idle(RISKY)
    assert_is(chain.mean(lambda turn: np.where(turn.won, 3, 0)), Fraction(3, 2))
    assert chain.mean(np.True_) == math.inf
    with pytest.raises(sf.BadInput, match="finite number"):
        chain.mean(lambda turn: Decimal("sNaN"))


def test_a_count_without_factors(monkeypatch):
    wanted = idle(TINY.replace(goal="3 rabbits")).total(worth_lost()).pmf(range(6))
    monkeypatch.setattr("superfarmer_math.chain.accumulated_reward._FACTOR_SHARE", 0)
    assert idle(TINY.replace(goal="3 rabbits")).total(worth_lost()).pmf(range(6)) == pytest.approx(
        wanted, rel=1e-11
    )


def test_strategies_with_float_chances_and_in_batches():
    def drawing(share):
        trade = sf.Exchange("2 rabbits", "1 sheep")
        return lambda herd: (
            {trade: share, None: 1 - share} if herd.rabbit > 1 > herd.sheep else None
        )

    rounded, exact = (sf.evaluate(drawing(p), TINY).chain() for p in (1 / 3, Fraction(1, 3)))
    for ask in lambda chain: chain.chance(raid()), lambda chain: chain.mean(signed):
        assert ask(rounded).bounds() == pytest.approx([ask(exact)] * 2, rel=1e-11)
        with pytest.raises(NoAnswer, match="rounded float"):
            ask(rounded).exact()
    batched = sf.strategies.batched(lambda herds: np.zeros(len(herds), int), TINY)
    assert sf.evaluate(batched).chain().chance(raid()).exact() == idle(TINY).chance(raid()).exact()


def test_each_of_several_exchanges_counts():
    rules = TINY.replace(stock="4 rabbits, 2 sheep", goal="2 sheep", exchanges_per_turn=2)
    net = sf.Exchange("4 rabbits", "2 sheep")
    chain = sf.evaluate(lambda herd: net if herd == Herd(4) else None, rules).chain()
    step = exchange("2 rabbits for 1 sheep")
    assert chain.mean(exchange(net)).exact() == chain.chance(step).exact() == 1
    assert chain.mean(step).exact() == chain.expected_exchanges().exact() == 2
    assert chain.total(step).pmf(2) == pytest.approx(1)
    for event, times in (
        (step & holds("2 rabbits"), 2),
        (step & holds("1 sheep"), 1),
        (step & ~holds("1 sheep"), 1),
        (step & holds("1 sheep") & holds("4 rabbits"), 0),
        (step & holds("2 sheep"), 0),
        (exchange(net) & holds("4 rabbits"), 1),
    ):
        assert chain.mean(event).exact() == chain.mean(event.__call__).exact() == times
    assert "then 2 rabbits for 1 sheep" in str(chain.quickest_win()[-1])


def test_a_small_slope_needs_no_fractions(classic, monkeypatch):
    if np.finfo(np.longdouble).eps > 1e-18:
        pytest.skip("needs a long double that is longer than a float")
    monkeypatch.setattr("superfarmer_math.linalg.rational.MAX_UNKNOWNS", 0)
    low, high = min((row.slope for row in classic.chain().sensitivity()), key=abs).bounds()
    assert -0.22 < low < high < low + 1e-10
