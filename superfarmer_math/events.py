"""Ready events and amounts, to ask a chain about. Each says what is true of, or worth, one turn.

Examples
--------
>>> from superfarmer_math import events
>>> events.raid("wolf") & ~events.holds("1 horse")
a raid by the wolf and not holding 1 horse
"""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from superfarmer_math.chain.amounts import Event
from superfarmer_math.chain.state_space import NONE, StateSpace
from superfarmer_math.chain.transition import Transition
from superfarmer_math.game.exchange import Exchange
from superfarmer_math.game.herd import Herd, HerdLike, as_herd
from superfarmer_math.game.pieces import FACES, PREDATORS, SPECIES
from superfarmer_math.game.roll import outcomes
from superfarmer_math.game.text.names import read_name
from superfarmer_math.linalg.arithmetic import Array
from superfarmer_math.model.herds import Herds
from superfarmer_math.support.arrays import Mask
from superfarmer_math.support.checks import quoted
from superfarmer_math.support.errors import BadInput

__all__ = ["Event", "exchange", "holds", "raid", "roll", "worth_lost"]


def raid(predator: str | None = None) -> Event:
    """A predator takes at least one rabbit, sheep, pig, cow or horse.

    A roll that a dog stops, or that finds nothing to take, is no raid.

    Parameters
    ----------
    predator : "fox" or "wolf", optional
        By default either.

    Returns
    -------
    Event
    """
    return _Raid(None if predator is None else read_name(predator, PREDATORS, "predator"))


def roll(face: str | None = None) -> Event:
    """A die shows a face. A double counts once.

    Parameters
    ----------
    face : str, optional
        By default any: the dice are rolled at all, as they are unless the turn is won first.

    Returns
    -------
    Event
    """
    return _Roll(None if face is None else read_name(face, FACES, "face"))


def exchange(which: Exchange | str | None = None) -> Event:
    """An exchange is made. Where a turn may have several, their net counts as its one exchange.

    Parameters
    ----------
    which : Exchange or str, optional
        As the strategy asks for it, before a short stock cuts it. By default any.

    Returns
    -------
    Event
    """
    if not isinstance(which, Exchange | str | None):
        raise BadInput(f'Expected an exchange, as "6 rabbits for 1 sheep", not {quoted(which)}.')
    return _Exchange(Exchange.parse(which) if isinstance(which, str) else which)


def holds(herd: HerdLike) -> Event:
    """The player has at least a herd: as the turn begins, after its exchange, or as it ends.

    Parameters
    ----------
    herd : Herd or str

    Returns
    -------
    Event
    """
    return _Holds(as_herd(herd))


def worth_lost() -> Event:
    """The amount that the predators take, in rabbits' worth, spent dogs included.

    Returns
    -------
    Event
    """
    return _WorthLost()


@dataclass(frozen=True, repr=False)
class _Raid(Event):
    predator: str | None

    def __call__(self, turn: Transition) -> bool:
        return self.predator in turn.raiders if self.predator else bool(turn.raiders)

    def _table(self, space: StateSpace) -> Array:
        predators = [self.predator] if self.predator else PREDATORS
        return space.taken(predators, dict.fromkeys(SPECIES, True))

    def __repr__(self) -> str:
        return f"a raid by the {self.predator}" if self.predator else "a raid"


@dataclass(frozen=True, repr=False)
class _Roll(Event):
    face: str | None

    def __call__(self, turn: Transition) -> bool:
        return turn.dice is not None and self.face in (None, *turn.dice)

    def _table(self, space: StateSpace) -> Array:
        shown = [self.face in (None, *dice) for dice in outcomes(space.rules)]
        return np.outer(space.roller_of != NONE, shown)

    def __repr__(self) -> str:
        return f"a roll of a {self.face}" if self.face else "a roll"


@dataclass(frozen=True, repr=False)
class _Exchange(Event):
    which: Exchange | None

    def __call__(self, turn: Transition) -> bool:
        return turn.exchange is not None and self.which in (None, turn.exchange)

    def _table(self, space: StateSpace) -> Array:
        made = space.choices.exchange.astype(bool)
        if self.which is not None:
            made[made] = [each == self.which for each in space.choices.exchange[made]]
        return made[:, None]

    def __repr__(self) -> str:
        return f"an exchange of {self.which}" if self.which else "an exchange"


@dataclass(frozen=True, repr=False)
class _Holds(Event):
    herd: Herd

    def __call__(self, turn: Transition) -> bool:
        return any(each.holds(self.herd) for each in (turn.herd, turn.rolling, turn.after))

    def _table(self, space: StateSpace) -> Array:
        return space.passing_through(self._held)

    def _held(self, herds: Herds) -> Mask:
        held = np.ones(len(herds), bool)
        for piece in np.flatnonzero(self.herd.counts).tolist():
            held &= herds[:, piece] >= self.herd.counts[piece]
        return held

    def __repr__(self) -> str:
        return f"holding {self.herd}"


@dataclass(frozen=True, repr=False)
class _WorthLost(Event):
    def __call__(self, turn: Transition) -> int:
        return turn.worth_lost

    def _table(self, space: StateSpace) -> Array:
        return space.taken(PREDATORS, space.rules.worth)

    def __repr__(self) -> str:
        return "the worth lost"
