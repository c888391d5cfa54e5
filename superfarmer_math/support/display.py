"""How values are shown: users' text stays text, and a bound is never rounded inwards."""

import decimal
import re
import reprlib

_ACTING = re.compile(
    "[\x00-\x1f\x7f-\x9f"  # Control characters, which begin every escape code.
    "\u061c\u200e\u200f\u202a-\u202e\u2066-\u2069"  # These reorder what follows them.
    "\u2028\u2029\ud800-\udfff]"  # Other ends of a line, and what no encoding can write.
)


def printable(text: str, *, lines: bool = False) -> str:
    r"""`text` with all that a terminal would act on spelt out, as `\x1b`. `lines` keeps `\n`."""
    if lines:
        return "\n".join(map(printable, text.split("\n")))
    return _ACTING.sub(lambda found: ascii(found[0])[1:-1], text)


def bound_text(bound: float, style: str, *, lower: bool = False) -> str:
    """As `format`, but rounded up, or down for a `lower` bound. Up to 15 digits can be shown."""
    if digits := re.search(r"(\.\d+)?[eEfFgG%]$", style):
        shown = digits[0] if digits[1] else f".6{digits[0]}"
        way = decimal.ROUND_FLOOR if lower else decimal.ROUND_CEILING
        with decimal.localcontext(rounding=way):
            text = format(decimal.Decimal.from_float(bound), shown)
        bound = float(text.rstrip("%")) / (100 if text.endswith("%") else 1)
    return format(float(bound), style)


class ErrorBound(float):
    """A limit on an error: a float that is rounded up when formatted, also in a table."""

    def __format__(self, style: str) -> str:
        return bound_text(self, style)


def short_repr(value: object) -> str:
    """Any value, short enough for one line of an error."""
    if isinstance(value, int) and value.bit_length() > 128:
        return f"a number of about {round(value.bit_length() * 0.30103):,} digits"
    shortener = reprlib.Repr()
    shortener.maxstring = shortener.maxother = 60
    return shortener.repr(value)
