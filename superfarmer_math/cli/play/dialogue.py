"""The game's loop, and the answer to each line that a person types."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import partial

import superfarmer_math as sf
from superfarmer_math.cli.play import reading, views
from superfarmer_math.cli.play.hints import hint, winning_exchange
from superfarmer_math.cli.play.moves import Mover
from superfarmer_math.cli.play.saving import Autosave
from superfarmer_math.cli.play.sitting import Sitting
from superfarmer_math.cli.players import Adviser
from superfarmer_math.cli.review import outcome, review_of, review_text
from superfarmer_math.cli.screen import ask, say
from superfarmer_math.cli.seats import with_names
from superfarmer_math.game.roll import Dice
from superfarmer_math.game.vocabulary import normalized

TURN_LIMIT = 1000
"""The turns that programs play without a person being asked, before they stop."""

_EXCHANGES_SHOWN = 15

Action = Callable[[], object]


class _DoubtError(sf.BadInput):
    """A line that is not acted on, with what `yes` would then do."""

    def __init__(self, message: str, guess: Action | None) -> None:
        super().__init__(message)
        self.guess = guess


class Dialogue:
    """Plays a `Sitting` on. `EOFError` means that the player has left."""

    def __init__(self, game: Sitting, adviser: Adviser, autosave: Autosave) -> None:
        self._game, self._adviser, self._autosave = game, adviser, autosave
        self._mover = Mover(game, adviser)
        self._menu: Sequence[Action] = ()  # What a number picks now,
        self._guess: Action | None = None  # and what "yes" confirms.
        self._shown: sf.Table | None = None  # The table at the last question.
        self._win: sf.Exchange | None = None  # What wins at that table.
        self._is_warned_of_win = False
        self._commands: dict[str, Action] = {
            "help": lambda: say(views.help_text(game)),
            "undo": partial(self._go, game.undo),
            "undo roll": partial(self._go, game.undo_roll),
            "redo": partial(self._go, game.redo),
            "board": lambda: say(views.board(game)),
            "story": lambda: say(views.story(game)),
            "rules": lambda: say(views.rules_text(game.table.rules)),
            "card": lambda: say(sf.strategies.card_for(game.table.rules).text()),
            "review": self._review,
            "quit": autosave.quit,
        }

    def run(self) -> None:
        game = self._game
        # A win may be a slip where the dice are typed. Who resumes a finished game may think so.
        waits_at_the_end = game.seed is None or game.table.is_over
        last_asked = game.table.turn
        while game.table.turn < last_asked + TURN_LIMIT:
            if game.table.is_over or not self._mover.move_unasked():
                self._show_the_table()
                if game.table.is_over and not waits_at_the_end:
                    return
                self._autosave.keep_up()
                self._autosave.tell_news()
                if game.table.is_over:
                    say()
                self._hear()
                last_asked = game.table.turn
        say(f"\nThe game has not ended in {TURN_LIMIT:,} turns, so it stops here.")

    def _show_the_table(self) -> None:
        """What is new since the last question: a turn's board, a win on offer, or the end."""
        game, table, shown = self._game, self._game.table, self._shown
        if table is shown:
            return
        self._shown, self._win, self._is_warned_of_win = table, None, False
        if table.is_over:
            say(f"\n{views.board(game)}\n")
            say(f"{outcome(table, game.names)}\n", "bold")
            self._review()
        elif table.seat in game.people:
            if shown is None or (shown.turn, shown.seat) != (table.turn, table.seat):
                say(f"\n{views.board(game)}")
            if not game.faces and (win := winning_exchange(table, self._adviser.solution)):
                self._win = win
                say(f"{game.name} can win now: {win} (type yes).", "green")

    def _hear(self) -> None:
        """Ask for one line and act on it. A mistake gets one line, and changes nothing."""
        game, table, faces = self._game, self._game.table, self._game.faces
        line = ask(views.prompt(game))
        try:
            self._obey(normalized(line, "NFC"))
        except sf.SuperfarmerError as error:
            self._guess = error.guess if isinstance(error, _DoubtError) else None
            if self._guess:  # No number may then pick from an earlier list.
                self._menu = [self._guess]
            say(with_names(reading.error_line(error), game.names), "yellow")
        if game.table is not table or game.faces != faces:
            self._menu, self._guess = (), None
            self._autosave.keep_up()

    def _obey(self, line: str) -> None:
        game, said = self._game, reading.undo_in(line) or reading.command_in(line)
        verb, rest = reading.first_word(line)
        if said in self._commands:
            self._commands[said]()
        elif verb == "save":
            self._autosave.save(rest)
        elif said == "yes" and self._guess:
            self._guess()
        elif game.table.is_over and said in ("", "no"):
            self._autosave.quit()
        elif game.table.is_over:
            raise sf.BadInput("The game is over. Type undo to go back, or press Enter to leave.")
        elif verb == "set":
            seat, herd = reading.correction_in(rest, game.names, game.people, game.table.herds)
            self._mover.correct(seat, herd)
            self._shown = None
        elif said == "hint":
            self._show(*hint(game, self._adviser))
        elif game.faces:
            self._choose_joker(game.faces, said, line)
        elif said == "list":
            self._list(game.legal_exchanges(), None)
        elif said == "no":
            self._menu, self._guess = (), None  # It declines, and must not throw the dice.
        elif said == "yes" and self._win:
            self._mover.exchange(self._win)
        elif said == "yes" or said.isdecimal():
            self._pick(said)
        elif said in ("", "roll"):
            self._roll("")
        elif reading.rolls_meant(reading.face_words(line)):  # Before the verb, as "r f" is a roll.
            self._roll(line)
        elif verb == "roll":
            self._roll(rest)
        else:
            self._make_sense_of(line)

    def _make_sense_of(self, line: str) -> None:
        """What is left is an exchange, or a slip."""
        game, words = self._game, reading.face_words(line)
        may_be_dice = game.seed is None and len(words) <= 2 and not reading.is_about_trading(line)
        if may_be_dice and reading.nearest_roll(words):
            self._roll(line)
        elif near := reading.command_near(line):
            raise _DoubtError(f"Did you mean {near}?", partial(self._obey, near))
        elif may_be_dice:
            self._roll(line)
        elif game.table.seat not in game.people:
            raise sf.BadInput(f"{game.name} is to roll. {views.how_to_roll(game)}.")
        elif not game.table.exchanges_left:
            limit = views.exchanges_a_turn(game.table.rules)
            raise sf.BadInput(f"A turn has {limit}. {views.how_to_roll(game)}, or type undo.")
        else:
            self._exchange(line)

    def _roll(self, typed: str) -> None:
        game = self._game
        if game.seed is None:
            self._roll_real_dice(reading.face_words(typed))
        elif reading.rolls_meant(reading.face_words(typed)):
            raise sf.BadInput("Press Enter to roll. For your own dice, start with --real-dice.")
        elif self._win and not self._is_warned_of_win:
            self._is_warned_of_win = True
            raise sf.BadInput(
                f"{self._win} wins. Type yes to make it, or press Enter again to roll."
            )
        else:
            self._mover.roll(game.thrown())

    def _roll_real_dice(self, words: Sequence[str]) -> None:
        rules, roll = self._game.table.rules, self._mover.roll
        meant = reading.rolls_meant(words)
        possible = [faces for faces in meant if reading.can_show(rules, faces)]
        if len(possible) > 1:
            self._menu, self._guess = [partial(roll, faces) for faces in possible], None
            say(views.which_roll(possible))
        elif meant:
            roll((possible or meant)[0])  # What the dice cannot show is refused there.
        else:
            try:
                roll(self._game.read_faces(words))
            except sf.BadInput as error:
                if not (guess := reading.nearest_roll(words)) or not reading.can_show(rules, guess):
                    raise
                remedy = f"Type yes for {' and '.join(guess)}."
                raise _DoubtError(f"{error} {remedy}", partial(roll, guess)) from None

    def _pick(self, said: str) -> None:
        numbers = {str(number): action for number, action in enumerate(self._menu, start=1)}
        if not numbers:
            raise sf.BadInput("There is nothing to pick from yet. Type list, or hint.")
        if said not in numbers:
            raise sf.BadInput(f"Pick a number from 1 to {len(numbers)}.")
        numbers[said]()

    def _exchange(self, line: str) -> None:
        """With the stock or a player. One that fails is answered with the nearest legal one."""
        game, table = self._game, self._game.table
        text, partner = reading.partner_in(line, game.names, table.seat)
        if reading.first_word(line)[0] == "offer":
            verb, rest = reading.first_word(text)
            text = f"give {rest}" if verb == "offer" else text
            if partner is None and len(game.names) != 2:
                raise reading.no_partner(game.names, table.seat)
            partner = 1 - table.seat if partner is None else partner
        legal, wins = game.legal_exchanges(partner), partial(game.wins_by, partner=partner)
        try:
            fitting, is_as_asked = reading.exchanges_in(text, legal, wins)
            if is_as_asked and len(fitting) == 1:
                self._trade(fitting[0], partner)
            else:
                self._list(fitting, partner)
        except sf.BadInput as error:
            cause = reading.error_cause(error)
            if reading.needs_multiples(text, table.rules):
                cause += " A game that is started with --multiples allows it."
            if guess := reading.nearest_exchange(text, legal):
                told = guess if partner is None else f"offer {guess} to {game.names[partner]}"
                message = f"{cause} Nearest legal: {told} (type yes)."
                raise _DoubtError(message, partial(self._trade, guess, partner)) from None
            none = "No offer is legal" if partner is not None else "You have no exchange to make"
            raise sf.BadInput(f"{cause} {none}. {views.how_to_roll(game)}.") from None

    def _trade(self, exchange: sf.Exchange | None, partner: int | None) -> None:
        if exchange is None and self._game.seed is None:
            say(f"{views.how_to_roll(self._game)}.")
        elif exchange is None:
            self._mover.roll(self._game.thrown())
        elif partner is None:
            self._mover.exchange(exchange)
        else:
            self._mover.offer(sf.table.Offer(exchange, partner))

    def _choose_joker(self, faces: Dice, said: str, line: str) -> None:
        game, uses = self._game, self._game.joker_choices(faces)
        words = reading.face_words(f"a {line}")  # With the "a", two letters stay one word.
        named = {face for word in words for face in reading.faces_begun(word)}
        if said in ("", "yes", "no"):
            self._mover.roll_with(faces, None if said == "no" else game.greedy_joker(faces))
        elif len(fitting := named & uses.keys()) == 1:
            self._mover.roll_with(faces, *fitting)
        else:
            raise sf.BadInput(f"Type {', '.join(filter(None, uses))} or no.")

    def _list(self, exchanges: Sequence[sf.Exchange], partner: int | None) -> None:
        if not exchanges:
            raise sf.BadInput(f"No exchange can be made now. {views.how_to_roll(self._game)}.")
        shown = exchanges[:_EXCHANGES_SHOWN]
        marks = ["wins" * self._game.wins_by(exchange, partner) for exchange in shown]
        _, *lines = views.numbered(shown, ["", *marks])
        if hidden := len(exchanges) - len(shown):
            lines.append(f'  ... and {hidden:,} more. Type one out, or ask as in "buy pig".')
        self._show(lines, shown, partner)

    def _show(
        self, lines: Sequence[str], menu: Sequence[sf.Exchange | None], partner: int | None = None
    ) -> None:
        self._menu = [partial(self._trade, exchange, partner) for exchange in menu]
        self._guess = self._menu[0] if len(menu) == 1 else None
        say("\n".join(lines))
        if menu:
            say("Type a number to pick one.", "faint")

    def _go(self, through_time: Callable[[], str]) -> None:
        say(through_time())
        self._shown = None

    def _review(self) -> None:
        table, seats = self._game.table, self._game.seats
        try:
            say(review_text(table, review_of(table, self._adviser), seats))
        except sf.SuperfarmerError as error:
            say(f"There is no review: {error}")
