"""The solver under `exchanges_per_turn` and `hold_at_most`, beyond the conformance suite."""

import math

import pytest
from hypothesis import given
from hypothesis import strategies as st

import superfarmer_math as sf
from superfarmer_math import Herd, Rules
from superfarmer_math.model.herds import as_array
from superfarmer_math.solver.solution import values_of
from superfarmer_math.solver.solved_play import Decider
from tests.games import SMALL
from tests.naive import all_herds, reachable
from tests.places import reference
from tests.random_rules import herds_of, small_rules

CASES = reference("reference_limits")
TWO = SMALL.replace(exchanges_per_turn=2)
SEVERAL = st.tuples(small_rules(max_herds=200, holding=True), st.sampled_from([2, "any", 3])).map(
    lambda drawn: drawn[0].replace(exchanges_per_turn=drawn[1])
)


@pytest.mark.parametrize(
    "name",
    [pytest.param(name, marks=[pytest.mark.slow] * name.startswith("full")) for name in CASES],
)
def test_values_are_those_of_an_independent_solver(solved, name):
    best = solved(Rules(**CASES[name]["rules"]))
    for herd, turns in [[None, CASES[name]["expected_turns"]], *CASES[name]["herds"]]:
        assert best.expected_turns(herd) == pytest.approx(turns, abs=1e-9)


def test_the_proof_the_fraction_and_the_chain_agree(solved, tmp_path):
    best = solved(TWO)
    low, high = best.bounds()
    best.save(tmp_path / "two.npz")
    loaded = sf.load(tmp_path / "two.npz").verify()
    assert loaded.rules == TWO
    assert low < loaded.exact() < high < low + 1e-9
    assert low < loaded.chain().expected_turns() < high
    assert low < sf.solve(TWO, method="value_iteration").expected_turns() < high


def test_advice_shows_the_single_steps(solved):
    advice = solved(TWO).advise("12 rabbits")
    (choice,) = (each for each in advice if each.leaves == Herd(sheep=2))
    assert choice.exchange == sf.Exchange("12 rabbits", "2 sheep")
    assert all(str(step) in advice.to_text() for step in TWO.steps("12 rabbits", choice.exchange))
    assert ", then " in str(choice.exchange)


def test_calls_that_number_the_actions_refuse_by_name(solved):
    for call in solved(TWO).best_actions, solved(TWO).action_values, lambda _: sf.Model(TWO):
        with pytest.raises(sf.BadInput, match="exchanges_per_turn=2"):
            call([Herd(1, 1, 1, 1, 1)])


@given(small_rules(max_herds=150, holding=True))
def test_more_exchanges_never_make_the_optimum_worse(rules):
    herds = all_herds(rules)
    one, two, many = (
        sf.solve(rules.replace(exchanges_per_turn=limit)).values(herds) for limit in (1, 2, "any")
    )
    assert (many <= two * (1 + 1e-10)).all()
    assert (two <= one * (1 + 1e-10)).all()


def drawn_herds(data, rules):
    """A player's herd, and others that fit beside it."""
    herd = data.draw(herds_of(rules))
    left = (rules.stock - herd.replace(badger=0)).counts
    return herd, Herd(*(data.draw(st.integers(0, most)) for most in left))


@given(SEVERAL, st.data())
def test_the_bounded_search_finds_the_best_with_any_stock_and_at_any_point(rules, data):
    best = sf.solve(rules)
    for made in (0, 0, 0, 1, 1, 1):
        herd, others = drawn_herds(data, rules)
        (net,), _ = Decider(values_of(best)).best(as_array(herd), others, made)
        left = "any" if rules.exchanges_per_turn == "any" else rules.exchanges_per_turn - made
        leaves = reachable(rules.replace(exchanges_per_turn=left), herd, others)
        after = rules.after_exchange(herd, net, others=others)
        assert len(rules.steps(herd, net, others=others)) == leaves[after]
        least = min(map(best.expected_turns_rolling, leaves))
        assert best.expected_turns_rolling(after) == pytest.approx(least, rel=1e-10)


@given(SEVERAL, st.data())
def test_a_deadline_plays_the_first_choice_of_its_advice(rules, data):
    deadline = sf.solve_deadline(rules, 3)
    for within in (1, 2, 3):
        herd, others = drawn_herds(data, rules)
        for beside in (Herd(), others):
            if advice := deadline.advise(herd, within, others=beside):
                assert deadline.best_exchange(herd, within, others=beside) == advice[0].exchange
        if advice := deadline.advise(herd, within):
            assert advice[0].chance == pytest.approx(deadline.chance(herd, within))


@given(SEVERAL)
def test_the_fraction_lies_within_the_bounds(rules):
    best = sf.solve(rules)
    low, high = best.bounds()
    assert high == math.inf or low <= best.exact() <= high


def test_the_best_reply_gains_from_a_second_exchange(solved):
    opponent = [solved(SMALL).turns()]
    one, two = (sf.best_reply(opponent, rules, turns=30) for rules in (SMALL, TWO))
    assert two.chance() > one.chance()
    assert two.best_exchange("12 rabbits, 4 sheep", turn=1) in {
        choice.exchange for choice in solved(TWO).advise("12 rabbits, 4 sheep")
    }
