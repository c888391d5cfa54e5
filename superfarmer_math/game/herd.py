"""A herd: how many of each piece a player holds."""

from __future__ import annotations

import operator
from collections.abc import Mapping
from typing import Any, NoReturn

from superfarmer_math.game.parsing import read_counts
from superfarmer_math.game.pieces import ANIMALS, BADGER, PIECES, display_name
from superfarmer_math.game.vocabulary import read_name
from superfarmer_math.support.display import short_repr
from superfarmer_math.support.errors import BadInput, whole_number

Counts = tuple[int, ...]
"""One count for each of `PIECES`, in that order."""

_POSITION = {piece: position for position, piece in enumerate(PIECES)}


class Herd:
    """An immutable count of each animal, and of the badger.

    Herds add and subtract, and `holds` asks whether one has all that another has. They sort as
    their `counts` do, by rabbits first. `>=` and `<=` raise `TypeError`.

    Parameters
    ----------
    rabbit, sheep, pig, cow, horse, small_dog, big_dog : int, default 0
        How many of each.
    badger : {0, 1}
        Whether it holds the badger.

    Raises
    ------
    BadInput
        If a count is negative or not whole, or an animal is unknown.

    Examples
    --------
    >>> import superfarmer_math as sf
    >>> herd = sf.Herd(rabbit=6, pig=1)
    >>> print(herd + "2 small dogs")
    6 rabbits, 1 pig, 2 small dogs
    >>> herd.rabbit, herd["pig"]
    (6, 1)
    """

    __slots__ = ("_counts",)
    _counts: Counts
    __iter__ = None  # Indexing is by name, so Python must not try to iterate by number.

    def __init__(
        self,
        rabbit: int = 0,
        sheep: int = 0,
        pig: int = 0,
        cow: int = 0,
        horse: int = 0,
        small_dog: int = 0,
        big_dog: int = 0,
        badger: int = 0,
        **unknown: int,
    ) -> None:
        for name in unknown:
            raise BadInput(f"Write {read_name(name, PIECES, 'animal')}= in place of {name}=.")
        counts: Counts = (rabbit, sheep, pig, cow, horse, small_dog, big_dog, badger)
        for count in counts:
            if type(count) is not int or count < 0:
                counts = tuple(
                    whole_number(count, f"The count of {display_name(piece, 2)}")
                    for piece, count in zip(PIECES, counts, strict=True)
                )
                break
        if counts[BADGER] > 1:
            raise BadInput(f"There is only one badger, so a herd cannot hold {short_repr(badger)}.")
        self._counts = counts

    @classmethod
    def parse(cls, text: str) -> Herd:
        """Read a herd in English, Polish or Danish.

        Such as "6 rabbits and 1 pig", "rabbit=6; small_dog=1", "a horse" or "nothing". A text with
        no meaning or more than one, or a change such as "+1 sheep", raises `BadInput`.

        >>> import superfarmer_math as sf
        >>> sf.Herd.parse("6 królików, 2 owce i 1 świnia")
        Herd(rabbit=6, sheep=2, pig=1)
        """
        return cls(**read_counts(text))

    @property
    def counts(self) -> Counts:
        """The eight counts, in the order of the constructor's arguments."""
        return self._counts

    @property
    def rabbit(self) -> int:
        """The number of rabbits."""
        return self._counts[0]

    @property
    def sheep(self) -> int:
        """The number of sheep."""
        return self._counts[1]

    @property
    def pig(self) -> int:
        """The number of pigs."""
        return self._counts[2]

    @property
    def cow(self) -> int:
        """The number of cows."""
        return self._counts[3]

    @property
    def horse(self) -> int:
        """The number of horses."""
        return self._counts[4]

    @property
    def small_dog(self) -> int:
        """The number of small dogs."""
        return self._counts[5]

    @property
    def big_dog(self) -> int:
        """The number of big dogs."""
        return self._counts[6]

    @property
    def badger(self) -> int:
        """1 if the herd holds the badger, or else 0."""
        return self._counts[7]

    def to_dict(self) -> dict[str, int]:
        """Every animal with its count, zeros too, and the badger if it is held.

        It means this herd wherever a mapping is taken.
        """
        return dict(zip(ANIMALS, self._counts, strict=False)) | self.held()

    def held(self) -> dict[str, int]:
        """The pieces of which there is at least one, with their counts."""
        return {piece: count for piece, count in zip(PIECES, self._counts, strict=True) if count}

    def replace(self, **counts: int) -> Herd:
        """This herd with some counts changed."""
        return Herd(**{**self.held(), **counts})

    def holds(self, other: HerdLike) -> bool:
        """Whether this herd has at least as many of everything as another."""
        try:  # Costs a Herd nothing, where a test of the type would slow every simulated turn.
            return all(map(operator.ge, self._counts, other._counts))  # type: ignore[union-attr]
        except AttributeError:
            return self.holds(as_herd(other))

    def __getitem__(self, piece: str) -> int:
        if piece not in _POSITION:
            piece = read_name(piece, PIECES, "animal")
        return self._counts[_POSITION[piece]]

    def __add__(self, other: HerdLike) -> Herd:
        if not isinstance(other, Herd):
            return self + as_herd(other) if isinstance(other, str | Mapping) else NotImplemented
        if self._counts[BADGER] and other._counts[BADGER]:
            raise BadInput("There is only one badger, but both herds hold it.")
        return from_counts(tuple(map(operator.add, self._counts, other._counts)))

    def __sub__(self, other: HerdLike) -> Herd:
        if not isinstance(other, Herd):
            return self - as_herd(other) if isinstance(other, str | Mapping) else NotImplemented
        counts = tuple(map(operator.sub, self._counts, other._counts))
        if min(counts) < 0:
            raise BadInput(f"Cannot take {other} from {self}: a count would be negative.")
        return from_counts(counts)

    def __bool__(self) -> bool:
        return any(self._counts)

    def __eq__(self, other: object) -> bool:
        return self._counts == other._counts if isinstance(other, Herd) else NotImplemented

    def __lt__(self, other: Herd) -> bool:
        return self._counts < other._counts if isinstance(other, Herd) else NotImplemented

    def __ge__(self, other: object) -> NoReturn:
        raise TypeError(
            "Herds have no >= or <=. To ask whether one has all that another has, use "
            "herd.holds(other). To compare their worth, use rules.worth_of."
        )

    __le__ = __ge__

    def __hash__(self) -> int:
        return hash(self._counts)

    def __reduce__(self) -> tuple[Any, ...]:
        return Herd, self._counts

    def __str__(self) -> str:
        held = self.held().items()
        return (
            ", ".join(f"{short_repr(n)} {display_name(piece, n)}" for piece, n in held) or "nothing"
        )

    def __repr__(self) -> str:
        return f"Herd({', '.join(f'{piece}={short_repr(n)}' for piece, n in self.held().items())})"


HerdLike = Herd | str | Mapping[str, int]
"""A herd, a text that `Herd.parse` reads, or a mapping from animal to count."""

NOTHING = Herd()
UNLIMITED: Counts = (1 << 40,) * len(PIECES)
"""A stock that never runs short."""


def supply_in(box: Counts, herd: Herd) -> Counts:
    """The animals left in the stock, where `box` is all that the herd's owner could hold."""
    return (*map(operator.sub, box[:BADGER], herd.counts), 0)


def beyond(herd: Herd, other: Herd) -> Counts:
    """What `herd` has more of than `other`."""
    return tuple([more if more > 0 else 0 for more in map(operator.sub, herd.counts, other.counts)])


def from_counts(counts: Counts) -> Herd:
    """A herd from counts that the library made itself, and so need no checking."""
    herd = object.__new__(Herd)
    herd._counts = counts
    return herd


def as_herd(value: object, what: str = "A herd") -> Herd:
    """A herd from a `Herd`, a text or a mapping from name to count."""
    if isinstance(value, Herd):
        return value
    if isinstance(value, str):
        return Herd.parse(value)
    if isinstance(value, Mapping):
        return Herd(**read_keys(value, PIECES, "animal"))
    raise BadInput(
        f"{what} must be a Herd, such as Herd(rabbit=6, pig=1), not {short_repr(value)}."
    )


def read_keys(mapping: Mapping[Any, Any], names: tuple[str, ...], what: str) -> dict[str, Any]:
    """`mapping` under the proper spelling of its keys."""
    proper: dict[str, Any] = {}
    for key, value in mapping.items():
        name = read_name(key, names, what)
        if name in proper:
            raise BadInput(f"The {what} {name!r} is given twice. Keep one.")
        proper[name] = value
    return proper
