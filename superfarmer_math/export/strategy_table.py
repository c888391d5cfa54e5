"""`strategy_csv` writes a strategy as a CSV file, which `strategies.from_csv` reads."""

from __future__ import annotations

import csv
import itertools
import math
import os
from collections.abc import Iterable, Iterator, Mapping
from typing import Literal

import numpy as np

from superfarmer_math.game.exchange import Exchange
from superfarmer_math.game.herd import Herd, HerdLike
from superfarmer_math.game.pieces import BADGER, PIECES
from superfarmer_math.game.rules import Rules, own_rules
from superfarmer_math.model.answers import Chance, Lottery, after_answers
from superfarmer_math.model.herds import Herds, as_array, wins
from superfarmer_math.model.policy import Policy, Positions
from superfarmer_math.solver.solution import Solution
from superfarmer_math.strategies.evaluation import (
    Evaluation,
    blaming,
    evaluate,
    joker_uses,
    remembered_of,
)
from superfarmer_math.strategies.policies import Strategy
from superfarmer_math.support import progress
from superfarmer_math.support.arrays import Integers
from superfarmer_math.support.display import short_repr
from superfarmer_math.support.errors import BadInput, check_limit
from superfarmer_math.support.files import checked_path, replacing

_MAX_ROWS = 1_000_000
_AT_ONCE = 4_096

_Row = tuple[Herd, int, Exchange | None, Chance, str]
"""A herd, the turn, an exchange, its chance, and the uses of the joker after it."""


def strategy_csv(
    play: Strategy,
    path: str | os.PathLike[str],
    *,
    herds: Iterable[HerdLike] | Literal["reached", "all"] = "reached",
) -> None:
    """Write a row for each herd: its counts, the exchange, the joker and the expected turns.

    A strategy that counts turns also gets a column `turn`. One that draws at random gets a column
    `chance`, and a row for each exchange. `strategies.from_csv` reads the file back.

    Parameters
    ----------
    play : Solution or Evaluation
        Or any other strategy that was made for some rules, such as a `Plan` or a solution's
        `best_exchange`. It is evaluated first, so the expected turns are its own.
    path : str or path
        The file, which appears only once it is complete.
    herds : "reached", "all" or iterable of herds, optional
        The unwon herds that the strategy reaches from the start, every unwon herd, or these.

    Raises
    ------
    TooLarge
        Past a million rows.
    NoAnswer
        If the strategies of a mix use the joker in different ways.
    BadInput
        If the file cannot be written.

    Examples
    --------
    >>> import superfarmer_math as sf
    >>> import pathlib, tempfile
    >>> best = sf.solve(sf.Rules(stock="6 rabbits, 1 sheep", goal="1 sheep"))
    >>> with tempfile.TemporaryDirectory() as folder:
    ...     sf.export.strategy_csv(best, f"{folder}/best.csv", herds=["6 rabbits"])
    ...     print(pathlib.Path(folder, "best.csv").read_text().splitlines()[1])
    6,0,0,0,0,0,0,0,6 rabbits,1 sheep,,1.0
    """
    if own_rules(play) is None:
        raise BadInput(
            "Expected what solve(rules) or evaluate(strategy, rules) returns, not "
            f"{short_repr(play)}."
        )
    path = checked_path(path, "a file to write")
    judged = play if isinstance(play, Solution | Evaluation) else evaluate(play)
    policy = judged if isinstance(judged, Solution) else remembered_of(judged)
    with replacing(path) as file, progress.working("Writing the strategy"):
        csv.writer(file).writerows(_lines(judged, policy, _chosen_herds(judged, herds)))


def _lines(
    judged: Solution | Evaluation, policy: Policy, asked: list[tuple[Herd, int]]
) -> Iterator[list[object]]:
    """The header and the rows. The header can be written only once every choice is known."""
    rows: list[_Row] = []
    for first in range(0, len(asked), _AT_ONCE):
        progress.report(f"{first:,} of {len(asked):,} exchanges")
        rows += _rows(policy, asked[first : first + _AT_ONCE])
        _refuse_many(len(rows))
    counts_turns, draws = policy.steady_from > 1, len(rows) > len(asked)
    choice = [*["turn"] * counts_turns, "give", "get", *["chance"] * draws]
    yield [*PIECES, *choice, "joker", "expected_turns"]
    for done, (herd, turn, exchange, chance, uses) in enumerate(rows):
        progress.report(f"{done:,} of {len(rows):,} rows")
        turns = judged.expected_turns(herd, **{"turn": turn} if counts_turns else {})
        sides = (exchange.give, exchange.get) if exchange else ("", "")
        shares = [_as_text(chance)] * draws
        yield [*herd.counts, *[turn] * counts_turns, *sides, *shares, uses, float(turns)]


def _rows(policy: Policy, asked: list[tuple[Herd, int]]) -> list[_Row]:
    """A row for each exchange that the policy may make with these herds, in these turns."""
    rules, herds = policy.rules, as_array(*(herd for herd, _ in asked))
    turns = np.array([turn for _, turn in asked])
    lotteries = lotteries_of(policy, herds, turns)
    owner = np.repeat(np.arange(len(asked)), list(map(len, lotteries)))
    made = [pair for lottery in lotteries for pair in lottery.items()]
    left = after_answers(rules, herds[owner], [exchange for exchange, _ in made])
    cells = zip(owner.tolist(), made, _joker_cells(policy, left, turns[owner]), strict=True)
    return [(*asked[place], *choice, uses) for place, choice, uses in cells]


def lotteries_of(policy: Policy, herds: Herds, turns: Integers) -> list[Lottery]:
    """The chance of each exchange, for (n, 8) herds in (n,) turns. A won herd makes none."""
    won = wins(rules := policy.rules, herds)
    lotteries: list[Lottery] = [{None: 1} if each else {} for each in won]
    if len(unwon := np.flatnonzero(~won)):
        with blaming(policy.steady_from):
            choices = policy.exchanges(Positions.alone(rules.box, herds[unwon], turns[unwon]))
        places, exchanges = unwon[choices.owner].tolist(), choices.objects(rules)
        for place, exchange, chance in zip(places, exchanges, choices.chance, strict=True):
            lotteries[place][exchange] = lotteries[place].get(exchange, 0) + chance
    return lotteries


def _joker_cells(policy: Policy, herds: Herds, turns: Integers) -> list[str]:
    """For each herd that is about to roll, the rolls on which the joker joins the pairs."""
    rules, cells = policy.rules, [""] * len(herds)
    if len(holders := np.flatnonzero((herds[:, BADGER] > 0) & ~wins(rules, herds))):
        rolls = list(itertools.product(rules.blue_die, rules.orange_die))
        uses = joker_uses(policy, herds[holders], turns[holders], rolls)
        for holder, own in zip(holders.tolist(), uses, strict=True):
            pairs = zip(rolls, own, strict=True)
            cells[holder] = "; ".join(f"{'+'.join(dice)}: {use}" for dice, use in pairs if use)
    return cells


def _chosen_herds(play: Solution | Evaluation, herds: object) -> list[tuple[Herd, int]]:
    """Each herd with a turn. Herds that the caller chose are listed for every turn."""
    rules, last_turn = play.rules, play.steady_from
    if isinstance(herds, str) and herds == "reached":
        chain = play.chain()
        states = zip(chain.states, chain.state_turns.tolist(), chain.won, strict=True)
        reached = [(herd, turn) for herd, turn, won in states if not won]
        _refuse_many(len(reached))
        return reached
    if isinstance(herds, str) and herds == "all":
        herds = _unwon_herds(rules)
    if isinstance(herds, str | Mapping) or not isinstance(herds, Iterable):
        raise BadInput(
            f'herds must be "reached", "all" or a list of herds, not {short_repr(herds)}.'
        )
    listed = list(itertools.islice(herds, _MAX_ROWS + 1))
    _refuse_many(len(listed) * last_turn)
    # To make no exchange reads the herd, and checks it against the box.
    listed = [rules.start if herd is None else rules.after_exchange(herd, None) for herd in listed]
    return [(herd, turn) for turn in range(1, last_turn + 1) for herd in listed]


def _unwon_herds(rules: Rules) -> list[Herd]:
    """Grouped by the first animal that they are short of, so that no won herd is visited."""
    counts = [range(most + 1) for most in rules.box.replace(badger=int(rules.badger)).counts]
    enough = [held[needed:] for held, needed in zip(counts, rules.goal.counts, strict=True)]
    groups = [
        [*enough[:kind], counts[kind][:needed], *counts[kind + 1 :]]
        for kind, needed in enumerate(rules.goal.counts)
        if needed
    ]
    _refuse_many(sum(math.prod(map(len, group)) for group in groups))
    unwon = (herd for group in groups for herd in itertools.product(*group))
    return [Herd(*herd) for herd in sorted(unwon)]


def _refuse_many(rows: int) -> None:
    remedy = "Pass a shorter list as herds=, such as a part of the chain's states."
    check_limit(rows, _MAX_ROWS, "The CSV file would have at least {} rows", remedy)


def _as_text(chance: Chance) -> str:
    """In words, because a spreadsheet would make a date of 1/3, and round 0.3333333333333333."""
    share, total = (chance, 1) if isinstance(chance, float) else chance.as_integer_ratio()
    return f"{share!r} in {total}"
