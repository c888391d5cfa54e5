"""The game in words and small tables."""

from __future__ import annotations

import os
import shlex
import subprocess
import textwrap
from collections.abc import Mapping, Sequence

import superfarmer_math as sf
from superfarmer_math.cli.play.sitting import Sitting
from superfarmer_math.cli.screen import columns, styled
from superfarmer_math.cli.seats import program_at, with_names
from superfarmer_math.game.exchange import all_exchanges
from superfarmer_math.game.herd import beyond
from superfarmer_math.game.pieces import FACES, display_name
from superfarmer_math.game.roll import Dice
from superfarmer_math.support.display import printable

_RATES_SHOWN = 30
_WIDTH = 79

_HELP = {
    "6 rabbits for 1 sheep": "exchange with the stock",
    "buy pig, sell cow": "the exchanges that bring or spend that animal",
    "list": "the exchanges that you can make",
    "offer ... to NAME": "propose an exchange to another player",
    "hint": "the best choices, and why",
    "undo, undo roll, redo": "take back a turn, or only its roll; restore it",
    "set NAME 7 rabbits, 1 pig": "correct a herd to what is on the table",
    "set NAME +1 sheep, -1 pig": "add to a herd, or take away from it",
    "board, story": "the herds and the stock; the turns so far",
    "rules, card": "how the game goes; rules of thumb",
    "review": "the mistakes and the luck so far",
    "save [FILE], quit": "keep the game; keep it and leave",
}


def help_text(game: Sitting) -> str:
    roll = ("rf, rabbit fox", "what the real dice show") if game.seed is None else ("Enter", "roll")
    languages = "Polish and Danish work too: cofnij, podpowiedź, zasady; fortryd, tip, regler."
    return "\n".join([*columns([roll, *_HELP.items()], words=(0, 1)), languages])


def welcome(game: Sitting, title: str) -> str:
    pairs = zip(game.names, game.seats, strict=True)
    seats = ", ".join(f"{name} (computer)" if program_at(seat) else name for name, seat in pairs)
    dice = "Real dice." if game.seed is None else f"Seed {game.seed}."
    initials = ", ".join(f"{face[0]} {face}" for face in FACES)
    quickly = f'Type a roll as two letters, such as "rs":\n  {initials}.\n' * (game.seed is None)
    return (
        f"{styled('Superfarmer', 'bold')} ({printable(title)}). {dice}\n"
        f"Playing: {seats}.\n"
        f"To win, hold {_listed(game.table.rules.goal)}.\n"
        f"In a turn you may make {exchanges_a_turn(game.table.rules)}. "
        "Then roll: each pair breeds.\n"
        f"{quickly}New here? Type rules, or help. Stuck? Type hint."
    )


def exchanges_a_turn(rules: sf.Rules) -> str:
    most = rules.exchanges_per_turn
    return {1: "one exchange", "any": "any number of exchanges"}.get(most, f"{most} exchanges")


def board(game: Sitting) -> str:
    """The herds, the stock and the prices, with the seat to play marked."""
    table, rules = game.table, game.table.rules

    def counts(herd: sf.Herd) -> list[str]:
        return [str(herd[animal] or ".") for animal in rules.worth]

    rows = [["", *map(display_name, rules.worth), ""]]
    for seat, herd in enumerate(table.herds):
        mark = "*" if seat == table.seat and not table.is_over else " "
        place = f"place {table.places.index(seat) + 1}" if seat in table.places else ""
        rows.append([f"{mark} {game.names[seat]}", *counts(herd), place or "badger" * herd.badger])
    rows.append(["  stock", *counts(table.stock), ""])
    rows.append(["  worth", *map(str, rules.worth.values()), ""])
    styles = [None, *("bold" if seat == table.seat else None for seat in range(len(table.herds)))]
    return "\n".join(map(styled, columns(rows), [*styles, "faint", "faint"]))


def prompt(game: Sitting) -> str:
    """Who is asked, and for what."""
    if game.table.is_over:
        return "A slip? Type undo. Enter ends the game"
    if game.faces:
        uses = ", ".join(filter(None, game.joker_choices(game.faces)))
        usual = game.greedy_joker(game.faces) or "no"
        rolled = " and ".join(game.faces)
        return f"{game.name} rolled {rolled}. Count the badger as: {uses} or no [{usual}]"
    roll = "type the dice" if game.seed is None else "Enter to roll"
    exchange = "exchange, or " if game.legal_exchanges() else ""
    return f"Turn {game.table.turn}, {game.name}: {exchange}{roll}"


def how_to_roll(game: Sitting) -> str:
    real = 'Type the dice, as in "rf" or "rabbit fox"'
    return real if game.seed is None else "Press Enter to roll"


def which_roll(rolls: Sequence[Dice]) -> str:
    rows = [[f"{n}.", f"{a} and {b}", a[0] + b[0]] for n, (a, b) in enumerate(rolls, 1)]
    return "\n".join(["Which roll? Type its number, or its letters.", *columns(rows, words=(1, 2))])


def story(game: Sitting) -> str:
    return with_names(game.table.story(), game.names) or "No turn has been played yet."


def saved(path: str, weights: str | None, is_over: bool) -> str:
    """Where the game is, and the command that takes it up again with the same adviser."""
    words = ["review", path, "--all"] if is_over else ["play", "--resume", path]
    words += ["--expert", weights] if weights else []
    command = subprocess.list2cmdline(words) if os.name == "nt" else shlex.join(words)
    purpose = "For every turn" if is_over else "To go on"
    return f"The game is saved in {printable(path)}\n{purpose}: superfarmer {printable(command)}"


def exchanged(name: str, exchange: sf.Exchange, before: sf.Herd, after: sf.Herd) -> str:
    got = more(after, before)
    short = "" if got == exchange.get else f", but could get only {_listed(got)}"
    return f"{name} exchanged {exchange}{short}."


def rolled(name: str, move: sf.table.Move, before: sf.Herd) -> str:
    """A roll and all that it did to a herd."""
    assert move.dice
    gained, lost, events = more(move.after, before), more(before, move.after), []
    for predator, dog in ("fox", sf.Herd(small_dog=1)), ("wolf", sf.Herd(big_dog=1)):
        if predator in move.dice and lost.holds(dog):
            lost -= dog
            events.append(styled(f"gave up {dog} to stop the {predator}", "yellow"))
    if lost:
        events.append(styled(f"lost {_listed(lost)}", "red"))
    if move.joker:
        events.append(f"counted the badger as a {move.joker}")
    if gained:
        events.append(styled(f"gained {_listed(gained)}", "green"))
    if move.after.badger:
        events.append("got the badger")
    if short := [display_name(animal) for animal in move.short_of if animal in move.dice]:
        events.append(f"no {' or '.join(short)} is left in the stock")
    return f"{name} rolled {' and '.join(move.dice)}: {'; '.join(events) or 'no change'}."


def numbered(exchanges: Sequence[sf.Exchange | None], *figures: Sequence[str]) -> list[str]:
    """A heading, and the choices that a number picks. A column of figures has its title first."""
    room = _WIDTH - len("  15.  ") - sum(2 + max(map(len, column)) for column in figures)
    texts = [textwrap.wrap(str(each or "no exchange"), room) for each in exchanges]
    rows = [["", ""], *([f"{n}.", text[0]] for n, text in enumerate(texts, start=1))]
    cells = [[*row, *more] for row, *more in zip(rows, *figures, strict=True)]
    heading, *firsts = columns(cells, words=(1,))
    further = "\n" + " " * len(f"  {len(texts)}.    ")
    return [heading, *(further.join([a, *text[1:]]) for a, text in zip(firsts, texts, strict=True))]


def rules_text(rules: sf.Rules) -> str:
    """The rules for a newcomer. What an option changes is read from it."""

    def faces(die: Mapping[str, int]) -> str:
        return ", ".join(f"{face} x{sides}" for face, sides in die.items())

    trading = {
        "rulebook": "one animal for several, or several for one, of equal worth",
        "one_kind": "one animal for animals of one other kind, or back, of equal worth",
        "printed": "only at the rates printed on the board",
    }.get(str(rules.exchanges), "only what the house list allows")
    spared = ", ".join(map(display_name, rules.wolf_spares))
    lines = [
        f"Goal: {_listed(rules.goal)}.",
        f"Exchange: {trading}{'; also any multiple of that' * rules.multiples}.",
        *_rates(rules),
        f"Turn: you may make {exchanges_a_turn(rules)}, and then you roll.",
        f"Blue die: {faces(rules.blue_die)}.",
        f"Orange die: {faces(rules.orange_die)}.",
        "Breeding: for each species rolled, you gain one animal for each pair in your herd",
        "  and on the dice together. So with no animals, you need a double.",
        f"Fox: takes your rabbits{f' but {rules.fox_leaves}' * bool(rules.fox_leaves)}. "
        "A small dog stops it, and goes back to the stock.",
        f"Wolf: takes all{f' but these: {spared}' * bool(spared)}. A big dog stops it likewise.",
        "Stock: everyone shares it, and gets no more than it has.",
    ]
    if limits := [f"{n} {display_name(animal, n)}" for animal, n in rules.hold_at_most.items()]:
        lines.append(f"Limit: no player may hold more than {', '.join(limits)}.")
    if rules.badger:
        lines.append("Badger: who loses animals gets it. In their next turn it is a joker in pairs")
        lines[-1] += ",\n  or the one missing animal of the goal" * (rules.joker != "pairs") + "."
    usual = sf.Rules()
    for option in "predator_order", "doubles", "short_exchanges", "spend_dogs":
        if (value := getattr(rules, option)) != getattr(usual, option):
            lines.append(f"House rule: {option} = {str(value).lower()}.")
    return "\n".join(lines)


def _rates(rules: sf.Rules) -> list[str]:
    """The exchanges that exist, where the worths on the board do not tell them."""
    if rules.exchanges in ("rulebook", "one_kind"):
        return []
    rates = all_exchanges(rules.replace(multiples=False))
    more = [f"... and {len(rates) - _RATES_SHOWN:,} more"] * (len(rates) > _RATES_SHOWN)
    return [f"  {rate}" for rate in [*rates[:_RATES_SHOWN], *more] or ["(none)"]]


def _listed(herd: sf.Herd) -> str:
    return " and ".join(str(herd).rsplit(", ", 1))


def more(herd: sf.Herd, than: sf.Herd) -> sf.Herd:
    """The animals that `herd` holds beyond `than`."""
    return sf.Herd(*beyond(herd, than)).replace(badger=0)
