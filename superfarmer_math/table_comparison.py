"""`compare_tables`: what a house rule does to the game that several good players share.

A row has three steps: solve the solo game, find the strongest players for the table, and sample
their games. It depends only on its rules, its number of players, the sample and the seed.
"""

from __future__ import annotations

import functools
import itertools
import math
from collections.abc import Iterable
from concurrent.futures import Executor
from typing import Any, NamedTuple

from superfarmer_math.expert.player import Expert
from superfarmer_math.game.pieces import MAX_SEATS
from superfarmer_math.game.rules import Rules, settings_of
from superfarmer_math.model.grid import grid_of
from superfarmer_math.multiplayer.live_game import opening_herds
from superfarmer_math.simulation.referee import Seat, Setup
from superfarmer_math.simulation.results import Estimate, Simulation, estimate_share
from superfarmer_math.simulation.simulate import MAX_GAMES, SEEDS, match
from superfarmer_math.simulation.workers import scores_of
from superfarmer_math.solver import compare
from superfarmer_math.solver.compare import Game, Games, Solver
from superfarmer_math.solver.solution import Solution
from superfarmer_math.support import progress
from superfarmer_math.support.display import printable, short_repr
from superfarmer_math.support.errors import BadInput, whole_number
from superfarmer_math.support.files import naming
from superfarmer_math.support.listing import Listing
from superfarmer_math.support.threads import by_default, cause_of, check_executor

_TRAINING_GAMES = 10_000
_TRAINING_TURNS = 1_200_000  # Of all seats, at the solo pace. So long games get no more time.
_TURN_LIMIT = 1_000
_CHECKING_GAMES = 3_000
_UNKNOWN = Estimate(math.nan, math.nan, math.nan)


class ComparedTable(NamedTuple):
    """One game at a table of so many `players`: a row of `compare_tables`.

    `turns` is the winner's mean number of turns. `first_seat` and `last_seat` are the shares of the
    games that those seats won, and `unfinished` is the share that nobody had won after 1,000 turns.
    `seated` says who played. Where an expert was trained, `against_solo` is the share of games that
    it won when the best solo play had all the other seats.
    """

    name: Any
    players: int
    turns: Estimate
    first_seat: Estimate
    last_seat: Estimate
    unfinished: Estimate
    against_solo: Estimate | None
    seated: str


def compare_tables(
    games: Games,
    players: Iterable[int] | int,
    *,
    sample: int = 4_000,
    seed: int = 0,
    executor: Executor | None = None,
    solver: Solver | None = None,
) -> Listing[ComparedTable]:
    """Sample how long several games last, and how fair they are, among experts at one stock.

    A preset has its shipped experts. For other rules an expert is trained on from the nearest
    preset's, and is seated only if a match shows that it beats the best solo play. Otherwise the
    best solo play has every seat, as it does for one player, for several exchanges a turn, and for
    a solution with `never_get` or `never_give`. Where no strategy is sure to win, nothing is
    sampled: `turns` is infinite, and the shares are nan unless the goal is not in the box at all.

    The intervals cover the luck of the dice, and not what better players would do differently.

    Parameters
    ----------
    games : iterable or mapping of Rules, str or Solution
        As for `compare`.
    players : int or iterable of int
        The numbers of players, each from 1 to 6.
    sample : int
        How many games are played for each row.
    seed : int
        It fixes the training and the rolls, so it repeats the table on one machine. All rules meet
        the same rolls, as far as their dice allow. On twelve-sided dice they are `simulate`'s.
    executor : concurrent.futures.Executor, optional
        Where the rows are found, each in one thread. A row that fails there does not stop the
        others. It has nan for its figures, and the caption and a warning name it with the cause.
    solver : callable, optional
        Turns `Rules` into a `Solution` in place of `solve`, for instance from a cache.

    Returns
    -------
    Listing of ComparedTable
        For each game in order, a row for each number of players.

    Raises
    ------
    BadInput
        Before any work, if a game is unknown or too large, a number is out of range, or the stock
        cannot give every seat its start. On an executor, a game that is too large fails alone.
    NoAnswer
        If every row fails.

    Examples
    --------
    >>> import superfarmer_math as sf
    >>> small = sf.Rules(stock="7 rabbits, 2 sheep", goal="1 sheep", exchanges_per_turn=2)
    >>> [row.seated for row in sf.compare_tables([small], [1, 2], sample=20)]
    ['best solo play: it is perfect alone', 'best solo play: no expert makes several exchanges']
    """
    counts = _checked_counts(players)
    sample = whole_number(sample, "The sample", 1, MAX_GAMES)
    seed, solver = whole_number(seed, "The seed", 0, SEEDS - 1), compare.checked_solver(solver)
    check_executor(executor, solver, "the solver")
    if executor is None:  # A game's rows follow each other, and so can share its solution.
        solver = functools.lru_cache(maxsize=1)(solver)
    measure = functools.partial(_figures, solver, sample, seed, None if executor is None else 1)
    with progress.working("Comparing"):
        named = zip(*compare.named_games(games, refuse_large=executor is None), strict=True)
        tables = [(name, game, seats) for (name, game), seats in itertools.product(named, counts)]
        labels = [f"{name} with {seats} player{'s' * (seats > 1)}" for name, _, seats in tables]
        for label, (_, game, seats) in zip(labels, tables, strict=True):
            with naming(printable(label)):
                opening_herds(game if isinstance(game, Rules) else game.rules, seats, None)
        calls = [(game, seats) for _, game, seats in tables]
        found = compare.measured(measure, labels, calls, executor, executor is not None, "tables")
    rows = [
        ComparedTable(name, seats, *(_Figures() if isinstance(each, Exception) else each))
        for (name, _, seats), each in zip(tables, found, strict=True)
    ]
    faults = [cause_of(each) if isinstance(each, Exception) else "" for each in found]
    caption = f"{sample:,} sampled game{'s' * (sample > 1)} a row (seed {seed}), with 95% intervals"
    return _Tables(rows, caption + compare.warn_of(labels, faults))


def _checked_counts(players: object) -> list[int]:
    several = isinstance(players, Iterable) and not isinstance(players, str | bytes)
    given = list(players) if several else [players]  # type: ignore[call-overload]
    if not given:
        raise BadInput(f"Give numbers of players, such as [2, 4], not {short_repr(players)}.")
    return [whole_number(each, "A number of players", 1, MAX_SEATS) for each in given]


class _Figures(NamedTuple):
    """What is found out about a table: a row without its name and its number of players."""

    turns: Estimate = _UNKNOWN
    first_seat: Estimate = _UNKNOWN
    last_seat: Estimate = _UNKNOWN
    unfinished: Estimate = _UNKNOWN
    against_solo: Estimate | None = None
    seated: str = "nobody: it failed"


def _figures(
    solver: Solver, sample: int, seed: int, threads: int | None, game: Game, seats: int
) -> _Figures:
    """The work on one row, which may be sent to another process."""
    with progress.quietly(), by_default(threads):
        best = compare.solution_of(game, solver)
        if best.expected_turns() == math.inf:
            return _endless(best.rules)
        player, seated, against_solo = _strongest(best, seats, seed)
        played = _sampled(player, seats, sample, seed)
    shares, unfinished = played.win_shares, estimate_share(played.unfinished, sample)
    return _Figures(played.mean_length, shares[0], shares[-1], unfinished, against_solo, seated)


def _sampled(player: Expert | Solution, count: int, games: int, seed: int) -> Simulation:
    """As `simulate` would, but on dice that stay alike from one set of rules to the next."""
    rules, herds = player.rules, opening_herds(player.rules, count, None)
    seats = [Seat.of(number, player, rules, count) for number in range(count)]
    setup = Setup(rules, seats, herds, False, _TURN_LIMIT, seed, aligned=True)
    return Simulation(setup, scores_of(setup, games, None))


def _endless(rules: Rules) -> _Figures:
    """Where no strategy is sure to win, none is the best, so there is nobody to seat."""
    never, always, endless = (Estimate(sure, sure, sure) for sure in (0.0, 1.0, math.inf))
    if grid_of(rules).winning_sets:
        return _Figures(endless, seated="nobody: no strategy is sure to win")
    return _Figures(endless, never, never, always, seated="nobody: the goal cannot be held")


def _strongest(
    best: Solution, seats: int, seed: int
) -> tuple[Expert | Solution, str, Estimate | None]:
    """Who takes every seat, that in words, and a trained expert's share against `best`."""
    if reason := _why_no_expert(best, seats):
        return best, f"best solo play: {reason}", None
    rules = best.rules
    if Expert.ships_for(rules, seats):
        return Expert(rules, seats, solution=best), "shipped experts", None
    games = min(math.ceil(_TRAINING_TURNS / (seats * best.expected_turns())), _TRAINING_GAMES)
    start = Expert(_nearest_preset(rules), seats)
    expert = Expert.train(rules, seats, games=games, seed=seed, start=start, solution=best)
    # On other dice than the row's, or the choice of players would favour some of its results.
    checked = match(expert, [best] * (seats - 1), games=_CHECKING_GAMES, seed=(seed + 1) % SEEDS)
    # It must be clearly above an equal share of the games that anyone won.
    if checked.share.low > (1 - checked.unfinished / checked.games) / seats:
        return expert, "trained experts", checked.share
    return best, "best solo play: a trained expert did not beat it", checked.share


def _why_no_expert(best: Solution, seats: int) -> str | None:
    if seats == 1:
        return "it is perfect alone"
    if best.rules.has_won(best.rules.start):
        return "the start has won"
    if best.rules.exchanges_per_turn != 1:
        return "no expert makes several exchanges"
    if best.never_get or best.never_give:
        return "no expert keeps to never_get or never_give"
    return None


def _nearest_preset(rules: Rules) -> Rules:
    """The first of those that differ in the fewest keywords, with a badger if these have one."""
    own = settings_of(rules)

    def distance(preset: Rules) -> tuple[bool, int]:
        differing = sum(value != own[keyword] for keyword, value in settings_of(preset).items())
        return preset.badger != rules.badger, differing

    return min(map(Rules.preset, Rules.PRESETS), key=distance)


class _Tables(Listing[ComparedTable]):
    """Shows each estimate with a margin, as five whole intervals would not fit on a line."""

    def __getitem__(self, index: Any) -> Any:
        found = super().__getitem__(index)
        return _Tables(found, self.caption, ComparedTable) if isinstance(index, slice) else found

    def _grid(self, rows: int | None) -> list[list[str]]:
        return Listing(map(_with_margins, self))._grid(rows)


def _with_margins(row: ComparedTable) -> ComparedTable:
    texts: dict[str, Any] = {
        column: _with_margin(figure, *((1, "") if column == "turns" else (100, "%")))
        for column, figure in row._asdict().items()
        if isinstance(figure, Estimate) and column != "name"
    }
    return row._replace(**texts)


def _with_margin(figure: Estimate, scale: int, unit: str) -> str:
    """Such as "51.1% ± 1.6". The margin is rounded up, and reaches the interval's farther end."""
    if not math.isfinite(figure):
        return str(figure.value)
    text = f"{figure.value * scale:.1f}{unit}"
    if figure.high == math.inf:
        return f"{text} or more"
    margin = math.ceil(10 * scale * max(figure.high - figure, figure - figure.low)) / 10
    return f"{text} ± {'about ' * figure.approximate}{margin:.1f}" if margin else text
