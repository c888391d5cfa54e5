"""Who advises at a table and reviews its game: the expert where it fits, else the solo play."""

from __future__ import annotations

import functools
import math
from argparse import Namespace
from typing import NamedTuple

import superfarmer_math as sf
from superfarmer_math.cli import cache


class Adviser(NamedTuple):
    """The best solo play and any expert.

    note    : why a shared table has no expert
    weights : the expert's file, if it is the user's own
    """

    solution: sf.Solution
    expert: sf.table.Expert | None = None
    note: str | None = None
    weights: str | None = None


def adviser_for(rules: sf.Rules, players: int, options: Namespace) -> Adviser:
    """The expert is the one in the file that --expert names, or else the one that ships."""
    if options.expert is not None:
        _check_weights(options.expert, rules, players)
    solution = cache.solver(options)(rules)
    if options.expert is not None:
        expert = sf.table.Expert.load(options.expert, solution=solution)
        return Adviser(solution, expert, weights=options.expert)
    if players == 1:
        return Adviser(solution)
    if sf.table.Expert.ships_for(rules, players):
        return Adviser(solution, sf.table.Expert(rules, players, solution=solution))
    return Adviser(solution, note=_why_no_expert(rules, players))


def _why_no_expert(rules: sf.Rules, players: int) -> str:
    from superfarmer_math.game.pieces import MAX_SEATS

    if players > MAX_SEATS:
        return f"No expert advises a table of over {MAX_SEATS} players."
    if rules.exchanges_per_turn != 1:
        return "No expert plays with several exchanges a turn."
    return (
        f"No expert ships for these rules and {players} players. "
        "Fit one with table.Expert.train, and give its file as --expert."
    )


def _check_weights(path: str, rules: sf.Rules, players: int) -> None:
    """Refuses the wrong file before any time goes into a solve."""
    expert = sf.table.Expert.load(path)
    if expert.rules != rules:
        raise sf.BadInput(f"{path} was trained for other rules: {expert.rules!r}.")
    if expert.players != players:
        raise sf.BadInput(f"{path} was trained for {expert.players} players, not {players}.")


@functools.cache
def card_for(rules: sf.Rules) -> str:
    """The card's text, if whoever follows it under these rules is sure to win."""
    card = sf.strategies.card.for_rules(rules)
    if rules in map(sf.Rules.preset, sf.Rules.PRESETS):  # A test proves these, so nobody waits.
        return repr(card)
    remedy = "For the best exchange, use advise, or hint in a game."
    try:
        judged = sf.evaluate(card, rules)
    except sf.TooLarge:
        cause = "the game is too large to prove that it wins"
    else:
        if judged.expected_turns() < math.inf:
            return repr(card)
        cause = f"its chance of ever winning is {judged.chance_of_winning():.6g}"
    raise sf.NoAnswer(f"The card does not fit these rules: {cause}. {remedy}")


def is_a_win(rules: sf.Rules, herd: sf.Herd) -> bool:
    """Whether a herd that an exchange leaves ends the turn with a win."""
    return rules.has_won(herd) or rules.wins_with_joker(herd)


def percent(chance: float) -> str:
    return f"{chance:.1%}"
