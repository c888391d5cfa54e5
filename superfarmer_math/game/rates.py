"""The named sets of exchanges, as *prices*: a single animal, and a bundle of equal worth.

Each price is an exchange in both directions. `worths` holds the worth of each of `ANIMALS`.
"""

import itertools
from collections.abc import Iterator, Mapping

from superfarmer_math.game.herd import Counts, Herd
from superfarmer_math.game.pieces import ANIMALS, display_name
from superfarmer_math.support.errors import TooLarge

NAMED_SETS = ("rulebook", "one_kind", "printed")
MAX_BUNDLES = 50_000

PRINTED = (
    ("sheep", "rabbit"),
    ("pig", "sheep"),
    ("cow", "pig"),
    ("horse", "cow"),
    ("small_dog", "sheep"),
    ("big_dog", "cow"),
)
"""The rates on the board: one of the first animal for some of the second."""


def prices(name: str, worths: Counts) -> Iterator[tuple[Herd, Herd]]:
    """Each single animal, with each bundle that the set of this name lets stand against it."""
    if name == "rulebook":
        yield from _mixed_prices(worths)
        return
    worth = dict(zip(ANIMALS, worths, strict=True))
    for single, kind in PRINTED if name == "printed" else itertools.permutations(ANIMALS, 2):
        count, left_over = divmod(worth[single], worth[kind])
        if not left_over:
            yield Herd(**{single: 1}), Herd(**{kind: count})


def uneven_rates(worth: Mapping[str, int], box: Herd) -> list[tuple[str, str]]:
    """The printed rates between animals of the box that do not come out whole."""
    return [
        (one, kind) for one, kind in PRINTED if box[one] and box[kind] and worth[one] % worth[kind]
    ]


def _mixed_prices(worths: Counts) -> Iterator[tuple[Herd, Herd]]:
    """The bundles are counted before any is made, because a few worths can make billions."""
    ways = {}
    for single, animal in enumerate(ANIMALS):
        ways[single] = _ways_to_pay(worths, single)
        if (count := sum(table[-1][-1] for table in ways.values())) > MAX_BUNDLES:
            raise TooLarge(
                f"These worths make at least {count:,} bundles to exchange, past the limit of "
                f"{MAX_BUNDLES:,}. Bring the worth of the {display_name(animal)} closer to the others."
            )
    for single, animal in enumerate(ANIMALS):
        for bundle in _bundles(worths, single, ways[single], len(ANIMALS), worths[single]):
            yield Herd(**{animal: 1}), Herd(*bundle)


def _ways_to_pay(worths: Counts, single: int) -> list[list[int]]:
    """`ways[kinds][price]` counts the bundles of the first so many kinds, without `single`."""
    ways = [[1] + [0] * worths[single]]
    for kind, worth in enumerate(worths):
        row = ways[-1]
        if kind != single and worth < len(row):
            row = row.copy()
            for residue in range(min(worth, len(row) - worth)):
                row[residue::worth] = itertools.accumulate(row[residue::worth])
        ways.append(row)
    return ways


def _bundles(
    worths: Counts, single: int, ways: list[list[int]], kinds: int, price: int
) -> Iterator[Counts]:
    """The bundles that `ways[kinds][price]` counts."""
    if kinds == 0:
        yield ()
        return
    last = kinds - 1
    for count in range(1 if last == single else price // worths[last] + 1):
        rest = price - count * worths[last]
        if ways[last][rest]:
            yield from ((*bundle, count) for bundle in _bundles(worths, single, ways, last, rest))
