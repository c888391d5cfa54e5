"""Solves A x = b exactly, for a sparse matrix A (`rows`) and a vector b (`right`) of integers.

The unknowns fall into strongly connected blocks, which are solved one after another. A small block
is eliminated in fractions. For a large one, `lifting` computes binary digits until they reveal the
fractions (rational reconstruction). That rests on Legendre's theorem:

    if |y - n / d| < 1 / (2 d**2), then n / d is a convergent of the continued fraction of y.

So it takes about twice as many places as d has bits. The unknowns share most of their denominator,
so few need a continued fraction. Whatever is returned has been put back into every equation.
"""

import graphlib
import math
from collections.abc import Iterator, Sequence
from fractions import Fraction

import numpy as np

from superfarmer_math.linalg import lifting
from superfarmer_math.linalg.elimination import Elimination, Rows, row_norms, times
from superfarmer_math.linalg.floats import blocks_of
from superfarmer_math.support import progress
from superfarmer_math.support.errors import NoAnswer, NotConverged, check_limit

MAX_BLOCK = 15_000
MAX_UNKNOWNS = 200_000
MAX_BYTES = 10**9
"""For all the numerators together. Their size is known only once a denominator is."""

_SMALL_BLOCK = 10
_SPARE_BITS = 32
"""A fraction must fit this many more bits than one could by chance."""

_REMEDY = "Use the proved bounds, or a smaller stock."
_SINGULAR = "The equations are singular, so they have no single solution."

Solved = tuple[list[int], int]


def solve_exactly(rows: Rows, right: Sequence[int]) -> Solved:
    """The x with rows @ x = right, as numerators over their least common denominator."""
    blocks = _blocks(rows)
    # Each unknown is kept over the common denominator of its time, and scaled when it is needed.
    numerators, scales, common = [0] * len(rows), [1] * len(rows), 1
    ratios: dict[int, int] = {}

    def over_common(unknown: int) -> int:
        if (scale := scales[unknown]) is not common and numerators[unknown]:
            if scale not in ratios:
                ratios[scale] = common // scale
            numerators[unknown], scales[unknown] = numerators[unknown] * ratios[scale], common
        return numerators[unknown]

    with progress.working("Solving in fractions"):
        for block in blocks:
            inside = {unknown: place for place, unknown in enumerate(block)}
            equations = [
                {inside[other]: entry for other, entry in rows[unknown].items() if other in inside}
                for unknown in block
            ]
            # Earlier blocks move to the right side. Unsolved unknowns are still 0.
            rest = [
                right[unknown] * common
                - sum(entry * over_common(other) for other, entry in rows[unknown].items())
                for unknown in block
            ]
            found, denominator = _solve_block(equations, rest)
            if denominator > 1:
                common *= denominator
                ratios.clear()
                _refuse_huge(len(rows), common)
            for unknown, numerator in zip(block, found, strict=True):
                numerators[unknown], scales[unknown] = numerator, common
        solved = [over_common(unknown) for unknown in range(len(rows))], common
        if not _satisfies(rows, right, solved):
            raise NotConverged("The exact solution failed its check. Please report this.")
    return solved


def refuse_many(unknowns: int) -> None:
    """Raises `TooLarge` for a system past the limit, before it is built."""
    check_limit(unknowns, MAX_UNKNOWNS, "The exact answer has {} unknowns", _REMEDY)


def _blocks(rows: Rows) -> list[list[int]]:
    """The strongly connected blocks, each after those that it depends on."""
    refuse_many(len(rows))
    if not rows:
        return []
    labels = blocks_of(lifting.as_matrix(rows, np.ones(sum(map(len, rows)))))
    what = "The exact answer has {} unknowns that all depend on each other"
    check_limit(int(np.bincount(labels).max()), MAX_BLOCK, what, _REMEDY)
    block_of, count = labels.tolist(), int(labels.max()) + 1
    members: list[list[int]] = [[] for _ in range(count)]
    needs: dict[int, set[int]] = {block: set() for block in range(count)}
    for unknown, block in enumerate(block_of):
        members[block].append(unknown)
        needs[block].update(block_of[other] for other in rows[unknown])
        needs[block].discard(block)
    return [members[block] for block in graphlib.TopologicalSorter(needs).static_order()]


def _refuse_huge(unknowns: int, denominator: int) -> None:
    bits = denominator.bit_length()
    what = f"The exact answer's {unknowns:,} unknowns of over {bits * 3 // 10:,} digits each take"
    check_limit(math.ceil(unknowns * bits / 8), MAX_BYTES, what + " {} bytes", _REMEDY)


def _solve_block(rows: Rows, right: list[int]) -> Solved:
    """One block's solution, as numerators over their least common denominator."""
    if len(rows) == 1 and (entry := rows[0].get(0)):
        only = Fraction(right[0], entry)
        return [only.numerator], only.denominator
    if len(rows) <= _SMALL_BLOCK:
        try:
            found = Elimination(rows, Fraction).solve(right)
        except ZeroDivisionError:
            raise NoAnswer(_SINGULAR) from None
        common = math.lcm(*(each.denominator for each in found))
        return [each.numerator * (common // each.denominator) for each in found], common

    # By Hadamard's inequality, no denominator has more bits than this.
    most_bits = sum(norm.bit_length() for norm in row_norms(rows))
    for expansion in _liftings(rows, right, most_bits):
        for digits in expansion:
            progress.report(f"{len(rows):,} unknowns, {digits.places * 3 // 10:,} digits")
            solved = _reconstruct(digits)
            if solved and _satisfies(rows, right, solved):
                return solved
            # So many digits would have shown any solution: this expansion is wrong.
            if digits.places > 2 * (most_bits + digits.error_bits + _SPARE_BITS):
                break
    raise NoAnswer(_SINGULAR)


def _liftings(rows: Rows, right: list[int], most_bits: int) -> Iterator[Iterator[lifting.Digits]]:
    """Ways to find digits, the cheapest first: floats, then ever longer decimals."""
    yield lifting.digits_by_floats(rows, right)
    precision = 150
    while precision < 150 + 4 * most_bits:
        yield lifting.digits_by_decimals(rows, right, precision)
        precision *= 4


def _reconstruct(digits: lifting.Digits) -> Solved | None:
    """The simplest fractions that fit the digits, if there are digits enough to trust them."""
    found, common = [], 1
    for scaled in digits.scaled:
        # Once the denominator is known, half of the digits tell the numerator.
        places = min(digits.places - digits.error_bits, common.bit_length() + 2 * _SPARE_BITS)
        if places < common.bit_length() + _SPARE_BITS:
            return None
        product = (scaled >> digits.places - places) * common
        numerator = (product + (1 << places - 1)) >> places
        # If x times the denominator so far is not whole, the denominator lacks a factor.
        if abs(product - (numerator << places)) > 2 * common:
            factor = _convergent_denominator(
                scaled * common, digits.places, common << digits.error_bits
            )
            if factor is None:
                return None
            common *= factor
            numerator = (scaled * common + (1 << digits.places - 1)) >> digits.places
        found.append((numerator, common))
    ratios = {scale: common // scale for scale in {scale for _, scale in found}}
    return [numerator * ratios[scale] for numerator, scale in found], common


def _convergent_denominator(scaled: int, places: int, error: int) -> int | None:
    """The denominator of the first convergent of scaled / 2**places within error / 2**places.

    It is Euclid's algorithm, in which `miss` / 2**places is the distance from the number times
    `denominator` to a whole number. None if the digits are too few to rule out a chance fit.
    """
    most_bits = (places - error.bit_length() - _SPARE_BITS) // 2
    larger, miss = 1 << places, scaled & (1 << places) - 1
    before, denominator = 0, 1
    while denominator.bit_length() <= most_bits:
        if miss.bit_length() <= denominator.bit_length() + error.bit_length():
            return denominator
        quotient, smaller = divmod(larger, miss)
        larger, miss = miss, smaller
        before, denominator = denominator, before + quotient * denominator
    return None


def _satisfies(rows: Rows, right: Sequence[int], solved: Solved) -> bool:
    """Whether A x = b holds exactly."""
    numerators, denominator = solved
    return times(rows, numerators) == [entry * denominator for entry in right]
