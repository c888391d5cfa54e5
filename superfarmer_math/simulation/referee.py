"""One game played by itself: ask the players, check their answers, throw the dice, keep the score.

The score holds a *fingerprint*: a 31-bit hash of the choices made, by which a replay is known to be
the same game. It is the sum of weight(turn, seat) * code(choice), modulo a prime. Being a sum, it
can be kept for many games at once.
"""

from __future__ import annotations

import functools
import zlib
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from superfarmer_math.game.checks import read_joker
from superfarmer_math.game.herd import Herd
from superfarmer_math.game.pieces import ANIMALS, MAX_SEATS
from superfarmer_math.game.roll import Dice, joker_choices
from superfarmer_math.game.rules import Rules
from superfarmer_math.model.policy import PlayerFailed, Policy
from superfarmer_math.multiplayer.live_game import LiveGame
from superfarmer_math.multiplayer.player import TablePolicy, exchange_in, joker_in, name_of
from superfarmer_math.multiplayer.record import Offer
from superfarmer_math.multiplayer.table import Table, frozen
from superfarmer_math.simulation.dice import SeededDice, keys_of
from superfarmer_math.strategies.policies import as_policy
from superfarmer_math.support.display import short_repr
from superfarmer_math.support.errors import BadInput, IllegalExchange, StrategyError
from superfarmer_math.support.files import naming

Scores = NDArray[np.int32]
"""For each game: fingerprint, length or -1, trades, the seat in each place or -1, shortages."""

FINGERPRINT, LENGTH, TRADES, PLACES, SHORTAGES = 0, 1, 2, 3, 3 + MAX_SEATS
SCORE_COLUMNS = SHORTAGES + len(ANIMALS)
PRIME = 2**31 - 1
_DICE_AT_ONCE = 128


class Seat(NamedTuple):
    """One chair, with a player of any kind."""

    number: int
    name: str
    player: object
    policy: Policy

    @classmethod
    def of(cls, number: int, player: object, rules: Rules, seats: int) -> Seat:
        """Refuses a player who cannot sit at this table."""
        if isinstance(player, type):
            raise BadInput(f"Seat {number} was given a class. Write {player.__name__}(...).")
        if not callable(player) and not hasattr(player, "choose_exchange"):
            raise BadInput(
                f"Seat {number} needs a strategy (a function from a herd to an exchange or None), "
                f"a Solution or a Player, not {short_repr(player)}."
            )
        with naming(f"Seat {number}, before turn 1"):
            return cls(number, name_of(player), player, as_policy(player, rules, seats))

    def accepts(self, table: Table, offer: Offer) -> bool:
        accepts = getattr(self.player, "accepts", None)
        accepted = accepts(table, offer) if accepts else False
        if not isinstance(accepted, bool | np.bool_):
            raise BadInput(f"accepts must return True or False, not {short_repr(accepted)}.")
        return bool(accepted)


@dataclass(frozen=True)
class Setup:
    """Everything that decides how each game of a simulation goes."""

    rules: Rules
    seats: Sequence[Seat]
    herds: tuple[Herd, ...]
    play_on: bool
    turn_limit: int
    seed: int
    aligned: bool = False  # As for `SeededDice`.


def played(setup: Setup, games: range) -> Scores:
    """The scores of these games."""
    seeded, keys = SeededDice(setup.rules, setup.aligned), keys_of(setup.seed, games).tolist()
    ends = (_play(setup, seeded, *pair) for pair in zip(games, keys, strict=True))
    return np.array([score_of(game) for game in ends], np.int32)


def one_game(setup: Setup, number: int) -> LiveGame:
    """The game with this number, played again."""
    (key,) = keys_of(setup.seed, range(number, number + 1)).tolist()
    return _play(setup, SeededDice(setup.rules, setup.aligned), number, key)


def _play(setup: Setup, seeded: SeededDice, number: int, key: int) -> LiveGame:
    game, seats = LiveGame(setup.rules, setup.herds, setup.play_on), setup.seats
    has_badger = setup.rules.badger
    rolls: list[tuple[Dice, float]] = []
    try:
        while not game.is_over and game.turn <= setup.turn_limit:
            asked = seats[game.seat]
            if has_badger and game.wins_by_joker():
                continue
            position = (game.turn - 1) * len(seats) + game.seat
            while position >= len(rolls):
                rolls += seeded.rolls(key, len(rolls), _DICE_AT_ONCE)
            dice, draw = rolls[position]
            if isinstance(policy := asked.policy, TablePolicy):
                if _negotiate(game, policy, seats):
                    continue
                part = 0
            else:
                wish, part = exchange_in(game, policy, draw)
                if wish is not None and game.exchange(wish, or_pass=True):
                    continue
            game.roll(dice, _joker(game, policy, dice, part) if has_badger else None)
    except PlayerFailed as failure:
        raise blame(setup, number, failure) from failure.cause
    except Exception as cause:
        raise blame(setup, number, _failure(game, asked.number, cause)) from cause
    return game


def _negotiate(game: LiveGame, policy: TablePolicy, seats: Sequence[Seat]) -> bool:
    """Ask the player to move until the turn's exchanges are settled. True if that ends the turn.

    Its answer to the stock is the net of all that it wants there, so that comes last.
    """
    traded_from: set[tuple[Herd, ...]] = set()
    while game.exchanges_left and tuple(game.herds) not in traded_from:
        table = frozen(game.copy())
        wish = policy.wish(table)
        if not isinstance(wish, Offer):
            return wish is not None and game.exchange(wish)
        if broken_rule := game.objection_to(wish):
            raise IllegalExchange(f"Illegal offer. {broken_rule}")
        if any(offer.to == wish.to for offer in game.refused):
            return False
        try:
            accepted = seats[wish.to].accepts(table, wish)
        except Exception as cause:
            raise _failure(game, wish.to, cause) from cause
        if game.settle(wish, accepted):
            return True
        if accepted:
            traded_from.add(table.herds)
    return False


def _joker(game: LiveGame, policy: Policy, dice: Dice, part: int) -> str | None:
    if not (herd := game.herds[game.seat]).badger or len(joker_choices(dice)) == 1:
        return None
    return read_joker(herd, dice, joker_in(game, policy, dice, part))


def _failure(game: LiveGame, seat: int, cause: Exception) -> PlayerFailed:
    return PlayerFailed(0, game.turn, seat, game.herds[seat], cause)


def blame(setup: Setup, number: int, failure: PlayerFailed) -> StrategyError:
    """The error for a player who failed in the game with this number."""
    return StrategyError(
        f"Seat {failure.seat} ({setup.seats[failure.seat].name}), turn {failure.turn} of game "
        f"{number} with seed {setup.seed}, holding {failure.herd}: {failure}"
    )


def score_of(game: LiveGame) -> tuple[int, ...]:
    """A game's row of `Scores`."""
    places = (*game.places, *[-1] * (MAX_SEATS - len(game.places)))
    length = -1 if game.length is None else game.length
    return (_fingerprint(game), length, game.trades, *places, *game.shortages)


def _fingerprint(game: LiveGame) -> int:
    total = 0
    for turn, seat, _, refused, exchange, partner, _, joker, _, _, _, _ in game.record:
        if exchange or joker or refused:
            offers = None if partner is None and not refused else (partner, refused)
            total += weight(turn, seat) * (code(exchange) + code(joker) + code(offers))
    return total % PRIME


@functools.lru_cache(maxsize=4096)
def code(choice: object) -> int:
    """Of an exchange, a joker, or anything else whose `repr` tells all. None has the code 0."""
    return 0 if choice is None else zlib.crc32(repr(choice).encode()) % PRIME


@functools.lru_cache(maxsize=4096)
def weight(turn: int, seat: int) -> int:
    return pow(48271, turn * MAX_SEATS + seat, PRIME)
