"""A strategy as a CSV table."""

from __future__ import annotations

import csv
import itertools
import math
import os
from collections.abc import Iterable, Mapping
from fractions import Fraction
from typing import TYPE_CHECKING, Any, Literal

from superfarmer_math import BadInput, Exchange, Herd, HerdLike, Rules, TooLarge
from superfarmer_math.support import progress
from superfarmer_math.support.display import short_repr
from superfarmer_math.support.files import checked_path, replacing

if TYPE_CHECKING:
    from superfarmer_math import Evaluation, Solution, Strategy

_MAX_ROWS = 1_000_000
_PIECES = tuple(Herd(*[1] * len(Herd().counts)).to_dict())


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
    play : Solution, Plan or Evaluation
        Or any other strategy that knows its `rules`, which is evaluated first.
    path : str or path
        The file, which appears only once it is complete.
    herds : "reached", "all" or iterable of herds, optional
        The unwon herds that the play reaches from the start, every unwon herd, or these.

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
    if not isinstance(getattr(play, "rules", None), Rules):
        raise BadInput(
            "Expected what solve(rules) or evaluate(strategy, rules) returns, not "
            f"{short_repr(play)}."
        )
    path = checked_path(path, "a file to write")
    if not hasattr(play, "expected_turns"):
        from superfarmer_math import evaluate

        play = evaluate(play)
    _write(play, path, herds)


def _write(play: Any, path: str, herds: object) -> None:
    last_turn = getattr(play, "steady_from", 1)
    with replacing(path) as file, progress.working("Writing the strategy"):
        # A play is told the turn only if it counts turns.
        asked = [
            (herd, {"turn": turn} if last_turn > 1 else {})
            for herd, turn in _chosen_herds(play, herds, last_turn)
        ]
        lotteries = []
        for done, (herd, when) in enumerate(asked):
            progress.report(f"{done:,} of {len(asked):,} exchanges")
            lotteries.append(_chances(play, herd, when))
        _refuse_many(rows := sum(map(len, lotteries)))
        draws, writer = rows > len(asked), csv.writer(file)
        columns = [*_PIECES, *["turn"] * (last_turn > 1), "give", "get", *["chance"] * draws]
        writer.writerow([*columns, "joker", "expected_turns"])
        for done, ((herd, when), lottery) in enumerate(zip(asked, lotteries, strict=True)):
            progress.report(f"{done:,} of {len(asked):,} herds")
            turns = play.expected_turns(herd, **when)
            for exchange, chance in lottery.items():
                sides = (exchange.give, exchange.get) if exchange else ("", "")
                uses = _joker_uses(play, play.rules.after_exchange(herd, exchange), when)
                shares = [_as_text(chance)] * draws
                writer.writerow([*herd.counts, *when.values(), *sides, *shares, uses, turns])


def _chosen_herds(
    play: Solution | Evaluation, herds: object, last_turn: int
) -> list[tuple[Herd, int]]:
    """Each herd with a turn. Herds that the caller chose are listed for every turn."""
    rules = play.rules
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
    if rows > _MAX_ROWS:
        raise TooLarge(
            f"That is at least {rows:,} herds, past the limit of {_MAX_ROWS:,} rows for a CSV "
            "file. Pass a shorter list as herds=, such as a part of play.chain().states."
        )


def _chances(play: Any, herd: Herd, when: dict[str, int]) -> dict[Exchange | None, Any]:
    """The chance of each exchange that the play may make."""
    answer = None if play.rules.has_won(herd) else play(herd, **when)
    return answer if isinstance(answer, dict) else {answer: 1}


def _joker_uses(play: Any, herd: Herd, when: dict[str, int]) -> str:
    """The rolls of this herd on which the joker joins the pairs."""
    rules = play.rules
    if not herd.badger or rules.has_won(herd) or rules.wins_with_joker(herd):
        return ""
    rolls = itertools.product(rules.blue_die, rules.orange_die)
    jokers = {dice: play.best_joker(herd, *dice, **when) for dice in rolls}
    return "; ".join(f"{'+'.join(dice)}: {joker}" for dice, joker in jokers.items() if joker)


def _as_text(chance: Fraction | float) -> str:
    """In words, because a spreadsheet would make a date of 1/3, and round 0.3333333333333333."""
    share, total = (chance, 1) if isinstance(chance, float) else chance.as_integer_ratio()
    return f"{share!r} in {total}"
