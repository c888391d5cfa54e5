"""A herd's choices in order of merit."""

import itertools
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple, TypeVar

import numpy as np
from numpy.typing import NDArray

from superfarmer_math.game import turn
from superfarmer_math.game.exchange import Exchange
from superfarmer_math.game.herd import Herd, from_counts
from superfarmer_math.game.pieces import display_name
from superfarmer_math.game.rules import Rules
from superfarmer_math.model.herds import Herds, as_array, box_beside
from superfarmer_math.solver import several
from superfarmer_math.solver.values import ValueTable
from superfarmer_math.support.arrays import Floats
from superfarmer_math.support.listing import Listing, OnDemand

Row = TypeVar("Row", bound=tuple[Any, ...])


class Choice(NamedTuple):
    """A row of `Solution.advise`: an exchange or None, the herd that it leaves, and its figures.

    `expected_turns` counts this turn and the best play afterwards. `turns_lost` is against the best
    choice, and is 0 for one that ties with it up to rounding.
    """

    exchange: Exchange | None
    leaves: Herd
    expected_turns: float
    turns_lost: float


class ChanceChoice(NamedTuple):
    """A row of advice from a play that wants a chance to be high.

    `leaves` is the herd before the roll. `chance` counts on the best play afterwards, and
    `chance_lost` is how much lower it is than with the best choice.
    """

    exchange: Exchange | None
    leaves: Herd
    chance: float
    chance_lost: float


class Ranking(NamedTuple):
    """Choices in columns, with the mean value after each one's roll and its excess."""

    exchanges: Sequence[Exchange | None]
    numbers: NDArray[np.intp]  # each choice's place in `exchanges`
    leaves: Herds
    values: Floats
    excess: Floats

    def listed(self, kind: type[Row], caption: str) -> Listing[Row]:
        """Named tuples of an exchange, what it leaves, its value and its excess."""

        def make(part: slice) -> Iterator[Row]:
            columns = zip(
                map(self.exchanges.__getitem__, self.numbers[part].tolist()),
                map(from_counts, zip(*self.leaves[part].T.tolist(), strict=True)),
                self.values[part].tolist(),
                self.excess[part].tolist(),
                strict=True,
            )
            return map(tuple.__new__, itertools.repeat(kind), columns)  # Quicker than `kind(...)`.

        # A herd has hundreds of choices, and making them all takes longer than ranking them.
        return Listing(OnDemand(len(self.numbers), make), caption, kind)


def ranked(table: ValueTable, herd: Herd, others: Herd, made: int = 0) -> Ranking:
    """The legal choices, best first. Ties go to those that the table prefers, then the simplest.

    `made` of the turn's exchanges are used already.
    """
    if turn.begin(table.rules, herd).won:
        return Ranking((), np.zeros(0, np.intp), as_array(), np.zeros(0), np.zeros(0))
    exchanges: Sequence[Exchange | None] = table.exchanges.choices
    if table.rules.exchanges_per_turn == 1 and not made:
        _, numbers, leaves = table.exchanges.options(as_array(herd), others)
    else:
        box = box_beside(table.rules, others)
        exchanges = trees = several.every_choice(table, as_array(herd), box, made)
        leaves = trees.herds(numbers := np.arange(len(trees)))
    values = table.of_rolls(leaves)
    levels, best = _levelled(table, values), values.min()
    excess = np.subtract(levels, best, out=np.zeros(len(levels)), where=levels > best)
    preferred = table.preferred(np.zeros(len(levels), np.int64), leaves, levels <= best)
    order = np.lexsort((~preferred, levels))
    return Ranking(exchanges, numbers[order], leaves[order], values[order], excess[order])


def _levelled(table: ValueTable, values: Floats) -> Floats:
    """Each value lowered to the least in its run of ties, so that rounding decides no order."""
    order = np.argsort(values)
    rising, levels = values[order], np.empty(len(values))
    limits = table.tied_up_to(rising)
    limits[rising <= limits[0]] = limits[0]  # The best run ends where `best_choices` ends it.
    begins = np.append(True, rising[1:] > limits[:-1])
    levels[order] = rising[begins][np.cumsum(begins) - 1]
    return levels


def notes(rules: Rules, herd: Herd, others: Herd) -> list[str]:
    """What a reader of the ranking must know."""
    if rules.has_won(herd):
        return ["This herd has already won."]
    if fills := turn.begin(rules, herd).fills:
        return [
            f"The joker wins now, as the missing {display_name(fills)}: there is nothing to choose."
        ]
    said = []
    if herd.badger:
        said.append("You hold the badger: the figures assume the best use of the joker this turn.")
    if rules.exchanges_per_turn != 1:
        said.append("A choice is all of the turn's exchanges taken together.")
        is_poor = not herd.badger and rules.worth_of(herd) < rules.worth_of(rules.goal)
        if not (is_poor and isinstance(rules.exchanges, str)):  # Only a list can gain worth.
            said.append("If one wins and there are thousands, the longest are left out.")
    if others:
        said.append(
            "These are the exchanges that the shared stock allows, ranked by their solo value: "
            "later shortages and the other players' moves are not counted."
        )
    return said
