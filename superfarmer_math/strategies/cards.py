"""The strategy that fits on a card. Its words and its play both come from `_RULES`."""

import html
import textwrap
from typing import NamedTuple

from superfarmer_math.game.exchange import Exchange
from superfarmer_math.game.herd import Herd
from superfarmer_math.game.pieces import ANIMALS, spoken
from superfarmer_math.strategies.helpers import buy, first_legal, winning_exchange
from superfarmer_math.strategies.ready import DEAREST_FIRST, RULES, Ready, swap

_ONE_OF_EACH = Herd(**dict.fromkeys(ANIMALS, 1))


class Have(NamedTuple):
    """A test of one animal's count. With both limits it counts as two conditions."""

    animal: str
    least: int = 0
    most: int | None = None

    def is_met(self, herd: Herd) -> bool:
        held = herd[self.animal]
        return held >= self.least and (self.most is None or held <= self.most)

    def __str__(self) -> str:
        if self.most is None:
            several = f"{self.least} or more {spoken(self.animal, self.least)}"
            return f"a {spoken(self.animal)}" if self.least == 1 else several
        if self.most == 0:
            return f"no {spoken(self.animal)}"
        start = f"{self.least} to" if self.least else "at most"
        return f"{start} {self.most} {spoken(self.animal, self.most)}"


class Win:
    """The move of making a winning exchange."""

    def exchange(self, herd: Herd) -> Exchange | None:
        return winning_exchange(RULES, herd)

    def __str__(self) -> str:
        return "if one exchange wins the game, make it"


class Buy(NamedTuple):
    """The move of buying one animal, paid for as the foot of the card says."""

    animal: str

    def exchange(self, herd: Herd) -> Exchange | None:
        return buy(RULES, herd, self.animal, DEAREST_FIRST, keep=_ONE_OF_EACH)

    def __str__(self) -> str:
        return f"buy a {spoken(self.animal)}"


class Give:
    """The move of making one fixed exchange."""

    def __init__(self, give: str, get: str) -> None:
        self._fixed = swap(give, get)

    def exchange(self, herd: Herd) -> Exchange | None:
        return first_legal(RULES, herd, self._fixed)

    def __str__(self) -> str:
        return f"give {self._fixed}"


class Rule:
    """One move, and what a herd must have for it."""

    def __init__(self, move: Win | Buy | Give, *conditions: Have) -> None:
        self.move, self.conditions = move, conditions

    def exchange(self, herd: Herd) -> Exchange | None:
        for condition in self.conditions:
            if not condition.is_met(herd):
                return None
        return self.move.exchange(herd)

    def __str__(self) -> str:
        tests = " and ".join(", ".join(map(str, self.conditions)).rsplit(", ", 1))
        return (f"with {tests}, {self.move}." if tests else f"{self.move}.").capitalize()


_RULES = (
    Rule(Win()),
    Rule(Give("6 rabbits", "1 sheep"), Have("sheep", most=0)),
    Rule(Give("1 cow", "1 big dog"), Have("rabbit", most=48), Have("big_dog", most=0)),
    Rule(Buy("horse"), Have("rabbit", most=51)),
    Rule(
        Give("1 pig", "6 rabbits and 1 small dog"),
        Have("rabbit", most=34),
        Have("sheep", most=1),
        Have("cow", most=0),
    ),
    Rule(Buy("small_dog"), Have("rabbit", least=4, most=51), Have("small_dog", most=0)),
    Rule(Buy("pig"), Have("rabbit", least=31), Have("pig", most=0), Have("big_dog", least=1)),
    Rule(Give("1 small dog", "1 sheep"), Have("sheep", most=0)),
    Rule(Buy("small_dog"), Have("rabbit", least=31, most=46), Have("pig", most=1)),
    Rule(Buy("cow"), Have("rabbit", least=31), Have("big_dog", least=1)),
    Rule(Buy("big_dog"), Have("rabbit", least=31)),
    Rule(Give("1 sheep", "6 rabbits"), Have("sheep", least=2)),
)
_HEAD = "Before each roll, follow the first rule that fits and that you can carry out."
_FOOT = (
    "If none fits, just roll. To buy, pay with the biggest animals first "
    f"({', '.join(map(spoken, DEAREST_FIRST))}), but never with your last one of a kind."
)


class Card(Ready):
    """A ready strategy that shows as the printed card."""

    def __repr__(self) -> str:
        numbered = (f"{number:2}. {rule}" for number, rule in enumerate(_RULES, start=1))
        return "\n".join([_HEAD, *numbered, textwrap.fill(_FOOT, 90)])

    def _repr_html_(self) -> str:
        items = "".join(f"<li>{html.escape(str(rule))}</li>" for rule in _RULES)
        return f"<p>{html.escape(_HEAD)}</p><ol>{items}</ol><p>{html.escape(_FOOT)}</p>"


@Card
def card(herd: Herd) -> Exchange | None:
    """Twelve rules to follow at the table. `print(card)` shows them."""
    for rule in _RULES:
        if exchange := rule.exchange(herd):
            return exchange
    return None
