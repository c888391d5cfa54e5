"""One turn of a saved game: a line as `Table.story` tells it, or as short as "rabbit sheep".

Turn 3, seat 0: exchanges 6 rabbits for 1 sheep; rolls rabbit and pig. Now 1 sheep.
"""

import re
from collections import defaultdict

from superfarmer_math.game.exchange import Exchange
from superfarmer_math.game.herd import as_herd
from superfarmer_math.game.pieces import ANIMALS
from superfarmer_math.game.text.names import read_name
from superfarmer_math.game.text.vocabulary import translated
from superfarmer_math.support.checks import quoted
from superfarmer_math.support.errors import BadInput
from superfarmer_math.table.moves import Offer
from superfarmer_math.table.state import Table

_NUMBER = r"\d{1,9}"
_LABEL = re.compile(
    rf"(?:(?:turn ?|(?=\d+[.:] ))(?P<turn>{_NUMBER})[ ,;]*)?"  # "turn 3," or "3."
    rf"(?:seat ?(?P<seat>{_NUMBER}))? ?(?:[:,;.-]|(?<=\d )|$)"
)
_BETWEEN_STEPS = re.compile(r";|\.(?!\d)|\bthen\b|(?=\b(?:roll(?:s|ed)?|joker)\b)")
_STEPS = {
    "offer": rf"offer(?:s|ed)? (.+) to seat ?({_NUMBER})[ ,:]*(?:who )?(refuse|accept)(?:s|e?d)?",
    "unanswered": r"offer.*",
    "joker_wins": r"joker wins|lets? the badger stand for .*",
    "joker": r"(?:joker:?(?: as)?|counts? the badger as)(?: an?)? (.+)",
    "roll": r"roll(?:s|ed)?\b:?(.*)",
    "now": r"now:? (.+)",
    "shortage": r"the stock ran short of (.+)",
    "finishes": rf"seat ?({_NUMBER}) finishes",
    "pass": r"no exchange|pass(?:es)?",
    "trade": rf"(?:exchange[sd]?:? )?(.+) with seat ?({_NUMBER})",
    "exchange": r"exchange[sd]?\b:?(.*)",
}
_HOW = 'Write a turn as "6 rabbits for 1 sheep; rabbit and pig", or as the two faces alone.'

Step = tuple[str, tuple[str, ...]]


def after_line(table: Table, line: str) -> Table:
    """The table after the turn on this line, which is in lower case and has single spaces."""
    if table.is_over:
        raise BadInput(f"The game was over before this line: seat {table.winner} has won.")
    steps = _steps(_after_label(table, line))
    told: defaultdict[str, list[str]] = defaultdict(list)
    for kind, parts in steps:
        told[kind] += parts
    if len(told["joker"]) > 1 or (told["joker"] and not told["roll"]):
        raise BadInput("The joker counts once, in the pairs of a roll on the same line.")
    before = table
    if told["shortage"] and not any(told[kind] for kind in ("exchange", "trade", "offer")):
        names = told["shortage"][0].split(" and ")
        table = table._short_of(tuple(read_name(name, ANIMALS, "animal") for name in names))
    for kind, parts in steps:
        if kind in ("offer", "trade", "exchange", "roll"):
            if _has_ended(before, table):
                raise BadInput(
                    f"The turn was over before {quoted(parts[0].strip())}: it ends with its roll "
                    "or with a win. Give each turn a line of its own."
                )
            table = _after_step(table, kind, parts, *told["joker"])
    if "joker_wins" in told and not _has_ended(before, table):
        table = table.exchange(None)
        if not _has_ended(before, table):
            raise BadInput(f"The joker does not complete this herd, which is {table.herd}.")
    _check_outcome(before, table, told)
    return table


def _after_label(table: Table, line: str) -> str:
    """The line without its "turn 3, seat 0:", which must be that of the turn that is due."""
    label = _LABEL.match(line)
    if table.has_exchanged or table.refused:
        raise BadInput(
            f"Seat {table.seat} has not rolled in the line before. Write a whole turn on one "
            "line: only the last may stop half way."
        )
    if not label:
        return line
    for part, due in ("turn", table.turn), ("seat", table.seat):
        if label[part] and int(label[part]) != due:
            raise BadInput(
                f"It says {part} {label[part]}, but turn {table.turn} of seat {table.seat} is due. "
                "Seats count from 0 and play in order, and a turn's number is the round."
            )
    return line[label.end() :]


def _steps(line: str) -> list[Step]:
    parts = (part.strip(" ,").removesuffix(" and") for part in _BETWEEN_STEPS.split(line))
    steps = [_step(part) for part in parts if part]
    if all(kind in ("pass", "now", "shortage", "finishes") for kind, _ in steps):
        raise BadInput(f"It has no exchange and no roll. {_HOW}")
    return steps


def _step(words: str) -> Step:
    for kind, pattern in _STEPS.items():
        if found := re.fullmatch(pattern, words):
            if kind == "unanswered":
                raise BadInput('Write an offer as "offers 1 pig for 2 sheep to seat 1, refused".')
            return kind, found.groups()
    return "exchange" if len(_faces(words)) > 2 else "roll", (words,)


def _faces(words: str) -> list[str]:
    """The words but for "and" in any language. An exchange has at least three."""
    found = re.findall(r"\w+|[>\u2192]", words)
    return found if len(found) <= 2 else [word for word in found if translated(word) != "and"]


def _after_step(table: Table, kind: str, parts: tuple[str, ...], joker: str | None = None) -> Table:
    if kind == "roll":
        if len(faces := _faces(parts[0])) != 2:
            raise BadInput(f"A roll shows two faces, not {quoted(parts[0].strip())}. {_HOW}")
        return table.roll(*faces, joker=joker)
    try:
        exchange = Exchange.parse(parts[0])
    except BadInput as error:
        if "," not in parts[0]:
            raise
        raise BadInput(f'{error} A roll after an exchange needs ";" before it.') from None
    if kind == "exchange":
        return table.exchange(exchange)
    return table.offer(Offer(exchange, int(parts[1])), accepted="refuse" not in parts[2:])


def _has_ended(before: Table, table: Table) -> bool:
    return table.is_over or (table.turn, table.seat) != (before.turn, before.seat)


def _check_outcome(before: Table, table: Table, told: dict[str, list[str]]) -> None:
    """What a line says of its outcome is optional, and catches a slip in it or above it."""
    held = table.record[-1].after if _has_ended(before, table) else table.herd
    for herd in map(as_herd, told["now"]):
        if herd != held:
            raise BadInput(
                f"By the rules, this turn takes seat {before.seat} from {before.herd} to {held}, "
                f'but the line says {herd}. Correct the turn, or leave out "Now ...".'
            )
    for seat in map(int, told["finishes"]):
        if seat not in table.places:
            raise BadInput(f"It says that seat {seat} finishes, but its herd is not complete.")
