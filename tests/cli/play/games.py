"""Small games to play, and how to read what was shown."""

import re
from pathlib import Path

import superfarmer_math as sf
from tests.games import NO_HORSE, SMALL

QUICK = sf.Rules(
    stock=sf.Herd(20, 5, 3, 0, 0, 2), start="7 rabbits, 1 sheep", goal="1 rabbit, 1 sheep, 2 pigs"
)
RULES = {
    "quick": QUICK,
    "badger": QUICK.replace(badger=True),
    "rich": SMALL.replace(start="6 rabbits, 1 sheep, 1 pig"),
    "hopeless": NO_HORSE.replace(stock=sf.Herd(3, 1)),
}
SAVED = Path("superfarmer-game.txt")


def saved_by(text):
    return sf.Table.from_file(re.findall(r"is saved in (.*)", text)[-1].strip())


def answer_to(line, text):
    """The lines between a typed one and the next prompt."""
    return re.search(rf"> {re.escape(line)}\n((?:.*\n)*?).* > ", text)[1].splitlines()
