from fractions import Fraction

import pytest
import sympy
from hypothesis import assume, given

from superfarmer_math import BadInput, Herd, NoAnswer, Rules, TooLarge, evaluate, strategies
from superfarmer_math.chain import symbolic
from tests.random_play import ArbitraryPlay, chain_of, naive_step, never_exchange, plays, states_of

p, q, z = sympy.symbols("p q z")
SMALL = Herd(12, 2, 1)


def to_rabbits(count, **changes):
    return evaluate(
        never_exchange, Rules(**{"goal": Herd(count), "stock": SMALL, **changes})
    ).chain()


def test_the_matrix_is_exact():
    play = ArbitraryPlay(Rules(stock=Herd(6, 1), goal=Herd(1, 1), badger=True), 1)
    chain = chain_of(play)
    matrix = chain.to_sympy()
    assert matrix.tolist() == [
        [naive_step(play, herd).get(after, 0) for after in states_of(chain)]
        for herd in states_of(chain)
    ]
    assert all(entry.is_Rational for entry in matrix)


def test_a_large_matrix_shows_in_a_line(monkeypatch):
    chain = to_rabbits(6, stock=Herd(9, 5, 5))
    matrix = chain.to_sympy()
    assert len(repr(matrix)) < 80
    assert matrix._repr_latex_() is None
    assert sum(matrix.row(3)) == 1
    assert str(matrix[:1, :1]) == "Matrix([[25/36]])"
    monkeypatch.setattr(symbolic, "MAX_MATRIX_HERDS", 10)
    with pytest.raises(TooLarge, match="limit"):
        chain.to_sympy()


def test_the_first_rabbit():
    chain = to_rabbits(1)
    assert sympy.cancel(chain.generating_function() - z / (4 - 3 * z)) == 0
    assert chain.generating_function(1) == 1
    assert chain.expected_turns_formula() == 1 / sympy.prod(
        sympy.symbols("blue_rabbit orange_rabbit")
    )
    formula = chain.expected_turns_formula(blue_die={"rabbit": p}, orange_die={"Rabbits": "q"})
    assert formula == 1 / (p * q)


@pytest.mark.parametrize("foxes", [0, 1, 5])
def test_the_formula_in_the_fox_holds_for_other_dice(foxes):
    formula = to_rabbits(6, stock=Rules().stock).expected_turns_formula(orange_die={"fox": p})
    other = to_rabbits(6, orange_die={**Rules().orange_die, "fox": foxes})
    assert formula.subs(p, sympy.Rational(foxes, 11 + foxes)) == other.exact()


def test_ways_to_give_chances():
    chain = to_rabbits(3)
    formula = chain.expected_turns_formula(orange_die={"fox": p})
    for chance in (0.25, Fraction(1, 4), 0, sympy.exp(-q), q / (1 + q)):
        expected = formula.subs(p, sympy.nsimplify(chance))
        assert (
            sympy.cancel(chain.expected_turns_formula(orange_die={"fox": chance}) - expected) == 0
        )
    two_faces = chain.expected_turns_formula(orange_die={"fox": p, "rabbit": 1 - p})
    other = to_rabbits(3, orange_die={"fox": 1, "rabbit": 2})
    assert two_faces.subs(p, sympy.Rational(1, 3)) == other.exact()


@given(plays(max_herds=24))
def test_the_formula_gives_the_fraction_at_the_real_dice(play):
    chain, die = chain_of(play), play.rules.orange_die
    assume(chain.expected_turns() < 1e9 and len(die) > 1)
    face = list(die)[-1]
    formula = chain.expected_turns_formula(orange_die={face: p})
    assert formula.subs(p, sympy.Rational(die[face], sum(die.values()))) == chain.exact()


@pytest.mark.parametrize(
    ("die", "message"),
    [
        ({"wolf": p}, "has no wolf"),
        ({"fax": p}, "Did you mean 'fox'"),
        ({"fox": 1.5}, "between 0 and 1"),
        ({"fox": 0.6, "pig": 0.6}, "between 0 and 1"),
        ({"fox": float("nan")}, "between 0 and 1"),
        ({"fox": "1/12"}, "sympy expression"),
        (dict.fromkeys(Rules().orange_die, p), "add up to 1"),
        (p, "must map faces"),
    ],
)
def test_bad_chances(die, message):
    with pytest.raises(BadInput, match=message):
        to_rabbits(2).expected_turns_formula(orange_die=die)


def test_no_formula_without_a_sure_win():
    with pytest.raises(NoAnswer, match="not sure to win"):
        to_rabbits(2).expected_turns_formula(orange_die={"rabbit": 0})
    assert to_rabbits(13).generating_function() == 0


def test_large_chains_are_refused():
    chain = evaluate(strategies.sheep_first).chain()
    for question in (chain.generating_function, chain.expected_turns_formula):
        with pytest.raises(TooLarge, match="different futures"):
            question()
    with pytest.raises(TooLarge, match="fewer faces"):
        to_rabbits(20, stock=Herd(20)).expected_turns_formula()
