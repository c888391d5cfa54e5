"""The least log(M) / a, where M is the mean of exp(a * turns) and a is the aversion.

With the discount g = exp(a), V = (M - 1) / a solves V = (g - 1) / a + g * min W. It tends to the
expected turns as a tends to 0, and has their proof. Two things are new:

- Above 0, a play can be sure to win and yet have an infinite V, if its long games are not rare
  enough. So a *stable* play has to be found first. Herds that are shown to have none are dead.
- Far below 0, M is so small that V keeps none of its digits. Then -M itself is the value.
"""

import contextlib
import dataclasses
import math

import numpy as np
from scipy import special

from superfarmer_math.game.herd import Herd
from superfarmer_math.solver.aiming.search import Proved, Search
from superfarmer_math.solver.bellman import Bellman
from superfarmer_math.solver.objective import Objective
from superfarmer_math.solver.policy_iteration import PolicyEvaluation
from superfarmer_math.solver.proof import ROUNDING
from superfarmer_math.support import progress
from superfarmer_math.support.arrays import Floats, Integers
from superfarmer_math.support.errors import NoAnswer, NotConverged, TooLarge

_SMALLEST_BY_TURNS, _SMALLEST_MEAN = 1e-4, 1e-290
_MOST_COSTS = 1e11
"""A value of so many times a turn's cost leaves too little of a float to prove anything."""

_BEYOND_FLOATS = "infinite, or too large for floats to prove anything"
_FEWEST_SWEEPS, _MOST_SWEEPS, _MOST_WORK, _TRIALS, _ROUNDS = 64, 1024, 10**8, 8, 16
_MOST_SWEEPS_OF_A_GAMBLE, _QUICK_DISCOUNT = 500_000, 0.5
_MILDEST_GAMBLE = -1e-9
"""Nearer to 0, the discount of a turn is too close to the rounding of a sweep."""


def least_risk(search: Search, aversion: float) -> Proved:
    turns = search.fastest.values
    if not aversion:
        return Proved(search.fastest, search.fastest, search.fastest.tolerance)
    if aversion < 0 and aversion * turns.max(initial=1) < math.log(_SMALLEST_BY_TURNS):
        return _gamble(search, aversion)
    longest = float(turns.max(initial=1, where=turns < np.inf))
    if aversion * longest > 200:
        raise _too_averse(aversion, _BEYOND_FLOATS)
    objective = Objective(math.expm1(aversion) / aversion, math.exp(aversion))
    herds = alive = search.alive(bellman := search.bellman.aimed(objective))
    # No play does better than one that always took the mean: Jensen's inequality.
    values = search.filled(bellman, herds, turns[herds] * special.exprel(aversion * turns[herds]))
    herds, values = _finite_part(bellman, herds, values, aversion, search.rules.start)
    table = search.improved(bellman, herds, values, objective.cost / 100)
    # The logarithm shrinks a relative error above 0, and below 0 stretches it by at most 1 / M.
    smallest = 1 + aversion * table.values.max(initial=objective.wins_next) if aversion < 0 else 1
    fastest = search.fastest if len(herds) < len(alive) else None
    return Proved(
        table, table, 2 * table.tolerance / objective.cost / float(smallest), fastest=fastest
    )


def _finite_part(
    bellman: Bellman, herds: Integers, lows: Floats, aversion: float, start: Herd
) -> tuple[Integers, Floats]:
    """Those of `herds` whose value is finite, and the values of a stable play among them.

    It refuses if the start is sure to win, and yet not one of them.
    """
    row = int(bellman.grid.strides @ start.counts)
    cell = int(bellman.core[row]) + start.rabbit
    origin = cell if cell < bellman.core[row + 1] and cell in herds else None
    for _ in range(_ROUNDS):
        values, endless = _of_a_stable_play(bellman, herds, lows.copy(), aversion, origin)
        if not len(endless):
            return herds, values
        while len(endless):  # A herd is lost too if each of its choices risks a lost one.
            if origin is not None and origin in endless:
                raise _too_averse(aversion, f"infinite for every play from {start}", NoAnswer)
            lows[endless] = np.inf
            herds, cost = herds[lows[herds] < np.inf], bellman.objective.cost
            endless = herds[bellman.stepped(lows, cost, cost)[herds] == np.inf]
    raise _too_averse(aversion, "infinite for many herds, and could not be found for the others")


def _of_a_stable_play(
    bellman: Bellman, herds: Integers, values: Floats, aversion: float, origin: int | None
) -> tuple[Floats, Integers]:
    """The values of the play that is greedy for these lower bounds, or of one with a thinner tail.

    Beside huge values the cost of a turn is nothing, so sweeps from them are a power iteration:
    they tend to the play whose long games are rarest. It is stable, or none is: then the values
    mean nothing, and come with some herds whose value is proved infinite.
    """
    cost, evaluation = bellman.objective.cost, PolicyEvaluation(bellman, len(herds))
    if values[herds].max(initial=0) > _MOST_COSTS * cost:
        raise _too_averse(aversion, _BEYOND_FLOATS)
    sweeps = min(max(_MOST_WORK // max(len(bellman.rolling), 1), _FEWEST_SWEEPS), _MOST_SWEEPS)
    for number in range(sweeps + 1):
        progress.report(f"sweep {number + 1} in search of a play with a finite value")
        if values[herds].max(initial=0) > 1e200:
            raise _too_averse(aversion, _BEYOND_FLOATS)
        stepped = bellman.stepped(values, cost, cost)
        if number == 0 or (number >= 4 and number.bit_count() == 1):
            # To value an unstable play takes long, and fails. So wait until the huge values fall.
            if number == 0 or stepped[herds].max() <= values[herds].max() + cost:
                with contextlib.suppress(NotConverged):
                    evaluation.evaluate(herds, tried := values.copy())
                    if _is_stable(bellman, herds, tried):
                        return tried, herds[:0]
            elif len(endless := _endless(bellman, herds, values)):
                return values, endless
        values = stepped
        if number == 0:
            if origin is not None and _comes_back_too_often(bellman, herds, values, origin):
                return values, np.array([origin])
            values[herds] *= _MOST_COSTS
    raise _too_averse(aversion, "infinite or nearly so: no play with a finite one was found")


def _is_stable(bellman: Bellman, herds: Integers, values: Floats) -> bool:
    """An unstable play's equations are solved by negative numbers, which a step gives away."""
    cost = bellman.objective.cost
    if not np.isfinite(values[herds]).all():
        return False
    return bool((bellman.stepped(values, cost, cost)[herds] <= values[herds] + cost / 2).all())


def _endless(bellman: Bellman, herds: Integers, values: Floats) -> Integers:
    """The herds whose value is proved infinite by these values, if any.

    If u >= 0 and u <= g * min W(u), then no play makes g**n * P(turns > n) tend to 0 where u > 0.
    The values are tried as u, less those that fail this test, unless the largest is among them.
    """
    trial, top = np.where(values < np.inf, 0.0, np.inf), int(herds[values[herds].argmax()])
    trial[herds] = values[herds]
    for _ in range(_TRIALS):
        stepped = bellman.stepped(trial, wins_next=0.0, cost=0.0)[herds]
        if not len(failing := herds[trial[herds] > stepped * (1 - 2 * ROUNDING)]):
            return herds[trial[herds] > 0]
        trial[failing] = 0
        if not trial[top]:
            break
    return herds[:0]


def _comes_back_too_often(bellman: Bellman, herds: Integers, values: Floats, cell: int) -> bool:
    """The test of `_endless`, on a u that is 1 at the start's cell and rises from 0 elsewhere.

    Then only the start can fail it. Where raids lead back there, this is much the quicker.
    """
    trial = np.where(values < np.inf, 0.0, np.inf)
    trial[cell] = 1
    for _ in range(_FEWEST_SWEEPS):
        stepped = bellman.stepped(trial, wins_next=0.0, cost=0.0) * (1 - 2 * ROUNDING)
        if stepped[cell] >= 1:
            return True
        if stepped[herds].max() > 1e200:  # An overflow would pass for a dead herd.
            break
        trial[herds], trial[cell] = stepped[herds], 1
    return False


def _gamble(search: Search, aversion: float) -> Proved:
    """Value iteration on -M, a contraction in which no digit is lost, as all terms have one sign.

    If a step moves each value by at most a share d, then v is exact for a discount within that
    share of g. By Jensen's inequality log(-v) is then right to a share d / |a|.
    """
    if aversion > _MILDEST_GAMBLE:
        raise NotConverged(
            f"Some herds are not sure to win, or need very long, so floats can prove nothing at an "
            f"aversion of {aversion:g}. Use 0, or one of at most {_MILDEST_GAMBLE:g}."
        )
    objective = Objective(0.0, math.exp(aversion), won=-1.0)
    if not objective.discount > _SMALLEST_MEAN:
        raise _too_bold(aversion)
    bellman, values = search.bellman.aimed(objective), _first_guess(search, objective.discount)
    enough, whole = max(-aversion * 1e-11, 2 * ROUNDING), False
    for number in range(_MOST_SWEEPS_OF_A_GAMBLE):
        stepped = bellman.stepped(values, objective.wins_next, 0.0, objective.won)
        if whole:
            rest = bellman.outside(bellman.unsettled)
            bellman.step(rest, values, objective.wins_next, 0.0, stepped, objective.won)
        if -stepped.max(initial=-1, where=stepped < 0) * objective.discount < _SMALLEST_MEAN:
            raise _too_bold(aversion)  # So a 0 is never an underflow: it is a herd with no chance.
        moved = stepped != values
        with np.errstate(divide="ignore"):
            change = float(np.abs(stepped[moved] / values[moved] - 1).max(initial=0))
        progress.report(f"sweep {number + 1} changed up to {change:.2g} of a value")
        if whole and change <= enough:
            share = change + 2 * ROUNDING
            table = dataclasses.replace(search.table(objective, values), relative_tolerance=share)
            return Proved(table, table, 2 * share / -aversion + ROUNDING)
        values, whole = stepped, change <= enough
    raise NotConverged(
        f"The values at an aversion of {aversion:g} did not settle. Use one further below 0."
    )


def _first_guess(search: Search, discount: float) -> Floats:
    """-M as policy iteration finds it, and 0 where that cannot tell it from 0.

    From 0 the sweeps would take up to 30 / |a| rounds, which is quicker only for a large |a|.
    """
    if discount < _QUICK_DISCOUNT:
        return np.zeros(search.bellman.size)
    table = search.discounted(discount)
    guess = np.maximum((1 - discount) * table.values - 1, -discount)
    return np.where(guess < -2 * (table.tolerance + ROUNDING), guess, 0.0)


def _too_averse(aversion: float, fault: str, kind: type[Exception] = NotConverged) -> Exception:
    return kind(
        f"At an aversion of {aversion:g} the value is {fault}. Long games would have to be rarer "
        "than exp(-aversion * turns). Use a smaller aversion."
    )


def _too_bold(aversion: float) -> TooLarge:
    return TooLarge(
        f"At an aversion of {aversion:g} the mean of exp(aversion * turns) is too small for "
        "floats. Use one nearer to 0, or solve_deadline for the best chance of a quick win."
    )
