"""Where a strategy loses turns against the best play.

A choice loses the optimal value of what it leaves, less that of the best choice. Weighted by how
often the strategy makes them, these losses add up to its whole distance from the optimum.
"""

import math
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from superfarmer_math.chain.state_space import StateSpace
from superfarmer_math.game.exchange import Exchange
from superfarmer_math.game.herd import Herd
from superfarmer_math.game.roll import Dice
from superfarmer_math.game.rules import Rules, settings_of
from superfarmer_math.game.words import BADGER
from superfarmer_math.model.answers import after_answers
from superfarmer_math.model.herds import CHUNK, as_herds
from superfarmer_math.solver.solution import Solution, values_of
from superfarmer_math.solver.values import ValueTable
from superfarmer_math.support import progress
from superfarmer_math.support.arrays import Floats
from superfarmer_math.support.checks import quoted
from superfarmer_math.support.errors import BadInput
from superfarmer_math.support.listing import Listing

_EARLY_TURNS = 200


class Mistake(NamedTuple):
    """A choice that is not the best. `cost` is `visits` times `turns_lost`.

    For an exchange, `dice` is None. For a use of the joker, `herd` has rolled `dice`, and `made`
    and `best` are species. `stuck` says that the strategy can no longer win from the herd.
    """

    herd: Herd
    made: Exchange | str | None
    best: Exchange | str | None
    visits: float
    turns_lost: float
    cost: float
    dice: Dice | None
    stuck: bool


def comparable(rules: Rules, solution: object) -> Solution:
    """`solution`, if it is the unrestricted best play of these rules."""
    if not isinstance(solution, Solution):
        raise BadInput(f"Expected the Solution from solve(rules), not {quoted(solution)}.")
    if solution.rules != rules:
        ours, theirs = settings_of(rules), settings_of(solution.rules)
        differences = ", ".join(key for key in ours if ours[key] != theirs[key])
        raise BadInput(
            f"The solution is of other rules: they differ in {differences}. "
            "Use solve(evaluation.rules)."
        )
    if solution.never_get or solution.never_give:
        raise BadInput(
            "The solution is restricted by never_get or never_give, so it is not the best play. "
            "Use solve(evaluation.rules)."
        )
    return solution


def mistakes_of(space: StateSpace, solution: Solution) -> Listing[Mistake]:
    table, early = values_of(solution), _early_visits(space)
    with progress.working("Comparing with the best play"):
        found = [*_in_exchanges(space, table, early), *_in_jokers(space, table, early)]
    found.sort(key=lambda pair: (-pair[0].cost, -pair[1]))
    rows, start = [mistake for mistake, _ in found], int(space.node_of[0])
    if space.absorbing.is_sure(start):
        total = math.fsum(mistake.cost for mistake in rows)
        return Listing(rows, f"The mistakes cost {total:.4f} turns in all.", Mistake)
    chance = space.absorbing.chance(start)
    caption = f"The strategy can get stuck: its chance of ever winning is {chance:.6g}."
    if table.of_herd(as_herds(space.herds[:1])[0]) == math.inf:
        caption += " No play is sure to win from here."
    return Listing(rows, caption, Mistake)


def _early_visits(space: StateSpace) -> Floats:
    """Each node's visits in the first turns. They rank the mistakes whose cost is infinite."""
    chain, start = space.absorbing, int(space.node_of[0])
    mass, visits = (np.arange(chain.size) == start).astype(float), np.zeros(chain.size)
    for _ in range(0 if chain.is_sure(start) else _EARLY_TURNS):
        visits, mass = visits + mass, mass @ chain.moves
    return visits


def _in_exchanges(
    space: StateSpace, table: ValueTable, early: Floats
) -> Iterator[tuple[Mistake, float]]:
    states, chain = np.flatnonzero(space.rolls), space.absorbing
    nodes = space.node_of[states]
    chosen, least = table.of_rolls(space.rollers)[nodes], table.of_herds(space.herds[states]) - 1
    hopeless = np.isinf(least)
    # Where no play is sure to win, no loss is defined. Such a herd is listed if it is a dead end.
    suspect = np.where(hopeless, chain.closed[nodes], chosen > least)
    for first in range(0, len(states), CHUNK):
        progress.report(f"{first:,} of {len(states):,} herds")
        places = first + np.flatnonzero(suspect[first : first + CHUNK])
        herds = space.herds[states[places]]
        asked, best = as_herds(herds), table.best_exchanges(herds)
        # Against the best choice's own value, so that the rounding is the same on both sides.
        least[places] = table.of_rolls(after_answers(space.rules, herds, best))
        for place, herd, better in zip(places.tolist(), asked, best, strict=True):
            if hopeless[place] or chosen[place] > table.tied_up_to(least[place]):
                state, node = states[place], nodes[place]
                visits, lost = (
                    float(space.visits[state]),
                    float(chosen[place]) - float(least[place]),
                )
                made, stuck = space.exchanges[state], not chain.can_win[node]
                cost = visits * lost if lost < math.inf else math.inf
                yield Mistake(herd, made, better, visits, lost, cost, None, stuck), early[node]


def _in_jokers(
    space: StateSpace, table: ValueTable, early: Floats
) -> Iterator[tuple[Mistake, float]]:
    rolls, holders = space.table, np.flatnonzero(space.rollers[:, BADGER])
    for nodes in np.array_split(holders, len(holders) // CHUNK + 1):
        herds, values = as_herds(space.rollers[nodes]), table.of_cases(space.rollers[nodes])
        least = rolls.least_by_outcome(values, space.rollers[nodes])
        chosen = np.take_along_axis(values, space.cases[nodes], axis=1)
        for place, outcome in np.argwhere(chosen > table.tied_up_to(least)).tolist():
            herd, node = herds[place], nodes[place]
            dice, weight, made = rolls.cases[space.cases[node, outcome]]
            best, chance = (
                table.best_joker(herd, dice, space.rules.stock),
                weight / rolls.denominator,
            )
            visits = float(space.node_visits[node]) * chance
            lost = float(chosen[place, outcome] - least[place, outcome])
            cost = visits * lost if lost < math.inf else math.inf
            stuck = not space.absorbing.can_win[node]
            yield Mistake(herd, made, best, visits, lost, cost, dice, stuck), early[node] * chance
