"""The value of fixed play by both players, as the solution of a sparse linear system.

A *state* is a position just before a roll that some exchange of the play leads to. Only a fraction
of the positions are. With x the mover's chance in each state, and c the next player's charge,

    x(s) = sum over the rolls of chance * (1 - (x(the next player's state) - c)).

It is solved by BiCGStab over Gauss-Seidel passes. Rolls mostly make a herd richer, so a pass that
takes the richest states first carries news through several turns. Nothing here is trusted: what
comes of it is checked by the proof.
"""

import functools
import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from numpy import uint64
from numpy.typing import NDArray

from superfarmer_math.duel.arena import MAP, ROW, WAYS, WON, Arena
from superfarmer_math.duel.bellman import POSITIONS_AT_ONCE, Bellman, PureStrategy
from superfarmer_math.duel.pairs import TIE
from superfarmer_math.support.arrays import Floats, Indices, Integers, Mask
from superfarmer_math.support.compiling import kernel
from superfarmer_math.support.threads import run_chunks, run_one

_MOST_STEPS = 300
_STEPS_WITHOUT_GAIN = 40
_WORTH_LEVELS = np.iinfo(np.uint16).max

_LOSES, _WINS = -1, -2
"""In place of a state: the mover has lost or gives up; the mover's exchange wins."""


@dataclass
class Side:
    """One player: the chance in each position where it is to move, and its play.

    `charge` is taken off in each of its turns. `endless` is its value of a game that never ends,
    or None to leave the table as it is there. If that is 0, it gives up where the table has 0.
    """

    table: Floats
    strategy: PureStrategy
    charge: float = 0.0
    endless: float | None = None


class _States(NamedTuple):
    """The states of one side."""

    of_position: Indices  # (positions,) the state after its exchange, or _WINS or _LOSES
    positions: Indices  # (n,) where each state stands
    numbers: Indices  # (n,) its number among the states of all sides


class _Matrix(NamedTuple):
    """State i leads to `columns[e]` with `chances[codes[e]]`, from `first[i]` to `first[i + 1]`.

    ends : (states,) whether the game can end from there. The other states are left as they are.
    """

    first: Integers
    columns: NDArray[np.uint32]
    codes: NDArray[np.unsignedinteger[Any]]
    chances: Floats
    ends: Mask


def evaluate(bellman: Bellman, sides: Sequence[Side], cut: float) -> None:
    """Give each side a new table, close to the value of the plays. One alone plays against itself.

    It stops when the residual has shrunk by the factor `cut`, or is too small to break a tie.
    """
    states, values = _states(bellman, sides)
    for side in sides:
        side.table = np.empty(0)  # The solve needs the room.
    matrix, constants = _equations(bellman, sides, states)
    for side, own in zip(sides, states, strict=True):
        if side.endless is not None:
            values[own.numbers[~matrix.ends[own.numbers]]] = side.endless
    state_of = [own.of_position for own in states]
    del states, own
    residual = values.copy()
    run_one(functools.partial(_gauss_seidel, matrix, constants, residual))
    residual -= values
    del constants
    _solve(matrix, values, residual, cut)
    del matrix, residual

    def renew(n: int) -> None:
        sides[n].table = np.empty(bellman.positions)
        _write_back(state_of[n], values, sides[n].charge, sides[n].table)

    run_chunks(renew, range(len(sides)), bellman.threads)


def _states(bellman: Bellman, sides: Sequence[Side]) -> tuple[list[_States], Floats]:
    """The states of each side, numbered from the richest; and a guess at the value of each."""
    found = run_chunks(functools.partial(_states_of, bellman.arena), sides, bellman.threads)
    state_of, positions, guesses, levels = zip(*found, strict=True)
    order = np.argsort(np.concatenate(levels), kind="stable")
    numbers = np.empty(len(order), np.int32)
    numbers[order] = np.arange(len(order))
    parts = np.split(numbers, np.cumsum([len(each) for each in positions[:-1]], dtype=np.int64))
    states = list(map(_States, state_of, positions, parts))
    run_chunks(lambda own: _renumber(own.of_position, own.numbers), states, bellman.threads)
    return states, np.concatenate(guesses)[order]


def _states_of(arena: Arena, side: Side) -> tuple[Indices, Indices, Floats, NDArray[np.uint16]]:
    """Each position's state. Then each state's position, guessed value and level of poverty."""
    state_of, found, guess = (np.empty(len(side.table), k) for k in (np.int32, np.int32, float))
    gives_up = side.endless == 0
    scratch = np.empty((np.diff(arena.blocks).max(), arena.cells), np.int32)
    count = _find_states(
        arena, side.strategy.options, side.table, gives_up, state_of, found, guess, scratch
    )
    rows, cells = np.divmod(found[:count], np.int32(arena.cells))
    richest = int(arena.row_worth.max() + arena.cell_worth.max())
    poverty = richest - arena.row_worth[rows] - arena.cell_worth[cells]
    # Sixteen bits are sorted in linear time.
    levels = (poverty // (richest // _WORTH_LEVELS + 1)).astype(np.uint16)
    return state_of, found[:count].copy(), guess[:count] + side.charge, levels


def _equations(
    bellman: Bellman, sides: Sequence[Side], states: list[_States]
) -> tuple[_Matrix, Floats]:
    """The matrix and the constants of `x = constants - matrix @ x`."""
    arena, count = bellman.arena, sum(len(own.numbers) for own in states)
    first, ends, constants = np.zeros(count + 1, np.int64), np.empty(count, bool), np.empty(count)
    chances = arena.rolls.ways / arena.rolls.total
    chunks = [
        (n, slice(start, start + POSITIONS_AT_ONCE))
        for n, own in enumerate(states)
        for start in range(0, len(own.numbers), POSITIONS_AT_ONCE)
    ]

    def fill(matrix: _Matrix, counting: bool, chunk: tuple[int, slice]) -> None:
        n, part = chunk
        own = states[n].positions[part], states[n].numbers[part], sides[n].strategy.jokers
        following = states[n - 1].of_position, sides[n - 1].charge
        _write_equations(arena, *own, *following, matrix, constants, counting)

    for counting in (True, False):
        np.cumsum(first, out=first)
        codes = np.empty(first[-1], np.min_scalar_type(len(chances)))
        matrix = _Matrix(first, np.empty(first[-1], np.uint32), codes, chances, ends)
        run_chunks(functools.partial(fill, matrix, counting), chunks, bellman.threads)
    while run_one(lambda: _spread_ends(matrix)):
        pass
    return matrix, constants


def _solve(matrix: _Matrix, values: Floats, residual: Floats, cut: float) -> None:
    """Improve `values` in place, from what a Gauss-Seidel pass would add to them.

    BiCGStab can wander or break down, so its best step is kept: at worst, that one pass. scipy's
    does not tell the residual of a step, and needs twice the memory.
    """
    trial, shadow = values.copy(), residual.astype(np.float32)
    vectors = np.array([residual] * 3)
    rho = float(np.einsum("i,i", shadow, residual))
    least = max(residual.max(initial=0), -residual.min(initial=0))
    goal, last_gain = max(least * cut, TIE), 0
    values += residual
    take_step = functools.partial(_bicgstab_step, matrix, trial, residual, shadow, vectors)
    for number in range(_MOST_STEPS):
        if least <= goal or number > last_gain + _STEPS_WITHOUT_GAIN:
            break
        rho, size = run_one(functools.partial(take_step, rho))
        if not math.isfinite(rho):
            break
        if size < least:
            np.add(trial, residual, out=values)
            least, last_gain = size, number


@kernel
def _find_states(
    arena: Arena,
    chosen: NDArray[np.int16],
    table: Floats,
    gives_up: bool,
    state_of: Indices,
    positions: Indices,
    guess: Floats,
    numbers: Indices,
) -> int:
    """Number the positions that the `chosen` exchanges leave, and return how many there are.

    chosen, table : (positions,) if the mover `gives_up`, it is where the table has 0
    state_of      : (positions,) gets the state after each position's exchange, or _WINS or _LOSES
    positions, guess : get each state's position, and the table's value of one that leads to it
    numbers       : (rows of the widest block, cells) scratch
    """
    cells, blocks, mine, theirs = arena.cells, arena.blocks, arena.mine, arena.theirs
    first, options, maps, _ = arena.exchanges
    wins_from, lost_from, count = arena.wins_from, arena.lost_from, 0
    for block in range(len(blocks) - 1):
        top, end = blocks[block], blocks[block + 1]
        for row in range(end - top):
            for cell in range(cells):
                numbers[row, cell] = -1
        for row in range(top, end):
            for cell in range(cells):
                position = row * cells + cell
                option = first[row] + chosen[position]
                to, at = options[option, ROW], maps[options[option, MAP], cell]
                if theirs[cell] >= lost_from[row] or (gives_up and table[position] <= 0):
                    state_of[position] = _LOSES
                elif mine[at] >= wins_from[to]:
                    state_of[position] = _WINS
                else:
                    if numbers[to - top, at] < 0:
                        numbers[to - top, at] = count
                        positions[count], guess[count] = to * cells + at, table[position]
                        count += 1
                    state_of[position] = numbers[to - top, at]
    return count


@kernel
def _renumber(state_of: Indices, numbers: Indices) -> None:
    """Replace each state s by numbers[s]."""
    for position in range(len(state_of)):
        if state_of[position] >= 0:
            state_of[position] = numbers[state_of[position]]


@kernel
def _write_equations(
    arena: Arena,
    positions: Indices,
    states: Indices,
    jokers: NDArray[np.int8],
    next_state_of: Indices,
    next_charge: float,
    matrix: _Matrix,
    constants: Floats,
    counting: bool,
) -> None:
    """Write the equations of one side's states, or if `counting` their lengths in `first[1:]`.

    positions, states : (n,) where each state stands, and its number
    jokers            : as in `PureStrategy`
    next_state_of     : (positions,) the next player's states
    constants         : (states,) gets each equation's constant term
    """
    first_branch, branches, maps, first_case, ways, total = arena.rolls
    first, columns, codes, _, ends = matrix
    cells, holders = arena.cells, arena.holder
    for place in range(len(states)):
        state, (row, cell) = states[place], divmod(positions[place], cells)
        begin, holder = first_branch[row], holders[row]
        start = 0 if counting else first[state]
        entry, goes_on, lost = start, 0.0, 0.0
        for outcome in range(first_branch[row + 1] - begin if holder < 0 else len(first_case) - 1):
            use = outcome if holder < 0 else first_case[outcome] + jokers[holder, outcome, cell]
            offset, code = maps[branches[begin + use, MAP], cell], branches[begin + use, WAYS]
            to = (
                _LOSES
                if offset == WON
                else next_state_of[branches[begin + use, ROW] * cells + offset]
            )
            if to == _WINS:
                lost += ways[code]
            elif to != _LOSES:
                if not counting:
                    columns[entry], codes[entry] = to, code
                entry, goes_on = entry + 1, goes_on + ways[code]
        if counting:
            first[state + 1] = entry
        else:
            constants[state] = (total - lost + (goes_on + lost) * next_charge) / total
            ends[state] = goes_on < total


@kernel
def _spread_ends(matrix: _Matrix) -> bool:
    """Mark in `ends` each state that leads to a marked one. Returns whether there was any."""
    first, columns, _, _, ends = matrix
    found = False
    for state in range(len(ends)):
        if not ends[state]:
            for entry in range(first[state], first[state + 1]):
                if ends[columns[entry]]:
                    ends[state] = found = True
                    break
    return found


@kernel
def _gauss_seidel(matrix: _Matrix, constants: Floats, values: Floats) -> None:
    """values = constants - matrix @ values, state by state in place. No constants are zeros."""
    first, columns, codes, chances, ends = matrix
    for state in range(len(values)):
        if ends[state]:
            value = constants[state] if len(constants) else 0.0
            for entry in range(uint64(first[state]), uint64(first[state + 1])):
                value -= chances[codes[entry]] * values[columns[entry]]
            values[state] = value


@kernel
def _bicgstab_step(
    matrix: _Matrix, x: Floats, r: Floats, shadow: NDArray[np.float32], vectors: Floats, rho: float
) -> tuple[float, float]:
    """One step of BiCGStab on (I - G) x = c, where G is a Gauss-Seidel pass without constants.

    x, r, shadow : (states,) the solution so far, its residual, and the first residual
    vectors      : (3, states) the direction p, a copy v of it, and room for t: the usual letters

    Returns the next rho and the largest residual. The loops are fused: memory sets their pace.
    """
    p, v, t = vectors[0], vectors[1], vectors[2]
    _gauss_seidel(matrix, x[:0], v)
    along = 0.0
    for i in range(len(x)):
        v[i] = p[i] - v[i]
        along += shadow[i] * v[i]
    alpha = rho / along
    for i in range(len(x)):
        t[i] = r[i] = r[i] - alpha * v[i]
    _gauss_seidel(matrix, x[:0], t)
    along = square = 0.0
    for i in range(len(x)):
        along += (r[i] - t[i]) * r[i]
        square += (r[i] - t[i]) * (r[i] - t[i])
    omega = along / square if square else 0.0
    next_rho = largest = 0.0
    for i in range(len(x)):
        x[i] += alpha * p[i] + omega * r[i]
        r[i] -= omega * (r[i] - t[i])
        next_rho += shadow[i] * r[i]
        largest = abs(r[i]) if abs(r[i]) > largest else largest
    beta = next_rho / rho * alpha / omega
    for i in range(len(x)):
        v[i] = p[i] = r[i] + beta * (p[i] - omega * v[i])
    return next_rho, largest


@kernel
def _write_back(state_of: Indices, values: Floats, charge: float, table: Floats) -> None:
    """table[position] = the value of the state after its exchange, less the charge, in [0, 1]."""
    for position in range(len(table)):
        state = state_of[position]
        value = 0.0 if state == _LOSES else (1.0 if state == _WINS else values[state]) - charge
        table[position] = 0.0 if value < 0 else 1.0 if value > 1 else value
