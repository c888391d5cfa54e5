"""The worst case of a given player: its choices are fixed, and only the other player's are free.

The player is asked about the positions that it can meet from the start, and about no others. Then
the iteration that solves a duel finds the best reply, and proves the chance that is left.
"""

import numpy as np

from superfarmer_math.duel import move_kernels as kernels
from superfarmer_math.duel.asking import Asker
from superfarmer_math.duel.iteration import Contest, prove_close, prove_lower
from superfarmer_math.duel.move_kernels import MAP, ROW, Moves
from superfarmer_math.duel.moves import moves_of
from superfarmer_math.duel.step import Stepper
from superfarmer_math.duel.step_kernels import Play
from superfarmer_math.duel.values import DuelValues
from superfarmer_math.model.exchange_table import exchange_table
from superfarmer_math.model.herds import as_array
from superfarmer_math.model.roll_table import roll_table
from superfarmer_math.support.arrays import Integers, Mask
from superfarmer_math.support.progress import report
from superfarmer_math.support.threads import run_one

_ASKED_AT_ONCE = 10_000


def worst_case(values: DuelValues, asker: Asker, threads: int) -> float:
    """The chance that the asker's player is sure of, from a start that has not won."""
    rules, pairs = values.rules, values.pairs
    report("listing the moves")
    stepper = Stepper(moves_of(rules, pairs), threads)
    start = pairs.number(as_array(rules.start), as_array(rules.start))
    survey = _Survey(values, stepper.moves, asker)
    visits = survey.visits_from(start)
    # A first reply: the one that is best against perfect play.
    reply = Play.idle(stepper.moves)
    stepper.best(values.lower, reply, np.empty(stepper.positions))
    contest = Contest.of(values.lower, survey.play, reply, visits)
    prove_lower(stepper, contest)
    prove_close(stepper, contest)
    if asker.seat.number == 0:
        return float(contest.own_step(stepper, contest.other.table, survey.play)[start[0]])
    return float(1.0 - contest.other.table[start[0]])


class _Survey:
    """Follows every game that a player can be drawn into, and writes its choices into `play`."""

    def __init__(self, values: DuelValues, moves: Moves, asker: Asker) -> None:
        self._rules, self._pairs, self._moves, self._asker = (
            values.rules,
            values.pairs,
            moves,
            asker,
        )
        self.play, self._asked = Play.idle(moves), 0

    def visits_from(self, start: Integers) -> Mask:
        """(positions,): where the player can be to move. This is a breadth-first search."""
        moves, every_use = self._moves, self.play.jokers[:0]
        own_turns, own_rolls, other_turns, other_rolls = (_Reached(moves) for _ in range(4))
        (other_turns if self._asker.seat.number else own_turns).marks[start] = True
        while True:
            run_one(lambda: kernels.mark_exchanges(moves, other_turns.new(), other_rolls.marks))
            run_one(
                lambda: kernels.mark_rolls(moves, other_rolls.new(), every_use, own_turns.marks)
            )
            if not len(turns := own_turns.new()):
                return own_turns.marks
            for part in _parts(turns):
                own_rolls.marks[self._exchange(part)] = True
            for part in _parts(own_rolls.new()):
                self._roll(part, other_turns.marks)

    def _exchange(self, positions: Integers) -> Integers:
        """Notes the player's exchanges, and returns the positions that they leave."""
        mine, theirs = self._pairs.herds(positions)
        choices, supply = self._asker.exchanges(mine, theirs), self._pairs.supply(mine, theirs)
        after, _ = exchange_table(self._rules).after(mine, supply, choices)
        targets = self._pairs.number(after, theirs)
        run_one(lambda: kernels.find_options(self._moves, positions, targets, self.play.options))
        self._asked += len(positions)
        report(f"asked about {self._asked:,} pairs of herds")
        return targets

    def _roll(self, positions: Integers, reached: Mask) -> None:
        """Notes the player's uses of the joker, and marks where the rolls lead."""
        moves, jokers = self._moves, self.play.jokers
        holders = positions[moves.holder[positions // moves.cells] >= 0]
        places, outcomes = np.nonzero(_joker_matters(moves, holders))
        for part in _parts(np.arange(len(places))):
            asked = holders[places[part]]
            cases = self._asker.jokers(*self._pairs.herds(asked), outcomes[part])
            rows, cells = np.divmod(asked, moves.cells)
            uses = cases - roll_table(self._rules).first_case[outcomes[part]]
            jokers[moves.holder[rows], outcomes[part], cells] = uses
        run_one(lambda: kernels.mark_rolls(moves, positions, jokers, reached))


class _Reached:
    """The positions that the search has met at one point of the round."""

    def __init__(self, moves: Moves) -> None:
        self._moves = moves
        self.marks, self._taken = np.zeros((2, len(moves.holder) * moves.cells), np.bool_)

    def new(self) -> Integers:
        """Those that were marked since the last call, and in which nobody has won."""
        positions = np.flatnonzero(self.marks ^ self._taken)
        self._taken[positions] = True
        moves, (rows, cells) = self._moves, np.divmod(positions, self._moves.cells)
        won = moves.mine[cells] >= moves.wins_from[rows]
        return positions[~won & (moves.theirs[cells] < moves.lost_from[rows])]


def _joker_matters(moves: Moves, holders: Integers) -> Mask:
    """(n, outcomes): where two uses of the joker lead to different positions."""
    first, branches, maps, first_case, _, _ = moves.rolls
    rows, cells = np.divmod(holders[:, None], moves.cells)
    taken = branches[first[rows] + np.arange(first_case[-1])]
    landings = taken[..., ROW].astype(np.int64) * moves.cells + maps[taken[..., MAP], cells]
    least, most = (way.reduceat(landings, first_case[:-1], 1) for way in (np.minimum, np.maximum))
    return np.asarray(least != most)


def _parts(numbers: Integers) -> list[Integers]:
    return [numbers[n : n + _ASKED_AT_ONCE] for n in range(0, len(numbers), _ASKED_AT_ONCE)]
