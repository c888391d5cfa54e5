"""Strategies that draw at random, return a herd, count turns or answer arrays, judged exactly."""

import functools
import math
import pickle
import random
from collections import defaultdict
from fractions import Fraction

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import superfarmer_math as sf
from superfarmer_math import Exchange, Herd, Rules, StrategyError, evaluate
from superfarmer_math.strategies import batched, by_turn, mix, rabbit_farm, sheep_first
from tests.random_play import (
    ArbitraryPlay,
    ByJoker,
    herd_of,
    is_won,
    naive_step,
    never_exchange,
    states_of,
)
from tests.random_rules import small_rules

SMALL = Rules(stock=Herd(12, 2, 1, small_dog=1), goal=Herd(1, 1, 1))
TINY = Rules(stock=Herd(4, 2, 1), goal=Herd(1, 1, 1), worth={"sheep": 2, "pig": 4})
SHEEP = Exchange("6 rabbits", "1 sheep")
THIRD = Fraction(1, 3)


class Medley:
    """A mix of one steady play, and of one that changes twice. `step` is its turn, done slowly."""

    def __init__(self, rules, seed, share):
        self.rules, self.share = rules, share
        self.steady = ArbitraryPlay(rules, seed)
        self.plays = [ArbitraryPlay(rules, seed + turn) for turn in (1, 2, 3)]
        for play in self.plays:
            play.best_joker = ArbitraryPlay(rules, -seed - 1).best_joker

        def changing(herd, turn):
            return self.plays[turn - 1](herd)

        changing.best_joker = self.plays[0].best_joker
        self.strategy = mix({self.steady: share, by_turn(changing, steady_from=3): 1 - share})
        self.step = functools.cache(self._step)

    def _step(self, herd, turn):
        step = defaultdict(Fraction)
        for play, share in (self.steady, self.share), (self.plays[turn - 1], 1 - self.share):
            for after, chance in naive_step(play, herd).items() if share else ():
                step[after] += share * chance
        return step

    def herds_after(self, turns):
        herds = {self.rules.start: Fraction(1)}
        for turn in range(1, turns + 1):
            before, herds = herds, defaultdict(Fraction)
            for herd, chance in before.items():
                for after, more in self.step(herd, min(turn, 3)).items():
                    herds[after] += chance * more
        return herds

    def __repr__(self):
        return f"Medley({self.rules!r}, {self.steady.seed}, {self.share!r})"


def medleys(**limits):
    shares = st.sampled_from([THIRD, Fraction(1, 10**20), 0, 1])
    return st.builds(Medley, small_rules(max_herds=60, **limits), st.integers(0, 99), shares)


def uniform(rules, kind=Fraction):
    def strategy(herd):
        choices = [None, *rules.legal_exchanges(herd)]
        return dict.fromkeys(choices, kind(1) / len(choices))

    return strategy


@pytest.mark.slow
def test_the_reference_values():
    coin = evaluate(mix({rabbit_farm: 0.5, sheep_first: 0.5}))
    assert coin.expected_turns() == pytest.approx(45.1773497504, abs=1e-9)
    switch = by_turn(lambda herd, turn: (sheep_first if turn <= 15 else rabbit_farm)(herd), 16)
    assert evaluate(switch).expected_turns() == pytest.approx(42.6896924734, abs=1e-9)
    mean = [
        13.832117419,
        0.2984077546,
        0.2873489534,
        0.1107136766,
        0.3542828239,
        0.5480864057,
        0,
        0,
    ]
    assert evaluate(rabbit_farm).chain().mean_herds(20)[20] == pytest.approx(mean, abs=1e-9)


@given(medleys() | medleys(badger=True))
@pytest.mark.slow
def test_the_chain_through_time_is_the_slow_one(medley):
    chain = evaluate(medley.strategy, medley.rules).chain()
    means = chain.mean_herds(5)
    assert means.shape == (6, 8)
    for turns in 0, 1, 3, 5:
        states, herds = medley.herds_after(turns), defaultdict(Fraction)
        for state, chance in states.items():
            herds[herd_of(state)] += chance
        assert chain.herds_after(turns) == pytest.approx(herds, rel=1e-12, abs=0)
        assert means[turns] == pytest.approx(
            sum(np.multiply(h.counts, float(p)) for h, p in herds.items())
        )
        won = sum(chance for state, chance in states.items() if is_won(medley.rules, state))
        assert chain.turns().exact_cdf(turns) == won
        assert chain.turns().cdf(turns) == pytest.approx(float(won), rel=1e-12, abs=0)


@given(medleys() | medleys(badger=True))
@pytest.mark.slow
def test_every_answer_fits_the_slow_turn(solved, medley):
    rules = medley.rules
    judged = evaluate(medley.strategy, rules)
    chain = judged.chain()
    states = list(zip(states_of(chain), chain.state_turns.tolist(), strict=True))
    matrix = chain.to_sympy().todok()
    for state, (herd, turn) in enumerate(states):
        row = {states[to][0]: chance for (at, to), chance in matrix.items() if at == state}
        assert row == medley.step(herd, turn)
    assert chain.to_scipy().todok() == pytest.approx({at: float(p) for at, p in matrix.items()})
    assert chain.chance_of_winning() == pytest.approx(judged.chance_of_winning())
    if judged.expected_turns() == math.inf:
        with pytest.raises(sf.NoAnswer, match="not sure to win"):
            chain.fundamental_matrix()
        return

    playing = [(herd, turn) for herd, turn in states if not is_won(rules, herd)]
    turns = [judged.expected_turns(herd, turn=turn) for herd, turn in playing]
    assert chain.fundamental_matrix().sum(axis=1) == pytest.approx(turns, rel=1e-9)
    low, high = judged.bounds()
    assert low <= judged.exact() <= high <= low * (1 + 1e-8)
    visits = dict(chain.expected_visits())
    assert sum(visits.values()) == pytest.approx(low, rel=1e-8)
    assert judged.turns().var() == pytest.approx(float(judged.turns().exact_var()), rel=1e-7)
    mistakes = judged.mistakes(solved(rules))
    assert len({(each.herd, each.made, each.dice) for each in mistakes}) == len(mistakes)
    gap = sum(each.cost for each in mistakes)
    assert solved(rules).expected_turns() + gap == pytest.approx(low, rel=1e-7)
    for game in chain.quickest_win(), chain.likeliest_win():
        ends = [each.after for each in game]
        if game and not rules.has_won(ends[-1]):
            ends[-1] = ByJoker(ends[-1])
        steps = [medley.step(each.herd, min(each.turn, 3))[ends[each.turn - 1]] for each in game]
        assert game.chance == pytest.approx(float(math.prod(steps)))


@pytest.mark.usefixtures("few_repeats")
def test_a_mapping_is_the_same_as_a_mix():
    first, second = ArbitraryPlay(SMALL, 1), ArbitraryPlay(SMALL, 2)

    def mapping(herd):
        if first(herd) == second(herd):
            return {first(herd): 1}
        return {first(herd): THIRD, second(herd): 2 * THIRD}

    mixed = mix({first: THIRD, second: 2 * THIRD})
    nested = mix({mapping: Fraction(1, 2), evaluate(mixed, SMALL): 0.5, print: 0})
    one, *others = (evaluate(each, SMALL) for each in (mapping, mixed, nested))
    for other in others:
        assert other.exact() == one.exact()
        assert other("6 rabbits") == one("6 rabbits")
        assert other.chain().expected_exchanges() == pytest.approx(one.chain().expected_exchanges())


def test_a_coin_toss_worked_out_by_hand():
    # Nothing breeds, so each turn buys the sheep with chance 0.3, or else risks the fox.
    dice = {"blue_die": {"cow": 1}, "orange_die": {"pig": 1, "fox": 1}}
    rules = Rules(stock=Herd(6, 1), start=Herd(6), goal=Herd(sheep=1), **dice)
    chain = evaluate(lambda herd: herd.rabbit > 0 and {SHEEP: 0.3, None: 0.7}, rules).chain()
    assert chain.chance_of_winning() == pytest.approx(0.3 / 0.65)
    assert chain.expected_exchanges() == pytest.approx(0.3 / 0.65)
    assert chain.expected_losses()[0].rabbit == pytest.approx(6 * 0.35 / 0.65)
    assert chain.chance(lambda turn: not turn.after) == pytest.approx(0.35 / 0.65)
    assert chain.turns().exact_cdf(2) == Fraction(3, 10) * Fraction(135, 100)
    graph = chain.to_networkx()
    assert graph.nodes[Herd(6)]["exchange"] == "6 rabbits for 1 sheep (3/10) or none (7/10)"
    told = {to: edge["exchange"] for to, edge in graph[Herd(6)].items()}
    assert told == {Herd(): "none", Herd(6): "none", Herd(sheep=1): str(SHEEP)}


@pytest.mark.usefixtures("few_repeats")
def test_fractions_stay_exact_and_rounded_floats_say_that_they_are_not():
    exact, rounded = evaluate(uniform(TINY), TINY), evaluate(uniform(TINY, float), TINY)
    low, high = rounded.bounds()
    assert low < exact.exact() < high < low + 1e-10
    turns = rounded.turns()
    for question in (
        rounded.exact,
        turns.exact_var,
        rounded.chain().to_sympy,
        lambda: turns.exact_cdf(3),
    ):
        with pytest.raises(sf.NoAnswer, match=r"0\.333.*Fraction"):
            question()
    assert turns.ppf(Fraction(1, 2)) == exact.turns().median()
    assert sf.race([turns, exact.turns()]).chances == pytest.approx(sf.race([turns] * 2).chances)
    for formula in exact.chain().generating_function, exact.chain().expected_turns_formula:
        with pytest.raises(sf.NoAnswer, match="draws at random"):
            formula()


@pytest.mark.parametrize("rare", [Fraction(1, 10**30), 1e-30])
def test_a_rare_choice_is_not_rounded_away(rare):
    dice = {"blue_die": {"cow": 1}, "orange_die": {"pig": 1}}
    rules = Rules(stock=Herd(6, 1), start=Herd(6), goal=Herd(sheep=1), **dice)
    judged = evaluate(lambda herd: {SHEEP: rare, None: 1 - rare}, rules)
    assert judged.expected_turns() == pytest.approx(1e30)
    assert dict(judged.chain().expected_visits()) == pytest.approx({Herd(6): 1e30})
    assert judged.chain().fundamental_matrix().tolist() == [[pytest.approx(1e30)]]


@settings(max_examples=12)
@given(small_rules(max_herds=150, holding=True), st.integers(0, 99))
@pytest.mark.slow
def test_herds_and_action_numbers_mean_the_same_as_exchanges(rules, seed):
    play, actions = functools.cache(ArbitraryPlay(rules, seed).__call__), sf.Model(rules).actions
    forms = (
        lambda herd: rules.after_exchange(herd, play(herd)),
        lambda herd: {rules.after_exchange(herd, play(herd)): 1.0},
        batched(lambda herds: [actions.index(play(Herd(*row))) for row in herds], rules),
    )
    plain = evaluate(play, rules).chain()
    for form in forms:
        chain = evaluate(form, rules).chain()
        assert chain.states == plain.states
        assert (chain.to_scipy() != plain.to_scipy()).nnz == 0


def test_a_herd_that_a_short_stock_leaves():
    rules = Rules(stock=Herd(8, 0, 1), start=Herd(5, 0, 1), goal=Herd(8))
    assert evaluate(lambda herd: Herd(8), rules)(rules.start) == Exchange("1 pig", "12 rabbits")


def test_counting_turns():
    told = set()
    judged = evaluate(by_turn(lambda herd, turn: told.add(turn), steady_from=4), TINY)
    assert told == {1, 2, 3, 4}
    assert judged.exact() == evaluate(never_exchange, TINY).exact()
    assert judged.chain().generating_function(1) == 1
    assert (Herd(), 4) in judged.chain().to_networkx()
    assert judged("1 rabbit", turn=99) is None
    assert evaluate(judged).steady_from == 4
    with pytest.raises(sf.BadInput, match="say which turn"):
        judged("1 rabbit")
    with pytest.raises(sf.TooLarge, match="anew in each turn"):
        evaluate(by_turn(lambda herd, turn: None, 100), TINY, max_herds=100)


def test_a_long_count_of_turns():
    play = functools.cache(ArbitraryPlay(TINY, 0).__call__)
    judged = evaluate(by_turn(lambda herd, turn: play(herd), steady_from=400), TINY)
    low, high = judged.bounds()
    assert low < evaluate(play, TINY).exact() < high < low + 1e-9


@settings(max_examples=15)
@given(small_rules(max_herds=100), st.integers(0, 12))
@pytest.mark.slow
def test_a_deadline_is_met_as_often_as_it_says(rules, turns):
    deadline = sf.solve_deadline(rules, turns)
    judged = evaluate(deadline)
    assert judged.turns().cdf(turns) == pytest.approx(deadline.chance(), rel=1e-9, abs=0)
    late = [herd for herd in judged.chain().states if rules.stock.holds(herd)]
    best = sf.solve(rules)
    assert [judged(herd, turns + 1) for herd in late] == [best(herd) for herd in late]


@pytest.mark.parametrize("rules", [TINY, TINY.replace(badger=True)])
@pytest.mark.slow
def test_a_best_reply_wins_the_race_as_often_as_it_says(solved, rules):
    opponent = solved(rules).turns()
    reply = sf.best_reply([opponent], rules, seat=1)
    low, high = reply.bounds()
    assert low <= sf.race([opponent, evaluate(reply).turns()]).chances[1] <= high


def test_each_strategy_of_a_mix_uses_its_own_joker(solved):
    best = solved(TINY.replace(badger=True))
    wasteful = evaluate(best, joker=lambda *_: None)
    judged = evaluate(mix({best: 0.5, wasteful: 0.5}))
    assert best.exact() < judged.exact() < wasteful.exact()
    mistake = judged.mistakes(best)[0]
    with pytest.raises(sf.NoAnswer, match="which strategy of the mix"):
        judged.best_joker(mistake.herd, *mistake.dice)
    assert evaluate(judged, joker=best.best_joker).exact() == best.exact()


def test_an_evaluation_of_a_mix_pickles():
    judged = evaluate(mix({ArbitraryPlay(TINY, 1): 0.5, never_exchange: 0.5}), TINY)
    assert pickle.loads(pickle.dumps(judged)).exact("1 pig") == judged.exact("1 pig")


@pytest.mark.parametrize(
    ("answer", "message"),
    [
        ({SHEEP: 0.5, None: 0.4}, "sum to 0.9"),
        ({SHEEP: THIRD, None: Fraction(666_666_666_667, 10**12)}, "must sum to 1"),
        ({}, "no exchange reaches.*empty side"),
        ({SHEEP: -0.5, None: 1.5}, "from 0 to 1, not -0.5"),
        ({SHEEP: math.nan, None: 1}, "not nan"),
        ({SHEEP: "half", None: "half"}, "not 'half'"),
        ({"yes": 1}, "returned 'yes'"),
        ({Exchange("12 rabbits", "1 pig"): 1e-12, None: 1}, "more than the player holds"),
        (Herd(pig=1), "no exchange reaches.*not of equal worth"),
        (Herd(7), "no exchange reaches.*empty side"),
        (Herd(sheep=1, badger=1), "no exchange reaches.*badger"),
        (Herd(cow=1), "no exchange reaches.*stock is only"),
    ],
)
def test_an_answer_that_means_nothing(answer, message):
    with pytest.raises(StrategyError, match=r"Herd\(rabbit=6\).*" + message):
        evaluate(lambda herd: herd == Herd(6) and answer, SMALL)
    with pytest.raises(StrategyError, match=r"Herd\(rabbit=6\).*" + message):
        evaluate(by_turn(lambda herd, turn: herd == Herd(6) and answer, 9), SMALL)


def test_floats_may_miss_1_by_a_hair():
    nearly = {SHEEP: np.float32(0.25), None: 0.75 + 5e-10, Herd(pig=1): 0}
    judged = evaluate(lambda herd: herd == Herd(6) and nearly, SMALL)
    assert math.fsum(judged(Herd(6)).values()) == pytest.approx(1, abs=1e-15)


@pytest.mark.parametrize(
    ("function", "message"),
    [
        (lambda herds: 0, r"shape \(\)"),
        (lambda herds: herds, r"shape \(1, 8\)\. It must return one"),
        (lambda herds: herds[:, 0] * 0.0, "float64"),
        (lambda herds: herds[:, 0] > 99, "bool"),
        (lambda herds: -(herds[:, 0] == 3).astype(int), r"rabbit=3.*action -1"),
        (lambda herds: 999 * (herds[:, 0] == 3), r"rabbit=3.*action 999"),
        (lambda herds: 1 * (herds[:, 0] == 3), r"rabbit=3.*illegal exchange"),
        (lambda herds: herds[:, 8], "raised IndexError"),
    ],
)
def test_bad_action_numbers(function, message):
    with pytest.raises(StrategyError, match=message):
        evaluate(batched(function, SMALL))


def test_a_function_may_change_the_array_that_it_is_given():
    def scribbling(herds):
        herds[:] = 0
        return herds[:, 0]

    assert evaluate(batched(scribbling, TINY)).exact() == evaluate(never_exchange, TINY).exact()


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: mix([rabbit_farm, sheep_first]), "Expected a mapping"),
        (lambda: mix({rabbit_farm: 1, sheep_first: 1}), "sum to 2"),
        (lambda: mix({"rabbit_farm": 1}), "must be a function"),
        (lambda: by_turn(3, rabbit_farm), "needs a function"),
        (lambda: by_turn(print, steady_from=0), "at least 1"),
        (lambda: by_turn(print, steady_from=10**9), "limit of 100,000"),
        (lambda: batched(SMALL, print), "needs a function"),
        (lambda: evaluate(never_exchange, TINY).chain().herds_after(-1), "negative"),
        (lambda: evaluate(never_exchange, TINY).chain().mean_herds(10**9), "limit of 100,000"),
        (lambda: evaluate(never_exchange).chain().fundamental_matrix(), "limit of 5,000"),
    ],
)
def test_bad_arguments(call, message):
    with pytest.raises(sf.BadInput, match=message):
        call()


def test_too_many_choices_are_refused(monkeypatch):
    monkeypatch.setattr("superfarmer_math.chain.build.MAX_HERDS", 1)
    with pytest.raises(sf.TooLarge, match="more than 240 choices"):
        evaluate(mix({ArbitraryPlay(SMALL, seed): 0.1 for seed in range(10)}), SMALL, max_herds=80)


def test_the_fundamental_matrix_is_the_inverse(solved):
    chain = solved(SMALL).chain()
    playing = [not SMALL.has_won(herd) for herd in chain.states]
    moves = chain.to_scipy().toarray()[playing][:, playing]
    inverse = np.linalg.inv(np.identity(len(moves)) - moves)
    assert chain.fundamental_matrix() == pytest.approx(inverse, abs=1e-11)


@pytest.mark.parametrize("badger", [False, True])
def test_a_huge_box_and_blocks_change_no_answer(monkeypatch, badger):
    rules = TINY.replace(badger=badger)
    strategy = Medley(rules, 1, THIRD).strategy
    usual = evaluate(strategy, rules)
    turns, visits = usual.expected_turns(), dict(usual.chain().expected_visits())
    monkeypatch.setattr("superfarmer_math.chain.build._MOST_ROWS", 0)
    monkeypatch.setattr("superfarmer_math.linalg.floats._IN_BLOCKS_FROM", 0)
    monkeypatch.setattr("superfarmer_math.linalg.floats._RUN", 5)
    monkeypatch.setattr("superfarmer_math.linalg.floats._ENTRIES_A_THREAD", 50)
    monkeypatch.setattr("superfarmer_math.chain.answer._TIGHT", 1.0)
    other = evaluate(strategy, rules)
    assert other.bounds() == pytest.approx((turns, turns), rel=1e-11)
    assert dict(other.chain().expected_visits()) == pytest.approx(visits, rel=1e-11)


def test_a_mix_that_is_called_by_another_strategy_assumes_no_rules():
    def cheap_sheep(herd):
        return herd - "2 rabbits" + "1 sheep" if herd.rabbit >= 2 and herd.sheep < 2 else herd

    coin = mix({cheap_sheep: THIRD, never_exchange: 2 * THIRD})
    assert coin("2 rabbits") == {Herd(sheep=1): THIRD, None: 2 * THIRD}
    assert coin("1 rabbit") == {None: 1}
    inside = by_turn(lambda herd, turn: coin(herd), 2)
    assert evaluate(inside, TINY).exact() == evaluate(coin, TINY).exact()


def test_action_numbers_are_not_taken_for_the_classic_ones_under_other_rules():
    def idle(herds):
        return 0 * herds[:, 0]

    for judge in evaluate, lambda strategy, rules: sf.simulate([strategy], rules, games=1):
        with pytest.raises(sf.BadInput, match=r"batched\(function, rules\)"):
            judge(mix({batched(idle): 0.5, never_exchange: 0.5}), TINY)
    assert evaluate(batched(idle), Rules(goal="1 rabbit")).exact() == 4


@pytest.mark.parametrize(
    ("answer", "remedy"),
    [(np.int64(3), "batched"), ({None: np.float32(1 / 3), SHEEP: np.float32(2 / 3)}, "float64")],
)
def test_what_a_network_gives_is_refused_with_the_remedy(answer, remedy):
    with pytest.raises(StrategyError, match=remedy):
        evaluate(lambda herd: answer, SMALL)


WIDE = Rules(stock=Herd(30, 8, 6, small_dog=1), goal=Herd(1, 1, 1))
"""It has too many herds for each to be asked again."""


@pytest.mark.parametrize("heads", [0.5, 0.1])
@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize("shape", ["plain", "by_turn", "batched", "mix"])
def test_a_coin_at_one_herd_gets_no_value(shape, heads, seed):
    coin, actions = random.Random(seed), sf.Model(WIDE).actions

    def tossing(herd):
        return SHEEP if herd == Herd(6) and coin.random() < heads else None

    def on_arrays(herds):
        return [actions.index(tossing(Herd(*herd))) for herd in herds.tolist()]

    shapes = {
        "plain": tossing,
        "by_turn": by_turn(lambda herd, turn: turn > 2 and tossing(herd), steady_from=3),
        "batched": batched(on_arrays, WIDE),
        "mix": mix({tossing: 0.5, never_exchange: 0.5}),
    }
    with pytest.raises(StrategyError, match=r"Herd\(rabbit=6\).*asked again"):
        evaluate(shapes[shape], WIDE)


@pytest.mark.parametrize("heads", [0.5, 0.1])
@pytest.mark.parametrize("seed", range(3))
def test_a_coin_for_the_joker_at_one_herd_gets_no_value(heads, seed):
    coin, rules = random.Random(seed), WIDE.replace(badger=True)

    def joker(herd, *dice):
        tosses = herd == Herd(sheep=2, badger=1) and "sheep" in dice
        return "sheep" if tosses and coin.random() < heads else None

    with pytest.raises(StrategyError, match=r"sheep=2, badger=1.*joker function.*asked again"):
        evaluate(never_exchange, rules, joker=joker)
