"""The chain in sympy: its matrix, its generating function, and formulas in the dice.

With Q the moves among nodes, w each node's chance to win in a turn, and T the length of a game,

    E[z**T] = z (I - z Q)^-1 w    and    E[T] = (I - Q)^-1 1,    each read at the start.

Under a condition only the wins that meet it count in w, h stands in place of the 1, and both
are divided by h at the start.

Algebra in symbols is costly, so nodes with the same future are lumped first. Sheep that never
matter to the goal, say, multiply the herds but not the equations.
"""

import dataclasses
import functools
import math
import numbers
from collections.abc import Mapping, Sequence
from fractions import Fraction
from typing import Any

import numpy as np
import sympy
from scipy.sparse import csgraph
from sympy.polys.matrices import DomainMatrix

from superfarmer_math.chain.condition import Condition
from superfarmer_math.chain.explicit import ExplicitChain
from superfarmer_math.chain.state_space import StateSpace
from superfarmer_math.chain.turn_matrix import WON, added_at, weighted_sum
from superfarmer_math.game.herd import read_keys
from superfarmer_math.game.pieces import FACES, SPECIES
from superfarmer_math.game.roll import outcomes
from superfarmer_math.linalg.arithmetic import Precision, as_exact
from superfarmer_math.support import progress
from superfarmer_math.support.arrays import Integers, distinct
from superfarmer_math.support.display import short_repr
from superfarmer_math.support.errors import BadInput, NoAnswer, TooLarge, check_limit

MAX_MATRIX_HERDS = 50_000
MAX_SERIES_STATES = 120
MAX_FORMULA_STATES = 40
MAX_FORMULA_WORK = 10**9
"""For n states and a formula of up to t terms, n**3 * t**2."""

_SHOWN_SIZE = 60

Row = dict[int, Any]
"""A block's chance of each block, and of `WON`."""


class _LargeMatrix(sympy.SparseMatrix):  # type: ignore[misc]
    """Shown in a line, because sympy would write out millions of zeros."""

    def __repr__(self) -> str:
        if self.rows * self.cols <= _SHOWN_SIZE**2:
            return str(sympy.sstr(self))
        return f"<sympy sparse matrix, {self.rows:,} by {self.cols:,}, {self.nnz():,} entries>"

    __str__ = __repr__

    def _repr_latex_(self) -> Any:
        return super()._repr_latex_() if self.rows * self.cols <= _SHOWN_SIZE**2 else None


def transition_matrix(explicit: ExplicitChain) -> Any:
    """(states, states): the chance of each step, in sympy's fractions."""
    chain, places = explicit.condition.chain, explicit.places.tolist()
    remedy, size = "Use to_scipy(), or a smaller stock.", len(places)
    check_limit(size, MAX_MATRIX_HERDS, "The sympy matrix would have {} herds", remedy)
    chain.require_fractions()
    met, sides = as_exact(explicit.condition.met(Precision.EXACT)).numerators.tolist(), chain.sides
    ways = explicit.ways()
    moves, which = distinct(np.column_stack([ways // len(chain.weights), explicit.targets(ways)]))
    choices, targets = moves.T
    rolls = added_at(which, explicit.rolls(ways), len(moves))
    state_of = {place: state for state, place in enumerate(places)}
    steps = {(state, state): Fraction(1) for state in np.flatnonzero(explicit.won).tolist()}
    columns = chain.owner[choices], chain.chances[choices], targets, rolls
    for place, chance, target, count in zip(*(each.tolist() for each in columns), strict=True):
        at = state_of[place], state_of[target]
        step = Fraction(chance * count * met[target], sides * met[place])
        steps[at] = steps[at] + step if at in steps else step
    rational = functools.cache(sympy.Rational)
    entries = {at: rational(step.numerator, step.denominator) for at, step in steps.items()}
    return (sympy.SparseMatrix if size <= _SHOWN_SIZE else _LargeMatrix)(size, size, entries)


def generating_function(explicit: ExplicitChain, variable: object) -> Any:
    """The sum of pmf(n) z**n, which is a ratio of polynomials with det(I - z Q) below."""
    space, condition = explicit.space, explicit.condition
    argument, start = _expression(variable, "The variable"), int(condition.chain.nodes.of_state[0])
    if start == WON or not explicit.won.any():
        return sympy.Integer(start == WON)
    rows = _lumped(_next_nodes(condition), space.table.weights.tolist(), start, MAX_SERIES_STATES)
    if rows is None:
        raise _too_large(space, MAX_SERIES_STATES, "a generating function")
    size, ring = len(rows), sympy.QQ["z"].ring
    with progress.working("Finding the generating function"):
        below = _matrix(rows, sympy.ZZ).charpoly()
        # The numerator has no higher degree, so the first turns of the series settle it.
        ways, series = [row.get(WON, 0) for row in rows], [0]
        for _ in range(size):
            series.append(ways[0])
            ways = [
                sum(weight * ways[to] for to, weight in row.items() if to != WON) for row in rows
            ]
        above = [
            sum(below[k] * series[power - k] for k in range(power)) for power in range(size + 1)
        ]
        sides = space.table.denominator  # The weights count rolls, so z stands for z / sides.
        numerator, denominator = (
            ring.from_list([int(each) * sides**k for k, each in enumerate(reversed(side))])
            for side in (above, below)
        )
        met = as_exact(condition.met(Precision.EXACT))
        return _ratio(numerator * met.denominator, denominator * met.numerators[0], [argument])


def expected_turns_formula(explicit: ExplicitChain, blue_die: object, orange_die: object) -> Any:
    """Solves (I - Q) u = h for the start, where Q holds polynomials in the faces' chances."""
    space, condition = explicit.space, explicit.condition
    rules, start = space.rules, int(condition.chain.nodes.of_state[0])
    if blue_die is None and orange_die is None:
        blue_die = _symbols("blue", rules.blue_die)
        orange_die = _symbols("orange", rules.orange_die)
    stand_ins: dict[Any, Any] = {}
    blue = _chances("blue_die", rules.blue_die, blue_die, stand_ins)
    orange = _chances("orange_die", rules.orange_die, orange_die, stand_ins)
    if start == WON:
        return sympy.Integer(0)
    domain = sympy.QQ[tuple(stand_ins.values()) or (sympy.Dummy(),)]
    chances = [domain.from_sympy(blue[first] * orange[second]) for first, second in outcomes(rules)]
    possible = np.array([bool(chance) for chance in chances])
    next_nodes, chain = _next_nodes(condition)[:, possible], condition.chain
    after, weights = chain.after[:, possible], chain.weights[possible]
    thrown = dataclasses.replace(chain, after=after, weights=weights)
    left, is_given = dataclasses.replace(condition, chain=thrown), condition.accepted is not None
    if not left.possible[0]:
        raise NoAnswer("With these dice no game meets what is given, so there is no formula.")
    if (thrown.nodes.recurrent & thrown.nodes.reached & left.ends).any():
        raise NoAnswer(
            "This strategy is not sure to win with these dice, so it has no finite formula."
        )
    rows = _lumped(next_nodes, list(filter(None, chances)), start, MAX_FORMULA_STATES)
    if rows is None:
        raise _too_large(space, MAX_FORMULA_STATES, "a formula")
    _refuse_long_formula(rows, solves=1 + is_given)
    # The games that miss the condition end up in one block, which leads only to itself.
    rows = [{} if list(row) == [block] else row for block, row in enumerate(rows)]

    # In whole coefficients, which are many times quicker than fractions.
    scale = math.lcm(*(int(chance.clear_denoms()[0]) for chance in chances))
    whole, size = sympy.ZZ[domain.symbols], len(rows)
    moves = [{to: (each * scale).set_ring(whole.ring) for to, each in row.items()} for row in rows]
    system = DomainMatrix.eye(size, whole) * whole(scale) - _matrix(moves, whole)
    with progress.working("Finding the formula"):
        met = DomainMatrix.ones((size, 1), whole)
        if is_given:
            wins = DomainMatrix([[row.get(WON, whole.zero)] for row in moves], (size, 1), whole)
            met = system.solve_den(wins.to_sparse())[0]  # Its denominator cancels.
        turns, denominator = system.solve_den(met * whole(scale))
        denominator *= met.to_list()[0][0]
        return _ratio(turns.to_list()[0][0], denominator, list(stand_ins) or [sympy.Integer(0)])


def _next_nodes(condition: Condition) -> Integers:
    """(nodes + 1, outcomes): the next node, or `WON`. Games that are ruled out go to the last."""
    if (chain := condition.chain).is_random:
        raise NoAnswer(
            "There are no formulas for a strategy that draws at random. "
            "Use turns() and exact() for numbers, or to_sympy() for its matrix."
        )
    node_of = np.where(condition.possible, chain.nodes.of_state, chain.nodes.size)
    ruled_out = np.full(len(chain.weights), chain.nodes.size, np.int64)
    return np.vstack([node_of[chain.after], ruled_out])


def _matrix(rows: Sequence[Row], domain: Any) -> Any:
    """(blocks, blocks): the moves that do not win, over a sympy domain."""
    entries = {
        block: inner
        for block, row in enumerate(rows)
        if (inner := {to: domain.convert(each) for to, each in row.items() if to != WON})
    }
    return DomainMatrix(entries, (len(rows), len(rows)), domain)


def _ratio(numerator: Any, denominator: Any, arguments: Sequence[Any]) -> Any:
    """Two polynomials' quotient in lowest terms, with `arguments` in place of their symbols."""
    above, below = numerator.cancel(denominator)
    values = dict(zip(above.ring.symbols, arguments, strict=True))
    return (above.as_expr() / below.as_expr()).xreplace(values)


def _symbols(colour: str, die: Mapping[str, int]) -> dict[str, Any]:
    """A symbol for each face but one: the rarest animal, which takes what is left."""
    spare = min(reversed(list(die)), key=lambda face: (face not in SPECIES, die[face]))
    return {face: sympy.Symbol(f"{colour}_{face}") for face in die if face != spare}


def _chances(
    name: str, die: Mapping[str, int], given: object, stand_ins: dict[Any, Any]
) -> dict[str, Any]:
    """Each face's chance, with one plain symbol from `stand_ins` for each given expression."""
    if given is not None and not isinstance(given, Mapping):
        raise BadInput(
            f'{name} must map faces to chances, as in {{"fox": p}}, not {short_repr(given)}.'
        )
    named = {
        face: _expression(chance, f"The chance of the {face}")
        for face, chance in read_keys(given or {}, FACES, "face").items()
    }
    if absent := [face for face in named if face not in die]:
        raise BadInput(
            f"{name} has no {absent[0]} in these rules, so the chain does not know what follows "
            "from one. Give the die such a face in Rules first."
        )
    left = sympy.cancel(1 - sum(named.values(), sympy.Integer(0)))
    for chance in (*named.values(), left):
        if chance.is_number and not (chance.is_real and 0 <= chance <= 1):
            raise BadInput(
                f"The chances of {name} must lie between 0 and 1, and so must their sum."
            )
    if left == 0:
        # The last face is then what the others leave, which saves a symbol.
        die = {face: die[face] for face in named}
        named.popitem()
    elif len(named) == len(die):
        raise BadInput(f"The chances of {name} must add up to 1, unless a face is left out.")
    chances = {
        face: chance if chance.is_Rational else stand_ins.setdefault(chance, sympy.Dummy())
        for face, chance in named.items()
    }
    others = sum(sides for face, sides in die.items() if face not in named)
    share = (1 - sum(chances.values(), sympy.Integer(0))) / others
    return {face: chances.get(face, share * die.get(face, 0)) for face in FACES}


def _expression(value: object, what: str) -> Any:
    """Text is only ever a symbol's name: sympy would run anything else as code."""
    if isinstance(value, str) and value.isidentifier():
        return sympy.Symbol(value)
    if isinstance(value, sympy.Expr | numbers.Real) and not isinstance(value, bool):
        expression = sympy.sympify(value)
        decimals = {each: sympy.Rational(str(each)) for each in expression.atoms(sympy.Float)}
        return expression.xreplace(decimals)
    raise BadInput(
        f"{what} must be a sympy expression, a number or a name, not {short_repr(value)}."
    )


def _refuse_long_formula(rows: Sequence[Row], solves: int) -> None:
    # A determinant takes one entry from each row, so its degrees are at most the rows' sums.
    powers = [np.array([term for each in row.values() for term in each]) for row in rows] * solves
    degrees = np.sum([terms.max(axis=0) for terms in powers], axis=0).tolist()
    degree = sum(int(terms.sum(axis=1).max()) for terms in powers)
    symbols = np.count_nonzero(degrees)
    terms = min(math.prod(each + 1 for each in degrees), math.comb(degree + symbols, symbols))
    check_limit(
        terms,
        math.isqrt(MAX_FORMULA_WORK // len(rows) ** 3),
        f"A formula in {symbols} symbols over {len(rows)} different states can have {{}} terms",
        'That limit is for so many states. Make fewer faces symbolic, as in orange_die={"fox": p}.',
    )


def _too_large(space: StateSpace, most: int, what: str) -> TooLarge:
    return TooLarge(
        f"The chain's {len(space.herds):,} herds have more than {most} different futures, which is "
        f"the limit for {what}. Use a smaller goal or stock, or turns() and exact() for numbers."
    )


def _lumped(
    next_nodes: Integers, chances: Sequence[Any], start: int, most: int
) -> list[Row] | None:
    """The blocks that `start` reaches, its own first, or None as soon as they exceed `most`.

    Blocks are split until all nodes of a block have the same chance of each block (ordinary
    lumpability). `linalg.lumping` hashes 64-bit weights to that end, but here chances may be
    polynomials, so rows are compared whole.

    next_nodes : (nodes, outcomes) the node after each outcome of the dice, or `WON`
    chances    : (outcomes,) of any type that can be added and hashed
    """
    links = weighted_sum(next_nodes, np.ones(len(chances), np.int64), len(next_nodes))
    reached = csgraph.breadth_first_order(links, start, return_predecessors=False)
    block_of = np.zeros(len(next_nodes) + 1, np.int64)
    block_of[WON] = WON

    @functools.cache
    def total(outcomes: tuple[int, ...]) -> Any:
        return sum(chances[outcome] for outcome in outcomes)

    def row_of(targets: Integers) -> frozenset[tuple[int, Any]]:
        outcomes: dict[int, tuple[int, ...]] = {}
        for outcome, target in enumerate(targets.tolist()):
            outcomes[target] = (*outcomes.get(target, ()), outcome)
        return frozenset((target, total(group)) for target, group in outcomes.items())

    count = 1
    while True:
        kinds, places = distinct(block_of[next_nodes[reached]] - WON)
        rows = {row_of(kinds[places[0]] + WON): 0}
        blocks = []
        for kind in kinds:
            blocks.append(rows.setdefault(row_of(kind + WON), len(rows)))
            if len(rows) > most:
                return None
        if len(rows) == count:
            # The blocks are the same as before, but may be numbered otherwise.
            new = np.array(blocks)[places].tolist()
            renamed = dict(zip(block_of[reached].tolist(), new, strict=True)) | {WON: WON}
            return [{renamed[target]: chance for target, chance in row} for row in rows]
        block_of[reached], count = np.array(blocks)[places], len(rows)
