"""A game in progress: the table, its dice, undo, and what a saved game must remember."""

from __future__ import annotations

import random
import re
import secrets
from collections.abc import Sequence

import superfarmer_math as sf
from superfarmer_math.cli.names import meant
from superfarmer_math.cli.play.reading import words_of
from superfarmer_math.cli.seats import names_of, notes_of, people_in, read_seats, seats_of

Faces = tuple[str, str]


class Game:
    """A table with named seats.

    seed  : decides the dice. It is None when the faces of real dice are typed
    faces : a roll that has been seen, and waits for the choice of the joker
    """

    def __init__(self, table: sf.Table, seats: Sequence[str], seed: int | None) -> None:
        self.table, self.seed = table, seed
        self.faces: Faces | None = None
        self.reseat(seats)

    def reseat(self, seats: Sequence[str]) -> None:
        self.seats, self.names, self.people = seats, names_of(seats), people_in(seats)

    @classmethod
    def resumed(cls, table: sf.Table, seats: Sequence[str] | None, real_dice: bool) -> Game:
        """A saved game, with other seats or real dice if asked. A missing seed is drawn."""
        notes = notes_of(table)
        seed, dice = notes.get("seed", str(new_seed())), notes.get("dice")
        if not re.fullmatch("[0-9]{1,40}", seed):
            raise sf.BadInput(f"The game's seed must be a whole number, not {seed[:60]!r}.")
        if dice is not None and not meant(dice, ["real"]):
            raise sf.BadInput(f'The note on the dice must be "real" or absent, not {dice[:60]!r}.')
        if not seats and "seats" in notes and len(read_seats([notes["seats"]])) != len(table.herds):
            raise sf.BadInput(
                f"The note on the seats must name {len(table.herds)}, parted by commas. "
                "Correct it, or give --seats."
            )
        real_dice = real_dice or dice is not None
        game = cls(table, seats or seats_of(table), None if real_dice else int(seed))
        if "rolled" in notes:
            game.faces = game.read_faces(words_of(notes["rolled"]))
        return game

    def notes(self) -> dict[str, str]:
        """What `resumed` needs besides the table, with any other notes that the file had."""
        ours = "seats", "seed", "dice", "rolled"
        notes = {"seats": ", ".join(self.seats)}
        notes |= {"dice": "real"} if self.seed is None else {"seed": str(self.seed)}
        notes |= {"rolled": " ".join(self.faces)} if self.faces else {}
        return notes | {k: text for k, text in self.table.notes.items() if k.lower() not in ours}

    @property
    def name(self) -> str:
        """Who is to play."""
        return self.names[self.table.seat]

    def legal_exchanges(self) -> list[sf.Exchange]:
        """Those that a person may type now, with any that a short stock would cut last."""
        if self.faces or self.table.seat not in self.people:
            return []
        stock = self.table.stock
        return sorted(self.table.legal_exchanges(), key=lambda each: not stock.holds(each.get))

    def thrown(self) -> Faces:
        """This turn's dice. Only the seed, the turn and the seat enter, so undo changes no roll."""
        table = self.table
        draw = random.Random(f"{self.seed} {table.turn} {table.seat}")
        blue, orange = (
            draw.choices(list(die), list(die.values()))[0]
            for die in (table.rules.blue_die, table.rules.orange_die)
        )
        return blue, orange

    def read_faces(self, words: Sequence[str]) -> Faces:
        """Two faces that these dice can show, under their English names."""
        if len(words) != 2:
            raise sf.BadInput('Type both faces, such as "rabbit fox", or type help.')
        alone = sf.Table(1, self.table.rules.replace(start="nothing"))
        faces = alone.roll(*words).record[0].dice
        assert faces  # An empty herd cannot win before its roll.
        return faces

    def is_roll(self, line: str) -> bool:
        try:
            return bool(self.read_faces(words_of(line)))
        except sf.BadInput:
            return False

    def joker_choices(self, faces: Faces) -> dict[str | None, sf.Table]:
        """The table after this roll, for each use of the joker that makes a difference."""
        table = self.table
        choices: dict[str | None, sf.Table] = {None: table.roll(*faces)}
        species = [face for face in faces if table.herd.badger and face in table.rules.worth]
        for joker in species:
            if (after := table.roll(*faces, joker=joker)) != choices[None]:
                choices[joker] = after
        return choices

    def greedy_joker(self, faces: Faces) -> str | None:
        """The use of the joker that gains the most worth."""
        return sf.table.Player().choose_joker(self.table, *faces)

    def undo(self) -> None:
        """Go back to the start of the last turn in which something was typed."""
        table, record = self.table, self.table.record
        begun = table.has_exchanged or table.refused or self.faces
        if not (begun and table.seat in self.people):
            typed = [number for number, move in enumerate(record) if self._was_typed(move)]
            if not typed:
                raise sf.BadInput("There is nothing to undo.")
            record = record[: typed[-1]]
        self.table, self.faces = table.opening.replay(record), None

    def _was_typed(self, move: sf.table.Move) -> bool:
        """A turn that was won unasked would only play itself again."""
        if move.seat in self.people:
            return bool(move.dice or move.exchange)
        return self.seed is None and bool(move.dice)


def new_seed() -> int:
    """Short enough to tell to a friend."""
    return secrets.randbelow(1_000_000)
