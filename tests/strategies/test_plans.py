"""The library's own plays are asked about arrays of herds, and answer as they do one by one."""

import pickle

import pytest
from hypothesis import example, given, settings

import superfarmer_math as sf
from superfarmer_math.solver import solved_play as best_actions
from superfarmer_math.solver.values import ValueTable
from tests.games import SLOW, SMALL
from tests.random_rules import small_rules


@settings(max_examples=10)
@given(small_rules(max_herds=100, holding=True))
@example(SLOW.replace(stock=sf.Herd(7, 2, 1, 1, 1), start="7 rabbits, 1 cow, 1 horse"))
@pytest.mark.slow
def test_the_compiled_step_chooses_as_weighing_each_herd_does(rules):
    weighed = sf.solve_deadline(rules, 6)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(best_actions, "MOST_WEIGHED_SINGLY", 0)
        judged = sf.evaluate(pickle.loads(pickle.dumps(weighed)))
    chain = judged.chain()
    assert judged.turns().cdf(6) == pytest.approx(weighed.chance(), rel=1e-9, abs=0)
    for herd, turn in zip(chain.states[::3], chain.state_turns.tolist()[::3], strict=True):
        if turn <= 6 and not (rules.has_won(herd) or rules.wins_with_joker(herd)):
            assert judged(herd, turn) == weighed.advise(herd, 7 - turn)[0].exchange


def test_many_herds_are_never_weighed_one_by_one(monkeypatch):
    deadline = sf.solve_deadline(SMALL, 12)
    monkeypatch.setattr(best_actions, "MOST_WEIGHED_SINGLY", 0)
    monkeypatch.delattr(ValueTable, "weighed")
    assert sf.evaluate(deadline).turns().cdf(12) == pytest.approx(deadline.chance(), rel=1e-9)


def test_a_deadline_is_written_as_csv(tmp_path):
    rules = sf.Rules(stock="7 rabbits, 1 sheep", goal="1 sheep")
    sf.export.strategy_csv(deadline := sf.solve_deadline(rules, 6), tmp_path / "plan.csv")
    again = sf.evaluate(sf.strategies.from_csv(tmp_path / "plan.csv", rules))
    assert again.turns().cdf(6) == pytest.approx(deadline.chance(), rel=1e-12)


@pytest.mark.parametrize("changes", [{"badger": True}, {"exchanges_per_turn": 2}])
def test_a_plan_is_judged_on_arrays_and_written_as_csv(changes, tmp_path, monkeypatch):
    rules = sf.Rules(stock="12 rabbits, 2 sheep, 1 small dog", goal="2 sheep", **changes)
    plan = sf.optimize(rules, sf.aims.cost(fox=20))
    monkeypatch.setattr(type(plan), "__call__", lambda *_: pytest.fail("It was asked singly."))
    sf.export.strategy_csv(plan, tmp_path / "plan.csv")
    for strategy in plan, sf.strategies.from_csv(tmp_path / "plan.csv", rules):
        chain = sf.evaluate(strategy).chain()
        cost = chain.mean(1) + 20 * chain.mean(sf.events.raid("fox"))
        assert cost == pytest.approx(plan.value(), rel=1e-9)
