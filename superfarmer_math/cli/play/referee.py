"""Makes each move, whoever chose it, and tells what it did."""

from __future__ import annotations

from collections.abc import Mapping

import superfarmer_math as sf
from superfarmer_math.cli.play import views
from superfarmer_math.cli.play.game import Faces, Game
from superfarmer_math.cli.play.reading import NO, YES, command_in
from superfarmer_math.cli.screen import Screen


class Referee:
    """An illegal move raises `BadInput` before anything is told or changed."""

    def __init__(self, game: Game, programs: Mapping[int, sf.table.Player], screen: Screen) -> None:
        self._game, self._programs = game, programs
        self._say, self._ask = screen.say, screen.ask

    def move_unasked(self) -> bool:
        """Make the next move, if nothing has to be typed for it."""
        game, table = self._game, self._game.table
        program = self._programs.get(table.seat)
        if table.rules.wins_with_joker(table.herd):
            self._move_to(table.exchange(None))
        elif program and game.faces:
            self.roll(game.faces)
        elif program:
            wish = None if table.has_exchanged else program.choose_exchange(table)
            if isinstance(wish, sf.Exchange):
                self.exchange(wish)
            elif wish and wish.to not in [offer.to for offer in table.refused]:
                self.offer(wish)
            elif game.seed is not None:
                self.roll(game.thrown())
        return game.table is not table

    def exchange(self, exchange: sf.Exchange) -> None:
        table = self._game.table
        after = table.exchange(exchange)
        herd = table.rules.after_exchange(table.herd, exchange, others=table.others)
        self._say(views.exchanged(self._game.name, exchange, table.herd, herd))
        self._move_to(after)

    def offer(self, offer: sf.table.Offer) -> None:
        game, table, partner = self._game, self._game.table, self._game.names[offer.to]
        table.offer(offer, accepted=False)  # Nobody is asked about an illegal one.
        self._say(f"{game.name} offered {partner} {offer.exchange}.")
        program = self._programs.get(offer.to)
        accepted = program.accepts(table, offer) if program else self._agrees(partner)
        self._say(f"{partner} {'accepted' if accepted else 'refused'}.")
        self._move_to(table.offer(offer, accepted=bool(accepted)))

    def roll(self, faces: Faces) -> None:
        """End the turn with these faces, unless a person must first choose the joker."""
        game = self._game
        choices = game.joker_choices(faces)
        winning = [use for use, after in choices.items() if game.table.seat in after.places]
        if winning or len(choices) == 1:
            self.roll_with(faces, winning[0] if winning else None)
        elif program := self._programs.get(game.table.seat):
            self.roll_with(faces, program.choose_joker(game.table, *faces))
        else:
            game.faces = faces

    def roll_with(self, faces: Faces, joker: str | None) -> None:
        game, table = self._game, self._game.table
        after = table.roll(*faces, joker=joker)
        self._say(views.rolled(game.name, after.record[-1], table.herd))
        self._move_to(after)

    def _agrees(self, name: str) -> bool:
        while (answer := self._ask(f"{name}: yes or no?").lower()) not in YES + NO:
            if command_in(answer) == "quit":
                raise EOFError
        return answer in YES

    def _move_to(self, after: sf.Table) -> None:
        game, before = self._game, self._game.table
        game.table, game.faces = after, None
        if after.places != before.places:
            for move in after.record[len(before.record) :]:
                if move.fills:
                    self._say(f"The badger stood in for the missing {move.fills}.")
                for seat in move.finished:
                    self._say(f"{game.names[seat]} completed the herd!", "bold")
