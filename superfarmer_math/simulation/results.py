"""What sampled games showed: a `Simulation`, a `Match`, and the `Estimate`s that they give.

In a match, a *deal* is one sequence of dice for each seat. It is played once for each way to turn
the players round the table, so that everyone gets every seat's dice. The games of one deal are not
independent, but the deals are: every interval is taken over the deals' means.
"""

from __future__ import annotations

import html
import math
from collections.abc import Sequence
from typing import Any, NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from superfarmer_math.game.pieces import ANIMALS
from superfarmer_math.multiplayer.table import Table, frozen
from superfarmer_math.simulation.referee import (
    LENGTH,
    PLACES,
    SHORTAGES,
    TRADES,
    Scores,
    Setup,
    one_game,
    score_of,
)
from superfarmer_math.support.display import short_repr
from superfarmer_math.support.errors import BadInput, StrategyError, whole_number
from superfarmer_math.support.listing import Listing

_TAIL = 0.025
_ENOUGH_SAMPLES = 100


class Estimate(float):
    """A sampled figure: a float with `low` and `high`, the ends of its 95% confidence interval.

    A format, as in ``f"{share:.1%}"``, applies to all three numbers. Arithmetic gives a float.
    """

    __slots__ = ("high", "low")
    low: float
    high: float

    def __new__(cls, value: float, low: float | None = None, high: float = math.inf) -> Self:
        if low is None:  # `statistics.mean` and the like cast to this class, and have no interval.
            return float(value)  # type: ignore[return-value]
        estimate = super().__new__(cls, value)
        estimate.low, estimate.high = low, high
        return estimate

    @property
    def value(self) -> float:
        """The figure as a plain float."""
        return float(self)

    @property
    def approximate(self) -> bool:
        """Whether the interval may cover well under 95%: true of a mean of under 100 games."""
        return isinstance(self, _Approximate)

    def __format__(self, specification: str) -> str:
        value, low, high = (format(number, specification or ".4f") for number in columns(self))
        return f"{value} (sampled, {'approximate ' * self.approximate}95% interval {low} to {high})"

    def __repr__(self) -> str:
        return format(self)

    def __reduce__(self) -> tuple[type[Self], tuple[float, float, float]]:
        return type(self), columns(self)


class _Approximate(Estimate):
    """Lengths are skewed, so Student's interval covers too little: about 90% with 10 games."""

    __slots__ = ()


def columns(estimate: Estimate) -> tuple[float, float, float]:
    """The figure and the ends of its interval, as in a row of a table."""
    return estimate.value, estimate.low, estimate.high


def estimate_share(count: int, games: int) -> Estimate:
    """Clopper and Pearson's interval, which covers at least 95% of the time, even near 0 or 1."""
    from scipy.special import betaincinv

    low = betaincinv(count, games - count + 1, _TAIL) if count else 0
    high = betaincinv(count + 1, games - count, 1 - _TAIL) if count < games else 1
    return Estimate(count / games, float(low), float(high))


def estimate_mean(samples: NDArray[Any], least: float = 0.0, most: float = math.inf) -> Estimate:
    """Student's interval for a mean, cut to what a sample can be."""
    from scipy.special import stdtrit

    value = float(samples.mean())
    if len(samples) < 2:
        return Estimate(value, least, most)
    if most < math.inf and samples.min() == samples.max():
        # Student's would have no width. Yet this share of all samples could be anything else.
        unseen = estimate_share(0, len(samples)).high
        return Estimate(value, value - unseen * (value - least), value + unseen * (most - value))
    error = samples.std(ddof=1) / math.sqrt(len(samples))
    margin = float(stdtrit(len(samples) - 1, 1 - _TAIL) * error)
    kind = Estimate if len(samples) >= _ENOUGH_SAMPLES else _Approximate
    return kind(value, max(value - margin, least), min(value + margin, most))


class SeatRow(NamedTuple):
    """A seat's wins, and their share of the games with its 95% interval."""

    seat: int
    player: str
    wins: int
    share: float
    low: float
    high: float


class PlaceRow(NamedTuple):
    """The games in which a seat took a place, and their share with its 95% interval."""

    seat: int
    place: int | None
    games: int
    share: float
    low: float
    high: float


class ShortageRow(NamedTuple):
    """The games in which an animal ran short, and their share with its 95% interval."""

    animal: str
    games: int
    share: float
    low: float
    high: float
    times_per_game: float


class Simulation:
    """The sampled result of `simulate`. Every interval is a 95% one.

    Every share and mean is of all the games. An unfinished one counts as it stood at `turn_limit`.

    Attributes
    ----------
    rules : Rules
    players : tuple of str
        Their names, by seat.
    games, seed, turn_limit : int
    """

    def __init__(self, setup: Setup, scores: Scores) -> None:
        self._setup, self._scores = setup, scores
        self.rules, self.seed, self.turn_limit = setup.rules, setup.seed, setup.turn_limit
        self.players = tuple(seat.name for seat in setup.seats)
        self.games = len(scores)

    @property
    def wins(self) -> tuple[int, ...]:
        """How many games each seat won. With `unfinished`, they add up to `games`."""
        winners = self._scores[:, PLACES]
        return tuple(np.bincount(winners[winners >= 0], minlength=len(self.players)).tolist())

    @property
    def win_shares(self) -> tuple[Estimate, ...]:
        """Each seat's share of the games."""
        return tuple(estimate_share(wins, self.games) for wins in self.wins)

    @property
    def unfinished(self) -> int:
        """How many games nobody had won at the turn limit."""
        return self.games - sum(self.wins)

    @property
    def seats(self) -> Listing[SeatRow]:
        """The wins and their shares, with a row for each seat."""
        rows = enumerate(zip(self.players, self.wins, self.win_shares, strict=True))
        return Listing(
            (SeatRow(seat, name, wins, *columns(share)) for seat, (name, wins, share) in rows),
            self._caption("Wins"),
        )

    @property
    def places(self) -> Listing[PlaceRow]:
        """How often each seat took each place. None is for games that stopped before it had one."""
        rows = []
        for seat in range(len(self.players)):
            taken = (self._scores[:, PLACES : PLACES + len(self.players)] == seat).sum(axis=0)
            counts: dict[int | None, int] = dict(enumerate(taken.tolist(), 1))
            if unplaced := self.games - int(taken.sum()):
                counts[None] = unplaced
            for place, games in counts.items():
                share = estimate_share(games, self.games)
                rows.append(PlaceRow(seat, place, games, *columns(share)))
        return Listing(rows, self._caption("Places"))

    @property
    def winners(self) -> NDArray[np.int32]:
        """The winning seat of every game, in order: -1 for a game that is unfinished."""
        return self._scores[:, PLACES].copy()

    @property
    def turns_played(self) -> NDArray[np.int32]:
        """The length of every game, in order: `turn_limit` for a game that is unfinished."""
        lengths = self._scores[:, LENGTH]
        return np.where(lengths >= 0, lengths, self.turn_limit).astype(np.int32)

    @property
    def lengths(self) -> NDArray[np.int32]:
        """The winner's number of turns, for each game that has a winner, in order."""
        lengths = self._scores[:, LENGTH]
        return np.asarray(lengths[lengths >= 0])

    @property
    def mean_length(self) -> Estimate:
        """The mean of `turns_played`. If a game is unfinished, the interval is open above."""
        if self.unfinished:
            seen = estimate_mean(self.turns_played, most=self.turn_limit)
            return type(seen)(seen.value, seen.low, math.inf)
        return estimate_mean(self.turns_played)

    @property
    def ran_short(self) -> Estimate:
        """The share of games in which someone was due more animals than the stock had."""
        return estimate_share(int(self._scores[:, SHORTAGES:].any(axis=1).sum()), self.games)

    @property
    def shortages(self) -> Listing[ShortageRow]:
        """For each animal, the games in which the stock ran short of it, and how often a game."""
        rows = []
        for animal, times in zip(ANIMALS, self._scores[:, SHORTAGES:].T, strict=True):
            games = int(np.count_nonzero(times))
            share = estimate_share(games, self.games)
            rows.append(ShortageRow(animal, games, *columns(share), float(times.mean())))
        return Listing(rows, self._caption("Shortages"))

    @property
    def trades(self) -> int:
        """How many trades the players made with each other, in all the games together."""
        return int(self._scores[:, TRADES].sum())

    def game(self, number: int) -> Table:
        """Play one of the games again, on the same dice and draws, and give its last table.

        Games count from 0. It raises `StrategyError` if a player chooses otherwise this time, as
        one with random numbers of its own may.
        """
        if whole_number(number, "The number of a game") >= self.games:
            raise BadInput(
                f"There is no game {short_repr(number)}: they are 0 to {self.games - 1}."
            )
        game = one_game(self._setup, int(number))
        if list(score_of(game)) != self._scores[int(number)].tolist():
            raise StrategyError(
                f"Game {number} cannot be replayed: on the same dice, a player chose otherwise. "
                "The seed does not fix a player's own random numbers or memory. Let its choices "
                "depend on the herd or the table alone, and draw by returning their chances."
            )
        return frozen(game)

    def __eq__(self, other: object) -> bool:
        """Simulations are equal when every game had the same result."""
        if not isinstance(other, Simulation):
            return NotImplemented
        return np.array_equal(self._scores[:, LENGTH:], other._scores[:, LENGTH:])

    def _caption(self, title: str) -> str:
        games = f"{self.games:,} sampled game{'s' * (self.games != 1)}"
        return f"{title} in {games} (seed {self.seed}), with 95% intervals"

    def _summary(self) -> list[str]:
        return [
            f"Unfinished after {self.turn_limit:,} turns: {self.unfinished:,}",
            f"Turns to the first win: {'at least ' * bool(self.unfinished)}{self.mean_length}",
            f"Share of games with a shortage: {self.ran_short}",
        ]

    def __repr__(self) -> str:
        return "\n".join([repr(self.seats), *self._summary()])

    def _repr_html_(self) -> str:
        return f"{self.seats._repr_html_()}<p>{'<br>'.join(map(html.escape, self._summary()))}</p>"


class Standing(NamedTuple):
    """One player's wins in a match, and their share of all the games with its 95% interval."""

    player: str
    wins: int
    share: float
    low: float
    high: float


class Match:
    """The sampled result of `match`. Every share is of all the games, unfinished ones included.

    Attributes
    ----------
    rules : Rules
    players : tuple of str
        The player's name, and then the opponents'.
    games, deals : int
        How many games were played, and on how many different sequences of dice.
    seed : int
    simulations : tuple of Simulation
        The games with the player in seat 0, in seat 1, and so on.
    """

    def __init__(self, simulations: Sequence[Simulation]) -> None:
        first = simulations[0]
        self.simulations = tuple(simulations)
        self.rules, self.players, self.seed = first.rules, first.players, first.seed
        self.deals, self.games = first.games, first.games * len(simulations)

    @property
    def share(self) -> Estimate:
        """The share of the games that the player won. A fair share is one over the seats."""
        return self._share_of(0)

    @property
    def standings(self) -> Listing[Standing]:
        """The wins of the player and of each opponent, with a row for each."""
        rows = (
            Standing(name, int(self._wins_of(number).sum()), *columns(self._share_of(number)))
            for number, name in enumerate(self.players)
        )
        caption = f"Wins in {self.games:,} sampled games (seed {self.seed}), seats rotated"
        return Listing(rows, f"{caption}, with 95% intervals")

    @property
    def unfinished(self) -> int:
        """How many games nobody had won at the turn limit."""
        return sum(simulation.unfinished for simulation in self.simulations)

    def minus(self, other: Match) -> Estimate:
        """This player's share less that of another match's player, compared on the same dice.

        Shared dice make the interval narrower than two shares' would be. It raises `BadInput`
        unless both matches have the same seed, number of games and number of seats.
        """
        if not isinstance(other, Match):
            raise BadInput(f"Expected a Match, as match() gives, not {short_repr(other)}.")
        if self._dice() != other._dice():
            raise BadInput(
                f"Only matches on the same dice can be paired, but one has {self._dice()}, and "
                f"the other {other._dice()}. Play both with the same seed, games and seats."
            )
        return estimate_mean((self._wins_of(0) - other._wins_of(0)) / len(self.players), -1.0, 1.0)

    def _dice(self) -> str:
        return f"{self.games:,} games of {len(self.players)} seats with seed {self.seed}"

    def _wins_of(self, player: int) -> NDArray[np.int8]:
        """(deals,): how many of each deal's games the player with this number won."""
        wins = np.zeros(self.deals, np.int8)
        for shift, simulation in enumerate(self.simulations):
            wins += simulation.winners == (player + shift) % len(self.players)
        return wins

    def _share_of(self, player: int) -> Estimate:
        return estimate_mean(self._wins_of(player) / len(self.players), 0.0, 1.0)

    def __eq__(self, other: object) -> bool:
        """Matches are equal when every game had the same result."""
        return self.simulations == other.simulations if isinstance(other, Match) else NotImplemented

    def _summary(self) -> str:
        return f"Unfinished after {self.simulations[0].turn_limit:,} turns: {self.unfinished:,}"

    def __repr__(self) -> str:
        return f"{self.standings!r}\n{self._summary()}"

    def _repr_html_(self) -> str:
        return f"{self.standings._repr_html_()}<p>{html.escape(self._summary())}</p>"
