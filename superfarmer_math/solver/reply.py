"""The solo play that is likeliest to finish before given opponents, each with their own stock.

Let s(t) be the chance that no opponent has won before this player's turn t. A player who needs T
turns wins the race with chance E[s(T)] = 1 - the sum of s(t - 1) - s(t) over the turns t <= T.
So each turn that is begun has a cost, and backward induction finds the least total.

An opponent's chances soon fall geometrically: by one ratio r in each turn. From then on the best
play is the same in every turn: the one with the largest mean of r ** turns, which policy iteration
finds. So only the turns before need a table each. No play's chance E[s(T)] moves by more than the
largest gap between s and the geometric sequence that stands in for it, and the bounds count that.
"""

from __future__ import annotations

import dataclasses
import math
from collections.abc import Iterable, Iterator
from typing import Any, NamedTuple

import numpy as np

from superfarmer_math.chain.answer import Answer, Bounds, answer
from superfarmer_math.chain.race import Distribution, checked_seats
from superfarmer_math.game.checks import herd_or_start
from superfarmer_math.game.herd import Herd, HerdLike
from superfarmer_math.game.rules import Rules, as_rules
from superfarmer_math.solver.advice import ChanceChoice
from superfarmer_math.solver.finite_horizon import (
    MAX_TURNS,
    BackwardInduction,
    Ending,
    TimedPlay,
    chance_bounds,
    relative_error,
)
from superfarmer_math.solver.solo_game import SoloGame
from superfarmer_math.solver.solved_play import Decider
from superfarmer_math.solver.values import ValueTable
from superfarmer_math.support import progress
from superfarmer_math.support.arrays import Floats
from superfarmer_math.support.display import bound_text
from superfarmer_math.support.errors import TooLarge, whole_number
from superfarmer_math.support.listing import Listing
from superfarmer_math.support.threads import thread_count

Opponents = tuple[Distribution, ...]

_UNDECIDED = 1e-6
_DOUBLINGS = 4
_TURNS_WORTH_A_SOLVE, _MOST_FITS = 20, 256
_NO_CHANCE = 1e-9
"""With less than this share of what is at stake, a gamble's values cannot rank the choices."""


def best_reply(
    opponents: Iterable[Distribution],
    rules: Rules | None = None,
    *,
    seat: int = 0,
    turns: int | None = None,
    threads: int | None = None,
) -> BestReply:
    """The best play against opponents whose herds are unseen, each with a stock of their own.

    Parameters
    ----------
    opponents : iterable of Distribution
        The turns that each needs, such as `solution.turns()`.
    rules : Rules, optional
        This player's. By default the classic ones.
    seat : int, optional
        How many of the opponents move first.
    turns : int, optional
        How many turns to plan. A later win counts as a loss. By default the bounds are under 1e-6
        apart: the plan goes on until the opponents' chances fall geometrically, or are that small.
        It goes on up to 16 times as long while the bounds are over a thousandth of the chance
        apart. Each turn costs as much as one of a deadline, and one opponent on the real stock
        takes some 70.
    threads : int, optional
        By default one for each core.

    Returns
    -------
    BestReply

    Raises
    ------
    BadInput
        If an opponent is no distribution of turns, or there is no such seat.
    TooLarge
        If the plan would need over 10,000 turns, or the game is too large to solve.

    Examples
    --------
    >>> import superfarmer_math as sf
    >>> rules = sf.Rules(stock="1 rabbit", goal="1 rabbit")
    >>> round(sf.best_reply([sf.solve(rules).turns()], rules, seat=1).chance(), 4)
    0.4286
    """
    others, game = checked_seats(opponents), SoloGame(as_rules(rules), thread_count(threads))
    seat = whole_number(seat, "The seat, counted from 0,", most=len(others))
    with progress.working("Finding the best reply"):
        if turns is not None:
            turns = whole_number(turns, "The number of turns", 1, MAX_TURNS)
            return BestReply(game, others, seat, turns)
        for reply in _ever_longer(game, others, seat):
            low, high = reply.bounds()
            if high - low <= 1e-3 * low + 1e-300:
                break
    return reply


def _ever_longer(game: SoloGame, others: Opponents, seat: int) -> Iterator[BestReply]:
    turns = _turns_needed(others, seat)
    if game.has_goal and (fit := _earliest_fit(others, seat, turns)):
        yield BestReply(game, others, seat, turns, fit)
    for longer in sorted({min(turns << times, MAX_TURNS) for times in range(_DOUBLINGS + 1)}):
        yield BestReply(game, others, seat, longer)


class _Fit(NamedTuple):
    """s(horizon + 1 + n) is about `first * ratio**n`: at most `below` less and `above` more."""

    horizon: int
    first: float
    ratio: float
    below: float
    above: float


def _earliest_fit(others: Opponents, seat: int, turns: int) -> _Fit | None:
    """One that leaves less in doubt than a plan of so many `turns`, and saves enough of them."""
    if turns <= _TURNS_WORTH_A_SOLVE:
        return None
    still_open = _still_open(others, seat, min(2 * turns, MAX_TURNS + 1))
    for horizon in range(1, turns - _TURNS_WORTH_A_SOLVE, 1 + turns // _MOST_FITS):
        rest = still_open[horizon + 1 :]
        fallen = int(np.argmax(rest <= rest[0] / 3))
        if not fallen or not rest[fallen]:
            continue
        ratio = float(rest[fallen] / rest[0]) ** (1 / fallen)
        fitted = rest[0] * ratio ** np.arange(len(rest))
        # Both sequences fall, so their last terms limit the gaps that come later.
        below = np.max(fitted - rest, initial=fitted[-1])
        above = np.max(rest - fitted, initial=rest[-1])
        if below + above + 2 * _NO_CHANCE * rest[0] < still_open[turns + 1] / 2:
            return _Fit(horizon, float(rest[0]), ratio, float(below), float(above))
    return None


def _beaten(others: Opponents, seat: int, last: int) -> Floats:
    """s(t - 1) - s(t) for t from 1 to `last`, without the subtraction that loses a tiny chance."""
    beaten, going = np.zeros(last), np.ones(last)
    for number, other in enumerate(others):
        played = np.arange(1, last + 1) - (number >= seat)
        wins = np.append(other.cdf(played[0]), other.pmf(played[1:]))
        after = other.sf(played)
        beaten, going = beaten * np.append(1.0, after[:-1]) + going * wins, going * after
    return beaten


def _still_open(others: Opponents, seat: int, last: int) -> Floats:
    turns = np.arange(last + 1)
    going = [other.sf(turns - (number >= seat)) for number, other in enumerate(others)]
    return np.where(turns == 0, 1.0, np.prod(going, axis=0))


def _turns_needed(others: Opponents, seat: int) -> int:
    for last in (100, 1000, MAX_TURNS):
        still_open = _still_open(others, seat, last)
        if still_open[-1] < _UNDECIDED:
            return max(int(np.argmax(still_open < _UNDECIDED)) - 1, 1)
    raise TooLarge(
        f"With chance {still_open[-1]:.2g} no opponent has won after {MAX_TURNS:,} turns, the "
        "limit of a plan. Say how many turns to plan for, as in turns=200."
    )


class BestReply(TimedPlay):
    """The solo play that is likeliest to finish first, made by `best_reply`.

    It chooses by the turn, as if nobody had won yet. After its `horizon` it plays alike in every
    turn: for the best chance if the opponents' chances fall geometrically by then, and otherwise
    as the best solo play does. Its methods take the parameters of a `Solution`'s.
    """

    def __init__(
        self, game: SoloGame, others: Opponents, seat: int, turns: int, fit: _Fit | None = None
    ) -> None:
        """It plans for so many `turns`, unless a `fit` stands in for the later ones."""
        horizon = fit.horizon if fit else turns
        *_, at_stake, left_open = _still_open(others, seat, horizon + 1).tolist()
        costs = [at_stake, *_beaten(others, seat, horizon)[::-1].tolist()]
        self._first_at_once = math.prod(float(other.sf(0)) for other in others[:seat])
        self._later: tuple[_Fit, ValueTable] | None = None
        if not fit:
            super().__init__(BackwardInduction(game, costs), above=left_open * game.has_goal)
            return
        self._later = fit, (gamble := game.discounted(fit.ratio))
        # Minus the mean of ratio ** (turns - 1): what a herd wins back of the last cost.
        values = np.maximum((gamble.values - 1) * (1 - fit.ratio) / fit.ratio - 1, -1)
        values[values > -_NO_CHANCE] = 0
        ending = Ending(dataclasses.replace(gamble, values=values, wins_next=-1.0), fit.first)
        # The fitted powers are rounded too, and so is the sum of the ending and the last cost.
        error = fit.first * (gamble.tolerance / fit.ratio + _NO_CHANCE) + 2 * relative_error(1)
        # Fewer tables might all be kept, and so take more memory than the long plan's.
        failing = BackwardInduction(game, costs, ending, room=horizon / turns)
        super().__init__(failing, fit.below + error, fit.above + error)

    def chance(self, herd: HerdLike | None = None) -> Answer:
        """The chance to finish first. Its bounds hold for the best play of any length."""
        if self.rules.has_won(herd := herd_or_start(self.rules, herd)):
            return self._at_once(self._first_at_once)
        return self._chance(herd, self.horizon)

    def chance_of_failing(self, herd: HerdLike | None = None) -> Answer:
        """One less `chance`, which stays accurate where `chance` rounds to 1."""
        if self.rules.has_won(herd := herd_or_start(self.rules, herd)):
            return self._at_once(1 - self._first_at_once)
        return self._chance_of_failing(herd, self.horizon)

    def bounds(self, herd: HerdLike | None = None) -> Bounds:
        """Two floats that are proved to enclose the best chance, given the opponents' chances."""
        return self.chance(herd).bounds()

    def __repr__(self) -> str:
        low, high = self.bounds()
        return (
            f"<BestReply: finishes first with chance {self.chance():.6g} "
            f"(error under {bound_text(high - low, '.0e')}), {self.horizon:,} turns planned>"
        )

    def _deciders(self, turn: int) -> Iterator[Decider]:
        if self._later and turn > self.horizon:
            fit, gamble = self._later
            yield Decider(gamble, (1 - _NO_CHANCE) / (1 - fit.ratio), for_many=True)
        yield from super()._deciders(turn)

    def _advice(self, herd: Herd, turn: int, others: Herd, made: int) -> Listing[Any]:
        if not self._later or turn <= self.horizon:
            return super()._advice(herd, turn, others, made)
        (fit, gamble), ranking = self._later, self._ranked(herd, turn, others, made)
        still_open = fit.first * fit.ratio ** (turn - self.horizon - 1)
        chances = still_open * np.maximum(1 - (1 - fit.ratio) * gamble.of_rolls(ranking.leaves), 0)
        lost = np.where(ranking.excess > 0, np.maximum(chances[:1] - chances, 0), 0.0)
        ranking = ranking._replace(values=chances, excess=lost)
        return self._listed(ChanceChoice, ranking, herd, others, self._aim_in_words(turn))

    def _aim_in_words(self, turn: int) -> str:
        return f"in turn {turn:,}, to finish first"

    def _at_once(self, chance: float) -> Answer:
        """For a herd that has won. As in `race`, an earlier seat may need no turn either."""
        return answer(chance, chance_bounds(chance, relative_error(1)))
