"""`SolvedPlay`: all that a solution, a plan, a deadline, a reply and a sweep have in common.

Each of them plays greedily for tables of values. A subclass says only which tables decide in which
turn, and what its figures are.
"""

from __future__ import annotations

import abc
import sys
import weakref
from collections.abc import Iterator
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from superfarmer_math.game.checks import (
    Others,
    herd_among,
    herd_or_start,
    read_dice,
    refuse_several_exchanges,
)
from superfarmer_math.game.exchange import Exchange
from superfarmer_math.game.herd import NOTHING, Herd, HerdLike, as_herd
from superfarmer_math.game.pieces import RABBIT, display_name
from superfarmer_math.game.roll import Dice
from superfarmer_math.game.rules import Rules
from superfarmer_math.game.turn import most_exchanges
from superfarmer_math.model.answers import Objects, as_objects
from superfarmer_math.model.exchange_table import UNRESTRICTED, Restriction
from superfarmer_math.model.grid import winning_bits
from superfarmer_math.model.herds import Herds, as_array, box_beside, wins
from superfarmer_math.model.policy import Choices, Policy, Positions, each_turn, read_turn
from superfarmer_math.model.roll_table import roll_table
from superfarmer_math.solver import advice, several
from superfarmer_math.solver.advice import Choice, Ranking
from superfarmer_math.solver.values import ValueTable, per_table
from superfarmer_math.support import progress
from superfarmer_math.support.arrays import Floats, Integers
from superfarmer_math.support.errors import BadInput, whole_number
from superfarmer_math.support.listing import Listing
from superfarmer_math.support.threads import cached_property

if TYPE_CHECKING:
    from superfarmer_math.chain.distribution import TurnDistribution
    from superfarmer_math.chain.markov import MarkovChain

MOST_WEIGHED_SINGLY = 1500
"""Weighing this many herds takes about as long as a step over the whole classic core.

The tables of a play's many turns share their steps, each over only the rows that are asked about.
There a tenth as many herds pay for one.
"""

_UNKNOWN = -1
_BITS_AT_ONCE = 1 << 20


class Decider(NamedTuple):
    """A table of the values after a turn. With a `limit`, it decides if its best is less."""

    table: ValueTable
    limit: float | None = None
    bound: several.Bound | None = None  # Shortens a search among several exchanges.
    for_many: bool = False  # Remembers its choices, and finds them all at once if many are asked.

    def best(self, herds: Herds, others: Herd = NOTHING, made: int = 0) -> tuple[Objects, Floats]:
        """Each herd's best exchange or net, and the mean value after it if there is a limit."""
        table, limit, bound, for_many = self
        box = box_beside(table.rules, others)
        if table.rules.exchanges_per_turn != 1 or made:
            found = several.best(table, herds, box, made, bound)
            return as_objects(found.exchanges), found.values
        many = for_many and not others
        numbers = best_actions_of(table)(herds) if many else table.best_choices(herds, others)
        chosen = table.exchanges.objects[numbers]
        if limit is None:
            return chosen, np.empty(0)
        leaves, _ = table.exchanges.after(herds, np.maximum(box - herds, 0), numbers)
        return chosen, table.of_rolls(leaves)


class SolvedPlay(Policy):
    """A play that was solved for every herd. It is a strategy: call it with a herd.

    Its methods share these parameters.

    Parameters
    ----------
    herd : Herd, str or mapping, optional
        What the player holds at the start of a turn. By default `rules.start`.
    turn : int, optional
        The turn, from 1. It matters only to a play that counts turns, such as a deadline's.
    others : Herd or list of Herd, optional
        What the other players hold, and the stock therefore lacks. The exchanges that this stock
        allows are still ranked by their solo value.
    made : int, optional
        How many of this turn's exchanges are made already.

    Attributes
    ----------
    rules : Rules
        The game that was solved.
    never_get, never_give : tuple of str
        The animals that it may not ask for, and those that it may not hand over.
    """

    own_joker = True

    def __init__(
        self, rules: Rules, restriction: Restriction = UNRESTRICTED, steady_from: int = 1
    ) -> None:
        self.rules, self.steady_from = rules, steady_from
        self.never_get, self.never_give = restriction
        self._last_chain: tuple[Herd, MarkovChain] | None = None

    @abc.abstractmethod
    def _deciders(self, turn: int) -> Iterator[Decider]:
        """A turn's tables. What one leaves undecided goes to the next. The last has no limit."""

    def _advice(self, herd: Herd, turn: int, others: Herd, made: int) -> Listing[Any]:
        """`advise`, in expected turns unless the play has figures of its own."""
        ranking = self._ranked(herd, turn, others, made)
        return self._listed(Choice, ranking._replace(values=1 + ranking.values), herd, others)

    def _check_answer(self, herd: Herd) -> None:
        """Raises `NoAnswer` if no choice of this herd is better than another."""

    def best_exchange(
        self,
        herd: HerdLike | None = None,
        *,
        turn: int = 1,
        others: Others = NOTHING,
        made: int = 0,
    ) -> Exchange | None:
        """The best exchange, or the net of several, or None if it is best to make none.

        Ties, up to rounding, go to no exchange and then to the simplest. A play that counts turns
        first gives them to the quickest win. It raises `NoAnswer` if the herd's value is infinite,
        as it is where no strategy is sure to win.
        """
        herd, turn, others, made = self._position(herd, turn, others, made)
        best: Exchange | None = self._exchanges(as_array(herd), turn, others, made)[0]
        return best

    def advise(
        self,
        herd: HerdLike | None = None,
        *,
        turn: int = 1,
        others: Others = NOTHING,
        made: int = 0,
    ) -> Listing[Any]:
        """Every legal choice, best first, with its figure and what it loses against the best."""
        return self._advice(*self._position(herd, turn, others, made))

    def best_joker(
        self, herd: HerdLike, blue: str, orange: str, *, turn: int = 1, others: Others = NOTHING
    ) -> str | None:
        """The species that the badger should count as, once `herd` has rolled these faces.

        None leaves it out of the pairs: it gains nothing there, or it completes the winning set.
        """
        herd, others = herd_among(self.rules, as_herd(herd), others)
        box = Herd(*box_beside(self.rules, others).tolist())
        dice, turn = read_dice(self.rules, blue, orange), read_turn(turn, self.steady_from)
        return self._joker(herd, dice, box, turn)

    def chain(self, herd: HerdLike | None = None) -> MarkovChain:
        """The Markov chain of this play, on the herds that it can reach."""
        from superfarmer_math.chain.build import follow  # It loads scipy.

        herd, last = herd_or_start(self.rules, herd), self._last_chain
        if last is None or last[0] != herd:
            with progress.working("Following the best play"):
                last = self._last_chain = herd, follow(self, herd)
        return last[1]

    def turns(self, herd: HerdLike | None = None) -> TurnDistribution:
        """The distribution of the game's length under this play."""
        return self.chain(herd).turns()

    def __call__(self, herd: HerdLike, turn: int | None = None) -> Exchange | None:
        """As a strategy, it makes no exchange where `best_exchange` has no answer."""
        herds, turn = as_array(herd_or_start(self.rules, herd)), read_turn(turn, self.steady_from)
        best: Exchange | None = self._exchanges(herds, turn)[0]
        return best

    def exchanges(self, at: Positions) -> Choices:
        chosen = np.empty(len(at.herds), object)
        for turn, rows in each_turn(at, self.steady_from):
            chosen[rows] = self._exchanges(at.herds[rows].astype(np.int64), turn)
        return Choices.certain(chosen)

    def joker_for(self, herd: Herd, dice: Dice, box: Herd, turn: int, part: int) -> str | None:
        # Until it is seated, it sees no stock.
        return self._joker(herd, dice, self.rules.box, turn)

    def _exchanges(self, herds: Herds, turn: int, others: Herd = NOTHING, made: int = 0) -> Objects:
        """(n,): the choice of each of (n, 8) herds."""
        chosen, rows = np.full(len(herds), None, object), np.arange(len(herds))
        for decider in self._deciders(turn):
            chosen[rows], values = decider.best(herds[rows], others, made)
            if decider.limit is None or not len(rows := rows[values >= decider.limit]):
                break
        return chosen

    def _joker(self, herd: Herd, dice: Dice, box: Herd, turn: int) -> str | None:
        for table, limit, *_ in self._deciders(min(turn, self.steady_from)):
            joker, value = table.best_joker_and_value(herd, dice, box)
            if limit is None or value < limit:
                break
        return joker

    def _ranked(self, herd: Herd, turn: int, others: Herd, made: int) -> Ranking:
        for table, limit, *_ in self._deciders(turn):
            ranking = advice.ranked(table, herd, others, made)
            if limit is None or (ranking.values[:1] < limit).all():
                break
        return ranking

    def _listed(
        self,
        kind: type[Any],
        ranking: Ranking,
        herd: Herd,
        others: Herd,
        aim: str = "",
        *notes: str,
    ) -> Listing[Any]:
        """Rows of this kind, under a caption with the aim and all that a reader must know."""
        title = f"Choices with {herd}" + (aim and f", {aim}")
        lines = [title, *advice.notes(self.rules, herd, others), *notes]
        return ranking.listed(kind, "\n".join(lines))

    def _position(
        self, herd: HerdLike | None, turn: int, others: Others, made: int
    ) -> tuple[Herd, int, Herd, int]:
        """The arguments of a question about the best choice, checked."""
        made = whole_number(made, "The number of exchanges made")
        if made > (most := most_exchanges(self.rules)):
            raise BadInput(f"The rules allow at most {most} in a turn, so made= cannot be {made}.")
        self._check_answer(herd := herd_or_start(self.rules, herd))
        herd, others = herd_among(self.rules, herd, others)
        # Past `steady_from` the choices stay the same, but a plan's figures still count the turn.
        turn = read_turn(turn, self.steady_from if turn is None else sys.maxsize)
        return herd, turn, others, made

    def _game_in_words(self) -> str:
        limits = [f"never getting a {display_name(animal)}" for animal in self.never_get]
        limits += [f"never giving a {display_name(animal)}" for animal in self.never_give]
        return ", ".join([repr(self.rules), *limits])

    def __getstate__(self) -> dict[str, Any]:
        return vars(self) | {"_last_chain": None}


class BestActions:
    """`ValueTable.best_choices` for millions of solo herds, without weighing every choice of each.

    Outside the core some choice wins at once, and the first that does is best. Inside, answers are
    remembered, and once many are asked for, one Bellman step finds them all.
    """

    def __init__(self, table: ValueTable) -> None:
        refuse_several_exchanges(table.rules, "A call that numbers the actions")
        self._table: ValueTable = weakref.proxy(table)
        self._weighed = 0
        self._of_core = np.full(len(table.values), _UNKNOWN, np.int32)

    def __call__(self, herds: Herds) -> Integers:
        """(n,) from (n, 8). A herd that has won, or that is not sure to win, gets 0."""
        table, best = self._table, np.zeros(len(herds), np.int64)
        if not table.grid.winning_sets:
            return best
        unwon = np.flatnonzero(~wins(table.rules, herds, has_joker=False))
        inside = table.in_core(herds := herds[unwon])
        best[unwon[inside]] = self._in_core(herds[inside])
        best[unwon[~inside]] = self._first_wins(herds[~inside])
        return best

    def _in_core(self, herds: Herds) -> NDArray[np.int32]:
        table = self._table
        cells = table.core[herds @ table.grid.strides] + herds[:, RABBIT]
        asked = np.flatnonzero(self._of_core[cells] == _UNKNOWN)
        new, first = np.unique(cells[asked], return_index=True)
        self._weighed += len(new) * (10 if table.tie_breaker else 1)
        if len(new) and self._weighed > MOST_WEIGHED_SINGLY:
            from superfarmer_math.solver.greedy import fill_choices  # It loads numba.

            fill_choices(table, new, self._of_core)
            self._weighed = 0
        else:
            self._of_core[new] = table.best_choices(herds[asked[first]])
        return np.asarray(self._of_core[cells])

    def _first_wins(self, herds: Herds) -> Integers:
        table, first = self._table, np.empty(len(herds), np.int64)
        if self._a_roll_may_tie_with_a_win():
            return table.best_choices(herds)
        sets, choices = len(table.grid.winning_sets), len(table.exchanges.choices)
        step = max(_BITS_AT_ONCE // (sets * choices), 1)
        for start in range(0, len(herds), step):
            lines = (herds[start : start + step] + table.grid.first[:-1]).T
            bits = np.bitwise_and.reduce(self._winning_bits.take(lines, axis=0), axis=0)
            winning = np.unpackbits(bits.view(np.uint8), axis=1, count=sets * choices).view(bool)
            first[start : start + step] = winning.reshape(-1, sets, choices).any(axis=1).argmax(1)
        return first

    def _a_roll_may_tie_with_a_win(self) -> bool:
        """False if every roll has a chance to fail that is larger than a tie.

        A herd that must roll lacks an animal, or two if it holds the joker. Dice that each have
        more kinds of face than that can both miss them.
        """
        rules = self._table.rules
        faces = min(len(rules.blue_die), len(rules.orange_die))
        return (
            faces <= 1 + rules.badger or self._table.tolerance >= 1 / roll_table(rules).denominator
        )

    @cached_property
    def _winning_bits(self) -> NDArray[np.uint64]:
        return winning_bits(self._table.grid, self._table.exchanges)


best_actions_of = per_table(BestActions)
