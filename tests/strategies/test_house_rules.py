"""Judging under several exchanges a turn and limits on holding, and herds given as mappings."""

import functools
import math
import random

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import superfarmer_math as sf
from superfarmer_math import Exchange, Herd, Rules, evaluate
from superfarmer_math.strategies import batched, by_turn, from_csv, mix
from tests.random_play import ArbitraryPlay, naive_step, states_of
from tests.random_rules import small_rules

pytestmark = pytest.mark.usefixtures("few_repeats")

TINY = Rules(stock=Herd(4, 2, 1), goal=Herd(1, 1, 1), worth={"sheep": 2, "pig": 4})
TWO = Rules(stock="12 rabbits, 2 sheep", goal="2 sheep", exchanges_per_turn=2)
NET = Exchange("12 rabbits", "2 sheep")


class Wandering(ArbitraryPlay):
    """Makes up to three arbitrary exchanges, as the rules allow, and answers with their net."""

    def __init__(self, rules, seed):
        super().__init__(rules, seed)
        self.single, self.after = rules.replace(exchanges_per_turn=1), functools.cache(self._after)

    def _after(self, herd):
        rules, single, source = self.rules, self.single, random.Random(f"{self.seed} {herd}")
        for _ in range(3 if rules.exchanges_per_turn == "any" else rules.exchanges_per_turn):
            if not (single.has_won(herd) or single.wins_with_joker(herd)):
                choice = source.choice([None, *single.legal_exchanges(herd)])
                herd = single.after_exchange(herd, choice)
        return herd

    def __call__(self, herd):
        after = self.after(herd)
        gone = Herd(
            *(max(old - new, 0) for old, new in zip(herd.counts, after.counts, strict=True))
        )
        return Exchange(gone, after + gone - herd) if after != herd else None


several = small_rules(max_herds=60, holding=True, several=True).filter(
    lambda rules: rules.exchanges_per_turn != 1
)


@settings(max_examples=15)
@given(several, st.integers(0, 99))
@pytest.mark.slow
def test_nets_are_followed_judged_and_written(solved, tmp_path, rules, seed):
    play = Wandering(rules, seed)
    judged = evaluate(play, rules)
    chain, turns = judged.chain(), judged.expected_turns()
    states = states_of(chain)
    for state, row in enumerate(chain.to_scipy().toarray()):
        step = {states[to]: chance for to, chance in enumerate(row) if chance}
        assert step == pytest.approx(naive_step(play, states[state]))
    by_herd = evaluate(lambda herd: play.after(herd).to_dict(), rules, joker=play.best_joker)
    sf.export.strategy_csv(judged, tmp_path / "play.csv")
    for same in by_herd, evaluate(from_csv(tmp_path / "play.csv", rules)):
        assert same.chain().herds_after(5) == pytest.approx(chain.herds_after(5))
    best = solved(rules)
    gap = sum(mistake.cost for mistake in judged.mistakes(best))
    if turns < math.inf:
        assert best.expected_turns() + gap == pytest.approx(turns, rel=1e-8)
    assert evaluate(best).expected_turns() == pytest.approx(best.expected_turns(), rel=1e-9)


@pytest.mark.parametrize("badger", [False, True])
def test_a_limit_on_holding_is_a_smaller_stock(solved, tmp_path, badger):
    small = TINY.replace(badger=badger)
    limited = small.replace(stock=Herd(9, 5, 1), hold_at_most={"rabbit": 4, "sheep": 2})
    found = []
    for rules in small, limited:
        play = mix({sf.strategies.card: 0.5, ArbitraryPlay(rules, 1).__call__: 0.5})
        judged = evaluate(play, rules)
        sf.export.strategy_csv(judged, path := tmp_path / "play.csv", herds="all")
        again, deadline = evaluate(from_csv(path, rules)), evaluate(sf.solve_deadline(rules, 5))
        mistakes = judged.mistakes(solved(rules))
        found.append((path.read_text(), again.exact(), list(mistakes), deadline.turns().cdf(5)))
    assert found[0] == found[1]
    with pytest.raises(sf.BadInput, match="hold_at_most"):
        judged.expected_turns("5 rabbits")


def test_every_shape_may_return_a_net(solved):
    def waits(herd):
        return herd == Herd(12) and NET

    exact = evaluate(waits, TWO).chance_of_winning(), evaluate(waits, TWO).exact()
    for shape in mix({waits: 1}), by_turn(lambda herd, turn: waits(herd), 3):
        assert (evaluate(shape, TWO).chance_of_winning(), evaluate(shape, TWO).exact()) == exact
    deadline = sf.solve_deadline(TWO, 8)
    assert evaluate(deadline).turns().cdf(8) == pytest.approx(deadline.chance(), rel=1e-12)
    with pytest.raises(sf.StrategyError, match="several for several"):
        evaluate(waits, TWO.replace(exchanges_per_turn=1))
    with pytest.raises(sf.BadInput, match="exchanges_per_turn=2"):
        batched(lambda herds: 0 * herds[:, 0], TWO)


def test_mistakes_show_the_single_steps(solved):
    dog = Exchange("12 rabbits", "1 sheep, 1 small dog")
    rules = TWO.replace(stock={"small_dog": 1})
    judged = evaluate(lambda herd: herd == Herd(12) and dog, rules)
    (row,) = (row for row in judged.mistakes(solved(rules)) if row.made)
    assert (row.made, row.best) == (dog, NET)
    assert ", then " in str(row.made)
    assert "6 rabbits for 1 sheep, then 6 rabbits for 1 sheep" in str(row.best)


@pytest.mark.parametrize("change", [{"exchanges_per_turn": 1}, {"hold_at_most": {"rabbit": 11}}])
def test_a_judge_of_other_rules_is_refused(solved, change):
    with pytest.raises(sf.BadInput, match=f"differ in {next(iter(change))}"):
        evaluate(lambda herd: None, TWO).mistakes(solved(TWO.replace(**change)))


def test_a_herd_may_be_returned_as_a_mapping_also_an_empty_one():
    idle = evaluate(lambda herd: None, TINY).exact()
    for shape in Herd.to_dict, mix({Herd.to_dict: 1}), by_turn(lambda h, _: h.to_dict(), 2):
        assert evaluate(shape, TINY).exact() == idle
    with pytest.raises(sf.StrategyError, match="no exchange reaches"):
        evaluate(lambda herd: {}, TINY)
