"""The plain way to play a game out: ask the players, check their answers, throw the dice."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from superfarmer_math.game.herd import Herd, from_counts
from superfarmer_math.game.pieces import ANIMALS
from superfarmer_math.game.roll import Dice, joker_choices
from superfarmer_math.game.rules import Rules, ask_joker, read_joker
from superfarmer_math.support.checks import quoted
from superfarmer_math.support.errors import BadInput, IllegalExchange, StrategyError
from superfarmer_math.table.game import MAX_SEATS, Game
from superfarmer_math.table.moves import Offer
from superfarmer_math.table.players.base import Seat
from superfarmer_math.table.simulation.dice import Cup, keys_of
from superfarmer_math.table.simulation.fingerprint import fingerprint
from superfarmer_math.table.state import frozen

Scores = NDArray[np.int32]
"""For each game: fingerprint, length or -1, trades, the seat in each place or -1, shortages."""

FINGERPRINT, LENGTH, TRADES, PLACES, SHORTAGES = 0, 1, 2, 3, 3 + MAX_SEATS
SCORE_COLUMNS = SHORTAGES + len(ANIMALS)
_DICE_AT_ONCE = 128


@dataclass(frozen=True)
class Setup:
    """Everything that decides how each game of a simulation goes."""

    rules: Rules
    seats: Sequence[Seat]
    herds: tuple[Herd, ...]
    play_on: bool
    turn_limit: int
    seed: int


def played(setup: Setup, games: range) -> Scores:
    """The scores of these games."""
    cup, keys = Cup(setup.rules), keys_of(setup.seed, games).tolist()
    ends = (_play(setup, cup, *pair) for pair in zip(games, keys, strict=True))
    return np.array([score_of(game) for game in ends], np.int32)


def score_of(game: Game) -> tuple[int, ...]:
    places = (*game.places, *[-1] * (MAX_SEATS - len(game.places)))
    length = -1 if game.length is None else game.length
    return (fingerprint(game), length, game.trades, *places, *game.shortages)


def one_game(setup: Setup, number: int) -> Game:
    """The game with this number, played again."""
    (key,) = keys_of(setup.seed, range(number, number + 1)).tolist()
    return _play(setup, Cup(setup.rules), number, key)


class _Fault(Exception):
    """A seat other than the one to play is at fault."""


def _play(setup: Setup, cup: Cup, number: int, key: int) -> Game:
    game, seats = Game(setup.rules, setup.herds, setup.play_on), setup.seats
    has_badger = setup.rules.badger
    rolls: list[tuple[Dice, float]] = []
    try:
        while not game.is_over and game.turn <= setup.turn_limit:
            asked = seats[game.seat]
            if has_badger and game.wins_by_joker():
                continue
            position = (game.turn - 1) * len(seats) + game.seat
            while position >= len(rolls):
                rolls += cup.rolls(key, len(rolls), _DICE_AT_ONCE)
            dice, draw = rolls[position]
            if asked.policy is not None:
                wish = asked.policy.draw_one(game.herds[game.seat], game.turn, draw)
                if wish is not None and game.exchange(wish, or_pass=True):
                    continue
            elif _negotiate(game, seats):
                continue
            game.roll(dice, _joker(game, asked, dice, draw) if has_badger else None)
    except _Fault as fault:
        seat, cause = fault.args
        raise blame(setup, number, game.turn, seat, game.herds[seat.number], cause) from cause
    except Exception as cause:
        raise blame(setup, number, game.turn, asked, game.herds[asked.number], cause) from cause
    return game


def _negotiate(game: Game, seats: Sequence[Seat]) -> bool:
    """Ask the player to move until the turn's exchanges are settled. True if that ends the turn.

    Its answer to the stock is the net of all that it wants there, so that comes last.
    """
    traded_from: set[tuple[Herd, ...]] = set()
    while game.exchanges_left and tuple(game.herds) not in traded_from:
        table = frozen(game.copy())
        wish = seats[game.seat].wish(table)
        if not isinstance(wish, Offer):
            return wish is not None and game.exchange(wish)
        if broken_rule := game.objection_to(wish):
            raise IllegalExchange(f"Illegal offer. {broken_rule}")
        if any(offer.to == wish.to for offer in game.refused):
            return False
        try:
            accepted = seats[wish.to].accepts(table, wish)
            if not isinstance(accepted, bool | np.bool_):
                raise BadInput(f"accepts must return True or False, not {quoted(accepted)}.")
        except Exception as cause:
            raise _Fault(seats[wish.to], cause) from cause
        if game.settle(wish, bool(accepted)):
            return True
        if accepted:
            traded_from.add(table.herds)
    return False


def _joker(game: Game, seat: Seat, dice: Dice, draw: float) -> str | None:
    if not (herd := game.herds[game.seat]).badger or len(joker_choices(dice)) == 1:
        return None
    if seat.policy and seat.is_solo:
        box = from_counts(game.box()).replace(badger=0)
        wish = seat.policy.joker(seat.policy.part_at(draw), herd, dice, game.turn, box)
    else:
        wish = ask_joker(seat.choose_joker, frozen(game.copy()), dice)
    return read_joker(herd, dice, wish)


def blame(
    setup: Setup, number: int, turn: int, seat: Seat, herd: Herd, cause: Exception
) -> StrategyError:
    return StrategyError(
        f"Seat {seat.number} ({seat.name}), turn {turn} of game {number} with seed "
        f"{setup.seed}, holding {herd}: {what_went_wrong(cause)}"
    )


def what_went_wrong(cause: Exception) -> str:
    return str(cause) if isinstance(cause, BadInput) else f"It raised {cause!r}."
