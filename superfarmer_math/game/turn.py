"""One played turn, as it would be told."""

from typing import NamedTuple

from superfarmer_math.game.exchange import Exchange
from superfarmer_math.game.herd import Herd
from superfarmer_math.game.roll import Dice


class Turn(NamedTuple):
    """`dice` is None when the turn is won before the roll; `joker` is what the badger stood for."""

    turn: int
    herd: Herd
    exchange: Exchange | None
    dice: Dice | None
    joker: str | None
    after: Herd

    def __str__(self) -> str:
        steps = []
        if self.exchange:
            steps.append(f"exchange {self.exchange}")
        if self.dice:
            steps.append(f"roll {self.dice[0]} and {self.dice[1]}")
        if self.joker:
            steps.append(f"use the joker as a {self.joker}")
        return f"Turn {self.turn}: {', then '.join(steps)}. Now {self.after}."
