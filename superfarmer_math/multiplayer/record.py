"""What has happened in a game: the steps of a turn, a whole turn, and the log of them all."""

from __future__ import annotations

import functools
import itertools
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import Any, NamedTuple, cast

from superfarmer_math.game.exchange import Exchange
from superfarmer_math.game.herd import Herd
from superfarmer_math.game.pieces import display_name
from superfarmer_math.game.roll import Dice
from superfarmer_math.support.display import short_repr
from superfarmer_math.support.errors import BadInput, whole_number
from superfarmer_math.support.listing import Listing, OnDemand


@dataclass(frozen=True, slots=True, order=True)
class Offer:
    """An exchange proposed to the player in seat `to`. It is the proposer who gives its `give`."""

    exchange: Exchange
    to: int

    def __post_init__(self) -> None:
        if not isinstance(self.exchange, Exchange):
            raise BadInput(f"An offer needs an Exchange, not {short_repr(self.exchange)}.")
        object.__setattr__(self, "to", whole_number(self.to, "The seat that an offer goes to"))

    def __str__(self) -> str:
        return f"{self.exchange} to seat {self.to}"


@dataclass(frozen=True, slots=True)
class Refusal:
    """An offer that was refused."""

    offer: Offer


@dataclass(frozen=True, slots=True)
class Correction:
    """A seat's herd, set by hand to what lies on the real table."""

    seat: int
    herd: Herd

    def __str__(self) -> str:
        return f"Correction: seat {self.seat} holds {self.herd}."


MoveStep = Exchange | Offer | Refusal | Correction
"""What can happen before a roll. An `Exchange` is with the stock, and an `Offer` was accepted."""


class Move(NamedTuple):
    """One seat's turn, from `herd` to `after`: a named tuple, which `str` tells in words.

    Attributes
    ----------
    refused : tuple of Offer
        The offers that other seats turned down.
    exchange : Exchange or None
        The turn's one exchange as it was asked for, or the net of several.
    partner : int or None
        The seat that agreed to a trade, or the last if several did. None is the stock.
    dice : tuple of str, or None
        None if the turn ended before the roll.
    joker, fills : str or None
        What the badger counted as in the pairs, and what it stood for in the winning set.
    finished : tuple of int
        The seats that completed their herds.
    short_of : tuple of str
        The animals of which the stock had fewer than were due.
    steps : tuple
        Each `Exchange`, accepted `Offer`, `Refusal` and `Correction` before the roll.
    corrections : tuple of Correction
        Those that were made after this turn, and before the next began.
    """

    turn: int
    seat: int
    herd: Herd
    refused: tuple[Offer, ...]
    exchange: Exchange | None
    partner: int | None
    dice: Dice | None
    joker: str | None
    fills: str | None
    after: Herd
    finished: tuple[int, ...]
    short_of: tuple[str, ...]
    steps: tuple[MoveStep, ...]
    corrections: tuple[Correction, ...]

    def __str__(self) -> str:
        # Saved games hold these words: `saved_game.py` must go on reading them.
        steps = list(map(describe, self.steps))
        if self.dice:
            steps.append(f"rolls {self.dice[0]} and {self.dice[1]}")
        if self.joker:
            steps.append(f"counts the badger as a {self.joker}")
        if self.fills:
            steps.append(f"lets the badger stand for the missing {self.fills}")
        ending = "".join(f" Seat {seat} finishes." for seat in self.finished)
        if self.short_of:
            animals = " and ".join(display_name(animal, 2) for animal in self.short_of)
            ending = f" The stock ran short of {animals}.{ending}"
        line = f"Turn {self.turn}, seat {self.seat}: {'; '.join(steps)}. Now {self.after}.{ending}"
        return "\n".join([line, *map(str, self.corrections)])


def describe(step: MoveStep) -> str:
    """A step in words."""
    match step:
        case Refusal(offer):
            return f"offers {offer}, who refuses"
        case Offer(exchange, partner):
            return f"exchanges {exchange} with seat {partner}"
        case Correction(seat, herd):
            return f"correction: seat {seat} holds {herd}"
    return f"exchanges {step}"


Log = tuple[Any, "Log"] | None
"""A linked list: `(the newest entry, the log before it)`, or None while it is empty.

Copies of a game share their logs, so a step costs the same however long the game or the turn is.
In the log of a whole game an entry is a `Correction` between turns, or the fields of a `Move` up to
its `steps`, as a bare tuple, which is quicker to make.
"""


def entries(log: Log) -> tuple[Any, ...]:
    """The oldest first."""
    found = []
    while log:
        entry, log = log
        found.append(entry)
    return tuple(found[::-1])


def log_of(oldest_first: Iterable[Any]) -> Log:
    return functools.reduce(lambda log, entry: (entry, log), oldest_first, cast(Log, None))


def corrections_in(log: Log) -> list[Correction]:
    """Those between turns, the oldest first."""
    return [entry for entry in entries(log) if isinstance(entry, Correction)]


def record_of(log: Log, turns: int) -> Listing[Move]:
    """The log's turns. It is read from its end, and only as far as is asked for."""
    read: list[Move] = []

    def rows(part: slice) -> Iterator[Move]:
        nonlocal read
        ages = range(turns)[::-1][part]
        if (needed := max(ages, default=-1) + 1) > len(read):
            read = list(itertools.islice(_moves(log), 2 * needed))  # Twice as far, to stay linear.
        return map(read.__getitem__, ages)

    return Listing(OnDemand(turns, rows), kind=Move)


def last_move(log: Log) -> Move:
    return next(_moves(log))


def _moves(log: Log) -> Iterator[Move]:
    """The newest first, each with the corrections that followed it."""
    later: list[Correction] = []
    while log:
        entry, log = log
        if isinstance(entry, Correction):
            later.append(entry)
        else:
            yield Move._make((*entry, tuple(later[::-1])))
            later = []
