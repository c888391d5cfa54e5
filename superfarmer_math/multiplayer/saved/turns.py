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
from superfarmer_math.multiplayer import checked
from superfarmer_math.multiplayer.game import Game
from superfarmer_math.multiplayer.log import last_move
from superfarmer_math.multiplayer.moves import Offer
from superfarmer_math.support.display import short_repr
from superfarmer_math.support.errors import BadInput

_NUMBER = r"\d{1,9}"
_LABEL = re.compile(
    rf"(?:(?:turn ?|(?=\d+[.:] ))(?P<turn>{_NUMBER})[ ,;]*)?"  # "turn 3," or "3."
    rf"(?:seat ?(?P<seat>{_NUMBER}))? ?(?:[:,;.-]|(?<=\d )|$)"
)
_BETWEEN_STEPS = re.compile(r";|\.(?!\d)|\bthen\b|(?=\b(?:roll(?:s|ed)?|joker)\b)")
_STEPS = {
    "correction": rf"(?:correction:?|set) seat ?({_NUMBER})(?: holds| has| to|:)? (.+)",
    "unclear": r"(?:correction|set)\b.*",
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


def play_line(game: Game, line: str) -> None:
    """Play the turn or the correction on this line, which is in lower case with single spaces."""
    if game.is_over:
        raise BadInput(f"The game was over before this line: seat {game.places[0]} has won.")
    steps = _steps(_after_label(game, line))
    told: defaultdict[str, list[str]] = defaultdict(list)
    for kind, parts in steps:
        told[kind] += parts
    if len(told["joker"]) > 1 or (told["joker"] and not told["roll"]):
        raise BadInput("The joker counts once, in the pairs of a roll on the same line.")
    before = game.copy()
    if told["shortage"] and not any(told[kind] for kind in ("exchange", "trade", "offer")):
        names = told["shortage"][0].split(" and ")  # A strategy asked a short stock in vain.
        game.short_of = tuple(read_name(name, ANIMALS, "animal") for name in names)
    for kind, parts in steps:
        if kind in ("offer", "trade", "exchange", "correction", "roll"):
            if _has_ended(before, game):
                raise BadInput(
                    "The turn was over before "
                    f"{short_repr(parts[-(kind == 'correction')].strip())}: "
                    "it ends with its roll or with a win. Give each turn a line of its own."
                )
            _play_step(game, kind, parts, *told["joker"])
    if "joker_wins" in told and not _has_ended(before, game) and not game.wins_by_joker():
        raise BadInput(f"The joker does not complete this herd, which is {game.herds[game.seat]}.")
    _check_outcome(before, game, told)


def _after_label(game: Game, line: str) -> str:
    """The line without its "turn 3, seat 0:", which must be that of the turn that is due."""
    label = _LABEL.match(line)
    if game.exchanges_made or game.refused:
        raise BadInput(
            f"Seat {game.seat} has not rolled in the line before. Write a whole turn on one "
            "line: only the last may stop half way."
        )
    if not label:
        return line
    for part, due in ("turn", game.turn), ("seat", game.seat):
        if label[part] and int(label[part]) != due:
            raise BadInput(
                f"It says {part} {label[part]}, but turn {game.turn} of seat {game.seat} is due. "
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
            if kind == "unclear":
                raise BadInput('Write a correction as "set seat 1 to 7 rabbits, 1 pig".')
            if kind == "unanswered":
                raise BadInput('Write an offer as "offers 1 pig for 2 sheep to seat 1, refused".')
            return kind, found.groups()
    return "exchange" if len(_faces(words)) > 2 else "roll", (words,)


def _faces(words: str) -> list[str]:
    """The words but for "and" in any language. An exchange has at least three."""
    found = re.findall(r"\w+|[>\u2192]", words)
    return found if len(found) <= 2 else [word for word in found if translated(word) != "and"]


def _play_step(game: Game, kind: str, parts: tuple[str, ...], joker: str | None = None) -> None:
    if kind == "correction":
        return checked.correct(game, int(parts[0]), parts[1])
    if kind == "roll":
        if len(faces := _faces(parts[0])) != 2:
            raise BadInput(f"A roll shows two faces, not {short_repr(parts[0].strip())}. {_HOW}")
        return checked.roll(game, faces[0], faces[1], joker)
    try:
        exchange = Exchange.parse(parts[0])
    except BadInput as error:
        if "," not in parts[0]:
            raise
        raise BadInput(f'{error} A roll after an exchange needs ";" before it.') from None
    if kind == "exchange":
        return checked.exchange(game, exchange)
    return checked.offer(game, Offer(exchange, int(parts[1])), accepted="refuse" not in parts[2:])


def _has_ended(before: Game, game: Game) -> bool:
    return game.turns_played > before.turns_played


def _check_outcome(before: Game, game: Game, told: dict[str, list[str]]) -> None:
    """What a line says of its outcome is optional, and catches a slip in it or above it."""
    had, held = before.herds[before.seat], game.herds[game.seat]
    if _has_ended(before, game):
        held = last_move(game.log).after
    for herd in map(as_herd, told["now"]):
        if herd != held:
            raise BadInput(
                f"By the rules, this turn takes seat {before.seat} from {had} to {held}, "
                f'but the line says {herd}. Correct the turn, or leave out "Now ...".'
            )
    for seat in map(int, told["finishes"]):
        if seat not in game.places:
            raise BadInput(f"It says that seat {seat} finishes, but its herd is not complete.")
