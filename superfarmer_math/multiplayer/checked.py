"""Steps that come from a user, checked and then made in a `LiveGame`, which they change in place.

A `Table` steps a copy of its game with them. A replay, a saved game and a review step a single one.
"""

from __future__ import annotations

import contextlib
from collections.abc import Iterable, Iterator

from superfarmer_math.game.checks import box_for, read_dice, read_joker
from superfarmer_math.game.exchange import Exchange
from superfarmer_math.game.herd import as_herd
from superfarmer_math.multiplayer.live_game import LiveGame, no_such_seat
from superfarmer_math.multiplayer.record import (
    Correction,
    Move,
    MoveStep,
    Offer,
    Refusal,
    corrections_in,
    last_move,
    record_of,
)
from superfarmer_math.support.display import short_repr
from superfarmer_math.support.errors import BadInput, IllegalExchange, switch, whole_number
from superfarmer_math.support.files import naming

_KINDS = {Offer: "offer", Refusal: "offer", Correction: "correction"}


def exchange(game: LiveGame, exchange: object) -> None:
    with _stepping(game):
        if exchange is None:
            game.wins_by_joker()
            return
        if not isinstance(exchange, Exchange):
            raise BadInput(
                f"Expected an Exchange or None, not {short_repr(exchange)}. "
                "To trade with a player, use offer()."
            )
        _check_exchanges_left(game)
        if not game.wins_by_joker():
            game.exchange(exchange)


def offer(game: LiveGame, offer: object, accepted: object) -> None:
    with _stepping(game):
        if not isinstance(offer, Offer):
            raise BadInput(f"Expected an Offer(exchange, to=seat), not {short_repr(offer)}.")
        _check_exchanges_left(game)
        if broken_rule := game.objection_to(offer):
            raise IllegalExchange(broken_rule)
        if not game.wins_by_joker():
            game.settle(offer, switch(accepted, "accepted"))


def roll(game: LiveGame, blue: object, orange: object, joker: object) -> None:
    with _stepping(game):
        dice = read_dice(game.rules, blue, orange)
        species = read_joker(game.herds[game.seat], dice, joker)
        if not game.wins_by_joker():
            game.roll(dice, species)


def correct(game: LiveGame, seat: object, herd: object) -> None:
    _check_not_over(game)
    seat, herd = whole_number(seat, "The seat"), as_herd(herd)
    if fault := no_such_seat(seat, len(game.herds)):
        raise BadInput(fault)
    if seat in game.places:
        raise BadInput(f"Seat {seat} has finished, and holds nothing any more.")
    box_for(game.rules, herd, game.others(seat).replace(badger=0))
    if herd != game.herds[seat]:
        game.correct(Correction(seat, herd))


def take(game: LiveGame, step: MoveStep) -> None:
    """Any step that comes before a roll."""
    match step:
        case Refusal():
            offer(game, step.offer, accepted=False)
        case Offer():
            offer(game, step, accepted=True)
        case Correction():
            correct(game, step.seat, step.herd)
        case _:
            exchange(game, step)


def opening_of(game: LiveGame, play_on: bool) -> LiveGame:
    """A new game that stands where this one did before its first turn."""
    opening = LiveGame(game.rules, game.opening, play_on)
    opening.notes = game.notes
    for correction in corrections_in(game.prelude):
        if not opening.is_over:
            opening.correct(correction)
    return opening


def replaying(game: LiveGame, record: Iterable[Move]) -> Iterator[str]:
    """Plays recorded turns, and gives the kind of each step just before it is made."""
    for move in record:
        if not isinstance(move, Move):
            raise BadInput(f"A record holds Moves, not {short_repr(move)}.")
        seat, turn, herd, played = game.seat, game.turn, game.herds[game.seat], game.turns_played
        if all(isinstance(step, Refusal | Correction) for step in move.steps):
            game.short_of = move.short_of  # A strategy that asked a short stock in vain.
        yield from _taking(game, move.steps)
        if move.dice:
            yield "roll"
            roll(game, *move.dice, move.joker)
        elif game.turns_played == played:
            yield "joker"
            exchange(game, None)
        if game.turns_played != played + 1 or last_move(game.log) != move._replace(corrections=()):
            raise BadInput(
                f"Seat {seat}, turn {turn}: with {herd}, this table does not play as recorded: "
                f'"{move}" Replay a whole record from its table\'s opening.'
            )
        yield from _taking(game, move.corrections)


def retracing(game: LiveGame, again: LiveGame) -> Iterator[str]:
    """As `replaying`, for all that has happened in `game`. `again` has its starting herds."""
    yield from _taking(again, corrections_in(game.prelude))
    yield from replaying(again, record_of(game.log, game.turns_played))
    yield from _taking(again, game.steps)


def _taking(game: LiveGame, steps: Iterable[MoveStep]) -> Iterator[str]:
    for step in steps:
        yield _KINDS.get(type(step), "exchange")
        take(game, step)


@contextlib.contextmanager
def _stepping(game: LiveGame) -> Iterator[None]:
    """An error gains the seat and the turn."""
    with naming(f"Seat {game.seat}, turn {game.turn}"):
        _check_not_over(game)
        yield


def _check_not_over(game: LiveGame) -> None:
    if game.is_over:
        raise BadInput(f"The game is over: seat {game.places[0]} has won.")


def _check_exchanges_left(game: LiveGame) -> None:
    if game.exchanges_left:
        return
    if game.exchanges_made == 1:
        raise IllegalExchange(f"A turn has one exchange, and it was {game.made}. Now roll.")
    raise IllegalExchange(
        f"The turn has had its {game.exchanges_made} exchanges (exchanges_per_turn). Now roll."
    )
