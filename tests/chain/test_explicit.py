"""The chain written out, also after `given`: against its other questions, and against itself."""

import math
from fractions import Fraction

import numpy as np
import pytest
import sympy

import superfarmer_math as sf
from superfarmer_math import BadInput, Herd, NoAnswer, Rules, TooLarge
from superfarmer_math.events import exchange, holds, raid, roll

TWO = Rules(stock="2 rabbits", goal="2 rabbits")
SHEEP = Rules(stock="6 rabbits, 2 sheep", goal="2 sheep")


def waiting(rules):
    return sf.evaluate(lambda herd: None, rules).chain()


def sometimes(herd):
    trade = sf.Exchange.parse("6 rabbits for 1 sheep")
    return {trade: Fraction(1, 3), None: Fraction(2, 3)} if herd.rabbit >= 6 else None


CHAINS = {
    "plain": lambda: waiting(TWO),
    "wins unrolled": lambda: sf.solve(SHEEP).chain(),
    "random": lambda: sf.evaluate(sometimes, SHEEP).chain(),
    "joker": lambda: waiting(TWO.replace(badger=True)),
    "counts turns": lambda: sf.solve_deadline(SHEEP, turns=3).chain(),
}
GIVEN = {
    "all": lambda chain: chain,
    "ever": lambda chain: chain.given(raid()),
    "never": lambda chain: chain.given(never=roll("fox")),
    "both": lambda chain: chain.given(never=roll("wolf")).given(roll("pig")).given(raid()),
}


@pytest.fixture(params=CHAINS, scope="module")
def whole(request):
    return CHAINS[request.param]()


@pytest.fixture(params=GIVEN, scope="module")
def chain(request, whole):
    return GIVEN[request.param](whole)


def test_the_matrices_agree_with_the_questions(chain):
    steps, turns = chain.to_scipy().toarray(), chain.expected_turns()
    assert steps.sum(axis=1) == pytest.approx(1)
    assert np.array(chain.to_sympy(), float) == pytest.approx(steps)
    assert np.linalg.matrix_power(steps, 5)[0] @ chain.won == pytest.approx(chain.turns().cdf(5))
    assert chain.fundamental_matrix()[0].sum() == pytest.approx(turns)
    assert chain.bounds()[0] <= chain.exact() == chain.mean(1).exact() <= chain.bounds()[1]
    assert len(chain.to_networkx()) == len(chain.states)
    rabbits = chain.mean(lambda turn: turn.after.rabbit - turn.herd.rabbit, within=4)
    assert chain.mean_herds(4)[4, 0] == pytest.approx(rabbits)
    assert sum(h.rabbit * p for h, p in chain.herds_after(4).items()) == pytest.approx(rabbits)


def test_the_ready_means_agree_with_the_questions(chain):
    visits = dict(chain.expected_visits())
    assert list(visits) == list(
        dict.fromkeys(h for h, won in zip(chain.states, chain.won, strict=True) if not won)
    )
    assert sum(each.exact() for each in visits.values()) == chain.exact()
    assert visits[Herd()].exact() == chain.mean(lambda turn: turn.herd == Herd()).exact()
    assert chain.expected_exchanges().exact() == chain.mean(exchange()).exact()
    assert chain.expected_losses()[0].raids.exact() == chain.mean(raid("fox")).exact()


def test_a_winning_game_is_one_of_the_games(chain):
    game, rows = chain.quickest_win(), {row[:-2] for row in chain.transitions()}
    assert len(game) == chain.turns().support()[0]
    assert all(turn[:-2] in rows for turn in game)
    assert game[-1].won


@pytest.mark.parametrize("given", GIVEN.values(), ids=GIVEN)
def test_formulas_hold_for_the_given_games(given):
    chain, (p, z) = given(waiting(TWO)), sympy.symbols("p z")
    series = chain.generating_function(z)
    assert (series.subs(z, 1), series.diff(z).subs(z, 1)) == (1, chain.exact())
    die = dict(TWO.orange_die) | {"fox": 11}
    other = given(waiting(TWO.replace(orange_die=die)))
    formula = chain.expected_turns_formula(orange_die={"fox": p})
    assert formula.subs(p, sympy.Rational(1, 2)) == other.exact()


def test_given_games_that_are_stuck_or_impossible():
    stuck = waiting(Rules(stock="1 rabbit, 1 cow", goal="1 cow")).given(raid())
    assert stuck.expected_turns() == dict(stuck.expected_visits())[Herd()] == math.inf
    for question in stuck.fundamental_matrix, stuck.quickest_win, stuck.exact:
        with pytest.raises(NoAnswer):
            question()
    with pytest.raises(NoAnswer, match="no game meets"):
        waiting(TWO).given(raid("fox")).expected_turns_formula(orange_die={"fox": 0})


def test_the_frame_is_the_matrix_with_labels_that_differ(chain):
    pytest.importorskip("pandas")
    frame = chain.to_pandas()
    assert (frame.to_numpy() == chain.to_scipy().toarray()).all()
    assert frame.index.is_unique
    assert frame.columns.equals(frame.index)
    assert tuple(frame.index.get_level_values("herd")) == chain.states


def test_the_frame_is_read_by_herd(monkeypatch):
    pytest.importorskip("pandas")
    assert waiting(TWO).to_pandas().loc[Herd(), Herd(rabbit=1)] == 0.25
    counting = CHAINS["counts turns"]().to_pandas()
    assert counting.loc[(Herd(), 1), (Herd(rabbit=1), 2)] == 0.25
    monkeypatch.setattr("superfarmer_math.chain.markov.MAX_DENSE", 2)
    with pytest.raises(TooLarge, match="3 herds, past the limit of 2"):
        waiting(TWO).to_pandas()


def test_a_mean_within_the_first_turns():
    chain = waiting(Rules(stock="1 rabbit", goal="1 rabbit"))
    foxes = chain.mean(roll("fox"), within=3)
    assert foxes.bounds()[0] <= foxes.exact() == Fraction(37, 192) <= foxes.bounds()[1]
    assert (chain.mean(1, within=0), chain.mean(1, within=math.inf).exact()) == (0, 4)
    stuck = waiting(Rules(stock="1 rabbit, 1 cow", goal="1 cow"))
    assert stuck.mean(-0.5, within=7.0).exact() == Fraction(-7, 2)
    assert stuck.mean(holds("1 cow"), within=7).bounds() == (0, 0)
    with pytest.raises(BadInput, match="negative"):
        chain.mean(1, within=-1)


def test_a_function_cannot_read_the_number_of_the_turn():
    with pytest.raises(BadInput, match="use within and first"):
        waiting(TWO).chance(lambda turn: turn.turn == 3)
