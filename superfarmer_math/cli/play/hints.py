"""What the adviser tells the seat to play, and why."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

import superfarmer_math as sf
from superfarmer_math.cli.play import views
from superfarmer_math.cli.play.sitting import Sitting
from superfarmer_math.cli.players import Adviser, is_a_win, percent
from superfarmer_math.cli.screen import styled

_SHOWN = 5
_DECIDED = 0.005  # This near to a sure win or loss, the chances no longer tell choices apart.


def hint(game: Sitting, adviser: Adviser) -> tuple[list[str], list[sf.Exchange | None]]:
    """The lines to show, and the choices that they number."""
    table, solution = game.table, adviser.solution
    expert = adviser.expert if table.winner is None else None  # It plays to be first.
    if game.faces and expert:
        return [f"Best: {expert.choose_joker(table, *game.faces) or 'no'}."], []
    if game.faces:
        joker = solution.best_joker(table.herd, *game.faces, others=table.others)
        return [f"Best: {joker or 'no'}."], []
    lines = []
    if expert:
        seats = zip(game.names, map(percent, expert.chances(table)), strict=True)
        lines.append(f"Estimated chances to win: {', '.join(map(' '.join, seats))}.")
    if not game.legal_exchanges():
        return [*lines, f"There is nothing to choose. {views.how_to_roll(game)}."], []

    def turns(row: Any) -> float:
        return solution.expected_turns_rolling(row.leaves)

    ranked: Sequence[Any]
    if expert:
        ranked = expert.advise(table)
    else:
        ranked = solution.advise(table.herd, others=table.others, made=_made(table))
    wins = [row for row in ranked if is_a_win(table.rules, row.leaves)]
    rows = [row for row in ranked if not is_a_win(table.rules, row.leaves)]
    if is_decided := expert and not _DECIDED < rows[0].chance < 1 - _DECIDED:
        rows.sort(key=lambda row: (-round(row.chance, 3), turns(row)))
    rows = [*wins[:1], *rows][:_SHOWN]  # One win is as good as another.
    figures = [["chance to win", *(percent(row.chance) for row in rows)]] if expert else []
    if is_decided or not expert:
        heading = "turns to go" + " if alone" * (len(table.herds) > 1 and not expert)
        figures.append([heading, *(f"{turns(row):.2f}" for row in rows)])
    for column in figures if wins else ():
        column[1] = "wins" if column is figures[0] else ""
    choices = [row.exchange for row in rows]
    heading, *numbered = views.numbered(choices, *figures)
    lines.append(heading)
    for line, row in zip(numbered, rows, strict=True):
        lines += [line, styled(f"      {_reason(table, solution, row.leaves)}", "faint")]
    return [*lines, "Gains and losses are in rabbits' worth."], choices


def winning_exchange(table: sf.Table, solution: sf.Solution) -> sf.Exchange | None:
    """An exchange with the stock by which the seat to play wins now, if there is one."""
    if not table.exchanges_left:
        return None
    return _win_for(solution, table.herd, table.others, _made(table))


def _win_for(
    solution: sf.Solution, herd: sf.Herd, others: sf.Herd, made: int
) -> sf.Exchange | None:
    if solution.expected_turns(herd) > 1:
        return None
    best = solution.best_exchange(herd, others=others, made=made)
    leaves = solution.rules.after_exchange(herd, best, others=others)
    return best if is_a_win(solution.rules, leaves) else None


def _made(table: sf.Table) -> int:
    """The exchanges of this turn that count against its limit."""
    most = table.rules.exchanges_per_turn
    return 0 if isinstance(most, str) else most - int(table.exchanges_left)


def _reason(table: sf.Table, solution: sf.Solution, herd: sf.Herd) -> str:
    """What the next roll would do for the herd that a choice leaves."""
    rules, others = table.rules, table.others
    if is_a_win(rules, herd):
        return "completes the herd"
    rolls = rules.rolls(herd, others=others)
    gain = sum(roll.chance * rules.worth_of(views.more(roll.after, herd)) for roll in rolls)
    parts = [f"a roll gains {float(gain):.1f}"]
    for predator, dog, other in ("fox", "small_dog", "wolf"), ("wolf", "big_dog", "fox"):
        raids = [roll for roll in rolls if predator in roll[:2]]
        alone = [roll for roll in raids if other not in roll[:2]] or raids
        loss = max((rules.worth_of(views.more(herd, roll.after)) for roll in alone), default=0)
        if loss:
            parts.append(f"dog stops {predator}" if herd[dog] else f"{predator} takes {loss}")

    def wins_next(herd: sf.Herd) -> object:
        return is_a_win(rules, herd) or _win_for(solution, herd, others.replace(badger=0), 0)

    if chance := sum(roll.chance for roll in rolls if wins_next(roll.after)):
        parts.append(f"{float(chance):.0%} to win by next turn")
    return "; ".join(parts)
