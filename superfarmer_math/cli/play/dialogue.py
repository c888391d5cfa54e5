"""The game's loop, and the answer to each line that a person types."""

from __future__ import annotations

import contextlib
import os
from collections.abc import Callable, Sequence
from pathlib import Path

import superfarmer_math as sf
from superfarmer_math.cli.judge import Judge
from superfarmer_math.cli.names import nearest
from superfarmer_math.cli.play import reading, views
from superfarmer_math.cli.play.game import Faces, Game
from superfarmer_math.cli.play.hints import hint
from superfarmer_math.cli.play.programs import programs_at
from superfarmer_math.cli.play.reading import NO, YES
from superfarmer_math.cli.play.referee import Referee
from superfarmer_math.cli.play.saving import GameFile
from superfarmer_math.cli.reviewing import outcome, review_of, review_text
from superfarmer_math.cli.screen import Screen
from superfarmer_math.cli.seats import with_names

TURN_LIMIT = 1000
"""The turns that programs play without a person being asked, before they stop."""

_EXCHANGES_SHOWN = 15


class Dialogue:
    """Plays a `Game` on. `EOFError` means that the player has left."""

    def __init__(self, game: Game, judge: Judge, file: GameFile, screen: Screen) -> None:
        self._game, self._judge, self._file = game, judge, file
        self._say, self._ask = screen.say, screen.ask
        self._referee = Referee(game, programs_at(game.seats, judge), screen)
        self._menu: Sequence[sf.Exchange | None] = ()  # What a number picks now.
        self._turn_shown: tuple[int, int] | None = None
        self._commands: dict[str, Callable[[], object]] = {
            "help": lambda: self._say(views.help_text(game)),
            "hint": self._hint,
            "list": lambda: self._list(game.legal_exchanges()),
            "undo": self._undo,
            "board": lambda: self._say(views.board(game)),
            "story": lambda: self._say(views.story(game)),
            "rules": lambda: self._say(views.rules_text(game.table.rules)),
            "card": lambda: self._say(repr(sf.strategies.card)),
            "review": self._review,
            "save": self._save,
            "quit": self._quit,
        }

    def run(self) -> None:
        game = self._game
        last_asked = game.table.turn
        while not game.table.is_over:
            if game.table.turn >= last_asked + TURN_LIMIT:
                self._say(f"\nThe game has not ended in {TURN_LIMIT:,} turns, so it stops here.")
                return
            if not self._referee.move_unasked():
                self._hear()
                last_asked = game.table.turn
        self._say(f"\n{views.board(game)}\n")
        self._say(f"{outcome(game.table, game.names)}\n", "bold")
        self._review()

    def _hear(self) -> None:
        """Ask for one line and act on it. A mistake gets one line, and changes nothing."""
        game, table = self._game, self._game.table
        if table.seat in game.people and self._turn_shown != (table.turn, table.seat):
            self._turn_shown = table.turn, table.seat
            self._say(f"\n{views.board(game)}")
        line = self._ask(views.prompt(game))
        try:
            self._obey(line)
        except sf.SuperfarmerError as error:
            self._say(with_names(reading.plain(error), game.names), "yellow")
        if game.table is not table or game.faces:
            self._menu = ()

    def _obey(self, line: str) -> None:
        game, said = self._game, reading.command_in(line)
        verb, rest = reading.first_word(line)
        if said in self._commands:
            self._commands[said]()
        elif verb == "save":
            self._save(rest)
        elif game.faces:
            self._choose_joker(game.faces, said)
        elif said in NO:
            self._menu = ()  # It declines what was suggested, and must not throw the dice.
        elif said in ("", "roll") or verb == "roll":
            self._roll(rest if verb == "roll" else "")
        elif said.isdecimal() or said in YES:
            self._pick(said)
        elif game.is_roll(line):
            self._roll(line)
        elif near := nearest(said, [*self._commands, "roll"], 0.7):
            raise sf.BadInput(f"Did you mean {near}?")
        elif game.seed is None and reading.looks_like_faces(line):
            self._roll(line)  # To be told what is wrong with them.
        elif game.table.seat not in game.people:
            raise sf.BadInput(f"{game.name} is to roll. {views.how_to_roll(game)}.")
        elif game.table.has_exchanged:
            raise sf.BadInput(f"A turn has one exchange. {views.how_to_roll(game)}, or type undo.")
        elif verb == "offer":
            self._offer(*reading.partner_in(rest, game.names, game.table.seat))
        else:
            self._exchange(line)

    def _roll(self, typed: str) -> None:
        game = self._game
        if game.seed is None:
            self._referee.roll(game.read_faces(reading.words_of(typed)))
        elif game.is_roll(typed):
            raise sf.BadInput("Press Enter to roll. For your own dice, start with --real-dice.")
        else:
            self._referee.roll(game.thrown())

    def _pick(self, said: str) -> None:
        numbers = {str(number): choice for number, choice in enumerate(self._menu, start=1)}
        if not numbers:
            raise sf.BadInput("There is nothing to pick from yet. Type list, or hint.")
        if (number := "1" if said in YES and len(numbers) == 1 else said) not in numbers:
            raise sf.BadInput(f"Pick a number from 1 to {len(numbers)}.")
        if exchange := numbers[number]:
            self._referee.exchange(exchange)
        else:
            self._roll("")

    def _exchange(self, line: str) -> None:
        """An exchange with the stock. One that fails is answered with the nearest legal one."""
        try:
            fitting = reading.exchanges_in(line, self._game.legal_exchanges())
            if len(fitting) > 1:
                self._list(fitting)
            else:
                self._referee.exchange(fitting[0])
        except sf.BadInput as error:
            guess = reading.nearest_exchange(line, self._game.legal_exchanges())
            self._menu = [guess] if guess else ()
            remedy = (
                f"Nearest legal: {guess} (type yes)."
                if guess
                else f"You have no exchange to make. {views.how_to_roll(self._game)}."
            )
            raise sf.BadInput(f"{reading.cause(error)} {remedy}") from None

    def _offer(self, text: str, partner: int) -> None:
        game = self._game
        try:
            self._referee.offer(sf.table.Offer(sf.Exchange.parse(text), partner))
        except sf.BadInput as error:
            legal = [offer.exchange for offer in game.table.legal_offers() if offer.to == partner]
            guess, name = reading.nearest_exchange(text, legal), game.names[partner]
            remedy = f"Nearest legal: offer {guess} to {name}." if guess else "No offer is legal."
            raise sf.BadInput(f"{reading.cause(error)} {remedy}") from None

    def _choose_joker(self, faces: Faces, said: str) -> None:
        game, uses = self._game, self._game.joker_choices(faces)
        answers = dict.fromkeys(NO) | dict.fromkeys(("", *YES), game.greedy_joker(faces))
        with contextlib.suppress(sf.BadInput):
            named = reading.animals_in(said).to_dict()
            if len(named) == 1 and named.keys() <= uses.keys():
                (answers[said],) = named
        if said not in answers:
            raise sf.BadInput(f"Type {', '.join(filter(None, uses))} or no.")
        self._referee.roll_with(faces, answers[said])

    def _list(self, exchanges: Sequence[sf.Exchange]) -> None:
        if not exchanges:
            raise sf.BadInput(f"No exchange can be made now. {views.how_to_roll(self._game)}.")
        shown = exchanges[:_EXCHANGES_SHOWN]
        lines = views.numbered(shown)
        if hidden := len(exchanges) - len(shown):
            lines.append(f'  ... and {hidden:,} more. Type one out, or ask as in "buy pig".')
        self._show(lines, shown)

    def _hint(self) -> None:
        self._show(*hint(self._game, self._judge))

    def _show(self, lines: Sequence[str], menu: Sequence[sf.Exchange | None]) -> None:
        self._menu = menu
        self._say("\n".join(lines))
        if menu:
            self._say("Type a number to pick one.", "faint")

    def _undo(self) -> None:
        game = self._game
        game.undo()
        self._turn_shown = None
        dice = "" if game.seed is None else " The dice will fall as they did."
        self._say(f"Back to the start of turn {game.table.turn} ({game.name}).{dice}")

    def _review(self) -> None:
        table, seats = self._game.table, self._game.seats
        try:
            self._say(review_text(table, review_of(table, self._judge), seats))
        except sf.SuperfarmerError as error:
            self._say(f"There is no review: {error}")

    def _save(self, name: str = "") -> None:
        table, notes = self._game.table, self._game.notes()
        if name:
            path = self._file.save_as(Path(os.path.expanduser(name.strip("\"'"))), table, notes)
        else:
            path = self._file.save(table, notes)
        self._say(views.saved(path, self._judge, is_over=False))

    def _quit(self) -> None:
        raise EOFError
