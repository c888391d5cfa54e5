"""The optimum as a fraction: policy iteration in rationals, on the choices that may be best.

    V(herd) = 1 + min over its rolls of W(roll)
    W(roll) = sum over outcomes of weight * min over the joker's herds of V / sum of the weights

It stops only when no choice is better, compared exactly, so what it returns solves these
equations. Floats only say which choices to look at and where to begin.
"""

import itertools

from superfarmer_math.chain.exact_number import ExactNumber
from superfarmer_math.game.herd import Herd
from superfarmer_math.linalg.rational import solve_exactly
from superfarmer_math.solver.proof.action_elimination import NEAR, WON, Roll, reduced_game
from superfarmer_math.solver.values import ValueTable
from superfarmer_math.support import progress


def exact_optimum(table: ValueTable, herd: Herd) -> ExactNumber:
    """The least expected turns from a herd whose value is finite."""
    if table.rules.has_won(herd):
        return ExactNumber(0, 1)
    choices, rolls = reduced_game(table, herd)
    play = [options[0] for options in choices]
    jokers = {herds: herds[0] for roll in rolls for _, herds in roll}
    for number in itertools.count(1):
        progress.report(f"round {number}, solving for {len(rolls):,} fractions")
        rolling, one = solve_exactly(*_equations(rolls, play, jokers))
        # Every number below is a numerator over `one`.
        turns = {WON: 0, NEAR: one} | {each: one + rolling[roll] for each, roll in enumerate(play)}
        # `min` takes the first of equals, so only a real gain changes a choice.
        better_play = [
            min(roll, *options, key=rolling.__getitem__)
            for roll, options in zip(play, choices, strict=True)
        ]
        better_jokers = {
            herds: min(taken, *herds, key=turns.__getitem__) for herds, taken in jokers.items()
        }
        if (better_play, better_jokers) == (play, jokers):
            break
        play, jokers = better_play, better_jokers
    return ExactNumber(turns[0], one)


def _equations(
    rolls: list[Roll], play: list[int], jokers: dict[tuple[int, ...], int]
) -> tuple[list[dict[int, int]], list[int]]:
    """For the mean turns left after each roll, with both sides scaled to whole numbers."""
    rows, right = [], []
    for number, roll in enumerate(rolls):
        row, going_on = {number: sum(weight for weight, _ in roll)}, 0
        for weight, herds in roll:
            herd = jokers[herds]
            if herd != WON:
                going_on += weight
            if herd not in (WON, NEAR):
                row[play[herd]] = row.get(play[herd], 0) - weight
        rows.append(row)
        right.append(going_on)
    return rows, right
