"""What the judge advises the seat to play."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

import superfarmer_math as sf
from superfarmer_math.cli.judge import Judge, percent
from superfarmer_math.cli.play import views
from superfarmer_math.cli.play.game import Game

_SHOWN = 5


class Hint(NamedTuple):
    """The lines to show, and the choices that they number."""

    lines: list[str]
    choices: Sequence[sf.Exchange | None] = ()


def hint(game: Game, judge: Judge) -> Hint:
    table, solution = game.table, judge.solution
    expert = judge.expert if table.winner is None else None  # It plays to be first.
    if game.faces:
        joker = (
            expert.choose_joker(table, *game.faces)
            if expert
            else solution.best_joker(table.herd, *game.faces, others=table.others)
        )
        return Hint([f"Best: {joker or 'no'}."])
    lines = []
    if expert:
        seats = zip(game.names, map(percent, expert.chances(table)), strict=True)
        lines.append(f"Estimated chances to win: {', '.join(map(' '.join, seats))}.")
    if not game.legal_exchanges():
        return Hint([*lines, f"There is nothing to choose. {views.how_to_roll(game)}."])
    if expert:
        ranked = [(row.exchange, percent(row.chance)) for row in expert.advise(table)[:_SHOWN]]
        heading = "chance to win"
    else:
        solo = solution.advise(table.herd, others=table.others)[:_SHOWN]
        ranked = [(row.exchange, f"{row.expected_turns:.2f}") for row in solo]
        heading = "turns to go" + " if alone" * (len(table.herds) > 1)
    choices, figures = zip(*ranked, strict=True)
    return Hint([*lines, *views.numbered(choices, [heading, *figures])], choices)
