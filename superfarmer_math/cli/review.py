"""A game's review in a player's words: good and bad luck, where the library has a sign."""

from __future__ import annotations

import math
from collections.abc import Sequence

import superfarmer_math as sf
from superfarmer_math.cli.players import Adviser
from superfarmer_math.cli.screen import columns
from superfarmer_math.cli.seats import names_of, people_in, with_names
from superfarmer_math.reviewing import ReviewedTurn
from superfarmer_math.support.files import save_picture

_MISTAKES_SHOWN = 5


def review_of(table: sf.Table, adviser: Adviser) -> sf.Review:
    return sf.review(table, adviser.expert or adviser.solution)


def outcome(table: sf.Table, names: Sequence[str]) -> str:
    if table.winner is None:
        return f"Nobody has won yet, in turn {table.turn}."
    turn = next((move.turn for move in table.record if move.finished), 0)
    return f"{names[table.winner]} won in turn {turn}."


def draw_course(review: sf.Review, names: Sequence[str], path: str) -> None:
    ax = sf.plots.course(review)
    if legend := ax.get_legend():
        for label in legend.get_texts():
            label.set_text(with_names(label.get_text(), names))
    save_picture(ax.figure, path)


def review_text(
    table: sf.Table, review: sf.Review, seats: Sequence[str], every_turn: bool = False
) -> str:
    if not review.turns:
        return "No turn has been played yet, so there is nothing to review."
    wording = _Wording(table, review, seats)
    parts = [wording.every_turn()] if every_turn else []
    parts += [wording.totals(), wording.costliest_mistakes(), wording.extreme_rolls()]
    return "\n\n".join("\n".join(lines) for lines in parts if lines)


class _Wording:
    def __init__(self, table: sf.Table, review: sf.Review, seats: Sequence[str]) -> None:
        names, self._people = names_of(seats), people_in(seats)
        self._review, self._names, self._in_turns = review, names, review.unit == "turns"
        self._is_corrected = any(kind == "correction" for kind, _ in table.history())
        self._is_won_alone = len(names) == 1 and table.is_over
        # The review ends at the first win, and the record may go on.
        self._turns = list(zip(review.turns, table.record, strict=False))

    def totals(self) -> list[str]:
        review = self._review
        rows = [["", "turns", "points " * (not self._in_turns) + "lost by mistakes", "luck"]]
        for name, seat in zip(self._names, review.seats, strict=True):
            rows.append([name, str(seat.turns), self._amount(seat.mistake), self._luck(seat.luck)])
        if not self._in_turns:
            note = "A point is the step from 50% to 51%. Summed over turns, they may pass 100."
            return [f"Review, in points of the chance to win ({review.kind})", *columns(rows), note]
        alone = ", as if each had the stock alone" * (len(self._names) > 1)
        lines = [f"Review, in turns{alone}", *columns(rows)]
        (expected, *_), (own, *_) = review.course[0], review.seats
        if self._is_won_alone and math.isfinite(expected + own.mistake + own.luck):
            luck = f"{'- good' if own.luck < 0 else '+ bad'} luck {abs(own.luck):.2f}"
            lines.append(
                f"{own.turns} turns = the best play's mean {expected:.2f} "
                f"+ mistakes {own.mistake:.2f} {luck}"
            )
            if self._is_corrected:
                rest = own.turns - expected - own.mistake - own.luck
                lines[-1] += f" {'-' if rest < 0 else '+'} corrections {abs(rest):.2f}"
        return lines

    def costliest_mistakes(self) -> list[str]:
        """The people's, if any play: a weak program's would crowd them out."""
        seats = self._people or range(len(self._names))
        wrong = [row for row, _ in self._turns if self._is_wrong(row) and row.seat in seats]
        if not wrong:
            return [f"{', '.join(self._names[seat] for seat in seats)} made no mistakes."]
        lines = ["The costliest mistakes"]
        for row in sorted(wrong, key=lambda row: -row.mistake)[:_MISTAKES_SHOWN]:
            what = f"{row.made or 'no exchange'}. Better: {self._better(row)}"
            lost = self._amount(row.mistake) + " points" * (not self._in_turns)
            lines.append(f"  {self._when(row)}, lost {lost}: {what}.")
        return lines

    def extreme_rolls(self) -> list[str]:
        rolls = [(row, " and ".join(move.dice)) for row, move in self._turns if move.dice]
        lines = []
        for title, sign in ("luckiest", -1), ("unluckiest", 1):
            if such := [(row, dice) for row, dice in rolls if sign * row.luck > 0]:
                row, dice = max(such, key=lambda roll: abs(roll[0].luck))
                luck = self._luck(row.luck)
                lines.append(f"The {title} roll: {self._when(row)}, {dice} ({luck}).")
        return lines

    def every_turn(self) -> list[str]:
        rows = [["turn", "", "exchange", "dice", "luck", "lost", "better"]]
        for row, move in self._turns:
            net = row.made and sf.Exchange(row.made.give, row.made.get)  # Its steps are too wide.
            played = str(row.turn), self._names[row.seat], str(net or "-")
            rolled = " ".join(move.dice or "-"), self._luck(row.luck)
            lost = self._amount(row.mistake), self._better(row)
            rows.append([*played, *rolled, *(lost if self._is_wrong(row) else ("", ""))])
        return columns(rows, words=(1, 2, 3, 6))

    def _is_wrong(self, row: ReviewedTurn) -> bool:
        """An estimate too small to show is no mistake."""
        return row.mistake > 0 if self._in_turns else float(self._amount(row.mistake)) > 0

    def _when(self, row: ReviewedTurn) -> str:
        return f"turn {row.turn}" + f", {self._names[row.seat]}" * (len(self._names) > 1)

    def _better(self, row: ReviewedTurn) -> str:
        if row.made == row.best:
            return "another use of the badger"
        return str(row.best or "no exchange")

    def _amount(self, cost: float) -> str:
        return f"{cost:.2f}" if self._in_turns else f"{100 * cost:.1f}"

    def _luck(self, luck: float) -> str:
        return f"{'good' if luck < 0 else 'bad'} {self._amount(abs(luck))}" if luck else "-"
