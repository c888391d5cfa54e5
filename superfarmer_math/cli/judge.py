"""Who advises at a table and reviews its game: the expert where it fits, else the solo play."""

from __future__ import annotations

from argparse import Namespace
from typing import NamedTuple

import superfarmer_math as sf
from superfarmer_math.cli import cache

_MOST_SEATS = 6


class Judge(NamedTuple):
    """The solo solution and any expert.

    note    : why a shared table has no expert
    weights : the expert's file, if it is the user's own
    """

    solution: sf.Solution
    expert: sf.table.Expert | None = None
    note: str | None = None
    weights: str | None = None


def judge_for(rules: sf.Rules, players: int, options: Namespace) -> Judge:
    """The expert is the one in the file that --expert names, or else the one that ships."""
    if options.expert is not None:
        _check_weights(options.expert, rules, players)
    solution = cache.solver(options)(rules)
    if options.expert is not None:
        expert = sf.table.Expert.load(options.expert, solution=solution)
        return Judge(solution, expert, weights=options.expert)
    if players == 1:
        return Judge(solution)
    if players > _MOST_SEATS:
        return Judge(solution, note=f"No expert advises a table of over {_MOST_SEATS} players.")
    if sf.table.Expert.ships_for(rules, players):
        return Judge(solution, sf.table.Expert(rules, players, solution=solution))
    note = (
        f"No expert ships for these rules and {players} players. "
        "Fit one with table.Expert.train, and give its file as --expert."
    )
    return Judge(solution, note=note)


def _check_weights(path: str, rules: sf.Rules, players: int) -> None:
    """Refuses the wrong file before any time goes into a solve."""
    expert = sf.table.Expert.load(path)
    if expert.rules != rules:
        raise sf.BadInput(f"{path} was trained for other rules: {expert.rules!r}.")
    if expert.players != players:
        raise sf.BadInput(f"{path} was trained for {expert.players} players, not {players}.")


def percent(chance: float) -> str:
    return f"{chance:.1%}"
