"""Makes each move, whether a person or a program chose it, and tells what it did."""

from __future__ import annotations

import superfarmer_math as sf
from superfarmer_math.cli.play import views
from superfarmer_math.cli.play.reading import command_in
from superfarmer_math.cli.play.sitting import Sitting
from superfarmer_math.cli.players import Adviser
from superfarmer_math.cli.screen import ask, say
from superfarmer_math.cli.seats import program_at
from superfarmer_math.game.checks import read_joker
from superfarmer_math.game.roll import Dice
from superfarmer_math.model.policy import Policy
from superfarmer_math.multiplayer.player import exchange_in, joker_in
from superfarmer_math.multiplayer.solved_players import Seated
from superfarmer_math.strategies.policies import as_policy


class Mover:
    """An illegal move raises `BadInput` before anything is told or changed."""

    def __init__(self, game: Sitting, adviser: Adviser) -> None:
        self._game = game
        names = enumerate(map(program_at, game.seats))
        self._programs = {seat: _program(name, adviser) for seat, name in names if name}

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
        """Several exchanges that were chosen together are made, and told, one at a time."""
        game, rules = self._game, self._game.table.rules
        game.table.exchange(exchange)  # Refuses an illegal one as a whole.
        for step in rules.steps(game.table.herd, exchange, others=game.table.others):
            table = game.table
            herd = rules.after_exchange(table.herd, step, others=table.others)
            say(views.exchanged(game.name, step, table.herd, herd))
            self._move_to(table.exchange(step))

    def correct(self, seat: int, herd: sf.Herd) -> None:
        game, table, faces = self._game, self._game.table, self._game.faces
        after = table.correct(seat, herd)
        say(f"{game.names[seat]}: corrected from {table.herds[seat]} to {herd}.")
        self._move_to(after)
        if faces and not after.is_over and after.seat == table.seat:
            self.roll(faces)

    def offer(self, offer: sf.table.Offer) -> None:
        game, table, partner = self._game, self._game.table, self._game.names[offer.to]
        table.offer(offer, accepted=False)  # Nobody is asked about an illegal one.
        say(f"{game.name} offered {partner} {offer.exchange}.")
        program = self._programs.get(offer.to)
        accepted = program.accepts(table, offer) if program else self._agrees(partner)
        say(f"{partner} {'accepted' if accepted else 'refused'}.")
        self._move_to(table.offer(offer, accepted=bool(accepted)))

    def roll(self, faces: Dice) -> None:
        """End the turn with these faces, unless a person must first choose the joker."""
        game = self._game
        choices = game.joker_choices(faces)
        winning = [use for use, after in choices.items() if game.table.seat in after.places]
        if winning or len(choices) == 1:
            self.roll_with(faces, winning[0] if winning else None)
        elif program := self._programs.get(game.table.seat):
            self.roll_with(faces, program.choose_joker(game.table, *faces))
        else:
            game.move_to(game.table, faces)

    def roll_with(self, faces: Dice, joker: str | None) -> None:
        game, table = self._game, self._game.table
        after = table.roll(*faces, joker=joker)
        say(views.rolled(game.name, after.record[-1], table.herd))
        self._move_to(after)

    def _agrees(self, name: str) -> bool:
        while (answer := command_in(ask(f"{name}: yes or no?")[:60])) not in ("yes", "no"):
            if answer == "quit":
                raise EOFError
        return answer == "yes"

    def _move_to(self, after: sf.Table) -> None:
        game, before = self._game, self._game.table
        game.move_to(after)
        if after.places != before.places:
            for move in after.record[len(before.record) :]:
                if move.fills:
                    say(f"The badger stood in for the missing {move.fills}.")
            for seat in after.places[len(before.places) :]:
                # The last seat left takes the last place, whatever it holds.
                is_left_over = seat == after.places[-1] and len(after.places) == len(game.seats) > 1
                if not is_left_over or after.rules.has_won(after.herds[seat]):
                    say(f"{game.names[seat]} completed the herd!", "bold")


def _program(name: str, adviser: Adviser) -> sf.table.Player:
    player = adviser.program(name)
    if isinstance(player, sf.table.Player):
        return player
    # A solution is usually seated with a kernel, which the first move would have to wait for.
    is_solved = isinstance(player, sf.Solution)
    return _Loner(Seated(player) if is_solved else as_policy(player, adviser.rules))


class _Loner(sf.table.Player):
    """A solo policy in a seat. It just rolls when the shared stock forbids what it wants."""

    def __init__(self, policy: Policy) -> None:
        self._policy = policy

    def choose_exchange(self, table: sf.Table) -> sf.Exchange | None:
        wish, _ = exchange_in(table._game, self._policy)
        try:
            table.exchange(wish)
        except sf.IllegalExchange:
            return None
        return wish

    def choose_joker(self, table: sf.Table, blue: str, orange: str) -> str | None:
        joker = joker_in(table._game, self._policy, (blue, orange))
        return read_joker(table.herd, (blue, orange), joker)
