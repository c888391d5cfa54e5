"""Ever more binary digits of the solution of A x = b in integers, by long division.

After p binary places, the digits X and the remainder r are whole vectors with

    A X + r = 2**p b,    so that    x = (X + A^-1 r) / 2**p.

A step takes s more places. It solves A q = 2**s r roughly, rounds q to whole numbers, and sets

    X <- 2**s X + q,    r <- 2**s r - A q.

The remainder is exact, so each step mends the error of the last, and one factorisation serves for
any precision (Z. Wan's numerical lifting). While the rough solve is good, r stays near the norm
of A, its largest absolute row sum. Nothing here is trusted: the caller checks the result.

In the code A is `rows`, b `right`, X `scaled`, p `places`, s `shift` and q `quotient`.
"""

import decimal
import math
from collections.abc import Callable, Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np
from scipy import sparse

from superfarmer_math.linalg.elimination import Elimination, Rows, row_norms, times
from superfarmer_math.linalg.floats import factorise
from superfarmer_math.support.threads import Held

_FLOAT_BITS = 50
_GROWTH = 0.25
"""The share by which the places grow from one yield to the next."""

_DECIMAL_WORK = 3 * 10**9
"""Multiplications times their digits, in one elimination."""


class Digits(NamedTuple):
    """The solution times 2**places, off by less than 2**error_bits."""

    scaled: list[int]
    places: int
    error_bits: int


def as_matrix(rows: Rows, entries: Any) -> sparse.csr_array:
    """A scipy matrix with the pattern of `rows`."""
    columns = np.array([column for row in rows for column in row], np.int32)
    starts = np.cumsum([0, *map(len, rows)]).astype(np.int32)
    return sparse.csr_array((entries, columns, starts), shape=(len(rows), len(rows)))


def digits_by_floats(rows: Rows, right: Sequence[int]) -> Iterator[Digits]:
    """Better and better digits. They end if the system is too much for floats."""
    norm = max(row_norms(rows))
    # Remainders of up to 8 times the norm must fit in 64 bits.
    if norm.bit_length() > 58:
        return
    entries = np.array([entry for row in rows for entry in row.values()], np.int64)
    # The remainder is small though its terms are not, so arithmetic modulo 2**64 finds it.
    modular = as_matrix(rows, entries.view(np.uint64))
    factors = Held(lambda: factorise(as_matrix(rows, entries.astype(float))))
    try:
        yield from _long_division(modular, norm, right, lambda side: factors.result().solve(side))
    except RuntimeError:  # Singular in floats.
        return
    finally:
        factors.release()


def _long_division(
    modular: sparse.csr_array, norm: int, right: Sequence[int], solve: Callable[[Any], Any]
) -> Iterator[Digits]:
    """The steps above in 64-bit integers. Ends as soon as floats prove too coarse.

    modular : (n, n) A modulo 2**64
    right   : (n,) b, of any size: its digits are brought down one a step, as on paper
    solve   : takes v of shape (n,) to roughly A^-1 v
    """
    # A solve loses log2(condition) bits of a float. The rest, in whole bytes, make a digit.
    condition = 1 + norm * float(np.abs(solve(np.ones(len(right)))).max())
    if not condition < 2.0 ** (_FLOAT_BITS - 8):
        return
    width = int(_FLOAT_BITS - math.log2(condition)) // 8
    shift = 8 * width
    right_digits = _to_digits(right, width)
    remainder, scaled, places = np.zeros(len(right), np.int64), [0] * len(right), 0
    whole_steps = len(right_digits)
    while True:
        # Batches grow with the answer, because each is followed by a costly try at fractions.
        steps = max(8, int(_GROWTH * places) // shift)
        quotients = np.zeros((whole_steps + steps, len(right)), np.int64)
        for step, quotient in enumerate(quotients):
            brought_down = right_digits[step] if step < whole_steps else 0
            estimate = solve(remainder * 2.0**shift + brought_down)
            if not np.abs(estimate).max() < 2.0**60:
                return
            quotient[:] = np.rint(estimate)
            taken = (modular @ quotient.view(np.uint64)).view(np.int64)
            remainder = (remainder << shift) + brought_down - taken
            # A growing remainder means that the estimate was wrong.
            if np.abs(remainder).max() > 8 * norm:
                return
        for place, more in enumerate(_from_digits(quotients, width)):
            scaled[place] = (scaled[place] << steps * shift) + more
        places, whole_steps = places + steps * shift, 0
        yield Digits(scaled, places, 64)


def digits_by_decimals(rows: Rows, right: Sequence[int], precision: int) -> Iterator[Digits]:
    """The same with so many decimal digits in place of floats. Slow, but as precise as needed."""
    context = decimal.Context(precision, Emin=decimal.MIN_EMIN, Emax=decimal.MAX_EMAX)
    try:
        with decimal.localcontext(context):
            factors = Elimination(rows, context.create_decimal, _DECIMAL_WORK // precision)
    except ZeroDivisionError:
        return
    norm = max(row_norms(rows))
    shift = 2 * precision  # In bits, so the other 1.3 bits of each digit absorb the rounding.
    remainder, scaled, places, reported = list(right), [0] * len(rows), 0, 0
    while True:
        size = max(map(abs, remainder))
        # Take more places only once the remainder is small. A large b first takes a few steps.
        if size <= 8 * norm:
            remainder = [entry << shift for entry in remainder]
            scaled = [entry << shift for entry in scaled]
            places, size = places + shift, size << shift
        with decimal.localcontext(context):
            quotient = [round(entry) for entry in factors.solve(remainder)]
        remainder = [
            had - taken for had, taken in zip(remainder, times(rows, quotient), strict=True)
        ]
        scaled = [had + more for had, more in zip(scaled, quotient, strict=True)]
        left = max(map(abs, remainder))
        if left > max(8 * norm, size >> shift):
            return
        if left <= 8 * norm and places > reported * (1 + _GROWTH):
            reported = places
            yield Digits(scaled, places, 2 * shift)


def _to_digits(numbers: Sequence[int], width: int) -> Any:
    """(digits, numbers): digits of `width` bytes, the leading first, with the number's sign."""
    count = max(number.bit_length() for number in numbers) // (8 * width) + 1
    raw = b"".join(abs(number).to_bytes(count * width, "little") for number in numbers)
    padded = np.zeros((len(numbers), count, 8), np.uint8)
    padded[:, :, :width] = np.frombuffer(raw, np.uint8).reshape(len(numbers), count, width)
    signs = np.array([-1 if number < 0 else 1 for number in numbers])
    return (padded.view("<i8")[:, ::-1, 0] * signs[:, None]).T


def _from_digits(digits: Any, width: int) -> Iterator[int]:
    """The number in each column of digits, which may be negative or too large for their place.

    digits : (digits, numbers) in base 256**width, the leading first. They are overwritten.
    """
    # Carry, after which the low bytes of the digits, end to end, are those of the number.
    for step in range(len(digits) - 1, 0, -1):
        digits[step - 1] += digits[step] >> 8 * width
    rest = np.ascontiguousarray(digits[:0:-1].T, "<i8")[:, :, None].view(np.uint8)
    raw, length = rest[:, :, :width].tobytes(), width * (len(digits) - 1)
    for leading, start in zip(digits[0].tolist(), range(0, len(raw), length), strict=True):
        yield (leading << 8 * length) + int.from_bytes(raw[start : start + length], "little")
