"""The solo play that is likeliest to finish before given opponents, each with their own stock.

Let s(t) be the chance that no opponent has won before this player's turn t. A player who needs T
turns wins the race with chance E[s(T)] = 1 - the sum of s(t - 1) - s(t) over the turns t <= T.
So each turn that is begun has a cost, and backward induction finds the least total.
"""

from __future__ import annotations

import math
from collections.abc import Iterable

import numpy as np
from numpy.typing import NDArray

from superfarmer_math.chain.answer import Answer, Bounds, answer
from superfarmer_math.chain.race import Distribution, checked_seats
from superfarmer_math.game.checks import herd_or_start
from superfarmer_math.game.herd import HerdLike
from superfarmer_math.game.rules import Rules, as_rules
from superfarmer_math.solver.finite_horizon import (
    MAX_TURNS,
    Chances,
    SoloGame,
    TimedPlay,
    chance_bounds,
    relative_error,
)
from superfarmer_math.support import progress
from superfarmer_math.support.display import bound_text
from superfarmer_math.support.errors import TooLarge, whole_number
from superfarmer_math.support.threads import thread_count

_UNDECIDED = 1e-6
_DOUBLINGS = 4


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
        How many turns to plan. A later win counts as a loss. By default the plan goes on until the
        chance that no opponent has won is under 1e-6, and up to 16 times as long while what it
        cuts off is over a thousandth of the chance to win. Each turn costs as much as one of a
        deadline, and one opponent on the real stock takes some 240.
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
    others, rules, threads = checked_seats(opponents), as_rules(rules), thread_count(threads)
    seat = whole_number(seat, "The seat, counted from 0,", most=len(others))
    if turns is not None:
        turns = whole_number(turns, "The number of turns", 1, MAX_TURNS)
        return _planned(others, seat, rules, turns, threads)
    reply = _planned(others, seat, rules, _turns_needed(others, seat), threads)
    for _ in range(_DOUBLINGS):
        low, high = reply.bounds()
        if high - low <= 1e-3 * low + 1e-300 or reply.horizon == MAX_TURNS:
            break
        reply = _planned(others, seat, rules, min(2 * reply.horizon, MAX_TURNS), threads)
    return reply


def _planned(
    others: tuple[Distribution, ...], seat: int, rules: Rules, turns: int, threads: int
) -> BestReply:
    still_open = _still_open(others, seat, turns + 1)
    costs = [*_beaten(others, seat, turns).tolist(), float(still_open[turns])]
    with progress.working("Finding the best reply"):
        chances = Chances(SoloGame(rules, threads), costs[::-1])
    first_at_once = math.prod(float(other.sf(0)) for other in others[:seat])
    return BestReply(chances, float(still_open[-1]), first_at_once)


def _beaten(others: tuple[Distribution, ...], seat: int, last: int) -> NDArray[np.float64]:
    """s(t - 1) - s(t) for t from 1 to `last`, without the subtraction that loses a tiny chance."""
    beaten, going = np.zeros(last), np.ones(last)
    for number, other in enumerate(others):
        played = np.arange(1, last + 1) - (number >= seat)
        wins = np.append(other.cdf(played[0]), other.pmf(played[1:]))
        after = other.sf(played)
        beaten, going = beaten * np.append(1.0, after[:-1]) + going * wins, going * after
    return beaten


def _still_open(others: tuple[Distribution, ...], seat: int, last: int) -> NDArray[np.float64]:
    turns = np.arange(last + 1)
    going = [other.sf(turns - (number >= seat)) for number, other in enumerate(others)]
    return np.where(turns == 0, 1.0, np.prod(going, axis=0))


def _turns_needed(others: tuple[Distribution, ...], seat: int) -> int:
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

    It chooses by the turn, as if nobody had won yet. After its `horizon`, the last turn planned, it
    plays as the best solo play does. Its methods take the parameters of a `Solution`'s.
    """

    def __init__(self, chances: Chances, left_open: float, first_at_once: float) -> None:
        super().__init__(chances)
        self._left_open, self._first_at_once = left_open, first_at_once

    def chance(self, herd: HerdLike | None = None) -> Answer:
        """The chance to finish first. Its bounds hold for the best play of any length."""
        if self.rules.has_won(herd := herd_or_start(self.rules, herd)):
            return self._at_once(self._first_at_once)
        return self._chances.chance(herd, self.horizon, self._left_open)

    def chance_of_failing(self, herd: HerdLike | None = None) -> Answer:
        """One less `chance`, which stays accurate where `chance` rounds to 1."""
        if self.rules.has_won(herd := herd_or_start(self.rules, herd)):
            return self._at_once(1 - self._first_at_once)
        return self._chances.chance_of_failing(herd, self.horizon, self._left_open)

    def bounds(self, herd: HerdLike | None = None) -> Bounds:
        """Two floats that are proved to enclose the best chance, given the opponents' chances."""
        return self.chance(herd).bounds()

    def __repr__(self) -> str:
        low, high = self.bounds()
        return (
            f"<BestReply: finishes first with chance {self.chance():.6g} "
            f"(error under {bound_text(high - low, '.0e')}), {self.horizon:,} turns planned>"
        )

    def _aim_in_words(self, turn: int) -> str:
        return f"in turn {turn:,}, to finish first"

    def _at_once(self, chance: float) -> Answer:
        """For a herd that has won. As in `race`, an earlier seat may need no turn either."""
        return answer(chance, chance_bounds(chance, relative_error(1)))
