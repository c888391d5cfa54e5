"""The options of the rules, with their values in each edition. The rest of `game/` plays by them.

A new option is one line of `Rulebook`. From its type and its classic value, `Rules` checks it, and
rules files, pickles and `describe` store and show it. Only a type that is not `bool`, `int`, a
`Literal` or `Herd` needs a reader in `settings.py`.
"""
# ruff: noqa: RUF009  # Herds and `Numbers` are immutable, so they can be defaults.

import operator
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, fields
from typing import Any, Literal

from superfarmer_math.game.herd import Counts, Herd
from superfarmer_math.support.threads import cached_property


class Numbers(Mapping[str, int]):
    """An immutable mapping from name to number: `worth`, `hold_at_most` or a die of `Rules`.

    With `|` it gives a dict, as a dict would.

    >>> import superfarmer_math as sf
    >>> sf.Rules().blue_die | {"wolf": 2}
    {'rabbit': 6, 'sheep': 3, 'pig': 1, 'cow': 1, 'wolf': 2}
    """

    def __init__(self, numbers: Mapping[str, int]) -> None:
        self._numbers = dict(numbers)

    def __getitem__(self, name: str) -> int:
        return self._numbers[name]

    def __contains__(self, name: object) -> bool:
        return name in self._numbers

    def __iter__(self) -> Iterator[str]:
        return iter(self._numbers)

    def __len__(self) -> int:
        return len(self._numbers)

    def __or__(self, other: Mapping[str, int]) -> dict[str, int]:
        return {**self, **other} if isinstance(other, Mapping) else NotImplemented

    def __ror__(self, other: Mapping[str, int]) -> dict[str, int]:
        return {**other, **self} if isinstance(other, Mapping) else NotImplemented

    def __hash__(self) -> int:
        return hash(frozenset(self._numbers.items()))

    def __repr__(self) -> str:
        return repr(self._numbers)


def _since(version: int, classic: Any) -> Any:
    """The classic value of an option that this version of the rules file brought."""
    return field(default=classic, metadata={"since": version})


@dataclass(frozen=True, init=False, repr=False, eq=False)
class Rulebook:
    """The options, at their classic values. `Rules` documents them, and is the only subclass."""

    stock: Herd = Herd(rabbit=60, sheep=24, pig=20, cow=12, horse=6, small_dog=4, big_dog=2)
    start: Herd = Herd()
    goal: Herd = Herd(rabbit=1, sheep=1, pig=1, cow=1, horse=1)
    worth: Numbers = Numbers(
        {"rabbit": 1, "sheep": 6, "pig": 12, "cow": 36, "horse": 72, "small_dog": 6, "big_dog": 36}
    )
    blue_die: Numbers = Numbers({"rabbit": 6, "sheep": 3, "pig": 1, "cow": 1, "wolf": 1})
    orange_die: Numbers = Numbers({"rabbit": 6, "sheep": 2, "pig": 2, "horse": 1, "fox": 1})
    fox_leaves: int = 0
    wolf_spares: tuple[str, ...] = ("horse", "small_dog")
    predator_order: Literal["attack_first", "breed_first", "attack_only"] = "attack_first"
    doubles: Literal["pairs", "single"] = "pairs"
    short_exchanges: bool = True
    spend_dogs: bool = True
    badger: bool = False
    joker: Literal["anywhere", "pairs"] = "anywhere"
    exchanges: str | tuple[Any, ...] = _since(2, "rulebook")  # A name, or a list of `Exchange`s.
    multiples: bool = _since(2, False)
    exchanges_per_turn: int | Literal["any"] = _since(3, 1)
    hold_at_most: Numbers = _since(3, Numbers({}))

    @cached_property
    def box(self) -> Herd:
        """All that one player could hold: the stock, cut to `hold_at_most`."""
        limits = self.hold_at_most.items()
        return self.stock.replace(**{a: min(self.stock[a], most) for a, most in limits})

    @cached_property
    def _worths(self) -> Counts:
        return tuple(self.worth.values())


CLASSIC: dict[str, Any] = {option.name: option.default for option in fields(Rulebook)}
TYPES = {option.name: option.type for option in fields(Rulebook)}
SINCE: dict[str, int] = {each.name: each.metadata.get("since", 1) for each in fields(Rulebook)}

_FAST = {"start": Herd(rabbit=1), "wolf_spares": ("rabbit", "horse", "small_dog")}

PRESETS: dict[str, dict[str, Any]] = {
    "classic": {},
    "dynamic": {**_FAST, "fox_leaves": 1},
    "badger": {"wolf_spares": ("small_dog",), "badger": True},
    "badger_fast": {**_FAST, "badger": True},
}
"""How each edition differs from the classic one."""


def worth_of(rules: Rulebook, herd: Herd) -> int:
    """A herd's total worth, dogs included."""
    return sum(map(operator.mul, herd.counts, rules._worths))
