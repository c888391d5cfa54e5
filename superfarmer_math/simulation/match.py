"""`match`: one player against others, with the luck of the seats and much of the dice's taken out.

A *deal* is one sequence of dice for each seat. It is played once for each way to turn the players
round the table, so that everyone gets every seat's dice. The games of one deal are not independent,
but the deals are: every interval is taken over the deals' means.
"""

from __future__ import annotations

import html
from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING, NamedTuple

import numpy as np
from numpy.typing import NDArray

from superfarmer_math.game.pieces import MAX_SEATS
from superfarmer_math.game.rules import Rules, rules_for
from superfarmer_math.multiplayer.player import Player
from superfarmer_math.simulation import intervals
from superfarmer_math.simulation.intervals import Estimate, columns
from superfarmer_math.simulation.results import Simulation
from superfarmer_math.simulation.simulate import Run, simulate
from superfarmer_math.strategies.policies import Strategy
from superfarmer_math.support.display import short_repr
from superfarmer_math.support.errors import BadInput
from superfarmer_math.support.listing import Listing
from superfarmer_math.support.progress import working

if TYPE_CHECKING:
    from superfarmer_math.chain.length.law import Seed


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
        """The wins of the player and of each opponent, as a table."""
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
        """This player's share less that of another match's player, paired deal by deal.

        Parameters
        ----------
        other : Match
            A match with the same seed, number of games and number of seats.

        Returns
        -------
        Estimate
            The mean difference. Shared dice make its interval narrower than two shares' would be.

        Raises
        ------
        BadInput
            If the two matches were not played on the same dice.
        """
        if not isinstance(other, Match):
            raise BadInput(f"Expected a Match, as match() gives, not {short_repr(other)}.")
        if self._dice() != other._dice():
            raise BadInput(
                f"Only matches on the same dice can be paired, but one has {self._dice()}, and "
                f"the other {other._dice()}. Play both with the same seed, games and seats."
            )
        return intervals.mean((self._wins_of(0) - other._wins_of(0)) / len(self.players), -1.0, 1.0)

    def _dice(self) -> str:
        return f"{self.games:,} games of {len(self.players)} seats with seed {self.seed}"

    def _wins_of(self, player: int) -> NDArray[np.int8]:
        """(deals,): how many of each deal's games the player with this number won."""
        wins = np.zeros(self.deals, np.int8)
        for shift, simulation in enumerate(self.simulations):
            wins += simulation.winners == (player + shift) % len(self.players)
        return wins

    def _share_of(self, player: int) -> Estimate:
        return intervals.mean(self._wins_of(player) / len(self.players), 0.0, 1.0)

    def __eq__(self, other: object) -> bool:
        """Matches are equal when every game had the same result."""
        return self.simulations == other.simulations if isinstance(other, Match) else NotImplemented

    def _summary(self) -> str:
        return f"Unfinished after {self.simulations[0].turn_limit:,} turns: {self.unfinished:,}"

    def __repr__(self) -> str:
        return f"{self.standings!r}\n{self._summary()}"

    def _repr_html_(self) -> str:
        return f"{self.standings._repr_html_()}<p>{html.escape(self._summary())}</p>"


def match(
    player: Player | Strategy,
    opponents: Iterable[Player | Strategy],
    rules: Rules | None = None,
    *,
    games: int = 10_000,
    seed: Seed = None,
    workers: int | None = None,
    turn_limit: int = 1_000,
) -> Match:
    """Sample games in which `player` takes each seat in turn, on the same dice.

    Parameters
    ----------
    player : strategy, Solution or Player
        Anyone whom `simulate` can seat.
    opponents : list
        One to five others, who follow the player round the table in this order.
    rules : Rules, optional
        Left out, those that the players were made for, or else the classic ones.
    games : int
        The total, rounded up to a multiple of the seats. Each ends at its first win.
    seed, workers, turn_limit
        As for `simulate`.

    Returns
    -------
    Match

    Raises
    ------
    BadInput
        If there are too few or too many opponents, or someone cannot play by these rules.
    StrategyError
        If a player raises, or gives an answer that cannot be played.

    Examples
    --------
    Equal players win equally often on the same dice:

    >>> import superfarmer_math as sf
    >>> idle = lambda herd: None
    >>> result = sf.match(idle, [idle], sf.Rules(goal="1 rabbit"), games=9, seed=1)
    >>> result.games, result.share.value
    (10, 0.5)
    """
    if isinstance(opponents, str) or not isinstance(opponents, Iterable):
        raise BadInput(
            f"Expected a list of opponents, such as [best], not {short_repr(opponents)}."
        )
    players = [player, *opponents]
    if not 2 <= (seats := len(players)) <= MAX_SEATS:
        raise BadInput(f"A match needs 1 to {MAX_SEATS - 1} opponents, not {seats - 1}.")
    rules, run = rules_for(players, rules), Run.of(games, seed, workers, turn_limit)
    each = run._replace(games=-(-run.games // seats))._asdict()
    line_ups = (players[-shift:] + players[:-shift] for shift in range(seats))
    with working("Playing the match"):
        return Match([simulate(line_up, rules, play_on=False, **each) for line_up in line_ups])
