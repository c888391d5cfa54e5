"""The strategy that fits on a card. Its words and its play both come from `_RULES`."""

import html
import textwrap
from typing import NamedTuple

from superfarmer_math.game.exchange import Exchange
from superfarmer_math.game.herd import Herd
from superfarmer_math.game.pieces import ANIMALS, DOGS, display_name
from superfarmer_math.game.rules import Rules
from superfarmer_math.strategies.helpers import buy, first_legal, winning_exchange
from superfarmer_math.strategies.ready import CLASSIC, DEAREST_FIRST, Ready, swap

_ONE_OF_EACH = Herd(**dict.fromkeys(ANIMALS, 1))
_NO_DOGS = tuple(animal for animal in DEAREST_FIRST if animal not in DOGS)
_WIDTH = 78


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
            several = f"{self.least} or more {display_name(self.animal, self.least)}"
            return f"a {display_name(self.animal)}" if self.least == 1 else several
        if self.most == 0:
            return f"no {display_name(self.animal)}"
        start = f"{self.least} to" if self.least else "at most"
        return f"{start} {self.most} {display_name(self.animal, self.most)}"


class Win:
    """The move of making a winning exchange."""

    def exchange(self, rules: Rules, herd: Herd) -> Exchange | None:
        return winning_exchange(rules, herd)

    def is_possible(self, rules: Rules) -> bool:
        return True

    def __str__(self) -> str:
        return "if one exchange wins the game, make it"


class Buy(NamedTuple):
    """The move of buying one animal, paid for as the foot of the card says."""

    animal: str

    def exchange(self, rules: Rules, herd: Herd) -> Exchange | None:
        return buy(rules, herd, self.animal, _paying(rules), keep=_ONE_OF_EACH)

    def is_possible(self, rules: Rules) -> bool:
        others = rules.box.replace(**{self.animal: 0})
        return self.exchange(rules, others) is not None

    def __str__(self) -> str:
        return f"buy a {display_name(self.animal)}"


class Give:
    """The move of making one fixed exchange."""

    def __init__(self, give: str, get: str) -> None:
        self._fixed = swap(give, get)

    def exchange(self, rules: Rules, herd: Herd) -> Exchange | None:
        return first_legal(rules, herd, self._fixed)

    def is_possible(self, rules: Rules) -> bool:
        give = self._fixed.give
        return rules.box.holds(give) and self.exchange(rules, give) is not None

    def __str__(self) -> str:
        return f"give {self._fixed}"


class Rule:
    """One move, and what a herd must have for it."""

    def __init__(self, move: Win | Buy | Give, *conditions: Have) -> None:
        self.move, self.conditions = move, conditions

    def exchange(self, rules: Rules, herd: Herd) -> Exchange | None:
        for condition in self.conditions:
            if not condition.is_met(herd):
                return None
        return self.move.exchange(rules, herd)

    def is_possible(self, rules: Rules) -> bool:
        fits = all(each.least <= rules.box[each.animal] for each in self.conditions)
        return fits and self.move.is_possible(rules)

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
_HOUSE = "The card is tuned for the classic game. What your rules forbid is left out."


def _paying(rules: Rules) -> tuple[str, ...]:
    return DEAREST_FIRST if rules.spend_dogs else _NO_DOGS


class Card(Ready):
    """A ready strategy that shows as the printed card, less what its rules never allow."""

    def __repr__(self) -> str:
        numbered = (
            textwrap.fill(f"{number:2}. {rule}", _WIDTH, subsequent_indent=" " * 4)
            for number, rule in enumerate(self._lines(), start=1)
        )
        return "\n".join([_HEAD, *numbered, textwrap.fill(self._foot(), _WIDTH)])

    def _repr_html_(self) -> str:
        items = "".join(f"<li>{html.escape(str(rule))}</li>" for rule in self._lines())
        return f"<p>{html.escape(_HEAD)}</p><ol>{items}</ol><p>{html.escape(self._foot())}</p>"

    def _lines(self) -> list[Rule]:
        return [rule for rule in _RULES if rule.is_possible(self._rules)]

    def _foot(self) -> str:
        rules = self._rules
        rate = "" if rules.exchanges == "rulebook" else " at a rate that your rules have"
        return (
            f"If none fits, just roll. To buy, pay{rate} with the biggest animals first "
            f"({', '.join(map(display_name, _paying(rules)))}), but never with your last one "
            "of a kind." + f" {_HOUSE}" * (rules is not CLASSIC)
        )


@Card
def card(rules: Rules, herd: Herd) -> Exchange | None:
    """Twelve rules to follow at the table. `print(card)` shows them."""
    for rule in _RULES:
        if exchange := rule.exchange(rules, herd):
            return exchange
    return None
