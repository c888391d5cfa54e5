"""What the rules of a game say, as plain values. The other pages of `game/` play by them."""

import operator
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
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


@dataclass(frozen=True, init=False, repr=False, eq=False)
class Rulebook:
    """The keywords of `Rules`, which documents and checks them, and is the only subclass."""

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
    exchanges: str | tuple[Any, ...]  # A list holds `Exchange`s, which stand on this page.
    multiples: bool
    exchanges_per_turn: int | Literal["any"]
    hold_at_most: Numbers

    @cached_property
    def box(self) -> Herd:
        """All that one player could hold: the stock, cut to `hold_at_most`."""
        limits = self.hold_at_most.items()
        return self.stock.replace(**{a: min(self.stock[a], most) for a, most in limits})

    @cached_property
    def _worths(self) -> Counts:
        return tuple(self.worth.values())


def worth_of(rules: Rulebook, herd: Herd) -> int:
    """A herd's total worth, dogs included."""
    return sum(map(operator.mul, herd.counts, rules._worths))
