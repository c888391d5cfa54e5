"""Strategies that fit on a card. A card's words and its play both come from its list of `Rule`s.

`analysis/card_search` found the lists, and `card_words.py` has the three languages.
"""

from __future__ import annotations

import contextlib
import functools
import html
import math
import textwrap
from typing import NamedTuple

import numpy as np

from superfarmer_math.game.exchange import Exchange
from superfarmer_math.game.herd import Herd
from superfarmer_math.game.pieces import ANIMALS, DOGS
from superfarmer_math.game.rules import Rules, as_rules, preset_name
from superfarmer_math.model.exchange_table import ExchangeTable, exchange_table
from superfarmer_math.model.herds import Herds, wins
from superfarmer_math.model.limits import MAX_OF_A_KIND
from superfarmer_math.model.policy import Choices, Policy, Positions
from superfarmer_math.solver.solution import solve
from superfarmer_math.strategies.card_words import Language, read_language
from superfarmer_math.strategies.helpers import buy, first_legal, winning_exchange
from superfarmer_math.strategies.policies import FunctionPolicy
from superfarmer_math.strategies.ready import CLASSIC, DEAREST_FIRST, Ready, with_one_exchange
from superfarmer_math.support.arrays import Integers
from superfarmer_math.support.errors import NoAnswer, NotConverged, TooLarge

_ONE_OF_EACH = Herd(**dict.fromkeys(ANIMALS, 1))
_NO_DOGS = tuple(animal for animal in DEAREST_FIRST if animal not in DOGS)
_WIDTH = 78
_GOOD, _BEARABLE = 1.25, 2
"""A card's expected turns under house rules, as a multiple of those of the best solo play."""


class Have(NamedTuple):
    """A test of one animal's count. With both limits it counts as two conditions."""

    animal: str
    least: int = 0
    most: int | None = None

    def within(self, box: Herd) -> Have | None:
        """The test less a limit that no herd of this box can pass. None if it cannot fail."""
        if self.most is not None and self.most < box[self.animal]:
            return self
        return self._replace(most=None) if self.least else None

    def said(self, words: Language) -> str:
        animal, least, most = self
        if most == 0:
            return words.none(animal)
        if most is None and least == 1:
            return words.one(animal)
        if most is None:
            return words.say("at least", least, words.counted(animal, least))
        if 0 < least < most:
            return words.between(animal, least, most)
        return words.say("exactly" if least else "at most", most, words.counted(animal, most))


class Win:
    """The move of making a winning exchange."""

    def exchange(self, rules: Rules, herd: Herd) -> Exchange | None:
        return winning_exchange(rules, herd)

    def is_possible(self, rules: Rules) -> bool:
        return True

    def said(self, words: Language, box: Herd) -> str:
        return words.say("win")


class Buy(NamedTuple):
    """The move of buying one animal, paid for as the foot of the card says."""

    animal: str

    def exchange(self, rules: Rules, herd: Herd) -> Exchange | None:
        return buy(rules, herd, self.animal, _paying(rules), keep=_ONE_OF_EACH)

    def is_possible(self, rules: Rules) -> bool:
        others = rules.box.replace(**{self.animal: 0})
        return self.exchange(rules, others) is not None

    def said(self, words: Language, box: Herd) -> str:
        return words.say("buy", words.one(self.animal))


def _paying(rules: Rules) -> tuple[str, ...]:
    return DEAREST_FIRST if rules.spend_dogs else _NO_DOGS


class Give:
    """The move of making one fixed exchange."""

    def __init__(self, give: str, get: str) -> None:
        self.fixed = Exchange(give, get)

    def exchange(self, rules: Rules, herd: Herd) -> Exchange | None:
        return first_legal(rules, herd, self.fixed)

    def is_possible(self, rules: Rules) -> bool:
        give = self.fixed.give
        return rules.box.holds(give) and self.exchange(rules, give) is not None

    def said(self, words: Language, box: Herd) -> str:
        get = Herd(**{animal: n for animal, n in self.fixed.get.held().items() if box[animal]})
        return words.say("give", words.herd(self.fixed.give), words.herd(get))


class Rule:
    """One move, and what a herd must have for it."""

    def __init__(self, move: Win | Buy | Give, *conditions: Have) -> None:
        self.move, self.conditions = move, conditions
        self.limits = [
            (ANIMALS.index(animal), least, math.inf if most is None else most)
            for animal, least, most in conditions
        ]

    def exchange(self, rules: Rules, herd: Herd) -> Exchange | None:
        counts = herd.counts
        for animal, least, most in self.limits:
            if not least <= counts[animal] <= most:
                return None
        return self.move.exchange(rules, herd)

    def is_possible(self, rules: Rules) -> bool:
        fits = all(each.least <= rules.box[each.animal] for each in self.conditions)
        return fits and self.move.is_possible(rules)

    def said(self, words: Language, box: Herd = CLASSIC.box) -> str:
        """Its sentence, without conditions that cannot fail or animals that the box lacks."""
        sentence = self.move.said(words, box)
        conditions = filter(None, (each.within(box) for each in self.conditions))
        if tests := [(each.said(words), each.most == 0) for each in conditions]:
            sentence = words.say("rule", words.having(tests), sentence)
        return f"{sentence}.".capitalize()


class RuleList:
    """A card's rules in order, and the game that they are tuned for. It chooses for a `Card`."""

    def __init__(self, name: str, summary: str, game: Rules, *in_order: Rule) -> None:
        self.__name__, self.__doc__, self.game, self.in_order = name, summary, game, in_order

    def __call__(self, rules: Rules, herd: Herd) -> Exchange | None:
        for rule in self.in_order:
            if exchange := rule.exchange(rules, herd):
                return exchange
        return None


class Card(Ready):
    """A ready strategy that shows as the printed card, less what its rules never allow.

    A `language` is "en", "pl" or "da": English, Polish or Danish.
    """

    def __init__(self, choose: RuleList, rules: Rules | None = None) -> None:
        super().__init__(choose, rules)
        self._list = choose

    def text(self, language: str = "en") -> str:
        """The whole card as plain text."""
        head, lines, foot = self.parts(language)
        numbered = (
            textwrap.fill(f"{number:2}. {line}", _WIDTH, subsequent_indent=" " * 4)
            for number, line in enumerate(lines, start=1)
        )
        return "\n".join([textwrap.fill(head, _WIDTH), *numbered, textwrap.fill(foot, _WIDTH)])

    def parts(self, language: str = "en") -> tuple[str, list[str], str]:
        """The sentence above the card's rules, one for each rule, and the sentences below them."""
        words, rules = read_language(language), self._game
        listed = [rule for rule in self._list.in_order if rule.is_possible(rules)]
        foot = [words.say("roll")]
        if any(isinstance(rule.move, Buy) for rule in listed):
            rate = "" if rules.exchanges == "rulebook" else words.say("at a rate")
            paying = (words.noun(animal) for animal in _paying(rules) if rules.box[animal])
            foot.append(words.say("pay", rate, ", ".join(paying)))
        if rules != self._list.game:
            foot.append(words.say("tuned" if self._list.game is CLASSIC else "tuned elsewhere"))
        lines = list(dict.fromkeys(rule.said(words, rules.box) for rule in listed))
        return words.say("head"), lines, " ".join(foot)

    def __repr__(self) -> str:
        return self.text()

    def _repr_html_(self) -> str:
        head, lines, foot = self.parts()
        items = "".join(f"<li>{html.escape(line)}</li>" for line in lines)
        return f"<p>{html.escape(head)}</p><ol>{items}</ol><p>{html.escape(foot)}</p>"

    def _policy(self, rules: Rules) -> Policy:
        fitted = self.for_rules(rules)
        buys = any(isinstance(rule.move, Buy) for rule in self._list.in_order)
        has_few_exchanges = rules.exchanges in ("printed", "one_kind") and not rules.multiples
        if has_few_exchanges and not buys and max(rules.box.counts) <= MAX_OF_A_KIND:
            return _CardOnArrays(fitted, rules)
        return FunctionPolicy(fitted, rules)


class _CardOnArrays(FunctionPolicy):
    """A card for the printed rates meets a million herds, too many to ask singly.

    Such a card has no `Buy`, so each rule is a column of the game's short table of exchanges.
    A test holds it to `RuleList.__call__`.
    """

    def __init__(self, card: Card, rules: Rules) -> None:
        super().__init__(card, rules)
        self._in_order, self._game = card._list.in_order, card._game

    def exchanges(self, at: Positions) -> Choices:
        table, herds = exchange_table(self._game), np.minimum(at.herds, self._game.box.counts)
        chosen = [self._chosen(table, part) for part in table.batches(herds)]
        return Choices.certain(table.objects[np.concatenate(chosen)])

    def _chosen(self, table: ExchangeTable, herds: Herds) -> Integers:
        """(n,): the number of each of these (n, 8) herds' exchange, or 0 for none."""
        owner, choice, leaves = table.options(herds)
        legal, winning = np.zeros((2, len(herds), len(table.choices)), bool)
        legal[owner, choice], winning[owner, choice] = True, wins(self._game, leaves)
        chosen = np.zeros(len(herds), np.int64)
        for rule in self._in_order:
            if not isinstance(rule.move, Give):
                wish = winning.argmax(axis=1)
            elif rule.move.fixed in table.choices:
                number = table.choices.index(rule.move.fixed)
                wish = number * legal[:, number]
            else:
                continue
            for animal, least, most in rule.limits:
                wish *= (least <= herds[:, animal]) & (herds[:, animal] <= most)
            chosen = np.where(chosen, chosen, wish)
        return chosen


def card_for(rules: Rules | None = None) -> Card:
    """The card for a game, which is sure to win for a player alone.

    The classic and the dynamic edition each have a card for the rulebook's exchanges, and one for
    the printed rates. Under house rules these four are judged, less what the rules forbid, and the
    quickest is given. The search stops at one that takes at most a quarter longer than the best
    solo play with one exchange a turn. It can take minutes.

    Parameters
    ----------
    rules : Rules, optional
        By default the classic ones.

    Returns
    -------
    strategy
        `print` shows its rules, and so does its `text(language)`, in "en", "pl" or "da".

    Raises
    ------
    NoAnswer
        If no card is proved sure to win, in at most twice the turns of that play.

    Examples
    --------
    >>> import superfarmer_math as sf
    >>> print(sf.strategies.card_for(sf.Rules(exchanges="printed"))("9 rabbits"))
    6 rabbits for 1 sheep
    """
    rules = as_rules(rules)
    for tuned in _SHIPPED:
        if tuned._game == rules:
            return tuned
    # A test judges the classic card in the editions with the badger, so nobody waits.
    return card.for_rules(rules) if preset_name(rules) else _quickest(rules)


@functools.lru_cache(maxsize=32)
def _quickest(rules: Rules) -> Card:
    """The best card under house rules. The classic one comes first: it is the quickest to judge."""
    if (best := _best_turns(rules)) == math.inf:
        raise _unsuited("no strategy is sure to win")
    judged = {}
    for tuned in dict.fromkeys([card, _nearest(rules), *_SHIPPED]):
        with contextlib.suppress(TooLarge):
            turns, chance = turns_and_chance(fitted := tuned.for_rules(rules), rules)
            if turns <= _GOOD * best:
                return fitted
            judged[fitted] = turns, chance
    if not judged:
        raise _unsuited("there are too many animals to check that it always wins")
    quickest = min(judged, key=judged.__getitem__)
    if (turns := judged[quickest][0]) == math.inf:
        likeliest = max(chance for _, chance in judged.values())
        raise _unsuited(f"its chance of ever winning is {likeliest:.6g}")
    if turns > _BEARABLE * best:
        raise _unsuited(f"it takes {turns:.1f} turns, and the best solo play {best:.1f}")
    return quickest


def _best_turns(rules: Rules) -> float:
    """Those of the best solo play with one exchange a turn, or nan, which rules out no card."""
    try:
        return float(solve(with_one_exchange(rules)).expected_turns())
    except (TooLarge, NotConverged):
        return math.nan


def _nearest(rules: Rules) -> Card:
    """The shipped card most like these rules. Any restricted trading is most like the printed."""
    if "rabbit" in rules.wolf_spares:
        return dynamic_card if rules.exchanges == "rulebook" else dynamic_printed_card
    return card if rules.exchanges == "rulebook" else classic_printed_card


def _unsuited(why: str) -> NoAnswer:
    return NoAnswer(
        f"The card does not suit these rules: {why}. "
        "For the best exchange, use advise, or hint in a game."
    )


@functools.lru_cache(maxsize=32)
def turns_and_chance(card: Card, rules: Rules) -> tuple[float, float]:
    """A card's expected turns and its chance of ever winning, as `evaluate` finds them."""
    from superfarmer_math.strategies.evaluation import evaluate  # Playing a card needs no chain.

    judged = evaluate(card, rules)
    return float(judged.expected_turns()), float(judged.chance_of_winning())


_DYNAMIC = Rules.preset("dynamic")

# Stored pickles find each card in this module, under the name that its list has.
_CLASSIC = RuleList(
    "card",
    "Twelve rules to follow at the table. `print(card)` shows them.",
    CLASSIC,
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
_CLASSIC_PRINTED = RuleList(
    "classic_printed_card",
    "The card for the classic game at the printed rates.",
    CLASSIC.replace(exchanges="printed"),
    Rule(Win()),
    Rule(Give("1 pig", "2 sheep"), Have("rabbit", most=7), Have("sheep", most=0)),
    Rule(Give("1 horse", "2 cows"), Have("horse", least=2)),
    Rule(Give("2 cows", "1 horse"), Have("horse", most=0)),
    Rule(Give("1 cow", "1 big dog"), Have("big_dog", most=0)),
    Rule(Give("3 pigs", "1 cow"), Have("pig", least=4)),
    Rule(
        Give("1 sheep", "1 small dog"),
        Have("rabbit", least=7),
        Have("small_dog", most=0),
        Have("big_dog", most=0),
    ),
    Rule(Give("1 sheep", "6 rabbits"), Have("rabbit", most=1), Have("sheep", least=2, most=2)),
    Rule(Give("2 sheep", "1 pig"), Have("sheep", least=3)),
    Rule(Give("6 rabbits", "1 sheep"), Have("rabbit", least=8)),
    Rule(Give("1 small dog", "1 sheep"), Have("sheep", most=0)),
    Rule(
        Give("1 sheep", "1 small dog"),
        Have("sheep", least=2),
        Have("small_dog", most=0),
        Have("big_dog", most=0),
    ),
)
_DYNAMIC_RULEBOOK = RuleList(
    "dynamic_card",
    "The card for the dynamic game.",
    _DYNAMIC,
    Rule(Win()),
    Rule(Buy("horse"), Have("sheep", least=7)),
    Rule(
        Give("1 pig", "6 rabbits and 1 small dog"),
        Have("rabbit", most=32),
        Have("cow", most=0),
        Have("horse", most=0),
    ),
    Rule(Give("1 pig", "1 sheep and 1 small dog"), Have("rabbit", most=47), Have("pig", least=2)),
    Rule(Buy("small_dog"), Have("rabbit", least=16), Have("small_dog", most=0)),
    Rule(Give("12 rabbits", "1 pig"), Have("rabbit", least=43), Have("pig", most=0)),
    Rule(
        Give("24 rabbits and 2 sheep", "1 cow"),
        Have("rabbit", least=49),
        Have("sheep", least=3),
        Have("cow", most=0),
    ),
    Rule(Give("1 sheep", "6 rabbits"), Have("rabbit", most=31), Have("cow", most=0)),
    Rule(Buy("sheep"), Have("rabbit", least=28, most=38), Have("sheep", most=0)),
    Rule(Buy("big_dog"), Have("rabbit", least=50), Have("sheep", least=1), Have("cow", least=1)),
    Rule(Buy("cow"), Have("rabbit", least=54), Have("cow", most=0)),
    Rule(Give("6 rabbits", "1 sheep"), Have("rabbit", least=39)),
)
_DYNAMIC_PRINTED = RuleList(
    "dynamic_printed_card",
    "The card for the dynamic game at the printed rates.",
    _DYNAMIC.replace(exchanges="printed"),
    Rule(Win()),
    Rule(Give("2 cows", "1 horse"), Have("horse", most=0)),
    Rule(Give("3 pigs", "1 cow"), Have("sheep", least=2), Have("horse", least=1)),
    Rule(Give("3 pigs", "1 cow"), Have("pig", least=4)),
    Rule(
        Give("1 horse", "2 cows"),
        Have("sheep", most=2),
        Have("cow", most=0),
        Have("horse", least=2),
    ),
    Rule(Give("3 pigs", "1 cow"), Have("cow", least=1)),
    Rule(Give("1 sheep", "6 rabbits"), Have("rabbit", most=5), Have("sheep", most=3)),
    Rule(
        Give("6 rabbits", "1 sheep"),
        Have("small_dog", least=1),
        Have("rabbit", least=13),
        Have("sheep", most=2),
    ),
    Rule(
        Give("1 sheep", "1 small dog"),
        Have("cow", most=0),
        Have("horse", most=0),
        Have("small_dog", most=0),
    ),
    Rule(Give("1 pig", "2 sheep"), Have("rabbit", most=8), Have("sheep", most=0)),
    Rule(
        Give("6 rabbits", "1 sheep"),
        Have("rabbit", least=11),
        Have("sheep", most=2),
        Have("small_dog", most=0),
    ),
    Rule(Give("2 sheep", "1 pig")),
)

card = Card(_CLASSIC)
classic_printed_card = Card(_CLASSIC_PRINTED, _CLASSIC_PRINTED.game)
dynamic_card = Card(_DYNAMIC_RULEBOOK, _DYNAMIC_RULEBOOK.game)
dynamic_printed_card = Card(_DYNAMIC_PRINTED, _DYNAMIC_PRINTED.game)
_SHIPPED = card, classic_printed_card, dynamic_card, dynamic_printed_card
