"""`Policy`: the one way to ask a player of any kind for its move, in many games at once.

Solo play is a table with no others. A Markov chain weighs all the choices that a policy lists, and
a simulation draws one of them. `strategies.policies.as_policy` turns any player into a policy.
"""

from __future__ import annotations

import abc
import functools
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Any, Literal, NamedTuple

import numpy as np
from numpy.typing import NDArray

from superfarmer_math.game.checks import read_joker
from superfarmer_math.game.exchange import Exchange
from superfarmer_math.game.herd import Herd
from superfarmer_math.game.pieces import BADGER
from superfarmer_math.game.roll import Dice
from superfarmer_math.game.rules import Rules
from superfarmer_math.game.turn import default_joker
from superfarmer_math.model.answers import Lottery, Objects, as_objects
from superfarmer_math.model.exchange_table import exchange_table
from superfarmer_math.model.herds import Herds, as_array, as_herds
from superfarmer_math.model.limits import MAX_OF_A_KIND
from superfarmer_math.model.roll_table import RolledHerds, roll_table
from superfarmer_math.support.arrays import Floats, Integers, Mask
from superfarmer_math.support.display import short_repr
from superfarmer_math.support.errors import BadInput, whole_number

NOT_LISTED = -1
"""The number of an exchange that the rules do not have."""


class Policy:  # Not an `abc.ABC`, which would slow the `isinstance` of every simulated turn.
    """A player under some rules. Only `exchanges` has to be written.

    steady_from  : from this turn on, its choices do not depend on the turn
    sees         : what they do depend on: its own "herd", the "stock" too, or the whole "table".
                   Only one that sees just its herd may choose at random
    parts        : how many strategies it draws among. The one drawn also uses that turn's joker
    own_joker    : whether `joker_for` is its own, rather than the game's default
    is_compiled  : whether `exchanges` lets go of Python's lock, so that threads help
    """

    rules: Rules
    steady_from: int = 1
    sees: Literal["herd", "stock", "table"] = "herd"
    parts: int = 1
    own_joker: bool = False
    is_compiled: bool = False

    @abc.abstractmethod
    def exchanges(self, at: Positions) -> Choices:
        """All that it may do in n >= 1 positions. An exchange that the stock forbids is a pass."""

    def jokers(self, at: Positions, outcomes: Integers) -> Integers:
        """(n,): for each outcome of the dice, its case in the roll table with the joker chosen."""
        if not self.own_joker and max(self.rules.box.counts) <= MAX_OF_A_KIND:
            return _default_jokers(self.rules, at, outcomes)
        boxes, turns, parts = as_herds(at.boxes()), at.turns.tolist(), at.parts.tolist()

        def ask(row: int, herd: Herd, dice: Dice) -> object:
            return self.joker_for(herd, dice, boxes[row], turns[row], parts[row])

        return jokers_one_by_one(self.rules, at, outcomes, ask)

    # The quick paths for a single herd, unless it sees the table. `box` is all that it could hold.

    def exchange_for(self, herd: Herd, box: Herd, turn: int, draw: float) -> Drawn:
        """The choice that a `draw` from 0 up to 1 picks, as `Choices.drawn` would."""
        at = Positions.alone(box, as_array(herd), turn)
        try:
            choice = self.exchanges(at).drawn(np.array([draw]))
        except PlayerFailed as failure:
            raise failure.cause from None
        return choice.objects(self.rules)[0], int(choice.part[0])

    def joker_for(self, herd: Herd, dice: Dice, box: Herd, turn: int, part: int) -> object:
        """The species that the badger counts as, or None. `read_joker` has yet to check it."""
        return default_joker(self.rules, herd, dice, box)


Drawn = tuple[Exchange | None, int]
"""An exchange, and the part of the policy that chose it."""


class Positions(NamedTuple):
    """What the player to move sees in each of n games."""

    herds: Herds  # (n, 8) what it holds
    others: Herds  # (n, players - 1, 8) in playing order; nothing for one who has finished
    supply: Herds  # (n, 8) what it could still get from the stock
    games: Integers  # (n,) the asker's numbers for them
    turns: Integers  # (n,) from 1
    seats: Integers  # (n,) its own
    is_open: Mask  # (n,) whether nobody has won yet
    parts: Integers  # (n,) once it has exchanged, the part of its policy that chose

    @classmethod
    def of_games(
        cls,
        herds: Herds,
        others: Herds,
        supply: Herds,
        games: Integers | None = None,
        turns: Integers | int = 1,
        seats: Integers | int = 0,
        is_open: Mask | bool = True,
    ) -> Positions:
        """A single number stands for every game. Left out, `games` are the rows."""
        games = np.arange(len(herds)) if games is None else games
        course = (np.full(len(herds), each) for each in (turns, seats, is_open, 0))
        return cls(herds, others, supply, games, *course)

    @classmethod
    def alone(cls, box: Herd, herds: Herds, turns: Any = 1) -> Positions:
        """(n, 8) herds that each have this box to themselves."""
        supply = np.maximum(np.array(box.counts, herds.dtype) - herds, 0)
        return cls.of_games(herds, np.empty((len(herds), 0, 8), herds.dtype), supply, turns=turns)

    def tables(self) -> Herds:
        """(n, players, 8): a new array of the player's herd, then the others'."""
        tables = np.empty((len(self.herds), self.others.shape[1] + 1, 8), self.herds.dtype)
        tables[:, 0], tables[:, 1:] = self.herds, self.others
        return tables

    def boxes(self) -> Herds:
        """(n, 8): all the animals that the player could hold."""
        return np.asarray((self.herds + self.supply) * (np.arange(8) != BADGER))

    def of(self, which: Mask) -> Positions:
        """The positions in some of these games."""
        return self if np.count_nonzero(which) == len(which) else self.take(np.flatnonzero(which))

    def take(self, rows: Integers) -> Positions:
        """These rows. They are taken game beside game, as numpy is slow along an axis of eight."""
        return Positions._make(each.T.take(rows, axis=-1).T for each in self)

    def failure(
        self, row: int, cause: Exception, raised: bool = False, dice: Dice | None = None
    ) -> PlayerFailed:
        """What a policy raises if its player fails in this row."""
        game, turn, seat = (int(each[row]) for each in (self.games, self.turns, self.seats))
        (herd,) = as_herds(self.herds[row : row + 1])
        return PlayerFailed(game, turn, seat, herd, cause, raised, dice)


class PlayerFailed(Exception):
    """Whoever runs the games turns this into a `StrategyError` that says where it happened.

    `cause` is what the player `raised`, or else what is wrong with its answer. It was asked about
    the joker if there are `dice`.
    """

    def __init__(
        self,
        game: int,
        turn: int,
        seat: int,
        herd: Herd,
        cause: Exception,
        raised: bool = False,
        dice: Dice | None = None,
    ) -> None:
        super().__init__(game, turn, seat, herd, cause, raised, dice)
        self.game, self.turn, self.seat, self.herd = game, turn, seat, herd
        self.cause, self.raised, self.dice = cause, raised, dice

    def __str__(self) -> str:
        return str(self.cause) if isinstance(self.cause, BadInput) else f"It raised {self.cause!r}."


class Choices(NamedTuple):
    """What n positions may do: m >= n rows in order of position. Each one's chances add up to 1."""

    owner: Integers  # (m,) the position that has the choice
    exchange: NDArray[Any]  # (m,) numbers in the game's exchange table, or `Exchange`s and None
    chance: Objects  # (m,) a positive `Chance`
    part: Integers  # (m,) which part of the policy makes it

    @classmethod
    def certain(cls, exchanges: Sequence[Exchange | None] | Objects | Integers) -> Choices:
        """One choice for each position."""
        count = len(exchanges)
        ones, parts = _ones(count), np.zeros(count, np.int64)
        return cls(np.arange(count), as_objects(exchanges), ones, parts)  # type: ignore[arg-type]

    @classmethod
    def joined(cls, several: Iterable[Choices]) -> Choices:
        """The choices of all, in order of position. Their exchanges must be of one form."""
        columns: list[Any] = [np.concatenate(column) for column in zip(*several, strict=True)]
        order = np.argsort(columns[0], kind="stable")
        return cls(*(column[order] for column in columns))

    def objects(self, rules: Rules) -> Objects:
        """(m,): each `Exchange`, or None."""
        if self.exchange.dtype == object:
            return np.asarray(self.exchange)
        return np.asarray(exchange_table(rules).objects[self.exchange])

    def numbers(self, rules: Rules) -> Integers:
        """(m,): each exchange's number in the exchange table, or `NOT_LISTED`."""
        if self.exchange.dtype != object:
            return np.asarray(self.exchange)
        number = exchange_table(rules).number_of.get
        wishes = self.exchange.tolist()
        return np.array(
            [number((x.give.counts, x.get.counts), NOT_LISTED) if x else 0 for x in wishes],
            np.int64,
        )

    def drawn(self, draws: Floats) -> Choices:
        """One choice for each position: the first whose chance uses up its draw, from 0 up to 1."""
        if len(self.owner) == len(draws):
            return self
        counts, chances = np.bincount(self.owner), self.chance.astype(np.float64)
        last = np.cumsum(counts) - 1
        rows, left = last - counts + 1, draws
        for _ in range(counts.max() - 1):
            left = left - chances[rows]
            rows += (left >= 0) & (rows < last)
        return Choices._make(column[rows] for column in self)

    def lottery(self, own: slice = slice(None)) -> Lottery:
        """The chance of each exchange, where these choices are objects, and of one position."""
        chances: Lottery = {}
        for exchange, chance in zip(self.exchange[own], self.chance[own], strict=True):
            chances[exchange] = chances.get(exchange, 0) + chance
        return chances


@functools.lru_cache(maxsize=64)
def _ones(count: int) -> Objects:
    """Exact chances of 1, which take no memory and cannot be changed."""
    return np.broadcast_to(np.array(1, object), count)


def each_turn(at: Positions, steady_from: int) -> Iterator[tuple[int, Integers | slice]]:
    """The turns that a policy can tell apart in these positions, each with its rows."""
    turns = np.minimum(at.turns, steady_from)
    if (turns == turns[0]).all():
        yield int(turns[0]), slice(None)
    else:
        yield from ((turn, np.flatnonzero(turns == turn)) for turn in np.unique(turns).tolist())


def read_turn(turn: int | None, steady_from: int) -> int:
    """A turn that a user gave, capped at `steady_from`. Only some strategies need one."""
    if turn is None and steady_from > 1:
        raise BadInput("This strategy counts turns, so say which turn it is, as in turn=1.")
    return 1 if turn is None else min(whole_number(turn, "The turn", 1), steady_from)


def jokers_one_by_one(
    rules: Rules, at: Positions, outcomes: Integers, ask: Callable[[int, Herd, Dice], object]
) -> Integers:
    """`Policy.jokers` from a function of a row, its herd and its dice."""
    rolls, cases = roll_table(rules), []
    firsts = rolls.first_case[outcomes].tolist()
    for row, (herd, first) in enumerate(zip(as_herds(at.herds), firsts, strict=True)):
        dice = rolls.cases[first].dice
        try:
            wish = ask(row, herd, dice)
        except Exception as cause:
            raise at.failure(row, cause, True, dice) from cause
        try:
            cases.append(rolls.case_of[dice, read_joker(herd, dice, wish)])
        except BadInput as cause:
            fault = BadInput(f"It returned {short_repr(wish)}. {cause}")
            raise at.failure(row, fault, False, dice) from None
    return np.array(cases, np.int64)


def _default_jokers(rules: Rules, at: Positions, outcomes: Integers) -> Integers:
    """`default_joker` on arrays: win if the joker can, and otherwise gain the most worth."""
    worth = np.array(list(rules.worth.values()), np.int64)

    def cost(after: RolledHerds) -> Floats:
        return np.where(after.won, -np.inf, -(after.herds[:, :BADGER] @ worth))

    return roll_table(rules).best_cases(at.herds, at.supply, outcomes, cost, lambda least: least)
