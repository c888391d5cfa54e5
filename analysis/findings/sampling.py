"""Sampled games on a shared stock, with the seats rotated so that no seat's edge counts."""

import os
from collections.abc import Callable, Sequence
from typing import NamedTuple

from scipy import stats

import superfarmer_math as sf

Player = sf.table.Player | Callable[[sf.Herd], sf.Exchange | None]


class Contest(NamedTuple):
    """The share of the games that a side won."""

    share: sf.table.Estimate
    games: int
    seeds: str
    trades: int


def play(players: Sequence[Player], games: int, seed: int) -> sf.Simulation:
    workers = min(os.cpu_count() or 1, 4)
    return sf.simulate(players, games=games, seed=seed, play_on=False, workers=workers)


def contest(side: Sequence[Player], rest: Sequence[Player], games: int, seed: int) -> Contest:
    """Plays `games` in all, an equal part in each rotation of the seats, each with its own seed.

    The rotations differ in their chances, which only narrows the spread of the total, so Clopper
    and Pearson's interval still holds.
    """
    players = [*side, *rest]
    seats, wins, played, trades = len(players), 0, 0, 0
    for shift in range(seats):
        order = [(seat + shift) % seats for seat in range(seats)]
        result = play([players[number] for number in order], games // seats, seed + shift)
        wins += sum(
            won for number, won in zip(order, result.wins, strict=True) if number < len(side)
        )
        played, trades = played + result.games, trades + result.trades
    low, high = stats.binomtest(wins, played).proportion_ci()
    share = sf.table.Estimate(wins / played, float(low), float(high))
    return Contest(share, played, f"{seed} to {seed + seats - 1}", trades)


def shown(estimate: sf.table.Estimate, style: str = ".1%") -> str:
    return f"{estimate.value:{style}} ({estimate.low:{style}} to {estimate.high:{style}})"
