"""`superfarmer play`: sets the table up, plays, and saves the game however it ends."""

from __future__ import annotations

import contextlib
import sys
from argparse import Namespace
from pathlib import Path

import superfarmer_math as sf
from superfarmer_math.cli.arguments import (
    RULE_OPTIONS,
    chosen_rules,
    refuse_beside,
    rules_title,
    title_of,
)
from superfarmer_math.cli.play import views
from superfarmer_math.cli.play.dialogue import Dialogue
from superfarmer_math.cli.play.saving import Autosave, GameFile
from superfarmer_math.cli.play.sitting import Sitting, new_seed
from superfarmer_math.cli.players import Adviser
from superfarmer_math.cli.screen import say, talking
from superfarmer_math.cli.seats import asked_seats, notes_of, program_at
from superfarmer_math.strategies.programs import check_program
from superfarmer_math.support.files import naming

_SAVED_WITH_A_GAME = "rules", *RULE_OPTIONS, "seed", "play_on"


def play(options: Namespace) -> None:
    refuse_beside(options, "real_dice", ["seed"], "real dice have no seed")
    refuse_beside(options, "resume", _SAVED_WITH_A_GAME, "a saved game has its own")
    if options.resume is None:
        game, file, title = _new_game(options), GameFile(), rules_title(options)
    else:
        game = _resumed_game(options)
        title = f"{title_of(game.table.rules)}, resumed from {options.resume}"
        file = GameFile.resumed(Path(options.resume), game.table)
    if options.play_on:
        title += ", playing on for the places"
    for seat in game.seats:
        check_program(program_at(seat), game.table.rules)
    adviser = Adviser(game.table.rules, len(game.seats), options)
    adviser.solution.expected_turns()  # Solves now, so that no move waits.
    if adviser.expert is None:
        game.reseat(["solo" if program_at(seat) == "expert" else seat for seat in game.seats])
        if options.resume is None:  # A saved game keeps its expert, for a later --expert.
            game.saved_seats = game.seats
    elif not game.table.is_over:
        adviser.expert.advise(game.table.opening)  # Likewise loads its kernels.
    autosave = Autosave(game, file, adviser.weights)
    dialogue = Dialogue(game, adviser, autosave)
    try:
        with talking(), contextlib.suppress(EOFError):
            say(views.welcome(game, title))
            if adviser.note:
                say(f"{adviser.note}\nThe best solo play takes its place.", "yellow")
            dialogue.run()
    finally:
        saved = autosave.farewell()
        try:
            say(f"\n{saved}")
        except OSError:
            print(saved, file=sys.stderr)
            raise


def _new_game(options: Namespace) -> Sitting:
    rules = chosen_rules(options)
    seats = asked_seats(options.seats or ["You", "expert"], options.real_dice)
    if [program_at(seat) for seat in seats] == ["solo"]:
        seats = ["You"]  # Who asks for "solo" alone wants the solo game.
    if options.seed is not None and not 0 <= options.seed < 2**128:
        raise sf.BadInput("The seed must be a whole number from 0 up, and less than 2**128.")
    seed = new_seed() if options.seed is None else options.seed
    table = sf.Table(len(seats), rules, play_on=options.play_on)
    return Sitting(table, seats, None if options.real_dice else seed)


def _resumed_game(options: Namespace) -> Sitting:
    table = sf.Table.from_file(options.resume)
    seats = asked_seats(options.seats or [], options.real_dice or "dice" in notes_of(table))
    if seats and len(seats) != len(table.herds):
        raise sf.BadInput(f"The saved game has {len(table.herds)} seats, not {len(seats)}.")
    with naming(options.resume):
        return Sitting.resumed(table, seats, options.real_dice)
