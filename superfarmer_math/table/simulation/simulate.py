"""`simulate`: seats the players, plays the games by the quickest path, and gathers the scores."""

from __future__ import annotations

import secrets
from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from superfarmer_math.game.herd import HerdLike
from superfarmer_math.game.rules import Rules, rules_for
from superfarmer_math.solver.solution import Solution
from superfarmer_math.support.checks import quoted, switch, whole_number
from superfarmer_math.support.errors import BadInput
from superfarmer_math.support.progress import working
from superfarmer_math.support.threads import MAX_THREADS
from superfarmer_math.table.game import opening_herds
from superfarmer_math.table.players.base import Player, Seat, Strategy
from superfarmer_math.table.players.solved import Solved
from superfarmer_math.table.simulation.batches import scores_of
from superfarmer_math.table.simulation.referee import Setup
from superfarmer_math.table.simulation.results import Simulation

if TYPE_CHECKING:
    from superfarmer_math.chain.law import Seed

MAX_GAMES = 10_000_000
MAX_TURN_LIMIT = 100_000


class Run(NamedTuple):
    """The numbers that a simulation is asked for, checked."""

    games: int
    seed: int
    workers: int | None
    turn_limit: int

    @classmethod
    def of(cls, games: int, seed: Seed, workers: int | None, turn_limit: int) -> Run:
        if isinstance(seed, np.random.Generator | np.random.RandomState):
            seed = int.from_bytes(seed.bytes(4))
        if workers is not None:
            workers = whole_number(workers, "The number of workers", 1, MAX_THREADS)
        return cls(
            whole_number(games, "The number of games", 1, MAX_GAMES),
            secrets.randbits(32) if seed is None else whole_number(seed, "The seed", 0, 2**128 - 1),
            workers,
            whole_number(turn_limit, "turn_limit", 1, MAX_TURN_LIMIT),
        )


def simulate(
    players: Iterable[Player | Strategy],
    rules: Rules | None = None,
    *,
    games: int = 10_000,
    seed: Seed = None,
    workers: int | None = None,
    turn_limit: int = 1_000,
    play_on: bool = True,
    herds: Sequence[HerdLike] | None = None,
) -> Simulation:
    """Sample games of one to six players who share a stock, seated in the order given.

    A player is a solo strategy, a `Solution` or a `Player`. Without `rules`, the game is the one
    that the players were solved for, or else the classic one. Without a `seed`, one is drawn and
    shown in the result. A game stops after `turn_limit` turns each, and without `play_on` at its
    first win. `herds` gives each seat its own start.

    `workers` never changes the result. Left out, a table of `Solution`s uses every core, and any
    other table the calling process alone.
    """
    if isinstance(players, str) or not isinstance(players, Iterable):
        raise BadInput(
            f"Expected a list with one player for each seat, such as [best, best], "
            f"not {quoted(players)}."
        )
    run = Run.of(games, seed, workers, turn_limit)  # First: a generator may solve its players.
    players = list(players)
    rules = rules_for(players, rules)
    opening = opening_herds(rules, len(players), herds)
    setup = Setup(
        rules,
        [seated(number, player, rules, len(players)) for number, player in enumerate(players)],
        opening,
        switch(play_on, "play_on"),
        run.turn_limit,
        run.seed,
    )
    with working("Simulating"):
        return Simulation(setup, scores_of(setup, run.games, run.workers))


def seated(number: int, player: object, rules: Rules, seats: int) -> Seat:
    seat = (
        Seat(number, Solved(player), "Solution")
        if isinstance(player, Solution)
        else Seat(number, player)
    )
    if isinstance(seat.player, Player):
        try:
            seat.player._check_seat(rules, seats)
        except BadInput as error:
            raise BadInput(f"Seat {number}, before turn 1: {error}") from None
    return seat
