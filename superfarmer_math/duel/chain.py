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

import numpy as np
from numpy.typing import NDArray

from superfarmer_math.duel import chain_kernels as kernels
from superfarmer_math.duel.chain_kernels import Matrix
from superfarmer_math.duel.move_kernels import Moves
from superfarmer_math.duel.step import POSITIONS_AT_ONCE, Stepper
from superfarmer_math.duel.step_kernels import Play
from superfarmer_math.duel.values import TIE
from superfarmer_math.support.arrays import Floats, Indices
from superfarmer_math.support.threads import run_chunks, run_one

_MOST_STEPS = 300
_STEPS_WITHOUT_GAIN = 40
_WORTH_LEVELS = np.iinfo(np.uint16).max


@dataclass
class Side:
    """One player: the chance in each position where it is to move, and its play.

    `charge` is taken off in each of its turns. `endless` is its value of a game that never ends,
    or None to leave the table as it is there. If that is 0, it gives up where the table has 0.
    """

    table: Floats
    play: Play
    charge: float = 0.0
    endless: float | None = None


@dataclass
class _States:
    """The states of one side."""

    of_position: Indices  # (positions,) the state after each position's exchange, or WINS or LOSES
    positions: Indices  # (n,) where each state stands
    numbers: Indices  # (n,) its number among the states of all sides


def evaluate(stepper: Stepper, sides: Sequence[Side], cut: float) -> None:
    """Give each side a new table, close to the value of the plays. One alone plays against itself.

    It stops when the residual has shrunk by the factor `cut`, or is too small to break a tie.
    """
    states, values = _states(stepper, sides)
    for side in sides:
        side.table = np.empty(0)  # The solve needs the room.
    matrix, constants = _equations(stepper, sides, states)
    for side, own in zip(sides, states, strict=True):
        if side.endless is not None:
            values[own.numbers[~matrix.ends[own.numbers]]] = side.endless
    state_of = [own.of_position for own in states]
    del states, own
    residual = values.copy()
    run_one(functools.partial(kernels.gauss_seidel, matrix, constants, residual))
    residual -= values
    del constants
    _solve(matrix, values, residual, cut)
    del matrix, residual

    def write_back(n: int) -> None:
        sides[n].table = np.empty(stepper.positions)
        kernels.write_back(state_of[n], values, sides[n].charge, sides[n].table)

    run_chunks(write_back, range(len(sides)), stepper.threads)


def _states(stepper: Stepper, sides: Sequence[Side]) -> tuple[list[_States], Floats]:
    """The states of each side, numbered from the richest; and a guess at the value of each."""
    found = run_chunks(functools.partial(_find_states, stepper.moves), sides, stepper.threads)
    state_of, positions, guesses, levels = zip(*found, strict=True)
    order = np.argsort(np.concatenate(levels), kind="stable")
    numbers = np.empty(len(order), np.int32)
    numbers[order] = np.arange(len(order))
    parts = np.split(numbers, np.cumsum([len(each) for each in positions[:-1]], dtype=np.int64))
    states = list(map(_States, state_of, positions, parts))
    run_chunks(lambda own: kernels.renumber(own.of_position, own.numbers), states, stepper.threads)
    return states, np.concatenate(guesses)[order]


def _find_states(moves: Moves, side: Side) -> tuple[Indices, Indices, Floats, NDArray[np.uint16]]:
    """Each position's state. Then each state's position, guessed value and level of poverty."""
    state_of, found, guess = (np.empty(len(side.table), k) for k in (np.int32, np.int32, float))
    gives_up = side.endless == 0
    scratch = np.empty((np.diff(moves.blocks).max(), moves.cells), np.int32)
    count = kernels.find_states(
        moves, side.play.options, side.table, gives_up, state_of, found, guess, scratch
    )
    rows, cells = np.divmod(found[:count], np.int32(moves.cells))
    richest = int(moves.row_worth.max() + moves.cell_worth.max())
    poverty = richest - moves.row_worth[rows] - moves.cell_worth[cells]
    # Sixteen bits are sorted in linear time.
    levels = (poverty // (richest // _WORTH_LEVELS + 1)).astype(np.uint16)
    return state_of, found[:count].copy(), guess[:count] + side.charge, levels


def _equations(
    stepper: Stepper, sides: Sequence[Side], states: list[_States]
) -> tuple[Matrix, Floats]:
    """The matrix and the constants of `x = constants - matrix @ x`."""
    moves, count = stepper.moves, sum(len(own.numbers) for own in states)
    first, ends, constants = np.zeros(count + 1, np.int64), np.empty(count, bool), np.empty(count)
    chances = moves.rolls.ways / moves.rolls.total
    chunks = [
        (n, slice(start, start + POSITIONS_AT_ONCE))
        for n, own in enumerate(states)
        for start in range(0, len(own.numbers), POSITIONS_AT_ONCE)
    ]

    def fill(matrix: Matrix, counting: bool, chunk: tuple[int, slice]) -> None:
        n, part = chunk
        own = states[n].positions[part], states[n].numbers[part], sides[n].play.jokers
        following = states[n - 1].of_position, sides[n - 1].charge
        kernels.fill(moves, *own, *following, matrix, constants, counting)

    for counting in (True, False):
        np.cumsum(first, out=first)
        codes = np.empty(first[-1], np.min_scalar_type(len(chances)))
        matrix = Matrix(first, np.empty(first[-1], np.uint32), codes, chances, ends)
        run_chunks(functools.partial(fill, matrix, counting), chunks, stepper.threads)
    while run_one(lambda: kernels.spread_ends(matrix)):
        pass
    return matrix, constants


def _solve(matrix: Matrix, values: Floats, residual: Floats, cut: float) -> None:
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
    take_step = functools.partial(kernels.bicgstab_step, matrix, trial, residual, shadow, vectors)
    for number in range(_MOST_STEPS):
        if least <= goal or number > last_gain + _STEPS_WITHOUT_GAIN:
            break
        rho, size = run_one(functools.partial(take_step, rho))
        if not math.isfinite(rho):
            break
        if size < least:
            np.add(trial, residual, out=values)
            least, last_gain = size, number
