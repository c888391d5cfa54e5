"""`review`: each turn's mistake and luck, as backgammon programs give them.

A judge gives the seat to play a cost: R(e) after the exchange e, and V(d, j) after the dice d with
the use j of the joker. With V(d) = min_j V(d, j), a turn that made e, rolled d and chose j has

    mistake = R(e) - R(best exchange)  +  V(d, j) - V(d)
    luck    = V(d) - the mean of V over all rolls

so luck has mean zero whatever the judge. In the solo game R is that mean, and the turn began at
1 + R(best exchange). Summed over a finished game, the costs in between cancel:

    turns played = expected turns + sum of mistakes + sum of luck

A correction moves the course, and is neither: the sum then misses by what corrections changed.
"""

from __future__ import annotations

import contextlib
import operator
from collections.abc import Callable, Iterable, Sequence
from typing import NamedTuple

import numpy as np

from superfarmer_math.duel import duel
from superfarmer_math.duel.duel import Duel, solve_duel
from superfarmer_math.duel.pairs import Pairs
from superfarmer_math.expert.player import Expert, estimator_of
from superfarmer_math.game.checks import read_joker
from superfarmer_math.game.exchange import Exchange
from superfarmer_math.game.roll import Dice, outcomes
from superfarmer_math.game.rules import Rules
from superfarmer_math.model.herds import Herds, as_array
from superfarmer_math.model.policy import Policy
from superfarmer_math.multiplayer import checked
from superfarmer_math.multiplayer.live_game import LiveGame
from superfarmer_math.multiplayer.player import exchange_in, joker_in
from superfarmer_math.multiplayer.record import Correction, Move, MoveStep, last_move
from superfarmer_math.multiplayer.solved_players import Seated
from superfarmer_math.multiplayer.table import Table
from superfarmer_math.solver.solution import Solution, solve, values_of
from superfarmer_math.support.arrays import Floats
from superfarmer_math.support.display import short_repr
from superfarmer_math.support.errors import BadInput, TooLarge
from superfarmer_math.support.listing import Listing
from superfarmer_math.support.progress import report, working

_COSTLIEST_SHOWN = 5
_MOST_PAIRS_UNASKED = 5_000_000
"""A larger duel takes minutes to solve, which a review does not start by itself."""


class ReviewedTurn(NamedTuple):
    """One seat's turn: the exchange that it made, the best one, its mistake and its luck."""

    turn: int
    seat: int
    made: Exchange | None
    best: Exchange | None
    mistake: float
    luck: float


class ReviewedSeat(NamedTuple):
    """How many turns a seat played, and the sums of their mistakes and of their luck."""

    seat: int
    turns: int
    mistake: float
    luck: float


class Review:
    """A game's mistakes and luck, up to its first win. Both are costs, so good luck is negative.

    Attributes
    ----------
    turns : Listing of ReviewedTurn
        `turn`, `seat`, `made`, `best`, `mistake` and `luck` of every turn, in order.
    seats : Listing of ReviewedSeat
        Each seat's totals.
    course : ndarray of shape (len(turns) + 1, seats)
        Each seat's expected turns or chance of losing: at the start, and after every turn.
    unit : str
        "turns" by a `Solution`, and "chance of losing" by a `Duel` or an `Expert`.
    kind : str
        "bounded" where the judge's values have a proved error, and "estimated" by an `Expert`.
    """

    def __init__(self, turns: list[ReviewedTurn], course: Floats, unit: str, kind: str) -> None:
        self.course, self.unit, self.kind = course, unit, kind
        course.flags.writeable = False
        seats = range(course.shape[1])
        alone = ", as if each had the stock alone" if unit == "turns" and len(seats) > 1 else ""
        caption = f"Mistakes and luck in {unit}{alone} ({kind}); good luck is negative"
        self.turns = Listing(turns, caption, ReviewedTurn)
        self.seats = Listing((_totals(seat, turns) for seat in seats), caption)

    def _summary(self) -> list[Listing[ReviewedSeat] | Listing[ReviewedTurn]]:
        wrong = sorted((row for row in self.turns if row.mistake > 0), key=lambda row: -row.mistake)
        costliest = Listing(wrong, "The costliest mistakes", shown=_COSTLIEST_SHOWN)
        return [self.seats, costliest] if wrong else [self.seats]

    def __repr__(self) -> str:
        return "\n\n".join(map(repr, self._summary()))

    def _repr_html_(self) -> str:
        return "\n".join(part._repr_html_() for part in self._summary())


def _totals(seat: int, turns: list[ReviewedTurn]) -> ReviewedSeat:
    own = [row for row in turns if row.seat == seat]
    mistake, luck = sum((row.mistake for row in own), 0.0), sum((row.luck for row in own), 0.0)
    return ReviewedSeat(seat, len(own), mistake, luck)


def review(table: Table, judge: Solution | Duel | Expert | None = None) -> Review:
    """Each turn's best exchange, mistake and luck, up to the game's first win.

    Parameters
    ----------
    table : Table
        The game need not be over. A turn half played is left out.
    judge : Solution, Duel or Expert, optional
        A `Solution` counts in turns, as if each seat had the stock alone, and the others in the
        chance of losing. Left out: for one seat the `Solution`; for more the `Expert` that ships
        for the rules, or else the `Duel` of a box with at most 5 million pairs of herds.

    Raises
    ------
    BadInput
        If the judge was made for other rules or another number of seats, or none is at hand.

    Examples
    --------
    >>> import superfarmer_math as sf
    >>> rules = sf.Rules(stock=sf.Herd(7, 1), goal="1 sheep")
    >>> table = sf.Table(1, rules, herds=["6 rabbits"]).roll("rabbit", "fox")
    >>> (turn,) = sf.review(table).turns
    >>> print(turn.made, turn.best, turn.mistake > 0, turn.luck > 0, sep=", ")
    None, 6 rabbits for 1 sheep, True, True
    """
    if not isinstance(table, Table):
        raise BadInput(f"Expected a Table, such as Table.from_file(path), not {short_repr(table)}.")
    judging = _judge_for(table.rules, len(table.herds), judge)
    game = checked.opening_of(table._game, play_on=False)
    turns, course = [], [judging.between_turns([game])[0]]
    with working("Reviewing"):
        for move in table.record:
            if game.is_over:
                break
            report(f"turn {move.turn:,}")
            turns.append(_played(judging, game, move))
            _take(game, move.corrections)
            course.append(judging.between_turns([game])[0])
    return Review(turns, np.array(course), judging.unit, judging.kind)


def _take(game: LiveGame, steps: Iterable[MoveStep]) -> None:
    for step in steps:
        if not game.is_over:
            checked.take(game, step)


def _played(judge: _Judge, game: LiveGame, move: Move) -> ReviewedTurn:
    """Play a recorded turn in `game`, and judge it."""
    if any(isinstance(step, Correction) for step in move.steps):
        _take(game, move.steps)  # Its player chose for a herd that the record did not have.
        best, mistake = move.exchange, 0.0
    elif game.wins_by_joker():
        best, mistake = None, 0.0
    else:
        best, mistake = _of_exchanges(judge, game, move)
    luck = 0.0
    if not game.is_over and not game.wins_by_joker() and move.dice:
        lost_with_joker, luck = _of_roll(judge, game, move.dice, move.joker)
        mistake += lost_with_joker
        game.roll(move.dice, move.joker)
    return ReviewedTurn(move.turn, move.seat, move.exchange, best, mistake, luck)


def _of_exchanges(judge: _Judge, game: LiveGame, move: Move) -> tuple[Exchange | None, float]:
    """Play a turn up to its roll. Gives the best exchange, and what the turn lost against it."""
    best, at_best = exchange_in(game, judge.policy)[0], game.copy()
    if best:  # As the record would tell it: a single exchange as it is asked for, a net with steps.
        has_won = at_best.exchange(best)
        best = last_move(at_best.log).exchange if has_won else at_best.made
    _take(game, move.steps)
    if (move.exchange, move.partner) == (best, None):
        return best, 0.0
    made, ideal = (judge.before_roll(each, move.seat) for each in (game, at_best))
    mistake = _excess(made, ideal, judge.tolerance)
    if mistake < 0 and move.partner is not None:  # The judge weighs no offers but this one.
        return move.exchange, 0.0
    # An estimate can make a close call either way, and its advice lists that as a tie.
    return best, max(mistake, 0.0) if judge.kind == "estimated" else mistake


def _of_roll(judge: _Judge, game: LiveGame, dice: Dice, joker: str | None) -> tuple[float, float]:
    """What this use of the joker lost, and the luck of these dice."""
    ways = outcomes(game.rules)
    best = [(each, _best_joker(judge, game, each)) for each in [dice, *ways]]
    after = [game.copy() for _ in range(1 + len(best))]
    for copy, roll in zip(after, [(dice, joker), *best], strict=True):
        copy.roll(*roll)
    chosen, rolled, *possible = judge.between_turns(after)[:, game.seat].tolist()
    mean = sum(map(operator.mul, ways.values(), possible)) / sum(ways.values())
    return max(_excess(chosen, rolled, judge.tolerance), 0.0), _excess(rolled, mean, 0.0)


def _best_joker(judge: _Judge, game: LiveGame, dice: Dice) -> str | None:
    herd = game.herds[game.seat]
    return read_joker(herd, dice, joker_in(game, judge.policy, dice)) if herd.badger else None


def _excess(cost: float, other: float, tolerance: float) -> float:
    """The difference, with none between ties or between two infinite costs."""
    return 0.0 if cost == other or abs(cost - other) <= tolerance else cost - other


class _Judge(NamedTuple):
    """A policy, whose play counts as the best, with costs that each seat wants to be small.

    Costs are functions of (n, seats, 8) herds, the mover's first. Within `tolerance` they tie.
    """

    policy: Policy
    rolling: Callable[[Herds], Floats]  # (n,) the mover's cost once its dice are due
    beginning: Callable[[Herds], Floats]  # (n, seats) everyone's as the mover's turn begins
    tolerance: float
    unit: str = "chance of losing"
    kind: str = "bounded"

    def before_roll(self, game: LiveGame, seat: int) -> float:
        """The cost to `seat` once it has exchanged: its dice are due, or the game is over."""
        if self._is_decided(game):
            return float(game.places[0] != seat)
        return float(self.rolling(_from_seat(game, seat)[None])[0])

    def between_turns(self, games: Sequence[LiveGame]) -> Floats:
        """(games, seats): every seat's cost, where a turn is to begin or the game is over."""
        costs = np.ones((len(games), len(games[0].herds)))
        if asked := {row: game for row, game in enumerate(games) if not self._is_decided(game)}:
            found = self.beginning(np.array([_from_seat(x, x.seat) for x in asked.values()]))
            for (row, game), own in zip(asked.items(), found, strict=True):
                costs[row] = np.roll(own, game.seat)
        for own, game in zip(costs, games, strict=True):
            own[list(game.places[:1])] = 0  # The herd alone does not show a win by the joker.
        return costs

    def _is_decided(self, game: LiveGame) -> bool:
        """At the first win the others have lost, but they still need so many turns."""
        return game.is_over and self.unit != "turns"


def _from_seat(game: LiveGame, seat: int) -> Herds:
    return as_array(*game.herds[seat:], *game.herds[:seat])


def _judge_for(rules: Rules, seats: int, given: object) -> _Judge:
    """The judge that a user gave, checked against the table, or else the best one at hand."""
    if given is None:
        given = _best_at_hand(rules, seats)
    if isinstance(given, Duel | Expert):
        given._check_seat(rules, seats)
        return _duel_judge(given) if isinstance(given, Duel) else _expert_judge(given)
    if not isinstance(given, Solution):
        raise BadInput(f"A judge is a Solution, a Duel or an Expert, not {short_repr(given)}.")
    if given.rules != rules:
        raise BadInput(f"The judge is for {given.rules!r}, but the table plays {rules!r}.")
    if given.never_get or given.never_give:
        raise BadInput(
            "This solution was solved with never_get or never_give, so it is not the best solo "
            "play, and cannot measure mistakes. Judge by solve(rules)."
        )
    return _solo_judge(given)


def _best_at_hand(rules: Rules, seats: int) -> Solution | Duel | Expert:
    if seats == 1:
        return solve(rules)
    if Expert.ships_for(rules, seats):
        return Expert(rules, seats)
    if rules.exchanges_per_turn != 1:
        raise BadInput(
            f"No judge is at hand for {seats} players with exchanges_per_turn="
            f"{rules.exchanges_per_turn!r}, which neither a duel nor an expert plays. "
            "Give solve(rules), to judge each seat as if it had the stock alone."
        )
    with contextlib.suppress(TooLarge):
        if seats == 2 and Pairs(rules).positions <= _MOST_PAIRS_UNASKED:
            return solve_duel(rules)
    raise BadInput(
        f"No judge is at hand for {seats} players of {rules!r}. Give one: Expert.train(rules, "
        f"{seats}), {'solve_duel(rules) if it fits, ' * (seats == 2)}or solve(rules) to judge "
        "each seat as if it had the stock alone."
    )


def _solo_judge(solution: Solution) -> _Judge:
    """The cost is the expected turns that a seat still needs, were the stock its own."""
    values = values_of(solution)

    def rolling(herds: Herds) -> Floats:
        return values.of_rolls(herds[:, 0])

    policy = Seated(solution)  # It waits for no kernel.
    return _Judge(policy, rolling, values.of_herds, values.tolerance, unit="turns")


def _duel_judge(solved: Duel) -> _Judge:
    """Each seat's chance is what it can guarantee, so where play can stall they sum to under 1."""
    values = duel.values_of(solved)

    def rolling(herds: Herds) -> Floats:
        return 1 - values.before_roll(herds[:, 0], herds[:, 1])

    def beginning(herds: Herds) -> Floats:
        mover, other = herds[:, 0], herds[:, 1]
        chances = values.before_turn(mover, other), values.after_roll(other, mover)
        return 1 - np.column_stack(chances)

    return _Judge(solved, rolling, beginning, 1e-10)


def _expert_judge(expert: Expert) -> _Judge:
    """Its arithmetic has single precision, so its ties are wide."""
    estimator = estimator_of(expert)

    def rolling(herds: Herds) -> Floats:
        return 1 - estimator.before_roll(herds.astype(np.int16))[:, 0].astype(np.float64)

    def beginning(herds: Herds) -> Floats:
        return 1 - estimator.before_turn(herds.astype(np.int16)).astype(np.float64)

    return _Judge(expert, rolling, beginning, 1e-6, kind="estimated")
