"""Every solved play answers the same questions, and every bounded number is an `Answer`."""

import gc
import itertools
import pickle
import weakref
from fractions import Fraction

import pytest

import superfarmer_math as sf

GAME = sf.Rules(stock="8 rabbits, 2 sheep, 1 small dog", goal="1 rabbit, 1 sheep", badger=True)
MAKERS = {
    "solution": lambda: sf.solve(GAME),
    "plan": lambda: sf.optimize(GAME, sf.aims.unraided()),
    "length": lambda: sf.optimize(GAME, sf.aims.length(lambda turns: turns**2, 6)),
    "tail": lambda: sf.optimize(GAME, sf.aims.tail(0.5)),
    "deadline": lambda: sf.solve_deadline(GAME, 4),
    "reply": lambda: sf.best_reply([sf.solve(GAME).turns()], GAME, turns=4),
    "sweep": lambda: next(itertools.islice(sf.value_iteration(GAME), 20, None)),
}


@pytest.fixture(scope="module", params=MAKERS)
def play(request):
    return MAKERS[request.param]()


def test_advice_begins_with_the_best_exchange(play):
    for herd, turn in itertools.product(["0", "6 rabbits", "2 sheep", "1 small dog"], [1, 4, 9]):
        for others in "0", "1 small dog" if "dog" not in herd else "7 rabbits":
            best = play.best_exchange(herd, turn=turn, others=others)
            assert play.advise(herd, turn=turn, others=others)[0].exchange == best
        assert play(herd, turn) == play.best_exchange(herd, turn=turn)


def test_it_is_evaluated_exported_and_seated_as_it_is(play, tmp_path):
    turns = play.chain().expected_turns()
    assert sf.evaluate(play).expected_turns() == pytest.approx(turns) == play.turns().mean()
    sf.export.strategy_csv(play, path := tmp_path / "play.csv")
    assert sf.evaluate(sf.strategies.from_csv(path, GAME)).exact() == turns.exact()
    sampled = sf.simulate([pickle.loads(pickle.dumps(play))], games=2000, seed=1).mean_length
    assert sampled.low < turns < sampled.high
    assert sf.simulate([play, play], games=200, seed=1).game(0).is_over


@pytest.mark.parametrize("kind", ["deadline", "reply"])
def test_after_its_last_turn_it_is_the_best_solo_play(kind):
    play, best = MAKERS[kind](), sf.solve(GAME)
    for herd in best.chain().states:
        assert play(herd, 5) == best(herd)
        for dice in [("rabbit", "sheep"), ("sheep", "sheep")] if herd.badger else []:
            assert play.best_joker(herd, *dice, turn=5) == best.best_joker(herd, *dice)
    assert play.advise("6 rabbits", turn=5) == best.advise("6 rabbits")


def test_bounded_numbers_are_answers():
    plain = GAME.replace(badger=False)
    best, deadline = sf.solve(plain), sf.solve_deadline(plain, 4)
    exact, idle = best.exact(), sf.evaluate(lambda herd: None, plain.replace(goal="1 small dog"))
    for figure in best, sf.evaluate(best), best.chain():
        turns = figure.expected_turns()
        assert turns.bounds() == figure.bounds()
        assert turns.bounds()[0] < turns.exact() == exact < turns.bounds()[1]
    in_time = deadline.turns().exact_cdf(4)
    reply = sf.best_reply([best.turns()], plain)
    for figure, truth in [
        (sf.optimize(plain, sf.aims.cost()).value(), exact),
        (deadline.chance(), in_time),
        (deadline.chance_of_failing(), 1 - in_time),
        (reply.chance(), sf.race([reply.turns(), best.turns()]).chances[0]),
        (idle.chance_of_winning(), 0),
        (sf.solve_duel(sf.Rules(stock="2 rabbits", goal="1 rabbit")).chance(), Fraction(4, 7)),
    ]:
        assert isinstance(figure, sf.Answer)
        low, high = pickle.loads(pickle.dumps(figure)).bounds()
        assert low <= truth <= high < low + 1e-5


@pytest.mark.parametrize("make", [sf.solve, lambda rules: sf.evaluate(lambda herd: None, rules)])
def test_a_number_that_is_kept_does_not_keep_its_tables(make):
    made = make(sf.Rules(stock="1 rabbit", goal="1 rabbit"))
    turns, gone = made.expected_turns(), weakref.ref(made)
    del made
    gc.collect()
    assert gone() is None
    assert turns.exact() == 4


@pytest.mark.parametrize("kind", ["deadline", "reply"])
def test_a_method_that_counts_turns_is_not_played_as_turn_1_for_ever(kind):
    play, (mix, by_turn) = MAKERS[kind](), (sf.strategies.mix, sf.strategies.by_turn)
    for method in play.best_exchange, mix({play.best_exchange: 1}):
        assert sf.evaluate(method).exact() == play.chain().exact()
    timed = by_turn(play.best_exchange, play.steady_from)
    assert all(timed(herd, 4) == play(herd, 4) for herd in play.chain().states)


def test_it_is_exported_to_storm_as_its_chain(play, tmp_path):
    sf.export.drn(play, tmp_path / "play.drn")
    sf.export.drn(play.chain(), tmp_path / "chain.drn")
    assert (tmp_path / "play.drn").read_bytes() == (tmp_path / "chain.drn").read_bytes()
