"""`Rules`: one edition or set of house rules, and the checked way to play by it."""

from __future__ import annotations

import functools
import inspect
import itertools
import os
from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from fractions import Fraction
from typing import Any, ClassVar, Literal, NamedTuple, TypedDict, Unpack

from superfarmer_math.game import nets, roll, rules_file, turn
from superfarmer_math.game.checks import box_for, read_dice, read_joker, supply_for
from superfarmer_math.game.exchange import Exchange, all_exchanges, exchanged, is_affordable
from superfarmer_math.game.herd import NOTHING, Herd, HerdLike, as_herd
from superfarmer_math.game.rulebook import CLASSIC, PRESETS, Rulebook, worth_of
from superfarmer_math.game.settings import checked_settings, die_with_chance
from superfarmer_math.game.vocabulary import read_name
from superfarmer_math.support.display import short_repr
from superfarmer_math.support.errors import BadInput, check_limit
from superfarmer_math.support.listing import Listing, ShortList
from superfarmer_math.support.threads import cached_property

MAX_OUTCOMES = 1_000_000


class RulesKeywords(TypedDict, total=False):
    """The keywords of `Rules` and of `Rules.replace`, for type checkers."""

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
    exchanges_per_turn: int | Literal["any"]
    hold_at_most: Mapping[str, int] | str


class Setting(NamedTuple):
    """One keyword of `Rules` with its value: a row of `Rules.describe`."""

    keyword: str
    value: Any


class Roll(NamedTuple):
    """One pair of faces, and what it does to a herd: a row of `Rules.rolls`.

    `ways` of the equally likely outcomes show these faces, which is their exact `chance`. They
    leave the herd `after`, with the joker left out.
    """

    blue: str
    orange: str
    ways: int
    chance: Fraction
    after: Herd


@dataclass(frozen=True, init=False, repr=False, eq=False)
class Rules(Rulebook):
    """One game: the classic rules, changed by any of these keywords.

    Rules are immutable and can be hashed. Each keyword is also an attribute.

    In the methods, `herd` is what the player holds, and `others` is all that the other players
    hold, which the stock then lacks. Herds that the box cannot hold raise `BadInput`.

    Parameters
    ----------
    stock : HerdLike
        The animals in the box. A mapping changes only those that it names.
    start : HerdLike, default nothing
        What each player begins with.
    goal : HerdLike, default one of each species
        A player wins on holding at least this.
    worth : mapping of str to int
        Each animal's worth in exchanges. It changes only those that it names.
    blue_die, orange_die : mapping of str to int
        A whole die: how many sides show each face.
    fox_leaves : int, default 0
        The rabbits that survive the fox.
    wolf_spares : iterable of str, default horse and small dog
        The animals that survive the wolf.
    predator_order : {"attack_first", "breed_first", "attack_only"}
        Whether the other die breeds after a predator's attack, before it, or not at all.
    doubles : {"pairs", "single"}
        Whether a double breeds by pairs as any roll does, or gives exactly one animal.
    short_exchanges : bool, default True
        Whether a player may ask for more than the stock has, and lose the rest.
    spend_dogs : bool, default True
        Whether a dog may be given in an exchange.
    badger : bool, default False
        Whether a player who loses animals gets the badger, a joker for the next turn.
    joker : {"anywhere", "pairs"}
        Whether the joker may also fill the winning set, or counts in the pairs only.
    exchanges : {"rulebook", "one_kind", "printed"} or iterable of Exchange or str
        One animal against any mix of its worth, against one other kind, or at the six rates on
        the board, which must come out whole between the animals of the box. A list allows just
        its exchanges, as written and whatever their worth.
    multiples : bool, default False
        Whether an exchange may be a whole multiple of one, as 12 rabbits for 2 sheep.
    exchanges_per_turn : int or "any", default 1
        How many exchanges a player may make before the roll. A call that takes or returns the
        turn's exchange then has their net: see `steps`.
    hold_at_most : mapping of str to int, or str, default no limit
        The most that one player may hold of the animals named, such as ``{"small_dog": 1}`` or
        "1 small dog, no big dog".

    Attributes
    ----------
    box : Herd
        All that one player could hold: the stock, cut to `hold_at_most`.
    PRESETS : tuple of str
        The names that `preset` takes.

    Raises
    ------
    BadInput
        If a keyword is unknown, its value is impossible, or two contradict each other.

    Examples
    --------
    >>> import superfarmer_math as sf
    >>> sf.Rules(stock={"horse": 4}).after_roll("6 rabbits, 1 pig", "rabbit", "pig")
    Herd(rabbit=9, pig=2)
    """

    exchanges: str | tuple[Exchange, ...] = Rulebook.exchanges

    PRESETS: ClassVar[tuple[str, ...]] = tuple(PRESETS)

    def __init__(self, **changes: Unpack[RulesKeywords]) -> None:
        vars(self).update(checked_settings(CLASSIC, changes))

    @classmethod
    def preset(cls, name: str) -> Rules:
        """A published edition: "classic", "dynamic", "badger" or "badger_fast"."""
        return cls(**PRESETS[read_name(name, PRESETS, "preset")])

    @classmethod
    def from_file(cls, path: str | os.PathLike[str]) -> Rules:
        """Read the rules from a TOML file.

        It has any keywords of `Rules`, and optionally `version` and `preset`. A file that cannot be
        read, is of a newer version or holds a mistake raises `BadInput`.
        """
        return cls(**rules_file.read(path))

    def to_toml(self) -> str:
        """The text of a rules file that `from_file` reads back as these rules."""
        return rules_file.written(settings_of(self))

    def describe(self) -> Listing[Setting]:
        """Every rule, also those that `repr` leaves out. A notebook shows rules in this way."""
        return Listing(
            map(Setting._make, settings_of(self).items()), repr(self), shown=len(CLASSIC)
        )

    def replace(self, **changes: Unpack[RulesKeywords]) -> Rules:
        """These rules with some keywords changed, and checked as `Rules` checks them."""
        return Rules(**checked_settings(settings_of(self), changes))

    def with_chance(
        self, face: str, chance: Fraction | float | str, die: str | None = None
    ) -> Rules:
        """These rules with another chance for one face of a die.

        The die's other faces keep their proportions, as they do in a chain's `sensitivity`. The
        new die has the fewest sides that give these chances exactly.

        Parameters
        ----------
        face : str
            Such as "fox".
        chance : Fraction, float or str
            From 0 to 1. A decimal is taken as written, so 0.1 is one in ten. A float that is
            within rounding of a simple fraction, such as `1 / 12`, is that fraction.
        die : {"blue", "orange"}, optional
            It is needed for a face that is on both dice, or on neither.

        Raises
        ------
        BadInput
            If the chance or the die is not clear, or no other face is there to take the rest.
        TooLarge
            If a face would need more than a million sides.

        Examples
        --------
        >>> import superfarmer_math as sf
        >>> sf.Rules().with_chance("fox", 0.1).orange_die
        {'rabbit': 54, 'sheep': 18, 'pig': 18, 'horse': 9, 'fox': 11}
        """
        return self.replace(**die_with_chance(self, face, chance, die))

    def worth_of(self, herd: HerdLike) -> int:
        """A herd's total worth, dogs included: in rabbits, unless `worth` says otherwise."""
        return worth_of(self, as_herd(herd))

    def has_won(self, herd: HerdLike) -> bool:
        """Whether a herd holds the goal, without the badger's help: see `wins_with_joker`."""
        return as_herd(herd).holds(self.goal)

    def wins_with_joker(self, herd: HerdLike) -> bool:
        """Whether a herd lacks one animal of the goal, and its badger can fill that gap."""
        herd = as_herd(herd)
        return bool(herd.badger and turn.begin(self, herd).fills)

    def legal_exchanges(self, herd: HerdLike, *, others: HerdLike = NOTHING) -> list[Exchange]:
        """Every single exchange that a player may make with the stock, the simplest first.

        To make none is always legal, and is not listed. If the worths or the multiples make too
        many exchanges to list, it raises `TooLarge`.
        """
        herd = as_herd(herd)
        supply = supply_for(self, herd, others)
        candidates = all_exchanges(self)
        return ShortList(e for e in candidates if is_affordable(self, herd, e, supply))

    def after_exchange(
        self, herd: HerdLike, exchange: Exchange | None, *, others: HerdLike = NOTHING
    ) -> Herd:
        """The herd after an exchange, with as much of what was asked for as the stock has.

        `exchange` is one exchange, a turn's several added up, or None for no exchange. If it
        breaks a rule, `IllegalExchange` names the rule.
        """
        herd = as_herd(herd)
        supply = supply_for(self, herd, others)
        if (exchange := _read_exchange(exchange)) is None:
            return herd
        nets.some_steps(self, herd, exchange, supply)
        return exchanged(herd, exchange, supply)

    def steps(
        self, herd: HerdLike, exchange: Exchange | None, *, others: HerdLike = NOTHING
    ) -> list[Exchange]:
        """The fewest single exchanges with the stock that make a turn's exchange.

        `exchange` is one, or the net of several: exactly what is gone and what has come. The steps
        are in the order in which to make them, and only the last can win. It raises
        `IllegalExchange` if none within `exchanges_per_turn` make it, and `TooLarge` if the search
        tries five million exchanges without an answer.

        >>> import superfarmer_math as sf
        >>> rules = sf.Rules(exchanges_per_turn=2)
        >>> print(*rules.steps("1 cow", sf.Exchange("1 cow", "3 pigs")))
        1 cow for 3 pigs
        >>> print(*rules.steps("12 rabbits", sf.Exchange("12 rabbits", "2 sheep")), sep="; ")
        6 rabbits for 1 sheep; 6 rabbits for 1 sheep
        """
        herd = as_herd(herd)
        supply = supply_for(self, herd, others)
        return list(nets.steps(self, herd, _read_exchange(exchange), supply))

    def after_roll(
        self,
        herd: HerdLike,
        blue: str,
        orange: str,
        *,
        joker: str | None = None,
        others: HerdLike = NOTHING,
    ) -> Herd:
        """The herd after a roll of both dice, whose faces may be given in either order.

        `joker` is the species shown that the badger counts as in the pairs. Faces that the dice
        cannot show, and a joker that cannot be used so, raise `BadInput`.
        """
        herd, dice = as_herd(herd), read_dice(self, blue, orange)
        box = box_for(self, herd, others)
        return roll.rolled(self, herd, dice, read_joker(herd, dice, joker), box.counts).herd

    def outcomes(self) -> tuple[roll.Dice, ...]:
        """The equally likely rolls: each side of the blue die with each side of the orange one.

        Blue comes first in a pair, and is the slow index. A die's sides go in the order rabbit,
        sheep, pig, cow, horse, fox, wolf. Over a million outcomes raise `TooLarge`.
        """
        blue, orange = Counter(self.blue_die), Counter(self.orange_die)
        check_limit(
            blue.total() * orange.total(),
            MAX_OUTCOMES,
            "These dice have {} outcomes to list",
            "Use rolls(), which has one row for each pair of faces.",
        )
        return tuple(itertools.product(blue.elements(), orange.elements()))

    def rolls(self, herd: HerdLike | None = None, *, others: HerdLike = NOTHING) -> Listing[Roll]:
        """What each pair of faces does to a herd, and how likely it is. The badger is not used.

        `herd` is by default the start. The rows are in the order in which `outcomes` first shows
        their faces.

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

    def roll_outcomes(self, herd: HerdLike, *, others: HerdLike = NOTHING) -> dict[Herd, Fraction]:
        """Each herd that a roll can leave, the badger unused, with its chance, likeliest first."""
        ways: Counter[Herd] = Counter()
        for row in self.rolls(as_herd(herd), others=others):
            ways[row.after] += row.ways
        return {after: Fraction(count, ways.total()) for after, count in ways.most_common()}

    @cached_property
    def _text(self) -> str:
        return self.to_toml()  # One text for equal rules, which is quick to hash and to compare.

    def __eq__(self, other: object) -> bool:
        return self._text == other._text if isinstance(other, Rules) else NotImplemented

    def __hash__(self) -> int:
        return hash(self._text)

    def __getstate__(self) -> dict[str, Any]:
        return settings_of(self)

    def __setstate__(self, state: dict[str, Any]) -> None:
        """A pickle from before an option was added gets the option's default."""
        if unknown := [keyword for keyword in state if keyword not in CLASSIC]:
            raise BadInput(
                f"These pickled rules have the option {short_repr(unknown[0])}, which this release "
                "does not know. Upgrade superfarmer_math."
            )
        vars(self).update(checked_settings(CLASSIC, state, stored=True))

    def _repr_html_(self) -> str:
        return self.describe()._repr_html_()

    def __repr__(self) -> str:
        if name := preset_name(self):
            return "Rules()" if name == "classic" else f"Rules.preset({name!r})"
        changed = {key: value for key, value in settings_of(self).items() if value != CLASSIC[key]}
        if not isinstance(self.exchanges, str):
            changed["exchanges"] = list(map(str, self.exchanges))
        return f"Rules({', '.join(f'{key}={value!r}' for key, value in changed.items())})"


def settings_of(rules: Rules) -> dict[str, Any]:
    """Each keyword of `Rules` with its value."""
    return {keyword: getattr(rules, keyword) for keyword in CLASSIC}


def preset_name(rules: Rules) -> str | None:
    """The name of the edition that has just these rules, or None."""
    return next((name for name in PRESETS if Rules.preset(name) == rules), None)


def as_rules(value: object) -> Rules:
    """`value` if it is `Rules`, and the classic rules for None."""
    if value is None:
        return Rules()
    if not isinstance(value, Rules):
        raise BadInput(
            f'Expected Rules, such as Rules() or Rules.preset("dynamic"), not {short_repr(value)}.'
        )
    return value


def _read_exchange(value: object) -> Exchange | None:
    if value is None or isinstance(value, Exchange):
        return value
    raise BadInput(f"Expected an Exchange or None, not {short_repr(value)}.")


def rules_for(players: Iterable[object], given: object) -> Rules:
    """The rules given, or else those that a player was made for, or else the classic ones."""
    return as_rules(own_rules(*players) if given is None else given)


def own_rules(*players: Any) -> Rules | None:
    """Those of the first player that was made for some.

    A method has its owner's, and a partial or a decorated function has those of what it wraps.
    """
    for player in players:
        rules = player if isinstance(player, Rules) else getattr(player, "rules", None)
        if isinstance(rules, Rules) or (rules := own_rules(*_wrapped_by(player))):
            return rules
    return None


def _wrapped_by(player: Any) -> list[object]:
    if isinstance(player, functools.partial):
        return [player.keywords.get("rules"), player.func, *player.args, *player.keywords.values()]
    if inspect.ismethod(player):
        return [player.__self__]
    return [player.__wrapped__] if hasattr(player, "__wrapped__") else []
