"""A solution's array calls are held to their one-herd forms."""

import itertools
import math

import numpy as np
import pytest
from hypothesis import example, given
from hypothesis import strategies as st

import superfarmer_math as sf
from superfarmer_math.solver import solved_play
from tests.games import NO_DOUBLES, NO_HORSE, SMALL, SMALL_BADGER
from tests.naive import all_herds
from tests.random_rules import ANIMALS, SPECIES, small_rules

BARRED = st.sampled_from([(), (), (), *((animal,) for animal in ANIMALS)])
TINY = sf.Rules(stock=sf.Herd(4, 2, 0, 0, 0, 1, 0), goal="3 rabbits", worth={"sheep": 2})
SURE_ROLLS = TINY.replace(blue_die={"rabbit": 1}, orange_die={"rabbit": 1, "sheep": 1})
SURE_WITH_JOKER = TINY.replace(
    goal="2 rabbits, 2 sheep",
    blue_die={"rabbit": 1, "sheep": 1},
    orange_die={"rabbit": 1, "sheep": 1, "pig": 1},
    badger=True,
)


@given(small_rules(max_herds=80, holding=True), BARRED, BARRED)
@example(SURE_ROLLS, (), ())
@example(SURE_WITH_JOKER, (), ())
def test_values_and_actions_are_those_of_single_herds(rules, never_get, never_give):
    best = sf.solve(rules, never_get=never_get, never_give=never_give)
    herds, model = all_herds(rules), sf.Model(rules)
    assert best.values(herds).tolist() == [best.expected_turns(herd) for herd in herds]
    assert [model.actions[n] for n in best.best_actions(herds)] == [best(herd) for herd in herds]
    for herd, values in zip(herds, best.action_values(herds), strict=True):
        if rules.has_won(herd):
            assert values[0] == 0
            assert set(values[~model.legal([herd])[0]]) <= {math.inf}
            continue
        if rules.wins_with_joker(herd):
            assert (values[0], set(values) - {math.inf}) == (1, {1})
            continue
        sure = best.expected_turns(herd) < math.inf
        advised = {c.exchange: c.expected_turns for c in best.advise(herd)} if sure else {}
        assert values.tolist() == [advised.get(action, math.inf) for action in model.actions]


@pytest.mark.slow
@given(small_rules(), BARRED, BARRED)
@example(SURE_ROLLS, (), ())
@example(NO_DOUBLES, (), ())
@example(SMALL_BADGER.replace(short_exchanges=False), (), ())
def test_one_step_over_the_core_finds_the_same_actions(rules, never_get, never_give):
    best = sf.solve(rules, never_get=never_get, never_give=never_give)
    herds = np.array([herd.counts for herd in all_herds(rules)])
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(solved_play, "MOST_WEIGHED_SINGLY", 0)
        assert best.best_actions(herds).tolist() == best._table.best_choices(herds).tolist()


def test_answers_do_not_depend_on_what_was_asked_before(solved):
    best, herds = sf.Solution(solved(SMALL)._table), all_herds(SMALL)
    few = best.best_actions(herds[::9] * 2)
    assert few.tolist() == best.best_actions(herds)[::9].tolist() * 2


@given(small_rules(max_herds=30, badger=True))
def test_jokers_are_those_of_single_herds(rules):
    best, outcomes = sf.solve(rules), rules.outcomes()
    pairs = list(itertools.product(all_herds(rules), map(outcomes.index, dict.fromkeys(outcomes))))
    jokers = best.best_jokers(*zip(*pairs, strict=True))
    assert [[*SPECIES, None][joker] for joker in jokers] == [
        best.best_joker(herd, *outcomes[outcome]) for herd, outcome in pairs
    ]


@given(small_rules(max_herds=150, holding=True))
@example(SMALL_BADGER.replace(stock={"rabbit": 4, "sheep": 1, "pig": 1, "horse": 0}))
def test_the_model_played_by_the_solution_satisfies_the_bellman_equation(rules):
    best, model, ways = sf.solve(rules), sf.Model(rules), len(rules.outcomes())
    herds = np.array([herd.counts for herd in all_herds(rules) if not rules.has_won(herd)])
    rolling = model.after_exchange(herds, best.best_actions(herds)).repeat(ways, axis=0)
    outcomes = np.tile(np.arange(ways), len(herds))
    jokers = best.best_jokers(rolling, outcomes)
    after = model.after_turn(rolling, 0 * outcomes, outcomes, jokers=jokers)
    stepped = 1 + best.values(after).reshape(-1, ways).mean(axis=1)
    assert stepped == pytest.approx(best.values(herds), rel=1e-9)
    won = after[model.has_won(after)][:50]
    assert not best.best_actions(won).any()
    assert not best.action_values(won)[:, 0].any()


@pytest.mark.slow
def test_the_classic_game_in_bulk(classic):
    random = np.random.default_rng(0)
    rich, poor = (
        random.integers(0, most, (2000, 8))
        for most in [(61, 25, 21, 13, 1, 5, 3, 1), (40, 6, 4, 2, 2, 3, 2, 1)]
    )
    herds, actions = np.concatenate([rich, poor]), sf.Model().actions
    found = classic.best_actions(herds)[::20]
    assert [actions[n] for n in found] == [classic(sf.Herd(*each)) for each in herds[::20]]


def test_a_game_that_cannot_be_won(solved):
    best, herds = solved(NO_HORSE), [sf.Herd(), sf.Herd(9, 9, 9, 9)]
    assert np.isinf(best.values(herds)).all()
    assert np.isinf(best.action_values(herds)).all()
    assert not best.best_actions(herds).any()


@pytest.mark.parametrize("call", ["values", "best_actions", "action_values"])
def test_bad_herds_are_named_and_none_is_no_error(solved, call):
    ask = getattr(solved(SMALL), call)
    assert len(ask([])) == 0
    with pytest.raises(sf.BadInput, match=r"Row 1 .* 13 rabbits"):
        ask([sf.Herd(), sf.Herd(13)])


def test_too_many_action_values_are_refused_at_once(classic):
    with pytest.raises(sf.TooLarge, match="at most 295,508 herds at a time"):
        classic.action_values(np.zeros((300_000, 8), int))
