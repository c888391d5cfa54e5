"""`Expert`: the player that was trained by self-play, and its advice."""

from __future__ import annotations

import functools
import os
from typing import TYPE_CHECKING, Any

import numpy as np

from superfarmer_math.expert import stored
from superfarmer_math.game.checks import refuse_several_exchanges
from superfarmer_math.game.pieces import MAX_SEATS, PIECES
from superfarmer_math.game.rules import Rules, as_rules
from superfarmer_math.model.grid import grid_of
from superfarmer_math.model.herds import wins
from superfarmer_math.model.policy import Choices, Positions
from superfarmer_math.multiplayer.live_game import opening_herds
from superfarmer_math.multiplayer.player import PolicyPlayer, check_rules
from superfarmer_math.multiplayer.record import Offer
from superfarmer_math.multiplayer.solved_players import Solved
from superfarmer_math.multiplayer.table import Table
from superfarmer_math.multiplayer.table_model import TablesLike, read_tables
from superfarmer_math.solver.advice import ChanceChoice, Ranking
from superfarmer_math.solver.solution import Solution, solve, values_of
from superfarmer_math.support.arrays import Floats, Integers, Mask
from superfarmer_math.support.display import short_repr
from superfarmer_math.support.errors import BadInput, NoAnswer, whole_number
from superfarmer_math.support.listing import Listing
from superfarmer_math.support.progress import working
from superfarmer_math.support.threads import cached_property, run_one

if TYPE_CHECKING:
    from superfarmer_math.expert.estimator import Estimator
    from superfarmer_math.expert.successors import Shorts

MAX_GAMES = 100_000_000
_solved = functools.lru_cache(maxsize=2)(solve)  # The experts of one game share its solution.


class Chances(tuple[float, ...]):
    """Each seat's chance to be first: a tuple that says, when shown, that it is estimated."""

    def __repr__(self) -> str:
        return f"({', '.join(f'{chance:.3f}' for chance in self)}), estimated"


class Expert(PolicyPlayer):
    """A computer player for two to six who share a stock, trained by self-play to finish first.

    Its figures are *estimated*: they have a measured error, and no guarantee. They assume that
    everyone plays as it does. It makes no offers, and takes one that raises its chance. Once
    someone has won, it plays for the places as the `Solution` does.

    Its methods raise `BadInput` for a table with other rules or another number of seats. `tables`
    are integers of shape ``(n, players, 8)``, as for `TableModel`: the mover's herd comes first.

    Parameters
    ----------
    rules : Rules, optional
        One of the four editions, by default the classic one. For house rules, see `train`.
    players : int
        The number of seats at its table, from 2 to 6.
    solution : Solution, optional
        The solo solution of these rules, which the expert consults. Left out, it is solved when
        first needed.

    Raises
    ------
    BadInput
        If no expert is included for these rules, or the number of players is wrong.

    Examples
    --------
    >>> import superfarmer_math as sf
    >>> sf.table.Expert(sf.Rules(), 2)
    <Expert for 2 players of Rules(): its figures are estimated>
    """

    is_compiled = True

    def __init__(
        self, rules: Rules | None = None, players: int = 2, *, solution: Solution | None = None
    ) -> None:
        rules, players = as_rules(rules), _seats(players)
        refuse_several_exchanges(rules, "The expert")
        if (path := stored.shipped(rules, players)) is None:
            raise BadInput(
                f"A trained expert is included only for the four editions, not for {rules!r}. "
                f"Train your own with Expert.train(rules, {players})."
            )
        self._fit, self._solution = stored.read(path), _checked(solution, rules)

    @staticmethod
    def ships_for(rules: Rules | None = None, players: int = 2) -> bool:
        """Whether a trained expert is included for these rules and this number of players."""
        players = whole_number(players, "The number of players")
        return stored.shipped(as_rules(rules), players) is not None

    @classmethod
    def train(
        cls,
        rules: Rules | None = None,
        players: int = 2,
        *,
        games: int = 100_000,
        seed: int = 0,
        start: Expert | None = None,
        against: Expert | None = None,
        solution: Solution | None = None,
    ) -> Expert:
        """Train an expert by self-play, for any rules with one exchange a turn that `solve` takes.

        Parameters
        ----------
        rules : Rules, optional
            By default the classic ones.
        players : int
            The number of seats, from 2 to 6.
        games : int
            How many games to learn from. In the real game a run of a few thousand may give a player
            that is weaker than the best solo play.
        seed : int
            The same seed gives the same weights on one machine, and as strong ones on another.
        start : Expert, optional
            One to go on from, which needs fewer games. Its rules, its stock and its number of
            players may differ.
        against : Expert, optional
            One for this table, who takes all the other seats and never changes. The result is a
            *challenger*: it learns to beat that expert, and its chances assume such opponents.
        solution : Solution, optional
            The solo solution of these rules. Left out, it is solved.

        Returns
        -------
        Expert

        Raises
        ------
        BadInput
            If a number is out of range, or `against` is for another table.
        NoAnswer
            If nobody can win, or everybody has won at the start.

        Examples
        --------
        >>> import superfarmer_math as sf
        >>> rules = sf.Rules(stock=sf.Herd(7, 2), goal=sf.Herd(rabbit=1, sheep=1))
        >>> sf.table.Expert.train(rules, 3, games=1_000, seed=1)
        <Expert for 3 players of Rules(stock=...): its figures are estimated>
        """
        rules, players = as_rules(rules), _seats(players)
        refuse_several_exchanges(rules, "The expert")
        games = whole_number(games, "The number of games", 1, MAX_GAMES)
        seed = whole_number(seed, "The seed", 0, 2**128 - 1)
        opening_herds(rules, players, None)
        if not grid_of(rules).winning_sets or rules.has_won(rules.start):
            has_won = rules.has_won(rules.start)
            cause = "the starting herd has it" if has_won else "the stock lacks it"
            raise NoAnswer(f"There is nothing to learn: the goal is {rules.goal}, and {cause}.")
        for name, given in ("start", start), ("against", against):
            if given is not None and not isinstance(given, Expert):
                raise BadInput(f"{name} must be an Expert, or left out, not {short_repr(given)}.")
        if against is not None:
            against._check_seat(rules, players)
        solution = _checked(solution, rules) or _solved(rules)
        values = values_of(solution)
        with working("Training"):
            from superfarmer_math.expert.training import carried_over, fitted  # They load numba.

            first = carried_over(start._fit, rules) if start else None
            rival = against._estimator if against else None
            weights = fitted(values, players, games, seed, first, rival)
        return cls._of(stored.Fit(rules, players, games, seed, weights), solution)

    @classmethod
    def load(cls, path: str | os.PathLike[str], *, solution: Solution | None = None) -> Expert:
        """The expert that `save` wrote. The file holds its rules and its number of players.

        It is read without pickle, so it can run no code. A file that cannot be read, is damaged or
        is of a newer format raises `BadInput`. `solution` is as for `Expert`.
        """
        fit = stored.read(path)
        return cls._of(fit, _checked(solution, fit.rules))

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write the weights, the rules and the number of players to one file.

        A file that is there is replaced once the new one is whole. `BadInput` says if that fails.
        """
        stored.write(self._fit, path)

    @property
    def rules(self) -> Rules:  # type: ignore[override]
        """The rules that it was trained for, and the only ones that it can play by."""
        return self._fit.rules

    @property
    def players(self) -> int:
        """The number of seats that it was trained for."""
        return self._fit.players

    def chances(self, table: Table) -> Chances:
        """Each player's estimated chance to win, if all play as the expert does.

        The table may be before the mover's exchange or after it. The chances sum to 1, and once
        someone has won they are 1 and 0.
        """
        position = self._position(table)
        if table.winner is not None:
            return Chances(float(seat == table.winner) for seat in range(self.players))
        estimate = (
            self._estimator.before_roll if table.has_exchanged else self._estimator.before_turn
        )
        chances = np.roll(estimate(position)[0], table.seat).astype(float)
        return Chances((chances / chances.sum()).tolist())

    def advise(self, table: Table) -> Listing[ChanceChoice]:
        """Every choice of the player to move, best first, with its estimated chance to win.

        The first row is what the expert plays. Nothing is listed once the exchange is made, or
        someone has won, also by a joker.
        """
        position = self._position(table)
        if table.winner is not None:
            return Listing([], f"Seat {table.winner} has already won.", ChanceChoice)
        if not table.has_exchanged and self.rules.wins_with_joker(table.herd):
            return Listing([], f"Seat {table.seat} has already won, by its joker.", ChanceChoice)
        if table.has_exchanged:
            return Listing([], "This turn's exchange has been made. Now roll.", ChanceChoice)
        numbers, leaves, chances = self._estimator.ranked(position)
        choices = self._estimator.successors.exchanges.choices
        ranking = Ranking(choices, numbers, leaves, chances, chances[0] - chances)
        caption = f"Choices with {table.herd}, by the expert's estimated chance to be first"
        return ranking.listed(ChanceChoice, caption)

    def best_actions(self, tables: TablesLike) -> Integers:
        """The expert's exchange in each of many games, as indices into `TableModel.actions`.

        A table that is over has 0, which is no exchange.
        """
        positions, won = self._open_positions(tables)
        actions = np.zeros(len(won), np.int64)
        if len(positions):
            actions[~won.any(axis=1)] = self._estimator.best(positions)[0]
        return actions

    def values(self, tables: TablesLike) -> Floats:
        """Each player's estimated chance to win in each of n games, as a turn begins.

        The shape is ``(n, players)``, with the mover first. At a table that is over the winner has
        1; if several hold the goal, the first of them.
        """
        positions, won = self._open_positions(tables)
        chances = np.eye(self.players)[won.argmax(axis=1)]
        if len(positions):
            chances[~won.any(axis=1)] = self._estimator.before_turn(positions)
        return np.asarray(chances / chances.sum(axis=1, keepdims=True))

    def accepts(self, table: Table, offer: Offer) -> bool:
        """Whether this offer raises its estimated chance to win."""
        self._position(table)
        if table.winner is not None:
            return False
        taken, refused = (self.chances(table.offer(offer, accepted=yes)) for yes in (True, False))
        return taken[offer.to] > refused[offer.to]

    def exchanges(self, at: Positions) -> Choices:
        choices, is_open = np.empty(len(at.games), np.int64), at.is_open
        if is_open.any():
            choices[is_open] = self._estimator.best(at.of(is_open).tables())[0]
        if not is_open.all():
            choices[~is_open] = Solved(self._solo).exchanges(at.of(~is_open)).exchange
        return Choices.certain(choices)

    def jokers(self, at: Positions, outcomes: Integers) -> Integers:
        cases, is_open = np.empty(len(at.games), np.int64), at.is_open
        if is_open.any():
            cases[is_open] = self._estimator.best_cases(at.of(is_open).tables(), outcomes[is_open])
        if not is_open.all():
            cases[~is_open] = Solved(self._solo).jokers(at.of(~is_open), outcomes[~is_open])
        return cases

    def _check_seat(self, rules: Rules, seats: int) -> None:
        """Refuses a table that the weights were not made for."""
        remedy = "Use Expert(rules, players) for an edition, or Expert.train(rules, players)."
        check_rules(self.rules, rules, remedy)
        if self.players != seats:
            remedy = "Make one for that many." if seats > 1 else "Alone, the Solution is perfect."
            raise BadInput(
                f"This expert was made for {self.players} players, "
                f"but the table seats {seats}. {remedy}"
            )

    @classmethod
    def _of(cls, fit: stored.Fit, solution: Solution | None) -> Expert:
        expert = object.__new__(cls)
        expert._fit, expert._solution = fit, solution
        return expert

    @property
    def _solo(self) -> Solution:
        if self._solution is None:
            self._solution = _solved(self.rules)
        return self._solution

    @cached_property
    def _estimator(self) -> Estimator:
        from superfarmer_math.expert.estimator import Estimator  # It loads numba.

        estimator = Estimator(values_of(self._solo), self._fit.weights)
        empty = np.zeros((1, self.players, len(PIECES)), np.int16)
        with working("Preparing the expert"):
            run_one(lambda: estimator.before_turn(empty))  # Ctrl-C can leave a compile.
        return estimator

    def _position(self, table: Table) -> Shorts:
        """The table as an array of one position."""
        if not isinstance(table, Table):
            raise BadInput(f"Expected a Table, as Table(2, herds=[...]), not {short_repr(table)}.")
        self._check_seat(table.rules, len(table.herds))
        herds = table.herds[table.seat :] + table.herds[: table.seat]
        return np.array([[herd.counts for herd in herds]], np.int16)

    def _open_positions(self, tables: TablesLike) -> tuple[Shorts, Mask]:
        """The tables that are not over, and for every table which players have won."""
        counts = read_tables(self.rules, self.players, tables)
        won = wins(self.rules, counts, has_joker=False)
        return np.ascontiguousarray(counts[~won.any(axis=1)], np.int16), won

    def __getstate__(self) -> dict[str, Any]:
        """A pickle holds the file, whose format has a version, and what a subclass has added."""
        state = {name: value for name, value in vars(self).items() if name != "_estimator"}
        return state | {"_fit": stored.to_bytes(self._fit)}

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state, _fit=stored.from_bytes(state["_fit"]))

    def __repr__(self) -> str:
        return f"<Expert for {self.players} players of {self.rules!r}: its figures are estimated>"


def estimator_of(expert: Expert) -> Estimator:
    """What an expert goes by until the first win, for the rest of the library."""
    return expert._estimator


def _seats(players: object) -> int:
    return whole_number(players, "An expert's number of players", 2, MAX_SEATS)


def _checked(solution: object, rules: Rules) -> Solution | None:
    if solution is None:
        return None
    if not isinstance(solution, Solution) or solution.rules != rules:
        raise BadInput(
            f"solution must be solve({rules!r}), or left out, not {short_repr(solution)}."
        )
    if solution.never_get or solution.never_give:
        raise BadInput("solution must be solved without never_get and never_give, or left out.")
    return solution
