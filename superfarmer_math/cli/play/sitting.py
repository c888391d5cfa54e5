"""One sitting at a game: the table, its dice, undo, and what a saved game must remember."""

from __future__ import annotations

import random
import re
import secrets
from collections.abc import Sequence

import superfarmer_math as sf
from superfarmer_math.cli.play.reading import face_words
from superfarmer_math.cli.seats import names_of, notes_of, people_in, read_seats, seats_of
from superfarmer_math.game import turn
from superfarmer_math.game.checks import read_dice
from superfarmer_math.game.roll import Dice
from superfarmer_math.game.vocabulary import match_name


class Sitting:
    """A table with named seats.

    seed  : decides the dice. It is None when the faces of real dice are typed
    faces : a roll that has been seen, and waits for the choice of the joker
    """

    def __init__(self, table: sf.Table, seats: Sequence[str], seed: int | None) -> None:
        self.table, self.seed, self.saved_seats = table, seed, seats
        self.faces: Dice | None = None
        self._undone: list[tuple[sf.Table, Dice | None]] = []  # For redo, the latest last.
        self.reseat(seats)

    def reseat(self, seats: Sequence[str]) -> None:
        self.seats, self.names, self.people = seats, names_of(seats), people_in(seats)

    @classmethod
    def resumed(cls, table: sf.Table, seats: Sequence[str], real_dice: bool) -> Sitting:
        """A saved game, with other seats or real dice if asked. A missing seed is drawn."""
        notes = notes_of(table)
        seed, dice = notes.get("seed", str(new_seed())), notes.get("dice")
        if not re.fullmatch("[0-9]{1,40}", seed):
            raise sf.BadInput(f"The game's seed must be a whole number, not {seed[:60]!r}.")
        if dice is not None and not match_name(dice, ["real"]):
            raise sf.BadInput(f'The line "dice" must say "real" or be left out, not {dice[:60]!r}.')
        if not seats and "seats" in notes and len(read_seats([notes["seats"]])) != len(table.herds):
            raise sf.BadInput(
                f'The line "seats" must name {len(table.herds)} players, with commas between. '
                "Correct it, or give --seats."
            )
        real_dice = real_dice or dice is not None
        game = cls(table, seats or seats_of(table), None if real_dice else int(seed))
        if "rolled" in notes:
            game.faces = game.read_faces(face_words(notes["rolled"]))
        return game

    def notes(self) -> dict[str, str]:
        """What `resumed` needs besides the table, with any other notes that the file had."""
        ours = "seats", "seed", "dice", "rolled"
        notes = {"seats": ", ".join(self.saved_seats)}
        notes |= {"dice": "real"} if self.seed is None else {"seed": str(self.seed)}
        notes |= {"rolled": " ".join(self.faces)} if self.faces else {}
        return notes | {k: text for k, text in self.table.notes.items() if k.lower() not in ours}

    @property
    def name(self) -> str:
        """Who is to play."""
        return self.names[self.table.seat]

    @property
    def steps_made(self) -> int:
        """The exchanges, offers, corrections and rolls so far. Every undo makes them fewer."""
        return len(self.table.history()) + bool(self.faces)

    def legal_exchanges(self, partner: int | None = None) -> list[sf.Exchange]:
        """Those that a person may type now: any that win first, and any that would be cut last."""
        table = self.table
        if self.faces or table.seat not in self.people:
            return []
        if partner is not None:
            offered = [offer.exchange for offer in table.legal_offers() if offer.to == partner]
            return sorted(offered, key=lambda each: not self.wins_by(each, partner))
        legal, stock = table.legal_exchanges(), table.stock
        return sorted(legal, key=lambda each: (not self.wins_by(each), not stock.holds(each.get)))

    def wins_by(self, exchange: sf.Exchange, partner: int | None = None) -> bool:
        """Whether a legal exchange completes the herd. Only the stock may hand over too few."""
        table = self.table
        box = table._game.box() if partner is None else table.rules.box.counts
        return turn.after_exchange(table.rules, table.herd, exchange, box).won

    def thrown(self) -> Dice:
        """This turn's dice. Only the seed, the turn and the seat enter, so undo changes no roll."""
        table = self.table
        draw = random.Random(f"{self.seed} {table.turn} {table.seat}")
        blue, orange = (
            draw.choices(list(die), list(die.values()))[0]
            for die in (table.rules.blue_die, table.rules.orange_die)
        )
        return blue, orange

    def read_faces(self, words: Sequence[str]) -> Dice:
        """Two faces that these dice can show, under their English names."""
        if len(words) != 2:
            raise sf.BadInput('Type both faces, such as "rf" or "rabbit fox", or type help.')
        return read_dice(self.table.rules, *words)

    def joker_choices(self, faces: Dice) -> dict[str | None, sf.Table]:
        """The table after this roll, for each use of the joker that makes a difference."""
        table = self.table
        choices: dict[str | None, sf.Table] = {None: table.roll(*faces)}
        species = [face for face in faces if table.herd.badger and face in table.rules.worth]
        for joker in species:
            if (after := table.roll(*faces, joker=joker)) != choices[None]:
                choices[joker] = after
        return choices

    def greedy_joker(self, faces: Dice) -> str | None:
        """The use of the joker that gains the most worth."""
        return sf.table.Player().choose_joker(self.table, *faces)

    def move_to(self, table: sf.Table, faces: Dice | None = None) -> None:
        """Make a move, after which what was undone cannot be restored."""
        self.table, self.faces = table, faces
        self._undone.clear()

    def undo(self) -> str:
        """Take back the last correction, or else all that was typed in the last turn."""
        steps = self._typed_steps()
        if not steps:
            raise sf.BadInput("There is nothing to undo.")
        kind, table = steps.pop()
        if kind == "correction":
            return self._back_to(table, "before the correction in")
        while steps and steps[-1][0] != "correction" and _turn(steps[-1][1]) == _turn(table):
            table = steps.pop()[1]
        return self._back_to(table, "before the roll of" if table.has_exchanged else "the start of")

    def undo_roll(self) -> str:
        """Take back the last roll that was typed, and keep the exchange before it."""
        if not (tables := [table for kind, table in self._typed_steps() if kind == "roll"]):
            raise sf.BadInput("There is no roll to undo.")
        return self._back_to(tables[-1], "before the roll of")

    def redo(self) -> str:
        """Restore what was undone last."""
        if not self._undone:
            raise sf.BadInput("There is nothing to redo.")
        self.table, self.faces = self._undone.pop()
        return f"Forward to turn {self.table.turn} ({self.name})."

    def _back_to(self, table: sf.Table, moment: str) -> str:
        self._undone.append((self.table, self.faces))
        self.table, self.faces = table, None
        dice = "" if self.seed is None else " The dice will fall as they did."
        return f"Back to {moment} turn {table.turn} ({self.name}).{dice}"

    def _typed_steps(self) -> list[tuple[str, sf.Table]]:
        """As `Table.history`, less the steps that were made unasked and would only come again."""

        def was_typed(kind: str, table: sf.Table) -> bool:
            if kind == "correction" or (kind == "roll" and self.seed is None):
                return True
            return kind != "joker" and table.seat in self.people

        steps = [*self.table.history(), *[("roll", self.table)] * bool(self.faces)]
        return [step for step in steps if was_typed(*step)]


def _turn(table: sf.Table) -> tuple[int, int]:
    return table.turn, table.seat


def new_seed() -> int:
    """Short enough to tell to a friend."""
    return secrets.randbelow(1_000_000)
