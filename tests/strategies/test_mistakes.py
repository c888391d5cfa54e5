import math

import pytest
from hypothesis import given

from superfarmer_math import BadInput, Exchange, Herd, Rules, evaluate, load, solve, strategies
from tests.random_play import never_exchange, plays
from tests.solver.test_solution_file import rewrite

pytestmark = pytest.mark.usefixtures("few_repeats")

SMALL = Rules(stock=Herd(12, 2, 1, small_dog=1), goal=Herd(1, 1, 1))


def assert_costs_add_up(evaluation, best, herd=None):
    mistakes = evaluation.mistakes(best, herd)
    costs = [mistake.cost for mistake in mistakes]
    assert costs == sorted(costs, reverse=True)
    assert all(mistake.cost > 0 for mistake in mistakes)
    turns = evaluation.expected_turns(herd)
    assert best.expected_turns(herd) + sum(costs) == pytest.approx(turns, rel=1e-8)
    return mistakes


@given(play=plays(max_herds=100, holding=True))
def test_the_costs_add_up_to_the_gap(solved, play):
    assert_costs_add_up(evaluate(play, play.rules), solved(play.rules))


@given(play=plays(max_herds=100, badger=True, holding=True))
@pytest.mark.slow
def test_the_costs_add_up_with_a_badger(solved, play):
    assert_costs_add_up(evaluate(play, play.rules), solved(play.rules))


@pytest.mark.slow
def test_a_published_strategy(classic):
    evaluation = evaluate(strategies.sheep_first)
    worst = assert_costs_add_up(evaluation, classic)[0]
    assert worst.made == strategies.sheep_first(worst.herd)
    assert worst.best == classic.best_exchange(worst.herd)
    (choice,) = (each for each in classic.advise(worst.herd) if each.exchange == worst.made)
    assert worst.turns_lost == pytest.approx(choice.turns_lost)
    proved = dict(evaluation.chain().expected_visits())[worst.herd]
    assert worst.visits == pytest.approx(proved, rel=1e-13, abs=0)
    assert_costs_add_up(evaluation, classic, "1 horse")


def test_the_best_play_makes_none(solved):
    best = solved(SMALL.replace(badger=True))
    assert evaluate(best, best.rules).mistakes(best) == []


def test_a_wasted_joker(solved):
    best = solved(SMALL.replace(badger=True))
    mistakes = assert_costs_add_up(evaluate(best, best.rules, joker=lambda *_: None), best)
    assert mistakes
    for mistake in mistakes:
        assert mistake.made is None
        assert mistake.best == best.best_joker(mistake.herd, *mistake.dice)


def test_where_a_strategy_gets_stuck(solved):
    rules = SMALL.replace(goal=Herd(small_dog=1))
    mistakes = evaluate(never_exchange, rules).mistakes(solved(rules))
    assert "chance of ever winning is 0" in mistakes.caption
    first = mistakes[0]
    assert (first.stuck, first.visits, first.cost, first.made) == (True, math.inf, math.inf, None)
    assert isinstance(first.best, Exchange)


def test_the_step_into_a_dead_end(solved):
    # Without doubles, only a herd that keeps its rabbit can ever grow.
    dice = {"blue_die": {"rabbit": 1, "pig": 1}, "orange_die": {"cow": 1}}
    rules = Rules(start=Herd(1), goal=Herd(2), **dice)
    rules = rules.replace(stock=Herd(2, small_dog=1), worth={"small_dog": 1}, spend_dogs=False)
    dog = Exchange(Herd(1), Herd(small_dog=1))
    step, end = sorted(
        evaluate(lambda herd: dog if herd.rabbit else None, rules).mistakes(solved(rules)),
        key=lambda mistake: mistake.visits,
    )
    assert step == (Herd(1), dog, None, 1, math.inf, math.inf, None, True)
    assert (end.herd, end.stuck, math.isnan(end.turns_lost)) == (Herd(small_dog=1), True, True)


def test_only_the_true_optimum_is_compared(solved):
    evaluation = evaluate(never_exchange, SMALL)
    with pytest.raises(BadInput, match="differ in badger"):
        evaluation.mistakes(solved(SMALL.replace(badger=True)))
    with pytest.raises(BadInput, match="restricted"):
        evaluation.mistakes(solve(SMALL, never_get=["small_dog"]))
    with pytest.raises(BadInput, match="Expected the Solution"):
        evaluation.mistakes(evaluation)


def test_a_stored_slack_hides_no_mistake(solved, tmp_path):
    solved(SMALL).save(path := tmp_path / "best.npz")
    evaluation = evaluate(strategies.sheep_first, SMALL)
    expected = evaluation.mistakes(solved(SMALL))
    assert min(mistake.turns_lost for mistake in expected) < 0.9
    assert evaluation.mistakes(load(rewrite(path, slack=0.9))) == expected
