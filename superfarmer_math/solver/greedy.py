"""The greedy choice of a solved table, compiled. `ValueTable.best_choices` is its definition.

    best choice(herd) = the first legal one with W(herd after it) <= the least such W + tolerance

W is the mean solved value after a solo roll. There are two ways, each far quicker at its own job:

- `fill_choices` answers for many solo herds, with the W that one Bellman step leaves behind.
- `Greedy` answers for the herds that games meet, with any stock, and finds each W when needed.
"""

import threading
import weakref
from typing import Any, NamedTuple

import numpy as np

from superfarmer_math.game.checks import refuse_several_exchanges
from superfarmer_math.game.herd import Herd, from_counts
from superfarmer_math.game.pieces import BADGER, RABBIT
from superfarmer_math.model.exchange_table import ILLEGAL
from superfarmer_math.model.grid import Axes, RollSteps, axes_of, roll_steps
from superfarmer_math.model.herds import Herds, as_array
from superfarmer_math.solver.bellman import Bellman, Scope
from superfarmer_math.solver.roll_kernels import best_landing, land
from superfarmer_math.solver.values import ValueTable, per_table
from superfarmer_math.support import progress
from superfarmer_math.support.arrays import Floats, Indices, Integers
from superfarmer_math.support.compiling import inline_kernel, kernel
from superfarmer_math.support.errors import BadInput
from superfarmer_math.support.threads import ProcessLock, run_chunks, run_one, thread_count

_MOST_REMEMBERED = 100_000
_ROWS_AT_ONCE = 2048
SHORTLIST = 31
MEAN_SLOTS, SHORTLIST_SLOTS = 1 << 19, 1 << 15
_SCATTER = 2_654_435_761
_MARGIN = 1 + 1e-6  # Far more than the error of any solved value.


class _PerThread(threading.local):
    def __init__(self, cases: int, choices: int) -> None:
        self.scratch = _scratch_for(cases, choices)


class Greedy:
    """Choices are numbered as in the game's `ExchangeTable`."""

    def __init__(self, table: ValueTable) -> None:
        rules, grid, exchanges = table.rules, table.grid, table.exchanges
        refuse_several_exchanges(rules, "A player that numbers the actions")
        self.choices, self._tolerance = exchanges.choices, table.tolerance
        self._own = _PerThread(len(roll_steps(rules).keeps_joker), len(self.choices))
        self._box, self._asked = rules.box, exchanges.asked
        self._usual: dict[Herd, tuple[int, Herd]] = {}
        # Without a dog a player may lose animals and so earn the badger: then less can be more.
        self._more_is_better = not (rules.badger and rules.short_exchanges)
        self._exchanges = _Exchanges(exchanges.give, exchanges.line, exchanges.arrivals, grid.radix)
        core, values = _frozen(table.core), _frozen(table.values)
        self._values = _Values(
            axes_of(grid), roll_steps(rules), core, values, float(table.wins_next)
        )
        run_one(lambda: self.best_choices(as_array(), as_array()))  # Ctrl-C can leave a compile.

    def best_choices(self, herds: Herds, supply: Herds) -> Integers:
        """(n,) from two (n, 8): each herd's best choice, ties broken as in `ValueTable`."""
        out = np.empty(len(herds), np.int64)
        tables = self._exchanges, self._values, self._own.scratch
        herds, supply = (np.ascontiguousarray(each.T, np.int16) for each in (herds, supply))
        _best_choices(herds, supply, self._tolerance, self._more_is_better, *tables, out)
        return out

    def usual_choice(self, herd: Herd, stock: Herd) -> int | None:
        """The herd's best choice when alone, if this stock leaves that as it is. It is quick."""
        if not self._more_is_better:
            return None
        if (known := self._usual.get(herd)) is None:
            if len(self._usual) >= _MOST_REMEMBERED:
                self._usual.clear()
            alone = self._box.replace(badger=herd.badger) - herd
            values = self.values(herd, alone)
            tied = np.flatnonzero(values <= values.min() + self._tolerance)
            needed = np.minimum(self._asked[:, tied].max(axis=1), alone.counts)
            known = self._usual[herd] = int(tied[0]), from_counts(tuple(needed.tolist()))
        return known[0] if stock.holds(known[1]) else None

    def values(self, herd: Herd, supply: Herd) -> Floats:
        """The mean value after each choice and the roll that follows; inf if it is illegal."""
        scratch = self._own.scratch
        scratch.counts[:2] = herd.counts, supply.counts
        _weigh(scratch.counts[1], self._exchanges, self._values, scratch)
        return scratch.values.copy()


def _frozen(array: Any) -> Any:
    """A read-only view, so that a table loaded from a file needs no second compile."""
    view = np.asarray(array).view()
    view.flags.writeable = False
    return view


greedy_of = per_table(Greedy)


class _Exchanges(NamedTuple):
    """The arrays of an `ExchangeTable`, and the grid's radix."""

    give: Herds  # (8, choices)
    line: Indices  # (8, choices) where a choice's arrivals of a piece begin
    arrivals: Herds  # at line + supply, how many arrive; negative if it is illegal to ask
    radix: Integers  # (8,) a herd's code is `counts @ radix`


class _Values(NamedTuple):
    """The arrays of a `ValueTable`, with its grid and its roll."""

    axes: Axes
    steps: RollSteps
    core: Indices
    values: Floats
    wins_next: float


class _Scratch(NamedTuple):
    """One thread's two caches, of 24 MB at the most, and its room to work in.

    Neither cache can change an answer. In each, a herd has one slot, picked by a hash of its code,
    and the latest herd to fall there takes it over. A slot holds the code plus 1, and then

    means      : (MEAN_SLOTS, 2) the herd's W
    shortlists : (SHORTLIST_SLOTS, 2 * SHORTLIST + 2) its best choices with a stock to itself, as
                 pairs of a value and a choice; the last entry is unused
    """

    means: Floats
    shortlists: Floats
    landed: Integers  # (cases,)
    counts: Integers  # (3, 8) a herd, its supply, and the supply that it would have alone
    values: Floats  # (choices,)


def _scratch_for(cases: int, choices: int) -> _Scratch:
    means, shortlists = np.zeros((MEAN_SLOTS, 2)), np.zeros((SHORTLIST_SLOTS, 2 * SHORTLIST + 2))
    landed, counts = np.empty(cases, np.int64), np.empty((3, 8), np.int64)
    return _Scratch(means, shortlists, landed, counts, np.empty(choices))


@kernel
def _mean_after_roll(code: int, table: _Values, landed: Integers) -> float:
    """W of the herd with this code, or 0 if it has won."""
    axes, steps, core, values, wins_next = table
    row, held = code // axes.sizes[RABBIT], code % axes.sizes[RABBIT]
    if held >= axes.wins_from[row]:
        return 0.0
    guard, badger = land(row, axes, steps.row_step, landed)
    herd, total = (held, guard, badger, landed, landed), 0.0
    for outcome in range(len(steps.weights)):
        value, _, _ = best_landing(outcome, herd, axes, steps, None, core, values, wins_next)
        total += steps.weights[outcome] * value
    return total / steps.denominator


@inline_kernel
def _value(
    choice: int, supply: Integers, exchanges: _Exchanges, table: _Values, scratch: _Scratch
) -> float:
    """W after an affordable choice of the herd in `scratch`, or inf if the stock forbids it."""
    (give, line, arrivals, radix), herd, means = exchanges, scratch.counts[0], scratch.means
    code, short, brings = herd[BADGER] * radix[BADGER], False, False
    for animal in range(BADGER):
        got = arrivals[line[animal, choice] + supply[animal]]
        short, brings = short | (got < 0), brings | (got > 0)
        code += (herd[animal] - give[animal, choice] + got) * radix[animal]
    if choice and (short or not brings):
        return np.inf
    slot = (code * _SCATTER >> 12) & (MEAN_SLOTS - 1)
    if means[slot, 0] != code + 1:
        means[slot, 0], means[slot, 1] = code + 1, _mean_after_roll(code, table, scratch.landed)
    return means[slot, 1]  # type: ignore[no-any-return]


@kernel
def _weigh(supply: Integers, exchanges: _Exchanges, table: _Values, scratch: _Scratch) -> None:
    """Fills `scratch.values` with W after each choice of its herd, or inf if that is illegal."""
    give, out = exchanges.give, scratch.values
    for choice in range(len(out)):
        out[choice] = 0.0
    for animal in range(BADGER):
        held = scratch.counts[0, animal]
        for choice in range(len(out)):
            out[choice] = np.inf if give[animal, choice] > held else out[choice]
    for choice in range(len(out)):
        if not out[choice]:
            out[choice] = _value(choice, supply, exchanges, table, scratch)


@inline_kernel
def _shortlist(values: Floats, out: Floats) -> None:
    """Fills `out` with the least values in rising order, each followed by its choice.

    Ties keep their order, and places left over get the choice -1.

    values : (choices,) from `_weigh`
    out    : (2 * SHORTLIST or more,)
    """
    for place in range(SHORTLIST):
        out[2 * place], out[2 * place + 1] = np.inf, -1
    for choice in range(len(values)):
        place = SHORTLIST - 1
        if values[choice] < out[2 * place]:
            while place and values[choice] < out[2 * place - 2]:
                out[2 * place], out[2 * place + 1] = out[2 * place - 2], out[2 * place - 1]
                place -= 1
            out[2 * place], out[2 * place + 1] = values[choice], choice


@kernel
def _best_choices(
    herds: Herds,
    supplies: Herds,
    tolerance: float,
    more_is_better: bool,
    exchanges: _Exchanges,
    table: _Values,
    scratch: _Scratch,
    out: Integers,
) -> None:
    """For each herd, the first choice within `tolerance` of the best that its stock allows.

    If `more_is_better`, more animals are never worse, so a shared stock can only make a choice
    worse than it is alone. Then the search goes down the herd's shortlist, and stops at the first
    choice that even alone is worse than the best found. Otherwise it weighs every choice.

    herds, supplies : (8, n) what each player holds, and what is left in their stock
    out             : (n,) filled with the choices
    """
    _, shortlists, _, counts, values = scratch
    herd, supply, alone = counts[0], counts[1], counts[2]
    sizes, radix, count = table.axes.sizes, exchanges.radix, len(values)
    for game in range(len(out)):
        code = 0
        for piece in range(8):
            herd[piece], supply[piece] = herds[piece, game], supplies[piece, game]
            alone[piece] = sizes[piece] - 1 - herd[piece]
            code += herd[piece] * radix[piece]
        chosen = -1
        if more_is_better:
            slot = (code * _SCATTER >> 12) & (SHORTLIST_SLOTS - 1)
            if shortlists[slot, 0] != code + 1:
                _weigh(alone, exchanges, table, scratch)
                _shortlist(values, shortlists[slot, 1:])
                shortlists[slot, 0] = code + 1
            best = np.inf
            for place in range(SHORTLIST):
                value_alone = shortlists[slot, 1 + 2 * place]
                choice = int(shortlists[slot, 2 + 2 * place])
                if best == 0 or value_alone > (best + tolerance) * _MARGIN:
                    chosen = count
                    for earlier in range(place):
                        choice = int(shortlists[slot, 2 + 2 * earlier])
                        if values[choice] <= best + tolerance:
                            chosen = min(chosen, choice)
                    break
                if choice < 0:
                    break
                values[choice] = _value(choice, supply, exchanges, table, scratch)
                best = min(best, values[choice])
        if chosen < 0:
            _weigh(supply, exchanges, table, scratch)
            best, chosen = np.inf, 0
            for choice in range(count):
                best = min(best, values[choice])
            while values[chosen] > best + tolerance:
                chosen += 1
        out[game] = chosen


class _ChoiceSteps(NamedTuple):
    """The solo choices on the grid, in the order that breaks ties. Negative means illegal."""

    row_step: Integers  # (lines, choices) what each count of each piece adds to the new row
    row_given: Integers  # (choices,) how far the row falls if nothing arrives
    rabbits_after: Integers  # (rabbits, choices)
    rabbits_given: Integers  # (choices,)


class _CoreChoices:
    """Finds solo choices by a Bellman step, for tables of one game that share a tie-breaker."""

    def __init__(self, table: ValueTable, second: ValueTable | None) -> None:
        grid, exchanges = table.grid, table.exchanges
        self._bellman = bellman = Bellman(table.rules, table.restriction, thread_count(None))
        if not np.array_equal(bellman.core, table.core):  # The kernels check no index.
            raise BadInput("This solution does not store the herds of its rules. Solve them again.")
        after = [exchanges.of_piece(piece, size) for piece, size in enumerate(grid.sizes)]
        lines = [
            np.where(counts == ILLEGAL, -grid.herds, counts * stride)
            for counts, stride in zip(after, grid.strides, strict=True)
        ]
        given = exchanges.give.astype(np.int64)
        self._steps = _ChoiceSteps(
            np.concatenate(lines), grid.strides @ given, after[RABBIT], given[RABBIT]
        )
        self._second, self._lock = (np.zeros(0), 0.0), ProcessLock()
        if second:
            self._least(second, bellman.whole)
            self._second = bellman.rolling.copy(), float(second.tolerance)

    def fill(self, table: ValueTable, cells: Integers | None, out: Indices) -> None:
        bellman, count = self._bellman, len(self._steps.row_given)
        with self._lock.here():
            scope = bellman.whole if cells is None else bellman.scope_of(cells)
            asked, limits = slice(None) if cells is None else cells, np.full(bellman.size, -np.inf)
            limits[asked] = table.tied_up_to(self._least(table, scope)[asked])
            layout = axes_of(table.grid), self._steps, bellman.core, bellman.rolled_from
            tables = *layout, bellman.rolling, limits, *self._second
            rows = scope.choosing[:, 0].astype(np.int64)
            run_chunks(
                lambda part: _first_ties(part, *tables, np.empty((3, count), np.int64), out),
                np.array_split(rows, len(rows) // _ROWS_AT_ONCE + 1),
                bellman.threads,
            )

    def _least(self, table: ValueTable, scope: Scope) -> Floats:
        least = np.empty(self._bellman.size)
        self._bellman.step(scope, np.array(table.values), table.wins_next, 0.0, least, table.won)
        return least


_shared: weakref.WeakKeyDictionary[ValueTable, _CoreChoices] = weakref.WeakKeyDictionary()


def fill_choices(table: ValueTable, cells: Integers, out: Indices) -> None:
    """Writes into `out`, (core,), the solo choices that `ValueTable` makes in these rising cells.

    A table with a tie-breaker serves one turn of many, so it answers no more than it is asked. Any
    other answers for its whole core.
    """
    with progress.working("Finding the best exchanges"):
        if not (second := table.second()):
            return _CoreChoices(table, None).fill(table, None, out)
        if second not in _shared:
            _shared[second] = _CoreChoices(table, second)
        return _shared[second].fill(table, cells, out)


@kernel
def _first_ties(
    rows: Integers,
    axes: Axes,
    steps: _ChoiceSteps,
    core: Indices,
    rolled_from: Indices,
    rolling: Floats,
    limits: Floats,
    second: Floats,
    tolerance: float,
    scratch: Integers,
    out: Indices,
) -> None:
    """For each core herd in these rows, the first legal solo choice whose W is within its limit.

    core, rolled_from : (rows + 1,) where each row starts in `limits` and `out`, and in `rolling`
    rolling           : W of every herd that a choice in the core can leave
    limits, out       : (core,) the least W of the herd's choices plus a tie, or -inf to skip it;
                        filled with the choice
    second            : empty, or another W. Then a choice must also win at once, or else be within
                        `tolerance` of the least of these among the tied
    scratch           : (3, choices)
    """
    sizes, first, _, wins_from = axes
    row_step, row_given, rabbits_after, rabbits_given = steps
    targets, tied, leaves = scratch[0], scratch[1], scratch[2]
    for row in rows:
        rest = row
        for choice in range(len(targets)):
            targets[choice] = 0
        for piece in range(RABBIT + 1, BADGER + 1):
            line, rest = first[piece] + rest % sizes[piece], rest // sizes[piece]
            for choice in range(len(targets)):
                targets[choice] += row_step[line, choice]
        for held in range(core[row + 1] - core[row]):
            cell, count, least = core[row] + held, 0, np.inf
            if limits[cell] == -np.inf:
                continue
            tied[0] = 0
            for choice in range(len(targets)):
                target, rabbits = targets[choice], rabbits_after[held, choice]
                if target < 0 or rabbits < 0:
                    continue
                arrives = target > row - row_given[choice] or rabbits > held - rabbits_given[choice]
                if (arrives or choice == 0) and rolling[rolled_from[target] + rabbits] <= limits[
                    cell
                ]:
                    tied[count], leaves[count] = choice, rolled_from[target] + rabbits
                    if not len(second) or rabbits >= wins_from[target]:
                        tied[0], count = choice, 0
                        break
                    least, count = min(least, second[leaves[count]]), count + 1
            place = 0
            while place < count and second[leaves[place]] > least + tolerance:
                place += 1
            out[cell] = tied[place]
