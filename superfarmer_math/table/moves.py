"""What players do at the table, as values: an offer, and the record of a turn."""

from dataclasses import dataclass
from typing import NamedTuple

from superfarmer_math.game.exchange import Exchange
from superfarmer_math.game.herd import Herd
from superfarmer_math.game.pieces import spoken
from superfarmer_math.game.roll import Dice
from superfarmer_math.support.checks import quoted, whole_number
from superfarmer_math.support.errors import BadInput


@dataclass(frozen=True, slots=True, order=True)
class Offer:
    """An exchange proposed to the player in seat `to`, as seen by the one who proposes it.

    Parameters
    ----------
    exchange : Exchange
        What the proposer gives and gets.
    to : int
    """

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

    Attributes
    ----------
    turn, seat : int
    herd, after : Herd
    refused : tuple of Offer
    exchange : Exchange or None
    partner : int or None
        The seat that agreed to the exchange, or None for the stock.
    dice : tuple of str, or None
        None if the turn ended before the roll.
    joker, fills : str or None
        What the badger counted as in the pairs, and what it stood for in the winning set.
    finished : tuple of int
        The seats that completed their herds.
    short_of : tuple of str
        The animals of which the stock had fewer than were due.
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
        # Saved games hold these words: `saved/turns.py` must go on reading them.
        steps = told_exchanges(self.refused, self.exchange, self.partner)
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


def told_exchanges(
    refused: tuple[Offer, ...], exchange: Exchange | None, partner: int | None
) -> list[str]:
    """The first half of a turn in words, step by step."""
    steps = [f"offers {offer}, who refuses" for offer in refused]
    if exchange:
        steps.append(f"exchanges {exchange}{'' if partner is None else f' with seat {partner}'}")
    return steps
