"""`simulate` and `match`: they check what is asked for, seat the players, and sample games."""

from __future__ import annotations

import functools
import math
import secrets
from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING

import numpy as np

from superfarmer_math.game.herd import HerdLike
from superfarmer_math.game.pieces import MAX_SEATS
from superfarmer_math.game.rules import Rules, rules_for
from superfarmer_math.multiplayer.live_game import opening_herds
from superfarmer_math.multiplayer.player import Player
from superfarmer_math.simulation.referee import Seat, Setup
from superfarmer_math.simulation.results import Match, Simulation
from superfarmer_math.simulation.workers import scores_of
from superfarmer_math.strategies.policies import Strategy
from superfarmer_math.support.display import short_repr
from superfarmer_math.support.errors import BadInput, switch, whole_number
from superfarmer_math.support.progress import working
from superfarmer_math.support.threads import MAX_THREADS

if TYPE_CHECKING:
    from superfarmer_math.chain.distribution import Seed

MAX_GAMES = 10_000_000
MAX_TURN_LIMIT = 100_000
SEEDS = 2**128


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

    Parameters
    ----------
    players : list
        For each seat a solo strategy of any shape, a `Solution`, a `Plan` or a `Player`. A
        strategy passes if the stock cannot serve it; a solution or a plan takes the next best.
    rules : Rules, optional
        Left out, those that the players were made for, or else the classic ones.
    games : int
        At most 10,000,000. Each keeps 64 bytes. From 200 on they are played on arrays, which is
        far quicker, unless there is a `Trader`, a hand-written `Player`, more than one exchange a
        turn, or over 2,000 of one animal to hold. A `Solution` with the badger and any number of
        exchanges is the slowest: it searches all its choices whenever its herd or the stock is new.
    seed : int or numpy generator, optional
        It fixes the dice, and the draws of random strategies. Left out, one is drawn and shown.
    workers : int, optional
        Never changes the result. Left out, a table of the library's solved or trained players uses
        a thread a core, up to 4, and any other table the calling process alone.
    turn_limit : int
        A game stops after so many turns each, at most 100,000.
    play_on : bool
        Whether the others play on for the places once someone has won. False is quicker, and
        gives the same wins and lengths.
    herds : list of herds, optional
        One for each seat. Left out, everyone has `rules.start`.

    Raises
    ------
    BadInput
        If someone cannot sit at this table, or the herds exceed the stock.
    StrategyError
        If a player raises, or gives an answer that cannot be played.

    Examples
    --------
    >>> import superfarmer_math as sf
    >>> idle = lambda herd: None
    >>> sum(sf.simulate([idle, idle], sf.Rules(goal="1 rabbit"), games=10, seed=1).wins)
    10
    """
    if isinstance(players, str) or not isinstance(players, Iterable):
        raise BadInput(
            f"Expected a list with one player for each seat, such as [best, best], "
            f"not {short_repr(players)}."
        )
    games, seed = _read_games(games), _read_seed(seed)
    if workers is not None:
        workers = whole_number(workers, "The number of workers", 1, MAX_THREADS)
    turn_limit = whole_number(turn_limit, "turn_limit", 1, MAX_TURN_LIMIT)
    players = list(players)  # After those checks, as a generator may solve its players.
    rules = rules_for(players, rules)
    opening = opening_herds(rules, len(players), herds)
    seats = [Seat.of(number, player, rules, len(players)) for number, player in enumerate(players)]
    setup = Setup(rules, seats, opening, switch(play_on, "play_on"), turn_limit, seed)
    with working("Simulating"):
        return Simulation(setup, scores_of(setup, games, workers))


def match(
    player: Player | Strategy,
    opponents: Iterable[Player | Strategy],
    rules: Rules | None = None,
    *,
    games: int = 10_000,
    seed: Seed = None,
    workers: int | None = None,
    turn_limit: int = 1_000,
) -> Match:
    """Sample games in which `player` takes each seat in turn, on the same dice.

    Parameters
    ----------
    player : strategy, Solution or Player
        Anyone whom `simulate` can seat.
    opponents : list
        One to five others, who follow the player round the table in this order.
    rules : Rules, optional
        Left out, those that the players were made for, or else the classic ones.
    games : int
        The total, rounded up to a multiple of the seats. Each ends at its first win.
    seed, workers, turn_limit
        As for `simulate`.

    Raises
    ------
    BadInput
        If there are too few or too many opponents, or someone cannot play by these rules.
    StrategyError
        If a player raises, or gives an answer that cannot be played.

    Examples
    --------
    Equal players win equally often on the same dice:

    >>> import superfarmer_math as sf
    >>> idle = lambda herd: None
    >>> result = sf.match(idle, [idle], sf.Rules(goal="1 rabbit"), games=9, seed=1)
    >>> result.games, result.share.value
    (10, 0.5)
    """
    if isinstance(opponents, str) or not isinstance(opponents, Iterable):
        raise BadInput(
            f"Expected a list of opponents, such as [best], not {short_repr(opponents)}."
        )
    players = [player, *opponents]
    if not 2 <= (seats := len(players)) <= MAX_SEATS:
        raise BadInput(f"A match needs 1 to {MAX_SEATS - 1} opponents, not {seats - 1}.")
    play = functools.partial(
        simulate,
        rules=rules_for(players, rules),
        games=math.ceil(_read_games(games) / seats),
        seed=_read_seed(seed),
        workers=workers,
        turn_limit=turn_limit,
        play_on=False,
    )
    with working("Playing the match"):
        return Match([play(players[-shift:] + players[:-shift]) for shift in range(seats)])


def _read_games(games: int) -> int:
    return whole_number(games, "The number of games", 1, MAX_GAMES)


def _read_seed(seed: Seed) -> int:
    if isinstance(seed, np.random.Generator | np.random.RandomState):
        return int.from_bytes(seed.bytes(4))
    return secrets.randbits(32) if seed is None else whole_number(seed, "The seed", 0, SEEDS - 1)
