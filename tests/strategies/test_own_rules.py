"""A method brings its owner's rules, wherever a player is taken."""

import functools

import pytest

import superfarmer_math as sf
from superfarmer_math.strategies import batched, by_turn, mix

pytestmark = pytest.mark.usefixtures("few_repeats")

RULES = sf.Rules(stock=sf.Herd(8, 2, 1), goal="1 rabbit, 1 pig", start="1 rabbit", fox_leaves=1)


@pytest.fixture(scope="module")
def best():
    return sf.solve(RULES)


class Idle:
    rules = RULES

    def in_turn(self, herd, turn):
        return None

    def on_arrays(self, herds):
        return 0 * herds[:, 0]


@pytest.mark.parametrize(
    "shape",
    [
        lambda best: best.best_exchange,
        lambda best: functools.partial(best.best_exchange),
        lambda best: functools.partial(sf.Solution.best_exchange, best),
        lambda best: functools.cache(best.best_exchange),
        lambda best: mix({best.best_exchange: 1}),
        lambda best: by_turn(functools.partial(lambda play, herd, _: play(herd), best), 2),
    ],
)
def test_a_method_of_a_solution_plays_by_its_rules(best, shape):
    assert sf.evaluate(shape(best)).expected_turns() == pytest.approx(best.expected_turns())
    assert sf.simulate([shape(best)], games=2, seed=1).rules == RULES


def test_the_other_shapes_have_the_rules_of_their_function():
    assert by_turn(Idle().in_turn, 2).rules == batched(Idle().on_arrays).rules == RULES


def test_rules_that_are_given_win(best):
    other = RULES.replace(fox_leaves=0)
    assert sf.evaluate(best.best_exchange, other).rules == other


def test_a_joker_or_a_table_function_brings_its_rules(best):
    assert sf.evaluate(sf.strategies.sheep_first, joker=best.best_joker).rules == RULES
    assert sf.table.batched(Idle().on_arrays).rules == RULES


def test_a_play_can_still_be_judged_on_dice_that_it_was_not_solved_for():
    rules = sf.Rules(
        stock="7 rabbits, 1 sheep", goal="2 rabbits, 1 sheep", badger=True, joker="pairs"
    )
    best, house = sf.solve(rules), rules.replace(orange_die={"rabbit": 3, "cow": 3, "fox": 1})
    judged = sf.evaluate(lambda herd: best(herd), house, joker=best.best_joker)
    assert judged.expected_turns() == pytest.approx(sf.solve(house).expected_turns())
    assert sf.simulate([judged, sf.evaluate(best)], house, games=50, seed=1).unfinished == 0
    with pytest.raises(sf.BadInput, match="cannot show"):
        best.best_joker("badger", "cow", "cow")
