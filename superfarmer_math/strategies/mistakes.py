"""Where a strategy loses turns against the best play.

A choice loses the optimal value of what it leaves, less that of the best choice. Weighted by how
often the strategy makes them, these losses add up to its whole distance from the optimum.
"""

import math
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from superfarmer_math.chain.state_space import NONE, StateSpace
from superfarmer_math.game.checks import supply_for
from superfarmer_math.game.exchange import Exchange
from superfarmer_math.game.herd import NOTHING, Herd
from superfarmer_math.game.nets import with_steps
from superfarmer_math.game.pieces import BADGER
from superfarmer_math.game.roll import Dice
from superfarmer_math.game.rules import Rules, settings_of
from superfarmer_math.model.answers import after_answers
from superfarmer_math.model.herds import CHUNK, as_herds
from superfarmer_math.solver.solution import Solution, values_of
from superfarmer_math.solver.solved_play import Decider
from superfarmer_math.solver.values import ValueTable
from superfarmer_math.support import progress
from superfarmer_math.support.arrays import Floats
from superfarmer_math.support.display import short_repr
from superfarmer_math.support.errors import BadInput
from superfarmer_math.support.listing import Listing, OnDemand

_EARLY_TURNS = 200


class Mistake(NamedTuple):
    """A choice that is not the best.

    A choice that the proved bounds cannot tell from the best is no mistake. Mistakes of infinite
    cost are ranked by how often the first 200 turns meet them.

    Attributes
    ----------
    herd : Herd
        The herd that chooses. For a use of the joker, it is the herd that has rolled.
    made, best : Exchange, str or None
        Two exchanges, or for the joker two species. Several exchanges print their steps.
    visits : float
        How often a game makes this choice on average, in whichever turn.
    turns_lost : float
        What making it once costs, if the best solo play follows. It is `nan` where no strategy is
        sure to win.
    cost : float
        `visits` times `turns_lost`.
    dice : tuple of str or None
        The roll, for a use of the joker.
    stuck : bool
        Whether the strategy can no longer win from here.
    """

    herd: Herd
    made: Exchange | str | None
    best: Exchange | str | None
    visits: float
    turns_lost: float
    cost: float
    dice: Dice | None
    stuck: bool


_Ranked = tuple[Mistake, float]
"""A mistake, and how often it is made in the first turns."""


def comparable(rules: Rules, solution: object) -> Solution:
    """`solution`, if it is the unrestricted best play of these rules."""
    if not isinstance(solution, Solution):
        raise BadInput(f"Expected the Solution from solve(rules), not {short_repr(solution)}.")
    if solution.rules != rules:
        ours, theirs = settings_of(rules), settings_of(solution.rules)
        differences = ", ".join(key for key in ours if ours[key] != theirs[key])
        raise BadInput(
            f"The solution is of other rules: they differ in {differences}. "
            "Use solve(evaluation.rules)."
        )
    if solution.never_get or solution.never_give:
        raise BadInput(
            "The solution is restricted by never_get or never_give, so it is not the best solo "
            "play. Use solve(evaluation.rules)."
        )
    return solution


def mistakes_of(space: StateSpace, solution: Solution) -> Listing[Mistake]:
    """The mistakes in a strategy's chain, the costliest first."""
    table, early = values_of(solution), _early_visits(space)
    with progress.working("Comparing with the best solo play"):
        found = [*_in_exchanges(space, table, early), *_in_jokers(space, table, early)]
    if space.absorbing.is_random or space.steady_from > 1:
        found = _merged(found)
    found.sort(key=lambda pair: (-pair[0].cost, -pair[1]))
    plain = [mistake for mistake, _ in found]
    rows: Sequence[Mistake] = plain
    if space.rules.exchanges_per_turn != 1:  # Finding a net's steps takes a search.
        rows = OnDemand(len(plain), lambda part: (_in_steps(space.rules, x) for x in plain[part]))
    if space.absorbing.sure[0]:
        total = math.fsum(mistake.cost for mistake in plain)
        return Listing(rows, f"The mistakes cost {total:.4f} turns in all.", Mistake)
    chance, _ = space.absorbing.chance_from(0)
    caption = f"The strategy can get stuck: its chance of ever winning is {chance:.6g}."
    if table.of_herd(as_herds(space.herds[:1])[0]) == math.inf:
        caption += " No strategy is sure to win from here."
    return Listing(rows, caption, Mistake)


def _in_steps(rules: Rules, mistake: Mistake) -> Mistake:
    if not isinstance(mistake.made, Exchange):
        return mistake
    supply = supply_for(rules, mistake.herd, NOTHING)
    return mistake._replace(made=with_steps(rules, mistake.herd, mistake.made, supply))


def _early_visits(space: StateSpace) -> Floats:
    """Each state's visits in the first turns. They rank the mistakes whose cost is infinite."""
    chain = space.absorbing
    mass, visits = (np.arange(chain.size) == 0).astype(float), np.zeros(chain.size)
    for _ in range(0 if chain.sure[0] else _EARLY_TURNS):
        visits, mass = visits + mass, chain.rough_step_back(mass)
    return visits


def _made(space: StateSpace, visits: Floats) -> Floats:
    """(choices,): how often each is made in so many visits to each state."""
    return visits[space.choices.owner] * space.chances


def _rolled(space: StateSpace, visits: Floats) -> Floats:
    """(afterstates,): likewise, how often each is rolled."""
    return np.bincount(space.absorbing.row_of, _made(space, visits)).astype(float)


def _merged(found: list[_Ranked]) -> list[_Ranked]:
    """One row for a mistake that is made in several turns, or by several strategies of a mix."""
    rows: dict[object, _Ranked] = {}
    for new, rank in found:
        if (key := (new.herd, new.made, new.dice)) in rows:
            old, more = rows[key]
            visits, cost = old.visits + new.visits, old.cost + new.cost
            new = new._replace(visits=visits, cost=cost, stuck=old.stuck & new.stuck)
            rank += more
        rows[key] = new, rank
    return list(rows.values())


def _in_exchanges(space: StateSpace, table: ValueTable, early: Floats) -> Iterator[_Ranked]:
    choices, chain = np.flatnonzero(space.afterstate_of != NONE), space.absorbing
    states, made = space.choices.owner[choices], _made(space, space.visits)
    chosen = table.of_rolls(space.afterstates)[space.afterstate_of[choices]]
    least = table.of_herds(space.herds[states]) - 1
    hopeless = np.isinf(least)
    # Where no strategy is sure to win, no loss is defined, and only a dead end is listed.
    suspect = np.where(hopeless, chain.nodes.by_state(chain.nodes.closed)[states], chosen > least)
    for first in range(0, len(states), CHUNK):
        progress.report(f"{first:,} of {len(states):,} herds")
        places = first + np.flatnonzero(suspect[first : first + CHUNK])
        herds = space.herds[states[places]]
        asked, best = as_herds(herds), Decider(table).best(herds)[0].tolist()
        # Against the best choice's own value, so that the rounding is the same on both sides.
        least[places] = table.of_rolls(after_answers(space.rules, herds, best))
        for place, herd, better in zip(places.tolist(), asked, best, strict=True):
            if hopeless[place] or chosen[place] > table.tied_up_to(least[place]):
                choice, state = choices[place], states[place]
                visits, lost = float(made[choice]), float(chosen[place]) - float(least[place])
                exchange, stuck = space.choices.exchange[choice], not chain.can_win[state]
                cost = visits * lost if lost < math.inf else math.inf
                mistake = Mistake(herd, exchange, better, visits, lost, cost, None, stuck)
                yield mistake, early[state] * space.chances[choice]


def _in_jokers(space: StateSpace, table: ValueTable, early: Floats) -> Iterator[_Ranked]:
    rolls, holders = space.table, np.flatnonzero(space.afterstates[:, BADGER])
    can_win = space.absorbing.can_win[space.after[holders]]
    dead_ends = set(holders[~can_win.any(axis=1)].tolist())
    early, rolled = _rolled(space, early), _rolled(space, space.visits)
    for some in np.array_split(holders, len(holders) // CHUNK + 1):
        herds, values = as_herds(space.afterstates[some]), table.of_cases(space.afterstates[some])
        least = rolls.least_by_outcome(values, space.afterstates[some])
        chosen = np.take_along_axis(values, space.cases[some], axis=1)
        for place, outcome in np.argwhere(chosen > table.tied_up_to(least)).tolist():
            herd, afterstate = herds[place], int(some[place])
            dice, weight, made = rolls.cases[space.cases[afterstate, outcome]]
            best = table.best_joker(herd, dice, space.rules.box)
            chance = weight / rolls.denominator
            visits = float(rolled[afterstate]) * chance
            lost = float(chosen[place, outcome] - least[place, outcome])
            cost = visits * lost if lost < math.inf else math.inf
            mistake = Mistake(herd, made, best, visits, lost, cost, dice, afterstate in dead_ends)
            yield mistake, early[afterstate] * chance
