"""`simulate`: seats the players, plays the games by the quickest path, and gathers the scores."""

from __future__ import annotations

import contextlib
import secrets
from collections.abc import Iterable, Sequence

import numpy as np

from superfarmer_math.errors import BadInput
from superfarmer_math.game.herd import HerdLike
from superfarmer_math.game.rules import Rules, as_rules
from superfarmer_math.game.words import quoted, whole_number
from superfarmer_math.progress import report, working
from superfarmer_math.solver.jit import MAX_THREADS
from superfarmer_math.table.game import opening_herds
from superfarmer_math.table.players import Player, Seat, Strategy
from superfarmer_math.table.referee import SCORE_COLUMNS, Match, Scores
from superfarmer_math.table.results import Simulation
from superfarmer_math.table.state import switch
from superfarmer_math.table.workers import played_by

MAX_GAMES = 10_000_000
MAX_TURN_LIMIT = 100_000
_PLAIN_BATCH = 50


def simulate(
    players: Iterable[Player | Strategy],
    rules: Rules | None = None,
    *,
    games: int = 10_000,
    seed: int | None = None,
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
    players = list(players)
    rules = as_rules(rules)
    opening = opening_herds(rules, len(players), herds)
    games = whole_number(games, "The number of games", 1, MAX_GAMES)
    if workers is not None:
        workers = whole_number(workers, "The number of workers", 1, MAX_THREADS)
    match = Match(
        rules,
        [Seat(number, player) for number, player in enumerate(players)],
        opening,
        switch(play_on, "play_on"),
        whole_number(turn_limit, "turn_limit", 1, MAX_TURN_LIMIT),
        secrets.randbits(32) if seed is None else whole_number(seed, "The seed", 0, 2**128 - 1),
    )
    with working("Simulating"):
        return Simulation(match, _plainly(match, games, workers or 1))


def _plainly(match: Match, games: int, workers: int) -> Scores:
    scores = np.empty((games, SCORE_COLUMNS), np.int32)
    batches = _batches(games, _PLAIN_BATCH)
    with contextlib.closing(played_by(workers, match, batches)) as results:
        for batch, rows in zip(batches, results, strict=True):
            scores[batch.start : batch.stop] = rows
            report(f"{batch.stop:,} of {games:,} games")
    return scores


def _batches(games: int, size: int) -> list[range]:
    return [range(games)[first : first + size] for first in range(0, games, size)]
