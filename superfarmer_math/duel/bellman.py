"""The Bellman update of a duel: from the next player's chances to the mover's, in every position.

With m the mover's herd, o the other's, and F a table of chances of the player to move,

    rolled(m, o)    = 1 if m wins, else the mean over the rolls of 1 - F(o, m after the roll)
    update(F)(m, o) = 0 if o has won, else the largest rolled(m after an exchange, o).

The badger's holder takes the largest over the uses of the joker, inside the mean. A larger F gives
a smaller update(F), and no entry moves by more than F did.

The kernels count in unsigned numbers, which spares numba a test for a negative index. They do
without its `max` and its arrays, which it would have to compile too.
"""

import itertools
from typing import NamedTuple

import numpy as np
from numpy import uint64
from numpy.typing import NDArray

from superfarmer_math.duel.arena import MAP, ROW, WAYS, WON, Arena
from superfarmer_math.duel.pairs import TIE
from superfarmer_math.support.arrays import Floats, Integers, Mask
from superfarmer_math.support.compiling import inline_kernel, kernel
from superfarmer_math.support.threads import run_chunks

POSITIONS_AT_ONCE = 50_000
_WAVES = 16


class PureStrategy(NamedTuple):
    """One player's choices.

    options : (positions,) the place of the exchange among its row's options
    jokers  : (holder rows, outcomes, cells) the place of the joker's use among its outcome's cases
    """

    options: NDArray[np.int16]
    jokers: NDArray[np.int8]

    @classmethod
    def idle(cls, arena: Arena) -> "PureStrategy":
        """No exchange, and no joker in the pairs."""
        jokers = arena.holder.max() + 1, len(arena.rolls.first_case) - 1, arena.cells
        return cls(np.zeros(len(arena.holder) * arena.cells, np.int16), np.zeros(jokers, np.int8))

    def copy(self) -> "PureStrategy":
        return PureStrategy(self.options.copy(), self.jokers.copy())


class Bellman:
    """Shares each update out among threads. Their number never changes a result."""

    def __init__(self, arena: Arena, threads: int) -> None:
        self.arena, self.threads = arena, threads
        self._starts = arena.blocks * arena.cells
        self.positions = int(self._starts[-1])
        cuts = np.searchsorted(self._starts, range(0, self.positions, POSITIONS_AT_ONCE))
        self._chunks = list(itertools.pairwise(sorted({*cuts.tolist(), len(self._starts) - 1})))

    def best(
        self, following: Floats, strategy: PureStrategy, out: Floats, tie: float = TIE
    ) -> float:
        """out = update(following). Each choice of `strategy` that loses more than `tie` is changed.

        Returns the most that one change gained.
        """
        return self._update(self._chunks, following, strategy, True, tie, out)

    def fixed(self, following: Floats, strategy: PureStrategy, out: Floats) -> None:
        """out = update(following), with the choices of `strategy` in place of the best."""
        self._update(self._chunks, following, strategy, False, TIE, out)

    def sweep(self, table: Floats, strategy: PureStrategy) -> None:
        """`best` in place, wave by wave, so that later positions profit from earlier ones."""
        size = max(len(self._chunks) // _WAVES, 2)
        for first in range(0, len(self._chunks), size):
            wave = self._chunks[first : first + size]
            part = table[self._starts[wave[0][0]] : self._starts[wave[-1][1]]]
            updated = np.empty(len(part))
            self._update(wave, table, strategy, True, TIE, updated)
            part[:] = updated

    def _update(
        self,
        chunks: list[tuple[int, int]],
        following: Floats,
        strategy: PureStrategy,
        may_change: bool,
        tie: float,
        out: Floats,
    ) -> float:
        """The update for a run of chunks, each a range of blocks. `out` begins where they do."""
        starts = self._starts - self._starts[chunks[0][0]]

        def of_chunk(chunk: tuple[int, int]) -> float:
            first, end = chunk
            blocks, part = self.arena.blocks[first : end + 1], out[starts[first] : starts[end]]
            scratch = _Scratch.of(self.arena, blocks)
            return _update_blocks(
                self.arena, blocks, following, strategy, may_change, tie, part, scratch
            )

        return max(run_chunks(of_chunk, chunks, self.threads))


class _Scratch(NamedTuple):
    """Room for one call of the kernel. A last column of -inf is where an illegal exchange leads."""

    rolled: Floats  # (rows of the widest block, cells + 1)
    by_map: Floats  # (maps, cells + 1)
    used: Mask  # (maps,)
    best: Floats  # (cells,)

    @classmethod
    def of(cls, arena: Arena, blocks: Integers) -> "_Scratch":
        maps, cells = arena.exchanges.maps.shape
        rolled, by_map = (np.empty((rows, cells + 1)) for rows in (np.diff(blocks).max(), maps))
        rolled[:, cells] = by_map[:, cells] = -np.inf
        return cls(rolled, by_map, np.zeros(maps, np.bool_), np.empty(cells))


@kernel
def _update_blocks(
    arena: Arena,
    blocks: Integers,
    following: Floats,
    strategy: PureStrategy,
    may_change: bool,
    tie: float,
    out: Floats,
    scratch: _Scratch,
) -> float:
    """out = update(following), or the same for the choices of `strategy` unless they `may_change`.

    A choice that another beats by more than `tie` is changed, to the simplest that is as good
    as any. The largest such gain is returned.

    blocks    : (n + 1,) where each of the n blocks to work on begins, and where the last ends
    following : (positions,)
    out       : the positions of those blocks
    """
    cells, theirs = arena.cells, arena.theirs
    first, options, maps, legal_from = arena.exchanges
    rolled, by_map, used, best = scratch
    chosen, gain = strategy.options, 0.0
    for block in range(len(blocks) - 1):
        top, end = blocks[block], blocks[block + 1]
        gained = _roll(arena, top, end, following, strategy.jokers, may_change, tie, rolled)
        gain = gained if gained > gain else gain
        for row in range(top, end):
            lost_from, begin = arena.lost_from[row], first[row]
            updated = out[(row - blocks[0]) * cells :]
            if may_change:
                # Options that share a map are compared whole rows at a time, and then mapped once.
                for option in range(begin, first[row + 1]):
                    to, by = uint64(options[option, ROW] - top), uint64(options[option, MAP])
                    is_first, used[by] = not used[by], True
                    for cell in range(uint64(cells)):
                        so_far, value = by_map[by, cell], rolled[to, cell]
                        by_map[by, cell] = value if is_first or value > so_far else so_far
                for cell in range(cells):
                    best[cell] = 0.0
                for each in range(uint64(len(maps))):
                    if used[each]:
                        used[each] = False
                        for cell in range(uint64(legal_from[each]), uint64(cells)):
                            value = by_map[each, maps[each, cell]]
                            best[cell] = value if value > best[cell] else best[cell]
            for cell in range(uint64(cells)):
                position = uint64(row * cells) + cell
                if theirs[cell] >= lost_from:
                    updated[cell] = 0.0
                    continue
                at = uint64(begin + chosen[position])
                held = rolled[uint64(options[at, ROW] - top), maps[uint64(options[at, MAP]), cell]]
                updated[cell] = best[cell] if may_change else held
                if may_change and best[cell] > held + tie:
                    gain = best[cell] - held if best[cell] - held > gain else gain
                    for option in range(begin, first[row + 1]):
                        value = rolled[options[option, ROW] - top, maps[options[option, MAP], cell]]
                        if value >= best[cell] - tie / 2:
                            chosen[position] = option - begin
                            break
    return gain


@inline_kernel
def _roll(
    arena: Arena,
    top: int,
    end: int,
    following: Floats,
    jokers: NDArray[np.int8],
    may_change: bool,
    tie: float,
    rolled: Floats,
) -> float:
    """The mean over the rolls, for one block. Returns the largest gain by the joker.

    top, end : the block's first row, and the next block's
    rolled   : (rows of the block, cells + 1) gets the means
    """
    first, branches, maps, _, ways, total = arena.rolls
    cells, mine, gain = uint64(arena.cells), arena.mine, 0.0
    for row in range(top, end):
        sums = rolled[row - top]
        for cell in range(cells):
            sums[cell] = 0.0
        if arena.holder[row] >= 0:
            uses = jokers[arena.holder[row]]
            gained = _roll_with_joker(arena, row, following, uses, may_change, tie, sums)
            gain = gained if gained > gain else gain
        else:
            for branch in range(first[row], first[row + 1]):
                start, by = uint64(branches[branch, ROW]) * cells, uint64(branches[branch, MAP])
                weight = ways[branches[branch, WAYS]]
                for cell in range(cells):
                    sums[cell] += weight * (1.0 - following[start + maps[by, cell]])
        wins_from = arena.wins_from[row]
        for cell in range(cells):
            sums[cell] = 1.0 if mine[cell] >= wins_from else sums[cell] / total
    return gain


@inline_kernel
def _roll_with_joker(
    arena: Arena,
    row: int,
    following: Floats,
    jokers: NDArray[np.int8],
    may_change: bool,
    tie: float,
    sums: Floats,
) -> float:
    """Add to sums[cell] the value of every roll of the badger's holder, with the joker's use.

    Returns the largest gain from changing one use.

    jokers : (outcomes, cells) the uses, which are improved if they `may_change`
    sums   : (cells,) in equally likely rolls, still to be divided by their total
    """
    first, branches, maps, first_case, ways, total = arena.rolls
    cells, mine, theirs, gain = uint64(arena.cells), arena.mine, arena.theirs, 0.0
    wins_from, lost_from = arena.wins_from[row], arena.lost_from[row]
    for outcome in range(len(jokers)):
        plain = first[row] + first_case[outcome]
        uses = first_case[outcome + 1] - first_case[outcome]
        weight = ways[branches[plain, WAYS]]
        for cell in range(cells):
            if mine[cell] >= wins_from or theirs[cell] >= lost_from:
                continue
            held, best, best_use = 0.0, 0.0, 0
            for use in range(uses):
                branch = uint64(plain + use)
                start, by = uint64(branches[branch, ROW]) * cells, uint64(branches[branch, MAP])
                value = 1.0 if maps[by, cell] == WON else 1.0 - following[start + maps[by, cell]]
                if use == jokers[outcome, cell]:
                    held = value
                if value > best:
                    best, best_use = value, use
            if may_change and best > held + tie:
                gained, jokers[outcome, cell] = (best - held) * weight / total, best_use
                gain = gained if gained > gain else gain
            sums[cell] += weight * (best if may_change else held)
    return gain
