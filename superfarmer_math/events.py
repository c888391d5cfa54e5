"""Ready events and amounts, to ask a chain about. Each says what is true of, or worth, one turn.

Examples
--------
>>> from superfarmer_math import events
>>> events.raid("wolf") & ~events.holds("1 horse")
a raid by the wolf and not holding 1 horse
"""

from __future__ import annotations

import abc
import itertools
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from superfarmer_math.chain.combining import Event, Holds, Timed
from superfarmer_math.chain.state_space import NONE, StateSpace
from superfarmer_math.chain.transition import Transition, as_played, steps_of
from superfarmer_math.game.exchange import Exchange
from superfarmer_math.game.herd import NOTHING, Herd, HerdLike, as_herd
from superfarmer_math.game.pieces import FACES, PREDATORS, SPECIES
from superfarmer_math.game.roll import outcomes
from superfarmer_math.game.vocabulary import read_name
from superfarmer_math.model.herds import Herds, as_array, as_herds
from superfarmer_math.support.arrays import Array
from superfarmer_math.support.display import short_repr
from superfarmer_math.support.errors import BadInput

__all__ = ["Event", "exchange", "holds", "raid", "roll", "worth_lost"]


def raid(predator: str | None = None) -> Event:
    """A predator takes at least one rabbit, sheep, pig, cow or horse.

    A roll that a dog stops, or that finds nothing to take, is no raid.

    Parameters
    ----------
    predator : "fox" or "wolf", optional
        By default either.
    """
    return _Raid(None if predator is None else read_name(predator, PREDATORS, "predator"))


def roll(face: str | None = None) -> Event:
    """A die shows a face. A double counts once.

    Parameters
    ----------
    face : str, optional
        By default any: the dice are rolled at all, as they are unless the turn is won first.
    """
    return _Roll(None if face is None else read_name(face, FACES, "face"))


def exchange(which: Exchange | str | None = None) -> Event:
    """An exchange is made. As an amount, it counts each of a turn's several exchanges.

    Parameters
    ----------
    which : Exchange or str, optional
        As the strategy asks for it, even if the stock has too few. By default any. It may also
        be all of a turn's exchanges taken together.
    """
    if not isinstance(which, Exchange | str | None):
        raise BadInput(
            f'Expected an exchange, as "6 rabbits for 1 sheep", not {short_repr(which)}.'
        )
    return _Exchange(Exchange.parse(which) if isinstance(which, str) else which)


def holds(herd: HerdLike) -> Event:
    """The player has at least a herd: as the turn begins, after its exchange, or as it ends.

    Joined by `&` to another event, it is asked just before that: before the exchange, or before the
    dice fall for a roll or a raid. So is `~holds`. Joined to `holds`, both are true of one herd. A
    plain function has no such moment, and can read `turn.herd`, `turn.rolling` or `turn.after`.

    So `~exchange() & holds("6 rabbits")` is a turn begun with 6 rabbits and without an exchange.
    In `(exchange() & holds(a)) & (raid() & holds(b))`, each `holds` goes with the event in its
    brackets. In `(exchange() & raid()) & holds(a)`, the player holds `a` before both. With `|`,
    each side means what it does alone.
    """
    return Holds(as_herd(herd))


def worth_lost() -> Event:
    """The amount that the predators take, in rabbits' worth, spent dogs included."""
    return _WorthLost()


class _OfTheRoll(Timed):
    """The roll is one moment, with its breeding, its fox and its wolf."""

    @abc.abstractmethod
    def _table(self, space: StateSpace) -> Array:
        """What `__call__` says, for a whole chain."""

    def _moments(self, turn: Transition) -> Iterator[tuple[Herd, int]]:
        yield turn.rolling, self(turn)

    def _tables(self, space: StateSpace) -> Iterator[tuple[Herds, Array]]:
        yield space.traded, self._table(space)


@dataclass(frozen=True, repr=False)
class _Raid(_OfTheRoll):
    predator: str | None

    def __call__(self, turn: Transition) -> bool:
        return self.predator in turn.raiders if self.predator else bool(turn.raiders)

    def _table(self, space: StateSpace) -> Array:
        predators = [self.predator] if self.predator else PREDATORS
        return space.taken(predators, dict.fromkeys(SPECIES, True))

    def __repr__(self) -> str:
        return f"a raid by the {self.predator}" if self.predator else "a raid"


@dataclass(frozen=True, repr=False)
class _Roll(_OfTheRoll):
    face: str | None

    def __call__(self, turn: Transition) -> bool:
        return turn.dice is not None and self.face in (None, *turn.dice)

    def _table(self, space: StateSpace) -> Array:
        shown = [self.face in (None, *dice) for dice in outcomes(space.rules)]
        return np.outer(space.afterstate_of != NONE, shown)

    def __repr__(self) -> str:
        return f"a roll of a {self.face}" if self.face else "a roll"


@dataclass(frozen=True, repr=False)
class _Exchange(Timed):
    which: Exchange | None

    def _moments(self, turn: Transition) -> list[tuple[Herd, bool]]:
        return self._made(turn.herd, turn.exchange)

    def _tables(self, space: StateSpace) -> Iterator[tuple[Herds, Array]]:
        herds, exchanges = space.herds.take(space.choices.owner, 0), space.choices.exchange
        if space.rules.exchanges_per_turn == 1:
            made = exchanges.astype(bool)
            if self.which is not None:
                made[made] = [each == self.which for each in exchanges[made]]
            yield herds, made[:, None]
            return
        played = zip(as_herds(herds), as_played(space, np.arange(len(herds))), strict=True)
        turns = list(itertools.starmap(self._made, played))
        for step in range(max(map(len, turns), default=1)):
            moments = [each[step] if step < len(each) else (NOTHING, False) for each in turns]
            made = np.array([is_made for _, is_made in moments], bool)
            yield as_array(*(herd for herd, _ in moments)), made[:, None]

    def _made(self, herd: Herd, exchange: Exchange | None) -> list[tuple[Herd, bool]]:
        if exchange is None:
            return [(herd, False)]
        steps = [(held, self.which in (None, step)) for held, step in steps_of(herd, exchange)]
        return steps if any(made for _, made in steps) else [(herd, self.which == exchange)]

    def __repr__(self) -> str:
        return f"an exchange of {self.which}" if self.which else "an exchange"


@dataclass(frozen=True, repr=False)
class _WorthLost(_OfTheRoll):
    def __call__(self, turn: Transition) -> int:
        return turn.worth_lost

    def _table(self, space: StateSpace) -> Array:
        return space.taken(PREDATORS, space.rules.worth)

    def __repr__(self) -> str:
        return "the worth lost"
