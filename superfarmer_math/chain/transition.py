"""`Transition`: one way that one turn can go, made from the arrays of a chain."""

from __future__ import annotations

import itertools
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from fractions import Fraction
from typing import Any, NamedTuple

import numpy as np

from superfarmer_math.chain.state_space import NONE, StateSpace
from superfarmer_math.game import nets, turn
from superfarmer_math.game.exchange import Exchange, Net
from superfarmer_math.game.herd import Herd, from_counts, supply_in
from superfarmer_math.game.pieces import ANIMALS, BADGER, PREDATORS, SPECIES
from superfarmer_math.game.roll import Dice
from superfarmer_math.game.rules import Rules
from superfarmer_math.model.answers import Objects, as_objects
from superfarmer_math.model.herds import Herds, as_herds
from superfarmer_math.model.roll_table import roll_table
from superfarmer_math.support.arrays import Array, Indices, Integers, Mask, distinct


class Transition(NamedTuple):
    """One way that one turn can go. An event or an amount is a function of it.

    The rows of `transitions()` and of a winning game also have the last three fields. An event or
    an amount cannot read those: for questions about time, use `within` and `first`.

    Attributes
    ----------
    herd : Herd
        What the player held as it began.
    exchange : Exchange or None
        The exchange made, or the net of several, which has them as its `steps`.
    rolling : Herd
        What the player held after the exchange.
    dice : tuple of str, or None
        The blue and the orange face. None if the turn is won before the roll.
    joker : str or None
        The species that the badger stood for.
    lost : Herd
        All that the predators took, dogs included.
    worth_lost : int
        The worth of that.
    raiders : tuple of str
        The predators that took a rabbit, sheep, pig, cow or horse. That is a *raid*: a roll that a
        dog stops, or that finds nothing, is none.
    after : Herd
        What the player held as it ended. A joker that wins is no animal in it.
    won : bool
        Whether the turn wins.
    chance : Fraction or float
        Its chance from its herd. It is a float if the strategy's chance is one, and after `given`.
    turn : int
        In a winning game its number, from 1. In `transitions()` the turn that the strategy is
        told, which is 1 unless it counts turns.
    happened : tuple of bool
        For each event that is given, whether it happened before this turn.
    """

    herd: Herd
    exchange: Exchange | None
    rolling: Herd
    dice: Dice | None
    joker: str | None
    lost: Herd
    worth_lost: int
    raiders: tuple[str, ...]
    after: Herd
    won: bool
    chance: Fraction | float | None = None
    turn: int | None = None
    happened: tuple[bool, ...] | None = None

    def __str__(self) -> str:
        return f"With {self.herd}: {what_happens(self)}"


def _unknown(_: Transition) -> Any:
    raise AttributeError(
        "An event or an amount cannot read chance, turn or happened. For questions about time, "
        "use within and first."
    )


class _Asked(Transition):
    """As a function sees it. Were `turn` None, `turn.turn == 3` would be false and no error."""

    __slots__ = ()
    chance = turn = happened = property(_unknown)

    def __repr__(self) -> str:
        return repr(Transition(*self))


def what_happens(way: Transition) -> str:
    """A turn in words."""
    steps = []
    if way.exchange:
        steps.append(f"exchange {way.exchange}")
    if way.dice:
        steps.append(f"roll {way.dice[0]} and {way.dice[1]}")
    if way.joker:
        steps.append(f"use the joker as a {way.joker}")
    return f"{', then '.join(steps)}. Now {way.after}."


@dataclass(frozen=True, slots=True, eq=False)
class _PlayedNet(Net):
    """A net with the herd before each of its steps, which a short stock may have cut."""

    herds: tuple[Herd, ...] = field(repr=False)


def played(rules: Rules, herd: Herd, exchange: Exchange | None) -> Exchange | None:
    """A solo turn's exchange as a `Transition` has it."""
    box = rules.box.counts
    net = nets.with_steps(rules, herd, exchange, supply_in(box, herd))
    if not isinstance(net, Net):
        return net
    herds = [herd]
    for step in net.steps[:-1]:
        herds.append(turn.after_exchange(rules, herds[-1], step, box).herd)
    return _PlayedNet(net.give, net.get, net.steps, tuple(herds))


def as_played(space: StateSpace, choices: Integers) -> Objects:
    """(n,): the same for each of (n,) choices."""
    exchanges = space.choices.exchange[choices]
    if space.rules.exchanges_per_turn == 1:
        return exchanges
    pairs = zip(as_herds(space.herds[space.choices.owner[choices]]), exchanges, strict=True)
    return as_objects([played(space.rules, *pair) for pair in pairs])


def steps_of(herd: Herd, exchange: Exchange) -> Iterable[tuple[Herd, Exchange]]:
    """Each single exchange of a turn that begins with `herd`, after the herd that makes it."""
    if isinstance(exchange, _PlayedNet):
        return zip(exchange.herds, exchange.steps, strict=True)
    return [(herd, exchange)]


def distinct_ways(space: StateSpace) -> Mask:
    """(choices, outcomes): every outcome, but only the first for a choice that wins unrolled."""
    is_first = np.arange(space.after.shape[1]) == 0
    return np.asarray((space.afterstate_of != NONE)[:, None] | is_first)


def transitions(space: StateSpace, choices: Integers, outcomes: Integers) -> Iterator[Transition]:
    """The transition of each of (n,) choices with its outcome, as a function sees it."""
    rules, afterstates = space.rules, space.afterstate_of[choices]
    rolled = np.flatnonzero(afterstates != NONE)
    after, cases = space.finish_of[choices], np.full(len(choices), NONE)
    after[rolled] = space.after[afterstates[rolled], outcomes[rolled]]
    cases[rolled] = space.cases[afterstates[rolled], outcomes[rolled]]
    made, which = np.unique(choices, return_inverse=True)
    traded, won = space.traded[made], space.won[after]
    rolling = _herds_at(traded, which)
    dice = as_objects([*(case.dice for case in space.table.cases), None])[cases]
    jokers = as_objects([*(case.joker for case in space.table.cases), None])[cases]
    for place in np.flatnonzero(won & (traded[which, BADGER] > 0) & ~jokers.astype(bool)).tolist():
        herd, faces = rolling[place], dice[place]
        last = faces and turn.after_roll(rules, herd, faces, None, rules.box.counts)
        jokers[place] = (last or turn.begin(rules, herd)).fills
    columns: list[Any] = [
        _herds_at(space.herds, space.choices.owner[choices]),
        as_played(space, made)[which],
        rolling,
        dice,
        jokers,
        *_losses(space, afterstates, cases),
        _herds_at(space.herds, after),
        won,
    ]
    rows = zip(*(column.tolist() for column in columns), *[[None] * len(won)] * 3, strict=True)
    return map(tuple.__new__, itertools.repeat(_Asked), rows)


def _herds_at(herds: Herds, places: Array) -> Objects:
    """(n,): each herd is made once."""
    kinds, which = np.unique(places, return_inverse=True)
    return as_objects(as_herds(herds[kinds]))[which]


def _losses(space: StateSpace, afterstates: Indices, cases: Integers) -> list[Objects]:
    """The columns `lost`, `worth_lost` and `raiders`."""
    attacks = [bool(set(case.dice) & set(PREDATORS)) for case in space.table.cases]
    attacked = np.flatnonzero(np.array([*attacks, False])[cases])
    herds = space.afterstates[afterstates[attacked]]
    taken = roll_table(space.rules, herds).losses(herds, cases[attacked, None])[:, :, 0]
    kinds, places = distinct(np.hstack(list(taken)))
    which = np.full(len(cases), len(kinds))
    which[attacked] = places
    takings = np.vstack([kinds, np.zeros((1, kinds.shape[1]), int)]).reshape(-1, 2, len(ANIMALS))
    lost = [from_counts((*counts, 0)) for counts in takings.sum(axis=1).tolist()]
    raided = np.asarray(takings[:, :, : len(SPECIES)].any(axis=2)).tolist()
    raiders = [tuple(itertools.compress(PREDATORS, each)) for each in raided]
    worths = list(map(space.rules.worth_of, lost))
    return [as_objects(column)[which] for column in (lost, worths, raiders)]
