"""What players do at the table, as values: an offer, and the record of a turn."""

from dataclasses import dataclass
from typing import NamedTuple

from superfarmer_math.game.exchange import Exchange
from superfarmer_math.game.herd import Herd
from superfarmer_math.game.roll import Dice
from superfarmer_math.game.words import spoken
from superfarmer_math.support.checks import quoted, whole_number
from superfarmer_math.support.errors import BadInput


@dataclass(frozen=True, slots=True, order=True)
class Offer:
    """An exchange proposed to the player in seat `to`, as seen by the one who proposes it."""

    exchange: Exchange
    to: int

    def __post_init__(self) -> None:
        if not isinstance(self.exchange, Exchange):
            raise BadInput(f"An offer needs an Exchange, not {quoted(self.exchange)}.")
        object.__setattr__(self, "to", whole_number(self.to, "The seat that an offer goes to"))

    def __str__(self) -> str:
        return f"{self.exchange} to seat {self.to}"


class Move(NamedTuple):
    """One seat's turn, from `herd` to `after`.

    `partner` is the seat that agreed to the exchange, or None for the stock. `dice` is None if the
    turn ended before the roll. `joker` is what the badger counted as in the pairs, and `fills`
    what it stood for in the winning set. `finished` holds the seats that completed their herds,
    and `short_of` the animals of which the stock had fewer than were due.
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

    def __str__(self) -> str:
        steps = [f"offers {offer}, who refuses" for offer in self.refused]
        if self.exchange:
            partner = "" if self.partner is None else f" with seat {self.partner}"
            steps.append(f"exchanges {self.exchange}{partner}")
        if self.dice:
            steps.append(f"rolls {self.dice[0]} and {self.dice[1]}")
        if self.joker:
            steps.append(f"counts the badger as a {self.joker}")
        if self.fills:
            steps.append(f"lets the badger stand for the missing {self.fills}")
        ending = "".join(f" Seat {seat} finishes." for seat in self.finished)
        if self.short_of:
            animals = " and ".join(spoken(animal, 2) for animal in self.short_of)
            ending = f" The stock ran short of {animals}.{ending}"
        return f"Turn {self.turn}, seat {self.seat}: {'; '.join(steps)}. Now {self.after}.{ending}"
