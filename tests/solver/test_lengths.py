"""`aims.length` and `aims.tail`, against references, a naive induction and each plan's chain."""

import itertools
import math
import pickle
from fractions import Fraction

import numpy as np
import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

import superfarmer_math as sf
from superfarmer_math import aims
from superfarmer_math.cli.arguments import aim_named
from superfarmer_math.model.herds import as_array
from superfarmer_math.solver import finite_horizon, solved_play
from tests.games import NO_DOUBLES, NO_HORSE, SMALL
from tests.naive import all_herds, naive_lengths
from tests.places import FIXTURES, reference
from tests.random_rules import small_rules
from tests.solver.test_finite_horizon import TINY

CASES = reference("reference_lengths")
VARIANTS = {
    "plain": TINY,
    "badger": TINY.replace(badger=True),
    "several": TINY.replace(exchanges_per_turn=3),
}
# A dog can be sold for the goal, or kept while a roll that cannot fail brings it.
SURE_ROLL = sf.Rules(
    stock="4 rabbits, 1 small dog",
    goal="2 rabbits",
    worth={"small_dog": 2},
    blue_die={"rabbit": 1},
    orange_die={"rabbit": 1, "fox": 1},
    spend_dogs=True,
    exchanges_per_turn=3,
)
SQUARES = aims.length(lambda turns: turns**2 - 50, 12)
LATE = aims.length(lambda turns: turns > 8, 10)
ANY_RULES = small_rules(max_herds=40, holding=True, several=True)
ANIMAL = st.lists(st.sampled_from(["rabbit", "sheep", "small_dog"]), max_size=1)


def mean_cost(turns, costs):
    """Each turn that begins costs its step."""
    steps, going = np.diff(costs), turns.sf(np.arange(len(costs) - 1))
    return costs[0] + steps @ going + (steps[-1] and steps[-1] * (turns.mean() - going.sum()))


def mean_of_tail(turns, share):
    edge = 0 if share == 1 else int(turns.isf(share))
    return edge + (turns.mean() - turns.sf(np.arange(edge)).sum()) / share


@pytest.mark.parametrize(
    "name", [pytest.param(name, marks=[pytest.mark.slow] * ("full" in name)) for name in CASES]
)
def test_the_references_hold_and_the_plan_attains_them(name):
    case = CASES[name]
    rules = sf.Rules(**{key: sf.Herd(**herd) for key, herd in case["rules"].items()})
    if costs := case.get("cost_of_length"):
        plan = sf.optimize(rules, aims.length(costs.__getitem__, len(costs) - 1))
        attained = mean_cost(plan.turns(), costs)
    else:
        plan = sf.optimize(rules, aims.tail(case["tail"]))
        attained = mean_of_tail(plan.turns(), case["tail"])
    low, high = plan.bounds()
    assert low < case["value"] < high < low * (1 + 1e-9)
    assert attained == pytest.approx(plan.value(), rel=1e-10)


@settings(max_examples=15)
@example(SURE_ROLL, 3, [0, 10, 0.25], [], [])
@given(
    ANY_RULES,
    st.sampled_from([0, -7.5, 3]),
    st.lists(st.sampled_from([0, 0, 0.25, 1, 10]), min_size=1, max_size=6),
    ANIMAL,
    ANIMAL,
)
def test_a_cost_agrees_with_the_naive_induction(rules, first, steps, never_get, never_give):
    costs = list(itertools.accumulate(steps, initial=first))
    aim = aims.length(costs.__getitem__, len(steps))
    plan = sf.optimize(rules, aim, never_get=never_get, never_give=never_give)
    for herd, value in naive_lengths(rules, costs, never_get, never_give).items():
        close = pytest.approx(value, rel=1e-9, abs=1e-12)
        assert (plan.value(herd), *plan.bounds(herd)) == pytest.approx([value] * 3, 1e-7, 1e-7)
        assert plan.value(herd) == close
        if value < math.inf and (choices := plan.advise(herd)):
            assert (choices[0].exchange, choices[0].value) == (plan.best_exchange(herd), close)
    if plan.value() < math.inf:
        assert mean_cost(plan.turns(), costs) == pytest.approx(plan.value(), rel=1e-9, abs=1e-9)


@pytest.mark.parametrize("name", VARIANTS)
def test_each_herd_has_the_tail_of_a_game_that_starts_with_it(name):
    rules = VARIANTS[name]
    plan = sf.optimize(rules, aims.tail(0.3), never_get=["small_dog"])
    by_edge = [
        naive_lengths(rules, [k] * (k + 1) + [k + 1 / 0.3], ["small_dog"]) for k in range(30)
    ]
    for herd in all_herds(rules):
        assert plan.value(herd) == pytest.approx(min(each[herd] for each in by_edge), rel=1e-10)
    assert mean_of_tail(plan.turns(), 0.3) == pytest.approx(plan.value(), rel=1e-10)
    assert plan.advise()[0].value == pytest.approx(plan.value(), rel=1e-12)


def test_the_bounds_hold_the_exact_figures():
    rules = sf.Rules(stock="1 rabbit", goal="1 rabbit")  # Each turn wins with chance 1/4.
    late = aims.length(lambda turns: max(turns - 20, 0) - 1, 21)
    beyond = [4 * Fraction(3, 4) ** turns for turns in range(21)]
    for aim, exact in (late, beyond[20] - 1), (aims.tail(0.125), 8 + 8 * beyond[8]):
        low, high = sf.optimize(rules, aim).bounds()
        assert low < exact < high < low + 1e-10


@pytest.mark.parametrize("aim", [aims.tail(1), aims.length(float, 10_000)])
def test_the_mean_of_all_games_is_the_best_solo_play(solved, aim):
    plan, best = sf.optimize(SMALL, aim), solved(SMALL)
    assert (plan.steady_from, plan.value()) == (1, best.expected_turns())
    assert all(plan(herd) == best(herd) for herd in best.chain().states[:200])


def test_steps_that_differ_only_by_rounding_are_not_planned_one_by_one():
    rules = sf.Rules(stock="1 rabbit", goal="1 rabbit")
    plan = sf.optimize(rules, aims.length(lambda turns: 0.1 * max(turns - 3, 0), 10_000))
    low, high = plan.bounds()
    assert plan.steady_from == 4
    assert low < 4 * Fraction(3, 4) ** 3 / 10 < high < low + 1e-11


@pytest.mark.parametrize("rules", [NO_HORSE, NO_DOUBLES], ids=["no goal", "no sure win"])
def test_a_game_that_may_never_end_costs_infinity_unless_the_cost_levels_off(rules):
    for aim in SQUARES, aims.tail(0.5):
        plan = sf.optimize(rules, aim)
        assert plan.bounds() == (math.inf, math.inf)
        with pytest.raises(sf.NoAnswer, match="No strategy is sure to win"):
            plan.best_exchange(turn=2)
    plan, deadline = sf.optimize(rules, LATE), sf.solve_deadline(rules, 8)
    for herd in "0", "6 rabbits, 1 cow":
        assert plan.value(herd) == pytest.approx(deadline.chance_of_failing(herd), rel=1e-12)


def test_advice_counts_the_whole_game_in_any_turn(solved):
    plan, best = sf.optimize(TINY, SQUARES), solved(TINY)
    for turn in 3, 12, 40:
        costs = [min(n, 12) ** 2 - 50 + 23 * max(n - 12, 0) for n in range(turn - 1, turn + 12)]
        expected = naive_lengths(TINY, costs)[sf.Herd(3)]
        assert plan.advise("3 rabbits", turn=turn)[0].value == pytest.approx(expected, rel=1e-10)
    assert all(plan(herd, 12) == best(herd) for herd in all_herds(TINY))
    with pytest.raises(sf.BadInput, match="say which turn"):
        plan("3 rabbits")


@pytest.mark.parametrize("singly", [0, 10**9], ids=["compiled", "numpy"])
@pytest.mark.parametrize("name", VARIANTS)
def test_the_best_solo_play_decides_a_tie(solved, monkeypatch, name, singly):
    monkeypatch.setattr(solved_play, "MOST_WEIGHED_SINGLY", singly)
    rules, ties = VARIANTS[name], 0
    plan, best, herds = sf.optimize(rules, LATE), solved(rules), all_herds(rules)
    for turn in 6, 7, 8, 9:
        together = plan._exchanges(as_array(*herds), turn)
        for herd, chosen in zip(herds, together, strict=True):
            if not (choices := plan.advise(herd, turn=turn)):
                continue
            tied = [each for each in choices if not each.loss]
            turns = [best.expected_turns_rolling(each.leaves) for each in tied]
            assert chosen == choices[0].exchange
            assert turns[0] == pytest.approx(min(turns))
            ties += max(turns) > min(turns) + 1
    assert ties > 20


def test_the_best_solo_play_decides_a_tie_between_jokers(solved):
    rules = TINY.replace(badger=True, joker="pairs")
    plan, best = sf.optimize(rules, LATE), solved(rules)
    holders = [herd for herd in all_herds(rules) if herd.badger and not rules.has_won(herd)]
    jokers = [best.best_joker(herd, "rabbit", "sheep") for herd in holders]
    assert [plan.best_joker(herd, "rabbit", "sheep", turn=9) for herd in holders] == jokers
    assert len(set(jokers)) > 1


def test_a_tail_whose_tables_do_not_all_fit_is_the_same(monkeypatch):
    whole = sf.optimize(TINY, aims.tail(0.1))
    monkeypatch.setattr(finite_horizon, "_KEEP_ALL_UP_TO", 0)
    sparse = sf.optimize(TINY, aims.tail(0.1))
    assert len(sparse._timed.induction._kept) < sparse.steady_from / 2
    assert (sparse.bounds(), sparse.turns().mean()) == (whole.bounds(), whole.turns().mean())


@pytest.mark.parametrize(("name", "aim"), [("length", SQUARES), ("tail", aims.tail(0.25))])
def test_a_pickle_holds_the_costs_and_not_the_function(name, aim):
    plan = sf.optimize(VARIANTS["badger"], aim, never_give=["pig"])
    for data in pickle.dumps(plan), (FIXTURES / f"plan_v2_{name}.pickle").read_bytes():
        copy = pickle.loads(data)
        assert (copy.aim, copy.rules, copy.never_give) == (aim, plan.rules, ("pig",))
        assert copy.value() == plan.value()
        assert copy.advise("3 rabbits", turn=5) == plan.advise("3 rabbits", turn=5)


def test_a_cost_may_be_any_kind_of_number():
    for cost in (
        lambda n: np.where(n > 8, 1, 0),
        lambda n: np.int64(n) > 8,
        lambda n: Fraction(n > 8),
    ):
        assert aims.length(cost, 10) == LATE


def test_the_command_can_name_a_tail():
    assert aim_named("tail 0.1") == aim_named("tail share=0,1") == aims.tail(0.1)


@pytest.mark.parametrize(
    ("make", "words"),
    [
        (
            lambda: aims.length(lambda n: abs(n - 3) * (n > 1), 9),
            "at turn 3 it falls from 1.0 to 0",
        ),
        (lambda: aims.length(lambda n: math.inf if n > 4 else n, 9), "turn 5 must be finite"),
        (lambda: aims.length(lambda n: math.nan if n == 2 else n, 9), "turn 2 must be a number"),
        (lambda: aims.length(str, 9), "turn 0 must be a number"),
        (lambda: aims.length(math.log, 9), "turn 0 must be a number, but it raised ValueError"),
        (lambda: aims.length([0, 1], 1), "must be a function"),
        (lambda: aims.length(float, 0), "up_to must be at least 1"),
        (lambda: aims.length(pytest.fail, 10**9), "past the limit of 10,000"),
        (lambda: aims.tail(0), "from 1e-09 to 1"),
        (lambda: aims.tail(10), "tenth of games it is 0.1"),
        (lambda: aims.tail("a tenth"), "must be a number"),
        (
            lambda: sf.optimize(
                sf.Rules(stock="1 rabbit", goal="1 rabbit", blue_die={"rabbit": 1, "wolf": 999}),
                aims.tail(1e-9),
            ),
            "Use a larger share",
        ),
    ],
)
def test_bad_input_is_refused(make, words):
    with pytest.raises(sf.BadInput, match=words):
        make()
