"""A strategy as a CSV table."""

from __future__ import annotations

import csv
import itertools
import math
import os
from collections.abc import Iterable, Mapping
from typing import TYPE_CHECKING, Literal

from superfarmer_math.game.herd import Herd, HerdLike, from_counts
from superfarmer_math.game.roll import outcomes
from superfarmer_math.game.rules import Rules, herd_or_start
from superfarmer_math.game.words import PIECES
from superfarmer_math.support import progress
from superfarmer_math.support.checks import quoted
from superfarmer_math.support.errors import BadInput, NoAnswer, TooLarge
from superfarmer_math.support.files import replacing

if TYPE_CHECKING:
    from superfarmer_math.judging.evaluation import Evaluation
    from superfarmer_math.solver.solution import Solution

_MAX_ROWS = 1_000_000


def strategy_csv(
    play: Solution | Evaluation,
    path: str | os.PathLike[str],
    *,
    herds: Iterable[HerdLike] | Literal["reached", "all"] = "reached",
) -> None:
    """Write a row for each herd: its counts, the exchange, the joker and the expected turns.

    `herds` is "reached" for the unwon herds that the play reaches from the start, "all" for every
    unwon herd, or a collection of herds. Raises `TooLarge` past a million rows.
    """
    if not all(hasattr(play, name) for name in ("rules", "chain", "expected_turns", "best_joker")):
        raise BadInput(
            f"Expected what solve(rules) or evaluate(strategy, rules) returns, not {quoted(play)}."
        )
    with replacing(path) as file, progress.working("Writing the strategy"):
        chosen = _chosen_herds(play, herds)
        writer = csv.writer(file)
        writer.writerow([*PIECES, "give", "get", "joker", "expected_turns"])
        for done, herd in enumerate(chosen):
            progress.report(f"{done:,} of {len(chosen):,} herds")
            writer.writerow([*herd.counts, *_decisions(play, herd), play.expected_turns(herd)])


def _chosen_herds(play: Solution | Evaluation, herds: object) -> list[Herd]:
    rules = play.rules
    if isinstance(herds, str) and herds == "reached":
        herds = (herd for herd in play.chain().states if not rules.has_won(herd))
    if isinstance(herds, str) and herds == "all":
        return _unwon_herds(rules)
    if isinstance(herds, str | Mapping) or not isinstance(herds, Iterable):
        raise BadInput(f'herds must be "reached", "all" or a list of herds, not {quoted(herds)}.')
    listed = list(itertools.islice(herds, _MAX_ROWS + 1))
    _refuse_many(len(listed))
    return [herd_or_start(rules, herd) for herd in listed]


def _unwon_herds(rules: Rules) -> list[Herd]:
    """Grouped by the first animal that they are short of, so that no won herd is visited."""
    counts = [range(most + 1) for most in rules.stock.replace(badger=int(rules.badger)).counts]
    enough = [held[needed:] for held, needed in zip(counts, rules.goal.counts, strict=True)]
    groups = [
        [*enough[:kind], counts[kind][:needed], *counts[kind + 1 :]]
        for kind, needed in enumerate(rules.goal.counts)
        if needed
    ]
    _refuse_many(sum(math.prod(map(len, group)) for group in groups))
    unwon = (herd for group in groups for herd in itertools.product(*group))
    return [from_counts(herd) for herd in sorted(unwon)]


def _refuse_many(rows: int) -> None:
    if rows > _MAX_ROWS:
        raise TooLarge(
            f"That is at least {rows:,} herds, past the limit of {_MAX_ROWS:,} rows for a CSV "
            "file. Pass a shorter list as herds=, such as a part of play.chain().states."
        )


def _decisions(play: Solution | Evaluation, herd: Herd) -> tuple[str, str, str]:
    """What is given, what is asked for, and the rolls on which the joker joins the pairs."""
    rules = play.rules
    try:
        exchange = None if rules.has_won(herd) else play(herd)
    except NoAnswer:
        return "", "", ""
    left = rules.after_exchange(herd, exchange)
    uses = []
    if left.badger and not rules.has_won(left) and not rules.wins_with_joker(left):
        jokers = {dice: play.best_joker(left, *dice) for dice in outcomes(rules)}
        uses = [f"{'+'.join(dice)}: {joker}" for dice, joker in jokers.items() if joker]
    give, get = (str(exchange.give), str(exchange.get)) if exchange else ("", "")
    return give, get, "; ".join(uses)
