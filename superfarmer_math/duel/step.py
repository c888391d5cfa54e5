"""One turn backwards, for every position: from the next player's chances to the mover's.

With m the mover's herd, o the other's, and F a table of chances of the player to move,

    rolled(m, o)  = 1 if m wins, else the mean over the rolls of 1 - F(o, m after the roll)
    step(F)(m, o) = 0 if o has won, else the largest rolled(m after an exchange, o).

The badger's holder takes the largest over the uses of the joker, inside the mean. A larger F gives
a smaller step(F), and no entry moves by more than F did.
"""

import itertools

import numpy as np

from superfarmer_math.duel import step_kernels as kernels
from superfarmer_math.duel.move_kernels import Moves
from superfarmer_math.duel.step_kernels import Play, Scratch
from superfarmer_math.duel.values import TIE
from superfarmer_math.support.arrays import Floats
from superfarmer_math.support.threads import run_chunks

POSITIONS_AT_ONCE = 50_000
_WAVES = 16


class Stepper:
    """Shares each step out among threads. Their number never changes a result."""

    def __init__(self, moves: Moves, threads: int) -> None:
        self.moves, self.threads = moves, threads
        self._starts = moves.blocks * moves.cells
        self.positions = int(self._starts[-1])
        cuts = np.searchsorted(self._starts, range(0, self.positions, POSITIONS_AT_ONCE))
        self._chunks = list(itertools.pairwise(sorted({*cuts.tolist(), len(self._starts) - 1})))

    def best(self, following: Floats, play: Play, out: Floats, tie: float = TIE) -> float:
        """out = step(following). Each choice of `play` that loses more than `tie` is changed.

        Returns the most that one change gained.
        """
        return self._step(self._chunks, following, play, True, tie, out)

    def fixed(self, following: Floats, play: Play, out: Floats) -> None:
        """out = step(following), with the choices of `play` in place of the best."""
        self._step(self._chunks, following, play, False, TIE, out)

    def sweep(self, table: Floats, play: Play) -> None:
        """`best` in place, wave by wave, so that later positions profit from earlier ones."""
        size = max(len(self._chunks) // _WAVES, 2)
        for first in range(0, len(self._chunks), size):
            wave = self._chunks[first : first + size]
            part = table[self._starts[wave[0][0]] : self._starts[wave[-1][1]]]
            stepped = np.empty(len(part))
            self._step(wave, table, play, True, TIE, stepped)
            part[:] = stepped

    def _step(
        self,
        chunks: list[tuple[int, int]],
        following: Floats,
        play: Play,
        may_change: bool,
        tie: float,
        out: Floats,
    ) -> float:
        """The step for a run of chunks, each a range of blocks. `out` begins where they do."""
        starts = self._starts - self._starts[chunks[0][0]]

        def of_chunk(chunk: tuple[int, int]) -> float:
            first, end = chunk
            blocks, part = self.moves.blocks[first : end + 1], out[starts[first] : starts[end]]
            scratch = Scratch.of(self.moves, blocks)
            return kernels.step(self.moves, blocks, following, play, may_change, tie, part, scratch)

        return max(run_chunks(of_chunk, chunks, self.threads))
