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

from superfarmer_math import progress
from superfarmer_math.errors import TooLarge
from superfarmer_math.game.exchange import Exchange
from superfarmer_math.game.herd import HerdLike, as_herd
from superfarmer_math.game.rules import Rules, as_rules, herd_or_start, read_dice
from superfarmer_math.game.words import whole_number
from superfarmer_math.rounding import bound_text
from superfarmer_math.solver.countdown import MAX_TURNS, Countdown
from superfarmer_math.solver.values import ValueTable, as_array
from superfarmer_math.table.racing import Distribution, checked_seats
from superfarmer_math.threads import thread_count

_UNDECIDED = 1e-6


def best_reply(
    opponents: Iterable[Distribution],
    rules: Rules | None = None,
    *,
    seat: int = 0,
    turns: int | None = None,
    threads: int | None = None,
) -> BestReply:
    """The best play against opponents with these distributions of turns, whose herds are unseen.

    `seat` is how many of them move first. The plan covers `turns` turns, and counts a later win as
    a loss. By default it goes on until the chance that no opponent has won is under 1e-6.
    """
    others, rules, threads = checked_seats(opponents), as_rules(rules), thread_count(threads)
    seat = whole_number(seat, "The seat, counted from 0,", most=len(others))
    if turns is None:
        turns = _turns_needed(others, seat)
    turns = whole_number(turns, "The number of turns", 1, MAX_TURNS)
    still_open = _still_open(others, seat, turns + 1)
    costs = [*np.maximum(-np.diff(still_open[:-1]), 0).tolist(), float(still_open[turns])]
    with progress.working("Finding the best reply"):
        countdown = Countdown(rules, costs[::-1], threads)
    first_at_once = math.prod(float(other.sf(0)) for other in others[:seat])
    return BestReply(countdown, float(still_open[-1]), first_at_once)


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


class BestReply:
    """Made by `best_reply`. Turns count from 1, and a herd left out means the start."""

    def __init__(self, countdown: Countdown, left_open: float, first_at_once: float) -> None:
        self._countdown, self._left_open, self._first_at_once = countdown, left_open, first_at_once

    @property
    def rules(self) -> Rules:
        return self._countdown.rules

    @property
    def turns(self) -> int:
        """How many turns were planned. Later ones are played like the last."""
        return self._countdown.turns

    def chance(self, herd: HerdLike | None = None) -> float:
        """The chance to finish first, for a player who begins the race with this herd."""
        herd = herd_or_start(self.rules, herd)
        if self.rules.has_won(herd):  # As in `race`, an earlier seat may need no turn either.
            return self._first_at_once
        return max(1 - self._countdown.value(herd, self.turns), 0.0)

    def bounds(self, herd: HerdLike | None = None) -> tuple[float, float]:
        """A pair that holds the chance of the best play of any length, rounding counted.

        The opponents' distributions are taken as exact.
        """
        chance, error = self.chance(herd), self._countdown.relative_error(self.turns + 1)
        return max(chance - error, 0.0), min(chance + self._left_open + error, 1.0)

    def best_exchange(self, herd: HerdLike | None = None, *, turn: int) -> Exchange | None:
        """The best exchange on this turn while nobody has won, or None to make none."""
        herd = herd_or_start(self.rules, herd)
        return self._after(turn).best_exchanges(as_array(herd))[0]

    def best_joker(self, herd: HerdLike, blue: str, orange: str, *, turn: int) -> str | None:
        """The species that the badger should count as in the pairs, or None to leave it out."""
        herd, dice = herd_or_start(self.rules, as_herd(herd)), read_dice(self.rules, blue, orange)
        return self._after(turn).best_joker(herd, dice, self.rules.stock)

    def __repr__(self) -> str:
        low, high = self.bounds()
        return (
            f"<BestReply: finishes first with chance {self.chance():.6f} "
            f"(error under {bound_text(high - low, '.0e')}), {self.turns:,} turns planned>"
        )

    def _after(self, turn: int) -> ValueTable:
        return self._countdown.table(max(self.turns - whole_number(turn, "The turn", 1), 0))
