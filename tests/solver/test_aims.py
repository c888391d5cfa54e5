"""`optimize`, against an independent solver's values, a naive solver and each plan's own chain."""

import decimal
import functools
import itertools
import math
import pickle

import numpy as np
import pytest
from hypothesis import example, given, settings

import superfarmer_math as sf
from superfarmer_math import aims, events
from superfarmer_math.solver import stored
from superfarmer_math.solver.aiming import costs
from superfarmer_math.solver.aiming.plan import PICKLE_VERSION
from tests.games import NO_DOUBLES, NO_HORSE, SMALL
from tests.naive import all_herds
from tests.naive_aims import naive_costs, naive_risks, naive_unraided
from tests.places import FIXTURES, reference
from tests.random_rules import small_rules

CASES = reference("reference_aims")
TINY = sf.Rules(stock="7 rabbits, 2 sheep, 1 small dog", goal="1 rabbit, 2 sheep")
# The joker can breed a first rabbit for the fox to take, so it decides what a roll costs.
TINY_BADGER = TINY.replace(badger=True, predator_order="breed_first")
# The wolf spares rabbits, and without an exchange no sheep comes. So waiting is safe for ever.
STALLING = sf.Rules(
    stock="6 rabbits, 2 sheep",
    goal="2 sheep",
    blue_die={"rabbit": 2, "wolf": 1},
    orange_die={"rabbit": 1, "sheep": 1},
    wolf_spares=["rabbit"],
    exchanges=["6 rabbits for 1 sheep"],
)
ANY_RULES = small_rules(max_herds=40, holding=True, several=True)

planned = functools.cache(sf.optimize)


def assert_agrees(plan, expected):
    for herd, value in expected.items():
        low, high = plan.bounds(herd)
        assert low <= plan.value(herd) <= high
        assert plan.value(herd) == pytest.approx(value, rel=1e-7, abs=1e-7), herd
        assert low == high or high - low < 1e-7 * max(value, 1), herd


def assert_overlap(one, other):
    assert one[0] <= other[1] and other[0] <= one[1]


@pytest.mark.parametrize(
    "name", [pytest.param(n, marks=pytest.mark.slow) if "small" not in n else n for n in CASES]
)
def test_the_reference_values_lie_in_narrow_bounds(name):
    case = CASES[name]
    [(kind, given)] = case["aim"].items()
    plan = sf.optimize(sf.Rules(**case["rules"]), getattr(aims, kind)(**given))
    for herd, value in [(None, case["value"]), *case["herds"]]:
        low, high = plan.bounds(herd)
        assert plan.value(herd) == pytest.approx(value, abs=1e-9, rel=0), herd
        assert low - 1e-12 <= value <= high + 1e-12 and high - low <= 1e-8, herd


@pytest.mark.parametrize("weights", [(1, 2, 0, 0.3), (0, 0, 1, 0), (0, 0, 0, 1), (1e-5, 2, 1, 0)])
@settings(max_examples=5)
@given(ANY_RULES)
@example(TINY_BADGER)
def test_a_cost_is_the_naive_solvers_and_its_own_chains(weights, rules):
    plan = sf.optimize(rules, aims.cost(*weights))
    assert_agrees(plan, naive_costs(rules, *weights))
    if plan.value() < math.inf:
        chain, amounts = plan.chain(), (1, *map(events.raid, ["fox", "wolf"]), events.worth_lost())
        assert chain.chance_of_winning() == 1
        paid = sum(w * chain.mean(amount) for w, amount in zip(weights, amounts, strict=True))
        assert paid == pytest.approx(plan.value(), rel=1e-9, abs=1e-9)


@pytest.mark.parametrize("predator", [None, "fox", "wolf"])
@settings(max_examples=5)
@given(ANY_RULES)
@example(TINY_BADGER)
@example(NO_DOUBLES.replace(stock=sf.Herd(6, 2, 1), goal=sf.Herd(1, 1, 1), start="2 rabbits"))
def test_an_unraided_win_is_as_likely_as_the_naive_solver_and_its_own_chain_say(predator, rules):
    plan = sf.optimize(rules, aims.unraided(predator))
    assert_agrees(plan, naive_unraided(rules, predator))
    if not rules.has_won(rules.start):
        chance = plan.chain().chance(lambda turn: turn.won, before=events.raid(predator))
        assert_overlap(chance.bounds(), plan.bounds())


@pytest.mark.parametrize("aversion", [0.02, 0.2, -0.05, -0.6])
@settings(max_examples=5)
@given(ANY_RULES)
@example(TINY_BADGER)
def test_a_risk_is_the_naive_solvers_and_its_own_chains(aversion, rules):
    if (expected := naive_risks(rules, aversion)) is None:
        try:
            plan = sf.optimize(rules, aims.risk(aversion))
        except (sf.NoAnswer, sf.NotConverged) as error:
            assert "the value is infinite" in str(error)
            return
        finite = [herd for herd in all_herds(rules) if plan.value(herd) < math.inf]
        expected = naive_risks(rules, aversion, among=finite)
    plan = sf.optimize(rules, aims.risk(aversion))
    precise = {h: turns for h, turns in expected.items() if not -math.inf < aversion * turns < -9}
    assert_agrees(plan, precise)
    if aversion < 0 and plan.value() < math.inf:
        turns = np.arange(600)
        mean = plan.turns().pmf(turns) @ np.exp(aversion * turns)
        assert math.log(mean) / aversion == pytest.approx(plan.value(), rel=1e-8, abs=1e-9)


@pytest.mark.parametrize("aversion", [0.2, 1e-3, 1e-20, -1e-300, -1e-3, -3, -200])
def test_the_risk_of_waiting_for_a_double_is_that_of_a_geometric_law(aversion):
    plan = sf.optimize(sf.Rules(stock="1 rabbit", goal="1 rabbit"), aims.risk(aversion))
    turns = 1 - math.log1p(-3 * math.expm1(aversion)) / aversion  # A double has the chance 1/4.
    low, high = plan.bounds()
    assert low <= turns <= high < low + 1e-9


@pytest.mark.parametrize("aim", [aims.cost(), aims.risk(0)])
def test_the_plain_aims_are_the_best_solo_play(solved, aim):
    plan, best = sf.optimize(TINY_BADGER, aim), solved(TINY_BADGER)
    for herd in all_herds(TINY_BADGER):
        assert plan.value(herd) == pytest.approx(best.expected_turns(herd), rel=1e-12)
        assert plan(herd) == best(herd)


@pytest.mark.parametrize("unit", [1e-90, 1e90])
def test_the_unit_of_cost_makes_no_difference(unit):
    plan = sf.optimize(TINY, aims.cost(unit, lost=unit))
    assert plan.value() == pytest.approx(planned(TINY, aims.cost(lost=1)).value() * unit, rel=1e-12)


def test_restrictions_are_kept_to():
    plan = sf.optimize(TINY, aims.cost(fox=9), never_get="small_dog", never_give=["sheep"])
    assert (plan.never_get, plan.never_give) == (("small_dog",), ("sheep",))
    assert_agrees(plan, naive_costs(TINY, fox=9, never_get=("small_dog",), never_give=("sheep",)))
    assert plan.value() > sf.optimize(TINY, aims.cost(fox=9)).value()


@pytest.mark.parametrize("aversion", [0.06, 0.3, 1, 40, 1e6, 1e100])
def test_too_large_an_aversion_is_refused(aversion):
    with pytest.raises(
        sf.NoAnswer if aversion < 1 else sf.NotConverged, match="Use a smaller aversion"
    ):
        sf.optimize(SMALL, aims.risk(aversion))


def test_an_infinite_risk_elsewhere_does_not_hide_a_finite_one_at_the_start():
    dice = {"rabbit": 1, "sheep": 1}
    rules = sf.Rules(
        stock="7 rabbits", start="1 rabbit", goal="2 rabbits", blue_die=dice, orange_die=dice
    )
    # One rabbit waits for a roll of chance 3/4, and an empty herd for one of chance 1/4.
    plan = sf.optimize(rules, aims.risk(0.5))
    low, high = plan.bounds()
    assert low <= math.log(3 / (4 * math.exp(-0.5) - 1)) / 0.5 <= high < low + 1e-9
    for each in plan, pickle.loads(pickle.dumps(plan)):
        assert (each.value(sf.Herd()), each(sf.Herd())) == (math.inf, None)
        with pytest.raises(sf.NoAnswer, match="Use a smaller aversion"):
            each.advise(sf.Herd())
    with pytest.raises(sf.NoAnswer, match="from 1 rabbit"):
        sf.optimize(rules, aims.risk(1.4))


@pytest.mark.parametrize("aversion", [-1e-4, -1e-5])
def test_a_mild_gamble_settles_in_a_slow_game(aversion):
    # In one game 1 roll in a million wins. In the other 1 in 370 does, and the empty herd is dead.
    dice = {"blue_die": {"rabbit": 1, "cow": 999}, "orange_die": {"rabbit": 1, "pig": 999}}
    slow = sf.Rules(stock="1 rabbit", goal="1 rabbit", **dice)
    dice = {"blue_die": {"rabbit": 1, "cow": 369}, "orange_die": {"sheep": 1}}
    with_dead = sf.Rules(stock="2 rabbits", goal="2 rabbits", start="1 rabbit", **dice)
    for rules, turns in (slow, 10**6), (with_dead, 370):
        low, high = sf.optimize(rules, aims.risk(aversion)).bounds()
        assert low <= math.log1p(turns * math.expm1(-aversion)) / -aversion <= high
        assert high < low * (1 + 1e-7)
    with pytest.raises(sf.NotConverged, match="Use 0, or one of at most -1e-09"):
        sf.optimize(with_dead, aims.risk(-1e-12))


def test_a_gamble_past_the_range_of_floats_is_refused():
    for aversion in -200, -1e6:
        with pytest.raises(sf.TooLarge, match="solve_deadline"):
            sf.optimize(SMALL, aims.risk(aversion))


def test_a_finite_risk_is_found_where_that_of_the_fastest_play_is_infinite(solved):
    length = solved(SMALL).turns()
    limit = math.log(length.sf(600) / length.sf(601))
    assert sf.optimize(SMALL, aims.risk(limit * 1.003)).value() < math.inf


def test_a_game_in_which_play_can_stall_for_free_is_proved_and_won():
    for aim, expected in [
        (aims.cost(turn=0, wolf=1), naive_costs(STALLING, 0, wolf=1)),
        (aims.unraided("wolf"), naive_unraided(STALLING, "wolf")),
    ]:
        assert_agrees(plan := sf.optimize(STALLING, aim), expected)
        assert 0 < plan.value() != 1 == plan.chain().chance_of_winning()


def test_a_stall_that_cannot_be_proved_is_refused(monkeypatch):
    monkeypatch.setattr(costs, "_MOST_SWEEPS", 0)
    with pytest.raises(sf.NotConverged, match="can stall at no cost"):
        sf.optimize(STALLING, aims.cost(turn=0, wolf=1))


def test_where_nothing_costs_the_plan_is_the_quickest(solved):
    rules = TINY.replace(orange_die={"rabbit": 2, "sheep": 1})
    plan = sf.optimize(rules, aims.cost(turn=0, fox=1))
    assert plan.value() == plan.bounds()[0] == 0
    assert plan.turns().mean() == pytest.approx(solved(rules).expected_turns(), rel=1e-3)


def test_with_no_chance_left_an_unraided_plan_plays_to_win(solved):
    rules = sf.Rules(
        stock="7 rabbits, 2 sheep",
        start="7 rabbits",
        goal="2 sheep",
        blue_die={"fox": 1},
        orange_die={"rabbit": 1},
        fox_leaves=2,
        exchanges=["1 rabbit for 1 sheep"],
    )
    plan = sf.optimize(rules, aims.unraided())
    assert (plan.value(), plan.advise()[0].value) == (0, 0)
    assert plan.best_exchange() == plan.advise()[0].exchange == solved(rules).best_exchange()
    assert plan.turns().mean() == 2


def test_a_game_that_cannot_be_won():
    assert sf.optimize(NO_HORSE, aims.unraided()).value() == 0
    for aim in aims.cost(lost=1), aims.risk(0.1), aims.risk(-0.1):
        plan = sf.optimize(NO_HORSE, aim)
        assert (plan.bounds(), plan("6 rabbits")) == ((math.inf, math.inf), None)
        with pytest.raises(sf.NoAnswer, match="the goal needs 1 horse"):
            plan.advise()


@pytest.mark.parametrize("aim", [aims.cost(lost=1), aims.risk(-2), aims.unraided()])
def test_advice_begins_with_the_plans_choice_and_value(aim):
    plan = planned(TINY_BADGER, aim)
    for herd in all_herds(TINY_BADGER):
        if choices := plan.advise(herd):
            assert (choices[0].exchange, choices[0].loss) == (plan.best_exchange(herd), 0)
            assert choices[0].value == pytest.approx(plan.value(herd), rel=1e-9)
            for choice in choices:
                assert choice.loss == pytest.approx(abs(choice.value - choices[0].value), abs=1e-9)
        else:
            assert TINY_BADGER.has_won(herd) or TINY_BADGER.wins_with_joker(herd)


@pytest.mark.parametrize("aim", [aims.cost(lost=1), aims.risk(-2), aims.unraided()])
def test_a_pickled_plan_plays_alike_and_proves_itself_again(aim):
    plan = planned(TINY_BADGER, aim)
    copy = pickle.loads(pickle.dumps(plan))
    assert copy.aim == aim
    for herd in all_herds(TINY_BADGER):
        assert (copy.value(herd), copy.advise(herd)) == (plan.value(herd), plan.advise(herd))
    assert (copy.bounds(), repr(copy)) == (plan.bounds(), repr(plan))


def test_a_pickle_cannot_lend_a_plan_a_false_value():
    plan = planned(TINY, aims.cost(lost=1))
    state, copy = plan.__getstate__(), sf.Plan.__new__(sf.Plan)
    state["aim"] = ["Cost", state["aim"][1] | {"turn": 0.5}]
    with pytest.raises(sf.BadInput, match="stored plan is damaged"):
        copy.__setstate__(state)
    copy.__setstate__(state | {"checksum": stored.checksum(state)})
    honest = sf.optimize(TINY, aims.cost(0.5, lost=1))
    assert copy.value() == honest.value() != plan.value()
    assert copy.bounds() == honest.bounds()


def test_a_pickled_plan_holds_only_its_question_and_names_an_aim_that_is_unknown():
    state = planned(TINY, aims.cost(lost=1)).__getstate__()
    assert set(state) == {"version", "rules", "never_get", "never_give", "aim", "checksum"}
    state["aim"] = ["Luck", {}]
    with pytest.raises(sf.BadInput, match=r"aim 'Luck'.*Upgrade"):
        sf.Plan.__new__(sf.Plan).__setstate__(state | {"checksum": stored.checksum(state)})


@pytest.mark.parametrize("version", range(1, PICKLE_VERSION + 1))
def test_a_plan_pickled_in_any_format_still_opens(version):
    old = pickle.loads((FIXTURES / f"plan_v{version}.pickle").read_bytes())
    new = planned(TINY_BADGER, aims.unraided())
    assert (old.rules, old.aim, old.value()) == (new.rules, new.aim, pytest.approx(new.value()))


@pytest.mark.parametrize(
    ("make", "words"),
    [
        (lambda: aims.cost(wolf=-1), "wolf= cannot be negative"),
        (lambda: aims.cost(turn=0), "Every cost is 0"),
        (lambda: aims.cost(lost=math.nan), "must be a number"),
        (lambda: aims.risk(decimal.Decimal("sNaN")), "must be a number"),
        (lambda: aims.cost(fox="2"), "must be a number"),
        (lambda: aims.cost(fox=True), "must be a number"),
        (lambda: aims.cost(turn=math.inf), "must be finite"),
        (lambda: aims.risk(10**400), "must be finite"),
        (lambda: aims.risk(None), "must be a number"),
        (lambda: aims.unraided("badger"), "predator"),
        (lambda: aims.unraided(["fox"]), "predator"),
        (lambda: sf.optimize(TINY, aims.cost), "The aim must be"),
        (lambda: sf.optimize(aims.cost(), TINY), "The aim must be"),
        (lambda: planned(TINY, aims.cost(lost=1)).advise(made=2), "at most 1 in a turn"),
        (lambda: sf.frontier(TINY, aims.cost(), aims.unraided()), "two aims from aims.cost"),
        (lambda: sf.frontier(TINY, aims.cost(), aims.cost(fox=1), 0), "above 0"),
        (lambda: sf.frontier(TINY, aims.cost(), aims.cost(0, lost=1), 1e-30), "too many plans"),
    ],
)
def test_bad_input_is_refused_with_the_reason(make, words):
    with pytest.raises(sf.BadInput, match=words):
        make()


def test_no_weighted_optimum_beats_the_frontier():
    first, second = aims.cost(), aims.cost(turn=0, lost=1)
    rules = sf.Rules(stock=sf.Herd(12, 3, 2, 1, 0, 1, 1), goal=sf.Herd(1, 1, 1, 1))
    rows = sf.frontier(rules, first, second, tolerance=1e-3)
    assert len(rows) > 3 and len(rows) > len(sf.frontier(rules, first, second, tolerance=1))
    assert rows[0].first == pytest.approx(sf.optimize(rules, first).value())
    assert rows[-1].second == pytest.approx(sf.optimize(rules, second).value())
    for left, right in itertools.pairwise(rows):
        assert left.first < right.first and left.second > right.second
    for row in rows:
        assert row.second == pytest.approx(row.plan.chain().mean(events.worth_lost()))
    for share in 0.02, 0.2, 0.4, 0.6, 0.8, 0.98:
        best = sf.optimize(rules, aims.cost(share, lost=1 - share)).value()
        nearest = min(share * row.first + (1 - share) * row.second for row in rows)
        assert best - 1e-9 <= nearest <= best + 1e-3

    ax = sf.plots.frontier(rows)
    assert ax.lines[0].get_xydata().tolist() == [[row.first, row.second] for row in rows]
    assert "worth lost" in ax.get_ylabel()


def test_a_frontier_has_one_row_if_one_play_is_best_in_both_and_none_without_a_sure_win():
    assert len(sf.frontier(TINY, aims.cost(), aims.cost(turn=2))) == 1
    with pytest.raises(sf.NoAnswer):
        sf.frontier(NO_HORSE, aims.cost(), aims.cost(fox=1))
