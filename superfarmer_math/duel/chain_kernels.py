"""Kernels that turn fixed play into a sparse linear system, and take BiCGStab's steps on it."""

from typing import Any, NamedTuple

import numpy as np
from numpy import uint64
from numpy.typing import NDArray

from superfarmer_math.duel.move_kernels import MAP, ROW, WAYS, WON, Moves
from superfarmer_math.support.arrays import Floats, Indices, Integers, Mask
from superfarmer_math.support.compiling import kernel

LOSES, WINS = -1, -2
"""In place of a state: the mover has lost or gives up; the mover's exchange wins."""


class Matrix(NamedTuple):
    """State i leads to `columns[e]` with `chances[codes[e]]`, from `first[i]` to `first[i + 1]`.

    ends : (states,) whether the game can end from there. The other states are left as they are.
    """

    first: Integers
    columns: NDArray[np.uint32]
    codes: NDArray[np.unsignedinteger[Any]]
    chances: Floats
    ends: Mask


@kernel
def find_states(
    moves: Moves,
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
    state_of      : (positions,) gets the state after each position's exchange, or WINS or LOSES
    positions, guess : get each state's position, and the table's value of one that leads to it
    numbers       : (rows of the widest block, cells) scratch
    """
    cells, blocks, mine, theirs = moves.cells, moves.blocks, moves.mine, moves.theirs
    first, options, maps, _ = moves.exchanges
    wins_from, lost_from, count = moves.wins_from, moves.lost_from, 0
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
                    state_of[position] = LOSES
                elif mine[at] >= wins_from[to]:
                    state_of[position] = WINS
                else:
                    if numbers[to - top, at] < 0:
                        numbers[to - top, at] = count
                        positions[count], guess[count] = to * cells + at, table[position]
                        count += 1
                    state_of[position] = numbers[to - top, at]
    return count


@kernel
def renumber(state_of: Indices, numbers: Indices) -> None:
    """Replace each state s by numbers[s]."""
    for position in range(len(state_of)):
        if state_of[position] >= 0:
            state_of[position] = numbers[state_of[position]]


@kernel
def fill(
    moves: Moves,
    positions: Indices,
    states: Indices,
    jokers: NDArray[np.int8],
    next_state_of: Indices,
    next_charge: float,
    matrix: Matrix,
    constants: Floats,
    counting: bool,
) -> None:
    """Write the equations of one side's states, or if `counting` their lengths in `first[1:]`.

    positions, states : (n,) where each state stands, and its number
    jokers            : as in `Play`
    next_state_of     : (positions,) the next player's states
    constants         : (states,) gets each equation's constant term
    """
    first_branch, branches, maps, first_case, ways, total = moves.rolls
    first, columns, codes, _, ends = matrix
    cells, holders = moves.cells, moves.holder
    for place in range(len(states)):
        state, (row, cell) = states[place], divmod(positions[place], cells)
        begin, holder = first_branch[row], holders[row]
        start = 0 if counting else first[state]
        entry, goes_on, lost = start, 0.0, 0.0
        for outcome in range(first_branch[row + 1] - begin if holder < 0 else len(first_case) - 1):
            use = outcome if holder < 0 else first_case[outcome] + jokers[holder, outcome, cell]
            offset, code = maps[branches[begin + use, MAP], cell], branches[begin + use, WAYS]
            to = (
                LOSES
                if offset == WON
                else next_state_of[branches[begin + use, ROW] * cells + offset]
            )
            if to == WINS:
                lost += ways[code]
            elif to != LOSES:
                if not counting:
                    columns[entry], codes[entry] = to, code
                entry, goes_on = entry + 1, goes_on + ways[code]
        if counting:
            first[state + 1] = entry
        else:
            constants[state] = (total - lost + (goes_on + lost) * next_charge) / total
            ends[state] = goes_on < total


@kernel
def spread_ends(matrix: Matrix) -> bool:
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
def gauss_seidel(matrix: Matrix, constants: Floats, values: Floats) -> None:
    """values = constants - matrix @ values, state by state in place. No constants are zeros."""
    first, columns, codes, chances, ends = matrix
    for state in range(len(values)):
        if ends[state]:
            value = constants[state] if len(constants) else 0.0
            for entry in range(uint64(first[state]), uint64(first[state + 1])):
                value -= chances[codes[entry]] * values[columns[entry]]
            values[state] = value


@kernel
def bicgstab_step(
    matrix: Matrix, x: Floats, r: Floats, shadow: NDArray[np.float32], vectors: Floats, rho: float
) -> tuple[float, float]:
    """One step of BiCGStab on (I - G) x = c, where G is a Gauss-Seidel pass without constants.

    x, r, shadow : (states,) the solution so far, its residual, and the first residual
    vectors      : (3, states) the direction p, a copy v of it, and room for t: the usual letters

    Returns the next rho and the largest residual. The loops are fused: memory sets their pace.
    """
    p, v, t = vectors[0], vectors[1], vectors[2]
    gauss_seidel(matrix, x[:0], v)
    along = 0.0
    for i in range(len(x)):
        v[i] = p[i] - v[i]
        along += shadow[i] * v[i]
    alpha = rho / along
    for i in range(len(x)):
        t[i] = r[i] = r[i] - alpha * v[i]
    gauss_seidel(matrix, x[:0], t)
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
def write_back(state_of: Indices, values: Floats, charge: float, table: Floats) -> None:
    """table[position] = the value of the state after its exchange, less the charge, in [0, 1]."""
    for position in range(len(table)):
        state = state_of[position]
        value = 0.0 if state == LOSES else (1.0 if state == WINS else values[state]) - charge
        table[position] = 0.0 if value < 0 else 1.0 if value > 1 else value
