"""The worst case of a given player: its choices are fixed, and only the other player's are free.

The player is asked about the positions that it can meet from the start, and about no others. Then
the iteration that solves a duel finds the best reply, and proves the chance that is left.
"""

import numpy as np
from numpy.typing import NDArray

from superfarmer_math.duel.arena import MAP, ROW, WON, Arena, arena_of
from superfarmer_math.duel.bellman import Bellman, PureStrategy
from superfarmer_math.duel.pairs import DuelValues
from superfarmer_math.duel.players import Duelist
from superfarmer_math.duel.strategy_iteration import Contest, prove_close, prove_lower
from superfarmer_math.model.herds import as_array
from superfarmer_math.model.policy import Positions
from superfarmer_math.model.roll_table import roll_table
from superfarmer_math.support.arrays import Integers, Mask, distinct
from superfarmer_math.support.compiling import kernel
from superfarmer_math.support.errors import BadInput, StrategyError
from superfarmer_math.support.progress import report
from superfarmer_math.support.threads import run_one

_ASKED_AT_ONCE = 10_000
_HERDS_ONLY = "A guarantee needs a player whose choices depend on the two herds only."


def worst_case(values: DuelValues, duelist: Duelist, threads: int) -> tuple[float, float]:
    """Bounds, up to rounding, on what the player is sure of, from a start that has not won."""
    if duelist.policy.steady_from > 1:
        raise StrategyError(f"This strategy counts turns. {_HERDS_ONLY}")
    rules, pairs = values.rules, values.pairs
    report("listing the moves")
    bellman = Bellman(arena_of(rules, pairs), threads)
    start = pairs.number(as_array(rules.start), as_array(rules.start))
    survey = _Survey(values, bellman.arena, duelist)
    visits = survey.visits_from(start)
    # A first reply: the one that is best against perfect play.
    reply = PureStrategy.idle(bellman.arena)
    bellman.best(values.lower, reply, np.empty(bellman.positions))
    contest = Contest.of(values.lower, survey.strategy, reply, visits)
    prove_lower(bellman, contest)
    own_high, other_low = (table[start].item() for table in prove_close(bellman, contest))
    if duelist.seat.number == 1:
        return 1.0 - contest.other.table[start].item(), 1.0 - other_low
    return contest.own_update(bellman, contest.other.table, survey.strategy)[start].item(), own_high


class _Survey:
    """Follows every game that a player can be drawn into, and notes its choices in `strategy`."""

    def __init__(self, values: DuelValues, arena: Arena, duelist: Duelist) -> None:
        self._rules, self._pairs = values.rules, values.pairs
        self._arena, self._duelist = arena, duelist
        self.strategy, self._asked = PureStrategy.idle(arena), 0

    def visits_from(self, start: Integers) -> Mask:
        """(positions,): where the player can be to move. This is a breadth-first search."""
        arena, every_use = self._arena, self.strategy.jokers[:0]
        own_turns, own_rolls, other_turns, other_rolls = (_Reached(arena) for _ in range(4))
        (other_turns if self._duelist.seat.number else own_turns).marks[start] = True
        while True:
            run_one(lambda: _mark_exchanges(arena, other_turns.new(), other_rolls.marks))
            run_one(lambda: _mark_rolls(arena, other_rolls.new(), every_use, own_turns.marks))
            if not len(turns := own_turns.new()):
                return own_turns.marks
            for part in _parts(turns):
                own_rolls.marks[self._exchange(part)] = True
            for part in _parts(own_rolls.new()):
                self._roll(part, other_turns.marks)

    def _exchange(self, positions: Integers) -> Integers:
        """Notes the player's exchanges, and returns the positions that they leave."""
        mine, theirs = self._pairs.herds(positions)
        at = self._duelist.positions(mine, theirs)
        after, _ = self._duelist.after_exchanges(at, self._choices(at))
        targets = self._pairs.number(after, theirs)
        run_one(lambda: _find_options(self._arena, positions, targets, self.strategy.options))
        self._asked += len(positions)
        report(f"asked about {self._asked:,} pairs of herds")
        return targets

    def _choices(self, at: Positions) -> Integers:
        """(n,): each choice's number. A solo strategy is asked once about each of its herds."""
        places = np.arange(len(at.herds))
        if self._duelist.policy.sees == "herd":
            _, places = distinct(at.herds.astype(np.int64))
            at = at.take(np.unique(places, return_index=True)[1])
        choices = self._duelist.exchanges(at)
        with self._duelist.blamed(at):
            for row in np.flatnonzero(np.bincount(choices.owner) > 1).tolist():
                raise at.failure(row, BadInput(f"It draws its choice at random. {_HERDS_ONLY}"))
        return np.asarray(choices.exchange[places])

    def _roll(self, positions: Integers, reached: Mask) -> None:
        """Notes the player's uses of the joker, and marks where the rolls lead."""
        arena, jokers = self._arena, self.strategy.jokers
        holders = positions[arena.holder[positions // arena.cells] >= 0]
        places, outcomes = np.nonzero(_joker_matters(arena, holders))
        for part in _parts(np.arange(len(places))):
            asked = holders[places[part]]
            at = self._duelist.positions(*self._pairs.herds(asked))
            cases = self._duelist.jokers(at, outcomes[part])
            rows, cells = np.divmod(asked, arena.cells)
            uses = cases - roll_table(self._rules).first_case[outcomes[part]]
            jokers[arena.holder[rows], outcomes[part], cells] = uses
        run_one(lambda: _mark_rolls(arena, positions, jokers, reached))


class _Reached:
    """The positions that the search has met at one point of the round."""

    def __init__(self, arena: Arena) -> None:
        self._arena = arena
        self.marks, self._taken = np.zeros((2, len(arena.holder) * arena.cells), np.bool_)

    def new(self) -> Integers:
        """Those that were marked since the last call, and in which nobody has won."""
        positions = np.flatnonzero(self.marks ^ self._taken)
        self._taken[positions] = True
        arena, (rows, cells) = self._arena, np.divmod(positions, self._arena.cells)
        won = arena.mine[cells] >= arena.wins_from[rows]
        return positions[~won & (arena.theirs[cells] < arena.lost_from[rows])]


def _joker_matters(arena: Arena, holders: Integers) -> Mask:
    """(n, outcomes): where two uses of the joker lead to different positions."""
    first, branches, maps, first_case, _, _ = arena.rolls
    rows, cells = np.divmod(holders[:, None], arena.cells)
    taken = branches[first[rows] + np.arange(first_case[-1])]
    landings = taken[..., ROW].astype(np.int64) * arena.cells + maps[taken[..., MAP], cells]
    least, most = (way.reduceat(landings, first_case[:-1], 1) for way in (np.minimum, np.maximum))
    return np.asarray(least != most)


def _parts(numbers: Integers) -> list[Integers]:
    return [numbers[n : n + _ASKED_AT_ONCE] for n in range(0, len(numbers), _ASKED_AT_ONCE)]


@kernel
def _find_options(
    arena: Arena, positions: Integers, targets: Integers, chosen: NDArray[np.int16]
) -> None:
    """chosen[position] = the place among its row's options of the first that leaves its target.

    positions, targets : (n,) before and after an exchange
    """
    first, options, maps, _ = arena.exchanges
    cells = arena.cells
    for n in range(len(positions)):
        (row, cell), (to, at) = divmod(positions[n], cells), divmod(targets[n], cells)
        for option in range(first[row], first[row + 1]):
            if options[option, ROW] == to and maps[options[option, MAP], cell] == at:
                chosen[positions[n]] = option - first[row]
                break


@kernel
def _mark_exchanges(arena: Arena, positions: Integers, reached: Mask) -> None:
    """Mark in `reached`, which is (positions,), what every legal choice leaves of these."""
    first, options, maps, _ = arena.exchanges
    cells = arena.cells
    for position in positions:
        row, cell = divmod(position, cells)
        for option in range(first[row], first[row + 1]):
            at = maps[options[option, MAP], cell]
            if at < cells:
                reached[options[option, ROW] * cells + at] = True


@kernel
def _mark_rolls(arena: Arena, positions: Integers, jokers: NDArray[np.int8], reached: Mask) -> None:
    """Mark in `reached`, which is (positions,), the next player's positions after every roll.

    jokers : as in `PureStrategy`; or empty, for every use of the joker
    """
    first, branches, maps, first_case, _, _ = arena.rolls
    cells, holders = arena.cells, arena.holder
    for position in positions:
        row, cell = divmod(position, cells)
        chooses = holders[row] >= 0 and len(jokers) > 0
        for n in range(len(first_case) - 1 if chooses else first[row + 1] - first[row]):
            branch = first[row] + (first_case[n] + jokers[holders[row], n, cell] if chooses else n)
            offset = maps[branches[branch, MAP], cell]
            if offset != WON:
                reached[branches[branch, ROW] * cells + offset] = True
