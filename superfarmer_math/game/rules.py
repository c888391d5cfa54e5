"""`Rules`: one edition or set of house rules, and the checked way to play by it."""

from __future__ import annotations

import functools
import itertools
import operator
import os
from collections import Counter
from collections.abc import Callable, Iterable, Mapping, Sequence
from contextvars import ContextVar
from dataclasses import dataclass
from fractions import Fraction
from typing import Any, ClassVar, NamedTuple, TypedDict, Unpack

from superfarmer_math.game import roll, rules_file, turn
from superfarmer_math.game.editions import CLASSIC, PRESETS
from superfarmer_math.game.exchange import (
    Exchange,
    all_exchanges,
    exchanged,
    is_affordable,
    objection,
)
from superfarmer_math.game.herd import (
    NOTHING,
    Counts,
    Herd,
    HerdLike,
    as_herd,
    from_counts,
    herds_together,
    supply_in,
)
from superfarmer_math.game.settings import KEYWORDS, Numbers, settled, to_store
from superfarmer_math.game.words import ANIMALS, FACES, SPECIES, read_name, spoken
from superfarmer_math.support.checks import quoted
from superfarmer_math.support.errors import BadInput, IllegalExchange, TooLarge
from superfarmer_math.support.listing import Listing, ShortList

Others = HerdLike | Sequence[HerdLike]
"""The other players' herds, or all that they hold together."""

MAX_OUTCOMES = 1_000_000

_JUST_ROLLED: ContextVar[roll.Dice | None] = ContextVar("just_rolled", default=None)


class Keywords(TypedDict, total=False):
    """What `Rules(...)` and `Rules.replace` take."""

    stock: HerdLike
    start: HerdLike
    goal: HerdLike
    worth: Mapping[str, int]
    blue_die: Mapping[str, int]
    orange_die: Mapping[str, int]
    fox_leaves: int
    wolf_spares: Iterable[str]
    predator_order: str
    doubles: str
    short_exchanges: bool
    spend_dogs: bool
    badger: bool
    joker: str
    exchanges: str | Iterable[Exchange | str]
    multiples: bool


class Setting(NamedTuple):
    """A keyword of `Rules` and its value."""

    keyword: str
    value: Any


class Roll(NamedTuple):
    """One pair of faces, and what it does to a herd: a row of `Rules.rolls`.

    Attributes
    ----------
    blue, orange : str
        The faces.
    ways : int
        How many of the equally likely outcomes show them.
    chance : Fraction
        Their exact probability.
    after : Herd
        The herd that they leave, with the joker left out.
    """

    blue: str
    orange: str
    ways: int
    chance: Fraction
    after: Herd


@dataclass(frozen=True, init=False, repr=False, eq=False)
class Rules:
    """The classic rules, changed by any of the fields below as keywords.

    A mapping for `stock` or `worth` changes only the animals it names. A `Herd`, a die, a start
    or a goal replaces the whole. In the methods, `others` is all that the other players hold.

    >>> Rules(stock={"horse": 4}).after_roll(Herd(rabbit=6, pig=1), "rabbit", "pig")
    Herd(rabbit=9, pig=2)
    """

    stock: Herd
    start: Herd
    goal: Herd
    worth: Numbers
    blue_die: Numbers
    orange_die: Numbers
    fox_leaves: int
    wolf_spares: tuple[str, ...]
    predator_order: str
    doubles: str
    short_exchanges: bool
    spend_dogs: bool
    badger: bool
    joker: str
    exchanges: str | tuple[Exchange, ...]
    multiples: bool

    PRESETS: ClassVar[tuple[str, ...]] = tuple(PRESETS)

    def __init__(self, **changes: Unpack[Keywords]) -> None:
        vars(self).update(settled(CLASSIC, changes))

    @classmethod
    def preset(cls, name: str) -> Rules:
        """An edition: "classic", "dynamic", "badger" or "badger_fast"."""
        return cls(**PRESETS[read_name(name, PRESETS, "preset")])

    @classmethod
    def from_file(cls, path: str | os.PathLike[str]) -> Rules:
        """The rules in a TOML file."""
        return cls(**rules_file.read(path))

    def to_toml(self) -> str:
        """The text of a rules file that `from_file` reads back as these rules."""
        return rules_file.written(settings_of(self))

    def describe(self) -> Listing[Setting]:
        """Every rule, also those that `repr` leaves out. A notebook shows rules in this way.

        Returns
        -------
        Listing
            A table of `keyword` and `value`, with a row for each keyword of `Rules`.

        Examples
        --------
        >>> Rules.preset("dynamic").describe()[1]
        Setting(keyword='start', value=Herd(rabbit=1))
        """
        return Listing(
            map(Setting._make, settings_of(self).items()), repr(self), shown=len(KEYWORDS)
        )

    def replace(self, **changes: Unpack[Keywords]) -> Rules:
        """These rules with some keywords changed."""
        return Rules(**settled(settings_of(self), changes))

    def worth_of(self, herd: Herd) -> int:
        """A herd's total worth, dogs included."""
        return sum(map(operator.mul, as_herd(herd).counts, self._worths))

    def has_won(self, herd: HerdLike) -> bool:
        """Whether the herd holds the goal."""
        return as_herd(herd).holds(self.goal)

    def wins_with_joker(self, herd: HerdLike) -> bool:
        """Whether the herd holds the badger, and it can fill the one gap in the goal."""
        herd = as_herd(herd)
        return bool(herd.badger and turn.begin(self, herd).fills)

    def legal_exchanges(self, herd: HerdLike, *, others: Herd = NOTHING) -> list[Exchange]:
        """Every exchange that the player may make with the stock, the simplest first."""
        herd = as_herd(herd)
        supply = supply_for(self, herd, others)
        candidates = all_exchanges(self)
        return ShortList(e for e in candidates if is_affordable(self, herd, e, supply))

    def after_exchange(
        self, herd: HerdLike, exchange: Exchange | None, *, others: Herd = NOTHING
    ) -> Herd:
        """The herd after an exchange with the stock, or after none. Raises `IllegalExchange`."""
        herd = as_herd(herd)
        supply = supply_for(self, herd, others)
        if exchange is None:
            return herd
        if not isinstance(exchange, Exchange):
            raise BadInput(f"Expected an Exchange or None, not {quoted(exchange)}.")
        if broken_rule := objection(self, herd, exchange, supply):
            raise IllegalExchange(broken_rule)
        return exchanged(herd, exchange, supply)

    def after_roll(
        self,
        herd: HerdLike,
        blue: str,
        orange: str,
        *,
        joker: str | None = None,
        others: Herd = NOTHING,
    ) -> Herd:
        """The herd after two faces. `joker` is the species that the badger counts as in pairs."""
        herd, dice = as_herd(herd), read_dice(self, blue, orange)
        box = box_for(self, herd, others)
        return roll.rolled(self, herd, dice, read_joker(herd, dice, joker), box.counts).herd

    def outcomes(self) -> tuple[roll.Dice, ...]:
        """The equally likely rolls: each side of the blue die with each side of the orange one.

        Returns
        -------
        tuple of (str, str)
            Pairs of a blue and an orange face, with blue as the slow index. A die's sides go in
            the order rabbit, sheep, pig, cow, horse, fox, wolf.

        Raises
        ------
        TooLarge
            If house dice have more than a million outcomes. `rolls` has no such limit.

        Examples
        --------
        >>> import superfarmer_math as sf
        >>> outcomes = sf.Rules().outcomes()
        >>> len(outcomes), outcomes[6], outcomes[-1]
        (144, ('rabbit', 'sheep'), ('wolf', 'fox'))
        """
        blue, orange = Counter(self.blue_die), Counter(self.orange_die)
        if (count := blue.total() * orange.total()) > MAX_OUTCOMES:
            raise TooLarge(
                f"These dice have {count:,} outcomes, past the limit of {MAX_OUTCOMES:,} for a "
                "list of them. Use rolls(), which has one row for each pair of faces."
            )
        return tuple(itertools.product(blue.elements(), orange.elements()))

    def rolls(self, herd: HerdLike | None = None, *, others: HerdLike = NOTHING) -> Listing[Roll]:
        """What each pair of faces does to a herd, and how likely it is. The joker is not used.

        Parameters
        ----------
        herd : Herd, str or mapping, optional
            The herd that rolls. By default the start.
        others : Herd, str or mapping, optional
            All that the other players hold.

        Returns
        -------
        Listing of Roll
            A table of `blue`, `orange`, `ways`, `chance` and `after`, with a row for each distinct
            pair of faces, in the order in which `outcomes` first shows them.

        Raises
        ------
        BadInput
            If the herds hold more than the stock.

        Examples
        --------
        >>> import superfarmer_math as sf
        >>> print(sf.Rules().rolls("3 rabbits")[:2])
        A roll with 3 rabbits
        blue    orange  ways  chance  after
        rabbit  rabbit  36    1/4     5 rabbits
        rabbit  sheep   12    1/12    5 rabbits
        """
        herd = self.start if herd is None else as_herd(herd)
        box, ways = box_for(self, herd, others).counts, roll.outcomes(self)
        total = sum(ways.values())
        rows = (
            Roll(
                *dice, count, Fraction(count, total), roll.rolled(self, herd, dice, None, box).herd
            )
            for dice, count in ways.items()
        )
        return Listing(rows, f"A roll with {herd}", shown=len(ways))

    def roll_outcomes(self, herd: HerdLike, *, others: Herd = NOTHING) -> dict[Herd, Fraction]:
        """Each herd that a roll can leave, with its exact probability. The joker is not used."""
        ways: Counter[Herd] = Counter()
        for row in self.rolls(as_herd(herd), others=others):
            ways[row.after] += row.ways
        return {after: Fraction(count, ways.total()) for after, count in ways.most_common()}

    @functools.cached_property
    def _worths(self) -> Counts:
        return tuple(self.worth.values())

    @functools.cached_property
    def _text(self) -> str:
        return self.to_toml()  # One text for equal rules, which is quick to hash and to compare.

    def __eq__(self, other: object) -> bool:
        return self._text == other._text if isinstance(other, Rules) else NotImplemented

    def __hash__(self) -> int:
        return hash(self._text)

    def __getstate__(self) -> dict[str, Any]:
        return to_store(settings_of(self))

    def __setstate__(self, state: dict[str, Any]) -> None:
        """A pickle from before an option was added gets the option's default."""
        if unknown := [keyword for keyword in state if keyword not in KEYWORDS]:
            raise BadInput(
                f"These pickled rules have the option {quoted(unknown[0])}, which this release "
                "does not know. Upgrade superfarmer_math."
            )
        vars(self).update(settled(CLASSIC, state))

    def _repr_html_(self) -> str:
        return self.describe()._repr_html_()

    def __repr__(self) -> str:
        if name := next((name for name in PRESETS if Rules.preset(name) == self), None):
            return "Rules()" if name == "classic" else f"Rules.preset({name!r})"
        changed = {key: value for key, value in settings_of(self).items() if value != CLASSIC[key]}
        if not isinstance(self.exchanges, str):
            changed["exchanges"] = list(map(str, self.exchanges))
        return f"Rules({', '.join(f'{key}={value!r}' for key, value in changed.items())})"


def settings_of(rules: Rules) -> dict[str, Any]:
    return {keyword: getattr(rules, keyword) for keyword in KEYWORDS}


def as_rules(value: object) -> Rules:
    """`value` if it is `Rules`, and the classic rules for None."""
    if value is None:
        return Rules()
    if not isinstance(value, Rules):
        raise BadInput(
            f'Expected Rules, such as Rules() or Rules.preset("dynamic"), not {quoted(value)}.'
        )
    return value


def rules_for(players: Iterable[object], given: object) -> Rules:
    """The rules given, or else those that a player was made for, or else the classic ones."""
    if given is None:
        own = (getattr(player, "rules", None) for player in players)
        given = next((rules for rules in own if isinstance(rules, Rules)), None)
    return as_rules(given)


def herd_or_start(rules: Rules, herd: HerdLike | None) -> Herd:
    """The herd that a question is about, checked against the box."""
    herd = rules.start if herd is None else as_herd(herd)
    box_for(rules, herd, NOTHING)
    return herd


def herd_among(rules: Rules, herd: HerdLike | None, others: Others) -> tuple[Herd, Herd]:
    """The herd that a question is about and all the others, checked together against the box."""
    herd = herd_or_start(rules, herd)
    together = herds_together(others if isinstance(others, list | tuple) else [others], "others")
    box_for(rules, herd, together)
    return herd, together


def box_for(rules: Rules, herd: Herd, others: HerdLike) -> Herd:
    """All that a player could hold: the stock less the other herds. Refuses impossible herds."""
    others = as_herd(others, "others")
    if herd.badger or others.badger:
        if not rules.badger:
            raise BadInput('These rules have no badger. Use badger=True or the preset "badger".')
        if herd.badger and others.badger:
            raise BadInput("There is only one badger, but both the herd and the others hold it.")
    box = (*map(operator.sub, rules.stock.counts[:-1], others.counts), 0)
    if any(map(operator.gt, herd.counts[:-1], box)):
        animal = next(a for i, a in enumerate(ANIMALS) if herd[a] > box[i])
        who = "The herds together hold" if others else "The herd holds"
        held = herd[animal] + others[animal]
        raise BadInput(
            f"{who} {quoted(held)} {spoken(animal, held)}, "
            f"more than the stock of {rules.stock[animal]}."
        )
    return from_counts(box)


def supply_for(rules: Rules, herd: Herd, others: HerdLike) -> Counts:
    """What is left in the stock."""
    return supply_in(box_for(rules, herd, others).counts, herd)


def read_dice(rules: Rules, blue: object, orange: object) -> roll.Dice:
    """Two faces that the dice can show, in either order: the rulebook's examples name no die."""
    dice = read_name(blue, FACES, "face"), read_name(orange, FACES, "face")
    for one, other in dice, dice[::-1]:
        if one in rules.blue_die and other in rules.orange_die:
            return dice
    if dice == _JUST_ROLLED.get():
        return dice
    raise BadInput(
        f"The dice cannot show {dice[0]} and {dice[1]}. The blue die has "
        f"{', '.join(rules.blue_die)}; the orange die has {', '.join(rules.orange_die)}."
    )


def ask_joker(choose: Callable[..., Any], holder: object, dice: roll.Dice) -> Any:
    """A player's answer to a real roll. It may consult a play that was solved for other dice."""
    token = _JUST_ROLLED.set(dice)
    try:
        return choose(holder, *dice)
    finally:
        _JUST_ROLLED.reset(token)


def read_joker(herd: Herd, dice: roll.Dice, joker: object) -> str | None:
    """A legal use of the badger in the pairs, or None."""
    if joker is None:
        return None
    species = read_name(joker, SPECIES, "joker species")
    if not herd.badger:
        raise BadInput(f"The joker needs the badger, which this herd ({herd}) does not hold.")
    if species not in roll.joker_choices(dice):
        raise BadInput(
            f"The joker can only count as a species shown, and the dice show {dice[0]} and "
            f"{dice[1]}, not {species}. To keep it for the winning set, use None."
        )
    return species
